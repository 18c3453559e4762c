//! The automorphisms of a protocol, proved from its rules and its goal.
//!
//! An automorphism permutes the machines. Each takes its variables along, and a pointer to it becomes one
//! to its image. It keeps the graph, maps each machine's actions to those of its image, rule by rule, and keeps
//! each condition of the goal. So it maps runs to runs, under every demon and fairness, with the same times and
//! probabilities. It also maps a state in which something has no value to another such.
//!
//! The `proof` compares normal [forms](crate::forms), and the `search` only proposes candidates to it. Both
//! are incomplete: what they miss makes orbits smaller, and never larger. docs/methods/listing.md has the argument.

mod proof;
mod search;

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Budget, Limit};

use self::proof::Proof;
use crate::{Feature, Features, Protocol, State};

/// With more machines than this, no automorphism is sought.
const MAX_MACHINES: usize = 1 << 10;

/// The most values of a variable that are tried for renaming.
const MAX_RENAMED: u64 = 32;

/// A permutation of the states of one protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automorphism {
    /// The image of each machine.
    pub machines: Vec<usize>,
    /// For each variable, the one that gets its value.
    pub variables: Vec<usize>,
    /// For each variable: where each position in its domain goes in that of its image. It is empty for
    /// one whose values stay as they are.
    pub positions: Vec<Vec<u32>>,
}

impl Automorphism {
    /// What a permutation of the `machines` does to states, if the variables and their domains fit.
    /// That does not make it an automorphism, but every product of automorphisms is one.
    pub fn carrying(protocol: &Protocol, machines: Vec<usize>) -> Option<Self> {
        let is_pointer = |variable| protocol.declaration(variable).is_pointer;
        Self::new(protocol, machines.clone(), is_pointer, |value| pointed(&machines, value))
    }

    fn new(
        protocol: &Protocol,
        machines: Vec<usize>,
        is_named: impl Fn(usize) -> bool,
        rename: impl Fn(i64) -> i64,
    ) -> Option<Self> {
        let (all, mut variables, mut positions) = (protocol.variables(), Vec::new(), Vec::new());
        for (index, variable) in all.iter().enumerate() {
            let wanted = (variable.declaration, variable.link.map(|link| machines[link]));
            let mut owned = protocol.machines()[machines[variable.owner]].owns.iter().copied();
            let image = owned.find(|&other| (all[other].declaration, all[other].link) == wanted)?;
            let (from, to) = (&variable.domain, protocol.domain(image));
            positions.push(match is_named(index) {
                true if from.size() == to.size() => {
                    let position =
                        |value| to.index_of(rename(value)).map(|position| position as u32);
                    from.values().map(position).collect::<Option<_>>()?
                }
                _ => (from == to).then(Vec::new)?,
            });
            variables.push(image);
        }
        variables.iter().all_unique().then_some(Self { machines, variables, positions })
    }

    /// Where `position` in the domain of `variable` goes in the domain of its image.
    #[inline]
    pub fn position(&self, variable: usize, position: u32) -> u32 {
        self.positions[variable].get(position as usize).copied().unwrap_or(position)
    }

    /// The image of `state`, which has the protocol's shape.
    pub fn apply(&self, protocol: &Protocol, state: &[i64]) -> State {
        let mut image = state.to_vec();
        for (variable, (&value, &target)) in state.iter().zip(&self.variables).enumerate() {
            let position = protocol.domain(variable).index_of(value).unwrap_or(0) as u32;
            image[target] = protocol.domain(target).value(self.position(variable, position).into());
        }
        image
    }

    /// Automorphisms that move no machine, and rename the values of some variables, such as colours. It tries
    /// to rotate and to swap the values of each small domain, in all its declarations or else in each alone.
    pub fn of_values(protocol: &Protocol, budget: &Budget) -> Result<Vec<Self>, Limit> {
        let (mut found, declarations) = (Vec::new(), protocol.declarations().len());
        let domain = |declaration| {
            let domains =
                protocol.declared_by(declaration).map(|variable| protocol.domain(variable));
            domains
                .dedup()
                .exactly_one()
                .ok()
                .filter(|domain| (2..=MAX_RENAMED).contains(&domain.size()))
        };
        let domains = (0..declarations).map(domain).collect_vec();
        for &domain in domains.iter().flatten().unique() {
            let alike = domains.iter().positions(|&own| own == Some(domain)).collect_vec();
            let size = domain.size();
            let rotation = (1..size).chain([0]).collect_vec();
            let swap = [1, 0].into_iter().chain(2..size).collect_vec();
            for renamed in [&alike[..]].into_iter().chain(alike.chunks(1)).dedup() {
                let named = (0..declarations).map(|declaration| renamed.contains(&declaration));
                let Some(proof) = Proof::new(protocol, named.collect(), budget)? else { continue };
                for images in [&rotation, &swap].into_iter().dedup() {
                    let rename = |value| {
                        domain.index_of(value).map_or(value, |at| domain.value(images[at as usize]))
                    };
                    found.extend(proof.of((0..protocol.machines().len()).collect(), rename));
                }
            }
        }
        Ok(found)
    }
}

/// What becomes of a pointer's `value`. One that names no machine stays.
fn pointed(machines: &[usize], value: i64) -> i64 {
    usize::try_from(value)
        .ok()
        .and_then(|machine| machines.get(machine))
        .map_or(value, |&image| image as i64)
}

/// A group of automorphisms. The default is the group of the identity alone.
#[derive(Clone, Debug, Default)]
pub struct Automorphisms {
    generators: Vec<Automorphism>,
    /// The lengths of the orbits along a chain of stabilizers.
    orbits: Vec<usize>,
    twins: Vec<Vec<usize>>,
}

impl Automorphisms {
    /// The features for which one state may stand for its orbit.
    pub const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak,
            Pseudo,
            Faults,
            Always,
            Start,
            LeadsTo,
            Random,
            Shared,
            Assume,
            Invariant,
            StepClaim,
            Ghost,
            RuleFairness,
            Gouda,
            RandomDemon,
            Auxiliary,
            Channel,
            BothEnds,
            Unsure,
            ReadWrite,
            Byzantine,
        ])
    };

    /// Those that can be proved with a bounded effort, which is about that of unrolling the rules where
    /// there are few. There are none for a protocol with a feature that is not [supported](Self::SUPPORTS).
    pub fn of(protocol: &Protocol, budget: &Budget) -> Result<Self, Limit> {
        if protocol.machines().len() > MAX_MACHINES {
            return Ok(Self::default());
        }
        Proof::of_machines(protocol, budget)?
            .map_or(Ok(Self::default()), |proof| search::group(&proof, budget))
    }

    /// The automorphism for each of these permutations of the machines, if all can be proved. It needs no search.
    pub fn prove(
        protocol: &Protocol,
        permutations: &[Vec<usize>],
        budget: &Budget,
    ) -> Result<Option<Vec<Automorphism>>, Limit> {
        let Some(proof) = Proof::of_machines(protocol, budget)? else { return Ok(None) };
        let prove = |machines: &Vec<usize>| {
            let is_permutation = machines.iter().copied().sorted().eq(0..protocol.machines().len());
            is_permutation.then(|| proof.of_permutation(machines))?
        };
        Ok(permutations.iter().map(prove).collect())
    }

    /// They generate the group. Those that fix the most machines come first.
    pub fn generators(&self) -> &[Automorphism] {
        &self.generators
    }

    /// How many elements the group has.
    pub fn order(&self) -> BigUint {
        self.orbits.iter().product()
    }

    /// Disjoint classes of two machines or more, each rising, whose members can be permuted at will while
    /// all others stay. Every generator maps classes onto classes.
    pub fn twins(&self) -> &[Vec<usize>] {
        &self.twins
    }
}
