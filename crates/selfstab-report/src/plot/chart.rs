//! Numbers against a parameter: a panel for each measure, with any bounds and any conjecture.
//!
//! Bands and intervals hide each other, so series that have them get a panel each, on common axes.
//! A few series without them share one panel.

use super::axes::Axes;
use super::canvas::{Canvas, LEFT, LINE, Language, Mark, RIGHT, fitted, width_of};
use super::scale::Scale;
use super::series::{AT_LEAST, AT_MOST, BAND, DIFFERS, EXACT, Panel, Point, Series};

/// The space between two panels that stand side by side.
const GUTTER: f64 = 18.0;

/// A table's values, ready to draw.
#[derive(Default)]
pub struct Chart {
    /// The title above the picture.
    pub title: String,
    /// Notes below it on what the values cover, such as the scope of their starts.
    pub notes: Vec<String>,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// What the legend calls a point whose ends are equal.
    pub exact: &'static str,
    /// What it calls the band.
    pub band: String,
    /// What it calls the conjectured values.
    pub conjecture: String,
    /// Whether the horizontal axis is logarithmic. Its values must then be positive.
    pub log_x: bool,
    /// Whether the vertical axes are.
    pub log_y: bool,
    /// The measures, from the top down. Each has the same series.
    pub measures: Vec<Measured>,
}

/// One measure of a table.
pub struct Measured {
    /// The name of its vertical axis.
    pub y_label: String,
    /// The series, each of which is drawn as one line.
    pub series: Vec<Series>,
}

impl Chart {
    /// The picture, written in `language`.
    pub fn draw(&self, language: Language) -> String {
        let is_wide = |point: &Point| point.band.is_some() || point.low != point.high;
        let count = self.measures.iter().map(|measure| measure.series.len()).max().unwrap_or(0);
        let is_shared = count <= 1 || count <= EXACT.len() && !self.points().any(is_wide);
        let (columns, height) = match (is_shared, count, self.measures.len()) {
            (true, _, ..=1) => (1, 300.0),
            (true, ..) => (1, 160.0),
            (_, ..=4, ..=1) => (2, 200.0),
            (_, ..=4, _) => (2, 150.0),
            _ => (3, 150.0),
        };
        let mut canvas = Canvas::new(language);
        canvas.title(&self.title);
        canvas.legend("", &self.legend(is_shared && count > 1));

        let x = Scale::across(self.points().map(|point| point.x as f64), self.log_x);
        let scales = Vec::from_iter(self.measures.iter().map(|measure| {
            Scale::upward(measure.series.iter().flat_map(Series::heights), self.log_y)
        }));
        let labels = self
            .measures
            .iter()
            .zip(&scales)
            .flat_map(|(measure, &y)| Panel { series: &measure.series, x, y }.labels(height));
        let left = labels.map(|label| 36.0 + width_of(&label)).fold(LEFT, f64::max);
        let pitch = (RIGHT + GUTTER - left) / columns as f64;
        for (index, (measure, y)) in self.measures.iter().zip(scales).enumerate() {
            let panels: Vec<&[Series]> = match is_shared {
                true => vec![&measure.series],
                false => measure.series.chunks(1).collect(),
            };
            let whole = Panel { series: &measure.series, x, y };
            canvas.take(if index > 0 { 36.0 } else { 8.0 });
            let top = canvas.bottom;
            for (row, panels) in panels.chunks(columns).enumerate() {
                canvas.take(if row > 0 { 28.0 } else { 0.0 });
                let heading = canvas.take(if is_shared { 0.0 } else { LINE + 4.0 }) + 12.0;
                let lanes = whole.lanes();
                let first = canvas.take(lanes.height(height));
                for (column, series) in panels.iter().enumerate() {
                    let (corner, size) =
                        ((left + column as f64 * pitch, first), (pitch - GUTTER, height));
                    Panel { series, x, y }.draw(&mut canvas, &lanes, corner, size, column == 0);
                    if !is_shared {
                        canvas.text(
                            &fitted(&series[0].label, size.0),
                            (corner.0, heading),
                            "start",
                        );
                    }
                }
            }
            let block = Axes::of_grid((left, top), (RIGHT - left, canvas.bottom - top), 1, 1);
            block.name_y(&mut canvas, &on_scale(&measure.y_label, self.log_y));
        }
        let foot = Axes::of_grid((left, canvas.bottom), (RIGHT - left, 0.0), 1, 1);
        foot.name_x(&mut canvas, &on_scale(&self.x_label, self.log_x));
        canvas.footnotes(&self.notes);
        canvas.finish()
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.measures.iter().flat_map(|measure| &measure.series).flat_map(|series| &series.points)
    }

    /// Series that share a panel are named here. The title says what a single one is about.
    fn legend(&self, names_series: bool) -> Vec<(bool, Mark, &str)> {
        let has = |property: fn(&Point) -> bool| self.points().any(property);
        let series = self.measures.iter().take(1).flat_map(|measure| &measure.series);
        let named = series.zip(EXACT).map(|(series, mark)| (names_series, mark, &*series.label));
        let kinds = [
            (!names_series && has(|point| point.exact().is_some()), EXACT[0], self.exact),
            (has(|point| point.exact().is_none() && point.low.is_some()), AT_LEAST, "at least"),
            (has(|point| point.exact().is_none() && point.high.is_some()), AT_MOST, "at most"),
            (has(|point| point.band.is_some()), Mark::swatch(BAND), &self.band),
            (has(|point| point.conjectured.is_some()), Mark::DASHES, &self.conjecture),
            (has(|point| point.differs), DIFFERS, "differs from the conjecture"),
        ];
        named.chain(kinds).collect()
    }
}

fn on_scale(name: &str, is_log: bool) -> String {
    if is_log { format!("{name} (log scale)") } else { name.to_owned() }
}
