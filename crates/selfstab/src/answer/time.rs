//! The result of [`time`](crate::time()).
//!
//! Invariant: only an instance that stabilizes has times, and every finite worst time has its run.
//! So has every lower bound, which is kept apart from the times, and only beside a limit.

use itertools::Itertools;
use selfstab_base::{Error, Limit, Named};
use selfstab_engine::runs;
use selfstab_report::json::{self, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_report::{Format, Trace, entitle};
use selfstab_state::TimeUnit;
use serde::{Deserialize, Serialize};

use super::check::{CheckRecord, Verdict, verdict_methods};
use super::columns::{bound_on, parts_of, worst_graph_of};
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

    /// Where the worst time in `unit` is not known: the most that some [run](Self::run) was found to take. It
    /// comes from the search for a [lower bound](crate::Options::lower_bound), or from one that a limit stopped.
    ///
    /// ```
    /// use std::time::Duration;
    /// use selfstab::{Algorithm, Limits, Options, Params, TimeUnit, Verdict};
    ///
    /// let options = Options::new().lower_bound(true).limits(Limits::new().timeout(Duration::from_secs(1)));
    /// let (ring, params) = (Algorithm::builtin("dijkstra-k")?, Params::new().n(20).k(20));
    /// let result = selfstab::time(&ring, &params, &[TimeUnit::Steps], &options)?;
    /// assert_eq!((result.verdict(), result.worst(TimeUnit::Steps)), (Verdict::Undecided, None));
    /// assert!(result.at_least(TimeUnit::Steps) > Some(20));
    /// # Ok::<(), selfstab::Error>(())
    /// ```
    pub fn at_least(&self, unit: TimeUnit) -> Option<u64> {
        Some(self.record.figures.at_least.get(&unit)?.count)
    }

    /// Whether it is from a search for a [lower bound](crate::Options::lower_bound) that has had its time, and found one.
    pub fn is_lower_bound(&self) -> bool {
        self.engine() == runs::NAME && self.limit() == Some(Limit::Timeout) && self.has_bounds()
    }

    pub(crate) fn has_bounds(&self) -> bool {
        !self.record.figures.at_least.is_empty()
    }

    /// A run that takes the worst time in `unit`, or else its [bound](Self::at_least). It ends at its first
    /// legal state, unless it is for a bound and was too long to keep.
    pub fn run(&self, unit: TimeUnit) -> Option<&Trace> {
        self.record.figures.evidence(Quantity::Worst(unit))?.0
    }

    /// For a `graph` file: the first graph that takes the worst time in `unit`, or its bound. The [`run`](Self::run) is on it.
    pub fn worst_graph(&self, unit: TimeUnit) -> Option<Graph> {
        self.record.figures.evidence(Quantity::Worst(unit))?.1.cloned().map(Graph)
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
        let Figures { found, at_least, .. } = &mut self.record.figures;
        if let Ok(Self { record: TimeRecord { figures, .. } }) = later {
            found.extend(figures.found);
            at_least.extend(figures.at_least);
        }
        at_least.retain(|&unit, _| !found.contains_key(&Quantity::Worst(unit)));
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
        for (unit, bound) in &mut record.figures.at_least {
            entitle(
                &mut bound.run,
                format!("{question}: the run of the most {unit} that was found"),
            );
        }
        record.check.validate()?;
        if record.check.limit.is_none() && !record.figures.at_least.is_empty() {
            return Err(json::malformed("only a search that was stopped has lower bounds"));
        }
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
        let bounds = self.has_bounds().then(|| {
            let bounds = self.list(self.bounded());
            format!("Lower bound, from the longest runs found: at least {bounds}. The worst time may be greater.")
        });
        let figures = match (self.list(self.exact()), self.limit()) {
            _ if self.verdict() != Verdict::Stabilizes && bounds.is_none() => return page,
            _ if self.verdict() != Verdict::Stabilizes => return page.paragraph().lines(bounds),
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
            .lines(bounds)
    }

    /// `page`, with the run of each of `quantities`. Those that share a run share its `title`.
    fn with_runs(
        &self,
        page: Page,
        quantities: impl IntoIterator<Item = Quantity>,
        title: impl Fn(&[Quantity]) -> String,
    ) -> Page {
        let shown = |quantity| {
            let (run, graph) = self.record.figures.evidence(quantity)?;
            Some((quantity, run?, graph.filter(|_| self.graph().is_none())))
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

    /// The worst times that were found.
    fn exact(&self) -> impl Iterator<Item = Quantity> {
        Quantity::worst_times().filter(|&time| self.figure(time).is_some())
    }

    /// Those that have a bound instead.
    fn bounded(&self) -> impl Iterator<Item = Quantity> {
        Quantity::worst_times().filter(|&time| self.record.figures.bound(time).is_some())
    }

    /// Such as "34 steps, 7 rounds", whether those are times or bounds.
    fn list(&self, times: impl Iterator<Item = Quantity>) -> String {
        let mut figures = times.filter_map(|time| {
            Some(match self.value(time)? {
                Value::Exactly(count) | Value::Range(Some(count), _) => {
                    counted(count, time.name().trim_end_matches('s'))
                }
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
            (time.name(), self.figure(time).map(|figure| cell(figure.value.clone())).into())
        }));
        let bounds =
            self.bounded().filter_map(|time| Some((time, self.record.figures.bound(time)?)));
        cells.extend(bounds.map(|(time, bound)| (bound_on(time), bound.count.into())));
        cells.extend(with_names(self.surely().map(|surely| ("surely", surely.into()))));
        for (quantity, estimate) in self.estimates() {
            let [low, high] =
                estimate.0.ends().map(|end| end.map(|end| Cell::Number(end.to_string())).into());
            cells.push((quantity.name(), Cell::Number(estimate.to_string())));
            cells.extend(parts_of(quantity).into_iter().zip([low, high, estimate.exact().into()]));
        }
        cells
    }

    fn cells_for_people(&self) -> Vec<(String, Cell)> {
        let bounds = self.record.figures.at_least.iter();
        bounds
            .map(|(unit, bound)| (unit.to_string(), format!("at least {}", bound.count).into()))
            .collect()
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
        let bounds = self.has_bounds().then(|| format!("at least {}", self.list(self.bounded())));
        let figures = [self.list(self.exact())].into_iter().chain(bounds).chain(estimates);
        match figures.filter(|text| !text.is_empty()).join(", ") {
            figures if figures.is_empty() => format!("`{}`", self.verdict()),
            figures => figures,
        }
    }

    fn value(&self, quantity: Quantity) -> Option<Value> {
        let bound = self.record.figures.bound(quantity);
        let bound = bound.map(|bound| Value::Range(bound.count.try_into().ok(), None));
        self.figure(quantity).map(|figure| figure.value.clone()).or(bound)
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
        caveats.extend(self.has_bounds().then(|| {
            Caveat::from("A lower bound is the time of the longest run found. The worst time may be greater.".to_owned())
        }));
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
        let bounds = self.record.figures.at_least.values().map(|bound| &bound.run);
        runs.chain(bounds).chain(self.trace()).map(weight_of).sum()
    }
}
