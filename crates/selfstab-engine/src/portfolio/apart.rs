//! The problems within one problem that can run side by side: its measures, and its assignments of the constants.

use std::collections::BTreeSet;
use std::sync::Mutex;

use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail, Limit};
use selfstab_state::{TimeUnit, Worst};

use super::Portfolio;
use crate::constants::solve_apart;
use crate::finding::{Finding, Timed};
use crate::{Engine, Problem, Query, Solver, Task, listed};

impl Portfolio {
    /// The worst times of a `task` that stabilizes. On a large one, spare threads take the first of the
    /// `units`, and each compiles the problem for itself.
    pub(super) fn worst_times(
        &mut self,
        task: &mut Task<'_>,
        units: &[TimeUnit],
    ) -> Result<Vec<(TimeUnit, Worst)>, Error> {
        let (problem, engine) = (task.problem, self.engine);
        // Work that is being counted must not depend on the threads.
        let may_share = problem.is_large() && problem.budget.spent() == 0;
        let threads = if may_share { problem.budget.threads() } else { 1 };
        let mut spare = threads.min(units.len()).saturating_sub(1);
        // A listing has work for every thread, and serves the units after it.
        for &unit in units.iter().take(if spare > 0 { units.len() - 1 } else { 0 }) {
            if engine == Engine::Bfs || !matches!(listed::turn(task, Query::Worst(unit)), Ok(None))
            {
                spare = 0;
            }
        }
        let (shared, own) = units.split_at(if spare > 0 { units.len() - 1 } else { 0 });
        let mut found = std::thread::scope(|scope| {
            let helpers = shared.chunks(shared.len().div_ceil(spare.max(1)).max(1)).map(|units| {
                std::thread::Builder::new().stack_size(Budget::STACK_BYTES).spawn_scoped(
                    scope,
                    move || {
                        let (mut portfolio, task) = (Self::new(engine), &mut Task::new(problem));
                        let times = units.iter().map(|&unit| portfolio.worst(task, unit));
                        Ok::<_, Error>((times.collect::<Result<Vec<_>, _>>()?, portfolio.answered))
                    },
                )
            });
            let helpers = helpers.flatten().collect_vec();
            let mut found: Vec<_> = own.iter().map(|&unit| self.worst(task, unit)).try_collect()?;
            for helper in helpers {
                let (times, used) =
                    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                found.extend(times);
                self.answered.extend(used);
            }
            Ok::<_, Error>(found)
        })?;
        // The others may have held the memory that one lacked, or a thread was refused.
        found.retain(|(_, worst)| {
            spare == 0 || !matches!(worst, Worst::Undecided(Limit::Memory { .. }))
        });
        for &unit in units {
            if found.iter().all(|(own, _)| *own != unit) {
                found.push(self.worst(task, unit)?);
            }
        }
        Ok(found)
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<(TimeUnit, Worst), Error> {
        let solvers = self.serving(&task.problem, Query::Worst(unit))?;
        let ask = |solver: &mut dyn Solver, task: &mut Task<'_>| solver.worst(task, unit);
        let (_, worst) = self.choose(&solvers, task, Query::Worst(unit), ask)?;
        Ok((unit, worst.unwrap_or_else(Worst::Undecided)))
    }

    /// The answer from each assignment of the constants by itself, where that pays.
    pub(super) fn apart(
        &mut self,
        problem: Problem<'_>,
        units: &[TimeUnit],
    ) -> Result<Option<Timed>, Error> {
        if problem.protocol.open_constants().is_empty() {
            return Ok(None);
        }
        self.serving(&problem, units.first().map_or(Query::Verdict, |&unit| Query::Worst(unit)))?;
        let (engine, used) = (self.engine, Mutex::new(BTreeSet::new()));
        let solve = |part: Problem<'_>, units: &[TimeUnit]| {
            let mut portfolio = Self::new(engine);
            let found = match units {
                [] => portfolio
                    .verdict(&mut Task::new(part), Query::Verdict)
                    .map(|finding| (finding, Vec::new())),
                _ => portfolio.time_whole(part, units),
            };
            used.lock().into_iter().for_each(|mut used| used.extend(portfolio.used()));
            found
        };
        let found = solve_apart(problem, units, &solve);
        self.answered.extend(used.into_inner().into_iter().flatten());
        found.or_else(|error| Ok(Some((Finding::stopped(engine, error.into_limit()?), Vec::new()))))
    }
}
