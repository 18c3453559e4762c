//! What is left of an expression or an action once some variables are known.
//!
//! Invariant: wherever those variables have those values, what is left has the value or the fault of the original.

use crate::{Action, Expr, FoldOp, Outcome};

/// The value of each variable that is known.
pub trait Known: Fn(usize) -> Option<i64> {}

impl<F: Fn(usize) -> Option<i64>> Known for F {}

impl Expr {
    /// The expression with the `known` values put in, and what they decide worked out.
    #[must_use]
    pub fn given(&self, known: &impl Known) -> Self {
        match self {
            Self::Var(variable) => known(*variable).map_or(Self::Var(*variable), Self::Int),
            Self::Unary(op, operand) => {
                let operand = operand.given(known);
                let value = operand.literal().and_then(|operand| op.apply(operand).ok());
                value.map_or_else(|| Self::unary(*op, operand), Self::Int)
            }
            Self::Binary(op, operands) => {
                let operands = operands.each_ref().map(|operand| operand.given(known));
                let literals = operands[0].literal().zip(operands[1].literal());
                let value = literals.and_then(|(left, right)| op.apply(left, right).ok());
                value.map_or_else(|| Self::Binary(*op, operands.into()), Self::Int)
            }
            Self::If(parts) => match parts[0].given(known) {
                Self::Int(0) => parts[2].given(known),
                Self::Int(_) => parts[1].given(known),
                open => Self::If([open, parts[1].given(known), parts[2].given(known)].into()),
            },
            Self::Fold(op, terms) => fold_given(*op, terms, known),
            Self::Int(_) | Self::Enabled(_) | Self::Fail(_) | Self::Next(_) | Self::Moved(_) => {
                self.clone()
            }
        }
    }

    fn literal(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }
}

/// It leaves out the terms that change nothing, and those after one that settles the result.
fn fold_given(op: FoldOp, terms: &[(Expr, Expr)], known: &impl Known) -> Expr {
    let mut left = Vec::new();
    for (condition, term) in terms {
        let condition = condition.given(known);
        if condition == Expr::Int(0) {
            continue;
        }
        let term = term.given(known);
        let certain = condition.literal().and(term.literal()).filter(|_| op.empty().is_some());
        let alone = certain.and_then(|value| op.include(op.empty(), value).ok());
        if alone.is_none() || alone != op.empty() {
            left.push((condition, term));
        }
        if op.is_settled(alone) {
            break;
        }
    }
    let value = left.iter().try_fold(op.empty(), |so_far, (condition, term)| {
        op.include(so_far, condition.literal().and(term.literal())?).ok().map(Some)
    });
    value.flatten().map_or(Expr::Fold(op, left), Expr::Int)
}

impl Action {
    /// The action with the `known` values put in, unless they make its guard false.
    pub fn given(&self, known: &impl Known) -> Option<Self> {
        let guard = Some(self.guard.given(known)).filter(|guard| *guard != Expr::Int(0))?;
        let outcomes = self.outcomes.iter().map(|Outcome { weight, assignments }| Outcome {
            weight: weight.given(known),
            assignments: Vec::from_iter(
                assignments.iter().map(|(variable, value)| (*variable, value.given(known))),
            ),
        });
        let (label, shown) = (self.label.clone(), self.shown.clone());
        Some(Self { guard, outcomes: outcomes.collect(), label, shown, ..*self })
    }
}
