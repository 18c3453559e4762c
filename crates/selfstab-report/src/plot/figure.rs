//! A picture as a list of strokes, which can be written as SVG or as TikZ.

use super::canvas::{At, Canvas, Colour, Language};

pub(super) enum Stroke {
    Line([At; 2], Colour, f64),
    Polygon(Vec<At>, Colour),
    /// The centre, the radius, the fill, the outline and its width.
    Disc(At, f64, Colour, Colour, f64),
    /// Its middle, or with `true` its start, and its size.
    Text(String, At, bool, f64),
}

#[derive(Default)]
pub(super) struct Figure {
    pub strokes: Vec<Stroke>,
    /// The heights at which a page may end. The last is the bottom.
    pub breaks: Vec<(f64, usize)>,
}

impl Figure {
    /// Ends a part that is `height` high, and returns where the next begins.
    pub fn end_part(&mut self, height: f64) -> f64 {
        let bottom = self.breaks.last().map_or(0.0, |it| it.0) + height;
        self.breaks.push((bottom, self.strokes.len()));
        bottom
    }

    /// In TikZ each part is a picture of its own, so that a long run can go on over several pages.
    pub fn draw(&self, language: Language) -> String {
        let (mut canvas, mut drawn) = (Canvas::new(language), 0);
        for &(bottom, strokes) in &self.breaks {
            for stroke in &self.strokes[std::mem::replace(&mut drawn, strokes)..strokes] {
                match stroke {
                    Stroke::Line(ends, colour, pen) => canvas.line(ends, *colour, *pen),
                    Stroke::Polygon(corners, fill) => canvas.polygon(corners, *fill),
                    &Stroke::Disc(at, radius, fill, outline, pen) => {
                        canvas.disc(at, radius, fill, outline, pen)
                    }
                    Stroke::Text(label, at, starts, size) => {
                        canvas.label(label, *at, if *starts { "start" } else { "middle" }, *size)
                    }
                }
            }
            canvas.bottom = bottom;
            canvas.end_part();
        }
        canvas.finish()
    }
}
