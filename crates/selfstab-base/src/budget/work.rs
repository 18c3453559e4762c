//! Work that is counted and not timed, so that a search which is cut short by it ends at the same
//! place on every computer and with any number of threads.

use std::sync::atomic::AtomicU64;

/// The price of each kind of work. A unit takes about a nanosecond on one core of today.
pub struct Work;

impl Work {
    /// The work that takes about a second.
    pub const SECOND: u64 = 1_000_000_000;
    /// Setting up one instance, however small.
    pub const INSTANCE: u64 = 50_000;
    /// Unrolling one term of the rules.
    pub const TERM: u64 = 200;
    /// Evaluating a term on a block of states at once.
    pub const TERM_ON_A_BLOCK: u64 = 300;
    /// Tabulating what a machine does in one view, or visiting one listed state.
    pub const STATE: u64 = 300;
    /// Evaluating one gate of a circuit, in a single state.
    pub const GATE: u64 = 16;
    /// Making one node of a diagram, apart from its edges.
    pub const NODE: u64 = 100;
    /// Making one edge of a diagram.
    pub const EDGE: u64 = 20;
    /// Passing the moves of one machine over one byte of a bit set.
    pub const BYTE: u64 = 2;
    /// Weighing one stride in one stretch, for the bound by walks.
    pub const STRIDE: u64 = 20;
}

/// The work that has been done, and the most that may be.
pub(crate) struct Meter {
    pub spent: AtomicU64,
    pub allowance: u64,
}
