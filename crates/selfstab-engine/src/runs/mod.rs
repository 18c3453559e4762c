//! Searches for long runs of an instance of any size. What it finds is a lower bound, and no verdict.
//!
//! The search is a sequence of independent [climbs](climb) for each measure, which the threads take in
//! turn. Of two runs that are equally long, that of the earlier climb is kept. So the threads and the
//! time decide only how far the search gets. docs/methods/runs.md describes it.

mod atlas;
mod chooser;
mod circuit;
mod climb;
mod position;
mod starts;
mod tactic;
mod walker;

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;
use selfstab_base::{Error, Fail, Limit, Work};
use selfstab_state::replay::Replay;
use selfstab_state::{
    Counterexample, Demon, Feature, Features, Move, Notion, Protocol, Scheduler, TimeUnit, Trace,
    Violation,
};

use self::atlas::Atlas;
use self::circuit::Wiring;
use self::climb::Climb;
use self::position::{Turn, steps};
use self::starts::{Start, StartMaker};
use self::walker::{Ending, Walker};
use crate::Problem;

/// What results call this search.
pub const NAME: &str = "runs";

/// The features under which one run shows a time. Under `legal always`, no run shows which states are legal.
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Faults,
        Start,
        Unbounded,
        LeadsTo,
        Shared,
        Assume,
        Invariant,
        StepClaim,
        Ghost,
        RuleFairness,
        Gouda,
        Auxiliary,
        Channel,
        Unsure,
        Byzantine,
    ])
};

/// A run's moves and remarks cost about as much as this many values of each state.
const VALUES_A_STEP: u64 = 8;

/// Replaying a run and writing it take about as long as writing it this many times.
const WRITINGS: u64 = 3;

/// What a term of the rules takes in the wiring, and then on each thread.
const BYTES_A_TERM: (u64, u64) = (100, 10);

/// How long a thread stays with one climb before it looks at its others.
const SLICE: u64 = Work::SECOND / 1024;

/// What a search has found.
#[derive(Debug)]
pub struct LongRuns {
    /// For each measure, the most time that a run took, and that run, replayed. It ends at its first legal
    /// state, unless it is too long to keep. There are none if a limit came before any run.
    pub runs: Vec<(TimeUnit, u64, Trace)>,
    /// A violation that a run met, replayed. Then there are no times.
    pub counterexample: Option<Counterexample>,
}

/// Refuses the questions for which a long run shows nothing.
pub fn admit(protocol: &Protocol, demon: Demon, notion: Notion) -> Result<(), Error> {
    notion.has_times()?;
    notion.suits(protocol, demon)?;
    SUPPORTS.admit_under(protocol, demon, notion).map_err(|feature| {
        Error::unsupported(format!("the search for a lower bound does not cover {feature}"))
    })
}

/// Looks for runs of `problem` that are long in `units`, until its budget stops. A run is cut short when
/// its states have `most_values` values together. Under a metered budget it uses one thread, and so
/// ends at the same place every time.
pub fn search(
    problem: Problem<'_>,
    units: &[TimeUnit],
    seed: u64,
    most_values: u64,
) -> Result<LongRuns, Error> {
    search_until(problem, units, seed, most_values, u64::MAX)
}

/// A whole run of `problem`, which stabilizes, that takes this `time`, if so much `work` finds one. No run takes more.
pub(crate) fn attain(
    problem: Problem<'_>,
    unit: TimeUnit,
    time: u64,
    work: u64,
) -> Result<Option<Trace>, Error> {
    let budget = &problem.budget.quiet().metered(work);
    let found = search_until(Problem { budget, ..problem }, &[unit], 0, 1 << 20, time)?;
    // A deadline may have cut the search short, which the counted work alone must do.
    problem.budget.spend(budget.spent())?;
    match found.runs.into_iter().next() {
        _ if found.counterexample.is_some() => Err(Error::defect("a run belies a verdict")),
        Some((_, found, _)) if found > time => Err(Error::defect("a run belies a bound")),
        Some((_, found, run)) if found == time && problem.protocol.is_legal(run.last())? => {
            Ok(Some(run))
        }
        _ => Ok(None),
    }
}

/// A [`search`] that ends once a run takes `enough` of the first unit.
fn search_until(
    problem: Problem<'_>,
    units: &[TimeUnit],
    seed: u64,
    mut most_values: u64,
    enough: u64,
) -> Result<LongRuns, Error> {
    let Problem { protocol, demon, notion, budget, .. } = problem;
    admit(protocol, demon, notion)?;
    let lanes = if budget.allowance() == u64::MAX { budget.threads() } else { 1 };
    let bytes = protocol.count_terms() * (BYTES_A_TERM.0 + lanes as u64 * BYTES_A_TERM.1);
    // A search that counted work will stop is too brief to fill an atlas.
    let atlases = if budget.allowance() == u64::MAX { (lanes * units.len()) as u64 } else { 0 };
    let _circuits = budget.reserve_aside(bytes + atlases * Atlas::BYTES)?;
    // Each thread has a few schedules for each measure, which are smaller than the traces.
    let copies = units.len() as u64 * (WRITINGS + lanes as u64 / 8);
    while most_values > 1 << 16 && budget.afford_result(copies * most_values).is_err() {
        most_values /= 2;
    }
    let scheduler = Scheduler::of(demon);
    let aims = units.iter().map(|&unit| match unit {
        TimeUnit::Moves if scheduler.is_single() => TimeUnit::Steps,
        TimeUnit::Rounds if scheduler.all_move => TimeUnit::Steps,
        _ => unit,
    });
    let values_a_step = protocol.variables().len() as u64 + VALUES_A_STEP;
    let search = Search {
        problem,
        wiring: Wiring::new(protocol, notion),
        aims: aims.unique().map(|unit| (unit, AtomicU64::new(0))).collect(),
        units,
        seed,
        enough,
        values_a_step,
        most_steps: (most_values / values_a_step).max(1),
        records: Mutex::new(Records { longest: vec![None; units.len()], end: None }),
    };
    if lanes == 1 {
        search.work();
    } else {
        budget.install(|| {
            (0..lanes).into_par_iter().with_max_len(1).for_each(|_| search.work());
            Ok(())
        })?;
    }
    search.finish()
}

/// The number of a climb, and the position of its aim. Earlier ones come first.
type Ticket = (u64, usize);

/// Of two runs, the one that is greater in this is kept: whether the search let it finish, its time, and its climb.
type Rank = (bool, u64, Reverse<Ticket>);

/// A run that is kept.
#[derive(Clone)]
struct Kept {
    start: Start,
    schedule: Vec<Turn>,
    steps: u64,
}

/// What ends a search: a violation with the step at which any cycle begins, or an error.
type End = Result<(Violation, u64, Kept), Error>;

struct Records {
    /// For each unit.
    longest: Vec<Option<(Rank, Kept)>>,
    end: Option<(Ticket, End)>,
}

struct Search<'a> {
    problem: Problem<'a>,
    wiring: Wiring<'a>,
    /// The units that get climbs of their own, each with the number of its next.
    aims: Vec<(TimeUnit, AtomicU64)>,
    units: &'a [TimeUnit],
    seed: u64,
    enough: u64,
    values_a_step: u64,
    most_steps: u64,
    records: Mutex<Records>,
}

/// A climb under way, with the most that its runs have taken in each unit.
type Job<'a> = (Ticket, Climb<'a>, Vec<Option<u64>>);

impl<'a> Search<'a> {
    fn records(&self) -> MutexGuard<'_, Records> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_job(&self, aim: usize) -> Job<'a> {
        let (unit, next) = &self.aims[aim];
        let number = next.fetch_add(1, Ordering::Relaxed);
        let climb = Climb::new(self.problem.protocol, *unit, self.seed, number);
        ((number, aim), climb, vec![None; self.units.len()])
    }

    /// What one thread does: it gives equal work to a climb for each aim.
    fn work(&self) {
        let mut walker = Walker::new(self.problem, &self.wiring, self.most_steps);
        let mut starts = StartMaker::new(self.problem);
        let mut jobs = (0..self.aims.len()).map(|aim| (0, self.next_job(aim))).collect_vec();
        while let Some((work, job)) = jobs.iter_mut().min_by_key(|(work, _)| *work) {
            let began = walker.work;
            while walker.work - began < SLICE
                && !job.1.is_over
                && self.problem.budget.poll().is_ok()
            {
                self.trial(job, &mut starts, &mut walker);
            }
            *work += walker.work - began;
            if job.1.is_over {
                *job = self.next_job(job.0.1);
            }
            let records = self.records();
            jobs.retain(|(_, job)| records.end.as_ref().is_none_or(|(end, _)| job.0 < *end));
            let kept = records.longest.iter().flatten();
            let best = kept.clone().next().map_or(0, |((_, time, _), _)| *time);
            let values = kept.map(|(_, run)| run.steps).sum::<u64>() * self.values_a_step;
            drop(records);
            let budget = self.problem.budget.ending_before_result(WRITINGS * values);
            if best >= self.enough || budget.progress("the longest run so far", best, None).is_err()
            {
                return;
            }
        }
    }

    fn trial(&self, job: &mut Job<'_>, starts: &mut StartMaker<'_>, walker: &mut Walker<'_>) {
        let (ticket, climb, most) = job;
        let keep = |start: &Start, walker: &Walker<'_>| Kept {
            start: start.clone(),
            schedule: walker.schedule.clone(),
            steps: walker.time.steps,
        };
        let end = match climb.trial(starts, walker) {
            Ok(None) => return walker.idle(),
            Ok(Some((start, ending @ (Ending::Legal | Ending::Cut | Ending::Stopped)))) => {
                for (place, &unit) in self.units.iter().enumerate() {
                    let (time, most) = (walker.time.read(unit), &mut most[place]);
                    if Some(time) > *most {
                        *most = Some(time);
                        let rank = (ending != Ending::Stopped, time, Reverse(*ticket));
                        let mut records = self.records();
                        if records.longest[place].as_ref().is_none_or(|(best, _)| rank > *best) {
                            records.longest[place] = Some((rank, keep(&start, walker)));
                        }
                    }
                }
                return;
            }
            Ok(Some((start, Ending::Violation(violation)))) => {
                Ok((violation, walker.position.landmark_step, keep(&start, walker)))
            }
            Ok(Some((_, Ending::Fault))) => {
                Err(explain_fault(self.problem.protocol, walker.position.circuit.state()))
            }
            Err(error) if matches!(error.limit(), Some(Limit::Timeout | Limit::Interrupted)) => {
                return;
            }
            Err(error) => Err(error),
        };
        climb.is_over = true;
        let mut records = self.records();
        if records.end.as_ref().is_none_or(|(earliest, _)| *ticket < *earliest) {
            records.end = Some((*ticket, end));
        }
    }

    /// Replays what was kept. The time for that was set aside.
    fn finish(self) -> Result<LongRuns, Error> {
        let Problem { protocol, demon, notion, budget, .. } = self.problem;
        let Records { longest, end } =
            self.records.into_inner().unwrap_or_else(PoisonError::into_inner);
        let budget = budget.overtime(None);
        let replay = Replay::new(protocol, demon, &budget).under(notion);
        if let Some((_, end)) = end {
            let (violation, landmark, run) = end?;
            let mut trace = run.trace(protocol)?;
            let first = match violation {
                Violation::Cycle => landmark as usize,
                Violation::Closure => trace.moves.len() - 1,
                _ => trace.moves.len(),
            };
            // Where every state is a start, the way to the violation is of no interest.
            let stem = if notion.narrows_starts(protocol) { 0 } else { first };
            trace.states.drain(..stem);
            trace.moves.drain(..stem);
            if violation == Violation::Cycle {
                (trace.cycle_from, trace.shift) = (first - stem, Some(0));
            }
            let found = Counterexample { violation, trace };
            replay.counterexample(&found)?;
            return Ok(LongRuns { runs: Vec::new(), counterexample: Some(found) });
        }
        let mut runs = Vec::new();
        for (&unit, longest) in self.units.iter().zip(longest) {
            let Some(((_, time, _), run)) = longest else { continue };
            let trace = run.trace(protocol)?;
            if replay.time_so_far(&trace, unit)? != time {
                return Err(Error::defect("a long run does not take the time claimed"));
            }
            runs.push((unit, time, trace));
        }
        Ok(LongRuns { runs, counterexample: None })
    }
}

impl Kept {
    /// Its states and moves, by the plain evaluator.
    fn trace(self, protocol: &Protocol) -> Result<Trace, Error> {
        let mut trace = Trace { origin: self.start.origin, ..Trace::new(self.start.state) };
        for step in steps(&self.schedule) {
            let (mut made, mut next) = (Vec::new(), trace.last().to_vec());
            for turn in step.iter().sorted_by_key(|turn| turn.machine) {
                let machine = turn.machine as usize;
                let choices = protocol.choices(machine, trace.last())?;
                let choice = choices.iter().find(|choice| choice.action == turn.action as usize);
                let choice = choice
                    .ok_or_else(|| Error::defect("a long run has a move that is not enabled"))?;
                made.push((machine, choice.clone()));
            }
            protocol.apply_all(made.iter().map(|(machine, choice)| (*machine, choice)), &mut next);
            trace.push(
                made.iter()
                    .map(|(machine, choice)| Move { machine: *machine, rule: choice.rule })
                    .collect(),
                next,
            );
        }
        Ok(trace)
    }
}

/// Why something has no value in `state`, which a run has reached.
fn explain_fault(protocol: &Protocol, state: &[i64]) -> Error {
    let evaluated = protocol
        .all_choices(state)
        .and_then(|_| Ok(protocol.is_legal(state)? && protocol.is_safe(state)?));
    evaluated
        .map_or_else(Error::from, |_| Limit::Size("a sum has a part that overflows 64 bits").into())
}
