//! The search on one part of a problem: sets that can share no type with any set outside it.
//!
//! 1. A greedy cover gives a system, and sets of which no two can share give a lower bound.
//! 2. Prices are raised, and families added, until no family at all is worth more than it costs.
//!    The sum of the prices is then a lower bound. The families met often cover at that cost.
//! 3. Otherwise the bound is raised by one at a time. A cover that met it could use only families
//!    that cost little more than they are worth. These are listed in full, and searched.
//!
//! Invariant: `types` blocks every set of the part, and no system for it costs less than `lower`.

use selfstab_base::Limit;

use super::Objective;
use super::costs::{Costs, NEVER};
use super::cover::cover;
use super::family::{Family, Offer};
use super::offers::{self, Wanted};
use super::prices::{FractionalCover, UNIT};
use super::pruning::clique_bound;
use crate::{Problem, TokenType};

/// Families added between two solutions of the fractional cover.
const OFFERS_A_ROUND: usize = 16;

/// Branches spent looking for a better cover among the families that happen to be at hand.
const HOPEFUL_BRANCHES: u64 = 200;

pub(super) struct Part {
    sets: Family,
    objective: Objective,
    pub(super) types: Vec<TokenType>,
    pub(super) lower: u64,
    offers: Vec<Offer>,
}

impl Part {
    /// The parts of `problem`, each with a type for each set, and its first lower bound.
    pub(super) fn all(problem: &Problem, objective: Objective, costs: &Costs<'_>) -> Vec<Self> {
        let partners = costs.partners(NEVER - 1);
        let mut unplaced: Family = (0..partners.len()).collect();
        let mut parts = Vec::new();
        while let Some(first) = unplaced.first() {
            let (mut sets, mut frontier) = (Family::EMPTY, Family::EMPTY.with(first));
            while let Some(set) = frontier.first() {
                sets = sets.with(set);
                frontier = (frontier | partners[set]) - sets;
            }
            unplaced = unplaced - sets;
            let blocking = |set| TokenType::blocking(problem.sets()[set], problem.processes());
            let alone = |set| Offer { family: Family::EMPTY.with(set), cost: costs.alone(set) };
            parts.push(Self {
                sets,
                objective,
                types: sets.iter().map(blocking).collect(),
                lower: strangers(sets, &partners).iter().map(|set| costs.alone(set)).sum(),
                offers: sets.iter().map(alone).collect(),
            });
        }
        parts
    }

    fn upper(&self) -> u64 {
        self.objective.total(&self.types)
    }

    /// Step 1: covers the sets in turn, each with all that fit in at no further cost.
    pub(super) fn cover_greedily(&mut self, costs: &mut Costs<'_>) -> Result<(), Limit> {
        let (mut uncovered, mut chosen) = (self.sets, Vec::new());
        while let Some(set) = uncovered.first() {
            let alone = Offer { family: Family::EMPTY.with(set), cost: costs.alone(set) };
            let offer = costs.filled(alone, uncovered)?;
            uncovered = uncovered - offer.family;
            chosen.push(offer);
        }
        self.offers.extend(&chosen);
        self.adopt(&chosen, costs)
    }

    /// Steps 2 and 3, after which the bounds meet.
    pub(super) fn solve(&mut self, costs: &mut Costs<'_>) -> Result<(), Limit> {
        if self.lower == self.upper() {
            return Ok(());
        }
        let prices = self.raise_prices(costs)?;
        let worth = self.sets.worth(&prices);
        self.lower = self.lower.max(worth.div_ceil(UNIT));
        self.cover_hopefully(costs)?;

        while self.lower < self.upper() {
            costs.budget.progress("lower bound", self.lower, Some(self.upper()))?;
            let allowance = self.lower * UNIT - worth;
            let mut offers = Vec::new();
            for cap in 1..=self.dearest(&prices, allowance, costs) {
                let worth = (cap * UNIT).saturating_sub(allowance);
                let (sets, sample) = (self.sets, None);
                offers.extend(offers::find(
                    costs,
                    Wanted { sets, cap, prices: &prices, worth, sample },
                )?);
            }
            let mut unlimited = u64::MAX;
            match cover(self.sets, &offers, self.lower, &mut unlimited, costs.budget)? {
                Some(chosen) => return self.adopt(&chosen, costs),
                None => self.lower += 1,
            }
        }
        Ok(())
    }

    /// Prices at which no family is worth more than it costs. Each round adds an offer that was
    /// not there, so the rounds end.
    fn raise_prices(&mut self, costs: &mut Costs<'_>) -> Result<Vec<u64>, Limit> {
        let mut fractional = FractionalCover::new(self.sets, |set| costs.alone(set));
        let mut next_cover = 8 * self.sets.len();
        'rounds: loop {
            // Should a limit end the rounds, the system is the better for them.
            if self.offers.len() >= next_cover {
                next_cover *= 2;
                self.cover_hopefully(costs)?;
            }
            costs.budget.progress("families", self.offers.len() as u64, None)?;
            let prices = fractional.prices(&self.offers, costs.budget)?;
            let sets = self.sets.iter().filter(|&set| prices[set] > 0).collect();
            for cap in 1..=self.dearest(&prices, 0, costs) {
                let (worth, sample) = (cap * UNIT + 1, Some(OFFERS_A_ROUND));
                let bargains =
                    offers::find(costs, Wanted { sets, cap, prices: &prices, worth, sample })?;
                for &offer in &bargains {
                    self.offers.push(costs.filled(offer, self.sets)?);
                }
                if !bargains.is_empty() {
                    continue 'rounds;
                }
            }
            return Ok(prices);
        }
    }

    /// The most that a family can cost, if that is at most `allowance` above its worth.
    fn dearest(&self, prices: &[u64], allowance: u64, costs: &Costs<'_>) -> u64 {
        match self.objective {
            Objective::Types => 1,
            Objective::Tokens => {
                (clique_bound(self.sets, &costs.partners(NEVER - 1), prices) + allowance) / UNIT
            }
        }
    }

    fn cover_hopefully(&mut self, costs: &Costs<'_>) -> Result<(), Limit> {
        while self.lower < self.upper() {
            let mut branches = HOPEFUL_BRANCHES + self.upper();
            match cover(self.sets, &self.offers, self.upper() - 1, &mut branches, costs.budget)? {
                Some(chosen) => self.adopt(&chosen, costs)?,
                None => break,
            }
        }
        Ok(())
    }

    /// Takes a cover as the best so far. Had a family no type, the final check would tell.
    fn adopt(&mut self, chosen: &[Offer], costs: &Costs<'_>) -> Result<(), Limit> {
        let types = chosen.iter().filter_map(|offer| costs.type_for(offer.family).transpose());
        self.types = types.collect::<Result<_, _>>()?;
        Ok(())
    }
}

/// Many of `sets`, no two of them partners.
fn strangers(mut sets: Family, partners: &[Family]) -> Family {
    let mut chosen = Family::EMPTY;
    while let Some(set) = sets.iter().min_by_key(|&set| (partners[set] & sets).len()) {
        chosen = chosen.with(set);
        sets = sets.without(set) - partners[set];
    }
    chosen
}
