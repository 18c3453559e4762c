//! The least value of k, or of another parameter, for which an algorithm stabilizes.
//!
//! Invariant: `min_k` is set exactly when the status is exact, and then it equals both ends of
//! the interval.

mod display;

use std::collections::BTreeMap;

use selfstab_base::{Error, Limit, named};
use selfstab_bounds::specialist::Published;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_state::Property;
use serde::{Deserialize, Deserializer, Serialize};

use super::heading::{Heading, result_methods};
use super::tabulated::Tabulated;
use super::warning::{Warning, WarningRecord};
use crate::question::Question;

/// How a search for the least value ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MinKStatus {
    /// The least value is known.
    Exact,
    /// Every value searched fails.
    NoneInRange,
    /// A limit stopped the search, and only an interval is known.
    Undecided,
    /// In a table: every value breaks one of the algorithm's `require` lines.
    Skipped,
}

named!(MinKStatus, "status", {
    Exact => "exact",
    NoneInRange => "none-in-range",
    Undecided => "undecided",
    Skipped => "skipped",
});

/// The result of [`min_k`](crate::min_k()) or [`minimize`](crate::minimize()). Its "k" is whichever parameter was minimized.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct MinK {
    pub(crate) record: MinKRecord,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MinKRecord {
    #[serde(flatten)]
    pub heading: Heading,
    pub least: String,
    /// The parameters given in terms of the one minimized, as they were written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tied: BTreeMap<String, String>,
    pub status: Json<MinKStatus>,
    pub min_k: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_lower_end: bool,
    pub stable_from: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_to: Option<i64>,
    /// Present exactly if every value was to be decided.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub holds_from: Option<Option<i64>>,
    pub at_least: Option<i64>,
    pub at_most: Option<i64>,
    /// Ranges that include both ends. One without an end goes on for ever.
    pub searched: Vec<(i64, Option<i64>)>,
    pub failing_k: Vec<i64>,
    #[serde(default)]
    pub checked: Vec<Json<Property>>,
    pub legal_runs_can_end: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    pub paper: Option<Published>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<WarningRecord>,
    pub limit: Option<JsonLimit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<i64>>, D::Error> {
    Option::deserialize(field).map(Some)
}

result_methods!(MinK);

impl MinK {
    /// The name of the parameter that was minimized.
    pub fn minimized(&self) -> &str {
        &self.record.least
    }

    /// Which starts each verdict covers, where that is not all of them.
    pub fn scope(&self) -> Option<&str> {
        self.record.scope.as_deref()
    }

    /// How the search ended.
    pub fn status(&self) -> MinKStatus {
        self.record.status.0
    }

    /// The least value searched that stabilizes, if that is known.
    pub fn min_k(&self) -> Option<i64> {
        self.record.min_k
    }

    /// The least value searched from which every larger k stabilizes, where that is proved.
    /// Only the window engine proves it, for the rules of `alg2`, `alg3` and their variants.
    pub fn stable_from(&self) -> Option<i64> {
        self.record.stable_from
    }

    /// Whether the value just below [`min_k`](Self::min_k) was left out of the search, so that a
    /// smaller one may stabilize too.
    pub fn is_at_lower_end(&self) -> bool {
        self.record.at_lower_end
    }

    /// Without [`stable_from`](Self::stable_from): the value up to which all that were given are decided.
    pub fn decided_to(&self) -> Option<i64> {
        self.record.decided_to
    }

    /// The properties that each verdict covers. A document of an earlier release may name none.
    pub fn checked(&self) -> Vec<Property> {
        self.fine_print().properties()
    }

    /// Whether the least value has a legal state without a move, unless the method cannot tell.
    pub fn legal_runs_can_end(&self) -> Option<bool> {
        self.record.legal_runs_can_end
    }

    /// With [`every`](crate::Options::every): the least value from which all those searched stabilize.
    pub fn holds_from(&self) -> Option<i64> {
        self.record.holds_from.flatten()
    }

    /// Signs that the least value stabilizes for no good reason.
    pub fn warnings(&self) -> Vec<Warning> {
        WarningRecord::shown(&self.record.warnings)
    }

    /// What the least value is proved to be at least.
    pub fn at_least(&self) -> Option<i64> {
        self.record.at_least
    }

    /// What the least value is proved to be at most.
    pub fn at_most(&self) -> Option<i64> {
        self.record.at_most
    }

    /// The values found to fail, rising. Some can be larger than the least that stabilizes.
    pub fn failing_k(&self) -> &[i64] {
        &self.record.failing_k
    }

    /// The lower and upper bound of the 1993 report, where it has them. No result rests on them.
    pub fn paper_bounds(&self) -> Option<(i64, i64)> {
        self.record.paper.map(|bounds| (bounds.lower, bounds.upper))
    }

    /// What stopped the search. It may have found the least value first, and not `stable_from`.
    pub fn limit(&self) -> Option<Limit> {
        self.record.limit.map(|limit| limit.0)
    }

    /// Gives a stored result what follows from its `question` without a search.
    pub(super) fn restate(&mut self, question: &Question) {
        let specialist = question.specialist().ok().flatten();
        self.record.paper = specialist.and_then(|specialist| specialist.published());
        self.record.at_lower_end =
            self.min_k().is_some_and(|least| question.family.is_at_lower_end(least));
        self.record.checked = question.checked();
    }

    pub(crate) fn from_record(record: MinKRecord) -> Result<Self, Error> {
        if record.min_k.is_some() != (record.status.0 == MinKStatus::Exact) {
            return Err(json::malformed("the value does not fit the status"));
        }
        Ok(Self { record })
    }
}
