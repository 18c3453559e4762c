//! Finds a fair cycle within a set, or shows that there is none.
//!
//! The *hull* is a greatest fixpoint (Emerson and Lei) over tuples, the encoded states. Fairness is
//! one constraint for each duty. A tuple *meets* it if a step from there pays the duty and
//! stays in the hull or, for a weak duty, if that is not enabled there. A set through
//! which the cycle has to pass is one more constraint, which every tuple is owed.
//!
//! The hull starts as the set, trimmed to the tuples that have an endless run within it. It loses
//! those in which some duty is enabled and no path leads to a tuple that meets its constraint,
//! and is trimmed again, until nothing changes. It is empty exactly when there is no fair cycle; if
//! it is not, a tour of it closes into one.

use selfstab_base::{Error, FastMap, Limit};
use selfstab_state::Duty;

use super::constraint::{Constraint, MAX_TRACE_VALUES};
use super::layers::Layers;
use super::race::Side;
use super::traps::Strategy;
use super::{Analysis, Lasso, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::{Needed, StepKind};

/// On rings that pass tokens, trimming those without a future is mostly many times cheaper.
const BIAS: f64 = 32.0;

/// Some tuples, from each of which a fair run of `steps` stays among them.
pub(super) struct Hull<S: Sets> {
    pub steps: S::Relation,
    pub states: S::Set,
    constraints: Vec<Constraint<S>>,
    /// Where coins are left to chance.
    strategy: Option<Strategy<S>>,
}

impl<S: Sets> Analysis<'_, S> {
    /// A fair cycle of illegal states. A large instance is first searched where that is cheap, and then
    /// without the steps that no cycle has.
    pub(super) fn illegal_cycle(&mut self, kind: StepKind) -> Result<Option<Lasso>, Error> {
        let illegal = self.region(Region::Illegal)?;
        if self.marks > 1 || self.heeds_chance || self.takes_every_step || !self.takes_shortcuts() {
            return self.cycle(kind, illegal, None);
        }
        if let Some(cycle) = self.walk(&illegal)? {
            let steps = self.steps(StepKind::of(self.problem.demon))?;
            let run = self.shorter(&steps, &illegal, &cycle, None)?.unwrap_or(cycle);
            return Ok(Some(Lasso { run, cycle_from: Some(0) }));
        }
        let (fewer, mut nth) = (kind.only(Needed::OnCycles), 0);
        while let Some(near) = self.space.near_legal(self.sets, fewer, nth)? {
            let within = self.sets.combine(Combine::And, &illegal, &near)?;
            if let found @ Some(_) = self.cycle(fewer, within, None)? {
                return Ok(found);
            }
            nth += 1;
        }
        self.cycle(fewer, illegal, None)
    }

    /// The same, where the legal states are closed. If only auxiliary actions are owed moves, the fewer steps are first
    /// searched without fairness. As a rule they have no cycle, or one that is fair anyway.
    pub(super) fn illegal_cycle_given_closure(
        &mut self,
        kind: StepKind,
    ) -> Result<Option<Lasso>, Error> {
        let machines = self.problem.protocol.machines();
        let is_auxiliary = |duty: &Duty| {
            duty.actions.iter().all(|&action| machines[duty.machine].actions[action].is_auxiliary)
        };
        if kind == self.reduced || self.takes_every_step || !self.duties.iter().all(is_auxiliary) {
            return self.illegal_cycle(kind);
        }
        let duties = std::mem::take(&mut self.duties);
        let found = self.illegal_cycle(self.reduced);
        self.duties = duties;
        match found? {
            Some(cycle) if !self.is_fair_to_rules(&cycle.run, None)? => self.illegal_cycle(kind),
            found => Ok(found),
        }
    }

    /// Whether a run of the demon, fair or not, can stay illegal for ever.
    pub(super) fn has_unfair_cycle(&mut self) -> Result<bool, Error> {
        let steps = self.steps(self.only(StepKind::of(self.problem.demon), Needed::OnCycles))?;
        let illegal = self.region(Region::Illegal)?;
        let endless = self.sets.trim(&steps, illegal)?;
        Ok(self.sets.first(&endless).is_some())
    }

    /// A fair cycle of `kind` steps that stays inside `within`, and passes `through` if that is given.
    pub(super) fn cycle(
        &mut self,
        kind: StepKind,
        within: S::Set,
        through: Option<S::Set>,
    ) -> Result<Option<Lasso>, Error> {
        let hull = self.hull(kind, within, through.clone())?;
        let Some(start) = self.nearest(&hull.states)? else { return Ok(None) };
        let Lasso { run, cycle_from } = self.tour(&hull, TupleRun::new(start))?;
        let length = run.movers.len() - cycle_from.unwrap_or(0);
        let cycle = run.last_steps(length);
        if self.heeds_chance {
            return Ok(Some(Lasso { run: cycle, cycle_from: Some(0) }));
        }
        let passes = |cycle: &TupleRun| {
            through
                .as_ref()
                .is_none_or(|set| cycle.states.iter().any(|it| self.sets.contains(set, it)))
        };
        let shorter = self.shorter(&hull.steps, &hull.states, &cycle, kind.resting)?.filter(passes);
        Ok(Some(Lasso { run: shorter.unwrap_or(cycle), cycle_from: Some(0) }))
    }

    /// Whether `cycle` can pay every duty, given that it is fair as far as its movers tell. The machine at the level
    /// `resting` has only its auxiliary actions for that.
    pub(super) fn is_fair_to_rules(
        &self,
        cycle: &TupleRun,
        resting: Option<usize>,
    ) -> Result<bool, Error> {
        if !self.problem.protocol.tells_actions_apart() || self.duties.is_empty() {
            return Ok(true);
        }
        let tuples = Vec::from_iter(cycle.states.iter().map(|digits| self.unmarked(digits)));
        let trace = self.encoding.lift(&tuples, &cycle.movers, Some(0))?;
        let (shift, starving) =
            (self.encoding.shift.as_ref(), resting.map(|home| self.encoding.levels[home].machine));
        Ok(self.replay(|replay| replay.made_fair(trace, shift, starving))?.is_some())
    }

    /// The hull of all such cycles.
    pub(super) fn hull(
        &mut self,
        kind: StepKind,
        within: S::Set,
        through: Option<S::Set>,
    ) -> Result<Hull<S>, Limit> {
        let steps = self.steps(kind)?;
        if self.heeds_chance {
            let (states, strategy) = self.end_components(kind, within, through)?;
            return Ok(Hull { steps, states, constraints: Vec::new(), strategy: Some(strategy) });
        }
        let mut states = self.endless(kind, &steps, within)?;
        if self.takes_every_step {
            states = self.lasting_part(states, kind.resting, through.as_ref())?;
        }
        let fine = Duty::which_are_fine(&self.duties);
        if fine.contains(&true) {
            let coarse = self.constraints(kind, &states, through.clone(), |duty| !fine[duty])?;
            states = self.fair_hull(&steps, states, &coarse)?;
        }
        let constraints = self.constraints(kind, &states, through, |_| true)?;
        let states = self.fair_hull(&steps, states, &constraints)?;
        Ok(Hull { steps, states, constraints, strategy: None })
    }

    /// Some tuples of `within` that include its cycles, and from each of which an endless run stays among them.
    /// A state on a cycle also has an endless past, so the two kinds of trimming race. There is no cycle once they
    /// have no tuple in common.
    fn endless(
        &mut self,
        kind: StepKind,
        steps: &S::Relation,
        within: S::Set,
    ) -> Result<S::Set, Limit> {
        if !S::IS_UNPREDICTABLE || self.marks > 1 {
            return self.sets.trim(steps, within);
        }
        let (mut race, mut reversed, mut kept) =
            (self.race(BIAS)?, None, [within.clone(), within.clone()]);
        loop {
            let (side, fewer) = self.take_turn(&mut race, |this, side| {
                let steps = match (side, &mut reversed) {
                    (Side::Ahead, _) => steps,
                    (Side::Behind, Some(known)) => known,
                    (Side::Behind, unknown) => unknown.insert(this.steps(kind.reversed())?),
                };
                this.sets.trim_further(steps, &within, kept[side as usize].clone())
            })?;
            let is_settled =
                std::mem::replace(&mut kept[side as usize], fewer) == kept[side as usize];
            if !self.sets.meet(&kept[0], &kept[1])? {
                return self.sets.combine(Combine::Minus, &within, &within);
            } else if is_settled && side == Side::Ahead {
                return Ok(kept[0].clone());
            } else if is_settled {
                // Every cycle is among the tuples with an endless past.
                let [_, past] = kept;
                return self.sets.trim(steps, past);
            }
        }
    }

    /// The hull of the demon's illegal runs.
    pub fn illegal_hull(&mut self) -> Result<S::Set, Limit> {
        let illegal = self.region(Region::Illegal)?;
        Ok(self.hull(StepKind::of(self.problem.demon), illegal, None)?.states)
    }

    /// What a cycle among `states` owes, unless there are none. Only the duties whose indices are `wanted` count.
    pub(super) fn constraints(
        &mut self,
        kind: StepKind,
        states: &S::Set,
        through: Option<S::Set>,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<Constraint<S>>, Limit> {
        let mut constraints = Vec::new();
        if self.sets.first(states).is_none() {
            return Ok(constraints);
        }
        if through.is_some() {
            constraints.push(Constraint {
                steps: self.steps(kind)?,
                from: through,
                owed: states.clone(),
                is_weak: false,
            });
        }
        let kind = if kind.needed == Needed::OnCycles { kind.only(Needed::All) } else { kind };
        let (protocol, duties) = (self.problem.protocol, self.duties.clone());
        // The goal's own duties are the last.
        let of_machines = duties.len().saturating_sub(protocol.goal().duties.len());
        for (index, duty) in duties.iter().enumerate().filter(|&(index, _)| wanted(index)) {
            let (kind, owed) = self.payment(kind, duty.machine, index.checked_sub(of_machines));
            // A duty that is enabled in none of the states asks nothing.
            let owed = self.region(owed)?;
            let enabled = self.sets.combine(Combine::And, &owed, states)?;
            if self.sets.first(&enabled).is_some() {
                constraints.push(Constraint {
                    steps: self.steps(kind)?,
                    from: None,
                    owed,
                    is_weak: !duty.is_strong,
                });
            }
        }
        Ok(constraints)
    }

    /// The steps of this `kind` that pay a duty of `machine`, and where that is enabled. It is the goal's with
    /// this `index`, or else the machine's own.
    pub(super) fn payment(
        &self,
        kind: StepKind,
        machine: usize,
        index: Option<usize>,
    ) -> (StepKind, Region) {
        let (protocol, level) = (self.problem.protocol, self.encoding.level_of[machine]);
        let duties = &protocol.goal().duties;
        let duty =
            index.map_or_else(|| protocol.own_duty(machine, false), |index| duties[index].clone());
        let tracked = index.unwrap_or(duties.len() + machine);
        match duty.is_of_machine(protocol) {
            true => (StepKind { moving: Some(level), ..kind }, Region::Privileged(level)),
            false => (StepKind { paying: Some(tracked), ..kind }, Region::Enabled(tracked)),
        }
    }

    /// The tuples of `hull` that meet a constraint.
    fn meeting(&mut self, constraint: &Constraint<S>, hull: &S::Set) -> Result<S::Set, Limit> {
        let can_move = self.sets.preimage(&constraint.steps, hull, hull)?;
        match &constraint.from {
            Some(from) => self.sets.combine(Combine::And, &can_move, from),
            None if !constraint.is_weak => Ok(can_move),
            None => {
                let unprivileged = self.sets.combine(Combine::Minus, hull, &constraint.owed)?;
                self.sets.combine(Combine::Or, &can_move, &unprivileged)
            }
        }
    }

    fn fair_hull(
        &mut self,
        steps: &S::Relation,
        mut hull: S::Set,
        constraints: &[Constraint<S>],
    ) -> Result<S::Set, Limit> {
        let mut unchanged = 0;
        for constraint in constraints.iter().cycle() {
            let meeting = self.meeting(constraint, &hull)?;
            let can_meet = self.sets.backward_reach(steps, &hull, meeting)?;
            let exempt = self.sets.combine(Combine::Minus, &hull, &constraint.owed)?;
            let kept = self.sets.combine(Combine::Or, &can_meet, &exempt)?;
            if kept == hull {
                unchanged += 1;
            } else {
                (hull, unchanged) = (self.sets.trim(steps, kept)?, 0);
            }
            if unchanged == constraints.len() {
                break;
            }
        }
        Ok(hull)
    }

    /// Extends `run`, which ends in the hull, by laps that meet each constraint where they can, until
    /// one starts where an earlier did.
    ///
    /// Every lap meets every weak constraint. Let a strong duty be
    /// enabled in some tuple of the cycle. Every tuple of the cycle reaches that one, and so a
    /// step that pays it. Hence every lap takes such a step.
    pub(super) fn tour(&mut self, hull: &Hull<S>, mut run: TupleRun) -> Result<Lasso, Error> {
        let Hull { steps, states: hull, constraints, strategy } = hull;
        if let Some(strategy) = strategy {
            return self.tour_trap(strategy, hull, run);
        }
        let mut goals = Vec::new();
        for constraint in constraints {
            goals.push(Layers::new(steps, hull, self.meeting(constraint, hull)?));
        }
        let mut lap_starts = FastMap::default();
        loop {
            let length = run.movers.len();
            if let Some(earlier) = lap_starts.insert(run.last().clone(), length) {
                return Ok(Lasso { run, cycle_from: Some(earlier) });
            }
            if length * run.last().len() > MAX_TRACE_VALUES {
                return Err(Limit::Size("a cycle exists, but its trace has over 2²⁵ values").into());
            }
            self.problem.budget.progress("following a cycle", length as u64, None)?;
            for (constraint, goal) in constraints.iter().zip(&mut goals) {
                if goal.extend_to_goal(self.sets, &mut run)? {
                    // There is no such step where the constraint is met for want of a privilege.
                    self.sets.step_into(&constraint.steps, &mut run, hull);
                }
            }
            if run.movers.len() == length {
                self.sets.step_into(steps, &mut run, hull).ok_or_else(broken_run)?;
            }
        }
    }
}
