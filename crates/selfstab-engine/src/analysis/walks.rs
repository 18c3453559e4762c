//! Looks for a cycle by a few short runs of the rules, before any set is trimmed.
//!
//! A run under chance would seldom repeat a state. So each follows a seeded *schedule* that is the
//! same in every lap, and repeats as soon as two laps begin alike. Finding nothing proves nothing.

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Error, FastMap};
use selfstab_state::{Fairness, Scheduler};

use super::Analysis;
use crate::space::{Sets, TupleRun};

/// How many turns all the walks give together, for each pair of machines; and at most.
const TURNS: (usize, usize) = (8, 1 << 17);

/// The most values that the states of a cycle may have together.
const MAX_VALUES: usize = 1 << 20;

struct Schedule {
    /// The steps of a lap. In each, those of these levels move that can.
    steps: Vec<Vec<usize>>,
    /// Which of its moves a machine makes, modulo their number.
    preference: usize,
}

impl<S: Sets> Analysis<'_, S> {
    /// A fair cycle of the demon inside `within`, if a walk meets one.
    pub(super) fn walk(&self, within: &S::Set) -> Result<Option<TupleRun>, Error> {
        let (widths, rng) = (&self.encoding.widths, &mut ChaCha8Rng::seed_from_u64(0));
        let (n, levels) = (self.encoding.level_of.len(), widths.len());
        let mut turns_left = (TURNS.0 * n.max(24).pow(2)).min(TURNS.1);
        while turns_left > 0 {
            // Machines that start alike often stay alike, and keep one another from settling.
            let period = *[1, 2, 3, n, n, n].choose(rng).unwrap_or(&n) * levels.div_ceil(n);
            let pattern = (0..period).map(|_| rng.random::<u32>()).collect_vec();
            let mut tuple = (0..levels)
                .map(|level| pattern[level % period] % widths[level] as u32)
                .collect_vec();
            let (schedule, mut laps) = (self.schedule(rng), FastMap::default());
            let last_turn = turns_left / 2;
            turns_left = turns_left.saturating_sub(n);
            while turns_left > last_turn && self.sets.contains(within, &tuple) {
                self.problem.budget.poll()?;
                let count = laps.len();
                if let Some(earlier) = laps.insert(tuple.clone(), count) {
                    match self.cycle_of(&schedule, tuple, count - earlier, within)? {
                        None => break,
                        found => return Ok(found),
                    }
                }
                tuple = self.lap(&schedule, &tuple, |_, _| ());
                turns_left = turns_left.saturating_sub(n);
            }
        }
        Ok(None)
    }

    fn schedule(&self, rng: &mut ChaCha8Rng) -> Schedule {
        let (n, scheduler) = (self.encoding.level_of.len(), Scheduler::of(self.problem.demon));
        // Unless all have to move, a single move is a step of any scheduler.
        let Scheduler { most: _, apart: _, all_move } = scheduler;
        let mut levels = self.encoding.homes().collect_vec();
        if !all_move && rng.random_ratio(1, 3) {
            levels.rotate_left(rng.random_range(0..n));
            levels.truncate(rng.random_range(1..=4));
        }
        if all_move || (scheduler == Scheduler::ANY && rng.random()) {
            return Schedule {
                steps: vec![levels.into_iter().sorted().collect()],
                preference: rng.random_range(0..60),
            };
        }
        match rng.random_range(0..3) {
            0 => levels.reverse(),
            1 => levels.shuffle(rng),
            _ => {}
        }
        Schedule {
            steps: levels.into_iter().map(|it| vec![it]).collect(),
            preference: rng.random_range(0..60),
        }
    }

    /// The tuple after one lap from `start`. `record` sees the movers of each step, and the state after it.
    fn lap(
        &self,
        schedule: &Schedule,
        start: &[u32],
        mut record: impl FnMut(Vec<usize>, &[i64]),
    ) -> Vec<u32> {
        let (protocol, mut state) = (self.problem.protocol, self.encoding.state(start, 0));
        for levels in &schedule.steps {
            let mut moves = Vec::new();
            for &level in levels {
                // No set that is searched for a cycle has a state in which a rule lacks a value.
                let machine = self.encoding.levels[level].machine;
                let mut choices = protocol.choices(machine, &state).unwrap_or_default();
                if !choices.is_empty() {
                    moves.push((level, choices.swap_remove(schedule.preference % choices.len())));
                }
            }
            let made =
                moves.iter().map(|(level, choice)| (self.encoding.levels[*level].machine, choice));
            protocol.apply_all(made, &mut state);
            if !moves.is_empty() {
                record(moves.iter().map(|it| it.0).collect(), &state);
            }
        }
        self.encoding.tuple(&state)
    }

    /// So many `laps` from `start`, to which they return, if they are a fair cycle inside `within`.
    fn cycle_of(
        &self,
        schedule: &Schedule,
        start: Vec<u32>,
        laps: usize,
        within: &S::Set,
    ) -> Result<Option<TupleRun>, Error> {
        let (n, mut run) = (start.len(), TupleRun::new(start));
        for _ in 0..laps {
            if run.states.len() * n > MAX_VALUES {
                return Ok(None);
            }
            let from = run.last().clone();
            self.lap(schedule, &from, |movers, state| run.push(movers, self.encoding.tuple(state)));
        }
        let is_owed = |level: &usize| {
            let mut privileges = run.states.iter().map(|it| self.space.is_privileged(*level, it));
            match self.problem.notion.fairness {
                Fairness::None => false,
                Fairness::Strong => privileges.any(|it| it),
                _ => privileges.all(|it| it),
            }
        };
        let is_cycle = !run.movers.is_empty()
            && run.states.iter().all(|it| self.sets.contains(within, it))
            && !self
                .encoding
                .homes()
                .any(|level| run.movers.iter().all(|it| !it.contains(&level)) && is_owed(&level));
        Ok((is_cycle && self.is_fair_to_rules(&run, None)?).then_some(run))
    }
}
