//! The solver for small graphs: where words serve, and what they cost.

use selfstab_base::Error;
use selfstab_state::encoding::Encoding;
use selfstab_state::{Basis, Feature, Features, Machine, Scheduler, TimeUnit, Worst};

use crate::analysis::{Analysis, Marks};
use crate::words::{MoverMask, is_by_shifts};
use crate::{Cost, Decided, Engine, Problem, Query, Solver, Task};

const MAX_STATES: u64 = 1 << 25;

/// The most states that are taken one by one; fewer on a tree, whose diagrams are small.
const MAX_LISTED: [u64; 2] = [1 << 22, 1 << 13];

/// An expression costs a pass over the states for each pair of its operands' values.
const MAX_VALUES: u64 = 64;

/// The explicit engine, on [words](crate::words).
pub(crate) struct WordSets;

impl Solver for WordSets {
    fn name(&self) -> &'static str {
        Engine::Explicit.name()
    }

    fn supports(&self) -> Features {
        use Feature::*;
        Features::new(&[
            Weak,
            Pseudo,
            Always,
            LeadsTo,
            Shared,
            Assume,
            Invariant,
            Ghost,
            RuleFairness,
            Gouda,
        ])
    }

    fn serves(&self, problem: &Problem<'_>, query: Query) -> Result<(), &'static str> {
        let Problem { protocol, demon, .. } = *problem;
        let sizes = || protocol.domains().map(|domain| domain.size());
        let states = sizes().fold(1, u64::saturating_mul);
        let degrees = || protocol.machines().iter().map(|it| it.neighbours.len());
        let is_tree = degrees().sum::<usize>() < 2 * degrees().len();
        let most =
            if is_by_shifts(demon, query) { MAX_STATES } else { MAX_LISTED[usize::from(is_tree)] };
        let suits = matches!(Scheduler::of(demon).most, None | Some(1))
            && query.is_basic()
            // On a line they save only the compiling, and would show other runs than diagrams do.
            && (degrees().any(|degree| degree > 2) || !problem.wants_runs && states <= MAX_LISTED[1])
            && degrees().len() <= MoverMask::BITS as usize
            && states <= most
            && sizes().all(|size| size <= MAX_VALUES);
        if suits { Ok(()) } else { Err("words serve only small graphs") }
    }

    /// Diagrams get a try where the states are many, and no machine sees more than a small part of them.
    fn cost(&self, task: &Task<'_>, query: Query) -> Cost {
        let Problem { protocol, demon, .. } = task.problem;
        let Ok(Encoding { widths, .. }) =
            Encoding::by_machine(protocol, 0..protocol.machines().len())
        else {
            return Cost::Small { work: 0 };
        };
        let size = |machine: &usize| widths[*machine] as u64;
        let view =
            |(own, it): (usize, &Machine)| it.neighbours.iter().chain([&own]).map(size).product();
        let widest = protocol.machines().iter().enumerate().map(view).fold(1, u64::max);
        let states = widths.iter().product::<usize>() as u64;
        let (least_states, least_unseen, work) = if is_by_shifts(demon, query) {
            (1 << 21, 256, states / 16)
        } else {
            (1 << 15, 16, 2 * states)
        };
        Cost::Small {
            work: if states >= least_states && states / widest >= least_unseen { work } else { 0 },
        }
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let (problem, rules) = (task.problem, task.words()?);
        if rules.holds_by_fewer_steps(problem)? {
            return Ok(Decided { basis: Basis::Search, counterexample: None });
        }
        let (encoding, sets) = (&rules.encoding.clone(), &mut rules.sets());
        let mut analysis = Analysis::new(problem, Marks::None, encoding, rules, sets)?;
        let counterexample = analysis.violation();
        task.narrowing = analysis.narrowing();
        Ok(Decided { basis: Basis::Search, counterexample: counterexample? })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let problem = task.problem;
        task.words()?.worst(problem, unit)
    }
}
