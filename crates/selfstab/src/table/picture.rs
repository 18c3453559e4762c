//! A table as a picture: its measure against one parameter, with a series for each of the rest.

use selfstab_bounds::specialist::{PARAMETER, Published};
use selfstab_report::plot::{Chart, Point, Series, Verdicts};

use super::Table;
use crate::answer::{Tabulated, Value};
use crate::question::Quantity;

/// An interval of less than this relative width is hidden by the mark on it.
const NARROW: f64 = 1e-3;

impl Table {
    /// The table as an SVG picture: the least k, the worst time or the witness's k against the
    /// first parameter that varies, with any published bounds as a band; or a grid of verdicts.
    pub fn to_svg(&self) -> String {
        let drawn = self.ask.drawn(self.is_random());
        let axis = self.axis(if drawn.is_none() { PARAMETER } else { "" });
        let (title, x_label, series) = (self.caption(), axis.to_owned(), self.series(axis));
        let Some((quantity, y_label)) = drawn else {
            let cells = series.iter().flat_map(|series| {
                series
                    .rows
                    .iter()
                    .map(|&(x, row)| (x, series.label.clone(), row.read().stabilizes()))
            });
            return Verdicts { title, x_label, y_label: String::new(), cells: cells.collect() }
                .to_svg();
        };
        let series = series.into_iter().map(|series| Series {
            points: series
                .rows
                .iter()
                .map(|&(x, row)| point(x, row.read(), quantity, self.published(row.read())))
                .collect(),
            label: series.label,
        });
        let (notes, series) = (self.caveats(), series.collect());
        let exact = if self.is_random() { "proved to within the mark" } else { "exact" };
        let band = format!("bounds of the {}", Published::SOURCE);
        Chart { title, notes, x_label, y_label, exact, band, series }.to_svg()
    }
}

fn point(x: i64, row: &dyn Tabulated, quantity: Quantity, published: Option<Published>) -> Point {
    let [low, high] = match row.value(quantity) {
        Some(Value::Between { low, high, .. }) if high - low < NARROW * high => [Some(low); 2],
        value => value.map_or([None; 2], |value| value.ends()),
    };
    Point { x, low, high, band: published.map(|bounds| (bounds.lower as f64, bounds.upper as f64)) }
}
