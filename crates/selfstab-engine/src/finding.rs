//! What the solvers have found of one problem.

use std::cell::Cell;

use num_bigint::BigUint;
use selfstab_base::{Error, Fail, Limit};
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Bounds, Shift, Signs, TimeUnit, Verdict, Worst};

use crate::analysis::REPLAY_EFFORT;
use crate::{Census, Engine, Problem};

/// A verdict and, if it stabilizes, the worst time in each unit that was asked for.
pub(crate) type Timed = (Finding, Vec<(TimeUnit, Worst)>);

/// A verdict, and how it was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The solver that gave it, or was trying to.
    pub engine: &'static str,
    /// What it rests on, unless it is undecided.
    pub basis: Option<Basis>,
    /// The symmetry that was proved and used.
    pub shift: Option<Shift>,
    /// How many automorphisms were proved and used, if there are any but the identity.
    pub automorphisms: Option<BigUint>,
    /// The verdict.
    pub verdict: Verdict,
    /// The counts of states, if the protocol was compiled.
    pub census: Option<Census>,
    /// For unbounded variables: bounds that no run passes, if all that runs reach is known. The census is then that
    /// of a truncation, so it tells only of what they reach.
    pub bounds: Option<Bounds>,
    /// For a randomized protocol: whether it stabilizes whatever the coins do, if that is known.
    pub surely: Option<bool>,
}

impl Finding {
    /// The signs that its verdict may mean less than it seems to, if the protocol was compiled.
    pub fn signs(&self) -> Option<Signs> {
        let signs = Signs::from(self.census.clone()?);
        Some(match self.bounds {
            None => signs,
            Some(_) => Signs { has_illegal_state: true, legal_runs_can_end: None, ..signs },
        })
    }

    /// That of a search which `limit` kept from starting.
    pub fn stopped(engine: Engine, limit: Limit) -> Self {
        let verdict = Verdict::Undecided(limit);
        Self {
            engine: engine.name(),
            basis: None,
            shift: None,
            automorphisms: None,
            verdict,
            census: None,
            bounds: None,
            surely: None,
        }
    }
}

/// Confirms the runs of an answer, which was found on other rules, on those of `problem`.
pub(crate) fn replay(problem: Problem<'_>, (finding, times): &Timed) -> Result<(), Error> {
    let Problem { protocol, demon, notion, budget, .. } = problem;
    let (effort, budget) = (Cell::new(REPLAY_EFFORT), &budget.overtime(None));
    let replay = Replay { protocol, demon, budget, notion, effort: Some(&effort) };
    if let Verdict::Fails(found) = &finding.verdict {
        replay.counterexample(found)?;
    }
    for (unit, worst) in times {
        if matches!(worst, Worst::Attained { count, run } if replay.time(run, *unit)? != *count) {
            return Err(Error::defect(
                "a worst run takes another time on the rules as they are written",
            ));
        }
    }
    Ok(())
}
