//! Looks near a cycle for a shorter one, which is easier to read.
//!
//! The steps around it are stored as a graph, up to a fixed number, and searched for components
//! and shortest cycles. The graph may be cut off anywhere: any cycle in it is still a real one.

use std::cell::Cell;
use std::ops::ControlFlow;

use selfstab_base::{Error, Limit};
use selfstab_state::Fairness;

use super::Analysis;
use crate::graph::{Graph, Steps, System};
use crate::space::{Sets, TupleRun};

/// How many digits the stored steps may have together.
const MAX_DIGITS: usize = 1 << 16;

/// The part of a hull that can be reached from `start` before `stored` digits are too many.
struct Vicinity<'a, 'p, S: Sets> {
    analysis: &'a Analysis<'p, S>,
    steps: &'a S::Relation,
    hull: &'a S::Set,
    start: &'a [u32],
    stored: Cell<usize>,
}

impl<S: Sets> System for Vicinity<'_, '_, S> {
    type State = Vec<u32>;
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = Vec<u32>> {
        [self.start.to_vec()].into_iter()
    }

    fn successors(&self, from: &Vec<u32>, steps: &mut Steps<Vec<u32>>) -> Result<(), Limit> {
        let Analysis { space, sets, encoding, .. } = self.analysis;
        for level in encoding.homes() {
            if space.is_privileged(level, from) {
                steps.leave(&[level]);
            }
        }
        let has_room = || self.stored.get() < MAX_DIGITS;
        if has_room() {
            sets.for_each_step(self.steps, from, self.hull, &mut |movers, next| {
                steps.push(movers, next.to_vec());
                self.stored.set(self.stored.get() + next.len());
                if has_room() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        }
        Ok(())
    }
}

impl<S: Sets> Analysis<'_, S> {
    /// A fair cycle in `hull` that is shorter than `cycle`, if there is one nearby. The `steps` may leave a level `resting`.
    pub(super) fn shorter(
        &self,
        steps: &S::Relation,
        hull: &S::Set,
        cycle: &TupleRun,
        resting: Option<usize>,
    ) -> Result<Option<TupleRun>, Error> {
        let (start, budget) = (&cycle.states[0], self.problem.budget);
        let near = Vicinity { analysis: self, steps, hull, start, stored: Cell::new(0) };
        let fairness =
            if self.takes_every_step { Fairness::Strong } else { self.problem.notion.fairness };
        let found = Graph::explore(&near, None, budget)
            .and_then(|graph| graph.find_cycle(|_| true, |_| true, fairness, budget));
        match found {
            Ok(Some(found)) if found.movers.len() < cycle.movers.len() => {
                Ok(self.is_fair_to_rules(&found, resting)?.then_some(found))
            }
            Ok(_) | Err(Limit::Memory { .. }) => Ok(None),
            Err(limit) => Err(limit.into()),
        }
    }
}
