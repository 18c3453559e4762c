//! The strokes of a picture as lines of TikZ, in the pixels of its SVG.
//!
//! Invariant: every line has one of the forms that `recognise` knows.

use itertools::Itertools;

use crate::page::latex::text::escape;

type At = (f64, f64);
type Colour = [u8; 3];

/// So many points make a pixel, for a picture to fit across the page of an article.
const POINTS: f64 = 340.0 / 600.0;

/// The `strokes` between two corners, as a picture on a line of its own.
pub(super) fn picture(from: At, to: At, strokes: &str) -> String {
    format!(
        "\\noindent\\begin{{tikzpicture}}[x={POINTS:.3}pt,y=-{POINTS:.3}pt,inner sep=0pt]\n\
         \\useasboundingbox {} rectangle {};\n{strokes}\\end{{tikzpicture}}\\par\\nointerlineskip\n",
        place(from),
        place(to)
    )
}

pub(super) fn line(through: &[At], colour: Colour, pen: f64, is_dashed: bool) -> String {
    let dashes = if is_dashed { ",dashed" } else { "" };
    format!(
        "\\draw[draw={},line width={:.2}pt{dashes}] {};\n",
        rgb(colour),
        pen * POINTS,
        path(through)
    )
}

pub(super) fn area(corners: &[At], fill: Colour) -> String {
    format!("\\fill[fill={}] {} -- cycle;\n", rgb(fill), path(corners))
}

pub(super) fn polygon(corners: &[At], fill: Colour, outline: Colour, pen: f64) -> String {
    format!("{} {} -- cycle;\n", outlined(fill, outline, pen), path(corners))
}

pub(super) fn disc(centre: At, radius: f64, fill: Colour, outline: Colour, pen: f64) -> String {
    format!(
        "{} {} circle ({:.2}pt);\n",
        outlined(fill, outline, pen),
        place(centre),
        radius * POINTS
    )
}

/// `anchor` is as in SVG. The font is that of the document.
pub(super) fn label(text: &str, at: At, anchor: &str, size: f64, style: Style) -> String {
    let anchor = match anchor {
        "start" => "mid west",
        "end" => "mid east",
        _ => "mid",
    };
    let font = if size < 12.0 { "tiny" } else { "scriptsize" };
    let style = match style {
        Style::Plain => "",
        Style::Bold => "\\bfseries",
        Style::Upward => ",rotate=90",
    };
    let text = escape(&text.replace(char::is_control, " "));
    format!("\\node[anchor={anchor},font=\\{font}{style}] at {} {{{text}}};\n", place(at))
}

/// How a label is set.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Plain,
    Bold,
    /// Reading from the bottom to the top.
    Upward,
}

fn outlined(fill: Colour, outline: Colour, pen: f64) -> String {
    format!("\\filldraw[fill={},draw={},line width={:.2}pt]", rgb(fill), rgb(outline), pen * POINTS)
}

fn path(through: &[At]) -> String {
    through.iter().copied().map(place).join(" -- ")
}

fn place((x, y): At) -> String {
    format!("({x:.1},{y:.1})")
}

fn rgb([red, green, blue]: Colour) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}
