//! What a verdict covers, and the signs that it may mean less than it seems to.

use std::collections::BTreeSet;

use selfstab_base::named;
use serde::{Deserialize, Serialize};

/// One of the things that "stabilizes" asserts. The algorithm's text says which of them are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Property {
    /// Runs get to a legal state, in the sense of stabilization that was asked for.
    Convergence,
    /// No step leaves the legal states.
    Closure,
    /// Every legal state meets `safe`, and every step from one meets `safe step`.
    Safe,
    /// Every state and step that runs reach meets `invariant` and `invariant step`.
    Invariant,
    /// Every legal run ends.
    Silent,
    /// In a legal run, every machine moves again and again.
    Live,
    /// In a legal run, the trigger of each `leads to` is followed by its reply.
    LeadsTo,
}

named!(Property, "property", {
    Convergence => "convergence",
    Closure => "closure",
    Safe => "safe",
    Invariant => "invariant",
    Silent => "silent",
    Live => "live",
    LeadsTo => "leads-to",
});

/// Facts about one instance, or about several together, that tell whether a true verdict is empty.
/// Results files keep them for a survey of graphs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs {
    /// Whether there is anything to recover from.
    pub has_illegal_state: bool,
    /// The lines of the rules that some machine can use in some state.
    pub usable_lines: BTreeSet<usize>,
    /// Whether some legal state has no move, if that is known.
    #[serde(default)]
    pub legal_runs_can_end: Option<bool>,
    /// The lines of the `leads to` whose trigger is known to be met by no legal run.
    #[serde(default)]
    pub untriggered_lines: BTreeSet<usize>,
}

impl Signs {
    /// The signs of these instances and those of `other` together.
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self {
            has_illegal_state: self.has_illegal_state || other.has_illegal_state,
            usable_lines: &self.usable_lines | &other.usable_lines,
            legal_runs_can_end: match (self.legal_runs_can_end, other.legal_runs_can_end) {
                (Some(false), theirs) => theirs,
                (ours, theirs) => theirs.filter(|&can_end| can_end).or(ours),
            },
            untriggered_lines: &self.untriggered_lines & &other.untriggered_lines,
        }
    }
}
