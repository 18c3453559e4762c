//! The worst time to reach a legal state, with a run that takes it.
//!
//! Invariant: only an instance that stabilizes has times, and every finite time has its run.

use selfstab_base::{Error, Fail, Named};
use selfstab_budget::Limit;
use selfstab_graph::Selection;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::{Demon, TimeUnit, Worst};
use serde::{Deserialize, Serialize};

use crate::check::verdict_methods;
use crate::network::GraphRecord;
use crate::{
    Algorithm, Check, CheckRecord, Family, Graph, Inquiry, Instance, Options, Params, Question,
    Recorded, Settings, Verdict,
};

/// Finds the longest that an instance can take to reach a legal state, in each of `units`.
/// An instance that fails has no times: the result holds its violation instead.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, TimeUnit, WorstTime};
///
/// let (alg2, params) = (Algorithm::builtin("alg2")?, Params::new().n(3).l(1).k(3));
/// let result = selfstab::time(&alg2, &params, TimeUnit::ALL, &Options::new())?;
/// assert_eq!(result.worst(TimeUnit::Steps), Some(WorstTime::Exactly(4)));
/// assert_eq!(result.run(TimeUnit::Steps).map(|run| run.steps()), Some(4));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn time(
    algorithm: &Algorithm,
    params: &Params,
    units: &[TimeUnit],
    options: &Options,
) -> Result<Time, Error> {
    let (family, settings) = (Family::new(algorithm, params, None)?, Settings::of(options));
    Inquiry::new(&family, settings, settings.budget()).time(&family.instance(None)?, units)
}

impl Inquiry {
    /// What [`time`] finds for `instance`.
    pub fn time(&mut self, instance: &Instance, units: &[TimeUnit]) -> Result<Time, Error> {
        self.settings.notion.has_times()?;
        let units: Vec<_> =
            TimeUnit::CHOICES.iter().copied().filter(|it| units.contains(it)).collect();
        if let Some(graphs) = instance.many() {
            return self.time_many(instance, graphs, &units);
        }
        let protocol = match instance.protocol(&self.budget) {
            Ok(protocol) => protocol,
            Err(error) => return Time::from_record(blank(self.stopped(instance, error)?)),
        };
        let problem = self.settings.problem(instance, &protocol, &self.budget);
        let (finding, times) = self.portfolio.time(problem, &units)?;
        let mut record = blank(self.result(instance, finding, Some(&protocol))?);
        for (unit, worst) in times {
            match worst {
                Worst::Attained { count, run } => {
                    match instance.annotate(&protocol, run, Some(&self.budget)) {
                        Ok(run) => {
                            record.figures.set(unit, Figure::Exactly(count));
                            record.runs.set(unit, Json(run));
                        }
                        Err(error) => record.check.limit = Some(JsonLimit(error.into_limit()?)),
                    }
                }
                Worst::Unbounded => record.figures.set(unit, Figure::UNBOUNDED),
                Worst::Undecided(limit) => record.check.limit = Some(JsonLimit(limit)),
                Worst::Counted(_) => {
                    return Err(Error::defect("a worst time came without its run"));
                }
            }
            if let (Some(graphs), Some(_)) = (&mut record.worst_graphs, record.figures.get(unit)) {
                *graphs.slot(unit) = instance.graph_record(instance);
            }
        }
        Time::from_record(record)
    }

    /// Rounds can cost a hundred times more than the rest, which they must not take with them. So
    /// under a deadline they come last, and past another limit they are left out.
    fn time_many(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let (others @ [_, ..], [TimeUnit::Rounds]) = units.split_at(units.len().saturating_sub(1))
        else {
            return self.time_all(instance, graphs, units);
        };
        if self.budget.has_deadline() && self.settings.demon != Demon::Synchronous {
            let found = self.time_all(instance, graphs, others)?;
            if found.verdict() != Verdict::Stabilizes || found.limit().is_some() {
                return Ok(found);
            }
            return Ok(TimeRecord::joined(
                found,
                Ok(self.time_all(instance, graphs, &[TimeUnit::Rounds])?),
            ));
        }
        let found = self.time_all(instance, graphs, units)?;
        match found.limit() {
            Some(limit @ (Limit::Memory { .. } | Limit::Size(_))) => {
                Ok(TimeRecord::joined(self.time_all(instance, graphs, others)?, Err(limit)))
            }
            _ => Ok(found),
        }
    }

    /// The worst times over many graphs. Each is found again on its graph, with a run that takes it.
    fn time_all(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let (check, tally) = self.check_all(instance, graphs, units)?;
        let worst = units
            .iter()
            .zip(tally.worst)
            .filter(|_| check.verdict() == Verdict::Stabilizes)
            .collect::<Vec<_>>();
        let mut record = blank(check);
        for alike in worst.chunk_by(|one, other| one.1.1 == other.1.1) {
            let member = instance.member(graphs.get(alike[0].1.1))?;
            let mut found =
                self.time(&member, &Vec::from_iter(alike.iter().map(|it| *it.0)))?.record;
            record.check.limit = record.check.limit.or(found.check.limit);
            for &(&unit, (figure, _)) in alike {
                match found.figures.get(unit) {
                    None if found.check.limit.is_some() => continue,
                    again if again != Some(&figure) => {
                        return Err(Error::defect(
                            "a graph takes another time in a survey than alone",
                        ));
                    }
                    _ => record.figures.set(unit, figure),
                }
                *record.runs.slot(unit) = found.runs.slot(unit).take();
                record
                    .worst_graphs
                    .iter_mut()
                    .for_each(|it| *it.slot(unit) = member.graph_record(instance));
            }
        }
        Time::from_record(record)
    }
}

fn blank(check: Check) -> TimeRecord {
    let worst_graphs = check.record.question.network.as_ref().map(|_| PerUnit::EMPTY);
    TimeRecord { check: check.record, figures: PerUnit::EMPTY, runs: PerUnit::EMPTY, worst_graphs }
}

/// The longest time to a legal state, over every start and every choice of the demon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorstTime {
    /// Some run takes this long, and none longer.
    Exactly(u64),
    /// Every fair run gets there, but the demon can put it off for as long as it likes.
    Unbounded,
}

/// The result of [`time`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Time {
    pub(crate) record: TimeRecord,
}

/// The document of a [`Time`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeRecord {
    /// The verdict.
    #[serde(flatten)]
    pub check: CheckRecord,
    #[serde(flatten)]
    figures: PerUnit<Figure>,
    runs: PerUnit<Json<Trace>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    worst_graphs: Option<PerUnit<GraphRecord>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct PerUnit<T> {
    steps: Option<T>,
    moves: Option<T>,
    rounds: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    movers: Option<T>,
}

impl<T> PerUnit<T> {
    const EMPTY: Self = Self { steps: None, moves: None, rounds: None, movers: None };

    fn get(&self, unit: TimeUnit) -> Option<&T> {
        match unit {
            TimeUnit::Steps => self.steps.as_ref(),
            TimeUnit::Moves => self.moves.as_ref(),
            TimeUnit::Rounds => self.rounds.as_ref(),
            _ => self.movers.as_ref(),
        }
    }

    fn set(&mut self, unit: TimeUnit, value: T) {
        *self.slot(unit) = Some(value);
    }

    /// Takes what `other` has for `unit`, if anything.
    fn adopt(&mut self, unit: TimeUnit, other: &mut Self) {
        other.slot(unit).take().into_iter().for_each(|it| self.set(unit, it));
    }

    fn slot(&mut self, unit: TimeUnit) -> &mut Option<T> {
        match unit {
            TimeUnit::Steps => &mut self.steps,
            TimeUnit::Moves => &mut self.moves,
            TimeUnit::Rounds => &mut self.rounds,
            _ => &mut self.movers,
        }
    }
}

/// A [`WorstTime`] in JSON: a number, or `"unbounded"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Figure {
    Exactly(u64),
    Word(Word),
}

impl Figure {
    pub const UNBOUNDED: Self = Self::Word(Word::Unbounded);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Word {
    Unbounded,
}

impl TimeRecord {
    /// `earlier`, with the times that `later` has found, and with the limit that stopped that.
    pub fn joined(mut earlier: Time, later: Result<Time, Limit>) -> Time {
        let record = &mut earlier.record;
        record.check.limit = later.as_ref().map_or_else(|it| Some(*it), Time::limit).map(JsonLimit);
        for mut later in later.into_iter().map(|it| it.record) {
            for &unit in TimeUnit::CHOICES {
                record.figures.adopt(unit, &mut later.figures);
                record.runs.adopt(unit, &mut later.runs);
                record
                    .worst_graphs
                    .iter_mut()
                    .zip(&mut later.worst_graphs)
                    .for_each(|(own, later)| own.adopt(unit, later));
            }
        }
        earlier
    }
}

crate::result_methods!(Time);
verdict_methods!(Time, record.check);

impl Recorded for Time {
    type Record = TimeRecord;

    fn record(&self) -> &TimeRecord {
        &self.record
    }

    fn restated(mut self, change: impl FnOnce(&mut Question)) -> Result<Self, Error> {
        change(&mut self.record.check.question);
        Self::from_record(self.record)
    }

    fn summary(&self) -> Vec<(&'static str, Cell)> {
        let figure = |&unit: &TimeUnit| match self.worst(unit) {
            Some(WorstTime::Exactly(count)) => (unit.name(), count.into()),
            Some(WorstTime::Unbounded) => (unit.name(), "unbounded".into()),
            None => (unit.name(), Cell::Empty),
        };
        let verdict = ("verdict", self.verdict().name().into());
        let units = TimeUnit::CHOICES
            .iter()
            .filter(|it| TimeUnit::ALL.contains(it) || self.worst(**it).is_some());
        [verdict].into_iter().chain(units.map(figure)).collect()
    }
}

impl Time {
    /// The worst time in `unit`, if it was asked for and found.
    pub fn worst(&self, unit: TimeUnit) -> Option<WorstTime> {
        self.record.figures.get(unit).map(|figure| match *figure {
            Figure::Exactly(count) => WorstTime::Exactly(count),
            Figure::Word(Word::Unbounded) => WorstTime::Unbounded,
        })
    }

    /// A run that takes the worst time in `unit`. It ends at its first legal state.
    pub fn run(&self, unit: TimeUnit) -> Option<&Trace> {
        self.record.runs.get(unit).map(|it| &it.0)
    }

    /// For a `graph` file: the first graph that takes the worst time in `unit`. The [`run`](Self::run) is on it.
    pub fn worst_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.record.worst_graphs.as_ref()?.get(unit).cloned().map(Graph)
    }

    fn from_record(mut record: TimeRecord) -> Result<Self, Error> {
        for &unit in TimeUnit::CHOICES {
            if let Some(Json(run)) = record.runs.slot(unit) {
                entitle(
                    run,
                    format!("{}: a run of the most {unit}", record.check.question.describe()),
                );
            }
        }
        record.check.validate()?;
        if record.check.verdict.0 != Verdict::Stabilizes && record.figures != PerUnit::EMPTY {
            return Err(json::malformed("only an instance that stabilizes has times"));
        }
        Ok(Self { record })
    }

    /// The runs come before the figures, which a terminal should be left showing.
    fn page(&self, format: Format) -> Page {
        let mut page = self.record.check.page();
        if format == Format::Csv && self.trace().is_none() {
            return page.grid(Grid::of_row(self.question().row(self.summary())));
        }
        let is_same = |one: &Trace, other: &Trace| {
            let has_step =
                |it| one.moves(it) == other.moves(it) && one.state(it) == other.state(it);
            one.steps() == other.steps() && (0..one.steps()).all(has_step)
        };
        let units = TimeUnit::CHOICES.iter().copied();
        let runs: Vec<_> = units.clone().filter_map(|it| Some((it, self.run(it)?))).collect();
        let worst_graph = |unit| self.worst_graph(unit).filter(|_| self.graph().is_none());
        for alike in runs.chunk_by(|one, other| {
            is_same(one.1, other.1) && worst_graph(one.0) == worst_graph(other.0)
        }) {
            let graph = worst_graph(alike[0].0)
                .map_or(String::new(), |it| format!(", on the graph {}", it.0.describe()));
            let heading =
                format!("A run of {}{graph}:", self.list(alike.iter().map(|(unit, _)| *unit)));
            page = page.paragraph().line(heading).trace(alike[0].1);
        }
        let figures = match (self.list(units), self.limit()) {
            _ if self.verdict() != Verdict::Stabilizes => return page,
            (figures, None) if figures.is_empty() => return page,
            (figures, None) => figures,
            (figures, Some(_)) if figures.is_empty() => "undecided".to_owned(),
            (figures, Some(_)) => format!("{figures}; the rest is undecided"),
        };
        let over = if self.graphs().is_some() { ", over all these graphs" } else { "" };
        page.paragraph().line(format!("Worst time to a legal state{over}: {figures}."))
    }

    /// Such as "34 steps, 7 rounds".
    fn list(&self, units: impl Iterator<Item = TimeUnit>) -> String {
        let figures = units.filter_map(|unit| match self.worst(unit)? {
            WorstTime::Exactly(count) => Some(counted(count, unit.name().trim_end_matches('s'))),
            WorstTime::Unbounded => Some(format!("unbounded {unit}")),
        });
        figures.collect::<Vec<_>>().join(", ")
    }
}
