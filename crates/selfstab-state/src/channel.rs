//! Who sends and who receives.
//!
//! A queue is a link variable of its receiver, which writes it only by [taking](QueueOp::Take) a message from it. The
//! sender writes it too, but only by [adding](QueueOp::Add) messages.

use crate::{BinaryOp, Expr, Kind, Protocol, Queue, QueueOp, Variable};

impl Expr {
    /// The messages that this adds to a queue, in the order in which it does.
    pub fn additions(&self) -> Vec<&Self> {
        let (mut contents, mut messages) = (self, Vec::new());
        while let Self::Binary(BinaryOp::Queue(QueueOp::Add, _), operands) = contents {
            messages.insert(0, &operands[1]);
            contents = &operands[0];
        }
        messages
    }
}

impl Protocol {
    /// Whether it has a queue.
    pub fn has_queues(&self) -> bool {
        (0..self.variables.len()).any(|variable| self.sender(variable).is_some())
    }

    /// The machine that adds to `variable`, if that is a queue.
    #[inline]
    pub fn sender(&self, variable: usize) -> Option<usize> {
        let Variable { declaration, link, .. } = self.variables[variable];
        link.filter(|_| self.declarations[declaration].kind == Kind::Queue)
    }

    /// What `variable` can hold, if it is a queue.
    pub fn queue(&self, variable: usize) -> Option<Queue> {
        self.declaration(variable).channel.as_ref().map(|channel| channel.queue)
    }

    /// The queues to which `machine` adds.
    pub fn queues_from(&self, machine: usize) -> impl Iterator<Item = usize> {
        let neighbours = self.machines[machine].neighbours.iter();
        let theirs = neighbours.flat_map(|&other| &self.machines[other].owns).copied();
        theirs.filter(move |&variable| self.sender(variable) == Some(machine))
    }

    /// The `contents` of `queue` with `message` added, if there is room for it.
    #[inline]
    pub fn add_message(&self, queue: usize, contents: i64, message: i64) -> i64 {
        self.queue(queue).map_or(contents, |own| own.apply(QueueOp::Add, contents, message))
    }
}
