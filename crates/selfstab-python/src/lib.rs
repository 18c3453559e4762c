//! The native part of the `selfstab` Python package: the public Rust API, with settings as text
//! and results as their JSON documents. Everything that users see is in `python/selfstab`, and
//! `_native.pyi` there has to follow every change of a signature here.

mod documents;
mod error;
mod instance;
mod limits;
mod request;
mod table;
mod tokens;

use pyo3::prelude::*;

#[pymodule(name = "_native", module = "selfstab")]
mod native {
    #[pymodule_export]
    use crate::documents::{certificate, draw_table, render, trace, verify, verify_file};
    #[pymodule_export]
    use crate::instance::{Instance, States};
    #[pymodule_export]
    use crate::limits::{Limits, environment_for_ulimit};
    #[pymodule_export]
    use crate::request::{Algorithm, Graphs, Request};
    #[pymodule_export]
    use crate::table::{Plan, run_job};
    #[pymodule_export]
    use crate::tokens::{Problem, System, shared_memory, taxpayer};

    #[pymodule_export]
    const VERSION: &str = selfstab::VERSION;
}
