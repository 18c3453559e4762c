//! Works out the bound of the walks theorem in `docs/methods/bounds.md`, in whole numbers.
//!
//! The certificate supplies only the tiers, and the theorem holds for any. The formulas here follow
//! `Phi` in `docs/proofs/Statements.v`.

use selfstab_base::Budget;
use serde::{Deserialize, Serialize};

use crate::VerifyError;
use crate::error::ensure;

/// With at most this many tiers, no sum comes near 64 bits.
const MAX_TIERS: usize = 64;

/// One family of walks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tier {
    /// Q.
    pub threshold: usize,
    /// λ.
    pub weight: u16,
    /// β(1), …, β(N − 1).
    pub budgets: Vec<u16>,
}

/// A range that some probe of every pattern does not exceed, where no stretch is longer than `widest`.
pub(crate) fn range(widest: usize, tiers: &[Tier], budget: &Budget) -> Result<i64, VerifyError> {
    ensure((1..=MAX_TIERS).contains(&tiers.len()), || {
        format!("there must be 1 to {MAX_TIERS} tiers")
    })?;
    for Tier { threshold, weight, budgets } in tiers {
        ensure((3..widest).contains(threshold) && *weight > 0, || {
            format!("a tier needs a threshold from 3 to {}, and a positive weight", widest - 1)
        })?;
        ensure(budgets.len() == widest - 1, || {
            format!("there are {} budgets for {} strides", budgets.len(), widest - 1)
        })?;
    }
    let spent: Vec<Vec<i64>> = tiers.iter().map(Tier::spent).collect();
    let mut greatest = 0;
    for length in (1..=widest).rev() {
        // Intervals for the shorter part. One is judged by an imaginary stretch that has the least
        // of each part, and is halved unless that does no better than a real one has done.
        let mut intervals = vec![(1, length.div_ceil(2))];
        while let Some((low, high)) = intervals.pop() {
            budget.poll()?;
            let needs = Vec::from_iter((0..widest).map(|s| hops(s, length, [low, length - high])));
            let (mut phi, mut births) = (0, 0);
            for (tier, spent) in tiers.iter().zip(&spent) {
                phi += i64::from(tier.weight) * tier.phi(spent, length, &needs);
                births += i64::from(tier.weight) * tier.births(length);
            }
            let (ratio, middle) = (phi.div_euclid(births), low.midpoint(high));
            if low == high {
                greatest = greatest.max(ratio);
            } else if ratio > greatest {
                intervals.extend([(low, middle), (middle + 1, high)]);
            }
        }
    }
    Ok(greatest)
}

/// c(s) below the threshold.
fn hops(stride: usize, length: usize, [x, y]: [usize; 2]) -> usize {
    if (1..length).contains(&stride) {
        (x.div_ceil(stride) + y.div_ceil(stride)).min(1000)
    } else {
        1
    }
}

impl Tier {
    /// By stride from 0: the sum of the budgets up to it.
    fn spent(&self) -> Vec<i64> {
        let sums = self.budgets.iter().scan(0, |sum, &budget| {
            *sum += i64::from(budget);
            Some(*sum)
        });
        [0].into_iter().chain(sums).collect()
    }

    /// c(Q).
    fn births(&self, length: usize) -> i64 {
        if length <= self.threshold { 1 } else { 2 }
    }

    /// Φ, for a stretch that each stride `needs` so many hops to cross.
    fn phi(&self, spent: &[i64], length: usize, needs: &[usize]) -> i64 {
        let excess = |stride: usize, hops: usize| {
            let covered = length.min(stride * (stride + 1) / 2) as i64;
            covered - (spent[stride] - spent[stride.saturating_sub(hops)])
        };
        let (mut total, mut worst) = (self.births(length) * spent[spent.len() - 1], 0);
        for stride in (1..spent.len()).rev() {
            if stride < self.threshold {
                total += excess(stride, needs[stride]).max(0);
                continue;
            }
            let regular = excess(stride, needs[stride].min(2));
            worst = worst.max(regular);
            if stride + 1 == length {
                worst = worst.max(excess(stride, 1));
            }
            total += regular + worst;
        }
        total
    }
}
