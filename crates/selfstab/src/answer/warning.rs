//! What makes a true verdict mean less than it seems to.

use selfstab_base::named;
use selfstab_lang::Program;
use selfstab_report::json::Json;
use selfstab_state::{Signs, Trace};
use serde::{Deserialize, Serialize};

/// A sign that an algorithm's text may not say what its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(WarningRecord);

/// A [`Warning`], as a field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WarningRecord {
    kind: Json<WarningKind>,
    message: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Every state is legal.
    AllLegal,
    /// No machine can ever use some rule.
    DeadRule,
    /// The moves of a cycle change nothing.
    IdleMove,
    /// `legal` is not closed, and the instance stabilizes with `legal always` in its place.
    NotClosed,
    /// No legal run meets the trigger of a `leads to`.
    NeverTriggered,
}

named!(WarningKind, "warning", {
    AllLegal => "all-legal",
    DeadRule => "dead-rule",
    IdleMove => "idle-move",
    NotClosed => "not-closed", NeverTriggered => "never-triggered",
});

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.0.kind.0
    }

    /// What it says, for people.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

/// A sentence that starts with "Warning:".
impl std::fmt::Display for Warning {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Warning: {}.", self.message())
    }
}

impl WarningRecord {
    fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind: Json(kind), message: message.into() }
    }

    /// The public form of each of `records`.
    pub fn shown(records: &[Self]) -> Vec<Warning> {
        records.iter().cloned().map(Warning).collect()
    }

    /// Whether it is about a counterexample, and not about the rules.
    pub(crate) fn is_of_trace(&self) -> bool {
        self.kind.0 == WarningKind::IdleMove
    }

    /// Those that the `signs` of some instances of `program` give cause for.
    pub fn of_signs(signs: &Signs, program: &Program) -> Vec<Self> {
        let all_legal = (!signs.has_illegal_state).then(|| {
            Self::new(
                WarningKind::AllLegal,
                "every state is legal, so there is nothing to recover from",
            )
        });
        let dead = program.rules().filter(|(line, _)| !signs.usable_lines.contains(line));
        let dead = dead.map(|(line, label)| {
            let label = label.map_or(String::new(), |label| format!(" `{label}`"));
            Self::new(
                WarningKind::DeadRule,
                format!("no machine can ever use the rule{label} on line {line}"),
            )
        });
        let untriggered = signs.untriggered_lines.iter().map(|line| {
      let message = format!("no legal run meets the trigger of the `leads to` on line {line}, so it asks nothing");
      Self::new(WarningKind::NeverTriggered, message)
   });
        all_legal.into_iter().chain(dead).chain(untriggered).collect()
    }

    pub(crate) fn not_closed() -> Self {
        let message = "the condition is not closed, and with `legal always` in place of `legal` this instance stabilizes";
        Self::new(WarningKind::NotClosed, message)
    }

    /// The one that a counterexample gives cause for.
    pub(crate) fn of_trace(trace: &Trace) -> Option<Self> {
        let is_idle = trace.shift.is_some()
            && trace.outcomes.is_empty()
            && trace.states[trace.cycle_from..].iter().all(|state| state == trace.last());
        let message = "the cycle's moves change nothing, and yet they are moves, for fairness too; \
                       if they should not be, exclude them in their guards";
        is_idle.then(|| Self::new(WarningKind::IdleMove, message))
    }
}
