//! Looks for an uneven pattern that holds more than halving does.
//!
//! A candidate is a width and, for each node of the tree, how far its split is off the middle.
//! The search is threshold accepting with a fixed seed and a fixed number of trials, so that it
//! gives the same pattern on every machine. It proves nothing: its result is replayed.

use std::cmp::{Reverse, max_by_key};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limit};
use selfstab_state::Demon;

use super::pattern::Pattern;
use crate::Ring;

/// For each round, how many of the best widths stay in, and the trials for each of them and
/// each machine.
const ROUNDS: [(usize, usize); 2] = [(32, 20), (6, 120)];

/// A trial takes time in proportion to n, so rings longer than this get fewer.
const FULL_EFFORT_UP_TO: usize = 200;

#[derive(Clone)]
struct Candidate {
    width: i64,
    /// By node. Nodes past its end split in the middle.
    skews: Vec<i64>,
    capacity: i64,
}

impl Candidate {
    fn pattern(&self, ring: Ring) -> Pattern {
        let skew = |node: usize| self.skews.get(node).copied().unwrap_or(0);
        Pattern::tree(self.width, ring.l as i64, &|node, rest| rest / 2 + skew(node))
    }
}

/// The pattern of the greatest capacity that the search finds for a ring of Algorithm 3.
pub(super) fn best_pattern(ring: Ring, budget: &Budget) -> Result<Pattern, Limit> {
    let central = search(Ring { demon: Demon::Central, ..ring }, budget)?;
    if ring.demon != Demon::Distributed {
        return Ok(central);
    }
    // Either search can miss, and the stronger demon must never come out with the smaller k.
    Ok(max_by_key(central, search(ring, budget)?, |pattern| pattern.capacity(ring)))
}

fn search(ring: Ring, budget: &Budget) -> Result<Pattern, Limit> {
    let nodes = (4 * ring.n / ring.l as usize + 4).next_power_of_two();
    let even = |width| Candidate {
        width,
        skews: vec![0; nodes],
        capacity: Pattern::halving(width, ring.l as i64).capacity(ring),
    };
    let mut candidates: Vec<Candidate> = (0..ring.n as i64 - 1).map(even).collect();
    let best_first = |it: &Candidate| (Reverse(it.capacity), it.width);
    let scale = ring.n.min(FULL_EFFORT_UP_TO * FULL_EFFORT_UP_TO / ring.n);
    let total = ROUNDS.iter().map(|&(kept, _)| kept.min(candidates.len()) as u64).sum();
    let (mut random, mut done) = (ChaCha8Rng::seed_from_u64(1993), 0);
    for (kept, trials) in ROUNDS {
        candidates.sort_by_key(best_first);
        candidates.truncate(kept);
        for candidate in &mut candidates {
            budget.progress("searching merge patterns", done, Some(total))?;
            improve(candidate, ring, trials * scale, &mut random, budget)?;
            done += 1;
        }
    }
    candidates.sort_by_key(best_first);
    Ok(candidates[0].pattern(ring))
}

/// Moves one split at a time, accepting small losses early on, and keeps the best tree seen.
fn improve(
    best: &mut Candidate,
    ring: Ring,
    trials: usize,
    random: &mut ChaCha8Rng,
    budget: &Budget,
) -> Result<(), Limit> {
    let reach = ring.l as i64 + 2;
    let mut current = best.clone();
    let mut pattern = current.pattern(ring);
    // A tree of one gap, or of none, has no split to move.
    if best.width <= ring.l as i64 {
        return Ok(());
    }
    for trial in 0..trials {
        if trial % 256 == 0 {
            budget.poll()?;
        }
        let position = random.random_range(0..pattern.nodes().len() as u32);
        let node = pattern.nodes().nth(position as usize);
        let Some(node) = node.filter(|&node| node < current.skews.len()) else { continue };
        let old = current.skews[node];
        current.skews[node] = match random.random_range(-3..=3) {
            0 => 0,
            step @ -2..=2 => (old + step).clamp(-reach, reach),
            step => (old + step / 3).clamp(-reach, reach),
        };
        let changed = current.pattern(ring);
        let capacity = changed.capacity(ring);
        let tolerance = i64::from(2 * trial < trials && random.random_ratio(1, 4));
        if capacity + tolerance < current.capacity {
            current.skews[node] = old;
            continue;
        }
        (pattern, current.capacity) = (changed, capacity);
        if capacity > best.capacity {
            best.clone_from(&current);
        }
    }
    Ok(())
}
