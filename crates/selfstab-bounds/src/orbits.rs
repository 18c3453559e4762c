//! The report's algorithms as small graphs, with one state standing for all of its shifts.
//!
//! Their rules and predicates read only differences of values, so adding a constant to every
//! value maps runs to runs. Invariant: in a state of the graph, machine 0 has the value 0.

use std::cmp::Ordering;

use selfstab_base::{Budget, Limit};
use selfstab_engine::graph::{Graph, Run, Steps, System};
use selfstab_state::replay::ReplayError;
use selfstab_state::{Demon, Move, Protocol, Scheduler, State, Trace};

/// With at most two rules each, this many machines have under a million joint steps.
const MAX_JOINT_MOVERS: usize = 12;
const TOO_MANY_MOVERS: Limit =
    Limit::Size("without a bound on values, only the central demon is searched past n = 12");

/// What the values are, and which states are starts.
#[derive(Clone, Copy)]
pub(crate) enum Values {
    /// Whole numbers. In a start they differ by at most this much.
    Spread(i64),
    /// Residues modulo this k. Every state is a start.
    Modulo(i64),
}

/// One of the report's algorithms under one demon.
#[derive(Clone, Copy)]
pub(crate) struct Orbits<'a> {
    pub(crate) protocol: &'a Protocol,
    pub(crate) demon: Demon,
    pub(crate) values: Values,
}

impl Orbits<'_> {
    /// Everything reachable. Too many starts are refused before any is stored.
    pub(crate) fn graph(&self, budget: &Budget) -> Result<Graph<State>, ReplayError> {
        if !Scheduler::of(self.demon).is_single() && self.machines() > MAX_JOINT_MOVERS {
            return Err(TOO_MANY_MOVERS.into());
        }
        let starts = (0..self.machines()).map(|first| self.count_starts(first));
        let bytes = 2 * (self.heap_bytes() + size_of::<State>()) as u64;
        drop(budget.reserve(starts.fold(0, u64::saturating_add).saturating_mul(bytes))?);
        Graph::explore(self, None, budget)
    }

    /// Every step from `state`, each ending in a state of the graph.
    pub(crate) fn steps(&self, state: &[i64]) -> Result<Vec<(Vec<Move>, State)>, ReplayError> {
        let mut steps = self.protocol.steps(self.demon, state)?;
        steps.iter_mut().for_each(|(_, next)| self.normalize(next));
        Ok(steps)
    }

    /// The real run that `run` stands for, from the start whose least value is 0. It is still to
    /// be replayed.
    pub(crate) fn lift(&self, run: &Run<State>) -> Result<Trace, ReplayError> {
        let least = run.states[0].iter().copied().min().unwrap_or(0);
        let mut trace = Trace::new(run.states[0].iter().map(|value| value - least).collect());
        for (movers, target) in run.movers.iter().zip(&run.states[1..]) {
            let mut steps = self.protocol.steps(self.demon, trace.last())?.into_iter();
            let step = steps.find(|(moves, next)| {
                let mut next = next.clone();
                self.normalize(&mut next);
                next == *target && moves.iter().map(|it| &it.machine).eq(movers)
            });
            let lost = || ReplayError::Claim("the rules do not commute with shifts".to_owned());
            let (moves, next) = step.ok_or_else(lost)?;
            trace.push(moves, next);
        }
        Ok(trace)
    }

    fn machines(&self) -> usize {
        self.protocol.machines().len()
    }

    fn normalize(&self, state: &mut [i64]) {
        let origin = state[0];
        for value in state {
            *value = match self.values {
                Values::Spread(_) => *value - origin,
                Values::Modulo(k) => (*value - origin).rem_euclid(k),
            };
        }
    }

    /// The least value, and how many there are, for `machine` in the starts whose least value is 0
    /// and is first had by the machine `first`.
    fn choices(&self, first: usize, machine: usize) -> (i64, u64) {
        match (self.values, machine.cmp(&first)) {
            (_, Ordering::Equal) => (0, 1),
            (Values::Spread(spread), Ordering::Less) => (1, spread as u64),
            (Values::Spread(spread), _) => (0, spread as u64 + 1),
            (Values::Modulo(_), Ordering::Less) => (0, 0),
            (Values::Modulo(k), _) => (0, k as u64),
        }
    }

    fn count_starts(&self, first: usize) -> u64 {
        let counts = (0..self.machines()).map(|machine| self.choices(first, machine).1);
        counts.fold(1, u64::saturating_mul)
    }

    fn start(&self, first: usize, mut index: u64) -> State {
        let digit = |machine| {
            let (least, count) = self.choices(first, machine);
            let digit = index % count;
            index /= count;
            least + digit as i64
        };
        let mut state: State = (0..self.machines()).map(digit).collect();
        self.normalize(&mut state);
        state
    }
}

impl System for Orbits<'_> {
    type State = State;
    type Error = ReplayError;

    fn starts(&self) -> impl Iterator<Item = State> {
        let starts =
            move |first| (0..self.count_starts(first)).map(move |it| self.start(first, it));
        (0..self.machines()).flat_map(starts)
    }

    fn successors(&self, state: &State, steps: &mut Steps<State>) -> Result<(), ReplayError> {
        let mut movers = Vec::new();
        for (moves, next) in self.steps(state)? {
            movers.clear();
            movers.extend(moves.iter().map(|it| it.machine));
            steps.push(&movers, next);
        }
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        16 + self.machines() * size_of::<i64>()
    }
}
