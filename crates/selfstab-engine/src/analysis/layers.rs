//! Shortest runs to a goal, by breadth-first search backward from it.

use selfstab_base::{Error, Limit};

use super::broken_run;
use crate::space::{Combine, Sets, TupleRun};

pub(super) struct Layers<'a, S: Sets> {
    steps: &'a S::Relation,
    within: &'a S::Set,
    /// Layer d has the tuples at most d steps from the goal. Each is made when a run needs it.
    layers: Vec<S::Set>,
    is_complete: bool,
}

impl<'a, S: Sets> Layers<'a, S> {
    pub fn new(steps: &'a S::Relation, within: &'a S::Set, goal: S::Set) -> Self {
        Self { steps, within, layers: vec![goal], is_complete: false }
    }

    /// The tuples at most `distance` steps from the goal.
    pub fn within(&mut self, sets: &mut S, distance: usize) -> Result<S::Set, Limit> {
        while self.layers.len() <= distance && self.grow(sets)? {}
        Ok(self.layers[distance.min(self.layers.len() - 1)].clone())
    }

    /// The least of the tuples of `set` that are closest to the goal.
    pub fn nearest(mut self, sets: &mut S, set: &S::Set) -> Result<Option<Vec<u32>>, Limit> {
        loop {
            let met = sets.combine(Combine::And, self.outermost(), set)?;
            let first = sets.first(&met);
            if first.is_some() || !self.grow(sets)? {
                return Ok(first);
            }
        }
    }

    /// Extends `run` to the goal, if the goal can be reached from its end.
    pub fn extend_to_goal(&mut self, sets: &mut S, run: &mut TupleRun) -> Result<bool, Error> {
        while !sets.contains(self.outermost(), run.last()) {
            if !self.grow(sets)? {
                return Ok(false);
            }
        }
        let distance = self.layers.partition_point(|layer| !sets.contains(layer, run.last()));
        for layer in self.layers[..distance].iter().rev() {
            sets.step_into(self.steps, run, layer).ok_or_else(broken_run)?;
        }
        Ok(true)
    }

    fn outermost(&self) -> &S::Set {
        &self.layers[self.layers.len() - 1]
    }

    /// Adds a layer, unless there are no more.
    fn grow(&mut self, sets: &mut S) -> Result<bool, Limit> {
        if !self.is_complete {
            let further = sets.preimage(self.steps, self.within, self.outermost())?;
            let wider = sets.combine(Combine::Or, self.outermost(), &further)?;
            self.is_complete = wider == *self.outermost();
            self.layers.extend((!self.is_complete).then_some(wider));
        }
        Ok(!self.is_complete)
    }
}
