//! Which of a table's columns are shown, and how they are arranged.

use std::collections::HashMap;
use std::ops::Deref;

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_report::page::{Cell, Grid};
use serde::{Deserialize, Serialize};

use crate::answer::{ColumnKind, Role};

/// What the user has asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Layout {
    /// The column whose values become columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pivot: Option<String>,
    /// The only columns to show, if there are any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
}

/// What the user has asked of the picture.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Style {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub log: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub log_x: bool,
}

impl Style {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone)]
pub(super) struct Column {
    pub kind: ColumnKind,
    pub cells: Vec<Cell>,
}

impl Deref for Column {
    type Target = ColumnKind;

    fn deref(&self) -> &ColumnKind {
        &self.kind
    }
}

impl Column {
    pub fn is_called(&self, name: &str) -> bool {
        [&self.name, &self.heading].iter().any(|own| *own == name.trim())
    }

    pub fn is_empty(&self) -> bool {
        self.cells.iter().all(|cell| *cell == Cell::Empty)
    }

    /// What every row has here, if they agree.
    pub fn constant(&self) -> Option<&str> {
        self.cells.iter().all_equal_value().ok().map(Cell::text)
    }

    /// Whether rows that agree in the columns `given` agree in this one.
    fn follows_from(&self, given: &[&Self]) -> bool {
        let mut seen = HashMap::new();
        let mut rows = self.cells.iter().enumerate();
        rows.all(|(row, cell)| *seen.entry(key(given, row)).or_insert(cell) == cell)
    }
}

fn key<'a>(columns: &[&'a Column], row: usize) -> Vec<&'a str> {
    columns.iter().map(|column| column.cells[row].text()).collect()
}

pub(super) fn plain(columns: &[Column]) -> Grid {
    let mut grid = Grid::new(columns.iter().map(|column| &column.heading));
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        grid.push(columns.iter().map(|column| column.cells[row].clone()));
    }
    grid
}

/// The columns that name a row, and then the others once for each value of `pivot`. A parameter
/// that changes with the pivot, as in `k = n + l`, is among those others.
pub(super) fn pivoted(pivot: &Column, columns: &[Column]) -> Grid {
    let (mut naming, mut spread) = (Vec::new(), Vec::new());
    for column in columns {
        let with_pivot = [&naming[..], &[pivot]].concat();
        let names_rows = column.follows_from(&naming) || !column.follows_from(&with_pivot);
        if column.role == Role::Question && names_rows { &mut naming } else { &mut spread }
            .push(column);
    }
    let values = pivot.cells.iter().map(Cell::text).unique();
    let values = values.sorted_by_key(|value| value.parse::<i64>().ok()).collect_vec();
    let heading = |(value, column): (&&str, &&Column)| {
        let is_number = value.parse::<i64>().is_ok();
        let value =
            if is_number { format!("{} = {value}", pivot.heading) } else { value.to_string() };
        if spread.len() == 1 { value } else { format!("{value}: {}", column.heading) }
    };
    let across = || values.iter().cartesian_product(&spread);
    let mut grid =
        Grid::new(naming.iter().map(|column| column.heading.clone()).chain(across().map(heading)));

    let mut groups = IndexMap::<_, Vec<usize>>::new();
    (0..pivot.cells.len()).for_each(|row| groups.entry(key(&naming, row)).or_default().push(row));
    for rows in groups.values() {
        let row_of: HashMap<_, _> =
            rows.iter().map(|&row| (pivot.cells[row].text(), row)).collect();
        let names = naming.iter().map(|column| column.cells[rows[0]].clone());
        grid.push(names.chain(
            across().map(|(value, it)| row_of.get(value).map(|&row| it.cells[row].clone()).into()),
        ));
    }
    grid
}
