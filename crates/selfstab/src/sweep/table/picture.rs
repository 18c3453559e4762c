//! A table as a picture: its measure against one parameter, with a series for each of the rest.

use crate::query::Verdict;
use selfstab_report::plot::{Chart, Point, Series, Verdicts};

use super::{Measure, Row, Table};

/// An interval of less than this relative width is hidden by the mark on it.
const NARROW: f64 = 1e-3;

impl Table {
    /// The table as an SVG picture: the least k, the worst time or the witness's k against the
    /// first parameter that varies, with the report's bounds as a band; or a grid of verdicts.
    pub fn to_svg(&self) -> String {
        let axis = self.axis(if self.measure == Measure::Verdict { "k" } else { "" });
        let (title, x_label, series) = (self.caption(), axis.to_owned(), self.series(axis));
        let y_label = match self.measure {
            Measure::Verdict => {
                let decided = |row: &Row| row.verdict().filter(|&it| it != Verdict::Undecided);
                let cells = series.iter().flat_map(|series| {
                    let stabilizes = |row| decided(row).map(|it| it == Verdict::Stabilizes);
                    series
                        .rows
                        .iter()
                        .map(move |&(x, row)| (x, series.label.clone(), stabilizes(row)))
                });
                let (y_label, cells) = (String::new(), cells.collect());
                return Verdicts { title, x_label, y_label, cells }.to_svg();
            }
            Measure::Time if self.is_random() => format!("worst expected {}", self.units[0]),
            Measure::Time => format!("worst {}", self.units[0]),
            Measure::Witness => "bounds on the k from which all stabilize".to_owned(),
            Measure::MinK => self.subject(),
        };
        let series = series.into_iter().map(|series| Series {
            points: series.rows.iter().map(|&(x, row)| self.point(x, row)).collect(),
            label: series.label,
        });
        let (notes, series) = (self.caveats(), series.collect());
        let exact = if self.is_random() { "proved to within the mark" } else { "exact" };
        Chart { title, notes, x_label, y_label, exact, series }.to_svg()
    }

    fn point(&self, x: i64, row: &Row) -> Point {
        if let (Row::Time(result), None) = (row, self.figure(row)) {
            let ends = result
                .expected(self.units[0])
                .filter(|it| !it.is_unbounded())
                .map(|it| (it.low(), it.high()));
            let (low, high) = ends
                .map(|(low, high)| (low, if high - low < NARROW * high { low } else { high }))
                .unzip();
            return Point { x, low, high, band: None };
        }
        let (low, high) = match (row, self.figure(row)) {
            (Row::MinK(result), _) => {
                (result.at_least().filter(|_| !result.is_at_lower_end()), result.at_most())
            }
            (Row::Check(_), Some(k)) => {
                let bound = row.question().ring().and_then(selfstab_bounds::proved_bound);
                (k.checked_add(1), bound.map(|it| it as i64))
            }
            (_, figure) => (figure, figure),
        };
        let [low, high] = [low, high].map(|end| end.map(|it| it as f64));
        Point { x, low, high, band: self.bounds(row).map(|(low, high)| (low as f64, high as f64)) }
    }
}
