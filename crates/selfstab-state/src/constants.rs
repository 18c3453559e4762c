//! The assignments of a protocol's constants, and the protocol that is left when they are fixed.
//!
//! Invariant: that protocol has the same variables, and each of its states means what it does in the original.

use itertools::Itertools;
use selfstab_base::Error;

use crate::{BinaryOp, Domain, Expr, FoldOp, NONE, Protocol, State};

impl Protocol {
    /// The constants that have more than one value, rising.
    pub fn open_constants(&self) -> Vec<usize> {
        let is_open = |&variable: &usize| {
            self.declaration(variable).constant && self.domain(variable).size() > 1
        };
        (0..self.variables.len()).filter(is_open).collect()
    }

    /// The state in which the [open constants](Self::open_constants) have these `values`, and all
    /// other variables their least.
    pub fn state_with(&self, values: &[i64]) -> State {
        let mut state: State = self.domains().map(Domain::min).collect();
        self.open_constants().into_iter().zip(values).for_each(|(at, &value)| state[at] = value);
        state
    }

    /// The values of the open constants that `assume` allows, rising. There is no answer if they are more
    /// than `most`, if finding them takes many times as many tries, or if `assume` can lack a value.
    pub fn assignments(&self, most: usize) -> Option<Vec<Vec<i64>>> {
        const TRIES_EACH: usize = 16;
        let constants = self.open_constants();
        // Each part of a conjunction is tested as soon as all that it reads has been chosen.
        let mut tests = vec![Vec::new(); constants.len().max(1)];
        let mut parts = vec![&self.goal.assume];
        let may_skip = self.always_has_a_value(&self.goal.assume);
        while let Some(part) = parts.pop() {
            match part {
                Expr::Fold(FoldOp::All, terms)
                    if may_skip && terms.iter().all(|(condition, _)| *condition == Expr::TRUE) =>
                {
                    parts.extend(terms.iter().map(|(_, term)| term));
                }
                _ => {
                    let mut last = 0;
                    part.visit(&mut |inner| {
                        if let Expr::Var(variable) = inner {
                            last = last.max(constants.binary_search(variable).unwrap_or(0));
                        }
                    });
                    tests[last].push(part);
                }
            }
        }
        let (mut state, mut found) = (self.state_with(&[]), Vec::new());
        // For each constant down to the one that is being chosen, the position of its next value.
        let mut next = vec![0];
        for _ in 0..TRIES_EACH * most {
            let Some(depth) = next.len().checked_sub(1) else { return Some(found) };
            let domain = self.domain(*constants.get(depth)?);
            if next[depth] == domain.size() {
                next.pop();
                continue;
            }
            state[constants[depth]] = domain.value(next[depth]);
            next[depth] += 1;
            let values = tests[depth].iter().map(|test| self.eval(test, &state));
            match values.process_results(|mut values| values.all(|value| value != 0)).ok()? {
                true if depth + 1 < constants.len() => next.push(0),
                true if found.len() == most => return None,
                true => found.push(constants.iter().map(|&constant| state[constant]).collect()),
                false => {}
            }
        }
        None
    }

    /// Whether `expr` evidently has a value in every state.
    fn always_has_a_value(&self, expr: &Expr) -> bool {
        let is_small = |value: i64| value != NONE && value.abs() < 1 << 32;
        let mut is_total = true;
        expr.visit(&mut |part| {
            is_total &= match *part {
                Expr::Int(value) => is_small(value),
                Expr::Var(variable) => {
                    is_small(self.domain(variable).min()) && is_small(self.domain(variable).max())
                }
                Expr::Binary(op, _) => !matches!(op, BinaryOp::Mul | BinaryOp::Div | BinaryOp::Mod),
                Expr::Fold(op, _) => op.empty().is_some(),
                Expr::Unary(..) | Expr::If(_) => true,
                _ => false,
            }
        });
        is_total
    }

    /// The same protocol, in which the open constants have just these `values`. `assume` has to allow them.
    pub fn with_constants(&self, values: &[i64]) -> Result<Self, Error> {
        let Self { declarations, mut variables, mut machines, mut goal } = self.clone();
        let known = self.state_with(values);
        let known = |variable| self.declaration(variable).constant.then(|| known[variable]);
        for (index, variable) in variables.iter_mut().enumerate() {
            if let Some(only) = known(index).and_then(|value| Domain::set(vec![value])) {
                variable.domain = only;
            }
        }
        for action in machines.iter_mut().flat_map(|machine| &mut machine.actions) {
            self.fold_in(&mut action.guard, &known);
            for outcome in &mut action.outcomes {
                self.fold_in(&mut outcome.weight, &known);
                outcome.assignments.iter_mut().for_each(|(_, value)| self.fold_in(value, &known));
            }
        }
        let of_machines = machines.iter_mut().map(|machine| &mut machine.sure);
        let sure = of_machines.chain(goal.duties.iter_mut().map(|duty| &mut duty.sure));
        sure.flatten().for_each(|condition| self.fold_in(condition, &known));
        // The other conditions keep their parts, which messages refer to.
        self.fold_in(&mut goal.legal, &known);
        goal.assume = Expr::TRUE;
        Self::new(declarations, variables, machines, goal)
    }

    /// Puts the `known` values into `expr`, and works out what they decide. It keeps every fault.
    fn fold_in(&self, expr: &mut Expr, known: &impl Fn(usize) -> Option<i64>) {
        let is_literal = |part: &Expr| matches!(part, Expr::Int(_));
        let is_decided = match expr {
            Expr::Var(variable) => {
                *expr = known(*variable).map_or(Expr::Var(*variable), Expr::Int);
                false
            }
            Expr::Unary(_, operand) => {
                self.fold_in(operand, known);
                is_literal(operand)
            }
            Expr::Binary(_, operands) => {
                operands.iter_mut().for_each(|operand| self.fold_in(operand, known));
                operands.iter().all(is_literal)
            }
            Expr::If(parts) => {
                parts.iter_mut().for_each(|part| self.fold_in(part, known));
                if let Expr::Int(condition) = parts[0] {
                    let branch = if condition != 0 { 1 } else { 2 };
                    *expr = std::mem::replace(&mut parts[branch], Expr::TRUE);
                }
                false
            }
            Expr::Fold(op, terms) => {
                let (op, mut is_settled) = (*op, false);
                terms.retain_mut(|(condition, term)| {
                    self.fold_in(condition, known);
                    self.fold_in(term, known);
                    let result = match *term {
                        Expr::Int(value) if op.empty().is_some() => {
                            op.include(op.empty(), value).ok()
                        }
                        _ => None,
                    };
                    let is_idle = *condition == Expr::Int(0)
                        || is_literal(condition) && result.is_some() && result == op.empty();
                    let is_kept = !is_settled && !is_idle;
                    is_settled |= is_kept && is_literal(condition) && op.is_settled(result);
                    is_kept
                });
                terms.iter().all(|(condition, term)| is_literal(condition) && is_literal(term))
            }
            Expr::Int(_) | Expr::Enabled(_) | Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => {
                false
            }
        };
        if let Some(Ok(value)) = is_decided.then(|| self.eval(expr, &[])) {
            *expr = Expr::Int(value);
        }
    }
}
