//! Evaluates expressions on a block of consecutive states at once.
//!
//! An expression is evaluated only *within* the states in which the plain evaluator would reach it.
//! So short circuits keep their meaning, and the first fault that is met is a real one.

use std::collections::BTreeSet;
use std::ops::Range;

use multiversion::multiversion;
use selfstab_state::encoding::{Encoding, Place};
use selfstab_state::{BinaryOp, Expr, Fault, FoldOp, Protocol, UnaryOp};

use super::chunks::{CHUNK, Chunk, first_bit, is_empty, meet};

/// The most values that an expression may take in one block.
const MAX_CLASSES: usize = 256;

/// Some states of the block.
type Subset = Vec<Chunk>;

/// Some states, split by a value. No class is empty.
type Classes<T = i64> = Vec<(T, Subset)>;

pub(super) enum Stop {
    /// Something has no value in the state with this number.
    Fault(usize),
    TooManyValues,
    /// An invariant has no value somewhere, which is an error only if nothing else is wrong.
    FaultyInvariant,
}

pub(super) struct Block<'a> {
    protocol: &'a Protocol,
    /// The number of its first state.
    first: usize,
    /// The states that exist.
    all: Subset,
    /// For each variable, what one step up its domain adds to a state's number, and where it has each value.
    variables: Vec<(usize, Classes)>,
    /// Where each machine can move, once that is known.
    privileged: Vec<Subset>,
}

fn minus(one: &[Chunk], other: &[Chunk]) -> Subset {
    let mut states = one.to_vec();
    retain(&mut states, other, false);
    states
}

#[multiversion(targets("x86_64+avx2"))]
fn include(union: &mut [Chunk], part: &[Chunk]) {
    union
        .as_flattened_mut()
        .iter_mut()
        .zip(part.as_flattened())
        .for_each(|(word, more)| *word |= more);
}

fn is_none(states: &[Chunk]) -> bool {
    states.iter().all(is_empty)
}

/// The states that are in both, if there are any.
#[multiversion(targets("x86_64+avx2"))]
fn common(one: &[Chunk], other: &[Chunk]) -> Option<Subset> {
    let both = || one.iter().zip(other).map(|(one, other)| meet(one, other, |a, b| a & b));
    both().any(|it| !is_empty(&it)).then(|| both().collect())
}

/// Keeps those of `states` that are in `other`, or with `false` those that are not.
#[multiversion(targets("x86_64+avx2"))]
fn retain(states: &mut [Chunk], other: &[Chunk], inside: bool) {
    let flip = if inside { 0 } else { u64::MAX };
    states
        .as_flattened_mut()
        .iter_mut()
        .zip(other.as_flattened())
        .for_each(|(word, other)| *word &= other ^ flip);
}

/// Adds `states` to the class of `value`.
fn add<T: PartialEq>(classes: &mut Classes<T>, value: T, states: Subset) -> Result<(), Stop> {
    match classes.iter_mut().find(|it| it.0 == value) {
        Some((_, class)) => include(class, &states),
        None if is_none(&states) => {}
        None => classes.push((value, states)),
    }
    if classes.len() > MAX_CLASSES { Err(Stop::TooManyValues) } else { Ok(()) }
}

/// Sets the bits in `range`.
fn fill(words: &mut [u64], Range { mut start, end }: Range<usize>) {
    while start < end {
        let length = (64 - start % 64).min(end - start);
        words[start / 64] |= (u64::MAX >> (64 - length)) << (start % 64);
        start += length;
    }
}

impl<'a> Block<'a> {
    pub fn new(encoding: &Encoding<'a>, chunks: Range<usize>) -> Self {
        let (protocol, first, words) =
            (encoding.protocol, chunks.start * CHUNK * 64, chunks.len() * CHUNK);
        let (mut variables, mut weight) = (vec![(0, Vec::new()); protocol.variables().len()], 1);
        for &Place { variable, .. } in encoding.levels.iter().flat_map(|level| &level.places).rev()
        {
            let domain = protocol.domain(variable);
            let (size, mut classes) = (domain.size() as usize, Classes::new());
            // The pattern repeats after 64 of its periods, which fill whole words.
            let (period, mut bit, mut index) = (words.min(weight * size), 0, first / weight % size);
            let mut end = weight - first % weight;
            for run in (0..size).cycle() {
                if bit >= 64 * period {
                    break;
                } else if run == classes.len() {
                    classes.push((domain.value(index as u64), vec![[0; CHUNK]; chunks.len()]));
                }
                fill(classes[run].1.as_flattened_mut(), bit..end.min(64 * period));
                (bit, end, index) =
                    (end, end + weight, if index + 1 == size { 0 } else { index + 1 });
            }
            for class in classes.iter_mut().map(|it| it.1.as_flattened_mut()) {
                let lengths = std::iter::successors(Some(period), |it| Some(2 * it));
                lengths
                    .take_while(|&it| it < words)
                    .for_each(|it| class.copy_within(..it.min(words - it), it));
            }
            variables[variable] = (weight, classes);
            weight *= size;
        }
        let mut all = vec![[0; CHUNK]; chunks.len()];
        fill(all.as_flattened_mut(), 0..(weight - first).min(64 * words));
        Self { protocol, first, all, variables, privileged: Vec::new() }
    }

    /// The block's part of each region, in the order of their positions. `moves` is shown each machine,
    /// with an amount that a move adds to the number of a state and the states in which it does.
    pub fn regions(
        &mut self,
        usable_lines: &mut BTreeSet<usize>,
        mut moves: impl FnMut(usize, isize, Subset),
    ) -> Result<Vec<Subset>, Stop> {
        let goal = self.protocol.goal();
        let states = self.truth(&goal.assume, &self.all)?;
        let mut stuck = states.clone();
        for (index, machine) in self.protocol.machines().iter().enumerate() {
            let (mut privileged, mut groups) = (self.none(), Classes::new());
            for action in &machine.actions {
                let enabled = self.truth(&action.guard, &states)?;
                if is_none(&enabled) {
                    continue;
                }
                include(&mut privileged, &enabled);
                usable_lines.insert(action.origin.line);
                let mut shifts = vec![(0, enabled.clone())];
                for (variable, value) in action.assignments() {
                    let (domain, (weight, old)) =
                        (self.protocol.domain(*variable), &self.variables[*variable]);
                    let place = |value| domain.index_of(value).map(|it| it as i64 * *weight as i64);
                    let left = self.pairs(&shifts, old, |by, &old| place(old).map(|it| by - it))?;
                    shifts = self.pairs(&left, &self.values(value, &enabled)?, |by, &new| {
                        place(new).map(|it| by + it)
                    })?;
                }
                shifts.into_iter().try_for_each(|(by, from)| add(&mut groups, by, from))?;
            }
            groups.into_iter().for_each(|(by, from)| moves(index, by as isize, from));
            stuck = minus(&stuck, &privileged);
            self.privileged.push(privileged);
        }
        let legal = self.truth(&goal.legal, &states)?;
        let (illegal, unsafe_states) =
            (minus(&states, &legal), minus(&legal, &self.truth(&goal.safe, &legal)?));
        let responses = goal.responses.iter().flat_map(|it| [&it.trigger, &it.reply]);
        let responses: Vec<Subset> =
            responses.map(|it| self.truth(it, &legal)).collect::<Result<_, _>>()?;
        let kept = self.truth(&goal.invariant, &states).map_err(|_| Stop::FaultyInvariant)?;
        let duties =
            goal.duties.iter().map(|duty| self.truth(&duty.condition(self.protocol), &states));
        let (broken, duties) = (minus(&states, &kept), duties.collect::<Result<Vec<_>, _>>()?);
        Ok([states, legal, illegal, unsafe_states, stuck, broken]
            .into_iter()
            .chain(self.privileged.drain(..))
            .chain(responses)
            .chain(duties)
            .collect())
    }

    fn none(&self) -> Subset {
        vec![[0; CHUNK]; self.all.len()]
    }

    fn fault(&self, states: &[Chunk]) -> Stop {
        Stop::Fault(self.first + first_bit(states).unwrap_or(0))
    }

    /// The states of `within` in which `expr` is not 0.
    fn truth(&self, expr: &Expr, within: &[Chunk]) -> Result<Subset, Stop> {
        let mut states = within.to_vec();
        self.keep(expr, true, &mut states).map(|()| states)
    }

    /// Keeps those `states` in which the truth of `expr` is as `wanted`.
    fn keep(&self, expr: &Expr, wanted: bool, states: &mut [Chunk]) -> Result<(), Stop> {
        match expr {
            _ if is_none(states) => {}
            Expr::Int(value) if (*value != 0) == wanted => {}
            Expr::Int(_) => states.fill([0; CHUNK]),
            // The states in which no term settles the fold are those that get past every term.
            Expr::Fold(op @ (FoldOp::All | FoldOp::Any), terms)
                if wanted == (*op == FoldOp::All) =>
            {
                for (condition, term) in terms {
                    if *condition == Expr::TRUE {
                        self.keep(term, wanted, states)?;
                    } else {
                        let mut settled = self.truth(condition, states)?;
                        self.keep(term, !wanted, &mut settled)?;
                        retain(states, &settled, false);
                    }
                }
            }
            Expr::Fold(FoldOp::All | FoldOp::Any, _) => {
                let mut others = states.to_vec();
                self.keep(expr, !wanted, &mut others)?;
                retain(states, &others, false);
            }
            Expr::Unary(UnaryOp::Not, operand) if is_condition(operand) => {
                self.keep(operand, !wanted, states)?
            }
            Expr::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), sides) => {
                self.keep_equal(&sides[0], &sides[1], wanted == (*op == BinaryOp::Eq), states)?
            }
            _ => self.keep_equal(expr, &Expr::Int(0), !wanted, states)?,
        }
        Ok(())
    }

    /// Keeps those `states` in which two expressions are equal, or with `false` the others.
    fn keep_equal(
        &self,
        left: &Expr,
        right: &Expr,
        wanted: bool,
        states: &mut [Chunk],
    ) -> Result<(), Stop> {
        match (left, right) {
            (Expr::Var(variable), Expr::Int(value)) | (Expr::Int(value), Expr::Var(variable)) => {
                match self.variables[*variable].1.iter().find(|it| it.0 == *value) {
                    Some((_, class)) => retain(states, class, wanted),
                    None => self.keep(&Expr::Int(0), wanted, states)?,
                }
            }
            (Expr::Enabled(machine), Expr::Int(0)) => {
                retain(states, &self.privileged[*machine], !wanted)
            }
            _ => {
                let (left, right, mut equal) =
                    (self.values(left, states)?, self.values(right, states)?, self.none());
                for (value, mut class) in left {
                    if let Some((_, other)) = right.iter().find(|it| it.0 == value) {
                        retain(&mut class, other, true);
                        include(&mut equal, &class);
                    }
                }
                retain(states, &equal, wanted);
            }
        }
        Ok(())
    }

    /// `within`, split by the value of `expr`.
    fn values(&self, expr: &Expr, within: &[Chunk]) -> Result<Classes, Stop> {
        let mut classes = Classes::new();
        match expr {
            _ if is_none(within) => {}
            Expr::Int(value) => classes.push((*value, within.to_vec())),
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => return Err(self.fault(within)),
            Expr::Var(variable) => {
                let parts = self.variables[*variable].1.iter();
                classes.extend(
                    parts.filter_map(|(value, class)| Some((*value, common(class, within)?))),
                );
            }
            Expr::Fold(FoldOp::All | FoldOp::Any, _)
            | Expr::Binary(BinaryOp::Eq | BinaryOp::Ne, _) => {
                let holds = self.truth(expr, within)?;
                add(&mut classes, 0, minus(within, &holds))?;
                add(&mut classes, 1, holds)?;
            }
            Expr::Unary(op, operand) => {
                for (value, class) in self.values(operand, within)? {
                    add(&mut classes, op.apply(value).map_err(|_| self.fault(&class))?, class)?;
                }
            }
            Expr::Binary(op, sides) => {
                let (left, right) =
                    (self.values(&sides[0], within)?, self.values(&sides[1], within)?);
                return self.pairs(&left, &right, |&left, &right| op.apply(left, right).ok());
            }
            Expr::If(parts) => {
                let holds = self.truth(&parts[0], within)?;
                classes = self.values(&parts[1], &holds)?;
                for (value, class) in self.values(&parts[2], &minus(within, &holds))? {
                    add(&mut classes, value, class)?;
                }
            }
            Expr::Fold(op, terms) => {
                return self.fold(
                    *op,
                    terms.iter().map(|(condition, term)| (condition, term)),
                    within,
                );
            }
            Expr::Enabled(machine) => {
                let guards = self.protocol.machines()[*machine]
                    .actions
                    .iter()
                    .map(|it| (&it.guard, &Expr::TRUE));
                return self.fold(FoldOp::Sum, guards, within);
            }
        }
        Ok(classes)
    }

    /// A sum, a least or a greatest value.
    fn fold<'e>(
        &self,
        op: FoldOp,
        terms: impl Iterator<Item = (&'e Expr, &'e Expr)>,
        within: &[Chunk],
    ) -> Result<Classes, Stop> {
        let mut so_far: Classes<Option<i64>> = vec![(op.empty(), within.to_vec())];
        for (condition, term) in terms {
            let counted = self.truth(condition, within)?;
            for (value, class) in self.values(term, &counted)? {
                let mut moved = Vec::new();
                for (earlier, states) in &mut so_far {
                    let result: Result<i64, Fault> = op.include(*earlier, value);
                    let changes = result.as_ref().ok().is_none_or(|it| Some(*it) != *earlier);
                    if let Some(both) = changes.then(|| common(states, &class)).flatten() {
                        retain(states, &both, false);
                        moved.push((result.map_err(|_| self.fault(&both))?, both));
                    }
                }
                moved
                    .into_iter()
                    .try_for_each(|(result, states)| add(&mut so_far, Some(result), states))?;
            }
            so_far.retain(|it| !is_none(&it.1));
        }
        so_far
            .into_iter()
            .map(|(value, class)| Ok((value.ok_or_else(|| self.fault(&class))?, class)))
            .collect()
    }

    /// The classes of `op` on two splits of some states. Where it gives nothing, that is a fault.
    fn pairs(
        &self,
        left: &Classes,
        right: &Classes,
        op: impl Fn(&i64, &i64) -> Option<i64>,
    ) -> Result<Classes, Stop> {
        let mut classes = Classes::new();
        for ((one, first), (other, second)) in itertools::iproduct!(left, right) {
            if let Some(both) = common(first, second) {
                add(&mut classes, op(one, other).ok_or_else(|| self.fault(&both))?, both)?;
            }
        }
        Ok(classes)
    }
}

/// Whether `expr` can only be 0 or 1, and so is never `none`.
fn is_condition(expr: &Expr) -> bool {
    matches!(expr, Expr::Fold(FoldOp::All | FoldOp::Any, _) | Expr::Binary(..) | Expr::Unary(..))
}
