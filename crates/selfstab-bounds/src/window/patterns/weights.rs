//! A weight for each slot, and the bound on the probes' mean range that weights give.
//!
//! A slot's *excess* in a stretch is the travel of its probe, plus the weight of the slot that it
//! leaves in, less its own. A stretch has at most one probe in each slot. So the mean range is at
//! most the first slot's weight, plus the greatest sum of positive excesses in any stretch.
//!
//! Invariant: [`bound`] is exact arithmetic, and holds for any weights. Floating point only chooses
//! them, by operations that IEEE 754 rounds alike on every machine.

use selfstab_base::{Budget, Limit};

use super::stretch::{Line, Part};
use crate::descent::{Adam, decay};

/// Weights, and every other term of a potential, count travel in parts this fine.
pub const UNIT: i32 = 256;

/// Rounds of descent between two looks at every stretch. The rounds between see the worst only.
const ROUNDS_PER_SURVEY: usize = 10;
/// A survey keeps one stretch in this many, but at least [`FEWEST_WATCHED`].
const WATCHED_SHARE: usize = 8;
const FEWEST_WATCHED: usize = 500;

/// The excess of `slot` in `stretch`, in units.
pub(super) fn excess(stretch: &Part, slot: usize, weights: &[i32]) -> i32 {
    let fate = stretch.fates[slot];
    UNIT * fate.travel(stretch.width) + weights[fate.exit()] - weights[slot]
}

/// A range that some probe of every pattern does not exceed.
pub(super) fn bound(stretches: &[Part], weights: &[i32]) -> i32 {
    let positive = |stretch: &Part| -> i64 {
        (1..weights.len()).map(|slot| i64::from(excess(stretch, slot, weights).max(0))).sum()
    };
    let worst = stretches.iter().map(positive).max().unwrap_or(0);
    ((i64::from(weights[weights.len() - 1]) + worst) / i64::from(UNIT)) as i32
}

/// Weights with a low [`bound`], by slot, after this many rounds of gradient descent on a smooth
/// form of it. The descent is Adam's, and moves the differences between neighbouring weights.
pub(super) fn fit(
    line: Line,
    stretches: &[Part],
    rounds: usize,
    budget: &Budget,
) -> Result<Vec<i32>, Limit> {
    let slots = line.first_slot();
    let rise = |slot| if slot == 0 { 0.0 } else { 0.7 * line.longest_hop(slot) as f64 };
    let mut rises: Vec<Adam> = (0..=slots).map(rise).map(Adam::new).collect();
    let mut smooth = Smooth { weights: Vec::new(), softness: (slots as f64 / 100.0).max(1.0) };
    let mut watched: Vec<(f64, &Part)> = Vec::new();
    for round in 0..rounds {
        budget.progress("fitting weights", round as u64, Some(rounds as u64))?;
        smooth.weights = running_sums(&rises);
        if round % ROUNDS_PER_SURVEY == 0 {
            watched = stretches.iter().map(|it| (smooth.positive_excess(it), it)).collect();
            watched.sort_by(|one, other| other.0.total_cmp(&one.0));
            watched.truncate(FEWEST_WATCHED.max(stretches.len() / WATCHED_SHARE));
        } else {
            watched.iter_mut().for_each(|(sum, stretch)| *sum = smooth.positive_excess(stretch));
        }
        let gradient = smooth.gradient(&watched);
        let pace = 0.2 * smooth.softness * (1.0 - round as f64 / rounds as f64);
        // A rise counts in its own weight and in all above, among them the first slot's.
        let mut slope = 1.0;
        for slot in (1..=slots).rev() {
            slope += gradient[slot];
            rises[slot].descend(slope, pace);
        }
    }
    Ok(running_sums(&rises).iter().map(|weight| (weight * f64::from(UNIT)) as i32).collect())
}

fn running_sums(terms: &[Adam]) -> Vec<f64> {
    let add = |sum: &mut f64, term: &Adam| {
        *sum += term.value;
        Some(*sum)
    };
    terms.iter().scan(0.0, add).collect()
}

/// The bound with its corners rounded off, over about `softness` units of length.
struct Smooth {
    weights: Vec<f64>,
    softness: f64,
}

impl Smooth {
    /// Half the width of the parabola that rounds max(0, excess) off.
    fn corner(&self) -> f64 {
        0.3 * self.softness
    }

    /// For each slot from 0: its exit, and its excess.
    fn excesses<'a>(&'a self, stretch: &'a Part) -> impl Iterator<Item = (usize, f64)> + 'a {
        stretch.fates.iter().zip(&self.weights).map(|(fate, own)| {
            let travel = f64::from(fate.travel(stretch.width));
            (fate.exit(), travel + self.weights[fate.exit()] - own)
        })
    }

    fn positive_excess(&self, stretch: &Part) -> f64 {
        let (corner, curvature) = (self.corner(), 0.25 / self.corner());
        let rounded = |(_, excess): (usize, f64)| {
            let bend = (corner - excess.abs()).max(0.0);
            excess.max(0.0) + curvature * bend * bend
        };
        self.excesses(stretch).map(rounded).sum()
    }

    /// By slot, the derivative of the soft maximum of these stretches' positive excesses.
    fn gradient(&self, stretches: &[(f64, &Part)]) -> Vec<f64> {
        let worst = stretches.iter().map(|&(sum, _)| sum).fold(f64::MIN, f64::max);
        let (mut gradient, mut shares) = (vec![0.0; self.weights.len()], 0.0);
        for &(sum, stretch) in stretches {
            let share = decay((worst - sum) / self.softness);
            if share > 1e-4 {
                shares += share;
                for (slot, (exit, excess)) in self.excesses(stretch).enumerate() {
                    let slope = share * (0.5 + 0.5 * excess / self.corner()).clamp(0.0, 1.0);
                    gradient[slot] -= slope;
                    gradient[exit] += slope;
                }
            }
        }
        gradient.iter().map(|slope| slope / shares).collect()
    }
}
