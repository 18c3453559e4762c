//! The longest run by some clock, found from both of its ends.
//!
//! For each t, the states that can still take t or more form a *layer*, and so do the illegal states that can
//! have taken t already. Each follows from the layers before it. The two sides [race](super::race), and
//! once their latest layers have no state in common, the longest run passes through two that do.

use selfstab_base::{Error, Limit};

use super::race::Side;
use super::{Analysis, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};

/// The turns of both sides add up, so few of those behind are wasted.
const BIAS: u64 = 1;

/// A way of counting time.
pub(super) trait Clock<S: Sets> {
    /// The most by which it advances at once.
    fn longest_tick(&self) -> usize;

    /// The layer of `side` that follows these `layers`.
    fn next_layer(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
    ) -> Result<S::Set, Limit>;

    /// Extends `run`, which ends in the last of these `layers`, into an earlier one, and tells which. On the
    /// side behind, the run goes against the steps.
    fn descend(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
        run: &mut TupleRun,
    ) -> Result<usize, Error>;
}

impl<S: Sets> Analysis<'_, S> {
    /// The most time by `clock`, unless there is no bound; and a run that takes it, if one is wanted.
    /// `ahead` has the first two layers of that side, of which the second is also the first behind.
    pub(super) fn longest_by(
        &mut self,
        clock: &mut impl Clock<S>,
        ahead: [S::Set; 2],
    ) -> Result<Option<(usize, Option<TupleRun>)>, Error> {
        if self.sets.first(&ahead[1]).is_none() {
            let states = self.region(Region::States)?;
            let run = TupleRun::new(self.first_start(&states)?);
            return Ok(Some((0, self.problem.wants_runs.then_some(run))));
        }
        let (tick, mut race) = (clock.longest_tick(), self.race(BIAS)?);
        let mut layers = [ahead.to_vec(), vec![ahead[1].clone()]];
        // The times behind and ahead of some state. A step may pass over a layer, so the test looks further back.
        let mut best = (0, 1);
        loop {
            self.problem.budget.progress("the longest runs", (best.0 + best.1) as u64, None)?;
            let (side, next) = match layers[0].len() > tick {
                true => self.take_turn(&mut race, |this, side| {
                    clock.next_layer(this, side, &layers[side as usize])
                })?,
                false => (Side::Ahead, clock.next_layer(self, Side::Ahead, &layers[0])?),
            };
            // A step that counts for more than 1 can leave two layers alike.
            if tick == 1 && layers[side as usize].last() == Some(&next) {
                return Ok(None);
            }
            layers[side as usize].push(next);
            let times = (layers[1].len().saturating_sub(tick), layers[0].len() - 1);
            if !self.sets.meet(&layers[1][times.0], &layers[0][times.1])? {
                break;
            }
            best = times;
        }
        let [ahead, behind] = &layers;
        for (before, layer) in behind.iter().enumerate().skip(best.0 + 1) {
            let mut after = (best.0 + best.1 + 1).saturating_sub(before).max(1);
            while after < ahead.len() && self.sets.meet(layer, &ahead[after])? {
                (best, after) = ((before, after), after + 1);
            }
        }
        let run = self
            .problem
            .wants_runs
            .then(|| self.run_through(clock, &behind[..=best.0], &ahead[..=best.1]));
        Ok(Some((best.0 + best.1, run.transpose()?)))
    }

    /// A run from a start through the last layers of both sides.
    fn run_through(
        &mut self,
        clock: &mut impl Clock<S>,
        behind: &[S::Set],
        ahead: &[S::Set],
    ) -> Result<TupleRun, Error> {
        let both =
            self.sets.combine(Combine::And, &behind[behind.len() - 1], &ahead[ahead.len() - 1])?;
        // No end of a run takes longer than the whole, so a start is among the worst of the reached states.
        let middle = match behind.len() {
            1 => self.first_start(&both)?,
            _ => self.sets.first(&both).ok_or_else(broken_run)?,
        };
        let mut run = TupleRun::new(middle);
        for (side, mut layers) in [(Side::Behind, behind), (Side::Ahead, ahead)] {
            while layers.len() > 1 {
                layers = &layers[..=clock.descend(self, side, layers, &mut run)?];
            }
            if side == Side::Behind && behind.len() > 1 {
                run.states.reverse();
                run.movers.reverse();
                run = self.with_stem(run.into())?.run;
            }
        }
        Ok(run)
    }
}
