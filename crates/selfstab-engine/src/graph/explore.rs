//! Breadth-first exploration with a hash table.
//!
//! Invariant: the reservation covers every table at twice its present length, which is the most
//! that a table holds right after it has grown.

use std::hash::Hash;

use selfstab_base::{Budget, Limit};

use super::{Graph, IndexSet, Labelled, TOO_MANY_STEPS};

/// A hash table's bytes for each entry, with the old table beside the new while it grows.
const INDEX_BYTES: usize = 48;

const TOO_MANY_STATES: Limit = Limit::Size("more states are reachable than this search may store");

/// A transition system whose steps are made by numbered movers.
pub trait System {
    /// A state. Two that are equal are the same state.
    type State: Clone + Eq + Hash;
    /// Why exploring can fail. [`Limit`] itself will do.
    type Error: From<Limit>;

    /// The initial states. Repeats are ignored.
    fn starts(&self) -> impl Iterator<Item = Self::State>;

    /// Lists every step from `state`.
    fn successors(
        &self,
        state: &Self::State,
        steps: &mut Steps<Self::State>,
    ) -> Result<(), Self::Error>;

    /// The bytes that one state holds on the heap, at most.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// The steps from one state, as a [`System`] lists them.
pub struct Steps<S> {
    /// Each step's target, and where its movers end in `movers`.
    targets: Vec<(S, usize)>,
    movers: Vec<usize>,
    leavers: Vec<usize>,
}

impl<S> Steps<S> {
    /// Adds a step in which `movers`, listed rising, lead to `next`.
    pub fn push(&mut self, movers: &[usize], next: S) {
        debug_assert!(movers.is_sorted() && !movers.is_empty());
        self.movers.extend_from_slice(movers);
        self.targets.push((next, self.movers.len()));
    }

    /// Notes a step that leaves the states of interest. It is not followed, but its movers are
    /// privileged, which matters to fairness and to rounds.
    pub fn leave(&mut self, movers: &[usize]) {
        self.leavers.extend_from_slice(movers);
    }
}

impl<S: Clone + Eq + Hash> Graph<S> {
    /// Stores everything that `system` can reach. More than `max_states` is a [`Limit::Size`].
    pub fn explore<T: System<State = S>>(
        system: &T,
        max_states: Option<usize>,
        budget: &Budget,
    ) -> Result<Self, T::Error> {
        let mut graph = Self {
            states: IndexSet::default(),
            starts: 0,
            steps: Labelled::default(),
            discovery: Vec::new(),
            memory: budget.reserve(0)?,
        };
        let max_states = max_states.unwrap_or(usize::MAX).min(u32::MAX as usize - 1);
        let state_bytes = 2 * (size_of::<S>() + 4 * size_of::<u32>()) + system.heap_bytes();
        let within_limit = |count| if count <= max_states { Ok(()) } else { Err(TOO_MANY_STATES) };
        for (count, start) in system.starts().enumerate() {
            if count % 1024 == 0 {
                budget.progress("listing starts", count as u64, None)?;
            }
            graph.reserve(1, state_bytes, 0)?;
            graph.states.insert(start);
            within_limit(graph.states.len())?;
        }
        graph.starts = graph.states.len();

        let mut steps = Steps { targets: Vec::new(), movers: Vec::new(), leavers: Vec::new() };
        let (mut node, mut next_report, mut most_movers) = (0, 0, 0);
        while let Some(state) = graph.states.get_index(node) {
            let work = node + graph.steps.graph.edges();
            if work >= next_report {
                budget.progress("exploring", node as u64, None)?;
                next_report = work + 1024;
            }
            system.successors(state, &mut steps)?;
            graph.reserve(steps.targets.len(), state_bytes, most_movers)?;
            graph.record(&mut steps)?;
            within_limit(graph.states.len())?;
            most_movers = most_movers.max(graph.privileged(node).len());
            node += 1;
        }
        Ok(graph)
    }

    /// Moves the steps of the next node into the graph.
    fn record(&mut self, steps: &mut Steps<S>) -> Result<(), Limit> {
        let (first, mut targets, mut begin) = (self.steps.graph.edges(), Vec::new(), 0);
        u32::try_from(first + steps.targets.len() + 1).map_err(|_| TOO_MANY_STEPS)?;
        for (state, end) in steps.targets.drain(..) {
            let (target, is_new) = self.states.insert_full(state);
            self.discovery.extend(is_new.then_some((first + targets.len()) as u32));
            self.steps.push_movers(&steps.movers[begin..end]);
            targets.push(target as u32);
            begin = end;
        }
        self.steps.graph.append(&[targets.len()], &targets);

        steps.movers.append(&mut steps.leavers);
        steps.movers.sort_unstable();
        steps.movers.dedup();
        self.steps.push_privileged(&steps.movers);
        steps.movers.clear();
        Ok(())
    }

    /// Covers what is stored, and `more` edges that each find a new state.
    fn reserve(
        &mut self,
        more: usize,
        state_bytes: usize,
        most_movers: usize,
    ) -> Result<(), Limit> {
        let set_bytes = 2 * size_of::<Vec<usize>>() + most_movers * size_of::<usize>();
        let bytes = (self.states.len() + more) * (state_bytes + INDEX_BYTES)
            + (self.steps.graph.edges() + more) * 4 * size_of::<u32>()
            + self.steps.sets.len() * (set_bytes + INDEX_BYTES);
        self.memory.resize(bytes as u64)
    }
}
