//! Expressions under construction, with their constants folded.
//!
//! Invariant: folding never changes a value, and never adds or removes a fault. An operand that a
//! constant makes unreachable is not even built, which is how `i > 0 and S[i-1] == 0` is sound on
//! a chain.

use selfstab_state::{BinaryOp, Expr, Fault, FoldOp, UnaryOp};

use crate::error::Mistake;
use crate::span::Span;

/// Why a term has no expression.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// Evaluating it faults in every state. Under a condition that depends on the state, it may
    /// never be evaluated, and becomes an [`Expr::Fail`].
    Fault(Mistake),
    /// The instance is refused wherever this happens.
    Refused(Mistake),
}

impl Stop {
    fn arithmetic(fault: Fault, span: Span) -> Self {
        let hint = match fault {
            Fault::Overflow => "every value must lie within about 9.2e18 of zero",
            _ => "rule this case out with `require`, or test for it first with `if` or `and`",
        };
        Self::Fault(Mistake::new(span, fault.to_string()).hint(hint))
    }

    pub fn into_problem(self) -> Mistake {
        let (Self::Fault(mistake) | Self::Refused(mistake)) = self;
        mistake
    }
}

/// An expression that knows how large it is, so that limits are checked without walking it.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub expr: Expr,
    pub size: usize,
    pub height: usize,
}

impl Value {
    pub const TRUE: Self = Self::int(1);

    pub const fn int(value: i64) -> Self {
        Self::leaf(Expr::Int(value))
    }

    pub const fn leaf(expr: Expr) -> Self {
        Self { expr, size: 1, height: 1 }
    }

    /// A copy of a finished guard. Its height was within the limit, so the two together are within twice that.
    pub fn of_guard(guard: &Expr) -> Self {
        let mut size = 0;
        guard.visit(&mut |_| size += 1);
        Self { expr: guard.clone(), size, height: 1 }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Expr::Int(value) = self.expr { Some(value) } else { None }
    }

    pub fn unary(op: UnaryOp, operand: Self, span: Span) -> Result<Self, Stop> {
        match operand.constant() {
            Some(value) => op.apply(value).map(Self::int).map_err(|it| Stop::arithmetic(it, span)),
            None => Ok(Self::over([operand], |[operand]| Expr::unary(op, operand))),
        }
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self, span: Span) -> Result<Self, Stop> {
        let result = match (left.constant(), right.constant()) {
            (Some(left), Some(right)) => op.apply(left, right),
            (None, Some(0)) if matches!(op, BinaryOp::Div | BinaryOp::Mod) => {
                Err(Fault::DivisionByZero)
            }
            _ => return Ok(Self::over([left, right], |parts| Expr::Binary(op, Box::new(parts)))),
        };
        result.map(Self::int).map_err(|fault| Stop::arithmetic(fault, span))
    }

    pub fn choose(condition: Self, yes: Self, no: Self) -> Self {
        Self::over([condition, yes, no], |parts| Expr::If(Box::new(parts)))
    }

    /// `left and right`.
    pub fn and(left: Self, right: Self) -> Self {
        match (left.constant(), right.constant()) {
            (Some(0), _) | (None, Some(1)) => left,
            (Some(_), _) => right,
            (None, _) => Self::over([left, right], |parts| Expr::fold(FoldOp::All, parts)),
        }
    }

    pub fn over<const N: usize>(parts: [Self; N], build: impl FnOnce([Expr; N]) -> Expr) -> Self {
        let size = parts.iter().map(|part| part.size).sum::<usize>() + 1;
        let height = parts.iter().map(|part| part.height).max().unwrap_or(0) + 1;
        Self { expr: build(parts.map(|part| part.expr)), size, height }
    }
}

/// A fold under construction.
pub(super) struct Fold {
    op: FoldOp,
    span: Span,
    /// The fold of the leading terms, as long as they are constant.
    so_far: Option<i64>,
    /// The rest, each with its condition.
    terms: Vec<(Value, Value)>,
    is_settled: bool,
}

impl Fold {
    pub fn new(op: FoldOp, span: Span) -> Self {
        Self { op, span, so_far: op.empty(), terms: Vec::new(), is_settled: false }
    }

    /// Whether no state evaluates another term.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Whether every state evaluates the next term's condition.
    pub fn is_reached(&self) -> bool {
        self.terms.is_empty() || !matches!(self.op, FoldOp::All | FoldOp::Any)
    }

    pub fn push(&mut self, condition: Value, term: Value) -> Result<(), Stop> {
        if let (Some(1), Some(value)) = (condition.constant(), term.constant()) {
            self.is_settled = self.op.is_settled(Some(value));
            if self.terms.is_empty() {
                let so_far = self.op.include(self.so_far, value);
                self.so_far = Some(so_far.map_err(|fault| Stop::arithmetic(fault, self.span))?);
                return Ok(());
            }
            if self.op.empty() == Some(value) {
                return Ok(());
            }
        }
        self.terms.push((condition, term));
        Ok(())
    }

    pub fn finish(self) -> Result<Value, Stop> {
        let Self { op, span, so_far, mut terms, .. } = self;
        if terms.is_empty() {
            return so_far
                .map(Value::int)
                .ok_or_else(|| Stop::arithmetic(Fault::EmptyExtreme, span));
        }
        if let Some(leading) = so_far.filter(|_| so_far != op.empty()) {
            terms.insert(0, (Value::TRUE, Value::int(leading)));
        }
        if terms.len() == 1 && terms[0].0.constant() == Some(1) {
            return Ok(terms.remove(0).1);
        }
        let parts = || terms.iter().flat_map(|(condition, term)| [condition, term]);
        let size = parts().map(|part| part.size).sum::<usize>() + 1;
        let height = parts().map(|part| part.height).max().unwrap_or(0) + 1;
        let terms = terms.into_iter().map(|(condition, term)| (condition.expr, term.expr));
        Ok(Value { expr: Expr::Fold(op, terms.collect()), size, height })
    }
}
