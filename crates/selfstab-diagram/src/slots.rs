//! The slots of a hash table, which threads fill while others read them.
//!
//! As in a Swiss table, each slot has a *tag* of one byte, and a search compares a group of eight tags at once. So it seldom
//! looks at an entry in vain. An entry is written before its tag and never changes, so a reader sees all of it or none.
//!
//! An entry goes into the first group on its way that is not full. Its writer *claims* that group, which succeeds only if the
//! group is as the search saw it. Full groups never change, so no other thread can have added the same entry.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use selfstab_base::Limit;

use crate::arena::zeroed;

/// The lowest bit of each tag in a group, and the highest, which is set in a slot that is taken.
const LOWEST: u64 = u64::from_le_bytes([1; 8]);
const TAKEN: u64 = LOWEST << 7;

/// The mark of a claim. It lies in the last tag of a group, which is not taken yet.
const CLAIMED: u64 = 1 << 56;

pub(crate) struct Slots<const WORDS: usize> {
    groups: Box<[AtomicU64]>,
    entries: Box<[[AtomicU32; WORDS]]>,
}

/// A group that has room, as a search saw it.
#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    group: usize,
    tags: u64,
}

impl Vacancy {
    /// Whether one more entry fills the group.
    #[inline(always)]
    pub fn is_last(self) -> bool {
        first_empty(self.tags) == 7
    }
}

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

    pub fn group_count(&self) -> usize {
        self.groups.len()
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
                return Err(Vacancy { group, tags });
            }
            stride += 1;
            group += stride;
        }
    }

    /// Keeps other writers from the group of a vacancy, unless one has come first.
    #[inline(always)]
    pub fn claim(&self, Vacancy { group, tags }: Vacancy) -> bool {
        tags & CLAIMED == 0
            && self.groups[group].compare_exchange(tags, tags | CLAIMED, Acquire, Relaxed).is_ok()
    }

    /// Ends a claim without an entry.
    pub fn give_up(&self, Vacancy { group, tags }: Vacancy) {
        self.groups[group].store(tags, Release);
    }

    /// Ends a claim with an `entry`. The only writer needs no claim.
    #[inline(always)]
    pub fn add(&self, Vacancy { group, tags }: Vacancy, hash: u32, entry: [u32; WORDS]) {
        let place = first_empty(tags);
        let words = &self.entries[8 * group + place];
        (0..WORDS).for_each(|nth| words[nth].store(entry[nth], Relaxed));
        self.groups[group].store(tags | tag(hash) << (8 * place), Release);
    }

    /// Adds all the entries of `old`, and tells how many groups they fill. They keep nearly their order, so this goes
    /// through memory in one direction. Unless this thread `is_alone`, it claims all room in `old` for good.
    pub fn take_over(&self, old: &Self, is_alone: bool, hash_of: fn([u32; WORDS]) -> u32) -> usize {
        let mut full = 0;
        for group in 0..old.groups.len() {
            let mut tags = old.groups[group].load(Acquire);
            while !(is_alone || tags & TAKEN == TAKEN || old.claim(Vacancy { group, tags })) {
                std::thread::yield_now();
                tags = old.groups[group].load(Acquire);
            }
            for place in 0..first_empty(tags) {
                let entry = old.read(8 * group + place);
                let hash = hash_of(entry);
                if let Err(vacancy) = self.find(hash, |_| false) {
                    full += usize::from(vacancy.is_last());
                    self.add(vacancy, hash, entry);
                }
            }
        }
        full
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
