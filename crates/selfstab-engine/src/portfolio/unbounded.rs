//! Answers a problem with unbounded variables by ever wider [truncations](Truncation).
//!
//! If no run reaches the edge of one, its answer is that of the problem. Otherwise only a violation within it counts.
//! Runs may reach endlessly many states, so the [guesses](super::guesses) that are not modest share a fixed amount of work.

use selfstab_base::{Error, Limit};
use selfstab_state::{Feature, TimeUnit, Truncation, Verdict, Worst};

use super::guesses::{Guess, guesses};
use super::{Portfolio, uncovered};
use crate::finding::{Finding, Timed, replay};
use crate::{Engine, Problem, Query, Task};

const ENDLESS: Limit = Limit::Size(
    "the unbounded variables grow beyond every bound that was tried, so runs may reach endlessly many states",
);

/// With more starts than this, and no shift, diagrams come before a listing.
const MANY_STARTS: f64 = (1 << 16) as f64;

/// A variable of more values is left to a listing. Diagrams need an edge for each pair of values of two neighbours.
const MANY_VALUES: u64 = 1 << 8;

/// With more values than this, no symmetry of a range is looked for.
const MOST_SYMMETRIC: u64 = 1 << 20;

/// The work for each start that a listing gets, before it makes way for diagrams.
const WORK_A_START: f64 = 50_000.0;

impl Portfolio {
    /// Refuses a `query` about unbounded variables that no truncation can answer.
    pub(super) fn admit_unbounded(&self, problem: Problem<'_>, query: Query) -> Result<(), Error> {
        problem.notion.suits(problem.protocol, problem.demon)?;
        if self.engine != Engine::Auto && !Engine::GENERAL.contains(&self.engine) {
            return Err(uncovered(self.engine.name(), Feature::Unbounded));
        }
        if query == Query::Verdict { Ok(()) } else { problem.notion.has_times() }
    }

    /// The verdict on `problem` and, if it stabilizes, its worst times in `units`.
    pub(super) fn by_truncations(
        &mut self,
        problem: Problem<'_>,
        units: &[TimeUnit],
    ) -> Result<Timed, Error> {
        self.admit_unbounded(
            problem,
            units.first().map_or(Query::Verdict, |&unit| Query::Worst(unit)),
        )?;
        let mut rounds = Rounds { portfolio: self, units, may_list: true, spent: 0 };
        let mut last = Finding::stopped(rounds.portfolio.engine, ENDLESS);
        let (mut modest_work, mut is_failing) = (0_u64, false);
        for guess in guesses(problem) {
            // After a violation, a wider guess can only count the states, or find one that comes earlier in the order.
            let (is_free, patience) = match is_failing {
                false => (guess.is_modest, problem.thresholds.patience),
                true => (false, problem.thresholds.patience / 8),
            };
            let allowed = modest_work.saturating_mul(4).saturating_add(patience);
            let work = if is_free { u64::MAX } else { allowed.saturating_sub(rounds.spent) };
            let truncation = Truncation::new(problem.protocol, &guess.bounds)?;
            let found = rounds.solve(problem, &truncation, &guess, work)?;
            modest_work = if is_free { rounds.spent } else { modest_work };

            let is_complete =
                found.0.census.as_ref().is_some_and(|census| census.reached.is_some());
            match found.0.verdict {
                Verdict::Undecided(Limit::Outgrown) => {}
                Verdict::Undecided(_) if is_failing => break,
                Verdict::Undecided(limit) => {
                    let limit = if limit == Limit::GaveWay { ENDLESS } else { limit };
                    last =
                        Finding { engine: found.0.engine, ..Finding::stopped(Engine::Auto, limit) };
                    break;
                }
                Verdict::Fails(_) if !is_complete && is_failing => {}
                Verdict::Fails(_) if !is_complete => {
                    let (finding, _) = lift(problem, &truncation, guess, found)?;
                    (last, is_failing) = (Finding { census: None, bounds: None, ..finding }, true);
                }
                Verdict::Fails(_) | Verdict::Stabilizes => {
                    return lift(problem, &truncation, guess, found);
                }
            }
        }
        Ok((last, Vec::new()))
    }
}

/// The truncations of one problem, while they are solved.
struct Rounds<'a> {
    portfolio: &'a mut Portfolio,
    units: &'a [TimeUnit],
    /// Whether no listing has had to make way yet.
    may_list: bool,
    /// The work so far.
    spent: u64,
}

impl Rounds<'_> {
    /// The answer of the `truncation` for this `guess`. Past so much `work` it gives way.
    fn solve(
        &mut self,
        problem: Problem<'_>,
        truncation: &Truncation<'_>,
        guess: &Guess,
        work: u64,
    ) -> Result<Timed, Error> {
        let (protocol, engine) = (&truncation.finite, self.portfolio.engine);
        let domains = protocol.domains().zip(problem.protocol.domains());
        let sizes =
            domains.filter(|(_, original)| original.is_unbounded()).map(|(own, _)| own.size());
        let values = sizes.max().unwrap_or(0);
        let symmetry = problem.symmetry && (values <= MOST_SYMMETRIC || guess.shift.is_some());
        let problem = Problem { protocol, truncation: Some(truncation), symmetry, ..problem };
        if engine != Engine::Auto || protocol.goal().is_random {
            return self.within(problem, engine, work);
        } else if values > MANY_VALUES {
            return self.within(problem, Engine::Bfs, work);
        }
        let before = self.spent;
        if self.may_list && (guess.starts <= MANY_STARTS || guess.shift.is_some()) {
            let share = ((guess.starts * WORK_A_START) as u64).max(problem.thresholds.patience / 4);
            let found = self.within(problem, Engine::Bfs, share.min(work))?;
            match found.0.verdict {
                Verdict::Undecided(Limit::GaveWay | Limit::Memory { .. }) => self.may_list = false,
                _ => return Ok(found),
            }
        }
        let left = if work == u64::MAX { work } else { work.saturating_sub(self.spent - before) };
        self.within(problem, Engine::Auto, left)
    }

    /// What `engine` finds of a finite `problem`. It gives way if the verdict takes more than so much `work`.
    fn within(&mut self, problem: Problem<'_>, engine: Engine, work: u64) -> Result<Timed, Error> {
        let (whole, mut portfolio) = (problem.budget, Portfolio::new(engine));
        let left = match whole.allowance() {
            u64::MAX => u64::MAX,
            allowance => allowance.saturating_sub(whole.spent()),
        };
        let budget = &whole.metered(work.min(left));
        let metered = Problem { budget, ..problem };
        // Parts stop at the first that reaches its edge. So where that is likely, the problem is left whole.
        let apart = if work == u64::MAX { portfolio.apart(metered, self.units)? } else { None };
        let (mut finding, times) = match (apart, self.units) {
            (Some(found), _) => found,
            (None, []) => (portfolio.verdict(&mut Task::new(metered), Query::Verdict)?, Vec::new()),
            (None, units) => portfolio.time_whole(metered, units)?,
        };
        whole.count(budget.spent().min(work));
        self.spent = self.spent.saturating_add(budget.spent().min(work));
        if budget.spent() > work && whole.poll().is_ok() {
            if finding.verdict == Verdict::Stabilizes {
                return self.within(problem, engine, u64::MAX);
            }
            finding.verdict = Verdict::Undecided(Limit::GaveWay);
        }
        self.portfolio.answered.extend(portfolio.used());
        Ok((finding, times))
    }
}

/// The answer to `problem`, from what was `found` of its `truncation` for this `guess`.
fn lift(
    problem: Problem<'_>,
    truncation: &Truncation<'_>,
    guess: Guess,
    mut found: Timed,
) -> Result<Timed, Error> {
    let (protocol, (finding, times), Guess { mut bounds, shift, .. }) =
        (problem.protocol, &mut found, guess);
    let failing = if let Verdict::Fails(found) = &mut finding.verdict {
        Some(&mut found.trace)
    } else {
        None
    };
    let runs = times.iter_mut().filter_map(|(_, worst)| match worst {
        Worst::Attained { run, .. } => Some(run),
        _ => None,
    });
    for trace in runs.chain(failing) {
        *trace = truncation.lift(std::mem::take(trace))?;
    }
    if let Some(census) = &mut finding.census {
        let names = |declaration: usize| protocol.declarations()[declaration].name.clone();
        bounds.values.clear();
        for (&declaration, values) in &census.values {
            let [low, high] =
                bounds.values.entry(names(declaration)).or_insert([values.low, values.high]);
            (*low, *high) = (values.low.min(*low), values.high.max(*high));
        }
        // A rule that no state within the bounds can use may yet serve others.
        let actions = protocol.machines().iter().flat_map(|machine| &machine.actions);
        census.usable_lines = actions.map(|action| action.origin.line).collect();
        census.reached.take_if(|_| shift.is_some());
    }
    (finding.bounds, finding.shift) = (Some(bounds), shift.or(finding.shift.take()));
    replay(problem, &found).map(|()| found)
}
