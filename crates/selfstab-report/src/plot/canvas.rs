//! The paper and the marks that all pictures share, in pixels.
//!
//! A picture is filled from the top down. Every one is equally wide, so that across the page of an
//! article its labels are 7.5 points high. No font is opened: the width of a text is an estimate.

use svg::node::Blob;
use svg::node::element::{Circle, Polygon, Polyline, Rectangle, Text};
use svg::{Document, Node};

use super::recognise::TIKZ_OPENING;
use super::tikz::{self, Style};

/// Red, green and blue.
pub(super) type Colour = [u8; 3];
pub(super) const INK: Colour = [25; 3];
pub(super) const ACCENT: Colour = [16, 72, 128];
/// For a conjecture, and for what differs from it.
pub(super) const ALARM: Colour = [176, 64, 16];
/// A Byzantine machine. Black can be read on it.
pub(super) const LIAR: Colour = [240, 128, 96];
pub(super) const MUTED: Colour = [125; 3];
pub(super) const FAINT: Colour = [233; 3];
pub(super) const PAPER: Colour = [255; 3];

const WIDTH: f64 = 600.0;
/// Where headings and plots begin and end.
pub(super) const LEFT: f64 = 56.0;
pub(super) const RIGHT: f64 = WIDTH - 12.0;
/// The size of labels, and the height of a line of them.
pub(super) const LABEL: f64 = 13.0;
pub(super) const LINE: f64 = 19.0;

/// A place, from the top left corner.
pub(super) type At = (f64, f64);

/// The corners of a shape whose radius is about 1. A disc has none.
pub(super) type Shape = &'static [At];
pub(super) const DISC: Shape = &[];
pub(super) const CROSS: Shape =
    &[(-0.8, -0.8), (0.8, 0.8), (0.0, 0.0), (-0.8, 0.8), (0.8, -0.8), (0.0, 0.0)];
/// A shape of only two corners is a dashed line.
const DASH: Shape = &[(-2.3, 0.0), (2.3, 0.0)];
/// An outline alone, which hides nothing.
pub(super) const FRAME: Shape =
    &[(0.0, -1.7), (1.7, -1.7), (1.7, 1.7), (-1.7, 1.7), (-1.7, -1.7), (0.0, -1.7)];
const SWATCH: Shape = &[(-2.2, -1.3), (2.2, -1.3), (2.2, 1.3), (-2.2, 1.3)];

/// A shape, its fill and its outline: what stands for something in a plot and in its legend.
#[derive(Clone, Copy)]
pub(super) struct Mark(pub Shape, pub Colour, pub Colour);

impl Mark {
    /// A legend's sample of [dashes](Canvas::dashes).
    pub(super) const DASHES: Self = Self(DASH, ALARM, ALARM);

    /// A legend's sample of an area.
    pub(super) const fn swatch(colour: Colour) -> Self {
        Self(SWATCH, colour, MUTED)
    }
}

/// What a picture is written in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Language {
    /// A document of its own.
    #[default]
    Svg,
    /// A part of a LaTeX document.
    Tikz,
}

/// A picture under way.
#[derive(Default)]
pub(super) struct Canvas {
    language: Language,
    /// In TikZ: the parts that are finished, and the height at which the last of them ends.
    pages: (String, f64),
    body: String,
    /// How far down the paper is taken.
    pub bottom: f64,
}

impl Canvas {
    pub(super) fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    /// Lets a page of a document end at the present bottom.
    pub(super) fn end_part(&mut self) {
        if self.language == Language::Tikz {
            let (top, strokes) = (self.pages.1, std::mem::take(&mut self.body));
            self.pages.0 += &tikz::picture((0.0, top), (WIDTH, self.bottom), &strokes);
            self.pages.1 = self.bottom;
        }
    }

    /// Takes the next `height` of the paper, and returns where that begins.
    pub(super) fn take(&mut self, height: f64) -> f64 {
        self.bottom += height;
        self.bottom - height
    }

    /// The whole picture.
    pub(super) fn finish(mut self) -> String {
        if self.language == Language::Tikz {
            if !self.body.is_empty() {
                self.take(4.0);
                self.end_part();
            }
            return format!("{TIKZ_OPENING}\n{}", self.pages.0);
        }
        let height = self.bottom.ceil() + 8.0;
        let paper = Rectangle::new().set("width", WIDTH).set("height", height);
        let document = Document::new().set("width", WIDTH).set("height", height);
        let document = document.set("viewBox", (0, 0, WIDTH, height));
        let document = document.set("font-family", "Helvetica, Arial, sans-serif");
        format!("{}\n", document.add(paper.set("fill", hex(PAPER))).add(Blob::new(self.body)))
    }

    /// Takes up to six lines for `title`.
    pub(super) fn title(&mut self, title: &str) {
        self.take(8.0);
        for line in textwrap::wrap(title, 68).iter().filter(|line| !line.is_empty()).take(6) {
            let at = (LEFT, self.take(LINE) + LINE / 2.0);
            self.styled(line, at, "start", LABEL + 1.0, Style::Bold);
        }
    }

    /// Takes lines for `notes`, a little apart from what is above them.
    pub(super) fn footnotes(&mut self, notes: &[String]) {
        self.take(if notes.is_empty() { 0.0 } else { 8.0 });
        notes.iter().for_each(|note| self.note(note));
    }

    /// Takes lines for a sentence.
    pub(super) fn note(&mut self, note: &str) {
        for line in textwrap::wrap(note, 84).iter().take(3) {
            let at = (LEFT, self.take(LINE) + LINE / 2.0);
            self.text(line, at, "start");
        }
    }

    /// Takes lines for `heading`, and for those entries of a legend that the picture shows.
    pub(super) fn legend(&mut self, heading: &str, entries: &[(bool, Mark, &str)]) {
        // The small sizes of Computer Modern run wider than Helvetica.
        let stretch = if self.language == Language::Tikz { 1.1 } else { 1.0 };
        let (heading, mut y) = (fitted(heading, 260.0), self.take(LINE + 10.0) + LINE - 1.0);
        self.text(&heading, (LEFT, y), "start");
        let mut x = LEFT + if heading.is_empty() { 0.0 } else { width_of(&heading) + 18.0 };
        for &(_, mark, name) in entries.iter().filter(|(is_shown, ..)| *is_shown) {
            let name = fitted(name, (RIGHT - LEFT - 36.0) / stretch);
            if x + 23.0 + stretch * width_of(&name) > RIGHT {
                (x, y) = (LEFT, self.take(LINE) + LINE / 2.0 - 1.5);
            }
            self.mark(mark, (x + 9.0, y), 4.0);
            self.text(&name, (x + 23.0, y), "start");
            x += 33.0 + stretch * width_of(&name);
        }
    }

    /// A label whose `anchor`, which is "start", "middle" or "end", is `at`.
    pub(super) fn text(&mut self, label: &str, at: At, anchor: &str) {
        self.label(label, at, anchor, LABEL);
    }

    /// The same, of any `size`.
    pub(super) fn label(&mut self, label: &str, at: At, anchor: &str, size: f64) {
        self.styled(label, at, anchor, size, Style::Plain);
    }

    pub(super) fn styled(&mut self, label: &str, at: At, anchor: &str, size: f64, style: Style) {
        let set = |at| text(label, at, anchor, size);
        match (self.language, style) {
            (Language::Tikz, _) => self.body += &tikz::label(label, at, anchor, size, style),
            (_, Style::Plain) => self.add(set(at)),
            (_, Style::Bold) => self.add(set(at).set("font-weight", "bold")),
            (_, Style::Upward) => self.add(set((-at.1, at.0)).set("transform", "rotate(-90)")),
        }
    }

    pub(super) fn rectangle(&mut self, from: At, to: At, fill: Colour) {
        if self.language == Language::Tikz {
            return self.polygon(&[from, (to.0, from.1), to, (from.0, to.1)], fill);
        }
        // On whole pixels, neighbours meet without a seam.
        let [x, y, right, bottom] = [from.0, from.1, to.0, to.1].map(f64::round);
        let area = Rectangle::new().set("x", x).set("y", y).set("shape-rendering", "crispEdges");
        self.add(area.set("width", right - x).set("height", bottom - y).set("fill", hex(fill)));
    }

    pub(super) fn polygon(&mut self, corners: &[At], fill: Colour) {
        match self.language {
            Language::Tikz => self.body += &tikz::area(corners, fill),
            Language::Svg => {
                self.add(Polygon::new().set("points", points(corners)).set("fill", hex(fill)))
            }
        }
    }

    pub(super) fn line(&mut self, through: &[At], colour: Colour, pen: f64) {
        match self.language {
            _ if through.len() < 2 => {}
            Language::Tikz => self.body += &tikz::line(through, colour, pen, false),
            Language::Svg => self.add(polyline(through, colour, pen)),
        }
    }

    /// The line of a conjecture.
    pub(super) fn dashes(&mut self, through: &[At]) {
        match self.language {
            Language::Tikz => self.body += &tikz::line(through, ALARM, 1.3, true),
            Language::Svg => self.add(polyline(through, ALARM, 1.3).set("stroke-dasharray", "7 4")),
        }
    }

    pub(super) fn mark(&mut self, Mark(shape, fill, outline): Mark, (x, y): At, radius: f64) {
        let corner = |corner: &At| (x + corner.0 * radius, y + corner.1 * radius);
        let (corners, pen) =
            (Vec::from_iter(shape.iter().map(corner)), (radius / 3.0).clamp(0.5, 1.2));
        match (corners.len(), self.language) {
            (0, _) => self.disc((x, y), radius, fill, outline, pen),
            (2, _) => self.dashes(&corners),
            _ if shape == FRAME => self.line(&corners, outline, pen),
            (_, Language::Tikz) => self.body += &tikz::polygon(&corners, fill, outline, pen),
            _ => self.outlined(Polygon::new().set("points", points(&corners)), fill, outline, pen),
        }
    }

    pub(super) fn disc(&mut self, at: At, radius: f64, fill: Colour, outline: Colour, pen: f64) {
        let disc =
            || Circle::new().set("cx", short(at.0)).set("cy", short(at.1)).set("r", short(radius));
        match self.language {
            Language::Tikz => self.body += &tikz::disc(at, radius, fill, outline, pen),
            Language::Svg => self.outlined(disc(), fill, outline, pen),
        }
    }

    fn outlined(&mut self, mut shape: impl Node, fill: Colour, outline: Colour, pen: f64) {
        shape.assign("fill", hex(fill));
        shape.assign("stroke", hex(outline));
        shape.assign("stroke-width", short(pen));
        self.add(shape);
    }

    /// Elements are written at once, since a tree of them would take ten times the memory.
    fn add(&mut self, element: impl Node) {
        self.body += &(element.to_string() + "\n");
    }
}

/// Text whose middle is at the height of `at`. The library escapes markup, and characters that
/// XML cannot hold at all are replaced here.
fn text(text: &str, (x, y): At, anchor: &str, size: f64) -> Text {
    let is_unfit = |it: char| it.is_control() || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    let text = Text::new(text.replace(is_unfit, "\u{FFFD}")).set("fill", hex(INK));
    let text = text.set("x", short(x)).set("y", short(y + 0.35 * size));
    text.set("text-anchor", anchor).set("font-size", short(size))
}

/// About how wide a label is.
pub(super) fn width_of(label: &str) -> f64 {
    let width = |it: char| match it {
        ' ' | ',' | '.' | 'i' | 'l' | 'f' | 't' | 'r' | '\'' => 0.32,
        _ if it.is_ascii() => 0.6,
        _ => 0.9,
    };
    label.chars().map(width).sum::<f64>() * LABEL
}

/// `label`, cut short if it is wider than `room`.
pub(super) fn fitted(label: &str, room: f64) -> String {
    let mut kept: String = label.chars().take(room as usize).collect();
    while width_of(&kept) > room && kept.pop().is_some() {}
    if kept.len() < label.len() { kept + "…" } else { kept }
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn polyline(through: &[At], colour: Colour, pen: f64) -> Polyline {
    let line = Polyline::new().set("points", points(through)).set("fill", "none");
    line.set("stroke", hex(colour)).set("stroke-width", short(pen))
}

fn short(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn points(places: &[At]) -> Vec<f64> {
    places.iter().flat_map(|&(x, y)| [short(x), short(y)]).collect()
}
