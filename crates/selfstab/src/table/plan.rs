//! A table under way: its cells, and what is known of each.
//!
//! Invariant: everything that a plan learns goes through [`Plan::learn`], which takes it in before
//! it writes the results file. So a failed write loses nothing from the table.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::{Itertools, iproduct};
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit, Named, Work};
use selfstab_graph::Metric;
use selfstab_state::{Lowering, Notion};

use super::Table;
use super::cell::TableCell;
use super::conjecture::Conjecture;
use super::sweep::Sweep;
use crate::answer::{Answer, Blank, Watches};
use crate::ask::revisions::CURRENT;
use crate::ask::{Known, Lesson, Revisions};
use crate::question::{
    Algorithm, Ask, Family, Method, Model, Odds, Options, Params, Question, Values,
};
use crate::store::ResultsFile;

/// A cell and its row cost about as much memory and time as this many values of a result.
const VALUES_A_CELL: u64 = 100;

/// The cells of a table, with what is known of them so far.
///
/// [`table`](crate::table()) is [`new`](Self::new), [`run`](Self::run) and [`table`](Self::table).
/// Use a plan itself to preview the work, to keep the finished cells when a later one ends in an
/// error, or to hand [`jobs`](Self::jobs) to other computers.
#[derive(Debug)]
pub struct Plan {
    pub(super) algorithm: Algorithm,

    pub(super) ask: Ask,
    pub(super) params: Params,
    pub(super) options: Options,

    pub(super) cells: Arc<[TableCell]>,
    pub(super) states: Vec<State>,
    pub(super) sweep: Sweep,
    pub(super) file: Option<ResultsFile>,
    /// The limit that ended the last run.
    pub(super) stopped: Option<Limit>,
    /// How long laying out the cells took. It counts against the first run.
    pub(super) planning: Duration,
    /// When the clock of the latest run started, or else that of the plan.
    pub(super) started: Instant,
    conjecture: Option<Conjecture>,
    watches: Watches,
    pub(super) warnings: Vec<String>,
}

/// What is known of one cell.
#[derive(Debug, Default)]
pub(super) struct State {
    pub known: Known,
    /// The outcome of the latest attempt.
    pub row: Option<Box<Answer>>,
    /// Whether the attempt that is under way has come to this cell.
    pub is_attempted: bool,
}

impl State {
    pub(super) fn is_finished(&self) -> bool {
        self.row.as_ref().is_some_and(|row| row.limit().is_none())
    }

    pub(super) fn lacked_memory(&self) -> bool {
        matches!(self.row.as_deref().and_then(Answer::limit), Some(Limit::Memory { .. }))
    }
}

/// Something that has been found out about the cell at an index.
pub(super) enum News {
    Lesson(usize, Lesson),
    /// Its row, and the methods that it rests on.
    Row(usize, Box<Answer>, Revisions),
    /// No further cell can be begun.
    Stopped(Limit),
}

impl Plan {
    /// Lays out the cells, and reads the results file. It searches nothing and writes nothing.
    pub fn new(
        algorithm: &Algorithm,
        params: &Params,
        sweep: &Sweep,
        options: &Options,
    ) -> Result<Self, Error> {
        let (started, ask) = (Instant::now(), sweep.ask(algorithm, params, options));
        sweep.validate(ask.measure())?;
        let conjecture = sweep
            .conjecture
            .as_deref()
            .map(|text| Conjecture::new(text, Some(&algorithm.program), &ask));
        let conjecture = conjecture.transpose()?;
        let watches = Watches::new(algorithm, Some(&ask), options)?;
        let cells = lay_out(algorithm, params, &ask, sweep, conjecture.as_ref(), options)?;
        if let (Some(conjecture), Some(cell)) = (&conjecture, cells.first()) {
            conjecture.check_names(&cell.question, &cell.heading)?;
        }
        let mut plan = Self {
            algorithm: algorithm.clone(),
            ask,
            params: params.clone(),
            options: options.clone(),
            states: cells.iter().map(|_| State::default()).collect(),
            cells,
            sweep: sweep.clone(),
            file: sweep.results.as_deref().map(ResultsFile::at).transpose()?,
            stopped: None,
            planning: Duration::ZERO,
            started,
            conjecture,
            watches,
            warnings: Vec::new(),
        };
        let blank = |cell: &TableCell| {
            Answer::Blank(Blank::untouched(cell.heading.clone(), Limit::Interrupted))
        };
        plan.table_of(plan.cells.iter().take(1).map(blank).collect()).check_layout()?;
        if sweep.style.log || sweep.style.log_x {
            plan.table_of(plan.cells.iter().map(blank).collect()).check_style()?;
        }
        plan.recall(CURRENT)?;
        plan.check_watches(0..plan.cells.len())?;
        plan.planning = started.elapsed();
        Ok(plan)
    }

    /// The table as far as it is known. A cell that was never reached counts as interrupted,
    /// or as timed out if the time is up.
    pub fn table(&self) -> Table {
        let limit =
            self.stopped.or_else(|| self.remaining().poll().err()).unwrap_or(Limit::Interrupted);
        // This work comes after any timeout, so all such cells share a little.
        let spare = Budget::default().metered(Work::SECOND / 2);
        let rows =
            self.cells.iter().zip(&self.states).map(|(cell, state)| match state.row.as_deref() {
                Some(row) => row.clone().stopped_by(limit),
                None => cell.untouched(&state.known, limit, &spare),
            });
        let mut rows = rows.collect_vec();
        // If a watch is too large for some cell, the call that gave the cell its row has failed.
        rows.iter_mut().for_each(|row| _ = row.watch(&self.watches));
        self.table_of(rows)
    }

    /// Refuses a watch that cannot be written out for the row of one of these `cells`.
    pub(super) fn check_watches(&self, cells: Range<usize>) -> Result<(), Error> {
        for (cell, state) in self.cells[cells.clone()].iter().zip(&self.states[cells]) {
            if let Some(row) = state.row.as_deref().filter(|_| !self.options.watch.is_empty()) {
                row.clone().watch(&self.watches).map_err(|error| error.at(cell.heading.label()))?;
            }
        }
        Ok(())
    }

    fn table_of(&self, rows: Vec<Answer>) -> Table {
        Table {
            algorithm: self.algorithm.name().to_owned(),
            ask: self.ask.clone(),
            rows,
            conjecture: self.conjecture.clone(),
            has_guesses: self.sweep.guesses,
            layout: self.sweep.layout.clone(),
            style: self.sweep.style.clone(),
        }
    }

    /// Takes in `news`, and appends what is new and final in it to the results file.
    pub(super) fn learn(
        &mut self,
        news: impl IntoIterator<Item = News>,
        budget: &Budget,
    ) -> Result<(), Error> {
        let (mut entries, keeps) = (Vec::new(), self.file.is_some());
        for item in news {
            match item {
                News::Lesson(index, lesson) => {
                    if self.states[index].known.learn(lesson.clone()) && keeps {
                        entries.push(self.cells[index].entry(lesson));
                    }
                }
                News::Stopped(limit) => self.stopped = Some(limit),
                News::Row(index, ..) if self.states[index].is_finished() => {}
                News::Row(index, row, by) => {
                    if keeps && row.limit().is_none() {
                        entries.extend(self.cells[index].entries(&row, &by));
                    }
                    let state = &mut self.states[index];
                    state.known.by.include(&by);
                    (state.row, state.is_attempted) = (Some(row), true);
                }
            }
        }
        self.file.as_ref().map_or(Ok(()), |file| file.append(&entries, budget))
    }

    /// Starts the clock on the limits, leaving time to print the table.
    pub(super) fn budget(&self) -> Budget {
        let printed = self.cells.len() as u64 * VALUES_A_CELL;
        self.options.budget().sooner_by(self.planning).ending_before_result(printed)
    }

    /// The limits, with the time that the latest run has left.
    pub(super) fn remaining(&self) -> Budget {
        self.options.budget().sooner_by(self.started.elapsed())
    }

    /// About how many values the table holds.
    pub(super) fn values(&self) -> u64 {
        let rows = self.states.iter().filter_map(|state| state.row.as_deref());
        self.cells.len() as u64 * VALUES_A_CELL
            + rows.map(|row| row.read().weight() as u64).sum::<u64>()
    }

    /// What was wrong with the results file without making it unusable, such as a torn line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The indices of the cells that are still to be computed.
    pub(super) fn pending(&self) -> Vec<usize> {
        let is_pending =
            |&index: &usize| !self.sweep.only_recall && !self.states[index].is_finished();
        (0..self.cells.len()).filter(is_pending).collect()
    }

    /// Refuses a results file that cannot be written, before there is any work to lose.
    pub(super) fn prepare(&self) -> Result<(), Error> {
        let file = self.file.as_ref().filter(|_| !self.pending().is_empty());
        file.map_or(Ok(()), ResultsFile::prepare)
    }

    /// A table without a single instance is a mistake in its parameters. A shard may well be so.
    pub(super) fn refuse_if_all_skipped(&self) -> Result<(), Error> {
        let mut causes = self.states.iter().map(|state| state.row.as_ref()?.read().skip_cause());
        match causes.next().flatten().filter(|_| self.sweep.shard.is_none()) {
            Some(cause) if causes.all(|other| other.is_some()) => {
                Err(Error::new(ErrorKind::Requirement, format!("every cell is skipped: {cause}")))
            }
            _ => Ok(()),
        }
    }
}

/// The cells of `sweep`'s shard, each of which asks `ask`.
fn lay_out(
    algorithm: &Algorithm,
    params: &Params,
    ask: &Ask,
    sweep: &Sweep,
    conjecture: Option<&Conjecture>,
    options: &Options,
) -> Result<Arc<[TableCell]>, Error> {
    let (Options { model, mut method, .. }, budget) = (options.clone(), options.budget());
    let demon = sweep.most_random(model.demon);
    method.suits(ask)?;
    if !ask.units().is_empty() {
        // Only a fraction can agree with a formula.
        method.odds.exact |=
            algorithm.is_by_chance(demon) && (sweep.conjecture.is_some() || sweep.guesses);
        model.notion.has_times()?;
        method.odds.suit(algorithm, demon, ask.units())?;
    } else if method.odds != Odds::default() {
        return Err(Error::input(
            "`precision`, `exact` and `within` go with a time as the measure",
        ));
    }
    let demons = if sweep.demons.is_empty() { &[model.demon][..] } else { &sweep.demons };
    let fairnesses =
        if sweep.fairnesses.is_empty() { &[model.notion.fairness][..] } else { &sweep.fairnesses };
    let afford = |families: usize| {
        let cells =
            families * demons.len() * fairnesses.len() / sweep.shard.map_or(1, |(_, parts)| parts);
        let room = budget.afford_result(cells.max(families / 4) as u64 * VALUES_A_CELL);
        room.map_err(|limit| {
            Error::from(limit).at(format!("laying out a table of {cells} cells or more"))
        })
    };
    let mut bounded = Vec::new();
    let by: Vec<Metric> = sweep.by.iter().map(|name| Metric::parse(name)).try_collect()?;
    let wholes = Family::each(algorithm, params, ask.open(algorithm, params), afford)?;
    for family in wholes.iter().map(|whole| whole.split(&by, &budget)).flatten_ok() {
        let family = family?;
        let bounds = |name, swept: &Option<Values>, usual| match swept {
            Some(values) => Ok(family.bounds(name, values)?.into_iter().map(Some).collect()),
            None => Ok::<_, Error>(vec![usual]),
        };
        let Notion { faults, lowering, .. } = model.notion;
        let liars = bounds("byzantine", &sweep.byzantine, lowering.byzantine)?;
        for faults in bounds("faults", &sweep.faults, faults)? {
            bounded.extend(liars.iter().map(|&byzantine| {
                (
                    family.clone(),
                    Notion { faults, lowering: Lowering { byzantine, ..lowering }, ..model.notion },
                )
            }));
            if sweep.faults.is_some() || sweep.byzantine.is_some() {
                afford(bounded.len())?;
            }
        }
    }
    afford(bounded.len())?;
    let cells = sweep.share(iproduct!(bounded, demons, fairnesses)).map(
        |((family, notion), &demon, &fairness)| {
            if budget.poll() == Err(Limit::Interrupted) {
                return Err(Limit::Interrupted.into());
            }
            let model = Model { demon, notion: Notion { fairness, ..notion } };
            let odds = if algorithm.is_by_chance(demon) { method.odds } else { Odds::default() };
            let breakdown = !method.lower_bound
                && conjecture.is_some_and(|conjecture| conjecture.is_per_graph(&family));
            let method = Method { odds, breakdown, ..method };
            TableCell::new(Arc::new(Question::about(family, ask.clone(), model, method)))
        },
    );
    cells.collect()
}
