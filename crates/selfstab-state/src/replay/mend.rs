//! Picks, among the steps that a search cannot tell apart, those that show its violation.
//!
//! A search knows a step by its movers and by the orbit that it leads to. Two rules may have the same
//! effect, and only one of them be owed a move, or be auxiliary; and two steps into one orbit may differ in what they break.

use itertools::Itertools;

use super::{Replay, ReplayError};
use crate::{Choice, Counterexample, Move, Shift, State, Trace, Violation};

/// Says by which actions a machine may move.
type Allowed<'a> = &'a dyn Fn(usize, &Choice) -> bool;

impl Replay<'_> {
    /// Makes `found` show its violation, if other steps with the same movers and orbits under `shift` do.
    /// A cycle may get longer by whole laps. The result has yet to be replayed.
    pub fn mend(
        &self,
        found: &mut Counterexample,
        shift: Option<&Shift>,
    ) -> Result<(), ReplayError> {
        let protocol = self.protocol;
        let is_trap = protocol.goal().is_random && !self.notion.takes_every_step(self.demon);
        match found.violation {
            Violation::Safety | Violation::Invariant => self.mend_last_step(found, shift),
            _ if is_trap || found.trace.shift.is_none() || !protocol.tells_actions_apart() => {
                Ok(())
            }
            Violation::Starvation
                if protocol.has_auxiliary_actions() && self.unanswered(&found.trace)?.is_none() =>
            {
                for starving in 0..protocol.machines().len() {
                    if let Some(fair) =
                        self.made_fair(found.trace.clone(), shift, Some(starving))?
                    {
                        found.trace = fair;
                        break;
                    }
                }
                Ok(())
            }
            _ => self.pay_duties(&mut found.trace, shift, &|_, _| true),
        }
    }

    /// `trace`, if its cycle can be [mended](Self::mend) to pay all that it owes, and to have no move of its own by
    /// a `starving` machine.
    pub fn made_fair(
        &self,
        mut trace: Trace,
        shift: Option<&Shift>,
        starving: Option<usize>,
    ) -> Result<Option<Trace>, ReplayError> {
        let allowed = |machine: usize, choice: &Choice| {
            starving != Some(machine) || self.is_auxiliary(machine, choice)
        };
        let modulus = shift.map_or(1, Shift::modulus);
        for step in (trace.cycle_from..trace.moves.len()).filter(|_| starving.is_some()) {
            self.budget.poll()?;
            let ways = (0..modulus).map(|amount| {
                let moves = self.redirect(&trace, step, shift, amount, &allowed)?;
                Ok::<_, ReplayError>(moves.map(|moves| (amount, moves)))
            });
            let Some((amount, moves)) = ways.flatten_ok().next().transpose()? else {
                return Ok(None);
            };
            trace.moves[step] = moves;
            for state in trace.states[step + 1..].iter_mut().take_while(|_| amount > 0) {
                *state = self.shifted(shift, state, amount);
            }
            trace.shift = trace.shift.map(|so_far| (so_far + amount) % modulus);
        }
        self.pay_duties(&mut trace, shift, &allowed)?;
        Ok(self.ledger_of(&trace)?.unpaid().is_none().then_some(trace))
    }

    fn mend_last_step(
        &self,
        found: &mut Counterexample,
        shift: Option<&Shift>,
    ) -> Result<(), ReplayError> {
        let Some(step) = found.trace.moves.len().checked_sub(1) else { return Ok(()) };
        let original = found.trace.clone();
        let movers = original.moves[step].iter().map(|made| made.machine);
        let movers =
            movers.filter(|&mover| self.protocol.machines()[mover].has_auxiliary_actions());
        let amounts = 0..shift.map_or(1, Shift::modulus);
        // `moved` is false of those that move aside, by an auxiliary action.
        for (aside, amount) in movers.powerset().cartesian_product(amounts) {
            self.budget.poll()?;
            if self.breach(found)?.is_some() {
                break;
            }
            let allowed = |machine: usize, choice: &Choice| {
                self.is_auxiliary(machine, choice) == aside.contains(&machine)
            };
            if let Some(moves) = self.redirect(&original, step, shift, amount, &allowed)? {
                found.trace.moves[step] = moves;
                found.trace.states[step + 1] = self.shifted(shift, original.last(), amount);
            }
        }
        Ok(())
    }

    fn is_auxiliary(&self, machine: usize, choice: &Choice) -> bool {
        self.protocol.machines()[machine].actions[choice.action].is_auxiliary
    }

    fn pay_duties(
        &self,
        trace: &mut Trace,
        shift: Option<&Shift>,
        allowed: Allowed<'_>,
    ) -> Result<(), ReplayError> {
        let lap = trace.cycle_from..trace.moves.len();
        let modulus = shift.map_or(1, Shift::modulus);
        'duties: loop {
            let ledger = self.ledger_of(trace)?;
            let Some(duty) = ledger.unpaid() else { return Ok(()) };
            let pays = |machine: usize, choice: &Choice| {
                allowed(machine, choice)
                    && (machine != duty.machine || duty.actions.contains(&choice.action))
            };
            let moves_then =
                |step: &usize| trace.moves[*step].iter().any(|made| made.machine == duty.machine);
            let (mut spare, steps) = (None, lap.clone().filter(moves_then).collect_vec());
            for (amount, step) in (0..modulus).cartesian_product(steps) {
                self.budget.poll()?;
                if amount > 0 && spare.is_some() {
                    break;
                }
                let Some(moves) = self.redirect(trace, step, shift, amount, &pays)? else {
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

    /// `allowed` moves by which the movers of this `step` reach its end shifted by `amount`. They keep their rules if they can.
    fn redirect(
        &self,
        trace: &Trace,
        step: usize,
        shift: Option<&Shift>,
        amount: u64,
        allowed: Allowed<'_>,
    ) -> Result<Option<Vec<Move>>, ReplayError> {
        let (state, next) =
            (&trace.states[step], self.shifted(shift, &trace.states[step + 1], amount));
        let (moves, ends) = (&trace.moves[step], [&state[..], &next]);
        let movers = moves.iter().map(|made| made.machine);
        let mut candidates = self
            .protocol
            .candidates(movers, ends, |place, choice| allowed(moves[place].machine, choice))?;
        for ((_, own), made) in candidates.iter_mut().zip(moves) {
            own.sort_by_key(|choice| choice.rule != made.rule);
        }
        Ok(self.protocol.moves_among(candidates, ends))
    }

    fn shifted(&self, shift: Option<&Shift>, state: &[i64], amount: u64) -> State {
        shift.map_or_else(|| state.to_vec(), |shift| shift.apply(self.protocol, state, amount))
    }
}
