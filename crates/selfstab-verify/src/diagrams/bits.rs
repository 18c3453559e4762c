//! States as bits, and expressions as the set of states for each of their values.
//!
//! Machine by machine, there is a bit for whether it moves, some for which action it takes, one for
//! whether the round waits for it, and then those of its variables, the highest first. Each of the last
//! two kinds is followed by its *next* bit, which has its value after a step.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use itertools::Itertools;
use selfstab_base::{Budget, FastMap, Limit};
use selfstab_state::{Duty, Expr, Protocol, State};

use super::sets::{Bit, Set, Universe};

/// The most values that a variable or an expression may have.
const MAX_VALUES: usize = 1 << 12;
const TOO_MANY_VALUES: Limit =
    Limit::Size("a certificate by diagrams takes 4096 values of a variable or an expression");

/// Disjoint sets, by the value there. Where an expression has a fault, it has no value.
pub(super) type ByValue<T = i64> = BTreeMap<T, Set>;

pub(super) struct Bits<'a> {
    pub protocol: &'a Protocol,
    pub all: Universe,
    /// By machine.
    pub moved: Vec<Bit>,
    pub action: Vec<Vec<Bit>>,
    pub waiting: Vec<Bit>,
    /// By variable: the position of its value in its domain.
    pub position: Vec<Vec<Bit>>,
    /// The bits that have a next one, rising.
    pub current: Vec<Bit>,
    /// The expressions that have been evaluated. Rules repeat many.
    known: Mutex<FastMap<Expr, ByValue>>,
    /// For each queue that has been asked about, what its receiver leaves in it.
    left: Mutex<FastMap<usize, ByValue>>,
    budget: &'a Budget,
}

impl<'a> Bits<'a> {
    /// With the machines in this `order`, which has each once; and the variables of each in the order of `variables`.
    pub fn new(
        protocol: &'a Protocol,
        order: &[usize],
        variables: &[usize],
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        if protocol.domains().any(|it| it.size() > MAX_VALUES as u64) {
            return Err(TOO_MANY_VALUES);
        }
        let (mut moved, mut waiting, mut action) =
            (vec![0; order.len()], vec![0; order.len()], vec![Vec::new(); order.len()]);
        let (mut position, mut count) = (vec![Vec::new(); protocol.variables().len()], 0);
        let mut take = |values: usize, stride: Bit| {
            let first = count;
            count += stride * values.next_power_of_two().ilog2();
            Vec::from_iter((first..count).step_by(stride as usize))
        };
        let tells_actions = protocol.goal().is_random || protocol.tells_actions_apart();
        for &index in order {
            let machine = &protocol.machines()[index];
            moved[index] = take(2, 1)[0];
            action[index] = take(if tells_actions { machine.actions.len() } else { 1 }, 1);
            waiting[index] = take(2, 2)[0];
            let place = |own: &&usize| variables.iter().position(|variable| variable == *own);
            for &own in machine.owns.iter().sorted_by_key(place) {
                position[own] = take(protocol.domain(own).size() as usize, 2);
            }
        }
        let mut current = [position.concat(), waiting.clone()].concat();
        current.sort_unstable();
        let states = protocol.domains().fold(1_u64, |all, it| all.saturating_mul(it.size()));
        let all = Universe::new(count, states, budget)?;
        Ok(Self {
            protocol,
            all,
            moved,
            action,
            waiting,
            position,
            current,
            known: Mutex::default(),
            left: Mutex::default(),
            budget,
        })
    }

    /// Where `bits` spell `number`; or, with an `offset` of 1, where their next bits do.
    pub fn spell(&self, bits: &[Bit], number: u64, offset: Bit) -> Result<Set, Limit> {
        self.all.cube(digits(bits, number).map(|(bit, value)| (bit + offset, value)))
    }

    /// The choices in which the machine of `duty` moves by one of its actions.
    pub fn pays(&self, duty: &Duty) -> Result<Set, Limit> {
        let mut actions = duty
            .actions
            .iter()
            .map(|&action| self.spell(&self.action[duty.machine], action as u64, 0));
        let chosen = actions.try_fold(self.all.constant(false), |any, action| any.or(&action?))?;
        chosen.and(&self.all.bit(self.moved[duty.machine])?)
    }

    /// The cube of `bits`, for setting them free.
    pub fn cube(&self, bits: &[Bit], offset: Bit) -> Result<Set, Limit> {
        self.all.cube(bits.iter().map(|it| (it + offset, true)))
    }

    /// Whether `set` has `state`, when no round waits.
    pub fn contains(&self, set: &Set, state: &[i64]) -> bool {
        let positions = self
            .protocol
            .domains()
            .zip(state)
            .map(|(domain, &it)| domain.index_of(it).unwrap_or(0));
        let bits = self.position.iter().zip(positions).flat_map(|(bits, it)| digits(bits, it));
        set.contains(bits.chain(self.waiting.iter().map(|&it| (it, false))))
    }

    /// Some state of `set`.
    pub fn pick(&self, set: &Set) -> Option<State> {
        let values = set.pick()?;
        let number = |bits: &Vec<Bit>| {
            bits.iter().fold(0, |high, &it| 2 * high + u64::from(values[it as usize]))
        };
        Some(
            self.protocol
                .domains()
                .zip(&self.position)
                .map(|(domain, it)| domain.value(number(it) % domain.size()))
                .collect(),
        )
    }

    /// Where `expr` has a value for which `test` holds.
    pub fn holds(&self, expr: &Expr, test: impl Fn(i64) -> bool) -> Result<Set, Limit> {
        self.select(&self.eval(expr)?, test)
    }

    pub fn select(&self, values: &ByValue, test: impl Fn(i64) -> bool) -> Result<Set, Limit> {
        values
            .iter()
            .filter(|it| test(*it.0))
            .try_fold(self.all.constant(false), |all, it| all.or(it.1))
    }

    /// [`Protocol::eval`], in all states at once.
    pub fn eval(&self, expr: &Expr) -> Result<ByValue, Limit> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(values) = known().get(expr) {
            return Ok(values.clone());
        }
        let values = self.eval_anew(expr)?;
        known().insert(expr.clone(), values.clone());
        Ok(values)
    }

    fn eval_anew(&self, expr: &Expr) -> Result<ByValue, Limit> {
        let only = |value| ByValue::from([(value, self.all.constant(true))]);
        match expr {
            Expr::Int(value) => Ok(only(*value)),
            Expr::Moved(machine) => {
                self.count(&[self.pays(&self.protocol.own_duty(*machine, false))?])
            }
            Expr::Var(variable) | Expr::Next(variable) => {
                let offset = matches!(expr, Expr::Next(_)).into();
                let values = self.protocol.domain(*variable).values().zip(0..);
                values
                    .map(|(value, it)| {
                        Ok((value, self.spell(&self.position[*variable], it, offset)?))
                    })
                    .collect()
            }
            Expr::Unary(op, operand) => {
                self.join(&self.eval(operand)?, &only(0), |it, _| op.apply(it).ok())
            }
            Expr::Binary(op, sides) => {
                self.join(&self.eval(&sides[0])?, &self.eval(&sides[1])?, |left, right| {
                    op.apply(left, right).ok()
                })
            }
            Expr::If(parts) => {
                let condition = self.eval(&parts[0])?;
                let then = self.join(&condition, &self.eval(&parts[1])?, |test, it| {
                    (test != 0).then_some(it)
                })?;
                merge(
                    then,
                    self.join(&condition, &self.eval(&parts[2])?, |test, it| {
                        (test == 0).then_some(it)
                    })?,
                )
            }
            Expr::Fold(op, terms) => {
                let mut so_far = ByValue::from([(op.empty(), self.all.constant(true))]);
                for (condition, term) in terms {
                    let (settled, open): (ByValue<_>, ByValue<_>) =
                        so_far.into_iter().partition(|it| op.is_settled(it.0));
                    let condition = self.eval(condition)?;
                    let skipped =
                        self.join(&open, &condition, |it, test| (test == 0).then_some(it))?;
                    let counted = self.join(&condition, &self.eval(term)?, |test, it| {
                        (test != 0).then_some(it)
                    })?;
                    let included = self.join(&open, &counted, |so_far, it| {
                        op.include(so_far, it).ok().map(Some)
                    })?;
                    so_far = merge(merge(settled, skipped)?, included)?;
                }
                Ok(so_far.into_iter().filter_map(|(value, set)| Some((value?, set))).collect())
            }
            Expr::Enabled(machine) => self.protocol.machines()[*machine].actions.iter().try_fold(
                only(0),
                |count, action| {
                    self.join(&count, &self.eval(&action.guard)?, |count, guard| {
                        Some(count + i64::from(guard != 0))
                    })
                },
            ),
            Expr::Fail(_) => Ok(ByValue::new()),
        }
    }

    /// What `queue` holds once its receiver has moved or rested, and then these `messages` have been added.
    pub fn contents(&self, queue: usize, messages: &[&Expr]) -> Result<ByValue, Limit> {
        let (protocol, old) = (self.protocol, Expr::Var(queue));
        let receiver = protocol.variables()[queue].owner;
        let known = self.left.lock().unwrap_or_else(PoisonError::into_inner).get(&queue).cloned();
        let mut contents = known.unwrap_or_default();
        if contents.is_empty() {
            let mut untaken = self.all.constant(true);
            let when = |value, choices| {
                self.join(&self.eval(value)?, &ByValue::from([(0, choices)]), |left, _| Some(left))
            };
            for (number, action) in protocol.machines()[receiver].actions.iter().enumerate() {
                if let Some((_, taken)) =
                    action.assignments().find(|(variable, _)| *variable == queue)
                {
                    let chosen = self
                        .spell(&self.action[receiver], number as u64, 0)?
                        .and(&self.all.bit(self.moved[receiver])?)?;
                    untaken = untaken.minus(&chosen)?;
                    contents = merge(contents, when(taken, chosen)?)?;
                }
            }
            contents = merge(contents, when(&old, untaken)?)?;
            self.left
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(queue, contents.clone());
        }
        messages.iter().try_fold(contents, |contents, message| {
            self.join(&contents, &self.eval(message)?, |before, message| {
                Some(protocol.add_message(queue, before, message))
            })
        })
    }

    /// By how many of `sets` a valuation is in.
    pub fn count(&self, sets: &[Set]) -> Result<ByValue, Limit> {
        sets.iter().try_fold(ByValue::from([(0, self.all.constant(true))]), |count, set| {
            self.join(&count, &ByValue::from([(0, set.not()?), (1, set.clone())]), |count, it| {
                Some(count + it)
            })
        })
    }

    /// What `op` makes of each pair of values that occur together.
    fn join<L: Copy, T: Ord>(
        &self,
        left: &ByValue<L>,
        right: &ByValue,
        op: impl Fn(L, i64) -> Option<T>,
    ) -> Result<ByValue<T>, Limit> {
        let mut joined = ByValue::new();
        for (&one, here) in left {
            self.budget.poll()?;
            for (value, there) in
                right.iter().filter_map(|(&other, there)| Some((op(one, other)?, there)))
            {
                joined = merge(joined, [(value, here.and(there)?)])?;
            }
        }
        self.all.tidy().map(|()| joined)
    }
}

fn digits(bits: &[Bit], number: u64) -> impl DoubleEndedIterator<Item = (Bit, bool)> {
    bits.iter()
        .enumerate()
        .map(move |(place, &bit)| (bit, number >> (bits.len() - 1 - place) & 1 == 1))
}

fn merge<T: Ord>(
    mut values: ByValue<T>,
    more: impl IntoIterator<Item = (T, Set)>,
) -> Result<ByValue<T>, Limit> {
    for (value, set) in more.into_iter().filter(|it| !it.1.is_empty()) {
        let all = values.get(&value).map_or(Ok(set.clone()), |it| it.or(&set))?;
        values.insert(value, all);
    }
    if values.len() > MAX_VALUES { Err(TOO_MANY_VALUES) } else { Ok(values) }
}
