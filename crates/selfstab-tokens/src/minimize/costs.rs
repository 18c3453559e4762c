//! What it costs to block a family with one type, and what has been learnt about that so far.
//!
//! The cost is 1 when types are counted, and the least supply when tokens are. It never falls as a
//! family grows, so a small family that is too dear (a conflict) rules out all that contain it.

use selfstab_base::{Budget, FastMap, Limit, Reservation};

use super::Objective;
use super::family::{Family, Offer};
use super::pruning::twins;
use crate::labelling::{Labelling, core_of};
use crate::{Problem, Set, TokenType, Trade};

/// The cost of a family that no type blocks, or none that an optimal system could contain.
pub(super) const NEVER: u64 = u64::MAX;

#[derive(Clone, Copy)]
struct Known {
    cost: u64,
    /// The part of the family that its linear program found binding.
    core: Family,
}

pub(super) struct Costs<'a> {
    pub(super) problem: &'a Problem,
    pub(super) objective: Objective,
    pub(super) budget: &'a Budget,
    /// See [`twins`].
    pub(super) twins: Vec<Set>,
    /// The cost of each pair of sets; on the diagonal, of each set alone.
    pairs: Vec<Vec<u64>>,
    /// For each set, the conflicts of three or more that it is in, with their costs.
    pub(super) conflicts: Vec<Vec<Offer>>,
    known: FastMap<Family, Known>,
    memory: Reservation,
}

impl<'a> Costs<'a> {
    /// Finds the cost of every pair of sets.
    pub(super) fn new(
        problem: &'a Problem,
        objective: Objective,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let sets = problem.sets();
        let mut costs = Self {
            problem,
            objective,
            budget,
            twins: twins(problem),
            pairs: vec![vec![NEVER; sets.len()]; sets.len()],
            conflicts: vec![Vec::new(); sets.len()],
            known: FastMap::default(),
            memory: budget.reserve(0)?,
        };
        for second in 0..sets.len() {
            budget.progress("pairs of sets", second as u64, Some(sets.len() as u64))?;
            costs.pairs[second][second] = objective.cost_alone(sets[second]);
            for first in 0..second {
                if Trade::by_swap(problem, sets[first], sets[second]).is_none() {
                    let cost = costs.of(Family::from_iter([first, second]))?;
                    (costs.pairs[first][second], costs.pairs[second][first]) = (cost, cost);
                }
            }
        }
        Ok(costs)
    }

    /// The cost of one set by itself.
    pub(super) fn alone(&self, set: usize) -> u64 {
        self.pairs[set][set]
    }

    /// For each set, the others with which it costs at most `cap`.
    pub(super) fn partners(&self, cap: u64) -> Vec<Family> {
        let partners = |(set, costs): (usize, &Vec<u64>)| {
            (0..costs.len()).filter(|&other| other != set && costs[other] <= cap).collect()
        };
        self.pairs.iter().enumerate().map(partners).collect()
    }

    /// The cost of `family`.
    pub(super) fn of(&mut self, family: Family) -> Result<u64, Limit> {
        Ok(self.look_up(family)?.cost)
    }

    /// `offer` with every set of `others` added that does not raise its cost.
    pub(super) fn filled(&mut self, mut offer: Offer, others: Family) -> Result<Offer, Limit> {
        for set in (others - offer.family).iter() {
            let (family, cap) = (offer.family.with(set), offer.cost);
            let rules_out = |known: &Offer| known.cost > cap && known.family.is_within(family);
            if family.iter().all(|other| self.pairs[set][other] <= cap)
                && !self.conflicts[set].iter().any(rules_out)
                && self.of(family)? <= cap
            {
                offer.family = family;
            }
        }
        Ok(offer)
    }

    /// Records and returns a minimal part of `family` that, like it, costs more than `cap`.
    pub(super) fn learn_conflict(&mut self, family: Family, cap: u64) -> Result<Family, Limit> {
        let core = self.look_up(family)?.core;
        let mut conflict = if self.of(core)? > cap { core } else { family };
        for set in conflict.iter() {
            // Callers ask only about families whose pairs are all within the cap.
            if conflict.len() > 3 && self.of(conflict.without(set))? > cap {
                conflict = conflict.without(set);
            }
        }
        let cost = self.of(conflict)?;
        for set in conflict.iter() {
            self.conflicts[set].push(Offer { family: conflict, cost });
        }
        Ok(conflict)
    }

    /// A type that blocks `family` at its cost.
    pub(super) fn type_for(&self, family: Family) -> Result<Option<TokenType>, Limit> {
        Ok(self.solve(family)?.0)
    }

    fn look_up(&mut self, family: Family) -> Result<Known, Limit> {
        /// Allows for the map's spare room as it grows, and for the conflicts.
        const BYTES_AN_ENTRY: usize = 4 * size_of::<(Family, Known)>();
        if let Some(&known) = self.known.get(&family) {
            return Ok(known);
        }
        let (kind, core) = self.solve(family)?;
        let known = Known { cost: kind.map_or(NEVER, |kind| self.objective.cost(&kind)), core };
        self.memory.resize(((self.known.len() + 1) * BYTES_AN_ENTRY) as u64)?;
        self.known.insert(family, known);
        Ok(known)
    }

    fn solve(&self, family: Family) -> Result<(Option<TokenType>, Family), Limit> {
        let all = self.problem.sets();
        let sets: Vec<Set> = family.iter().map(|set| all[set]).collect();
        let mut labelling = Labelling::new(self.problem, &sets, self.budget);
        let relaxed = labelling.relax()?;
        let core = core_of(&relaxed).iter().filter_map(|set| all.binary_search(set).ok()).collect();
        let kind = match (relaxed, self.objective) {
            (Err(_), _) => None,
            (Ok(point), Objective::Types) => Some(labelling.scaled(&point)),
            (Ok(point), Objective::Tokens) => {
                // A type with more copies than this is worse than a type for each set, of all of them.
                let most = all.iter().map(|&set| self.objective.cost_alone(set)).sum();
                labelling.least(&point, most)?
            }
        };
        Ok((kind, core))
    }
}
