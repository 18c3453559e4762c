//! Runs a search while Python stays alive.
//!
//! A search has a thread of its own, and the calling thread, which waits without the interpreter's
//! lock, wakes to look for signals and to report. Work in very small pieces stays on the calling
//! thread instead, and looks for signals as it reports progress.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use selfstab::{Cancel, Error, parse_duration, parse_memory};

use crate::error::Result;

/// How often the waiting thread wakes.
const TICK: Duration = Duration::from_millis(50);

/// A search has as much stack as a main thread.
const STACK_BYTES: usize = 8 << 20;

/// What is being done, how many units of it are finished, and how many there are.
type Report = (String, u64, Option<u64>);

/// The limits of one call, and the function that watches it.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Limits {
    pub inner: selfstab::Limits,
    #[pyo3(get)]
    memory: Option<u64>,
    pub timeout: Option<Duration>,
    pub cancel: Cancel,
    latest: Arc<Mutex<Report>>,
    tick: Option<Py<PyAny>>,
}

#[pymethods]
impl Limits {
    #[new]
    fn new(
        threads: Option<usize>,
        memory: Option<&str>,
        timeout: Option<&str>,
        tick: Option<Py<PyAny>>,
    ) -> Result<Self> {
        let (cancel, latest) = (Cancel::new(), Arc::<Mutex<Report>>::default());
        let memory = memory.map(parse_memory).transpose()?;
        let timeout = timeout.map(parse_duration).transpose()?;
        let inner = selfstab::Limits::new().cancel_with(&cancel).threads(threads.unwrap_or(0));
        let inner = memory.into_iter().fold(inner, selfstab::Limits::memory);
        let mut inner = timeout.into_iter().fold(inner, selfstab::Limits::timeout);
        if tick.is_some() {
            let latest = Arc::clone(&latest);
            inner = inner.on_progress(move |progress| {
                if let Ok(mut latest) = latest.try_lock() {
                    *latest = (progress.to_string(), progress.done(), progress.total());
                }
            });
        }
        Ok(Self { inner, memory, timeout, cancel, latest, tick })
    }

    #[getter]
    fn seconds(&self) -> Option<f64> {
        self.timeout.map(|timeout| timeout.as_secs_f64())
    }
}

impl Limits {
    /// Runs `work`, which has to heed [`Self::inner`]. An exception from a signal handler or from
    /// the watching function stops it, and is raised once it has stopped.
    pub fn watch<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce() -> std::result::Result<T, Error> + Send,
    ) -> Result<T> {
        py.detach(|| {
            std::thread::scope(|scope| {
                let (running, ended) = mpsc::channel::<()>();
                let search = std::thread::Builder::new().stack_size(STACK_BYTES);
                let search = search.spawn_scoped(scope, move || {
                    let _running = running;
                    work()
                });
                let search = search.map_err(PyErr::from)?;
                while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                    // An interpreter that is shutting down can no longer be attached to.
                    let woken = Python::try_attach(|py| self.wake(py));
                    if !matches!(woken, Some(Ok(()))) {
                        self.cancel.cancel();
                        woken.transpose()?;
                    }
                }
                Ok(search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
            })
        })
    }

    /// The same limits, which nothing watches, with a switch of their own to cancel them.
    pub fn afresh(&self) -> Self {
        let cancel = Cancel::new();
        let inner = self.inner.clone().cancel_with(&cancel);
        Self { inner, cancel, latest: Arc::default(), tick: None, ..*self }
    }

    /// These limits for work on the calling thread, which an exception from a signal handler stops.
    pub fn heeding_signals(&self) -> (selfstab::Limits, Signals) {
        let (cancel, signals) = (self.cancel.clone(), Signals::default());
        let (raised, looked) = (Arc::clone(&signals.0), Mutex::new(Instant::now()));
        let look = move |_: &selfstab::Progress<'_>| {
            let Ok(mut looked) = looked.try_lock() else { return };
            if looked.elapsed() < TICK {
                return;
            }
            *looked = Instant::now();
            if let Some(Err(exception)) = Python::try_attach(|py| py.check_signals()) {
                *raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(exception);
                cancel.cancel();
            }
        };
        (self.inner.clone().on_progress(look), signals)
    }

    fn wake(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        let Some(tick) = &self.tick else { return Ok(()) };
        let latest = self.latest.lock().map(|latest| latest.clone()).unwrap_or_default();
        tick.call1(py, latest).map(drop)
    }
}

/// Holds the exception of a signal handler until the work that it stopped has returned.
#[derive(Default)]
pub struct Signals(Arc<Mutex<Option<PyErr>>>);

impl Signals {
    pub fn raise(&self) -> PyResult<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

/// The environment variable that certificates need under a `ulimit`, with its value.
#[pyfunction]
pub fn environment_for_ulimit() -> Option<(&'static str, String)> {
    selfstab::environment_for_ulimit()
}
