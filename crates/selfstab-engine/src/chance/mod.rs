//! Expected times of a randomized protocol that stabilizes, and its chance of being legal in time.
//!
//! The illegal states that runs reach, up to `symmetry`, make a Markov decision `process` of
//! `lotteries`. An `operator` takes a step of it in floating point, from which `solve` gets intervals
//! that allow for rounding. `exact` finds fractions, by `lifting`. docs/methods/chance.md has the proofs.

mod approximation;
mod exact;
mod lifting;
mod lotteries;
mod operator;
mod process;
mod solve;
mod symmetry;

use itertools::Itertools;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use selfstab_base::{Error, Fail, Limit};
use selfstab_state::encoding::{Encoding, order};
use selfstab_state::{Automorphisms, Demon, Feature, Features, Scheduler, State, TimeUnit, Trace};

use self::operator::Operator;
use self::process::Process;
use crate::analysis::{Analysis, Marks};
use crate::model::Model;
use crate::samples::mean_of_samples;
use crate::space::{Region, Sets, TupleRun};
use crate::symbolic::Symbolic;
use crate::{Problem, Shortcuts};

/// The most tuples of values that a process is made from.
const MAX_TUPLES: usize = 1 << 28;

/// The most tuples, and the most choices, that are listed in search of a trap where machines move together.
const MAX_JOINT: f64 = (1 << 25) as f64;

/// With fewer tuples than this, a bit for each choice costs little.
const MIN_JOINT: f64 = (1 << 10) as f64;

/// The features for which there are expected times.
#[rustfmt::skip]
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Faults, Always, Start, LeadsTo, Random, Shared, Assume,
        Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        Auxiliary, Channel, Unsure, ReadWrite, Byzantine,
    ])
};

/// What is measured, against the worst start and the worst demon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The expected steps or moves to a legal state.
    Expected(TimeUnit),
    /// The chance of having been legal within so many steps.
    Within(u64),
}

/// How closely a value is to be found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    /// The greatest width of its interval, relative to the value.
    pub precision: f64,
    /// Whether to find the fraction too.
    pub exact: bool,
}

/// An interval that provably holds a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Bracket {
    /// Its ends.
    pub bounds: [f64; 2],
    /// The value, if it was asked for, or what kept it from being found.
    pub exact: Option<Result<BigRational, Limit>>,
    /// A start whose own value lies in the interval; with the fraction, one that has that value.
    pub start: Trace,
}

/// The value of each of `quantities`, for a `problem` that is known to stabilize. `None` is unbounded.
/// A limit is an error of that kind, and leaves out the quantities that it has stopped.
pub fn measure(
    problem: Problem<'_>,
    quantities: &[Quantity],
    accuracy: Accuracy,
    mut report: impl FnMut(Quantity, Option<Bracket>),
) -> Result<(), Error> {
    let mut model = model(problem)?;
    let encoding = model.encoding.clone();
    let is_bounded = problem.demon == Demon::Random
        || !problem.protocol.has_fairness(problem.demon, problem.notion)
        || !has_unfair_trap(problem, &mut model)?;
    let (finite, unbounded): (Vec<_>, Vec<_>) =
        quantities.iter().partition(|it| is_bounded || matches!(it, Quantity::Within(_)));
    unbounded.into_iter().for_each(|it| report(it, None));
    if finite.is_empty() {
        return Ok(());
    }
    let sets = &mut Symbolic::new(encoding.widths.clone(), problem.thresholds, problem.budget)?;
    let mut analysis = Analysis::new(problem, Marks::None, &encoding, &mut model, sets)?;
    let machines = by_machine(problem)?;
    let process = process(problem, &machines, &mut analysis)?;
    let mut operator = Operator::new(&process, process.suits_product(), problem.budget)?;
    let (mut steps, mut stopped) = (None, None);
    for quantity in finite {
        let is_steps = matches!(quantity, Quantity::Expected(unit) if unit == TimeUnit::Steps || Scheduler::of(problem.demon).is_single());
        if let Some(known) = steps.clone().filter(|_| is_steps) {
            report(quantity, known);
            continue;
        }
        let found = solve::worst(&process, &mut operator, quantity, accuracy, problem.budget);
        let Ok((bounds, exact, worst)) = found.inspect_err(|limit| stopped = Some(*limit)) else {
            continue;
        };
        let start = match worst {
            Some(orbit) => encoding.tuple(&machines.state(&process.digits(orbit), 0)),
            None => analysis
                .start_set()
                .map_err(Error::from)
                .and_then(|it| analysis.first_start(&it))?,
        };
        let found =
            Some(Bracket { bounds, exact, start: analysis.trace(&TupleRun::new(start).into())? });
        steps = is_steps.then(|| found.clone()).or(steps);
        report(quantity, found);
    }
    stopped.map_or(Ok(()), |limit| Err(limit.into()))
}

/// The worst expected time from each tuple, in lexicographic order, as closely as floating point allows; and an
/// interval that holds the worst of all starts. It is 0 where no illegal state is reached. No time may be unbounded.
pub fn expected_times(problem: Problem<'_>, unit: TimeUnit) -> Result<(Vec<f64>, [f64; 2]), Error> {
    let mut model = model(problem)?;
    let (encoding, budget) = (model.encoding.clone(), problem.budget);
    let sets = &mut Symbolic::new(encoding.widths.clone(), problem.thresholds, budget)?;
    let machines = by_machine(problem)?;
    let process = process(
        problem,
        &machines,
        &mut Analysis::new(problem, Marks::None, &encoding, &mut model, sets)?,
    )?;
    let _memory = budget
        .reserve(8 * (12 * process.nodes() + process.choices() + process.node_of.len()) as u64)?;
    let operator = &mut Operator::new(&process, process.suits_product(), budget)?;
    let found = solve::expected(&process, operator, unit, 1e-12, budget)?.ok_or(solve::TOO_LONG)?;
    let worst = process.starts.iter().map(|&it| found.values[it]).fold(0.0, f64::max);
    let node = |state: Vec<i64>| process.node_of[process.lotteries.number(&machines.tuple(&state))];
    Ok((
        problem.protocol.tuples().map(|it| found.values[node(it) as usize]).collect(),
        found.bounds(worst),
    ))
}

fn model(problem: Problem<'_>) -> Result<Model<'_>, Error> {
    let refuse = |feature| Error::unsupported(format!("expected times do not cover {feature}"));
    SUPPORTS.admit_under(problem.protocol, problem.demon, problem.notion).map_err(refuse)?;
    Model::new(
        Encoding::new(problem.protocol, None, problem.thresholds.grain)?,
        problem.thresholds,
        problem.budget,
    )
}

/// The encoding of a process, whose states are numbered machine by machine.
fn by_machine(Problem { protocol, .. }: Problem<'_>) -> Result<Encoding<'_>, Limit> {
    Encoding::by_machine(protocol, order::of(protocol))
}

/// How many tuples have these `widths`, if they are few enough for a process.
pub(crate) fn count_tuples(widths: &[usize]) -> Option<usize> {
    widths.iter().try_fold(1_usize, |all, &it| all.checked_mul(it)).filter(|&it| it <= MAX_TUPLES)
}

fn process<'a>(
    problem: Problem<'_>,
    encoding: &'a Encoding<'a>,
    analysis: &mut Analysis<'_, Symbolic>,
) -> Result<Process<'a>, Limit> {
    let tuples = count_tuples(&encoding.widths)
        .ok_or(Limit::Size("expected times take at most 2²⁸ states"))?;
    let _memory = problem.budget.reserve(tuples as u64)?;
    analysis.reach()?;
    let (mut classes, offsets) = (vec![0; tuples], analysis.encoding().offsets_in(encoding));
    for (set, class) in [
        (analysis.region(Region::Illegal)?, process::ILLEGAL),
        (analysis.start_set()?, process::START),
    ] {
        analysis.sets().paint(&set, &offsets, &mut classes, class);
    }
    Process::new(problem, encoding, classes)
}

/// Whether listing the demon's choices is the way to a trap. A bit for each choice costs far more under the central
/// demon. So it does under the others if the graph has cycles and is no ring, unless the choices are very many.
pub(crate) fn has_few_choices(problem: Problem<'_>) -> bool {
    let protocol = problem.protocol;
    let tuples = protocol.domains().map(|domain| domain.size() as f64).product::<f64>();
    let edges =
        protocol.machines().iter().map(|machine| machine.neighbours.len()).sum::<usize>() / 2;
    let is_worth_it = problem.shortcuts == Shortcuts::Always
        || problem.shortcuts != Shortcuts::Never && tuples > MIN_JOINT;
    if Scheduler::of(problem.demon).is_single() {
        return tuples <= MAX_TUPLES as f64;
    } else if protocol.is_line()
        || edges < protocol.machines().len()
        || tuples > MAX_JOINT
        || !is_worth_it
    {
        return false;
    }
    let choices = |state: State| {
        let options = protocol.all_choices(&state).unwrap_or_default();
        let actions =
            options.iter().map(|own| own.iter().map(|choice| choice.action).dedup().collect_vec());
        let excused = protocol.excused(problem.demon, &state).unwrap_or_default();
        Scheduler::of(problem.demon).most_choices(&actions.collect_vec(), &excused) as f64
    };
    let group = symmetry::timed_part(problem)
        .and_then(|timed| Automorphisms::of(&timed, problem.budget).ok());
    let order = group.and_then(|group| group.order().to_f64()).unwrap_or(1.0);
    tuples / order * mean_of_samples(protocol, choices) <= MAX_JOINT
}

/// Whether the illegal states hold a trap, fair or not, by listing the choices of the demon.
pub(crate) fn lists_a_trap(problem: Problem<'_>, model: &mut Model<'_>) -> Result<bool, Error> {
    let encoding = model.encoding.clone();
    let sets = &mut Symbolic::new(encoding.widths.clone(), problem.thresholds, problem.budget)?;
    let mut analysis = Analysis::new(problem, Marks::None, &encoding, model, sets)?;
    let machines = by_machine(problem)?;
    let process = process(problem, &machines, &mut analysis)?;
    let by_means = process
        .suits_product()
        .then(|| operator::has_trap(&process, problem.budget))
        .transpose()?;
    Ok(by_means.flatten().map_or_else(|| process.has_trap(problem.budget), Ok)?)
}

/// The demon can stay in such a trap for as long as it likes, and be fair afterwards.
fn has_unfair_trap(problem: Problem<'_>, model: &mut Model<'_>) -> Result<bool, Error> {
    if has_few_choices(problem) {
        return lists_a_trap(problem, model);
    }
    let (encoding, marks) = (model.encoding.clone(), Marks::Choices(model.choices(problem.demon)));
    let sets = &mut Symbolic::new(marks.widen(&encoding), problem.thresholds, problem.budget)?;
    let mut analysis = Analysis::new(problem, marks, &encoding, model, sets)?;
    analysis.reach()?;
    let hull = analysis.without_fairness().illegal_hull()?;
    Ok(analysis.sets().first(&hull).is_some())
}
