//! A user's formula, compared with the cells of a table.
//!
//! Invariant: a cell agrees or differs only on what has been proved of it. An undecided cell can
//! differ, when the formula lies outside its interval, but can never agree.

use std::collections::HashMap;

use itertools::Itertools;
use num_traits::ToPrimitive;
use selfstab_base::{Error, Fail};
use selfstab_bounds::specialist::PARAMETER;
use selfstab_graph::Metric;
use selfstab_lang::enclosure::{between, unbounded, whole};
use selfstab_lang::{Formula, Program};
use selfstab_report::page::counted;

use super::on_graph::OnGraph;
use crate::answer::{Answer, Group, Heading, Tabulated, Value};
use crate::question::{Ask, Family, Quantity, Question};

#[derive(Clone, Debug)]
pub(super) struct Conjecture {
    pub text: String,
    formula: Formula,
    /// Whether the text is a condition, which the formula turns into 1 or 0.
    is_condition: bool,
    /// For a condition such as `moves <= n*n`: each name that it compares with a formula, and that formula.
    bounds: Vec<(String, Formula)>,
    /// What the cells ask. A number predicts the first quantity that this measures.
    ask: Ask,
}

impl PartialEq for Conjecture {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.ask.measure()) == (&other.text, other.ask.measure())
    }
}

impl Eq for Conjecture {}

/// A conjecture beside one cell.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    /// What the conjecture comes to there, if it has a value.
    pub expected: Option<Expected>,
    /// `None` where too little is known.
    pub agrees: Option<bool>,
    /// The first graphs on which it is wrong, if it is tested on each.
    pub group: Option<&'a Group>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub(super) enum Expected {
    Number(i64),
    Truth(bool),
}

impl Conjecture {
    pub(super) fn new(text: &str, program: Option<&Program>, ask: &Ask) -> Result<Self, Error> {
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
        let sides = formula.comparisons().into_iter().filter(|_| is_condition);
        let sides = sides.flat_map(|[one, other]| [(one.clone(), other.clone()), (other, one)]);
        let bounds =
            sides.filter_map(|(name, bound)| Some((name, Formula::parse(&bound, program).ok()?)));
        let bounds = bounds.collect();
        Ok(Self { text: text.trim().to_owned(), formula, is_condition, bounds, ask: ask.clone() })
    }

    /// The text of the file whose definitions it uses, if it uses any.
    pub(super) fn protocol(&self) -> Option<&str> {
        self.formula.program().map(Program::source)
    }

    /// Whether it has to be tested on each graph of `family`.
    pub(super) fn is_per_graph(&self, family: &Family) -> bool {
        self.formula.names().any(|name| family.varies_with_the_graph(name))
    }

    /// Refuses, before any search, a formula that cells like this one could not evaluate.
    pub(super) fn check_names(&self, question: &Question, heading: &Heading) -> Result<(), Error> {
        let algorithm = question.algorithm();
        let is_asked = |quantity: &Quantity| {
            *quantity != Quantity::Within || question.method.odds.within.is_some()
        };
        let figures = self
            .ask
            .quantities(question.is_by_chance())
            .into_iter()
            .filter(is_asked)
            .map(Quantity::name)
            .collect_vec();
        let mut words = self.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        if let Some(name) = words.find(|word| {
            algorithm.program.defines(word) && figures.iter().any(|figure| figure == word)
        }) {
            return Err(Error::input(format!(
                "the conjecture's `{name}` is both a figure of the table and a `let` of the file; rename the `let`"
            )));
        }
        let has_one_graph = shape_of(heading).next().is_some();
        let names = Metric::ALL.iter().map(|metric| metric.name());
        let shape = names.clone().filter(|&name| algorithm.parameters().all(|own| own != name));
        let varying = names.chain(algorithm.parameters());
        let varying = varying.filter(|name| question.family.varies_with_the_graph(name));
        let shape = shape.filter(|_| has_one_graph).chain(varying);
        let params = heading.numbers().map(|(name, _)| name);
        let known: Vec<&str> =
            params.chain(shape).chain(figures.iter().map(String::as_str)).unique().collect();
        if figures.is_empty() && !self.is_condition && !known.contains(&PARAMETER) {
            return Err(Error::input(
                "without a parameter k, a conjecture about verdicts must be a condition",
            ));
        }
        match self.formula.names().find(|name| !known.contains(name)) {
            Some(name) => Err(selfstab_base::unknown("name", name, known).at("the conjecture")),
            None => Ok(()),
        }
    }

    /// A cell with a breakdown agrees if each of its graphs does, and differs if one of them does.
    pub(super) fn compare<'a>(&self, row: &'a Answer) -> Comparison<'a> {
        let heading = row.heading();
        let Some(breakdown) = heading.breakdown() else {
            return self.compare_one(row.read(), shape_of(heading));
        };
        let each = breakdown.groups.iter().map(|group| {
            let on_graph = OnGraph { heading, group, ask: &self.ask };
            Comparison { group: Some(group), ..self.compare_one(&on_graph, on_graph.numbers()) }
        });
        let each = each.collect_vec();
        each.iter().find(|comparison| comparison.agrees == Some(false)).copied().unwrap_or_else(
            || {
                let all_agree = breakdown.limit.is_none()
                    && each.iter().all(|comparison| comparison.agrees == Some(true));
                let expected = each.iter().map(|comparison| comparison.expected).all_equal_value();
                let (expected, agrees) = (expected.ok().flatten(), all_agree.then_some(true));
                Comparison { expected, agrees, group: None }
            },
        )
    }

    /// Beside one answer, whose graph gives these `numbers`.
    fn compare_one(
        &self,
        read: &dyn Tabulated,
        numbers: impl Iterator<Item = (String, i64)>,
    ) -> Comparison<'static> {
        const UNKNOWN: Comparison<'_> = Comparison { expected: None, agrees: None, group: None };
        const DIFFERS: Comparison<'_> = Comparison { agrees: Some(false), ..UNKNOWN };
        let is_random = read.is_random();
        let predicted = self.ask.measured(is_random).first().copied();
        let figures = self.ask.quantities(is_random).into_iter();
        let figures: HashMap<_, _> =
            figures.filter_map(|quantity| Some((quantity.name(), read.value(quantity)?))).collect();
        let exact = figures.iter().filter_map(|(name, value)| {
            if let Value::Exactly(value) = value { Some((name.as_str(), *value)) } else { None }
        });
        let known = exact.chain(read.heading().numbers());
        let known: selfstab_lang::Params =
            numbers.chain(known.map(|(name, value)| (name.to_owned(), value))).collect();
        // Only where coins are tossed are figures intervals, and formulas worked out in fractions.
        let enclosure = |value: &Value| {
            if *value == Value::UNBOUNDED { Some(unbounded()) } else { value.enclosure() }
        };
        let given = |name: &str| match known.get(name) {
            Some(&value) => Some(between(value, value)),
            None => figures.get(name).and_then(enclosure).filter(|_| is_random),
        };
        let has_no_times = !self.ask.units().is_empty() && read.stabilizes() == Some(false);
        // A lower bound on a time can refute a condition, and never confirms one.
        let bound = |name: &str| match figures.get(name) {
            Some(&Value::Range(Some(least), None)) => Some(between(least, i64::MAX)),
            _ => None,
        };
        let has_bound =
            !self.ask.units().is_empty() && self.formula.names().any(|name| bound(name).is_some());
        let bounded = || self.formula.enclose(|name| given(name).or_else(|| bound(name)));
        if self.is_condition && has_bound && bounded().as_ref().and_then(whole) == Some(0) {
            return Comparison { expected: Some(Expected::Truth(false)), ..DIFFERS };
        }
        if read.skip_cause().is_some() || self.formula.names().any(|name| given(name).is_none()) {
            let is_unbounded =
                self.formula.names().any(|name| figures.get(name) == Some(&Value::UNBOUNDED));
            return if has_no_times || is_unbounded && !is_random { DIFFERS } else { UNKNOWN };
        }
        let whole_value = self.formula.eval(&known).ok().map(|value| between(value, value));
        let Some(value) = whole_value.or_else(|| is_random.then(|| self.formula.enclose(given))?)
        else {
            return DIFFERS;
        };
        let number = whole(&value);
        if self.is_condition {
            let holds = number.map(|number| number == 1);
            // A condition about verdicts has to hold in exactly the cells that stabilize.
            let wanted = if predicted.is_some() { Some(true) } else { read.stabilizes() };
            return Comparison {
                expected: holds.map(Expected::Truth),
                agrees: holds.zip(wanted).map(|(holds, wanted)| holds == wanted),
                group: None,
            };
        }
        let agrees = match predicted.map(|quantity| read.value(quantity)) {
            _ if has_no_times || number.is_some_and(|number| read.excludes(number)) => Some(false),
            // A number about verdicts is the k from which instances stabilize.
            None => read
                .stabilizes()
                .zip(known.get(PARAMETER).copied().zip(number))
                .map(|(stabilizes, (k, from))| stabilizes == (k >= from)),
            Some(Some(Value::Range(Some(least), None))) if !self.ask.units().is_empty() => {
                number.and_then(|number| (number < least).then_some(false))
            }
            Some(Some(Value::Range(_, at_most))) => {
                at_most.zip(number).and_then(|(most, number)| (most < number).then_some(false))
            }
            Some(found) => found.as_ref().and_then(enclosure).and_then(|found| {
                let is_apart = value[1] < found[0] || found[1] < value[0];
                (is_apart || (value == found && found[0] == found[1])).then_some(!is_apart)
            }),
        };
        Comparison { expected: number.map(Expected::Number), agrees, group: None }
    }

    /// The value that it gives for `quantity` in the cell of `row`, or else its first bound on that. There
    /// is none where that needs a figure, or differs from graph to graph.
    pub(super) fn curve(&self, row: &Answer, quantity: Quantity, is_random: bool) -> Option<f64> {
        let known = shape_of(row.heading())
            .chain(row.params().map(|(name, value)| (name.to_owned(), value)));
        let known: selfstab_lang::Params = known.collect();
        let bounds = self.bounds.iter().filter(|(name, _)| *name == quantity.name());
        let is_predicted =
            !self.is_condition && self.ask.measured(is_random).first() == Some(&quantity);
        let mut formulas =
            is_predicted.then_some(&self.formula).into_iter().chain(bounds.map(|(_, bound)| bound));
        formulas.find_map(|formula| match formula.eval(&known) {
            Ok(value) => Some(value as f64),
            Err(_) if is_random => {
                let [value, _] =
                    formula.enclose(|name| known.get(name).map(|&value| between(value, value)))?;
                value.to_f64()
            }
            Err(_) => None,
        })
    }

    /// Whether `row` differs from it, and it speaks of `quantity` or of nothing else that is drawn.
    pub(super) fn differs_in(&self, row: &Answer, quantity: Quantity, is_random: bool) -> bool {
        let drawn =
            self.ask.drawn(is_random).into_iter().map(|(quantity, _)| quantity).collect_vec();
        let is_named =
            |quantity: &Quantity| self.formula.names().any(|name| name == quantity.name());
        let is_meant =
            is_named(&quantity) || !drawn.iter().any(is_named) && drawn.first() == Some(&quantity);
        is_meant && self.compare(row).agrees == Some(false)
    }

    /// Such as "conjecture: moves ≤ 3·n".
    pub(super) fn in_a_legend(&self) -> String {
        let signs = [("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("==", "="), ("*", "·"), ("-", "−")];
        let text =
            signs.iter().fold(self.text.clone(), |text, (typed, set)| text.replace(typed, set));
        match self.ask == Ask::Verdict && !self.is_condition {
            true => format!("conjecture: {PARAMETER} ≥ {text}"),
            false => format!("conjecture: {text}"),
        }
    }

    /// What `row` has found, in words.
    fn found_in(&self, row: &Answer) -> String {
        match row.read().value(Quantity::Witnessed).filter(|_| self.ask == Ask::Witness) {
            Some(Value::Exactly(value)) => format!("{PARAMETER} = {value}"),
            _ => row.read().in_words(),
        }
    }

    /// The outcome over `rows`, in a sentence.
    pub(super) fn sentence(&self, rows: &[Answer]) -> String {
        let text = &self.text;
        let comparisons: Vec<_> = rows.iter().map(|row| self.compare(row)).collect();
        let count = |agrees| {
            comparisons.iter().filter(|comparison| comparison.agrees == Some(agrees)).count()
        };
        let compared = counted(count(true) + count(false), "cell");
        let Some(first) =
            comparisons.iter().position(|comparison| comparison.agrees == Some(false))
        else {
            return match count(true) {
                0 => format!("The conjecture {text} could be compared with no cell."),
                _ => format!(
                    "The conjecture {text} agrees with {compared}, and differs from none.{}",
                    graphs_tested(rows)
                ),
            };
        };
        let gives = match comparisons[first].expected {
            Some(Expected::Number(value)) => format!("gives {value}"),
            Some(Expected::Truth(truth)) => format!("is {truth}"),
            None => "has no value".to_owned(),
        };
        let (cell, found) = (rows[first].heading().label(), self.found_in(&rows[first]));
        let (graph, found) = match comparisons[first].group {
            Some(group) => {
                let on_graph = OnGraph { heading: rows[first].heading(), group, ask: &self.ask };
                let is_used = |(name, _): &(String, i64)| {
                    self.formula.names().any(|used| used == name)
                        && rows[first].param(name).is_none()
                };
                let used = group.shape.values().filter(is_used);
                let used = used.map(|(name, value)| format!(", with {name} = {value}")).join("");
                let graph = format!(", on the graph {}{used}", group.first.describe());
                (graph, format!("the result on that graph is {}", on_graph.in_words()))
            }
            None => (String::new(), format!("the table has {found}")),
        };
        format!(
            "The conjecture {text} differs from {} of {compared}, first at {cell}{graph}: it {gives}, \
             and {found}.",
            count(false)
        )
    }
}

/// What a formula may use of the only graph of a cell.
fn shape_of(heading: &Heading) -> impl Iterator<Item = (String, i64)> {
    let shape = heading.network.as_ref().and_then(|network| network.shape());
    shape.unwrap_or_default().values().collect_vec().into_iter()
}

/// A sentence on how many graphs were tested one by one, if any were.
fn graphs_tested(rows: &[Answer]) -> String {
    let groups =
        rows.iter().filter_map(|row| row.heading().breakdown()).flat_map(|all| &all.groups);
    match groups.map(|group| group.count).sum::<usize>() {
        0 => String::new(),
        graphs => format!(" It was tested on each graph, {graphs} in all."),
    }
}
