//! The forms of a proof of symmetry, which split cases on the variables whose values are *names*.
//!
//! A symmetry may rename those values, as it does pointers to machines. An index such as `x[P[i]]` is
//! written out as a tree of comparisons, whose shape depends on the machines' numbers. A part for each
//! value of `P[i]` says the same in no order. It also shows that a test for `none` rules out a fault.

use itertools::Itertools;

use super::{Forms, Id, Mark, Op};
use crate::{BinaryOp, Expr, NONE, Protocol, UnaryOp};

/// Cases are split recursively, in forms that are no higher than this.
const MAX_HEIGHT: u32 = 256;

impl<'a> Forms<'a> {
    /// For a proof in which the declarations that are `named` hold names.
    pub(crate) fn for_proof(protocol: &'a Protocol, named: Vec<bool>, effort: usize) -> Self {
        Self { named: Some(named), effort, ..Self::new(protocol) }
    }

    /// The effort that is left. Without any, the forms mean nothing.
    pub(crate) fn effort(&self) -> usize {
        self.effort
    }

    pub(super) fn may_split(&self) -> bool {
        self.named.is_some() && self.effort > 0
    }

    fn give_up(&mut self) -> Id {
        self.effort = 0;
        self.fail()
    }

    /// Whether the values of `variable` are names.
    pub(crate) fn is_named(&self, variable: usize) -> bool {
        self.named.as_ref().is_some_and(|named| named[self.declared(variable).declaration])
    }

    pub(crate) fn mark(&mut self, mark: Mark, parts: Vec<Id>) -> Id {
        self.add(Op::Proof(mark), parts)
    }

    pub(super) fn variable(&mut self, variable: usize) -> Id {
        let domain = &self.declared(variable).domain;
        let cases = match self.is_named(variable) {
            true if domain.size() > self.effort as u64 => return self.give_up(),
            true => domain.values().map(|value| self.int(value)).collect(),
            false if self.named.is_some() && domain.min() == NONE => {
                vec![self.int(NONE), self.add(Op::Var(variable), Vec::new())]
            }
            false => return self.add(Op::Var(variable), Vec::new()),
        };
        self.case(variable, cases)
    }

    fn case(&mut self, variable: usize, cases: Vec<Id>) -> Id {
        if cases.iter().all_equal() { cases[0] } else { self.mark(Mark::Case(variable), cases) }
    }

    /// What `build` makes of `operands` in each case of `variable`.
    pub(super) fn split<const N: usize>(
        &mut self,
        variable: usize,
        operands: [Id; N],
        build: impl Fn(&mut Self, [Id; N]) -> Id,
    ) -> Id {
        if self.effort == 0 || operands.iter().any(|&id| self.facts(id).height > MAX_HEIGHT) {
            return self.give_up();
        }
        let count = if self.is_named(variable) { self.declared(variable).domain.size() } else { 2 };
        self.effort = self.effort.saturating_sub(count as usize);
        let cases = (0..count as usize).map(|case| {
            let operands = operands.map(|id| self.restrict(id, variable, case));
            build(self, operands)
        });
        let cases = cases.collect();
        self.case(variable, cases)
    }

    /// What is left of `id` in one `case` of `variable`.
    fn restrict(&mut self, id: Id, variable: usize, case: usize) -> Id {
        if self.facts(id).splits >> (variable % 64) & 1 == 0 {
            return id;
        } else if self.form(id).op == Op::Proof(Mark::Case(variable)) {
            return self.restrict(self.form(id).parts[case], variable, case);
        } else if let Some(&known) = self.restricted.get(&(id, variable, case)) {
            return known;
        }
        let mut form = self.form(id).clone();
        form.parts.iter_mut().for_each(|part| *part = self.restrict(*part, variable, case));
        let left = match (form.op, &form.parts[..]) {
            (Op::Unary(op), &[operand]) => self.unary(op, operand),
            (Op::Binary(op), &[left, right]) => self.binary(op, left, right),
            (Op::If, &[condition, yes, no]) => self.choose(condition, yes, no),
            (Op::Where, &[condition, term]) => self.term(crate::FoldOp::Min, condition, term),
            (Op::Fold(op), _) => self.fold(op, form.parts),
            (Op::Proof(Mark::Case(other)), _) => self.case(other, form.parts),
            (op, _) => self.add(op, form.parts),
        };
        self.restricted.insert((id, variable, case), left);
        left
    }

    /// `id`, with the constants that it chooses among as names. The proof is given up if it computes them.
    pub(crate) fn as_name(&mut self, id: Id) -> Id {
        let mut form = self.form(id).clone();
        let first = match form.op {
            _ if self.effort == 0 || self.facts(id).height > MAX_HEIGHT => return self.give_up(),
            Op::Int(value) => return self.mark(Mark::Name(value), Vec::new()),
            Op::Fail | Op::Proof(Mark::Case(_)) => 0,
            Op::If => 1,
            _ => return self.give_up(),
        };
        form.parts[first..].iter_mut().for_each(|part| *part = self.as_name(*part));
        self.add(form.op, form.parts)
    }

    /// If `operands` are two variables that hold names and are tested for equality: that test, in no order.
    pub(super) fn same(
        &mut self,
        op: BinaryOp,
        operands: &[Expr; 2],
        forms: [Id; 2],
    ) -> Option<Id> {
        let is_named =
            |operand: &Expr| matches!(*operand, Expr::Var(variable) if self.is_named(variable));
        if !matches!(op, BinaryOp::Eq | BinaryOp::Ne) || !operands.iter().all(is_named) {
            return None;
        }
        let names = forms.map(|id| self.as_name(id));
        let same = self.mark(Mark::Same, names.into());
        Some(if op == BinaryOp::Eq { same } else { self.unary(UnaryOp::Not, same) })
    }

    /// From now on, supposes that `id` does not fault. Then neither does any part that it always evaluates.
    pub(crate) fn suppose_defined(&mut self, id: Id) {
        let mut open = vec![id];
        while let Some(id) = open.pop() {
            if std::mem::take(&mut self.all[id].may_fault) {
                let form = self.form(id);
                open.extend(match form.op {
                    Op::Unary(_) | Op::Binary(_) | Op::Fold(_) => &form.parts[..],
                    Op::If | Op::Where => &form.parts[..1],
                    _ => &[],
                });
            }
        }
    }
}
