//! Claims about all the runs from a state, which no one trace shows. They are confirmed by a plain
//! search on the rules.

use selfstab_base::{FastSet, Limit};

use super::{Replay, ReplayError, at, claim, unproved};
use crate::{Shift, State, Trace};

/// Where variables are unbounded a search might never end, so it stops after this many states.
const MAX_UNBOUNDED_STATES: usize = 1 << 20;
const TOO_MANY_STATES: Limit =
    Limit::Size("the runs from one state reach over 2²⁰ others, and perhaps endlessly many");

impl Replay<'_> {
    /// Whether `state` is legal, for `legal always` too. `None` if that takes more than the effort.
    pub fn is_legal(&self, state: &[i64]) -> Result<Option<bool>, ReplayError> {
        let protocol = self.protocol;
        if !protocol.goal().always {
            return Ok(Some(protocol.is_legal(state)?));
        }
        Ok(self.can_reach(state, |it| Ok(!protocol.is_legal(it)?))?.map(|breaks| !breaks))
    }

    /// Confirms that all of `states`, which are a part of a run from state `first` on, are legal, or
    /// that none is.
    pub(super) fn all_legal(
        &self,
        states: &[State],
        first: usize,
        legal: bool,
    ) -> Result<(), ReplayError> {
        // Under `legal always` a run that is legal stays so. Hence one end speaks for all.
        let telling = match (self.protocol.goal().always, legal) {
            (false, _) => 0..states.len(),
            (true, true) => 0..states.len().min(1),
            (true, false) => states.len().saturating_sub(1)..states.len(),
        };
        for step in telling {
            if step % 256 == 255 {
                self.budget.poll()?;
            }
            if self.is_legal(&states[step])? == Some(!legal) {
                let cause = if legal { "the state is illegal" } else { "the state is legal" };
                return Err(at(first + step, cause));
            }
        }
        Ok(())
    }

    /// Whether some run from `state` gets legal. `None` if that takes more than the effort.
    pub(super) fn can_recover(&self, state: &[i64]) -> Result<Option<bool>, ReplayError> {
        let mut is_unsure = false;
        let found = self.can_reach(state, |state| {
            let is_legal = self.is_legal(state)?;
            is_unsure |= is_legal.is_none();
            Ok(is_legal != Some(false))
        })?;
        Ok(found.filter(|_| !is_unsure))
    }

    /// Confirms that no run from `state` ends, and that each state which one reaches passes `check`.
    pub(super) fn confine(
        &self,
        state: &[i64],
        check: &dyn Fn(&[State]) -> Result<(), ReplayError>,
    ) -> Result<(), ReplayError> {
        let is_stuck = |reached: &[i64]| match check(&[reached.to_vec()]) {
            Err(ReplayError::Step { cause, .. } | ReplayError::Claim(cause)) => {
                let reached = self.protocol.describe(reached);
                Err(unproved(format!("a run from the cycle reaches {reached}, where {cause}")))
            }
            checked => checked.and_then(|()| Ok(self.protocol.privileged(reached)?.is_empty())),
        };
        claim(self.can_reach(state, is_stuck)? != Some(true), "a run from the cycle ends")
    }

    /// Whether the run goes on from the end of `trace` by every step, and so to the reply of this `response`.
    pub(super) fn is_answered_aside(
        &self,
        response: usize,
        trace: &Trace,
    ) -> Result<bool, ReplayError> {
        let replies = |reached: &[i64]| {
            Ok(self.protocol.is_legal(reached)? && self.protocol.responds(response, reached)?[1])
        };
        // A run that has ended goes nowhere, even if a machine that is not sure could move.
        Ok(self.notion.takes_every_step(self.demon)
            && trace.shift.is_some()
            && self.can_reach(trace.last(), replies)? == Some(true))
    }

    /// Whether each machine can make a move of its own in some state that runs from `state` reach.
    pub(super) fn can_move_all(&self, state: &[i64]) -> Result<Option<bool>, ReplayError> {
        let mut privileged = FastSet::default();
        self.can_reach(state, |reached| {
            for (index, machine) in self.protocol.machines().iter().enumerate() {
                for action in machine.actions.iter().filter(|action| !action.is_auxiliary) {
                    privileged
                        .extend(self.protocol.is_enabled(index, action, reached)?.then_some(index));
                }
            }
            Ok(privileged.len() == self.protocol.machines().len())
        })
    }

    /// Whether some run from `state` gets to where no run breaks the condition of `legal` any more.
    pub(super) fn can_settle(&self, state: &[i64]) -> Result<Option<bool>, ReplayError> {
        // Each of these can reach an illegal state. A search that meets one has its answer.
        let (mut unsettled, mut is_unsure) = (FastSet::<State>::default(), false);
        let found = self.can_reach(state, |reached| {
            let can_break = self.can_reach(reached, |later| {
                Ok(unsettled.contains(later) || !self.protocol.is_legal(later)?)
            })?;
            is_unsure |= can_break.is_none();
            unsettled.insert(reached.to_vec());
            Ok(can_break != Some(true))
        })?;
        Ok(found.filter(|_| !is_unsure))
    }

    /// Whether a breadth-first search from `start` meets a state that is `wanted`. It takes one state of
    /// each orbit of a shift over the integers.
    fn can_reach(
        &self,
        start: &[i64],
        mut wanted: impl FnMut(&[i64]) -> Result<bool, ReplayError>,
    ) -> Result<Option<bool>, ReplayError> {
        let (protocol, is_unbounded) = (self.protocol, self.protocol.is_unbounded());
        let shift = is_unbounded.then(|| Shift::of_integers(protocol)).flatten();
        let shift = shift.map(|shift| (shift.variables(protocol)[0], shift));
        let orbit = |state: &[i64]| {
            let lowered =
                |(first, shift): &(usize, Shift)| shift.add(protocol, state, -state[*first]);
            shift.as_ref().and_then(lowered).unwrap_or_else(|| state.to_vec())
        };
        let (mut seen, mut layer) = (FastSet::from_iter([orbit(start)]), vec![start.to_vec()]);
        let mut memory = self.budget.reserve(0)?;
        while !layer.is_empty() {
            for state in std::mem::take(&mut layer) {
                if wanted(&state)? {
                    return Ok(Some(true));
                }
                let steps = self.protocol.most_steps(self.demon, &state)?;
                if !self.spend(steps) {
                    return Ok(None);
                }
                if is_unbounded && seen.len() > MAX_UNBOUNDED_STATES {
                    return Err(TOO_MANY_STATES.into());
                }
                self.budget.progress("following every run", seen.len() as u64, None)?;
                memory.resize(
                    steps.saturating_add(seen.len() as u64).saturating_mul(bytes(&state)),
                )?;
                let next = self.protocol.steps(self.demon, &state)?.into_iter().map(|it| it.1);
                layer.extend(next.filter(|it| seen.insert(orbit(it))));
            }
        }
        Ok(Some(false))
    }

    /// Takes `steps` from the effort that is left, if there is as much.
    fn spend(&self, steps: u64) -> bool {
        let Some(effort) = self.effort else { return true };
        let left = effort.get().checked_sub(steps);
        effort.set(left.unwrap_or(0));
        left.is_some()
    }
}

/// About what it takes to keep `state`, as seen and in a layer.
fn bytes(state: &[i64]) -> u64 {
    2 * size_of_val(state) as u64 + 128
}
