//! A cell as a parcel that any computer with selfstab can compute.
//!
//! Invariant: a reply is accepted only under the key that the worker made for itself from the
//! job, so a worker whose built-in algorithm differs cannot answer for this one.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::Duration;

use crate::query::{Algorithm, Family, GraphsRecord, Odds, Params, Settings};
use selfstab_base::{Budget, Error, Fail, Limit, Limits};
use selfstab_engine::Engine;
use selfstab_report::json::{self, Json};
use selfstab_state::{Demon, Fairness, Notion, Stabilization, TimeUnit};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::cell::{Cell, Known};
use super::plan::{News, Plan};
use super::{Measure, Row};
use crate::sweep::min_k::Settled;
use crate::sweep::results::{ResultsFile, Revisions};

/// One cell of a [`Plan`], with everything that is needed to compute it elsewhere. Its JSON and
/// its reply are for sending between processes of one release, and not for keeping.
///
/// ```
/// use selfstab::{Algorithm, Job, Limits, Options, Params, Plan, Sweep};
///
/// let (alg3, params) = (Algorithm::builtin("alg3")?, Params::new().n(3..=5).l(2));
/// let mut plan = Plan::new(&alg3, &params, &Sweep::new(), &Options::new())?;
/// for job in plan.jobs()? {
///     let received = Job::from_json(&job.to_json())?;
///     plan.accept(&received.run(&Limits::new(), 1)?)?;
/// }
/// assert!(plan.table().is_complete());
/// # Ok::<(), selfstab::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Job(JobRecord);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct JobRecord {
    index: usize,
    algorithm: String,
    /// The text of an algorithm that is not built in.
    source: Option<String>,
    params: Vec<(String, String)>,
    graphs: Option<GraphsRecord>,
    measure: Json<Measure>,
    units: Vec<Json<TimeUnit>>,
    every: bool,
    open: Option<String>,
    demon: Json<Demon>,
    fairness: Json<Fairness>,
    stabilization: Json<Stabilization>,
    faults: Option<usize>,
    odds: Odds,
    engine: Json<Engine>,
    symmetry: bool,
    timeout: Option<Duration>,
    known: Known,
    results: Option<PathBuf>,
    lacked_memory: bool,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    index: usize,
    key: String,
    values: Vec<(i64, Settled, Revisions)>,
    /// Whether the worker has appended all the values to the results file.
    saved: bool,
    row: Box<RawValue>,
    by: Revisions,
}

impl Plan {
    /// A job for each cell that is not finished, the largest first. It makes sure that the results
    /// file can be written.
    pub fn jobs(&self) -> Result<Vec<Job>, Error> {
        self.prepare()?;
        let budget = self.settings.budget();
        let mut sized = Vec::new();
        for index in self.pending() {
            budget.poll()?;
            let cell = &self.cells[index];
            let memory = cell.estimate(&budget).ok().flatten().and_then(|it| it.explicit_memory);
            // Without an estimate the parameters decide, n being the first that is declared.
            sized.push((memory, &cell.question.params, index));
        }
        sized.sort_by_key(|&size| Reverse(size));
        Ok(sized.into_iter().map(|(.., index)| self.job(index)).collect())
    }

    /// Takes in what [`Job::run`] returned for one of this plan's jobs, and keeps it in the results
    /// file. Replies may come in any order, and more than once.
    pub fn accept(&mut self, reply: &str) -> Result<(), Error> {
        let Reply { index, key, values, saved, row, by } =
            serde_json::from_str(reply).map_err(json::malformed)?;
        if self.cells.get(index).is_none_or(|cell| cell.key != key) {
            return Err(Error::input("the reply is to another table, or from another release"));
        }
        let row = Box::new(Row::from_raw(self.sweep.measure, &row)?);
        // The worker's file may only share its name with ours. That matters little once the cell
        // is finished, so its values are not written twice.
        if saved && row.limit().is_none() {
            self.states[index].known.decided.extend(values.iter().map(|it| (it.0, it.1)));
        }
        let values = values.into_iter().map(|it| News::Value(index, it.0, it.1, it.2));
        self.learn(values.chain([News::Row(index, row, by)]), &self.budget())?;
        self.refuse_if_all_skipped()
    }

    /// Takes note that the workers which took `job` have died. If they have left new values in the
    /// results file, it returns the job that goes on from there. Otherwise the cell stays undecided.
    pub fn resume(&mut self, job: &Job) -> Result<Option<Job>, Error> {
        let index = job.0.index;
        let own = job.unpack(&Limits::new())?.key;
        let cell = self.cells.get(index).filter(|cell| cell.key == own);
        let cell = cell.ok_or_else(|| Error::input("the job is of another table"))?;
        let (budget, state) = (self.budget(), &mut self.states[index]);
        if self.file.as_ref().is_some_and(|file| state.known.catch_up(cell, file, &budget)) {
            return Ok(Some(self.job(index)));
        }
        if !state.is_finished() {
            let limit = Limit::Size("each worker that took this cell has died");
            state.row = Some(cell.untouched(&state.known.decided, limit).into());
        }
        Ok(None)
    }

    fn job(&self, index: usize) -> Job {
        let (Cell { family, measure, units, settings, .. }, state) =
            (&self.cells[index], &self.states[index]);
        let algorithm = &family.algorithm;
        let results = self.file.as_ref().map(ResultsFile::path);
        Job(JobRecord {
            index,
            algorithm: algorithm.name().to_owned(),
            source: (!algorithm.is_builtin()).then(|| algorithm.source().to_owned()),
            params: family.texts(),
            graphs: family.graphs(),
            measure: Json(*measure),
            units: units.iter().copied().map(Json).collect(),
            every: settings.every,
            open: family.open().map(str::to_owned),
            demon: Json(settings.demon),
            fairness: Json(settings.notion.fairness),
            stabilization: Json(settings.notion.stabilization),
            faults: settings.notion.faults,
            odds: settings.odds,
            engine: Json(settings.engine),
            symmetry: settings.symmetry,
            timeout: self.sweep.cell_timeout,
            known: state.known.clone(),
            results: results.filter(|path| path.to_str().is_some()).map(PathBuf::from),
            lacked_memory: state.lacked_memory(),
        })
    }
}

impl Known {
    /// Takes in the values of `cell` that `file` has, and tells whether any of them is new.
    fn catch_up(&mut self, cell: &Cell, file: &ResultsFile, budget: &Budget) -> bool {
        let before = self.decided.len();
        let saved = (cell.measure == Measure::MinK).then(|| file.values(&cell.values_key, budget));
        for (value, settled, by) in saved.into_iter().flatten() {
            self.decided.entry(value).or_insert(settled);
            self.by.include(&by);
        }
        let tallies = cell.family.has_many_graphs().then(|| file.tallies(&cell.values_key, budget));
        let further = tallies.into_iter().flatten().map(|it| it.keep_in(&mut self.tallies));
        further.filter(|&is_new| is_new).count() > 0 || self.decided.len() > before
    }
}

impl Job {
    /// Whether an earlier attempt at the cell ran out of memory, so that it had better run alone.
    pub fn lacked_memory(&self) -> bool {
        self.0.lacked_memory
    }

    /// Computes the cell, and returns the reply for [`Plan::accept`].
    ///
    /// It takes an equal share of the threads and memory in `limits`, as one of `sharers` jobs
    /// that run at once. Where it sees the plan's results file, it appends each value that it
    /// decides, so that these outlive the worker, and starts from those that are there.
    pub fn run(&self, limits: &Limits, sharers: usize) -> Result<String, Error> {
        let cell = self.unpack(limits)?;
        let (whole, sharers) = (Budget::start(limits), sharers.max(1));
        let share = (limits.clone())
            .threads((whole.threads() / sharers).max(1))
            .memory(whole.free_memory() / sharers as u64);
        let budget = Budget::start(&share).about(&cell.question.label());
        let budget = self.0.timeout.iter().fold(budget, |it, &timeout| it.within(timeout));
        let mut file = self.0.results.as_deref().and_then(ResultsFile::existing);
        let (mut values, mut known) = (Vec::new(), self.0.known.clone());
        file.iter().for_each(|file| _ = known.catch_up(&cell, file, &budget));
        let (saving, own, limits) = (file.clone(), cell.clone(), whole.clone());
        let tallied = move |tally| {
            _ = saving.as_ref().map(|file| file.append(&[own.tally_entry(tally)], &limits))
        };
        let decided = |value, settled, by: Revisions| {
            values.push((value, settled, by.clone()));
            // After a failure the plan writes the values itself, and reports what goes wrong.
            file.take_if(|file| {
                file.append(&[cell.value_entry(value, settled, by)], &whole).is_err()
            });
        };
        let (row, by) = cell.compute(&known, decided, tallied, budget)?;
        let (index, saved) = (self.0.index, file.is_some());
        let reply = Reply { index, key: cell.key, values, saved, row: row.to_raw(), by };
        Ok(serde_json::to_string(&reply).expect("a reply has only text as keys"))
    }

    /// The job, to send.
    pub fn to_json(&self) -> String {
        json::write(&self.0)
    }

    /// The job that wrote this document.
    pub fn from_json(document: &str) -> Result<Self, Error> {
        json::read(document).map(Self)
    }

    fn unpack(&self, limits: &Limits) -> Result<Cell, Error> {
        let job = &self.0;
        let algorithm = match &job.source {
            Some(source) => Algorithm::from_source(&job.algorithm, source)?,
            None => Algorithm::builtin(&job.algorithm)?,
        };
        let settings = Settings {
            demon: job.demon.0,
            notion: Notion {
                fairness: job.fairness.0,
                stabilization: job.stabilization.0,
                faults: job.faults,
            },
            odds: job.odds,
            engine: job.engine.0,
            symmetry: job.symmetry,
            every: job.every,
            limits: limits.clone(),
        };
        let params =
            job.params.iter().fold(Params::new(), |all, (name, text)| all.set(name, text.as_str()));
        let params = job.graphs.iter().map(GraphsRecord::open).fold(params, Params::graph);
        let family = Family::new(&algorithm, &params, job.open.as_deref())?;
        Cell::new(family, job.measure.0, job.units.iter().map(|it| it.0).collect(), settings)
    }
}
