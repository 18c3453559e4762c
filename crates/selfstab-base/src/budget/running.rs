//! The limits of a call that is under way.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::budget::limits::Watcher;
use crate::budget::system::Room;
use crate::budget::work::Meter;
use crate::budget::{Cancel, Limit, Limits, Progress};

/// What rules and results may take beyond the memory limit, and printing beyond the deadline. So
/// even a search that could not start has a result to show.
const SPARE_BYTES: u64 = 12 << 20;
const SPARE_TIME: Duration = Duration::from_millis(300);

/// About what one value of a result costs, by the time that it is written in any format.
const BYTES_PER_VALUE: u64 = 40;
const NANOSECONDS_PER_VALUE: u64 = 100;

/// Running limits. Clones share one deadline, one memory account and one thread pool.
#[derive(Clone)]
pub struct Budget {
    shared: Arc<Shared>,
    deadline: Option<Instant>,
    subject: Arc<str>,
    is_quiet: bool,
    is_overtime: bool,
    meter: Option<Arc<Meter>>,
}

struct Shared {
    threads: usize,
    pool: OnceLock<Option<rayon::ThreadPool>>,
    memory: u64,
    held: AtomicU64,
    cancel: Cancel,
    watcher: Option<Watcher>,
}

impl Budget {
    /// A thread that searches has as much stack as a main thread.
    pub const STACK_BYTES: usize = super::system::STACK as usize;

    /// Starts the clock on `limits`, and narrows them to what the system allows.
    pub fn start(limits: &Limits) -> Self {
        let threads = limits.threads.or_else(|| std::thread::available_parallelism().ok());
        let room = Room::now();
        let shared = Shared {
            threads: threads.map_or(1, usize::from).min(room.threads),
            pool: OnceLock::new(),
            memory: limits.memory.map_or(room.memory, |asked| asked.min(room.memory)),
            held: AtomicU64::new(0),
            cancel: limits.cancel.clone(),
            watcher: limits.watcher.clone(),
        };
        let deadline = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self {
            shared: Arc::new(shared),
            deadline,
            subject: "".into(),
            is_quiet: false,
            is_overtime: false,
            meter: None,
        }
    }

    /// A copy of this budget that also stops once `timeout` has passed from now.
    #[must_use]
    pub fn within(&self, timeout: Duration) -> Self {
        let deadline = [self.deadline, Instant::now().checked_add(timeout)];
        Self { deadline: deadline.into_iter().flatten().min(), ..self.clone() }
    }

    /// A copy of this budget that also stops at the deadline of `other`.
    #[must_use]
    pub fn until(&self, other: &Self) -> Self {
        Self { deadline: self.deadline.into_iter().chain(other.deadline).min(), ..self.clone() }
    }

    /// A copy of this budget for showing what a search had found when it stopped. Whatever stopped
    /// that, the copy goes on: for so much `time` from now, or else until the work is done.
    #[must_use]
    pub fn overtime(&self, time: Option<Duration>) -> Self {
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        Self { deadline, is_overtime: true, meter: None, ..self.clone() }
    }

    /// A copy of this budget whose progress reports also name `subject`.
    #[must_use]
    pub fn about(&self, subject: &str) -> Self {
        let subject = format!("{} {subject}", self.subject);
        Self { subject: subject.trim_start().into(), ..self.clone() }
    }

    /// A copy of this budget that reports no progress.
    #[must_use]
    pub fn quiet(&self) -> Self {
        Self { is_quiet: true, ..self.clone() }
    }

    /// A copy of this budget that counts its [work](crate::Work) from zero. Past `allowance` it
    /// stops as it does at a deadline.
    #[must_use]
    pub fn metered(&self, allowance: u64) -> Self {
        Self { meter: Some(Arc::new(Meter { spent: 0.into(), allowance })), ..self.clone() }
    }

    /// Whether it is [metered](Self::metered).
    pub fn is_metered(&self) -> bool {
        self.meter.is_some()
    }

    /// Counts `work`, which must not depend on the threads.
    pub fn count(&self, work: u64) {
        if let Some(Meter { spent, .. }) = self.meter.as_deref() {
            _ = spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |spent| {
                Some(spent.saturating_add(work))
            });
        }
    }

    /// [Counts](Self::count) `work`, then [polls](Self::poll).
    pub fn spend(&self, work: u64) -> Result<(), Limit> {
        self.count(work);
        self.poll()
    }

    /// The work that has been counted since it was [metered](Self::metered).
    pub fn spent(&self) -> u64 {
        self.meter.as_ref().map_or(0, |meter| meter.spent.load(Ordering::Relaxed))
    }

    /// The total work that a [metered](Self::metered) budget allows. Any other allows `u64::MAX`.
    pub fn allowance(&self) -> u64 {
        self.meter.as_ref().map_or(u64::MAX, |meter| meter.allowance)
    }

    /// Fails once the search has to stop. It reads the clock, so keep it out of innermost loops.
    pub fn poll(&self) -> Result<(), Limit> {
        if self.shared.cancel.is_cancelled() && !self.is_overtime {
            Err(Limit::Interrupted)
        } else if self.spent() > self.allowance()
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Limit::Timeout)
        } else {
            Ok(())
        }
    }

    /// Reports progress, then [polls](Self::poll).
    pub fn progress(&self, phase: &str, done: u64, total: Option<u64>) -> Result<(), Limit> {
        self.report(Progress { subject: &self.subject, phase, done, total, is_waiting: false })
    }

    /// Reports a wait for some other process, then [polls](Self::poll).
    pub fn waiting(&self, phase: &str) -> Result<(), Limit> {
        self.report(Progress { subject: "", phase, done: 0, total: None, is_waiting: true })
    }

    fn report(&self, progress: Progress<'_>) -> Result<(), Limit> {
        self.shared
            .watcher
            .iter()
            .filter(|_| !self.is_quiet)
            .for_each(|watcher| watcher(&progress));
        self.poll()
    }

    /// Whether it has a time limit.
    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    /// How long it has until then.
    pub fn time_left(&self) -> Option<Duration> {
        Some(self.deadline?.saturating_duration_since(Instant::now()))
    }

    /// How many threads the search may use.
    pub fn threads(&self) -> usize {
        self.shared.threads
    }

    /// Runs `work` so that its rayon calls use this budget's threads, which start on first use.
    pub fn install<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Limit> + Send,
    ) -> Result<T, Limit> {
        let build = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(self.threads())
                .stack_size(Self::STACK_BYTES)
                .build()
                .ok()
        };
        match self.shared.pool.get_or_init(build) {
            Some(pool) => pool.install(work),
            None => Err(Limit::Size("the system refused to start that many threads")),
        }
    }

    /// Bytes that can still be reserved.
    pub fn free_memory(&self) -> u64 {
        self.shared.memory.saturating_sub(self.shared.held.load(Ordering::Relaxed))
    }

    /// Claims memory before it is allocated, until the reservation is dropped.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation, Limit> {
        let mut reservation = Reservation { shared: Arc::clone(&self.shared), bytes: 0 };
        reservation.resize(bytes)?;
        Ok(reservation)
    }

    /// As [`reserve`](Self::reserve), for what is no part of a search: a little of that is free.
    pub fn reserve_aside(&self, bytes: u64) -> Result<Reservation, Limit> {
        self.reserve(bytes.saturating_sub(SPARE_BYTES))
    }

    /// The bytes that a result with so many values takes of the limit.
    pub fn bytes_of_result(values: u64) -> u64 {
        values.saturating_mul(BYTES_PER_VALUE).saturating_sub(SPARE_BYTES)
    }

    /// Succeeds if a result with so many values can be built and printed within the limits.
    pub fn afford_result(&self, values: u64) -> Result<(), Limit> {
        drop(self.reserve(Self::bytes_of_result(values))?);
        let early = self.ending_before_result(values);
        if early.deadline != self.deadline { early.poll() } else { Ok(()) }
    }

    /// A copy of this budget that stops early enough to print a result of this many `values`.
    #[must_use]
    pub fn ending_before_result(&self, values: u64) -> Self {
        self.sooner_by(
            Duration::from_nanos(values.saturating_mul(NANOSECONDS_PER_VALUE))
                .saturating_sub(SPARE_TIME),
        )
    }

    /// A copy of this budget whose deadline, if it has one, is earlier by `time`.
    #[must_use]
    pub fn sooner_by(&self, time: Duration) -> Self {
        let deadline = self.deadline.map(|it| it.checked_sub(time).unwrap_or_else(Instant::now));
        Self { deadline, ..self.clone() }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::start(&Limits::new())
    }
}

/// A claim on part of a budget's memory.
#[must_use]
pub struct Reservation {
    shared: Arc<Shared>,
    bytes: u64,
}

impl Reservation {
    /// Changes the claim to `bytes`, or leaves it as it was if they are not to be had.
    pub fn resize(&mut self, bytes: u64) -> Result<(), Limit> {
        let allowed = self.shared.memory;
        let after = |held: u64| (held - self.bytes).saturating_add(bytes);
        self.shared
            .held
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |held| {
                Some(after(held)).filter(|&needed| needed <= allowed)
            })
            .map_err(|held| Limit::Memory { needed: after(held), allowed })?;
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shared.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_share_one_account() {
        let budget = Budget::start(&Limits::new().memory(100));
        let mut first = budget.reserve(60).unwrap();
        let refused = budget.about("a part").reserve(50).err();
        assert_eq!(refused, Some(Limit::Memory { needed: 110, allowed: 100 }));
        first.resize(10).unwrap();
        assert_eq!(budget.free_memory(), 90);
        drop(first);
        assert_eq!(budget.free_memory(), 100);
    }

    #[test]
    fn a_part_times_out_alone_and_is_cancelled_with_the_whole() {
        let cancel = Cancel::new();
        let whole = Budget::start(&Limits::new().cancel_with(&cancel));
        let part = whole.within(Duration::ZERO);
        assert_eq!((whole.poll(), part.poll()), (Ok(()), Err(Limit::Timeout)));
        cancel.cancel();
        assert_eq!(part.poll(), Err(Limit::Interrupted));
    }
}
