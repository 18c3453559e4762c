//! Algorithms, and the questions about one of them.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfstab::{
    Ask, Error, ExportFormat, Format, MinK, Named, Options, Params, Scenario, TimeUnit,
};

use crate::error::Result;
use crate::limits::Limits;

/// A parsed algorithm.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Algorithm(selfstab::Algorithm);

#[pymethods]
impl Algorithm {
    #[staticmethod]
    fn load(name_or_path: PathBuf) -> Result<Self> {
        Ok(Self(selfstab::Algorithm::load(name_or_path)?))
    }

    #[staticmethod]
    fn from_file(path: PathBuf) -> Result<Self> {
        Ok(Self(selfstab::Algorithm::from_file(path)?))
    }

    #[staticmethod]
    fn from_source(name: &str, source: &str) -> Result<Self> {
        Ok(Self(selfstab::Algorithm::from_source(name, source)?))
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn source(&self) -> &str {
        self.0.source()
    }

    fn is_builtin(&self) -> bool {
        self.0.is_builtin()
    }

    fn parameters(&self) -> Vec<&str> {
        self.0.parameters().collect()
    }
}

/// One graph or many.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Graphs(selfstab::Graphs);

#[pymethods]
impl Graphs {
    #[staticmethod]
    fn load(text: &str) -> Result<Self> {
        Ok(Self(selfstab::Graphs::load(text)?))
    }

    #[staticmethod]
    fn from_file(path: PathBuf) -> Result<Self> {
        Ok(Self(selfstab::Graphs::from_file(path)?))
    }

    #[staticmethod]
    fn from_edges(name: &str, nodes: Vec<String>, edges: Vec<(usize, usize)>) -> Result<Self> {
        Ok(Self(selfstab::Graphs::from_edges(name, &nodes, &edges)?.unnumbered()))
    }

    #[staticmethod]
    fn together(name: &str, graphs: Vec<Py<Self>>) -> Result<Self> {
        Ok(Self(selfstab::Graphs::list(name, graphs.iter().map(|graph| graph.get().0.clone()))?))
    }

    fn rooted_at(&self, root: &str) -> Result<Self> {
        Ok(Self(self.0.clone().rooted_at(root)?))
    }

    fn numbering(&self, numbering: &str) -> Result<Self> {
        Ok(Self(self.0.clone().numbering(selfstab::Numbering::parse(numbering)?)))
    }
}

/// An algorithm, its parameters, and the options of one call.
#[pyclass(frozen, module = "selfstab._native")]
pub struct Request {
    pub algorithm: selfstab::Algorithm,
    pub params: Params,
    pub options: Options,
    pub limits: Py<Limits>,
}

#[pymethods]
impl Request {
    #[new]
    fn new(
        algorithm: &Algorithm,
        params: Vec<(String, String)>,
        graphs: Vec<Py<Graphs>>,
        options: &str,
        limits: Py<Limits>,
    ) -> Result<Self> {
        let options = Options::from_json(options)?.limits(limits.get().inner.clone());
        let params =
            params.into_iter().fold(Params::new(), |all, (name, text)| all.set(&name, text));
        let params = graphs.iter().map(|graph| graph.get().0.clone()).fold(params, Params::graph);
        Ok(Self { algorithm: algorithm.0.clone(), params, options, limits })
    }

    /// The same request, which is cancelled apart from this one.
    fn afresh(&self, py: Python<'_>) -> PyResult<Self> {
        let limits = self.limits.get().afresh();
        let options = self.options.clone().limits(limits.inner.clone());
        let (algorithm, params) = (self.algorithm.clone(), self.params.clone());
        Ok(Self { algorithm, params, options, limits: Py::new(py, limits)? })
    }

    /// The document of the answer to the `command` of this name. `min-k` takes one of `names`, and `time` any.
    #[pyo3(signature = (command, *names))]
    fn answer(&self, py: Python<'_>, command: &str, names: Vec<String>) -> Result<String> {
        let ask = match (command, &names[..]) {
            ("check", []) => Ask::Verdict,
            ("prove", []) => Ask::EveryN,
            ("witness", []) => Ask::Witness,
            ("min-k", [parameter]) => Ask::Least(parameter.clone()),
            ("time", []) => Ask::Times(self.options.usual_units(&self.algorithm).into()),
            ("time", units) => Ask::Times(parse_all::<TimeUnit>(units)?),
            _ => return Err(PyValueError::new_err("there is no such question").into()),
        };
        self.ask(py, |algorithm, params, options| {
            Ok(selfstab::ask(algorithm, params, ask, options)?.render(Format::Json))
        })
    }

    fn synthesize(&self, py: Python<'_>, prove: bool) -> Result<String> {
        self.ask(py, |algorithm, params, options| {
            Ok(selfstab::synthesize(algorithm, params, &options.clone().prove(prove))?.to_json())
        })
    }

    fn certify_minimum(&self, py: Python<'_>, document: &str) -> Result<String> {
        self.ask(py, |algorithm, params, options| {
            MinK::from_json(document)?.certificate(algorithm, params, options)
        })
    }

    fn export(&self, py: Python<'_>, to: &str) -> Result<String> {
        self.ask(py, |algorithm, params, options| {
            selfstab::export(algorithm, params, ExportFormat::parse(to)?, options)
        })
    }

    fn simulate(
        &self,
        py: Python<'_>,
        start: Option<&str>,
        schedule: Option<&str>,
        faults: Vec<String>,
        steps: Option<usize>,
        seed: u64,
    ) -> Result<String> {
        let scenario = start.into_iter().fold(Scenario::new().seed(seed), Scenario::start);
        let scenario = schedule.into_iter().fold(scenario, Scenario::schedule);
        let scenario = faults.into_iter().fold(scenario, Scenario::fault);
        let scenario = steps.into_iter().fold(scenario, Scenario::steps);
        self.ask(py, |algorithm, params, options| {
            Ok(selfstab::simulate(algorithm, params, &scenario, options)?.to_json())
        })
    }
}

impl Request {
    /// Puts a question to the library, under this request's limits.
    pub fn ask<T: Send>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&selfstab::Algorithm, &Params, &Options) -> std::result::Result<T, Error>
        + Send,
    ) -> Result<T> {
        self.limits.get().watch(py, || question(&self.algorithm, &self.params, &self.options))
    }
}

/// The settings with these names.
pub fn parse_all<T: Named>(names: &[String]) -> std::result::Result<Vec<T>, Error> {
    names.iter().map(|name| T::parse(name)).collect()
}
