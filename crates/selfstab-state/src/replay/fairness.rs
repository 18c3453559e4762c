//! Confirms that a cycle can go on for ever, in a run that the fairness allows.
//!
//! A move names its rule, and pays a [duty](Duty) if an action of that rule in the duty has its effect.
//! Where one move can pay several, the laps of the run take turns.

use super::{Replay, ReplayError, at, claim, unproved};
use crate::{Duty, EvalError, State, Trace};

/// Confirms something of each state in one lap of a cycle.
type LapCheck<'a> = &'a dyn Fn(&[State]) -> Result<(), ReplayError>;

/// The duties, each with whether the steps seen so far owe it, and whether they pay it.
pub(super) struct Ledger(Vec<(Duty, bool, bool)>);

impl Ledger {
    /// The first duty that would be neglected if those steps were repeated for ever.
    pub fn unpaid(&self) -> Option<&Duty> {
        self.0.iter().find(|(_, is_owed, is_paid)| *is_owed && !is_paid).map(|(duty, ..)| duty)
    }

    /// How many such duties there are.
    pub fn count_unpaid(&self) -> usize {
        self.0.iter().filter(|(_, is_owed, is_paid)| *is_owed && !is_paid).count()
    }
}

impl Replay<'_> {
    /// Confirms that the end of a replayed run repeats for ever, fairly, and that each lap passes `check`.
    ///
    /// A run that ends shifted goes on as its own shifted copy. Unless the shift is evidently a
    /// symmetry, those copies are replayed too, until the run is back at the cycle's first state.
    /// Unbounded variables never come back, so their shift has to be evident.
    /// A run that takes every step does not keep to the cycle, so all that it can reach is checked too.
    pub(super) fn cycle(&self, trace: &Trace, check: LapCheck<'_>) -> Result<(), ReplayError> {
        let (protocol, stem) = (self.protocol, trace.cycle_from);
        claim(stem < trace.moves.len(), "a cycle needs a step")?;
        let amount = trace.shift.ok_or_else(|| unproved("a cycle needs a shift"))?;
        let (shift, states) = (trace.shifted.as_ref(), &trace.states[stem..]);
        let drift = trace.drift();
        let fits = match shift {
            Some(shift) if drift.is_some() => shift.commutes(protocol),
            _ => amount == 0 || shift.is_some_and(|shift| amount < shift.modulus()),
        };
        claim(fits, "the shift does not fit its variables")?;
        let shifted = |state: &[i64]| match (shift.filter(|_| amount > 0), drift) {
            (Some(shift), Some(drift)) => shift.add(protocol, state, drift).unwrap_or_default(),
            (Some(shift), None) => shift.apply(protocol, state, amount),
            (None, _) => state.to_vec(),
        };
        if shifted(&states[0]) != trace.last() {
            let cause = format!("the last state is not the first shifted by {amount}");
            return Err(at(trace.moves.len(), cause));
        }
        let takes_every_step = self.notion.takes_every_step(self.demon);
        let mut ledger = if protocol.goal().is_random && !takes_every_step {
            claim(amount == 0, "a trap closes exactly")?;
            self.ledger_of_trap(trace)?
        } else {
            self.ledger_of(trace)?
        };
        check(states)?;
        if amount != 0 && drift.is_none() && !shift.is_some_and(|shift| shift.is_evident(protocol))
        {
            let mut lap = Trace {
                states: states.to_vec(),
                moves: trace.moves[stem..].to_vec(),
                ..Trace::default()
            };
            while lap.last() != states[0] {
                self.budget.poll()?;
                lap.states = lap.states.iter().map(|state| shifted(state)).collect();
                self.run(&lap).and_then(|()| check(&lap.states)).map_err(in_copy)?;
                self.enter(&mut ledger, &lap, |step| self.actions_in(&lap, step))?;
            }
        }
        if let Some(duty) = ledger.unpaid() {
            return Err(unproved(duty.complaint(protocol)));
        }
        if takes_every_step { self.confine(trace.last(), check) } else { Ok(()) }
    }

    /// That of one lap of the cycle of `trace`.
    pub(super) fn ledger_of(&self, trace: &Trace) -> Result<Ledger, ReplayError> {
        let mut ledger = self.blank_ledger();
        self.enter(&mut ledger, trace, |step| self.actions_in(trace, step))?;
        Ok(ledger)
    }

    /// The same for a trap, in which an action counts only if chance cannot take its step out.
    fn ledger_of_trap(&self, trace: &Trace) -> Result<Ledger, ReplayError> {
        let (mut ledger, steps) = (self.blank_ledger(), self.steps_within(trace)?);
        self.enter(&mut ledger, trace, |step| Ok(steps[step - trace.cycle_from].actions.clone()))?;
        Ok(ledger)
    }

    /// Weak fairness owes what is enabled in all states, and strong fairness what is in any.
    fn blank_ledger(&self) -> Ledger {
        let duties = self.protocol.duties(self.demon, self.notion).into_iter();
        Ledger(duties.map(|duty| (duty.clone(), !duty.is_strong, false)).collect())
    }

    /// Enters the cycle of `trace`, given the `actions` that each step may take, after their machines.
    fn enter(
        &self,
        ledger: &mut Ledger,
        trace: &Trace,
        actions: impl Fn(usize) -> Result<Vec<(usize, usize)>, EvalError>,
    ) -> Result<(), ReplayError> {
        for step in trace.cycle_from..trace.moves.len() {
            if ledger.0.iter().all(|(_, _, is_paid)| *is_paid) {
                break;
            }
            if step % 256 == 255 {
                self.budget.poll()?;
            }
            let taken = actions(step)?;
            for (duty, is_owed, is_paid) in ledger.0.iter_mut().filter(|(_, _, is_paid)| !is_paid) {
                let is_enabled = duty.is_enabled(self.protocol, &trace.states[step])?;
                *is_owed =
                    if duty.is_strong { *is_owed || is_enabled } else { *is_owed && is_enabled };
                *is_paid = taken.iter().any(|(machine, action)| {
                    *machine == duty.machine && duty.actions.contains(action)
                });
            }
        }
        Ok(())
    }

    /// Each mover of this `step`, with each action of its rule that has the step's effect.
    fn actions_in(&self, trace: &Trace, step: usize) -> Result<Vec<(usize, usize)>, EvalError> {
        let ends = [&trace.states[step][..], &trace.states[step + 1]];
        let parts = self.protocol.parts_of_step(self.named(&trace.moves[step], ends)?, ends);
        Ok(parts
            .iter()
            .flat_map(|(mover, own)| own.iter().map(|choice| (*mover, choice.action)))
            .collect())
    }
}

fn in_copy(error: ReplayError) -> ReplayError {
    match error {
        ReplayError::Step { step, cause } => at(step, format!("once shifted, {cause}")),
        other => other,
    }
}
