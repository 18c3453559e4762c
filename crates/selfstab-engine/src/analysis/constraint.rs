//! What the searches for cycles and for traps share: the steps that fairness asks an endless run to take.

use crate::space::Sets;

/// The most values, over all of its states, that a trace may hold.
pub(crate) const MAX_TRACE_VALUES: usize = 1 << 25;

/// Some steps that a cycle has to take.
pub(super) struct Constraint<S: Sets> {
    pub steps: S::Relation,
    /// Where they have to begin, if that matters.
    pub from: Option<S::Set>,
    /// Where they are owed: for a duty, where one of its actions is enabled.
    pub owed: S::Set,
    /// Whether a tuple in which they are not owed meets the constraint too.
    pub is_weak: bool,
}
