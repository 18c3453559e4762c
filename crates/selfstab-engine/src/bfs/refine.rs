//! Puts twins in order where they hold pointers or link variables, so that values alone do not tell them apart.
//!
//! Machines are coloured by their values and by the colours of those they point at, or that point at them. Where
//! twins stay alike, each is singled out in turn (after McKay). Every leaf of that tree orders the twins, and the least
//! key of any leaf is canonical, since the tree depends on nothing but the orbit. A collision of hashes only adds leaves.

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::mix;
use selfstab_state::Variable;

use super::packing::Packing;

type Colours = Vec<u64>;

/// The least key below some node of the tree.
#[derive(Clone)]
pub(super) struct Least {
    pub key: Vec<u64>,
    /// Where the twins that were singled out end up. It decides between leaves of one key.
    trail: Vec<usize>,
    /// A permutation of the machines that gives both, and how many do.
    pub images: Vec<usize>,
    pub count: BigUint,
}

pub(super) struct Refiner<'s> {
    packing: &'s Packing<'s>,
    twins: &'s [Vec<usize>],
}

fn pair(one: u64, other: u64) -> u64 {
    mix(one.rotate_left(23).wrapping_add(other).wrapping_add(0x632B_E59B_D9B4_E019))
}

impl<'s> Refiner<'s> {
    pub fn new(packing: &'s Packing<'s>, twins: &'s [Vec<usize>]) -> Self {
        Self { packing, twins }
    }

    pub fn least(&self, key: &[u64]) -> Least {
        let mut colours = (0..self.packing.machines.len() as u64).collect_vec();
        self.twins
            .iter()
            .for_each(|class| class.iter().for_each(|&twin| colours[twin] = class[0] as u64));
        let (colours, count) = self.settle(key, colours);
        let least = self.search(key, &colours, &[]);
        Least { count: least.count * count, ..least }
    }

    /// The machine that `variable` points at in `key`.
    #[inline]
    fn pointed(&self, key: &[u64], variable: usize) -> Option<usize> {
        let protocol = self.packing.protocol;
        let value = protocol.domain(variable).value(self.packing.fields[variable].get(key));
        usize::try_from(value).ok().filter(|&at| {
            at < self.packing.machines.len() && protocol.declaration(variable).is_pointer
        })
    }

    /// The image of `key` under a permutation of twins.
    fn apply(&self, key: &[u64], images: &[usize]) -> Vec<u64> {
        let Packing { protocol, fields, words, .. } = self.packing;
        let (all, mut image) = (protocol.variables(), vec![0; *words]);
        for (variable, Variable { declaration, owner, link, domain }) in all.iter().enumerate() {
            let wanted = (*declaration, link.map(|link| images[link]));
            let mut owned = protocol.machines()[images[*owner]].owns.iter().copied();
            let target = owned
                .find(|&other| (all[other].declaration, all[other].link) == wanted)
                .unwrap_or(variable);
            let value = self
                .pointed(key, variable)
                .map_or(domain.value(fields[variable].get(key)), |at| images[at] as i64);
            fields[target].toggle(&mut image, all[target].domain.index_of(value).unwrap_or(0));
        }
        image
    }

    /// The sets of twins that share a colour, in the order of their classes and colours.
    fn ties(&self, colours: &[u64]) -> Vec<Vec<usize>> {
        let mut ties = Vec::new();
        for class in self.twins {
            let ranked = class.iter().copied().sorted_by_key(|&twin| colours[twin]);
            let cells = ranked.as_slice().chunk_by(|&one, &next| colours[one] == colours[next]);
            ties.extend(cells.filter(|cell| cell.len() > 1).map(<[usize]>::to_vec));
        }
        ties
    }

    fn refine(&self, key: &[u64], colours: &[u64]) -> Colours {
        let mut next = colours.iter().map(|&colour| pair(colour, 1)).collect_vec();
        for (index, Variable { declaration, owner, link, domain }) in
            self.packing.protocol.variables().iter().enumerate()
        {
            let pointed = self.pointed(key, index);
            let value = match pointed {
                Some(at) => {
                    pair(colours[at], u64::from(at == *owner) + 2 * u64::from(Some(at) == *link))
                }
                None => domain.value(self.packing.fields[index].get(key)) as u64,
            };
            let place = pair(
                pair(colours[*owner], *declaration as u64),
                link.map_or(0, |link| colours[link]),
            );
            for (role, machine) in (2..).zip([Some(*owner), *link, pointed]) {
                machine.into_iter().for_each(|at| {
                    next[at] = next[at].wrapping_add(pair(pair(place, value), role))
                });
            }
        }
        next
    }

    /// Refines `colours` as far as that goes. Twins that can change places without changing the state get any
    /// order, and the number of those orders is returned too.
    fn settle(&self, key: &[u64], mut colours: Colours) -> (Colours, BigUint) {
        let (mut orders, mut before) = (BigUint::from(1_u32), usize::MAX);
        loop {
            colours = self.refine(key, &colours);
            let mut ties = self.ties(&colours);
            let tied = ties.iter().map(|cell| cell.len() - 1).sum();
            if tied > 0 && std::mem::replace(&mut before, tied) > tied {
                continue;
            }
            let is_free = |cell: &Vec<usize>| {
                cell[1..].iter().all(|&twin| {
                    let mut images = (0..colours.len()).collect_vec();
                    images.swap(cell[0], twin);
                    self.apply(key, &images) == key
                })
            };
            ties.retain(is_free);
            // Such twins look alike to all other machines, so their order tells no more apart.
            for (rank, &twin) in ties.iter().flat_map(|cell| (1_u64..).zip(cell)) {
                colours[twin] = pair(colours[twin], rank);
                orders *= rank;
            }
            return (colours, orders);
        }
    }

    /// The child of a node in which `twin` is singled out.
    fn child(&self, key: &[u64], colours: &[u64], twin: usize) -> (Colours, BigUint) {
        let mut colours = colours.to_vec();
        colours[twin] = pair(colours[twin], 0);
        self.settle(key, colours)
    }

    fn leaf(&self, key: &[u64], colours: &[u64], singled: &[usize]) -> Least {
        let mut images = (0..colours.len()).collect_vec();
        for class in self.twins {
            class
                .iter()
                .sorted_by_key(|&&twin| colours[twin])
                .zip(class)
                .for_each(|(&twin, &place)| images[twin] = place);
        }
        let trail = singled.iter().map(|&twin| images[twin]).collect();
        Least { key: self.apply(key, &images), trail, images, count: 1_u32.into() }
    }

    /// The key of the first leaf below a node, and where that puts the twins that the node has `singled` out.
    /// Two nodes that agree in these are images of one another, and so have the same leaves.
    fn signature(&self, key: &[u64], colours: &[u64], singled: &[usize]) -> (Vec<u64>, Vec<usize>) {
        let mut below = colours.to_vec();
        while let Some(cell) = self.ties(&below).first() {
            below = self.child(key, &below, cell[0]).0;
        }
        let Least { key, trail, .. } = self.leaf(key, &below, singled);
        (key, trail)
    }

    fn search(&self, key: &[u64], colours: &[u64], singled: &[usize]) -> Least {
        let Some(cell) = self.ties(colours).into_iter().next() else {
            return self.leaf(key, colours, singled);
        };
        let mut children: Vec<(_, Least)> = Vec::new();
        for twin in cell {
            let ((colours, orders), singled) =
                (self.child(key, colours, twin), [singled, &[twin]].concat());
            let signature = self.signature(key, &colours, &singled);
            let least = match children.iter().find(|(known, _)| *known == signature) {
                Some((_, least)) => least.clone(),
                None => {
                    let least = self.search(key, &colours, &singled);
                    Least { count: least.count * orders, ..least }
                }
            };
            children.push((signature, least));
        }
        let lesser = |best: Least, next: Least| match (&next.key, &next.trail)
            .cmp(&(&best.key, &best.trail))
        {
            std::cmp::Ordering::Less => next,
            std::cmp::Ordering::Equal => Least { count: best.count + next.count, ..best },
            std::cmp::Ordering::Greater => best,
        };
        children.into_iter().map(|(_, least)| least).reduce(lesser).expect("a tie has members")
    }
}
