//! Evaluates the text for one view of one kind of machine, with n and i left open.
//!
//! Invariant: a value that comes out is the true one for every n and i that [`Sizes`] allows. Wherever
//! that cannot be told, or the text has a fault, evaluation stops.

use selfstab_base::Budget;
use selfstab_graph::Metric;
use selfstab_state::{BinaryOp, FoldOp, UnaryOp};

use super::form::{Form, Sizes};
use super::{Shape, Stop, Stopped, Table};
use crate::parse::syntax::Topology;
use crate::span::Span;
use crate::term::{Algorithm, Attribute, Binder, Members, Scalar, Set, Term};

/// How many terms may be evaluated, and how many members a set may have.
const MAX_WORK: u64 = 1 << 26;
const MAX_MEMBERS: i64 = 256;
const TOO_MANY: Stop = Stop::Outside("this set has over 256 members");

type Evaluated = Result<Form, Stopped>;

/// The tallies that a condition has asked for, each with its cap and any value that is supposed of it.
#[derive(Default)]
pub(super) struct Tallies(pub Vec<(Table<u8>, u8, Option<u8>)>);

/// The variables of a machine.
#[derive(Clone, Debug, Default)]
pub(super) struct Locals {
    /// Each with its declaration and, for a link, the side that it is for. In a claim about steps the
    /// declarations are numbered on for the values after it, and then once more for whether the machine moves.
    pub cells: Vec<(usize, Option<i64>)>,
    /// Their values in each local state. Domains keep the order in which they are written, so a state's
    /// number is the same however its machine is named.
    pub states: Vec<Vec<Form>>,
}

/// The machines around one, from the left, each in one of its states. Off a chain there are no cells.
pub(super) struct View {
    pub centre: Form,
    pub around: Vec<(Locals, usize)>,
}

pub(super) struct Evaluator<'a> {
    pub algorithm: &'a Algorithm,
    pub source: &'a crate::source::Source,
    /// The lines of the rules that have been found to give a move.
    pub usable_lines: std::collections::BTreeSet<usize>,
    pub shape: Shape,
    pub sizes: Sizes,
    pub parameters: Vec<Form>,
    /// The bound names of the innermost definition. An argument stops only what uses it.
    pub names: Vec<Evaluated>,
    /// None outside the rules and the quantifiers over all machines.
    pub view: Option<View>,
    /// Whether this is a claim about steps, in which [deeds](super::Line::deed) take the place of states.
    pub is_of_steps: bool,
    /// The machine whose rule this is.
    pub reader: Option<Form>,
    /// Only a condition of the goal has them.
    pub tallies: Option<Tallies>,
    pub work: u64,
    pub budget: &'a Budget,
}

impl Evaluator<'_> {
    pub fn term(&mut self, term: &Term) -> Evaluated {
        self.work += 1;
        if self.work.is_multiple_of(1 << 16) {
            self.budget.poll().map_err(|it| Stop::Limit(it).at(term.span))?;
        }
        if self.work > MAX_WORK {
            return Err(Stop::Outside("this takes too long to tabulate").at(term.span));
        }
        self.scalar(&term.form).map_err(|it| it.or_at(term.span))
    }

    pub fn holds(&mut self, term: &Term) -> Result<bool, Stopped> {
        Ok(self.term(term)? != Form::of(0))
    }

    fn scalar(&mut self, form: &Scalar) -> Evaluated {
        let definitions = &self.algorithm.definitions;
        Ok(match form {
            Scalar::Int(value) | Scalar::Atom(value) => Form::of(*value),
            Scalar::Parameter(index) => *self.parameters.get(*index).ok_or(Stop::FAULT)?,
            Scalar::Local(index) => self.names[*index].clone()?,
            Scalar::Of(property, machine) => {
                let machine = self.machine(machine)?;
                match property {
                    Attribute::Variable(declaration) => self.read(machine, (*declaration, None))?,
                    Attribute::Degree => Form::of(self.neighbours(machine)?.len() as i64),
                    Attribute::Enabled(label) => Form::of(self.count_moves(machine, *label)?),
                    Attribute::Privileged(label) => {
                        Form::of(self.count_moves(machine, *label)?.min(1))
                    }
                    Attribute::Byzantine => Form::of(0),
                    Attribute::Moved => {
                        self.read(machine, (2 * self.algorithm.declarations.len(), None))?
                    }
                }
            }
            Scalar::Link(declaration, ends) => self.link(*declaration, ends)?,
            Scalar::Next(variable) => {
                let later = self.algorithm.declarations.len();
                match &*variable.form {
                    Scalar::Of(Attribute::Variable(declaration), machine) => {
                        let machine = self.machine(machine)?;
                        self.read(machine, (later + declaration, None))?
                    }
                    Scalar::Link(declaration, ends) => self.link(later + declaration, ends)?,
                    _ => Err(Stop::FAULT)?,
                }
            }
            Scalar::Terminal => self.over_machines(FoldOp::All, &mut |this, it| {
                Ok(vec![this.moves(it)?.is_empty().into()])
            })?,
            Scalar::Metric(Metric::MaxDegree) => Form::of(2),
            Scalar::Metric(Metric::Edges) => {
                Form::N.shifted(-i64::from(self.algorithm.topology == Topology::Chain))?
            }
            Scalar::Distance(_)
            | Scalar::Messages(..)
            | Scalar::Metric(Metric::Diameter)
            | Scalar::Distinct(_) => Err(Stop::DEPENDS)?,
            Scalar::Power([base, exponent]) => {
                let (base, exponent) = (self.term(base)?.value(), self.term(exponent)?.value());
                let (base, exponent) = base.zip(exponent).ok_or(Stop::DEPENDS)?;
                let power = u32::try_from(exponent)
                    .ok()
                    .and_then(|it| base.checked_abs().and(base.checked_pow(it)));
                Form::of(power.filter(|&it| it != i64::MIN).ok_or(Stop::FAULT)?)
            }
            Scalar::Member(member, set) => {
                let member = self.term(member)?;
                Form::of(self.contains(set, member)?.into())
            }
            Scalar::Use(index, arguments) => {
                self.calling(arguments, |this| this.term(&definitions.values[*index]))?
            }
            Scalar::Unary(op, operand) => match (op, self.term(operand)?) {
                (_, form) if form.value().is_some() => {
                    Form::of(op.apply(form.constant).map_err(|_| Stop::FAULT)?)
                }
                (UnaryOp::Abs, form) if self.sizes.is_at_most(Form::of(0), form)? => form,
                (_, form) => Form::of(0).plus(-1, form)?,
            },
            Scalar::Binary(op, [left, right]) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                self.sizes.apply(*op, left, right)?
            }
            Scalar::If([condition, yes, no]) => {
                let branch = if self.holds(condition)? { yes } else { no };
                self.term(branch)?
            }
            Scalar::Fold(op, terms) => {
                let mut values = Vec::new();
                for term in terms {
                    if !op.is_settled(values.last().and_then(|it: &Form| it.value())) {
                        values.push(self.term(term)?);
                    }
                }
                self.fold(*op, &values)?
            }
            Scalar::Quantifier(op, binder, term) => self.quantifier(*op, binder, term)?,
        })
    }

    fn link(&mut self, declaration: usize, [owner, other]: &[Term; 2]) -> Evaluated {
        let (owner, other) = (self.machine(owner)?, self.machine(other)?);
        self.read(owner, (declaration, Some(self.offset(owner, other).ok_or(Stop::FAULT)?)))
    }

    /// Every member is evaluated, so their order is of no account.
    fn quantifier(&mut self, op: FoldOp, binder: &Binder, term: &Term) -> Evaluated {
        let value = |this: &mut Self, member| this.binding(binder, member, |this| this.term(term));
        if let Some(members) = self.members(&binder.set)? {
            let values = members.into_iter().filter_map(|it| value(self, it).transpose());
            let values = values.collect::<Result<Vec<_>, _>>()?;
            return self.fold(op, &values);
        }
        // A range such as 1..n names machine 0 by n.
        self.ensure_within(
            &binder.set,
            Form::of(0).plus(-1, Form::N)?,
            Form::of(-1).plus(2, Form::N)?,
        )?;
        self.over_machines(op, &mut |this, machine| {
            let mut values = Vec::new();
            for turns in -1..=1 {
                let member = machine.plus(turns, Form::N)?;
                if this.contains(&binder.set, member)?
                    && let Some(found) = value(this, member)?
                {
                    values.push(found.value().ok_or(Stop::DEPENDS)?);
                }
            }
            Ok(values)
        })
    }

    fn fold(&mut self, op: FoldOp, values: &[Form]) -> Evaluated {
        let mut so_far = op.empty().map(Form::of);
        for &value in values {
            let old = so_far.unwrap_or(value);
            so_far = Some(match op {
                FoldOp::Sum => self.sizes.apply(BinaryOp::Add, old, value)?,
                _ if self.sizes.is_at_most(old, value)?
                    == matches!(op, FoldOp::Max | FoldOp::Any) =>
                {
                    value
                }
                _ => old,
            });
        }
        Ok(so_far.ok_or(Stop::FAULT)?)
    }

    /// What `body` gives with the next name bound to `member`, if that passes the filter.
    pub fn binding<T>(
        &mut self,
        binder: &Binder,
        member: Form,
        body: impl FnOnce(&mut Self) -> Result<T, Stopped>,
    ) -> Result<Option<T>, Stopped> {
        self.names.push(Ok(member));
        let passes = binder.filter.as_ref().map_or(Ok(true), |it| self.holds(it));
        let found = passes.and_then(|it| it.then(|| body(self)).transpose());
        self.names.pop();
        found
    }

    fn calling<T>(&mut self, arguments: &[Term], body: impl FnOnce(&mut Self) -> T) -> T {
        let names = arguments.iter().map(|it| self.term(it)).collect();
        self.with_names(names, body)
    }

    pub fn with_names<T>(&mut self, names: Vec<Evaluated>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.names, names);
        let found = body(self);
        self.names = outer;
        found
    }

    /// Each member once, in the order written, unless their number grows with n.
    pub fn members(&mut self, set: &Set) -> Result<Option<Vec<Form>>, Stopped> {
        let mut members = Vec::new();
        for [low, high] in self.ranges(set)? {
            let span = if low == high && low.excess == 0 {
                Some(0)
            } else {
                high.plus(-1, low).map_err(|it| it.at(set.span))?.value()
            };
            let Some(span) = span else { return Ok(None) };
            if span >= MAX_MEMBERS - members.len() as i64 {
                return Err(TOO_MANY.at(set.span));
            }
            for step in 0..=span {
                let member = if step == 0 { low } else { low.shifted(step)? };
                if self.position(&members, member)?.is_none() {
                    members.push(member);
                }
            }
        }
        Ok(Some(members))
    }

    pub fn position(&mut self, among: &[Form], value: Form) -> Result<Option<usize>, Stop> {
        let equal = among
            .iter()
            .map(|&it| self.sizes.is_equal(it, value))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(equal.into_iter().position(|it| it))
    }

    pub fn contains(&mut self, set: &Set, value: Form) -> Result<bool, Stopped> {
        let mut is_in = false;
        for [low, high] in self.ranges(set)? {
            let mut test = || match value == Form::of(selfstab_state::NONE)
                || (low == high && low.excess == 0)
            {
                true => self.sizes.is_equal(low, value),
                false => {
                    Ok(self.sizes.is_at_most(low, value)? && self.sizes.is_at_most(value, high)?)
                }
            };
            is_in |= test().map_err(|it| it.at(set.span))?;
        }
        Ok(is_in)
    }

    pub fn ensure_within(&mut self, set: &Set, least: Form, greatest: Form) -> Result<(), Stopped> {
        for [low, high] in self.ranges(set)? {
            if !(self.sizes.is_at_most(least, low)? && self.sizes.is_at_most(high, greatest)?) {
                return Err(Stop::Outside("this set reaches past the machines").at(set.span));
            }
        }
        Ok(())
    }

    /// Ranges whose union is `set`.
    fn ranges(&mut self, set: &Set) -> Result<Vec<[Form; 2]>, Stopped> {
        let definitions = &self.algorithm.definitions;
        Ok(match &*set.form {
            Members::Range([low, high]) => {
                let ends = [self.term(low)?, self.term(high)?];
                if ends.contains(&Form::of(selfstab_state::NONE)) {
                    Err(Stop::FAULT.at(set.span))?
                } else {
                    vec![ends]
                }
            }
            Members::Listed(terms) => {
                terms.iter().map(|it| Ok([self.term(it)?; 2])).collect::<Result<_, Stopped>>()?
            }
            Members::Neighbours(machine) => {
                let machine = self.machine(machine)?;
                self.neighbours(machine)
                    .map_err(|it| it.at(set.span))?
                    .into_iter()
                    .map(|it| [it.1; 2])
                    .collect()
            }
            Members::Union([left, right]) => {
                let both = [self.ranges(left)?, self.ranges(right)?].concat();
                (both.len() as i64 <= MAX_MEMBERS).then_some(both).ok_or(TOO_MANY.at(set.span))?
            }
            Members::Use(index, arguments) => {
                self.calling(arguments, |this| this.ranges(&definitions.sets[*index]))?
            }
            Members::If(condition, [yes, no]) => {
                let branch = if self.holds(condition)? { yes } else { no };
                self.ranges(branch)?
            }
        })
    }

    /// The machine that `index` names. On a ring that is only known modulo n.
    pub fn machine(&mut self, index: &Term) -> Evaluated {
        let machine = self.term(index)?;
        let checked = match machine.shifted(0) {
            Ok(_) if machine.excess != 0 => Err(Stop::Capped),
            Ok(_) => {
                self.exists(machine).and_then(|it| if it { Ok(machine) } else { Err(Stop::FAULT) })
            }
            Err(_) => Err(Stop::FAULT),
        };
        checked.map_err(|it| it.at(index.span))
    }

    pub fn exists(&mut self, machine: Form) -> Result<bool, Stop> {
        Ok(self.algorithm.topology == Topology::Ring
            || (self.sizes.is_at_most(Form::of(0), machine)?
                && self.sizes.is_at_most(machine, Form::N.shifted(-1)?)?))
    }

    /// Each with its side.
    pub fn neighbours(&mut self, machine: Form) -> Result<Vec<(i64, Form)>, Stop> {
        let mut found = Vec::new();
        for side in [-1, 1] {
            if self.exists(machine.shifted(side)?)? {
                found.push((side, self.sizes.wrap(machine.shifted(side)?)?));
            }
        }
        Ok(found)
    }

    /// How far to the right of `from` the machine `to` is, if that is the same for every n.
    pub fn offset(&self, from: Form, to: Form) -> Option<i64> {
        let wraps = self.algorithm.topology == Topology::Ring;
        (from.per_i == to.per_i && (wraps || from.per_n == to.per_n))
            .then_some(to.constant - from.constant)
    }

    fn read(&mut self, machine: Form, cell: (usize, Option<i64>)) -> Evaluated {
        if self.reader.is_some_and(|it| {
            self.offset(it, machine).is_none_or(|it| {
                it.abs() > 1 || (it != 0 && cell.1.is_some_and(|side| side != -it))
            })
        }) {
            return Err(Stop::Outside("this rule reads something that is not a neighbour's").into());
        }
        let value = |locals: &Locals, state: usize| {
            Ok(locals.states[state]
                [locals.cells.iter().position(|it| *it == cell).ok_or(Stop::FAULT)?])
        };
        let [left, right] = self.shape.reach.map(|it| it as i64);
        let near =
            self.view.as_ref().and_then(|view| Some((view, self.offset(view.centre, machine)?)));
        match near {
            Some((view, offset)) if (-left..=right).contains(&offset) => {
                let (locals, state) = &view.around[(left + offset) as usize];
                value(locals, *state)
            }
            Some((_, offset)) if machine.per_i != 0 || self.tallies.is_none() => {
                Err(Stop::Far(offset).into())
            }
            _ => {
                let (locals, state) = self.pinned(machine)?;
                value(&locals, state)
            }
        }
    }
}

impl Stop {
    pub fn at(self, span: Span) -> Stopped {
        Stopped { stop: self, span: Some(span) }
    }
}

impl From<Stop> for Stopped {
    fn from(stop: Stop) -> Self {
        Self { stop, span: None }
    }
}

impl Stopped {
    pub fn or_at(self, span: Span) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
    }
}
