//! The window method: exact verdicts for Algorithms 2 and 3 and their variants, far past enumeration.
//!
//! An illegal cycle keeps the total of its `gaps` between a multiple of k, the *floor* of its
//! window, and l more. So k fails exactly when one of finitely many windows has a cycle. Each is
//! settled by the cheapest means that can: a lemma, a construction, a search of `patterns`, or the
//! `exact` search. `docs/methods/window.md` has the proofs.
//!
//! Invariant: no window above the ceiling has a cycle, and no cycle is shown before its replay.

mod exact;
mod gaps;
mod patterns;
#[cfg(test)]
mod tests;

use selfstab_base::{Budget, Error, Fail, FastMap, Limit};
use selfstab_engine::Decided;
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Counterexample, Demon};

use self::gaps::GapCycle;
use self::patterns::Patterns;
pub use self::patterns::{MAX_SEARCHED, PatternProof, UNIT};
use crate::theorems::by_formula;
use crate::{GapRing, Walks, witness};

/// The greatest n, l and c that the engine takes.
const MAX_SIZE: u64 = 1000;

/// Whether the window method applies.
pub fn covers(ring: &GapRing, k: u64) -> bool {
    matches!(ring.demon, Demon::Central | Demon::Distributed) && k > ring.l
}

/// Decides one ring for any k above l, and under any fairness: every machine moves on a cycle.
pub struct Window {
    ring: GapRing,
    budget: Budget,
    patterns: Option<Patterns>,
    /// What the search found for each k that has had one.
    searched: FastMap<u64, Option<GapCycle>>,
    /// No window with a higher floor has a cycle, by a formula.
    ceiling_by_formula: u64,
    walks: Option<Walks>,
    /// The largest k that has failed so far, or l.
    failed: u64,
}

impl Window {
    /// Prepares the search, which does no work yet.
    pub fn new(ring: impl Into<GapRing>, budget: &Budget) -> Result<Self, Limit> {
        let ring: GapRing = ring.into();
        if !covers(&ring, u64::MAX) {
            return Err(Limit::Size("the window engine needs the central or distributed demon"));
        }
        if ring.n < 2 || ring.l < 1 || ring.l.max(ring.keeps).max(ring.n as u64) > MAX_SIZE {
            return Err(Limit::Size("the window engine takes n from 2 and l from 1, up to 1000"));
        }
        let patterns = Patterns::new(&ring, budget);
        let bound = ring.report().and_then(by_formula);
        Ok(Self {
            ceiling_by_formula: bound.map_or_else(|| ring.box_bounds().sum(), |least| least - 1),
            walks: ring.report().and_then(Walks::new),
            failed: ring.l,
            ring,
            budget: budget.clone(),
            patterns,
            searched: FastMap::default(),
        })
    }

    /// Forgets every upper bound on k, so that one can be put to the test: each window that has a
    /// state is searched.
    #[must_use]
    pub fn without_bounds(self) -> Self {
        Self { ceiling_by_formula: self.ring.box_bounds().sum(), walks: None, ..self }
    }

    /// Whether the ring stabilizes with k states, which must be more than l.
    pub fn decide(&mut self, k: u64) -> Result<Decided, Error> {
        if !covers(&self.ring, k) {
            return Err(Error::unsupported("the window engine needs k > l"));
        }
        if self.walks.as_ref().is_some_and(|walks| walks.may_reach(k)) {
            self.by_walks(k)?;
        }
        let is_open = k <= self.ceiling() && !self.searched.contains_key(&k);
        let ring = self.ring.report().filter(|_| is_open);
        let (basis, counterexample) = if k > self.ceiling_by_lemma() {
            (Basis::Lemma, None)
        } else if let Some(cycle) =
            ring.and_then(|it| witness::constructed_cycle(it, k, &self.budget))
        {
            (Basis::Construction, Some(cycle))
        } else {
            (Basis::Search, self.searched_cycle(k)?)
        };
        if counterexample.is_some() {
            self.failed = self.failed.max(k);
        }
        Ok(Decided { basis, counterexample })
    }

    /// A k from which every larger one is proved to stabilize, by the work so far.
    pub fn proved_from(&self) -> u64 {
        self.highest_open() + 1
    }

    /// The least k above l from which every larger k stabilizes.
    pub fn stable_from(&mut self) -> Result<u64, Error> {
        self.by_walks(self.failed + 1)?;
        if let Some(ring) = self.ring.report().filter(|_| self.failed < self.highest_open()) {
            let largest = witness::largest(ring, &self.budget)?;
            self.failed = self.failed.max(largest.map_or(0, |it| it.k));
        }
        // One proof by patterns covers all higher windows, and lowers the ceiling as it goes.
        while self.failed < self.ceiling()
            && let Some(cycle) = self.by_patterns(self.failed + 1, self.failed + 1)?
        {
            self.failed += 1;
            self.replayed(&cycle, self.failed)?;
            self.searched.insert(self.failed, Some(cycle));
        }
        // Exact searches work from above, where they are quickest.
        while self.failed < self.highest_open() {
            let k = self.highest_open();
            if self.searched_cycle(k)?.is_some() {
                self.failed = k;
            }
        }
        if self.failed > self.highest_open() {
            return Err(Error::defect("a k that is proved to stabilize has a cycle"));
        }
        Ok(self.proved_from())
    }

    /// The proof by patterns with the lowest floor so far.
    pub fn proof(&self) -> Option<&PatternProof> {
        self.patterns.as_ref()?.proof()
    }

    /// Searches, to bring that floor down to `floor`, or as near as patterns can.
    pub fn prove(&mut self, floor: u64) -> Result<Option<&PatternProof>, Limit> {
        self.by_patterns(floor, floor)?;
        Ok(self.proof())
    }

    /// The largest k that is not yet shown to stabilize, or l.
    fn highest_open(&self) -> u64 {
        let is_open = |k: &u64| !matches!(self.searched.get(k), Some(None));
        (self.ring.l + 1..=self.ceiling()).rfind(is_open).unwrap_or(self.ring.l)
    }

    /// No window with a higher floor has a cycle.
    fn ceiling(&self) -> u64 {
        self.ceiling_by_lemma().min(self.proof().map_or(u64::MAX, |proof| proof.floor - 1))
    }

    fn ceiling_by_lemma(&self) -> u64 {
        let by_walks = self.walks.as_ref().and_then(Walks::best);
        self.ceiling_by_formula.min(by_walks.map_or(u64::MAX, |(least, _)| least - 1))
    }

    /// Fits the walks, to bring the ceiling below `k`, or as near as they can.
    fn by_walks(&mut self, k: u64) -> Result<(), Limit> {
        let is_open = k <= self.ceiling();
        let walks = self.walks.as_mut().filter(|_| is_open);
        walks.map_or(Ok(()), |walks| walks.lower_to(k, &self.budget))
    }

    fn searched_cycle(&mut self, k: u64) -> Result<Option<Counterexample>, Error> {
        if !self.searched.contains_key(&k) {
            let found = self.search(k)?;
            self.searched.insert(k, found);
        }
        self.searched[&k].as_ref().map(|cycle| self.replayed(cycle, k)).transpose()
    }

    /// Searches the window of every winding number.
    fn search(&mut self, k: u64) -> Result<Option<GapCycle>, Error> {
        let mut floor = k;
        while floor <= self.ceiling() {
            let mut found = self.by_patterns(floor, k)?;
            if found.is_none() && floor <= self.ceiling() {
                if self.patterns.is_some() && self.ring.n > MAX_SEARCHED {
                    return Err(Limit::Size(
                        "the window engine searches Algorithm 3 for n up to 40",
                    )
                    .into());
                }
                found = exact::find_cycle(&self.ring, floor, k, &self.budget)?;
            }
            if found.is_some() {
                return Ok(found);
            }
            floor += k;
        }
        Ok(None)
    }

    fn by_patterns(&mut self, floor: u64, k: u64) -> Result<Option<GapCycle>, Limit> {
        self.budget.poll()?;
        self.patterns.as_mut().map_or(Ok(None), |patterns| patterns.find_cycle(floor, k))
    }

    fn replayed(&self, cycle: &GapCycle, k: u64) -> Result<Counterexample, Error> {
        let _memory = self.budget.reserve((cycle.steps.len() * (8 * self.ring.n + 128)) as u64)?;
        let protocol = self.ring.protocol(k)?;
        let found = cycle.counterexample(&self.ring, k, &protocol);
        let replay = Replay::new(&protocol, self.ring.demon, &self.budget);
        replay.counterexample(&found)?;
        Ok(found)
    }
}
