//! Sets, written out as members.
//!
//! A set that depends on the state becomes every member that it could have, each under the
//! condition that it has it. Invariant: in any state, the members whose conditions hold are
//! distinct.

use std::collections::BTreeSet;

use selfstab_state::{BinaryOp, Domain, Fault, FoldOp, Interval, NONE, UnaryOp};

use super::value::{Fold, Stop, Value};
use super::{Grounded, Grounder, not_constant};
use crate::error::Mistake;
use crate::span::Span;
use crate::term::{Members, Set, Term};

pub(super) struct Member {
    pub condition: Value,
    pub value: Value,
}

impl Member {
    fn certain(value: i64) -> Self {
        Self { condition: Value::TRUE, value: Value::int(value) }
    }
}

/// A constant range stays two numbers, since a domain can be far too large to list.
enum Extent {
    Range(Interval),
    Listed(Vec<Member>),
    /// A range with these ends, which depend on unbounded variables.
    Endless([Value; 2]),
}

impl Grounder<'_> {
    /// A set that reads no state: one range, which may be empty, or single values.
    pub fn intervals(&mut self, set: &Set) -> Result<Vec<Interval>, Mistake> {
        match self.extent(set).map_err(Stop::into_problem)? {
            Extent::Range(range) => Ok(vec![range]),
            Extent::Endless(_) => Err(not_constant(set.span)),
            Extent::Listed(members) => {
                let points = members.iter().map(|it| it.value.constant().map(Interval::point));
                points.collect::<Option<_>>().ok_or_else(|| not_constant(set.span))
            }
        }
    }

    pub(super) fn members(&mut self, set: &Set) -> Result<Box<dyn Iterator<Item = Member>>, Stop> {
        match self.extent(set)? {
            Extent::Listed(members) => Ok(Box::new(members.into_iter())),
            Extent::Endless(_) => Err(Stop::Refused(
                Mistake::new(
                    set.span,
                    "this range depends on an unbounded variable, so it cannot be written out",
                )
                .hint("range over fixed numbers, and add them to the variable"),
            )),
            Extent::Range(range) => {
                self.spend(range.count(), set.span)?;
                Ok(Box::new((range.low..=range.high).map(Member::certain)))
            }
        }
    }

    fn extent(&mut self, set: &Set) -> Result<Extent, Stop> {
        self.spend(1, set.span)?;
        match &*set.form {
            Members::Range(ends) => self.range(ends, set.span),
            Members::Listed(terms) => self.listed(terms, set.span),
            Members::Neighbours(machine) => self.neighbours(machine),
            Members::Union(parts) => self.union(parts),
            Members::Use(index, arguments) => {
                let body = &self.definitions.sets[*index];
                self.with_arguments(arguments, |this| this.extent(body))
            }
            Members::If(condition, branches) => self.either(condition, branches),
        }
    }

    fn range(&mut self, [low, high]: &[Term; 2], span: Span) -> Result<Extent, Stop> {
        let (low, high) = (self.term(low)?, self.term(high)?);
        match (low.constant(), high.constant()) {
            (Some(NONE), _) | (_, Some(NONE)) => Err(Stop::Fault(
                Mistake::new(span, Fault::NotANumber.to_string())
                    .hint("join it, as in `(0..2) + {none}`"),
            )),
            (Some(low), Some(high)) => Ok(Extent::Range(Interval { low, high })),
            _ => self.varying_range(low, high, span),
        }
    }

    fn varying_range(&mut self, low: Value, high: Value, span: Span) -> Result<Extent, Stop> {
        self.need_domains(span)?;
        let least = Interval::of(&low.expr, &self.variables, &self.machines).low;
        // One candidate is kept even if it never belongs, so that a fault in an end is met.
        let greatest = Interval::of(&high.expr, &self.variables, &self.machines).high.max(least);
        let count = Interval { low: least, high: greatest }.count();
        if count > Domain::MAX_SIZE && self.variables.iter().any(|own| own.domain.is_unbounded()) {
            return Ok(Extent::Endless([low, high]));
        }
        self.spend(count.saturating_mul((low.size + high.size) as u64 + 6), span)?;
        let member = |value| {
            let above = Value::binary(BinaryOp::Le, low.clone(), Value::int(value), span)?;
            let below = Value::binary(BinaryOp::Le, Value::int(value), high.clone(), span)?;
            // Both ends are evaluated, whatever the first one says.
            let condition = match above.constant() {
                Some(_) => below,
                None if below.constant() == Some(1) => above,
                None => Value::binary(BinaryOp::Mul, above, below, span)?,
            };
            Ok(Member { condition, value: Value::int(value) })
        };
        (least..=greatest).map(member).collect::<Result<_, _>>().map(Extent::Listed)
    }

    fn listed(&mut self, terms: &[Term], span: Span) -> Result<Extent, Stop> {
        let mut constants = BTreeSet::new();
        let mut members = Vec::new();
        let mut varies = false;
        for term in terms {
            let value = self.term(term)?;
            if value.constant().is_some_and(|constant| !constants.insert(constant)) {
                continue;
            }
            varies |= value.constant().is_none();
            let earlier = if varies { &members[..] } else { &[] };
            members.push(Member { condition: self.is_new(&value, earlier, term.span)?, value });
        }
        // Reaching the set evaluates every member, even one that is never used, since it may fault.
        let mut evaluated = Fold::new(FoldOp::All, span);
        for Member { value, .. } in members.iter().filter(|it| it.value.size > 1) {
            let (left, right) = (self.copy(value, span)?, self.copy(value, span)?);
            evaluated.push(Value::TRUE, Value::binary(BinaryOp::Eq, left, right, span)?)?;
        }
        members[0].condition = evaluated.finish()?;
        Ok(Extent::Listed(members))
    }

    /// The condition that `value` differs from all of the `earlier` ones.
    fn is_new(&mut self, value: &Value, earlier: &[Member], span: Span) -> Result<Value, Stop> {
        let mut all = Fold::new(FoldOp::All, span);
        for other in earlier {
            let (value, other) = (self.copy(value, span)?, self.copy(&other.value, span)?);
            all.push(Value::TRUE, Value::binary(BinaryOp::Ne, value, other, span)?)?;
        }
        all.finish()
    }

    fn union(&mut self, [left, right]: &[Set; 2]) -> Result<Extent, Stop> {
        let mut members = Vec::from_iter(self.members(left)?);
        let certain =
            |it: &Member| it.value.constant().filter(|_| it.condition.constant() == Some(1));
        let known: BTreeSet<i64> = members.iter().filter_map(certain).collect();
        let is_plain = known.len() == members.len();
        let mut added = Vec::new();
        for mut member in self.members(right)? {
            match member.value.constant() {
                Some(value) if known.contains(&value) => continue,
                Some(_) if is_plain => {}
                _ => {
                    let is_old = self.is_among(&member.value, &members, right.span)?;
                    member.condition = Value::and(
                        member.condition,
                        Value::unary(UnaryOp::Not, is_old, right.span)?,
                    );
                }
            }
            added.push(member);
        }
        members.append(&mut added);
        Ok(Extent::Listed(members))
    }

    pub(super) fn member(&mut self, member: &Term, set: &Set, span: Span) -> Grounded {
        let value = self.term(member)?;
        let [low, high] = match self.extent(set)? {
            Extent::Listed(members) => return self.is_among(&value, &members, span),
            _ if value.constant() == Some(NONE) => return Ok(Value::int(0)),
            Extent::Range(Interval { low, high }) => [low, high].map(Value::int),
            Extent::Endless(ends) => ends,
        };
        let is_number =
            Value::binary(BinaryOp::Ne, self.copy(&value, span)?, Value::int(NONE), span)?;
        let ends = [[low, value.clone()], [value, high]];
        Ok(Value::and(is_number, self.all(BinaryOp::Le, ends.into_iter(), span)?))
    }

    fn is_among(&mut self, value: &Value, members: &[Member], span: Span) -> Grounded {
        let mut any = Fold::new(FoldOp::Any, span);
        for member in members {
            if !any.is_settled() {
                let equal = Value::binary(
                    BinaryOp::Eq,
                    self.copy(value, span)?,
                    self.copy(&member.value, span)?,
                    span,
                )?;
                any.push(self.copy(&member.condition, span)?, equal)?;
            }
        }
        any.finish()
    }

    /// The first neighbour of the machine, the second if it has one, and so on.
    fn neighbours(&mut self, machine: &Term) -> Result<Extent, Stop> {
        let index = self.term(machine)?;
        let mut members = Vec::new();
        let most = match self
            .select(&index, machine.span, &|this, it| {
                Ok(Value::int(this.machines[it].neighbours.len() as i64))
            })?
            .constant()
        {
            Some(degree) => degree as usize,
            None => self.graph().map_err(Stop::Refused)?.max_degree(),
        };
        self.spend(most as u64, machine.span)?;
        for rank in 0..most {
            let condition = self.select(&index, machine.span, &|this, machine| {
                Ok(Value::int((rank < this.machines[machine].neighbours.len()).into()))
            })?;
            let value = self.select(&index, machine.span, &|this, machine| {
                let neighbours = &this.machines[machine].neighbours;
                Ok(Value::int(neighbours[rank.min(neighbours.len() - 1)] as i64))
            })?;
            if condition.constant() != Some(0) {
                members.push(Member { condition, value });
            }
        }
        Ok(Extent::Listed(members))
    }

    fn either(&mut self, condition: &Term, [yes, no]: &[Set; 2]) -> Result<Extent, Stop> {
        let holds = self.term(condition)?;
        if let Some(holds) = holds.constant() {
            return self.extent(if holds == 0 { no } else { yes });
        }
        let fails = Value::unary(UnaryOp::Not, self.copy(&holds, condition.span)?, condition.span)?;
        let mut members = self.members_if(&holds, yes)?;
        members.append(&mut self.members_if(&fails, no)?);
        Ok(Extent::Listed(members))
    }

    /// The members of `set` where `condition`, which depends on the state, holds.
    fn members_if(&mut self, condition: &Value, set: &Set) -> Result<Vec<Member>, Stop> {
        let mut members = self.members_or_fault(set)?;
        for member in &mut members {
            let inner = std::mem::replace(&mut member.condition, Value::TRUE);
            member.condition = Value::and(self.copy(condition, set.span)?, inner);
        }
        Ok(members)
    }

    /// The members of a set that some states do not evaluate. There is at least one: a stand-in
    /// carries the set's fault, or keeps alive a condition that may have one of its own.
    pub(super) fn members_or_fault(&mut self, set: &Set) -> Result<Vec<Member>, Stop> {
        let condition = match self.members(set).map(Vec::from_iter) {
            Ok(members) if members.is_empty() => Value::int(0),
            Ok(members) => return Ok(members),
            Err(stop) => self.defer(Err(stop))?,
        };
        Ok(vec![Member { condition, value: Value::int(0) }])
    }
}
