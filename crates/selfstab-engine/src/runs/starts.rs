//! The starts that a climb tries: random ones, and small changes to the best so far.
//!
//! Bad starts are seldom noise. Their values tend to copy a neighbour's, or to count up or down with the
//! distance from some machine, so some changes write such patterns.

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::Error;
use selfstab_state::{Domain, Protocol, State, TimeUnit};

use super::tactic::{Tactic, gradient};
use super::walker::{Ending, Walker};
use crate::{Problem, Sampler};

#[derive(Clone)]
pub(super) struct Start {
    pub state: State,
    /// Under a bound on the faults: the legal state of which it is a corruption.
    pub origin: Option<State>,
    /// A variable whose change has last made the run longer. The next gain is often close by.
    pub focus: usize,
}

pub(super) struct StartMaker<'a> {
    problem: Problem<'a>,
    sampler: Sampler<'a>,
    /// The variables of each declaration.
    namesakes: Vec<Vec<usize>>,
}

impl<'a> StartMaker<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        let protocol = problem.protocol;
        let declarations = 0..protocol.declarations().len();
        let namesakes = declarations.map(|index| protocol.declared_by(index).collect()).collect();
        // A sampler's first draw differs from its later ones, which must not depend on the thread.
        let mut sampler = Sampler::new(protocol);
        _ = sampler.start(&mut ChaCha8Rng::seed_from_u64(0), problem.budget);
        Self { problem, sampler, namesakes }
    }

    /// A random start, unless this draw gives none.
    pub fn random(
        &mut self,
        walker: &mut Walker<'_>,
        random: &mut impl Rng,
    ) -> Result<Option<Start>, Error> {
        let state = self.sampler.start(random, self.problem.budget)?;
        if self.problem.notion.faults.is_none() {
            return Ok(Some(Start { state, origin: None, focus: 0 }));
        }
        let origin = self.settled(&state, walker, random);
        Ok(origin.and_then(|origin| {
            self.confined(Start { state, origin: Some(origin), focus: 0 }, walker, random)
        }))
    }

    /// A start near `start`, unless this draw gives none.
    pub fn varied(
        &self,
        start: &Start,
        walker: &mut Walker<'_>,
        random: &mut impl Rng,
    ) -> Option<Start> {
        let mut next = start.clone();
        if let Some(origin) = next.origin.as_mut().filter(|_| random.random_ratio(1, 3)) {
            // The same faults strike another legal state.
            let mut changed = origin.clone();
            self.change(&mut changed, start.focus, random);
            let settled = self.settled(&changed, walker, random)?;
            for (variable, value) in next.state.iter_mut().enumerate() {
                if *value == origin[variable] {
                    *value = settled[variable];
                }
            }
            *origin = settled;
        } else {
            self.change(&mut next.state, start.focus, random);
            while random.random_ratio(1, 4) {
                self.change(&mut next.state, start.focus, random);
            }
        }
        self.confined(next, walker, random)
    }

    /// `start` with other values on `machine`, unless those make it no start.
    pub fn corrupted(
        &self,
        start: &Start,
        machine: usize,
        walker: &mut Walker<'_>,
        random: &mut impl Rng,
    ) -> Option<Start> {
        let mut next = start.clone();
        self.scramble(&mut next.state, machine, random);
        self.confined(next, walker, random)
    }

    fn domain(&self, variable: usize) -> &Domain {
        self.problem.protocol.domain(variable).starts()
    }

    fn scramble(&self, state: &mut State, machine: usize, random: &mut impl Rng) {
        let protocol = self.problem.protocol;
        for &variable in &protocol.machines()[machine].owns {
            if protocol.declaration(variable).is_corruptible() && random.random_ratio(3, 4) {
                let domain = self.domain(variable);
                state[variable] = domain.value(random.random_range(0..domain.size()));
            }
        }
    }

    fn change(&self, state: &mut State, focus: usize, random: &mut impl Rng) {
        let protocol: &Protocol = self.problem.protocol;
        let owner_of = |variable: usize| protocol.variables()[variable].owner;
        let near = protocol.machines()[owner_of(focus)].neighbours.choose(random);
        let near = near.and_then(|&machine| protocol.machines()[machine].owns.choose(random));
        let any = random.random_range(0..state.len());
        let variable = near.copied().filter(|_| random.random_ratio(1, 3)).unwrap_or(any);
        let (owner, domain) = (owner_of(variable), self.domain(variable));
        let namesakes = &self.namesakes[protocol.variables()[variable].declaration];
        // A value so many places above that of `source`, round the domain of `target`.
        let above = |state: &State, source: usize, target: usize, by: i64| {
            let (from, to) = (self.domain(source), self.domain(target));
            let place = to.index_of(state[source]).or(from.index_of(state[source])).unwrap_or(0);
            to.value((place as i64 + by).rem_euclid(to.size() as i64) as u64)
        };
        let (kind, slope) = (random.random_range(0..16), random.random_range(-1..=1));
        match kind {
            0..3 => state[variable] = domain.value(random.random_range(0..domain.size())),
            3 => state[variable] = if random.random() { domain.min() } else { domain.max() },
            4 => state[variable] = above(state, variable, variable, if slope < 0 { -1 } else { 1 }),
            5..9 => {
                let neighbour = protocol.machines()[owner].neighbours.choose(random);
                let theirs = namesakes.iter().filter(|&&other| Some(&owner_of(other)) == neighbour);
                let source = theirs.choose(random).unwrap_or(&variable);
                state[variable] = above(state, *source, variable, slope);
            }
            9 | 10 => self.scramble(state, owner, random),
            11 | 12 => {
                let other = *namesakes.choose(random).unwrap_or(&variable);
                (state[variable], state[other]) =
                    (above(state, other, variable, 0), above(state, variable, other, 0));
            }
            _ => {
                let distances = gradient(protocol, owner, random);
                let distance = |variable: &usize| distances[owner_of(*variable)];
                let radius = 1 << random.random_range(0..=distances.len().ilog2() + 1);
                let radius = random.random_range(radius..2 * radius);
                let near = namesakes.iter().copied().filter(|other| distance(other) <= radius);
                let (near, old) = (near.sorted_by_key(distance).collect_vec(), state.clone());
                if kind == 13 {
                    // Sorting keeps distinct values distinct, as identifiers have to be.
                    let mut sources = near.iter().sorted_by_key(|&&other| old[other]).collect_vec();
                    if random.random() {
                        sources.reverse();
                    }
                    for (&target, &source) in near.iter().zip(sources) {
                        state[target] = above(&old, source, target, 0);
                    }
                } else {
                    for target in near {
                        state[target] =
                            above(&old, variable, target, slope * distance(&target) as i64);
                    }
                }
            }
        }
    }

    /// A legal state that some run from `state` comes to.
    fn settled(
        &self,
        state: &State,
        walker: &mut Walker<'_>,
        random: &mut impl Rng,
    ) -> Option<State> {
        let protocol = self.problem.protocol;
        protocol.is_assumed(state).ok().filter(|&is_assumed| is_assumed)?;
        let tactic = Tactic::random(protocol, TimeUnit::Rounds, random);
        let further = random.random_range(0..=2 * protocol.machines().len());
        let ending = walker.run(state, &[], None, &tactic, further * random.random_range(0..2));
        let is_legal = ending != Ending::Fault && walker.position.is_legal()?;
        is_legal.then(|| walker.position.circuit.state().to_vec())
    }

    /// `start` with as many machines put back as it has too many faults, if it is then a start.
    fn confined(
        &self,
        mut start: Start,
        walker: &mut Walker<'_>,
        random: &mut impl Rng,
    ) -> Option<Start> {
        let protocol = self.problem.protocol;
        if let (Start { state, origin: Some(origin), .. }, Some(faults)) =
            (&mut start, self.problem.notion.faults)
        {
            for variable in
                (0..state.len()).filter(|&own| !protocol.declaration(own).is_corruptible())
            {
                state[variable] = origin[variable];
            }
            let mut corrupted = protocol.corrupted(origin, state)?;
            corrupted.shuffle(random);
            for &machine in corrupted.iter().skip(faults) {
                protocol.machines()[machine].owns.iter().for_each(|&own| state[own] = origin[own]);
            }
        }
        walker.is_start(&start.state).then_some(start)
    }
}
