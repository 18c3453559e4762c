//! A table of verdicts as a map: a column for each value of one parameter, a row for each
//! setting of the others, and a mark where they meet.

use indexmap::IndexSet;

use super::axes::Axes;
use super::canvas::{
    ACCENT, CROSS, Canvas, DISC, FAINT, INK, LEFT, LINE, Language, MUTED, Mark, PAPER, RIGHT,
    fitted, width_of,
};
use super::series::{BAND, DIFFERS};

const VERDICTS: [(Option<bool>, Mark, &str); 3] = [
    (Some(true), Mark(DISC, ACCENT, ACCENT), "stabilizes"),
    (Some(false), Mark(CROSS, INK, INK), "fails"),
    (None, Mark(DISC, PAPER, MUTED), "undecided"),
];

/// A table's verdicts, ready to draw.
#[derive(Default)]
pub struct Verdicts {
    /// The title above the picture.
    pub title: String,
    /// Notes below it on what the verdicts cover.
    pub notes: Vec<String>,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// What the legend calls the cells that are conjectured to stabilize.
    pub conjecture: String,
    /// The cells.
    pub cells: Vec<Verdict>,
}

/// One cell.
#[derive(Default)]
pub struct Verdict {
    /// Its column.
    pub x: i64,
    /// The name of its row.
    pub row: String,
    /// Whether it stabilizes, if that was decided.
    pub stabilizes: Option<bool>,
    /// Whether a conjecture says that it does.
    pub is_conjectured: bool,
    /// Whether it differs from the conjecture.
    pub differs: bool,
}

impl Verdicts {
    /// The picture, written in `language`.
    pub fn draw(&self, language: Language) -> String {
        let mut columns: IndexSet<i64> = self.cells.iter().map(|cell| cell.x).collect();
        columns.sort_unstable();
        let rows: IndexSet<&str> = self.cells.iter().map(|cell| cell.row.as_str()).collect();
        let cells = |verdict| self.cells.iter().filter(move |cell| cell.stabilizes == verdict);
        let mut legend = Vec::from(
            VERDICTS.map(|(verdict, mark, name)| (cells(verdict).count() > 0, mark, name)),
        );
        legend.extend([
            (
                self.cells.iter().any(|cell| cell.is_conjectured),
                Mark::swatch(BAND),
                &*self.conjecture,
            ),
            (self.cells.iter().any(|cell| cell.differs), DIFFERS, "differs from the conjecture"),
        ]);
        let mut canvas = Canvas::new(language);
        canvas.title(&self.title);
        canvas.legend("", &legend);
        canvas.take(8.0);

        let widest = rows.iter().map(|name| width_of(name)).fold(0.0, f64::max).min(220.0);
        let left = LEFT.max(widest + 32.0);
        let pitch = ((RIGHT - left) / columns.len() as f64).min(40.0);
        let size = (pitch * columns.len() as f64, (LINE + 1.0) * rows.len() as f64);
        let axes = Axes::of_grid((left, canvas.take(size.1)), size, columns.len(), rows.len());
        let place = |cell: &Verdict, offset: f64| {
            let at = [columns.get_index_of(&cell.x), rows.get_index_of(cell.row.as_str())];
            let [column, row] = at.map(|index| index.unwrap_or(0) as f64 + offset);
            axes.place(column, row)
        };
        for cell in self.cells.iter().filter(|cell| cell.is_conjectured) {
            canvas.rectangle(place(cell, -0.5), place(cell, 0.5), BAND);
        }
        let row = |at: i64| rows.get_index(at as usize).map(|name| fitted(name, widest));
        for y in axes.draw_y(&mut canvas, LINE, |at| row(at).unwrap_or_default()) {
            canvas.line(&[(left, y), (left + size.0, y)], FAINT, 0.75);
        }
        let column = |at: i64| columns.get_index(at as usize).map(i64::to_string);
        axes.draw_x(&mut canvas, |at| column(at).unwrap_or_default());
        let radius = (pitch / 3.0).clamp(1.0, 4.5);
        self.cells
            .iter()
            .filter(|cell| cell.differs)
            .for_each(|cell| canvas.mark(DIFFERS, place(cell, 0.0), radius));
        for (verdict, mark, _) in VERDICTS {
            cells(verdict).for_each(|cell| canvas.mark(mark, place(cell, 0.0), radius));
        }
        axes.name_x(&mut canvas, &self.x_label);
        canvas.footnotes(&self.notes);
        canvas.finish()
    }
}
