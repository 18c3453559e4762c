//! A number against a parameter, with published bounds as a band.
//!
//! Bands and intervals hide each other, so series that have them get a panel each, on common axes.
//! A few series without them share one panel. A line joins exact values only.

use super::axes::Axes;
use super::canvas::{
    ACCENT, At, Canvas, Colour, DISC, FAINT, LABEL, LEFT, LINE, Mark, PAPER, RIGHT, Shape, fitted,
    text, width_of,
};

/// A band, and its edges: light enough for a figure to cross them.
const BAND: Colour = [203, 219, 235];
const EDGE: Colour = [165, 187, 210];

const SQUARE: Shape = &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)];
const DIAMOND: Shape = &[(0.0, -1.2), (1.2, 0.0), (0.0, 1.2), (-1.2, 0.0)];
const AT_LEAST: Mark = Mark(&[(0.0, -1.2), (1.1, 0.8), (-1.1, 0.8)], PAPER, ACCENT);
const AT_MOST: Mark = Mark(&[(0.0, 1.2), (1.1, -0.8), (-1.1, -0.8)], PAPER, ACCENT);

/// The marks of exact values, for each series that shares a panel.
const EXACT: [Mark; 6] = [
    Mark(DISC, ACCENT, ACCENT),
    Mark(SQUARE, PAPER, ACCENT),
    Mark(DIAMOND, ACCENT, ACCENT),
    Mark(DISC, PAPER, ACCENT),
    Mark(SQUARE, ACCENT, ACCENT),
    Mark(DIAMOND, PAPER, ACCENT),
];

/// A table's values, ready to draw.
pub struct Chart {
    /// The title above the picture.
    pub title: String,
    /// Notes on what the values cover, such as the scope of their starts.
    pub notes: Vec<String>,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// What the legend calls a point whose ends are equal.
    pub exact: &'static str,
    /// What it calls the band.
    pub band: String,
    /// The series, each of which is drawn as one line.
    pub series: Vec<Series>,
}

/// The cells that differ only in the parameter on the horizontal axis.
pub struct Series {
    /// The settings that the cells of this series share, in words.
    pub label: String,
    /// The cells, in any order.
    pub points: Vec<Point>,
}

/// One cell. Its value is exact where `low` and `high` are equal.
#[derive(Clone, Copy)]
pub struct Point {
    /// The parameter on the horizontal axis.
    pub x: i64,
    /// What the value is known to be at least.
    pub low: Option<f64>,
    /// What the value is known to be at most.
    pub high: Option<f64>,
    /// The lower and upper bound of the 1993 report, if it has them.
    pub band: Option<(f64, f64)>,
}

impl Point {
    fn exact(&self) -> Option<f64> {
        self.low.filter(|_| self.low == self.high)
    }
}

impl Chart {
    /// The picture, as an SVG document.
    pub fn to_svg(&self) -> String {
        let is_wide = |point: &Point| point.band.is_some() || point.low != point.high;
        let is_shared = self.series.len() <= EXACT.len() && !self.points().any(is_wide);
        let panels: Vec<&[Series]> = match is_shared {
            true => vec![&self.series],
            false => self.series.chunks(1).collect(),
        };
        let (columns, height) = match panels.len() {
            1 => (1, 300.0),
            2..=4 => (2, 200.0),
            _ => (3, 150.0),
        };
        let mut canvas = Canvas::default();
        canvas.title(&self.title);
        self.notes.iter().for_each(|note| canvas.note(note));
        canvas.legend("", &self.legend(is_shared));

        let ((x, y), top) = (self.ranges(), canvas.bottom);
        let left = LEFT.max(36.0 + width_of(&format!("{:.0}", y.1.max(-10.0 * y.0))));
        let pitch = (RIGHT + 18.0 - left) / columns as f64;
        for (row, panels) in panels.chunks(columns).enumerate() {
            canvas.take(
                if row > 0 { 28.0 } else { 0.0 } + if columns > 1 { LINE + 4.0 } else { 0.0 },
            );
            let top = canvas.take(height);
            for (column, series) in panels.iter().enumerate() {
                let corner = (left + column as f64 * pitch, top);
                let axes = Axes { corner, size: (pitch - 18.0, height), x, y };
                let label = |tick: i64| if column == 0 { tick.to_string() } else { String::new() };
                for y in axes.draw_y(&mut canvas, 28.0, label) {
                    canvas.line(&[(corner.0, y), (axes.end().0, y)], FAINT, 0.75);
                }
                axes.draw_x(&mut canvas, |tick| tick.to_string());
                for (one, mark) in series.iter().zip(EXACT) {
                    one.draw(&mut canvas, &axes, mark, series.len() == 1);
                }
                if columns > 1 {
                    let name = fitted(&series[0].label, axes.size.0);
                    canvas.text(&name, (corner.0, top - 11.0), "start");
                }
            }
        }
        let whole = Axes { corner: (left, top), size: (RIGHT - left, canvas.bottom - top), x, y };
        whole.name_x(&mut canvas, &self.x_label);
        whole.name_y(&mut canvas, &self.y_label);
        canvas.finish()
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    /// Both axes, with some air. The vertical one includes 0.
    fn ranges(&self) -> ((f64, f64), (f64, f64)) {
        let xs = || self.points().map(|point| point.x as f64);
        let ys = || {
            let bounds = self.points().flat_map(|it| it.band).flat_map(|(low, high)| [low, high]);
            self.points().flat_map(|it| [it.low, it.high]).flatten().chain(bounds).chain([0.0, 1.0])
        };
        let ((left, right), (low, high)) = (extremes(xs()), extremes(ys()));
        let air = ((right - left) * 0.04).max(0.4).max(right.abs() * 1e-12);
        ((left - air, right + air), (low, high + (high - low) * 0.08))
    }

    /// Series that share a panel are named here. The title says what a single one is about.
    fn legend(&self, is_shared: bool) -> Vec<(bool, Mark, &str)> {
        if is_shared && self.series.len() > 1 {
            return self
                .series
                .iter()
                .zip(EXACT)
                .map(|(it, mark)| (true, mark, &*it.label))
                .collect();
        }
        let has = |property: fn(&Point) -> bool| self.points().any(property);
        vec![
            (has(|it| it.exact().is_some()), EXACT[0], self.exact),
            (has(|it| it.exact().is_none() && it.low.is_some()), AT_LEAST, "at least"),
            (has(|it| it.exact().is_none() && it.high.is_some()), AT_MOST, "at most"),
            (has(|it| it.band.is_some()), Mark::swatch(BAND), &self.band),
        ]
    }
}

impl Series {
    fn draw(&self, canvas: &mut Canvas, axes: &Axes, mark: Mark, is_alone: bool) {
        let mut points = self.points.clone();
        points.sort_by_key(|point| point.x);
        for stretch in points.split(|it| it.band.is_none()).filter(|it| !it.is_empty()) {
            draw_band(canvas, axes, stretch);
        }
        for stretch in points.split(|it| it.exact().is_none()).filter(|it| it.len() > 1) {
            canvas.line(&places(axes, stretch, Point::exact), ACCENT, 1.5);
        }
        let room = axes.size.0 / points.len() as f64;
        let radius = (room / 4.0).clamp(1.5, 3.5);
        let fits = |value: f64| width_of(&label(value)) < room;
        let shows_values = is_alone && points.iter().flat_map(|it| it.low).all(fits);
        for point in &points {
            let [low, high] = [point.low, point.high].map(|y| Some(axes.place(point.x as f64, y?)));
            if let (Some((x, y)), Some(value)) = (low, point.exact()) {
                canvas.mark(mark, (x, y), radius);
                if shows_values {
                    canvas.add(text(&label(value), (x - 2.0, y - 12.0), "middle", LABEL - 1.0));
                }
                continue;
            }
            if let (Some(low), Some(high)) = (low, high) {
                canvas.line(&[low, high], ACCENT, 1.0);
            }
            low.inspect(|&at| canvas.mark(AT_LEAST, at, radius));
            high.inspect(|&at| canvas.mark(AT_MOST, at, radius));
        }
    }
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    itertools::Itertools::minmax(values).into_option().unwrap_or_default()
}

/// A whole number in full, and any other marked as rounded.
fn label(value: f64) -> String {
    if value.fract() == 0.0 { value.to_string() } else { format!("≈{value:.2}") }
}

fn places(axes: &Axes, points: &[Point], y: impl Fn(&Point) -> Option<f64>) -> Vec<At> {
    points.iter().flat_map(|it| Some(axes.place(it.x as f64, y(it)?))).collect()
}

/// The band over neighbouring points that all have one. Over a single point it is a narrow box.
fn draw_band(canvas: &mut Canvas, axes: &Axes, points: &[Point]) {
    let edge = |side: fn(&Point) -> Option<f64>| match &places(axes, points, side)[..] {
        &[(x, y)] => vec![(x - 8.0, y), (x + 8.0, y)],
        edge => edge.to_vec(),
    };
    let (lower, upper) = (edge(|it| Some(it.band?.0)), edge(|it| Some(it.band?.1)));
    canvas.polygon(&lower.iter().chain(upper.iter().rev()).copied().collect::<Vec<_>>(), BAND);
    canvas.line(&lower, EDGE, 0.75);
    canvas.line(&upper, EDGE, 0.75);
}
