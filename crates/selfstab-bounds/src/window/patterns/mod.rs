//! The windows of Algorithm 3 and its variants, decided by patterns of stretches.
//!
//! A cycle in the window at M gives a repeating pattern in which every probe travels at least
//! M + l − n. The converse nearly holds. So this module either proves that no pattern reaches that
//! range, which settles every higher window too, or turns one into a cycle, or cannot tell.
//! `docs/methods/patterns.md` has the proofs.
//!
//! Invariant: every ceiling that it gives comes with a [`PatternProof`], which `selfstab-verify` can check.

mod potential;
mod prover;
mod schedule;
mod search;
mod steps;
mod stretch;
#[cfg(test)]
mod tests;
mod tree;
mod weights;

use selfstab_base::{Budget, Limit};

use self::prover::{Effort, Prover};
use self::stretch::Line;
use self::tree::MAX_SLOT;
use super::gaps::GapCycle;
use crate::GapRing;

pub use self::weights::UNIT;

/// The most machines for which patterns are searched.
pub const MAX_SEARCHED: usize = 40;
/// The most machines for which weights are fitted.
const MAX_FITTED: usize = 200;
/// The widest cluster of a variant for which stretches are listed.
const MAX_VARIANT_SPAN: u64 = 80;
/// Up to this l, to let probes coast costs less than to try without it first.
const CHEAP_COASTING: u64 = 8;

/// The evidence that no window from some floor up has a cycle: a potential under which the search
/// for a pattern runs out of branches. Its numbers are in parts of [`UNIT`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternProof {
    /// The lowest of those windows.
    pub floor: u64,
    /// Whether probes coast after their last hop.
    pub coasts: bool,
    /// How many splits deep the clusters are exact, if the list is coarsened.
    pub splits: Option<usize>,
    /// By slot, from 1.
    pub weights: Vec<i32>,
    /// By the distance between two stops, from 0.
    pub charges: Vec<i32>,
    /// Each node before its children: a leaf's value, or `None`. It is empty where the weights
    /// are enough.
    pub tree: Vec<Option<i32>>,
    /// How many branches the search had.
    pub branches: usize,
}

/// The best proof so far.
#[derive(Default)]
struct BestProof(Option<PatternProof>);

impl BestProof {
    fn covers(&self, floor: u64) -> bool {
        self.0.as_ref().is_some_and(|proof| proof.floor <= floor)
    }

    /// Keeps the proof for `floor`, which is only made if it is the best.
    fn offer(&mut self, floor: u64, proof: impl FnOnce() -> PatternProof) {
        if !self.covers(floor) {
            self.0 = Some(proof());
        }
    }

    fn offer_weights(&mut self, line: Line, splits: Option<usize>, weights: &[i32], range: i32) {
        let (floor, coasts) = (line.floor_for(range + 1), line.coasts());
        let (weights, charges, tree) = (weights[1..].to_vec(), Vec::new(), Vec::new());
        self.offer(floor, || PatternProof {
            floor,
            coasts,
            splits,
            weights,
            charges,
            tree,
            branches: 0,
        });
    }
}

/// What patterns have shown about one ring, and the means to show more.
pub(super) struct Patterns {
    ring: GapRing,
    budget: Budget,
    record: BestProof,
    is_fitted: bool,
    /// For as many of [`lines`] as have been needed.
    provers: Vec<Prover>,
}

impl Patterns {
    /// Prepares the search, which does no work yet; `None` for a ring that has no patterns.
    pub fn new(ring: &GapRing, budget: &Budget) -> Option<Self> {
        let is_listed =
            ring.n <= MAX_SEARCHED && ring.keeps * (ring.n as u64 - 2) <= MAX_VARIANT_SPAN;
        (ring.n >= 3 && ring.keeps > 0 && (is_listed || ring.algorithm.is_some())).then(|| Self {
            ring: ring.clone(),
            budget: budget.clone(),
            record: BestProof::default(),
            is_fitted: false,
            provers: Vec::new(),
        })
    }

    /// The proof for the lowest floor so far.
    pub fn proof(&self) -> Option<&PatternProof> {
        self.record.0.as_ref()
    }

    /// Looks for a cycle at `floor` with gaps below `k`, or for a [proof](Self::proof) that covers
    /// `floor`. It may find neither.
    pub fn find_cycle(&mut self, floor: u64, k: u64) -> Result<Option<GapCycle>, Limit> {
        if self.ring.n > MAX_SEARCHED {
            return self.fit_weights(floor).map(|()| None);
        }
        for (index, (line, effort)) in lines(&self.ring).into_iter().enumerate() {
            if self.record.covers(floor) {
                break;
            }
            if index == self.provers.len() {
                self.provers.push(Prover::new(&self.ring, line, &mut self.record, &self.budget)?);
            }
            if let Some(cycle) = self.provers[index].decide(floor, k, effort, &mut self.record)? {
                return Ok(Some(cycle));
            }
        }
        Ok(None)
    }

    /// Bounds a ring that is too long to search, by weights alone on a coarsened list. A short fit
    /// comes first, so that a limit still leaves a bound.
    fn fit_weights(&mut self, floor: u64) -> Result<(), Limit> {
        // Unlike the walks, weights know that the last l − 1 hops are empty. Unless that counts for
        // much, or the ring is short, they take far longer to give less.
        let may_beat_walks = self.ring.n as u64 <= 10 * self.ring.l + 30;
        if self.is_fitted || self.ring.n > MAX_FITTED || !may_beat_walks {
            return Ok(());
        }
        let (line, splits) =
            (Line::new(&self.ring, false), Some(if self.ring.n > 60 { 1 } else { 2 }));
        let list = stretch::list(line, splits, &self.budget)?;
        for rounds in [300, 3000] {
            let weights = weights::fit(line, &list.stretches, rounds, &self.budget)?;
            let range = weights::bound(&list.stretches, &weights);
            self.record.offer_weights(line, splits, &weights, range);
            if self.record.covers(floor) {
                return Ok(());
            }
        }
        self.is_fitted = true;
        Ok(())
    }
}

/// The lines to search, in turn. For l ≤ 2 a probe always coasts the whole way, which tells nothing.
/// Coasting is proved for Algorithm 3's machine 0 only.
fn lines(ring: &GapRing) -> Vec<(Line, Effort)> {
    let (plain, coasting) = (Line::new(ring, false), Line::new(ring, true));
    if ring.l <= 2 || ring.algorithm.is_none() || coasting.first_slot() > MAX_SLOT {
        vec![(plain, Effort::Full)]
    } else if ring.l <= CHEAP_COASTING {
        vec![(coasting, Effort::Full)]
    } else {
        vec![(plain, Effort::Brief), (coasting, Effort::Full)]
    }
}
