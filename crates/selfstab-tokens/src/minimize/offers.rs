//! Finding every family that is worth enough at given prices, among those of a given cost.
//!
//! This is a search for heavy cliques in the graph of pairs that fit within the cost. A clique may
//! still be too dear as a whole; it then yields a conflict, which prunes every later search too.
//!
//! Invariant: a set is tried in a family before it is tried out of it. So a family is found after
//! all those that contain it, and only maximal ones are listed.

use std::cmp::Reverse;

use selfstab_base::{Limit, Reservation};

use super::Objective;
use super::costs::Costs;
use super::family::{Family, Offer};
use super::pruning::{clique_bound, crowd_bound, stand_ins};

/// Which families are wanted.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// They lie within these sets,
    pub(super) sets: Family,
    /// cost at most this,
    pub(super) cap: u64,
    /// and at these prices
    pub(super) prices: &'a [u64],
    /// are worth at least this.
    pub(super) worth: u64,
    /// If given, a sample of at most this many will do, which is empty only if there are none.
    pub(super) sample: Option<usize>,
}

/// The maximal families that are wanted.
pub(super) fn find(costs: &mut Costs<'_>, wanted: Wanted<'_>) -> Result<Vec<Offer>, Limit> {
    let open = wanted.sets.iter().filter(|&set| costs.alone(set) <= wanted.cap).collect();
    let (partners, memory) = (costs.partners(wanted.cap), costs.budget.reserve(0)?);
    let mut search = OfferSearch { costs, wanted, partners, found: Vec::new(), memory };
    search.explore(Family::EMPTY, open, Family::EMPTY)?;
    Ok(search.found)
}

struct OfferSearch<'s, 'a> {
    costs: &'s mut Costs<'a>,
    wanted: Wanted<'s>,
    partners: Vec<Family>,
    found: Vec<Offer>,
    memory: Reservation,
}

impl OfferSearch<'_, '_> {
    /// Lists the families that contain `taken` and lie within `taken | open`. The sets in `left`
    /// were tried earlier. Every set of `open` and `left` is a partner of all that are taken.
    fn explore(&mut self, taken: Family, mut open: Family, mut left: Family) -> Result<(), Limit> {
        let Wanted { prices, worth, sample, .. } = self.wanted;
        let short = worth.saturating_sub(taken.worth(prices));
        while sample.is_none_or(|enough| self.found.len() < enough) {
            self.costs.budget.poll()?;
            if open.worth(prices) < short
                || short > 0 && clique_bound(open, &self.partners, prices) < short
                || self.is_listed(taken, open, left)
            {
                break;
            }
            let disputed = self.disputed(taken, open, short)?;
            let priority = |&set: &usize| (prices[set], Reverse((open & self.partners[set]).len()));
            let Some(set) = disputed.iter().max_by_key(priority) else { break };
            open = open.without(set);
            if let Some(still_open) = self.still_open(taken.with(set), open, set) {
                self.explore(taken.with(set), still_open, left & self.partners[set])?;
            }
            left = left.with(set);
            if sample.is_some() {
                let Costs { problem, twins, .. } = &self.costs;
                let alike = stand_ins(problem, twins, set, taken | open.with(set));
                open = open - alike.iter().filter(|&other| prices[other] <= prices[set]).collect();
            }
        }
        Ok(())
    }

    /// Whether a listed family contains the whole branch. It would have a set that was left.
    fn is_listed(&self, taken: Family, open: Family, left: Family) -> bool {
        let whole = taken | open;
        left.iter().any(|set| open.is_within(self.partners[set]))
            && self.found.iter().rev().any(|offer| whole.is_within(offer.family))
    }

    /// Open sets that are in a conflict within the branch. There are none if it is done with:
    /// listed as a whole, or unable to add the worth that it is `short` of.
    fn disputed(&mut self, taken: Family, open: Family, short: u64) -> Result<Family, Limit> {
        let at_odds = |&set: &usize| !open.without(set).is_within(self.partners[set]);
        let in_pairs: Family = open.iter().filter(at_odds).collect();
        if !in_pairs.is_empty() {
            return Ok(in_pairs);
        }
        let (whole, Wanted { cap, prices, .. }) = (taken | open, self.wanted);
        if self.costs.objective == Objective::Tokens
            && crowd_bound(self.costs.problem, taken, open, cap, prices) < Some(short)
        {
            return Ok(Family::EMPTY);
        }
        let known = whole.iter().flat_map(|set| &self.costs.conflicts[set]);
        let inside = known.filter(|known| known.cost > cap && known.family.is_within(whole));
        if let Some(nearest) = inside.map(|known| known.family & open).min_by_key(Family::len) {
            return Ok(nearest);
        }
        if !whole.is_empty() {
            let cost = self.costs.of(whole)?;
            if cost > cap {
                return Ok(self.costs.learn_conflict(whole, cap)? & open);
            }
            self.memory.resize(4 * size_of_val(&self.found[..]) as u64)?;
            self.found.push(Offer { family: whole, cost });
        }
        Ok(Family::EMPTY)
    }

    /// What stays open once `newest` is taken; `None` if that completes a conflict.
    fn still_open(&self, taken: Family, open: Family, newest: usize) -> Option<Family> {
        let mut open = open & self.partners[newest];
        for known in self.costs.conflicts[newest].iter().filter(|c| c.cost > self.wanted.cap) {
            let missing = known.family - taken;
            if missing.is_within(open) {
                let first = missing.first()?;
                if missing.without(first).is_empty() {
                    open = open.without(first);
                }
            }
        }
        Some(open)
    }
}
