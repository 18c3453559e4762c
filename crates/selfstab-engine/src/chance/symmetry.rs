//! Symmetries of a process: automorphisms of the graph, such as a ring's rotations and reflections,
//! and shifts of values. A candidate counts only once it is proved, by exhaustion, to map each
//! machine's lotteries to its image's in every view, and each state to one of the same class.

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_state::{Protocol, Shift, State};

use super::lotteries::{Lotteries, Lottery};

/// How many automorphisms that take one machine to another are tried. A ring has two.
const TRIES: usize = 4;

/// A permutation of the numbers of states, which treats each level alone.
pub(super) struct Permutation {
    /// The image of a number is the sum of those of its high and its low digits.
    high: Vec<u32>,
    low: Vec<u32>,
}

impl Permutation {
    #[inline]
    pub fn apply(&self, number: u32) -> u32 {
        let count = self.low.len() as u32;
        self.high[(number / count) as usize] + self.low[(number % count) as usize]
    }
}

/// Generators of a group of symmetries of the states with these `classes`.
pub(super) fn generators(
    lotteries: &Lotteries<'_>,
    classes: &[u8],
    budget: &Budget,
) -> Result<Vec<Permutation>, Limit> {
    let (protocol, mut found) = (lotteries.encoding.protocol, Vec::new());
    let machines = protocol.machines().len();
    // Without tables, a proof would cost as much as the whole process.
    if lotteries.tables.iter().any(Option::is_none) {
        return Ok(found);
    }
    let identity = Vec::from_iter(0..machines);
    let shifts = Shift::candidates(protocol).into_iter();
    found.extend(
        shifts
            .filter_map(|it| {
                prove(lotteries, classes, &identity, |state| Some(it.apply(protocol, state, 1)))
            })
            .take(1),
    );
    // A chain of stabilizers: those that fix the earlier machines are asked to move this one everywhere.
    let mut accepted: Vec<Vec<usize>> = Vec::new();
    for moved in (0..machines).rev() {
        for image in moved + 1..machines {
            budget.poll()?;
            if orbit(&accepted, moved).contains(&image) {
                continue;
            }
            let mut candidates = Vec::new();
            extend(
                protocol,
                &mut identity[..moved].to_vec(),
                image,
                &mut candidates,
                &mut (1 << 12),
            );
            let proved = |it: Vec<usize>| {
                Some((
                    prove(lotteries, classes, &it, |state| renumbered(protocol, &it, state))?,
                    it,
                ))
            };
            if let Some((permutation, images)) = candidates.into_iter().find_map(proved) {
                found.push(permutation);
                accepted.push(images);
            }
        }
    }
    Ok(found)
}

fn orbit(generators: &[Vec<usize>], machine: usize) -> Vec<usize> {
    let (mut orbit, mut done) = (vec![machine], 0);
    while let Some(&member) = orbit.get(done) {
        orbit = orbit.into_iter().chain(generators.iter().map(|it| it[member])).unique().collect();
        done += 1;
    }
    orbit
}

/// Adds to `found` some automorphisms that begin with `images` and then `next`, while there is `effort` left.
fn extend(
    protocol: &Protocol,
    images: &mut Vec<usize>,
    next: usize,
    found: &mut Vec<Vec<usize>>,
    effort: &mut u32,
) {
    let machines = protocol.machines();
    let (own, other) = (&machines[images.len()].neighbours, &machines[next].neighbours);
    let keeps_edges = |(earlier, image): (usize, &usize)| {
        *image != next && own.contains(&earlier) == other.contains(image)
    };
    if found.len() == TRIES
        || *effort == 0
        || own.len() != other.len()
        || !images.iter().enumerate().all(keeps_edges)
    {
        return;
    }
    *effort -= 1;
    images.push(next);
    match images.len() == machines.len() {
        true => found.push(images.clone()),
        false => (0..machines.len()).for_each(|it| extend(protocol, images, it, found, effort)),
    }
    images.pop();
}

/// `state`, with each machine's values given to its image, and pointers and links following.
fn renumbered(protocol: &Protocol, images: &[usize], state: &[i64]) -> Option<State> {
    let (variables, mut image) = (protocol.variables(), state.to_vec());
    for (index, variable) in variables.iter().enumerate() {
        let wanted = (variable.declaration, variable.link.map(|it| images[it]));
        let owned = &protocol.machines()[images[variable.owner]].owns;
        let target =
            *owned.iter().find(|&&it| (variables[it].declaration, variables[it].link) == wanted)?;
        let pointed =
            usize::try_from(state[index]).ok().filter(|_| protocol.declaration(index).is_pointer);
        image[target] = pointed.and_then(|it| images.get(it)).map_or(state[index], |&it| it as i64);
    }
    protocol.has_shape(&image).then_some(image)
}

/// The permutation that takes each machine to its image and its values as `map` does, if it is a symmetry.
fn prove(
    lotteries: &Lotteries<'_>,
    classes: &[u8],
    images: &[usize],
    map: impl Fn(&[i64]) -> Option<State>,
) -> Option<Permutation> {
    let (encoding, strides) = (lotteries.encoding, &lotteries.strides);
    let levels =
        encoding.levels.iter().map(|it| encoding.level_of[images[it.machine]]).collect_vec();
    // For each level and digit, what it adds to the number of the image.
    let mut parts: Vec<Vec<u32>> = Vec::new();
    for (level, &target) in levels.iter().enumerate() {
        let mut state = encoding.state(&[], 0);
        let digits = (0..encoding.widths[level] as u32).map(|digit| {
            encoding.unpack(level, digit, &mut state);
            Some(encoding.pack(target, &map(&state)?) * strides[target] as u32)
        });
        let is_bijection =
            |it: &Vec<u32>| it.len() == encoding.widths[target] && it.iter().all_unique();
        parts.push(digits.collect::<Option<_>>().filter(is_bijection)?);
    }
    let image = |number: i64| {
        lotteries
            .digits(number as usize)
            .iter()
            .zip(&parts)
            .map(|(&it, part)| i64::from(part[it as usize]))
            .sum::<i64>()
    };
    for (level, &target) in levels.iter().enumerate() {
        // Then one tuple of each view stands for all.
        let seen = lotteries.reads[level].iter().map(|&it| levels[it]).sorted();
        seen.eq(lotteries.reads[target].iter().copied()).then_some(())?;
        for view in lotteries.views(level) {
            let number = lotteries.number(&view) as i64;
            let mapped = |&it: &u32| {
                let outcomes = lotteries.all[it as usize].1.outcomes.iter();
                Lottery::new(
                    outcomes.map(|&(by, weight)| (image(number + by) - image(number), weight)),
                )
            };
            let own = lotteries.tabulated(level, &view)?.iter().map(mapped).sorted();
            let theirs = lotteries.tabulated(target, &lotteries.digits(image(number) as usize))?;
            own.eq(theirs.iter().map(|&it| lotteries.all[it as usize].1.clone()).sorted())
                .then_some(())?;
        }
    }
    let (high, low) = parts.split_at(strides.partition_point(|&it| it * it >= classes.len()));
    let sums = |parts: &[Vec<u32>]| {
        parts.iter().fold(vec![0], |sums, part| {
            sums.iter().cartesian_product(part).map(|(a, b)| a + b).collect()
        })
    };
    let permutation = Permutation { high: sums(high), low: sums(low) };
    let mut blocks = classes.chunks(permutation.low.len()).zip(&permutation.high);
    let keeps_classes = blocks.all(|(block, high)| {
        block
            .iter()
            .zip(&permutation.low)
            .all(|(class, low)| *class == classes[(high + low) as usize])
    });
    keeps_classes.then_some(permutation)
}
