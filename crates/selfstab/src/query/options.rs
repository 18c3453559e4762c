//! The model under which a question is asked, and the means allowed for answering it.

use selfstab_base::{Budget, Error, Fail, Limits};
use selfstab_engine::Engine;
use selfstab_report::json::Json;

use selfstab_state::{Demon, Fairness, Notion, Property, Stabilization};

use crate::query::{Algorithm, FinePrint, Odds};

/// How to search. By default: the central demon, no fairness, the best engine, no time limit.
///
/// ```
/// use std::time::Duration;
/// use selfstab::{Demon, Limits, Options};
///
/// let limits = Limits::new().threads(4).timeout(Duration::from_secs(90));
/// let options = Options::new().demon(Demon::Distributed).limits(limits);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options(Settings);

/// What [`Options`] hold.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Who may move together.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
    /// What is asked of the times of an algorithm that tosses coins.
    pub odds: Odds,
    /// Which engine searches.
    pub engine: Engine,
    /// Whether one state may stand for all its shifts.
    pub symmetry: bool,
    /// Whether a search goes on past its first answer.
    pub every: bool,
    /// The threads, memory and time of each call.
    pub limits: Limits,
}

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self(Settings {
            demon: Demon::default(),
            notion: Notion::default(),
            odds: Odds::default(),
            engine: Engine::default(),
            symmetry: true,
            every: false,
            limits: Limits::new(),
        })
    }

    /// Who may move together.
    pub fn demon(self, demon: Demon) -> Self {
        Self(Settings { demon, ..self.0 })
    }

    /// Which endless runs count.
    pub fn fairness(self, fairness: Fairness) -> Self {
        Self(Settings { notion: Notion { fairness, ..self.0.notion }, ..self.0 })
    }

    /// What the runs have to do.
    pub fn stabilization(self, stabilization: Stabilization) -> Self {
        Self(Settings { notion: Notion { stabilization, ..self.0.notion }, ..self.0 })
    }

    /// Starts runs only in the states that differ from a legal one in at most this many machines.
    pub fn faults(self, faults: usize) -> Self {
        Self(Settings { notion: Notion { faults: Some(faults), ..self.0.notion }, ..self.0 })
    }

    /// For the times of an algorithm that tosses coins: the greatest width of an interval, relative to
    /// its value. By default 10⁻⁶.
    pub fn precision(self, precision: f64) -> Self {
        Self(Settings { odds: Odds { precision: Some(precision), ..self.0.odds }, ..self.0 })
    }

    /// For the same: whether to find each value as a fraction too.
    pub fn exact(self, exact: bool) -> Self {
        Self(Settings { odds: Odds { exact, ..self.0.odds }, ..self.0 })
    }

    /// For the same: also finds the least chance of having been legal within so many steps.
    pub fn within(self, steps: u64) -> Self {
        Self(Settings { odds: Odds { within: Some(steps), ..self.0.odds }, ..self.0 })
    }

    /// Which engine searches. Every engine that finishes gives the same verdict.
    pub fn engine(self, engine: Engine) -> Self {
        Self(Settings { engine, ..self.0 })
    }

    /// Whether one state may stand for all its shifts, where that is proved sound. On by default.
    pub fn symmetry(self, symmetry: bool) -> Self {
        Self(Settings { symmetry, ..self.0 })
    }

    /// Whether to decide every value that is searched, or every graph of a class, and not stop at the first answer.
    pub fn every(self, every: bool) -> Self {
        Self(Settings { every, ..self.0 })
    }

    /// The threads, memory and time of each call, and how to watch and stop it.
    pub fn limits(self, limits: Limits) -> Self {
        Self(Settings { limits, ..self.0 })
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Settings {
    /// What `options` hold.
    pub fn of(options: &Options) -> &Self {
        &options.0
    }

    /// Refuses the options that have no meaning for `what`, which knows only runs from every state.
    pub fn refuse_refinement(&self, what: &str) -> Result<(), Error> {
        self.notion
            .refinement()
            .map_or(Ok(()), |it| Err(Error::unsupported(format!("{it} has no meaning for {what}"))))
    }

    /// Which starts a result about `algorithm` covers, where its text or the options narrow them.
    pub fn scope(&self, algorithm: &Algorithm) -> Option<String> {
        FinePrint::scope_of(&algorithm.program, self.notion)
    }

    /// The properties that a verdict on `algorithm` covers.
    pub fn checked(&self, algorithm: &Algorithm) -> Vec<Json<Property>> {
        algorithm.program.properties(self.notion.stabilization).into_iter().map(Json).collect()
    }

    /// Starts the clock on the limits.
    pub fn budget(&self) -> Budget {
        Budget::start(&self.limits)
    }
}
