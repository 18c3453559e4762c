//! Lower bounds on a cover, from prices on its sets.
//!
//! If no family is worth more than it costs, every cover costs at least the sum of all prices.
//! The best prices are the dual of the fractional cover. Floating point suggests them, and this is
//! the only place where it is used: they are rounded down to integers and lowered until no offer
//! is worth more than its cost. An inaccurate suggestion can weaken a bound, and never break it.

use selfstab_base::{Budget, Limit, mix};

use super::family::{Family, Offer};

/// Prices are counted in this fraction of a unit of cost.
pub(super) const UNIT: u64 = 1 << 24;

const TOLERANCE: f64 = 1e-9;

/// The revised simplex method on the fractional cover of some sets, with an explicit inverse.
pub(super) struct FractionalCover {
    sets: Vec<usize>,
    /// For each row of the basis, its offer, or `None` for a surplus or a starting variable.
    basis: Vec<Option<usize>>,
    amounts: Vec<f64>,
    /// Its columns, like `duals`, are indexed by the positions of the sets in the problem.
    inverse: Vec<Vec<f64>>,
    duals: Vec<f64>,
}

impl FractionalCover {
    /// Starts by covering each of `sets` on its own, at the cost `alone`.
    pub(super) fn new(sets: Family, alone: impl Fn(usize) -> u64) -> Self {
        let sets: Vec<usize> = sets.iter().collect();
        let width = sets.last().map_or(0, |last| last + 1);
        let unit_row = |&set: &usize| (0..width).map(|other| f64::from(other == set)).collect();
        let mut duals = vec![0.0; width];
        sets.iter().for_each(|&set| duals[set] = alone(set) as f64);
        // Slightly uneven needs break the ties on which the method would stall.
        let need = |&set: &usize| 1.0 + (mix(set as u64 + 1) % 1024) as f64 * 1e-8;
        Self {
            basis: vec![None; sets.len()],
            amounts: sets.iter().map(need).collect(),
            inverse: sets.iter().map(unit_row).collect(),
            duals,
            sets,
        }
    }

    /// Prices at which none of `offers` is worth more than it costs. Offers lie within the sets,
    /// and a later call must list those of an earlier one first.
    pub(super) fn prices(&mut self, offers: &[Offer], budget: &Budget) -> Result<Vec<u64>, Limit> {
        for _ in 0..50 * self.sets.len() {
            budget.poll()?;
            if !self.improve(offers) {
                break;
            }
        }
        let dearest = offers.iter().map(|offer| offer.cost).max().unwrap_or(0) * UNIT;
        let round = |dual: &f64| ((dual * UNIT as f64 + 0.01) as u64).min(dearest);
        let mut prices: Vec<u64> = self.duals.iter().map(round).collect();
        for offer in offers {
            let mut excess = offer.family.worth(&prices).saturating_sub(offer.cost * UNIT);
            for set in offer.family.iter() {
                let cut = excess.min(prices[set]);
                prices[set] -= cut;
                excess -= cut;
            }
        }
        Ok(prices)
    }

    /// How much the fractional cover takes of each of `count` offers, in the units of prices.
    pub(super) fn shares(&self, count: usize) -> Vec<u64> {
        let mut shares = vec![0; count];
        for (offer, amount) in self.basis.iter().zip(&self.amounts) {
            if let Some(offer) = *offer {
                shares[offer] = (amount * UNIT as f64) as u64;
            }
        }
        shares
    }

    /// Makes one pivot, unless none helps.
    fn improve(&mut self, offers: &[Offer]) -> bool {
        let total =
            |family: Family, values: &[f64]| family.iter().map(|set| values[set]).sum::<f64>();
        let least = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let helps = |&(_, reduced): &(usize, f64)| reduced < -TOLERANCE;
        let surpluses = self.sets.iter().map(|&set| (set, self.duals[set]));
        let reduced =
            offers.iter().map(|offer| offer.cost as f64 - total(offer.family, &self.duals));

        let (entering, reduced, direction): (_, _, Vec<f64>) =
            if let Some((set, reduced)) = surpluses.min_by(least).filter(helps) {
                (None, reduced, self.inverse.iter().map(|row| -row[set]).collect())
            } else if let Some((offer, reduced)) = reduced.enumerate().min_by(least).filter(helps) {
                let column = self.inverse.iter().map(|row| total(offers[offer].family, row));
                (Some(offer), reduced, column.collect())
            } else {
                return false;
            };
        let falling = (0..direction.len()).filter(|&row| direction[row] > 1e-7);
        let ratios = falling.map(|row| (row, self.amounts[row] / direction[row]));
        let Some((leaving, step)) = ratios.min_by(least) else { return false };

        let pivot: Vec<f64> =
            self.inverse[leaving].iter().map(|x| x / direction[leaving]).collect();
        let add = |row: &mut [f64], factor: f64| {
            row.iter_mut().zip(&pivot).for_each(|(entry, x)| *entry += factor * x);
        };
        for (row, &rate) in direction.iter().enumerate().filter(|(_, rate)| rate.abs() > 1e-13) {
            add(&mut self.inverse[row], -rate);
            self.amounts[row] -= rate * step;
        }
        add(&mut self.duals, reduced);
        (self.inverse[leaving], self.amounts[leaving], self.basis[leaving]) =
            (pivot, step, entering);
        true
    }
}
