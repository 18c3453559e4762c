//! The result of [`time`](crate::time()), and its document.
//!
//! Invariant: only an instance that stabilizes has times, and every finite time has its run.

use selfstab_base::{Error, Limit, Named};
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::TimeUnit;
use serde::{Deserialize, Serialize};

use crate::query::certificate::Evidence;
use crate::query::chances::{Chances, WITHIN};
use crate::query::check::verdict_methods;
use crate::query::network::GraphRecord;
use crate::query::{CheckRecord, Estimate, Graph, Question, Recorded, Verdict};

/// The longest time to a legal state, over every start and every choice of the demon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorstTime {
    /// Some run takes this long, and none longer.
    Exactly(u64),
    /// Every fair run gets there, but the demon can put it off for as long as it likes.
    Unbounded,
}

/// The result of [`time`](crate::time()).
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Time {
    pub(crate) record: TimeRecord,
    pub(crate) evidence: Evidence,
}

/// The document of a [`Time`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeRecord {
    /// The verdict.
    #[serde(flatten)]
    pub check: CheckRecord,
    #[serde(flatten)]
    pub(super) figures: PerUnit<Figure>,
    #[serde(flatten)]
    pub(super) chances: Option<Box<Chances>>,
    pub(super) runs: PerUnit<Json<Trace>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) worst_graphs: Option<PerUnit<GraphRecord>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PerUnit<T> {
    steps: Option<T>,
    moves: Option<T>,
    rounds: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    movers: Option<T>,
}

impl<T> PerUnit<T> {
    pub const EMPTY: Self = Self { steps: None, moves: None, rounds: None, movers: None };

    pub fn get(&self, unit: TimeUnit) -> Option<&T> {
        match unit {
            TimeUnit::Steps => self.steps.as_ref(),
            TimeUnit::Moves => self.moves.as_ref(),
            TimeUnit::Rounds => self.rounds.as_ref(),
            _ => self.movers.as_ref(),
        }
    }

    pub fn set(&mut self, unit: TimeUnit, value: T) {
        *self.slot(unit) = Some(value);
    }

    /// Takes what `other` has for `unit`, if anything.
    fn adopt(&mut self, unit: TimeUnit, other: &mut Self) {
        other.slot(unit).take().into_iter().for_each(|it| self.set(unit, it));
    }

    pub fn slot(&mut self, unit: TimeUnit) -> &mut Option<T> {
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
            record
                .chances
                .iter_mut()
                .zip(later.chances.take())
                .for_each(|(own, later)| own.adopt(*later));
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

crate::query::result_methods!(Time);
verdict_methods!(Time, record.check);

impl Recorded for Time {
    type Record = TimeRecord;

    fn record(&self) -> &TimeRecord {
        &self.record
    }

    fn record_mut(&mut self) -> &mut TimeRecord {
        &mut self.record
    }

    fn restated(mut self, change: impl FnOnce(&mut Question)) -> Result<Self, Error> {
        change(&mut self.record.check.question);
        Self::from_record(self.record)
    }

    fn worst_graph_cells(&self, units: &[TimeUnit]) -> Vec<(&'static str, Cell)> {
        let name = |unit| match unit {
            _ if units.len() == 1 => "graph6",
            TimeUnit::Steps => "steps_graph6",
            TimeUnit::Moves => "moves_graph6",
            TimeUnit::Rounds => "rounds_graph6",
            _ => "movers_graph6",
        };
        let worst = |&unit: &TimeUnit| {
            Some((
                name(unit),
                self.worst_start_graph(unit).or(self.worst_graph(unit))?.graph6().into(),
            ))
        };
        units.iter().filter(|_| self.graph().is_none()).filter_map(worst).collect()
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
        let (surely, chances) =
            (self.surely().map(|it| ("surely", it.into())), self.record.chances.iter());
        [verdict]
            .into_iter()
            .chain(units.map(figure))
            .chain(surely)
            .chain(chances.flat_map(|it| it.summary()))
            .collect()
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

    /// For an algorithm that tosses coins: the worst expected time in `unit`, over all starts and
    /// demons, if it was asked for and found.
    ///
    /// ```
    /// use selfstab::{Algorithm, Demon, Options, Params, TimeUnit};
    ///
    /// let (herman, options) = (Algorithm::builtin("herman")?, Options::new().demon(Demon::Synchronous));
    /// let result = selfstab::time(&herman, &Params::new().n(7), &[TimeUnit::Steps], &options.exact(true))?;
    /// assert_eq!(result.expected(TimeUnit::Steps).unwrap().exact(), Some("48/7"));
    /// # Ok::<(), selfstab::Error>(())
    /// ```
    pub fn expected(&self, unit: TimeUnit) -> Option<Estimate> {
        self.record.chances.as_ref()?.estimate(position(unit)?)
    }

    /// A start whose own expected time lies in [that interval](Self::expected), as a run of no steps.
    pub fn worst_start(&self, unit: TimeUnit) -> Option<&Trace> {
        self.record.chances.as_ref()?.worst_starts.get(position(unit)?).map(|it| &it.trace.0)
    }

    /// For a `graph` file: the graph that that start is on.
    pub fn worst_start_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.record.chances.as_ref()?.worst_starts.get(position(unit)?)?.graph.clone().map(Graph)
    }

    /// The least chance of having been legal [within](crate::Options::within) so many steps.
    pub fn probability_within(&self) -> Option<Estimate> {
        self.record.chances.as_ref()?.estimate(WITHIN)
    }

    /// How many steps that is about.
    pub fn within(&self) -> Option<u64> {
        self.record.chances.as_ref()?.within
    }

    /// For a `graph` file: the first graph that takes the worst time in `unit`. The [`run`](Self::run) is on it.
    pub fn worst_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.record.worst_graphs.as_ref()?.get(unit).cloned().map(Graph)
    }

    pub(super) fn from_record(mut record: TimeRecord) -> Result<Self, Error> {
        for &unit in TimeUnit::CHOICES {
            if let Some(Json(run)) = record.runs.slot(unit) {
                entitle(
                    run,
                    format!("{}: a run of the most {unit}", record.check.question.describe()),
                );
            }
        }
        record.chances.iter_mut().for_each(|it| it.entitle(&record.check.question.describe()));
        record.check.validate()?;
        if record.check.verdict.0 != Verdict::Stabilizes && record.figures != PerUnit::EMPTY {
            return Err(json::malformed("only an instance that stabilizes has times"));
        }
        Ok(Self { record, evidence: Evidence::default() })
    }

    /// The runs come before the figures, which a terminal should be left showing.
    fn page(&self, format: Format) -> Page {
        let mut page = self.record.check.page();
        if format == Format::Csv && self.trace().is_none() {
            return page
                .grid(Grid::of_row(self.question().row(self.summary())))
                .csv_columns(self.worst_graph_cells(TimeUnit::CHOICES));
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
        let chances = self.record.chances.iter();
        page = chances.clone().fold(page, |page, it| it.with_starts(page, self.graph().is_none()));
        let figures = match (self.list(units), self.limit()) {
            _ if self.verdict() != Verdict::Stabilizes => return page,
            (figures, None) if figures.is_empty() => return page,
            (figures, None) => figures,
            (figures, Some(_)) if figures.is_empty() => "undecided".to_owned(),
            (figures, Some(_)) => format!("{figures}; the rest is undecided"),
        };
        let over = if self.graphs().is_some() { ", over all these graphs" } else { "" };
        let luck = if self.surely().is_some() { ", with the worst luck" } else { "" };
        let page =
            page.paragraph().line(format!("Worst time to a legal state{over}{luck}: {figures}."));
        page.lines(chances.flat_map(|it| it.sentences(over)))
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

/// That of the expected time in `unit`, among the quantities.
fn position(unit: TimeUnit) -> Option<usize> {
    [TimeUnit::Steps, TimeUnit::Moves].iter().position(|it| *it == unit)
}
