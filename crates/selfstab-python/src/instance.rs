//! One instance's states and steps. A state goes in and out as JSON.
//!
//! Most states and steps come far quicker than a thread would start, so they are sought on the calling
//! one, without the interpreter's lock. Long lists are handed over an item at a time.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use selfstab::{Error, Limit};

use crate::error::Result;
use crate::limits::{Limits, Signals};
use crate::request::Request;

/// A machine, its rule, and the rule's label.
type Move = (usize, usize, Option<String>);

/// An algorithm with its parameters fixed, under one demon.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Instance {
    instance: Arc<selfstab::Instance>,
    limits: Py<Limits>,
    signals: Signals,
}

#[pymethods]
impl Instance {
    #[new]
    fn new(py: Python<'_>, request: &Request) -> Result<Self> {
        let (limits, signals) = request.limits.get().heeding_signals();
        let instance = request.ask(py, |algorithm, params, options| {
            selfstab::Instance::new(algorithm, params, &options.clone().limits(limits))
        })?;
        Ok(Self { instance: instance.into(), limits: request.limits.clone_ref(py), signals })
    }

    fn is_cancelled(&self) -> bool {
        self.limits.get().cancel.is_cancelled()
    }

    fn machines(&self) -> usize {
        self.instance.machines()
    }

    fn privileged(&self, state: &str) -> Result<Vec<usize>> {
        Ok(self.instance.privileged(&self.instance.parse_state(state)?)?)
    }

    fn is_legal(&self, py: Python<'_>, state: &str) -> Result<bool> {
        self.limits.get().watch(py, || self.instance.is_legal(&self.instance.parse_state(state)?))
    }

    fn successors(&self, py: Python<'_>, state: &str) -> Result<Steps> {
        let (started, limits) = (Instant::now(), self.limits.get());
        let steps = py.detach(|| self.instance.successors(&self.instance.parse_state(state)?));
        self.signals.raise()?;
        let steps = steps?.into_iter();
        Ok(Steps { steps, of: Arc::clone(&self.instance), started, timeout: limits.timeout })
    }
}

/// An iterator over the steps from a state. Reading them counts against the timeout.
#[pyclass(module = "selfstab._native")]
pub struct Steps {
    steps: std::vec::IntoIter<selfstab::Step>,
    of: Arc<selfstab::Instance>,
    started: Instant,
    timeout: Option<Duration>,
}

#[pymethods]
impl Steps {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&mut self) -> Result<Option<(Vec<Move>, String)>> {
        let Some(step) = self.steps.next() else { return Ok(None) };
        if self.timeout.is_some_and(|timeout| self.started.elapsed() > timeout) {
            return Err(Error::from(Limit::Timeout).into());
        }
        let plain =
            |own: &selfstab::Move| (own.machine(), own.rule(), own.label().map(str::to_owned));
        Ok(Some((step.moves().iter().map(plain).collect(), self.of.state_to_json(step.state())?)))
    }
}

type Tuples = Box<dyn Iterator<Item = std::result::Result<Vec<i64>, Error>> + Send>;

/// An iterator over the states of an instance.
#[pyclass(frozen, module = "selfstab._native")]
pub struct States {
    states: Mutex<Tuples>,
    of: Instance,
}

#[pymethods]
impl States {
    #[new]
    fn new(py: Python<'_>, request: &Request) -> Result<Self> {
        let of = Instance::new(py, request)?;
        Ok(Self { states: Mutex::new(Box::new(of.instance.states())), of })
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> Result<Option<String>> {
        let next = py.detach(|| self.states.lock().unwrap_or_else(PoisonError::into_inner).next());
        self.of.signals.raise()?;
        Ok(next.map(|state| self.of.instance.state_to_json(&state?)).transpose()?)
    }
}
