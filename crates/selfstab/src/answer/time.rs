//! The result of [`time`](crate::time()).
//!
//! Invariant: only an instance that stabilizes has times, and every finite worst time has its run.

use itertools::Itertools;
use selfstab_base::{Error, Limit, Named};
use selfstab_report::json::{self, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::TimeUnit;
use serde::{Deserialize, Serialize};

use super::check::{CheckRecord, Verdict, verdict_methods};
use super::columns::{parts_of, worst_graph_of};
use super::figures::{Figure, Figures};
use super::fine_print::FinePrint;
use super::graph::Graph;
use super::heading::{Heading, result_methods};
use super::tabulated::{Caveat, Tabulated, weight_of, with_names};
use super::value::{Estimate, Value};
use crate::question::Quantity;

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
}

/// The document of a [`Time`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TimeRecord {
    #[serde(flatten)]
    pub check: CheckRecord,
    #[serde(flatten)]
    pub figures: Figures,
}

result_methods!(Time);
verdict_methods!(Time, record.check);

impl Time {
    /// The worst time in `unit`, if it was asked for and found.
    pub fn worst(&self, unit: TimeUnit) -> Option<WorstTime> {
        Some(match self.figure(Quantity::Worst(unit))?.value {
            Value::Exactly(count) => WorstTime::Exactly(count.unsigned_abs()),
            _ => WorstTime::Unbounded,
        })
    }

    /// A run that takes the worst time in `unit`. It ends at its first legal state.
    pub fn run(&self, unit: TimeUnit) -> Option<&Trace> {
        self.figure(Quantity::Worst(unit))?.run.as_ref()
    }

    /// For a `graph` file: the first graph that takes the worst time in `unit`. The [`run`](Self::run) is on it.
    pub fn worst_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.figure(Quantity::Worst(unit))?.graph.clone().map(Graph)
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
        self.estimate(Quantity::Expected(unit))
    }

    /// A start whose own expected time lies in [that interval](Self::expected), as a run of no steps.
    pub fn worst_start(&self, unit: TimeUnit) -> Option<&Trace> {
        self.figure(Quantity::Expected(unit))?.run.as_ref()
    }

    /// For a `graph` file: the graph that the [worst start](Self::worst_start) is on.
    pub fn worst_start_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.figure(Quantity::Expected(unit))?.graph.clone().map(Graph)
    }

    /// The least chance of having been legal [within](crate::Options::within) so many steps.
    pub fn probability_within(&self) -> Option<Estimate> {
        self.estimate(Quantity::Within)
    }

    /// The number of steps that [`probability_within`](Self::probability_within) is about.
    pub fn within(&self) -> Option<u64> {
        self.record.figures.within
    }

    /// The same, with the figures that a `later` attempt has found, or with the limit that stopped that.
    pub(crate) fn completed(mut self, later: Result<Self, Limit>) -> Self {
        self.record.check.limit =
            later.as_ref().map_or_else(|limit| Some(*limit), Self::limit).map(JsonLimit);
        self.record
            .figures
            .found
            .extend(later.into_iter().flat_map(|later| later.record.figures.found));
        self
    }

    pub(crate) fn from_record(mut record: TimeRecord) -> Result<Self, Error> {
        let question = record.check.heading.describe();
        for (quantity, figure) in &mut record.figures.found {
            let title = match quantity {
                Quantity::Worst(unit) => format!("{question}: a run of the most {unit}"),
                _ => format!("{question}: a worst start"),
            };
            figure.run.iter_mut().for_each(|run| entitle(run, title.clone()));
        }
        record.check.validate()?;
        if record.check.verdict.0 != Verdict::Stabilizes && !record.figures.found.is_empty() {
            return Err(json::malformed("only an instance that stabilizes has times"));
        }
        Ok(Self { record })
    }

    fn figure(&self, quantity: Quantity) -> Option<&Figure> {
        self.record.figures.found.get(&quantity)
    }

    fn estimate(&self, quantity: Quantity) -> Option<Estimate> {
        self.value(quantity).map(Estimate)
    }

    /// The quantities of chance that were found.
    fn estimates(&self) -> impl Iterator<Item = (Quantity, Estimate)> {
        Quantity::OF_CHANCE
            .into_iter()
            .filter_map(|quantity| Some((quantity, self.estimate(quantity)?)))
    }

    /// The runs come before the figures, which a terminal should be left showing.
    fn page(&self, format: Format) -> Page {
        let page = self.record.check.page();
        if format == Format::Csv && self.trace().is_none() {
            let cells = self.cells().into_iter().chain(self.worst_graphs(TimeUnit::CHOICES));
            return page.grid(Grid::of_row(self.heading().row(cells)));
        }
        let page = self.with_runs(page, Quantity::worst_times(), |alike| {
            format!("A run of {}", self.list(alike.iter().copied()))
        });
        let page = self.with_runs(page, Quantity::OF_CHANCE, |alike| {
            format!(
                "A worst start for the {}",
                alike.iter().map(|&quantity| self.name(quantity)).join(" and the ")
            )
        });
        let figures = match (self.list(Quantity::worst_times()), self.limit()) {
            _ if self.verdict() != Verdict::Stabilizes => return page,
            (figures, None) if figures.is_empty() => return page,
            (figures, None) => figures,
            (figures, Some(_)) if figures.is_empty() => "undecided".to_owned(),
            (figures, Some(_)) => format!("{figures}; the rest is undecided"),
        };
        let over = if self.graphs().is_some() { ", over all these graphs" } else { "" };
        let luck = if self.surely().is_some() { ", with the worst luck" } else { "" };
        let sentence = |(quantity, estimate): (Quantity, Estimate)| {
            let extreme = if quantity.worse().is_lt() { "Least" } else { "Worst" };
            format!("{extreme} {}{over}: {}.", self.name(quantity), estimate.in_words())
        };
        page.paragraph()
            .line(format!("Worst time to a legal state{over}{luck}: {figures}."))
            .lines(self.estimates().map(sentence))
    }

    /// `page`, with the run of each of `quantities`. Those that share a run share its `title`.
    fn with_runs(
        &self,
        page: Page,
        quantities: impl IntoIterator<Item = Quantity>,
        title: impl Fn(&[Quantity]) -> String,
    ) -> Page {
        let shown = |quantity| {
            let Figure { run, graph, .. } = self.figure(quantity)?;
            Some((quantity, run.as_ref()?, graph.as_ref().filter(|_| self.graph().is_none())))
        };
        let is_same = |one: &Trace, other: &Trace| {
            let has_step = |step| one.moves(step) == other.moves(step);
            one.steps() == other.steps()
                && (0..one.steps()).all(has_step)
                && (0..=one.steps()).all(|step| one.state(step) == other.state(step))
        };
        let runs = quantities.into_iter().filter_map(shown).collect_vec();
        runs.chunk_by(|one, next| is_same(one.1, next.1) && one.2 == next.2).fold(
            page,
            |page, alike| {
                let (_, run, graph) = alike[0];
                let graph = graph
                    .map_or(String::new(), |graph| format!(", on the graph {}", graph.describe()));
                let title = title(&alike.iter().map(|&(quantity, ..)| quantity).collect_vec());
                page.paragraph().line(format!("{title}{graph}:")).trace(run)
            },
        )
    }

    /// Such as "34 steps, 7 rounds".
    fn list(&self, times: impl Iterator<Item = Quantity>) -> String {
        let mut figures = times.filter_map(|time| {
            Some(match self.figure(time)?.value {
                Value::Exactly(count) => counted(count, time.name().trim_end_matches('s')),
                _ => format!("unbounded {}", time.name()),
            })
        });
        figures.join(", ")
    }

    /// What a quantity of chance is called in a sentence.
    fn name(&self, quantity: Quantity) -> String {
        match self.within().filter(|_| quantity == Quantity::Within) {
            Some(steps) => format!("chance of being legal within {}", counted(steps, "step")),
            None => quantity.in_words(),
        }
    }
}

impl Tabulated for Time {
    fn heading(&self) -> &Heading {
        &self.record.check.heading
    }

    fn limit(&self) -> Option<Limit> {
        self.limit()
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        let mut cells = with_names([("verdict", self.verdict().name().into())]);
        cells.extend(self.record.figures.listed_times().map(|time| {
            let cell = |value| {
                if let Value::Exactly(count) = value {
                    count.into()
                } else {
                    Cell::from("unbounded")
                }
            };
            (time.name(), self.value(time).map(cell).into())
        }));
        cells.extend(with_names(self.surely().map(|surely| ("surely", surely.into()))));
        for (quantity, estimate) in self.estimates() {
            let [low, high] =
                estimate.0.ends().map(|end| end.map(|end| Cell::Number(end.to_string())).into());
            cells.push((quantity.name(), Cell::Number(estimate.to_string())));
            cells.extend(parts_of(quantity).into_iter().zip([low, high, estimate.exact().into()]));
        }
        cells
    }

    fn worst_graphs(&self, units: &[TimeUnit]) -> Vec<(String, Cell)> {
        let worst = |&unit: &TimeUnit| {
            let graph = self.worst_start_graph(unit).or(self.worst_graph(unit))?;
            Some((worst_graph_of(unit, units), graph.graph6().into()))
        };
        units.iter().filter(|_| self.graph().is_none()).filter_map(worst).collect()
    }

    fn in_words(&self) -> String {
        let estimates = self
            .estimates()
            .map(|(quantity, estimate)| format!("{estimate} {}", quantity.in_words()));
        let figures = [self.list(Quantity::worst_times())].into_iter().chain(estimates);
        match figures.filter(|text| !text.is_empty()).join(", ") {
            figures if figures.is_empty() => format!("`{}`", self.verdict()),
            figures => figures,
        }
    }

    fn value(&self, quantity: Quantity) -> Option<Value> {
        Some(self.figure(quantity)?.value.clone())
    }

    fn stabilizes(&self) -> Option<bool> {
        self.record.check.stabilizes()
    }

    fn is_random(&self) -> bool {
        self.surely().is_some()
    }

    fn fine_print(&self) -> FinePrint<'_> {
        self.record.check.fine_print()
    }

    fn caveats(&self) -> Vec<Caveat> {
        let within = self.within().map(|steps| {
            format!(
                "The probability is the least of being legal within {}.",
                counted(steps, "step")
            )
        });
        let mut caveats = Vec::from_iter(within.map(Caveat::from));
        for (_, estimate) in self.estimates() {
            caveats.extend(estimate.reason().map(|reason| Caveat {
                general: "Some figures are known less closely than was asked.".to_owned(),
                particular: Some(reason.to_owned()),
            }));
            if estimate.exact().is_some_and(|exact| exact != estimate.to_string()) {
                caveats.push(
                    "A long fraction is shown as an interval. CSV and JSON have it in full."
                        .to_owned()
                        .into(),
                );
            }
        }
        caveats
    }

    fn weight(&self) -> usize {
        let runs = self.record.figures.found.values().filter_map(|figure| figure.run.as_ref());
        runs.chain(self.trace()).map(weight_of).sum()
    }
}
