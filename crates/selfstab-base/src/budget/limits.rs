//! What a caller allows a search, and how it watches and stops one.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub(crate) type Watcher = Arc<dyn Fn(&Progress<'_>) + Send + Sync>;

/// What one call may use. By default: the cores and memory open to this process, and any time.
#[derive(Clone, Default)]
#[must_use]
pub struct Limits {
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) memory: Option<u64>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) cancel: Cancel,
    pub(crate) watcher: Option<Watcher>,
}

impl Limits {
    /// The most threads that a search starts, however many it is allowed.
    pub const MAX_THREADS: usize = 1024;

    /// The default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses at most this many threads; 0 restores the default. Answers never depend on it.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = NonZeroUsize::new(threads.min(Self::MAX_THREADS));
        self
    }

    /// Holds at most about this many bytes.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Stops once the call has run this long.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Stops as soon as `cancel` is triggered.
    pub fn cancel_with(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Calls `watcher` as the work advances, often and from any thread.
    pub fn on_progress(mut self, watcher: impl Fn(&Progress<'_>) + Send + Sync + 'static) -> Self {
        self.watcher = Some(Arc::new(watcher));
        self
    }
}

impl fmt::Debug for Limits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Limits")
            .field("threads", &self.threads)
            .field("memory", &self.memory)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

/// A switch that stops searches from another thread. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A switch that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search that holds this switch.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the switch has been triggered.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far a call has come. The texts are for people, and may change between releases.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub(crate) subject: &'a str,
    pub(crate) phase: &'a str,
    pub(crate) done: u64,
    pub(crate) total: Option<u64>,
    pub(crate) is_waiting: bool,
}

impl Progress<'_> {
    /// What is being worked on, such as a cell of a table; empty if the call has only one part.
    pub fn subject(&self) -> &str {
        self.subject
    }

    /// The stage that the work on the [subject](Self::subject) has reached, in words.
    pub fn phase(&self) -> &str {
        self.phase
    }

    /// Units of this phase that are finished.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// Units in this phase, where that is known.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    /// Whether the call waits for another process, such as one that has locked its results file.
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }
}

/// The subject, if there is one, and the phase.
impl fmt::Display for Progress<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.subject.is_empty() { "" } else { ": " };
        write!(out, "{}{separator}{}", self.subject, self.phase)
    }
}
