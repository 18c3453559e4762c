//! A ring or a chain of every size at once, as a few finite tables.
//!
//! The text is evaluated with n, and the index of a middle machine, left open: see `form` and `eval`. So
//! the tables are right for all n from some threshold on, and no n is tried. Where a question about n
//! or i has no one answer, more machines at each end get tables of their own, up to a limit.
//! docs/methods/every-n.md has the argument.

mod eval;
mod form;
mod rules;
mod tally;

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_state::{ClaimKind, Feature, Features, Liveness};

use self::eval::{Evaluator, Locals};
use self::form::{Form, Sizes};
pub use self::tally::Condition;
use crate::parse::syntax::Topology;
use crate::span::Span;
use crate::term::{Scalar, Term};
use crate::{Params, Program};

/// The most machines at each end that can be special, how far a condition may look, how far it may
/// count, and the greatest modulus of n.
const MAX_ENDS: usize = 5;
const MAX_REACH: u64 = 2;
const MAX_CAP: u8 = 8;
const MAX_PERIOD: usize = 12;

/// The features that the tables, and the proofs for every n that rest on them, cover.
pub const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[Always, Invariant, StepClaim, RuleFairness, Gouda])
};

/// Why a file has no tables.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Irregular {
    /// It is outside the fragment.
    #[error("line {line}: {reason}")]
    Outside {
        /// Where, from 1.
        line: usize,
        /// Why.
        reason: String,
    },
    /// The derivation was stopped.
    #[error(transparent)]
    Limit(Limit),
}

/// An entry for each kind of machine and each of its views.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<T> {
    /// How many states each machine in view has, and the entries in lexicographic order.
    kinds: Vec<(Vec<usize>, Vec<T>)>,
}

/// The rings or chains of all n from `threshold` on that leave one residue.
#[derive(Clone, Debug)]
pub struct Line {
    /// Whether they are rings.
    pub wraps: bool,
    /// So many machines at each end are each of a kind of their own. The others are of the kind numbered `ends`.
    pub ends: usize,
    /// How many machines to the left and to the right are in a view. One that is off a chain has one state.
    pub reach: [usize; 2],
    /// Whether no rule reads to the right.
    pub is_one_way: bool,
    /// The residue, and its modulus.
    pub class: [usize; 2],
    /// The states that a machine can move to.
    pub moves: Table<Vec<u8>>,
    /// The lines of the rules that some machine can use in some view.
    pub usable_lines: BTreeSet<usize>,
    /// `legal`.
    pub legal: Condition,
    /// Whether that is `legal always`.
    pub always: bool,
    /// Each `safe` and `invariant` line. One about steps reads a [deed](Self::deed) in place of each state.
    pub claims: Vec<(ClaimKind, Condition)>,
    /// What legal runs must do.
    pub liveness: Liveness,
    /// Where the conditions look further than the rules: the same machines with narrower views, and every state legal.
    pub narrow: Option<Box<Line>>,
    locals: Vec<Locals>,
}

/// A file, for all n from `threshold` on.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Smaller n may differ in any way.
    pub threshold: usize,
    /// One for each residue that `require` allows.
    pub lines: Vec<Line>,
}

/// What is tried for the tables. It grows as evaluation asks.
#[derive(Clone, Copy)]
struct Shape {
    ends: usize,
    reach: [usize; 2],
    cap: u8,
    period: usize,
}

/// Why a term has no value.
#[derive(Clone, Copy, Debug)]
enum Stop {
    Outside(&'static str),
    /// The middle machines do not agree on it.
    Unsure,
    /// It reads the machine at this offset.
    Far(i64),
    /// It needs more of a count.
    Capped,
    /// It needs n modulo this.
    Period(i64),
    /// It needs the value of this tally, which has this cap.
    Asks(usize, u8),
    Limit(Limit),
}

#[derive(Clone, Debug)]
struct Stopped {
    stop: Stop,
    span: Option<Span>,
}

impl Stop {
    const FAULT: Self = Self::Outside("this can have a fault in some state");
    const DEPENDS: Self =
        Self::Outside("this depends on n or on the index in more than which end is near");
}

impl Program {
    /// The parameter that counts the machines of a ring or a chain, if one does.
    pub fn size(&self) -> Result<&str, Irregular> {
        let (source, algorithm) = self.parts();
        let outside = |reason: &str| Irregular::Outside {
            line: source.line(algorithm.size.span),
            reason: reason.to_owned(),
        };
        match (algorithm.topology, &*algorithm.size.form) {
            (Topology::Graph, _) => {
                Err(outside("the machines are on a graph, and not on a ring or a chain"))
            }
            (_, Scalar::Parameter(index)) => Ok(self.parameters()[*index].name()),
            _ => Err(outside("the number of machines is not a parameter")),
        }
    }

    /// The tables for every value of the [size](Self::size). The other parameters are `given`, or have their
    /// defaults. Those named in `tied` are taken to grow with it.
    pub fn uniform(
        &self,
        given: &Params,
        tied: &[&str],
        budget: &Budget,
    ) -> Result<Uniform, Irregular> {
        let ((source, algorithm), size) = (self.parts(), self.size()?);
        if let Some(feature) = selfstab_state::Feature::of_lowering(self.lowering()).next() {
            let reason = format!("the proofs do not cover {feature}");
            return Err(Irregular::Outside { line: source.line(algorithm.size.span), reason });
        }
        if let Some(unknown) = self.unknowns().first() {
            let reason = "a rule is `unknown`".to_owned();
            return Err(Irregular::Outside { line: unknown.line, reason });
        }
        for (feature, span) in algorithm.features() {
            SUPPORTS.admit_all([feature]).map_err(|feature| Irregular::Outside {
                line: source.line(span),
                reason: format!("the proofs do not cover {feature}"),
            })?;
        }
        let mut shape = Shape { ends: 1, reach: [1, 0], cap: 2, period: 1 };
        loop {
            let mut uniform = Uniform { threshold: 0, lines: Vec::new() };
            let derived = (0..shape.period).try_for_each(|residue| {
                let least = (2 * shape.ends + 1).max(shape.reach[0] + shape.reach[1] + 1);
                let [ends, period, residue, threshold] =
                    [shape.ends, shape.period, residue, least].map(|it| it as i64);
                let mut evaluator = Evaluator {
                    algorithm,
                    source,
                    usable_lines: BTreeSet::new(),
                    shape,
                    sizes: Sizes { ends, period, residue, threshold },
                    parameters: Vec::new(),
                    names: Vec::new(),
                    view: None,
                    is_of_steps: false,
                    reader: None,
                    tallies: None,
                    work: 0,
                    budget,
                };
                uniform.lines.extend(evaluator.line(size, given, tied)?);
                uniform.threshold = uniform.threshold.max(evaluator.sizes.threshold as usize);
                Ok(())
            });
            let Err(Stopped { stop, span }) = derived else { return Ok(uniform) };
            let outside = |reason: &str| Irregular::Outside {
                line: source.line(span.unwrap_or(algorithm.size.span)),
                reason: reason.to_owned(),
            };
            match stop {
                Stop::Unsure if shape.ends < MAX_ENDS => shape.ends += 1,
                Stop::Far(offset) if offset.unsigned_abs() <= MAX_REACH => {
                    shape.reach[usize::from(offset > 0)] = offset.unsigned_abs() as usize
                }
                Stop::Capped if shape.cap < MAX_CAP => shape.cap += 1,
                Stop::Period(modulus) if shape.period * modulus as usize <= MAX_PERIOD => {
                    shape.period *= modulus as usize
                }
                Stop::Far(_) => {
                    return Err(outside("this reads a machine more than two places away"));
                }
                Stop::Capped => {
                    return Err(outside("this needs a count beyond 8, or compares two counts"));
                }
                Stop::Outside(reason) => return Err(outside(reason)),
                Stop::Limit(limit) => return Err(Irregular::Limit(limit)),
                _ => {
                    return Err(outside(
                        "this depends on n or on the index in more than which end is near",
                    ));
                }
            }
        }
    }
}

impl Evaluator<'_> {
    /// The tables, unless `require` rules out all large n of the residue.
    fn line(&mut self, size: &str, given: &Params, tied: &[&str]) -> Result<Option<Line>, Stopped> {
        let algorithm = self.algorithm;

        for (name, default) in &algorithm.parameters {
            let value = match (given.get(name), default) {
                _ if name == size || tied.contains(&name.as_str()) => Form::N,
                (Some(&value), _) => Form::of(value),
                (None, default) => {
                    self.term(default.as_ref().ok_or(Stop::Outside("a parameter has no value"))?)?
                }
            };
            self.parameters.push(value);
        }
        for requirement in &algorithm.requirements {
            if !self.holds(&requirement.condition)? {
                return Ok(None);
            }
        }
        let mut line = self.tables(Some(&algorithm.legal))?;
        for claim in &algorithm.claims {
            self.is_of_steps = claim.kind.is_of_steps();
            line.claims.push((claim.kind, self.condition(Some(&claim.condition))?));
        }
        self.is_of_steps = false;
        self.shape.reach = line.reach.map(|it| it.min(1));
        let narrow = (self.shape.reach != line.reach).then(|| self.tables(None)).transpose()?;
        Ok(Some(Line { narrow: narrow.map(Box::new), ..line }))
    }

    fn tables(&mut self, legal: Option<&Term>) -> Result<Line, Stopped> {
        let moves = self.tabulate(&mut Self::successors)?;
        Ok(Line {
            wraps: self.algorithm.topology == Topology::Ring,
            ends: self.shape.ends,
            reach: self.shape.reach,
            is_one_way: moves.ignores_from(self.shape.reach[0] + 1),
            class: [self.sizes.residue as usize, self.shape.period],
            moves,
            usable_lines: self.usable_lines.clone(),
            legal: self.condition(legal)?,
            always: self.algorithm.always,
            claims: Vec::new(),
            liveness: self.algorithm.liveness,
            narrow: None,
            locals: self.kinds().into_iter().map(|it| self.locals(it)).try_collect()?,
        })
    }
}

impl<T> Table<T> {
    /// The entry of a machine of this `kind`, where those in view have these `states`.
    pub fn get(&self, kind: usize, states: impl Iterator<Item = u8>) -> &T {
        let (sizes, entries) = &self.kinds[kind];
        &entries[sizes.iter().zip(states).fold(0, |high, (size, it)| high * size + usize::from(it))]
    }

    /// What `entry` makes of each kind, view and entry.
    fn map<U>(&self, entry: impl Fn(usize, usize, &T) -> U) -> Table<U> {
        let of_kind = |(kind, (sizes, entries)): (usize, &(Vec<usize>, Vec<T>))| {
            (
                sizes.clone(),
                entries.iter().enumerate().map(|(view, it)| entry(kind, view, it)).collect(),
            )
        };
        Table { kinds: self.kinds.iter().enumerate().map(of_kind).collect() }
    }

    /// Whether no entry depends on the machines in view from this `place` on.
    fn ignores_from(&self, place: usize) -> bool
    where
        T: PartialEq,
    {
        self.kinds.iter().all(|(sizes, entries)| {
            entries.chunks(sizes[place..].iter().product()).all(|it| it.iter().all_equal())
        })
    }
}

impl Line {
    /// How many states a machine of this `kind` has.
    pub fn states(&self, kind: usize) -> usize {
        self.locals[kind].states.len()
    }

    /// Whether one variable tells these `states` of a middle machine from its others.
    pub fn is_told_by_one_variable(&self, states: &[u8]) -> bool {
        let Locals { cells, states: all } = &self.locals[self.ends];
        let (inside, outside): (Vec<_>, Vec<_>) =
            (0..).zip(all).partition(|it| states.contains(&it.0));
        (0..cells.len()).any(|cell| {
            inside
                .iter()
                .cartesian_product(&outside)
                .all(|(one, other)| one.1[cell] != other.1[cell])
        })
    }

    /// Each state of a machine of this `kind`, with each that it can move to in some view.
    pub fn changes(&self, kind: usize) -> Vec<(u8, u8)> {
        let (sizes, entries) = &self.moves.kinds[kind];
        let own = |view: usize| {
            (view / sizes[self.reach[0] + 1..].iter().product::<usize>() % self.states(kind)) as u8
        };
        entries
            .iter()
            .enumerate()
            .flat_map(|(view, it)| it.iter().map(move |&new| (own(view), new)))
            .sorted()
            .dedup()
            .collect()
    }

    /// The number of what a machine of this `kind` does in a step, given its `states` before and after.
    /// To rest has the number of the state.
    pub fn deed(&self, kind: usize, [old, new]: [u8; 2], moves: bool) -> u8 {
        if moves { self.states(kind) as u8 * (1 + old) + new } else { old }
    }

    /// The kind of `machine`, where there are `n`.
    pub fn kind(&self, machine: usize, n: usize) -> usize {
        machine.min(self.ends) + (machine + self.ends + 1).saturating_sub(n)
    }

    /// The values of the variables, as a protocol orders them, where each machine has its state in `word`.
    pub fn values(&self, word: &[u8]) -> Vec<i64> {
        let n = word.len() as i64;
        let of_machine = |(machine, &state): (usize, &u8)| {
            let (locals, i) = (&self.locals[self.kind(machine, word.len())], machine as i64);
            let cells = locals.cells.iter().zip(&locals.states[usize::from(state)]);
            let cells = cells.sorted_by_key(move |(cell, _)| {
                (cell.0, cell.1.map(|side| (i + side).rem_euclid(n)))
            });
            cells.map(move |(_, it)| it.per_i * i + it.per_n * n + it.constant)
        };
        word.iter().enumerate().flat_map(of_machine).collect()
    }
}
