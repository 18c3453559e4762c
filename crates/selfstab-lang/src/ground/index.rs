//! Machine indices: they wrap on a ring, and fault off a chain or beyond a rule's neighbours.
//!
//! An index that depends on the state becomes a balanced tree of `if`s over the values that it can
//! take, so that every variable in a protocol is named by a constant.

use std::collections::BTreeSet;

use selfstab_state::{BinaryOp, Domain, Expr, Fault, FoldOp, Interval, NONE, Variable};

use super::value::{Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::parse::syntax::Topology;
use crate::span::Span;
use crate::term::{Attribute, Scalar, Term};

/// What to make of the machine that an index names.
type Reading<'r, 'a> = &'r dyn Fn(&mut Grounder<'a>, usize) -> Grounded;

impl<'a> Grounder<'a> {
    pub(super) fn property(&mut self, property: Attribute, machine: &Term, span: Span) -> Grounded {
        let index = self.term(machine)?;
        self.select(&index, span, &|this, machine| match property {
            Attribute::Variable(variable) => this.variable(machine, variable, None, span),
            Attribute::Degree => Ok(Value::int(this.machines[machine].neighbours.len() as i64)),
            Attribute::Moved => Ok(Value::leaf(Expr::Moved(machine))),
            Attribute::Byzantine => Ok(Value::leaf(this.is_liar(machine))),
            Attribute::Enabled(None) if !this.lowering.has_liars() => {
                this.privileges(machine, span)
            }
            Attribute::Enabled(label) => this.guards(FoldOp::Sum, machine, label, span),
            Attribute::Privileged(label @ Some(_)) => {
                this.guards(FoldOp::Any, machine, label, span)
            }
            Attribute::Privileged(None) => {
                Value::binary(BinaryOp::Gt, this.privileges(machine, span)?, Value::int(0), span)
            }
        })
    }

    /// The value of `variable` after a step. Its index is evaluated as it is written.
    pub(super) fn next(&mut self, variable: &Term) -> Grounded {
        let span = variable.span;
        let after = |this: &mut Self, machine, declaration, link| {
            Ok(Value::leaf(Expr::Next(this.position(machine, declaration, link, span)?)))
        };
        match &*variable.form {
            Scalar::Of(Attribute::Variable(declaration), machine) => {
                let index = self.term(machine)?;
                self.select(&index, span, &|this, machine| after(this, machine, *declaration, None))
            }
            Scalar::Link(declaration, ends) => {
                self.select_both(ends, span, &|this, machine, link| {
                    after(this, machine, *declaration, Some(link))
                })
            }
            _ => Err(Stop::Refused(Mistake::new(span, "only a variable takes a prime"))),
        }
    }

    /// The `reading` of whichever two machines `ends` name.
    pub(super) fn select_both(
        &mut self,
        [from, to]: &[Term; 2],
        span: Span,
        reading: &dyn Fn(&mut Self, usize, usize) -> Grounded,
    ) -> Grounded {
        let (from, to) = (self.term(from)?, self.term(to)?);
        self.select(&from, span, &|this, from| {
            this.select(&to, span, &|this, to| reading(this, from, to))
        })
    }

    pub(super) fn link(&mut self, declaration: usize, ends: &[Term; 2], span: Span) -> Grounded {
        self.select_both(ends, span, &|this, machine, link| {
            this.variable(machine, declaration, Some(link), span)
        })
    }

    pub(super) fn distance(&mut self, ends: &[Term; 2], span: Span) -> Grounded {
        self.select_both(ends, span, &|this, from, to| {
            let (from, to) = if this.distances.contains_key(&to) { (to, from) } else { (from, to) };
            if !this.distances.contains_key(&from) {
                this.spend(this.machines.len() as u64 / 4, span)?;
                let graph = this.graph().map_err(Stop::Refused)?;
                this.distances.insert(from, graph.distances(from));
            }
            Ok(Value::int(this.distances[&from][to] as i64))
        })
    }

    /// The index in a state of the variable that `machine` has of this declaration, for this `link`.
    pub(super) fn position(
        &self,
        machine: usize,
        declaration: usize,
        link: Option<usize>,
        span: Span,
    ) -> Result<usize, Stop> {
        let rank = link.map_or(Ok(0), |link| {
            self.machines[machine].neighbours.binary_search(&link).map_err(|_| {
                let name = &self.declarations[declaration].name;
                let message = format!(
                    "there is no {name}[{machine}, {link}], since those are not neighbours"
                );
                Stop::Fault(
                    Mistake::new(span, message)
                        .hint("a machine has one for each of its neighbours"),
                )
            })
        });
        Ok(self.positions[machine * self.declarations.len() + declaration] + rank?)
    }

    pub(super) fn variable(
        &self,
        machine: usize,
        declaration: usize,
        link: Option<usize>,
        span: Span,
    ) -> Grounded {
        let position = self.position(machine, declaration, link, span)?;
        let name = &self.declarations[declaration].name;
        let (message, hint) = match (self.reader.filter(|&it| it != machine), link) {
            (Some(reader), Some(link)) if reader != link => (
                format!(
                    "machine {reader} reads {name}[{machine}, {link}], which is on a link of others"
                ),
                "only the two machines of a link read its variables",
            ),
            (Some(reader), None)
                if self.machines[reader].neighbours.binary_search(&machine).is_err() =>
            {
                (
                    format!(
                        "machine {reader} reads {name}[{machine}], but machine {machine} is not its neighbour"
                    ),
                    "a rule reads only its own machine and its neighbours",
                )
            }
            _ => return Ok(Value::leaf(Expr::Var(position))),
        };
        Err(Stop::Fault(Mistake::new(span, message).hint(hint)))
    }

    /// The `reading` of whichever machine `index` names.
    pub(super) fn select(
        &mut self,
        index: &Value,
        span: Span,
        reading: Reading<'_, 'a>,
    ) -> Grounded {
        if let Some(index) = index.constant() {
            let machine = self.machine(index, span)?;
            return reading(self, machine);
        }
        self.need_domains(span)?;
        let index = self.copy(index, span)?;
        let (index, candidates) = self.candidates(index, span)?;
        let tree = self.bisect(&index, &candidates, span, reading)?;
        if candidates.len() > 1 || matches!(index.expr, Expr::Var(_) | Expr::Next(_)) {
            return Ok(tree);
        }
        // No comparison evaluates the index, and yet it may fault.
        Ok(Value::choose(index, self.copy(&tree, span)?, tree))
    }

    fn machine(&self, index: i64, span: Span) -> Result<usize, Stop> {
        let count = self.machines.len() as i64;
        if index == NONE {
            let mistake = Mistake::new(span, Fault::NotANumber.to_string());
            return Err(Stop::Fault(mistake.hint("test first, as in `P[i] != none and ...`")));
        } else if self.topology == Topology::Ring || (0..count).contains(&index) {
            return Ok(index.rem_euclid(count) as usize);
        }
        let network = if self.topology == Topology::Chain { "chain" } else { "graph" };
        let message =
            format!("index {index} is off the {network}, whose machines are 0..{}", count - 1);
        let hint = "only a ring wraps: test first, as in `i > 0 and ...`, or use `neighbours(i)`";
        Err(Stop::Fault(Mistake::new(span, message).hint(hint)))
    }

    /// An index for the same machine, and at least one value for it, rising. On a chain, the first
    /// and the last may stand for everything further off.
    fn candidates(&self, index: Value, span: Span) -> Result<(Value, Vec<i64>), Stop> {
        if let Some(mut values) =
            few_values(&index.expr, &self.variables).filter(|it| !it.is_empty())
        {
            // Between two others, the comparisons themselves fault on `none`.
            if values.len() > 2 {
                values.remove(&NONE);
            }
            return Ok((index, values.into_iter().collect()));
        }
        let count = self.machines.len() as i64;
        let range = Interval::of(&index.expr, &self.variables, &self.machines);
        Ok(match self.topology {
            Topology::Ring if range.count() <= count as u64 => {
                (index, (range.low..=range.high).collect())
            }
            Topology::Ring => (
                Value::binary(BinaryOp::Mod, index, Value::int(count), span)?,
                (0..count).collect(),
            ),
            Topology::Chain | Topology::Graph => {
                let clamp = |end: i64| end.clamp(range.high.min(-1), range.low.max(count));
                (index, (clamp(range.low)..=clamp(range.high)).collect())
            }
        })
    }

    /// A value outside `domain` that `expr` may have, as far as the domains of `variables` tell.
    pub(super) fn value_outside(
        &self,
        variables: &[Variable],
        expr: &Expr,
        domain: &Domain,
    ) -> Option<i64> {
        let is_outside = |value: &i64| !domain.contains(*value);
        match (expr, few_values(expr, variables)) {
            (_, Some(values)) => values.into_iter().find(is_outside),
            (Expr::Var(variable), _) if variables[*variable].domain == *domain => None,
            (Expr::Var(variable), _) => variables[*variable].domain.values().find(is_outside),
            (Expr::If(parts), _) => {
                parts[1..].iter().find_map(|branch| self.value_outside(variables, branch, domain))
            }
            _ => {
                let Interval { low, high } = Interval::of(expr, variables, &self.machines);
                [low, high].into_iter().chain((low..high).take(1 << 16)).find(is_outside)
            }
        }
    }

    /// A tree of `if`s that finds the value of `index` among the `candidates`.
    fn bisect(
        &mut self,
        index: &Value,
        candidates: &[i64],
        span: Span,
        reading: Reading<'_, 'a>,
    ) -> Grounded {
        self.spend(3, span)?;
        let (lower, upper) = candidates.split_at(candidates.len() / 2);
        if lower.is_empty() {
            let value = self.machine(upper[0], span).and_then(|machine| reading(self, machine));
            return self.defer(value);
        }
        let is_lower =
            Value::binary(BinaryOp::Lt, self.copy(index, span)?, Value::int(upper[0]), span)?;
        let lower = self.bisect(index, lower, span, reading)?;
        Ok(Value::choose(is_lower, lower, self.bisect(index, upper, span, reading)?))
    }
}

/// The values of `expr` one by one, where they are few. This sees that a pointer in `{0, 5}` is
/// never 3, which an interval cannot.
fn few_values(expr: &Expr, variables: &[Variable]) -> Option<BTreeSet<i64>> {
    const FEW: usize = 8;
    let values: BTreeSet<i64> = match expr {
        Expr::Int(value) => [*value].into(),
        Expr::Var(variable) | Expr::Next(variable) => {
            variables[*variable].domain.values().take(FEW + 1).collect()
        }
        Expr::Unary(op, operand) => {
            few_values(operand, variables)?.iter().filter_map(|&it| op.apply(it).ok()).collect()
        }
        Expr::Binary(op, operands) => {
            let left = few_values(&operands[0], variables)?;
            let right = few_values(&operands[1], variables)?;
            let pairs = left.iter().flat_map(|&left| right.iter().map(move |&right| (left, right)));
            pairs.filter_map(|(left, right)| op.apply(left, right).ok()).collect()
        }
        Expr::If(parts) => &few_values(&parts[1], variables)? | &few_values(&parts[2], variables)?,
        Expr::Fail(_) => BTreeSet::new(),
        Expr::Fold(..) | Expr::Enabled(_) | Expr::Moved(_) => return None,
    };
    (values.len() <= FEW).then_some(values)
}
