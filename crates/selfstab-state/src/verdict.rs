//! What a search can answer.

use selfstab_base::{Limit, named};

use crate::{Counterexample, Trace};

/// Whether an instance stabilizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No violation exists.
    Stabilizes,
    /// One does, and its trace has been replayed.
    Fails(Counterexample),
    /// A limit was hit first.
    Undecided(Limit),
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// A complete search, or one that met a violation.
    Search,
    /// A bound that is proved in the manual. Nothing was searched.
    Lemma,
    /// A cycle that was built from a pattern, and replayed on the rules.
    Construction,
    /// A proof for every number of machines, which the checker has confirmed.
    Proof,
}

named!(Basis, "basis", { Search => "search", Lemma => "lemma", Construction => "construction", Proof => "proof" });

/// What time is counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TimeUnit {
    /// Choices of the demon.
    Steps,
    /// Actions of single machines.
    Moves,
    /// A round ends when every machine privileged at its start has moved or lost its privilege.
    /// A last, partial round counts.
    Rounds,
    /// The distinct machines that move. It is asked for by name, and is not among [`ALL`](Self::ALL).
    Movers,
}

named!(TimeUnit, "measure", { Steps => "steps", Moves => "moves", Rounds => "rounds" } and { Movers => "movers" });

/// The worst time under one measure, for an instance that stabilizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Worst {
    /// Some run takes this long and none longer, and no run was asked for.
    Counted(u64),
    /// The exact maximum.
    Attained {
        /// Its value.
        count: u64,
        /// A replayed run that attains it, and ends at its first legal state.
        run: Trace,
    },
    /// Every fair run gets there, but the demon can put it off for as long as it likes.
    Unbounded,
    /// A limit was hit first.
    Undecided(Limit),
}
