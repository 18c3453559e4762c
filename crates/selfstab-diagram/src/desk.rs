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
    /// How many results it has worked out, only to find that another thread just had.
    pub repeats: Cell<u64>,
    /// One for each level and kind of recursion.
    pub records: Box<[[Record; RECURSIONS]]>,
    /// About how many levels of recursion lie on its stack, beneath the job of a fork. It is 0 outside any.
    pub depth: Cell<usize>,
}

/// What a thread has learnt of some calls, in ticks.
#[derive(Clone, Default)]
pub(crate) struct Record {
    /// How long the latest took.
    pub usual: Cell<u64>,
    /// What their forks have lately saved, less what they cost.
    pub balance: Cell<i64>,
}

impl Desk {
    /// For a thread that gauges so many `levels`.
    pub fn new(levels: usize) -> Self {
        Self { records: vec![Default::default(); levels].into(), ..Self::default() }
    }
}
