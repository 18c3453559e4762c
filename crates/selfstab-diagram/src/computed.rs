//! The computed table: results of operations on pairs of nodes.
//!
//! A result has one slot, chosen by a hash, and a later one takes its place. Alone, that lets two
//! results evict each other at every level, and makes an operation exponential. So a result that the
//! *current outermost operation* has computed is spilled to a map when it is evicted. Invariant: no
//! outermost operation computes a result twice, whatever the hash.

use selfstab_base::{Budget, FastMap, Limit, Reservation, mix};

use crate::Node;

/// An operation, and its operands.
pub(crate) type Key = (u8, Node, Node);

#[derive(Clone, Copy)]
struct Slot {
    left: Node,
    right: Node,
    result: Node,
    operation: u8,
    /// Which outermost operation computed it. When these wrap round, a little more is spilled.
    epoch: u16,
}

/// Most results are asked for again soon or never, so a table that fits a core's cache is mostly the quickest.
const USUAL_SLOTS: usize = 1 << 16;

const VACANT: Slot =
    Slot { left: Node::EMPTY, right: Node::EMPTY, result: Node::EMPTY, operation: !0, epoch: 0 };

pub(crate) struct Computed {
    /// Their number is a power of two.
    slots: Vec<Slot>,
    /// With 1, every key has the same hash.
    pub most_slots: usize,
    spilled: FastMap<Key, Node>,
    epoch: u16,
    memory: Reservation,
}

impl Computed {
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        let (spilled, memory) = (FastMap::default(), budget.reserve(0)?);
        Ok(Self { slots: vec![VACANT], most_slots: USUAL_SLOTS, spilled, epoch: 1, memory })
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Node> {
        let slot = &self.slots[self.place(key)];
        if (slot.operation, slot.left, slot.right) == key {
            return Some(slot.result);
        }
        // Whatever evicted a spilled result belongs to the same outermost operation.
        if slot.epoch == self.epoch { self.get_spilled(key) } else { None }
    }

    #[inline(never)]
    fn get_spilled(&self, key: Key) -> Option<Node> {
        self.spilled.get(&key).copied()
    }

    #[inline]
    pub fn insert(&mut self, key: Key, result: Node) -> Result<(), Limit> {
        let (place, (operation, left, right)) = (self.place(key), key);
        let new = Slot { left, right, result, operation, epoch: self.epoch };
        let old = std::mem::replace(&mut self.slots[place], new);
        if old.epoch == self.epoch {
            if self.spilled.len() == self.spilled.capacity() {
                self.claim(self.slots.len())?;
            }
            self.spilled.insert((old.operation, old.left, old.right), old.result);
        }
        Ok(())
    }

    /// An outermost operation has ended, so its results may be lost from now on.
    #[inline]
    pub fn end_epoch(&mut self) {
        self.epoch = self.epoch.wrapping_add(1).max(1);
        if !self.spilled.is_empty() {
            self.spilled = FastMap::default();
        }
    }

    /// Repeats the slots until there are `count`, so that each result is still in its own.
    pub fn grow(&mut self, count: usize) -> Result<(), Limit> {
        let count = count.min(self.most_slots).max(self.slots.len());
        self.claim(count)?;
        while self.slots.len() < count {
            self.slots.extend_from_within(..);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.slots.fill(VACANT);
    }

    /// While the map doubles, the old and the new table are both there.
    fn claim(&mut self, slots: usize) -> Result<(), Limit> {
        self.memory.resize(((slots + 4 * self.spilled.len()) * size_of::<Slot>()) as u64)
    }

    #[inline]
    fn place(&self, (operation, left, right): Key) -> usize {
        let operands = mix(u64::from(left.0) << 32 | u64::from(right.0));
        operands.wrapping_add(operation.into()) as usize & (self.slots.len() - 1)
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_stays_polynomial_when_every_key_collides() {
        use crate::Forest;

        const LEVELS: usize = 24;
        let mut forest = Forest::new(vec![2; LEVELS], &Budget::default()).unwrap();
        forest.computed = Computed { most_slots: 1, ..Computed::new(&Budget::default()).unwrap() };
        // The tuples whose digits add up to a multiple of `modulus`: few nodes, and very many paths.
        let multiples = |forest: &mut Forest, modulus: usize| {
            let leaves = (0..modulus).map(|sum| Node::leaf((sum == 0).into())).collect();
            let above = |below: Vec<Node>, level| {
                let children = |sum: usize| [below[sum], below[(sum + 1) % modulus]];
                (0..modulus).map(|sum| forest.node(level, &children(sum)).unwrap()).collect()
            };
            (0..LEVELS).rev().fold(leaves, above)[0]
        };
        let [two, three, six] = [2, 3, 6].map(|modulus| multiples(&mut forest, modulus));
        let before = forest.work();
        assert_eq!(forest.and(two, three), Ok(six));
        assert!(forest.work() - before <= 6 * LEVELS as u64, "{}", forest.work() - before);
    }
}
