//! The bfs engine: lists the orbits that runs reach, breadth first, on all threads.
//!
//! A state is a key by its `packing`, and stands for its orbit under a `symmetry`. The rules become flat `code`, which
//! makes a `system` of moves. Its `starts`, after any `changes` by faults, go into a `table`, and a `listing` adds all that they reach, with a graph of
//! the steps. A `search` has that and the legal states. Its `violations` and `worst` times are read off the graph, and
//! `runs` lifts them to traces. `cost` tells `auto` where this pays. docs/methods/listing.md has the proofs.

mod changes;
mod claims;
mod code;
mod cost;
mod listing;
mod packing;
mod refine;
mod runs;
mod search;
mod starts;
mod symmetry;
mod system;
mod table;
mod violations;
mod worst;

use selfstab_base::{Error, Fail, Limit, Work};
use selfstab_state::{Basis, Demon, Feature, Features, Scheduler, TimeUnit, Worst};

pub(crate) use self::cost::{Look, Turn, mean_of_samples, turn};
pub(crate) use self::search::Search;
use self::symmetry::Symmetry;
use self::system::System;
use crate::graph::Crew;
use crate::{Cost, Decided, Engine, Portfolio, Problem, Query, Solver, Starts, Task};

/// The starts are listed by a recursion over the variables.
const MAX_VARIABLES: usize = 1 << 11;

/// The most work for counting all states, where the listing has not seen them.
const CENSUS_WORK: u64 = 2 * Work::SECOND;

/// The solver of `--engine bfs`.
pub(crate) struct Listed;

impl Solver for Listed {
    fn name(&self) -> &'static str {
        Engine::Bfs.name()
    }

    fn supports(&self) -> Features {
        use Feature::*;
        Features::new(&[
            Weak,
            Pseudo,
            Faults,
            Always,
            Start,
            LeadsTo,
            Shared,
            Assume,
            Invariant,
            StepClaim,
            Ghost,
            RuleFairness,
            Gouda,
            RandomDemon,
        ])
    }

    fn serves(&self, problem: &Problem<'_>, _: Query) -> Result<(), &'static str> {
        if problem.starts == Starts::All {
            Ok(())
        } else {
            Err("the bfs engine needs bounded variables")
        }
    }

    fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
        Cost::Listing
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let (problem, compiled) = (task.problem, task.model.is_some());
        let search = search(task)?;
        let surely =
            (problem.demon == Demon::Random).then(|| search.holds_unfairly()).transpose()?;
        let counterexample = if surely == Some(true) { None } else { search.violation()? };
        // Few starts tell little of all states. Diagrams count those, unless that takes long.
        if search.census.is_none() && !compiled {
            let budget = &problem.budget.metered(CENSUS_WORK);
            search.census = Portfolio::census(Problem { budget, ..problem })
                .map(Some)
                .or_else(|error| error.into_limit().map(|_| None))?;
        }
        let shift = search.system.symmetry.shift.as_ref().map(|(shift, _)| shift.clone());
        (task.narrowing, task.shift, task.surely) = (search.narrowing.clone(), shift, surely);
        Ok(Decided { basis: Basis::Search, counterexample })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        search(task)?.worst(unit)
    }
}

/// The listing of `task`, which is made once. It gives way after the task's most work.
fn search<'t, 'a>(task: &'t mut Task<'a>) -> Result<&'t mut Search<'a>, Error> {
    if let Some(search) = task.listed.take() {
        return Ok(task.listed.insert(search));
    }
    let problem @ Problem { protocol, demon, thresholds, budget, .. } = task.problem;
    budget.poll()?;
    if protocol.variables().len() > MAX_VARIABLES {
        return Err(Limit::Size("the bfs engine takes at most 2,048 variables").into());
    }
    let symmetry =
        task.look.take().map_or_else(|| Symmetry::new(problem), |look| Ok(look.symmetry))?;
    let share = if task.max_work < budget.allowance() {
        budget.metered(task.max_work)
    } else {
        budget.clone()
    };
    let found = Search::new(
        problem,
        System::new(symmetry, Scheduler::of(demon), Crew::new(&share, thresholds)),
    );
    if share.allowance() < budget.allowance() {
        let has_given_way = share.spent() > task.max_work;
        budget.spend(share.spent().min(task.max_work))?;
        if has_given_way {
            return Err(Limit::GaveWay.into());
        }
    }
    let search = task.listed.insert(found?);
    search.system.crew.budget = budget.clone();
    Ok(search)
}
