//! Shares work among threads. It is cut up in a way that does not depend on their number, and so neither do the results.

use std::ops::Range;

use rayon::prelude::*;
use selfstab_base::{Budget, Limit};

use crate::Thresholds;

/// How many parts make a batch, whose results are all held at once.
const BATCH: usize = 512;

#[derive(Clone)]
pub(crate) struct Crew {
    pub budget: Budget,
    /// How many nodes make one part.
    grain: usize,
    is_parallel: bool,
}

impl Crew {
    pub fn new(budget: &Budget, thresholds: &Thresholds) -> Self {
        let grain = thresholds.tuples_a_thread.min(512);
        Self { budget: budget.clone(), grain, is_parallel: budget.threads() > 1 }
    }

    /// For work that is light on each node.
    pub fn coarser(&self) -> Self {
        Self { grain: self.grain * self.grain.div_ceil(32), ..self.clone() }
    }

    /// For work that is heavy on each node.
    pub fn finer(&self) -> Self {
        Self { grain: self.grain.div_ceil(16), ..self.clone() }
    }

    /// Whether so many light items are worth waking the threads.
    pub fn is_many(&self, items: usize) -> bool {
        items > self.grain * self.grain.div_ceil(64)
    }

    /// For work that has so many light items in all.
    pub fn for_items(&self, items: usize) -> Self {
        Self { is_parallel: self.is_parallel && self.is_many(items), ..self.clone() }
    }

    /// The result of `work` for each number below `count`, or else the first error.
    pub fn each<T: Send, E: From<Limit> + Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        if !self.is_parallel || count < 2 {
            return (0..count).map(work).collect();
        }
        self.each_in_parallel(count, &work)
    }

    fn each_in_parallel<T: Send, E: From<Limit> + Send>(
        &self,
        count: usize,
        work: &(dyn Fn(usize) -> Result<T, E> + Sync),
    ) -> Result<Vec<T>, E> {
        let results: Vec<_> = self
            .budget
            .install(|| Ok((0..count).into_par_iter().with_max_len(1).map(work).collect()))?;
        results.into_iter().collect()
    }

    /// The same for each part of `range`.
    pub fn parts<T: Send, E: From<Limit> + Send>(
        &self,
        range: Range<usize>,
        work: impl Fn(Range<usize>) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        self.each(range.len().div_ceil(self.grain), |part| {
            let first = range.start + part * self.grain;
            work(first..range.end.min(first + self.grain))
        })
    }

    pub fn batches(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let (size, end) = (self.grain * self.grain.min(BATCH), range.end);
        range.step_by(size).map(move |first| first..end.min(first + size))
    }
}
