//! One instance's states and steps. A state goes in and out as JSON.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use selfstab::Error;

use crate::error::Result;
use crate::limits::Limits;
use crate::request::Request;

/// A machine, its rule, and the rule's label.
type Move = (usize, usize, Option<String>);

/// An algorithm with its parameters fixed, under one demon.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Instance {
    instance: selfstab::Instance,
    limits: Py<Limits>,
}

#[pymethods]
impl Instance {
    #[new]
    fn new(py: Python<'_>, request: &Request) -> Result<Self> {
        let instance = request.ask(py, selfstab::Instance::new)?;
        Ok(Self { instance, limits: request.limits.clone_ref(py) })
    }

    fn machines(&self) -> usize {
        self.instance.machines()
    }

    fn states(this: Py<Self>) -> States {
        States { states: Mutex::new(Box::new(this.get().instance.states())), of: this }
    }

    fn privileged(&self, state: &str) -> Result<Vec<usize>> {
        Ok(self.instance.privileged(&self.instance.parse_state(state)?)?)
    }

    fn is_legal(&self, py: Python<'_>, state: &str) -> Result<bool> {
        self.limits.get().watch(py, || self.instance.is_legal(&self.instance.parse_state(state)?))
    }

    fn successors(&self, state: &str) -> Result<Vec<(Vec<Move>, String)>> {
        let plain = |it: &selfstab::Move| (it.machine(), it.rule(), it.label().map(str::to_owned));
        let steps = self.instance.successors(&self.instance.parse_state(state)?)?.into_iter();
        steps
            .map(|it| {
                Ok((
                    it.moves().iter().map(plain).collect(),
                    self.instance.state_to_json(it.state())?,
                ))
            })
            .collect()
    }
}

type Tuples = Box<dyn Iterator<Item = std::result::Result<Vec<i64>, Error>> + Send>;

/// An iterator over the states of an instance.
#[pyclass(frozen, module = "selfstab._native")]
pub struct States {
    states: Mutex<Tuples>,
    of: Py<Instance>,
}

#[pymethods]
impl States {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self) -> Result<Option<String>> {
        let next = self.states.lock().unwrap_or_else(PoisonError::into_inner).next();
        Ok(next.map(|state| self.of.get().instance.state_to_json(&state?)).transpose()?)
    }
}
