//! The tree of a potential: it asks for one slot after another, and its leaves hold values.

use selfstab_base::{Budget, Limit, Reservation};

use crate::error::ensure;
use crate::{Ranks, VerifyError};

/// What is known of a set of slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct View {
    /// Bit s is set if the slot s is above `unknown` and holds a probe.
    pub taken: u64,
    /// Nothing is known of this slot and those below it.
    pub unknown: usize,
}

impl View {
    /// The slots that are known to hold a probe, from the youngest to the oldest.
    pub fn probes(self) -> impl Iterator<Item = usize> {
        let mut left = self.taken;
        std::iter::from_fn(move || {
            let slot = left.checked_ilog2()?;
            left ^= 1 << slot;
            Some(slot as usize)
        })
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// The greatest value of a leaf at or below it.
    best: u32,
    /// The child for a taken slot; 0 at a leaf. The child for an empty slot is the next node.
    taken: u32,
}

pub(super) struct Tree {
    nodes: Vec<Node>,
    first_slot: usize,
    _memory: Reservation,
}

impl Tree {
    pub fn read(
        stored: &Ranks,
        count: usize,
        first_slot: usize,
        budget: &Budget,
    ) -> Result<Self, VerifyError> {
        if first_slot >= 64 || count >= 1 << 30 {
            return Err(Limit::Size("a tree has at most 63 slots and 2^30 nodes").into());
        }
        let _memory = budget.reserve((count * (size_of::<Node>() + size_of::<u32>())) as u64)?;
        let nodes = stored.unpack(count, budget)?.into_iter().map(|best| Node { best, taken: 0 });
        let mut tree = Self { nodes: nodes.collect(), first_slot, _memory };
        let is_whole = tree.link(0, first_slot - 1) == Some(count);
        ensure(is_whole, || "the potential's nodes are no tree over these slots".to_owned())?;
        Ok(tree)
    }

    /// Links the subtree at `node`, which would ask for `slot`. Returns the node after it.
    fn link(&mut self, node: usize, slot: usize) -> Option<usize> {
        if self.nodes.get(node)?.best > 0 {
            return Some(node + 1);
        }
        let taken = self.link(node + 1, slot.checked_sub(1)?)?;
        let end = self.link(taken, slot - 1)?;
        let best = self.nodes[node + 1].best.max(self.nodes[taken].best);
        self.nodes[node] = Node { best, taken: taken as u32 };
        Some(end)
    }

    /// The view that knows only that a probe has just started.
    pub fn blank(&self) -> View {
        View { taken: 1 << self.first_slot, unknown: self.first_slot - 1 }
    }

    /// The deepest node to which every set that fits `view` comes.
    fn node(&self, view: View) -> Node {
        let (mut node, mut slot) = (0, self.first_slot - 1);
        while self.nodes[node].taken != 0 && slot > view.unknown {
            let is_taken = view.taken >> slot & 1 == 1;
            node = if is_taken { self.nodes[node].taken as usize } else { node + 1 };
            slot -= 1;
        }
        self.nodes[node]
    }

    /// The greatest value of a set that fits `view`.
    pub fn best(&self, view: View) -> i64 {
        self.node(view).best.into()
    }

    /// Splits `view` until it determines a leaf. Visits the parts worth `least`, with their values.
    pub fn split(&self, view: View, least: i64, visit: &mut impl FnMut(View, i64)) {
        match self.node(view) {
            Node { best, .. } if i64::from(best) < least => {}
            Node { best, taken: 0 } => visit(view, best.into()),
            _ => {
                for taken in [view.taken, view.taken | 1 << view.unknown] {
                    self.split(View { taken, unknown: view.unknown - 1 }, least, visit);
                }
            }
        }
    }
}
