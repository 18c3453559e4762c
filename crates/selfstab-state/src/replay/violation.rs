//! What a run has to show for each violation.

use super::{Replay, ReplayError, claim, unproved};
use crate::{Claim, Counterexample, Liveness, Stabilization, State, Trace, Violation};

/// The part of a claim that the end of a run breaks.
pub struct Breach<'a> {
    /// That part.
    pub claim: &'a Claim,
    /// Its binding, such as `i = 2`.
    pub binding: Option<String>,
}

impl<'a> Replay<'a> {
    /// Confirms that `found` shows its violation, with a run that the notion counts.
    pub fn counterexample(&self, found: &Counterexample) -> Result<(), ReplayError> {
        let (protocol, trace) = (self.protocol, &found.trace);
        self.run_from_start(trace)?;
        let (last, end, stem) = (trace.last(), trace.moves.len(), trace.cycle_from);
        let ends_stuck =
            || claim(protocol.surely_privileged(last)?.is_empty(), "the last state has a move");
        let ends_legal = |legal| {
            let otherwise =
                if legal { "the last state is illegal" } else { "the last state is legal" };
            claim(self.is_legal(last)? != Some(!legal), otherwise)
        };
        let cycle = |legal| self.cycle(trace, &|lap| self.all_legal(lap, stem, legal));
        let takes_every_step = self.notion.takes_every_step(self.demon);
        let (liveness, stabilization) = (protocol.goal().liveness, self.notion.stabilization);
        let endless =
            if protocol.is_by_chance(self.demon) { Violation::Trap } else { Violation::Cycle };
        match (found.violation, stabilization) {
            (violation, Stabilization::Strong) if violation == endless => cycle(false),
            (violation, Stabilization::Pseudo) if violation == endless => {
                self.cycle(trace, &|_| Ok(()))?;
                let mut legality = trace.states[stem..].iter().map(|it| self.is_legal(it));
                let illegal = legality.find(|it| *it != Ok(Some(true))).transpose()?;
                claim(illegal.is_some(), "every state of the cycle is legal")?;
                claim(
                    !takes_every_step || self.can_settle(last)? != Some(true),
                    "some run from the cycle gets legal for good",
                )
            }
            (Violation::Trap, Stabilization::Weak) => {
                cycle(false)?;
                claim(self.can_recover(last)? != Some(true), "some run from the cycle gets legal")
            }
            (violation @ (Violation::Cycle | Violation::Trap), _)
            | (violation @ Violation::Closure, Stabilization::Pseudo) => Err(unproved(format!(
                "`{violation}` is no violation of {stabilization} stabilization for these rules"
            ))),
            // Where only some run has to get legal, it is not enough that one may end.
            (Violation::Deadlock, Stabilization::Weak)
                if !protocol.privileged(last)?.is_empty() =>
            {
                ends_legal(false).and(Err(unproved("the last state has a move")))
            }
            (Violation::Deadlock, _) => ends_legal(false).and_then(|()| ends_stuck()),
            (Violation::Closure, _) => {
                claim(!protocol.goal().always, "the states of `legal always` are closed")?;
                let mut legality = trace.states.iter().map(|it| protocol.is_legal(it));
                let legal = legality.find(|it| *it != Ok(false)).transpose()?;
                claim(legal.is_some(), "the first state is illegal, and so is every other")?;
                ends_legal(false)
            }
            (Violation::Safety, _) => match self.breach(found)? {
                Some(_) => Ok(()),
                None => ends_legal(true).and(claim(false, "the last state is safe")),
            },
            (Violation::Invariant, _) => {
                claim(self.breach(found)?.is_some(), "the run ends without breaking an invariant")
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
                    claim(protocol.starved(trace).is_some(), "every machine moves on the cycle")?;
                    claim(
                        !takes_every_step || self.can_move_all(last)? != Some(true),
                        "every machine moves in some run from the cycle",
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

    /// The first claim of the violation of `found` that its last state or its last step breaks.
    pub fn breach(&self, found: &Counterexample) -> Result<Option<Breach<'a>>, ReplayError> {
        let (protocol, trace) = (self.protocol, &found.trace);
        for kind in protocol.goal().kinds().filter(|kind| kind.violation() == found.violation) {
            let Some(from) = trace.moves.len().checked_sub(kind.is_of_steps().into()) else {
                continue;
            };
            let state = &trace.states[from];
            if kind.is_of_legal() && self.is_legal(state)? == Some(false) {
                continue;
            }
            let movers = protocol.own_movers(trace.moves[from..].iter().flatten());
            let values = protocol.step_values(state, movers, trace.last());
            if let Some(claim) = protocol.broken(kind, &values)? {
                return Ok(Some(Breach { claim, binding: claim.binding_in(protocol, &values) }));
            }
        }
        Ok(None)
    }

    /// The first response whose reply never comes in `trace`, with the last state that triggers it.
    /// A state that triggers it on a cycle counts only if the whole cycle lacks the reply.
    pub fn unanswered(&self, trace: &Trace) -> Result<Option<(usize, usize)>, ReplayError> {
        let protocol = self.protocol;
        let repeats_from = trace.shift.map_or(trace.moves.len(), |_| trace.cycle_from);
        for response in 0..protocol.goal().responses.len() {
            for (step, state) in trace.states.iter().enumerate().rev() {
                if !protocol.is_legal(state)? {
                    break;
                }
                match protocol.responds(response, state)? {
                    [_, true] => break,
                    [true, _] if step <= repeats_from => {
                        if self.is_answered_aside(response, trace)? {
                            break;
                        }
                        return Ok(Some((response, step)));
                    }
                    _ => {}
                }
            }
        }
        Ok(None)
    }
}
