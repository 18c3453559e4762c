//! Produces the evidence that windows have no cycle: a lemma, ranks for small ones, or patterns.

use selfstab_base::{Budget, Error, Limit};
use selfstab_bounds::window::{self, PatternProof};
use selfstab_bounds::{GapRing, Walks};
use selfstab_verify::ranking::Space;
use selfstab_verify::window::{Frame, ReportRing, Window};
use selfstab_verify::{Guide, Lemma, Patterns, Ranks, Tier, WindowRanks};

use super::longest;
use super::rankings::failure;

/// Ranks trust fewer lemmas than patterns do, so they serve up to this many states in all.
const FEW_STATES: usize = 1 << 20;

/// The evidence for the last of some windows, as far down as none has a cycle.
pub(super) struct Cleared {
    /// How many windows come before those.
    pub left: usize,
    /// The ranks of those below the floor of `patterns`, by rising floor.
    pub windows: Vec<WindowRanks>,
    pub patterns: Option<Patterns>,
}

/// A lemma by which every k from `k` on stabilizes, if there is one. The tiers of the walks are
/// fitted again, which gives the same ones as the first time.
pub(super) fn lemma(
    ring: ReportRing,
    gaps: Option<&GapRing>,
    k: i64,
    budget: &Budget,
) -> Result<Option<Lemma>, Limit> {
    let by_formula = Lemma::applying(ring, k, budget);
    let walks = gaps.and_then(GapRing::report).and_then(Walks::new);
    let Some(mut walks) = walks.filter(|walks| by_formula.is_none() && walks.may_reach(k as u64))
    else {
        return Ok(by_formula);
    };
    walks.lower_to(k as u64, budget)?;
    let stored =
        |selfstab_bounds::Tier { threshold, weight, budgets }| Tier { threshold, weight, budgets };
    let tiers = walks.best().filter(|&(least, _)| least <= k as u64).map(|(_, tiers)| tiers);
    Ok(tiers.map(|tiers| Lemma::Walks { tiers: tiers.iter().cloned().map(stored).collect() }))
}

/// Clears `frames` from the top. The checker knows the rules as `ring`, and the solvers as `gaps`.
/// A proof that is `known` saves a search, if it goes low enough.
pub(super) fn clear(
    ring: ReportRing,
    gaps: Option<GapRing>,
    known: Option<&PatternProof>,
    frames: &[Frame],
    budget: &Budget,
) -> Result<Cleared, Error> {
    ring.ensure_small()?;
    let states = |frames: &[Frame]| -> Result<usize, Limit> {
        frames.iter().map(|&frame| Ok(Window::new(ring, frame, budget)?.size())).sum()
    };
    let patterns = match gaps {
        Some(gaps) if !states(frames).is_ok_and(|states| states <= FEW_STATES) => {
            let mut search = window::Window::new(gaps.under_covering_demon(), budget)?;
            let floor = frames[0].floor as u64;
            let proof = match known.filter(|proof| proof.floor <= floor) {
                None => search.prove(floor)?,
                known => known,
            };
            proof.map(|it| stored(it, budget)).transpose()?
        }
        _ => None,
    };
    let is_left = |frame: &Frame| patterns.as_ref().is_none_or(|it| frame.floor < it.floor);
    let frames = &frames[..frames.partition_point(is_left)];
    // A window that is too large is refused before any is ranked.
    states(frames)?;
    let mut windows = Vec::new();
    for &frame in frames.iter().rev() {
        let budget = budget.about(&format!("window at floor {}", frame.floor));
        let ranks = longest::ranks(&Window::new(ring, frame, &budget)?, &budget);
        let Some(ranks) = ranks.map_err(failure)? else { break };
        windows.push(WindowRanks { floor: frame.floor, ranks });
    }
    windows.reverse();
    Ok(Cleared { left: frames.len() - windows.len(), windows, patterns })
}

fn stored(proof: &PatternProof, budget: &Budget) -> Result<Patterns, Limit> {
    let PatternProof { floor, coasts, splits, weights, charges, tree, branches } = proof.clone();
    // Only differences of a potential matter, so its least value can be 1.
    let search = tree.iter().flatten().min().map(|least| {
        let nodes = tree.iter().map(|node| node.map_or(0, |value| value.abs_diff(*least) + 1));
        let packed = Ranks::packed(&nodes.collect::<Vec<_>>(), budget)?;
        // The checker may hold a branch for a while before it meets one that covers it.
        Ok(Guide { charges, nodes: tree.len(), tree: packed, branches: 2 * branches })
    });
    Ok(Patterns { floor: floor as usize, coasts, splits, weights, search: search.transpose()? })
}
