//! Some of the many graphs of a cell, read as a row of their own.

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_report::page::Cell;

use crate::answer::{Estimate, Group, Heading, Tabulated, Value};
use crate::question::{Ask, Quantity};

/// One group of the breakdown of a cell that has this `heading`, and that asks `ask`.
pub(super) struct OnGraph<'a> {
    pub heading: &'a Heading,
    pub group: &'a Group,
    pub ask: &'a Ask,
}

impl OnGraph<'_> {
    /// The metrics of its graphs, and the parameters that vary with the graph.
    pub fn numbers(&self) -> impl Iterator<Item = (String, i64)> {
        self.group.shape.values().chain(self.group.first.params.clone())
    }

    fn least(&self) -> Option<i64> {
        self.group.found.figures.get(&Quantity::Least.name())?.whole()
    }

    /// The first value above the least that fails again.
    fn relapse(&self) -> Option<i64> {
        let least = self.least()?;
        self.group.found.failing.iter().copied().find(|&value| value > least)
    }
}

impl Tabulated for OnGraph<'_> {
    fn heading(&self) -> &Heading {
        self.heading
    }

    fn limit(&self) -> Option<Limit> {
        None
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        Vec::new()
    }

    fn in_words(&self) -> String {
        let found = &self.group.found;
        let figure = |quantity: Quantity| {
            let value = match self.value(quantity)? {
                Value::Exactly(count) => count.to_string(),
                other => Estimate(other).to_string(),
            };
            Some(format!("{value} {}", quantity.in_words()))
        };
        match (self.ask, self.least()) {
            (_, Some(least)) => {
                let relapse = self.relapse().map(|value| format!(", but {value} fails"));
                let bound = if found.at_lower_end { "≤ " } else { "" };
                format!("{bound}{least}{}", relapse.unwrap_or_default())
            }
            (Ask::Least(_), None) => "none in the range".to_owned(),
            _ if !found.stabilizes => "`fails`".to_owned(),
            _ if found.figures.is_empty() => "`stabilizes`".to_owned(),
            _ => self.ask.quantities(self.is_random()).into_iter().filter_map(figure).join(", "),
        }
    }

    fn value(&self, quantity: Quantity) -> Option<Value> {
        match self.group.found.figures.get(&quantity.name()) {
            _ if quantity == Quantity::Least && self.group.found.at_lower_end => {
                Some(Value::Range(None, self.least()))
            }
            value => value.cloned(),
        }
    }

    fn excludes(&self, value: i64) -> bool {
        self.group.found.failing.contains(&value) || self.relapse().is_some()
    }

    fn stabilizes(&self) -> Option<bool> {
        Some(self.group.found.stabilizes).filter(|_| !matches!(self.ask, Ask::Least(_)))
    }

    fn is_random(&self) -> bool {
        Quantity::OF_CHANCE.into_iter().any(|quantity| self.value(quantity).is_some())
    }
}
