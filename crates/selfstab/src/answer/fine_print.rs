//! What goes with a verdict wherever it is shown: what was checked, from which starts, and the signs
//! that it means less than it seems to.

use itertools::Itertools;
use selfstab_lang::Program;
use selfstab_report::json::Json;
use selfstab_report::page::{Cell, Page, counted};
use selfstab_state::{Bounds, Domain, Expr, Notion, Property, Protocol};

use super::warning::WarningRecord;

/// Those fields of a result. A document of an earlier release may lack any of them.
#[derive(Clone, Copy, Default)]
pub(crate) struct FinePrint<'a> {
    /// The properties that the verdict covers.
    pub checked: &'a [Json<Property>],
    /// Which starts it covers, where that is not all of them.
    pub scope: Option<&'a str>,
    /// Whether some legal state has no move, if that is known.
    pub legal_runs_can_end: Option<bool>,
    /// The warnings.
    pub warnings: &'a [WarningRecord],
}

impl FinePrint<'_> {
    /// The names of its [`cells`](Self::cells).
    pub const COLUMNS: [&'static str; 4] = ["checked", "scope", "legal_runs_can_end", "warnings"];

    /// How a scope begins that leaves out no start.
    pub const ALL_STARTS: &'static str = "every state, with any contents in its queues";

    /// Which starts a verdict on `program` covers, where its text or the `notion` narrows them, and what it
    /// takes for granted of channels.
    pub fn scope_of(program: &Program, notion: Notion) -> Option<String> {
        let near = notion.faults.map(|faults| {
            format!("differs from a legal one in at most {}", counted(faults, "machine"))
        });
        let from = program.starts().map(|(name, set)| format!("has {name} in {set}"));
        let stated = program.has_start().then(|| "meets `start`".to_owned());
        let ghosts = (program.starts_ghosts() && near.is_none())
            .then(|| "has its ghosts at their first values".to_owned());
        let conditions = from.chain(stated).chain(ghosts).chain(near).join(" and ");
        let starts = (!conditions.is_empty())
            .then(|| format!("every state that {conditions}, and all that it can reach"));
        if !program.has_channels() {
            return starts;
        }
        let starts = starts.unwrap_or(Self::ALL_STARTS.to_owned());
        let faults =
            if notion.faults.is_some() { "a queue counts with its receiver, and " } else { "" };
        Some(format!("{starts}; {faults}a message sent to a full queue is lost"))
    }

    /// A wider scope, where all variables of `protocol` are integers that start in one range, and are shifted together.
    pub fn scope_up_to_shift(protocol: &Protocol, bounds: &Bounds) -> Option<String> {
        let domain = protocol.domains().all_equal_value().ok()?;
        let is_whole = bounds.values.is_empty() && domain.min() == Domain::LEAST;
        (is_whole && protocol.goal().start == Expr::TRUE).then(|| {
            let spread = domain.starts().size() - 1;
            format!("every start whose values differ by at most {spread}, and all that it can reach; not all of Z^n")
        })
    }

    /// The properties that the verdict covers.
    pub fn properties(self) -> Vec<Property> {
        self.checked.iter().map(|property| property.0).collect()
    }

    /// The sentence on what was checked.
    pub fn checks(self) -> Option<String> {
        let names = self.properties().into_iter().join(", ");
        let ending = if self.legal_runs_can_end == Some(true) {
            " Some legal state has no move."
        } else {
            ""
        };
        (!names.is_empty()).then(|| format!("Checked: {names}.{ending}"))
    }

    /// `page`, with all of it: as sentences, or in CSV as further columns.
    pub fn add_to(self, page: Page) -> Page {
        page.lines(self.checks())
            .lines(self.scope.map(|scope| format!("Scope: {scope}.")))
            .lines(WarningRecord::shown(self.warnings).iter().map(ToString::to_string))
            .csv_columns(
                Self::COLUMNS
                    .into_iter()
                    .zip(self.cells())
                    .filter(|(_, cell)| *cell != Cell::Empty),
            )
    }

    /// All of it, as part of a row.
    pub fn cells(self) -> [Cell; 4] {
        let unless_empty = |text: String| Cell::from(Some(text).filter(|text| !text.is_empty()));
        let kinds = WarningRecord::shown(self.warnings).into_iter().map(|warning| warning.kind());
        [
            unless_empty(self.properties().into_iter().join(" ")),
            self.scope.into(),
            self.legal_runs_can_end.into(),
            unless_empty(kinds.dedup().join(" ")),
        ]
    }
}
