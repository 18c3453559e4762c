//! The rewritings that lead to the normal form. Each keeps the value, and whether there is a fault.

use itertools::Itertools;

use super::{Forms, Id, Mark, Op};
use crate::{BinaryOp, Fault, FoldOp, NONE, UnaryOp};

impl Forms<'_> {
    fn result(&mut self, result: Result<i64, Fault>) -> Id {
        self.add(result.map_or(Op::Fail, Op::Int), Vec::new())
    }

    fn is_boolean(&self, id: Id) -> bool {
        let facts = self.facts(id);
        facts.range.low >= 0 && facts.range.high <= 1 && !facts.may_be_none
    }

    /// 1 where `id` holds, and 0 elsewhere.
    pub(super) fn truth(&mut self, id: Id) -> Id {
        if self.is_boolean(id) {
            return id;
        }
        let zero = self.int(0);
        self.binary(BinaryOp::Ne, id, zero)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Id) -> Id {
        match self.form(operand).op {
            Op::Int(value) => self.result(op.apply(value)),
            Op::Fail => operand,
            Op::Proof(Mark::Case(variable)) => {
                self.split(variable, [operand], |this, [operand]| this.unary(op, operand))
            }
            _ => self.add(Op::Unary(op), vec![operand]),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        use BinaryOp::{Add, Eq, Ge, Gt, Le, Lt, Ne};
        let (one, other) = (self.facts(left), self.facts(right));
        let are_tables = one.is_table && other.is_table;
        let splits = are_tables || self.constant(left).or(self.constant(right)).is_some();
        let is_number = |facts: super::Facts| !facts.may_be_none && !facts.may_fault;
        match (op, self.form(left).op, self.form(right).op) {
            (Gt, ..) => self.binary(Lt, right, left),
            (Ge, ..) => self.binary(Le, right, left),
            (_, Op::Fail, _) | (_, _, Op::Fail) => self.fail(),
            (_, Op::Int(left), Op::Int(right)) => self.result(op.apply(left, right)),
            (Eq | Ne, _, Op::Int(NONE)) if is_number(one) => self.int((op == Ne).into()),
            (Eq | Ne, Op::Int(NONE), _) if is_number(other) => self.int((op == Ne).into()),
            (_, Op::Proof(Mark::Case(variable)), _) | (_, _, Op::Proof(Mark::Case(variable)))
                if splits =>
            {
                self.split(variable, [left, right], |this, [left, right]| {
                    this.binary(op, left, right)
                })
            }
            // The constants may be names, which only a comparison with one another gets rid of.
            (Eq | Ne, Op::If, _) | (Eq | Ne, _, Op::If) if are_tables && self.may_split() => {
                let is_left = self.form(left).op == Op::If;
                let (choice, other) = if is_left { (left, right) } else { (right, left) };
                let parts = self.form(choice).parts.clone();
                let [yes, no] = [1, 2].map(|branch| self.binary(op, parts[branch], other));
                self.choose(parts[0], yes, no)
            }
            (Add, ..) => self
                .sum(&[left, right])
                .unwrap_or_else(|| self.add(Op::Binary(op), vec![left, right])),
            _ => self.add(Op::Binary(op), vec![left, right]),
        }
    }

    pub(super) fn choose(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        match (self.form(condition).op, self.constant(yes), self.constant(no)) {
            (Op::Int(0), ..) => no,
            (Op::Int(_), ..) => yes,
            (Op::Fail, ..) => condition,
            (_, Some(1), Some(0)) => self.truth(condition),
            (Op::Proof(Mark::Case(variable)), ..) => {
                self.split(variable, [condition, yes, no], |this, [condition, yes, no]| {
                    this.choose(condition, yes, no)
                })
            }
            _ => self.add(Op::If, vec![condition, yes, no]),
        }
    }

    /// The operand of a fold for a `term` that counts only where `condition` holds.
    pub(super) fn term(&mut self, op: FoldOp, condition: Id, term: Id) -> Id {
        match (op.empty(), self.constant(condition)) {
            (_, Some(holds)) if holds != 0 => term,
            (Some(neutral), _) => {
                let neutral = self.int(neutral);
                self.choose(condition, term, neutral)
            }
            (None, _) => self.add(Op::Where, vec![condition, term]),
        }
    }

    pub(super) fn fold(&mut self, op: FoldOp, terms: Vec<Id>) -> Id {
        match op {
            FoldOp::All | FoldOp::Any => self.junction(op, terms),
            FoldOp::Min | FoldOp::Max => self.extreme(op, terms),
            FoldOp::Sum => self.sum(&terms).unwrap_or_else(|| {
                let zero = self.int(0);
                terms
                    .iter()
                    .fold(zero, |sum, &term| self.add(Op::Binary(BinaryOp::Add), vec![sum, term]))
            }),
        }
    }

    /// The constants among `terms`, and the others. A fold by `op` that cannot fault counts as its parts.
    fn flatten(&self, op: FoldOp, terms: &[Id]) -> (Vec<i64>, Vec<Id>) {
        let parts = terms.iter().flat_map(|term| match self.form(*term) {
            form if form.op == Op::Fold(op) && !self.facts(*term).is_risky => &form.parts[..],
            _ => std::slice::from_ref(term),
        });
        parts
            .map(|&part| self.constant(part).filter(|&value| value != NONE).ok_or(part))
            .partition_result()
    }

    /// The sum, if it is defined in every order of the terms.
    fn sum(&mut self, terms: &[Id]) -> Option<Id> {
        let (constants, mut parts) = self.flatten(FoldOp::Sum, terms);
        let sizes = parts.iter().map(|&part| self.facts(part).range.magnitude());
        let most =
            sizes.chain(constants.iter().map(|value| value.abs())).fold(0, i64::saturating_add);
        if most == i64::MAX || parts.iter().any(|&part| self.facts(part).may_be_none) {
            return None;
        }
        let constant: i64 = constants.iter().sum();
        if constant != 0 || parts.is_empty() {
            parts.push(self.int(constant));
        }
        Some(if let [only] = parts[..] { only } else { self.add(Op::Fold(FoldOp::Sum), parts) })
    }

    fn extreme(&mut self, op: FoldOp, terms: Vec<Id>) -> Id {
        let (constants, mut parts) = self.flatten(op, &terms);
        parts.retain(|&part| {
            let form = self.form(part);
            form.op != Op::Where || self.constant(form.parts[0]) != Some(0)
        });
        let constant =
            if op == FoldOp::Min { constants.iter().min() } else { constants.iter().max() };
        parts.extend(constant.map(|&value| self.int(value)));
        match parts[..] {
            [] => self.fail(),
            [only] if self.form(only).op != Op::Where && !self.facts(only).may_be_none => only,
            _ => self.add(Op::Fold(op), parts),
        }
    }

    /// `all` or `any`. An earlier term can hide the fault of a later one, so the terms keep their order,
    /// as a chain of `if`s, up to the last that may fault.
    fn junction(&mut self, op: FoldOp, mut terms: Vec<Id>) -> Id {
        terms.iter_mut().for_each(|term| *term = self.truth(*term));
        let ordered =
            terms.iter().rposition(|&term| self.facts(term).may_fault).map_or(0, |last| last + 1);
        let (constants, mut parts) = self.flatten(op, &terms[ordered..]);
        let settling = i64::from(op == FoldOp::Any);
        let settled = self.int(settling);
        parts.sort_unstable();
        parts.dedup();
        let rest = match parts[..] {
            _ if constants.contains(&settling) => settled,
            [] => self.int(1 - settling),
            [only] => only,
            _ => self.add(Op::Fold(op), parts),
        };
        terms[..ordered].iter().rfold(rest, |rest, &term| match op {
            FoldOp::All => self.choose(term, rest, settled),
            _ => self.choose(term, settled, rest),
        })
    }
}
