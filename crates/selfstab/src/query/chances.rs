//! What [`time`](crate::time()) adds for an algorithm that tosses coins.

use std::cmp::Ordering;

use selfstab_base::{Error, Fail};
use selfstab_engine::Problem;
use selfstab_engine::chance::{self, Accuracy, Quantity};
use selfstab_report::json::Json;
use selfstab_report::page::{Cell, Page, counted};
use selfstab_report::{Trace, entitle};
use selfstab_state::TimeUnit;
use serde::{Deserialize, Serialize};

use crate::query::estimate::{Estimate, EstimateRecord};
use crate::query::network::GraphRecord;
use crate::query::{Algorithm, Settings};

const USUAL_PRECISION: f64 = 1e-6;

/// The fields of the quantities, in their order.
pub const QUANTITIES: [&str; 3] = ["expected_steps", "expected_moves", "probability_within"];

/// What the options ask of an algorithm that tosses coins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Odds {
    /// The relative width of an interval.
    pub precision: Option<f64>,
    /// Whether to find fractions.
    pub exact: bool,
    /// The steps within which the chance of being legal is wanted.
    pub within: Option<u64>,
}

impl Odds {
    /// Refuses what has no meaning for the times of `algorithm` in these `units`.
    pub fn suit(self, algorithm: &Algorithm, units: &[TimeUnit]) -> Result<(), Error> {
        let foreign = units.iter().find(|it| !algorithm.usual_units().contains(it));
        match (algorithm.is_random(), self.precision, foreign) {
            (false, ..) if self != Self::default() => Err(Error::unsupported(format!(
                "`precision`, `exact` and `within` are for rules with `random`, and {} has none",
                algorithm.name()
            ))),
            (true, Some(precision), _) if !(1e-14..1.0).contains(&precision) => {
                Err(Error::input(format!(
                    "the precision is a relative width from 1e-14 up to 1, and not {precision}"
                )))
            }
            (true, _, Some(unit)) => Err(Error::unsupported(format!(
                "{unit} are not measured for rules with `random`; ask for steps or moves"
            ))),
            _ => Ok(()),
        }
    }

    /// A text that tells these from any others. It is empty for the default.
    pub fn key(self) -> String {
        let precision = self.precision.map(|it| format!("precision={it:e};"));
        precision
            .into_iter()
            .chain(self.exact.then(|| "exact;".to_owned()))
            .chain(self.within.map(|it| format!("within={it};")))
            .collect()
    }
}

impl Settings {
    /// Shows `report` each quantity of a `problem` that stabilizes, by its position, with its worst start.
    pub(crate) fn estimate_each(
        &self,
        problem: Problem<'_>,
        units: &[TimeUnit],
        mut report: impl FnMut(usize, EstimateRecord, Option<selfstab_state::Trace>),
    ) -> Result<(), Error> {
        let quantities = Vec::from_iter(
            units
                .iter()
                .map(|&it| Quantity::Expected(it))
                .chain(self.odds.within.map(Quantity::Within)),
        );
        if !problem.protocol.goal().is_random || quantities.is_empty() {
            return Ok(());
        }
        let precision = self.odds.precision.unwrap_or(USUAL_PRECISION);
        chance::measure(
            problem,
            &quantities,
            Accuracy { precision, exact: self.odds.exact },
            |quantity, found| {
                let position = match quantity {
                    Quantity::Expected(unit) => usize::from(unit == TimeUnit::Moves),
                    Quantity::Within(_) => WITHIN,
                };
                report(
                    position,
                    EstimateRecord::new(found.as_ref(), precision),
                    found.map(|it| it.start),
                );
            },
        )
    }
}

/// The position of `probability_within`.
pub(crate) const WITHIN: usize = 2;

/// How the worse of two values of the quantity at `position` compares with the other.
pub(crate) fn worse(position: usize) -> Ordering {
    if position == WITHIN { Ordering::Less } else { Ordering::Greater }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PerQuantity<T> {
    expected_steps: Option<T>,
    expected_moves: Option<T>,
    probability_within: Option<T>,
}

impl<T> PerQuantity<T> {
    const EMPTY: Self =
        Self { expected_steps: None, expected_moves: None, probability_within: None };

    pub fn get(&self, position: usize) -> Option<&T> {
        [&self.expected_steps, &self.expected_moves, &self.probability_within][position].as_ref()
    }

    pub fn slot(&mut self, position: usize) -> &mut Option<T> {
        match position {
            0 => &mut self.expected_steps,
            1 => &mut self.expected_moves,
            _ => &mut self.probability_within,
        }
    }
}

/// The further fields of the document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Chances {
    pub within: Option<u64>,
    #[serde(flatten)]
    pub estimates: PerQuantity<EstimateRecord>,
    pub worst_starts: PerQuantity<WorstStart>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WorstStart {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<GraphRecord>,
    /// It has no steps.
    pub trace: Json<Trace>,
}

impl Chances {
    pub fn new(odds: Odds) -> Self {
        Self {
            within: odds.within,
            estimates: PerQuantity::EMPTY,
            worst_starts: PerQuantity::EMPTY,
        }
    }

    pub fn estimate(&self, position: usize) -> Option<Estimate> {
        self.estimates.get(position).cloned().map(Estimate)
    }

    /// Takes whatever `later` has found.
    pub fn adopt(&mut self, mut later: Self) {
        for position in (0..QUANTITIES.len())
            .filter(|&it| later.estimates.get(it).is_some())
            .collect::<Vec<_>>()
        {
            *self.estimates.slot(position) = later.estimates.slot(position).take();
            *self.worst_starts.slot(position) = later.worst_starts.slot(position).take();
        }
    }

    pub fn entitle(&mut self, question: &str) {
        for position in 0..QUANTITIES.len() {
            self.worst_starts
                .slot(position)
                .iter_mut()
                .for_each(|it| entitle(&mut it.trace.0, format!("{question}: a worst start")));
        }
    }

    /// Columns for each quantity that was found: as people read it, and then its ends and its fraction.
    pub fn summary(&self) -> impl Iterator<Item = (&'static str, Cell)> {
        const PARTS: [[&str; 3]; 3] = [
            ["expected_steps_low", "expected_steps_high", "expected_steps_exact"],
            ["expected_moves_low", "expected_moves_high", "expected_moves_exact"],
            ["probability_within_low", "probability_within_high", "probability_within_exact"],
        ];
        (0..QUANTITIES.len()).filter_map(|it| Some((it, self.estimate(it)?))).flat_map(
            |(position, estimate)| {
                let end = |end: f64| {
                    if end.is_finite() { Cell::Number(end.to_string()) } else { Cell::Empty }
                };
                let [low, high, exact] = PARTS[position];
                [
                    (QUANTITIES[position], Cell::Number(estimate.to_string())),
                    (low, end(estimate.low())),
                    (high, end(estimate.high())),
                    (exact, estimate.exact().into()),
                ]
            },
        )
    }

    /// `page`, with each worst start. It names the graph if there `are_many`.
    pub fn with_starts(&self, page: Page, are_many: bool) -> Page {
        let starts = Vec::from_iter(
            (0..QUANTITIES.len())
                .filter_map(|it| Some((self.name(it), self.worst_starts.get(it)?))),
        );
        starts.chunk_by(|one, next| one.1 == next.1).fold(page, |page, alike| {
            let (names, WorstStart { graph, trace }) =
                (Vec::from_iter(alike.iter().map(|it| &*it.0)), alike[0].1);
            let graph = graph
                .iter()
                .filter(|_| are_many)
                .map(|it| format!(", on the graph {}", it.describe()));
            page.paragraph()
                .line(format!(
                    "A worst start for the {}{}:",
                    names.join(" and the "),
                    String::from_iter(graph)
                ))
                .trace(&trace.0)
        })
    }

    /// A sentence for each quantity that was found.
    pub fn sentences(&self, over: &str) -> impl Iterator<Item = String> {
        (0..QUANTITIES.len()).filter_map(move |position| {
            let estimate = self.estimate(position)?;
            let between = format!("between {} and {}", estimate.low(), estimate.high());
            let value = match estimate.exact() {
                _ if estimate.is_unbounded() => "unbounded".to_owned(),
                Some(whole) if !whole.contains('/') => format!("exactly {whole}"),
                Some(fraction) => format!("exactly {fraction}, which is {between}"),
                None => between,
            };
            let reason = estimate.reason().map_or(String::new(), |it| format!(" ({it})"));
            Some(format!(
                "{} {}{over}: {value}{reason}.",
                if position == WITHIN { "Least" } else { "Worst" },
                self.name(position)
            ))
        })
    }

    fn name(&self, position: usize) -> String {
        match self.within.filter(|_| position == WITHIN) {
            Some(steps) => format!("chance of being legal within {}", counted(steps, "step")),
            None => QUANTITIES[position].replace('_', " "),
        }
    }
}
