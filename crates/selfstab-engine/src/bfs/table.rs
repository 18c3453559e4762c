//! The keys that a search has met, each with its number, in a hash table of many shards.
//!
//! No lock is needed. While a frontier is expanded all threads only read the table, and set aside the keys
//! that it lacks. Those are then added a shard to a thread. Their numbers go by shard, and then by the order in
//! which the parts of the frontier found them, so they do not depend on the threads.

use std::ops::Range;
use std::sync::Mutex;

use selfstab_base::{Budget, FastSet, Limit, Reservation, Work, mix};

use crate::graph::Crew;

const SHARD_BITS: u32 = 6;
const SHARDS: usize = 1 << SHARD_BITS;

const TOO_MANY: Limit = Limit::Size("the bfs engine lists fewer than 2³² orbits");

#[inline]
fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, &word| mix(mix(hash ^ word)))
}

#[inline]
fn shard_of(hash: u64) -> usize {
    (hash >> (u64::BITS - SHARD_BITS)) as usize
}

/// Keys that are to be added, by shard.
pub(super) struct Arrivals {
    shards: Vec<Vec<u64>>,
    /// How many words it has, and for how many it has claimed memory.
    words: (usize, usize),
    memory: Reservation,
}

impl Arrivals {
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        Ok(Self { shards: Vec::new(), words: (0, 0), memory: budget.reserve(0)? })
    }

    #[inline]
    pub fn push(&mut self, key: &[u64]) -> Result<(), Limit> {
        self.words.0 += key.len();
        if self.words.0 > self.words.1 {
            self.words.1 = self.words.0 + self.words.0 / 4 + 64;
            self.memory.resize(16 * self.words.1 as u64)?;
            self.shards.resize(SHARDS, Vec::new());
        }
        let shard = &mut self.shards[shard_of(hash(key))];
        key.iter().for_each(|&word| shard.push(word));
        Ok(())
    }
}

/// Slots, each of which is one more than a number and then its key, or else all 0. At most 5/8 are taken.
#[derive(Default)]
struct Shard {
    slots: Vec<u64>,
    /// How many slots there are, which is 0 or a power of two; and how many are taken.
    size: usize,
    taken: usize,
}

impl Shard {
    fn size_for(&self, more: usize) -> usize {
        if more == 0 { self.size } else { ((self.taken + more) * 8 / 5 + 1).next_power_of_two() }
    }

    /// Where the slot of `key` begins, or the free one that it would take.
    #[inline]
    fn slot(&self, key: &[u64], hash: u64) -> usize {
        let mut slot = hash as usize;
        loop {
            let at = (slot & (self.size - 1)) * (key.len() + 1);
            let is_own = match *key {
                [word] => self.slots[at + 1] == word,
                _ => self.slots[at + 1..][..key.len()] == *key,
            };
            if is_own || self.slots[at] == 0 {
                return at;
            }
            slot += 1;
        }
    }

    fn insert(&mut self, key: &[u64], mark: u64) {
        let at = self.slot(key, hash(key));
        self.slots[at] = mark;
        self.slots[at + 1..].iter_mut().zip(key).for_each(|(slot, &word)| *slot = word);
    }

    /// Adds `keys`, and numbers them from `first`.
    fn extend(&mut self, keys: &[u64], words: usize, first: usize) {
        let size = self.size_for(keys.len() / words);
        if size > self.size {
            self.size = size;
            let old = std::mem::replace(&mut self.slots, vec![0; size * (words + 1)]);
            old.chunks(words + 1)
                .filter(|slot| slot[0] != 0)
                .for_each(|slot| self.insert(&slot[1..], slot[0]));
        }
        keys.chunks(words).zip(first as u64 + 1..).for_each(|(key, mark)| self.insert(key, mark));
        self.taken += keys.len() / words;
    }
}

pub(super) struct Table {
    words: usize,
    /// In the order of their numbers.
    keys: Vec<u64>,
    shards: Vec<Shard>,
    memory: Reservation,
}

impl Table {
    /// An empty one, for keys of so many `words`.
    pub fn new(words: usize, budget: &Budget) -> Result<Self, Limit> {
        let shards = (0..SHARDS).map(|_| Shard::default()).collect();
        Ok(Self { words, keys: Vec::new(), shards, memory: budget.reserve(0)? })
    }

    pub fn len(&self) -> usize {
        self.keys.len() / self.words
    }

    #[inline]
    pub fn key(&self, node: usize) -> &[u64] {
        &self.keys[node * self.words..][..self.words]
    }

    #[inline]
    pub fn find(&self, key: &[u64]) -> Option<u32> {
        let hash = hash(key);
        let shard = &self.shards[shard_of(hash)];
        if shard.size == 0 {
            None
        } else {
            (shard.slots[shard.slot(key, hash)] as u32).checked_sub(1)
        }
    }

    /// Adds keys that it lacks, and gives their numbers. Unless they `are_distinct`, one may arrive many times.
    pub fn add(
        &mut self,
        arrivals: &[Arrivals],
        are_distinct: bool,
        crew: &Crew,
    ) -> Result<Range<usize>, Limit> {
        let (words, first) = (self.words, self.len());
        let count = arrivals.iter().map(|part| part.words.0).sum::<usize>() / words;
        if count == 0 {
            return Ok(first..first);
        }
        let (crew, _memory) =
            (crew.for_items(count), crew.budget.reserve((count * (8 * words + 8)) as u64)?);
        let new = crew.each(SHARDS, |shard| {
            let parts = arrivals.iter().filter_map(|part| part.shards.get(shard));
            let (mut seen, mut new) = (FastSet::default(), Vec::new());
            for key in parts
                .flat_map(|part| part.chunks(words))
                .filter(|&key| are_distinct || seen.insert(key))
            {
                new.extend(key.iter().copied());
            }
            crew.budget.spend(new.len() as u64 * Work::EDGE).map(|()| new)
        })?;
        let mut firsts = vec![first];
        new.iter().for_each(|keys| firsts.push(firsts[firsts.len() - 1] + keys.len() / words));
        let slots =
            self.shards.iter().zip(&new).map(|(shard, keys)| shard.size_for(keys.len() / words));
        u32::try_from(firsts[SHARDS] + 1).map_err(|_| TOO_MANY)?;
        self.memory.resize(
            8 * (slots.sum::<usize>() * (words + 1) + firsts[SHARDS] * words * 3 / 2) as u64,
        )?;
        let shards = Vec::from_iter(self.shards.iter_mut().map(Mutex::new));
        crew.each(SHARDS, |shard| {
            shards[shard].lock().expect("only this thread locks it").extend(
                &new[shard],
                words,
                firsts[shard],
            );
            Ok::<_, Limit>(())
        })?;
        self.keys.reserve(firsts[SHARDS] * words - self.keys.len());
        new.iter().for_each(|keys| self.keys.extend_from_slice(keys));
        Ok(first..self.len())
    }
}
