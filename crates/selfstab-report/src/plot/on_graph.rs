//! A run drawn on its graph, a frame for each state.
//!
//! A pointer is an arrow along its edge. The first variable of symbols or Booleans fills the discs,
//! and the other values are written in them, or for a link beside their edge.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_graph::Graph;
use selfstab_state::{Kind, NONE};

use super::canvas::{
    ACCENT, At, Colour, INK, LABEL, LIAR, LINE, Language, MUTED, PAPER, RIGHT, fitted, width_of,
};
use super::figure::{Figure, Stroke};
use super::placement::{self, distance};
use crate::{Move, Trace};

const MARGIN: f64 = 12.0;
const SMALL_PRINT: f64 = 11.0;
/// A longer run is shown by its first and last states; on a large graph, by fewer.
const MAX_FRAMES: usize = 48;
const MAX_STROKES: usize = 40_000;
/// They differ in lightness too, and black can be read on each.
const FILLS: [Colour; 8] = [
    PAPER,
    [246, 200, 95],
    [96, 156, 214],
    [222, 130, 150],
    [176, 222, 170],
    [200, 200, 200],
    [170, 140, 205],
    [120, 180, 170],
];

impl Trace {
    /// The run drawn on its graph, ring or chain, state by state, as TikZ to `\input` in a paper.
    /// Pointers are arrows and symbols are colours. A machine that moves has a bold outline.
    pub fn to_tikz(&self) -> String {
        figure(self).draw(Language::Tikz)
    }
}

struct Frames<'a> {
    trace: &'a Trace,
    graph: Graph,
    /// Within a frame.
    places: Vec<At>,
    size: At,
    radius: f64,
    /// The variable that fills the discs, with the values that it takes.
    fill: Option<(usize, Vec<i64>)>,
    arrow: Option<usize>,
    written: Vec<usize>,
    links: Vec<usize>,
    figure: Figure,
}

pub(super) fn figure(trace: &Trace) -> Figure {
    let mut frames = Frames::new(trace);
    let top = frames.sentence(&trace.title, 0.0);
    let mut top = frames.legend(top);
    let most =
        MAX_FRAMES.min(MAX_STROKES / (4 * trace.machines() + frames.graph.edges().count())).max(2);
    let (states, left_out) = (trace.steps() + 1, (trace.steps() + 1).saturating_sub(most));
    let gap = most - most.div_ceil(4)..states - most.div_ceil(4).min(states);
    let columns = ((RIGHT - MARGIN + 1.0) / frames.size.0).max(1.0) as usize;
    for row in &(0..states).filter(|it| left_out == 0 || !gap.contains(it)).chunks(columns) {
        for (column, state) in row.enumerate() {
            frames.frame(state, (MARGIN + column as f64 * frames.size.0, top));
        }
        top = frames.figure.end_part(frames.size.1);
    }
    let opening =
        trace.struck().map(|it| format!("State 0 is a legal state with {it} corrupted. "));
    let closing: String = opening
        .into_iter()
        .chain(trace.liars_in_words().map(|liars| format!("{liars} ")))
        .chain(trace.cycle_in_words().map(|it| format!("A cycle: {it}. ")))
        .collect();
    let omitted = if left_out > 0 {
        format!("States {} to {} are left out.", gap.start, gap.end - 1)
    } else {
        String::new()
    };
    frames.sentence(&(closing + &omitted), top);
    frames.figure
}

impl<'a> Frames<'a> {
    fn new(trace: &'a Trace) -> Self {
        let (layout, machines) = (&trace.layout, trace.machines());
        let edges = layout
            .neighbours
            .iter()
            .enumerate()
            .flat_map(|(one, others)| others.iter().map(move |&it| (one, it)));
        let wraps = machines > 2
            && (trace.reads(0).contains(&(machines - 1)) || trace.reads(machines - 1).contains(&0));
        let graph =
            Graph::new(machines, edges).unwrap_or_else(|_| Graph::line(machines.max(2), wraps));
        let honest = (0..machines).filter(|machine| !trace.byzantine().contains(machine));
        let cells = || (0..=trace.steps()).cartesian_product(honest.clone());
        let (links, mut written): (Vec<_>, Vec<_>) =
            (0..trace.variables().len()).partition(|&it| layout.declarations[it].is_link);
        let taken = |variable| {
            // Unlike `collect`, `extend` does not first hold a copy of every value.
            let mut values = BTreeSet::new();
            values.extend(cells().map(|(state, machine)| trace.value(state, machine, variable)));
            Vec::from_iter(values)
        };
        let fill = written
            .iter()
            .filter(|&&it| layout.declarations[it].kind != Kind::Integer)
            .map(|&it| (it, taken(it)))
            .find(|it| it.1.len() <= FILLS.len());
        let points = |&variable: &usize| {
            let is_edge = |it, value| {
                value == NONE
                    || value == it as i64
                    || graph.neighbours(it).contains(&(value as usize))
            };
            layout.declarations[variable].is_pointer
                && cells().all(|(state, it)| is_edge(it, trace.value(state, it, variable)))
        };
        let arrow = written.iter().copied().find(points);
        written.retain(|&it| Some(it) != arrow && Some(it) != fill.as_ref().map(|it| it.0));
        let mut frames = Self {
            trace,
            places: Vec::new(),
            size: (0.0, 0.0),
            radius: 0.0,
            fill,
            arrow,
            written,
            links,
            figure: Figure::default(),
            graph,
        };

        let widest = cells()
            .take(10_000)
            .map(|(state, it)| width_of(&frames.inside(state, it)))
            .fold(0.0, f64::max);
        let radius = (widest * SMALL_PRINT / LABEL / 2.0 + 3.0).clamp(8.0, 26.0);
        let places = placement::place(&frames.graph);
        let (width, height) =
            places.iter().fold((0.0, 0.0), |(x, y): At, it| (x.max(it.0), y.max(it.1)));
        let closest = places
            .iter()
            .tuple_combinations()
            .map(|(a, b)| distance(*a, *b))
            .take(600_000)
            .fold(1.0, f64::min)
            .max(0.3);
        let ends =
            cells().take(10_000).filter(|_| layout.has_queues()).flat_map(|(state, machine)| {
                frames.graph.neighbours(machine).iter().map(move |&other| (state, machine, other))
            });
        let queues = ends
            .map(|(state, machine, other)| width_of(&frames.beside_edge(state, machine, other)))
            .fold(0.0, f64::max)
            * SMALL_PRINT
            / LABEL;
        let between = if frames.links.is_empty() && trace.byzantine().is_empty() {
            22.0
        } else {
            f64::max(50.0, queues + 16.0)
        };
        let (wanted, edge) =
            ((2.0 * radius + between) / closest, radius + f64::max(17.0, queues - radius));
        let scale = wanted.min((RIGHT - MARGIN - 2.0 * edge) / width.max(height).max(1.0));
        frames.radius = (radius * (1.4 * scale / wanted).min(1.0)).max(1.5);
        frames.size = ((width * scale + 2.0 * edge).max(96.0), height * scale + 2.0 * edge + LINE);
        let left = (frames.size.0 - width * scale) / 2.0;
        frames.places = places.iter().map(|(x, y)| (left + x * scale, edge + y * scale)).collect();
        frames
    }

    /// What is written in a disc.
    fn inside(&self, state: usize, machine: usize) -> String {
        self.written
            .iter()
            .map(|&it| self.trace.show_own(machine, it, self.trace.value(state, machine, it)))
            .join(",")
    }

    /// What is written near `machine`, beside its edge to `other`.
    fn beside_edge(&self, state: usize, machine: usize, other: usize) -> String {
        let (trace, layout) = (self.trace, &self.trace.layout);
        let shown = self.links.iter().filter_map(|&variable| {
            let place = layout.place_for(machine, variable, other);
            let place =
                place.filter(|&place| !trace.is_absent(machine, trace.state(state)[place]))?;
            let (declaration, value) =
                (&layout.declarations[variable], trace.show(variable, trace.state(state)[place]));
            let is_named = declaration.kind == Kind::Queue && self.links.len() > 1;
            Some(if is_named { format!("{}{value}", declaration.name) } else { value })
        });
        shown.collect_vec().join(",")
    }

    fn write(&mut self, label: String, at: At, starts: bool, size: f64) {
        self.figure
            .strokes
            .extend((!label.is_empty()).then_some(Stroke::Text(label, at, starts, size)));
    }

    /// Writes `sentence` from `top` down, and returns where it ends.
    fn sentence(&mut self, sentence: &str, top: f64) -> f64 {
        let lines = textwrap::wrap(sentence.trim(), 86)
            .into_iter()
            .filter(|it| !it.is_empty())
            .take(3)
            .collect_vec();
        for (index, line) in lines.iter().enumerate() {
            self.write(line.to_string(), (MARGIN, top + (index as f64 + 0.7) * LINE), true, LABEL);
        }
        self.figure.end_part(lines.len() as f64 * LINE + 4.0)
    }

    fn legend(&mut self, top: f64) -> f64 {
        let (trace, names) = (self.trace, |of: &[usize]| {
            of.iter().map(|&it| &self.trace.variables()[it]).join(", ")
        });
        let mut entries = vec![
            ("moves".to_owned(), PAPER, INK, 3.0),
            ("is privileged".to_owned(), PAPER, INK, 1.5),
            ("is not".to_owned(), PAPER, MUTED, 0.6),
        ];
        let has_liars = !trace.byzantine().is_empty();
        entries.extend(has_liars.then(|| ("is Byzantine".to_owned(), LIAR, MUTED, 0.6)));
        if let Some((variable, values)) = &self.fill {
            entries.extend(values.iter().zip(FILLS).map(|(&it, fill)| {
                (
                    format!("{} = {}", names(&[*variable]), trace.show(*variable, it)),
                    fill,
                    MUTED,
                    0.6,
                )
            }));
        }
        let notes = [
            (self.arrow.as_slice(), "Arrows"),
            (&self.written, "In a disc"),
            (
                &self.links,
                if trace.layout.has_queues() {
                    "Beside an edge, near its owner or receiver"
                } else {
                    "Beside an edge, near its owner"
                },
            ),
        ];
        let notes = notes
            .iter()
            .filter(|it| !it.0.is_empty())
            .map(|(of, place)| format!("{place}: {}.", names(of)))
            .chain(
                has_liars.then(|| "Beside a liar's edge: what it shows to that mover.".to_owned()),
            )
            .join(" ");
        let (mut x, mut lines) = (MARGIN, 1.0);
        for (label, fill, outline, pen) in entries {
            let label = fitted(&label, 300.0);
            if x + 20.0 + width_of(&label) > RIGHT {
                (x, lines) = (MARGIN, lines + 1.0);
            }
            let y = top + (lines - 0.5) * LINE;
            self.figure.strokes.push(Stroke::Disc((x + 7.0, y), 6.0, fill, outline, pen));
            let width = width_of(&label);
            self.write(label, (x + 19.0, y), true, LABEL);
            x += 32.0 + width;
        }
        let top = self.figure.end_part(lines * LINE);
        self.sentence(&notes, top)
    }

    fn frame(&mut self, state: usize, corner: At) {
        let (trace, radius) = (self.trace, self.radius);
        let places = self.places.iter().map(|(x, y)| (corner.0 + x, corner.1 + y)).collect_vec();
        // So far from one machine towards another, and so far to the side.
        let towards = |from: usize, to: usize, along: f64, aside: f64| {
            let ((x, y), length) = (places[from], distance(places[from], places[to]).max(1e-9));
            let (dx, dy) = ((places[to].0 - x) / length, (places[to].1 - y) / length);
            (x + along * dx - aside * dy, y + along * dy + aside * dx)
        };
        self.figure.strokes.extend(
            self.graph.edges().map(|(a, b)| Stroke::Line([places[a], places[b]], [175; 3], 0.8)),
        );
        for (machine, variable) in (0..trace.machines()).cartesian_product(self.arrow) {
            let Some(target) = usize::try_from(trace.value(state, machine, variable))
                .ok()
                .filter(|&it| it != machine)
            else {
                continue;
            };
            let at = |back: f64, aside| {
                towards(
                    target,
                    machine,
                    radius + back * radius.min(8.0) / 8.0,
                    aside * radius.min(8.0) / 8.0,
                )
            };
            let is_mutual = trace.value(state, target, variable) == machine as i64;
            let start = if is_mutual {
                towards(target, machine, distance(places[machine], places[target]) / 2.0, 0.0)
            } else {
                places[machine]
            };
            self.figure.strokes.push(Stroke::Line([start, at(8.0, 0.0)], ACCENT, 2.0));
            self.figure
                .strokes
                .push(Stroke::Polygon(vec![at(1.0, 0.0), at(9.5, 4.0), at(9.5, -4.0)], ACCENT));
        }
        let is_legible = radius >= 8.0;
        for machine in 0..trace.machines() {
            let moves = state < trace.steps()
                && trace.moves(state).binary_search_by_key(&machine, Move::machine).is_ok();
            let (outline, pen) = match trace.privileged(state).binary_search(&machine).is_ok() {
                true => (INK, if moves { 3.0 } else { 1.5 }),
                false => (MUTED, 0.6),
            };
            let fill = self.fill.iter().find_map(|(variable, values)| {
                values.binary_search(&trace.value(state, machine, *variable)).ok()
            });
            self.figure.strokes.push(Stroke::Disc(
                places[machine],
                radius,
                if trace.byzantine().contains(&machine) { LIAR } else { FILLS[fill.unwrap_or(0)] },
                outline,
                pen,
            ));
            if !is_legible {
                continue;
            }
            let neighbours = self.graph.neighbours(machine).to_vec();
            let name =
                trace.layout.nodes.get(machine).map_or(machine.to_string(), |it| fitted(it, 50.0));
            if self.written.is_empty() && width_of(&name) <= 2.0 * radius {
                self.write(name, places[machine], false, SMALL_PRINT);
            } else {
                self.write(
                    fitted(&self.inside(state, machine), 2.4 * radius),
                    places[machine],
                    false,
                    SMALL_PRINT,
                );
                let at = beside(
                    places[machine],
                    neighbours.iter().map(|&it| places[it]),
                    radius,
                    width_of(&name),
                );
                self.write(name, at, false, SMALL_PRINT - 1.0);
            }
            for &other in &neighbours {
                let values = self.beside_edge(state, machine, other);
                // Wide values keep clear of the disc and of the edge.
                let excess = (width_of(&values) * SMALL_PRINT / LABEL / 2.0 - 9.0).max(0.0);
                let (from, to) = (places[machine], places[other]);
                let level = ((to.0 - from.0) / distance(from, to).max(1e-9)).abs();
                let [along, aside] = [level, (1.0 - level * level).max(0.0).sqrt()]
                    .map(|share| if trace.layout.has_queues() { share * excess } else { 0.0 });
                self.write(
                    values,
                    towards(machine, other, radius + 11.0 + along, 7.0 + aside),
                    false,
                    SMALL_PRINT,
                );
            }
        }
        let moves = if state < trace.steps() && is_legible { trace.moves(state) } else { &[] };
        for made in moves {
            for lies in made.shown().chunk_by(|one, next| one.liar() == next.liar()) {
                let values =
                    lies.iter().map(|lie| trace.show(lie.variable(), lie.value())).join(",");
                let at = towards(lies[0].liar(), made.machine(), radius + 11.0, -7.0);
                self.write(values, at, false, SMALL_PRINT);
            }
        }
        let caption = format!("{state}: {}", self.caption(state));
        self.write(
            fitted(caption.trim_end_matches([':', ' ']), self.size.0),
            (corner.0 + self.size.0 / 2.0, corner.1 + self.size.1 - LINE * 0.8),
            false,
            LABEL - 1.0,
        );
    }

    /// Whether the state is legal, and the rules that are used in it.
    fn caption(&self, state: usize) -> String {
        let moves = if state < self.trace.steps() { Some(self.trace.moves(state)) } else { None };
        let labels = moves.into_iter().flatten().filter_map(|it| it.label()).unique();
        let fault = moves.filter(|it| it.is_empty()).map(|_| "fault");
        self.trace
            .is_legal(state)
            .then_some("legal")
            .into_iter()
            .chain(labels)
            .chain(fault)
            .join(", ")
    }
}

/// The middle of a label of this `width`, in the widest gap between the edges of a disc.
fn beside(centre: At, neighbours: impl Iterator<Item = At>, radius: f64, width: f64) -> At {
    let angles = neighbours
        .map(|it| (it.1 - centre.1).atan2(it.0 - centre.0))
        .sorted_by(f64::total_cmp)
        .collect_vec();
    let next =
        angles.iter().skip(1).copied().chain(angles.first().map(|it| it + std::f64::consts::TAU));
    let gap = angles
        .iter()
        .zip(next)
        .max_by(|one, other| (one.1 - one.0).total_cmp(&(other.1 - other.0)));
    let (sin, cos) = gap.map_or(0.0, |(from, to)| (from + to) / 2.0).sin_cos();
    (centre.0 + cos * (radius + 4.0 + width * 0.4), centre.1 + sin * (radius + 8.0))
}
