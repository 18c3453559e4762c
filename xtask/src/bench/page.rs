//! The page that the benchmark writes: sections of tables, and last the figures that stand alone.

use std::fmt::Write;

use super::tools::Timed;

#[derive(Default)]
pub struct Page {
    body: String,
    figures: Vec<Vec<String>>,
}

impl Page {
    pub fn section(&mut self, title: &str, text: &str) {
        _ = write!(self.body, "\n## {title}\n\n{text}\n");
    }

    pub fn paragraph(&mut self, text: &str) {
        _ = write!(self.body, "\n{text}\n");
    }

    pub fn table(&mut self, header: &str, rows: &[Vec<String>]) {
        _ = write!(self.body, "\n{}", crate::markdown::table(header.split(" | "), rows));
    }

    /// Records a single figure, which is missing if a run was stopped or left out.
    pub fn figure(&mut self, what: &str, figure: Option<f64>, unit: &str) {
        let measured = figure.map_or("no figure".to_owned(), |it| format!("{}{unit}", rounded(it)));
        self.figures.push(vec![what.to_owned(), measured]);
    }

    pub fn finish(mut self) -> String {
        let figures = std::mem::take(&mut self.figures);
        self.section("Other measurements", "A row that covers several runs shows the slowest.");
        self.table("what | measured", &figures);
        self.body
    }
}

/// How many times longer `slow` took than `fast`, if both finished.
pub fn ratio(slow: Option<&Timed>, fast: &Timed) -> Option<f64> {
    Some(slow?.finished()? / fast.finished()?)
}

pub fn cell(timed: Option<&Timed>) -> String {
    timed.map_or("–".to_owned(), Timed::to_string)
}

/// To two significant digits, or to a whole number.
pub fn rounded(figure: f64) -> String {
    let decimals = (1.0 - figure.abs().max(1e-4).log10().floor()).max(0.0);
    format!("{figure:.*}", decimals as usize)
}
