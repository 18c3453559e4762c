//! A table, and how it is written as text, Markdown and CSV.

use std::iter::{once, repeat, repeat_n};

use unicode_width::UnicodeWidthStr;

use super::{Cell, markdown};

/// A table. Invariant: every row is as long as the header, and no cell has a control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The header and then each row on a line, with tabs between cells. A trace can have millions
    /// of cells, and so they take a few bytes each.
    lines: String,
    /// For each column, whether it has numbers, and so is set flush right.
    pub(super) flush_right: Vec<bool>,
}

impl Grid {
    /// A table with these headings, and no rows yet.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header: Vec<Cell> = header.into_iter().map(|it| Cell::Text(it.into())).collect();
        let mut grid = Self { lines: String::new(), flush_right: vec![false; header.len()] };
        grid.push(header);
        grid
    }

    /// The table of one row, from its headings and cells.
    pub fn of_row(row: Vec<(String, Cell)>) -> Self {
        let (header, cells): (Vec<_>, Vec<_>) = row.into_iter().unzip();
        let mut grid = Self::new(header);
        grid.push(cells);
        grid
    }

    /// Adds a row; cells that it lacks are empty.
    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let padded = row.into_iter().chain(repeat(Cell::Empty));
        for (column, (has_number, cell)) in self.flush_right.iter_mut().zip(padded).enumerate() {
            *has_number |= matches!(cell, Cell::Number(_));
            self.lines.extend((column > 0).then_some('\t'));
            self.lines.extend(cell.text().chars().map(|it| if it.is_control() { ' ' } else { it }));
        }
        self.lines.push('\n');
    }

    /// The header, and then each row.
    pub(super) fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.lines.lines().map(|line| line.split('\t'))
    }

    /// The [rows](Self::rows), escaped for Markdown and padded so that the columns line up.
    fn aligned(&self) -> impl Iterator<Item = Vec<String>> {
        let mut widths = vec![3; self.flush_right.len()];
        for row in self.rows() {
            widths
                .iter_mut()
                .zip(row)
                .for_each(|(most, cell)| *most = markdown(cell).width().max(*most));
        }
        self.rows().map(move |row| {
            let cells = row.map(markdown).zip(&widths).zip(&self.flush_right);
            let padded = cells.map(|((mut cell, width), &is_right)| {
                let padding = " ".repeat(width - cell.width());
                cell.insert_str(if is_right { 0 } else { cell.len() }, &padding);
                cell
            });
            padded.collect()
        })
    }

    /// It makes no text for each cell, since a trace can have millions.
    pub(super) fn write_text(&self, out: &mut String) {
        let width = |cell: &str| if cell.is_ascii() { cell.len() } else { cell.width() };
        let mut widths = vec![0; self.flush_right.len()];
        for row in self.rows() {
            widths.iter_mut().zip(row).for_each(|(most, cell)| *most = width(cell).max(*most));
        }
        let mut line = String::new();
        for row in self.rows() {
            line.clear();
            for ((cell, most), &is_right) in row.zip(&widths).zip(&self.flush_right) {
                let padding = most - width(cell);
                let before = if is_right { padding } else { 0 };
                line.extend(repeat_n(' ', before));
                line.push_str(cell);
                line.extend(repeat_n(' ', padding - before + 2));
            }
            out.extend([line.trim_end(), "\n"]);
        }
    }

    pub(super) fn write_markdown(&self, out: &mut String) {
        let mut rows = self.aligned();
        let header = rows.next().unwrap_or_default();
        let rule = header.iter().zip(&self.flush_right).map(|(heading, &is_right)| {
            "-".repeat(heading.width() - 1) + if is_right { ":" } else { "-" }
        });
        let rule = rule.collect();
        let rows = once(header).chain([rule]).chain(rows);
        rows.for_each(|row| out.extend(["| ", &row.join(" | "), " |\n"]));
    }

    /// The table, with `further` columns that have one value for all rows.
    pub(super) fn csv(&self, further: &[(&str, Cell)]) -> String {
        let mut writer = csv::Writer::from_writer(Vec::with_capacity(self.lines.len()));
        for (number, row) in self.rows().enumerate() {
            let further =
                further.iter().map(|(name, cell)| if number == 0 { name } else { cell.text() });
            let row = row.chain(further);
            writer.write_record(row.map(disarmed)).expect("rows are as long as the header");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("the cells are text")
    }
}

/// `text`, in a form that no spreadsheet takes for a formula.
fn disarmed(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<i128>().is_err() { format!("'{text}") } else { text.to_owned() }
}
