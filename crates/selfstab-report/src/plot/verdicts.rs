//! A table of verdicts as a map: a column for each value of one parameter, a row for each
//! setting of the others, and a mark where they meet.

use indexmap::IndexSet;

use super::axes::Axes;
use super::canvas::{
    ACCENT, Canvas, DISC, FAINT, INK, LEFT, LINE, MUTED, Mark, PAPER, RIGHT, Shape, fitted,
    width_of,
};

const CROSS: Shape = &[(-0.8, -0.8), (0.8, 0.8), (0.0, 0.0), (-0.8, 0.8), (0.8, -0.8), (0.0, 0.0)];

const VERDICTS: [(Option<bool>, Mark, &str); 3] = [
    (Some(true), Mark(DISC, ACCENT, ACCENT), "stabilizes"),
    (Some(false), Mark(CROSS, INK, INK), "fails"),
    (None, Mark(DISC, PAPER, MUTED), "undecided"),
];

/// A table's verdicts, ready to draw.
pub struct Verdicts {
    /// The title above the picture.
    pub title: String,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// Each cell's column, the name of its row, and whether it stabilizes, if that was decided.
    pub cells: Vec<(i64, String, Option<bool>)>,
}

impl Verdicts {
    /// The picture, as an SVG document.
    pub fn to_svg(&self) -> String {
        let mut columns: IndexSet<i64> = self.cells.iter().map(|cell| cell.0).collect();
        columns.sort_unstable();
        let rows: IndexSet<&str> = self.cells.iter().map(|cell| cell.1.as_str()).collect();
        let cells = |verdict| self.cells.iter().filter(move |cell| cell.2 == verdict);
        let mut canvas = Canvas::default();
        canvas.title(&self.title);
        canvas.legend("", &VERDICTS.map(|(it, mark, name)| (cells(it).count() > 0, mark, name)));

        let widest = rows.iter().map(|name| width_of(name)).fold(0.0, f64::max).min(220.0);
        let left = LEFT.max(widest + 32.0);
        let pitch = ((RIGHT - left) / columns.len() as f64).min(40.0);
        let size = (pitch * columns.len() as f64, (LINE + 1.0) * rows.len() as f64);
        let axes = Axes::of_grid((left, canvas.take(size.1)), size, columns.len(), rows.len());
        let row = |at: i64| rows.get_index(at as usize).map(|name| fitted(name, widest));
        for y in axes.draw_y(&mut canvas, LINE, |at| row(at).unwrap_or_default()) {
            canvas.line(&[(left, y), (left + size.0, y)], FAINT, 0.75);
        }
        let column = |at: i64| columns.get_index(at as usize).map(i64::to_string);
        axes.draw_x(&mut canvas, |at| column(at).unwrap_or_default());
        for (verdict, mark, _) in VERDICTS {
            for (x, name, _) in cells(verdict) {
                let at = [columns.get_index_of(x), rows.get_index_of(name.as_str())];
                let [column, row] = at.map(|index| index.unwrap_or(0) as f64);
                canvas.mark(mark, axes.place(column, row), (pitch / 3.0).clamp(1.0, 4.5));
            }
        }
        axes.name_x(&mut canvas, &self.x_label);
        axes.name_y(&mut canvas, &self.y_label);
        canvas.finish()
    }
}
