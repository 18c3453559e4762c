//! Shifted variables as residues, so that a shift over the integers becomes one modulo a number.
//!
//! The rules see only differences of these variables. While those are at most the *spread* D in size, and a move changes a
//! value by at most D, a step makes none larger than 3D. So residues modulo 4D + 1 tell each difference exactly, and
//! also tell whether it has passed D. There `legal` has no value, which marks the edge.

use std::cell::RefCell;
use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{
    BinaryOp, Domain, Expr, FoldOp, Goal, Machine, Protocol, Shift, State, Trace, UnaryOp,
};

/// A start is a condition on each pair of them.
const MAX_VARIABLES: usize = 512;

pub(super) struct Residues {
    pub shift: Shift,
    /// The shifted variables, rising.
    variables: Vec<usize>,
    spread: i64,
}

/// Puts differences in place of shifted values.
struct Rewriter<'a> {
    residues: &'a Residues,
    protocol: &'a Protocol,
    /// The pairs of variables whose differences are used.
    pairs: RefCell<BTreeSet<[usize; 2]>>,
}

impl Residues {
    /// There are none unless `shift` is a symmetry that also keeps `start`, and the values of each start
    /// come from ranges that lie within `spread` of one another.
    pub fn new(protocol: &Protocol, shift: Shift, spread: i64) -> Option<Self> {
        let variables = shift.variables(protocol);
        let starts = || variables.iter().map(|&variable| protocol.domain(variable).starts());
        let widest =
            starts().map(Domain::max).max()?.checked_sub(starts().map(Domain::min).min()?)?;
        let suits = spread >= widest.max(1)
            && variables.len() <= MAX_VARIABLES
            && starts().all(Domain::is_range)
            && shift.commutes(protocol)
            && shift.slope(protocol, &protocol.goal().start) == Some(0);
        suits.then_some(Self { shift, variables, spread })
    }

    fn modulus(&self) -> i64 {
        4 * self.spread + 1
    }

    /// That of each shifted variable.
    pub fn domain(&self) -> Domain {
        Domain::wide(0, self.modulus() - 1)
    }

    /// The residue of `one - other + offset`.
    fn residue(&self, one: Expr, other: usize, offset: i64) -> Expr {
        let difference = Expr::binary(BinaryOp::Sub, one, Expr::Var(other));
        let sum = Expr::binary(BinaryOp::Add, difference, Expr::Int(offset));
        Expr::binary(BinaryOp::Mod, sum, Expr::Int(self.modulus()))
    }

    /// The condition that the first of two variables less the second is from `low` to `high`.
    fn differ_by(&self, [one, other]: [usize; 2], low: i64, high: i64) -> Expr {
        Expr::binary(BinaryOp::Le, self.residue(Expr::Var(one), other, -low), Expr::Int(high - low))
    }

    /// The difference of two residues that is least in size.
    fn between(&self, one: i64, other: i64) -> i64 {
        (one - other + 2 * self.spread).rem_euclid(self.modulus()) - 2 * self.spread
    }

    /// The condition that some shift takes every value into its range of starts.
    pub fn starts(&self, protocol: &Protocol) -> Expr {
        let pairs = self.variables.iter().tuple_combinations().map(|(&one, &other)| {
            let [own, theirs] = [one, other].map(|variable| protocol.domain(variable).starts());
            self.differ_by([one, other], own.min() - theirs.max(), own.max() - theirs.min())
        });
        Expr::fold(FoldOp::All, pairs)
    }

    /// Rewrites the `machines` and the `goal` of `protocol` for residues.
    pub fn rewrite(&self, protocol: &Protocol, machines: &mut [Machine], goal: &mut Goal) {
        // Successive variables are always kept close, so that a state is known up to one shift.
        let chain = self.variables.iter().tuple_windows().map(|(&one, &next)| [one, next]);
        let rewriter = Rewriter { residues: self, protocol, pairs: RefCell::new(chain.collect()) };
        for machine in machines {
            machine.sure.iter_mut().for_each(|condition| rewriter.fixed(condition));
            for action in &mut machine.actions {
                rewriter.fixed(&mut action.guard);
                let assignments = action.outcomes.iter_mut().flat_map(|own| &mut own.assignments);
                assignments.for_each(|(variable, value)| rewriter.assigned(*variable, value));
            }
        }
        let Goal {
            legal,
            safe,
            safe_step,
            invariant,
            invariant_step,
            start,
            responses,
            duties,
            ..
        } = goal;
        let responses = responses.iter_mut().flat_map(|own| [&mut own.trigger, &mut own.reply]);
        let sure = duties.iter_mut().flat_map(|duty| &mut duty.sure);
        let conditions = [&mut *legal, safe, safe_step, invariant, invariant_step, start];
        conditions.into_iter().chain(responses).chain(sure).for_each(|own| rewriter.fixed(own));
        let pairs = rewriter.pairs.into_inner().into_iter();
        let close = pairs.map(|pair| self.differ_by(pair, -self.spread, self.spread));
        *legal = unless_past_the_edge(Expr::fold(FoldOp::All, close), legal.clone());
    }

    /// The lowest state of `original` that has the differences of `state`, and no value below those of the starts.
    pub fn state(&self, original: &Protocol, finite: &Protocol, state: &[i64]) -> Option<State> {
        let Expr::If(legal) = &finite.goal().legal else { return None };
        finite.eval(&legal[0], state).ok().filter(|&is_close| is_close != 0)?;
        let mut lifted = state.to_vec();
        for (&before, &variable) in self.variables.iter().tuple_windows() {
            lifted[variable] = lifted[before] + self.between(state[variable], state[before]);
        }
        let lack = |&own: &usize| original.domain(own).starts().min().saturating_sub(lifted[own]);
        self.shift.add(original, &lifted, self.variables.iter().map(lack).max()?)
    }

    /// `trace` over the integers, unless it passes 64 bits there.
    pub fn lift(&self, original: &Protocol, finite: &Protocol, mut trace: Trace) -> Option<Trace> {
        let mut states = vec![self.state(original, finite, &trace.states[0])?];
        for (before, after) in trace.states.iter().tuple_windows() {
            let mut next = after.clone();
            for &variable in &self.variables {
                let change = self.between(after[variable], before[variable]);
                next[variable] = states.last()?[variable].checked_add(change)?;
            }
            states.push(next);
        }
        trace.states = states;
        if trace.shift.is_some() {
            self.keep_one_lap(original, &mut trace);
            let first = self.variables[0];
            let drift = trace.last()[first] - trace.states[trace.cycle_from][first];
            (trace.shift, trace.falls) = (Some(drift.unsigned_abs()), drift < 0);
            trace.shifted = Some(self.shift.clone());
        }
        Some(trace)
    }

    /// Shortens a cycle that only repeats itself, shifted, until its residues are the same again.
    fn keep_one_lap(&self, original: &Protocol, trace: &mut Trace) {
        let (from, first) = (trace.cycle_from, self.variables[0]);
        let (states, moves) = (&trace.states[from..], &trace.moves[from..]);
        let repeats = |&lap: &usize| {
            let drift = states[lap][first] - states[0][first];
            let follows = |(early, late): (&State, &State)| {
                self.shift.add(original, early, drift).as_ref() == Some(late)
            };
            moves.len() % lap == 0
                && moves.ends_with(&moves[..moves.len() - lap])
                && states.iter().zip(&states[lap..]).all(follows)
        };
        if let Some(lap) = (1..moves.len()).find(repeats).filter(|_| trace.outcomes.is_empty()) {
            trace.moves.truncate(from + lap);
            trace.states.truncate(from + lap + 1);
            trace.legal.iter_mut().for_each(|legal| legal.truncate(from + lap + 1));
        }
    }
}

/// `value` where `is_within` holds, and otherwise an error.
fn unless_past_the_edge(is_within: Expr, value: Expr) -> Expr {
    let edge = Expr::Fail("two values are too far apart".to_owned());
    Expr::If(Box::new([is_within, value, edge]))
}

impl Rewriter<'_> {
    fn moves(&self, expr: &Expr) -> bool {
        self.residues.shift.slope(self.protocol, expr) != Some(0)
    }

    /// The first shifted variable on which the slope of `expr` rests.
    fn anchor(&self, expr: &mut Expr) -> Option<usize> {
        match expr {
            Expr::Var(variable) | Expr::Next(variable) => Some(*variable),
            _ => {
                expr.parts_mut().filter(|part| self.moves(part)).find_map(|part| self.anchor(part))
            }
        }
    }

    /// Rewrites `expr`, which has the slope 0. It is evaluated in whichever shift of a state suits it.
    fn fixed(&self, expr: &mut Expr) {
        match self.anchor(expr) {
            Some(anchor) => expr.parts_mut().for_each(|part| self.relative(part, anchor)),
            None => expr.parts_mut().for_each(|part| self.fixed(part)),
        }
    }

    /// Makes `expr` its value in the shift of a state in which `anchor` is 0.
    fn relative(&self, expr: &mut Expr, anchor: usize) {
        let half = 2 * self.residues.spread;
        match *expr {
            _ if !self.moves(expr) => self.fixed(expr),
            Expr::Var(variable) if variable == anchor => *expr = Expr::Int(0),
            Expr::Var(variable) | Expr::Next(variable) => {
                let pair = [variable.min(anchor), variable.max(anchor)];
                self.pairs.borrow_mut().extend((variable != anchor).then_some(pair));
                let residue = self.residues.residue(expr.clone(), anchor, half);
                *expr = Expr::binary(BinaryOp::Sub, residue, Expr::Int(half));
            }
            _ => expr.parts_mut().for_each(|part| self.relative(part, anchor)),
        }
    }

    /// Rewrites a `value` that is assigned to `variable`.
    fn assigned(&self, variable: usize, value: &mut Expr) {
        let residues = self.residues;
        if !residues.shift.includes(self.protocol, variable) {
            return self.fixed(value);
        }
        self.relative(value, variable);
        let size = Expr::unary(UnaryOp::Abs, value.clone());
        let is_small = Expr::binary(BinaryOp::Le, size, Expr::Int(residues.spread));
        let change = unless_past_the_edge(is_small, value.clone());
        let sum = Expr::binary(BinaryOp::Add, Expr::Var(variable), change);
        *value = Expr::binary(BinaryOp::Mod, sum, Expr::Int(residues.modulus()));
    }
}
