//! The solver of `--engine bfs`, which [lists orbits](crate::bfs), and the `turn` that `auto` gives it.

mod turn;

use selfstab_base::{Error, Fail, Work};
use selfstab_state::{Basis, Demon, Feature, Features, TimeUnit, Worst};

pub(crate) use self::turn::{Turn, turn};
use crate::bfs::Search;
use crate::{Cost, Decided, Engine, Problem, Query, Solver, Task};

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
            Auxiliary,
            Channel,
            BothEnds,
            Unsure,
            ReadWrite,
            Byzantine,
        ])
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
            search.census = Task::new(Problem { budget, ..problem })
                .model()
                .map(|model| Some(model.census()))
                .or_else(|error| error.into_limit().map(|_| None))?;
        }
        let shift = search.shift();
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
    let search = Search::of(task.problem, task.look.take(), task.max_work)?;
    Ok(task.listed.insert(search))
}
