//! The one interface of every method: does it serve a problem, at what cost, and with what answer.

use std::convert::Infallible;

use selfstab_base::{Budget, Error};
use selfstab_state::{Basis, Counterexample, Demon, Notion, Protocol, Shift, TimeUnit, Worst};

use crate::analysis::Marks;
use crate::encoding::Encoding;
use crate::model::{Census, Model, Narrowing, symmetry};
use crate::words::Rules;

/// One instance, with the runs that count and the means that are allowed.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The rules and the goal.
    pub protocol: &'a Protocol,
    /// Who may move together.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
    /// Where runs start, as far as the rules and the notion leave that open.
    pub starts: Starts,
    /// Whether one state may stand for all its shifts, where that is proved sound.
    pub symmetry: bool,
    /// Where the shortcuts of a search are taken.
    pub shortcuts: Shortcuts,
    /// Whether a worst time is to come with a run that takes it.
    pub wants_runs: bool,
    /// When to give up.
    pub budget: &'a Budget,
}

impl<'a> Problem<'a> {
    /// Every run of `demon` from every state, with any symmetry allowed.
    pub fn new(protocol: &'a Protocol, demon: Demon, budget: &'a Budget) -> Self {
        let (notion, starts) = (Notion::default(), Starts::All);
        let shortcuts = Shortcuts::WhereLarge;
        Self {
            protocol,
            demon,
            notion,
            starts,
            symmetry: true,
            shortcuts,
            wants_runs: true,
            budget,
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

/// The states from which runs start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Starts {
    /// Every state.
    All,
    /// The variables are whole numbers without bound, and start at most this far apart.
    Spread(i64),
}

impl Starts {
    /// What a verdict covers, where that is not every state.
    pub fn scope(self) -> Option<String> {
        let Self::Spread(spread) = self else { return None };
        Some(format!(
            "every start whose values differ by at most {spread}, and all that it can reach; \
             not all of Z^n"
        ))
    }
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
    /// The marks of the sets that answer it. Rounds need a bit, unless every step is one.
    pub(crate) fn marks(self, demon: Demon) -> Marks {
        match self {
            Self::Worst(TimeUnit::Rounds) if demon != Demon::Synchronous => Marks::Bit,
            Self::Worst(TimeUnit::Movers) => Marks::Bit,
            _ => Marks::None,
        }
    }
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
    pub(crate) model: Option<Model<'a>>,
    pub(crate) words: Option<Rules<'a>>,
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
            model: None,
            words: None,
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
            .or_else(|| self.words.as_ref().map(Rules::census))?;
        let (Narrowing { legal, reached, untriggered }, goal) =
            (self.narrowing.clone(), self.problem.protocol.goal());
        let legal = if goal.always { legal? } else { census.legal };
        let Ok(untriggered_lines) =
            goal.untriggered_lines::<Infallible>(|response| Ok(!untriggered.contains(&response)));
        Some(Census { legal, reached, untriggered_lines, ..census })
    }

    /// The compiled protocol. The first call also looks for a symmetry.
    pub(crate) fn model(&mut self) -> Result<&mut Model<'a>, Error> {
        let Problem { protocol, symmetry, budget, .. } = self.problem;
        let model = match self.model.take() {
            Some(model) => model,
            None => {
                budget.poll()?;
                self.shift = if symmetry && !protocol.goal().is_random {
                    symmetry::find(protocol, budget)?
                } else {
                    None
                };
                Model::new(Encoding::new(protocol, self.shift.clone())?, budget)?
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

/// A bare verdict on a member of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// Whether it stabilizes.
    pub stabilizes: bool,
    /// What that rests on.
    pub basis: Basis,
    /// The solver that found it.
    pub engine: &'static str,
}

/// A method. It reports a limit as an error of that kind, which the portfolio makes "undecided".
/// Any other error ends the inquiry, so that no defect can pass for a limit.
pub trait Solver {
    /// What results call it.
    fn name(&self) -> &'static str;

    /// Succeeds if it can answer `query` about `problem`, and otherwise says why not.
    fn serves(&self, problem: &Problem<'_>, query: Query) -> Result<(), &'static str>;

    /// What `query`, which it serves, would cost.
    fn cost(&self, task: &Task<'_>, query: Query) -> Cost;

    /// Whether the problem stabilizes.
    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error>;

    /// The worst time. It is asked only after a solver of times has found `task` to stabilize.
    fn worst(&mut self, _task: &mut Task<'_>, _unit: TimeUnit) -> Result<Worst, Error> {
        Err(selfstab_base::Fail::defect("a solver was asked for a time that it does not serve"))
    }

    /// For a solver of a whole family: the verdict on the member with this value, if it can give
    /// one without that member's rules being unrolled.
    fn decide_member(&mut self, _value: i64, _budget: &Budget) -> Result<Option<Member>, Error> {
        Ok(None)
    }

    /// For a solver of a whole family: the value from which all members are proved to stabilize.
    fn stable_from(&self) -> Option<i64> {
        None
    }

    /// What it has kept of that proof, for a certificate.
    fn evidence(&self) -> Option<&dyn std::any::Any> {
        None
    }

    /// Searches, to bring [`stable_from`](Self::stable_from) as low as it will go.
    fn lower_stable_from(&mut self) -> Result<(), Error> {
        Ok(())
    }
}
