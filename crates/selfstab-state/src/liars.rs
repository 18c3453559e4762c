//! Where a protocol among liars keeps who they are.
//!
//! After the variables of the file, each machine has one more constant, its *flag*, which says whether it is Byzantine.
//! `assume` bounds the flags that are set. A liar has no variables, so `assume` also pins each of them to its least
//! value. docs/methods/models.md has the whole lowering.

use std::ops::Range;

use crate::{Choice, Declaration, EvalError, Expr, Machine, Move, Protocol, State, UnaryOp};

impl Protocol {
    /// Whether some machine may be a liar.
    pub fn has_liars(&self) -> bool {
        self.goal.lowering.has_liars()
    }

    /// The flag of each machine in turn. There are none without liars.
    pub fn flags(&self) -> Range<usize> {
        let count = if self.has_liars() { self.machines.len() } else { 0 };
        self.variables.len() - count..self.variables.len()
    }

    /// The declarations that a user sees, which are all but that of the flags.
    pub fn shown_declarations(&self) -> &[Declaration] {
        &self.declarations[..self.declarations.len() - usize::from(self.has_liars())]
    }

    /// Likewise the variables that `machine` owns, but for its flag.
    pub fn shown_variables(&self, machine: usize) -> &[usize] {
        let owns = &self.machines[machine].owns;
        &owns[..owns.len() - usize::from(self.has_liars())]
    }

    /// Their values in `state`.
    pub fn shown_values(&self, machine: usize, state: &[i64]) -> Vec<i64> {
        self.shown_variables(machine).iter().map(|&variable| state[variable]).collect()
    }

    /// Whether `machine` is a liar in `state`.
    pub fn is_liar(&self, machine: usize, state: &[i64]) -> bool {
        self.flags().nth(machine).is_some_and(|flag| state[flag] != 0)
    }

    /// The condition that `machine` is no liar.
    pub fn honesty(&self, machine: usize) -> Expr {
        let flag = self.flags().nth(machine);
        flag.map_or(Expr::TRUE, |flag| Expr::unary(UnaryOp::Not, Expr::Var(flag)))
    }

    /// The liars in `state`, rising.
    pub fn liars(&self, state: &[i64]) -> Vec<usize> {
        (0..self.flags().len()).filter(|&machine| self.is_liar(machine, state)).collect()
    }

    /// Whether `variable` does not exist in `state`, since it is a liar's and no constant.
    pub fn is_absent(&self, variable: usize, state: &[i64]) -> bool {
        self.is_liar(self.variables[variable].owner, state) && !self.declaration(variable).constant
    }

    /// The state with these `liars`, in which the variables before the flags have these `values`. Those given
    /// for a liar's variables are passed over. If there are not as many values, it is no state either.
    pub fn state_among(&self, liars: &[usize], mut values: Vec<i64>) -> State {
        values.extend((0..self.flags().len()).map(|machine| i64::from(liars.contains(&machine))));
        if self.has_liars() && values.len() == self.variables.len() {
            for variable in 0..values.len() {
                if self.is_absent(variable, &values) {
                    values[variable] = self.domain(variable).min();
                }
            }
        }
        values
    }

    /// Each lie under which a move is `made` from `state`, and writes what `next` holds.
    pub fn lies_behind(
        &self,
        made: Move,
        state: &[i64],
        next: &[i64],
    ) -> Result<impl Iterator<Item = &[(usize, i64)]>, EvalError> {
        let actions = &self.machines[made.machine].actions;
        let choices = self.choices_towards(made.machine, state, next)?.into_iter();
        let choices = choices.filter(move |choice| choice.rule == made.rule);
        Ok(choices.map(|choice| &actions[choice.action].shown[..]))
    }

    /// The first of those lies. In a trap, it is one under which all that the coins may write is in the `trapped` states.
    pub fn lie_behind(
        &self,
        made: Move,
        [state, next]: [&[i64]; 2],
        trapped: &[&[i64]],
    ) -> Result<&[(usize, i64)], EvalError> {
        let Machine { actions, writes, .. } = &self.machines[made.machine];
        let is_written = |choice: &Choice, state: &[i64]| {
            writes.iter().map(|&variable| &state[variable]).eq(&choice.values)
        };
        let choices = self.choices(made.machine, state)?;
        let found = choices.chunk_by(|one, next| one.action == next.action).find(|outcomes| {
            let stays = |choice| trapped.iter().any(|state| is_written(choice, state));
            outcomes[0].rule == made.rule
                && outcomes.iter().any(|choice| is_written(choice, next))
                && (trapped.is_empty() || outcomes.iter().all(stays))
        });
        Ok(found.map_or(&[], |outcomes| &actions[outcomes[0].action].shown))
    }
}
