//! The values that an expression can take, read off the domains of its variables.
//!
//! Invariant: every answer is a superset. In any state, an expression faults, is `none`, or has a
//! value in it.

use crate::{
    BinaryOp, Domain, Expr, FoldOp, Machine, NO_MESSAGE, NONE, QueueOp, UnaryOp, Variable,
};

/// The integers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The least.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl Interval {
    /// False and true.
    pub const BOOLEAN: Self = Self { low: 0, high: 1 };

    /// Just `value`.
    pub fn point(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// An interval for `expr`. It needs the actions of only those machines that `expr` asks about.
    pub fn of(expr: &Expr, variables: &[Variable], machines: &[Machine]) -> Self {
        let of = |part| Self::of(part, variables, machines);
        match expr {
            Expr::Int(NONE) => Self::point(0),
            Expr::Int(value) => Self::point(*value),
            Expr::Var(variable) | Expr::Next(variable) => {
                Self::of_numbers(&variables[*variable].domain)
            }
            Expr::Unary(op, operand) => of(operand).unary(*op),
            Expr::Binary(op, operands) => of(&operands[0]).binary(*op, of(&operands[1])),
            Expr::If(parts) => of(&parts[1]).hull(of(&parts[2])),
            Expr::Fold(FoldOp::All | FoldOp::Any, _) | Expr::Moved(_) => Self::BOOLEAN,
            Expr::Fold(op, terms) => {
                let mut so_far = None::<Self>;
                for (condition, term) in terms {
                    let mut term = of(term);
                    if *op == FoldOp::Sum && *condition != Expr::TRUE {
                        term = term.hull(Self::point(0));
                    }
                    so_far = Some(match so_far {
                        None => term,
                        Some(sum) if *op == FoldOp::Sum => sum.binary(BinaryOp::Add, term),
                        Some(extreme) => extreme.hull(term),
                    });
                }
                so_far.unwrap_or(Self::point(0))
            }
            Expr::Enabled(machine) => {
                Self { low: 0, high: machines[*machine].actions.len() as i64 }
            }
            Expr::Fail(_) => Self::point(0),
        }
    }

    /// An interval for the values of `domain` other than `none`.
    pub fn of_numbers(domain: &Domain) -> Self {
        let low = domain.values().find(|&it| it != NONE);
        low.map_or(Self::point(0), |low| Self { low, high: domain.max() })
    }

    /// How many integers there are; 0 if the ends are crossed.
    pub fn count(self) -> u64 {
        if self.low > self.high { 0 } else { self.high.abs_diff(self.low).saturating_add(1) }
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> i64 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }

    /// The results of `op`.
    pub fn unary(self, op: UnaryOp) -> Self {
        match op {
            UnaryOp::Neg => Self::point(0).binary(BinaryOp::Sub, self),
            UnaryOp::Abs => Self { low: 0, high: self.magnitude() },
            UnaryOp::Not => Self::BOOLEAN,
        }
    }

    /// The results of `op`. Those past 64 bits are faults, so the ends saturate.
    pub fn binary(self, op: BinaryOp, right: Self) -> Self {
        let corners = |apply: fn(i64, i64) -> i64| {
            let at = |left, right| Self::point(apply(left, right));
            let row = |left| at(left, right.low).hull(at(left, right.high));
            row(self.low).hull(row(self.high))
        };
        match op {
            BinaryOp::Add => corners(i64::saturating_add),
            BinaryOp::Sub => corners(i64::saturating_sub),
            BinaryOp::Mul => corners(i64::saturating_mul),
            BinaryOp::Div if right.low > 0 => corners(i64::div_euclid),
            BinaryOp::Div => self.hull(self.unary(UnaryOp::Neg)),
            BinaryOp::Mod => {
                let largest = right.low.unsigned_abs().max(right.high.unsigned_abs());
                Self { low: 0, high: largest.saturating_sub(1) as i64 }
            }
            BinaryOp::Queue(QueueOp::At, queue) => {
                Self { low: NO_MESSAGE, high: queue.count_messages() - 1 }
            }
            BinaryOp::Queue(_, queue) => Self { low: 0, high: queue.count_contents() as i64 - 1 },
            _ => Self::BOOLEAN,
        }
    }
}
