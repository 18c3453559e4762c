//! Shares the work for one floor between improving the potential and searching with it.
//!
//! A larger tree makes the search smaller, and steeply so. So the tree grows in stages, and after
//! each a search is tried, which is given up once it would cost more than further growth.

use selfstab_base::{Budget, Limit};

use super::potential::Potential;
use super::schedule::schedule;
use super::search::PatternSearch;
use super::steps::WeighedStretches;
use super::stretch::{self, Line, List, Part};
use super::{BestProof, PatternProof, weights};
use crate::GapRing;
use crate::window::gaps::GapCycle;

/// Rounds of descent for the weights, for each slot.
const FITTING_PER_SLOT: usize = 20;
/// A search that is still alive after this many stretches for each machine is given up.
const DEPTH_PER_MACHINE: usize = 4;
/// Rounds of splitting between two searches.
const SPLITS_PER_STAGE: usize = 3;
/// How wide a search may be, once it is deep, before the tree is grown instead.
const LATE_BRANCHES_PER_NODE: usize = 8;
/// How many of its branches are tried as cycles each time.
const SAMPLES: usize = 200;
/// A [brief](Effort::Brief) try ends at a tree of this many nodes.
const BRIEF_NODES: usize = 4000;

/// How long to go on, with neither a proof nor a cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// There is a better line to try.
    Brief,
    Full,
}

/// How a search ends.
enum Ending {
    /// It ran out of branches, after this many.
    Empty(usize),
    Cycle(GapCycle),
    /// Its branches live on, and none that was tried is a cycle.
    Alive,
    TooWide,
}

pub(super) struct Prover {
    ring: GapRing,
    line: Line,
    budget: Budget,
    list: List,
    steps: WeighedStretches,
    potential: Potential,
}

impl Prover {
    /// Lists the stretches and fits the weights, whose bound goes on `record`.
    pub fn new(
        ring: &GapRing,
        line: Line,
        record: &mut BestProof,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let list = stretch::list(line, None, budget)?;
        let rounds = FITTING_PER_SLOT * line.first_slot();
        let weights = weights::fit(line, &list.stretches, rounds, budget)?;
        let range = weights::bound(&list.stretches, &weights);
        record.offer_weights(line, None, &weights, range);
        let steps = WeighedStretches::new(line, &list.stretches, weights, budget)?;
        let mut potential = Potential::new(line.first_slot(), range, budget)?;
        potential.survey(&steps, budget)?;
        Ok(Self { ring: ring.clone(), line, budget: budget.clone(), list, steps, potential })
    }

    /// Looks for a cycle at `floor` with gaps below `k`. Any proof on the way goes on `record`.
    pub fn decide(
        &mut self,
        floor: u64,
        k: u64,
        effort: Effort,
        record: &mut BestProof,
    ) -> Result<Option<GapCycle>, Limit> {
        // Every best cycle that is known repeats a single stretch.
        for stretch in &self.list.stretches {
            self.budget.poll()?;
            if let Some(cycle) = self.cycle(&[stretch], floor, k) {
                return Ok(Some(cycle));
            }
        }
        self.grow_and_search(floor, k, effort, record)
    }

    /// As [`decide`](Self::decide), without the shortcut of trying single stretches first.
    pub fn grow_and_search(
        &mut self,
        floor: u64,
        k: u64,
        effort: Effort,
        record: &mut BestProof,
    ) -> Result<Option<GapCycle>, Limit> {
        let is_too_large = |nodes| effort == Effort::Brief && nodes > BRIEF_NODES;
        while !record.covers(floor) && !is_too_large(self.potential.tree.len()) {
            let has_grown = self.grow()?;
            let bounded =
                self.line.floor_for(self.potential.survey(&self.steps, &self.budget)? + 1);
            record.offer(bounded, || self.proof(bounded, self.potential.tree.len()));
            if record.covers(floor) {
                break;
            }
            self.potential.iterate(&self.budget)?;
            match self.search(floor, k, has_grown)? {
                Ending::Empty(branches) => record.offer(floor, || self.proof(floor, branches)),
                Ending::Cycle(cycle) => return Ok(Some(cycle)),
                Ending::Alive => break,
                Ending::TooWide => {}
            }
        }
        Ok(None)
    }

    /// One stage of the tree's growth. Returns false if no leaf was worth splitting.
    fn grow(&mut self) -> Result<bool, Limit> {
        let mut has_grown = false;
        for _ in 0..SPLITS_PER_STAGE {
            has_grown |= self.potential.split(&self.steps, &self.budget)?;
            self.potential.iterate(&self.budget)?;
        }
        Ok(has_grown)
    }

    /// Searches with the present potential; to any width, unless that can still be improved.
    fn search(&self, floor: u64, k: u64, can_improve: bool) -> Result<Ending, Limit> {
        let (tree, n) = (&self.potential.tree, self.ring.n);
        let range = self.line.range_at(floor).max(0) as u16;
        let mut search = PatternSearch::new(&self.steps, tree, range, &self.budget)?;
        for depth in 1..=DEPTH_PER_MACHINE * n {
            // Layers swell until the branches' own probes begin to stop, about n/2 stretches on.
            let per_node = if 3 * depth <= n { 1 } else { LATE_BRANCHES_PER_NODE };
            let most = if can_improve { per_node * (tree.len() + 1000) } else { usize::MAX };
            if !search.deepen(most, &self.budget)? {
                return Ok(Ending::TooWide);
            }
            if search.branches() == 0 {
                return Ok(Ending::Empty(search.visited()));
            }
            if depth % n == 0 {
                for branch in (0..search.branches()).step_by(search.branches().div_ceil(SAMPLES)) {
                    self.budget.poll()?;
                    if let Some(cycle) = self.repeat_part(&search.stretches_of(branch), floor, k) {
                        return Ok(Ending::Cycle(cycle));
                    }
                }
            }
        }
        Ok(Ending::Alive)
    }

    /// A cycle that repeats some of the stretches with these numbers, as few as possible.
    fn repeat_part(&self, numbers: &[usize], floor: u64, k: u64) -> Option<GapCycle> {
        let stretches: Vec<&Part> = numbers.iter().map(|&it| &self.list.stretches[it]).collect();
        let mut parts = (1..=stretches.len()).flat_map(|length| stretches.windows(length));
        parts.find_map(|part| self.cycle(part, floor, k))
    }

    fn cycle(&self, pattern: &[&Part], floor: u64, k: u64) -> Option<GapCycle> {
        let reaches =
            |first| stretch::range(self.line, pattern, first) >= self.line.range_at(floor);
        let cycle =
            (0..pattern.len()).all(reaches).then(|| schedule(&self.ring, pattern, floor))?;
        cycle.filter(|cycle| u64::from(cycle.widest) < k)
    }

    fn proof(&self, floor: u64, branches: usize) -> PatternProof {
        PatternProof {
            floor,
            coasts: self.line.coasts(),
            splits: None,
            weights: self.steps.weights[1..].to_vec(),
            charges: self.steps.charges.clone(),
            tree: self.potential.tree.preorder(),
            branches,
        }
    }
}
