//! What a file claims of single states and steps, and which part of that a run breaks.
//!
//! All lines of one kind make one condition of the [`Goal`], which is all that a search needs. That
//! condition is the conjunction of their *parts*: one for each line, or for each value of its outer `all`.

use crate::{Claim, ClaimKind, EvalError, Expr, FoldOp, Goal, Protocol, Violation};

impl ClaimKind {
    /// In the order in which they are checked.
    pub const ALL: [Self; 4] = [Self::Safe, Self::SafeStep, Self::Invariant, Self::InvariantStep];

    /// The words that begin such a line.
    pub fn keywords(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::SafeStep => "safe step",
            Self::Invariant => "invariant",
            Self::InvariantStep => "invariant step",
        }
    }

    /// Whether it is about steps, and not states.
    pub fn is_of_steps(self) -> bool {
        matches!(self, Self::SafeStep | Self::InvariantStep)
    }

    /// Whether it is only about legal states, or the steps from them.
    pub fn is_of_legal(self) -> bool {
        matches!(self, Self::Safe | Self::SafeStep)
    }

    /// What it is to break such a claim.
    pub fn violation(self) -> Violation {
        if self.is_of_legal() { Violation::Safety } else { Violation::Invariant }
    }
}

impl Claim {
    /// Its binding in words, such as `i = 2`, for the `values` in which it has been evaluated.
    pub fn binding_in(&self, protocol: &Protocol, values: &[i64]) -> Option<String> {
        let (shown, value) = self.binding.as_ref()?;
        Some(format!("{} = {}", shown.name, shown.show(protocol.eval(value, values).ok()?)))
    }
}

impl Goal {
    /// The conjunction of `parts`, in the form that [`parts`](Self::parts) takes apart again.
    pub fn conjunction(mut parts: Vec<Expr>) -> Expr {
        match parts.len() {
            0 | 1 => parts.pop().unwrap_or(Expr::TRUE),
            _ => Expr::fold(FoldOp::All, parts),
        }
    }

    /// All that the lines of this `kind` claim.
    pub fn claimed(&self, kind: ClaimKind) -> &Expr {
        match kind {
            ClaimKind::Safe => &self.safe,
            ClaimKind::SafeStep => &self.safe_step,
            ClaimKind::Invariant => &self.invariant,
            ClaimKind::InvariantStep => &self.invariant_step,
        }
    }

    /// The kinds of which it claims anything, in the order in which they are checked.
    pub fn kinds(&self) -> impl Iterator<Item = ClaimKind> {
        ClaimKind::ALL.into_iter().filter(|&kind| *self.claimed(kind) != Expr::TRUE)
    }

    /// Each part of this `kind`, with its condition.
    pub fn parts(&self, kind: ClaimKind) -> impl Iterator<Item = (&Claim, &Expr)> {
        let claims = self.claims.iter().filter(move |claim| claim.kind == kind);
        let (whole, has_several) = (self.claimed(kind), claims.clone().nth(1).is_some());
        claims.enumerate().map(move |(position, claim)| match whole {
            Expr::Fold(_, terms) if has_several => (claim, &terms[position].1),
            _ => (claim, whole),
        })
    }
}

impl Protocol {
    /// What a claim about steps is evaluated in: the state before, the state after, and the [`own_movers`](Self::own_movers).
    pub fn step_values(
        &self,
        state: &[i64],
        movers: impl IntoIterator<Item = usize>,
        next: &[i64],
    ) -> Vec<i64> {
        let mut values = [state, next].concat();
        values.resize(2 * state.len() + self.machines().len(), 0);
        movers.into_iter().for_each(|mover| values[2 * state.len() + mover] = 1);
        values
    }

    /// The first part of this `kind` that is false for `values`, which are a state or
    /// [those of a step](Self::step_values). It does not ask whether the state is legal.
    pub fn broken(&self, kind: ClaimKind, values: &[i64]) -> Result<Option<&Claim>, EvalError> {
        for (claim, condition) in self.goal().parts(kind) {
            let value = self.eval(condition, values).map_err(|fault| {
                self.error(format!("`{}`", kind.keywords()), claim.origin, values, fault)
            })?;
            if value == 0 {
                return Ok(Some(claim));
            }
        }
        Ok(None)
    }
}
