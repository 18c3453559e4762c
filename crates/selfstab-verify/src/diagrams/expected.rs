//! Bounds on a worst expected time, from a number v for each state, in exact arithmetic.
//!
//! Let M be the greatest v of a start, and a choice's *fall* be v less its mean after the choice. If every
//! fall is at least the choice's cost times M / high, no demon takes longer than `high`. If each state has a
//! fall of at most the cost times M / low, the demon that chooses so takes at least `low`.
//!
//! Where v is the same throughout each orbit of some automorphisms, so are the falls, and one state of each is enough.

use std::io::Read;
use std::ops::{Add, Mul};

use num_bigint::{BigInt, Sign};
use selfstab_base::{Budget, Limit};
use selfstab_state::{Automorphism, Choice, Demon, Feature, Features, Protocol, Scheduler};
use serde::{Deserialize, Serialize};

use super::Derivation;
use crate::error::ensure;
use crate::ranking::for_each_state;
use crate::{Unit, VerifyError, orbits, packing};

/// The most outcomes that the choices of one state may have together.
const MAX_OUTCOMES: u64 = 1 << 24;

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
    /// What leaves them as they are.
    #[serde(default, skip_serializing_if = "Symmetry::is_trivial")]
    pub symmetry: Symmetry,
}

/// Generators of a group of automorphisms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symmetry {
    /// Each as the image of every machine.
    pub permutations: Vec<Vec<usize>>,
    /// Whether those [that rename values](Automorphism::of_values) are among them.
    pub renames: bool,
}

impl Symmetry {
    fn is_trivial(&self) -> bool {
        self.permutations.is_empty() && !self.renames
    }

    /// For each tuple, the number of the first in its orbit. There must be at most [`Expected::MAX_STATES`].
    pub fn leaders(&self, protocol: &Protocol, budget: &Budget) -> Result<Vec<u32>, VerifyError> {
        let mut maps = orbits::automorphisms(protocol, &self.permutations, budget)?;
        if self.renames {
            maps.extend(Automorphism::of_values(protocol, budget)?);
        }
        let size = protocol.domains().map(|domain| domain.size() as usize).product();
        let (mut leaders, mut stack) = (vec![u32::MAX; size], Vec::new());
        for leader in 0..size {
            stack.push(leader);
            while let Some(member) = stack.pop() {
                if leaders[member] == u32::MAX {
                    budget.poll()?;
                    leaders[member] = leader as u32;
                    let state = state(protocol, member);
                    stack.extend(
                        maps.iter().map(|map| number(protocol, &map.apply(protocol, &state))),
                    );
                }
            }
        }
        Ok(leaders)
    }
}

/// The outcomes of one action: what each adds to the number of a state, and its weight.
type Lottery = Vec<(isize, u64)>;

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
            Auxiliary, Channel, Unsure, ReadWrite, Byzantine,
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
        let (_memory, mut bytes) = (budget.reserve(20 * size)?, Vec::new());
        packing::unpack(&self.values)?
            .take(8 * size + 1)
            .read_to_end(&mut bytes)
            .map_err(packing::damaged)?;
        ensure(bytes.len() as u64 == 8 * size, || {
            format!("there must be a value for each of the {size} states")
        })?;
        let (mut values, mut most) = (Vec::<u64>::new(), 0);
        for (state, &value) in protocol.tuples().zip(bytes.as_chunks().0) {
            budget.poll()?;
            let counts = bits.contains(&proof.illegal, &state);
            let value = if counts { u64::from_le_bytes(value) } else { 0 };
            ensure(!counts || value > 0, || {
                format!("the value at {} is 0", protocol.describe(&state))
            })?;
            most = most.max(if bits.contains(&proof.starts, &state) { value } else { 0 });
            values.push(value);
        }
        let ends = decimal(self.low).zip(decimal(self.high));
        let (low, high) =
            ends.ok_or_else(|| VerifyError::refused("an expected time is not negative"))?;
        if most == 0 {
            return ensure(self.low == 0.0, || "every start is legal".to_owned());
        }
        let (leaders, scheduler) = (self.symmetry.leaders(protocol, budget)?, Scheduler::of(demon));
        for_each_state(size as usize, "checking an expected time", budget, |from| {
            let leader = leaders[from] as usize;
            ensure(values[from] == values[leader], || {
                format!(
                    "the values differ in the orbit of {}",
                    protocol.describe(&state(protocol, from))
                )
            })?;
            if values[from] == 0 || from != leader {
                return Ok(());
            }
            let (state, mut is_attained) = (state(protocol, from), false);
            let (outcomes, excused) =
                (protocol.all_choices(&state)?, protocol.excused(demon, &state)?);
            if scheduler.most_choices(&outcomes, &excused) > MAX_OUTCOMES {
                return Err(Limit::Size("a state has over 2²⁴ outcomes").into());
            }
            // The demon picks an action for each mover, and chance picks among its outcomes.
            let lotteries = |(machine, own): (usize, &Vec<Choice>)| {
                let effect = |outcome: &Choice| {
                    let mut next = state.clone();
                    protocol.apply(machine, outcome, &mut next);
                    (number(protocol, &next) as isize - from as isize, outcome.weight)
                };
                let actions = own.chunk_by(|one, next| one.action == next.action);
                Vec::from_iter(actions.map(|action| Lottery::from_iter(action.iter().map(effect))))
            };
            let actions = Vec::from_iter(outcomes.iter().enumerate().map(lotteries));
            // A choice has a cost, and the mean after it is a fraction.
            let mut confirm = |cost: usize, (sum, total): (BigInt, BigInt)| {
                budget.poll()?;
                let (fall, due): (BigInt, BigInt) =
                    (&total * values[from] - sum, total * most * cost);
                ensure(&fall * &high.0 >= &due * &high.1, || {
                    format!("a choice at {} can take longer than `high`", protocol.describe(&state))
                })?;
                is_attained |= fall * &low.0 <= due * &low.1;
                Ok::<_, VerifyError>(())
            };
            let mean = |movers: &[(usize, &Lottery)]| {
                let total = |lottery: &Lottery| {
                    lottery.iter().map(|&(_, weight)| u128::from(weight)).sum::<u128>()
                };
                let total: BigInt = movers.iter().map(|(_, lottery)| total(lottery)).product();
                // The sum is at most that times the greatest value.
                match total.bits() <= 64 {
                    true => (weighted_sum::<u128>(&values, from, movers).into(), total),
                    false => (weighted_sum::<BigInt>(&values, from, movers), total),
                }
            };
            if demon == Demon::Random {
                let privileged = actions.iter().enumerate().filter(|(_, own)| !own.is_empty());
                let of_machine = |(machine, own): (usize, &Vec<_>)| {
                    average(own.iter().map(|action| mean(&[(machine, action)])))
                };
                confirm(1, average(privileged.map(of_machine)))?;
            } else {
                scheduler.for_each_choice(protocol, &actions, &excused, |movers| {
                    confirm(if self.unit == Unit::Moves { movers.len() } else { 1 }, mean(movers))
                })?;
            }
            ensure(is_attained, || {
                format!("no choice at {} takes as long as `low`", protocol.describe(&state))
            })
        })
    }
}

/// The tuple with this `number`, in lexicographic order.
fn state(protocol: &Protocol, mut number: usize) -> Vec<i64> {
    let mut state = vec![0; protocol.variables().len()];
    for (value, variable) in state.iter_mut().zip(protocol.variables()).rev() {
        let size = variable.domain.size() as usize;
        (*value, number) = (variable.domain.value((number % size) as u64), number / size);
    }
    state
}

fn number(protocol: &Protocol, state: &[i64]) -> usize {
    protocol.domains().zip(state).fold(0, |high, (domain, &value)| {
        high * domain.size() + domain.index_of(value).unwrap_or(0)
    }) as usize
}

/// The values after each joint outcome of `movers`, times its weight. The effects of movers add up, since
/// only the demons that move one machine at a time allow shared variables.
fn weighted_sum<T>(values: &[u64], from: usize, movers: &[(usize, &Lottery)]) -> T
where
    T: From<u64> + Add<Output = T> + Mul<Output = T>,
{
    let (mut sum, others) = (T::from(0), &movers[1..]);
    for &(effect, weight) in movers[0].1 {
        let to = from.wrapping_add_signed(effect);
        let after: T =
            if others.is_empty() { values[to].into() } else { weighted_sum(values, to, others) };
        sum = sum + after * T::from(weight);
    }
    sum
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
