//! The searches that decide the claims. No other file of the tests calls an engine for a verdict.

use selfstab_base::claims::Objection;
use selfstab_base::{Budget, Error, Fail};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_state::{Demon, Protocol, TimeUnit, Verdict, Worst};

use crate::window::{self, Window};
use crate::{Ring, witness};

/// The verdict of a search of every state.
pub(super) fn exhaustive(ring: Ring, k: i64, budget: &Budget) -> Result<Verdict, Error> {
    let protocol = ring.protocol(k as u64)?;
    Ok(Portfolio::new(Engine::Explicit)
        .decide(Problem::new(&protocol, ring.demon, budget))?
        .verdict)
}

/// The worst number of moves of a protocol that is known to stabilize under the central demon.
pub(super) fn worst_moves(protocol: &Protocol, budget: &Budget) -> Result<i64, Error> {
    let problem = Problem::new(protocol, Demon::Central, budget);
    let (finding, times) = Portfolio::new(Engine::Explicit).time(problem, &[TimeUnit::Moves])?;
    match (objection_to(finding.verdict)?, times.first()) {
        (None, Some((_, Worst::Attained { count, .. }))) => Ok(*count as i64),
        (None, Some((_, Worst::Undecided(limit)))) => Err((*limit).into()),
        _ => Err(Error::defect("the window and explicit engines disagree")),
    }
}

/// A construction can only show failure, so where there is none a search decides.
pub(super) fn fails(ring: Ring, k: i64, budget: &Budget) -> Result<bool, Error> {
    Ok(match witness::constructed_cycle(ring, k as u64, budget) {
        Some(_) => true,
        None if window::covers(&ring.into(), k as u64) => {
            Window::new(ring, budget)?.without_bounds().decide(k as u64)?.counterexample.is_some()
        }
        None => objection_to(exhaustive(ring, k, budget)?)?.is_some(),
    })
}

/// The least k above l from which every larger k stabilizes, found without any bound on it.
pub(super) fn stable_from(ring: Ring, budget: &Budget) -> Result<i64, Error> {
    Ok(Window::new(ring, budget)?.without_bounds().stable_from()? as i64)
}

/// What a verdict has against the claim that its instance stabilizes.
pub(super) fn objection_to(verdict: Verdict) -> Objection {
    match verdict {
        Verdict::Stabilizes => Ok(None),
        Verdict::Fails(found) => {
            Ok(Some(format!("a {} violation at {:?}", found.violation, found.trace.states[0])))
        }
        Verdict::Undecided(limit) => Err(limit.into()),
    }
}
