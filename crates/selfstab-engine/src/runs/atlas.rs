//! What the runs of one climb have shown of the states that they passed: the most time that followed
//! each, and the step that led to it.
//!
//! A later run that strays from the best so far can go on from there as well as any run ever did. That
//! pays only where runs meet again, and so only on a small instance. A state is known by its hash: a
//! collision costs at most a poor step.

use std::ops::Range;

use selfstab_base::{FastMap, mix};
use selfstab_state::TimeUnit;

use super::position::{Position, Turn, steps};
use super::tactic::Tactic;

/// The most turns that are kept. Then it starts afresh.
const MAX_TURNS: usize = 1 << 17;

pub(super) struct Atlas {
    unit: TimeUnit,
    /// For each key, the time, and where the step is in `turns`.
    known: FastMap<u64, (u32, Range<u32>)>,
    turns: Vec<Turn>,
}

/// How a run uses an atlas.
pub(super) struct Guide<'a> {
    pub atlas: &'a Atlas,
    /// The chance of leaving a known step for one of the `stray` tactic.
    pub straying: f64,
    pub stray: Tactic,
}

impl Atlas {
    /// About the most bytes that one takes.
    pub const BYTES: u64 = 64 * MAX_TURNS as u64;

    /// One for `unit`, if an instance of so many `variables` is small enough.
    pub fn new(unit: TimeUnit, variables: usize) -> Option<Self> {
        let suits = variables <= 20 && unit != TimeUnit::Movers;
        suits.then(|| Self { unit, known: FastMap::default(), turns: Vec::new() })
    }

    /// A hash of all that decides the time that can follow `position`, and the time that has passed.
    pub fn locate(&self, position: &Position<'_>) -> (u64, u64) {
        let machines = 0..if self.unit == TimeUnit::Rounds { position.machines.len() } else { 0 };
        let awaited =
            machines.map(|machine| i64::from(position.awaits(machine) && !position.is_new_round()));
        let parts = position.circuit.state().iter().copied().chain(awaited);
        (parts.fold(1, |hash, part| mix(hash ^ part as u64)), position.clock.read(self.unit))
    }

    pub fn step(&self, key: u64) -> Option<&[Turn]> {
        let (_, Range { start, end }) = self.known.get(&key)?;
        Some(&self.turns[*start as usize..*end as usize])
    }

    /// Takes in a run of this `schedule` and `time`, which passed these `places`. It returns the greatest
    /// time that it has raised for a state that was known.
    pub fn learn(&mut self, places: &[(u64, u64)], schedule: &[Turn], time: u64) -> u64 {
        let mut raised = 0;
        for (&(key, passed), step) in places.iter().zip(steps(schedule)) {
            let (left, known) =
                ((time - passed) as u32, self.known.get(&key).map(|&(left, _)| left));
            if Some(left) > known {
                if self.turns.len() + step.len() > MAX_TURNS {
                    self.known.clear();
                    self.turns.clear();
                }
                let first = self.turns.len() as u32;
                self.turns.extend(step);
                self.known.insert(key, (left, first..self.turns.len() as u32));
                raised = raised.max(known.map_or(0, |_| left.into()));
            }
        }
        raised
    }
}
