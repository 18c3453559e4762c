//! Automorphisms that a certificate names, and the states that stand for all under them.
//!
//! A state is *minimal* if none of the named automorphisms takes it to a lexicographically earlier one. Applying those
//! that do leads from any state to a minimal one of its orbit. So it is enough to look at the minimal states, whether an
//! orbit has one of them or several.

use std::cmp::Ordering;

use itertools::Itertools;
use selfstab_base::{Budget, Limit, Reservation};
use selfstab_state::{Automorphism, Automorphisms, Protocol, State};

use crate::VerifyError;
use crate::error::ensure;

/// The most minimal states that are listed.
const MAX_MINIMAL: usize = 1 << 24;

/// What these `permutations` of the machines do to states. They are refused unless the rules show each to be an automorphism.
pub(crate) fn automorphisms(
    protocol: &Protocol,
    permutations: &[Vec<usize>],
    budget: &Budget,
) -> Result<Vec<Automorphism>, VerifyError> {
    if permutations.is_empty() {
        return Ok(Vec::new());
    }
    let proved = Automorphisms::prove(protocol, permutations, budget)?.ok_or_else(|| {
        VerifyError::refused("the rules do not show that each permutation is an automorphism")
    })?;
    ensure(permutations.iter().all(|images| keeps_lines(protocol, images)), || {
        "a permutation takes a rule to one on another line".to_owned()
    })?;
    Ok(proved)
}

/// Whether each machine has its rules on the same lines as its image. A claim tells which lines are never used.
pub fn keeps_lines(protocol: &Protocol, images: &[usize]) -> bool {
    let lines = |machine: usize| {
        let actions = protocol.machines()[machine].actions.iter();
        actions.map(|action| (action.rule, action.origin.line)).sorted()
    };
    images.iter().enumerate().all(|(machine, &image)| lines(machine).eq(lines(image)))
}

/// An automorphism, with each variable that it may change, rising, and the variable whose value that gets.
struct Map {
    map: Automorphism,
    changes: Vec<(usize, usize)>,
}

impl Map {
    fn new(map: Automorphism) -> Self {
        let changes = map.variables.iter().copied().zip(0..);
        let changes = changes.filter(|&(to, from)| to != from || !map.positions[from].is_empty());
        Self { changes: changes.sorted().collect(), map }
    }

    /// Whether it takes every state that begins with these `positions` to an earlier one.
    fn lowers(&self, positions: &[u32]) -> bool {
        for &(to, from) in &self.changes {
            if to.max(from) >= positions.len() {
                return false;
            }
            match self.map.position(from, positions[from]).cmp(&positions[to]) {
                Ordering::Equal => {}
                order => return order == Ordering::Less,
            }
        }
        false
    }
}

/// The minimal tuples of a protocol, numbered in lexicographic order.
pub(crate) struct Minimal<'a> {
    protocol: &'a Protocol,
    maps: Vec<Map>,
    sizes: Vec<u32>,
    /// The place of each among all tuples, rising.
    places: Vec<u128>,
    memory: Reservation,
}

impl<'a> Minimal<'a> {
    /// Lists them, for these proved automorphisms.
    pub fn new(
        protocol: &'a Protocol,
        maps: Vec<Automorphism>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        const TOO_MANY: Limit =
            Limit::Size("a ranking over orbits covers at most 2²⁴ states out of 2¹²⁸");
        let sizes = protocol.domains().map(|domain| u32::try_from(domain.size()).ok());
        let sizes =
            sizes.collect::<Option<Vec<_>>>().filter(|_| protocol.count_states().bits() <= 128);
        let (sizes, maps) = (sizes.ok_or(TOO_MANY)?, maps.into_iter().map(Map::new).collect());
        let mut all =
            Self { protocol, maps, sizes, places: Vec::new(), memory: budget.reserve(0)? };
        // The beginnings of tuples come in lexicographic order, without the extensions of those that are lowered.
        let (mut positions, mut tries) = (vec![0], 0_u64);
        while let Some(last) = positions.len().checked_sub(1) {
            tries += 1;
            if tries.is_multiple_of(1 << 12) {
                budget.progress("listing orbits", all.places.len() as u64, None)?;
                all.memory.resize((all.places.capacity() * size_of::<u128>()) as u64)?;
            }
            if positions[last] == all.sizes[last] {
                positions.pop();
            } else if !all.maps.iter().any(|map| map.lowers(&positions)) {
                if positions.len() < all.sizes.len() {
                    positions.push(0);
                    continue;
                } else if all.places.len() == MAX_MINIMAL {
                    return Err(TOO_MANY);
                }
                all.places.push(all.place(&positions));
            }
            positions.last_mut().into_iter().for_each(|position| *position += 1);
        }
        Ok(all)
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn state(&self, index: usize) -> State {
        let (mut state, mut place) = (vec![0; self.sizes.len()], self.places[index]);
        for (variable, &size) in self.sizes.iter().enumerate().rev() {
            state[variable] =
                self.protocol.domain(variable).value((place % u128::from(size)) as u64);
            place /= u128::from(size);
        }
        state
    }

    /// The number of the minimal state to which `state` leads, when the automorphisms take turns to lower it.
    /// Each that does is shown to `applied`.
    pub fn index(&self, state: &[i64], mut applied: impl FnMut(&Automorphism)) -> usize {
        let positions = self.protocol.domains().zip(state).map(|(domain, &value)| {
            domain.index_of(value).expect("a move keeps each value in its domain") as u32
        });
        let (mut positions, mut before) = (positions.collect_vec(), Vec::new());
        let (mut turns, mut idle) = (self.maps.iter().cycle(), 0);
        while let Some(own) = turns.next().filter(|_| idle < self.maps.len()) {
            idle += 1;
            if own.lowers(&positions) {
                before.clone_from(&positions);
                for &(to, from) in &own.changes {
                    positions[to] = own.map.position(from, before[from]);
                }
                applied(&own.map);
                idle = 0;
            }
        }
        self.places.binary_search(&self.place(&positions)).expect("every minimal state is listed")
    }

    fn place(&self, positions: &[u32]) -> u128 {
        let digits = self.sizes.iter().zip(positions);
        digits.fold(0, |high, (&size, &position)| high * u128::from(size) + u128::from(position))
    }
}

#[cfg(test)]
mod tests {
    use selfstab_lang::{Params, Program};

    use super::*;

    #[test]
    fn the_minimal_states_are_those_that_no_map_lowers_and_each_state_leads_to_one_of_its_orbit() {
        let text = "ring 4\nvar x in 0..1\nvar p[i] in neighbours(i) + {none}\n\
            machine i in 0..3 { for j in neighbours(i): p[j] == i and x[i] == 0 -> p[i] := j }\nlegal terminal";
        let protocol = Program::parse(text).unwrap().instantiate(&Params::new()).unwrap();
        let budget = Budget::default();
        let maps =
            automorphisms(&protocol, &[vec![1, 2, 3, 0], vec![0, 3, 2, 1]], &budget).unwrap();
        let images =
            |state: &State| maps.iter().map(|map| map.apply(&protocol, state)).collect_vec();
        let minimal = Minimal::new(&protocol, maps.clone(), &budget).unwrap();
        let plain =
            protocol.tuples().filter(|state| images(state).iter().all(|image| image >= state));
        assert!((0..minimal.len()).map(|index| minimal.state(index)).eq(plain));
        for state in protocol.tuples() {
            let grown = |orbit: Vec<State>, _| {
                orbit.iter().flat_map(images).chain(orbit.clone()).unique().collect()
            };
            let found = minimal.state(minimal.index(&state, |_| ()));
            assert!((0..4).fold(vec![state], grown).contains(&found));
        }
    }
}
