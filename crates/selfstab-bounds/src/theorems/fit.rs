//! Fits the budgets and weights of the [walks](super::walks) to one ring, by gradient descent.
//!
//! Each round rounds them to whole numbers, works out the exact bound that those give, and keeps
//! the best so far. So the descent needs no proof, and may be stopped at any time.
//!
//! Invariant: floating point only chooses the tiers, by operations that IEEE 754 rounds alike on
//! every machine.

use selfstab_base::{Budget, Limit, Work};

use super::walks::{Account, Stretch, ratio, worst_stretch};
use super::{Tier, stable_from, standard};
use crate::descent::{Adam, decay};
use crate::{Algorithm, Ring};

/// On shorter rings a search of patterns soon gives more.
const MIN_MACHINES: usize = 30;
const MAX_MACHINES: usize = 1000;
/// A round takes time in proportion to N², so there are this many divided by N², up to a most.
const WORK: usize = 50_000_000;
const MAX_ROUNDS: usize = 1000;
/// How far a budget moves in the first round, and by what share a weight does.
const BUDGET_PACE: f64 = 0.5;
const WEIGHT_PACE: f64 = 0.005;
/// The stretches whose ratio is within about this share of N² of the worst steer the descent.
const SOFTNESS: f64 = 3e-4;

/// The best bound by walks so far for one ring, and the means to lower it.
pub struct Walks {
    ring: Ring,
    /// N, the greatest length of a stretch.
    widest: usize,
    /// The tiers that the next round tries.
    drafts: Vec<Draft>,
    round: usize,
    best: Option<(u64, Vec<Tier>)>,
}

/// A tier before it is rounded.
struct Draft {
    threshold: usize,
    weight: Adam,
    budgets: Vec<Adam>,
}

impl Walks {
    /// Prepares the fit, which does no work yet; `None` where walks have nothing to add. They do
    /// not know that the last l − 1 hops are empty, so for large l the ceiling theorem is better.
    pub fn new(ring: Ring) -> Option<Self> {
        let is_served = ring.algorithm == Algorithm::Three
            && (MIN_MACHINES..=MAX_MACHINES).contains(&ring.n)
            && (1..=ring.n as u64 / 3).contains(&ring.l);
        let widest = is_served.then(|| ring.n + ring.l as usize - 2)?;
        let draft = |Tier { threshold, weight, budgets }| Draft {
            threshold,
            weight: Adam::new(weight.into()),
            budgets: budgets.into_iter().map(|budget| Adam::new(budget.into())).collect(),
        };
        let drafts = standard::tiers(widest).into_iter().map(draft).collect();
        Some(Self { ring, widest, drafts, round: 0, best: None })
    }

    /// The lowest k from which the ring is proved to stabilize so far, and the tiers that prove it.
    pub fn best(&self) -> Option<(u64, &[Tier])> {
        self.best.as_ref().map(|(k, tiers)| (*k, &tiers[..]))
    }

    /// Whether a fit could prove that `k` stabilizes. None gets below 3N²/8.
    pub fn may_reach(&self, k: u64) -> bool {
        k >= stable_from(self.ring, 3 * (self.widest as u64).pow(2) / 8)
    }

    /// Goes on fitting until the bound is at most `k`, or the rounds are used up.
    pub fn lower_to(&mut self, k: u64, budget: &Budget) -> Result<(), Limit> {
        let rounds = (WORK / self.widest.pow(2)).min(MAX_ROUNDS);
        while self.round < rounds && self.best().is_none_or(|(least, _)| least > k) {
            budget.progress("fitting budgets", self.round as u64, Some(rounds as u64))?;
            let survey = self.survey();
            self.descend(&survey, 1.0 - self.round as f64 / rounds as f64);
            self.round += 1;
            let found = stable_from(self.ring, survey.range);
            if self.best().is_none_or(|(least, _)| found < least) {
                self.best = Some((found, survey.tiers));
            }
        }
        Ok(())
    }

    /// The bound of the first round, which has the standard tiers.
    pub(super) fn unfitted(self, budget: Option<&Budget>) -> Result<u64, Limit> {
        budget.map_or(Ok(()), |budget| budget.spend((self.widest as u64).pow(2) * Work::STRIDE))?;
        Ok(stable_from(self.ring, self.survey().range))
    }

    fn survey(&self) -> Survey {
        let tiers: Vec<Tier> = self.drafts.iter().map(Draft::rounded).collect();
        let accounts: Vec<Account> = tiers.iter().map(Account::new).collect();
        let judged = |length| {
            let stretch = worst_stretch(&accounts, length);
            (stretch, ratio(&accounts, stretch))
        };
        let worst: Vec<_> = (1..=self.widest).map(judged).collect();
        let range = worst.iter().map(|(_, (phi, births))| phi / births).fold(0, i64::max);
        Survey { range: range as u64, tiers, accounts, worst }
    }

    /// One step down the soft maximum of the ratios. `left` is the share of the rounds to come.
    fn descend(&mut self, survey: &Survey, left: f64) {
        let quotient = |(phi, births): (i64, i64)| phi as f64 / births as f64;
        let greatest = survey.worst.iter().map(|&(_, ratio)| quotient(ratio)).fold(0.0, f64::max);
        let softness = SOFTNESS * self.widest.pow(2) as f64 * (0.1 + left);
        let share = |ratio| decay((greatest - quotient(ratio)) / softness);
        let shares: f64 = survey.worst.iter().map(|&(_, ratio)| share(ratio)).sum();
        for (draft, account) in self.drafts.iter_mut().zip(&survey.accounts) {
            // The derivatives by the weight, and by the sum of the budgets up to each stride.
            let (mut by_weight, mut by_sum) = (0.0, vec![0.0; self.widest]);
            for &(stretch, ratio) in survey.worst.iter().filter(|(_, ratio)| share(*ratio) > 1e-4) {
                let slope = share(ratio) / shares * account.weight as f64 / ratio.1 as f64;
                let births = account.births(stretch.length) as f64;
                by_sum[self.widest - 1] += slope * births;
                let phi = account.phi(stretch, |step| {
                    by_sum[step.from] -= slope;
                    by_sum[step.to] += slope;
                });
                by_weight += slope * (phi as f64 - births * quotient(ratio));
            }
            draft.weight.descend(by_weight, WEIGHT_PACE * left * draft.weight.value);
            let mut slope = 0.0;
            for (budget, by_sum) in draft.budgets.iter_mut().zip(&by_sum[1..]).rev() {
                slope += by_sum;
                budget.descend(slope, BUDGET_PACE * left);
            }
        }
    }
}

/// What the tiers of one round give.
struct Survey {
    /// Some probe of every pattern covers at most this.
    range: u64,
    tiers: Vec<Tier>,
    accounts: Vec<Account>,
    /// For each length, the worst stretch and its ratio.
    worst: Vec<(Stretch, (i64, i64))>,
}

impl Draft {
    fn rounded(&self) -> Tier {
        let whole = |number: &Adam| number.value.round() as u16;
        let budgets = self.budgets.iter().map(whole).collect();
        Tier { threshold: self.threshold, weight: whole(&self.weight).max(1), budgets }
    }
}
