//! What one thread keeps to itself while it works on a forest.

use std::cell::Cell;
use std::ops::Range;

/// How many kinds of recursion are [gauged](crate::Worker::gauge) apart.
const RECURSIONS: usize = 4;

/// No two desks share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Desk {
    /// The places in the arena that are this thread's to fill.
    pub room: Cell<Range<usize>>,
    /// How many nodes it has asked for.
    pub asked: Cell<u64>,
    /// How many it has had to make, since it last looked at the limits.
    pub made: Cell<usize>,
    /// The work that it has yet to enter in the current account.
    pub unentered: Cell<u64>,
    /// A clock, which ticks for each edge.
    pub ticks: Cell<u64>,
    /// For each level and kind of recursion, how many ticks its latest calls took.
    pub usual_ticks: Box<[[Cell<u64>; RECURSIONS]]>,
    /// About how many levels of recursion lie on its stack, beneath the job of a fork. It is 0 outside any.
    pub depth: Cell<usize>,
}

impl Desk {
    /// For a thread that gauges so many `levels`.
    pub fn new(levels: usize) -> Self {
        Self { usual_ticks: vec![Default::default(); levels].into(), ..Self::default() }
    }
}
