//! A hash table that threads read without a lock, and that never loses or changes an entry.
//!
//! An entry is some words. Its writer holds the lock of its *shard*, and each shard grows by itself.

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
    writer: Mutex<()>,
    entries: AtomicUsize,
}

impl<const WORDS: usize> Table<WORDS> {
    pub fn new(shards: usize, hash_of: fn([u32; WORDS]) -> u32, budget: &Budget) -> Self {
        let shard =
            |_| Shard { slots: Generations::new(budget), writer: ().into(), entries: 0.into() };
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

    /// The same entry, for certain. If there is none, `make` gives it. A thread that `is_alone` takes no lock.
    #[inline(always)]
    pub fn find_or_add(
        &self,
        is_alone: bool,
        hash: u32,
        is_wanted: impl Fn([u32; WORDS]) -> bool,
        make: impl FnOnce() -> Result<[u32; WORDS], Limit>,
    ) -> Result<[u32; WORDS], Limit> {
        if !is_alone && let Some(entry) = self.find(hash, &is_wanted) {
            return Ok(entry);
        }
        let shard = self.shard(hash);
        let _writer = (!is_alone).then(|| shard.writer.lock());
        let entries = shard.entries.load(Relaxed);
        let slots = match shard.slots.latest() {
            Some(slots) if 8 * entries < 7 * slots.count() => slots,
            _ => self.grow(shard)?,
        };
        slots.find(hash, is_wanted).or_else(|vacancy| {
            let entry = make()?;
            slots.add(vacancy, hash, entry);
            shard.entries.store(entries + 1, Relaxed);
            Ok(entry)
        })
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

    #[cold]
    fn grow<'a>(&self, shard: &'a Shard<WORDS>) -> Result<&'a Slots<WORDS>, Limit> {
        self.has_grown.store(true, Relaxed);
        let old = shard.slots.latest();
        let count = old.map_or(FIRST_SLOTS, |old| 2 * old.count());
        shard.slots.add(count * Slots::<WORDS>::BYTES_EACH, || {
            let slots = Slots::new(count)?;
            old.into_iter().for_each(|old| slots.take_over(old, self.hash_of));
            Ok(slots)
        })
    }
}
