//! The sizes at which the engines change their ways. They affect the cost of a search and where it gives up, and no
//! verdict or time that it gives.

use selfstab_base::Work;
use selfstab_state::encoding::Grain;

/// They are data, so that tests can also take the ways of a large instance on a small one.
#[derive(Debug, PartialEq, Eq)]
pub struct Thresholds {
    /// Fewer starts than this are always followed.
    pub(crate) many_starts: u32,
    /// A box near the legal states is worth a search while it has at most one in so many of all values.
    pub(crate) box_share: usize,
    /// The most views of one machine that are tried, to test a shift.
    pub(crate) most_views: u64,
    /// The most values of a machine that are divided into classes together.
    pub(crate) block_values: usize,
    /// How wide the levels of the encoding get.
    pub(crate) grain: Grain,
    /// The most words in one slab of a bit set.
    pub(crate) slab_words: usize,
    /// The fewest tuples that are worth a thread.
    pub(crate) tuples_a_thread: usize,
    /// The fewest edges of a diagram that are worth a thread.
    pub(crate) edges_a_thread: u64,
    /// With more results than this remembered, a pass over diagrams ends with a collection.
    pub(crate) max_cached: usize,
    /// Where time is nearly a sum of local terms, heights take work that is about cubic in the number of
    /// machines. Elsewhere they take far more than a set for each time, so they get only so many edges a cube.
    pub(crate) heights_effort: usize,
    /// The work that a first turn along the steps is expected to take, in a race with the search against them.
    pub(crate) race_entry: u64,
    /// The counted work of the search for a run that attains a bound on the rounds, for each machine.
    pub(crate) witness_effort: u64,
    /// The work for which unbounded variables are followed, once they have gone far beyond their starts.
    pub(crate) patience: u64,
}

impl Thresholds {
    /// Those that users get.
    pub const USUAL: &Self = &Self {
        many_starts: 1 << 16,
        box_share: 3,
        most_views: 1 << 12,
        block_values: 1 << 10,
        grain: Grain { level: 32, variable: 64 },
        slab_words: 1 << 15,
        tuples_a_thread: 1 << 14,
        edges_a_thread: 1 << 13,
        max_cached: 1 << 21,
        heights_effort: 400,
        race_entry: 1 << 12,
        witness_effort: 4_000_000,
        patience: Work::SECOND,
    };

    /// Those under which a small protocol spans many slabs and threads, and its diagrams are often collected.
    #[cfg(test)]
    pub(crate) const TINY: &Self = &Self {
        many_starts: 40,
        box_share: 1,
        most_views: 4,
        block_values: 6,
        grain: Grain { level: 2, variable: 4 },
        slab_words: 24,
        tuples_a_thread: 5,
        edges_a_thread: 1 << 8,
        max_cached: 200,
        heights_effort: 1 << 12,
        race_entry: 1,
        witness_effort: 20_000,
        patience: Work::SECOND / 512,
    };
}
