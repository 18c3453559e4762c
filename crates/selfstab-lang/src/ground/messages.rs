//! Messages in expressions: which queue a rule means, what that holds, and what a rule sends.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use selfstab_state::{
    BinaryOp, Domain, Expr, FoldOp, NO_MESSAGE, NONE, Outcome, QueueOp, Variable,
};

use super::value::{Fold, Stop, Value};
use super::{Grounded, Grounder};
use crate::error::Mistake;
use crate::limits;
use crate::span::Span;
use crate::term::{QueueRef, Receive, Send, Term};

impl Grounder<'_> {
    /// The queues of this `channel` that lead to `machine`.
    pub(super) fn queues(&self, machine: usize, channel: usize) -> Range<usize> {
        let first = self.positions[machine * self.declarations.len() + channel];
        let is_one = |own: &&Variable| (own.owner, own.declaration) == (machine, channel);
        first..first + self.variables[first..].iter().take_while(is_one).count()
    }

    /// The queue of this `channel` between two machines, if some rule can send on it. They have to be neighbours.
    fn queue(
        &self,
        channel: usize,
        [from, to]: [usize; 2],
        span: Span,
    ) -> Result<Option<usize>, Stop> {
        if self.machines[to].neighbours.binary_search(&from).is_err() {
            let name = &self.declarations[channel].name;
            let message = format!(
                "machines {from} and {to} are not neighbours, so {name} has no queue from {from} to {to}"
            );
            let hint = "a machine sends to its neighbours, and receives from them";
            return Err(Stop::Fault(Mistake::new(span, message).hint(hint)));
        }
        Ok(self.queues(to, channel).find(|&queue| self.variables[queue].link == Some(from)))
    }

    /// Which queue of this `channel` it is whose `ends` are `index` and the machine of the rule, and all that it can be.
    fn meant_queue(
        &mut self,
        channel: usize,
        ends: impl Fn(usize) -> [usize; 2],
        index: &Term,
        is_reached: bool,
    ) -> Result<(Value, BTreeSet<usize>), Stop> {
        let (span, queues) = (index.span, RefCell::new(BTreeSet::new()));
        let meant = self.term(index).and_then(|index| {
            self.select(&index, span, &|this, other| {
                let queue = this.queue(channel, ends(other), span)?;
                queues.borrow_mut().extend(queue);
                Ok(Value::int(queue.map_or(-1, |queue| queue as i64)))
            })
        });
        Ok((if is_reached { meant? } else { self.defer(meant)? }, queues.into_inner()))
    }

    /// The queues of `machine` that `receive` may mean where `condition` holds, each with where it does.
    pub(super) fn sources(
        &mut self,
        machine: usize,
        receive: &Receive,
        condition: &Value,
    ) -> Result<Vec<(usize, Value)>, Stop> {
        let (span, is_reached) = (receive.sender.span, condition.constant().is_some());
        if condition.constant() == Some(0) {
            return Ok(Vec::new());
        }
        let (meant, mut queues) = self.meant_queue(
            receive.channel,
            |sender| [sender, machine],
            &receive.sender,
            is_reached,
        )?;
        if queues.is_empty() && meant.constant().is_none() {
            // The sender may fault, and some guard has to carry that fault.
            queues.extend(self.queues(machine, receive.channel).next());
        }
        let source = |queue: usize| {
            let is_meant = Value::binary(
                BinaryOp::Eq,
                self.copy(&meant, span)?,
                Value::int(queue as i64),
                span,
            )?;
            Ok((queue, Value::and(self.copy(condition, span)?, is_meant)))
        };
        queues.into_iter().map(source).collect()
    }

    /// The condition that `message` can be received next from `queue`.
    pub(super) fn offers(&mut self, queue: usize, message: i64, span: Span) -> Grounded {
        let shape = self.channels[&self.variables[queue].declaration].queue;
        let mut any = Fold::new(FoldOp::Any, span);
        for position in 0..if shape.is_unordered() { shape.capacity() } else { 1 } {
            any.push(Value::TRUE, self.stands_at(queue, message, position as i64, span)?)?;
        }
        any.finish()
    }

    /// The condition that `queue` has `message` at this `position`.
    pub(super) fn stands_at(
        &mut self,
        queue: usize,
        message: i64,
        position: i64,
        span: Span,
    ) -> Grounded {
        self.spend(7, span)?;
        let at =
            BinaryOp::Queue(QueueOp::At, self.channels[&self.variables[queue].declaration].queue);
        let own = Value::binary(at, Value::leaf(Expr::Var(queue)), Value::int(position), span)?;
        Value::binary(BinaryOp::Eq, own, Value::int(message), span)
    }

    /// `outcome`, in which `machine` also makes these `sends`, in their order. Where the state says which queue is
    /// meant, the others get no message. The fault of a send that can have no queue is left in the weight.
    pub(super) fn with_sends(
        &mut self,
        mut outcome: Outcome,
        machine: usize,
        sends: &[Send],
        is_reached: bool,
    ) -> Result<Outcome, Stop> {
        let mut contents = BTreeMap::new();
        for send in sends {
            let (span, shape) = (send.receiver.span, self.channels[&send.channel].queue);
            let message = self.message(send, is_reached)?;
            let (meant, queues) = self.meant_queue(
                send.channel,
                |receiver| [machine, receiver],
                &send.receiver,
                is_reached,
            )?;
            if queues.is_empty() {
                let is_drawn = outcome.weight;
                outcome.weight = Expr::If(Box::new([is_drawn, meant.expr, Expr::Int(0)]));
                continue;
            }
            for queue in queues {
                let is_meant = Value::binary(
                    BinaryOp::Eq,
                    self.copy(&meant, span)?,
                    Value::int(queue as i64),
                    span,
                )?;
                let mut added = self.copy(&message, span)?;
                if is_meant.constant().is_none() {
                    added = Value::choose(is_meant, added, Value::int(NO_MESSAGE));
                }
                let before = contents.remove(&queue).unwrap_or(Value::leaf(Expr::Var(queue)));
                let after =
                    Value::binary(BinaryOp::Queue(QueueOp::Add, shape), before, added, span)?;
                if after.height > limits::NESTING {
                    return Err(Stop::Refused(Mistake::too_deep(span)));
                }
                contents.insert(queue, after);
            }
        }
        outcome.assignments.extend(contents.into_iter().map(|(queue, after)| (queue, after.expr)));
        Ok(outcome)
    }

    /// The number of the message of `send`. It faults where a value is outside the domain of its field.
    fn message(&mut self, send: &Send, is_reached: bool) -> Grounded {
        let channel = self.channels[&send.channel].clone();
        let mut number = Fold::new(FoldOp::Sum, send.receiver.span);
        for (index, (term, (field, domain))) in send.values.iter().zip(&channel.fields).enumerate()
        {
            let (span, value) = (term.span, self.term_if(is_reached, term)?);
            let mut position = Fold::new(FoldOp::Sum, span);
            let mut is_inside = Fold::new(FoldOp::Any, span);
            for (first, [low, high]) in runs(domain) {
                let is_in_run = self.is_between(&value, [low, high], span)?;
                let offset = match low {
                    _ if low == high => Value::int(0),
                    _ => Value::binary(
                        BinaryOp::Sub,
                        self.copy(&value, span)?,
                        Value::int(low),
                        span,
                    )
                    .unwrap_or(Value::int(0)),
                };
                if is_in_run.constant() != Some(0) && !is_inside.is_settled() {
                    let own = Value::binary(BinaryOp::Add, offset, Value::int(first), span)?;
                    position.push(self.copy(&is_in_run, span)?, own)?;
                    is_inside.push(Value::TRUE, is_in_run)?;
                }
            }
            let unit = Value::int(channel.unit(index) as i64);
            let mut part = Value::binary(BinaryOp::Mul, position.finish()?, unit, span)?;
            if self.value_outside(&self.variables, &value.expr, domain).is_some() {
                let (name, domain) =
                    (&self.declarations[send.channel].name, field.show_all(domain));
                let message = format!(
                    "the field {} of {name} would be outside its domain {domain}",
                    field.name
                );
                let outside = self.defer(Err(Stop::Fault(Mistake::new(span, message))))?;
                part = Value::choose(is_inside.finish()?, part, outside);
            }
            number.push(Value::TRUE, part)?;
        }
        number.finish()
    }

    /// The condition that `value`, which may be `none`, is from `low` to `high`.
    fn is_between(&mut self, value: &Value, [low, high]: [i64; 2], span: Span) -> Grounded {
        let mut compare =
            |op, end| Value::binary(op, self.copy(value, span)?, Value::int(end), span);
        if low == high || value.constant() == Some(NONE) {
            return compare(BinaryOp::Eq, low);
        }
        let is_number = compare(BinaryOp::Ne, NONE)?;
        Ok(Value::and(
            is_number,
            Value::and(compare(BinaryOp::Ge, low)?, compare(BinaryOp::Le, high)?),
        ))
    }

    /// The fold of `term` over the messages of `queue` that pass `filter`. Two neighbours without a queue have none.
    pub(super) fn over_messages(
        &mut self,
        op: FoldOp,
        queue: &QueueRef,
        filter: Option<&Term>,
        term: &Term,
    ) -> Grounded {
        let (channel, span) =
            (self.channels[&queue.channel].clone(), queue.ends[0].span.to(queue.ends[1].span));
        let contents = self.select_both(&queue.ends, span, &|this, from, to| {
            if let Some(reader) = this.reader.filter(|reader| ![from, to].contains(reader)) {
                let name = &this.declarations[queue.channel].name;
                let message = format!(
                    "machine {reader} reads {name}[{from}, {to}], which is on a link of others"
                );
                let hint = "only the sender and the receiver can look into a queue";
                return Err(Stop::Fault(Mistake::new(span, message).hint(hint)));
            }
            let leaf = if queue.is_next { Expr::Next } else { Expr::Var };
            Ok(Value::leaf(this.queue(queue.channel, [from, to], span)?.map_or(Expr::Int(0), leaf)))
        })?;
        let (mut fold, outer) = (Fold::new(op, span), self.locals.len());
        for position in (0..channel.queue.capacity() as i64).map(Value::int) {
            let at = BinaryOp::Queue(QueueOp::At, channel.queue);
            let message = Value::binary(at, self.copy(&contents, span)?, position.clone(), span)?;
            if fold.is_settled() || message.constant() == Some(NO_MESSAGE) {
                break;
            }
            let mut bound = vec![Ok(position)];
            for (index, (_, domain)) in channel.fields.iter().enumerate() {
                let [unit, size] =
                    [channel.unit(index), domain.size()].map(|number| Value::int(number as i64));
                let shifted = Value::binary(BinaryOp::Div, self.copy(&message, span)?, unit, span)?;
                let position = Value::binary(BinaryOp::Mod, shifted, size, span)?;
                bound.push(Ok(self.value_at(&position, &runs(domain), span)?));
            }
            let is_there = Value::binary(BinaryOp::Ne, message, Value::int(NO_MESSAGE), span)?;
            self.locals.append(&mut bound);
            let included = self.include(&mut fold, is_there, filter, term);
            self.locals.truncate(outer);
            included?;
        }
        fold.finish()
    }

    /// The value at this `position` of a domain, as a tree of `if`s over its `runs`.
    fn value_at(&mut self, position: &Value, runs: &[Run], span: Span) -> Grounded {
        let (own, (lower, upper)) = (self.copy(position, span)?, runs.split_at(runs.len() / 2));
        match (lower, upper[0]) {
            ([], (_, [low, high])) if low == high => Ok(Value::int(low)),
            ([], (first, [low, _])) => {
                let offset = Value::binary(BinaryOp::Sub, own, Value::int(first), span)?;
                Value::binary(BinaryOp::Add, offset, Value::int(low), span)
            }
            (_, (first, _)) => {
                let is_lower = Value::binary(BinaryOp::Lt, own, Value::int(first), span)?;
                let lower = self.value_at(position, lower, span)?;
                Ok(Value::choose(is_lower, lower, self.value_at(position, upper, span)?))
            }
        }
    }
}

/// Consecutive values of a domain: the position of the least, and both ends.
type Run = (i64, [i64; 2]);

/// `domain` as its longest runs. `none` is one by itself.
fn runs(domain: &Domain) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for (position, value) in (0..).zip(domain.values()) {
        match runs.last_mut() {
            Some((_, [_, high])) if *high != NONE && *high + 1 == value => *high = value,
            _ => runs.push((position, [value; 2])),
        }
    }
    runs
}
