//! Few steps that stand for all of the distributed demon's, so that they too are shifts of whole words.
//!
//! Some movers *spoil* another's move if, after their step, it can no longer make that move. Movers that
//! spoil no move of the rest can go first, and the rest after them. So only those steps are kept that
//! grow from one move by taking in spoilt moves, and in which each mover alone spoils another's.
//! docs/methods/shortcuts.md has the argument.

use std::rc::Rc;

use multiversion::multiversion;
use selfstab_base::{Budget, FastMap, Limit, Reservation, Work};
use selfstab_state::TimeUnit;

use super::chunks::{Chunk, Group, MoverMask, first_bit, has, is_empty, meet};
use super::sets::{Bits, Steps, Words, shifted};
use crate::space::{Combine, Sets};

/// The most sets of moves that are tried in a chunk of states, on average. Past that, listing costs less.
const MAX_TRIES: usize = 1 << 11;

/// The single moves, and the joint steps that cannot be taken apart.
pub(super) struct FewerSteps {
    pub groups: Rc<[Group]>,
    _memory: Reservation,
}

/// The search for the joint steps, in one chunk of states at a time.
struct Growth {
    /// For each single move, the states that have it.
    enabled: Vec<Bits>,
    chunk: usize,
    /// The moves of the step that is growing.
    members: Vec<usize>,
    /// For it and for each step that it has grown from: the moves that may join, and in which states.
    candidates: Vec<(usize, Chunk)>,
    tries: usize,
    joint: Vec<Group>,
    /// The positions in `joint`, by the movers and what they add.
    places: FastMap<(MoverMask, isize), usize>,
    held: usize,
}

impl FewerSteps {
    /// Those for these `singles`, unless they are too many.
    pub fn new(singles: &[Group], sets: &Words, budget: &Budget) -> Result<Option<Self>, Limit> {
        let mut growth = Growth {
            enabled: singles
                .iter()
                .map(|group| sets.scattered(&group.from))
                .collect::<Result<_, _>>()?,
            chunk: 0,
            members: Vec::new(),
            candidates: Vec::new(),
            tries: 0,
            joint: Vec::new(),
            places: FastMap::default(),
            held: singles.iter().map(|group| group.from.len()).sum(),
        };
        let mut memory = budget.reserve(0)?;
        for chunk in 0..sets.chunks {
            let active = growth.enabled.iter().map(|states| states.chunks()[chunk]).enumerate();
            growth.candidates.clear();
            growth.candidates.extend(active.filter(|(_, states)| !is_empty(states)));
            growth.chunk = chunk;
            let (tried, most_tries) = (growth.tries, MAX_TRIES * (chunk + 8));
            for first in 0..growth.candidates.len() {
                let (single, states) = growth.candidates[first];
                grow(&mut growth, singles, first + 1, single, (0, 0), &states, most_tries);
            }
            if growth.tries > most_tries {
                return Ok(None);
            }
            memory.resize((2 * growth.held * size_of::<(usize, Chunk)>()) as u64)?;
            budget.spend((growth.tries - tried) as u64 * Work::NODE)?;
        }
        let groups = singles.iter().cloned().chain(growth.joint).collect();
        Ok(Some(Self { groups, _memory: memory }))
    }

    /// The most steps or moves, as the sets of `illegal` states that can still take 1, 2, and so on. There is
    /// no answer if those states have a cycle. Each of `privileged` has the states in which one machine is.
    pub fn layers(
        &self,
        sets: &mut Words,
        illegal: Rc<Bits>,
        privileged: &[Vec<Chunk>],
        unit: TimeUnit,
    ) -> Result<Option<Vec<Rc<Bits>>>, Limit> {
        // Taken apart, a last step could get legal too soon. So it may also be one of all who can move.
        let mut crowds = vec![illegal.chunks().to_vec()];
        for own in privileged.iter().filter(|_| unit == TimeUnit::Moves) {
            crowds.push(vec![Chunk::default(); own.len()]);
            for size in (1..crowds.len()).rev() {
                for (chunk, own) in own.iter().enumerate() {
                    let joined = meet(&crowds[size - 1][chunk], own, |a, b| a & b);
                    crowds[size][chunk] = meet(&crowds[size][chunk], &joined, |a, b| a | b);
                }
            }
        }
        let (by_cost, mut layers) = (self.by_cost(unit), vec![illegal]);
        while let Some(longer) = layers.last().filter(|layer| first_bit(layer.chunks()).is_some()) {
            let time = layers.len() + 1;
            if time > by_cost.len() + 1 && layers[layers.len() - 1 - by_cost.len()] == *longer {
                return Ok(None);
            }
            let crowd = Rc::new(sets.set(crowds.get(time).into_iter().flatten().copied())?);
            let mut doubtful = sets.combine(Combine::Minus, longer, &crowd)?;
            for (steps, target) in by_cost.iter().zip(layers.iter().rev()) {
                let part = sets.preimage(steps, &doubtful, target)?;
                doubtful = sets.combine(Combine::Minus, &doubtful, &part)?;
            }
            layers.push(sets.combine(Combine::Minus, longer, &doubtful)?);
        }
        layers.pop();
        Ok(Some(layers))
    }

    /// The movers and the target of each step of a run from `state`, which takes as long as there are `layers`.
    pub fn descend(
        &self,
        mut state: usize,
        layers: &[Rc<Bits>],
        unit: TimeUnit,
    ) -> Vec<(MoverMask, usize)> {
        let (mut run, mut left) = (Vec::new(), layers.len());
        while left > 0 {
            let cost = |group: &Group| {
                if unit == TimeUnit::Moves { group.movers.count_ones() as usize } else { 1 }
            };
            let mut usable = self.groups.iter().filter(|group| group.has(state));
            let onward = usable.clone().find(|group| {
                let target = state.wrapping_add_signed(group.by);
                cost(group) < left && has(layers[left - cost(group) - 1].chunks(), target)
            });
            let (movers, by) = match onward {
                Some(group) => (group.movers, group.by),
                None if unit == TimeUnit::Steps => {
                    usable.next().map_or((0, 0), |group| (group.movers, group.by))
                }
                // The single moves come first, so this takes one of each machine.
                None => usable.fold((0, 0), |(movers, by), group| match movers & group.movers {
                    0 => (movers | group.movers, by + group.by),
                    _ => (movers, by),
                }),
            };
            state = state.wrapping_add_signed(by);
            run.push((movers, state));
            left -= onward.map_or(left, cost);
        }
        run
    }

    /// The steps that cost 1, 2, and so on.
    fn by_cost(&self, unit: TimeUnit) -> Vec<Steps> {
        let all = || Steps::of(self.groups.clone());
        let most = self.groups.iter().map(|group| group.movers.count_ones()).fold(1, u32::max);
        match unit {
            TimeUnit::Moves => {
                (1..=most).map(|count| Steps { count: Some(count), ..all() }).collect()
            }
            _ => vec![all()],
        }
    }
}

/// Adds the move `single` to the step of these `movers`, which adds `by`, in `states`. Then it lets
/// each of the candidates from `first` on join where it is spoilt.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn grow(
    growth: &mut Growth,
    singles: &[Group],
    first: usize,
    single: usize,
    step: (MoverMask, isize),
    states: &Chunk,
    most_tries: usize,
) {
    let (chunk, own) = (growth.chunk, growth.candidates.len());
    let (movers, by) = (step.0 | singles[single].movers, step.1 + singles[single].by);
    growth.members.push(single);
    growth.tries += 1;
    let mut needed = *states;
    for &mover in &growth.members {
        let mut keeps_all = needed;
        for &other in growth.members.iter().filter(|&&other| other != mover) {
            let kept = shifted(&growth.enabled[other], chunk, singles[mover].by);
            keeps_all = meet(&keeps_all, &kept, |a, b| a & b);
        }
        needed = meet(&needed, &keeps_all, |a, b| a & !b);
    }
    if !is_empty(&needed) {
        growth.keep(movers, by, needed);
    }
    for place in first..own {
        let (other, offered) = &growth.candidates[place];
        let offered = meet(offered, states, |a, b| a & b);
        if singles[*other].movers & movers == 0 && !is_empty(&offered) {
            growth.candidates.push((*other, offered));
        }
    }
    for place in own..growth.candidates.len() {
        let (other, offered) = growth.candidates[place];
        let kept = shifted(&growth.enabled[other], chunk, by);
        let spoilt = meet(&offered, &kept, |a, b| a & !b);
        if !is_empty(&spoilt) && growth.tries <= most_tries {
            // The steps that take it in later are those that take it in now.
            growth.candidates[place].1 = meet(&offered, &kept, |a, b| a & b);
            grow(growth, singles, own, other, (movers, by), &spoilt, most_tries);
        }
    }
    growth.candidates.truncate(own);
    growth.members.pop();
}

impl Growth {
    fn keep(&mut self, movers: MoverMask, by: isize, states: Chunk) {
        let place = *self.places.entry((movers, by)).or_insert(self.joint.len());
        if place == self.joint.len() {
            self.joint.push(Group { movers, by, from: Vec::new() });
        }
        match self.joint[place].from.last_mut() {
            Some((chunk, earlier)) if *chunk == self.chunk => {
                *earlier = meet(earlier, &states, |a, b| a | b);
            }
            _ => {
                self.joint[place].from.push((self.chunk, states));
                self.held += 1;
            }
        }
    }
}
