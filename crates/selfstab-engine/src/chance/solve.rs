//! Intervals for the worst expected time and the least chance, rounding included.
//!
//! Let v be 0 in legal states, and let its *residual*, the greatest of cost + Pv over the choices
//! less v, be at most ε < 1 in size everywhere else. Then each state's worst expected time lies between
//! v / (1 + ε) and v / (1 − ε), wherever v came from. So nothing else here has to be trusted.

use itertools::izip;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use selfstab_base::{Budget, Limit, mix};
use selfstab_state::TimeUnit;

use super::approximation::Approximation;
use super::operator::Operator;
use super::process::Process;
use super::{Accuracy, Quantity, exact};

/// The residual that is aimed at before a fraction is sought, so that few choices are left in doubt.
const BEFORE_EXACT: f64 = 1e-9;

pub(super) const TOO_LONG: Limit =
    Limit::Size("an expected time is too large to bound in floating point, and needs `--exact`");

/// A result gives the ends of its interval as floats, also where it has the fraction.
const MAX_TIME: f64 = 1e300;

/// The bounds, any fraction, and the node of the worst start unless every start is legal.
type Worst = ([f64; 2], Option<Result<BigRational, Limit>>, Option<usize>);

pub(super) fn worst(
    process: &Process<'_>,
    operator: &mut Operator<'_>,
    quantity: Quantity,
    accuracy: Accuracy,
    budget: &Budget,
) -> Result<Worst, Limit> {
    let _memory = budget.reserve(8 * (12 * process.nodes() + process.choices()) as u64)?;
    let greatest = |values: &[f64], sign: f64| {
        process
            .starts
            .iter()
            .copied()
            .min_by(|&a, &b| (sign * values[b]).total_cmp(&(sign * values[a])))
    };
    let (bounds, start, fraction) = match quantity {
        Quantity::Expected(unit) => {
            let goal =
                (accuracy.precision / 4.0).min(if accuracy.exact { BEFORE_EXACT } else { 0.25 });
            let found = match expected(process, operator, unit, goal, budget)? {
                None if accuracy.exact => return in_fractions(process, unit, budget),
                found => found.ok_or(TOO_LONG)?,
            };
            let start = greatest(&found.values, 1.0);
            let fraction =
                accuracy.exact.then(|| exact::expected(process, unit, Some(&found), budget));
            (found.bounds(found.values[start.unwrap_or(0)]), start, fraction)
        }
        Quantity::Within(steps) => {
            let (values, [relative, absolute]) = within(process, operator, steps, budget)?;
            let start = greatest(&values, -1.0);
            let least = values[start.unwrap_or(0)];
            let bounds = [
                (least * (1.0 - relative) - absolute).max(0.0),
                (least * (1.0 + relative) + absolute).min(1.0),
            ];
            (
                start.map_or([1.0; 2], |_| bounds),
                start,
                accuracy.exact.then(|| exact::within(process, steps, budget)),
            )
        }
    };
    Ok(match fraction {
        Some(Ok((fraction, start))) => (bounds, Some(Ok(fraction)), start),
        other => (bounds, other.map(|it| it.map(|it| it.0)), start),
    })
}

/// The worst expected time where floating point cannot bound it. The bounds then come from the fraction.
fn in_fractions(process: &Process<'_>, unit: TimeUnit, budget: &Budget) -> Result<Worst, Limit> {
    let (fraction, start) = exact::expected(process, unit, None, budget)?;
    let nearest = fraction.to_f64().filter(|&value| value < MAX_TIME);
    let nearest = nearest.ok_or(Limit::Size("an expected time is over 10³⁰⁰"))?;
    Ok(([nearest.next_down(), nearest.next_up()], Some(Ok(fraction)), start))
}

/// Policy iteration, until the residual is at most `goal` or is lost in rounding.
/// There is no approximation if the time is too large to bound in floating point.
pub(super) fn expected(
    process: &Process<'_>,
    operator: &mut Operator<'_>,
    unit: TimeUnit,
    goal: f64,
    budget: &Budget,
) -> Result<Option<Approximation>, Limit> {
    let nodes = process.nodes();
    let (mut values, mut residual, mut policy) =
        (vec![0.0; nodes], vec![0.0; nodes], vec![0; nodes - 1]);
    let (mut worth, mut sweeps, mut stalled_at) = (vec![0.0; process.choices()], 16, f64::INFINITY);
    loop {
        operator.apply(&values, 0..process.choices(), &mut worth);
        worth
            .iter_mut()
            .enumerate()
            .for_each(|(choice, it)| *it += f64::from(process.cost(choice, unit)));
        for node in 1..nodes {
            let best =
                process.choices_of(node).max_by(|&one, &other| worth[one].total_cmp(&worth[other]));
            policy[node - 1] =
                best.expect("an illegal state of an instance that stabilizes has a move");
            residual[node] = worth[policy[node - 1]] - values[node];
        }
        let rounding = (operator.roundings + 8.0) * f64::EPSILON * (norm(&values) + norm(&worth));
        let size = norm(&residual);
        if size + rounding <= goal || size <= rounding || !size.is_finite() {
            let error = size + rounding;
            return Ok((error < 0.5).then_some(Approximation { values, error, worth }));
        }
        // While the policy may still change, a rough solution will do.
        let rough = if process.choices() < nodes { 0.0 } else { size / 64.0 };
        let mut step = |from: &[f64], to: &mut [f64]| {
            operator.apply(from, policy.iter().copied(), &mut to[1..]);
            budget.progress("solving", (-size.log10()).max(0.0) as u64, None)
        };
        let correction = match bicgstab(
            &mut step,
            &residual,
            rough.max(goal / 2.0).max(rounding / 2.0),
            16 * sweeps,
        )? {
            Some(correction) => correction,
            // So many terms have gone down every path, and have hardly helped.
            None if sweeps > (4 * nodes).max(1 << 14) && size > 0.999 * stalled_at => {
                return Ok(None);
            }
            None => {
                (sweeps, stalled_at) = (2 * sweeps, size);
                iterate(&mut step, &residual, sweeps)?
            }
        };
        values.iter_mut().zip(correction).for_each(|(value, more)| *value += more);
    }
}

/// Multiplies by P, under one policy.
type Multiply<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> Result<(), Limit>;

/// An x with x − Px within `goal` of `right`, if van der Vorst's method finds one in so many `rounds`.
fn bicgstab(
    step: Multiply<'_>,
    right: &[f64],
    goal: f64,
    rounds: usize,
) -> Result<Option<Vec<f64>>, Limit> {
    let mut multiply = |from: &[f64], to: &mut [f64]| {
        step(from, to).map(|()| to.iter_mut().zip(from).for_each(|(to, from)| *to = from - *to))
    };
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    // A shadow that is slightly off keeps the method from breaking down on a regular problem.
    let shadow =
        Vec::from_iter((0..).zip(right).map(|(at, it)| it * (1.0 + (mix(at) % 1024) as f64 / 1e4)));
    let (mut rest, mut direction, mut rho) = (right.to_vec(), right.to_vec(), dot(&shadow, right));
    let [mut found, mut along, mut across] = [(); 3].map(|()| vec![0.0; right.len()]);
    for _ in 0..rounds {
        multiply(&direction, &mut along)?;
        let alpha = rho / dot(&shadow, &along);
        izip!(&mut found, &mut rest, &direction, &along)
            .for_each(|(x, r, d, a)| (*x, *r) = (*x + alpha * d, *r - alpha * a));
        if norm(&rest) > goal {
            multiply(&rest, &mut across)?;
            let omega = dot(&across, &rest) / dot(&across, &across);
            izip!(&mut found, &mut rest, &across)
                .for_each(|(x, r, a)| (*x, *r) = (*x + omega * *r, *r - omega * a));
            let before = std::mem::replace(&mut rho, dot(&shadow, &rest));
            let beta = rho / before * alpha / omega;
            izip!(&mut direction, &rest, &along)
                .for_each(|(d, r, a)| *d = r + beta * (*d - omega * a));
        }
        match norm(&rest) {
            size if size <= goal => return Ok(Some(found)),
            size if size > 1e6 * norm(right) => break,
            _ => {}
        }
    }
    Ok(None)
}

/// So many terms of right + P right + P² right + …, which converges where nothing else does.
fn iterate(step: Multiply<'_>, right: &[f64], terms: usize) -> Result<Vec<f64>, Limit> {
    let (mut sum, mut next) = (right.to_vec(), vec![0.0; right.len()]);
    for _ in 1..terms {
        step(&sum, &mut next)?;
        izip!(&mut sum, &next, right).for_each(|(sum, next, right)| *sum = next + right);
    }
    Ok(sum)
}

/// The greatest size; infinite if any is not a number.
fn norm(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, it| if it.is_nan() { f64::INFINITY } else { it.abs().max(most) })
}

/// Each node's least chance of being legal within `steps`, and its relative and absolute error. Nothing
/// is subtracted, so the absolute one comes only from numbers too small for floating point.
fn within(
    process: &Process<'_>,
    operator: &mut Operator<'_>,
    steps: u64,
    budget: &Budget,
) -> Result<(Vec<f64>, [f64; 2]), Limit> {
    const TINY: f64 = 1e-140;
    let relative = (steps as f64 * operator.roundings + 4.0) * f64::EPSILON;
    if relative > 0.25 {
        return Err(Limit::Size("so many steps cannot be followed in floating point"));
    }
    let (mut values, mut means) = (vec![0.0; process.nodes()], vec![0.0; process.choices()]);
    let mut may_underflow = process.least_chance() < TINY;
    values[0] = 1.0;
    for step in 0..steps {
        budget.progress("steps", step, Some(steps))?;
        operator.apply(&values, 0..process.choices(), &mut means);
        for (node, value) in values.iter_mut().enumerate().skip(1) {
            *value = means[process.choices_of(node)].iter().copied().fold(1.0, f64::min);
            may_underflow |= *value > 0.0 && *value < TINY;
        }
    }
    Ok((values, [relative, if may_underflow { 1e-280 } else { 0.0 }]))
}
