//! One panel of a chart: some series of points, on a pair of scales.
//!
//! Invariant: no cell is left out. One that has no place on the vertical scale is marked in a *lane* above or
//! below the panel, whose label says why. A line joins exact values only.

use itertools::Itertools;

use super::axes::Axes;
use super::canvas::{
    ACCENT, ALARM, At, CROSS, Canvas, Colour, DISC, FAINT, FRAME, INK, LABEL, LINE, MUTED, Mark,
    PAPER, Shape, width_of,
};
use super::scale::Scale;

/// A band, and its edges: light enough for a figure to cross them.
pub(super) const BAND: Colour = [203, 219, 235];
const EDGE: Colour = [165, 187, 210];

const SQUARE: Shape = &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)];
const DIAMOND: Shape = &[(0.0, -1.2), (1.2, 0.0), (0.0, 1.2), (-1.2, 0.0)];
pub(super) const AT_LEAST: Mark = Mark(&[(0.0, -1.2), (1.1, 0.8), (-1.1, 0.8)], PAPER, ACCENT);
pub(super) const AT_MOST: Mark = Mark(&[(0.0, 1.2), (1.1, -0.8), (-1.1, -0.8)], PAPER, ACCENT);

/// A box round a cell that differs from the conjecture.
pub(super) const DIFFERS: Mark = Mark(FRAME, PAPER, ALARM);

/// The marks of exact values, for each series that shares a panel.
pub(super) const EXACT: [Mark; 6] = [
    Mark(DISC, ACCENT, ACCENT),
    Mark(SQUARE, PAPER, ACCENT),
    Mark(DIAMOND, ACCENT, ACCENT),
    Mark(DISC, PAPER, ACCENT),
    Mark(SQUARE, ACCENT, ACCENT),
    Mark(DIAMOND, PAPER, ACCENT),
];

/// The least distance between two ticks of the vertical scale.
const TICKS_APART: f64 = 28.0;

/// The cells that differ only in the parameter on the horizontal axis.
pub struct Series {
    /// The settings that the cells of this series share, in words.
    pub label: String,
    /// The cells, by rising parameter.
    pub points: Vec<Point>,
}

/// One cell. Its value is exact where `low` and `high` are equal.
#[derive(Clone, Copy, Default)]
pub struct Point {
    /// The parameter on the horizontal axis.
    pub x: i64,
    /// What the value is known to be at least.
    pub low: Option<f64>,
    /// What the value is known to be at most.
    pub high: Option<f64>,
    /// The lower and upper bound of the 1993 report, if it has them.
    pub band: Option<(f64, f64)>,
    /// What the value does not say, or why there is none, such as "fails".
    pub remark: Option<&'static str>,
    /// The value, or the bound on it, that a conjecture gives.
    pub conjectured: Option<f64>,
    /// Whether the cell differs from the conjecture.
    pub differs: bool,
}

impl Point {
    pub(super) fn exact(&self) -> Option<f64> {
        self.low.filter(|_| self.low == self.high)
    }
}

impl Series {
    /// All the values that are drawn.
    pub(super) fn heights(&self) -> impl Iterator<Item = f64> {
        let of_point = |point: &Point| {
            let (lower, upper) = point.band.unzip();
            [point.low, point.high, point.conjectured, lower, upper]
        };
        self.points.iter().flat_map(of_point).flatten()
    }
}

/// The labels of the lanes that a measure needs.
pub(super) struct Lanes {
    above: Vec<&'static str>,
    /// For the values that a logarithmic scale cannot show.
    below: Option<&'static str>,
}

impl Lanes {
    fn height_above(&self) -> f64 {
        if self.above.is_empty() { 0.0 } else { self.above.len() as f64 * LINE + 6.0 }
    }

    fn height_below(&self) -> f64 {
        if self.below.is_some() { LINE + 10.0 } else { 0.0 }
    }

    /// That of a panel of this `height` with its lanes.
    pub fn height(&self, height: f64) -> f64 {
        self.height_above() + height + self.height_below()
    }
}

pub(super) struct Panel<'a> {
    pub series: &'a [Series],
    pub x: Scale,
    pub y: Scale,
}

impl Panel<'_> {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    pub fn lanes(&self) -> Lanes {
        let values = self.points().flat_map(|point| [point.low, point.high]).flatten();
        let least = values.filter(|&value| self.y.position(value).is_none()).reduce(f64::min);
        Lanes {
            above: self.points().filter_map(|point| point.remark).sorted().dedup().collect(),
            below: least.map(|least| if least < 0.0 { "≤ 0" } else { "0" }),
        }
    }

    /// All that is written along its left edge, if it is of this `height`.
    pub fn labels(&self, height: f64) -> Vec<String> {
        let ticks = self.y.ticks(height / TICKS_APART).into_iter().map(|(_, label)| label);
        ticks.chain(self.lanes().above.into_iter().map(String::from)).collect()
    }

    /// Draws it with its `lanes`, from `corner` down. The scales take `size`.
    pub fn draw(
        &self,
        canvas: &mut Canvas,
        lanes: &Lanes,
        corner: At,
        size: At,
        is_labelled: bool,
    ) {
        let (left, right, top) = (corner.0, corner.0 + size.0, corner.1 + lanes.height_above());
        let axes = Axes { corner: (left, top), size, x: self.x.ends, y: self.y.ends };
        let foot = axes.end().1 + lanes.height_below();
        let lane = |remark| {
            let index = lanes.above.iter().position(|&label| label == remark).unwrap_or(0);
            corner.1 + (index as f64 + 0.5) * LINE
        };
        let zero = foot - LINE / 2.0 - 2.0;
        let ticks = self.y.ticks(size.1 / TICKS_APART).into_iter();
        let levels = ticks.map(|(position, label)| (axes.place(0.0, position).1, label));
        let lane_levels = lanes.above.iter().map(|&label| (lane(label), label));
        let lane_levels = lane_levels.chain(lanes.below.map(|label| (zero, label)));
        for (y, label) in levels.chain(lane_levels.map(|(y, label)| (y, label.to_owned()))) {
            canvas.line(&[(left, y), (right, y)], FAINT, 0.75);
            if is_labelled {
                canvas.text(&label, (left - 6.0, y), "end");
            }
        }
        self.draw_edges(canvas, &axes, foot);

        let across =
            |point: &Point| axes.place(self.x.position(point.x as f64).unwrap_or(0.0), 0.0).0;
        let on_scale = |point: &Point, value: Option<f64>| {
            Some((across(point), axes.place(0.0, self.y.position(value?)?).1))
        };
        for Series { points, .. } in self.series {
            // A band that reaches below a logarithmic scale ends at its foot.
            let clipped = |point: &Point, value| {
                on_scale(point, Some(value)).unwrap_or((across(point), axes.end().1))
            };
            let band =
                |point: &Point| Some([point.band?.0, point.band?.1].map(|end| clipped(point, end)));
            stretches(points, band).iter().for_each(|stretch| draw_band(canvas, stretch));
        }
        let curves = self
            .series
            .iter()
            .map(|series| stretches(&series.points, |point| on_scale(point, point.conjectured)));
        // Dashes that are drawn twice could fill each other's gaps.
        let key =
            |curve: &Vec<At>| curve.iter().map(|at| [at.0, at.1].map(f64::to_bits)).collect_vec();
        for curve in curves.flatten().unique_by(key) {
            canvas.dashes(&widened(curve));
        }
        for Series { points, .. } in self.series {
            for stretch in stretches(points, |point| on_scale(point, point.exact())) {
                canvas.line(&stretch, ACCENT, 1.5);
            }
        }

        let spacing = self.points().map(across).sorted_by(f64::total_cmp).dedup().tuple_windows();
        let room = spacing.map(|(one, next)| next - one).fold(size.0, f64::min);
        let (radius, is_alone) = ((room / 4.0).clamp(1.5, 3.5), self.series.len() == 1);
        let placed = |point: &Point, value: f64| {
            on_scale(point, Some(value)).unwrap_or((across(point), zero))
        };
        let mut marks = Vec::new();
        for (series, own) in self.series.iter().zip(EXACT) {
            for point in &series.points {
                let [low, high] = [point.low, point.high].map(|value| Some(placed(point, value?)));
                if let Some((low, high)) = low.zip(high).filter(|(low, high)| low != high) {
                    canvas.line(&[low, high], ACCENT, 1.0);
                }
                let of_value = match point.exact() {
                    Some(_) => [low.map(|at| (at, own)), None],
                    None => [low.map(|at| (at, AT_LEAST)), high.map(|at| (at, AT_MOST))],
                };
                let of_remark = point.remark.map(|remark| {
                    let mark = match remark {
                        _ if !is_alone => own,
                        _ if remark.contains("fail") => Mark(CROSS, INK, INK),
                        _ => Mark(DISC, PAPER, MUTED),
                    };
                    ((across(point), lane(remark)), mark)
                });
                let all = of_value.into_iter().chain([of_remark]).flatten().enumerate();
                marks
                    .extend(all.map(|(index, (at, mark))| (at, mark, point.differs && index == 0)));
            }
        }
        draw_marks(canvas, marks, radius);
        let values = || self.points().filter_map(|point| Some((point, point.exact()?)));
        if is_alone && values().all(|(_, value)| width_of(&label(value)) < room) {
            for (point, value) in values() {
                let Some((x, y)) = on_scale(point, Some(value)) else { continue };
                // The label goes to the side of its mark that the conjecture leaves free.
                let is_crossed = on_scale(point, point.conjectured)
                    .is_some_and(|curve| (4.0..26.0).contains(&(y - curve.1)));
                let rise = if point.differs { 15.0 } else { 12.0 };
                let y =
                    if is_crossed && y + 22.0 < axes.end().1 { y + rise + 1.0 } else { y - rise };
                canvas.label(&label(value), (x - 2.0, y), "middle", LABEL - 1.0);
            }
        }
    }

    /// Draws the left edge, and at the height `foot` the bottom edge with its ticks.
    fn draw_edges(&self, canvas: &mut Canvas, axes: &Axes, foot: f64) {
        let ((left, top), (right, bottom)) = (axes.corner, axes.end());
        let widest = self.points().map(|point| width_of(&point.x.to_string())).fold(0.0, f64::max);
        let place = |position| axes.place(position, 0.0).0;
        let own = self.points().map(|point| point.x).sorted().dedup();
        let own =
            own.filter_map(|x| Some((self.x.position(x as f64)?, x.to_string()))).collect_vec();
        let is_roomy = own
            .iter()
            .tuple_windows()
            .all(|(one, next)| place(next.0) - place(one.0) > widest + 10.0);
        let ticks = if is_roomy { own } else { self.x.ticks(axes.size.0 / (widest + 10.0)) };
        for (position, label) in ticks {
            canvas.line(&[(place(position), foot), (place(position), foot + 4.0)], INK, 0.75);
            canvas.text(&label, (place(position), foot + 14.0), "middle");
        }
        // A gap in the left edge sets the lane of zeros apart from the scale.
        let resumes = if foot > bottom { bottom + 6.0 } else { bottom };
        canvas.line(&[(left, top), (left, bottom)], INK, 0.75);
        canvas.line(&[(left, resumes), (left, foot), (right, foot)], INK, 0.75);
    }
}

/// The runs of neighbouring points that all have a `part`.
fn stretches<T>(points: &[Point], part: impl Fn(&Point) -> Option<T>) -> Vec<Vec<T>> {
    let runs = points.split(|point| part(point).is_none()).filter(|run| !run.is_empty());
    runs.map(|run| run.iter().filter_map(&part).collect()).collect()
}

/// A single place as a short level line, and any other line as it is.
fn widened(line: Vec<At>) -> Vec<At> {
    match line[..] {
        [(x, y)] => vec![(x - 8.0, y), (x + 8.0, y)],
        _ => line,
    }
}

/// Marks that would hide each other stand side by side. One that comes with `true` gets a box round it.
fn draw_marks(canvas: &mut Canvas, marks: Vec<(At, Mark, bool)>, radius: f64) {
    let spot = |&((x, y), ..): &(At, Mark, bool)| (x.round() as i64, (y / 2.0).round() as i64);
    let marks = marks.into_iter().sorted_by_key(spot).collect_vec();
    let spread = marks.chunk_by(|one, next| spot(one) == spot(next)).flat_map(|together| {
        let pitch = radius * if together.iter().any(|mark| mark.2) { 4.2 } else { 2.6 };
        together.iter().enumerate().map(move |(index, &((x, y), mark, differs))| {
            ((x + (index as f64 - (together.len() - 1) as f64 / 2.0) * pitch, y), mark, differs)
        })
    });
    let spread = spread.collect_vec();
    spread
        .iter()
        .filter(|mark| mark.2)
        .for_each(|&(at, ..)| canvas.mark(DIFFERS, at, radius + 0.5));
    spread.into_iter().for_each(|(at, mark, _)| canvas.mark(mark, at, radius));
}

/// A whole number in full, and any other marked as rounded.
fn label(value: f64) -> String {
    if value.fract() == 0.0 { value.to_string() } else { format!("≈{value:.2}") }
}

/// The band between the lower and the upper `ends` of neighbouring points.
fn draw_band(canvas: &mut Canvas, ends: &[[At; 2]]) {
    let [lower, upper] = [0, 1].map(|side| widened(ends.iter().map(|both| both[side]).collect()));
    canvas.polygon(&lower.iter().chain(upper.iter().rev()).copied().collect_vec(), BAND);
    canvas.line(&lower, EDGE, 0.75);
    canvas.line(&upper, EDGE, 0.75);
}
