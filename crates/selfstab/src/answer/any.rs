//! An answer of any kind. This is the one file that tells the kinds apart.

use std::sync::Arc;

use selfstab_base::{Error, Limit};
use selfstab_report::json::{self, Document};
use selfstab_report::{Format, Trace};
use selfstab_state::{Demon, Fairness};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::blank::Blank;
use super::check::{Check, CheckRecord};
use super::figures::Figures;
use super::heading::Heading;
use super::least::{MinK, MinKStatus};
use super::proof::Proof;
use super::tabulated::Tabulated;
use super::time::Time;
use super::warning::{Warning, WarningRecord};
use super::watched::Watches;
use crate::question::{Measure, Question};

/// The answer to any question: what [`ask`](crate::ask()) returns, and what each cell of a
/// [`Table`](crate::Table) holds. It is also called `Row`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// A least value. In a table, also one that is skipped or was not reached.
    MinK(MinK),
    /// A verdict or a witness.
    Check(Check),
    /// Times.
    Time(Box<Time>),
    /// A verdict on every number of machines.
    Proof(Proof),
    /// A cell of a table that has no result.
    Blank(Blank),
}

impl Answer {
    /// Its parameters, defaults included, in the order of their declaration; and then `faults` and
    /// `byzantine`, if it has a bound on those.
    pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
        self.heading().numbers()
    }

    /// The value of one of the [`params`](Self::params).
    pub fn param(&self, name: &str) -> Option<i64> {
        self.heading().number(name)
    }

    /// The demon that it holds for.
    pub fn demon(&self) -> Demon {
        self.heading().model.demon
    }

    /// The fairness that it holds for.
    pub fn fairness(&self) -> Fairness {
        self.heading().model.notion.fairness
    }

    /// What its graphs were asked for as, if it has any.
    pub fn graph_name(&self) -> Option<&str> {
        Some(&self.heading().network.as_ref()?.graph_name)
    }

    /// Whether the algorithm, or the measure, is not defined for this cell of a table.
    pub fn is_skipped(&self) -> bool {
        self.read().skip_cause().is_some()
    }

    /// What kept it from being finished, if anything did.
    pub fn limit(&self) -> Option<Limit> {
        self.read().limit().or_else(|| Some(self.heading().breakdown()?.limit?.0))
    }

    /// Whether it holds the [lower bounds](Time::is_lower_bound) that were asked for. Its limit is then no mishap.
    pub fn is_lower_bound(&self) -> bool {
        self.as_time().is_some_and(Time::is_lower_bound)
    }

    /// Whether the instance stabilizes, or for a least value whether any does, unless that is undecided.
    pub fn stabilizes(&self) -> Option<bool> {
        match self.as_min_k().map(MinK::status) {
            Some(MinKStatus::Exact) => Some(true),
            Some(MinKStatus::NoneInRange) => Some(false),
            _ => self.read().stabilizes(),
        }
    }

    /// Signs that it means less than it seems to.
    pub fn warnings(&self) -> Vec<Warning> {
        WarningRecord::shown(self.read().fine_print().warnings)
    }

    /// The run that shows a violation, if it has one.
    pub fn trace(&self) -> Option<&Trace> {
        match self {
            Self::Check(result) => result.trace(),
            Self::Time(result) => result.trace(),
            Self::Proof(result) => result.trace(),
            Self::MinK(_) | Self::Blank(_) => None,
        }
    }

    /// The result, if it is a least value.
    pub fn as_min_k(&self) -> Option<&MinK> {
        if let Self::MinK(result) = self { Some(result) } else { None }
    }

    /// The result, if it is one of times.
    pub fn as_time(&self) -> Option<&Time> {
        if let Self::Time(result) = self { Some(result) } else { None }
    }

    /// It, written in `format` and ending in a newline.
    pub fn render(&self, format: Format) -> String {
        match self {
            Self::MinK(result) => result.render(format),
            Self::Check(result) => result.render(format),
            Self::Time(result) => result.render(format),
            Self::Proof(result) => result.render(format),
            Self::Blank(blank) => blank.render(format),
        }
    }

    /// What a table reads of it.
    pub(crate) fn read(&self) -> &dyn Tabulated {
        match self {
            Self::MinK(result) => result,
            Self::Check(result) => result,
            Self::Time(result) => &**result,
            Self::Proof(result) => result,
            Self::Blank(blank) => blank,
        }
    }

    pub(crate) fn heading(&self) -> &Heading {
        self.read().heading()
    }

    pub(crate) fn heading_mut(&mut self) -> &mut Heading {
        match self {
            Self::MinK(result) => &mut result.record.heading,
            Self::Check(result) => &mut result.record.heading,
            Self::Time(result) => &mut result.record.check.heading,
            Self::Proof(result) => &mut result.record.check.heading,
            Self::Blank(Blank(record)) => &mut record.heading,
        }
    }

    /// A stored answer, as it is given today to `question`, which has the same key.
    pub(crate) fn restated(mut self, question: &Arc<Question>) -> Result<Self, Error> {
        self.heading_mut().restate(question);
        // Making a result again gives its runs their titles.
        Ok(match self {
            Self::MinK(mut result) => {
                result.restate(question);
                Self::MinK(result)
            }
            Self::Check(Check { record }) => Self::Check(Check::from_record(CheckRecord {
                checked: question.checked(),
                ..record
            })?),
            Self::Time(mut result) => {
                result.record.check.checked = question.checked();
                Self::Time(Time::from_record(result.record)?.into())
            }
            Self::Proof(_) | Self::Blank(_) => self,
        })
    }

    /// Adds the values of `watches` to each of its runs.
    pub(crate) fn watch(&mut self, watches: &Watches) -> Result<(), Error> {
        let (check, figures) = match self {
            Self::Check(result) => (&mut result.record, None),
            Self::Time(result) => (&mut result.record.check, Some(&mut result.record.figures)),
            Self::Proof(result) => (&mut result.record.check, None),
            Self::MinK(_) | Self::Blank(_) => return Ok(()),
        };
        let worst = figures.into_iter().flat_map(Figures::runs_mut);
        let mut runs = check.trace.iter_mut().map(|trace| (&mut trace.0, None)).chain(worst);
        runs.try_for_each(|(run, graph)| watches.add_to(run, &check.heading, graph))
    }

    /// Whether it is a stored least value whose larger values no search has tried.
    pub(crate) fn stops_early(&self) -> bool {
        self.as_min_k().is_some_and(MinK::stops_at_the_least)
    }

    /// The same, where `limit` has kept the figures that were put off from being found.
    pub(crate) fn stopped_by(self, limit: Limit) -> Self {
        match self {
            Self::Time(times) if times.limit() == Some(Limit::Interrupted) => {
                Self::Time(times.completed(Err(limit)).into())
            }
            other => other,
        }
    }

    /// Its document, on one line.
    pub(crate) fn to_raw(&self) -> Box<RawValue> {
        serde_json::value::to_raw_value(&Stored(self)).expect("records have only text as keys")
    }

    /// The cell of a table of `measure` that wrote this `document`.
    pub(crate) fn from_raw(measure: Measure, document: &RawValue) -> Result<Self, Error> {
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

/// An answer, written as its own document.
pub(crate) struct Stored<'a>(pub &'a Answer);

impl Serialize for Stored<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Answer::MinK(result) => Document(&result.record).serialize(serializer),
            Answer::Check(result) => Document(&result.record).serialize(serializer),
            Answer::Time(result) => Document(&result.record).serialize(serializer),
            Answer::Proof(result) => Document(&result.record).serialize(serializer),
            Answer::Blank(Blank(record)) => Document(record).serialize(serializer),
        }
    }
}
