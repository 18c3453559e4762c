//! The assignments of a protocol's constants, and the protocol that is left when they are fixed.
//!
//! Invariant: that protocol has the same variables, and each of its states means what it does in the original.

use itertools::Itertools;
use selfstab_base::Error;

use crate::{BinaryOp, Domain, Expr, FoldOp, Machine, NONE, Protocol, State};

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
        // Each set of liars takes about a try for every machine.
        let (machines, liars) = (self.flags().len(), self.goal.lowering.byzantine.unwrap_or(0));
        let sets = (0..liars)
            .fold(1.0, |sets, taken| sets * (machines - taken) as f64 / (taken + 1) as f64);
        if 2.0 * sets * machines as f64 > (TRIES_EACH * most) as f64 {
            return None;
        }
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
            // The flags come last, so too many liars show long before `assume` can be tested.
            let liars = (self.flags().start..=constants[depth]).filter(|&flag| state[flag] != 0);
            if self.goal.lowering.byzantine.is_some_and(|most| liars.count() > most) {
                continue;
            }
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

    /// The same protocol, in which the open constants have just these `values`, and the variables of a liar just
    /// theirs. `assume` has to allow them. The actions that they rule out are left out.
    pub fn with_constants(&self, values: &[i64]) -> Result<Self, Error> {
        let state = self.state_with(values);
        let known = |variable| {
            let is_known = self.declaration(variable).constant || self.is_absent(variable, &state);
            is_known.then(|| state[variable])
        };
        let (mut variables, mut goal) = (self.variables.clone(), self.goal.clone());
        for (index, variable) in variables.iter_mut().enumerate() {
            if let Some(only) = known(index).and_then(|value| Domain::set(vec![value])) {
                variable.domain = only;
            }
        }
        let folded = |condition: &Option<Expr>| {
            condition.as_ref().map(|sure| sure.given(&known)).filter(|sure| *sure != Expr::TRUE)
        };
        let (mut machines, mut kept) = (Vec::new(), Vec::new());
        for Machine { neighbours, actions, sure, owns: _, reads: _, writes: _ } in &self.machines {
            let left = actions.iter().enumerate();
            let (positions, actions): (Vec<usize>, _) = left
                .filter_map(|(position, action)| Some((position, action.given(&known)?)))
                .unzip();
            let (neighbours, sure) = (neighbours.clone(), folded(sure));
            machines.push(Machine { neighbours, actions, sure, ..Machine::default() });
            kept.push(positions);
        }
        for duty in &mut goal.duties {
            let position = |action| kept[duty.machine].binary_search(action).ok();
            duty.actions = duty.actions.iter().filter_map(position).collect();
            duty.sure = folded(&duty.sure);
        }
        goal.duties.retain(|duty| !duty.actions.is_empty());
        // The other conditions keep their parts, which messages refer to.
        goal.legal = goal.legal.given(&known);
        goal.assume = Expr::TRUE;
        Self::new(self.declarations.clone(), variables, machines, goal)
    }
}
