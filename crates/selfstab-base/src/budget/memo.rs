//! A map of remembered results that answers to the budget.

use std::hash::Hash;

use crate::budget::{Budget, FastMap, Limit, Reservation};

/// Remembered results. Unlike a cache, it loses none until it is cleared.
pub struct Memo<K, V> {
    map: FastMap<K, V>,
    memory: Reservation,
    budget: Budget,
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// An empty memo, whose memory counts against `budget`.
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        Ok(Self { map: FastMap::default(), memory: budget.reserve(0)?, budget: budget.clone() })
    }

    /// The result for `key`, if it is known.
    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.map.get(key)
    }

    /// Remembers a result.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Result<(), Limit> {
        if self.map.len() == self.map.capacity() {
            // While the map doubles, the old and the new table are both there.
            self.memory.resize((4 * self.map.len() * (size_of::<(K, V)>() + 1)) as u64)?;
        }
        if self.map.len() % 4096 == 4095 {
            self.budget.poll()?;
        }
        self.map.insert(key, value);
        Ok(())
    }

    /// How many results there are.
    pub fn size(&self) -> usize {
        self.map.len()
    }

    /// Forgets every result.
    pub fn clear(&mut self) {
        self.map.clear();
    }

    /// Forgets every result, and the room that they took.
    pub fn reset(&mut self) {
        self.map = FastMap::default();
    }
}
