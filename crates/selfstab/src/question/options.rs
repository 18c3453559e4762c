//! The model under which a question is asked, and the means allowed for answering it.

use std::time::Duration;

use selfstab_base::{Budget, Error, Fail, Limits, by_name};
use selfstab_engine::Engine;
use selfstab_state::{Atomicity, Demon, Fairness, Notion, Stabilization, TimeUnit};
use serde::{Deserialize, Serialize};

use super::algorithm::Algorithm;
use super::ask::Ask;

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
pub struct Options {
    pub(crate) model: Model,
    pub(crate) method: Method,
    pub(crate) limits: Limits,
    pub(crate) watch: Vec<String>,
    pub(crate) prove: bool,
}

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self {
            model: Model::default(),
            method: Method::default(),
            limits: Limits::new(),
            watch: Vec::new(),
            prove: false,
        }
    }

    /// The options in a JSON object, whose keys are the names of these methods. It is how the Python
    /// module passes its keywords.
    #[doc(hidden)]
    pub fn from_json(object: &str) -> Result<Self, Error> {
        let object: serde_json::Value = serde_json::from_str(object).map_err(Error::input)?;
        let model = Model::deserialize(&object).map_err(Error::input)?;
        Ok(Self {
            model,
            method: Method::deserialize(&object).map_err(Error::input)?,
            watch: Option::deserialize(&object["watch"]).map_err(Error::input)?.unwrap_or_default(),
            ..Self::new()
        })
    }

    /// Starts the clock on the limits.
    pub(crate) fn budget(&self) -> Budget {
        Budget::start(&self.limits)
    }

    /// Who may move together.
    pub fn demon(mut self, demon: Demon) -> Self {
        self.model.demon = demon;
        self
    }

    /// The units in which `algorithm` is timed under these options, unless others are named.
    #[doc(hidden)]
    pub fn usual_units(&self, algorithm: &Algorithm) -> &'static [TimeUnit] {
        algorithm.usual_units_under(self.model.demon)
    }

    /// Which endless runs count.
    pub fn fairness(mut self, fairness: Fairness) -> Self {
        self.model.notion.fairness = fairness;
        self
    }

    /// What the runs have to do.
    pub fn stabilization(mut self, stabilization: Stabilization) -> Self {
        self.model.notion.stabilization = stabilization;
        self
    }

    /// Starts runs only in the states that differ from a legal one in at most this many machines.
    pub fn faults(mut self, faults: usize) -> Self {
        self.model.notion.faults = Some(faults);
        self
    }

    /// How much a machine does in one move. By default it reads all of its neighbours and writes.
    pub fn atomicity(mut self, atomicity: Atomicity) -> Self {
        self.model.notion.lowering.atomicity = atomicity;
        self
    }

    /// Lets at most this many machines follow no rules, and show each neighbour whatever they like.
    pub fn byzantine(mut self, liars: usize) -> Self {
        self.model.notion.lowering.byzantine = Some(liars);
        self
    }

    /// For the times of an algorithm that tosses coins: the greatest width of an interval, relative to
    /// its value. By default 10⁻⁶.
    pub fn precision(mut self, precision: f64) -> Self {
        self.method.odds.precision = Some(precision);
        self
    }

    /// For those times: whether to find each value as a fraction too.
    pub fn exact(mut self, exact: bool) -> Self {
        self.method.odds.exact = exact;
        self
    }

    /// For such an algorithm: also finds the least chance of having been legal within so many steps.
    pub fn within(mut self, steps: u64) -> Self {
        self.method.odds.within = Some(steps);
        self
    }

    /// For times: whether to search for long runs, in place of a complete search. That decides nothing, and gives
    /// [lower bounds](crate::Time::at_least) at any size. It goes on until the timeout, which is by default 10 s.
    pub fn lower_bound(mut self, lower_bound: bool) -> Self {
        self.method.lower_bound = lower_bound;
        self
    }

    /// For synthesis: whether to go on until [`prove`](crate::prove()) accepts the rules.
    pub fn prove(mut self, prove: bool) -> Self {
        self.prove = prove;
        self
    }

    /// Seeds the search for long runs, and synthesis. By default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.method.seed = seed;
        self
    }

    /// Which engine searches. Every engine that finishes gives the same verdict.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.method.engine = engine;
        self
    }

    /// Whether one state may stand for all its shifts, where that is proved sound. On by default.
    pub fn symmetry(mut self, symmetry: bool) -> Self {
        self.method.symmetry = symmetry;
        self
    }

    /// Whether to decide every value that is searched, or every graph of a class, and not stop at the first answer.
    pub fn every(mut self, every: bool) -> Self {
        self.method.every = every;
        self
    }

    /// Adds an expression whose value each [run](crate::Trace::watched_values) shows in every state. One that
    /// names a `let` of one argument, or uses `i` without binding it, is shown for every machine.
    pub fn watch(mut self, expression: impl Into<String>) -> Self {
        self.watch.push(expression.into());
        self
    }

    /// The threads, memory and time of each call, and how to watch and stop it.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Which runs count, and what they have to do. Every document begins with these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Model {
    #[serde(with = "by_name")]
    pub demon: Demon,
    #[serde(flatten)]
    pub notion: Notion,
}

impl Model {
    /// Refuses the notions that have no meaning for `what`, which knows only runs from every state.
    pub fn refuse_refinement(self, what: &str) -> Result<(), Error> {
        self.notion.refinement().map_or(Ok(()), |notion| {
            Err(Error::unsupported(format!("{notion} has no meaning for {what}")))
        })
    }
}

/// How an answer is searched for, and how much of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Method {
    #[serde(with = "by_name")]
    pub engine: Engine,
    /// Whether one state may stand for all its shifts.
    pub symmetry: bool,
    /// Whether a search goes on past its first answer, however much work that takes.
    pub every: bool,
    /// Whether an answer about many graphs also says what is found on each.
    pub breakdown: bool,
    /// Whether to search for long runs, and for nothing else.
    pub lower_bound: bool,
    pub seed: u64,
    #[serde(flatten)]
    pub odds: Odds,
}

impl Method {
    /// How long a search for long runs takes, unless it has a timeout.
    pub const SEARCH_TIME: Duration = Duration::from_secs(10);

    /// Refuses what has no meaning for `ask`.
    pub fn suits(self, ask: &Ask) -> Result<(), Error> {
        Err(Error::input(match self {
            Self { lower_bound: false, .. } => return Ok(()),
            _ if ask.units().is_empty() => "`lower_bound` goes with a time as the measure",
            Self { breakdown: true, .. } => {
                "a conjecture about each graph needs exact times, and no `lower_bound`"
            }
            _ => return Ok(()),
        }))
    }
}

impl Default for Method {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            symmetry: true,
            every: false,
            breakdown: false,
            lower_bound: false,
            seed: 0,
            odds: Odds::default(),
        }
    }
}

/// What the options ask of an algorithm that tosses coins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Odds {
    /// The relative width of an interval.
    pub precision: Option<f64>,
    /// Whether to find fractions.
    pub exact: bool,
    /// The steps within which the chance of being legal is wanted.
    pub within: Option<u64>,
}

impl Odds {
    /// Refuses what has no meaning for the times of `algorithm` in these `units`.
    pub fn suit(
        self,
        algorithm: &Algorithm,
        demon: Demon,
        units: &[TimeUnit],
    ) -> Result<(), Error> {
        let foreign = units.iter().find(|unit| !algorithm.usual_units_under(demon).contains(unit));
        match (algorithm.is_by_chance(demon), self.precision, foreign) {
            (false, ..) if self != Self::default() => Err(Error::unsupported(format!(
                "`precision`, `exact` and `within` are for the random demon or for rules with `random`, and {} has none",
                algorithm.name()
            ))),
            (true, Some(precision), _) if !(1e-14..1.0).contains(&precision) => {
                Err(Error::input(format!(
                    "the precision is a relative width from 1e-14 up to 1, and not {precision}"
                )))
            }
            (true, _, Some(unit)) => Err(Error::unsupported(format!(
                "{unit} are not measured for rules with `random` or under the random demon; ask for steps or moves"
            ))),
            _ => Ok(()),
        }
    }

    /// A text that tells these from any others. It is empty for the default.
    pub fn key(self) -> String {
        let precision = self.precision.map(|precision| format!("precision={precision:e};"));
        precision
            .into_iter()
            .chain(self.exact.then(|| "exact;".to_owned()))
            .chain(self.within.map(|steps| format!("within={steps};")))
            .collect()
    }
}
