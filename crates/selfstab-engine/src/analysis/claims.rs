//! The symptoms of weak stabilization, of pseudo-stabilization, of `leads to` and of broken claims.

use selfstab_base::{Error, Limit};
use selfstab_state::ClaimKind;

use super::layers::Layers;
use super::{Analysis, Lasso, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::StepKind;

impl<S: Sets> Analysis<'_, S> {
    /// A cycle among the states from which no run gets legal, given that no illegal state is stuck.
    pub(super) fn trap(&mut self) -> Result<Option<Lasso>, Error> {
        let (steps, illegal) = (self.steps(self.reduced)?, self.region(Region::Illegal)?);
        let endless = self.sets.trim(&steps, illegal)?;
        let trap = self.closed_part(endless)?;
        self.cycle(self.reduced, trap, None)
    }

    /// The tuples of `set` from which no run leaves it.
    fn closed_part(&mut self, set: S::Set) -> Result<S::Set, Limit> {
        if self.sets.first(&set).is_none() {
            return Ok(set);
        }
        let (steps, states) = (self.steps(self.reduced)?, self.targets()?);
        let others = self.sets.combine(Combine::Minus, &states, &set)?;
        let exits = self.sets.preimage(&steps, &set, &others)?;
        let can_leave = self.sets.backward_reach(&steps, &set, exits)?;
        self.sets.combine(Combine::Minus, &set, &can_leave)
    }

    /// The tuples from which a run that takes every step stays in `endless`, each tuple of which has a
    /// move. The machine at the level `resting` makes no move of its own in it, and it passes `through` again and again.
    pub(super) fn lasting_part(
        &mut self,
        mut endless: S::Set,
        resting: Option<usize>,
        through: Option<&S::Set>,
    ) -> Result<S::Set, Limit> {
        if let Some(level) = resting {
            let machine = self.encoding.levels[level].machine;
            let (own, _) = self.payment(self.reduced, machine, None);
            let (own, states) = (self.steps(own)?, self.targets()?);
            let can_move = self.sets.preimage(&own, &endless, &states)?;
            endless = self.sets.combine(Combine::Minus, &endless, &can_move)?;
        }
        let closed = self.closed_part(endless)?;
        let Some(through) = through else { return Ok(closed) };
        let (steps, passing) =
            (self.steps(self.reduced)?, self.sets.combine(Combine::And, &closed, through)?);
        let can_pass = self.sets.backward_reach(&steps, &closed, passing)?;
        self.closed_part(can_pass)
    }

    /// A state, or a step of the demon, that breaks a claim of this `kind`.
    pub(super) fn breach(&mut self, kind: ClaimKind) -> Result<Option<Lasso>, Error> {
        let about = if kind.is_of_legal() { Region::Legal } else { Region::States };
        if !kind.is_of_steps() {
            return self.state_in_both([about, Region::Broken]);
        }
        let steps =
            self.steps(StepKind { breaking: Some(kind), ..StepKind::of(self.problem.demon) })?;
        let (about, states) = (self.region(about)?, self.region(Region::States)?);
        let breaking = self.sets.preimage(&steps, &about, &states)?;
        let Some(mut run) = self.nearest(&breaking)?.map(TupleRun::new) else { return Ok(None) };
        self.sets.step_into(&steps, &mut run, &states).ok_or_else(broken_run)?;
        Ok(Some(run.into()))
    }

    /// A fair cycle of `kind` steps that passes through an illegal state.
    pub(super) fn relapse(&mut self, kind: StepKind) -> Result<Option<Lasso>, Error> {
        let (states, illegal) = (self.region(Region::States)?, self.region(Region::Illegal)?);
        self.cycle(kind, states, Some(illegal))
    }

    /// A fair legal run, ended or endless, that begins with the trigger of a response and never has its reply.
    pub(super) fn unanswered(&mut self, response: usize) -> Result<Option<Lasso>, Error> {
        let (legal, reply) = (self.region(Region::Legal)?, self.region(Region::Reply(response))?);
        let trigger = self.region(Region::Trigger(response))?;
        let trigger = self.sets.combine(Combine::And, &trigger, &legal)?;
        if self.sets.first(&trigger).is_none() {
            self.scope.untriggered.insert(response);
            return Ok(None);
        }
        let waiting = self.sets.combine(Combine::Minus, &legal, &reply)?;
        // A joint step may pass over a state with the reply, so no reduction applies.
        let hull = self.hull(StepKind::of(self.problem.demon), waiting.clone(), None)?;
        let stuck = self.region(Region::Ending)?;
        let stuck = self.sets.combine(Combine::And, &stuck, &waiting)?;
        let hopeless = self.sets.combine(Combine::Or, &hull.states, &stuck)?;
        let can_wait = self.sets.backward_reach(&hull.steps, &waiting, hopeless.clone())?;

        let wronged = self.sets.combine(Combine::And, &trigger, &can_wait)?;
        let Some(mut run) = self.nearest(&wronged)?.map(TupleRun::new) else { return Ok(None) };
        Layers::new(&hull.steps, &waiting, hopeless).extend_to_goal(self.sets, &mut run)?;
        match self.sets.contains(&stuck, run.last()) {
            true => Ok(Some(run.into())),
            false => self.tour(&hull, run).map(Some),
        }
    }
}
