//! Illegal cycles of Algorithms 2 and 3 that are constructed, not searched for.
//!
//! A merge [`pattern`] says which values each machine takes, and a [`schedule`] when. Every cycle
//! is replayed on the rules before it is returned, so a flaw here can lose a cycle and cannot
//! invent one. That no construction reaches some k says nothing about that k.

mod pattern;
mod schedule;
mod search;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use selfstab_base::{Budget, Limit};
use selfstab_state::replay::{Replay, ReplayError};
use selfstab_state::{Counterexample, Demon, Violation};

use self::pattern::Pattern;
use self::schedule::Schedule;
use crate::{Algorithm, Ring};

/// The greatest n, and the greatest l, for which cycles are constructed.
pub const MAX_SIZE: u64 = 1000;

/// The refusal of any other algorithm.
pub const OTHER_RULES: &str =
    "cycles are constructed only for the rules and predicates of alg2 and alg3";

/// The refusal of the demon that lets no machine wait.
pub const SYNCHRONOUS: &str = "no cycles are constructed for the synchronous demon";

/// A failing k, with the cycle that shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The number of states.
    pub k: u64,
    /// A replayed cycle. Every machine moves on it, so it is also fair.
    pub cycle: Counterexample,
}

/// A replayed cycle for exactly this k > l, where a construction gives one within the budget.
pub fn constructed_cycle(ring: Ring, k: u64, budget: &Budget) -> Option<Counterexample> {
    check_size(ring).ok()?;
    if !is_constructible(ring) || k <= ring.l || k > most_held(ring) {
        return None;
    }
    for pattern in even_patterns(ring) {
        if let Some(cycle) = cycle_of(ring, k as i64, &pattern, budget).ok()? {
            return Some(cycle);
        }
    }
    cycle_of(ring, k as i64, &best_pattern(ring, budget).ok()?, budget).ok()?
}

/// The largest k > l that a construction shows to fail, if there is one.
pub fn largest(ring: Ring, budget: &Budget) -> Result<Option<Witness>, Limit> {
    check_size(ring)?;
    if !is_constructible(ring) {
        return Ok(None);
    }
    let best = best_pattern(ring, budget)?;
    for k in (ring.l as i64 + 1..=best.capacity(ring)).rev() {
        for pattern in even_patterns(ring).chain([best.clone()]) {
            if let Some(cycle) = cycle_of(ring, k, &pattern, budget)? {
                return Ok(Some(Witness { k: k as u64, cycle }));
            }
        }
    }
    Ok(None)
}

/// The k that fail on a ring of Algorithm 3 by the run lemma of `docs/methods/bounds.md`, applied
/// to the patterns of the constructions. The ranges rise and do not touch. Nothing is replayed.
pub fn covered(ring: Ring, budget: &Budget) -> Result<Vec<RangeInclusive<u64>>, Limit> {
    check_size(ring)?;
    let mut ranges = Vec::new();
    if is_constructible(ring) && ring.algorithm == Algorithm::Three {
        for pattern in even_patterns(ring).chain([best_pattern(ring, budget)?]) {
            budget.poll()?;
            ranges = merged(ranges.into_iter().chain(pattern.covered(ring)).collect());
        }
    }
    Ok(ranges.into_iter().map(|(low, high)| low as u64..=high as u64).collect())
}

fn merged(mut ranges: Vec<(i64, i64)>) -> Vec<(i64, i64)> {
    ranges.sort();
    ranges.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
        touches
    });
    ranges
}

fn check_size(ring: Ring) -> Result<(), Limit> {
    if ring.n as u64 > MAX_SIZE || ring.l > MAX_SIZE {
        return Err(Limit::Size("cycles are constructed for n and l up to 1000"));
    }
    Ok(())
}

/// Two machines have no illegal cycle for k > l, and the synchronous demon lets no machine wait.
fn is_constructible(ring: Ring) -> bool {
    ring.n >= 3
        && ring.l >= 1
        && matches!(ring.demon, Demon::Central | Demon::LocallyCentral | Demon::Distributed)
}

/// More than any pattern holds: a gap grows by at most one a level.
fn most_held(ring: Ring) -> u64 {
    let n = ring.n as u64;
    n * ring.l + n * n / 2
}

/// The patterns that need no search, those with short cycles first.
fn even_patterns(ring: Ring) -> impl Iterator<Item = Pattern> {
    let l = ring.l as i64;
    let widest = if ring.algorithm == Algorithm::Three { ring.n as i64 - 2 } else { 0 };
    let halving = (1..=widest).map(move |width| Pattern::halving(width, l));
    (1..=l).rev().map(Pattern::single).chain(halving)
}

fn best_pattern(ring: Ring, budget: &Budget) -> Result<Pattern, Limit> {
    match ring.algorithm {
        Algorithm::Two => Ok(Pattern::single(ring.l as i64)),
        Algorithm::Three => search::best_pattern(ring, budget),
    }
}

/// The replayed cycle of `pattern` with k states, if it has one.
fn cycle_of(
    ring: Ring,
    k: i64,
    pattern: &Pattern,
    budget: &Budget,
) -> Result<Option<Counterexample>, Limit> {
    let spare = pattern.capacity(ring) - k;
    if spare < 0 {
        return Ok(None);
    }
    // Each unit of drift given up costs one of capacity. Machine 0 cannot take every value, so
    // several drifts are tried, which move the values that machine 1 needs from it.
    let full_drift = if ring.algorithm == Algorithm::Three { ring.n as i64 - 2 } else { 0 };
    let least_drift = pattern.width().max(full_drift - spare);
    for drift in least_drift..=full_drift.min(least_drift + ring.l as i64) {
        budget.poll()?;
        let Some(schedule) = Schedule::new(ring, k, pattern, drift, budget)? else { continue };
        let _memory = budget.reserve(schedule.bytes())?;
        let protocol = ring.protocol(k as u64)?;
        let trace = schedule.trace(&protocol, k);
        let cycle = Counterexample { violation: Violation::Cycle, trace };
        let replay = Replay::new(&protocol, ring.demon, budget);
        match replay.counterexample(&cycle) {
            Ok(()) => return Ok(Some(cycle)),
            Err(ReplayError::Limit(limit)) => return Err(limit),
            // A schedule ignores that gaps wrap round, which matters when k is below the period.
            Err(_) => {}
        }
    }
    Ok(None)
}
