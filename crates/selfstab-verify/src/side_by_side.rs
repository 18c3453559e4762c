//! Works on many cases at once.
//!
//! Each case may wait for the thread of its own diagrams. A thread of a pool would begin further cases meanwhile, and hold the
//! memory of them all, so these are plain threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use selfstab_base::Budget;

const NAME: &str = "side by side";

/// The result of `work` for each number below `count`, or its first error.
///
/// After an error no thread begins a further case. Those that are left then take turns, and so does the one that failed
/// if `is_limit` holds of its error: the others may have held the memory that it lacked.
pub fn side_by_side<T: Send + Sync, E: Send + Sync>(
    count: usize,
    budget: &Budget,
    work: impl Fn(usize) -> Result<T, E> + Sync,
    is_limit: impl Fn(&E) -> bool,
) -> Result<Vec<T>, E> {
    let (next, results) =
        (AtomicUsize::new(0), Vec::from_iter((0..count).map(|_| OnceLock::new())));
    let take_cases = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if results.get(index).is_none_or(|result| result.get_or_init(|| work(index)).is_err()) {
                return next.store(count, Ordering::Relaxed);
            }
        }
    };
    // Within other parallel work the cases take turns. A pool must not wait for threads that may need it.
    let is_nested =
        rayon::current_thread_index().is_some() || thread::current().name() == Some(NAME);
    let threads = budget.threads().min(count);
    thread::scope(|scope| {
        for _ in (0..threads).filter(|_| threads > 1 && !is_nested) {
            let builder =
                thread::Builder::new().name(NAME.to_owned()).stack_size(Budget::STACK_BYTES);
            // A thread that the system refuses leaves its cases to the others.
            _ = builder.spawn_scoped(scope, take_cases);
        }
    });
    let finished = results.into_iter().enumerate().map(|(index, result)| {
        let stands = |result: &Result<T, E>| !result.as_ref().is_err_and(&is_limit);
        result.into_inner().filter(stands).unwrap_or_else(|| work(index))
    });
    finished.collect()
}
