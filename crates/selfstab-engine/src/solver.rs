//! The one interface of every method: does it serve a problem, at what cost, and with what answer.

use std::convert::Infallible;

use selfstab_base::{Error, named};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Basis, Counterexample, Features, Shift, TimeUnit, Worst};

use crate::bfs::{Look, Search};
use crate::model::{Census, Model, Narrowing, symmetry};
use crate::words::WordModel;
use crate::{Problem, Query};

/// A way of searching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever of the others suits the instance.
    #[default]
    Auto,
    /// A bit for each state. It serves any algorithm.
    Explicit,
    /// Sets of states as decision diagrams. It serves any algorithm.
    Symbolic,
    /// Only the states that can lie on a cycle. It gives verdicts for the rules of `alg2` and
    /// `alg3`, and their variants, with k > l, under the central and distributed demons.
    Window,
    /// The orbits that runs reach, listed breadth first on all threads. It serves any algorithm
    /// without `random`.
    Bfs,
}

named!(Engine, "engine", {
    Auto => "auto",
    Explicit => "explicit",
    Symbolic => "symbolic",
    Bfs => "bfs",
    Window => "window",
});

impl Engine {
    /// Those that know no particular algorithm.
    #[doc(hidden)]
    pub const GENERAL: [Self; 3] = [Self::Explicit, Self::Symbolic, Self::Bfs];
}

/// What a solver can tell of its cost before it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// It knows these very rules, and visits few of their states.
    Specialised,
    /// It compiles nothing, and visits every state.
    Small {
        /// As for a sweep. With none, it is done before another would have compiled the problem.
        work: u64,
    },
    /// It sweeps over every state, again and again.
    Sweep {
        /// The size of one set of states.
        bytes: u64,
        /// The [work](Task::max_work) that another solver can do in less time than the sweeps take.
        work: u64,
    },
    /// It lists orbits, whose number takes a look at the symmetries to tell.
    Listing,
    /// Nothing short of trying tells.
    Unpredictable,
}

/// A problem under way. Solvers that take turns on it share what has been compiled.
pub struct Task<'a> {
    /// What is to be solved.
    pub problem: Problem<'a>,
    /// The symmetry that is proved and used.
    pub shift: Option<Shift>,
    /// After this much work, counted in nodes of diagrams, a solver makes way for another.
    pub max_work: u64,
    /// The same for compiling. It is bounded only where the next solver needs none of that.
    pub(crate) max_compiling: u64,
    pub(crate) model: Option<Model<'a>>,
    pub(crate) words: Option<WordModel<'a>>,
    pub(crate) look: Option<Look<'a>>,
    pub(crate) listed: Option<Search<'a>>,
    pub(crate) narrowing: Narrowing,
    /// For a randomized protocol: whether it stabilizes whatever the coins do, once that is known.
    pub(crate) surely: Option<bool>,
}

impl<'a> Task<'a> {
    pub(crate) fn new(problem: Problem<'a>) -> Self {
        Self {
            problem,
            shift: None,
            max_work: u64::MAX,
            max_compiling: u64::MAX,
            model: None,
            words: None,
            look: None,
            listed: None,
            narrowing: Narrowing::default(),
            surely: None,
        }
    }

    /// The counts of whatever has been compiled.
    pub(crate) fn census(&self) -> Option<Census> {
        let census = self
            .model
            .as_ref()
            .map(Model::census)
            .or_else(|| self.words.as_ref().map(WordModel::census))
            .or_else(|| self.listed.as_ref()?.census.clone())?;
        let (Narrowing { legal, reached, values, untriggered }, goal) =
            (self.narrowing.clone(), self.problem.protocol.goal());
        let legal = if goal.always { legal? } else { census.legal };
        let Ok(untriggered_lines) =
            goal.untriggered_lines::<Infallible>(|response| Ok(!untriggered.contains(&response)));
        Some(Census { legal, reached, values, untriggered_lines, ..census })
    }

    /// The protocol as words, which are compiled once.
    pub(crate) fn words(&mut self) -> Result<&mut WordModel<'a>, Error> {
        let words = self.words.take().map_or_else(|| WordModel::new(self.problem), Ok)?;
        Ok(self.words.insert(words))
    }

    /// The compiled protocol. The first call also looks for a symmetry.
    pub(crate) fn model(&mut self) -> Result<&mut Model<'a>, Error> {
        let Problem { protocol, notion, symmetry, thresholds, budget, .. } = self.problem;
        let model = match self.model.take() {
            Some(model) => model.allowing(self.max_compiling),
            None => {
                budget.poll()?;
                self.shift = if symmetry && Shift::SUPPORTS.admit(protocol, notion).is_ok() {
                    symmetry::find(protocol, thresholds, budget)?
                } else {
                    None
                };
                let mut model = Model::within(
                    Encoding::new(protocol, self.shift.clone(), thresholds.grain)?,
                    thresholds,
                    budget,
                    self.max_compiling,
                )?;
                if !notion.narrows_starts(protocol) {
                    model.refuse_faults()?;
                }
                model
            }
        };
        Ok(self.model.insert(model))
    }
}

/// A verdict that a solver has reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decided {
    /// What it rests on.
    pub basis: Basis,
    /// The first violation that exists, replayed on the problem's rules; none if it stabilizes.
    pub counterexample: Option<Counterexample>,
}

/// A method. It reports a limit as an error of that kind, which the portfolio makes "undecided".
/// Any other error ends the inquiry, so that no defect can pass for a limit.
pub trait Solver {
    /// What results call it.
    fn name(&self) -> &'static str;

    /// The features that it knows. It is never given a problem with another.
    fn supports(&self) -> Features;

    /// Succeeds if it can answer `query` about `problem`, features apart, and otherwise says why not.
    fn serves(&self, _problem: &Problem<'_>, _query: Query) -> Result<(), &'static str> {
        Ok(())
    }

    /// What `query`, which it serves, would cost.
    fn cost(&self, task: &Task<'_>, query: Query) -> Cost;

    /// Whether the problem stabilizes.
    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error>;

    /// The worst time. It is asked only after a solver of times has found `task` to stabilize.
    fn worst(&mut self, _task: &mut Task<'_>, _unit: TimeUnit) -> Result<Worst, Error> {
        Err(selfstab_base::Fail::defect("a solver was asked for a time that it does not serve"))
    }
}
