//! Makes the demon's next step, from a tactic or from a step of an earlier run.
//!
//! Only the machines near the last step get new scores, and a tournament keeps the best on top.

use itertools::Itertools;
use selfstab_state::{Protocol, Scheduler};

use super::circuit::Wiring;
use super::position::{Position, Turn};
use super::tactic::{Company, Tactic};

pub(super) struct Chooser<'a> {
    protocol: &'a Protocol,
    scheduler: Scheduler,
    /// For each machine, those that read what it writes.
    disturbed: Vec<Vec<usize>>,
    /// For each machine, those that write what it reads.
    disturbers: Vec<Vec<usize>>,
    /// Entry n + i has the score of machine i's best move. Entry j below n has the better of 2j and 2j + 1.
    tournament: Vec<(f64, usize)>,
    /// The action of that move.
    actions: Vec<u32>,
    /// The step before which the scores were last brought up to date, if they were for this tactic.
    scored_at: Option<u64>,
    /// The machines to score, or the movers of the step; and a flag on each of those.
    listed: Vec<usize>,
    is_listed: Vec<bool>,
    writes: Vec<(usize, i64)>,
    /// How many moves have been scored.
    pub scored: u64,
}

impl<'a> Chooser<'a> {
    pub fn new(&Wiring { protocol, ref readers, .. }: &Wiring<'a>, scheduler: Scheduler) -> Self {
        let n = protocol.machines().len();
        let disturbed = Vec::from_iter(protocol.machines().iter().map(|machine| {
            let reading = machine.writes.iter().flat_map(|&variable| &readers[variable]);
            reading.copied().unique().collect_vec()
        }));
        let mut disturbers = vec![Vec::new(); n];
        for (machine, others) in disturbed.iter().enumerate() {
            others.iter().for_each(|&other| disturbers[other].push(machine));
        }
        Self {
            protocol,
            scheduler,
            disturbed,
            disturbers,
            tournament: vec![(f64::NEG_INFINITY, 0); 2 * n],
            actions: vec![0; n],
            scored_at: None,
            listed: Vec::new(),
            is_listed: vec![false; n],
            writes: Vec::new(),
            scored: 0,
        }
    }

    /// Forgets the scores, for another run or another tactic.
    pub fn forget(&mut self) {
        self.scored_at = None;
    }

    /// Adds to `run` the step that `tactic` takes. Some machine is privileged.
    pub fn choose(&mut self, position: &mut Position<'_>, tactic: &Tactic, run: &mut Vec<Turn>) {
        self.rescore(position, tactic);
        let Company { most, chance, is_local } = tactic.company;
        let (protocol, n, best) = (self.protocol, self.actions.len(), self.tournament[1].1);
        self.list(best);
        let invite = |this: &mut Self, machine: usize| {
            let is_wanted = || {
                this.listed.len() < most
                    && tactic.draw([position.clock.steps, machine as u64, u64::MAX]) < chance
            };
            if this.may_join(position, machine) && (this.is_due(position, machine) || is_wanted()) {
                this.list(machine);
            }
        };
        let may_grow =
            |this: &Self| this.listed.len() < most && this.scheduler.has_room(this.listed.len());
        if self.scheduler.all_move || !is_local && may_grow(self) {
            (best..n).chain(0..best).for_each(|machine| invite(self, machine));
        } else {
            for place in 0.. {
                let Some(&mover) = self.listed.get(place).filter(|_| may_grow(self)) else { break };
                protocol.machines()[mover].neighbours.iter().for_each(|&next| invite(self, next));
            }
        }
        self.flush(run);
    }

    /// Adds to `run` as much of the `wanted` step as can be taken, and tells whether there is any.
    pub fn follow(
        &mut self,
        position: &mut Position<'_>,
        wanted: &[Turn],
        run: &mut Vec<Turn>,
    ) -> bool {
        let others = (0..self.actions.len()).take(if self.scheduler.all_move { !0 } else { 0 });
        let others = others.filter(|&machine| self.is_due(position, machine)).collect_vec();
        let wanted = wanted.iter().map(|turn| (turn.machine as usize, turn.action as usize));
        for (machine, preferred) in wanted.chain(others.into_iter().map(|machine| (machine, 0))) {
            if self.may_join(position, machine)
                && let Some(action) = position.enabled_action(machine, preferred)
            {
                self.actions[machine] = action;
                self.list(machine);
            }
        }
        let has_movers = !self.listed.is_empty();
        self.forget();
        self.flush(run);
        has_movers
    }

    /// Whether `machine` has to be among the movers.
    fn is_due(&self, position: &Position<'_>, machine: usize) -> bool {
        self.scheduler.all_move && position.machines[machine].is_privileged
    }

    /// As [`Scheduler::may_join`], without a look at every mover.
    fn may_join(&self, position: &Position<'_>, machine: usize) -> bool {
        let Scheduler { most: _, apart, all_move: _ } = self.scheduler;
        let mut neighbours = self.protocol.machines()[machine].neighbours.iter();
        position.machines[machine].can_move
            && !self.is_listed[machine]
            && self.scheduler.has_room(self.listed.len())
            && !(apart && neighbours.any(|&neighbour| self.is_listed[neighbour]))
    }

    fn list(&mut self, machine: usize) {
        if !std::mem::replace(&mut self.is_listed[machine], true) {
            self.listed.push(machine);
        }
    }

    fn flush(&mut self, run: &mut Vec<Turn>) {
        for (place, machine) in self.listed.drain(..).enumerate() {
            self.is_listed[machine] = false;
            let (action, joins) = (self.actions[machine], place > 0);
            run.push(Turn { machine: machine as u32, action, joins });
        }
    }

    fn rescore(&mut self, position: &mut Position<'_>, tactic: &Tactic) {
        let (n, step) = (self.actions.len(), position.clock.steps);
        let are_recent = self.scored_at.replace(step).is_some_and(|last| last + 1 == step);
        if !are_recent || tactic.heeds_rounds() && position.is_new_round() {
            (0..n).for_each(|machine| self.list(machine));
        }
        for &machine in &position.touched {
            self.list(machine);
            for place in (0..self.disturbers[machine].len()).take_while(|_| tactic.looks_ahead()) {
                self.list(self.disturbers[machine][place]);
            }
        }
        while let Some(machine) = self.listed.pop() {
            self.is_listed[machine] = false;
            let mut best = f64::NEG_INFINITY;
            let (rules, can_move) =
                (&position.circuit.wiring.rules[machine], position.machines[machine].can_move);
            for (action, rule) in rules.iter().enumerate().take_while(|_| can_move) {
                if position.circuit.holds(rule.guard) == Some(true) {
                    let disturbed = &self.disturbed[machine];
                    let score =
                        tactic.score(position, (machine, action), disturbed, &mut self.writes);
                    self.scored += 1;
                    if score > best {
                        (best, self.actions[machine]) = (score, action as u32);
                    }
                }
            }
            let (mut entry, mut winner) = (n + machine, (best, machine));
            while std::mem::replace(&mut self.tournament[entry], winner) != winner && entry > 1 {
                entry /= 2;
                let [left, right] = [0, 1].map(|side| self.tournament[2 * entry + side]);
                winner = if right.0 > left.0 { right } else { left };
            }
        }
    }
}
