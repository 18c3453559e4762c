//! Who may move together, and which endless runs count.

use selfstab_base::named;

/// The adversary that picks the machines which move in a step, and a rule for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Demon {
    /// One privileged machine moves.
    #[default]
    Central,
    /// Any non-empty set of privileged machines moves.
    Distributed,
    /// Every privileged machine moves.
    Synchronous,
    /// Any non-empty set of privileged machines moves, no two of them neighbours.
    LocallyCentral,
}

named!(Demon, "demon", {
    Central => "central",
    Distributed => "distributed",
    Synchronous => "synchronous",
    LocallyCentral => "locally-central",
}, from_name);

/// What the demon owes each machine (not each rule) in an endless run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fairness {
    /// Nothing.
    #[default]
    None,
    /// A machine that stays privileged from some point on moves infinitely often.
    Weak,
    /// A machine that is privileged infinitely often moves infinitely often.
    Strong,
}

named!(Fairness, "fairness", {
    None => "none",
    Weak => "weak",
    Strong => "strong",
}, from_name);
