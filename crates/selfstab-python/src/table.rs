//! Tables, computed here or as jobs for an executor.

use std::path::PathBuf;

use pyo3::prelude::*;
use selfstab::{Demon, Fairness, Job, Sweep, parse_duration};

use crate::error::Result;
use crate::limits::Limits;
use crate::request::{Request, parse_all};

/// The settings of a table, read from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    measures: Vec<String>,
    fairnesses: Vec<String>,
    faults: Option<String>,
    byzantine: Option<String>,
    by: Vec<String>,
    title: Option<String>,
    log: bool,
    log_x: bool,
    guess: bool,
    pivot: Option<String>,
    columns: Vec<String>,
    demons: Vec<String>,
    least: Option<String>,
    conjecture: Option<String>,
    results: Option<PathBuf>,
    compute: bool,
    force: bool,
    shard: Option<(usize, usize)>,
    cell_timeout: Option<String>,
}

impl Settings {
    fn sweep(self) -> Result<Sweep> {
        let cell_timeout = self.cell_timeout.as_deref().map(parse_duration).transpose()?;
        let sweep = Sweep::new()
            .measures_named(&self.measures)?
            .fairnesses(parse_all::<Fairness>(&self.fairnesses)?)
            .by(self.by)
            .guess(self.guess)
            .columns(self.columns)
            .demons(parse_all::<Demon>(&self.demons)?)
            .force(self.force)
            .compute(self.compute);
        let sweep = self.pivot.into_iter().fold(sweep, Sweep::pivot);
        let sweep =
            self.title.into_iter().fold(sweep, Sweep::title).log(self.log).log_x(self.log_x);
        let sweep = self.faults.into_iter().fold(sweep, Sweep::faults);
        let sweep = self.byzantine.into_iter().fold(sweep, Sweep::byzantine);
        let sweep = self.least.into_iter().fold(sweep, Sweep::least);
        let sweep = self.conjecture.into_iter().fold(sweep, Sweep::conjecture);
        let sweep = self.results.into_iter().fold(sweep, Sweep::results);
        let sweep = self.shard.into_iter().fold(sweep, |it, (part, parts)| it.shard(part, parts));
        Ok(cell_timeout.into_iter().fold(sweep, Sweep::cell_timeout))
    }
}

/// A table under way.
#[pyclass(module = "selfstab._native")]
pub struct Plan {
    plan: selfstab::Plan,
    limits: Py<Limits>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python<'_>, request: &Request, settings: Settings) -> Result<Self> {
        let sweep = settings.sweep()?;
        let plan = request.ask(py, |algorithm, params, options| {
            selfstab::Plan::new(algorithm, params, &sweep, options)
        })?;
        Ok(Self { plan, limits: request.limits.clone_ref(py) })
    }

    fn warnings(&self) -> Vec<String> {
        self.plan.warnings().to_vec()
    }

    fn run(&mut self, py: Python<'_>) -> Result<()> {
        self.limits.get().watch(py, || self.plan.run())
    }

    fn check_directory(&self, py: Python<'_>, directory: PathBuf) -> Result<()> {
        self.limits.get().watch(py, || self.plan.check_directory(directory))
    }

    fn certify(&self, py: Python<'_>, directory: PathBuf) -> Result<usize> {
        self.limits.get().watch(py, || self.plan.certify(directory))
    }

    /// The pending jobs, or only those that have run out of memory.
    fn jobs(&self, py: Python<'_>, only_starved: bool) -> Result<Vec<String>> {
        self.limits.get().watch(py, || {
            let is_wanted = |job: &&Job| !only_starved || job.lacked_memory();
            Ok(self.plan.jobs()?.iter().filter(is_wanted).map(Job::to_json).collect())
        })
    }

    fn accept(&mut self, py: Python<'_>, reply: &str) -> Result<()> {
        self.limits.get().watch(py, || self.plan.accept(reply))
    }

    /// The job that goes on where the dead workers of `job` left off, if they got anywhere.
    fn resume(&mut self, py: Python<'_>, job: &str) -> Result<Option<String>> {
        let resume = || Ok(self.plan.resume(&Job::from_json(job)?)?.map(|job| job.to_json()));
        self.limits.get().watch(py, resume)
    }

    fn table(&self, py: Python<'_>) -> String {
        py.detach(|| self.plan.table().to_json())
    }
}

/// Computes a job as one of `sharers` that divide `limits`, and returns the reply.
#[pyfunction]
pub fn run_job(py: Python<'_>, job: &str, limits: &Limits, sharers: usize) -> Result<String> {
    limits.watch(py, || Job::from_json(job)?.run(&limits.inner, sharers))
}
