//! The page that the benchmark writes: sections of tables, and last the figures that stand alone.

use std::fmt::Write;

use anyhow::{Result, ensure};

use super::tools::Timed;

#[derive(Clone, Default)]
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

    /// The sections so far.
    pub fn text(&self) -> String {
        let mut whole = self.clone();
        if !self.figures.is_empty() {
            whole
                .section("Other measurements", "A row that covers several runs shows the slowest.");
            whole.table("what | measured", &self.figures);
        }
        whole.body
    }
}

/// The one answer of the `runs` that finished.
pub fn agreed<'a>(runs: impl IntoIterator<Item = Option<&'a Timed>>, what: &str) -> Result<String> {
    let mut answers =
        Vec::from_iter(runs.into_iter().flatten().filter_map(|run| run.answer.clone()));
    answers.dedup();
    ensure!(answers.len() <= 1, "the answers on {what} differ: {answers:?}");
    Ok(answers.pop().unwrap_or_default())
}

/// How many times longer `slow` took than `fast`, or a bound on that if one was stopped.
pub fn faster(slow: &Timed, fast: &Timed) -> String {
    let ratio = rounded(slow.seconds / fast.seconds);
    match (slow.finished(), fast.finished()) {
        (Some(_), Some(_)) => ratio,
        (None, Some(_)) => format!("> {ratio}"),
        (Some(_), None) => format!("< {ratio}"),
        (None, None) => "–".into(),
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
