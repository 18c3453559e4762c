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
    /// Chance draws one privileged machine, and then one of its moves, each uniformly. Verdicts hold with
    /// probability 1. It is asked for by name, and is not among [`ALL`](Self::ALL).
    Random,
}

named!(Demon, "demon", {
    Central => "central",
    Distributed => "distributed",
    Synchronous => "synchronous",
    LocallyCentral => "locally-central",
} and { Random => "random" }, from_name);

/// What the demon owes in an endless run, beside what a file's `fair` lines ask for its rules.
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
    /// A state that recurs takes each of its steps again and again (after Gouda). It is asked for by
    /// name, and is not among [`ALL`](Self::ALL).
    Gouda,
}

named!(Fairness, "fairness", {
    None => "none",
    Weak => "weak",
    Strong => "strong",
} and { Gouda => "gouda" }, from_name);
