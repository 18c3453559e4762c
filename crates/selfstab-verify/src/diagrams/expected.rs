//! Bounds on a worst expected time, from a number v for each state, in exact arithmetic.
//!
//! Let M be the greatest v of a start, and a choice's *fall* be v less its mean after the choice. If every
//! fall is at least the choice's cost times M / high, no demon takes longer than `high`. If each state has a
//! fall of at most the cost times M / low, the demon that chooses so takes at least `low`.

use std::io::Read;

use num_bigint::{BigInt, Sign};
use selfstab_base::Limit;
use selfstab_state::{Choice, Demon, Feature, Features, Protocol, Scheduler};
use serde::{Deserialize, Serialize};

use super::Derivation;
use crate::error::ensure;
use crate::ranking::for_each_state;
use crate::{Unit, VerifyError, packing};

/// The most outcomes that the choices of one state may have together.
const MAX_OUTCOMES: u64 = 1 << 22;

/// An interval that holds a worst expected time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expected {
    /// Steps or moves.
    pub unit: Unit,
    /// The lower end, which counts as the decimal that it is written as.
    pub low: f64,
    /// The upper end, which counts in the same way.
    pub high: f64,
    /// Eight bytes for each tuple, the least significant first, packed. Legal states count as 0.
    pub values: String,
}

/// The numbers of the tuples, in lexicographic order.
struct Numbering<'a> {
    protocol: &'a Protocol,
    values: Vec<u64>,
}

impl Expected {
    /// The most tuples for which there are such bounds.
    pub const MAX_STATES: u64 = 1 << 24;

    /// The features for which these numbers bound an expected time.
    #[rustfmt::skip]
    pub(crate) const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Faults, Always, Start, LeadsTo, Random, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        ])
    };

    pub(crate) fn check(&self, proof: &Derivation<'_>, demon: Demon) -> Result<(), VerifyError> {
        let (bits, budget, protocol) =
            (&proof.model.bits, proof.model.budget, proof.model.bits.protocol);
        ensure(protocol.is_by_chance(demon) && self.unit != Unit::Rounds, || {
            "an expected time counts the steps or moves of rules with `random`, or of the random demon".to_owned()
        })?;
        ensure(proof.model.shift.is_none(), || {
            "a shift does not go with an expected time".to_owned()
        })?;
        let size = u64::try_from(protocol.count_states()).ok().filter(|&it| it <= Self::MAX_STATES);
        let size = size
            .ok_or(Limit::Size("the certificate of an expected time covers at most 2²⁴ states"))?;
        let (_memory, mut bytes) = (budget.reserve(17 * size)?, Vec::new());
        packing::unpack(&self.values)?
            .take(8 * size + 1)
            .read_to_end(&mut bytes)
            .map_err(packing::damaged)?;
        ensure(bytes.len() as u64 == 8 * size, || {
            format!("there must be a value for each of the {size} states")
        })?;
        let (mut values, mut is_illegal, mut most) = (Vec::new(), Vec::new(), 0);
        for (state, &value) in protocol.tuples().zip(bytes.as_chunks().0) {
            budget.poll()?;
            let counts = bits.contains(&proof.illegal, &state);
            let value = if counts { u64::from_le_bytes(value) } else { 0 };
            ensure(!counts || value > 0, || {
                format!("the value at {} is 0", protocol.describe(&state))
            })?;
            most = most.max(if bits.contains(&proof.starts, &state) { value } else { 0 });
            is_illegal.push(counts);
            values.push(value);
        }
        let ends = decimal(self.low).zip(decimal(self.high));
        let (low, high) =
            ends.ok_or_else(|| VerifyError::refused("an expected time is not negative"))?;
        if most == 0 {
            return ensure(self.low == 0.0, || "every start is legal".to_owned());
        }
        let (numbering, scheduler) = (Numbering { protocol, values }, Scheduler::of(demon));
        for_each_state(size as usize, "checking an expected time", budget, |number| {
            if !is_illegal[number] {
                return Ok(());
            }
            let (state, mut is_attained) = (numbering.state(number), false);
            let outcomes = protocol.all_choices(&state)?;
            if scheduler.most_choices(&outcomes) > MAX_OUTCOMES {
                return Err(Limit::Size("a state has over 2²² outcomes").into());
            }
            // The demon picks an action for each mover, and chance picks among its outcomes.
            let actions =
                Vec::from_iter(outcomes.iter().map(|own| {
                    Vec::from_iter(own.chunk_by(|one, next| one.action == next.action))
                }));
            // A choice has a cost, and the mean after it is a fraction.
            let mut confirm = |cost: usize, (sum, total): (BigInt, BigInt)| {
                budget.poll()?;
                let (fall, due) = (&total * numbering.values[number] - sum, total * most * cost);
                ensure(&fall * &high.0 >= &due * &high.1, || {
                    format!("a choice at {} can take longer than `high`", protocol.describe(&state))
                })?;
                is_attained |= fall * &low.0 <= due * &low.1;
                Ok::<_, VerifyError>(())
            };
            let mean = |movers: &[(usize, &&[Choice])]| {
                let total = |outcomes: &[Choice]| {
                    outcomes.iter().map(|outcome| BigInt::from(outcome.weight)).sum::<BigInt>()
                };
                let sum = numbering.weighted_sum(movers, &mut state.clone());
                (sum, movers.iter().map(|(_, outcomes)| total(outcomes)).product())
            };
            if demon == Demon::Random {
                let privileged = actions.iter().enumerate().filter(|(_, own)| !own.is_empty());
                let of_machine = |(machine, own): (usize, &Vec<_>)| {
                    average(own.iter().map(|action| mean(&[(machine, action)])))
                };
                confirm(1, average(privileged.map(of_machine)))?;
            } else {
                scheduler.for_each_choice(protocol, &actions, |movers| {
                    confirm(if self.unit == Unit::Moves { movers.len() } else { 1 }, mean(movers))
                })?;
            }
            ensure(is_attained, || {
                format!("no choice at {} takes as long as `low`", protocol.describe(&state))
            })
        })
    }
}

impl Numbering<'_> {
    fn state(&self, mut number: usize) -> Vec<i64> {
        let mut state = vec![0; self.protocol.variables().len()];
        for (value, variable) in state.iter_mut().zip(self.protocol.variables()).rev() {
            let size = variable.domain.size() as usize;
            (*value, number) = (variable.domain.value((number % size) as u64), number / size);
        }
        state
    }

    /// The values after each joint outcome of `movers`, times its weight. Each outcome writes all that its machine can.
    fn weighted_sum(&self, movers: &[(usize, &&[Choice])], state: &mut [i64]) -> BigInt {
        let Some(((machine, outcomes), others)) = movers.split_first() else {
            let places = self.protocol.domains().zip(&*state);
            return self.values[places.fold(0, |high, (domain, &it)| {
                high * domain.size() + domain.index_of(it).unwrap_or(0)
            }) as usize]
                .into();
        };
        let after = |outcome: &Choice| {
            self.protocol.apply(*machine, outcome, state);
            self.weighted_sum(others, state) * outcome.weight
        };
        outcomes.iter().map(after).sum()
    }
}

/// The mean of some `fractions`, each a numerator and a denominator.
fn average(fractions: impl Iterator<Item = (BigInt, BigInt)>) -> (BigInt, BigInt) {
    let (mut sum, mut total, mut count) = (BigInt::ZERO, BigInt::from(1), 0);
    for (numerator, denominator) in fractions {
        (sum, total, count) =
            (sum * &denominator + numerator * &total, total * denominator, count + 1);
    }
    (sum, total * count)
}

/// The numerator and the denominator of `number` as it is written, unless it is negative.
fn decimal(number: f64) -> Option<(BigInt, BigInt)> {
    let text = number.to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let numerator = format!("{whole}{fraction}")
        .parse::<BigInt>()
        .ok()
        .filter(|it| it.sign() != Sign::Minus)?;
    Some((numerator, BigInt::from(10).pow(fraction.len() as u32)))
}
