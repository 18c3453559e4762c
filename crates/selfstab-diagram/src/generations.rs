//! A table that grows while other threads read it.
//!
//! It is copied into a new *generation*. The old one stays until the table is [tidied](Generations::tidy), and whoever
//! still reads that can only miss the latest entries.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use selfstab_base::{Budget, Limit, Reservation};

use crate::arena::TOO_LARGE;

#[repr(C)]
pub(crate) struct Generations<T> {
    latest: AtomicUsize,
    /// Each with the claim on its memory.
    all: [OnceLock<(T, Reservation)>; 24],
    budget: Budget,
}

impl<T> Generations<T> {
    /// It has none yet.
    pub fn new(budget: &Budget) -> Self {
        Self { latest: 0.into(), all: Default::default(), budget: budget.clone() }
    }

    #[inline(always)]
    pub fn latest(&self) -> Option<&T> {
        self.all[self.latest.load(Acquire)].get().map(|(table, _)| table)
    }

    /// Adds the generation that `make` gives, of so many `bytes`. No other thread may be adding one.
    pub fn add(&self, bytes: usize, make: impl FnOnce() -> Result<T, Limit>) -> Result<&T, Limit> {
        let next = self.latest.load(Relaxed) + usize::from(self.latest().is_some());
        let (place, memory) =
            (self.all.get(next).ok_or(TOO_LARGE)?, self.budget.reserve(bytes as u64)?);
        let table = make()?;
        let (table, _) = place.get_or_init(|| (table, memory));
        self.latest.store(next, Release);
        Ok(table)
    }

    /// Frees the old generations.
    pub fn tidy(&mut self) {
        let latest = std::mem::take(self.latest.get_mut());
        if latest > 0 {
            self.all.swap(0, latest);
            self.all[1..=latest].fill_with(OnceLock::new);
        }
    }
}
