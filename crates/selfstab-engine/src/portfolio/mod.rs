//! Chooses among the solvers that serve a problem.
//!
//! It goes by their [`Cost`]s alone. A specialised solver, such as the window method, comes first, and
//! then one for which the problem is *small*. Otherwise the explicit engine *sweeps* all states. The cost
//! of either is known in advance. The symbolic engine is *unpredictable*, and usually far cheaper. So it is
//! first tried with a share of their work. Before all of those, a *listing* of orbits gets its turn where its own
//! estimate is less. Work is counted and not timed, so every run chooses alike.

mod apart;
mod guesses;
mod unbounded;

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Error, Fail, Limit};
use selfstab_diagram::Node;
use selfstab_state::{Feature, Scheduler, Stabilization, TimeUnit, Verdict, Worst};

use crate::bfs::Search;
use crate::finding::{Finding, Timed};
use crate::general::{BitSets, Diagrams};
use crate::listed::{Listed, Turn, turn};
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

/// The solver that spoke last, and its answer or the limit that stopped it.
type Attempt<T> = (&'static str, Result<T, Limit>);

/// The positions of some solvers, by their kind of [`Cost`].
#[derive(Default)]
struct ByCost {
    specialised: Option<usize>,
    small: Option<(usize, u64)>,
    sweep: Option<SweepCost>,
    listing: Option<usize>,
    unpredictable: Option<usize>,
}

/// The position of a solver, and its [`Cost::Sweep`].
struct SweepCost {
    solver: usize,
    bytes: u64,
    work: u64,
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

    fn by_cost(&self, solvers: &[usize], task: &Task<'_>, query: Query) -> ByCost {
        let mut found = ByCost::default();
        for &solver in solvers {
            match self.solvers[solver].cost(task, query) {
                Cost::Specialised => found.specialised = Some(solver),
                Cost::Small { work } => found.small = Some((solver, work)),
                Cost::Sweep { bytes, work } => {
                    found.sweep = Some(SweepCost { solver, bytes, work })
                }
                Cost::Listing => found.listing = Some(solver),
                Cost::Unpredictable => found.unpredictable = Some(solver),
            }
        }
        found
    }

    /// Asks `solvers` in the order that their costs suggest, until one has the last word.
    fn choose<T>(
        &mut self,
        solvers: &[usize],
        task: &mut Task<'_>,
        query: Query,
        ask: impl Fn(&mut dyn Solver, &mut Task<'_>) -> Result<T, Error>,
    ) -> Result<Attempt<T>, Error> {
        let attempt = |this: &mut Self, task: &mut Task<'_>, solver: usize, max_work| {
            let solver = this.solvers[solver].as_mut();
            task.max_work = max_work;
            let answer = match ask(solver, task) {
                Err(error) => Err(error.into_limit()?),
                Ok(answer) => Ok(answer),
            };
            this.answered.extend(answer.is_ok().then(|| solver.name()));
            Ok::<Attempt<T>, Error>((solver.name(), answer))
        };
        if let [only] = *solvers {
            return attempt(self, task, only, u64::MAX);
        }
        let budget = task.problem.budget;
        let fitting = |this: &Self, task: &Task<'_>| {
            this.by_cost(solvers, task, query).sweep.filter(|it| it.bytes <= budget.free_memory())
        };
        let ByCost { specialised, small, listing, unpredictable, .. } =
            self.by_cost(solvers, task, query);
        let turn = match listing.filter(|_| specialised.is_none()).map(|_| turn(task, query)) {
            Some(Err(error)) => return Ok((self.engine.name(), Err(error.into_limit()?))),
            turn => turn.and_then(Result::ok).flatten(),
        };
        if let Some((listing, Turn { after, until })) = listing.zip(turn) {
            let diagrams = unpredictable.filter(|_| after > 0).map(|solver| (solver, after));
            for (solver, work) in diagrams.into_iter().chain([(listing, until)]) {
                task.max_compiling = work;
                let attempted = attempt(self, task, solver, work);
                task.max_compiling = u64::MAX;
                match attempted? {
                    (_, Err(Limit::GaveWay | Limit::Size(_) | Limit::Memory { .. })) => {
                        task.listed = None
                    }
                    last => return Ok(last),
                }
            }
        }
        if let (None, Some((small, work))) = (specialised, small) {
            if let Some(unpredictable) = unpredictable.filter(|_| work > 0) {
                match attempt(self, task, unpredictable, work)? {
                    (_, Err(Limit::GaveWay | Limit::Size(_) | Limit::Memory { .. })) => {
                        (task.model, task.shift) = (None, None)
                    }
                    last => return Ok(last),
                }
            }

            return match attempt(self, task, small, u64::MAX)? {
                (_, Err(Limit::Size(_) | Limit::Memory { .. })) => {
                    task.words = None;
                    self.choose(
                        &Vec::from_iter(
                            solvers
                                .iter()
                                .copied()
                                .filter(|&solver| solver != small && Some(solver) != listing),
                        ),
                        task,
                        query,
                        ask,
                    )
                }
                last => Ok(last),
            };
        }
        if let Some(specialised) = specialised {
            match attempt(self, task, specialised, u64::MAX)? {
                // It can be too large where the states are few, as on a short ring with a large l.
                (_, Err(Limit::Size(_) | Limit::Memory { .. }))
                    if fitting(self, task).is_some() => {}
                last => return Ok(last),
            }
        }
        let unpredictable =
            unpredictable.ok_or_else(|| Error::defect("no solver is left to ask"))?;
        // The cost of a sweep depends on the symmetry, which compiling proves.
        if let Err(error) = task.model() {
            return Ok((self.solvers[unpredictable].name(), Err(error.into_limit()?)));
        }
        if let Some(SweepCost { solver: sweep, work, .. }) = fitting(self, task) {
            if work > 0 {
                match attempt(self, task, unpredictable, work)? {
                    (_, Err(Limit::GaveWay | Limit::Memory { .. })) => {}
                    last => return Ok(last),
                }
            }
            match attempt(self, task, sweep, u64::MAX)? {
                (_, Err(Limit::Memory { .. })) => {}
                last => return Ok(last),
            }
        }
        attempt(self, task, unpredictable, u64::MAX)
    }
}

fn uncovered(engine: &str, feature: Feature) -> Error {
    Error::unsupported(format!("the {engine} engine does not cover {feature}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use selfstab_base::{Budget, ErrorKind};
    use selfstab_state::{Basis, Demon, Features};

    /// A specialised solver that always ends with this error.
    struct Stopping(Error);

    impl Solver for Stopping {
        fn name(&self) -> &'static str {
            "window"
        }

        fn supports(&self) -> Features {
            Features::NONE
        }

        fn serves(&self, _: &Problem<'_>, _: Query) -> Result<(), &'static str> {
            Ok(())
        }

        fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
            Cost::Specialised
        }

        fn decide(&mut self, _: &mut Task<'_>) -> Result<Decided, Error> {
            Err(self.0.clone())
        }
    }

    #[test]
    fn a_solver_is_never_given_a_feature_that_it_has_not_named() {
        let budget = Budget::default();
        let ring = "ring 2\nvar x in 0..1\nmachine i in 0..1 { x[i] == 1 -> x[i] := 0 }\n";
        for (lines, feature) in [
            ("legal always true", "`legal always`"),
            ("legal true\nstart x[0] == 0", "`start`"),
            ("legal true\nlive true leads to true", "`leads to`"),
            ("shared var y in 0..1\nlegal true", "`shared var`"),
            ("const c in 0..1\nassume c[0] == 0\nlegal true", "`assume`"),
        ] {
            let protocol = crate::tests::protocol(&format!("{ring}{lines}"));
            let decide = |engine| {
                let solver = Stopping(Error::defect("it was asked"));
                Portfolio::new(engine).with(solver).decide(Problem::new(
                    &protocol,
                    Demon::Central,
                    &budget,
                ))
            };
            assert_eq!(decide(Engine::Auto).unwrap().engine, "explicit");
            let refusal = decide(Engine::Window).unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Unsupported);
            assert_eq!(refusal.to_string(), format!("the window engine does not cover {feature}"));
        }
    }

    #[test]
    fn another_solver_takes_over_from_a_limit_and_never_from_a_defect() {
        let text =
            "ring 2\nvar x in 0..1\nmachine i in 0..1 { x[i] == 1 -> x[i] := 0 }\nlegal true";
        let (protocol, budget) = (crate::tests::protocol(text), Budget::default());
        let decide = |engine, error| {
            let problem = Problem::new(&protocol, Demon::Central, &budget);
            Portfolio::new(engine).with(Stopping(error)).decide(problem)
        };
        let too_large = Limit::Size("too large");
        let found = decide(Engine::Auto, too_large.into()).unwrap();
        assert_eq!((found.engine, found.basis), ("explicit", Some(Basis::Search)));
        let found = decide(Engine::Window, too_large.into()).unwrap();
        assert_eq!((found.verdict, found.basis), (Verdict::Undecided(too_large), None));
        for engine in [Engine::Auto, Engine::Window] {
            let error = decide(engine, Error::defect("a cycle does not replay")).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Internal);
        }
    }
}
