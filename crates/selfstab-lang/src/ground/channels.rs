//! What channels add to an instance: the queues, the moves that only remove a message, and what fairness owes.
//!
//! Every action that takes a message from a queue is for one message, and its guard says that this can be
//! received next. docs/methods/models.md says why all this has the meaning of the guide.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::FastSet;
use selfstab_state::{
    Action, BinaryOp, Channel, Domain, Duty, Expr, FoldOp, Outcome, Queue, QueueOp, UnaryOp,
    Variable,
};

use super::value::{Fold, Stop, Value};
use super::{Binding, Grounder};
use crate::error::Mistake;
use crate::span::Span;
use crate::term::{self, Algorithm, LOSE};

/// The label of the move that receives a message for which no guard holds.
const DISCARD: &str = "discard";

impl Grounder<'_> {
    /// Works out the fields and the capacity of each channel.
    pub(super) fn declare_channels(&mut self, algorithm: &Algorithm) -> Result<(), Mistake> {
        for written in &algorithm.channels {
            let term::Channel { declaration, fields, capacity, is_unordered, .. } = written;
            let (name, span) = (&self.declarations[*declaration].name, capacity.span);
            self.need_domains(span).map_err(Stop::into_problem)?;
            let fields = fields.iter().map(|(field, set)| {
                let domain = self.domain(set, &format!("the field {} of {name}", field.name))?;
                Ok((field.clone(), domain))
            });
            let (fields, capacity): (Vec<_>, _) =
                (fields.collect::<Result<_, Mistake>>()?, self.constant(capacity)?);
            let messages =
                fields.iter().map(|(_, domain)| domain.size()).fold(1, u64::saturating_mul);
            let channel = Channel::new(fields, capacity as u64, *is_unordered).ok_or_else(|| {
                let message = if !(1..=Queue::MAX_CAPACITY).contains(&(capacity as u64)) {
                    format!("the capacity of {name} is {capacity}, and must be from 1 to the limit of {}", Queue::MAX_CAPACITY)
                } else if messages > Queue::MAX_MESSAGES {
                    format!("the fields of {name} make more different messages than the limit of {}", Queue::MAX_MESSAGES)
                } else {
                    format!(
                        "with a capacity of {capacity} and {messages} different messages, a queue of {name} has more contents than the limit of {}",
                        Queue::MAX_CONTENTS
                    )
                };
                Mistake::new(span, message).hint("check the value of each parameter on this line")
            })?;
            self.channels.insert(*declaration, channel);
        }
        Ok(())
    }

    /// The queue of the channel with this `declaration` from the machine `link` to `owner`.
    pub(super) fn new_queue(
        &self,
        declaration: usize,
        owner: usize,
        link: Option<usize>,
    ) -> Option<Variable> {
        let contents = self.channels.get(&declaration)?.queue.count_contents();
        Some(Variable { declaration, owner, link, domain: Domain::range(0, contents as i64 - 1)? })
    }

    /// The queues on which some action can send. One that receives from no such queue cannot.
    pub(super) fn fed_queues(&mut self, span: Span) -> Result<FastSet<Variable>, Stop> {
        let mut feeds = FastSet::default();
        for (machine, own) in self.machines.iter().enumerate() {
            for action in &own.actions {
                let queues = action.assignments().map(|(variable, _)| *variable);
                let (sources, targets): (Vec<_>, Vec<_>) = queues
                    .filter(|&variable| {
                        self.channels.contains_key(&self.variables[variable].declaration)
                    })
                    .partition(|&queue| self.variables[queue].owner == machine);
                feeds.extend(targets.into_iter().map(|target| (sources.first().copied(), target)));
            }
        }
        loop {
            let fed: FastSet<usize> = feeds.iter().map(|&(_, target)| target).collect();
            let before = feeds.len();
            feeds.retain(|(source, _)| source.is_none_or(|source| fed.contains(&source)));
            if feeds.len() == before {
                return Ok(fed.into_iter().map(|queue| self.variables[queue].clone()).collect());
            }
            self.spend(before as u64 / 64, span)?;
        }
    }

    /// Gives `machine` its moves that only remove a message: where no rule's guard holds for it, and by loss.
    pub(super) fn add_removals(
        &mut self,
        machine: usize,
        algorithm: &Algorithm,
    ) -> Result<(), Stop> {
        let mut receivers = self.receivers(machine);
        let rules = algorithm.blocks.iter().map(|block| block.rules.len()).max().unwrap_or(0);
        for channel in &algorithm.channels {
            let (span, origin) = (channel.capacity.span, self.origin(Some(&channel.capacity)));
            let messages = 0..self.channels[&channel.declaration].queue.count_messages();
            for (queue, message) in
                self.queues(machine, channel.declaration).cartesian_product(messages)
            {
                let is_next = self.offers(queue, message, span)?;
                let mut is_taken = Fold::new(FoldOp::Any, span);
                for action in receivers.remove(&(queue, message)).unwrap_or_default() {
                    let guard = &self.machines[machine].actions[action].guard;
                    let guard =
                        if *guard == is_next.expr { Value::TRUE } else { Value::of_guard(guard) };
                    if !is_taken.is_settled() {
                        self.spend(guard.size as u64, span)?;
                        is_taken.push(Value::TRUE, guard)?;
                    }
                }
                let is_left = Value::unary(UnaryOp::Not, is_taken.finish()?, span)?;
                let is_left = if is_left.constant() == Some(0) { None } else { Some(is_left) };
                let removals =
                    [(DISCARD, is_left), (LOSE, channel.is_lossy.then_some(Value::TRUE))];
                for (rule, (label, condition)) in (rules..).zip(removals) {
                    let Some(condition) = condition else { continue };
                    self.spend((size_of::<Action>() / size_of::<Expr>() + 8) as u64, span)?;
                    let guard = Value::and(self.copy(&is_next, span)?, condition).expr;
                    let outcome = Outcome {
                        weight: Expr::TRUE,
                        assignments: vec![self.taking(queue, message, span)?],
                    };
                    self.machines[machine].actions.push(Action {
                        rule,
                        label: Some(label.to_owned()),
                        guard,
                        outcomes: vec![outcome],
                        is_auxiliary: true,
                        shown: Vec::new(),
                        origin,
                    });
                    self.bindings[machine].push(Binding {
                        values: Some(Vec::new()),
                        received: Some((queue, message)),
                    });
                }
            }
        }
        Ok(())
    }

    /// A strong duty for each queue and message, which every way of receiving it pays. Before those of a queue comes
    /// their union. They imply it, and it takes a search far less time.
    pub(super) fn deliveries(&self) -> Vec<Duty> {
        let mut duties = Vec::new();
        for machine in 0..self.machines.len() {
            for (_, of_queue) in
                &self.receivers(machine).into_iter().chunk_by(|((queue, _), _)| *queue)
            {
                let each = of_queue.map(|(_, actions)| actions).collect_vec();
                let union =
                    (each.len() > 1).then(|| each.iter().flatten().copied().sorted().collect());
                let owed = union.into_iter().chain(each);
                duties.extend(owed.map(|actions| Duty {
                    machine,
                    actions,
                    is_strong: true,
                    sure: None,
                }));
            }
        }
        duties
    }

    /// For each queue of `machine` and each message, the actions that receive it. To lose it is not to receive it.
    fn receivers(&self, machine: usize) -> BTreeMap<(usize, i64), Vec<usize>> {
        let mut receivers = BTreeMap::<_, Vec<usize>>::new();
        let actions = self.machines[machine].actions.iter().zip(&self.bindings[machine]);
        for (position, (action, binding)) in actions.enumerate() {
            let is_loss = action.is_auxiliary && action.label.as_deref() == Some(LOSE);
            if let Some(received) = binding.received.filter(|_| !is_loss) {
                receivers.entry(received).or_default().push(position);
            }
        }
        receivers
    }

    /// The assignment that takes `message`, which can be received next, from `queue`.
    pub(super) fn taking(
        &mut self,
        queue: usize,
        message: i64,
        span: Span,
    ) -> Result<(usize, Expr), Stop> {
        let shape = self.channels[&self.variables[queue].declaration].queue;
        let mut position = Value::int(0);
        if shape.is_unordered() {
            for later in 1..shape.capacity() as i64 {
                position = Value::choose(
                    self.stands_at(queue, message, later, span)?,
                    Value::int(later),
                    position,
                );
            }
        }
        let operands = Box::new([Expr::Var(queue), position.expr]);
        Ok((queue, Expr::Binary(BinaryOp::Queue(QueueOp::Take, shape), operands)))
    }
}
