//! What a protocol has to achieve, as its file states it.

use std::collections::BTreeSet;

use crate::{Declaration, Expr, Lowering};

/// The conditions of a protocol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    /// What holds in the states that it must reach and then stay in.
    pub legal: Expr,
    /// Whether a state is legal only if every run from it keeps `legal` for ever.
    pub always: bool,
    /// What must hold in every legal state.
    pub safe: Expr,
    /// What must hold of every step from a legal state.
    pub safe_step: Expr,
    /// What must hold in every state that runs reach.
    pub invariant: Expr,
    /// What must hold of every step that runs take.
    pub invariant_step: Expr,
    /// The [parts](Self::parts) of those four.
    pub claims: Vec<Claim>,
    /// The values of the constants that are considered. Other tuples are not states at all.
    pub assume: Expr,
    /// Where runs start: the `start` line, and that each ghost has its first value.
    pub start: Expr,
    /// The `start` line alone. Faults leave a ghost as it was, so it need not have its first value.
    pub start_after_faults: Expr,
    /// Whether the rules toss coins, so that what runs must do is asked with probability 1.
    pub is_random: bool,
    /// What legal runs must do.
    pub liveness: Liveness,
    /// What legal runs must answer.
    pub responses: Vec<Response>,
    /// What the `fair` lines owe to rules, under every fairness.
    pub duties: Vec<Duty>,
    /// The model for which the file was lowered to this protocol.
    pub lowering: Lowering,
    /// Where `legal`, the first `assume` and `start` are written.
    pub origins: [Origin; 3],
}

/// What legal runs must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Liveness {
    /// Anything.
    Unspecified,
    /// Every machine keeps moving.
    EveryMachine,
    /// They end.
    Silent,
}

/// `trigger leads to reply`: whenever the first holds, the second does then or later.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Response {
    /// What calls for the reply.
    pub trigger: Expr,
    /// What must follow.
    pub reply: Expr,
    /// For one of the several that a `for` gives: which, such as `i = 2`.
    pub binding: Option<String>,
    /// Where it is written.
    pub origin: Origin,
}

/// Where a claim has to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClaimKind {
    /// In every legal state.
    Safe,
    /// Of every step from a legal state.
    SafeStep,
    /// In every state that runs reach.
    Invariant,
    /// Of every step that runs take.
    InvariantStep,
}

/// One part of a claim.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// The kind of its line.
    pub kind: ClaimKind,
    /// The name of its line, if that has one.
    pub name: Option<String>,
    /// If its line is an `all`: the name that this binds, and its value in this part.
    pub binding: Option<(Declaration, Expr)>,
    /// Where it is written.
    pub origin: Origin,
}

/// Some actions of one machine, which an endless run has to take again and again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Duty {
    /// Whose they are.
    pub machine: usize,
    /// Their positions among its actions, rising. Any of them pays the duty.
    pub actions: Vec<usize>,
    /// Whether it is owed if one is enabled again and again. Otherwise that has to be so in every
    /// state from some point on.
    pub is_strong: bool,
    /// What else must hold for it to count as enabled, if a true guard is not enough. It reads only what its machine does.
    pub sure: Option<Expr>,
}

impl Goal {
    /// Its conditions on states: `assume`, `legal`, `safe`, `start`, the trigger and the reply of each
    /// response, `invariant`, and the start after faults.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        let responses = self.responses.iter().flat_map(|it| [&it.trigger, &it.reply]);
        let first = [&self.assume, &self.legal, &self.safe, &self.start];
        first.into_iter().chain(responses).chain([&self.invariant, &self.start_after_faults])
    }

    /// Its conditions on steps.
    pub fn step_conditions(&self) -> [&Expr; 2] {
        [&self.safe_step, &self.invariant_step]
    }

    /// Every expression in it.
    pub(crate) fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        #[rustfmt::skip]
        let Self {
            legal, safe, safe_step, invariant, invariant_step, assume, start, start_after_faults,
            claims, responses, duties,
            always: _, is_random: _, liveness: _, lowering: _, origins: _,
        } = self;
        [legal, safe, safe_step, invariant, invariant_step, assume, start, start_after_faults]
            .into_iter()
            .chain(claims.iter_mut().flat_map(|claim| &mut claim.binding).map(|(_, value)| value))
            .chain(responses.iter_mut().flat_map(|one| [&mut one.trigger, &mut one.reply]))
            .chain(duties.iter_mut().flat_map(|duty| &mut duty.sure))
    }

    /// The lines of the `leads to` that are triggered for none of their bindings, given which
    /// responses `is_triggered`.
    pub fn untriggered_lines<E>(
        &self,
        mut is_triggered: impl FnMut(usize) -> Result<bool, E>,
    ) -> Result<BTreeSet<usize>, E> {
        let mut lines: BTreeSet<usize> =
            self.responses.iter().map(|response| response.origin.line).collect();
        for (index, Response { origin, .. }) in self.responses.iter().enumerate() {
            if lines.contains(&origin.line) && is_triggered(index)? {
                lines.remove(&origin.line);
            }
        }
        Ok(lines)
    }
}

/// Where something is written, for messages. It is no part of the meaning, so any two are equal.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Origin {
    /// The line, from 1.
    pub line: usize,
    /// What to suggest if a value that is assigned there leaves its domain.
    pub hint: Option<&'static str>,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for Origin {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}
