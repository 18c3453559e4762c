//! The two solvers that serve any finite protocol: one analysis, on either kind of sets.

use std::rc::Rc;

use selfstab_base::{Error, Limit};
use selfstab_state::encoding::Encoding;
use selfstab_state::{
    Basis, Demon, Feature, Features, Liveness, Scheduler, Shift, TimeUnit, Violation, Worst,
};

use crate::analysis::{self, Analysis, Marks};
use crate::chance::{count_tuples, has_few_choices, lists_a_trap};
use crate::explicit::{Explicit, Layout};
use crate::sets::Digitwise;
use crate::symbolic::Symbolic;
use crate::{Cost, Decided, Engine, Problem, Query, Shortcuts, Solver, Task, squeeze};

/// Bit sets up to this size are swept before diagrams would get far.
const SMALL_SET_BYTES: u64 = 1 << 15;

/// The edges that diagrams may make on top of their share of nodes. On many machines with few
/// values, even small bit sets need many sweeps.
const HEAD_START: u64 = 1 << 19;

/// A way of holding sets of states.
trait Representation {
    type Sets: Digitwise;
    const ENGINE: Engine;

    fn cost(task: &Task<'_>, query: Query) -> Cost;

    fn sets(task: &mut Task<'_>, marks: Marks) -> Result<Self::Sets, Error>;
}

/// The explicit engine: a bit for each state.
pub(crate) struct BitSets;

/// The symbolic engine: decision diagrams.
pub(crate) struct Diagrams;

impl Representation for BitSets {
    type Sets = Explicit;
    const ENGINE: Engine = Engine::Explicit;

    fn cost(task: &Task<'_>, query: Query) -> Cost {
        let Problem { protocol, demon, notion, symmetry, thresholds, .. } = task.problem;
        // Before the protocol is compiled, a symmetry that takes a search is not counted on.
        let encoding = match &task.model {
            Some(model) => Ok(model.encoding.clone()),
            None => {
                let shift = symmetry.then(|| Shift::evident(protocol)).flatten();
                let order = Vec::from_iter(0..protocol.machines().len());
                Encoding::in_order(protocol, shift, thresholds.grain, &order).map(Rc::new)
            }
        };
        let Ok(encoding) = encoding else { return Cost::Sweep { bytes: u64::MAX, work: u64::MAX } };
        if let Some(tuples) = count_tuples(&encoding.widths)
            .filter(|_| query == Query::Verdict && suits_listing(&task.problem))
        {
            return Cost::Sweep { bytes: 5 * tuples as u64, work: tuples as u64 / 8 };
        }
        let marks = match &task.model {
            Some(model)
                if protocol.goal().is_random
                    && !notion.takes_every_step(demon)
                    && query == Query::Verdict =>
            {
                Marks::Choices(model.choices(demon))
            }
            _ => Marks::answering(query, demon),
        };
        let widths = marks.widen(&encoding);
        let widest = widths.iter().copied().fold(1, usize::max) as u64;
        let bytes = Layout::new(widths, task.problem.thresholds).set_bytes();
        let nodes_per_kilobyte =
            match (query, Scheduler::of(demon), protocol.has_fairness(demon, notion)) {
                (Query::Worst(TimeUnit::Steps | TimeUnit::Moves), ..) => 512,
                (Query::Worst(_), ..) => 1024,
                (_, Scheduler::SINGLE, false) => 24,
                _ => 192,
            };
        let work = (bytes / 1024 * nodes_per_kilobyte).saturating_add(HEAD_START / widest);
        // Preparing the sweeps takes milliseconds, which add up over many parts.
        Cost::Sweep {
            bytes,
            work: if bytes > SMALL_SET_BYTES || task.problem.is_part { work } else { 0 },
        }
    }

    fn sets(task: &mut Task<'_>, marks: Marks) -> Result<Explicit, Error> {
        let Problem { protocol, symmetry, thresholds, budget, .. } = task.problem;
        if task.model.is_none() {
            // Refuse before any compiling what even the best symmetry would leave too large.
            budget.poll()?;
            let best = Shift::candidates(protocol).into_iter().find(|_| symmetry);
            Explicit::new(
                Encoding::new(protocol, best, thresholds.grain)?.widths,
                thresholds,
                budget,
            )?;
        }
        Ok(Explicit::new(marks.widen(&task.model()?.encoding), thresholds, budget)?)
    }
}

impl Representation for Diagrams {
    type Sets = Symbolic;
    const ENGINE: Engine = Engine::Symbolic;

    fn cost(_: &Task<'_>, _: Query) -> Cost {
        Cost::Unpredictable
    }

    fn sets(task: &mut Task<'_>, marks: Marks) -> Result<Symbolic, Error> {
        Ok(Symbolic::new(
            marks.widen(&task.model()?.encoding),
            task.problem.thresholds,
            task.problem.budget,
        )?
        .with_max_work(task.max_work))
    }
}

impl<R: Representation> Solver for R {
    fn name(&self) -> &'static str {
        R::ENGINE.name()
    }

    fn supports(&self) -> Features {
        analysis::SUPPORTS
    }

    fn cost(&self, task: &Task<'_>, query: Query) -> Cost {
        R::cost(task, query)
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        if !Scheduler::of(task.problem.demon).is_single() && suits_listing(&task.problem) {
            let shortcuts = std::mem::replace(&mut task.problem.shortcuts, Shortcuts::Always);
            let decided = by_listed_choices(self, task);
            task.problem.shortcuts = shortcuts;
            if let Some(decided) = decided? {
                return Ok(decided);
            }
        }
        let mut marks = Marks::None;
        let problem @ Problem { protocol, demon, notion, .. } = task.problem;
        if protocol.is_by_chance(demon) {
            // Choices multiply the tuples, so the demon is first given the coins.
            let holds = |analysis: &mut Analysis<'_, R::Sets>| match demon {
                Demon::Random => analysis.without_fairness().holds(),
                _ => analysis.holds(),
            };
            let surely = task.surely.map_or_else(|| analyse::<R, _>(task, marks, holds), Ok)?;
            task.surely = Some(surely);
            if surely {
                return Ok(Decided { basis: Basis::Search, counterexample: None });
            }
        }
        if protocol.goal().is_random && !notion.takes_every_step(demon) {
            let is_listed = R::ENGINE == Engine::Explicit
                && Scheduler::of(problem.demon).is_single()
                && suits_listing(&problem)
                && count_tuples(&task.model()?.encoding.widths).is_some();
            if is_listed && !lists_a_trap(problem, task.model()?)? {
                let counterexample =
                    analyse::<R, _>(task, marks, |it| it.without_traps().violation())?;
                return Ok(Decided { basis: Basis::Search, counterexample });
            }
            marks = Marks::Choices(task.model()?.choices(problem.demon));
        }
        Ok(Decided {
            basis: Basis::Search,
            counterexample: analyse::<R, _>(task, marks, |it| it.violation())?,
        })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let problem = task.problem;
        if unit != TimeUnit::Movers
            && !Scheduler::of(problem.demon).is_single()
            && suits_listing(&problem)
        {
            // Coins that the demon holds can then fail only by keeping a run on a cycle.
            let is_endless = task.surely == Some(false)
                && (unit != TimeUnit::Rounds || Scheduler::of(problem.demon).all_move);
            if is_endless
                || has_single_moves(problem)
                    && centrally(task, |task| self.worst(task, unit))? == Worst::Unbounded
            {
                return Ok(Worst::Unbounded);
            }
        }
        if R::ENGINE == Engine::Symbolic
            && let Some(worst) = squeeze::rounds(task, unit)?
        {
            return Ok(worst);
        }
        analyse::<R, _>(task, Marks::answering(Query::Worst(unit), task.problem.demon), |it| {
            it.worst(unit)
        })
    }
}

/// Whether each run of the central demon is one of this demon, with the same legal states and starts.
fn has_single_moves(Problem { protocol, demon, notion, .. }: Problem<'_>) -> bool {
    !Scheduler::of(demon).all_move && !protocol.goal().always && !notion.narrows_starts(protocol)
}

/// What `ask` finds under the central demon.
fn centrally<T>(task: &mut Task<'_>, ask: impl FnOnce(&mut Task<'_>) -> T) -> T {
    let (demon, surely) =
        (std::mem::replace(&mut task.problem.demon, Demon::Central), task.surely.take());
    let found = ask(task);
    (task.problem.demon, task.surely) = (demon, surely);
    found
}

/// The verdict under a demon of several movers, unless it takes more than listing its choices, or than a search of its
/// single moves.
fn by_listed_choices<R: Representation + Solver>(
    solver: &mut R,
    task: &mut Task<'_>,
) -> Result<Option<Decided>, Error> {
    let has_single_moves = has_single_moves(task.problem);
    if has_single_moves && task.surely.is_none() {
        let holds = centrally(task, |task| {
            analyse::<R, _>(task, Marks::None, |analysis| analysis.holds())
        })?;
        task.surely = (!holds).then_some(false);
    }
    if task.surely.is_none() {
        task.surely = Some(analyse::<R, _>(task, Marks::None, |analysis| analysis.holds())?);
    }
    let has_trap = match task.surely == Some(true) {
        true => return Ok(Some(Decided { basis: Basis::Search, counterexample: None })),
        false => lists_a_trap(task.problem, task.model()?),
    };
    match has_trap {
        Ok(false) => {
            let counterexample = analyse::<R, _>(task, Marks::None, |analysis| {
                analysis.without_traps().violation()
            })?;
            Ok(Some(Decided { basis: Basis::Search, counterexample }))
        }
        Ok(true) if has_single_moves => {
            let single = centrally(task, |task| solver.decide(task));
            Ok(Some(single?).filter(|found| {
                found
                    .counterexample
                    .as_ref()
                    .is_some_and(|found| found.violation == Violation::Trap)
            }))
        }
        Err(error) if !matches!(error.limit(), Some(Limit::Size(_) | Limit::Memory { .. })) => {
            Err(error)
        }
        _ => Ok(None),
    }
}

/// Whether an illegal trap is the only endless run that matters, and the demon has few choices. Listing
/// those then takes far less than a bit for each way of marking a state.
fn suits_listing(problem: &Problem<'_>) -> bool {
    let Problem { protocol, demon, notion, .. } = *problem;
    #[rustfmt::skip]
    const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Faults, Always, Start, Random, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness,
            Auxiliary, Channel, Unsure, ReadWrite, Byzantine,
        ])
    };
    protocol.goal().is_random
        && protocol.goal().liveness == Liveness::Unspecified
        && SUPPORTS.admit_under(protocol, demon, notion).is_ok()
        && has_few_choices(*problem)
}

/// What `ask` finds on sets with these `marks`.
fn analyse<R: Representation, T>(
    task: &mut Task<'_>,
    marks: Marks,
    ask: impl FnOnce(&mut Analysis<'_, R::Sets>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (sets, problem, model) = (&mut R::sets(task, marks)?, task.problem, task.model()?);
    let encoding = &model.encoding.clone();
    let mut analysis = Analysis::new(problem, marks, encoding, model, sets)?;
    let found = ask(&mut analysis);
    task.narrowing = analysis.narrowing().or(&task.narrowing);
    found
}
