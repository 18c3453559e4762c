//! A cell's result, whichever measure gave it.

use crate::query::{Check, Estimate, FinePrint, QUANTITIES, Question, Recorded, Time, Verdict};
use selfstab_base::{Error, Limit, Named};
use selfstab_report::Trace;
use selfstab_report::json::{self, Document, Json, JsonLimit};
use selfstab_report::page::Cell;
use selfstab_state::{Demon, Fairness, TimeUnit};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::Measure;
use crate::sweep::{MinK, MinKStatus};

/// One cell of a [`Table`](super::Table), as its measure gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "programs match on these variants as they are")]
pub enum Row {
    /// A cell of [`Measure::MinK`], also one that is skipped or was not reached.
    MinK(MinK),
    /// A cell of [`Measure::Verdict`] or [`Measure::Witness`].
    Check(Check),
    /// A cell of [`Measure::Time`].
    Time(Box<Time>),
    /// A cell without a result.
    Blank(Blank),
}

/// A cell that was [skipped](Row::is_skipped), or that a [limit](Row::limit) left untouched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blank(BlankRecord);

/// Invariant: it has either a limit or a reason for being skipped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct BlankRecord {
    #[serde(flatten)]
    question: Question,
    status: Json<MinKStatus>,
    verdict: Option<Json<Verdict>>,
    limit: Option<JsonLimit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<String>,
}

impl Row {
    /// The cell's parameters, defaults included, in the order of their declaration; and then
    /// `faults`, if it has a bound on those.
    pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
        self.question().numbers()
    }

    /// The value of one of the [`params`](Self::params).
    pub fn param(&self, name: &str) -> Option<i64> {
        self.params().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// The cell's demon.
    pub fn demon(&self) -> Demon {
        self.question().demon.0
    }

    /// The cell's fairness.
    pub fn fairness(&self) -> Fairness {
        self.question().fairness.0
    }

    /// What the cell's graphs were asked for as, if it has any.
    pub fn graph_name(&self) -> Option<&str> {
        self.question().network.as_ref().map(|it| it.graph_name.as_str())
    }

    /// Whether the algorithm, or the measure, is not defined for the cell.
    pub fn is_skipped(&self) -> bool {
        self.skip_cause().is_some()
    }

    /// What kept the cell from being finished, if anything did.
    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::MinK(result) => result.limit(),
            Self::Check(result) => result.limit(),
            Self::Time(result) => result.limit(),
            Self::Blank(Blank(record)) => record.limit.map(|it| it.0),
        }
    }

    /// The result, if the cell holds a least value.
    pub fn as_min_k(&self) -> Option<&MinK> {
        if let Self::MinK(result) = self { Some(result) } else { None }
    }

    pub(super) fn skip_cause(&self) -> Option<&str> {
        match self {
            Self::MinK(result) => result.record.skipped.as_deref(),
            Self::Blank(Blank(record)) => record.skipped.as_deref(),
            Self::Check(_) | Self::Time(_) => None,
        }
    }

    pub(super) fn skipped(question: Question, cause: &Error) -> Self {
        let (status, skipped) = (Json(MinKStatus::Skipped), Some(cause.to_string()));
        Self::Blank(Blank(BlankRecord { question, status, verdict: None, limit: None, skipped }))
    }

    pub(super) fn untouched(question: Question, limit: Limit) -> Self {
        Self::Blank(Blank(BlankRecord {
            question,
            status: Json(MinKStatus::Undecided),
            verdict: Some(Json(Verdict::Undecided)),
            limit: Some(JsonLimit(limit)),
            skipped: None,
        }))
    }

    pub(super) fn question(&self) -> &Question {
        match self {
            Self::MinK(result) => &result.record.question,
            Self::Check(result) => &result.record().question,
            Self::Time(result) => &result.record().check.question,
            Self::Blank(Blank(record)) => &record.question,
        }
    }

    /// The same row, about the question that `change` makes of its own.
    pub(super) fn restated(mut self, change: impl FnOnce(&mut Question)) -> Result<Self, Error> {
        match self {
            Self::MinK(ref mut result) => change(&mut result.record.question),
            Self::Blank(Blank(ref mut record)) => change(&mut record.question),
            Self::Check(result) => return result.restated(change).map(Self::Check),
            Self::Time(result) => return result.restated(change).map(|it| Self::Time(it.into())),
        }
        Ok(self)
    }

    /// About how many values it holds, beyond those that every row has.
    pub(super) fn values(&self) -> u64 {
        let of_trace = |it: &Trace| (it.steps() + 1) * (it.state(0).len() + 8);
        let values: usize = match self {
            Self::MinK(result) => result.failing_k().len(),
            Self::Check(result) => result.trace().map_or(0, of_trace),
            Self::Time(result) => {
                let runs = TimeUnit::CHOICES.iter().filter_map(|&unit| result.run(unit));
                runs.chain(result.trace()).map(of_trace).sum()
            }
            Self::Blank(_) => 0,
        };
        values as u64
    }

    pub(super) fn fine_print(&self) -> FinePrint<'_> {
        match self {
            Self::MinK(result) => result.fine_print(),
            Self::Check(result) => result.record().fine_print(),
            Self::Time(result) => result.record().check.fine_print(),
            Self::Blank(_) => FinePrint::default(),
        }
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::MinK(_) => None,
            Self::Check(result) => Some(result.verdict()),
            Self::Time(result) => Some(result.verdict()),
            Self::Blank(Blank(record)) => record.verdict.map(|it| it.0),
        }
    }

    /// The columns of a verdict or a time that follow its question, by name.
    pub(super) fn summary(&self) -> Vec<(&'static str, Cell)> {
        match self {
            Self::Check(result) => result.summary(),
            Self::Time(result) => result.summary(),
            Self::MinK(_) | Self::Blank(_) => Vec::new(),
        }
    }

    /// The expected time or the probability with this name, if the row has it.
    pub(super) fn estimate(&self, name: &str) -> Option<Estimate> {
        let Self::Time(result) = self else { return None };
        let all = [
            result.expected(TimeUnit::Steps),
            result.expected(TimeUnit::Moves),
            result.probability_within(),
        ];
        QUANTITIES.iter().zip(all).find(|it| *it.0 == name)?.1
    }

    /// Whether it is known to be about an algorithm that tosses coins.
    pub(super) fn is_random(&self) -> bool {
        matches!(self, Self::Time(result) if result.surely().is_some())
    }

    /// The columns of the row's summary that follow its question, in the order of `names`.
    pub(super) fn answer_in(&self, names: &[&str]) -> Vec<Cell> {
        let (summary, mut cells) = (self.summary(), self.answer());
        if !summary.is_empty() {
            cells = names
                .iter()
                .map(|name| summary.iter().find(|it| it.0 == *name).map(|it| it.1.clone()).into())
                .collect();
        }
        cells.resize(names.len(), Cell::Empty);
        cells
    }

    /// The same, in their own order.
    pub(super) fn answer(&self) -> Vec<Cell> {
        let cells = |summary: Vec<(&str, Cell)>| summary.into_iter().map(|it| it.1).collect();
        match self {
            Self::MinK(result) => result.summary().into(),
            Self::Check(result) => cells(result.summary()),
            Self::Time(result) => cells(result.summary()),
            Self::Blank(Blank(record)) => vec![record.status.0.name().into()],
        }
    }

    /// The row's document, on one line.
    pub(super) fn to_raw(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(&Stored(self)).expect("records have only text as keys")
    }

    pub(super) fn from_raw(measure: Measure, document: &RawValue) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Peek {
            status: Option<String>,
            least: Option<String>,
        }
        let document = document.get();
        let Peek { status, least } = json::read(document)?;
        Ok(match measure {
            _ if status.is_some() && least.is_none() => Self::Blank(Blank(json::read(document)?)),
            Measure::MinK => Self::MinK(MinK::from_json(document)?),
            Measure::Verdict | Measure::Witness => Self::Check(Check::from_json(document)?),
            Measure::Time => Self::Time(Time::from_json(document)?.into()),
        })
    }
}

/// A row, written as the document that its measure would write.
pub(super) struct Stored<'a>(pub &'a Row);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Row::MinK(result) => Document(&result.record).serialize(serializer),
            Row::Check(result) => Document(result.record()).serialize(serializer),
            Row::Time(result) => Document(result.record()).serialize(serializer),
            Row::Blank(Blank(record)) => Document(record).serialize(serializer),
        }
    }
}
