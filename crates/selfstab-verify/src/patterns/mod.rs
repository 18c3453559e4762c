//! Checks that no pattern reaches the range that a cycle of Algorithm 3 would give it.
//!
//! This follows `docs/methods/patterns.md`, and trusts its lemmas. The certificate supplies only a
//! potential, which cannot make a false claim pass: the stretches are listed here, and every
//! branch is followed here, in whole numbers.

mod branches;
mod stretches;
mod tree;

use selfstab_base::{Budget, Limit};
use serde::{Deserialize, Serialize};

use self::branches::BranchWalk;
use self::stretches::{Line, Piece};
use self::tree::Tree;
use crate::error::ensure;
use crate::window::ReportRing;
use crate::{Ranks, VerifyError};

/// A potential counts distance in parts this fine.
const UNIT: i64 = 256;
/// The most machines for which stretches are listed without coarsening.
const MAX_EXACT: usize = 48;
/// The most splits to which a coarsened list is exact.
const MAX_SPLITS: usize = 4;

/// The evidence that no window from `floor` up has a cycle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patterns {
    /// The lowest of those windows.
    pub floor: usize,
    /// Whether probes coast after their last hop.
    pub coasts: bool,
    /// If the list is coarsened, how many splits deep its clusters are exact.
    pub splits: Option<usize>,
    /// By slot, from 1.
    pub weights: Vec<i32>,
    /// What the search needs, unless the weights are enough.
    pub search: Option<Guide>,
}

/// The rest of a potential, under which the search runs out of branches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guide {
    /// By the distance between two stops, from 0.
    pub charges: Vec<i32>,
    /// How many nodes the tree has.
    pub nodes: usize,
    /// Each node before its children: a leaf's value, which is positive, or else 0.
    pub tree: Ranks,
    /// The search is promised to end within this many branches.
    pub branches: usize,
}

/// Confirms that `ring` has no cycle in any window from `evidence.floor` up.
pub(crate) fn check(
    ring: ReportRing,
    evidence: &Patterns,
    budget: &Budget,
) -> Result<(), VerifyError> {
    ensure(ring.keeps == 1 && ring.n >= 3, || {
        "patterns prove nothing here: they are for Algorithm 3 with n >= 3".to_owned()
    })?;
    if evidence.splits.map_or(ring.n > MAX_EXACT, |splits| splits > MAX_SPLITS) {
        return Err(Limit::Size("patterns need n up to 48, or a list of at most 4 splits").into());
    }
    let line = Line::new(ring, evidence.coasts);
    let (given, slots) = (evidence.weights.len(), line.first_slot());
    ensure(given == slots, || format!("there are {given} weights for {slots} slots"))?;
    let weights: Vec<i64> = [0].iter().chain(&evidence.weights).map(|&it| it.into()).collect();
    let stretches = line.stretches(evidence.splits, budget)?;
    // A higher floor only asks more of a pattern.
    let range = line.range_at(evidence.floor.min(u32::MAX as usize));
    let Some(guide) = &evidence.search else {
        return weight_bound(&stretches, &weights, range);
    };
    let charges: Vec<i64> = guide.charges.iter().chain(&[0]).map(|&it| it.into()).collect();
    ensure(charges.windows(2).all(|pair| (0..=UNIT).contains(&(pair[0] - pair[1]))), || {
        format!("the charges must fall to 0, by 0 to {UNIT} at a time")
    })?;
    let tree = Tree::read(&guide.tree, guide.nodes, slots, budget)?;
    BranchWalk::new(&stretches, weights, charges, tree, range).run(guide.branches, budget)
}

/// Confirms that the weights alone keep the mean range below `range`.
fn weight_bound(stretches: &[Piece], weights: &[i64], range: i64) -> Result<(), VerifyError> {
    let first_slot = weights.len() - 1;
    stretches.iter().try_for_each(|stretch| {
        let excesses = (1..=first_slot).map(|slot| stretch.excess(slot, weights).max(0));
        let allowed = (weights[first_slot] + excesses.sum::<i64>()).div_euclid(UNIT);
        ensure(allowed < range, || {
            format!("the weights allow a range of {allowed}, and a cycle needs only {range}")
        })
    })
}
