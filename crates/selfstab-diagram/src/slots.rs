//! The slots of a hash table, which one thread fills while others read them.
//!
//! As in a Swiss table, each slot has a *tag* of one byte, and a search compares a group of eight tags at once. So it seldom
//! looks at an entry in vain. An entry is written before its tag and never changes, so a reader sees all of it or none.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use selfstab_base::Limit;

use crate::arena::zeroed;

/// The lowest bit of each tag in a group, and the highest, which is set in a slot that is taken.
const LOWEST: u64 = u64::from_le_bytes([1; 8]);
const TAKEN: u64 = LOWEST << 7;

pub(crate) struct Slots<const WORDS: usize> {
    groups: Box<[AtomicU64]>,
    entries: Box<[[AtomicU32; WORDS]]>,
}

/// A group that has room.
pub(crate) struct Vacancy(usize);

impl<const WORDS: usize> Slots<WORDS> {
    pub const BYTES_EACH: usize = 1 + WORDS * size_of::<u32>();

    /// So many empty slots, a power of two from 8 on.
    pub fn new(count: usize) -> Result<Self, Limit> {
        Ok(Self { groups: zeroed(count / 8)?, entries: zeroed(count)? })
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The entry with this `hash` that `is_wanted`, or else where it would go. Some slot has to be empty.
    #[inline(always)]
    pub fn find(
        &self,
        hash: u32,
        is_wanted: impl Fn([u32; WORDS]) -> bool,
    ) -> Result<[u32; WORDS], Vacancy> {
        let (mut group, mut stride, wanted) = (hash as usize, 0, LOWEST * tag(hash));
        loop {
            group &= self.groups.len() - 1;
            let tags = self.groups[group].load(Acquire);
            // This has the bytes that are equal, and at times another that is taken.
            let mut alike = (tags ^ wanted).wrapping_sub(LOWEST) & !(tags ^ wanted) & TAKEN;
            while alike != 0 {
                let entry = self.read(8 * group + alike.trailing_zeros() as usize / 8);
                if is_wanted(entry) {
                    return Ok(entry);
                }
                alike &= alike - 1;
            }
            if tags & TAKEN != TAKEN {
                return Err(Vacancy(group));
            }
            stride += 1;
            group += stride;
        }
    }

    /// Adds an `entry` that was not found. No other thread may be adding one.
    #[inline(always)]
    pub fn add(&self, Vacancy(group): Vacancy, hash: u32, entry: [u32; WORDS]) {
        let tags = self.groups[group].load(Relaxed);
        let place = first_empty(tags);
        let words = &self.entries[8 * group + place];
        (0..WORDS).for_each(|nth| words[nth].store(entry[nth], Relaxed));
        self.groups[group].store(tags | tag(hash) << (8 * place), Release);
    }

    /// Adds all the entries of `old`. They keep nearly their order, so this goes through memory in one direction.
    pub fn take_over(&self, old: &Self, hash_of: fn([u32; WORDS]) -> u32) {
        for (group, tags) in old.groups.iter().enumerate() {
            for place in 0..first_empty(tags.load(Relaxed)) {
                let entry = old.read(8 * group + place);
                let hash = hash_of(entry);
                _ = self.find(hash, |_| false).map_err(|vacancy| self.add(vacancy, hash, entry));
            }
        }
    }

    #[inline(always)]
    fn read(&self, slot: usize) -> [u32; WORDS] {
        let words = &self.entries[slot];
        std::array::from_fn(|nth| words[nth].load(Relaxed))
    }
}

#[inline(always)]
fn tag(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9E37_79B9) >> 25 | 0x80)
}

/// A group fills from its first slot on. This is 8 once it is full.
#[inline(always)]
fn first_empty(tags: u64) -> usize {
    (!tags & TAKEN).trailing_zeros() as usize / 8
}
