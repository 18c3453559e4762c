//! A picture as a list of strokes, which can be written as SVG or as TikZ.

use std::fmt::Write;

use svg::node::element::Circle;

use super::canvas::{At, Canvas, Colour, RIGHT, hex, text};
use super::recognise::TIKZ_OPENING;
use crate::page::latex::text::escape;

/// So many points make a pixel, for the picture to fit across the page of an article.
const POINTS: f64 = 340.0 / (RIGHT + 12.0);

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

    pub fn to_svg(&self) -> String {
        let mut canvas = Canvas::default();
        canvas.take(self.breaks.last().map_or(0.0, |it| it.0));
        for stroke in &self.strokes {
            match stroke {
                Stroke::Line(ends, colour, pen) => canvas.line(ends, *colour, *pen),
                Stroke::Polygon(corners, fill) => canvas.polygon(corners, *fill),
                Stroke::Disc((x, y), radius, fill, outline, pen) => {
                    let [x, y, radius] = [x, y, radius].map(|it| format!("{it:.2}"));
                    let disc = Circle::new().set("cx", x).set("cy", y).set("r", radius);
                    canvas.add(
                        disc.set("fill", hex(*fill))
                            .set("stroke", hex(*outline))
                            .set("stroke-width", *pen),
                    );
                }
                Stroke::Text(label, at, starts, size) => {
                    canvas.add(text(label, *at, if *starts { "start" } else { "middle" }, *size))
                }
            }
        }
        canvas.finish()
    }

    /// A picture for each part, so that a long run can go on over several pages.
    pub fn to_tikz(&self) -> String {
        let mut out = format!("{TIKZ_OPENING}\n");
        let at = |(x, y): &At| format!("({x:.1},{y:.1})");
        let rgb = |[red, green, blue]: &Colour| {
            format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
        };
        let mut from = (0.0, 0);
        for &to in &self.breaks {
            _ = writeln!(
                out,
                "\\noindent\\begin{{tikzpicture}}[x={POINTS:.3}pt,y=-{POINTS:.3}pt,inner sep=0pt]"
            );
            _ = writeln!(
                out,
                "\\useasboundingbox {} rectangle {};",
                at(&(0.0, from.0)),
                at(&(RIGHT + 12.0, to.0))
            );
            for stroke in &self.strokes[from.1..to.1] {
                _ = match stroke {
                    Stroke::Line([start, end], colour, pen) => {
                        writeln!(
                            out,
                            "\\draw[draw={},line width={:.2}pt] {} -- {};",
                            rgb(colour),
                            pen * POINTS,
                            at(start),
                            at(end)
                        )
                    }
                    Stroke::Polygon(corners, fill) => {
                        let corners: String = corners.iter().map(|it| at(it) + " -- ").collect();
                        writeln!(out, "\\fill[fill={}] {corners}cycle;", rgb(fill))
                    }
                    Stroke::Disc(centre, radius, fill, outline, pen) => {
                        let (fill, outline, pen, radius) =
                            (rgb(fill), rgb(outline), pen * POINTS, radius * POINTS);
                        writeln!(
                            out,
                            "\\filldraw[fill={fill},draw={outline},line width={pen:.2}pt] {} circle ({radius:.2}pt);",
                            at(centre)
                        )
                    }
                    Stroke::Text(label, place, starts, size) => {
                        let (anchor, font) = (
                            if *starts { "mid west" } else { "mid" },
                            if *size < 12.0 { "tiny" } else { "scriptsize" },
                        );
                        writeln!(
                            out,
                            "\\node[anchor={anchor},font=\\{font}] at {} {{{}}};",
                            at(place),
                            escape(label)
                        )
                    }
                };
            }
            out.push_str("\\end{tikzpicture}\\par\\nointerlineskip\n");
            from = to;
        }
        out
    }
}
