//! How the demon picks its moves: it gives each a score, and takes the best.
//!
//! A score is a weighted sum of a few traits that any move of any protocol has. The weights differ by
//! orders of magnitude, so that one trait often just breaks the ties of another.

use std::rc::Rc;

use itertools::Itertools;
use rand::prelude::*;
use selfstab_base::mix;
use selfstab_state::{Fairness, Protocol, TimeUnit};

use super::circuit::Wiring;
use super::position::Position;

/// What a score is made of.
#[derive(Clone, Copy)]
enum Trait {
    /// How many more machines are privileged after the move. A greedy demon goes by this.
    Gain,
    /// Whether the round waits for the machine.
    Awaited,
    /// The machine's place in a fixed order.
    Rank,
    /// When it became privileged.
    Since,
    /// When it last moved.
    Moved,
    /// How far its values rise.
    Rise,
    /// How far they change.
    Change,
    /// A fixed liking for each rule.
    Rule,
    /// Chance.
    Noise,
}

const TRAITS: usize = Trait::Noise as usize + 1;

/// More than any weight that is drawn.
const DOMINANT: f64 = 4096.0;

/// Which further machines move with the best one, where the demon allows that.
#[derive(Clone, Copy)]
pub(super) struct Company {
    /// The most movers in a step.
    pub most: usize,
    /// The chance that each one joins.
    pub chance: f64,
    /// Whether only neighbours of movers join, and not any machine.
    pub is_local: bool,
}

#[derive(Clone)]
pub(super) struct Tactic {
    weights: [f64; TRAITS],
    /// For each machine, from 0 to 1.
    ranks: Rc<[f64]>,
    pub company: Company,
    seed: u64,
}

impl Tactic {
    /// One to which `fairness` does not object. It moves whoever has waited longest, and leaves
    /// something to chance where more is owed than a move of each machine.
    pub fn fair(protocol: &Protocol, fairness: Fairness) -> Self {
        let mut weights = [0.0; TRAITS];
        weights[Trait::Moved as usize] = -1.0;
        if fairness == Fairness::Gouda || protocol.tells_actions_apart() {
            weights[Trait::Noise as usize] = 4.0;
        }
        let company = Company { most: 1, chance: 0.0, is_local: true };
        Self { weights, ranks: vec![0.0; protocol.machines().len()].into(), company, seed: 0 }
    }

    /// A random one, which is likely to be bad in `unit`.
    pub fn random(protocol: &Protocol, unit: TimeUnit, random: &mut impl Rng) -> Self {
        let mut tactic = Self {
            weights: std::array::from_fn(|_| weight(random)),
            ranks: ranks(protocol, random),
            company: company(unit, random),
            seed: random.random(),
        };
        if random.random() {
            tactic.weights[Trait::Gain as usize] = DOMINANT;
        }
        if unit == TimeUnit::Rounds && random.random_ratio(2, 3) {
            tactic.weights[Trait::Awaited as usize] = 8.0 * DOMINANT;
        }
        tactic
    }

    /// One like this that goes by chance alone.
    pub fn blind(&self, unit: TimeUnit, random: &mut impl Rng) -> Self {
        let mut weights = [0.0; TRAITS];
        weights[Trait::Noise as usize] = 1.0;
        Self {
            weights,
            ranks: self.ranks.clone(),
            company: company(unit, random),
            seed: random.random(),
        }
    }

    /// One that differs a little.
    pub fn varied(&self, protocol: &Protocol, unit: TimeUnit, random: &mut impl Rng) -> Self {
        let mut tactic = self.clone();
        match random.random_range(0..10) {
            0..4 => tactic.weights[random.random_range(0..TRAITS)] = weight(random),
            4 => tactic.ranks = ranks(protocol, random),
            5 | 6 => {
                let machine = random.random_range(0..self.ranks.len());
                Rc::make_mut(&mut tactic.ranks)[machine] = random.random();
            }
            7 => tactic.company = company(unit, random),
            8 => tactic.seed = random.random(),
            _ => tactic = Self::random(protocol, unit, random),
        }
        tactic
    }

    pub fn looks_ahead(&self) -> bool {
        self.weights[Trait::Gain as usize] != 0.0
    }

    pub fn heeds_rounds(&self) -> bool {
        self.weights[Trait::Awaited as usize] != 0.0
    }

    /// A number from 0 to 1 that depends on its seed and on `keys`.
    pub fn draw(&self, keys: [u64; 3]) -> f64 {
        let hash = keys.into_iter().fold(self.seed, |hash, key| mix(mix(hash) ^ key));
        (mix(hash) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The score of an enabled `action` of `machine`, whose moves can change the privileges of the
    /// `disturbed`. It uses `writes` for room.
    pub fn score(
        &self,
        position: &mut Position<'_>,
        (machine, action): (usize, usize),
        disturbed: &[usize],
        writes: &mut Vec<(usize, i64)>,
    ) -> f64 {
        let Wiring { protocol, rules, enabled, .. } = position.circuit.wiring;
        let (status, n) = (position.machines[machine], rules.len() as f64);
        let (mut gain, mut rise, mut change) = (0.0, 0.0, 0.0);
        writes.clear();
        for &(variable, gate) in &rules[machine][action].assignments {
            let (old, size) =
                (position.circuit.state()[variable], protocol.domain(variable).starts().size());
            let new = position.circuit.get(gate).unwrap_or(old);
            let by = ((new as f64 - old as f64) / size as f64).clamp(-1.0, 1.0);
            (rise, change) = (rise + by, change + by.abs());
            writes.push((variable, new));
        }
        if self.looks_ahead() {
            let mut swap = |position: &mut Position<'_>| {
                for (variable, value) in writes.iter_mut() {
                    *value = position.circuit.set(*variable, *value);
                }
            };
            swap(position);
            for &other in disturbed {
                let will_be = position.circuit.holds(enabled[other]) == Some(true);
                gain += f64::from(will_be) - f64::from(position.machines[other].can_move);
            }
            swap(position);
        }
        let drawn = |which: Trait, keys| {
            if self.weights[which as usize] == 0.0 { 0.0 } else { self.draw(keys) }
        };
        let rule = protocol.machines()[machine].actions[action].rule as u64;
        let mut traits = [0.0; TRAITS];
        for (which, value) in [
            (Trait::Gain, gain),
            (Trait::Awaited, f64::from(position.awaits(machine))),
            (Trait::Rank, self.ranks[machine]),
            (Trait::Since, status.since as f64 / n),
            (Trait::Moved, status.moved as f64 / n),
            (Trait::Rise, rise),
            (Trait::Change, change),
            (Trait::Rule, drawn(Trait::Rule, [u64::MAX, 0, rule])),
            (
                Trait::Noise,
                drawn(Trait::Noise, [position.clock.steps, machine as u64, action as u64]),
            ),
        ] {
            traits[which as usize] = value;
        }
        traits.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum()
    }
}

fn weight(random: &mut impl Rng) -> f64 {
    let size = f64::from(1 << (3 * random.random_range(0..4)));
    size * [-1.0, 0.0, 0.0, 0.0, 1.0][random.random_range(0..5)]
}

fn company(unit: TimeUnit, random: &mut impl Rng) -> Company {
    // Moving together saves steps and ends rounds, so each measure has its own liking for it.
    let is_alone = random.random_ratio(if unit == TimeUnit::Steps { 2 } else { 1 }, 3);
    Company {
        most: if is_alone { 1 } else { [2, 3, usize::MAX, usize::MAX][random.random_range(0..4)] },
        chance: [0.1, 0.5, 1.0, 1.0][random.random_range(0..4)],
        is_local: random.random(),
    }
}

fn ranks(protocol: &Protocol, random: &mut impl Rng) -> Rc<[f64]> {
    let n = protocol.machines().len();
    if random.random_ratio(1, 4) {
        return (0..n).map(|_| random.random()).collect();
    }
    let origin = if random.random() { 0 } else { random.random_range(0..n) };
    gradient(protocol, origin, random).into_iter().map(|far| far as f64 / n as f64).collect()
}

/// How far each machine is from `origin`: along the edges, or else by counting up or down from it.
pub(super) fn gradient(protocol: &Protocol, origin: usize, random: &mut impl Rng) -> Vec<usize> {
    let n = protocol.machines().len();
    match random.random_range(0..3) {
        0 => return (0..n).map(|machine| (machine + n - origin) % n).collect_vec(),
        1 => return (0..n).map(|machine| (origin + n - machine) % n).collect_vec(),
        _ => {}
    }
    let (mut distances, mut queue) = (vec![n; n], std::collections::VecDeque::from([origin]));
    distances[origin] = 0;
    while let Some(machine) = queue.pop_front() {
        for &neighbour in &protocol.machines()[machine].neighbours {
            if distances[neighbour] == n {
                distances[neighbour] = distances[machine] + 1;
                queue.push_back(neighbour);
            }
        }
    }
    distances
}
