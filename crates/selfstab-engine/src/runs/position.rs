//! Where a run stands: its state, who is privileged and since when, and the time that it has taken.
//!
//! A method gives `None` where a rule has no value in the state.

use selfstab_state::{Fairness, TimeUnit};

use super::circuit::{Circuit, Wiring};

/// One move of a schedule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Turn {
    pub machine: u32,
    /// The position of an action among the machine's.
    pub action: u32,
    /// Whether it is in the same step as the turn before it.
    pub joins: bool,
}

/// The steps of `schedule`.
pub(super) fn steps(schedule: &[Turn]) -> impl Iterator<Item = &[Turn]> {
    schedule.chunk_by(|_, next| next.joins)
}

/// The time of a run, by every measure.
#[derive(Clone, Copy, Default)]
pub(super) struct Clock {
    pub steps: u64,
    moves: u64,
    rounds: u64,
    movers: u64,
}

impl Clock {
    pub fn read(self, unit: TimeUnit) -> u64 {
        match unit {
            TimeUnit::Moves => self.moves,
            TimeUnit::Rounds => self.rounds,
            TimeUnit::Movers => self.movers,
            _ => self.steps,
        }
    }
}

/// What a run has seen of one machine. Times are numbers of steps.
#[derive(Clone, Copy, Default)]
pub(super) struct Status {
    pub can_move: bool,
    /// Whether it is surely privileged.
    pub is_privileged: bool,
    /// When that last changed.
    pub since: u64,
    /// When its last move was over, or 0.
    pub moved: u64,
    /// When it last moved, or saw a change.
    touched: u64,
}

pub(super) struct Position<'a> {
    pub circuit: Circuit<'a>,
    pub machines: Vec<Status>,
    /// How many are surely privileged.
    pub privileged: usize,
    pub clock: Clock,
    /// When the current round began, and for how many machines it still waits.
    round: (u64, usize),
    /// The machines that moved in the last step, or read a variable that it changed.
    pub touched: Vec<usize>,
    writes: Vec<(usize, i64)>,
    /// An earlier state, which is renewed at each power of two. That finds cycles (after Brent).
    landmark: Vec<i64>,
    pub landmark_step: u64,
    /// How many variables differ from it.
    differing: usize,
}

impl<'a> Position<'a> {
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        Self {
            circuit: Circuit::new(wiring),
            machines: vec![Status::default(); wiring.rules.len()],
            privileged: 0,
            clock: Clock::default(),
            round: (0, 0),
            touched: Vec::new(),
            writes: Vec::new(),
            landmark: Vec::new(),
            landmark_step: 0,
            differing: 0,
        }
    }

    /// Begins a run in `start`.
    pub fn begin(&mut self, start: &[i64]) -> Option<()> {
        self.circuit.load(start);
        self.machines.fill(Status::default());
        (self.clock, self.privileged, self.round) = (Clock::default(), 0, (0, 0));
        self.touched.clear();
        self.touched.extend(0..self.machines.len());
        self.update_privileges()
    }

    pub fn is_legal(&mut self) -> Option<bool> {
        self.circuit.holds(self.circuit.wiring.legal)
    }

    /// Whether the current round still waits for `machine`.
    pub fn awaits(&self, machine: usize) -> bool {
        let Status { is_privileged, since, moved, .. } = self.machines[machine];
        is_privileged && since.max(moved) <= self.round.0
    }

    pub fn is_new_round(&self) -> bool {
        self.round.0 == self.clock.steps
    }

    /// The first enabled action of `machine` from the `preferred` one on, and round again.
    pub fn enabled_action(&mut self, machine: usize, preferred: usize) -> Option<u32> {
        let rules = &self.circuit.wiring.rules[machine];
        let mut actions = (0..rules.len()).map(|offset| (preferred + offset) % rules.len());
        let found = actions.find(|&action| self.circuit.holds(rules[action].guard) == Some(true));
        found.map(|action| action as u32)
    }

    /// Makes the moves of `step`, which the demon allows.
    pub fn advance(&mut self, step: &[Turn]) -> Option<()> {
        let wiring = self.circuit.wiring;
        self.writes.clear();
        for turn in step {
            let rule = &wiring.rules[turn.machine as usize][turn.action as usize];
            for &(variable, gate) in &rule.assignments {
                let value = self.circuit.get(gate)?;
                wiring.protocol.domain(variable).contains(value).then_some(())?;
                self.writes.push((variable, value));
            }
        }
        if self.clock.steps == 0 || self.clock.steps.is_power_of_two() {
            self.circuit.state().clone_into(&mut self.landmark);
            (self.landmark_step, self.differing) = (self.clock.steps, 0);
        }
        self.clock.rounds += u64::from(self.is_new_round());
        self.clock.moves += step.len() as u64;
        self.clock.steps += 1;
        self.touched.clear();
        for machine in step.iter().map(|turn| turn.machine as usize) {
            self.round.1 -= usize::from(self.awaits(machine));
            self.clock.movers += u64::from(self.machines[machine].moved == 0);
            self.machines[machine].moved = self.clock.steps;
            self.touch(machine);
        }
        while let Some((variable, value)) = self.writes.pop() {
            let (old, marked) = (self.circuit.set(variable, value), self.landmark[variable]);
            if old != value {
                self.differing += usize::from(old == marked);
                self.differing -= usize::from(value == marked);
                wiring.readers[variable].iter().for_each(|&reader| self.touch(reader));
            }
        }
        self.update_privileges()
    }

    fn touch(&mut self, machine: usize) {
        let now = self.clock.steps;
        if std::mem::replace(&mut self.machines[machine].touched, now) != now {
            self.touched.push(machine);
        }
    }

    fn update_privileges(&mut self) -> Option<()> {
        for &machine in &self.touched {
            let wiring = self.circuit.wiring;
            let can_move = self.circuit.holds(wiring.enabled[machine])?;
            let is_sure =
                wiring.sure[machine].map_or(Some(true), |sure| self.circuit.holds(sure))?;
            let is_privileged = can_move && is_sure;
            self.machines[machine].can_move = can_move;
            if is_privileged != self.machines[machine].is_privileged {
                self.round.1 -= usize::from(self.awaits(machine));
                self.privileged = self.privileged + 2 * usize::from(is_privileged) - 1;
                let status = &mut self.machines[machine];
                (status.is_privileged, status.since) = (is_privileged, self.clock.steps);
            }
        }
        if self.round.1 == 0 {
            self.round = (self.clock.steps, self.privileged);
        }
        Some(())
    }

    /// Whether the state is that after `landmark_step` steps again.
    pub fn has_returned(&self) -> bool {
        self.clock.steps > 0 && self.differing == 0
    }

    /// Whether `fairness` is known to allow the steps since then to repeat for ever.
    pub fn is_lap_fair(&self, fairness: Fairness) -> bool {
        let mut resting = self.machines.iter().filter(|status| status.moved <= self.landmark_step);
        let has_changed = |status: &Status| status.since > self.landmark_step;
        match fairness {
            Fairness::None => self.circuit.wiring.protocol.goal().duties.is_empty(),
            _ if self.circuit.wiring.protocol.tells_actions_apart() => false,
            Fairness::Weak => resting.all(|status| !status.is_privileged || has_changed(status)),
            Fairness::Strong => resting.all(|status| !status.is_privileged && !has_changed(status)),
            _ => false,
        }
    }
}
