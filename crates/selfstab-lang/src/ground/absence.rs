//! A liar has no variables, so a condition that reads one has no value.
//!
//! Each read is put behind a test of its owner's flag. The test is left out where the way to the read shows that the
//! owner is honest, as in `not byzantine(i) and x[i] == 0`. So a correct file keeps its form, and its symmetries.

use selfstab_state::{Declaration, Expr, FoldOp, Goal, UnaryOp, Variable};

/// The variables of a protocol, of which those from `first_flag` on are the flags.
pub(super) struct Absence<'a> {
    pub variables: &'a [Variable],
    pub declarations: &'a [Declaration],
    pub first_flag: usize,
}

impl Absence<'_> {
    /// Whether `variable` does not exist when its owner lies.
    pub fn may_lack(&self, variable: usize) -> bool {
        (variable < self.first_flag && self.first_flag < self.variables.len())
            && !self.declarations[self.variables[variable].declaration].constant
    }

    /// Puts the tests into each condition of `goal`.
    pub fn guard_goal(&self, goal: &mut Goal) {
        let responses = goal.responses.iter_mut();
        let conditions = [
            &mut goal.legal,
            &mut goal.safe,
            &mut goal.safe_step,
            &mut goal.invariant,
            &mut goal.invariant_step,
            &mut goal.start,
            &mut goal.start_after_faults,
        ];
        let responses = responses.flat_map(|response| [&mut response.trigger, &mut response.reply]);
        for condition in conditions.into_iter().chain(responses) {
            self.guard_under(&Expr::TRUE, condition);
        }
    }

    /// Puts the tests into `expr`, which is evaluated only where `condition` holds.
    pub fn guard_under(&self, condition: &Expr, expr: &mut Expr) {
        self.guard_if(condition, true, expr, &mut Vec::new());
    }

    /// The same where `condition` has this `outcome`, and the machines in `honest` are known to be so.
    fn guard_if(&self, condition: &Expr, outcome: bool, expr: &mut Expr, honest: &mut Vec<usize>) {
        let known = honest.len();
        self.learn(condition, outcome, honest);
        self.guard(expr, honest);
        honest.truncate(known);
    }

    fn guard(&self, expr: &mut Expr, honest: &mut Vec<usize>) {
        match expr {
            &mut (Expr::Var(variable) | Expr::Next(variable)) => {
                let Variable { declaration, owner, .. } = self.variables[variable];
                if self.may_lack(variable) && !honest.contains(&owner) {
                    let name = &self.declarations[declaration].name;
                    let fault = Expr::Fail(format!(
                        "it reads {name}[{owner}], but machine {owner} is Byzantine and has no \
                         variables; test first with `byzantine(i)`"
                    ));
                    *expr =
                        Expr::If([Expr::Var(self.first_flag + owner), fault, expr.clone()].into());
                }
            }
            Expr::If(parts) => {
                let [condition, yes, no] = &mut **parts;
                self.guard(condition, honest);
                self.guard_if(condition, true, yes, honest);
                self.guard_if(condition, false, no, honest);
            }
            Expr::Fold(op, terms) => {
                let known = honest.len();
                for (condition, term) in terms {
                    self.guard(condition, honest);
                    self.guard_if(condition, true, term, honest);
                    self.learn_from_passing(*op, condition, term, honest);
                }
                honest.truncate(known);
            }
            _ => expr.parts_mut().for_each(|part| self.guard(part, honest)),
        }
    }

    /// Adds machines that are `honest` if `condition` has this `outcome`.
    fn learn(&self, condition: &Expr, outcome: bool, honest: &mut Vec<usize>) {
        match (condition, outcome) {
            (Expr::Var(variable), false) => honest.extend(variable.checked_sub(self.first_flag)),
            (Expr::Unary(UnaryOp::Not, operand), _) => self.learn(operand, !outcome, honest),
            (Expr::Fold(op @ FoldOp::All, terms), true)
            | (Expr::Fold(op @ FoldOp::Any, terms), false) => {
                for (condition, term) in terms {
                    self.learn_from_passing(*op, condition, term, honest);
                }
            }
            _ => {}
        }
    }

    /// Adds those that are so if a fold goes on past this `term` and its `condition`.
    fn learn_from_passing(
        &self,
        op: FoldOp,
        condition: &Expr,
        term: &Expr,
        honest: &mut Vec<usize>,
    ) {
        let goes_on = match op {
            FoldOp::All => true,
            FoldOp::Any => false,
            FoldOp::Sum | FoldOp::Min | FoldOp::Max => return,
        };
        if *condition == Expr::TRUE {
            self.learn(term, goes_on, honest);
        } else if settles(term, !goes_on) {
            self.learn(condition, false, honest);
        }
    }
}

/// Whether `term` evidently has this `outcome` wherever it has a value.
fn settles(term: &Expr, outcome: bool) -> bool {
    match (term, outcome) {
        (Expr::Int(value), _) => (*value != 0) == outcome,
        (Expr::Fold(FoldOp::All, terms), false) | (Expr::Fold(FoldOp::Any, terms), true) => {
            terms.iter().any(|(condition, term)| *condition == Expr::TRUE && settles(term, outcome))
        }
        _ => false,
    }
}
