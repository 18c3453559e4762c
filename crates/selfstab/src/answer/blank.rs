//! A cell of a table that has no result.

use selfstab_base::{Error, Limit};
use selfstab_report::Format;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Page};
use serde::{Deserialize, Serialize};

use super::check::Verdict;
use super::heading::Heading;
use super::least::MinKStatus;
use super::tabulated::{Tabulated, with_names};
use crate::question::Quantity;

/// A cell that was [skipped](crate::Row::is_skipped), or that a [limit](crate::Row::limit) left untouched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blank(pub(super) BlankRecord);

/// Invariant: it has either a limit or a reason for being skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct BlankRecord {
    #[serde(flatten)]
    pub heading: Heading,
    status: Json<MinKStatus>,
    verdict: Option<Json<Verdict>>,
    limit: Option<JsonLimit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<String>,
}

impl Blank {
    pub(crate) fn skipped(heading: Heading, cause: &Error) -> Self {
        let (status, skipped) = (Json(MinKStatus::Skipped), Some(cause.to_string()));
        Self(BlankRecord { heading, status, verdict: None, limit: None, skipped })
    }

    pub(crate) fn untouched(heading: Heading, limit: Limit) -> Self {
        let (status, verdict) = (Json(MinKStatus::Undecided), Some(Json(Verdict::Undecided)));
        Self(BlankRecord { heading, status, verdict, limit: Some(JsonLimit(limit)), skipped: None })
    }

    pub(super) fn render(&self, format: Format) -> String {
        match format {
            Format::Json => json::write(&self.0),
            _ => Page::default()
                .line(format!("{}: {}", self.0.heading.describe(), self.0.status.0))
                .render(format),
        }
    }
}

impl Tabulated for Blank {
    fn heading(&self) -> &Heading {
        &self.0.heading
    }

    fn limit(&self) -> Option<Limit> {
        self.0.limit.map(|JsonLimit(limit)| limit)
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        with_names(["status", "verdict"].map(|name| (name, self.0.status.0.name().into())))
    }

    fn cells_for_people(&self) -> Vec<(String, Cell)> {
        vec![(Quantity::Least.name(), self.0.status.0.name().into())]
    }

    fn skip_cause(&self) -> Option<&str> {
        self.0.skipped.as_deref()
    }
}
