//! Expressions over the variables of one instance.
//!
//! Parameters, definitions and quantifiers are gone by now, and types were checked by whoever
//! built the tree: every value is an `i64`, with 0 and 1 for false and true.

use crate::{Fault, Queue, QueueOp};

/// The value `none`, which is no machine. It can only be compared for equality, and no arithmetic
/// gives it.
pub const NONE: i64 = i64::MIN;

/// An expression tree. Operands are evaluated from left to right, and the first fault wins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant.
    Int(i64),
    /// The value of the variable with this index in the state.
    Var(usize),
    /// An operation on one value.
    Unary(UnaryOp, Box<Expr>),
    /// An operation on two values.
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// A condition and two branches, of which only the chosen one is evaluated.
    If(Box<[Expr; 3]>),
    /// A fold over (condition, term) pairs. A term is evaluated only where its condition holds.
    Fold(FoldOp, Vec<(Expr, Expr)>),
    /// How many actions of this machine have a true guard. Only predicates may ask.
    Enabled(usize),
    /// The value of this variable after a step. Only a claim about steps may ask.
    Next(usize),
    /// Whether this machine moves in a step, by an action of its own. Only a claim about steps may ask.
    Moved(usize),
    /// A fault, with its message, such as for an index that is off the end of a chain.
    Fail(String),
}

impl Expr {
    /// The constant true.
    pub const TRUE: Self = Self::Int(1);

    /// `op operand`.
    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        Self::Unary(op, Box::new(operand))
    }

    /// `left op right`.
    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        Self::Binary(op, Box::new([left, right]))
    }

    /// The fold of all of `terms`.
    pub fn fold(op: FoldOp, terms: impl IntoIterator<Item = Self>) -> Self {
        Self::Fold(op, terms.into_iter().map(|term| (Self::TRUE, term)).collect())
    }

    /// The expressions directly inside it.
    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (operands, terms): (&mut [Self], &mut [(Self, Self)]) = match self {
            Self::Int(_) | Self::Var(_) | Self::Enabled(_) | Self::Fail(_) => Default::default(),
            Self::Next(_) | Self::Moved(_) => Default::default(),
            Self::Unary(_, operand) => (std::slice::from_mut(operand), &mut []),
            Self::Binary(_, operands) => (&mut operands[..], &mut []),
            Self::If(parts) => (&mut parts[..], &mut []),
            Self::Fold(_, terms) => (&mut [], terms),
        };
        operands.iter_mut().chain(terms.iter_mut().flat_map(|(condition, term)| [condition, term]))
    }

    /// Calls `visitor` on this expression and on every one inside it.
    pub fn visit(&self, visitor: &mut impl FnMut(&Self)) {
        visitor(self);
        match self {
            Self::Int(_) | Self::Var(_) | Self::Enabled(_) | Self::Fail(_) => {}
            Self::Next(_) | Self::Moved(_) => {}
            Self::Unary(_, operand) => operand.visit(visitor),
            Self::Binary(_, operands) => operands.iter().for_each(|part| part.visit(visitor)),
            Self::If(parts) => parts.iter().for_each(|part| part.visit(visitor)),
            Self::Fold(_, terms) => terms.iter().for_each(|(condition, term)| {
                condition.visit(visitor);
                term.visit(visitor);
            }),
        }
    }
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// `-x`
    Neg,
    /// `abs(x)`
    Abs,
    /// `not x`
    Not,
}

impl UnaryOp {
    /// The checked result.
    #[inline]
    pub fn apply(self, value: i64) -> Result<i64, Fault> {
        match self {
            _ if value == NONE => Err(Fault::NotANumber),
            Self::Neg => value.checked_neg().ok_or(Fault::Overflow),
            Self::Abs => value.checked_abs().ok_or(Fault::Overflow),
            Self::Not => Ok((value == 0).into()),
        }
    }
}

/// An operation on two values. `and` and `or` short-circuit, so they are [`FoldOp`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `div`, which rounds down.
    Div,
    /// `mod`, which is never negative.
    Mod,
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
    /// An operation on the contents of such a queue. No file can write it.
    Queue(QueueOp, Queue),
}

impl BinaryOp {
    /// The checked result.
    #[inline]
    pub fn apply(self, left: i64, right: i64) -> Result<i64, Fault> {
        let result = match self {
            _ if left.min(right) == NONE && !matches!(self, Self::Eq | Self::Ne) => {
                return Err(Fault::NotANumber);
            }
            Self::Div | Self::Mod if right == 0 => return Err(Fault::DivisionByZero),
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left.checked_mul(right),
            Self::Div => left.checked_div(right).map(|quotient| {
                quotient - i64::from(left % right != 0 && (left < 0) != (right < 0))
            }),
            Self::Mod => Some(left.wrapping_rem_euclid(right)),
            Self::Eq => Some((left == right).into()),
            Self::Ne => Some((left != right).into()),
            Self::Lt => Some((left < right).into()),
            Self::Le => Some((left <= right).into()),
            Self::Gt => Some((left > right).into()),
            Self::Ge => Some((left >= right).into()),
            Self::Queue(op, queue) => Some(queue.apply(op, left, right)),
        };
        result.filter(|&it| it != NONE).ok_or(Fault::Overflow)
    }
}

/// An operation on any number of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldOp {
    /// The sum; of booleans, their count.
    Sum,
    /// The least value. There must be one.
    Min,
    /// The greatest value. There must be one.
    Max,
    /// Whether all are true. It stops at the first that is not.
    All,
    /// Whether one is true. It stops at the first that is.
    Any,
}

impl FoldOp {
    /// The result for no terms, where there is one.
    pub fn empty(self) -> Option<i64> {
        match self {
            Self::Sum | Self::Any => Some(0),
            Self::All => Some(1),
            Self::Min | Self::Max => None,
        }
    }

    /// Whether `so_far` is final, so that the remaining terms are not evaluated.
    #[inline]
    pub fn is_settled(self, so_far: Option<i64>) -> bool {
        matches!((self, so_far), (Self::All, Some(0)) | (Self::Any, Some(1)))
    }

    /// The result after one more term, when `so_far` is not [settled](Self::is_settled).
    #[inline]
    pub fn include(self, so_far: Option<i64>, term: i64) -> Result<i64, Fault> {
        match (self, so_far) {
            (Self::All | Self::Any, _) => Ok((term != 0).into()),
            _ if term == NONE => Err(Fault::NotANumber),
            (_, None) => Ok(term),
            (Self::Sum, Some(sum)) => BinaryOp::Add.apply(sum, term),
            (Self::Min, Some(least)) => Ok(least.min(term)),
            (Self::Max, Some(greatest)) => Ok(greatest.max(term)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn div_floors_and_mod_is_never_negative() {
        for (left, right, quotient, rest) in
            [(7, 2, 3, 1), (-7, 2, -4, 1), (7, -2, -4, 1), (-7, -2, 3, 1), (-6, 2, -3, 0)]
        {
            assert_eq!(BinaryOp::Div.apply(left, right), Ok(quotient));
            assert_eq!(BinaryOp::Mod.apply(left, right), Ok(rest));
        }
    }

    #[test]
    fn arithmetic_is_checked() {
        assert_eq!(BinaryOp::Sub.apply(-i64::MAX, 1), Err(Fault::Overflow));
        assert_eq!(BinaryOp::Lt.apply(NONE, 0), Err(Fault::NotANumber));
        assert_eq!(BinaryOp::Mod.apply(1, 0), Err(Fault::DivisionByZero));
        assert_eq!(BinaryOp::Ne.apply(NONE, 0), Ok(1));
    }
}
