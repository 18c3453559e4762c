//! The steps of every size, as the paths of one finite graph.
//!
//! A step is a word with a *letter* for each machine. An automaton reads it through a window as wide as a
//! view, and sums the marks of the conditions before and after the step. On a ring it guesses the letters
//! around machine 0, the *seam*, and confirms them at the end. A node is a state of that automaton together
//! with the sums still to come, so an edge knows the sums on both sides of its machine.

use indexmap::IndexSet;
use itertools::{Itertools, iproduct};
use selfstab_base::{Budget, BuildFastHasher, FastMap, Limit, Reservation};
use selfstab_lang::uniform::{Condition, Line};
use selfstab_state::Demon;

/// Every path leads from the first of these nodes to the second.
pub const START: u32 = 0;
/// See [`START`].
pub const END: u32 = 1;

const MAX_EDGES: usize = 1 << 23;
const BYTES_PER_EDGE: usize = 200;

/// What a ranking may know of a machine in a state, the most local first: see [`Words::prefixes`].
pub type Label = Vec<u16>;

/// One machine of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    /// The node before it.
    pub from: u32,
    /// The node after it.
    pub to: u32,
    /// The numbers of its labels before and after the step.
    pub labels: [u32; 2],
}

/// Invariant: every edge is on a path.
pub struct StepGraph {
    /// By their numbers.
    pub labels: Vec<Label>,
    /// How many nodes there are.
    pub nodes: usize,
    /// Those of the steps that are still to be ranked.
    pub edges: Vec<Edge>,
    _memory: Reservation,
}

/// What is summed beside `legal`.
#[derive(Clone, Copy)]
pub enum Aside<'a> {
    /// The marks of a condition.
    Condition(&'a Condition),
    /// Those of a condition on steps.
    Step(&'a Condition),
    /// Whether some machine can move.
    Privileges,
    /// Whether some machine but the first has one of these states; and whether it has another, and follows one that has.
    Among(&'a [u8]),
}

/// The steps that stand for those of a demon: docs/methods/every-n.md.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// One machine moves.
    Single,
    /// Any machines move.
    Any,
    /// All privileged machines move.
    All,
    /// Any machines move, with no reduction; if they are kept `apart`, no two neighbours.
    Unreduced {
        /// See there.
        apart: bool,
    },
}

impl Pace {
    /// The steps for `demon`, if it is one for which that reduction is proved.
    pub fn of(demon: Demon) -> Result<Self, Limit> {
        match demon {
            Demon::Central | Demon::LocallyCentral => Ok(Self::Single),
            Demon::Distributed => Ok(Self::Any),
            Demon::Synchronous => Ok(Self::All),
            _ => Err(Limit::Unsupported("the proofs do not cover this demon")),
        }
    }

    /// The very steps of `demon`, which a claim about steps can tell from those that stand for them.
    pub fn exactly(demon: Demon) -> Result<Self, Limit> {
        match demon {
            Demon::Distributed => Ok(Self::Unreduced { apart: false }),
            Demon::LocallyCentral => Ok(Self::Unreduced { apart: true }),
            _ => Self::of(demon),
        }
    }
}

/// Which words a graph has.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    /// Whose they are.
    pub line: &'a Line,
    /// The fewest machines that they have.
    pub shortest: u8,
    /// Which steps they are; or none, for states.
    pub pace: Option<Pace>,
    /// Whether the seam is left unconfirmed, which lets in more words and makes the graph far smaller.
    pub is_open: bool,
    /// Whether one machine is *frozen*, and does not move.
    pub freezes: bool,
    /// Whether they are legal, before and after, where that matters.
    pub legal: [Option<bool>; 2],
    /// See there.
    pub aside: Aside<'a>,
    /// What the sum of that has to be, before the step.
    pub wanted: &'a (dyn Fn(u16) -> bool + Sync),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Letter {
    kind: u8,
    /// Before and after.
    states: [u8; 2],
    moves: bool,
    is_frozen: bool,
}

/// The kind of what lies off a chain.
const OFF: u8 = 63;

/// As many letters as a view has, or one less; and then default ones.
type Window = [Letter; 5];

/// Before and after the step: the sum for `legal`, and the one aside.
type Sums = [[u16; 2]; 2];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Prefix {
    seam: Window,
    /// The next window, but for its last letter.
    overlap: Window,
    sums: Sums,
    /// What the demon has to remember of the movers.
    movers: u8,
    has_frozen: bool,
    /// How many machines have been read, as far as that matters.
    length: u8,
}

/// A transition of the automaton: the state before it, if it is not the first, and what it reads.
type Arc = (Option<u32>, Window);

impl Words<'_> {
    /// The graph whose paths they are.
    pub fn graph(&self, budget: &Budget) -> Result<StepGraph, Limit> {
        let mut memory = budget.reserve(0)?;
        let mut afford = |edges: usize| match edges {
            MAX_EDGES.. => Err(Limit::Size("the graph of all steps has over 2²³ edges")),
            _ => budget.poll().and_then(|()| memory.resize((edges * BYTES_PER_EDGE) as u64)),
        };
        let (last, letters) =
            (self.width() - 1, (0..=2 * self.line.ends).map(|it| self.letters(it)).collect_vec());
        let (mut states, mut arcs) = (IndexSet::<Prefix, BuildFastHasher>::default(), 0);
        let (mut into, mut finals) = (Vec::<Vec<Arc>>::new(), Vec::new());
        let mut open =
            self.firsts(&letters, budget)?.into_iter().map(|it| (None, it)).collect_vec();
        while let Some((from, state)) = open.pop() {
            afford(arcs)?;
            for window in self.extensions(state.overlap, last, &letters) {
                let Some(next) = self.read(state, &window) else { continue };
                if usize::from(window[self.line.reach[0]].kind) == 2 * self.line.ends {
                    finals.extend(self.accepts(&next).then_some((from, window)));
                    continue;
                }
                let (number, is_new) = states.insert_full(next);
                open.extend(is_new.then_some((Some(number as u32), next)));
                into.resize_with(states.len(), Vec::new);
                into[number].push((from, window));
                arcs += 1;
            }
        }

        let (mut nodes, mut labels) =
            (FastMap::default(), IndexSet::<Label, BuildFastHasher>::default());
        let (mut edges, mut open) = (Vec::new(), vec![(END, &finals, Sums::default())]);
        while let Some((to, entering, right)) = open.pop() {
            afford(arcs.max(edges.len()))?;
            for &(before, window) in entering {
                let (state, onward) = (
                    before.map_or_else(|| self.first(window), |it| states[it as usize]),
                    self.add(self.marks(&window), right),
                );
                let fresh = nodes.len() as u32 + 2;
                let from = before.map_or(START, |it| *nodes.entry((it, onward)).or_insert(fresh));
                open.extend(
                    before.filter(|_| from == fresh).map(|it| (from, &into[it as usize], onward)),
                );
                let labels = [0, 1].map(|time| {
                    labels.insert_full(self.label(&state, &window, right, time)).0 as u32
                });
                edges.push(Edge { from, to, labels });
            }
        }
        Ok(StepGraph {
            labels: labels.into_iter().collect(),
            nodes: nodes.len() + 2,
            edges,
            _memory: memory,
        })
    }

    /// The lengths of a label up to: the nearest machines; the view; the sums for `legal` to the left and right,
    /// and the side of the frozen machine; the seam, and the index modulo the period; the sums aside.
    pub fn prefixes(&self) -> [usize; 5] {
        let width = self.width();
        [width.min(3), width, width + 3, 2 * width + 3, 2 * width + 5]
    }

    fn label(&self, state: &Prefix, window: &Window, right: Sums, time: usize) -> Label {
        let code = |it: &Letter| {
            u16::from(it.kind) << 7 | u16::from(it.is_frozen) << 6 | u16::from(it.states[time])
        };
        let view = (0..self.width())
            .sorted_by_key(|it| it.abs_diff(self.line.reach[0]))
            .map(|it| code(&window[it]));
        let (left, right, period) = (state.sums[time], right[time], self.line.class[1] as u16);
        let seam = state.seam[..self.width() - 1].iter().map(code);
        view.chain([left[0], right[0], state.has_frozen.into()])
            .chain(seam)
            .chain([u16::from(state.length) % period, left[1], right[1]])
            .collect()
    }

    fn width(&self) -> usize {
        self.line.reach[0] + self.line.reach[1] + 1
    }

    fn letters(&self, kind: usize) -> Vec<Letter> {
        let letter =
            |states, moves, is_frozen| Letter { kind: kind as u8, states, moves, is_frozen };
        let resting = iproduct!(0..self.line.states(kind) as u8, 0..=u8::from(self.freezes))
            .map(|(it, frozen)| letter([it; 2], false, frozen == 1));
        let moving = self.line.changes(kind).into_iter().filter(|_| self.pace.is_some());
        resting.chain(moving.map(|(old, new)| letter([old, new], true, false))).collect()
    }

    /// `window` with each letter that can stand at `place`. It is no wider than a ring, so no machine is in it twice.
    fn extensions(&self, window: Window, place: usize, letters: &[Vec<Letter>]) -> Vec<Window> {
        let (before, middle, last) =
            (usize::from(window[place - 1].kind), self.line.ends, 2 * self.line.ends);
        let next = match before {
            // A view that ends at its machine sees off a chain only to the left.
            _ if before == usize::from(OFF) && self.line.reach[1] == 0 => letters[0].clone(),
            _ if before >= last && !self.line.wraps => {
                vec![Letter { kind: OFF, ..Letter::default() }]
            }
            _ if before == last => letters[0].clone(),
            _ => letters[before + usize::from(before != middle)..=before + 1].concat(),
        };
        let is_single = matches!(self.pace, None | Some(Pace::Single));
        let clashes = |new: &Letter| {
            window[..place]
                .iter()
                .any(|it| (is_single && it.moves && new.moves) || (it.is_frozen && new.is_frozen))
        };
        next.into_iter().filter(|it| !clashes(it)).map(|it| with(window, place, it)).collect()
    }

    /// The states before machine 0.
    fn firsts(&self, letters: &[Vec<Letter>], budget: &Budget) -> Result<Vec<Prefix>, Limit> {
        let (left, off) = (self.line.reach[0], [Letter { kind: OFF, ..Letter::default() }; 5]);
        let (from, mut windows) = match self.line.wraps {
            true => (
                1,
                letters.concat().into_iter().map(|it| with(Window::default(), 0, it)).collect_vec(),
            ),
            false => (left + 1, letters[0].iter().map(|&it| with(off, left, it)).collect_vec()),
        };
        for place in from..self.width() - 1 {
            budget.poll()?;
            if windows.len() > MAX_EDGES >> 8 {
                return Err(Limit::Size("the machines around machine 0 have too many steps"));
            }
            windows =
                windows.into_iter().flat_map(|it| self.extensions(it, place, letters)).collect();
        }
        let is_first =
            |it: &Window| !self.line.wraps || usize::from(it[left - 1].kind) == 2 * self.line.ends;
        Ok(windows.into_iter().filter(is_first).map(|it| self.first(it)).unique().collect())
    }

    fn first(&self, mut window: Window) -> Prefix {
        window[self.width() - 1..].fill(Letter::default());
        Prefix {
            seam: if self.line.wraps && !self.is_open { window } else { Window::default() },
            overlap: window,
            ..Prefix::default()
        }
    }

    /// The state after the machine at the centre of `window`, if it can do what its letter says.
    fn read(&self, state: Prefix, window: &Window) -> Option<Prefix> {
        const ONE: u8 = 1;
        const BEGUN: u8 = 2;
        const MORE: u8 = 4;
        const RESTED: u8 = 8;
        let (own, before) = (window[self.line.reach[0]], window[self.line.reach[0] - 1]);
        let (moves, seen) = (
            self.line.moves.get(own.kind.into(), window.iter().map(|it| it.states[0])),
            state.movers,
        );
        if (own.moves && !moves.contains(&own.states[1])) || (own.is_frozen && state.has_frozen) {
            return None;
        }
        // Each step of a demon is a sequence of these: docs/methods/every-n.md.
        let movers = match (self.pace, own.moves) {
            (Some(Pace::All), _) => {
                (own.moves != moves.is_empty()).then_some(seen | u8::from(own.moves))?
            }
            (Some(Pace::Unreduced { apart }), true) => (!(apart && before.moves)).then_some(ONE)?,
            (Some(Pace::Any), _) if self.line.is_one_way && self.line.wraps => {
                Some(seen | if own.moves { ONE | ((seen & ONE) * MORE) } else { RESTED })
                    .filter(|it| it & (MORE | RESTED) != MORE | RESTED)?
            }
            (Some(Pace::Any), true) if before.moves && !self.line.is_one_way => seen | ONE,
            (_, true) => (seen & BEGUN == 0).then_some(ONE | BEGUN)?,
            (_, false) => seen,
        };
        let (period, mut overlap) = (self.line.class[1] as u8, with(*window, 0, Letter::default()));
        overlap.rotate_left(1);
        let length =
            state.length + 1 - if state.length + 1 >= self.shortest + period { period } else { 0 };
        Some(Prefix {
            overlap,
            sums: self.add(state.sums, self.marks(window)),
            movers,
            has_frozen: state.has_frozen || own.is_frozen,
            length,
            ..state
        })
    }

    fn accepts(&self, state: &Prefix) -> bool {
        let [residue, period] = self.line.class;
        (!self.line.wraps || self.is_open || state.overlap == state.seam)
            && (state.movers & 1 == 1) == self.pace.is_some()
            && state.has_frozen == self.freezes
            && state.length >= self.shortest
            && usize::from(state.length) % period == residue
            && state.sums.iter().zip(self.legal).all(|(sums, legal)| {
                legal.is_none_or(|legal| legal == self.line.legal.holds[usize::from(sums[0])])
            })
            && (self.wanted)(state.sums[0][1])
    }

    fn marks(&self, window: &Window) -> Sums {
        let (centre, line) = (self.line.reach[0], self.line);
        [0, 1].map(|time| {
            let (kind, view) =
                (usize::from(window[centre].kind), window.iter().map(|it| it.states[time]));
            let aside = match self.aside {
                Aside::Condition(condition) => *condition.marks.get(kind, view.clone()),
                Aside::Step(condition) => {
                    let deed = |letter: &Letter| {
                        line.deed(letter.kind.into(), letter.states, letter.moves)
                    };
                    if time == 0 { *condition.marks.get(kind, window.iter().map(deed)) } else { 0 }
                }
                Aside::Privileges => (!line.moves.get(kind, view.clone()).is_empty()).into(),
                Aside::Among(some) => match [centre - 1, centre]
                    .map(|it| kind > 0 && some.contains(&window[it].states[time]))
                {
                    [_, true] => 1,
                    [follows, false] => 2 * u16::from(follows),
                },
            };
            [*line.legal.marks.get(kind, view), aside]
        })
    }

    fn add(&self, one: Sums, other: Sums) -> Sums {
        let sum = |condition: &Condition, one: u16, other: u16| {
            condition.sums[usize::from(one)][usize::from(other)]
        };
        [0, 1].map(|time| {
            let ([legal, aside], [more, further]) = (one[time], other[time]);
            [
                sum(&self.line.legal, legal, more),
                if let Aside::Condition(it) | Aside::Step(it) = self.aside {
                    sum(it, aside, further)
                } else {
                    aside | further
                },
            ]
        })
    }
}

fn with(mut window: Window, place: usize, letter: Letter) -> Window {
    window[place] = letter;
    window
}
