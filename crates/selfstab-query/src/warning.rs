//! What makes a true verdict mean less than it seems to.

use std::collections::BTreeSet;

use selfstab_base::named;
use selfstab_engine::Census;
use selfstab_report::json::Json;
use selfstab_state::Trace;
use serde::{Deserialize, Serialize};

use crate::Algorithm;

/// A sign that an algorithm's text may not say what its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(WarningRecord);

/// A [`Warning`], as a field of a record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WarningRecord {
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
}

named!(WarningKind, "warning", {
    AllLegal => "all-legal",
    DeadRule => "dead-rule",
    IdleMove => "idle-move",
    NotClosed => "not-closed",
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
    /// The public form of each of `records`.
    pub fn shown(records: &[Self]) -> Vec<Warning> {
        records.iter().cloned().map(Warning).collect()
    }

    /// Those that the counts of an instance of `algorithm` give cause for.
    pub(crate) fn of_census(census: &Census, algorithm: &Algorithm) -> Vec<Self> {
        Self::of_rules(census.legal != census.allowed, &census.usable_lines, algorithm)
    }

    /// Whether it is about a counterexample, and not about the rules.
    pub(crate) fn is_of_trace(&self) -> bool {
        self.kind.0 == WarningKind::IdleMove
    }

    /// Those for an algorithm of which only the rules on `usable_lines` were found to be used.
    pub(crate) fn of_rules(
        has_illegal_state: bool,
        usable_lines: &BTreeSet<usize>,
        algorithm: &Algorithm,
    ) -> Vec<Self> {
        let all_legal = (!has_illegal_state).then(|| Self {
            kind: Json(WarningKind::AllLegal),
            message: "every state is legal, so there is nothing to recover from".to_owned(),
        });
        let dead = algorithm.program.rules().filter(|it| !usable_lines.contains(&it.0));
        let dead = dead.map(|(line, label)| {
            let label = label.map_or(String::new(), |label| format!(" `{label}`"));
            let message = format!("no machine can ever use the rule{label} on line {line}");
            Self { kind: Json(WarningKind::DeadRule), message }
        });
        all_legal.into_iter().chain(dead).collect()
    }

    pub(crate) fn not_closed() -> Self {
        let message = "the condition is not closed, and with `legal always` in place of `legal` this instance stabilizes";
        Self { kind: Json(WarningKind::NotClosed), message: message.to_owned() }
    }

    /// The one that a counterexample gives cause for.
    pub(crate) fn of_trace(trace: &Trace) -> Option<Self> {
        let is_idle = trace.shift.is_some()
            && trace.outcomes.is_empty()
            && trace.states[trace.cycle_from..].iter().all(|it| it == trace.last());
        let message = "the cycle's moves change nothing, and yet they are moves, for fairness too; \
                       if they should not be, exclude them in their guards";
        is_idle.then(|| Self { kind: Json(WarningKind::IdleMove), message: message.to_owned() })
    }
}
