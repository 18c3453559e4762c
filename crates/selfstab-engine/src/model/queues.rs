//! What a step does to a queue, which its receiver and its sender may write at once.
//!
//! The change of a queue's first level also says what the receiver *takes*: nothing, or the message at some position.
//! That is all that the receiver's options say of the queue. The sender, whether it moves or rests, says what becomes
//! of the queue in each of those cases. So the two agree without knowing each other's actions.

use selfstab_base::Limit;
use selfstab_diagram::Node;
use selfstab_state::encoding::Encoding;
use selfstab_state::{BinaryOp, Expr, Outcome, QueueOp};

use super::evaluate::{Evaluator, Operation};
use super::pairs::{Axis, Pairs, count_takings};
use selfstab_diagram::Forest;

/// What is taken where no message is. One at a position has the number after that, and a fault has the last number.
const NOTHING: usize = 0;

/// What one move does to queues, as diagrams over the states.
#[derive(Default)]
pub(super) struct Traffic {
    /// The queue from which it takes a message, and where that has each position.
    taken: Option<(usize, Vec<Node>)>,
    sent: Vec<Sending>,
}

/// What a sender makes of a queue.
pub(super) struct Sending {
    queue: usize,
    /// For each thing that the receiver may take but a fault: the [targets](super::rules::Effect::targets) of the queue's levels.
    targets: Vec<Vec<(usize, Node)>>,
}

impl Evaluator<'_> {
    /// That of an `outcome` of `machine`.
    pub(super) fn traffic(&mut self, machine: usize, outcome: &Outcome) -> Result<Traffic, Limit> {
        let (protocol, mut traffic) = (self.encoding.protocol, Traffic::default());
        for (queue, value) in &outcome.assignments {
            if protocol.sender(*queue) == Some(machine) {
                traffic.sent.push(self.sending(*queue, &value.additions())?);
            } else if let Expr::Binary(BinaryOp::Queue(QueueOp::Take, _), operands) = value {
                let position = self.eval(&operands[1])?;
                let positions = (0..count_takings(protocol, *queue) - 2).map(|own| {
                    let is_it = self.apply(
                        Operation::Binary(BinaryOp::Eq),
                        &[position, Node::leaf(own as u32)],
                    )?;
                    self.apply(Operation::Holds, &[is_it])
                });
                traffic.taken = Some((*queue, positions.collect::<Result<_, _>>()?));
            }
        }
        Ok(traffic)
    }

    /// That of adding these `messages` to `queue`.
    pub(super) fn sending(&mut self, queue: usize, messages: &[&Expr]) -> Result<Sending, Limit> {
        let (protocol, mut targets) = (self.encoding.protocol, Vec::new());
        let Some(shape) = protocol.queue(queue) else { return Ok(Sending { queue, targets }) };
        let operation = |op| Operation::Binary(BinaryOp::Queue(op, shape));
        for taken in 0..count_takings(protocol, queue) - 1 {
            let mut contents = self.eval(&Expr::Var(queue))?;
            if taken != NOTHING {
                contents = self
                    .apply(operation(QueueOp::Take), &[contents, Node::leaf(taken as u32 - 1)])?;
            }
            for message in messages {
                let message = self.eval(message)?;
                contents = self.apply(operation(QueueOp::Add), &[contents, message])?;
            }
            // A queue has its levels to itself, and its values are their own positions.
            let digits = self.encoding.span(queue).map(|level| {
                let place = self.encoding.levels[level].places[0];
                Ok((
                    level,
                    self.apply(
                        Operation::Append(place.unit, place.size),
                        &[Node::EMPTY, contents],
                    )?,
                ))
            });
            targets.push(digits.collect::<Result<_, Limit>>()?);
        }
        Ok(Sending { queue, targets })
    }
}

impl Pairs<'_> {
    /// The steps in which `machine` has this `traffic`, and leaves the queues alone that are neither in that nor `free`. They
    /// begin at its `top`, as do its diagrams among `states`. `idle` has what it makes of each queue by sending nothing.
    pub fn with_traffic(
        &mut self,
        states: &Forest,
        (machine, top): (usize, usize),
        idle: &[Sending],
        traffic: &Traffic,
        free: impl Fn(usize) -> bool,
    ) -> Result<Node, Limit> {
        let (encoding, mut all) = (self.encoding.clone(), Node::FULL);
        let Encoding { protocol, .. } = *encoding;
        let is_bound =
            |queue: usize| protocol.sender(queue).is_some() && !free(encoding.span(queue).start);
        for &queue in protocol.machines()[machine].owns.iter().rev().filter(|&&own| is_bound(own)) {
            let mut any = Node::EMPTY;
            match traffic.taken.as_ref().filter(|(own, _)| *own == queue) {
                None => any = self.taking(top, queue, NOTHING)?,
                Some((_, positions)) => {
                    for (position, &there) in positions.iter().enumerate() {
                        let (there, taking) =
                            (self.from(states, there)?, self.taking(top, queue, position + 1)?);
                        let these = self.forest.and(there, taking)?;
                        any = self.forest.or(any, these)?;
                    }
                }
            }
            all = self.forest.and(all, any)?;
        }
        for nothing in idle.iter().rev().filter(|nothing| is_bound(nothing.queue)) {
            let these = match (
                traffic.sent.iter().find(|sent| sent.queue == nothing.queue),
                self.idle.get(&nothing.queue),
            ) {
                (Some(sent), _) => self.sending(states, top, sent)?,
                (None, Some(&known)) => known,
                (None, None) => {
                    let these = self.sending(states, top, nothing)?;
                    *self.idle.entry(nothing.queue).or_insert(these)
                }
            };
            all = self.forest.and(all, these)?;
        }
        Ok(all)
    }

    /// The steps that make of a queue what `sending` says. After a fault of its receiver it holds anything.
    fn sending(&mut self, states: &Forest, top: usize, sending: &Sending) -> Result<Node, Limit> {
        let mut any = self.taking(top, sending.queue, sending.targets.len())?;
        for (taken, targets) in sending.targets.iter().enumerate() {
            let mut these = self.taking(top, sending.queue, taken)?;
            for &(level, target) in targets {
                let change = self.aim(states, top, Axis::Change(level), target)?;
                these = self.forest.and(these, change)?;
            }
            any = self.forest.or(any, these)?;
        }
        Ok(any)
    }

    /// The steps, from the level `top` on, in which this is `taken` from `queue`.
    fn taking(&mut self, top: usize, queue: usize, taken: usize) -> Result<Node, Limit> {
        let level = self.encoding.span(queue).start;
        let width = self.encoding.widths[level];
        self.reading(top, Axis::Change(level), |digit| Node::leaf((digit / width == taken).into()))
    }
}
