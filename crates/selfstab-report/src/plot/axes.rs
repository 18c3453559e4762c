//! A rectangle of the paper with a scale on two sides. Every plot stands in one.

use super::canvas::{At, Canvas, INK, LABEL, LINE, RIGHT, fitted, width_of};
use super::tikz::Style;

#[derive(Clone, Copy)]
pub(super) struct Axes {
    /// The top left corner.
    pub corner: At,
    pub size: At,
    /// The values at the left and the right edge.
    pub x: (f64, f64),
    /// The values at the bottom and the top edge.
    pub y: (f64, f64),
}

impl Axes {
    /// Axes for a grid: column 0 is at the left, row 0 at the top, and each is 1 wide.
    pub(super) fn of_grid(corner: At, size: At, columns: usize, rows: usize) -> Self {
        let [columns, rows] = [columns, rows].map(|count| count.max(1) as f64);
        Self { corner, size, x: (-0.5, columns - 0.5), y: (rows - 0.5, -0.5) }
    }

    pub(super) fn place(&self, x: f64, y: f64) -> At {
        let share = |value: f64, (from, to): (f64, f64)| (value - from) / (to - from);
        let (left, top) = self.corner;
        (left + share(x, self.x) * self.size.0, top + (1.0 - share(y, self.y)) * self.size.1)
    }

    /// The bottom right corner.
    pub(super) fn end(&self) -> At {
        self.place(self.x.1, self.y.0)
    }

    /// Draws the bottom edge, with as many ticks as their labels leave room for.
    pub(super) fn draw_x(&self, canvas: &mut Canvas, label: impl Fn(i64) -> String) {
        let (right, bottom) = self.end();
        let widest = width_of(&label(self.x.0 as i64)).max(width_of(&label(self.x.1 as i64)));
        for tick in ticks(self.x, self.size.0 / (widest + 10.0)) {
            let x = self.place(tick as f64, 0.0).0;
            canvas.line(&[(x, bottom), (x, bottom + 4.0)], INK, 0.75);
            canvas.text(&label(tick), (x, bottom + 14.0), "middle");
        }
        canvas.line(&[self.corner, (self.corner.0, bottom), (right, bottom)], INK, 0.75);
    }

    /// Labels the left edge at ticks that are `apart`, or more, and returns their heights.
    pub(super) fn draw_y(
        &self,
        canvas: &mut Canvas,
        apart: f64,
        label: impl Fn(i64) -> String,
    ) -> Vec<f64> {
        let heights = ticks(self.y, self.size.1 / apart).map(|tick| {
            let y = self.place(0.0, tick as f64).1;
            canvas.text(&label(tick), (self.corner.0 - 6.0, y), "end");
            y
        });
        heights.collect()
    }

    /// Takes lines, below the ticks, for the name of the horizontal axis.
    pub(super) fn name_x(&self, canvas: &mut Canvas, name: &str) {
        canvas.take(24.0);
        for line in textwrap::wrap(name, 84).iter().take(2) {
            let x = self.corner.0 + self.size.0.max(width_of(line)) / 2.0;
            let at = (x.min(RIGHT - width_of(line) / 2.0), canvas.take(LINE) + LINE / 2.0);
            canvas.text(line, at, "middle");
        }
    }

    /// Names the vertical axis, at the paper's edge and reading upward.
    pub(super) fn name_y(&self, canvas: &mut Canvas, name: &str) {
        let at = (14.0, self.corner.1 + self.size.1 / 2.0);
        canvas.styled(&fitted(name, self.size.1 + 60.0), at, "middle", LABEL, Style::Upward);
    }
}

/// The multiples, between two values, of the least round number that fits at most `most` times.
fn ticks((from, to): (f64, f64), most: f64) -> impl Iterator<Item = i64> {
    let (low, high) = (from.min(to), from.max(to));
    let mut round = (0..20).flat_map(|power| [1.0, 2.0, 5.0].map(|it| it * 10_f64.powi(power)));
    let step = round.find(|step| step * most.max(2.0) >= high - low).unwrap_or(f64::MAX);
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(move |multiple| (multiple as f64 * step) as i64)
}

#[test]
fn ticks_are_whole_and_round() {
    assert!(ticks((2.6, 6.4), 10.0).eq([3, 4, 5, 6]));
    assert!(ticks((87.0, -3.0), 6.0).eq([0, 20, 40, 60, 80]));
    assert!(ticks((0.0, 0.0), 0.0).eq([0]));
}
