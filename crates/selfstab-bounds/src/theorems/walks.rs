//! The inequality of the walks theorem in `docs/methods/bounds.md`, on one ring.
//!
//! Some probe of every pattern covers at most the greatest ratio Σ λΦ / Σ λc(Q) over the stretches.
//! A stretch is given by its length and by its shorter part. Finding the worst part for one length
//! takes about N log N operations, so all stretches take N² log N.
//!
//! Invariant: the arithmetic is exact, and the bound holds for any tiers.

/// The most hops that are counted in one stretch.
const MAX_HOPS: usize = 1000;

/// One family of walks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tier {
    /// Q: each stride from here up is taken in every stretch. It is from 3 to N − 1.
    pub threshold: usize,
    /// λ, which is positive.
    pub weight: u16,
    /// β(1), …, β(N − 1).
    pub budgets: Vec<u16>,
}

/// A stretch, cut at a highest inner point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub length: usize,
    /// The shorter of its two parts.
    pub part: usize,
}

/// A walk's way through one stretch.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossing {
    /// The stride with which it enters.
    pub from: usize,
    /// The stride with which it enters the next stretch, or 0.
    pub to: usize,
    pub excess: i64,
}

/// The sums that one tier gives.
pub(super) struct Account {
    threshold: usize,
    pub weight: i64,
    /// By stride from 0: the budgets up to it.
    spent: Vec<i64>,
}

impl Account {
    pub fn new(tier: &Tier) -> Self {
        let mut spent = vec![0];
        tier.budgets.iter().for_each(|&budget| spent.push(spent[spent.len() - 1] + budget as i64));
        Self { threshold: tier.threshold, weight: tier.weight.into(), spent }
    }

    /// c(Q): how many walks a stretch gives rise to.
    pub fn births(&self, length: usize) -> i64 {
        if length > self.threshold { 2 } else { 1 }
    }

    fn step(&self, length: usize, from: usize, hops: usize) -> Crossing {
        let (to, covered) = (from.saturating_sub(hops), length.min(from * (from + 1) / 2));
        Crossing { from, to, excess: covered as i64 - (self.spent[from] - self.spent[to]) }
    }

    /// Φ. Each step whose excess it counts is shown to `visit`.
    pub fn phi(&self, Stretch { length, part }: Stretch, mut visit: impl FnMut(Crossing)) -> i64 {
        let mut total = self.births(length) * self.spent[self.spent.len() - 1];
        let mut count = |step: Crossing| {
            total += step.excess;
            visit(step);
        };
        // The step of a tail is at worst the one with the greatest excess from here up.
        let mut tail = Crossing::default();
        for stride in (self.threshold..self.spent.len()).rev() {
            let regular = self.step(length, stride, if stride >= length { 1 } else { 2 });
            let branching = (stride + 1 == length).then(|| self.step(length, stride, 1));
            for step in [regular, branching.unwrap_or(regular)] {
                tail = if step.excess > tail.excess { step } else { tail };
            }
            count(regular);
            count(tail);
        }
        for stride in 1..self.threshold {
            let hops = || (pieces(part, stride) + pieces(length - part, stride)).min(MAX_HOPS);
            let step = self.step(length, stride, if stride >= length { 1 } else { hops() });
            if step.excess > 0 {
                count(step);
            }
        }
        total
    }
}

/// ⌈length/stride⌉. Division takes most of the time, and is quicker in 32 bits.
fn pieces(length: usize, stride: usize) -> usize {
    (length as u32).div_ceil(stride as u32) as usize
}

/// Σ λΦ and Σ λc(Q).
pub(super) fn ratio(accounts: &[Account], stretch: Stretch) -> (i64, i64) {
    accounts.iter().fold((0, 0), |(phi, births), account| {
        let (own_phi, own_births) = (account.phi(stretch, drop), account.births(stretch.length));
        (phi + account.weight * own_phi, births + account.weight * own_births)
    })
}

/// The stretch of this length with the greatest [`ratio`].
///
/// A stride s crosses in ⌈length/s⌉ hops, or in one more if the cut falls badly: when the part,
/// read modulo s as 1 to s, is less than the length read so. Those parts form intervals, so the
/// losses of all strides add up in one list of differences.
pub(super) fn worst_stretch(accounts: &[Account], length: usize) -> Stretch {
    let longest_part = length.div_ceil(2);
    let mut changes = vec![0; longest_part + length + 1];
    for stride in 2..length {
        let hops = pieces(length, stride);
        let loss = |account: &Account| {
            let excess = |hops: usize| account.step(length, stride, hops.min(MAX_HOPS)).excess;
            account.weight * (excess(hops).max(0) - excess(hops + 1).max(0))
        };
        let loss: i64 = accounts.iter().filter(|tier| stride < tier.threshold).map(loss).sum();
        if loss != 0 {
            let bad_parts = length - (hops - 1) * stride - 1;
            for first in (1..=longest_part).step_by(stride) {
                changes[first] -= loss;
                changes[first + bad_parts] += loss;
            }
        }
    }
    let (mut sum, mut worst) = (0, (i64::MIN, 1));
    for (part, change) in (1..=longest_part).zip(&changes[1..]) {
        sum += change;
        worst = worst.max((sum, part));
    }
    Stretch { length, part: worst.1 }
}
