//! The report's algorithms as small graphs, with one state standing for all of its shifts.
//!
//! Their rules and predicates read only differences of values, so adding a constant to every
//! value maps runs to runs. Invariant: in a state of the graph, machine 0 has the value 0.

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_engine::graph::{Graph, Steps, System};
use selfstab_state::replay::ReplayError;
use selfstab_state::{Demon, Move, Protocol, State};

/// One of the report's algorithms under one demon.
#[derive(Clone, Copy)]
pub(crate) struct Orbits<'a> {
    pub(crate) protocol: &'a Protocol,
    pub(crate) demon: Demon,
}

impl Orbits<'_> {
    /// Everything reachable.
    pub(crate) fn graph(&self, budget: &Budget) -> Result<Graph<State>, ReplayError> {
        Graph::explore(self, None, budget)
    }

    /// Every step from `state`, each ending in a state of the graph.
    pub(crate) fn steps(&self, state: &[i64]) -> Result<Vec<(Vec<Move>, State)>, ReplayError> {
        let steps = self.protocol.steps(self.demon, state)?.into_iter();
        Ok(steps.map(|(moves, next)| (moves, self.normalized(next))).collect())
    }

    fn normalized(&self, state: State) -> State {
        let (origin, domain) = (state[0], self.protocol.domain(0));
        let difference = |value: i64| match domain.is_unbounded() {
            true => value - origin,
            false => (value - origin).rem_euclid(domain.size() as i64),
        };
        state.into_iter().map(difference).collect()
    }
}

impl System for Orbits<'_> {
    type State = State;
    type Error = ReplayError;

    fn starts(&self) -> impl Iterator<Item = State> {
        let domain = self.protocol.domain(0);
        let values = |machine: usize| {
            domain.starts().values().take(if machine > 0 || domain.is_unbounded() {
                usize::MAX
            } else {
                1
            })
        };
        let backwards =
            (0..self.protocol.machines().len()).rev().map(values).multi_cartesian_product();
        backwards.map(|values| self.normalized(values.into_iter().rev().collect()))
    }

    fn successors(&self, state: &State, steps: &mut Steps<State>) -> Result<(), ReplayError> {
        let mut movers = Vec::new();
        for (moves, next) in self.steps(state)? {
            movers.clear();
            movers.extend(moves.iter().map(|made| made.machine));
            steps.push(&movers, next);
        }
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        16 + self.protocol.machines().len() * size_of::<i64>()
    }
}
