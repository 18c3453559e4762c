//! The least k in words and as a row of a table, beside the report's bounds.

use selfstab_report::Format;
use selfstab_report::page::{Cell, Grid, Page};

use super::{MinK, MinKStatus};

impl MinK {
    /// The names of the columns that [`Self::summary`] fills. Those after the first
    /// [`Self::FIXED_COLUMNS`] are shown only where they hold something.
    pub(crate) const COLUMNS: [&str; 15] = [
        "status",
        "min_k",
        "stable_from",
        "at_least",
        "at_most",
        "paper_lower",
        "paper_upper",
        "comparison",
        "searched",
        "tied",
        "at_lower_end",
        "not_searched",
        "holds_from",
        "failing",
        "larger_failing",
    ];
    pub(crate) const FIXED_COLUMNS: usize = 8;

    /// The answer, as the last columns of a row.
    pub(crate) fn summary(&self) -> [Cell; 15] {
        let (lower, upper) = self.paper_bounds().unzip();
        let unless_empty = |text: String| Cell::from(Some(text).filter(|it| !it.is_empty()));
        [
            self.status().name().into(),
            self.min_k().into(),
            self.stable_from().into(),
            self.at_least().into(),
            self.at_most().into(),
            lower.into(),
            upper.into(),
            self.comparison().into(),
            self.given_range().into(),
            unless_empty(self.tied().join(", ")),
            self.given_range().and(self.min_k()).map(|_| self.is_at_lower_end()).into(),
            self.not_searched().into(),
            self.holds_from().into(),
            self.record.holds_from.map_or(Cell::Empty, |_| unless_empty(runs(self.failing_k()))),
            unless_empty(runs(self.larger_failing())),
        ]
    }

    /// The values searched, unless they are all those of a ring for which the report has any.
    pub(crate) fn given_range(&self) -> Option<String> {
        let searched = &self.record.searched;
        (!matches!(searched[..], [(_, None)])).then(|| ranges(searched.iter().copied()))
    }

    /// Such as "l = k-7", for each parameter that follows the one minimized.
    pub(crate) fn tied(&self) -> Vec<String> {
        self.record.tied.iter().map(|(name, text)| format!("{name} = {text}")).collect()
    }

    /// The values above the least that were given, and of which nothing is known.
    pub(crate) fn not_searched(&self) -> Option<String> {
        let is_open = self.stable_from().is_none() && self.record.holds_from.is_none();
        let least = self.min_k().filter(|_| is_open)?;
        let next = self.decided_to().unwrap_or(least).checked_add(1)?;
        let above = self.record.searched.iter().filter(|it| it.1.is_none_or(|high| next <= high));
        Some(ranges(above.map(|&(low, high)| (low.max(next), high)))).filter(|it| !it.is_empty())
    }

    /// Whether it comes from a release that stopped at the least value, and left larger ones.
    pub(crate) fn stops_at_the_least(&self) -> bool {
        self.decided_to().is_none() && self.not_searched().is_some()
    }

    /// The values above the least that were found to fail.
    pub(crate) fn larger_failing(&self) -> &[i64] {
        let least = self.min_k().unwrap_or(i64::MAX);
        &self.failing_k()[self.failing_k().partition_point(|&value| value < least)..]
    }

    /// Such as "4 fails", if a value above the least does.
    pub(crate) fn relapse(&self) -> Option<String> {
        match self.larger_failing() {
            [] => None,
            [only] => Some(format!("{only} fails")),
            several => Some(format!("{} fail", runs(several))),
        }
    }

    /// The least value, or what is known of it, for people.
    pub(crate) fn least_in_words(&self) -> Cell {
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
    pub(crate) fn marked(&self, value: Option<i64>) -> Cell {
        match value {
            Some(least) if self.is_at_lower_end() && value == self.min_k() => {
                Cell::Number(format!("≤ {least}"))
            }
            other => other.into(),
        }
    }

    /// Where the exact value lies against the report's bounds, which are on `stable_from`. There
    /// is nothing to say unless the k just below it was found to fail, or is l.
    pub(crate) fn comparison(&self) -> Option<&'static str> {
        let (lower, upper) = self.paper_bounds()?;
        let exact = self.stable_from().or(self.min_k())?;
        let below = exact.checked_sub(1)?;
        let is_l = self.param("l") == Some(below) || self.record.searched == [(exact, None)];
        if !self.failing_k().contains(&below) && !is_l {
            return None;
        }
        Some(match exact {
            _ if exact < lower => "below the lower bound",
            _ if exact > upper => "above the upper bound",
            _ if lower == upper => "meets both bounds",
            _ if exact == lower => "meets the lower bound",
            _ if exact == upper => "meets the upper bound",
            _ => "between the bounds",
        })
    }

    pub(super) fn page(&self, format: Format) -> Page {
        let (k, failing) = (self.minimized(), runs(self.failing_k()));
        let lower_end = format!(
            "That is at the lower end of what was searched: a smaller {k} may stabilize too."
        );
        let page =
            Page::default()
                .line(format!("{}: {}", self.question().describe(), self.answer()))
                .lines(self.tied().iter().map(|tied| format!("With {tied}.")))
                .lines(self.question().graph_lines())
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
                let columns = Self::COLUMNS.into_iter().zip(self.summary()).enumerate();
                let is_shown = |(at, (_, cell)): &(usize, (_, Cell))| {
                    *at < Self::FIXED_COLUMNS || *cell != Cell::Empty
                };
                columns.filter(is_shown).map(|(_, column)| column).collect()
            }
            _ => vec![
                ("least value", self.least_in_words()),
                ("stable from", self.marked(self.stable_from())),
            ],
        };
        let mut row = self.question().row(answer);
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
        let comparison = self.comparison().map_or(String::new(), |it| format!(" ({it})"));
        Some(format!("The 1993 report: at least {lower}, at most {upper}{comparison}."))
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
