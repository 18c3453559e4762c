//! A table as a picture: each measure against one parameter, with a series for each of the rest.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_bounds::specialist::{PARAMETER, Published};
use selfstab_report::plot::{Chart, Language, Measured, Point, Series, Verdict, Verdicts};

use super::Table;
use super::conjecture::{Conjecture, Expected};
use super::layout::Style;
use crate::answer::{Answer, MinK, Value};
use crate::question::Quantity;

/// An interval of less than this relative width is hidden by the mark on it.
const NARROW: f64 = 1e-3;

impl Table {
    /// The table as an SVG picture: each measure against the first parameter that varies, with the cells
    /// that fail, any published bounds and the conjecture; or a grid of verdicts.
    pub fn to_svg(&self) -> String {
        self.draw(Language::Svg)
    }

    /// The same picture in TikZ, for a document that has `\usepackage{tikz}`.
    pub fn to_tikz(&self) -> String {
        self.draw(Language::Tikz)
    }

    /// Refuses a logarithmic axis that the picture could not have.
    pub(super) fn check_style(&self) -> Result<(), Error> {
        let (Style { log, log_x, .. }, axis) = (self.style.clone(), self.plotted_axis());
        let least = self.rows.iter().filter_map(|row| row.param(axis)).min();
        let cause = match least {
            _ if (log || log_x) && self.ask.drawn(false).is_empty() => {
                "verdicts are drawn as a grid, which has no logarithmic axis".to_owned()
            }
            Some(least @ ..=0) if log_x => {
                format!("a logarithmic axis has no place for {axis} = {least}")
            }
            _ => return Ok(()),
        };
        Err(Error::input(cause))
    }

    /// The parameter on the horizontal axis. That is what the graphs are sorted by, if they are.
    fn plotted_axis(&self) -> &str {
        let by = self.rows.first().and_then(|row| row.heading().shape().metrics().first().copied());
        let usual = if self.ask.drawn(false).is_empty() { PARAMETER } else { "" };
        self.axis(by.map_or(usual, |metric| metric.name()))
    }

    fn draw(&self, language: Language) -> String {
        let (axis, plain) = (self.plotted_axis(), self.without_paths());
        let title = self.style.title.clone().unwrap_or_else(|| plain(&self.caption()));
        let notes = self.caveats().iter().map(|note| plain(note)).collect();
        let (x_label, series) = (axis.to_owned(), self.series(axis));
        let conjecture = self.conjecture.iter().map(Conjecture::in_a_legend).collect();
        let drawn = self.ask.drawn(self.is_random());
        if drawn.is_empty() {
            let cells = series.iter().flat_map(|series| {
                series.rows.iter().map(|&(x, row)| self.verdict(x, plain(&series.label), row))
            });
            return Verdicts { title, notes, x_label, conjecture, cells: cells.collect() }
                .draw(language);
        }
        let has_value = |quantity| self.rows.iter().any(|row| row.read().value(quantity).is_some());
        let drawn = drawn
            .into_iter()
            .filter(|&(quantity, _)| quantity != Quantity::Within || has_value(quantity));
        let measures = drawn.map(|(quantity, y_label)| {
            let series = series.iter().map(|series| Series {
                label: plain(&series.label),
                points: series.rows.iter().map(|&(x, row)| self.point(x, row, quantity)).collect(),
            });
            Measured { y_label, series: series.collect() }
        });
        let exact = if self.is_random() { "proved to within the mark" } else { "exact" };
        let band = format!("bounds of the {}", Published::SOURCE);
        let (Style { log: log_y, log_x, .. }, measures) = (self.style.clone(), measures.collect());
        Chart { title, notes, x_label, exact, band, conjecture, log_x, log_y, measures }
            .draw(language)
    }

    /// What names each file in a text by its stem alone. Files that have the same stem keep their paths.
    fn without_paths(&self) -> impl Fn(&str) -> String {
        let networks = self.rows.iter().filter_map(|row| row.heading().network.as_deref());
        let graphs =
            networks.filter(|network| network.is_file()).map(|network| &*network.graph_name);
        let paths =
            graphs.chain([&*self.algorithm]).unique().sorted_by_key(|path| Reverse(path.len()));
        let stem = |path| Some((path, Path::new(path).file_stem()?.to_str()?));
        let is_path = |path: &&str| {
            path.contains(std::path::is_separator)
                || path.ends_with(".stab")
                || *path != self.algorithm
        };
        let stems = paths.filter(is_path).filter_map(stem).collect_vec();
        let counts = stems
            .iter()
            .filter(|(path, _)| *path != self.algorithm)
            .map(|&(_, stem)| stem)
            .counts();
        move |text| {
            let distinct =
                stems.iter().filter(|(_, stem)| counts.get(stem).is_none_or(|&count| count < 2));
            distinct.fold(text.to_owned(), |text, (path, stem)| text.replace(path, stem))
        }
    }

    fn verdict(&self, x: i64, row_name: String, row: &Answer) -> Verdict {
        let comparison = self.conjecture.as_ref().map(|conjecture| conjecture.compare(row));
        let is_conjectured = match comparison.and_then(|comparison| comparison.expected) {
            Some(Expected::Truth(truth)) => truth,
            Some(Expected::Number(from)) => row.param(PARAMETER).is_some_and(|k| k >= from),
            None => false,
        };
        let differs = comparison.is_some_and(|comparison| comparison.agrees == Some(false));
        Verdict { x, row: row_name, stabilizes: row.read().stabilizes(), is_conjectured, differs }
    }

    fn point(&self, x: i64, row: &Answer, quantity: Quantity) -> Point {
        let value = row.read().value(quantity);
        let [low, high] = match &value {
            &Some(Value::Between { low, high, .. }) if high - low <= NARROW * high => {
                [Some(low); 2]
            }
            value => value.as_ref().map_or([None; 2], Value::ends),
        };
        let relapses =
            |least: &MinK| least.min_k().is_some_and(|k| least.failing_k().last() > Some(&k));
        let remark = match row.as_min_k() {
            Some(least) if relapses(least) => Some("more fail"),
            Some(_) if row.stabilizes() == Some(false) => Some("all fail"),
            _ if value == Some(Value::UNBOUNDED) => Some("unbounded"),
            _ if low.or(high).is_some() => None,
            _ if row.stabilizes() == Some(false) => Some("fails"),
            _ => Some("undecided"),
        };
        let conjecture = self.conjecture.as_ref();
        let published = self.published(row.read());
        Point {
            x,
            low,
            high,
            band: published.map(|bounds| (bounds.lower as f64, bounds.upper as f64)),
            remark,
            conjectured: conjecture.and_then(|own| own.curve(row, quantity, self.is_random())),
            differs: conjecture.is_some_and(|own| own.differs_in(row, quantity, self.is_random())),
        }
    }
}
