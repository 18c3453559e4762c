//! What a run has to show for each violation.

use super::{Replay, ReplayError, at, claim, unproved};
use crate::{
    Counterexample, EvalError, Fairness, Liveness, Stabilization, State, Trace, Violation,
};

/// Confirms something of each state in one lap of a cycle.
type LapCheck<'a> = &'a dyn Fn(&[State]) -> Result<(), ReplayError>;

impl Replay<'_> {
    /// Confirms that `found` shows its violation, with a run that the notion counts.
    pub fn counterexample(&self, found: &Counterexample) -> Result<(), ReplayError> {
        let (protocol, trace) = (self.protocol, &found.trace);
        self.run_from_start(trace)?;
        let (last, end, stem) = (trace.last(), trace.moves.len(), trace.cycle_from);
        let ends_stuck =
            || claim(protocol.privileged(last)?.is_empty(), "the last state has a move");
        let ends_legal = |legal| {
            let otherwise =
                if legal { "the last state is illegal" } else { "the last state is legal" };
            claim(self.is_legal(last)? != Some(!legal), otherwise)
        };
        let cycle = |legal| self.cycle(trace, &|lap| self.all_legal(lap, stem, legal));
        let (liveness, stabilization) = (protocol.goal().liveness, self.notion.stabilization);
        let endless = if protocol.goal().is_random { Violation::Trap } else { Violation::Cycle };
        match (found.violation, stabilization) {
            (violation, Stabilization::Strong) if violation == endless => cycle(false),
            (violation, Stabilization::Pseudo) if violation == endless => {
                self.cycle(trace, &|_| Ok(()))?;
                let mut legality = trace.states[stem..].iter().map(|it| self.is_legal(it));
                let illegal = legality.find(|it| *it != Ok(Some(true))).transpose()?;
                claim(illegal.is_some(), "every state of the cycle is legal")
            }
            (Violation::Trap, Stabilization::Weak) => {
                cycle(false)?;
                claim(self.can_recover(last)? != Some(true), "some run from the cycle gets legal")
            }
            (violation @ (Violation::Cycle | Violation::Trap), _)
            | (violation @ Violation::Closure, Stabilization::Pseudo) => Err(unproved(format!(
                "`{violation}` is no violation of {stabilization} stabilization for these rules"
            ))),
            (Violation::Deadlock, _) => ends_legal(false).and_then(|()| ends_stuck()),
            (Violation::Closure, _) => {
                claim(!protocol.goal().always, "the states of `legal always` are closed")?;
                let mut legality = trace.states.iter().map(|it| protocol.is_legal(it));
                let legal = legality.find(|it| *it != Ok(false)).transpose()?;
                claim(legal.is_some(), "the first state is illegal, and so is every other")?;
                ends_legal(false)
            }
            (Violation::Safety, _) => {
                ends_legal(true)?;
                claim(!protocol.is_safe(last)?, "the last state is safe")
            }
            (Violation::Starvation, _) => match self.unanswered(trace)? {
                Some((response, asked)) => {
                    let waits = |states: &[State], first| {
                        self.all_legal(states, first, true)?;
                        states.iter().try_for_each(|it| {
                            claim(!protocol.responds(response, it)?[1], "the reply comes")
                        })
                    };
                    waits(&trace.states[asked..], asked)?;
                    trace
                        .shift
                        .map_or_else(ends_stuck, |_| self.cycle(trace, &|lap| waits(lap, stem)))
                }
                None if liveness != Liveness::EveryMachine => Err(unproved(
                    "no machine is required to keep moving, and no `leads to` goes unanswered",
                )),
                None if trace.shift.is_none() => {
                    self.all_legal(&trace.states[end..], end, true).and_then(|()| ends_stuck())
                }
                None => {
                    claim(
                        self.movers(trace, stem).contains(&false),
                        "every machine moves on the cycle",
                    )?;
                    cycle(true)
                }
            },
            (Violation::Nontermination, _) => {
                claim(liveness == Liveness::Silent, "the protocol is not required to be silent")?;
                cycle(true)
            }
        }
    }

    /// The first response whose reply never comes in `trace`, with the last state that triggers it.
    /// A state that triggers it on a cycle counts only if the whole cycle lacks the reply.
    pub fn unanswered(&self, trace: &Trace) -> Result<Option<(usize, usize)>, EvalError> {
        let protocol = self.protocol;
        let repeats_from = trace.shift.map_or(trace.moves.len(), |_| trace.cycle_from);
        for response in 0..protocol.goal().responses.len() {
            for (step, state) in trace.states.iter().enumerate().rev() {
                if !protocol.is_legal(state)? {
                    break;
                }
                match protocol.responds(response, state)? {
                    [_, true] => break,
                    [true, _] if step <= repeats_from => return Ok(Some((response, step))),
                    _ => {}
                }
            }
        }
        Ok(None)
    }

    /// Confirms that the end of a replayed run repeats for ever, fairly, and that each lap passes `check`.
    ///
    /// A run that ends shifted goes on as its own shifted copy. Unless the shift is evidently a
    /// symmetry, those copies are replayed too, until the run is back at the cycle's first state.
    fn cycle(&self, trace: &Trace, check: LapCheck<'_>) -> Result<(), ReplayError> {
        let (protocol, fairness, stem) = (self.protocol, self.notion.fairness, trace.cycle_from);
        claim(stem < trace.moves.len(), "a cycle needs a step")?;
        let amount = trace.shift.ok_or_else(|| unproved("a cycle needs a shift"))?;
        let (shift, states) = (trace.shifted.as_ref(), &trace.states[stem..]);
        claim(amount < shift.map_or(1, |it| it.modulus()), "the shift does not fit its variables")?;
        let shifted = |state: &[i64]| match shift {
            Some(shift) => shift.apply(protocol, state, amount),
            None => state.to_vec(),
        };
        if shifted(&states[0]) != trace.last() {
            let cause = format!("the last state is not the first shifted by {amount}");
            return Err(at(trace.moves.len(), cause));
        }
        if protocol.goal().is_random {
            claim(amount == 0, "a trap closes exactly")?;
            self.outcomes(trace)?;
        }
        // Weak fairness owes a move to those privileged in all states; strong, to those in any.
        let mut owed = vec![fairness == Fairness::Weak; protocol.machines().len()];
        let mut observe = |lap: &[State]| {
            for state in lap.iter().filter(|_| fairness != Fairness::None) {
                for (machine, owed) in owed.iter_mut().enumerate() {
                    let is = protocol.is_privileged(machine, state)?;
                    *owed = if fairness == Fairness::Weak { *owed && is } else { *owed || is };
                }
            }
            check(lap)
        };
        observe(states)?;
        if amount != 0 && !shift.is_some_and(|shift| shift.is_evident(protocol)) {
            let mut lap = Trace {
                states: states.to_vec(),
                moves: trace.moves[stem..].to_vec(),
                ..Trace::default()
            };
            while lap.last() != states[0] {
                self.budget.poll()?;
                lap.states = lap.states.iter().map(|state| shifted(state)).collect();
                self.run(&lap).and_then(|()| observe(&lap.states)).map_err(in_copy)?;
            }
        }
        let moved = self.movers(trace, stem);
        match (0..moved.len()).find(|&machine| owed[machine] && !moved[machine]) {
            Some(machine) => Err(unproved(format!(
                "machine {machine} never moves on the cycle, which {fairness} fairness forbids"
            ))),
            None => Ok(()),
        }
    }
}

fn in_copy(error: ReplayError) -> ReplayError {
    match error {
        ReplayError::Step { step, cause } => at(step, format!("once shifted, {cause}")),
        other => other,
    }
}
