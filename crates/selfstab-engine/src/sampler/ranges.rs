//! The values that an expression can take while each variable is only known to lie in a range.
//!
//! Invariant: in any state within the ranges, the expression faults or has a value in its interval.
//! `none` counts as the least integer. Unlike [`Interval::of`], this tells when a condition is decided.

use selfstab_state::{BinaryOp, Expr, FoldOp, Interval, Protocol, UnaryOp};

const FALSE: Interval = Interval { low: 0, high: 0 };
const TRUE: Interval = Interval { low: 1, high: 1 };

/// A range for each variable of a protocol.
pub(super) struct Ranges<'a> {
    pub protocol: &'a Protocol,
    pub of: &'a [Interval],
}

impl Ranges<'_> {
    /// Whether `condition` is false, or faults, throughout the ranges.
    pub fn refute(&self, condition: &Expr) -> bool {
        self.value(condition) == FALSE
    }

    /// Whether `condition` is true, or faults, throughout the ranges.
    pub fn confirm(&self, condition: &Expr) -> bool {
        self.value(condition) == TRUE
    }

    fn value(&self, expr: &Expr) -> Interval {
        match expr {
            Expr::Int(value) => Interval::point(*value),
            Expr::Var(variable) => self.of[*variable],
            Expr::Unary(op, operand) => unary(*op, self.value(operand)),
            Expr::Binary(op, operands) => {
                binary(*op, self.value(&operands[0]), self.value(&operands[1]))
            }
            Expr::If(parts) => match self.value(&parts[0]) {
                TRUE => self.value(&parts[1]),
                FALSE => self.value(&parts[2]),
                _ => self.value(&parts[1]).hull(self.value(&parts[2])),
            },
            Expr::Fold(op, terms) => self.fold(*op, terms),
            Expr::Enabled(machine) => {
                let actions = &self.protocol.machines()[*machine].actions;
                let guards = actions.iter().map(|action| self.value(&action.guard));
                guards.fold(FALSE, |count, guard| count.binary(BinaryOp::Add, guard))
            }
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => FALSE,
        }
    }

    fn fold(&self, op: FoldOp, terms: &[(Expr, Expr)]) -> Interval {
        let mut so_far = Interval::point(match op {
            FoldOp::Sum | FoldOp::Any => 0,
            FoldOp::All => 1,
            FoldOp::Min => i64::MAX,
            FoldOp::Max => i64::MIN,
        });
        for (condition, term) in terms {
            let is_included = self.value(condition);
            if is_included == FALSE {
                continue;
            }
            let term = self.value(term);
            let ends = |pick: fn(i64, i64) -> i64| Interval {
                low: pick(so_far.low, term.low),
                high: pick(so_far.high, term.high),
            };
            let with_it = ends(match op {
                FoldOp::Sum => i64::saturating_add,
                FoldOp::Min | FoldOp::All => i64::min,
                FoldOp::Max | FoldOp::Any => i64::max,
            });
            so_far = if is_included == TRUE { with_it } else { with_it.hull(so_far) };
            if matches!((op, so_far), (FoldOp::All, FALSE) | (FoldOp::Any, TRUE)) {
                break;
            }
        }
        so_far
    }
}

fn unary(op: UnaryOp, operand: Interval) -> Interval {
    match op {
        UnaryOp::Not => decided(operand == FALSE, operand == TRUE),
        UnaryOp::Neg => operand.unary(op),
        UnaryOp::Abs => {
            let low = operand.low.max(operand.high.saturating_neg()).max(0);
            Interval { low, high: operand.magnitude() }
        }
    }
}

fn binary(op: BinaryOp, left: Interval, right: Interval) -> Interval {
    if left.low == left.high && right.low == right.high {
        return op.apply(left.low, right.low).map_or(FALSE, Interval::point);
    }
    let are_apart = left.high < right.low || right.high < left.low;
    let modulus = right.low;
    match op {
        BinaryOp::Eq => decided(false, are_apart),
        BinaryOp::Ne => decided(are_apart, false),
        BinaryOp::Lt => decided(left.high < right.low, left.low >= right.high),
        BinaryOp::Le => decided(left.high <= right.low, left.low > right.high),
        BinaryOp::Gt => binary(BinaryOp::Lt, right, left),
        BinaryOp::Ge => binary(BinaryOp::Le, right, left),
        BinaryOp::Mod
            if modulus > 0
                && modulus == right.high
                && left.low.div_euclid(modulus) == left.high.div_euclid(modulus) =>
        {
            Interval { low: left.low.rem_euclid(modulus), high: left.high.rem_euclid(modulus) }
        }
        _ => left.binary(op, right),
    }
}

fn decided(is_true: bool, is_false: bool) -> Interval {
    Interval { low: is_true.into(), high: (!is_false).into() }
}
