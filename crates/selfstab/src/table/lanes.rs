//! Computes a plan's cells on this computer.
//!
//! Most cells keep one thread busy, so they first run side by side in lanes, each with an equal
//! share of the threads and the memory. Cells that can use every thread, or found their share too
//! small, then run alone. So the limits hold for the whole table, and no row depends on the lanes.
//! The calling thread does the bookkeeping, so that no search waits for the disk.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use selfstab_base::{Budget, Cancel, Error, Limit, Progress};

use super::cell::TableCell;
use super::plan::{News, Plan};
use crate::ask::{Known, Memory};

/// How often progress is passed up, and cancellation down.
const TICK: Duration = Duration::from_millis(20);

/// The most messages taken in between two looks at the limits.
const BATCH: usize = 4096;

/// From this size on, the explicit engine makes good use of every thread.
const WIDE_BYTES: u64 = 4 << 20;

impl Plan {
    /// Computes the cells that are not finished, within the limits of the plan's options.
    ///
    /// An error in a cell, or in writing the results file, ends the run. The cells that were
    /// finished by then are still in the [`table`](Self::table).
    pub fn run(&mut self) -> Result<(), Error> {
        self.prepare()?;
        let budget = self.budget();
        self.started = Instant::now().checked_sub(self.planning).unwrap_or(self.started);
        (self.stopped, self.planning) = (None, Duration::ZERO);
        // One cell's rounds must not take the time that the others need for their steps and moves.
        let is_one_pass = self.options.method.lower_bound
            || self.cells.iter().any(|cell| cell.question.method.breakdown);
        if self.ask.has_dear_part() && self.sweep.cell_timeout.is_none() && !is_one_pass {
            self.attempt(true, &budget)?;
        }
        self.attempt(false, &budget)?;
        self.stopped = self.stopped.or(budget.poll().err());
        self.check_watches(0..self.cells.len())?;
        self.refuse_if_all_skipped()
    }

    /// Tries each pending cell: side by side, and then alone if that is what it needs.
    fn attempt(&mut self, defers: bool, budget: &Budget) -> Result<(), Error> {
        let pending = self.pending();
        let lanes =
            if self.options.method.lower_bound { 1 } else { budget.threads().min(pending.len()) };
        let last_is_wide = lanes > 1 && self.ends_with_a_longer_ring(&pending, budget);
        pending.iter().for_each(|&index| self.states[index].is_attempted = false);
        self.pass(&pending[..pending.len() - usize::from(last_is_wide)], lanes, defers, budget)?;
        if lanes > 1 {
            let mut left = self.pending();
            left.retain(|&index| {
                !self.states[index].is_attempted || self.states[index].lacked_memory()
            });
            self.pass(&left, 1, defers, budget)?;
        }
        Ok(())
    }

    /// Whether the last cell is a specialised solver's, on a longer ring than any other. Each further
    /// machine multiplies the work, so such a cell is worth every thread.
    fn ends_with_a_longer_ring(&self, indices: &[usize], budget: &Budget) -> bool {
        let Some((&last, others)) = indices.split_last() else { return false };
        let n = |index: usize| self.cells[index].heading.params.first().map(|(_, n)| *n);
        others.iter().all(|&other| n(other) < n(last))
            && matches!(self.cells[last].estimate(budget), Ok(Some(it)) if it.is_specialised)
    }

    /// Tries the cells at `indices`, in order, `lanes` at a time.
    fn pass(
        &mut self,
        indices: &[usize],
        lanes: usize,
        defers: bool,
        whole: &Budget,
    ) -> Result<(), Error> {
        if indices.is_empty() || whole.poll().is_err() {
            return Ok(());
        }
        let task = |&index: &usize| {
            let earlier = self.states[index].row.clone().filter(|_| !defers);
            (index, Known { earlier, defers, ..self.states[index].known.clone() })
        };
        let queue = Queue {
            cells: Arc::clone(&self.cells),
            tasks: indices.iter().map(task).collect(),
            values: self.values().into(),
            lanes,
            next: AtomicUsize::new(0),
            cell_timeout: self.sweep.cell_timeout,
        };
        let (cancel, activity) = (Cancel::new(), Arc::new(Activity::default()));
        let watched = Arc::clone(&activity);
        let limits = (self.options.limits.clone())
            .threads(whole.threads() / lanes)
            .memory(whole.free_memory() / lanes as u64)
            .cancel_with(&cancel)
            .on_progress(move |progress| watched.update(progress));
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            for _ in 0..lanes {
                let (queue, sender) = (&queue, sender.clone());
                let budget = Budget::start(&limits).until(whole);
                let lane = std::thread::Builder::new().stack_size(Budget::STACK_BYTES);
                if lane.spawn_scoped(scope, move || queue.work(&budget, &sender)).is_err() {
                    cancel.cancel();
                    return Err(Limit::Size("the system refused to start that many threads").into());
                }
            }
            drop(sender);
            self.keep_books(&receiver, &activity, &cancel, whole)
        })
    }

    /// Takes in what the lanes send until all have ended. The first error stops them.
    fn keep_books(
        &mut self,
        receiver: &mpsc::Receiver<Result<News, Error>>,
        activity: &Activity,
        lanes: &Cancel,
        whole: &Budget,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        let mut done = self.states.iter().filter(|state| state.is_finished()).count() as u64;
        loop {
            let stop = whole.progress(&activity.latest(), done, Some(self.cells.len() as u64));
            if outcome.is_err() || stop == Err(Limit::Interrupted) {
                lanes.cancel();
            }
            let first = match receiver.recv_timeout(TICK) {
                Ok(first) => first,
                Err(mpsc::RecvTimeoutError::Timeout) => continue,
                Err(mpsc::RecvTimeoutError::Disconnected) => return outcome,
            };
            // Whatever arrived during one write goes to the disk in the next.
            let mut batch = Vec::new();
            for message in std::iter::once(first).chain(receiver.try_iter()).take(BATCH) {
                match message {
                    Ok(news) => batch.push(news),
                    Err(error) => outcome = outcome.and(Err(error)),
                }
            }
            done += batch.iter().filter(|news| matches!(news, News::Row(..))).count() as u64;
            outcome = outcome.and(self.learn(batch, whole));
        }
    }
}

/// The cells of one pass, which the lanes take in turn.
struct Queue {
    cells: Arc<[TableCell]>,
    tasks: Vec<(usize, Known)>,
    /// How many values the table holds by now. The memory for them is taken from the lanes.
    values: AtomicU64,
    lanes: usize,
    next: AtomicUsize,
    cell_timeout: Option<Duration>,
}

impl Queue {
    fn work(&self, lane: &Budget, sender: &mpsc::Sender<Result<News, Error>>) {
        let send = |message| sender.send(message).expect("the books are kept until the lanes end");
        while let Some((index, known)) = self.tasks.get(self.next.fetch_add(1, Ordering::Relaxed)) {
            let cell = &self.cells[*index];
            let budget = lane.about(&cell.heading.label());
            if budget.progress("starting", 0, None).is_err() {
                return;
            }
            let values = self.values.load(Ordering::Relaxed);
            let _table = match lane.reserve(Budget::bytes_of_result(values) / self.lanes as u64) {
                Ok(reservation) => reservation,
                Err(limit) => return send(Ok(News::Stopped(limit))),
            };
            if self.lanes > 1 && is_wide(cell, lane) {
                continue;
            }
            // A search for long runs takes all the time that it gets, so each gets an equal share.
            let left = (self.tasks.len() + 1).saturating_sub(self.next.load(Ordering::Relaxed));
            let share = lane
                .time_left()
                .filter(|_| cell.question.method.lower_bound)
                .map(|time| time / left.max(1) as u32);
            let budget = self
                .cell_timeout
                .iter()
                .chain(&share)
                .fold(budget, |it, &timeout| it.within(timeout));
            let keep = &mut |lesson| send(Ok(News::Lesson(*index, lesson)));
            match cell.compute(Memory { known, keeper: Some(keep) }, budget) {
                Ok((row, by)) => {
                    self.values.fetch_add(row.read().weight() as u64, Ordering::Relaxed);
                    send(Ok(News::Row(*index, Box::new(row), by)));
                }
                Err(error) => return send(Err(error)),
            }
        }
    }
}

/// Whether `cell` has many graphs, or may sweep sets that deserve every thread, or more memory than a
/// `lane` has.
fn is_wide(cell: &TableCell, lane: &Budget) -> bool {
    let wide = Some(WIDE_BYTES.min(lane.free_memory() / 2));
    cell.question.family.has_many_graphs()
        || matches!(cell.estimate(lane), Ok(Some(it)) if it.may_sweep && it.explicit_memory >= wide)
}

/// What a lane was last heard to be doing.
#[derive(Default)]
struct Activity(Mutex<String>);

impl Activity {
    fn update(&self, progress: &Progress<'_>) {
        if let Ok(mut latest) = self.0.try_lock() {
            *latest = format!("{}: {}", progress.subject(), progress.phase());
        }
    }

    fn latest(&self) -> String {
        self.0.lock().map(|latest| latest.clone()).unwrap_or_default()
    }
}
