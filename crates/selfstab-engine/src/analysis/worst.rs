//! The worst times to a legal state, for an instance that stabilizes.
//!
//! Steps and moves are counted here, and rounds and movers in `rounds`. Where the sets have no quicker way, a
//! [clock](super::clock) has a layer of states for each time.

use selfstab_base::{Error, Fail};
use selfstab_state::{Demon, Scheduler, TimeUnit, Worst};

use super::reductions::connected_steps;
use super::{Analysis, broken_run};
use crate::Query;
use crate::space::{Longest, Region, Sets, TupleRun};
use crate::step_kind::StepKind;

impl<S: Sets> Analysis<'_, S> {
    /// The worst time in `unit`.
    pub fn worst(&mut self, unit: TimeUnit) -> Result<Worst, Error> {
        self.reach()?;
        let found = match unit {
            TimeUnit::Rounds if !Scheduler::of(self.problem.demon).all_move => {
                self.most_rounds()?
            }
            TimeUnit::Movers => Some(self.most_movers()?),
            _ if !Query::Worst(unit).is_basic() => {
                return Err(Error::unsupported(format!("no engine measures {unit}")));
            }
            // The demon can go round a cycle as often as it likes, and be fair afterwards; and so can the coins.
            _ if self.may_linger()? => None,
            _ => Some(self.most_steps_or_moves(unit)?),
        };
        let Some((count, run)) = found else { return Ok(Worst::Unbounded) };
        self.confirmed(unit, count as u64, run)
    }

    /// The worst time `count`, with its `run` replayed if there is one.
    pub fn confirmed(
        &mut self,
        unit: TimeUnit,
        count: u64,
        run: Option<TupleRun>,
    ) -> Result<Worst, Error> {
        let Some(run) = run else { return Ok(Worst::Counted(count)) };
        let run = self.trace(&run.into())?;
        if self.replay(|it| it.time(&run, unit))? != count {
            return Err(Error::defect("a worst run does not take the time claimed"));
        }
        Ok(Worst::Attained { count, run })
    }

    /// Whether the illegal states have a cycle. Since the instance stabilizes, only fairness or chance can allow one.
    pub(super) fn may_linger(&mut self) -> Result<bool, Error> {
        Ok((!self.duties.is_empty() || self.problem.protocol.goal().is_random)
            && self.has_unfair_cycle()?)
    }

    fn most_steps_or_moves(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        let (demon, counts_moves) = (self.problem.demon, unit == TimeUnit::Moves);
        if !self.takes_shortcuts() {
            return self.by_layers(unit);
        }
        let (illegal, starts) = (self.region(Region::Illegal)?, self.start_set()?);
        let (all, fewer) = (StepKind::of(demon), connected_steps(self.problem));
        let asked = Longest { all, fewer, within: &illegal, starts: &starts, counts_moves };
        let Some((most, mut run)) = self.sets.longest(self.space, asked)? else {
            return self.by_layers(unit);
        };
        if self.sets.contains(&illegal, run.last()) {
            let (steps, legal) =
                (self.steps(StepKind::of(Demon::Synchronous))?, self.region(Region::Legal)?);
            self.sets.step_into(&steps, &mut run, &legal).ok_or_else(broken_run)?;
        }
        Ok((most as usize, self.problem.wants_runs.then_some(run)))
    }

    /// Some of the demon's steps, which have the same worst times.
    pub(super) fn timed_steps(&self) -> StepKind {
        if self.takes_shortcuts() {
            connected_steps(self.problem)
        } else {
            StepKind::of(self.problem.demon)
        }
    }
}
