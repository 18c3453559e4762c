//! Expressions: each is given its type, and becomes either a term or a set.

use selfstab_graph::Metric;
use selfstab_state::{BinaryOp, FoldOp, NONE, UnaryOp};

use super::scope::{Checker, Meaning, Reads};
use super::types::Type;
use crate::error::Mistake;
use crate::limits;
use crate::parse::syntax::{self, Form, Name, Node, Pattern};
use crate::term::{Attribute, Binder, Members, Scalar, Set, Term};

pub(super) enum Checked {
    Value(Box<Scalar>),
    Set(Box<Members>),
}

/// An expression with its type, which for a set is that of its members.
pub(super) type Typed = Result<(Checked, Type), Mistake>;

pub(super) fn value(form: Scalar, of: Type) -> Typed {
    Ok((Checked::Value(Box::new(form)), of))
}

fn set(form: Members, of: Type) -> Typed {
    Ok((Checked::Set(Box::new(form)), of))
}

impl<'a> Checker<'a> {
    /// A value of type `wanted`.
    pub fn term(&mut self, node: &Node<'a>, wanted: Type) -> Result<Term, Mistake> {
        let (Checked::Value(form), found) = self.infer(node)? else {
            return Err(Mistake::new(node.span, "expected a value, found a set")
                .hint("a set follows `in`, as in `any(j in 0..2: S[i] == j)`"));
        };
        self.types.unify(wanted, found, node.span)?;
        Ok(Term { form, span: node.span })
    }

    /// A set whose members have type `wanted`.
    pub fn set(&mut self, node: &Node<'a>, wanted: Type) -> Result<Set, Mistake> {
        let (Checked::Set(form), found) = self.infer(node)? else {
            return Err(Mistake::new(node.span, "expected a set, found a value")
                .hint("a set is a range `a..b`, a list `{a, b}`, `bool` or `neighbours(i)`"));
        };
        self.types.unify(wanted, found, node.span)?;
        Ok(Set { form, span: node.span })
    }

    /// Checks `binder`, and leaves its name bound.
    pub fn binder(&mut self, binder: &syntax::Binder<'a>, of: Type) -> Result<Binder, Mistake> {
        let set = self.set(&binder.set, of)?;
        self.bind(binder.name, of)?;
        let filter = binder.filter.as_ref().map(|it| self.term(it, Type::BOOLEAN)).transpose()?;
        Ok(Binder { set, filter })
    }

    /// Checks the `for`s of a rule. Each is one more level when the rule is written out.
    pub fn binders(&mut self, binders: &[syntax::Binder<'a>]) -> Result<Vec<Binder>, Mistake> {
        let check = |binder| {
            self.depth += 1;
            let of = self.types.unknown();
            self.binder(binder, of)
        };
        binders.iter().map(check).collect()
    }

    pub fn infer(&mut self, node: &Node<'a>) -> Typed {
        self.depth += 1;
        self.reach(0, node.span)?;
        let typed = match &*node.form {
            Form::Number(number) => value(Scalar::Int(*number), Type::INTEGER),
            Form::Name(name) => self.name(*name),
            Form::Index(name, machine) => self.variable(*name, machine),
            Form::Link(name, ends) => self.link(*name, ends),
            Form::Next(variable) => self.next(variable),
            Form::Power(parts) => {
                self.integers(parts).and_then(|it| value(Scalar::Power(it), Type::INTEGER))
            }
            Form::Member(parts) => self.member(parts),
            Form::Binary(BinaryOp::Add, operands) => self.sum(operands),
            Form::Call(name, arguments) => self.call(*name, arguments),
            Form::Quantifier(name, syntax::Binder { name: field, set, filter }, term)
                if self.is_queue(set) =>
            {
                self.over_messages(*name, (&[*field], None), set, filter.as_ref(), term)
            }
            Form::Quantifier(name, binder, term) => self.quantifier(*name, binder, term),
            Form::Messages(name, Pattern { fields, position, queue, filter }, term) => {
                self.over_messages(*name, (fields, *position), queue, filter.as_ref(), term)
            }
            Form::Unary(op, operand) => self.unary(*op, operand),
            Form::Binary(op, operands) => self.binary(*op, operands),
            Form::Logic(op, operands) => self.fold(*op, operands, Type::BOOLEAN),
            Form::If(parts) => self.choice(parts),
            Form::Range(ends) => self.range(ends),
            Form::Set(members) => self.listed(members),
        };
        self.depth -= 1;
        typed
    }

    fn terms(&mut self, nodes: &[Node<'a>], wanted: Type) -> Result<Vec<Term>, Mistake> {
        let mut terms = Vec::new();
        for node in nodes {
            terms.push(self.term(node, wanted)?);
        }
        Ok(terms)
    }

    fn name(&mut self, name: Name<'a>) -> Typed {
        match (self.meaning(name.text), name.text) {
            (_, "true" | "false") => {
                value(Scalar::Int((name.text == "true").into()), Type::BOOLEAN)
            }
            (Some(Meaning::Local(index, of)), _) => value(Scalar::Local(index), of),
            (Some(Meaning::Parameter(index)), _) => {
                self.usage.parameters.insert(index);
                value(Scalar::Parameter(index), Type::INTEGER)
            }
            (Some(Meaning::Definition(position)), _) => self.definition(position, name, &[]),
            (None, "bool") => {
                let end = |it| Term { form: Box::new(Scalar::Int(it)), span: name.span };
                set(Members::Range([end(0), end(1)]), Type::BOOLEAN)
            }
            (Some(Meaning::Symbol(index)), _) => value(Scalar::Atom(index as i64), Type::SYMBOL),
            (None, "none") => {
                let of = self.types.unknown();
                self.nones.push((of, name.span));
                value(Scalar::Atom(NONE), of)
            }
            // In a formula, each of these is a name whose value is given.
            (None, _) if self.free_names.is_some() => self.free_name(name),
            (None, "terminal") => {
                self.read(Reads::Privileges, name).and(value(Scalar::Terminal, Type::BOOLEAN))
            }
            (None, _) => {
                let metric = Metric::from_name(name.text).ok_or_else(|| self.misused(name))?;
                self.usage.shape.insert(metric.name());
                self.read(Reads::Shape, name).and(value(Scalar::Metric(metric), Type::INTEGER))
            }
            _ => Err(self.misused(name)),
        }
    }

    fn free_name(&mut self, name: Name<'a>) -> Typed {
        let names = self.free_names.as_mut().filter(|names| names.len() < 2 * limits::PARAMETERS);
        let Some(names) = names else { return Err(self.misused(name)) };
        let index = names.len();
        names.push((name.text.to_owned(), name.span));
        self.declare(name, Meaning::Parameter(index))?;
        self.usage.parameters.insert(index);
        value(Scalar::Parameter(index), Type::INTEGER)
    }

    /// The declaration that `name` stands for, which is read here, and its type.
    fn declaration(&mut self, name: Name<'a>, as_link: bool) -> Result<(usize, Type), Mistake> {
        match self.declared.get(name.text) {
            Some(&Meaning::Variable { index, of, reads, is_link }) if is_link == as_link => {
                self.read(reads, name)?;
                Ok((index, of))
            }
            _ => Err(self.misused(name)),
        }
    }

    fn variable(&mut self, name: Name<'a>, machine: &Node<'a>) -> Typed {
        let (index, of) = self.declaration(name, false)?;
        value(Scalar::Of(Attribute::Variable(index), self.term(machine, Type::INTEGER)?), of)
    }

    fn link(&mut self, name: Name<'a>, ends: &[Node<'a>; 2]) -> Typed {
        let (index, of) = self.declaration(name, true)?;
        value(Scalar::Link(index, self.integers(ends)?), of)
    }

    fn next(&mut self, variable: &Node<'a>) -> Typed {
        if let Form::Index(name, _) | Form::Link(name, _) = *variable.form {
            self.read(Reads::Step, name)?;
        }
        let of = self.types.unknown();
        value(Scalar::Next(self.term(variable, of)?), of)
    }

    pub fn integers(&mut self, [left, right]: &[Node<'a>; 2]) -> Result<[Term; 2], Mistake> {
        Ok([self.term(left, Type::INTEGER)?, self.term(right, Type::INTEGER)?])
    }

    fn member(&mut self, [member, set]: &[Node<'a>; 2]) -> Typed {
        let of = self.types.unknown();
        value(Scalar::Member(self.term(member, of)?, self.set(set, of)?), Type::BOOLEAN)
    }

    /// `+` adds integers, and joins sets.
    fn sum(&mut self, [left, right]: &[Node<'a>; 2]) -> Typed {
        let span = left.span;
        match self.infer(left)? {
            (Checked::Set(form), of) => {
                set(Members::Union([Set { form, span }, self.set(right, of)?]), of)
            }
            (Checked::Value(form), of) => {
                self.types.unify(Type::INTEGER, of, span)?;
                let operands = [Term { form, span }, self.term(right, Type::INTEGER)?];
                value(Scalar::Binary(BinaryOp::Add, operands), Type::INTEGER)
            }
        }
    }

    fn call(&mut self, name: Name<'a>, arguments: &[Node<'a>]) -> Typed {
        if let Some(&Meaning::Definition(position)) = self.declared.get(name.text) {
            return self.definition(position, name, arguments);
        }
        match (name.text, arguments) {
            ("abs", [operand]) => self.unary(UnaryOp::Abs, operand),
            ("min", [_, _, ..]) => self.fold(FoldOp::Min, arguments, Type::INTEGER),
            ("max", [_, _, ..]) => self.fold(FoldOp::Max, arguments, Type::INTEGER),
            ("neighbours" | "degree" | "enabled" | "privileged" | "moved", [machine]) => {
                self.of_machine(name, machine, None)
            }
            ("byzantine", [machine]) => {
                self.ask_for_liars(name)?;
                let machine = self.term(machine, Type::INTEGER)?;
                value(Scalar::Of(Attribute::Byzantine, machine), Type::BOOLEAN)
            }
            ("enabled" | "privileged", [machine, label]) => match *label.form {
                Form::Name(label) => self.of_machine(name, machine, Some(self.label(label)?)),
                _ => Err(self.misused(name)),
            },
            ("dist", [from, to]) => {
                self.read(Reads::Neighbours, name)?;
                let ends = [self.term(from, Type::INTEGER)?, self.term(to, Type::INTEGER)?];
                value(Scalar::Distance(ends), Type::INTEGER)
            }
            ("length", [queue]) if self.is_queue(queue) => self.length(queue),
            ("distinct", [variable]) => match *variable.form {
                Form::Name(variable) => {
                    value(Scalar::Distinct(self.declaration(variable, false)?.0), Type::BOOLEAN)
                }
                _ => Err(self.misused(name)),
            },
            _ => Err(self.misused(name)),
        }
    }

    fn of_machine(&mut self, name: Name<'a>, machine: &Node<'a>, label: Option<usize>) -> Typed {
        let reads = match name.text {
            "neighbours" | "degree" => Reads::Neighbours,
            "moved" => Reads::Step,
            _ => Reads::Privileges,
        };
        self.read(reads, name)?;
        let machine = self.term(machine, Type::INTEGER)?;
        match name.text {
            "neighbours" => set(Members::Neighbours(machine), Type::INTEGER),
            "degree" => value(Scalar::Of(Attribute::Degree, machine), Type::INTEGER),
            "enabled" => value(Scalar::Of(Attribute::Enabled(label), machine), Type::INTEGER),
            "moved" => value(Scalar::Of(Attribute::Moved, machine), Type::BOOLEAN),
            _ => value(Scalar::Of(Attribute::Privileged(label), machine), Type::BOOLEAN),
        }
    }

    fn definition(&mut self, position: usize, name: Name<'a>, arguments: &[Node<'a>]) -> Typed {
        let Some(signature) = self.signatures.get(position).cloned() else {
            return Err(Mistake::new(name.span, format!("`{}` is not defined yet", name.text))
                .hint("a `let` may use only those above it, so it cannot be recursive"));
        };
        if signature.arguments.len() != arguments.len() {
            return Err(wrong_count(name, signature.arguments.len(), arguments.len()));
        }
        self.read(signature.usage.reads, name)?;
        if signature.usage.asks_for_liars {
            self.ask_for_liars(name)?;
        }
        self.reach(signature.usage.height, name.span)?;
        self.usage.parameters.extend(&signature.usage.parameters);
        self.usage.shape.extend(&signature.usage.shape);
        self.definitions_named.insert(name.text);
        let mut terms = Vec::new();
        for (argument, &wanted) in arguments.iter().zip(&signature.arguments) {
            terms.push(self.term(argument, wanted)?);
        }
        if signature.is_set {
            set(Members::Use(signature.index, terms), signature.result)
        } else {
            value(Scalar::Use(signature.index, terms), signature.result)
        }
    }

    fn quantifier(
        &mut self,
        name: Name<'a>,
        binder: &syntax::Binder<'a>,
        term: &Node<'a>,
    ) -> Typed {
        let (op, operand, result) = quantified(name)?;
        let member = self.types.unknown();
        let binder = self.binder(binder, member)?;
        let term = self.term(term, operand)?;
        self.locals.pop();
        value(Scalar::Quantifier(op, binder, term), result)
    }

    fn unary(&mut self, op: UnaryOp, operand: &Node<'a>) -> Typed {
        let of = if op == UnaryOp::Not { Type::BOOLEAN } else { Type::INTEGER };
        value(Scalar::Unary(op, self.term(operand, of)?), of)
    }

    fn binary(&mut self, op: BinaryOp, [left, right]: &[Node<'a>; 2]) -> Typed {
        use BinaryOp::{Add, Div, Eq, Ge, Gt, Le, Lt, Mod, Mul, Ne, Queue, Sub};
        let (operand, result) = match op {
            Add | Sub | Mul | Div | Mod | Queue(..) => (Type::INTEGER, Type::INTEGER),
            Lt | Le | Gt | Ge => (Type::INTEGER, Type::BOOLEAN),
            Eq | Ne => (self.types.unknown(), Type::BOOLEAN),
        };
        value(Scalar::Binary(op, [self.term(left, operand)?, self.term(right, operand)?]), result)
    }

    fn fold(&mut self, op: FoldOp, operands: &[Node<'a>], of: Type) -> Typed {
        value(Scalar::Fold(op, self.terms(operands, of)?), of)
    }

    fn choice(&mut self, [condition, yes, no]: &[Node<'a>; 3]) -> Typed {
        let (condition, span) = (self.term(condition, Type::BOOLEAN)?, yes.span);
        match self.infer(yes)? {
            (Checked::Value(form), of) => {
                value(Scalar::If([condition, Term { form, span }, self.term(no, of)?]), of)
            }
            (Checked::Set(form), of) => {
                set(Members::If(condition, [Set { form, span }, self.set(no, of)?]), of)
            }
        }
    }

    fn range(&mut self, ends: &[Node<'a>; 2]) -> Typed {
        set(Members::Range(self.integers(ends)?), Type::INTEGER)
    }

    fn listed(&mut self, members: &[Node<'a>]) -> Typed {
        let of = self.types.unknown();
        set(Members::Listed(self.terms(members, of)?), of)
    }
}

fn wrong_count(name: Name<'_>, wanted: usize, found: usize) -> Mistake {
    let plural = if wanted == 1 { "" } else { "s" };
    Mistake::new(name.span, format!("`{}` takes {wanted} argument{plural}, not {found}", name.text))
        .hint("give it one for each name in the brackets of its `let`")
}

/// What the quantifier `name` does, the type of its terms, and that of its result.
pub(super) fn quantified(name: Name<'_>) -> Result<(FoldOp, Type, Type), Mistake> {
    match name.text {
        "sum" => Ok((FoldOp::Sum, Type::INTEGER, Type::INTEGER)),
        "count" => Ok((FoldOp::Sum, Type::BOOLEAN, Type::INTEGER)),
        "min" => Ok((FoldOp::Min, Type::INTEGER, Type::INTEGER)),
        "max" => Ok((FoldOp::Max, Type::INTEGER, Type::INTEGER)),
        "all" => Ok((FoldOp::All, Type::BOOLEAN, Type::BOOLEAN)),
        "any" => Ok((FoldOp::Any, Type::BOOLEAN, Type::BOOLEAN)),
        text => Err(Mistake::new(name.span, format!("`{text}` is not a quantifier"))
            .hint("the quantifiers are sum, count, min, max, all and any")),
    }
}
