//! The columns of a table, filled from its rows.

use std::collections::HashMap;

use itertools::Itertools;
use selfstab_bounds::specialist::{PARAMETER, Published};
use selfstab_report::page::Cell;

use super::Table;
use super::conjecture::{Comparison, Expected};
use super::layout::Column;
use crate::answer::{
    Answer, ColumnKind, FinePrint, Heading, Readers, Role, Tabulated, Time, columns_of,
};
use crate::question::Ask;

impl Table {
    /// Every column that such a table can have, with its cells as `readers` are shown them.
    pub(super) fn columns(&self, readers: Readers) -> Vec<Column> {
        let question = |name: &str| ColumnKind::new(name).role(Role::Question);
        let mut kinds = vec![question("algorithm").fixed(), question("graph"), question("varying")];
        kinds.extend(self.parameters().into_iter().map(|name| {
            let is_answer = self.ask == Ask::Witness && name == PARAMETER;
            question(name).headed(name).fixed().role(if is_answer {
                Role::Answer
            } else {
                Role::Question
            })
        }));
        kinds.extend([
            question("demon").fixed(),
            question("fairness").fixed(),
            question("stabilization"),
            question("atomicity"),
        ]);
        let (asked, params) = (kinds.len(), 3..kinds.len() - 4);
        kinds.extend(columns_of(&self.ask, self.is_random()));

        let mut columns =
            kinds.into_iter().map(|kind| Column { kind, cells: Vec::new() }).collect_vec();
        for row in &self.rows {
            let cells = self.cells_of(row.read(), readers);
            // In a pivot, a figure stands without its verdict.
            let has_bounds = row.as_time().is_some_and(Time::has_bounds);
            let verdict = cells.get("verdict").filter(|_| {
                self.layout.pivot.is_some() && !has_bounds && row.read().stabilizes() != Some(true)
            });
            for (position, column) in columns.iter_mut().enumerate() {
                // A parameter may have the name of any other column.
                let cell = match verdict {
                    _ if params.contains(&position) => row.param(&column.name).into(),
                    Some(verdict) if position >= asked && column.role == Role::Answer => {
                        verdict.clone()
                    }
                    _ => cells.get(&column.name).cloned().into(),
                };
                column.cells.push(cell);
            }
        }
        columns.extend(self.conjecture_columns());
        columns
    }

    /// All that `row` has but its parameters, by the names of the columns.
    fn cells_of(&self, row: &dyn Tabulated, readers: Readers) -> HashMap<String, Cell> {
        let Heading { model, network, .. } = row.heading();
        let mut named = vec![
            ("algorithm", self.algorithm.as_str().into()),
            ("demon", model.demon.name().into()),
            ("fairness", model.notion.fairness.name().into()),
            ("stabilization", row.heading().unusual_sense().into()),
            ("atomicity", row.heading().unusual_atomicity().into()),
        ];
        named.extend(network.iter().flat_map(|network| network.cells()));
        named.extend(FinePrint::COLUMNS.into_iter().zip(row.fine_print().cells()));
        if let Some(Published { lower, upper }) = self.published(row) {
            named.extend([("paper_lower", lower.into()), ("paper_upper", upper.into())]);
        }
        let named = named.into_iter().map(|(name, cell)| (name.to_owned(), cell));
        let for_people = (readers == Readers::All).then(|| row.cells_for_people());
        named
            .chain(row.cells())
            .chain(row.worst_graphs(self.ask.units()))
            .chain(for_people.into_iter().flatten())
            .collect()
    }

    /// The published bounds for `row`, if the table is about what they bound.
    pub(super) fn published(&self, row: &dyn Tabulated) -> Option<Published> {
        self.ask.has_published_bounds().then(|| row.published())?
    }

    fn conjecture_columns(&self) -> Vec<Column> {
        let Some(conjecture) = &self.conjecture else { return Vec::new() };
        let cells = self.rows.iter().map(|row| {
            let Comparison { expected, agrees, .. } = conjecture.compare(row);
            let expected = expected.map(|expected| match expected {
                Expected::Number(value) => Cell::from(value),
                Expected::Truth(truth) => truth.into(),
            });
            (
                Cell::from(expected),
                Cell::from(agrees.map(|agrees| if agrees { "yes" } else { "no" })),
            )
        });
        let (expected, agrees) = cells.unzip();
        let column = |name: &str, cells| Column { kind: ColumnKind::new(name).fixed(), cells };
        vec![column("conjecture", expected), column("agrees", agrees)]
    }

    /// The names of the rows' parameters. A witness has a k where its blank cell has none.
    pub(super) fn parameters(&self) -> Vec<&str> {
        let fullest = self.rows.iter().max_by_key(|row| row.params().count());
        let names = fullest.into_iter().flat_map(Answer::params).map(|(name, _)| name);
        names.chain((self.ask == Ask::Witness).then_some(PARAMETER)).unique().collect()
    }

    pub(super) fn is_random(&self) -> bool {
        self.rows.iter().any(|row| row.read().is_random())
    }
}
