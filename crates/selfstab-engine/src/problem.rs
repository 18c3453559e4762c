//! What a solver is asked: an instance, the runs that count, and the means that are allowed.

use selfstab_base::Budget;
use selfstab_state::{Demon, Notion, Protocol, TimeUnit, Truncation};

use crate::Thresholds;

/// One instance, with the runs that count and the means that are allowed.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The rules and the goal.
    pub protocol: &'a Protocol,
    /// Who may move together.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
    /// If the protocol stands for one with unbounded variables, how it does. Runs are then followed up to its edge.
    pub truncation: Option<&'a Truncation<'a>>,
    /// Whether one state may stand for all its shifts, where that is proved sound.
    pub symmetry: bool,
    /// Where the shortcuts of a search are taken.
    pub shortcuts: Shortcuts,
    /// The sizes at which the engines change their ways.
    pub thresholds: &'static Thresholds,
    /// Whether a worst time is to come with a run that takes it.
    pub wants_runs: bool,
    /// Whether it is one of many parts of a large problem.
    pub is_part: bool,
    /// When to give up.
    pub budget: &'a Budget,
}

impl<'a> Problem<'a> {
    /// Every run of `demon` from every state, with any symmetry allowed.
    pub fn new(protocol: &'a Protocol, demon: Demon, budget: &'a Budget) -> Self {
        let (notion, truncation) = (Notion::default(), None);
        let shortcuts = Shortcuts::WhereLarge;
        Self {
            protocol,
            demon,
            notion,
            truncation,
            symmetry: true,
            shortcuts,
            thresholds: Thresholds::USUAL,
            wants_runs: true,
            is_part: false,
            budget,
        }
    }

    /// Whether it has states enough for its shortcuts.
    pub(crate) fn is_large(&self) -> bool {
        let sizes = self.protocol.domains().map(|domain| domain.size() as f64);
        match self.shortcuts {
            Shortcuts::WhereLarge => sizes.product::<f64>() > Shortcuts::LARGE,
            shortcuts => shortcuts == Shortcuts::Always,
        }
    }
}

/// Whether to take the ways that pay only on a large instance: docs/methods/shortcuts.md has them. They
/// change no verdict and no time, but may give another run as the evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcuts {
    /// None, as their plain twin.
    Never,
    /// Above about a million tuples.
    WhereLarge,
    /// At any size, to test them.
    Always,
}

impl Shortcuts {
    /// With more tuples than this, marks included, an instance is large.
    pub(crate) const LARGE: f64 = (1 << 20) as f64;
}

/// What is asked about a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    /// Whether it stabilizes.
    Verdict,
    /// How long it can take, given that it does.
    Worst(TimeUnit),
}

impl Query {
    /// Whether it asks for no more than a verdict, steps, moves or rounds.
    pub fn is_basic(self) -> bool {
        matches!(
            self,
            Self::Verdict | Self::Worst(TimeUnit::Steps | TimeUnit::Moves | TimeUnit::Rounds)
        )
    }
}
