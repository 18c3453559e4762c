//! The symptoms of weak stabilization, of pseudo-stabilization and of `leads to`.

use selfstab_base::Error;

use super::layers::Layers;
use super::{Analysis, Lasso};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::StepKind;

impl<S: Sets> Analysis<'_, S> {
    /// A cycle among the states from which no run gets legal, given that no illegal state is stuck.
    pub(super) fn trap(&mut self) -> Result<Option<Lasso>, Error> {
        let (steps, illegal) = (self.steps(self.reduced)?, self.region(Region::Illegal)?);
        let endless = self.sets.trim(&steps, illegal)?;
        if self.sets.first(&endless).is_none() {
            return Ok(None);
        }
        // From the other states, even every run gets legal.
        let states = self.region(Region::States)?;
        let others = self.sets.combine(Combine::Minus, &states, &endless)?;
        let exits = self.sets.preimage(&steps, &endless, &others)?;
        let can_recover = self.sets.backward_reach(&steps, &endless, exits)?;
        let trap = self.sets.combine(Combine::Minus, &endless, &can_recover)?;
        self.cycle(self.reduced, trap, None)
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
        let stuck = self.region(Region::Stuck)?;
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
