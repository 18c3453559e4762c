//! The sentences around a table: its caption, and what a reader could otherwise take its figures for.

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_bounds::specialist::{PARAMETER, Published};
use selfstab_report::page::counted;
use selfstab_state::Fairness;

use super::layout::Layout;
use super::{Table, series};
use crate::answer::{Answer, FinePrint, Tabulated};
use crate::question::Ask;

impl Table {
    /// What is measured, and all that the cells have in common.
    pub(super) fn caption(&self) -> String {
        let graphs =
            self.common(|row| Some(format!(" {}", row.heading().network.as_ref()?.in_words())));
        let searches = || self.rows.iter().filter_map(|row| row.read().searched());
        let range = searches().map(|search| search.range).all_equal_value().ok().flatten();
        let (subject, range) = (
            self.ask.in_words(self.is_random()),
            range.map_or(String::new(), |range| format!(" in {range}")),
        );
        let params = self.parameters().into_iter();
        let mut parts =
            vec![format!("{}{}: {subject}{range}", self.algorithm, graphs.unwrap_or_default())];
        parts.extend(
            params.filter_map(|name| {
                Some(format!("{name} = {}", self.common(|row| row.param(name))?))
            }),
        );
        parts.extend(searches().take(1).flat_map(|search| search.tied));
        parts.extend(self.common(|row| Some(format!("{} demon", row.demon()))));
        parts.extend(
            self.common(|row| Some(row.fairness()).filter(|&fairness| fairness != Fairness::None))
                .map(series::in_words),
        );
        parts.extend(
            self.common(|row| Some(format!("{} atomicity", row.heading().unusual_atomicity()?))),
        );
        parts.extend(self.common(|row| row.heading().model.notion.sense()).map(str::to_owned));
        parts.join(", ")
    }

    /// What `part` gives, if that is the same for every row.
    fn common<T: PartialEq>(&self, part: impl Fn(&Answer) -> Option<T>) -> Option<T> {
        self.rows.iter().map(part).all_equal_value().ok()?
    }

    /// What goes with the figures wherever they are shown, in a picture too.
    pub(super) fn caveats(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let ranges = self
            .rows
            .iter()
            .filter_map(|row| row.read().searched())
            .map(|search| search.range)
            .collect_vec();
        if let (Ask::Least(k), false) = (&self.ask, ranges.iter().all_equal()) {
            let mut given = ranges.iter().flatten();
            let (first, last) = (given.clone().next(), given.next_back());
            notes.extend(first.zip(last).map(|(first, last)| format!("The values of {k} searched change from cell to cell: first {first}, last {last}.")));
        }
        let (mut caveats, mut warnings) = (IndexMap::new(), IndexMap::new());
        for row in &self.rows {
            for caveat in row.read().caveats() {
                caveats.entry(caveat.general).or_insert_with(|| {
                    caveat
                        .particular
                        .map(|particular| format!(" At {}, {particular}.", row.heading().label()))
                });
            }
            for warning in row.warnings() {
                warnings.entry(warning.message().to_owned()).or_insert((row, 0)).1 += 1;
            }
        }
        notes.extend(
            caveats.into_iter().map(|(general, first)| general + &first.unwrap_or_default()),
        );
        notes.extend(warnings.into_iter().map(|(message, (first, cells))| {
            format!(
                "Warning in {}, first at {}: {message}.",
                counted(cells, "cell"),
                first.heading().label()
            )
        }));
        let scope = self.rows.iter().find_map(|row| row.read().fine_print().scope);
        notes.extend(scope.map(
            |scope| match scope.starts_with(crate::answer::FinePrint::ALL_STARTS) {
                true => format!("Scope: {scope}."),
                false => format!("Each verdict covers only some starts. The first: {scope}."),
            },
        ));
        notes
    }

    /// The sentences below the table.
    pub(super) fn notes(&self) -> Vec<String> {
        let (mut notes, rows) = (self.caveats(), || self.rows.iter().map(Answer::read));
        if self.layout == Layout::default() && rows().any(|row| self.published(row).is_some()) {
            notes.push(format!(
                "Lower and upper are the {}'s bounds on the least {PARAMETER}.",
                Published::SOURCE
            ));
        }
        let legal_runs_can_end =
            Some(rows().any(|row| row.fine_print().legal_runs_can_end == Some(true)));
        let checked = rows().filter(|_| self.ask != Ask::Witness);
        notes.extend(
            checked
                .filter_map(|row| FinePrint { legal_runs_can_end, ..row.fine_print() }.checks())
                .take(1),
        );
        let skipped = rows().filter_map(Tabulated::skip_cause).collect_vec();
        notes.extend(skipped.first().map(|cause| {
            format!("Skipped: {}. The first: {cause}.", counted(skipped.len(), "cell"))
        }));
        let unfinished = self.rows.iter().filter(|row| !row.is_lower_bound());
        let unfinished =
            unfinished.filter_map(|row| Some((row.heading(), row.limit()?))).collect_vec();
        if let Some((heading, limit)) = unfinished.first() {
            let first = match limit {
                // This includes the cells that nothing has begun.
                Limit::Interrupted => format!("The first: {}", heading.label()),
                _ => format!("At {}, {limit}", heading.label()),
            };
            notes.push(format!(
                "Unfinished: {} of {}. {first}.",
                unfinished.len(),
                counted(self.rows.len(), "cell")
            ));
        }
        notes.extend(self.conjecture());
        notes.extend(self.guesses().iter().map(ToString::to_string));
        notes
    }
}
