//! What fairness owes: moves by some actions of some machine.
//!
//! `--fairness` and a file's `fair` lines both come down to one list of duties, and every search for a
//! fair cycle, and every check of one, reads that list.

use itertools::Itertools;

use crate::{
    Action, Demon, Duty, EvalError, Expr, Fairness, FoldOp, Goal, Machine, Notion, Protocol,
};

impl Duty {
    /// Whether every move of its machine pays it, and it is enabled just where that is surely privileged.
    pub fn is_of_machine(&self, protocol: &Protocol) -> bool {
        let machine = &protocol.machines()[self.machine];
        self.actions.len() == machine.actions.len() && self.sure == machine.sure
    }

    /// The condition that it is enabled: one of its actions is, and `sure` holds.
    pub fn condition(&self, protocol: &Protocol) -> Expr {
        let any = Expr::fold(FoldOp::Any, self.each(protocol).map(|action| action.guard.clone()));
        Goal::conjunction([any].into_iter().chain(self.sure.clone()).collect())
    }

    /// Whether that is so in `state`.
    pub fn is_enabled(&self, protocol: &Protocol, state: &[i64]) -> Result<bool, EvalError> {
        let any = self.each(protocol).try_fold(false, |found, action| {
            Ok::<_, EvalError>(found || protocol.is_enabled(self.machine, action, state)?)
        });
        Ok(any? && protocol.is_sure(self.machine, &self.sure, state)?)
    }

    /// For each of `duties`, whether it is *fine*: a part of the last before it that is not, and both are strong. A search does
    /// well to turn to the fine ones only once the others rule out nothing more.
    pub fn which_are_fine(duties: &[Self]) -> Vec<bool> {
        let mut coarse = None::<&Self>;
        let is_fine = |duty| {
            let is_part = coarse.is_some_and(|whole| whole.includes(duty));
            coarse = if is_part { coarse } else { Some(duty) };
            is_part
        };
        duties.iter().map(is_fine).collect()
    }

    fn includes(&self, part: &Self) -> bool {
        (self.machine, self.is_strong, true) == (part.machine, true, part.is_strong)
            && part.actions.iter().all(|action| self.actions.binary_search(action).is_ok())
    }

    /// What fairness would say of a cycle that neglects it.
    pub(crate) fn complaint(&self, protocol: &Protocol) -> String {
        let label = self.each(protocol).find_map(|action| action.label.as_ref());
        let label = label.filter(|_| *self != protocol.own_duty(self.machine, self.is_strong));
        format!(
            "machine {} never moves{} on the cycle, which {} fairness forbids",
            self.machine,
            label.map_or(String::new(), |label| format!(" by `{label}`")),
            if self.is_strong { Fairness::Strong } else { Fairness::Weak }
        )
    }

    fn each<'a>(&'a self, protocol: &'a Protocol) -> impl Iterator<Item = &'a Action> {
        self.actions.iter().map(|&action| &protocol.machines()[self.machine].actions[action])
    }
}

impl Protocol {
    /// All that an endless run owes. Under a fairness, the first are one for each machine in turn, and
    /// those of the file follow. A run that [takes every step](Notion::takes_every_step) is strongly
    /// fair, so it has those duties too.
    pub fn duties(&self, demon: Demon, notion: Notion) -> Vec<Duty> {
        let is_strong = notion.fairness == Fairness::Strong || notion.takes_every_step(demon);
        let owed =
            (0..self.machines().len()).filter(|_| is_strong || notion.fairness == Fairness::Weak);
        let of_machines = owed.map(|machine| self.own_duty(machine, is_strong));
        of_machines.chain(self.goal().duties.iter().cloned()).collect()
    }

    /// What fairness owes to `machine`: a move by one of its own actions, which are those that are not auxiliary.
    pub fn own_duty(&self, machine: usize, is_strong: bool) -> Duty {
        let Machine { actions, sure, .. } = &self.machines()[machine];
        let actions = actions.iter().positions(|action| !action.is_auxiliary).collect();
        Duty { machine, actions, is_strong, sure: sure.clone() }
    }

    /// The duties that a search has to follow beside who moves: those of the goal and then, if a machine's is not
    /// simply to move when it can, the [own](Self::own_duty) duty of each machine.
    pub fn tracked_duties(&self) -> Vec<Duty> {
        let is_needed = self.has_auxiliary_actions() || self.has_unsure_machines();
        let own = (0..self.machines().len()).filter(|_| is_needed);
        let own = own.map(|machine| self.own_duty(machine, false));
        self.goal().duties.iter().cloned().chain(own).collect()
    }

    /// Whether it can matter to fairness by which action a machine moves.
    pub fn tells_actions_apart(&self) -> bool {
        !self.goal().duties.is_empty() || self.has_auxiliary_actions()
    }

    /// Whether some endless runs may not count.
    pub fn has_fairness(&self, demon: Demon, notion: Notion) -> bool {
        notion.fairness != Fairness::None
            || demon == Demon::Random
            || !self.goal().duties.is_empty()
    }

    /// Whether chance has a part in its runs under `demon`, so that a verdict holds with probability 1.
    pub fn is_by_chance(&self, demon: Demon) -> bool {
        self.goal().is_random || demon == Demon::Random
    }
}
