//! Follows runs from narrowed starts up to the states in which they halt, since something has no value there.
//!
//! That is an error if a run reaches it, unless it is the *edge* of a truncation. Then the scope is what runs reach
//! before the edge. A violation within that is real, as long as no step to the edge is overlooked, and if there is
//! none nothing is known.

use selfstab_base::{Error, Limit};
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval};

use super::Analysis;
use crate::Problem;
use crate::model::{explain_halt, explain_state};
use crate::space::{Combine, Region, Sets};

impl<S: Sets> Analysis<'_, S> {
    /// The part of `region` in which runs do not halt.
    pub(super) fn without_halting(&mut self, region: Region) -> Result<S::Set, Limit> {
        let all = self.region(region)?;
        if !self.space.has_faults() {
            return Ok(all);
        }
        let halting = self.region(Region::Halting)?;
        self.sets.combine(Combine::Minus, &all, &halting)
    }

    /// Narrows the scope to what runs reach before they halt.
    pub(super) fn reach_up_to_faults(&mut self) -> Result<(), Error> {
        let Problem { protocol, truncation, .. } = self.problem;
        let (starts, halting) = (self.start_set()?, self.region(Region::Halting)?);
        let (backwards, within) =
            (self.steps(self.reduced.reversed())?, self.without_halting(Region::States)?);
        let going_on = self.sets.combine(Combine::Minus, &starts, &halting)?;
        let reached = self.sets.backward_reach(&backwards, &within, going_on.clone())?;
        let at_once = self.sets.combine(Combine::And, &starts, &halting)?;
        let later = self.sets.preimage(&backwards, &halting, &reached)?;
        let edge = self.sets.combine(Combine::Or, &at_once, &later)?;
        if let Some(state) = self.first_state(&at_once).or_else(|| self.first_state(&later)) {
            let limit = explain_halt(protocol, truncation, &state)?;
            if let Some(closed) = self.scope.closed.take() {
                // A state from which a run gets to the edge is not known to be legal.
                let (steps, all) =
                    (self.steps(self.reduced)?, self.sets.combine(Combine::Or, &reached, &edge)?);
                let unknown = self.sets.backward_reach(&steps, &all, edge.clone())?;
                self.scope.closed = Some(self.sets.combine(Combine::Minus, &closed, &unknown)?);
            }
            self.scope.edge = Some((edge, limit));
        }
        (self.scope.starts, self.scope.reached) = (Some(going_on), Some(reached.clone()));

        let (legal, unclear) = (self.region(Region::Legal)?, self.region(Region::Unclear)?);
        let unclear = self.sets.combine(Combine::And, &legal, &unclear)?;
        if let Some(state) = self.first_state(&unclear) {
            return Err(explain_state(protocol, truncation, &state));
        }
        let ranged = truncation.filter(|_| self.scope.edge.is_none() && self.marks == 1);
        for &declaration in ranged.iter().flat_map(|truncation| &truncation.ranged) {
            let values = self.values_in(&reached, declaration)?;
            self.scope.values.insert(declaration, values);
        }
        Ok(())
    }

    /// Fails if runs reach the edge, since then it shows nothing to find no violation.
    pub(super) fn ensure_no_edge(&self) -> Result<(), Error> {
        self.scope.edge.as_ref().map_or(Ok(()), |&(_, limit)| Err(limit.into()))
    }

    /// The states to which a step from within the scope may lead.
    pub(super) fn targets(&mut self) -> Result<S::Set, Limit> {
        let states = self.region(Region::States)?;
        match &self.scope.edge {
            Some((edge, _)) => self.sets.combine(Combine::Or, &states, edge),
            None => Ok(states),
        }
    }

    fn first_state(&self, set: &S::Set) -> Option<Vec<i64>> {
        Some(self.encoding.state(&self.unmarked(&self.sets.first(set)?), 0))
    }

    /// The least and the greatest value that a variable of this `declaration` has in `set`.
    fn values_in(&mut self, set: &S::Set, declaration: usize) -> Result<Interval, Limit> {
        let protocol = self.problem.protocol;
        let variables = || protocol.declared_by(declaration);
        let domains = variables().map(|own| Interval::of_numbers(protocol.domain(own)));
        let all = domains.reduce(Interval::hull).unwrap_or(Interval::point(0));
        let shift = self.encoding.shift.as_ref();
        if shift.is_some_and(|shift| variables().any(|own| shift.includes(protocol, own))) {
            return Ok(all);
        }
        // By bisection between a value that some variable meets or passes, and the end of the domains.
        let mut furthest = |op, mut met: i64, mut end: i64| {
            while met != end {
                let tried = end - (end - met) / 2;
                let each =
                    variables().map(|own| Expr::binary(op, Expr::Var(own), Expr::Int(tried)));
                let passing = self.space.meeting(self.sets, &Expr::fold(FoldOp::Any, each))?;
                match self.sets.meet(set, &passing)? {
                    true => met = tried,
                    false => end = tried - (end - met).signum(),
                }
            }
            Ok::<i64, Limit>(met)
        };
        let low = furthest(BinaryOp::Le, all.high, all.low)?;
        Ok(Interval { low, high: furthest(BinaryOp::Ge, low, all.high)? })
    }
}
