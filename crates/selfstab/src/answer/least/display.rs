//! The least k in words and as a row of a table, beside the report's bounds.

use selfstab_base::Limit;
use selfstab_bounds::specialist::Published;
use selfstab_report::Format;
use selfstab_report::page::{Cell, Grid, Page};

use super::{MinK, MinKRecord, MinKStatus};
use crate::answer::columns::columns_of;
use crate::answer::fine_print::FinePrint;
use crate::answer::heading::Heading;
use crate::answer::tabulated::{Caveat, Searched, Tabulated, with_names};
use crate::answer::value::Value;
use crate::question::{Ask, Quantity};

impl MinK {
    /// The values searched, unless they are all those of a ring for which the report has any.
    fn given_range(&self) -> Option<String> {
        let searched = &self.record.searched;
        (!matches!(searched[..], [(_, None)])).then(|| ranges(searched.iter().copied()))
    }

    /// Such as "l = k-7", for each parameter that follows the one minimized.
    fn tied(&self) -> Vec<String> {
        self.record.tied.iter().map(|(name, text)| format!("{name} = {text}")).collect()
    }

    /// The values above the least that were given, and of which nothing is known.
    fn not_searched(&self) -> Option<String> {
        let is_open = self.stable_from().is_none() && self.record.holds_from.is_none();
        let least = self.min_k().filter(|_| is_open)?;
        let next = self.decided_to().unwrap_or(least).checked_add(1)?;
        let above =
            self.record.searched.iter().filter(|range| range.1.is_none_or(|high| next <= high));
        Some(ranges(above.map(|&(low, high)| (low.max(next), high))))
            .filter(|range| !range.is_empty())
    }

    /// Whether it comes from a release that stopped at the least value, and left larger ones.
    pub(in crate::answer) fn stops_at_the_least(&self) -> bool {
        self.decided_to().is_none() && self.not_searched().is_some()
    }

    /// The values above the least that were found to fail.
    fn larger_failing(&self) -> &[i64] {
        let least = self.min_k().unwrap_or(i64::MAX);
        &self.failing_k()[self.failing_k().partition_point(|&value| value < least)..]
    }

    /// Such as "4 fails", if a value above the least does.
    fn relapse(&self) -> Option<String> {
        match self.larger_failing() {
            [] => None,
            [only] => Some(format!("{only} fails")),
            several => Some(format!("{} fail", runs(several))),
        }
    }

    /// The least value, or what is known of it, for people.
    fn least_in_words(&self) -> Cell {
        match (self.status(), self.at_least(), self.at_most()) {
            (MinKStatus::Exact, least, _) => match self.relapse() {
                Some(relapse) => format!("{}, but {relapse}", self.marked(least).text()).into(),
                None => self.marked(least),
            },
            (MinKStatus::Undecided, Some(low), Some(high)) => format!("{low}..{high}").into(),
            (MinKStatus::Undecided, Some(low), None) => format!("≥ {low}").into(),
            (MinKStatus::NoneInRange, ..) => "none".into(),
            (status, ..) => status.name().into(),
        }
    }

    /// `value`, as a mere bound if it is the least one and nothing below it was searched.
    fn marked(&self, value: Option<i64>) -> Cell {
        match value {
            Some(least) if self.is_at_lower_end() && value == self.min_k() => {
                Cell::Number(format!("≤ {least}"))
            }
            other => other.into(),
        }
    }

    /// Where the exact value lies against the report's bounds, which are on `stable_from`. There
    /// is nothing to say unless the k just below it was found to fail, or is l.
    fn comparison(&self) -> Option<&'static str> {
        let published = self.record.paper?;
        let exact = self.stable_from().or(self.min_k())?;
        let below = exact.checked_sub(1)?;
        let is_l = self.param("l") == Some(below) || self.record.searched == [(exact, None)];
        if !self.failing_k().contains(&below) && !is_l {
            return None;
        }
        Some(published.compare(exact))
    }

    pub(super) fn page(&self, format: Format) -> Page {
        let (k, failing) = (self.minimized(), runs(self.failing_k()));
        let lower_end = format!(
            "That is at the lower end of what was searched: a smaller {k} may stabilize too."
        );
        let page =
            Page::default()
                .line(format!("{}: {}", self.heading().describe(), self.answer()))
                .lines(self.tied().iter().map(|tied| format!("With {tied}.")))
                .lines(self.heading().graph_lines())
                .lines(
                    self.graphs()
                        .filter(|_| self.graph().is_none())
                        .map(|_| "A value fails if it fails on one of them."),
                )
                .lines(self.given_range().is_none().then(|| {
                    format!("This is among all {k} from {} on.", self.record.searched[0].0)
                }))
                .lines(self.is_at_lower_end().then_some(lower_end))
                .lines(self.limit().map(|limit| format!("Stopped because {limit}.")))
                .lines((!failing.is_empty()).then(|| format!("Fails for {k} = {failing}.")))
                .lines(self.beyond())
                .lines(self.beside_the_report());
        let page = self.fine_print().add_to(page);
        let answer = match format {
            Format::Text => return page,
            Format::Csv => {
                let (columns, cells) = (columns_of(&Ask::Least(k.to_owned()), false), self.cells());
                let is_fixed = |name: &str| {
                    columns.iter().any(|column| column.name == name && column.is_fixed)
                };
                cells
                    .into_iter()
                    .filter(|(name, cell)| is_fixed(name) || *cell != Cell::Empty)
                    .collect()
            }
            _ => with_names([
                ("least value", self.least_in_words()),
                ("stable from", self.marked(self.stable_from())),
            ]),
        };
        let mut row = self.heading().row(answer);
        row.retain(|(_, cell)| format == Format::Csv || *cell != Cell::Empty);
        page.grid(Grid::of_row(row))
    }

    fn answer(&self) -> String {
        let name = self.minimized();
        let k = self.given_range().map_or(name.to_owned(), |range| format!("{name} in {range}"));
        match (self.status(), self.at_least(), self.at_most()) {
            (MinKStatus::Exact, Some(least), _) => {
                let relapse =
                    self.relapse().map_or(String::new(), |relapse| format!(", but {relapse}"));
                format!("the least {k} is {least}{relapse}")
            }
            (MinKStatus::NoneInRange, ..) => format!("no {k} stabilizes"),
            (MinKStatus::Undecided, Some(low), Some(high)) => {
                format!("undecided; the least {k} is in {low}..{high}")
            }
            (MinKStatus::Undecided, Some(low), None) => {
                format!("undecided; the least {k}, if there is one, is {low} or more")
            }
            (status, ..) => status.to_string(),
        }
    }

    /// What is known of the values above the least.
    fn beyond(&self) -> Option<String> {
        let (k, least) = (self.minimized(), self.min_k()?);
        if let Some(from) = self.stable_from() {
            return Some(format!("Stabilizes for every {k} from {from} on."));
        }
        let last = self.decided_to().or(self
            .record
            .searched
            .last()?
            .1
            .filter(|_| self.not_searched().is_none()));
        let after_failures = self.larger_failing().last().map_or(least, |last| last + 1);
        let holding = self.record.searched.iter().map(|&(low, high)| {
            (low.max(after_failures), high.unwrap_or(i64::MAX).min(last.unwrap_or(least)))
        });
        let holding =
            ranges(holding.filter(|(low, high)| low <= high).map(|(low, high)| (low, Some(high))));
        let decided = match holding.is_empty() {
            true => format!("The largest {k} searched fails."),
            false => format!("No {k} in {holding} fails."),
        };
        Some(match self.not_searched() {
            Some(rest) => format!(
                "{decided} Larger values were not searched, and may fail; `--every` decides {k} = {rest}."
            ),
            None => format!("{decided} Larger values were not asked about."),
        })
    }

    fn beside_the_report(&self) -> Option<String> {
        let (lower, upper) = self.paper_bounds()?;
        let comparison =
            self.comparison().map_or(String::new(), |comparison| format!(" ({comparison})"));
        Some(format!("The {}: at least {lower}, at most {upper}{comparison}.", Published::SOURCE))
    }
}

impl Tabulated for MinK {
    fn heading(&self) -> &Heading {
        &self.record.heading
    }

    fn limit(&self) -> Option<Limit> {
        self.limit()
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        let (lower, upper) = self.paper_bounds().unzip();
        let unless_empty = |text: String| Cell::from(Some(text).filter(|text| !text.is_empty()));
        with_names([
            ("status", self.status().name().into()),
            ("min_k", self.min_k().into()),
            ("stable_from", self.stable_from().into()),
            ("at_least", self.at_least().into()),
            ("at_most", self.at_most().into()),
            ("paper_lower", lower.into()),
            ("paper_upper", upper.into()),
            ("comparison", self.comparison().into()),
            ("searched", self.given_range().into()),
            ("tied", unless_empty(self.tied().join(", "))),
            (
                "at_lower_end",
                self.given_range().and(self.min_k()).map(|_| self.is_at_lower_end()).into(),
            ),
            ("not_searched", self.not_searched().into()),
            ("holds_from", self.holds_from().into()),
            (
                "failing",
                self.record.holds_from.map(|_| unless_empty(runs(self.failing_k()))).into(),
            ),
            ("larger_failing", unless_empty(runs(self.larger_failing()))),
        ])
    }

    fn cells_for_people(&self) -> Vec<(String, Cell)> {
        with_names([
            ("min_k", self.least_in_words()),
            ("stable_from", self.marked(self.stable_from())),
        ])
    }

    fn in_words(&self) -> String {
        self.least_in_words().text().to_owned()
    }

    fn value(&self, quantity: Quantity) -> Option<Value> {
        match (quantity, self.is_at_lower_end()) {
            (Quantity::Least, true) => Some(Value::Range(None, self.min_k())),
            (Quantity::Least, false) => Some(
                self.min_k().map_or(Value::Range(self.at_least(), self.at_most()), Value::Exactly),
            ),
            (Quantity::StableFrom, false) => self.stable_from().map(Value::Exactly),
            _ => None,
        }
    }

    fn excludes(&self, value: i64) -> bool {
        self.failing_k().contains(&value) || !self.larger_failing().is_empty()
    }

    fn published(&self) -> Option<Published> {
        self.record.paper
    }

    fn skip_cause(&self) -> Option<&str> {
        self.record.skipped.as_deref()
    }

    fn searched(&self) -> Option<Searched> {
        Some(Searched { range: self.given_range(), tied: self.tied() })
    }

    fn fine_print(&self) -> FinePrint<'_> {
        let MinKRecord { checked, scope, legal_runs_can_end, warnings, .. } = &self.record;
        FinePrint {
            checked,
            scope: scope.as_deref(),
            legal_runs_can_end: *legal_runs_can_end,
            warnings,
        }
    }

    fn caveats(&self) -> Vec<Caveat> {
        let k = self.minimized();
        let lower_end = self.is_at_lower_end().then(|| format!("At most (≤): that is the lower end of what was searched, and a smaller {k} may stabilize too.").into());
        let relapse = self.relapse().map(|relapse| Caveat {
            general: format!("Some {k} above the least fails again."),
            particular: Some(format!("{k} = {relapse}")),
        });
        let left = self.not_searched().map(|rest| Caveat {
            general: format!(
                "Some larger values of {k} were not searched, and may fail; `--every` decides them."
            ),
            particular: Some(format!("those are {rest}")),
        });
        [lower_end, relapse, left].into_iter().flatten().collect()
    }

    fn weight(&self) -> usize {
        self.failing_k().len()
    }
}

/// Rising values, such as "3..12, 15".
fn runs(values: &[i64]) -> String {
    let runs = values.chunk_by(|&one, &next| one.checked_add(1) == Some(next));
    ranges(runs.map(|run| (run[0], run.last().copied())))
}

/// Such as "3..12, 15, 20..".
fn ranges(ranges: impl Iterator<Item = (i64, Option<i64>)>) -> String {
    let each = ranges.map(|range| match range {
        (low, Some(high)) if low == high => low.to_string(),
        (low, Some(high)) => format!("{low}..{high}"),
        (low, None) => format!("{low}.."),
    });
    each.collect::<Vec<_>>().join(", ")
}
