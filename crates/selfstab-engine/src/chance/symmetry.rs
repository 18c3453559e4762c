//! Symmetries of a process, as permutations of the numbers of its states: automorphisms of the protocol, such as a
//! ring's rotations and reflections, and renamings of values, such as colours. All are proved from the rules.

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_state::{Automorphism, Automorphisms, Expr, Goal, Protocol, Shift, State};

use super::lotteries::Lotteries;
use crate::Problem;

/// A permutation of the numbers of states, which treats each level alone.
pub(super) struct Permutation {
    /// The image of a number is the sum of those of its high and its low digits.
    high: Vec<u32>,
    low: Vec<u32>,
}

impl Permutation {
    /// That of `map`, which gives the values of each machine to its image.
    fn new(lotteries: &Lotteries<'_>, images: &[usize], map: impl Fn(&[i64]) -> State) -> Self {
        let (encoding, strides) = (lotteries.encoding, &lotteries.strides);
        // What each digit of a level adds to the number of the image.
        let part = |level: usize| {
            let (target, mut state) =
                (encoding.level_of[images[encoding.levels[level].machine]], encoding.state(&[], 0));
            let image = |digit| {
                encoding.unpack(level, digit, &mut state);
                encoding.pack(target, &map(&state)) * strides[target] as u32
            };
            (0..encoding.widths[level] as u32).map(image).collect_vec()
        };
        let middle =
            strides.partition_point(|&stride| stride * stride >= strides[0] * encoding.widths[0]);
        let [high, low] = [0..middle, middle..strides.len()].map(|levels| {
            levels.map(part).fold(vec![0], |sums, part| {
                sums.iter().cartesian_product(&part).map(|(sum, own)| sum + own).collect()
            })
        });
        Self { high, low }
    }

    #[inline]
    pub fn apply(&self, number: u32) -> u32 {
        let count = self.low.len() as u32;
        self.high[(number / count) as usize] + self.low[(number % count) as usize]
    }
}

/// The protocol of `problem` without the claims on which no time depends, if a symmetry may be used for it.
pub(super) fn timed_part(Problem { protocol, symmetry, .. }: Problem<'_>) -> Option<Protocol> {
    let [safe, safe_step, invariant, invariant_step] = [Expr::TRUE; 4];
    let (claims, responses, duties) = Default::default();
    let goal = symmetry.then(|| Goal {
        safe,
        safe_step,
        invariant,
        invariant_step,
        claims,
        responses,
        duties,
        ..protocol.goal().clone()
    })?;
    Protocol::new(
        protocol.declarations().to_vec(),
        protocol.variables().to_vec(),
        protocol.machines().to_vec(),
        goal,
    )
    .ok()
}

/// Generators of a group of symmetries.
pub(super) fn generators(
    problem: Problem<'_>,
    lotteries: &Lotteries<'_>,
) -> Result<Vec<Permutation>, Limit> {
    let Some(protocol) = &timed_part(problem) else { return Ok(Vec::new()) };
    let (group, renamings) = (
        Automorphisms::of(protocol, problem.budget)?,
        Automorphism::of_values(protocol, problem.budget)?,
    );
    let maps = group.generators().iter().chain(&renamings);
    let mut found = maps
        .map(|map| Permutation::new(lotteries, &map.machines, |state| map.apply(protocol, state)))
        .collect_vec();
    // A shift is evident at any size, where a domain may be too large to rename.
    if let Some(shift) = Shift::evident(protocol) {
        let identity = (0..protocol.machines().len()).collect_vec();
        found.push(Permutation::new(lotteries, &identity, |state| shift.apply(protocol, state, 1)));
    }
    Ok(found)
}
