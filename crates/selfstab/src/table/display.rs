//! A table as people and spreadsheets read it.
//!
//! CSV has the columns of its measure, and after them those that this table has something for. The
//! formats for people say once what all rows share, and leave out the columns that are empty.

use itertools::Itertools;
use selfstab_base::{Error, Fail, unknown};
use selfstab_report::Format;
use selfstab_report::page::{Cell, Page};

use super::Table;
use super::layout::{self, Column};
use crate::answer::{Readers, Role};

impl Table {
    pub(super) fn page(&self, format: Format) -> Page {
        let is_csv = format == Format::Csv;
        let readers =
            if is_csv && self.layout.pivot.is_none() { Readers::Programs } else { Readers::All };
        let all = self.columns(readers);
        let find = |name: &String| all.iter().find(|column| column.is_called(name));
        let pivot = self.layout.pivot.as_ref().and_then(find);
        let is_shown = |column: &&Column| match readers {
            Readers::Programs => column.is_fixed || !column.is_empty(),
            Readers::All => {
                column.readers == Readers::All
                    && (!column.is_empty() || self.rows.is_empty() && column.is_fixed)
            }
        };
        let (mut columns, mut shared) = (all.iter().filter(is_shown).collect_vec(), Vec::new());
        if !self.layout.columns.is_empty() {
            let mut chosen = self.layout.columns.iter().filter_map(find).collect_vec();
            let is_chosen = |name: &String| chosen.iter().any(|column| column.name == *name);
            let is_needed = |column: &&&Column| {
                column.qualifies.as_ref().is_some_and(is_chosen) && !is_chosen(&column.name)
            };
            chosen.extend(columns.iter().filter(is_needed).collect_vec());
            // Without the columns that name its rows, a pivot would put several cells in one place.
            columns.retain(|column| {
                pivot.is_some() && column.role == Role::Question && column.constant().is_none()
            });
            columns.retain(|column| chosen.iter().all(|other| other.name != column.name));
            columns.extend(chosen);
        } else {
            columns.retain(|column| pivot.is_none() || column.role != Role::Detail);
            if !is_csv && !self.rows.is_empty() {
                let is_shared = |column: &mut &Column| {
                    column.role != Role::Answer && column.constant().is_some()
                };
                shared.extend(
                    columns.extract_if(.., |column| self.rows.len() > 1 && is_shared(column)),
                );
                // The caption has these, however few the rows are.
                columns.retain(|column| {
                    !["algorithm", "fairness", "stabilization", "atomicity"]
                        .contains(&&*column.name)
                        || column.constant().is_none()
                });
            }
        }
        columns.retain(|column| pivot.is_none_or(|pivot| pivot.name != column.name));
        let headed = |column: &Column| match is_csv {
            true => Column {
                kind: column.kind.clone().headed(&column.name),
                cells: column.cells.clone(),
            },
            false => column.clone(),
        };
        let columns = columns.into_iter().map(headed).collect_vec();
        let grid =
            pivot.map_or_else(|| layout::plain(&columns), |pivot| layout::pivoted(pivot, &columns));
        let shared = shared.iter().filter(|column| column.role == Role::Detail);
        let shared = shared
            .map(|column| format!("{}: {}", column.heading, column.cells[0].text()))
            .join("; ");
        let shared = (!shared.is_empty()).then(|| format!("In every row, {shared}."));
        // A pivot has no room for each cell's fine print, so its CSV has that of all cells together.
        let gathered =
            ["scope", "warnings"].into_iter().filter(|_| pivot.is_some()).filter_map(|name| {
                let texts =
                    all.iter().rfind(|column| column.name == name)?.cells.iter().map(Cell::text);
                let text = texts.filter(|text| !text.is_empty()).unique().join("; ");
                (!text.is_empty()).then(|| (name, text.into()))
            });
        Page::default()
            .line(self.caption())
            .grid(grid)
            .lines(shared)
            .lines(self.notes())
            .csv_columns(gathered)
    }

    /// Refuses a layout that names a column which such a table does not have.
    pub(super) fn check_layout(&self) -> Result<(), Error> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let all = self.columns(Readers::All);
        let find = |name: &str| {
            let known = all.iter().map(|column| column.name.as_str()).unique();
            all.iter()
                .find(|column| column.is_called(name))
                .ok_or_else(|| unknown("column", name, known))
        };
        self.layout.columns.iter().try_for_each(|name| find(name).map(drop))?;
        match self.layout.pivot.as_deref().map(find).transpose()? {
            Some(column) if column.role != Role::Question => Err(Error::input(format!(
                "`{}` is an answer; a pivot is a parameter, `demon` or `fairness`",
                column.name
            ))),
            _ => Ok(()),
        }
    }
}
