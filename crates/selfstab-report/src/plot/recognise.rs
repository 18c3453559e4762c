//! Tells a plot that selfstab wrote from any other file, so that only such a one is replaced.
//!
//! Plots of earlier releases have to be recognised too, so these forms are only ever added to.

use std::io::{BufRead, Read};

/// The first two lines of every SVG, without their numbers.
const SVG_OPENING: [&str; 2] = [
    r#"<svg font-family="Helvetica, Arial, sans-serif" height="" viewBox="   " width="" xmlns="http://www.w.org//svg">"#,
    r##"<rect fill="#ffffff" height="" width=""/>"##,
];

pub(super) const TIKZ_OPENING: &str = "% Needs \\usepackage{tikz}.";

/// How each further line of TikZ starts, and how it ends.
const TIKZ_LINES: [(&str, &str); 8] = [
    ("\\noindent\\begin{tikzpicture}[x=", "inner sep=0pt]"),
    ("\\useasboundingbox (", ");"),
    ("\\draw[draw={rgb,255:", ");"),
    ("\\fill[fill={rgb,255:", "cycle;"),
    ("\\filldraw[fill={rgb,255:", "pt);"),
    ("\\filldraw[fill={rgb,255:", "cycle;"),
    ("\\node[anchor=mid", "};"),
    ("\\end{tikzpicture}", "\\par\\nointerlineskip"),
];

/// Only so much is read to judge the opening of a file, which may have no line break at all.
const OPENING_BYTES: u64 = 512;

/// Whether `contents` open as selfstab's SVG does. An editor of pictures rewrites that opening.
pub fn is_own_svg(contents: impl BufRead) -> bool {
    let lines = contents.take(OPENING_BYTES).lines().map_while(Result::ok).take(SVG_OPENING.len());
    lines.map(|line| line.replace(|digit: char| digit.is_ascii_digit(), "")).eq(SVG_OPENING)
}

/// Whether `contents` are selfstab's TikZ and nothing else, not even a caption.
pub fn is_own_tikz(mut contents: impl BufRead) -> bool {
    let is_own = |line: String| {
        let fits = |(start, end): &(&str, &str)| line.starts_with(start) && line.ends_with(end);
        line.is_empty() || TIKZ_LINES.iter().any(fits)
    };
    let first = contents.by_ref().take(OPENING_BYTES).lines().next();
    first.is_some_and(|line| line.is_ok_and(|line| line == TIKZ_OPENING))
        && contents.lines().all(|line| line.is_ok_and(is_own))
}
