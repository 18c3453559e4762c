//! The solvers that an engine allows, and the questions that they answer together.

mod apart;
mod choice;
mod guesses;
mod unbounded;

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_diagram::Node;
use selfstab_state::{Feature, Scheduler, Stabilization, TimeUnit, Verdict, Worst};

use self::choice::ByCost;
use crate::bfs::Search;
use crate::finding::{Finding, Timed};
use crate::general::{BitSets, Diagrams};
use crate::listed::Listed;
use crate::model::NoStart;
use crate::small::WordSets;
use crate::{Census, Cost, Decided, Engine, Problem, Query, Solver, Task};

/// How a query would be answered, as far as can be told without a search.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The specialised solver that would be tried first, or else the engine that was asked for.
    pub engine: &'static str,
    /// Whether there is such a solver.
    pub is_specialised: bool,
    /// Without one, the bytes of a bit set of all states.
    pub explicit_memory: Option<u64>,
    /// Whether such sets may be swept.
    pub may_sweep: bool,
}

impl Estimate {
    /// That of a query about which nothing is known but its `engine`.
    pub fn unknown(engine: &'static str) -> Self {
        Self { engine, is_specialised: false, explicit_memory: None, may_sweep: false }
    }
}

/// The solvers that an [`Engine`] allows.
pub struct Portfolio {
    engine: Engine,
    solvers: Vec<Box<dyn Solver>>,
    answered: BTreeSet<&'static str>,
}

impl Portfolio {
    /// The general solvers.
    pub fn new(engine: Engine) -> Self {
        Self { engine, solvers: Vec::new(), answered: BTreeSet::new() }
            .with(Listed)
            .with(WordSets)
            .with(BitSets)
            .with(Diagrams)
    }

    /// Adds `solver`, if the engine allows it. Where none serves, the latest one says why.
    #[must_use]
    pub fn with(mut self, solver: impl Solver + 'static) -> Self {
        if self.engine == Engine::Auto || self.engine.name() == solver.name() {
            self.solvers.insert(0, Box::new(solver));
        }
        self
    }

    /// The names of the solvers on which any answer so far rests.
    pub fn used(&self) -> impl Iterator<Item = &'static str> {
        self.answered.iter().copied()
    }

    /// Counts the general solvers among those [used](Self::used), for answers that other portfolios gave.
    pub fn credit_general_solvers(&mut self) {
        self.answered.extend(Engine::GENERAL.map(Engine::name));
    }

    /// Whether `problem` stabilizes.
    pub fn decide(&mut self, problem: Problem<'_>) -> Result<Finding, Error> {
        if problem.protocol.is_unbounded() {
            return Ok(self.by_truncations(problem, &[])?.0);
        }
        match self.apart(problem, &[])? {
            Some((finding, _)) => Ok(finding),
            None => self.verdict(&mut Task::new(problem), Query::Verdict),
        }
    }

    /// The counts of `problem`, by compiling it.
    pub fn census(problem: Problem<'_>) -> Result<Census, Error> {
        Ok(Task::new(problem).model()?.census())
    }

    /// Refuses `problem` if `assume` and `start` leave no state to start from, by compiling it.
    pub fn ensure_a_start(problem: Problem<'_>) -> Result<(), Error> {
        let is_empty = Task::new(problem).model()?.start == Node::EMPTY;
        if is_empty { Err(NoStart::Stated.error()) } else { Ok(()) }
    }

    /// What `solver` alone finds, whichever engine was asked for.
    pub fn decide_by(
        &mut self,
        solver: impl Solver + 'static,
        problem: Problem<'_>,
    ) -> Result<Finding, Error> {
        self.answered.insert(solver.name());
        let mut alone = Self { solvers: vec![Box::new(solver)], ..Self::new(Engine::Auto) };
        alone.verdict(&mut Task::new(problem), Query::Verdict)
    }

    /// Whether `problem` stabilizes and, if it does, its worst time in each of `units`.
    pub fn time(
        &mut self,
        problem: Problem<'_>,
        units: &[TimeUnit],
    ) -> Result<(Finding, Vec<(TimeUnit, Worst)>), Error> {
        if problem.protocol.is_unbounded() {
            return self.by_truncations(problem, units);
        }
        self.apart(problem, units)?.map_or_else(|| self.time_whole(problem, units), Ok)
    }

    fn time_whole(&mut self, problem: Problem<'_>, units: &[TimeUnit]) -> Result<Timed, Error> {
        let (task, time_query) = (&mut Task::new(problem), Query::Worst(TimeUnit::Steps));
        let with_times = self.serving(&problem, time_query)?;
        let mut finding = self.verdict(task, Query::Verdict)?;
        if finding.verdict != Verdict::Stabilizes {
            return Ok((finding, Vec::new()));
        }
        // The quickest verdict may have come from a solver that has no times.
        if with_times.iter().all(|&it| self.solvers[it].name() != finding.engine) {
            let second = self.verdict(task, time_query)?;
            match second.verdict {
                Verdict::Stabilizes => finding = second,
                Verdict::Fails(_) => return Err(Error::defect("two engines disagree")),
                Verdict::Undecided(limit) => {
                    let undecided = units.iter().map(|&unit| (unit, Worst::Undecided(limit)));
                    return Ok((finding, undecided.collect()));
                }
            }
        }
        // Under the central demon a step is a move.
        let is_single =
            Scheduler::of(problem.demon).is_single() && units.contains(&TimeUnit::Steps);
        let asked =
            |unit| if unit == TimeUnit::Moves && is_single { TimeUnit::Steps } else { unit };
        let found =
            self.worst_times(task, &units.iter().copied().map(asked).unique().collect_vec())?;
        let times = units.iter().flat_map(|&unit| {
            found
                .iter()
                .filter(move |(own, _)| *own == asked(unit))
                .map(move |(_, worst)| (unit, worst.clone()))
        });
        Ok((finding, times.collect()))
    }

    /// How `query` about `problem` would be answered.
    pub fn estimate(&self, problem: Problem<'_>, query: Query) -> Result<Estimate, Error> {
        if problem.protocol.is_unbounded() {
            return self
                .admit_unbounded(problem, query)
                .map(|()| Estimate::unknown(self.engine.name()));
        }
        let (task, solvers) = (&Task::new(problem), self.serving(&problem, query)?);
        let ByCost { specialised, sweep, .. } = self.by_cost(&solvers, task, query);
        let explicit_memory = match (specialised, BitSets.cost(task, query)) {
            (None, Cost::Sweep { bytes, .. }) => Some(bytes),
            _ => None,
        };
        Ok(Estimate {
            engine: specialised.map_or(self.engine.name(), |it| self.solvers[it].name()),
            is_specialised: specialised.is_some(),
            explicit_memory,
            may_sweep: sweep.is_some(),
        })
    }

    /// The verdict, from a solver that also serves `query`.
    fn verdict(&mut self, task: &mut Task<'_>, query: Query) -> Result<Finding, Error> {
        let solvers = self.serving(&task.problem, query)?;
        let ask = |solver: &mut dyn Solver, task: &mut Task<'_>| solver.decide(task);
        let (engine, answer) = self.choose(&solvers, task, Query::Verdict, ask)?;
        let (basis, verdict) = match answer {
            Ok(Decided { basis, counterexample }) => {
                (Some(basis), counterexample.map_or(Verdict::Stabilizes, Verdict::Fails))
            }
            Err(limit) => (None, Verdict::Undecided(limit)),
        };
        let census = task.census();
        // Where some run is enough, coins that the demon holds are a help.
        let surely =
            task.surely.filter(|_| task.problem.notion.stabilization != Stabilization::Weak);
        let automorphisms =
            task.listed.as_ref().map(Search::permutations).filter(|count| *count > 1_u32.into());
        Ok(Finding {
            engine,
            basis,
            shift: task.shift.clone(),
            automorphisms,
            verdict,
            census,
            bounds: None,
            surely,
        })
    }

    /// The positions of the solvers that serve `query`. There is at least one.
    fn serving(&self, problem: &Problem<'_>, query: Query) -> Result<Vec<usize>, Error> {
        problem.notion.suits(problem.protocol, problem.demon)?;
        if query != Query::Verdict {
            problem.notion.has_times()?;
        }
        let (mut serving, mut lacking, mut unsuited) = (Vec::new(), None, None);
        for (position, solver) in self.solvers.iter().enumerate() {
            match (
                solver.serves(problem, query),
                solver.supports().admit_under(problem.protocol, problem.demon, problem.notion),
            ) {
                (Ok(()), Ok(())) => serving.push(position),
                // Lowered rules are not those that a solver knows, and the model is the cause of that.
                (Ok(()), Err(feature))
                | (_, Err(feature @ (Feature::ReadWrite | Feature::Byzantine))) => {
                    lacking = lacking.or(Some((solver, feature)))
                }
                (Err(reason), _) => unsuited = unsuited.or(Some(reason)),
            }
        }
        match lacking {
            _ if !serving.is_empty() => Ok(serving),
            Some((solver, feature)) => Err(uncovered(solver.name(), feature)),
            None => Err(Error::unsupported(unsuited.unwrap_or("there is no such engine here"))),
        }
    }
}

fn uncovered(engine: &str, feature: Feature) -> Error {
    Error::unsupported(format!("the {engine} engine does not cover {feature}"))
}
