//! A trace as a space-time diagram: time runs to the right, and each machine has a row.
//!
//! The first panel shows the privileges, as dots joined by lines that follow each one round the
//! ring. Every variable then has a panel, shaded by value. A trace too large for that is pooled
//! into a bounded number of cells, so neither the picture nor its file grows without end.

use selfstab_state::{Declaration, NONE};

use super::axes::Axes;
use super::canvas::{
    ACCENT, At, Canvas, Colour, DISC, FAINT, INK, LABEL, LEFT, LIAR, Language, MUTED, Mark, PAPER,
    RIGHT, width_of,
};
use crate::Trace;

/// The most machines and states that are drawn as dots and lines.
const DETAILED: (usize, usize) = (40, 210);
/// The most rows and columns of cells in a panel.
const CELLS: (usize, usize) = (100, 266);
/// How many shades a panel of values has.
const SHADES: f64 = 24.0;
/// The shade of pooled privileges that do not move: in grey too, well apart from a legal state.
const WAITING: f64 = 0.36;

const MOVES: Mark = Mark(DISC, ACCENT, ACCENT);
const WAITS: Mark = Mark(DISC, PAPER, ACCENT);
const LINK: Mark = Mark(&[(-2.2, -0.8), (0.0, -0.8), (2.2, 1.0), (0.0, -0.8)], ACCENT, ACCENT);
const FAULT: Mark = Mark(&[(-0.2, -1.7), (0.2, -1.7), (0.2, 1.7), (-0.2, 1.7)], INK, INK);

const ROUND: Mark = Mark(&[(0.0, -1.7), (0.0, 1.7), (0.0, -1.7)], MUTED, MUTED);

/// Across the page of an article, a smaller figure would be under six points high.
const LEGIBLE: f64 = 10.5;

impl Trace {
    /// A space-time diagram of the run, as an SVG document: who is privileged and who moves in
    /// each state, above the values of each variable. It can be printed in grey.
    ///
    /// With over 40 machines or 210 states, privileges and moves are shown as shaded areas.
    ///
    /// A run on a graph, or with channels, is drawn on its graph instead, as by [`to_tikz`](Self::to_tikz).
    pub fn to_svg(&self) -> String {
        if !self.layout.nodes.is_empty() || self.layout.has_queues() {
            return super::on_graph::figure(self).draw(Language::Svg);
        }
        let (machines, states) = (self.machines(), self.steps() + 1);
        let size = ((states as f64 * 76.0).min(RIGHT - LEFT), (machines as f64 * 20.0).min(240.0));
        let mut diagram = Diagram {
            trace: self,
            states,
            pitch: (size.0 / states as f64, size.1 / machines as f64),
            cells: (machines.min(CELLS.0), states.min(CELLS.1)),
            axes: Axes::of_grid((LEFT, 0.0), size, states, machines),
            canvas: Canvas::default(),
        };
        if !self.title.is_empty() {
            diagram.canvas.title(&self.title);
        }
        if let Some(struck) = self.struck() {
            diagram.canvas.note(&format!("Step 0 is a legal state with {struck} corrupted."));
        }
        self.liars_in_words().into_iter().for_each(|liars| diagram.canvas.note(&liars));
        diagram.draw_privileges();
        (0..self.variables().len()).for_each(|variable| diagram.draw_variable(variable));
        let closing = self.cycle_in_words().map_or(String::new(), |it| format!(" (a cycle: {it})"));
        let Diagram { axes, mut canvas, .. } = diagram;
        axes.draw_x(&mut canvas, |step| step.to_string());
        axes.name_x(&mut canvas, &format!("step{closing}"));
        canvas.finish()
    }
}

struct Diagram<'a> {
    trace: &'a Trace,
    states: usize,
    /// The width of a state and the height of a machine.
    pitch: At,
    /// The rows and columns of cells.
    cells: (usize, usize),
    /// Those of the panel being drawn.
    axes: Axes,
    canvas: Canvas,
}

impl Diagram<'_> {
    fn centre(&self, state: usize, machine: usize) -> At {
        self.axes.place(state as f64, machine as f64)
    }

    /// The top left corner of a machine's place in a state.
    fn corner(&self, (state, machine): (usize, usize)) -> At {
        let (x, y) = self.axes.place(state as f64 - 0.5, machine as f64 - 0.5);
        (x.round(), y.round())
    }

    fn moves(&self, state: usize, machine: usize) -> bool {
        state < self.trace.steps()
            && self.trace.moves(state).iter().any(|it| it.machine() == machine)
    }

    /// Draws a panel: its heading and legend, what `draw` puts in it, and its frame.
    fn panel(&mut self, heading: &str, legend: &[(bool, Mark, &str)], draw: impl Fn(&mut Self)) {
        self.canvas.legend(heading, legend);
        self.axes.corner.1 = self.canvas.take(self.axes.size.1);
        draw(self);
        let (from, to) = (self.axes.corner, self.axes.end());
        self.canvas.line(&[from, (to.0, from.1), to, (from.0, to.1), from], MUTED, 0.75);
        self.axes.draw_y(&mut self.canvas, 15.0, |machine| machine.to_string());
        self.axes.name_y(&mut self.canvas, "machine");
    }

    /// Paints each cell in the colour of the first state and machine that it stands for.
    /// Neighbours in a row share a rectangle, so that a long trace gives a small file.
    fn paint(&mut self, colour: impl Fn(usize, usize) -> Colour) {
        let (rows, columns) = self.cells;
        let state = |column: usize| (column * self.states).div_ceil(columns);
        let machine = |row: usize| (row * self.trace.machines()).div_ceil(rows);
        for row in 0..rows {
            let cells: Vec<_> =
                (0..columns).map(|at| (at, colour(state(at), machine(row)))).collect();
            for run in cells.chunk_by(|one, next| one.1 == next.1).filter(|it| it[0].1 != PAPER) {
                let (first, colour) = run[0];
                let from = self.corner((state(first), machine(row)));
                let to = self.corner((state(first + run.len()), machine(row + 1)));
                self.canvas.rectangle(from, to, colour);
            }
        }
    }

    fn draw_privileges(&mut self) {
        let trace = self.trace;
        let is_detailed = trace.machines() <= DETAILED.0 && self.states <= DETAILED.1;
        let radius = (self.pitch.0.min(self.pitch.1) * 0.3).min(4.0);
        let faults = (0..trace.steps()).filter(|&step| trace.moves(step).is_empty());
        let mut faults: Vec<f64> = faults.map(|step| self.corner((step + 1, 0)).0).collect();
        faults.dedup();
        let round_ends = if is_detailed { trace.round_ends() } else { Vec::new() };
        let legend = [
            (true, if is_detailed { MOVES } else { Mark::swatch(ACCENT) }, "moves"),
            (is_detailed && radius >= 2.0, WAITS, "waits"),
            (!is_detailed, Mark::swatch(shade(WAITING)), "waits"),
            (is_detailed, LINK, "kept or handed on"),
            ((0..self.states).any(|it| trace.is_legal(it)), Mark::swatch(FAINT), "legal state"),
            (!round_ends.is_empty(), ROUND, "end of a round"),
            (!faults.is_empty(), FAULT, "fault"),
        ];
        self.panel("Privileges", &legend, |this| {
            this.paint(|state, _| if trace.is_legal(state) { FAINT } else { PAPER });
            for &state in &round_ends {
                let x = this.centre(state, 0).0;
                this.canvas.line(&[(x, this.axes.corner.1), (x, this.axes.end().1)], MUTED, 0.75);
            }
            if is_detailed {
                this.draw_threads(radius)
            } else {
                this.draw_pools()
            }
            for &x in &faults {
                this.canvas.line(&[(x, this.axes.corner.1), (x, this.axes.end().1)], INK, 2.5);
            }
        });
    }

    /// A dot for each privilege, and a line wherever one is kept or handed on.
    fn draw_threads(&mut self, radius: f64) {
        let (trace, pen) = (self.trace, (radius / 2.5).clamp(0.6, 1.25));
        for step in (0..trace.steps()).filter(|&step| !trace.moves(step).is_empty()) {
            for &holder in trace.privileged(step + 1) {
                for giver in self.givers(step, holder) {
                    self.draw_link(step, (giver, holder), pen);
                }
            }
        }
        for state in 0..self.states {
            for &machine in trace.privileged(state) {
                let at = self.centre(state, machine);
                if self.moves(state, machine) {
                    self.canvas.mark(MOVES, at, radius.max(1.2));
                } else if radius >= 2.0 {
                    self.canvas.mark(WAITS, at, radius * 0.75);
                }
            }
        }
    }

    /// From whom `holder` has its privilege after `step`: from itself if it waited, and from the
    /// movers that it reads. If it waited and reads both ways, nothing tells that they added to it.
    fn givers(&self, step: usize, holder: usize) -> Vec<usize> {
        let read = self.trace.reads(holder).iter().copied().filter(|&other| other != holder);
        let waited = self.trace.privileged(step).contains(&holder) && !self.moves(step, holder);
        let may_receive = !waited || read.clone().count() == 1;
        let mut givers: Vec<usize> =
            read.filter(|&it| may_receive && self.moves(step, it)).collect();
        if waited || givers.is_empty() {
            givers.push(holder);
        }
        givers
    }

    /// A link between the first and last rows leaves by one edge and comes back by the other.
    fn draw_link(&mut self, step: usize, (from, to): (usize, usize), pen: f64) {
        let (start, end) = (self.centre(step, from), self.centre(step + 1, to));
        if from.abs_diff(to) <= 1 {
            return self.canvas.line(&[start, end], ACCENT, pen);
        }
        let (middle, top, bottom) =
            ((start.0 + end.0) / 2.0, self.axes.corner.1, self.axes.end().1);
        let edge = |leads: bool| (middle, if leads { top } else { bottom });
        self.canvas.line(&[start, edge(from < to)], ACCENT, pen);
        self.canvas.line(&[edge(to < from), end], ACCENT, pen);
    }

    /// A cell is tinted if it holds a privilege, and the darker the more moves it holds.
    fn draw_pools(&mut self) {
        let (trace, states, (rows, columns)) = (self.trace, self.states, self.cells);
        let pool = |state: usize, machine: usize| {
            machine * rows / trace.machines() * columns + state * columns / states
        };
        let mut pools = vec![None::<usize>; rows * columns];
        for state in 0..states {
            for &machine in trace.privileged(state) {
                let moves = usize::from(self.moves(state, machine));
                *pools[pool(state, machine)].get_or_insert(0) += moves;
            }
        }
        let most = pools.iter().flatten().copied().max().unwrap_or(0).max(1);
        self.paint(|state, machine| match pools[pool(state, machine)] {
            None => PAPER,
            Some(0) => shade(WAITING),
            Some(moves) => shade(0.7 + 0.1 * (3 * moves).div_ceil(most) as f64),
        });
    }

    /// Each lie about `variable` stands in the row of its liar, in the half that is towards the mover.
    fn draw_lies(&mut self, variable: usize) {
        let (trace, size) = (self.trace, (self.pitch.1 / 2.0).min(LEGIBLE));
        for step in (0..trace.steps()).filter(|_| self.pitch.0 >= 2.0 * size && size >= 7.0) {
            for made in trace.moves(step) {
                for lie in made.shown().iter().filter(|lie| lie.variable() == variable) {
                    let (mover, (x, y)) = (made.machine(), self.centre(step, lie.liar()));
                    // On a ring, the last row lies above the first.
                    let is_above = (mover < lie.liar()) == (mover.abs_diff(lie.liar()) == 1);
                    let y = y + self.pitch.1 / if is_above { -4.0 } else { 4.0 };
                    self.canvas.label(&trace.show(variable, lie.value()), (x, y), "middle", size);
                }
            }
        }
    }

    /// One panel; or for copies, one for each side from which a machine has any.
    fn draw_variable(&mut self, variable: usize) {
        let (layout, count) = (&self.trace.layout, self.trace.machines());
        let Declaration { name, copy_of, .. } = &layout.declarations[variable];
        let Some(original) = copy_of else {
            let first = |machine| layout.place(machine, variable).next();
            return self.draw_values(variable, &format!("Values of {name}"), &first);
        };
        let sides = [("before", count - 1), ("after", 1)];
        for (side, turn) in sides.into_iter().take(count - 1) {
            let place = |machine| layout.place_for(machine, variable, (machine + turn) % count);
            let side = if count == 2 { "opposite" } else { side };
            if (0..count).any(|machine| place(machine).is_some()) {
                let heading = format!("Copies of {} from the machine {side}", original.name);
                self.draw_values(variable, &heading, &place);
            }
        }
    }

    /// The panel of the value that each machine has at some `place` in a state, if it has one.
    fn draw_values(
        &mut self,
        variable: usize,
        heading: &str,
        place: &dyn Fn(usize) -> Option<usize>,
    ) {
        let (trace, states) = (self.trace, self.states);
        let held = |state, machine| place(machine).map_or(NONE, |place| trace.state(state)[place]);
        // `none` is shaded as one less than the least number.
        let places = (0..states).flat_map(|state| (0..trace.machines()).map(move |it| (state, it)));
        let is_absent = |state, machine| trace.is_absent(machine, held(state, machine));
        let places = places
            .filter(|&(state, machine)| place(machine).is_some() && !is_absent(state, machine));
        let all = places.clone().map(|(state, machine)| held(state, machine));
        let none = all.filter(|&it| it != NONE).min().unwrap_or(0) - 1;
        let value = |state, machine| held(state, machine).max(none);
        let values = places.clone().map(|(state, machine)| value(state, machine));
        let (low, high) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        let is_boolean = trace.is_boolean(variable);
        let name = |it: i64| trace.show(variable, if it == none { NONE } else { it });
        let widest = width_of(&name(low)).max(width_of(&name(high))) / LABEL;
        let size = ((self.pitch.0 - 1.0) / widest).min(self.pitch.1 - 3.0).min(LABEL - 1.0);
        let has_figures = size >= LEGIBLE && !is_boolean;
        let colour = |value: i64| {
            let share = value.abs_diff(low) as f64 / high.abs_diff(low).max(1) as f64;
            shade((share * SHADES).round() / SHADES * if has_figures { 0.5 } else { 0.9 })
        };
        let legend = [
            (true, Mark::swatch(colour(low)), &*name(low)),
            (high > low, Mark::swatch(colour(high)), &*name(high)),
            (
                !trace.byzantine().is_empty(),
                Mark::swatch(LIAR),
                "a liar, and what it shows to the mover on that side",
            ),
        ];
        self.panel(heading, &legend, |this| {
            this.paint(|state, machine| match is_absent(state, machine) {
                true => LIAR,
                false if place(machine).is_none() => PAPER,
                false => colour(value(state, machine)),
            });
            this.draw_lies(variable);
            // A figure stands where its value begins, with a rule above it and one to its left.
            for (state, machine) in places.clone().take_while(|_| has_figures) {
                let (x, top) = this.corner((state, machine));
                if state == 0 {
                    this.canvas.line(&[(x, top), (this.axes.end().0, top)], MUTED, 0.5);
                }
                if state == 0 || value(state - 1, machine) != value(state, machine) {
                    this.canvas.line(&[(x, top), (x, top + this.pitch.1)], MUTED, 0.5);
                    let at = this.centre(state, machine);
                    this.canvas.label(&name(value(state, machine)), at, "middle", size);
                }
            }
        });
    }
}

/// From the paper at depth 0 to the accent at depth 1.
fn shade(depth: f64) -> Colour {
    ACCENT.map(|dark| (255.0 - depth * f64::from(255 - dark)).round() as u8)
}
