//! Picks, among the steps that a search cannot tell apart, those that show its violation.
//!
//! A search knows a step by its movers and by the orbit that it leads to. Two rules may have the same
//! effect, and only one of them be owed a move; and two steps into one orbit may differ in what they break.

use itertools::Itertools;

use super::{Replay, ReplayError};
use crate::{Counterexample, Duty, Move, Shift, State, Trace, Violation};

impl Replay<'_> {
    /// Makes `found` show its violation, if other steps with the same movers and orbits under `shift` do.
    /// A cycle may get longer by whole laps. The result has yet to be replayed.
    pub fn mend(
        &self,
        found: &mut Counterexample,
        shift: Option<&Shift>,
    ) -> Result<(), ReplayError> {
        let is_trap = self.protocol.goal().is_random && !self.notion.takes_every_step(self.demon);
        match found.violation {
            Violation::Safety | Violation::Invariant => self.mend_last_step(found, shift),
            _ if is_trap
                || found.trace.shift.is_none()
                || self.protocol.goal().duties.is_empty() =>
            {
                Ok(())
            }
            _ => self.pay_duties(&mut found.trace, shift),
        }
    }

    /// Whether the cycle of `trace` can be [mended](Self::mend) to pay all that it owes.
    pub fn can_be_fair(
        &self,
        mut trace: Trace,
        shift: Option<&Shift>,
    ) -> Result<bool, ReplayError> {
        self.pay_duties(&mut trace, shift)?;
        Ok(self.ledger_of(&trace)?.unpaid().is_none())
    }

    fn mend_last_step(
        &self,
        found: &mut Counterexample,
        shift: Option<&Shift>,
    ) -> Result<(), ReplayError> {
        let Some(step) = found.trace.moves.len().checked_sub(1) else { return Ok(()) };
        let original = found.trace.clone();
        for amount in 1..shift.map_or(1, Shift::modulus) {
            if self.breach(found)?.is_some() {
                break;
            }
            if let Some(moves) = self.redirect(&original, step, shift, amount, None)? {
                found.trace.moves[step] = moves;
                found.trace.states[step + 1] = self.shifted(shift, original.last(), amount);
            }
        }
        Ok(())
    }

    fn pay_duties(&self, trace: &mut Trace, shift: Option<&Shift>) -> Result<(), ReplayError> {
        let lap = trace.cycle_from..trace.moves.len();
        let modulus = shift.map_or(1, Shift::modulus);
        'duties: loop {
            let ledger = self.ledger_of(trace)?;
            let Some(duty) = ledger.unpaid() else { return Ok(()) };
            let mut spare = None;
            for (amount, step) in (0..modulus).cartesian_product(lap.clone()) {
                self.budget.poll()?;
                if amount > 0 && spare.is_some() {
                    break;
                }
                let Some(moves) = self.redirect(trace, step, shift, amount, Some(duty))? else {
                    continue;
                };
                spare.get_or_insert((step, amount, moves.clone()));
                if amount == 0 {
                    let before = std::mem::replace(&mut trace.moves[step], moves);
                    if self.ledger_of(trace)?.count_unpaid() < ledger.count_unpaid() {
                        continue 'duties;
                    }
                    trace.moves[step] = before;
                }
            }
            // Every step that could pay it is needed for another duty, so one more lap does.
            let Some((paying, amount, moves)) = spare else { return Ok(()) };
            let (original, so_far) = (trace.clone(), trace.shift.unwrap_or(0));
            let mut total = so_far;
            for step in lap.clone() {
                total += if step == paying { amount } else { 0 };
                let made = if step == paying { &moves } else { &original.moves[step] };
                trace.push(made.clone(), self.shifted(shift, &original.states[step + 1], total));
            }
            if let Some(legal) = &mut trace.legal {
                legal.extend_from_within(lap.start + 1..=lap.end);
            }
            let (first, last) = (&trace.states[lap.start], trace.last());
            trace.shift = (0..modulus).find(|&amount| self.shifted(shift, first, amount) == last);
            if self.ledger_of(trace)?.count_unpaid() >= ledger.count_unpaid() {
                return Ok(());
            }
        }
    }

    /// The moves by which the movers of this `step` reach its end shifted by `amount`, and pay `duty`.
    fn redirect(
        &self,
        trace: &Trace,
        step: usize,
        shift: Option<&Shift>,
        amount: u64,
        duty: Option<&Duty>,
    ) -> Result<Option<Vec<Move>>, ReplayError> {
        let (state, next) =
            (&trace.states[step], self.shifted(shift, &trace.states[step + 1], amount));
        let (mut moves, mut reached) = (trace.moves[step].clone(), state.clone());
        if duty.is_some_and(|duty| moves.iter().all(|made| made.machine != duty.machine)) {
            return Ok(None);
        }
        for made in &mut moves {
            let owed = duty.filter(|duty| duty.machine == made.machine);
            let choices = self.protocol.choices_towards(made.machine, state, &next)?.into_iter();
            let paying = choices
                .filter(|choice| owed.is_none_or(|duty| duty.actions.contains(&choice.action)));
            let Some(choice) = paying.min_by_key(|choice| choice.rule != made.rule) else {
                return Ok(None);
            };
            self.protocol.apply(made.machine, &choice, &mut reached);
            made.rule = choice.rule;
        }
        Ok((reached == next).then_some(moves))
    }

    fn shifted(&self, shift: Option<&Shift>, state: &[i64], amount: u64) -> State {
        shift.map_or_else(|| state.to_vec(), |shift| shift.apply(self.protocol, state, amount))
    }
}
