//! The shift over the integers: adding one amount to some unbounded variables, with no wrapping round.
//!
//! An expression has the *slope* s if it gains s · c when those variables gain c, and has an error in both states
//! or in neither. The shift is a symmetry if every guard and condition has the slope 0, and every assigned value that
//! of its variable. Slopes are read off the form of an expression, so where none is found, nothing is known.

use itertools::Itertools;

use crate::{BinaryOp, Domain, Expr, FoldOp, Interval, NONE, Protocol, Shift, State, UnaryOp};

/// With more unbounded declarations than this, only each alone and all together are tried.
const MAX_DECLARATIONS_FOR_SUBSETS: usize = 6;

impl Shift {
    /// The fewest unbounded declarations whose shift [is proved](Self::commutes) a symmetry, and of which some
    /// rule adds to one.
    pub fn of_integers(protocol: &Protocol) -> Option<Self> {
        let unbounded =
            protocol.variables().iter().filter(|variable| variable.domain.is_unbounded());
        let all = unbounded.map(|variable| variable.declaration).sorted().dedup().collect_vec();
        let most = if all.len() <= MAX_DECLARATIONS_FOR_SUBSETS { all.len() } else { 2 };
        let groups = (1..most).flat_map(|size| all.iter().copied().combinations(size));
        let mut shifts = groups.chain([all.clone()]).filter_map(|group| Self::new(protocol, group));
        shifts.find(|shift| shift.can_drift(protocol) && shift.commutes(protocol))
    }

    /// Whether some rule gives a shifted variable a sum or a difference.
    fn can_drift(&self, protocol: &Protocol) -> bool {
        let (actions, mut adds) = (protocol.machines().iter().flat_map(|own| &own.actions), false);
        for (variable, value) in actions.flat_map(|action| action.assignments()) {
            value.visit(&mut |part| {
                adds |= matches!(part, Expr::Binary(BinaryOp::Add | BinaryOp::Sub, _))
                    && self.includes(protocol, *variable);
            });
        }
        adds
    }

    /// Whether this shift of unbounded variables maps each run to a run, and keeps every condition but `start`.
    /// No rule may be able to take a variable below its floor, since a shift would move that error.
    pub fn commutes(&self, protocol: &Protocol) -> bool {
        let is_fixed = |expr: &Expr| self.slope(protocol, expr) == Some(0);
        let fits = |(variable, value): &(usize, Expr)| {
            let (is_shifted, floor) =
                (self.includes(protocol, *variable), protocol.domain(*variable).min());
            let least = || Interval::of(value, protocol.variables(), protocol.machines()).low;
            self.slope(protocol, value) == Some(is_shifted.into())
                && (!is_shifted || floor == Domain::LEAST || least() >= floor)
        };
        let goal = protocol.goal();
        let is_start = |condition: &&Expr| {
            [&goal.start, &goal.start_after_faults].iter().any(|&own| std::ptr::eq(own, *condition))
        };
        let conditions = goal.conditions().filter(|condition| !is_start(condition));
        let mut actions = protocol.machines().iter().flat_map(|machine| &machine.actions);
        self.modulus() == 0
            && !goal.is_random
            && actions.all(|action| is_fixed(&action.guard) && action.assignments().all(fits))
            && conditions
                .chain(goal.step_conditions())
                .chain(protocol.sure_conditions())
                .all(is_fixed)
    }

    /// `state` with `amount` added to each shifted variable, unless that passes 64 bits.
    pub(crate) fn add(&self, protocol: &Protocol, state: &[i64], amount: i64) -> Option<State> {
        let shifted = state.iter().enumerate().map(|(variable, &value)| {
            if self.includes(protocol, variable) { value.checked_add(amount) } else { Some(value) }
        });
        shifted.collect()
    }

    /// The shifted variables, rising.
    pub(crate) fn variables(&self, protocol: &Protocol) -> Vec<usize> {
        (0..protocol.variables().len()).filter(|&own| self.includes(protocol, own)).collect()
    }

    /// The slope of `expr`, given that every guard has the slope 0.
    pub(crate) fn slope(&self, protocol: &Protocol, expr: &Expr) -> Option<i64> {
        use BinaryOp::{Add, Div, Mod, Mul, Sub};
        let of = |part: &Expr| self.slope(protocol, part);
        match expr {
            Expr::Int(_) | Expr::Enabled(_) | Expr::Moved(_) | Expr::Fail(_) => Some(0),
            Expr::Var(variable) | Expr::Next(variable) => {
                Some(self.includes(protocol, *variable).into())
            }
            Expr::Unary(UnaryOp::Neg, operand) => of(operand)?.checked_neg(),
            Expr::Unary(_, operand) => of(operand).filter(|&slope| slope == 0),
            Expr::Binary(op, operands) => {
                match (op, &**operands, of(&operands[0])?, of(&operands[1])?) {
                    (_, _, 0, 0) => Some(0),
                    (Add, _, left, right) => left.checked_add(right),
                    (Sub, _, left, right) => left.checked_sub(right),
                    (Mul, [Expr::Int(factor), _], _, slope)
                    | (Mul, [_, Expr::Int(factor)], slope, _) => slope.checked_mul(*factor),
                    (Div | Mod, &[_, Expr::Int(by @ 1..)], slope, _) if slope % by == 0 => {
                        Some(if *op == Div { slope / by } else { 0 })
                    }
                    (Mul | Div | Mod | BinaryOp::Queue(..), ..) => None,
                    (BinaryOp::Eq | BinaryOp::Ne, [_, Expr::Int(NONE)], ..) => Some(0),
                    (_, _, left, right) => (left == right).then_some(0),
                }
            }
            // A branch that is an error suits any slope.
            Expr::If(parts) => {
                let branches = parts[1..].iter().filter(|branch| !matches!(branch, Expr::Fail(_)));
                common(branches.map(of)).filter(|_| of(&parts[0]) == Some(0))
            }
            Expr::Fold(_, terms) if terms.iter().any(|(counts, _)| of(counts) != Some(0)) => None,
            Expr::Fold(FoldOp::Sum, terms) => {
                terms.iter().try_fold(0_i64, |sum, (counts, term)| {
                    sum.checked_add(of(term).filter(|&slope| slope == 0 || *counts == Expr::TRUE)?)
                })
            }
            Expr::Fold(op, terms) => common(terms.iter().map(|(_, term)| of(term)))
                .filter(|&slope| slope == 0 || matches!(op, FoldOp::Min | FoldOp::Max)),
        }
    }
}

/// The one slope that all of `slopes` are.
fn common(mut slopes: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    let first = slopes.next().unwrap_or(Some(0))?;
    slopes.all(|slope| slope == Some(first)).then_some(first)
}
