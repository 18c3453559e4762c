//! A hash table that threads share, and that never loses or changes an entry.
//!
//! An entry is some words. Each *shard* of the table grows by itself, once half of its groups of [slots](Slots) are full. Only
//! that takes a lock: one for each entry would pass from core to core all the time.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use selfstab_base::{Budget, Limit};

use crate::generations::Generations;
use crate::slots::Slots;

const FIRST_SLOTS: usize = 1 << 8;

pub(crate) struct Table<const WORDS: usize> {
    shards: Box<[Shard<WORDS>]>,
    /// The hash of an entry. Its high bits choose the shard, and its low bits the slot.
    hash_of: fn([u32; WORDS]) -> u32,
    has_grown: AtomicBool,
}

/// What readers use and what writers change lie in different cache lines.
#[repr(C, align(64))]
struct Shard<const WORDS: usize> {
    slots: Generations<Slots<WORDS>>,
    growing: Mutex<()>,
    /// How many groups are full, or about to be.
    full: AtomicUsize,
}

impl<const WORDS: usize> Table<WORDS> {
    pub fn new(shards: usize, hash_of: fn([u32; WORDS]) -> u32, budget: &Budget) -> Self {
        let shard =
            |_| Shard { slots: Generations::new(budget), growing: ().into(), full: 0.into() };
        Self { shards: (0..shards).map(shard).collect(), hash_of, has_grown: false.into() }
    }

    /// The entry with this `hash` that `is_wanted`, unless another thread is only now adding it.
    #[inline(always)]
    pub fn find(
        &self,
        hash: u32,
        is_wanted: impl Fn([u32; WORDS]) -> bool,
    ) -> Option<[u32; WORDS]> {
        self.shard(hash).slots.latest()?.find(hash, is_wanted).ok()
    }

    /// The same entry, for certain. If there is none, `make` gives it. A thread that `is_alone` claims nothing.
    #[inline(always)]
    pub fn find_or_add(
        &self,
        is_alone: bool,
        hash: u32,
        is_wanted: impl Fn([u32; WORDS]) -> bool,
        make: impl FnOnce() -> Result<[u32; WORDS], Limit>,
    ) -> Result<[u32; WORDS], Limit> {
        let shard = self.shard(hash);
        loop {
            let Some(slots) = shard.slots.latest() else {
                self.grow(shard, None, is_alone)?;
                continue;
            };
            let vacancy = match slots.find(hash, &is_wanted) {
                Ok(entry) => return Ok(entry),
                Err(vacancy) => vacancy,
            };
            if !is_alone && !slots.claim(vacancy) {
                // If the claim is that of a thread that makes the shard grow, this waits for it.
                drop(shard.growing.lock());
            } else if vacancy.is_last()
                && 2 * shard.full.fetch_add(1, Relaxed) >= slots.group_count()
            {
                slots.give_up(vacancy);
                self.grow(shard, Some(slots), is_alone)?;
            } else {
                let entry = make().inspect_err(|_| slots.give_up(vacancy))?;
                slots.add(vacancy, hash, entry);
                return Ok(entry);
            }
        }
    }

    /// Frees what it has outgrown.
    #[inline]
    pub fn tidy(&mut self) {
        if std::mem::take(self.has_grown.get_mut()) {
            self.shards.iter_mut().for_each(|shard| shard.slots.tidy());
        }
    }

    #[inline(always)]
    fn shard(&self, hash: u32) -> &Shard<WORDS> {
        &self.shards[((u64::from(hash) * self.shards.len() as u64) >> 32) as usize]
    }

    /// Replaces the `old` slots of `shard`, unless another thread has.
    #[cold]
    fn grow(
        &self,
        shard: &Shard<WORDS>,
        old: Option<&Slots<WORDS>>,
        is_alone: bool,
    ) -> Result<(), Limit> {
        let _growing = shard.growing.lock();
        if shard.slots.latest().map(Slots::count) != old.map(Slots::count) {
            return Ok(());
        }
        self.has_grown.store(true, Relaxed);
        let count = old.map_or(FIRST_SLOTS, |old| 2 * old.count());
        let grown = shard.slots.add(count * Slots::<WORDS>::BYTES_EACH, || {
            let slots = Slots::new(count)?;
            shard
                .full
                .store(old.map_or(0, |old| slots.take_over(old, is_alone, self.hash_of)), Relaxed);
            Ok(slots)
        });
        grown.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use selfstab_base::mix;

    use super::*;

    #[test]
    fn threads_that_add_the_same_keys_make_each_entry_once() {
        const KEYS: u32 = 50_000;
        // Eight keys share each hash.
        let hash_of = |[key, _]: [u32; 2]| mix(u64::from(key / 8)) as u32;
        for (threads, shards) in [(1, 1), (2, 1), (5, 3), (16, 1)] {
            let (table, made) =
                (Table::new(shards, hash_of, &Budget::default()), AtomicUsize::new(0));
            let add = |key: u32| {
                let (hash, is_it) = (hash_of([key, 0]), |entry: [u32; 2]| entry[0] == key);
                // A writer that fails leaves the way free.
                _ = table.find_or_add(threads == 1, hash, is_it, || Err(Limit::GaveWay));
                let make = || Ok([key, made.fetch_add(1, Relaxed) as u32]);
                table.find_or_add(threads == 1, hash, is_it, make).unwrap()
            };
            let add_all = || Vec::from_iter((0..KEYS).map(add));
            let found = thread::scope(|scope| {
                let running = Vec::from_iter((0..threads).map(|_| scope.spawn(add_all)));
                Vec::from_iter(running.into_iter().map(|own| own.join().unwrap()))
            });
            assert_eq!(made.load(Relaxed), KEYS as usize);
            assert!(found.iter().all(|own| *own == add_all()));
        }
    }
}
