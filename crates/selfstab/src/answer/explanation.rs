//! What a counterexample shows, in a sentence.

use selfstab_base::Error;
use selfstab_report::Trace;
use selfstab_report::page::counted;
use selfstab_state::replay::Replay;
use selfstab_state::{Counterexample, Stabilization, Violation};
use serde::{Deserialize, Serialize};

use super::broken::BrokenRecord;
use crate::question::Model;

/// The `leads to` that a run starves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unanswered {
    /// Where it is written.
    line: usize,
    /// What its `for` binds, such as `i = 2`.
    binding: Option<String>,
    /// The state of the trace that triggers it.
    row: usize,
}

impl Unanswered {
    pub fn of(found: &Counterexample, replay: Replay<'_>) -> Result<Option<Self>, Error> {
        if found.violation != Violation::Starvation {
            return Ok(None);
        }
        Ok(replay.unanswered(&found.trace)?.map(|(response, row)| {
            let response = &replay.protocol.goal().responses[response];
            Self { line: response.origin.line, binding: response.binding.clone(), row }
        }))
    }
}

pub(crate) fn explain(
    violation: Violation,
    trace: &Trace,
    Model { demon, notion }: Model,
    unanswered: Option<&Unanswered>,
    broken: Option<&BrokenRecord>,
) -> String {
    let (stabilization, takes_every_step) = (notion.stabilization, notion.takes_every_step(demon));
    let (stem, is_one_state) = (trace.cycle_from().unwrap_or(0), trace.steps() == 0);
    let steps = counted(trace.steps() - stem, "step");
    let cycle = |kind: &str| match stem {
        0 => format!("this {kind}cycle of {steps}"),
        _ => format!("the {kind}cycle of {steps} that this run enters at row {stem}"),
    };
    let state = |kind: &str| match is_one_state {
        true => format!("this {kind} state"),
        false => format!("the {kind} state in which this run ends"),
    };
    // Among liars a run may end although some lie would let a machine move.
    let can = if trace.privileged(trace.steps()).is_empty() { "can" } else { "has to" };
    if let Some(broken) = broken {
        let keyword = if violation == Violation::Safety { "safe" } else { "invariant" };
        return broken.sentence(keyword, trace.steps());
    }
    match (violation, unanswered) {
        (_, Some(Unanswered { line, binding, row })) => {
            let binding =
                binding.as_ref().map_or(String::new(), |binding| format!(", for {binding},"));
            let ending = match trace.shift() {
                None => "this run ends without the reply".to_owned(),
                Some(_) if takes_every_step => {
                    format!("no run at all has the reply from {}", cycle(""))
                }
                Some(_) => "this run goes on for ever without the reply".to_owned(),
            };
            format!(
                "The `leads to` on line {line}{binding} is triggered in row {row}, and {ending}:"
            )
        }
        (Violation::Cycle | Violation::Trap, _) if takes_every_step => {
            let for_good = if stabilization == Stabilization::Pseudo { " for good" } else { "" };
            format!("No run at all gets legal{for_good} from {}:", cycle(""))
        }
        (Violation::Nontermination, _) if takes_every_step => {
            format!("No run at all ends from {}:", cycle("legal "))
        }
        (Violation::Starvation, _) if takes_every_step && trace.shift().is_some() => {
            format!("Some machine moves in no run at all from {}:", cycle("legal "))
        }
        (Violation::Trap, _) if stabilization != Stabilization::Weak => {
            let fate = if stabilization == Stabilization::Pseudo {
                "illegal again and again"
            } else {
                "illegal for ever"
            };
            let rows = if stem == 0 {
                "these rows".to_owned()
            } else {
                format!("the rows from {stem} on")
            };
            format!(
                "With probability 1, the demon keeps a run {fate} by making the moves of {rows}:"
            )
        }
        (Violation::Cycle, _) if stabilization == Stabilization::Pseudo => {
            format!("A run can be illegal again and again, on {}:", cycle(""))
        }
        (Violation::Cycle, _) => format!("A run can stay illegal for ever, on {}:", cycle("")),
        (Violation::Trap, _) => format!("No run at all gets legal from {}:", cycle("")),
        (Violation::Deadlock, _) => format!("No machine {can} move in {}:", state("illegal")),
        (Violation::Closure, _) => {
            let step = if trace.steps() == 1 { "This step" } else { "The last step of this run" };
            format!("{step} leads from a legal state to an illegal one:")
        }
        (Violation::Safety, _) if is_one_state => "This legal state breaks `safe`:".to_owned(),
        (Violation::Safety, _) => "This run ends in a legal state that breaks `safe`:".to_owned(),
        (Violation::Starvation, _) if trace.shift().is_none() => {
            format!("No machine {can} move in {}, and all of them should:", state("legal"))
        }
        (Violation::Starvation, _) => {
            let moves = || (stem..trace.steps()).flat_map(|step| trace.moves(step));
            let mut honest = (0..trace.machines()).filter(|one| !trace.byzantine().contains(one));
            let idle = honest.find(|&machine| {
                moves().all(|made| made.machine() != machine || made.is_auxiliary())
            });
            let (idle, cycle) = (idle.unwrap_or(0), cycle("legal "));
            match moves().any(|made| made.machine() == idle) {
                true => format!("Machine {idle} uses none of its own rules on {cycle}:"),
                false => format!("Machine {idle} never moves on {cycle}:"),
            }
        }
        _ => format!("A legal run need not end, on {}:", cycle("")),
    }
}
