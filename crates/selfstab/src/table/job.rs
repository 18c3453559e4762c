//! A cell as a parcel that any computer with selfstab can compute.
//!
//! Invariant: a reply is accepted only under the key that the worker made for itself from the
//! job, so a worker whose built-in algorithm differs cannot answer for this one.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use selfstab_base::{Budget, Error, Fail, Limit, Limits};
use selfstab_report::json;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::cell::TableCell;
use super::plan::{News, Plan};
use crate::answer::Answer;
use crate::ask::{Known, Lesson, Memory, Revisions};
use crate::question::{Ask, Question};
use crate::store::{Keys, ResultsFile};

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
pub struct Job(Parcel);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Parcel {
    index: usize,
    question: Arc<Question>,
    timeout: Option<Duration>,
    known: Known,
    results: Option<PathBuf>,
    lacked_memory: bool,
}

#[derive(Serialize, Deserialize)]
struct Reply {
    index: usize,
    key: String,
    lessons: Vec<Lesson>,
    /// Whether the worker has appended all of them to the results file.
    saved: bool,
    row: Box<RawValue>,
    by: Revisions,
}

impl Plan {
    /// A job for each cell that is not finished, the largest first. It makes sure that the results
    /// file can be written.
    pub fn jobs(&self) -> Result<Vec<Job>, Error> {
        self.prepare()?;
        let budget = self.options.budget();
        let mut sized = Vec::new();
        for index in self.pending() {
            budget.poll()?;
            let cell = &self.cells[index];
            let memory =
                cell.estimate(&budget).ok().flatten().and_then(|estimate| estimate.explicit_memory);
            // Without an estimate the parameters decide, n being the first that is declared.
            sized.push((memory, &cell.heading.params, index));
        }
        sized.sort_by_key(|&size| Reverse(size));
        Ok(sized.into_iter().map(|(.., index)| self.job(index)).collect())
    }

    /// Takes in what [`Job::run`] returned for one of this plan's jobs, and keeps it in the results
    /// file. Replies may come in any order, and more than once.
    pub fn accept(&mut self, reply: &str) -> Result<(), Error> {
        let Reply { index, key, lessons, saved, row, by } =
            serde_json::from_str(reply).map_err(json::malformed)?;
        let cell = self.cells.get(index).filter(|cell| cell.keys.row() == key);
        let cell = cell.ok_or_else(|| {
            Error::input("the reply is to another table, or from another release")
        })?;
        let row = Box::new(Answer::from_raw(self.ask.measure(), &row)?.restated(&cell.question)?);
        // The worker's file may only share its name with ours. That matters little once the cell
        // is finished, so its lessons are not written twice.
        if saved && row.limit().is_none() {
            lessons.iter().cloned().for_each(|lesson| _ = self.states[index].known.learn(lesson));
        }
        let lessons = lessons.into_iter().map(|lesson| News::Lesson(index, lesson));
        self.learn(lessons.chain([News::Row(index, row, by)]), &self.budget())?;
        self.check_watches(index..index + 1)?;
        self.refuse_if_all_skipped()
    }

    /// Takes note that the workers which took `job` have died. If they have left new values in the
    /// results file, it returns the job that goes on from there. Otherwise the cell stays undecided.
    pub fn resume(&mut self, job: &Job) -> Result<Option<Job>, Error> {
        let index = job.0.index;
        let own = Keys::of(&job.0.question)?.answer;
        let cell = self.cells.get(index).filter(|cell| cell.keys.answer == own);
        let cell = cell.ok_or_else(|| Error::input("the job is of another table"))?;
        let (budget, state) = (self.budget(), &mut self.states[index]);
        if self.file.as_ref().is_some_and(|file| catch_up(&mut state.known, cell, file, &budget)) {
            return Ok(Some(self.job(index)));
        }
        if !state.is_finished() {
            let limit = Limit::Size("each worker that took this cell has died");
            state.row = Some(cell.untouched(&state.known, limit, &budget).into());
        }
        Ok(None)
    }

    fn job(&self, index: usize) -> Job {
        let (state, results) = (&self.states[index], self.file.as_ref().map(ResultsFile::path));
        Job(Parcel {
            index,
            question: self.cells[index].question.clone(),
            timeout: self.sweep.cell_timeout,
            known: state.known.clone(),
            results: results.filter(|path| path.to_str().is_some()).map(PathBuf::from),
            lacked_memory: state.lacked_memory(),
        })
    }
}

/// Has `known` take in the lessons about `cell` that `file` holds, and tells whether any of them is new.
fn catch_up(known: &mut Known, cell: &TableCell, file: &ResultsFile, budget: &Budget) -> bool {
    let Question { family, ask, .. } = &*cell.question;
    let has_lessons = matches!(ask, Ask::Least(_)) || family.has_many_graphs();
    let lessons =
        has_lessons.then(|| file.lessons(&cell.keys.lessons, budget)).into_iter().flatten();
    lessons.filter(|lesson| known.agrees_with(lesson) && known.learn(lesson.clone())).count() > 0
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
        let cell = TableCell::new(self.0.question.clone())?;
        let (whole, sharers) = (Budget::start(limits), sharers.max(1));
        let share = limits
            .clone()
            .threads((whole.threads() / sharers).max(1))
            .memory(whole.free_memory() / sharers as u64);
        let budget = Budget::start(&share).about(&cell.heading.label());
        let budget = self.0.timeout.iter().fold(budget, |budget, &timeout| budget.within(timeout));
        let mut file = self.0.results.as_deref().and_then(ResultsFile::existing);
        let (mut lessons, mut known) = (Vec::new(), self.0.known.clone());
        file.iter().for_each(|file| _ = catch_up(&mut known, &cell, file, &budget));
        let mut keep = |lesson: Lesson| {
            lessons.push(lesson.clone());
            // After a failure the plan writes the lessons itself, and reports what goes wrong.
            file.take_if(|file| file.append(&[cell.entry(lesson)], &whole).is_err());
        };
        let (row, by) = cell.compute(Memory { known: &known, keeper: Some(&mut keep) }, budget)?;
        let (index, saved) = (self.0.index, file.is_some());
        let reply =
            Reply { index, key: cell.keys.row().to_owned(), lessons, saved, row: row.to_raw(), by };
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
}
