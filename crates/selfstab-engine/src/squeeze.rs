//! The worst rounds without a search of the states: a [bound](crate::model::settling), and a run that attains it.

use selfstab_base::Error;
use selfstab_state::{Scheduler, TimeUnit, Worst};

use crate::model::settling;
use crate::{Task, runs};

/// The worst time of a `task` that stabilizes, if `unit` counts rounds and a brief search finds such a run.
pub(crate) fn rounds(task: &mut Task<'_>, unit: TimeUnit) -> Result<Option<Worst>, Error> {
    let problem = task.problem;
    let (protocol, demon, notion) = (problem.protocol, problem.demon, problem.notion);
    let counts_rounds =
        unit == TimeUnit::Rounds || unit == TimeUnit::Steps && Scheduler::of(demon).all_move;
    let applies = counts_rounds
        && problem.is_large()
        && settling::SUPPORTS.admit_under(protocol, demon, notion).is_ok();
    if !applies {
        return Ok(None);
    }
    let bound = task.model()?.settling_rounds()?;
    let Some(count) = bound else { return Ok(None) };
    let work = problem.thresholds.witness_effort * protocol.machines().len() as u64;
    let run = runs::attain(problem, unit, count, work)?;
    Ok(run.map(|run| {
        if problem.wants_runs { Worst::Attained { count, run } } else { Worst::Counted(count) }
    }))
}
