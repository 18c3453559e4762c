//! The parts of a goal that come from claims, ghosts and labels.

use itertools::Itertools;
use selfstab_state::{BinaryOp, Claim, ClaimKind, Duty, Expr, FoldOp, Goal, Variable};

use super::value::{Fold, Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::span::Span;
use crate::term::{self, Algorithm, Fair, Scalar};

impl Grounder<'_> {
    /// All that the lines of this `kind` claim. Each part that can be false is added to `claims`.
    pub(super) fn claimed(
        &mut self,
        algorithm: &Algorithm,
        kind: ClaimKind,
        claims: &mut Vec<Claim>,
    ) -> Result<Expr, Stop> {
        let mut conditions = Vec::new();
        for line in algorithm.claims.iter().filter(|line| line.kind == kind) {
            self.locals.clear();
            for (value, condition) in self.parts(line)? {
                let (name, origin) = (line.name.clone(), self.origin(Some(&line.condition)));
                claims.push(Claim { kind, name, binding: line.bound.clone().zip(value), origin });
                conditions.push(condition.expr);
            }
        }
        self.locals.clear();
        Ok(Goal::conjunction(conditions))
    }

    /// The parts of `line` that can be false, each after what the line's `all` binds there.
    fn parts(&mut self, line: &term::Claim) -> Result<Vec<(Option<Expr>, Value)>, Stop> {
        let can_be_false = |part: &Value| part.constant() != Some(1);
        let Scalar::Quantifier(FoldOp::All, binder, body) = &*line.condition.form else {
            let whole = Some(self.term(&line.condition)?).filter(can_be_false);
            return Ok(Vec::from_iter(whole.map(|whole| (None, whole))));
        };
        let mut parts = Vec::new();
        for member in self.members(&binder.set)? {
            let value = member.value.expr.clone();
            self.locals = vec![Ok(member.value)];
            let applies =
                self.narrow(parts.is_empty(), member.condition, binder.filter.as_ref())?;
            let part = match applies.constant() {
                Some(0) => continue,
                Some(_) => self.term_if(parts.is_empty(), body)?,
                None => Value::choose(applies, self.term_if(false, body)?, Value::TRUE),
            };
            parts.extend(can_be_false(&part).then_some((Some(value), part)));
        }
        Ok(parts)
    }

    /// That each ghost has its first value.
    pub(super) fn ghosts_begin(&mut self, algorithm: &Algorithm) -> Grounded {
        let mut all = Fold::new(FoldOp::All, Span::default());
        for (ghost, first) in &algorithm.first_values {
            let at_first =
                |own: &Variable| Variable { domain: own.domain.starts().clone(), ..own.clone() };
            let at_first = self.variables.iter().map(at_first).collect_vec();
            for variable in 0..self.variables.len() {
                let Variable { declaration, owner, link, .. } = self.variables[variable];
                if declaration != *ghost {
                    continue;
                }
                self.bind_owner(owner, link);
                let value = self.term(first)?;
                self.ensure_in_domain(&at_first, variable, &value, first.span)?;
                let own = Value::leaf(Expr::Var(variable));
                let exists = Value::of_guard(&self.is_honest(owner));
                all.push(exists, Value::binary(BinaryOp::Eq, own, value, first.span)?)?;
            }
        }
        self.locals.clear();
        all.finish()
    }

    /// A first value outside the domain would silently take starts away, so every value that it may have has to fit.
    /// The `variables` have the domains that runs start with.
    fn ensure_in_domain(
        &self,
        variables: &[Variable],
        variable: usize,
        value: &Value,
        span: Span,
    ) -> Result<(), Stop> {
        let Variable { declaration, owner, domain, .. } = &variables[variable];
        let Some(outside) = self.value_outside(variables, &value.expr, domain) else {
            return Ok(());
        };
        let shown = &self.declarations[*declaration];
        let (name, outside, domain) = (&shown.name, shown.show(outside), shown.show_all(domain));
        let message =
            format!("{name}[{owner}] may start as {outside}, outside its domain {domain}");
        Err(Stop::Refused(Mistake::new(span, message).hint("give the ghost a wider domain")))
    }

    /// The fold of the guards of those actions of `machine` that have this `label`, or else of all.
    pub(super) fn guards(
        &mut self,
        op: FoldOp,
        machine: usize,
        label: Option<usize>,
        span: Span,
    ) -> Grounded {
        let mut fold = Fold::new(op, span);
        let actions = match label {
            Some(label) => self.labelled(machine, &self.definitions.labels[label]),
            None => (0..self.machines[machine].actions.len()).collect(),
        };
        for action in actions {
            if !fold.is_settled() {
                fold.push(Value::TRUE, self.in_some_view(machine, action, span)?)?;
            }
        }
        fold.finish()
    }

    /// What the `fair` lines owe, machine by machine.
    pub(super) fn duties(&mut self, algorithm: &Algorithm) -> Result<Vec<Duty>, Stop> {
        let mut duties = Vec::new();
        for (machine, line) in (0..self.machines.len()).cartesian_product(&algorithm.fair) {
            let Fair { is_strong, is_for_each, label, span } = line;
            self.spend(1 + self.machines[machine].actions.len() as u64 / 8, *span)?;
            let bound = |action: usize| match &self.bindings[machine][action].values {
                _ if !is_for_each => Ok((Vec::new(), action)),
                Some(values) => Ok((values.clone(), action)),
                None => Err(Stop::Refused(
                    Mistake::new(
                        *span,
                        format!(
                            "the `for` of `{label}` takes values that are computed from the state"
                        ),
                    )
                    .hint("range over a fixed set, and choose among its members with `where`"),
                )),
            };
            let mut bound: Vec<_> =
                self.labelled(machine, label).into_iter().map(bound).try_collect()?;
            bound.sort();
            duties.extend(bound.chunk_by(|one, next| one.0 == next.0).map(|alike| Duty {
                machine,
                actions: alike.iter().map(|&(_, action)| action).collect(),
                is_strong: *is_strong,
                sure: None,
            }));
        }
        Ok(duties.into_iter().unique().collect())
    }

    /// The positions of the actions of `machine` that have this `label`.
    fn labelled(&self, machine: usize, label: &str) -> Vec<usize> {
        let actions = self.machines[machine].actions.iter();
        actions.positions(|action| self.definitions.names(label, action)).collect()
    }
}
