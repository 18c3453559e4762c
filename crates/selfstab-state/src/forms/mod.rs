//! Expressions in a normal form, each stored once.
//!
//! Two expressions that differ only in the order of operands get one *form*, wherever that order cannot
//! matter. So forms show which expressions are equal, for a proof of symmetry, and which need to be
//! evaluated only once, for a search.
//!
//! Invariant: in every state, a form faults exactly if its expression does, and otherwise has its value.
//! Which fault it is, is forgotten. The parts of a form have lesser ids than it has.

mod cases;
mod simplify;

use indexmap::IndexMap;
use selfstab_base::{BuildFastHasher, FastMap};

use crate::{BinaryOp, Expr, FoldOp, Interval, NONE, Protocol, UnaryOp, Variable};

/// The position of a form among all.
pub type Id = usize;

/// What a form does with its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant.
    Int(i64),
    /// The value of a variable. In a proof of symmetry, the variables are numbered once more for their values after a step.
    Var(usize),
    /// A fault.
    Fail,
    /// An operation on one part.
    Unary(UnaryOp),
    /// An operation on two parts. It is never `>` or `>=`.
    Binary(BinaryOp),
    /// A condition and two branches, of which only the chosen one counts.
    If,
    /// A fold of all of its parts, which faults if any does. Those of `all` and `any` are 0 or 1, and no
    /// sum overflows.
    Fold(FoldOp),
    /// Within `min` or `max`: a condition, and a term that counts only where it holds.
    Where,
    /// Something that only a proof of symmetry has.
    Proof(Mark),
}

/// The further forms of a proof of symmetry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// A part for each value of this variable. If its values are not names, one for `none` and one for the rest.
    Case(usize),
    /// A constant that a symmetry renames.
    Name(i64),
    /// Whether two names are equal.
    Same,
    /// How many actions of this machine are enabled.
    Enabled(usize),
    /// Whether this machine moves in a step.
    Moved(usize),
    /// Parts that belong to this variable.
    OfVariable(usize),
    /// Parts that belong to this machine.
    OfMachine(usize),
    /// Parts in their order.
    List,
    /// Parts in any order.
    Bag,
}

impl Op {
    /// Whether the order of the parts is immaterial, so that they are kept sorted.
    pub(crate) fn commutes(self) -> bool {
        use BinaryOp::{Add, Eq, Mul, Ne};
        matches!(
            self,
            Self::Binary(Add | Mul | Eq | Ne) | Self::Fold(_) | Self::Proof(Mark::Same | Mark::Bag)
        )
    }
}

/// An operation, and the forms that it works on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// The operation.
    pub op: Op,
    /// The operands.
    pub parts: Vec<Id>,
}

/// What holds of a form in every state.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Its value, unless that is `none`, lies here.
    pub range: Interval,
    /// Whether it might be `none`.
    pub may_be_none: bool,
    /// Whether its own operation might fault, on parts that do not.
    pub is_risky: bool,
    /// Whether it might fault at all.
    pub may_fault: bool,
    /// Whether it only chooses among constants.
    is_table: bool,
    /// A bit for each variable, modulo 64, on which it splits cases.
    splits: u64,
    height: u32,
}

/// The forms of some expressions of one protocol.
pub struct Forms<'a> {
    protocol: &'a Protocol,
    all: IndexMap<Form, Facts, BuildFastHasher>,
    /// In a proof of symmetry: for each declaration, whether its values are names.
    named: Option<Vec<bool>>,
    /// The forms of variables, and those of `Enabled`, once they are made.
    leaves: FastMap<Expr, Id>,
    /// A form, a variable and one of its cases, with what is left of the form in that case.
    restricted: FastMap<(Id, usize, usize), Id>,
    /// How many more operands a proof may handle. At 0 it is given up, and the forms mean nothing.
    effort: usize,
}

impl<'a> Forms<'a> {
    /// For evaluation: no form will have an [`Op::Proof`].
    pub fn new(protocol: &'a Protocol) -> Self {
        let (all, leaves, restricted) = Default::default();
        Self { protocol, all, named: None, leaves, restricted, effort: usize::MAX }
    }

    /// Every form so far, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (&Form, &Facts)> {
        self.all.iter()
    }

    /// The form with this id.
    pub fn form(&self, id: Id) -> &Form {
        self.all.get_index(id).expect("an id is that of a form").0
    }

    /// What is known of the form with this id.
    pub fn facts(&self, id: Id) -> Facts {
        self.all[id]
    }

    /// The id of `form`, if it has been made.
    pub(crate) fn find(&self, form: &Form) -> Option<Id> {
        self.all.get_index_of(form)
    }

    /// The forms of which `roots` are made, themselves included, rising.
    pub fn below(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut is_needed = vec![false; self.all.len()];
        roots.into_iter().for_each(|root| is_needed[root] = true);
        for id in (0..self.all.len()).rev() {
            if is_needed[id] {
                self.form(id).parts.iter().for_each(|&part| is_needed[part] = true);
            }
        }
        (0..self.all.len()).filter(|&id| is_needed[id]).collect()
    }

    /// The form of `expr` in a state. One that asks about a step has no value there, but for a proof of symmetry.
    pub fn of(&mut self, expr: &Expr) -> Id {
        match expr {
            Expr::Int(value) => self.int(*value),
            Expr::Next(variable) if self.named.is_some() => {
                self.variable(self.protocol.variables().len() + variable)
            }
            Expr::Moved(machine) if self.named.is_some() => {
                self.mark(Mark::Moved(*machine), Vec::new())
            }
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => self.fail(),
            Expr::Var(_) | Expr::Enabled(_) if self.leaves.contains_key(expr) => self.leaves[expr],
            Expr::Var(variable) => {
                let id = self.variable(*variable);
                *self.leaves.entry(expr.clone()).or_insert(id)
            }
            Expr::Enabled(machine) => {
                let id = self.enabled(*machine);
                *self.leaves.entry(expr.clone()).or_insert(id)
            }
            Expr::Unary(op, operand) => {
                let operand = self.of(operand);
                self.unary(*op, operand)
            }
            Expr::Binary(op, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.of(operand));
                self.same(*op, operands, [left, right])
                    .unwrap_or_else(|| self.binary(*op, left, right))
            }
            Expr::If(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.of(part));
                self.choose(condition, yes, no)
            }
            Expr::Fold(op, terms) => {
                let term = |(condition, term): &(Expr, Expr)| {
                    let (condition, term) = (self.of(condition), self.of(term));
                    self.term(*op, condition, term)
                };
                let terms = terms.iter().map(term).collect();
                self.fold(*op, terms)
            }
        }
    }

    /// The variable that has this number in a form.
    pub(crate) fn declared(&self, variable: usize) -> &'a Variable {
        &self.protocol.variables()[variable % self.protocol.variables().len()]
    }

    fn enabled(&mut self, machine: usize) -> Id {
        if self.named.is_some() {
            return self.mark(Mark::Enabled(machine), Vec::new());
        }
        let guards = self.protocol.machines()[machine].actions.iter().map(|action| {
            let guard = self.of(&action.guard);
            self.truth(guard)
        });
        let guards = guards.collect();
        self.fold(FoldOp::Sum, guards)
    }

    pub(crate) fn int(&mut self, value: i64) -> Id {
        self.add(Op::Int(value), Vec::new())
    }

    fn fail(&mut self) -> Id {
        self.add(Op::Fail, Vec::new())
    }

    fn constant(&self, id: Id) -> Option<i64> {
        if let Op::Int(value) = self.form(id).op { Some(value) } else { None }
    }

    /// The id of exactly this form, but for the order of parts that commute.
    fn add(&mut self, op: Op, mut parts: Vec<Id>) -> Id {
        if op.commutes() {
            parts.sort_unstable();
        }
        self.effort = self.effort.saturating_sub(1 + parts.len());
        let form = Form { op, parts };
        self.find(&form).unwrap_or_else(|| {
            let facts = self.work_out(&form);
            self.all.insert_full(form, facts).0
        })
    }

    fn work_out(&self, Form { op, parts }: &Form) -> Facts {
        let each = || parts.iter().map(|&part| self.facts(part));
        let range = |part: usize| self.facts(parts[part]).range;
        // Of a choice, only the branches give values.
        let branches = || each().skip(usize::from(matches!(op, Op::If | Op::Where)));
        let hull = || branches().map(|branch| branch.range).reduce(Interval::hull);
        let (zero, has_none) = (Interval::point(0), branches().any(|part| part.may_be_none));
        let (range, may_be_none, is_risky) = match *op {
            Op::Int(NONE) => (zero, true, false),
            Op::Int(value) => (Interval::point(value), false, false),
            Op::Var(variable) => {
                let domain = &self.declared(variable).domain;
                (Interval::of_numbers(domain), domain.min() == NONE && self.named.is_none(), false)
            }
            Op::Fail => (zero, false, true),
            Op::Unary(op) => (range(0).unary(op), false, has_none),
            Op::Binary(BinaryOp::Eq | BinaryOp::Ne) => (Interval::BOOLEAN, false, false),
            Op::Binary(op) => {
                let (right, result) = (range(1), range(0).binary(op, range(1)));
                let by_zero = matches!(op, BinaryOp::Div | BinaryOp::Mod)
                    && (right.low..=right.high).contains(&0);
                (result, false, has_none || by_zero || result.magnitude() == i64::MAX)
            }
            Op::Fold(FoldOp::All | FoldOp::Any) | Op::Proof(Mark::Same | Mark::Moved(_)) => {
                (Interval::BOOLEAN, false, false)
            }
            Op::Fold(FoldOp::Sum) => {
                (each().fold(zero, |sum, part| sum.binary(BinaryOp::Add, part.range)), false, false)
            }
            Op::Fold(FoldOp::Min | FoldOp::Max) => {
                let may_be_empty = parts.iter().all(|&part| self.form(part).op == Op::Where);
                (hull().unwrap_or(zero), false, has_none || may_be_empty)
            }
            Op::Proof(Mark::Enabled(machine)) => {
                let high = self.protocol.machines()[machine].actions.len() as i64;
                (Interval { low: 0, high }, false, false)
            }
            Op::If | Op::Where | Op::Proof(_) => (hull().unwrap_or(zero), has_none, false),
        };
        let own_split =
            if let Op::Proof(Mark::Case(variable)) = op { 1 << (variable % 64) } else { 0 };
        Facts {
            range,
            may_be_none,
            is_risky,
            may_fault: is_risky || each().any(|part| part.may_fault),
            is_table: matches!(op, Op::Int(_) | Op::Fail | Op::If | Op::Proof(Mark::Case(_)))
                && branches().all(|branch| branch.is_table),
            splits: each().fold(own_split, |splits, part| splits | part.splits),
            height: each().map(|part| part.height + 1).max().unwrap_or(0),
        }
    }
}
