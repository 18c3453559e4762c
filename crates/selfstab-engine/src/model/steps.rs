//! A demon's steps, as a set of [pairs](super::pairs).
//!
//! Each machine either rests or does one of its *options*, and a level changes only if a machine that may write
//! it acts. The steps of a kind are the intersection of that, for all machines, with the sets of
//! [movers](super::movers) that the kind allows.

use std::ops::Range;

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_diagram::Node;
use selfstab_state::Scheduler;

use super::Model;
use super::pairs::{Axis, MOVE, REMARK, REST};
use super::queues::Traffic;
use super::rules::Rules;
use crate::step_kind::{Mark, Movers, Needed, StepKind};

impl Model<'_> {
    /// The steps of this `kind`, which are not yet reversed.
    pub(super) fn step_set(&mut self, kind: StepKind) -> Result<Node, Limit> {
        let StepKind {
            movers,
            resting,
            first,
            moving,
            paying,
            breaking,
            count,
            mark,
            marks: _,
            is_reversed: _,
            needed,
        } = kind;
        let mut steps = match breaking {
            Some(claims) => self.breaking(claims, movers)?,
            None => self.all_steps(movers, needed)?,
        };
        let protocol = self.encoding.protocol;
        let starving = resting.map(|home| self.encoding.levels[home].machine);
        let is_allowed = |machine: usize, action: usize| {
            starving != Some(machine) || protocol.machines()[machine].actions[action].is_auxiliary
        };
        if let Some(duty) = paying.map(|duty| self.duties[duty].0.clone()) {
            let pays = |action| duty.actions.contains(&action) && is_allowed(duty.machine, action);
            let moves = self.moves_by(duty.machine, pays)?;
            let moves = self.pairs.whole(self.rules[duty.machine].top, moves)?;
            steps = self.pairs.forest.and(steps, moves)?;
        }
        if count.is_some() {
            let so_many = self.pairs.acting(Movers::Of(Scheduler::ANY), count)?;
            steps = self.pairs.forest.and(steps, so_many)?;
        }
        let rests = self.resting(0..first, |_| true)?;
        steps = self.pairs.forest.and(steps, rests)?;
        if let Some((home, machine)) = resting.zip(starving) {
            let rests = self.resting(0..home + 1, |level| level == home)?;
            let aside = self.moves_by(machine, |action| is_allowed(machine, action))?;
            let aside = self.pairs.whole(self.rules[machine].top, aside)?;
            let either = self.pairs.forest.or(rests, aside)?;
            steps = self.pairs.forest.and(steps, either)?;
        }
        if let Some(home) = moving {
            let rests = self.resting(0..home + 1, |level| level == home)?;
            steps = self.pairs.forest.minus(steps, rests)?;
        }
        if mark == Some(Mark::Waiting) && movers != Movers::NewRound {
            let excuses = self.for_each_machine(Self::excuse)?;
            let excuses = self.together(&excuses, Movers::Of(Scheduler::SINGLE))?;
            steps = self.pairs.forest.or(steps, excuses)?;
        }
        Ok(steps)
    }

    /// The steps in which `movers` act, less any that are not `needed`.
    pub(super) fn all_steps(&mut self, movers: Movers, needed: Needed) -> Result<Node, Limit> {
        if let Some(&(_, steps)) = self.step_sets.iter().find(|known| known.0 == (movers, needed)) {
            return Ok(steps);
        }
        let steps = match (needed, movers) {
            (Needed::FromLegal, _) if self.legal == self.terminal_legal => Node::EMPTY,
            (Needed::FromLegal, _) => {
                let all = self.all_steps(movers, Needed::All)?;
                let legal = self.pairs.from(&self.forest, self.legal)?;
                self.pairs.forest.and(all, legal)?
            }
            (Needed::OnCycles, _) => match self.recurrent_moves(movers)? {
                Some(moves) => self.together(&moves, movers)?,
                None => self.all_steps(movers, Needed::All)?,
            },
            (_, Movers::Of(_) | Movers::OneOrAll | Movers::Connected) => {
                let moves = self.moves()?;
                self.together(&moves, movers)?
            }
            (_, Movers::NewRound | Movers::Owe | Movers::Choose) => {
                let remarks = self
                    .for_each_machine(|model, machine| model.doing(machine, REMARK, |_| false))?;
                self.together(&remarks, movers)?
            }
            (_, Movers::Fault) => {
                let encoding = self.encoding.clone();
                let faults = self.for_each_machine(|model, machine| {
                    model.doing(machine, MOVE, |level| {
                        let mut places = encoding.levels[level].places.iter();
                        encoding.levels[level].machine == machine
                            && places.all(|place| {
                                encoding.protocol.declaration(place.variable).is_corruptible()
                            })
                    })
                })?;
                self.together(&faults, movers)?
            }
        };
        self.step_sets.push(((movers, needed), steps));
        Ok(steps)
    }

    /// The steps in which `movers` act, each by one of its `options`. Those begin at their machine's
    /// [top](super::rules::Rules::top), and say what becomes of every level of the machines that it writes, and of its [queues](super::queues).
    pub(super) fn together(&mut self, options: &[Node], movers: Movers) -> Result<Node, Limit> {
        let (machines, mut steps) = (0..options.len(), self.pairs.acting(movers, None)?);
        let all_move = matches!(movers, Movers::Of(Scheduler { all_move: true, .. }));
        // From the last machine up, so that the levels above each one are still simple.
        for machine in machines.sorted_by_key(|&machine| std::cmp::Reverse(self.rules[machine].top))
        {
            self.budget.progress("compiling the steps", self.pairs.forest.work(), None)?;
            let either = self.resting_or(machine, options[machine], all_move)?;
            steps = self.pairs.forest.and(steps, either)?;
        }
        Ok(steps)
    }

    /// The steps in which `machine` does one of its `options`, or else rests; if `all_move`, only without a sure privilege.
    pub(super) fn resting_or(
        &mut self,
        machine: usize,
        options: Node,
        all_move: bool,
    ) -> Result<Node, Limit> {
        let (encoding, protocol) = (self.encoding.clone(), self.encoding.protocol);
        let (top, home) = (self.rules[machine].top, encoding.level_of[machine]);
        let mut rests = self.resting(top..home + 1, |level| level == home)?;
        if all_move {
            let privileged = self.privilege(machine)?;
            rests = self.pairs.forest.minus(rests, privileged)?;
        }
        let untouched = self.without_traffic(machine, |_| false)?;
        rests = self.pairs.forest.and(rests, untouched)?;
        let neighbours = protocol.machines()[machine].neighbours.iter().copied();
        let writers = neighbours.filter(|&other| self.written(other).contains(&machine));
        let writers = writers.map(|other| encoding.level_of[other]).collect_vec();
        let levels = writers
            .iter()
            .fold(top..home + 1, |all, &home| all.start.min(home)..all.end.max(home + 1));
        let (above, pairs) = (self.pairs.span(levels.start..top), &mut self.pairs);
        let (rests, options) =
            (pairs.forest.skip(above.clone(), rests)?, pairs.forest.skip(above, options)?);
        let is_own = |axis| matches!(axis, Axis::Change(level) if encoding.levels[level].machine == machine && !encoding.is_queue(level));
        let stays = pairs.cube(levels.clone(), |axis| is_own(axis).then_some(0))?;
        let unwritten = self.resting(levels.clone(), |level| writers.contains(&level))?;
        let forest = &mut self.pairs.forest;
        let changed_by_nobody = forest.minus(unwritten, stays)?;
        let rests = forest.minus(rests, changed_by_nobody)?;
        let either = forest.or(rests, options)?;
        self.pairs.whole(levels.start, either)
    }

    /// The moves of each machine, as options. They are compiled once.
    pub(super) fn moves(&mut self) -> Result<Vec<Node>, Limit> {
        if self.moves.is_empty() {
            self.moves =
                self.for_each_machine(|model, machine| model.moves_by(machine, |_| true))?;
        }
        Ok(self.moves.clone())
    }

    /// The moves of `machine` by the actions whose positions are `wanted`, as its options.
    pub(super) fn moves_by(
        &mut self,
        machine: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Node, Limit> {
        let (top, home, mut moves) =
            (self.rules[machine].top, self.encoding.level_of[machine], Node::EMPTY);
        let written = self.written(machine);
        let (encoding, pairs) = (&self.encoding, &mut self.pairs);
        let end = written.iter().map(|&other| encoding.level_of[other] + 1).max().unwrap_or(top);
        for effect in self.rules[machine].effects.iter().filter(|effect| wanted(effect.action)) {
            let is_kept = |level: usize| {
                written.contains(&encoding.levels[level].machine)
                    && !encoding.is_queue(level)
                    && effect.targets.iter().all(|target| target.0 != level)
            };
            let kept = |axis| matches!(axis, Axis::Change(level) if is_kept(level)).then_some(0);
            let mut these = pairs.cube(top..end, kept)?;
            let deed = pairs.aim(&self.forest, top, Axis::Deed(home), effect.rank)?;
            these = pairs.forest.and(these, deed)?;
            let possible = pairs.from(&self.forest, effect.possible)?;
            these = pairs.forest.and(these, possible)?;
            for &(level, target) in &effect.targets {
                let change = pairs.aim(&self.forest, top, Axis::Change(level), target)?;
                these = pairs.forest.and(these, change)?;
            }
            let idle = &self.rules[machine].idle;
            let traffic =
                pairs
                    .with_traffic(&self.forest, (machine, top), idle, &effect.traffic, |_| false)?;
            these = pairs.forest.and(these, traffic)?;
            moves = pairs.forest.or(moves, these)?;
        }
        Ok(moves)
    }

    /// As an option of `machine`: that it does `deed` anywhere, and changes only levels that are `free`.
    pub(super) fn doing(
        &mut self,
        machine: usize,
        deed: usize,
        free: impl Fn(usize) -> bool,
    ) -> Result<Node, Limit> {
        let (untouched, written) = (self.without_traffic(machine, &free)?, self.written(machine));
        let encoding = &self.encoding;
        let end = written.iter().map(|&other| encoding.level_of[other] + 1).max().unwrap_or(0);
        let doing = self.pairs.cube(self.rules[machine].top..end, |axis| match axis {
            Axis::Change(level)
                if written.contains(&encoding.levels[level].machine)
                    && !encoding.is_queue(level)
                    && !free(level) =>
            {
                Some(0)
            }
            _ => (axis == Axis::Deed(encoding.level_of[machine])).then_some(deed),
        })?;
        self.pairs.forest.and(doing, untouched)
    }

    /// The steps in which `machine` neither takes from a queue nor adds to one, unless its levels are `free`.
    fn without_traffic(
        &mut self,
        machine: usize,
        free: impl Fn(usize) -> bool,
    ) -> Result<Node, Limit> {
        let Rules { top, idle, .. } = &self.rules[machine];
        self.pairs.with_traffic(&self.forest, (machine, *top), idle, &Traffic::default(), free)
    }

    /// `machine`, and those whose `shared` variables it writes.
    fn written(&self, machine: usize) -> Vec<usize> {
        let protocol = self.encoding.protocol;
        let written = protocol.machines()[machine]
            .writes
            .iter()
            .filter(|&&variable| protocol.sender(variable).is_none());
        written
            .map(|&variable| protocol.variables()[variable].owner)
            .chain([machine])
            .dedup()
            .collect()
    }

    /// As an option of `machine`: that a round stops waiting for it, since it is not privileged.
    pub(super) fn excuse(&mut self, machine: usize) -> Result<Node, Limit> {
        let (remark, privileged) =
            (self.doing(machine, REMARK, |_| false)?, self.privilege(machine)?);
        self.pairs.forest.minus(remark, privileged)
    }

    /// The steps from where `machine` is surely privileged. They begin at its top.
    fn privilege(&mut self, machine: usize) -> Result<Node, Limit> {
        let first_digits = vec![0; self.rules[machine].top];
        self.pairs.from(&self.forest, self.forest.follow(self.privileged[machine], &first_digits))
    }

    /// The steps without those machines whose homes are among `levels`, and `named`.
    fn resting(
        &mut self,
        levels: Range<usize>,
        named: impl Fn(usize) -> bool,
    ) -> Result<Node, Limit> {
        self.pairs
            .cube(levels, |axis| matches!(axis, Axis::Deed(home) if named(home)).then_some(REST))
    }

    fn for_each_machine(
        &mut self,
        mut option: impl FnMut(&mut Self, usize) -> Result<Node, Limit>,
    ) -> Result<Vec<Node>, Limit> {
        (0..self.rules.len()).map(|machine| option(self, machine)).collect()
    }
}
