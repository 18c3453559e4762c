//! The two solvers that serve any finite protocol: one analysis, on either kind of sets.

use selfstab_base::Error;
use selfstab_state::{Basis, Demon, Fairness, Shift, TimeUnit, Worst};

use crate::analysis::Analysis;
use crate::encoding::Encoding;
use crate::explicit::{Explicit, Layout};
use crate::sets::Digitwise;
use crate::symbolic::Symbolic;
use crate::{Cost, Decided, Engine, Problem, Query, Solver, Starts, Task};

/// Bit sets up to this size are swept before diagrams would get far.
const SMALL_SET_BYTES: u64 = 1 << 15;

/// The edges that diagrams may make on top of their share of nodes. On many machines with few
/// values, even small bit sets need many sweeps.
const HEAD_START: u64 = 1 << 19;

/// A way of holding sets of states.
trait Representation {
    type Sets: Digitwise;
    const ENGINE: Engine;
    const REFUSAL: &'static str;

    fn cost(task: &Task<'_>, query: Query) -> Cost;

    fn sets(task: &mut Task<'_>, query: Query) -> Result<Self::Sets, Error>;
}

/// The explicit engine: a bit for each state.
pub(crate) struct BitSets;

/// The symbolic engine: decision diagrams.
pub(crate) struct Diagrams;

impl Representation for BitSets {
    type Sets = Explicit;
    const ENGINE: Engine = Engine::Explicit;
    const REFUSAL: &'static str = "bit sets need bounded variables";

    fn cost(task: &Task<'_>, query: Query) -> Cost {
        let Problem { protocol, demon, notion, symmetry, .. } = task.problem;
        // Before the protocol is compiled, a symmetry that takes a search is not counted on.
        let widths = match &task.model {
            Some(model) => Ok(model.encoding.widths.clone()),
            None => {
                Encoding::by_number(protocol, symmetry.then(|| Shift::evident(protocol)).flatten())
                    .map(|encoding| encoding.widths)
            }
        };
        let Ok(widths) = widths else { return Cost::Sweep { bytes: u64::MAX, work: u64::MAX } };
        let widths = with_bits(widths, demon, query);
        let widest = widths.iter().copied().fold(1, usize::max) as u64;
        let bytes = Layout::new(widths).set_bytes();
        let nodes_per_kilobyte = match (query, demon, notion.fairness) {
            (Query::Worst(_), ..) => 1024,
            (_, Demon::Central, Fairness::None) => 24,
            _ => 192,
        };
        let work = (bytes / 1024 * nodes_per_kilobyte).saturating_add(HEAD_START / widest);
        Cost::Sweep { bytes, work: if bytes > SMALL_SET_BYTES { work } else { 0 } }
    }

    fn sets(task: &mut Task<'_>, query: Query) -> Result<Explicit, Error> {
        let Problem { protocol, symmetry, budget, .. } = task.problem;
        if task.model.is_none() {
            // Refuse before any compiling what even the best symmetry would leave too large.
            budget.poll()?;
            let best = Shift::candidates(protocol).into_iter().find(|_| symmetry);
            Explicit::new(Encoding::new(protocol, best)?.widths, budget)?;
        }
        Ok(Explicit::new(widths(task, query)?, budget)?)
    }
}

impl Representation for Diagrams {
    type Sets = Symbolic;
    const ENGINE: Engine = Engine::Symbolic;
    const REFUSAL: &'static str = "the symbolic engine needs bounded variables";

    fn cost(_: &Task<'_>, _: Query) -> Cost {
        Cost::Unpredictable
    }

    fn sets(task: &mut Task<'_>, query: Query) -> Result<Symbolic, Error> {
        Ok(Symbolic::new(widths(task, query)?, task.problem.budget)?.with_max_work(task.max_work))
    }
}

impl<R: Representation> Solver for R {
    fn name(&self) -> &'static str {
        R::ENGINE.name()
    }

    fn serves(&self, problem: &Problem<'_>, _: Query) -> Result<(), &'static str> {
        if problem.starts == Starts::All { Ok(()) } else { Err(R::REFUSAL) }
    }

    fn cost(&self, task: &Task<'_>, query: Query) -> Cost {
        R::cost(task, query)
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let (sets, problem, model) =
            (&mut R::sets(task, Query::Verdict)?, task.problem, task.model()?);
        let encoding = &model.encoding.clone();
        let mut analysis = Analysis::new(problem, Query::Verdict, encoding, model, sets)?;
        let counterexample = analysis.violation();
        task.narrowing = analysis.narrowing();
        Ok(Decided { basis: Basis::Search, counterexample: counterexample? })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let (sets, problem, model) =
            (&mut R::sets(task, Query::Worst(unit))?, task.problem, task.model()?);
        Analysis::new(problem, Query::Worst(unit), &model.encoding.clone(), model, sets)?
            .worst(unit)
    }
}

/// How many values each level has in the sets that answer `query`.
fn widths(task: &mut Task<'_>, query: Query) -> Result<Vec<usize>, Error> {
    Ok(with_bits(task.model()?.encoding.widths.clone(), task.problem.demon, query))
}

fn with_bits(widths: Vec<usize>, demon: Demon, query: Query) -> Vec<usize> {
    widths.into_iter().map(|width| width << usize::from(query.needs_bits(demon))).collect()
}
