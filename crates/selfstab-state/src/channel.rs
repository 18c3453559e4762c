//! Who sends and who receives.
//!
//! A queue is a link variable of its receiver, which the sender may write too, but only by *adding* messages to it.

use crate::{BinaryOp, Expr, Kind, Protocol, QueueOp, Variable};

impl Expr {
    /// What this is without any messages added to it, and those messages in the order in which they are.
    pub fn additions(&self) -> (&Self, Vec<&Self>) {
        let (mut contents, mut messages) = (self, Vec::new());
        while let Self::Binary(BinaryOp::Queue(QueueOp::Add, _), operands) = contents {
            messages.insert(0, &operands[1]);
            contents = &operands[0];
        }
        (contents, messages)
    }
}

impl Protocol {
    /// The machine that adds to `variable`, if that is a queue.
    #[inline]
    pub fn sender(&self, variable: usize) -> Option<usize> {
        let Variable { declaration, link, .. } = self.variables[variable];
        link.filter(|_| self.declarations[declaration].kind == Kind::Queue)
    }
}
