//! One run of an instance, of any size. It proves nothing about the others.

mod pasted;
mod scenario;
mod schedule;
mod state;
mod stepper;

use selfstab_base::{Error, Fail, Limit};
use selfstab_report::json::{Json, JsonLimit};
use selfstab_report::page::{Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::replay::Replay;
use selfstab_state::{Feature, Features, Notion, Protocol, Scheduler, State};
use serde::{Deserialize, Serialize};

use self::pasted::Pasted;
use self::scenario::Fault;
pub use self::scenario::Scenario;
use self::schedule::Entry;
pub(crate) use self::state::{check_state, read_state};
use self::stepper::Stepper;
use crate::answer::{Heading, Watches, result_methods};
use crate::question::{Algorithm, Family, Options, Params};

/// The features that one run can heed, or that ask nothing of it.
#[rustfmt::skip]
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Always, Start, Unbounded, LeadsTo, Random, Shared, Assume,
        Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        Auxiliary, Channel, Unsure, ReadWrite, Byzantine,
    ])
};

/// How long a run may look for a legal state, unless it is told how many steps to take.
const PATIENCE: usize = 10_000;

/// The most values that a trace may hold, over all of its states.
const MAX_VALUES: usize = 5_000_000;

/// A row's moves and remarks cost about as much as this many values.
const VALUES_A_ROW: usize = 8;

/// What a value takes while the run is made, and then in its trace.
const BYTES_PER_VALUE: u64 = 16;

/// Runs an instance once. Of `options`, it heeds the demon, the watches and the limits.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, Scenario};
///
/// let (alg2, params) = (Algorithm::builtin("alg2")?, Params::new().n(5).l(2).k(6));
/// let scenario = Scenario::new().start("4,4,2,0,4").schedule("0,0,4,3,2,1");
/// let result = selfstab::simulate(&alg2, &params, &scenario, &Options::new())?;
/// assert_eq!(result.trace().state(6), [0, 0, 4, 2, 0]);
/// assert_eq!(result.legal_from(), None);
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn simulate(
    algorithm: &Algorithm,
    params: &Params,
    scenario: &Scenario,
    options: &Options,
) -> Result<Simulation, Error> {
    let budget = options.budget();
    let instance = Family::one_instance(algorithm, params, options.model)?;
    let protocol = instance.protocol(&budget)?;
    let refuse = |feature| Error::unsupported(format!("{feature} has no meaning for a simulation"));
    SUPPORTS.admit(&protocol, options.model.notion).map_err(refuse)?;
    Notion::default().suits(&protocol, options.model.demon)?;
    let watches = Watches::new(algorithm, None, options)?;
    let plan = Plan::new(scenario, &protocol, Scheduler::of(options.model.demon))?;
    let replay = Replay::new(&protocol, options.model.demon, &budget);
    let mut stepper = Stepper::new(replay, scenario.seed);
    let mut run = selfstab_state::Trace::new(match plan.start.clone() {
        Some(state) => state,
        None => stepper.random_state()?,
    });
    let limit = plan.follow(&mut run, &mut stepper, replay)?;
    if protocol.goal().always {
        run.legal = Some(legality(&run, replay)?);
    }
    let heading = Heading::of_instance(&instance, options.model);
    let mut trace = instance.annotate(&protocol, run, None)?;
    watches.add_to(&mut trace, &heading, None)?;
    Simulation::from_record(SimulationRecord {
        heading,
        seed: scenario.seed,
        limit: limit.map(JsonLimit),
        trace: Json(trace),
    })
}

/// Whether each state of `run` is legal under `legal always`. Only a fault can leave the legal states.
fn legality(run: &selfstab_state::Trace, replay: Replay<'_>) -> Result<Vec<bool>, Error> {
    let mut legal = Vec::new();
    for (step, state) in run.states.iter().enumerate() {
        let stays = legal.last() == Some(&true) && !run.moves[step - 1].is_empty();
        legal.push(stays || replay.is_legal(state)? == Some(true));
    }
    Ok(legal)
}

/// The state that is `given` as a start, or the first state of the run that is.
fn start_of(given: &str, protocol: &Protocol) -> Result<State, Error> {
    let text = pasted::contents(given)?;
    let first = Pasted::read(&text, protocol)?.map(|run| run.state(0, protocol)).transpose()?;
    first.flatten().map_or_else(|| read_state(&text, protocol), Ok)
}

/// The steps that are `given` as a schedule, and the state that they start in, if that is given with them.
fn steps_of(
    given: &str,
    protocol: &Protocol,
    scheduler: Scheduler,
) -> Result<(Vec<Entry>, Option<State>), Error> {
    let text = pasted::contents(given)?;
    let replay = |run: Pasted| Ok((schedule::replay(&run, protocol)?, run.state(0, protocol)?));
    match Pasted::read(&text, protocol).transpose() {
        Some(run) => run.and_then(replay).map_err(|error| error.at("the schedule")),
        None => Ok((schedule::read(&text, protocol, scheduler)?, None)),
    }
}

/// A scenario, read and measured.
struct Plan {
    start: Option<State>,
    schedule: Vec<Entry>,
    faults: Vec<Fault>,
    /// The run takes at least this many steps if it can, and stops at a legal state after them.
    least_steps: usize,
    most_steps: usize,
}

impl Plan {
    fn new(scenario: &Scenario, protocol: &Protocol, scheduler: Scheduler) -> Result<Self, Error> {
        let steps = scenario.schedule.as_deref().map(|given| steps_of(given, protocol, scheduler));
        let (schedule, first) = steps.transpose()?.unzip();
        let start = scenario.start.as_deref().map(|given| start_of(given, protocol));
        let start =
            start.transpose().map_err(|error| error.at("the start state"))?.or(first.flatten());
        let faults = scenario.faults.iter().map(|text| {
            scenario::fault(text, protocol).map_err(|error| error.at(format!("the fault `{text}`")))
        });
        let mut faults = faults.collect::<Result<Vec<_>, _>>()?;
        faults.sort_by_key(|fault| fault.step);
        let after_faults = faults.last().map_or(0, |fault| fault.step.saturating_add(1));
        let scheduled = schedule.as_ref().map(|schedule| {
            let strikes =
                faults.chunk_by(|one, other| one.step == other.step).map(|faults| faults[0].step);
            strikes.fold(schedule.len(), |steps, step| steps + usize::from(step <= steps))
        });
        let exact = scenario.steps.or(scheduled);
        let least_steps = exact.unwrap_or(after_faults);
        let room = (MAX_VALUES / protocol.domains().count()).saturating_sub(1);
        if least_steps > room {
            return Err(Error::input(format!(
                "a trace holds at most 5,000,000 values, which here is {}",
                counted(room, "step")
            )));
        }
        if after_faults > least_steps {
            let (step, steps) = (after_faults - 1, counted(least_steps, "step"));
            return Err(Error::input(format!("a run of {steps} has no step {step} for a fault")));
        }
        let most_steps = exact.unwrap_or((least_steps + PATIENCE).min(room));
        Ok(Self { start, schedule: schedule.unwrap_or_default(), faults, least_steps, most_steps })
    }

    /// Extends `run` to its end, or up to the limit returned. A run in which nobody can move
    /// goes straight on to its next fault.
    fn follow(
        &self,
        run: &mut selfstab_state::Trace,
        stepper: &mut Stepper<'_>,
        replay: Replay<'_>,
    ) -> Result<Option<Limit>, Error> {
        let budget = replay.budget;
        let mut schedule = self.schedule.iter();
        let mut strikes = self.faults.chunk_by(|one, other| one.step == other.step).peekable();
        for step in 0..self.most_steps {
            let state = run.last();
            let may_end = step >= self.least_steps && strikes.peek().is_none();
            if may_end && replay.is_legal(state)? == Some(true) {
                break;
            }
            let values = (step + 2) * (state.len() + VALUES_A_ROW);
            let room = budget
                .reserve(BYTES_PER_VALUE * values as u64)
                .and_then(|_| budget.afford_result(values as u64));
            if let Err(limit) = room.and(budget.progress("simulating", step as u64, None)) {
                return Ok(Some(limit));
            }
            let at_step = |error: Error| error.at(format!("step {step}"));
            let taken = if strikes.peek().is_some_and(|faults| faults[0].step <= step) {
                None
            } else if let Some(entry) = schedule.next() {
                Some(stepper.scheduled_step(state, entry).map_err(at_step)?)
            } else {
                stepper.random_step(state).map_err(at_step)?
            };
            if let Some((moves, next)) = taken {
                run.push(moves, next);
            } else if let Some(faults) = strikes.next() {
                let corrupt = |state: Vec<i64>, fault| stepper.corrupt(&state, fault);
                let next = faults.iter().try_fold(state.to_vec(), corrupt).map_err(at_step)?;
                run.push(Vec::new(), next);
            } else {
                break;
            }
        }
        Ok(None)
    }
}

/// The result of [`simulate`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Simulation {
    record: SimulationRecord,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct SimulationRecord {
    #[serde(flatten)]
    heading: Heading,
    seed: u64,
    limit: Option<JsonLimit>,
    trace: Json<Trace>,
}

result_methods!(Simulation);

impl Simulation {
    /// The run.
    pub fn trace(&self) -> &Trace {
        &self.record.trace.0
    }

    /// The first state from which the rest of the run is legal, if it ends in a legal state.
    pub fn legal_from(&self) -> Option<usize> {
        let trace = self.trace();
        (0..=trace.steps()).rev().take_while(|&state| trace.is_legal(state)).last()
    }

    /// What cut the run short, if anything did.
    pub fn limit(&self) -> Option<Limit> {
        self.record.limit.map(|limit| limit.0)
    }

    fn from_record(mut record: SimulationRecord) -> Result<Self, Error> {
        entitle(&mut record.trace.0, format!("{}: a simulated run", record.heading.describe()));
        Ok(Self { record })
    }

    fn heading(&self) -> &Heading {
        &self.record.heading
    }

    fn page(&self, _: Format) -> Page {
        let trace = self.trace();
        let steps = counted(trace.steps(), "step");
        let ending = match self.legal_from() {
            Some(state) => format!("The run is legal from row {state} on."),
            None => format!("The run is still illegal after {steps}."),
        };
        let is_stuck = trace.privileged(trace.steps()).is_empty();
        let heading = format!("{}: a run of {steps}", self.heading().describe());
        Page::default()
            .line(heading)
            .lines(self.heading().graph_lines())
            .trace(trace)
            .line(ending)
            .lines(is_stuck.then_some("No machine can move in its last state."))
            .lines(self.limit().map(|limit| format!("Stopped because {limit}.")))
    }
}
