//! A user's formula, compared with the cells of a table.
//!
//! Invariant: a cell agrees or differs only on what has been proved of it. An undecided cell can
//! differ, when the formula lies outside its interval, but can never agree.

use crate::query::{QUANTITIES, Verdict, WorstTime, enclosure, program_of};
use selfstab_base::{Error, Fail, Named};
use selfstab_lang::enclosure::{between, unbounded, whole};
use selfstab_lang::{Formula, Params, Program};
use selfstab_report::page::counted;
use selfstab_state::TimeUnit;

use super::cell::Cell;
use super::{Measure, Row};
use crate::sweep::{MinK, MinKStatus};

#[derive(Clone, Debug)]
pub(super) struct Conjecture {
    pub text: String,
    formula: Formula,
    /// Whether the text is a condition, which the formula turns into 1 or 0.
    is_condition: bool,
    measure: Measure,
    /// The units of time that are measured. A number predicts the first.
    units: Vec<TimeUnit>,
}

impl PartialEq for Conjecture {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.measure) == (&other.text, other.measure)
    }
}

impl Eq for Conjecture {}

/// A conjecture beside one cell.
pub(super) struct Comparison {
    /// What the conjecture comes to there, if it has a value.
    pub expected: Option<Expected>,
    /// `None` where too little is known.
    pub agrees: Option<bool>,
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(untagged)]
pub(super) enum Expected {
    Number(i64),
    Truth(bool),
}

impl Conjecture {
    pub(super) fn new(
        text: &str,
        program: Option<&Program>,
        measure: Measure,
        units: &[TimeUnit],
    ) -> Result<Self, Error> {
        let (formula, is_condition) = match Formula::parse(text, program) {
            Ok(formula) => (formula, false),
            Err(error) => match Formula::parse(&format!("if {text} then 1 else 0"), program) {
                Ok(formula) => (formula, true),
                Err(_) => {
                    let hint = error.hint().map_or(String::new(), |hint| format!("; {hint}"));
                    let cause = error.message();
                    return Err(Error::input(format!("the conjecture `{text}`: {cause}{hint}")));
                }
            },
        };
        Ok(Self {
            text: text.trim().to_owned(),
            formula,
            is_condition,
            measure,
            units: units.into(),
        })
    }

    /// The text of the file whose definitions it uses, if it uses any.
    pub(super) fn protocol(&self) -> Option<&str> {
        self.formula.program().map(Program::source)
    }

    /// Refuses, before any search, a formula that cells like this one could not evaluate.
    pub(super) fn check_names(
        &self,
        Cell { family, settings, question: cell, .. }: &Cell,
    ) -> Result<(), Error> {
        let mut units: Vec<&str> = self.units.iter().map(|unit| unit.name()).collect();
        if family.algorithm.is_random() {
            let is_asked = |name: &&str| {
                name.strip_prefix("expected_")
                    .map_or(settings.odds.within.is_some(), |it| units.contains(&it))
            };
            units.extend(Vec::from_iter(QUANTITIES.into_iter().filter(is_asked)));
        }
        let figures: &[&str] = match self.measure {
            Measure::MinK => &["min_k", "stable_from"],
            Measure::Verdict => &[],
            Measure::Time => &units,
            Measure::Witness => &["k"],
        };
        let is_defined = |word: &&str| program_of(&family.algorithm).defines(word);
        let words = self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if let Some(name) = words.filter(is_defined).find(|word| figures.contains(word)) {
            return Err(Error::input(format!(
                "the conjecture's `{name}` is both a figure of the table and a `let` of the file; rename the `let`"
            )));
        }
        let params = cell.numbers().map(|(name, _)| name);
        let shape = cell.network.iter().filter_map(|it| it.shape()).flatten().map(|it| it.0);
        let shape = shape.filter(|&name| family.algorithm.parameters().all(|own| own != name));
        let known: Vec<&str> = params.chain(shape).chain(figures.iter().copied()).collect();
        if self.measure == Measure::Verdict && !self.is_condition && !known.contains(&"k") {
            let cause = "without a parameter k, a conjecture about verdicts must be a condition";
            return Err(Error::input(cause));
        }
        match self.formula.names().find(|name| !known.contains(name)) {
            Some(name) => Err(selfstab_base::unknown("name", name, known).at("the conjecture")),
            None => Ok(()),
        }
    }

    pub(super) fn compare(&self, row: &Row) -> Comparison {
        let known = known(row);
        if row.is_random() && row.verdict() == Some(Verdict::Stabilizes) {
            return self.compare_estimates(row, &known);
        }
        if row.is_skipped() || self.formula.names().any(|name| !known.contains_key(name)) {
            let differs = self.measure == Measure::Time && lacks_times(row, &self.formula);
            return Comparison { expected: None, agrees: differs.then_some(false) };
        }
        let Ok(value) = self.formula.eval(&known) else {
            return Comparison { expected: None, agrees: Some(false) };
        };
        let stabilizes = row.verdict().filter(|&it| it != Verdict::Undecided);
        let stabilizes = stabilizes.map(|it| it == Verdict::Stabilizes);
        if self.is_condition {
            let holds = value == 1;
            let agrees = match self.measure {
                Measure::Verdict => stabilizes.map(|it| it == holds),
                _ => Some(holds),
            };
            return Comparison { expected: Some(Expected::Truth(holds)), agrees };
        }
        let agrees = match row {
            Row::MinK(result) => is_least(result, value),
            Row::Check(_) if self.measure == Measure::Witness => {
                row.param("k").filter(|_| row.limit().is_none()).map(|k| k == value)
            }
            Row::Check(_) => stabilizes.zip(row.param("k")).map(|(it, k)| it == (k >= value)),
            Row::Time(result) => match self.units.first().and_then(|&unit| result.worst(unit)) {
                Some(worst) => {
                    Some(u64::try_from(value).is_ok_and(|it| worst == WorstTime::Exactly(it)))
                }
                None => stabilizes.filter(|&it| !it),
            },
            Row::Blank(_) => None,
        };
        Comparison { expected: Some(Expected::Number(value)), agrees }
    }

    /// The same for a cell of expected times, which are intervals. A number predicts the first.
    fn compare_estimates(&self, row: &Row, known: &Params) -> Comparison {
        let given = |name: &str| match (known.get(name), row) {
            (Some(&value), _) => Some(between(value, value)),
            (_, Row::Time(result))
                if TimeUnit::parse(name).is_ok_and(|it| result.worst(it).is_some()) =>
            {
                Some(unbounded())
            }
            _ => row.estimate(name).map(|it| enclosure(&it).unwrap_or_else(unbounded)),
        };
        if self.formula.names().any(|it| given(it).is_none()) {
            return Comparison { expected: None, agrees: None };
        }
        let Some(value) = self
            .formula
            .eval(known)
            .ok()
            .map(|it| between(it, it))
            .or_else(|| self.formula.enclose(given))
        else {
            return Comparison { expected: None, agrees: Some(false) };
        };
        if self.is_condition {
            let holds = whole(&value).map(|it| it == 1);
            return Comparison { expected: holds.map(Expected::Truth), agrees: holds };
        }
        let agrees = given(&format!("expected_{}", self.units[0])).and_then(|found| {
            let is_apart = value[1] < found[0] || found[1] < value[0];
            (is_apart || (value == found && found[0] == found[1])).then_some(!is_apart)
        });
        Comparison { expected: whole(&value).map(Expected::Number), agrees }
    }

    /// The outcome over `rows`, in a sentence.
    pub(super) fn sentence(&self, rows: &[Row], found: impl Fn(&Row) -> String) -> String {
        let text = &self.text;
        let comparisons: Vec<_> = rows.iter().map(|row| self.compare(row)).collect();
        let count = |agrees| comparisons.iter().filter(|it| it.agrees == Some(agrees)).count();
        let compared = counted(count(true) + count(false), "cell");
        let Some(first) = comparisons.iter().position(|it| it.agrees == Some(false)) else {
            return match count(true) {
                0 => format!("The conjecture {text} could be compared with no cell."),
                _ => {
                    format!("The conjecture {text} agrees with {compared}, and differs from none.")
                }
            };
        };
        let gives = match comparisons[first].expected {
            Some(Expected::Number(value)) => format!("gives {value}"),
            Some(Expected::Truth(truth)) => format!("is {truth}"),
            None => "has no value".to_owned(),
        };
        let (cell, found) = (rows[first].question().label(), found(&rows[first]));
        format!(
            "The conjecture {text} differs from {} of {compared}, first at {cell}: it {gives}, \
             and the table has {found}.",
            count(false)
        )
    }
}

/// The cell's parameters, and those of its figures that are known.
fn known(row: &Row) -> Params {
    let figures = match row {
        Row::MinK(result) if result.is_at_lower_end() => Vec::new(),
        Row::MinK(result) => vec![("min_k", result.min_k()), ("stable_from", result.stable_from())],
        Row::Time(result) => {
            let figure = |&unit: &TimeUnit| match result.worst(unit) {
                Some(WorstTime::Exactly(count)) => (unit.name(), count.try_into().ok()),
                _ => (unit.name(), None),
            };
            TimeUnit::CHOICES.iter().map(figure).collect()
        }
        Row::Check(_) | Row::Blank(_) => Vec::new(),
    };
    let figures = figures.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let shape = row.question().network.iter().filter_map(|it| it.shape()).flatten();
    shape
        .map(|(name, value)| (name as &str, value))
        .chain(figures)
        .chain(row.params())
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}

/// Whether the cell is proved to have no finite time in a unit that `formula` speaks of.
fn lacks_times(row: &Row, formula: &Formula) -> bool {
    let Row::Time(result) = row else { return false };
    let is_unbounded = |&unit: &TimeUnit| {
        result.worst(unit) == Some(WorstTime::Unbounded)
            && formula.names().any(|it| it == unit.name())
    };
    result.verdict() == Verdict::Fails || TimeUnit::CHOICES.iter().any(is_unbounded)
}

/// Whether `value` is the least that stabilizes and no larger one was found to fail, if the scan has settled that.
fn is_least(result: &MinK, value: i64) -> Option<bool> {
    if !result.larger_failing().is_empty() {
        return Some(false);
    }
    if result.status() == MinKStatus::Exact && !result.is_at_lower_end() {
        return Some(result.min_k() == Some(value));
    }
    let is_excluded =
        result.failing_k().contains(&value) || result.at_most().is_some_and(|most| most < value);
    is_excluded.then_some(false)
}
