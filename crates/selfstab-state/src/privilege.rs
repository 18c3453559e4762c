//! Who may move, and who has to.
//!
//! A machine is *privileged* where one of its guards holds, and may then move. It is *surely* privileged where its
//! [condition](crate::Machine::sure) holds too, if it has one. Only then does anything wait for it: fairness, a round, the
//! synchronous demon, and the run itself, which may end wherever no machine is surely privileged.

use itertools::Itertools;
use selfstab_base::FastSet;

use crate::{
    Action, Demon, EvalError, Expr, FoldOp, Machine, Move, Origin, Protocol, Scheduler, Trace,
    UnaryOp,
};

impl Machine {
    /// Whether one of its actions is [auxiliary](Action::is_auxiliary).
    pub fn has_auxiliary_actions(&self) -> bool {
        self.actions.iter().any(|action| action.is_auxiliary)
    }
}

impl Protocol {
    /// Whether `machine` can move in `state`.
    pub fn is_privileged(&self, machine: usize, state: &[i64]) -> Result<bool, EvalError> {
        self.machines()[machine]
            .actions
            .iter()
            .try_fold(false, |found, action| Ok(self.is_enabled(machine, action, state)? || found))
    }

    /// The machines that can move in `state`, rising.
    pub fn privileged(&self, state: &[i64]) -> Result<Vec<usize>, EvalError> {
        let privileged = |machine| Ok(self.is_privileged(machine, state)?.then_some(machine));
        (0..self.machines().len()).map(privileged).flatten_ok().collect()
    }

    /// Those of them that are surely privileged. If there are none, a run may end in `state`.
    pub fn surely_privileged(&self, state: &[i64]) -> Result<Vec<usize>, EvalError> {
        let sure = |machine: usize| {
            Ok(self.is_sure(machine, &self.machines()[machine].sure, state)?.then_some(machine))
        };
        self.privileged(state)?.into_iter().map(sure).flatten_ok().collect()
    }

    /// The condition that no machine is surely privileged.
    pub fn ending_condition(&self) -> Expr {
        let sure = self.machines().iter().map(|Machine { actions, sure, .. }| {
            let guards = actions.iter().map(|action| action.guard.clone());
            (Expr::fold(FoldOp::Any, guards), sure.clone().unwrap_or(Expr::TRUE))
        });
        Expr::unary(UnaryOp::Not, Expr::Fold(FoldOp::Any, sure.collect()))
    }

    /// The privileged machines that `demon` need not move in `state`, although it moves all that it has to.
    pub fn excused(&self, demon: Demon, state: &[i64]) -> Result<Vec<usize>, EvalError> {
        if !Scheduler::of(demon).all_move || !self.has_unsure_machines() {
            return Ok(Vec::new());
        }
        let (mut privileged, sure) = (self.privileged(state)?, self.surely_privileged(state)?);
        privileged.retain(|machine| !sure.contains(machine));
        Ok(privileged)
    }

    /// Whether some machine may be privileged, and not surely.
    pub fn has_unsure_machines(&self) -> bool {
        self.machines().iter().any(|machine| machine.sure.is_some())
    }

    /// The conditions under which machines are surely privileged, and duties surely enabled.
    pub fn sure_conditions(&self) -> impl Iterator<Item = &Expr> {
        let of_machines = self.machines().iter().map(|machine| &machine.sure);
        of_machines.chain(self.goal().duties.iter().map(|duty| &duty.sure)).flatten()
    }

    /// Whether some action is [auxiliary](Action::is_auxiliary).
    pub fn has_auxiliary_actions(&self) -> bool {
        self.machines().iter().any(Machine::has_auxiliary_actions)
    }

    /// Whether the rule of a move is [auxiliary](Action::is_auxiliary).
    pub fn is_auxiliary(&self, made: Move) -> bool {
        let mut actions = self.machines()[made.machine].actions.iter();
        actions.any(|action| action.is_auxiliary && action.rule == made.rule)
    }

    /// The machines that make these `moves` by actions of their own.
    pub fn own_movers<'a>(
        &'a self,
        moves: impl IntoIterator<Item = &'a Move>,
    ) -> impl Iterator<Item = usize> {
        moves.into_iter().filter(|&&made| !self.is_auxiliary(made)).map(|made| made.machine)
    }

    /// The first machine that is no liar, and makes no move of its own on the cycle of `trace`.
    pub fn starved(&self, trace: &Trace) -> Option<usize> {
        let moved = self.own_movers(trace.moves.iter().skip(trace.cycle_from).flatten());
        let moved: FastSet<usize> = moved.collect();
        (0..self.machines().len())
            .find(|&machine| !moved.contains(&machine) && !self.is_liar(machine, trace.last()))
    }

    /// Whether the guard of this `action` of `machine` holds in `state`.
    pub(crate) fn is_enabled(
        &self,
        machine: usize,
        action: &Action,
        state: &[i64],
    ) -> Result<bool, EvalError> {
        let guard = self.eval(&action.guard, state);
        Ok(guard.map_err(|fault| self.rule_error(machine, action, state, fault))? != 0)
    }

    /// Whether the `condition` of `machine`, or of one of its duties, holds in `state`. None always does. It needs a
    /// value wherever the guards do.
    pub fn is_sure(
        &self,
        machine: usize,
        condition: &Option<Expr>,
        state: &[i64],
    ) -> Result<bool, EvalError> {
        let value = condition.as_ref().map_or(Ok(1), |condition| self.eval(condition, state));
        let first = self.machines()[machine].actions.first();
        let origin = first.map_or(Origin::default(), |action| action.origin);
        let place = || format!("the guards of machine {machine}");
        Ok(value.map_err(|fault| self.error(place(), origin, state, fault))? != 0)
    }
}
