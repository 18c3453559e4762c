//! Tables: one measure, over every combination of some parameters and demons.
//!
//! Invariant: a finished row depends on its cell alone. It is the same on any number of threads,
//! in any shard, on any worker, and whether it was computed now or read from a results file.

mod cell;
mod certify;
mod columns;
mod conjecture;
mod display;
mod fit;
mod guess;
mod job;
mod lanes;
mod layout;
mod notes;
mod on_graph;
mod picture;
mod plan;
mod preview;
mod recall;
mod series;
mod sweep;

use selfstab_base::Error;
use selfstab_bounds::specialist::PARAMETER;
use selfstab_report::Format;
use selfstab_report::json::{self, Json};
use selfstab_state::TimeUnit;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use self::conjecture::{Conjecture, Expected};
pub use self::guess::Guess;
use self::guess::GuessRecord;
pub use self::job::Job;
use self::layout::{Layout, Style};
pub use self::plan::Plan;
pub use self::sweep::Sweep;
use crate::answer::{Answer, Graph, GraphRecord, MinK, Stored};
use crate::question::{Algorithm, Ask, Measure, Options, Params};

/// Measures every combination of the values in `params`, the first parameter changing slowest.
///
/// The limits in `options` hold for the whole table. Cells that they stop are undecided, and
/// cells that break one of the algorithm's `require` lines are skipped.
///
/// ```
/// use selfstab::{Algorithm, Demon, Options, Params, Sweep};
///
/// let sweep = Sweep::new().demons([Demon::Central, Demon::Distributed]);
/// let params = Params::new().n(4..=5).l(2);
/// let table = selfstab::table(&Algorithm::builtin("alg3")?, &params, &sweep, &Options::new())?;
/// let least = table.rows().iter().map(|row| row.as_min_k()?.min_k());
/// assert!(least.eq([9, 10, 13, 15].map(Some)));
/// println!("{table}");
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn table(
    algorithm: &Algorithm,
    params: &Params,
    sweep: &Sweep,
    options: &Options,
) -> Result<Table, Error> {
    let mut plan = Plan::new(algorithm, params, sweep, options)?;
    plan.run()?;
    Ok(plan.table())
}

/// The result of [`table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Table {
    algorithm: String,
    /// What each cell asks.
    ask: Ask,
    rows: Vec<Answer>,
    conjecture: Option<Conjecture>,
    has_guesses: bool,
    layout: Layout,
    style: Style,
}

#[derive(Serialize)]
struct Written<'a> {
    algorithm: &'a str,
    measure: Json<Measure>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<Json<TimeUnit>>,
    complete: bool,
    conjecture: Option<Outcome<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guesses: Option<Vec<GuessRecord>>,
    #[serde(flatten)]
    layout: &'a Layout,
    #[serde(skip_serializing_if = "Style::is_default")]
    plot: Style,
    rows: Vec<Stored<'a>>,
}

#[derive(Serialize)]
struct Outcome<'a> {
    formula: &'a str,
    /// The algorithm's text, if the formula uses its definitions.
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<&'a str>,
    agreeing: usize,
    differing: usize,
    first_difference: Option<Difference>,
}

#[derive(Serialize)]
struct Difference {
    row: usize,
    params: serde_json::Value,
    demon: &'static str,
    fairness: &'static str,
    expected: Option<Expected>,
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<GraphRecord>,
}

/// The fields from which the others follow.
#[derive(Deserialize)]
struct Read {
    algorithm: String,
    measure: Json<Measure>,
    units: Option<Vec<Json<TimeUnit>>>,
    conjecture: Option<Formula>,
    guesses: Option<IgnoredAny>,
    pivot: Option<String>,
    #[serde(default)]
    columns: Vec<String>,
    #[serde(default)]
    plot: Style,
    rows: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Formula {
    formula: String,
    protocol: Option<String>,
}

impl Formula {
    fn open(self, ask: &Ask) -> Result<Conjecture, Error> {
        let algorithm = self.protocol.map(|text| Algorithm::from_source("`protocol`", &text));
        let algorithm = algorithm.transpose()?;
        Conjecture::new(&self.formula, algorithm.as_ref().map(|algorithm| &algorithm.program), ask)
    }
}

impl Table {
    /// The name of the algorithm.
    pub fn algorithm(&self) -> &str {
        &self.algorithm
    }

    /// What each cell holds.
    pub fn measure(&self) -> Measure {
        self.ask.measure()
    }

    /// A row for each cell. The first parameter changes slowest, and the demon and fairness fastest.
    pub fn rows(&self) -> &[Answer] {
        &self.rows
    }

    /// Whether every cell is finished or skipped.
    pub fn is_complete(&self) -> bool {
        self.rows.iter().all(|row| row.limit().is_none())
    }

    /// The first row that is proved to differ from the [conjecture](Sweep::conjecture).
    pub fn first_difference(&self) -> Option<&Answer> {
        let conjecture = self.conjecture.as_ref()?;
        self.rows.iter().find(|row| conjecture.compare(row).agrees == Some(false))
    }

    /// The first graph of [that row](Self::first_difference) on which the conjecture is wrong, if it is
    /// tested on each.
    pub fn first_differing_graph(&self) -> Option<Graph> {
        let group = self.conjecture.as_ref()?.compare(self.first_difference()?).group?;
        Some(Graph(group.first.clone()))
    }

    /// Whether the [conjecture](Sweep::conjecture) holds in the table: `false` if a cell differs from it,
    /// and `true` if some cell agrees and none differs. Without one, or with no cell to compare, there is no answer.
    pub fn conjecture_holds(&self) -> Option<bool> {
        let conjecture = self.conjecture.as_ref()?;
        self.rows.iter().filter_map(|row| conjecture.compare(row).agrees).min()
    }

    /// What became of the [conjecture](Sweep::conjecture), in a sentence for people.
    pub fn conjecture(&self) -> Option<String> {
        Some(self.conjecture.as_ref()?.sentence(&self.rows))
    }

    /// The table written in `format`, ending in a newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Json => self.to_json(),
            _ => self.page(format).render(format),
        }
    }

    /// The whole table, as a JSON document. Each row is the document of its own result.
    pub fn to_json(&self) -> String {
        json::write(&Written {
            algorithm: &self.algorithm,
            measure: Json(self.measure()),
            units: self.ask.units().iter().copied().map(Json).collect(),
            guesses: self
                .has_guesses
                .then(|| self.guesses().into_iter().map(|guess| guess.0).collect()),
            layout: &self.layout,
            plot: self.style.clone(),
            complete: self.is_complete(),
            conjecture: self.conjecture.as_ref().map(|conjecture| self.outcome(conjecture)),
            rows: self.rows.iter().map(Stored).collect(),
        })
    }

    /// The table that wrote this document. It is taken on trust, and not checked again.
    pub fn from_json(document: &str) -> Result<Self, Error> {
        let Read {
            algorithm,
            measure: Json(measure),
            units,
            conjecture,
            guesses,
            pivot,
            columns,
            plot,
            rows,
        } = json::read(document)?;
        let rows: Vec<_> =
            rows.iter().map(|row| Answer::from_raw(measure, row)).collect::<Result<_, _>>()?;
        let units = units.map_or(TimeUnit::ALL.into(), |units| {
            Vec::from_iter(units.into_iter().map(|Json(unit)| unit))
        });
        let ask = Ask::of_cells(
            measure,
            &units,
            rows.iter().find_map(Answer::as_min_k).map_or(PARAMETER, MinK::minimized),
        );
        Ok(Self {
            algorithm,
            rows,
            conjecture: conjecture.map(|written| written.open(&ask)).transpose()?,
            ask,
            has_guesses: guesses.is_some(),
            layout: Layout { pivot, columns },
            style: plot,
        })
    }

    fn outcome<'a>(&self, conjecture: &'a Conjecture) -> Outcome<'a> {
        let comparisons: Vec<_> = self.rows.iter().map(|row| conjecture.compare(row)).collect();
        let count = |agrees| {
            comparisons.iter().filter(|comparison| comparison.agrees == Some(agrees)).count()
        };
        let first = comparisons.iter().position(|comparison| comparison.agrees == Some(false));
        Outcome {
            formula: &conjecture.text,
            protocol: conjecture.protocol(),
            agreeing: count(true),
            differing: count(false),
            first_difference: first.map(|row| Difference {
                row,
                params: self.rows[row].params().collect(),
                demon: self.rows[row].demon().name(),
                fairness: self.rows[row].fairness().name(),
                expected: comparisons[row].expected,
                graph: comparisons[row].group.map(|group| group.first.clone()),
            }),
        }
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.render(Format::Text).trim_end())
    }
}
