//! A table under way: its cells, and what is known of each.
//!
//! Invariant: everything that a plan learns goes through [`Plan::learn`], which takes it in before
//! it writes the results file. So a failed write loses nothing from the table.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::query::{Algorithm, Family, Options, Params, Settings, Tally, TimeRecord};
use itertools::{Itertools, iproduct};
use selfstab_base::{Budget, Bytes, Error, ErrorKind, Fail, Limit};
use selfstab_report::page::{self, Grid, Page, counted};
use selfstab_report::{Format, json};
use selfstab_state::Notion;
use serde_json::json;
use serde_json::value::RawValue;

use super::cell::{Cell, Known};
use super::conjecture::Conjecture;
use super::{Measure, Row, Sweep, Table};
use crate::sweep::MinK;
use crate::sweep::min_k::Settled;
use crate::sweep::results::revisions::{CURRENT, Corrections};
use crate::sweep::results::{Entry, ResultsFile, Revisions};

/// A cell and its row cost about as much memory and time as this many values of a result.
const VALUES_A_CELL: u64 = 100;

/// The cells of a table, with what is known of them so far.
///
/// [`table`](crate::table()) is [`new`](Self::new), [`run`](Self::run) and [`table`](Self::table).
/// Use a plan itself to preview the work, to keep the finished cells when a later one ends in an
/// error, or to hand [`jobs`](Self::jobs) to other computers.
#[derive(Debug)]
pub struct Plan {
    algorithm: String,
    pub(super) params: Params,
    pub(super) options: Options,
    pub(super) settings: Settings,
    pub(super) cells: Arc<[Cell]>,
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
    warnings: Vec<String>,
}

/// What is known of one cell.
#[derive(Debug, Default)]
pub(super) struct State {
    pub known: Known,
    /// The outcome of the latest attempt.
    pub row: Option<Box<Row>>,
    /// Whether the attempt that is under way has come to this cell.
    pub is_attempted: bool,
}

impl State {
    pub(super) fn is_finished(&self) -> bool {
        self.row.as_ref().is_some_and(|row| row.limit().is_none())
    }

    pub(super) fn lacked_memory(&self) -> bool {
        matches!(self.row.as_deref().and_then(Row::limit), Some(Limit::Memory { .. }))
    }
}

/// Something that has been found out about the cell at an index, and by which methods.
pub(super) enum News {
    Value(usize, i64, Settled, Revisions),
    Graphs(usize, Box<Tally>),
    Row(usize, Box<Row>, Revisions),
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
        sweep.validate()?;
        let (sweep, settings) =
            (&sweep.clone().for_times_of(algorithm), &mut Settings::of(options).clone());
        // Only a fraction can agree with a formula.
        let is_compared = sweep.conjecture.is_some() || sweep.guesses;
        settings.odds.exact |=
            is_compared && sweep.measure == Measure::Time && algorithm.is_random();
        let (started, budget, units) = (Instant::now(), settings.budget(), sweep.measured_units());
        if !units.is_empty() {
            settings.notion.has_times()?;
            settings.odds.suit(algorithm, &units)?;
        } else if settings.odds != Default::default() {
            return Err(Error::input(
                "`precision`, `exact` and `within` go with a time as the measure",
            ));
        }
        let read = |text| {
            Conjecture::new(text, Some(crate::query::program_of(algorithm)), sweep.measure, &units)
        };
        let conjecture = sweep.conjecture.as_deref().map(read).transpose()?;
        let demons = if sweep.demons.is_empty() { &[settings.demon][..] } else { &sweep.demons };
        let fairnesses = if sweep.fairnesses.is_empty() {
            &[settings.notion.fairness][..]
        } else {
            &sweep.fairnesses
        };
        let afford = |families: usize| {
            let cells =
                families * demons.len() * fairnesses.len() / sweep.shard.map_or(1, |it| it.1);
            let room = budget.afford_result(cells.max(families / 4) as u64 * VALUES_A_CELL);
            room.map_err(|it| {
                Error::from(it).at(format!("laying out a table of {cells} cells or more"))
            })
        };
        let families = Family::each(algorithm, params, sweep.open(algorithm, params), afford)?;
        let mut bounded = Vec::new();
        for family in families {
            match &sweep.faults {
                Some(values) => bounded.extend(
                    family.faults(values)?.into_iter().map(|it| (family.clone(), Some(it))),
                ),
                None => bounded.push((family, settings.notion.faults)),
            }
            if sweep.faults.is_some() {
                afford(bounded.len())?;
            }
        }
        afford(bounded.len())?;
        let all = iproduct!(bounded, demons, fairnesses);
        let cells = sweep.share(all).map(|((family, faults), &demon, &fairness)| {
            if budget.poll() == Err(Limit::Interrupted) {
                return Err(Limit::Interrupted.into());
            }
            let notion = Notion { fairness, faults, ..settings.notion };
            Cell::new(
                family,
                sweep.measure,
                units.clone(),
                Settings { demon, notion, ..settings.clone() },
            )
        });
        let cells = cells.collect::<Result<Arc<[_]>, _>>()?;
        if let (Some(conjecture), Some(cell)) = (&conjecture, cells.first()) {
            conjecture.check_names(cell)?;
        }
        let mut plan = Self {
            algorithm: algorithm.name().to_owned(),
            params: params.clone(),
            options: options.clone(),
            settings: settings.clone(),
            states: cells.iter().map(|_| State::default()).collect(),
            cells,
            sweep: sweep.clone(),
            file: sweep.results.as_deref().map(ResultsFile::at).transpose()?,
            stopped: None,
            planning: Duration::ZERO,
            started,
            conjecture,
            warnings: Vec::new(),
        };
        let first = plan
            .cells
            .iter()
            .take(1)
            .map(|it| Row::untouched(it.question.clone(), Limit::Interrupted));
        plan.table_of(first.collect()).check_layout()?;
        plan.recall(CURRENT)?;
        plan.planning = started.elapsed();
        Ok(plan)
    }

    /// Starts the clock on the limits, leaving time to print the table.
    pub(super) fn budget(&self) -> Budget {
        let printed = self.cells.len() as u64 * VALUES_A_CELL;
        self.settings.budget().sooner_by(self.planning).ending_before_result(printed)
    }

    /// The limits, with the time that the latest run has left.
    pub(super) fn remaining(&self) -> Budget {
        self.settings.budget().sooner_by(self.started.elapsed())
    }

    /// About how many values the table holds.
    pub(super) fn values(&self) -> u64 {
        let rows = self.states.iter().filter_map(|state| state.row.as_deref());
        self.cells.len() as u64 * VALUES_A_CELL + rows.map(Row::values).sum::<u64>()
    }

    /// What was wrong with the results file without making it unusable, such as a torn line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The table as far as it is known. A cell that was never reached counts as interrupted,
    /// or as timed out if the time is up.
    pub fn table(&self) -> Table {
        let limit =
            self.stopped.or_else(|| self.remaining().poll().err()).unwrap_or(Limit::Interrupted);
        let rows =
            self.cells.iter().zip(&self.states).map(|(cell, state)| match state.row.as_deref() {
                Some(Row::Time(times)) if times.limit() == Some(Limit::Interrupted) => {
                    Row::Time(TimeRecord::joined((**times).clone(), Err(limit)).into())
                }
                Some(row) => row.clone(),
                None => cell.untouched(&state.known.decided, limit),
            });
        self.table_of(rows.collect())
    }

    fn table_of(&self, rows: Vec<Row>) -> Table {
        Table {
            algorithm: self.algorithm.clone(),
            measure: self.sweep.measure,
            units: self.sweep.measured_units(),
            rows,
            conjecture: self.conjecture.clone(),
            has_guesses: self.sweep.guesses,
            layout: self.sweep.layout.clone(),
        }
    }

    /// Lists the cells in `format`, each with its engine and memory, and whether it is still to do.
    pub fn preview(&self, format: Format) -> Result<String, Error> {
        let budget = self.settings.budget();
        let params = self.cells.iter().flat_map(|cell| cell.question.numbers());
        let params: Vec<&str> = params.map(|(name, _)| name).unique().collect();
        let has_graphs = self.cells.iter().any(|cell| cell.question.network.is_some());
        let names = has_graphs.then_some("graph").into_iter().chain(params.iter().copied());
        let shows_fairness = self.sweep.fairnesses.len() > 1;
        let names = names.chain(["demon"]).chain(shows_fairness.then_some("fairness"));
        let mut grid = Grid::new(names.chain(["status", "engine", "memory"]));
        let (mut documents, mut pending) = (Vec::new(), 0);
        for (index, (cell, state)) in self.cells.iter().zip(&self.states).enumerate() {
            budget.progress("estimating", index as u64, Some(self.cells.len() as u64))?;
            let estimate =
                cell.estimate(&budget).map_err(|error| error.at(cell.question.label()))?;
            let status = match &estimate {
                None if cell.is_skipped(&budget) => "skipped",
                _ if state.is_finished() => "finished",
                _ => "pending",
            };
            pending += usize::from(status == "pending");
            let engine = estimate.as_ref().map(|it| it.engine);
            let memory = estimate.and_then(|it| it.explicit_memory);
            let shown: page::Cell = match format {
                Format::Csv => memory.into(),
                _ => memory.map(|bytes| Bytes(bytes).to_string()).into(),
            };
            let (own, demon) =
                (cell.question.numbers().collect_vec(), cell.question.demon.0.name());
            let graph = cell.question.network.as_ref().map(|it| it.graph_name.as_str());
            let values =
                params.iter().map(|name| own.iter().find(|it| it.0 == *name).map(|it| it.1).into());
            let values = graph.map(page::Cell::from).into_iter().chain(values);
            let fairness = cell.question.fairness.0.name();
            let values =
                values.chain([demon.into()]).chain(shows_fairness.then(|| fairness.into()));
            grid.push(values.chain([status.into(), engine.into(), shown]));
            let mut document = json!({
                "params": serde_json::Value::from_iter(own.iter().cloned()),
                "demon": demon,
                "fairness": fairness,
                "status": status,
                "engine": engine,
                "memory": memory.map(|bytes| bytes.to_string()),
            });
            graph.into_iter().for_each(|name| document["graph_name"] = name.into());
            documents.push(document);
        }
        let (algorithm, measure) = (&self.algorithm, self.sweep.measure.name());
        if format == Format::Json {
            let document = json!({ "algorithm": algorithm, "measure": measure, "rows": documents });
            return Ok(json::write(&document));
        }
        let cells = counted(self.cells.len(), "cell");
        let page = Page::default()
            .line(format!("{algorithm}, {measure}: {cells}, {pending} to compute"))
            .grid(grid)
            .line("Memory is what the explicit engine would reserve for a cell's largest instance.")
            .line("The other engines take memory as they go, up to the limit.");
        Ok(page.render(format))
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
        let mut causes = self.states.iter().map(|state| state.row.as_ref()?.skip_cause());
        match causes.next().flatten().filter(|_| self.sweep.shard.is_none()) {
            Some(cause) if causes.all(|it| it.is_some()) => {
                Err(Error::new(ErrorKind::Requirement, format!("every cell is skipped: {cause}")))
            }
            _ => Ok(()),
        }
    }

    /// Takes in `news`, and appends what is new and final in it to the results file.
    pub(super) fn learn(
        &mut self,
        news: impl IntoIterator<Item = News>,
        budget: &Budget,
    ) -> Result<(), Error> {
        let mut entries = Vec::new();
        let keeps = self.file.is_some();
        for item in news {
            match item {
                News::Value(index, value, settled, by) => {
                    let known = &mut self.states[index].known;
                    known.by.include(&by);
                    if known.decided.insert(value, settled).is_none() && keeps {
                        entries.push(self.cells[index].value_entry(value, settled, by));
                    }
                }
                News::Graphs(index, tally) => {
                    if tally.clone().keep_in(&mut self.states[index].known.tallies) && keeps {
                        entries.push(self.cells[index].tally_entry(*tally));
                    }
                }
                News::Stopped(limit) => self.stopped = Some(limit),
                News::Row(index, ..) if self.states[index].is_finished() => {}
                News::Row(index, row, by) => {
                    if keeps && row.limit().is_none() {
                        let key = self.cells[index].key.clone();
                        entries.push(Entry::Cell { key, row: row.to_raw(), by: Some(by.clone()) });
                    }
                    let state = &mut self.states[index];
                    state.known.by.include(&by);
                    (state.row, state.is_attempted) = (Some(row), true);
                }
            }
        }
        self.file.as_ref().map_or(Ok(()), |file| file.append(&entries, budget))
    }

    /// Takes in what the results file holds for these cells, and `corrections` have not outdated.
    fn recall(&mut self, corrections: Corrections) -> Result<(), Error> {
        let budget = self.budget();
        let Self { cells, states, sweep, file: Some(file), warnings, .. } = self else {
            return Ok(());
        };
        let keys =
            cells.iter().enumerate().flat_map(|(at, it)| [(&it.key, at), (&it.values_key, at)]);
        let index_of: HashMap<&str, usize> = keys.map(|(key, at)| (key.as_str(), at)).collect();
        // A row that cannot be read is left as it is, to fail its checksum.
        let rewrite = |key: &str, row: &RawValue| {
            Some(cells[*index_of.get(key)?].rewritten(row).unwrap_or_else(|| row.to_owned()))
        };
        let (mut contradicted, mut outdated) = (BTreeSet::new(), BTreeMap::new());
        *warnings = file.read(!sweep.only_recall, &budget, rewrite, |entry| {
            let (Entry::Value { key, by, .. }
            | Entry::Graphs { key, by, .. }
            | Entry::Cell { key, by, .. }) = &entry;
            let Some(&index) = index_of.get(key.as_str()) else { return };
            let (cell, state) = (&cells[index], &mut states[index]);
            let by = by.clone().unwrap_or_else(|| cell.possible_methods());
            if let Some(method) = by.outdated(corrections) {
                outdated.insert(index, method);
                return;
            }
            let agrees = match entry {
                Entry::Value { value, stabilizes, work, .. } => {
                    state.known.by.include(&by);
                    let earlier = state.known.decided.insert(value, Settled { stabilizes, work });
                    earlier.is_none_or(|earlier| earlier.stabilizes == stabilizes)
                }
                Entry::Graphs { tally, .. } => {
                    tally.keep_in(&mut state.known.tallies);
                    return;
                }
                Entry::Cell { row, .. } => {
                    let row = Row::from_raw(cell.measure, &row).ok();
                    let Some(row) = row.and_then(|row| cell.adopt(row)) else { return };
                    // A scan that stopped at its least value goes on from the values that it stored.
                    let stops_early =
                        |row: &Row| row.as_min_k().is_some_and(MinK::stops_at_the_least);
                    if stops_early(&row) && !sweep.only_recall {
                        return;
                    }
                    state.row.take_if(|first| stops_early(first) && !stops_early(&row));
                    let first = state.row.get_or_insert_with(|| row.clone().into());
                    // A later release may well construct a larger witness, or have more to warn of.
                    let fixed = |row: &Row| row.answer().into_iter().take(MinK::FIXED_COLUMNS);
                    cell.measure == Measure::Witness || fixed(first).eq(fixed(&row))
                }
            };
            contradicted.extend((!agrees).then_some(index));
        })?;
        let path = file.path().display();
        for index in contradicted {
            states[index] = State::default();
            let cell = cells[index].question.label();
            warnings.push(format!("{path}: its lines disagree about {cell}, so none is used"));
        }
        outdated.retain(|&index, _| !states[index].is_finished());
        warnings.extend(outdated.values().next().map(|method| {
            let cells = counted(outdated.len(), "cell");
            format!(
                "{path}: passed over lines of {cells}, since the {method} method has been corrected"
            )
        }));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many cells of a table are finished after `corrections`, and the warnings.
    fn recalled(
        name: &str,
        params: &Params,
        sweep: &Sweep,
        corrections: Corrections,
    ) -> (usize, usize) {
        let algorithm = Algorithm::builtin(name).unwrap();
        let mut plan = Plan::new(&algorithm, params, sweep, &Options::new()).unwrap();
        plan.states.fill_with(State::default);
        plan.recall(corrections).unwrap();
        (plan.states.iter().filter(|it| it.is_finished()).count(), plan.warnings.len())
    }

    #[test]
    fn a_correction_drops_the_rows_of_its_method_and_no_others() {
        let directory = tempfile::tempdir().unwrap();
        let sweep = Sweep::new().results(directory.path().join("results"));
        let tables = [
            ("alg3", Params::new().n(4..=5).l(2)),
            ("dijkstra-k", Params::new().n(3..=5).k(1..=5)),
        ];
        for (name, params) in &tables {
            let algorithm = Algorithm::builtin(name).unwrap();
            assert!(
                crate::sweep::table(&algorithm, params, &sweep, &Options::new())
                    .unwrap()
                    .is_complete()
            );
        }
        let after =
            |corrections| tables.clone().map(|(name, it)| recalled(name, &it, &sweep, corrections));
        assert_eq!(after(CURRENT), [(2, 0), (3, 0)]);
        assert_eq!(after(&[("window", 99)]), [(0, 1), (3, 0)]);
        assert_eq!(after(&[("explicit", 99)]), [(2, 0), (0, 1)]);
        assert_eq!(after(&[("symbolic", 99)]), [(2, 0), (3, 0)]);
    }

    #[test]
    fn lines_that_name_no_method_are_dropped_with_any_that_could_have_made_them() {
        let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/results-1.jsonl");
        let (sweep, params) =
            (Sweep::new().results(sample).compute(false), Params::new().n(4).l(2));
        assert_eq!(recalled("alg3", &params, &sweep, &[("construction", 2)]), (1, 0));
        assert_eq!(recalled("alg3", &params, &sweep, &[("window", 2)]), (0, 1));
    }
}
