//! How one machine's variables are cut into levels.
//!
//! A node of a diagram has a child for each digit of its level, and a step an edge for each pair. So a
//! small machine keeps one level, and a large one gets several, whatever its file calls one variable.

use itertools::Itertools;
use selfstab_base::FastMap;

use crate::{Action, Protocol};

/// How wide levels get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grain {
    /// Variables share a level while it has at most so many digits. At least 2.
    pub level: u64,
    /// A variable of more values than this is written in several places, of which each is such a level.
    pub variable: u64,
}

/// One place of the number that gives a variable's position in its domain; most often the only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The variable.
    pub variable: usize,
    /// What one more in this place adds to the position.
    pub unit: u32,
    /// How many values the place has.
    pub size: u32,
}

impl Place {
    /// The only place of `variable`.
    pub(super) fn whole(protocol: &Protocol, variable: usize) -> Self {
        Self { variable, unit: 1, size: protocol.domain(variable).size() as u32 }
    }

    /// Its value, where the variable has this `position`.
    #[inline]
    pub fn of(self, position: u32) -> u32 {
        position / self.unit % self.size
    }
}

/// What one digit holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    /// The machine that owns these variables.
    pub machine: usize,
    /// The most significant first.
    pub places: Vec<Place>,
    /// Whether it holds one shifted variable, as the gap from the one before.
    pub is_gap: bool,
}

impl Level {
    /// How many values its places have together.
    pub fn size(&self) -> u64 {
        self.places.iter().map(|place| u64::from(place.size)).fold(1, u64::saturating_mul)
    }

    /// Each place with its value in `digit`, the least significant first.
    #[inline]
    pub fn parts(&self, digit: u32) -> impl Iterator<Item = (Place, u32)> {
        self.places.iter().rev().scan(digit, |rest, &place| {
            Some((place, std::mem::replace(rest, *rest / place.size) % place.size))
        })
    }
}

/// The levels of `machine`, of which there is at least one. A shifted variable or a queue has its levels to itself,
/// constants, ghosts and other variables share none, and a variable of one value needs none. `side` tells whether another
/// machine comes earlier (-1) or later (1).
pub(super) fn of(
    protocol: &Protocol,
    machine: usize,
    grain: Grain,
    is_shifted: impl Fn(usize) -> bool,
    side: impl Fn(usize) -> i64,
) -> Vec<Level> {
    let size = |variable: &usize| protocol.domain(*variable).size();
    let sizes = |variables: &[usize]| variables.iter().map(size).fold(1, u64::saturating_mul);
    let is_constant = |variable: usize| protocol.declaration(variable).constant;
    let role = |variable: usize| {
        let queue = protocol.sender(variable).map(|_| variable);
        (is_constant(variable), protocol.declaration(variable).is_ghost, queue)
    };
    let mut owned = protocol.machines()[machine].owns.clone();
    owned.retain(|variable| size(variable) > 1);
    let mut bundles = owned.iter().map(|&variable| vec![variable]).collect_vec();
    if owned.len() > 1 && sizes(&owned) > grain.level {
        // Variables that are only ever written together are one, however they are spelled.
        let actions = &protocol.machines()[machine].actions;
        let writers = |variable: usize| {
            let writes =
                |action: &Action| action.assignments().any(|(other, _)| *other == variable);
            Some(actions.iter().positions(writes).collect_vec())
                .filter(|all| !all.is_empty() && !is_shifted(variable))
        };
        let writers: FastMap<_, _> =
            owned.iter().map(|&variable| (variable, writers(variable))).collect();
        let together = |&variable: &usize| {
            let alike = |other: &usize| {
                writers[other].is_some()
                    && writers[other] == writers[&variable]
                    && role(*other) == role(variable)
            };
            let bundle = owned.iter().copied().filter(alike).collect_vec();
            if bundle.is_empty() || sizes(&bundle) > grain.variable {
                vec![variable]
            } else {
                bundle
            }
        };
        let pulls = pulls(protocol, machine, side);
        bundles = owned.iter().map(together).unique().collect();
        bundles.sort_by_key(|bundle| (!is_constant(bundle[0]), pulls(bundle[0])));
    }
    let mut levels: Vec<Level> = Vec::new();
    for bundle in bundles {
        let is_gap = is_shifted(bundle[0]);
        let mut wholes =
            bundle.iter().map(|&variable| Place::whole(protocol, variable)).collect_vec();
        let has_room = |last: &&mut Level| {
            let first = last.places[0].variable;
            !(is_gap || last.is_gap)
                && size(&first) <= grain.variable
                && role(first) == role(bundle[0])
                && last.size() * sizes(&bundle) <= grain.level
        };
        if sizes(&bundle) > grain.variable && !is_gap {
            let places = places(wholes[0], grain.level).into_iter();
            levels.extend(places.map(|place| Level { machine, places: vec![place], is_gap }));
        } else if let Some(last) = levels.last_mut().filter(has_room) {
            last.places.append(&mut wholes);
        } else {
            levels.push(Level { machine, places: wholes, is_gap });
        }
    }
    if levels.is_empty() {
        levels.push(Level { machine, places: Vec::new(), is_gap: false });
    }
    levels
}

/// For each variable of `machine`: how often one action has it beside a variable of a later machine,
/// less how often beside one of an earlier. Variables that work together then lie close together.
fn pulls(
    protocol: &Protocol,
    machine: usize,
    side: impl Fn(usize) -> i64,
) -> impl Fn(usize) -> i64 {
    let nearby = protocol.machines()[machine].neighbours.iter().chain([&machine]);
    let actions = nearby.flat_map(|&other| &protocol.machines()[other].actions);
    let pulls = actions.flat_map(|action| {
        let variables = action.variables();
        let owners = variables.iter().map(|&variable| protocol.variables()[variable].owner);
        let pull: i64 = owners.filter(|&owner| owner != machine).unique().map(&side).sum();
        variables.into_iter().map(move |variable| (variable, pull))
    });
    let pulls = pulls.into_grouping_map().sum();
    move |variable| pulls.get(&variable).copied().unwrap_or(0)
}

/// The fewest places of at most `widest` values that hold `whole`, the most significant first. Their sizes
/// divide its own where that is possible, since rules tend to respect such places. Otherwise a few of their
/// combinations are past the domain.
fn places(whole: Place, widest: u64) -> Vec<Place> {
    let (mut places, mut unit, mut left) = (Vec::new(), 1, u64::from(whole.size));
    while left > 1 {
        let count = (left - 1).ilog(widest) + 1;
        let even = (2..=widest).find(|size| size.pow(count) >= left).unwrap_or(widest);
        let divisors = (2..=widest).filter(|size| left % size == 0 && 2 * size >= even);
        let size = divisors.min_by_key(|size| size.abs_diff(even)).unwrap_or(even);
        places.insert(0, Place { unit, size: size as u32, ..whole });
        (unit, left) = (unit.saturating_mul(size as u32), left.div_ceil(size));
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_hold_every_position_and_waste_little() {
        for (size, widest) in (2..3000).chain([1 << 31, (1 << 31) - 1]).cartesian_product([2, 16]) {
            let places = places(Place { variable: 0, unit: 1, size }, widest);
            let tuples: u64 = places.iter().map(|place| u64::from(place.size)).product();
            assert!((u64::from(size)..2 * u64::from(size)).contains(&tuples), "{places:?}");
            let parts = places.iter().map(|place| place.of(size - 1) * place.unit);
            assert_eq!(parts.sum::<u32>(), size - 1);
        }
    }
}
