//! Stored graphs of states and steps, and the searches on them.
//!
//! A `Digraph` is trimmed and split into components on all threads, and a `Labelled` one also has fair cycles.
//! The bfs engine lists a protocol's states into those. Any other system, given by its initial states and their
//! successors, is listed by [`Graph::explore`]. Its states are numbered in breadth-first order and ties always go to the
//! lowest number, so an answer depends only on the order in which the system lists its starts and steps.

mod components;
mod crew;
mod cycle;
mod digraph;
mod explore;
mod labelled;
#[cfg(test)]
mod tests;

use std::hash::BuildHasherDefault;

use indexmap::set::Slice;
use selfstab_base::{Budget, Limit, MixedHasher, Reservation, Work};

pub(crate) use self::crew::Crew;
pub(crate) use self::digraph::{Digraph, ENDLESS};
pub use self::explore::{Steps, System};
pub(crate) use self::labelled::Labelled;

const TOO_MANY_STEPS: Limit = Limit::Size("a stored graph has fewer than 2^32 steps");

type IndexSet<T> = indexmap::IndexSet<T, BuildHasherDefault<MixedHasher>>;

/// Everything that a [`System`] can reach. A *node* is an index into [`Graph::states`].
pub struct Graph<S> {
    states: IndexSet<S>,
    /// The starts are the nodes below this one.
    starts: usize,
    steps: Labelled,
    /// For each node after the starts, the edge that discovered it.
    discovery: Vec<u32>,
    memory: Reservation,
}

/// A run whose steps name their movers but no rules, unlike a trace. A cycle ends where it began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run<S> {
    /// The states passed through, both ends included.
    pub states: Vec<S>,
    /// Who moved in each step, rising: one entry fewer than there are states.
    pub movers: Vec<Vec<usize>>,
}

impl<S> Run<S> {
    /// The run of no steps from `start`.
    pub fn new(start: S) -> Self {
        Self { states: vec![start], movers: Vec::new() }
    }

    /// The state in which it ends.
    pub fn last(&self) -> &S {
        &self.states[self.movers.len()]
    }

    /// Each step's movers, and the state that it leads to.
    pub fn steps(&self) -> impl Iterator<Item = (&[usize], &S)> {
        self.movers.iter().map(Vec::as_slice).zip(&self.states[1..])
    }

    /// Adds a step.
    pub fn push(&mut self, movers: Vec<usize>, next: S) {
        self.movers.push(movers);
        self.states.push(next);
    }

    /// The end of it that has `count` steps.
    pub fn last_steps(mut self, count: usize) -> Self {
        let first = self.movers.len() - count;
        Self { states: self.states.split_off(first), movers: self.movers.split_off(first) }
    }
}

impl<S: Clone> Graph<S> {
    /// Every reachable state: the starts, then the others by rising distance from them.
    pub fn states(&self) -> &Slice<S> {
        self.states.as_slice()
    }

    /// The steps from `node`: who moves, and the node reached.
    pub fn steps(&self, node: usize) -> impl Iterator<Item = (&[usize], usize)> {
        self.edges_of(node).map(|edge| (self.movers(edge), self.target(edge)))
    }

    /// Who moves in some step from `node`, rising. Steps that [leave](Steps::leave) count.
    pub fn privileged(&self, node: usize) -> &[usize] {
        self.steps.privileged(node)
    }

    /// A shortest run from a start to a state that is `wanted`.
    pub fn find_state(&self, wanted: impl FnMut(&S) -> bool) -> Option<Run<S>> {
        self.states.iter().position(wanted).map(|node| self.run_to(node))
    }

    /// A shortest run from a start to a state that is `wanted`, and in which nobody can move.
    pub fn find_deadlock(&self, mut wanted: impl FnMut(&S) -> bool) -> Option<Run<S>> {
        let mut deadlocks = (0..self.states.len()).filter(|&node| self.privileged(node).is_empty());
        deadlocks.find(|&node| wanted(&self.states[node])).map(|node| self.run_to(node))
    }

    /// A shortest run from a start whose last step (state, movers, next state) is `wanted`.
    pub fn find_step(&self, mut wanted: impl FnMut(&S, &[usize], &S) -> bool) -> Option<Run<S>> {
        self.states.iter().enumerate().find_map(|(node, state)| {
            let last = self
                .edges_of(node)
                .find(|&edge| wanted(state, self.movers(edge), &self.states[self.target(edge)]))?;
            let mut run = self.run_to(node);
            run.push(self.movers(last).to_vec(), self.states[self.target(last)].clone());
            Some(run)
        })
    }

    fn edges_of(&self, node: usize) -> std::ops::Range<usize> {
        self.steps.graph.edges_of(node)
    }

    fn target(&self, edge: usize) -> usize {
        self.steps.graph.target(edge)
    }

    fn movers(&self, edge: usize) -> &[usize] {
        self.steps.movers(edge)
    }

    /// For each node, whether its state is `wanted`.
    fn select(
        &self,
        mut wanted: impl FnMut(&S) -> bool,
        budget: &Budget,
    ) -> Result<Vec<bool>, Limit> {
        let mut pace = Pace::new(budget);
        self.states.iter().map(|state| pace.tick().map(|()| wanted(state))).collect()
    }

    /// A shortest run from a start to `node`: the one that discovered it.
    fn run_to(&self, mut node: usize) -> Run<S> {
        let mut edges = Vec::new();
        while node >= self.starts {
            let edge = self.discovery[node - self.starts] as usize;
            edges.push(edge);
            node = self.steps.graph.source(edge);
        }
        edges.reverse();
        self.run(node, &edges)
    }

    fn run(&self, start: usize, edges: &[usize]) -> Run<S> {
        let nodes = [start].into_iter().chain(edges.iter().map(|&edge| self.target(edge)));
        Run {
            states: nodes.map(|node| self.states[node].clone()).collect(),
            movers: edges.iter().map(|&edge| self.movers(edge).to_vec()).collect(),
        }
    }
}

/// Counts small units of work, and polls a budget once in a while.
struct Pace<'a> {
    budget: &'a Budget,
    done: u64,
}

impl<'a> Pace<'a> {
    fn new(budget: &'a Budget) -> Self {
        Self { budget, done: 0 }
    }

    fn tick(&mut self) -> Result<(), Limit> {
        self.done += 1;
        if self.done % 4096 == 1 { self.budget.spend(4096 * Work::STATE) } else { Ok(()) }
    }
}
