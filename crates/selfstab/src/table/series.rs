//! A table as series: its rows along one parameter, for each setting of everything else.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_bounds::specialist::PARAMETER;
use selfstab_state::Fairness;

use super::Table;
use crate::answer::Answer;
use crate::question::Ask;

/// The rows that differ only in the parameter on the axis, by its rising value.
pub(super) struct Series<'a> {
    /// What sets them apart from the other rows, such as "l = 2, central".
    pub label: String,
    pub rows: Vec<(i64, &'a Answer)>,
}

impl Table {
    /// The parameters that were given. A witness's k is its answer.
    fn given(&self) -> Vec<&str> {
        let mut names = self.parameters();
        names.retain(|&name| self.ask != Ask::Witness || name != PARAMETER);
        names
    }

    /// `preferred` if it varies, or else the first parameter that does.
    pub(super) fn axis(&self, preferred: &str) -> &str {
        let names = self.given().into_iter().sorted_by_key(|&name| name != preferred).collect_vec();
        let varying = names.iter().find(|name| !self.follows_from(name, &[]));
        varying.or(names.first()).copied().unwrap_or_default()
    }

    pub(super) fn series(&self, axis: &str) -> Vec<Series<'_>> {
        let mut chosen = vec![axis];
        for name in self.given() {
            if !self.follows_from(name, &chosen) {
                chosen.push(name);
            }
        }
        let shows_demon = chosen.len() == 1 || !self.rows.iter().map(Answer::demon).all_equal();
        let shows_fairness = !self.rows.iter().map(Answer::fairness).all_equal();
        let shows_graph = !self.rows.iter().map(Answer::graph_name).all_equal();
        let mut groups = IndexMap::<String, Vec<_>>::new();
        for row in self.rows.iter().filter(|row| !row.is_skipped()) {
            let params = chosen[1..]
                .iter()
                .filter_map(|&name| Some(format!("{name} = {}", row.param(name)?)));
            let demon = shows_demon.then(|| row.demon().to_string());
            let graph = row.graph_name().filter(|_| shows_graph).map(str::to_owned);
            let label = graph
                .into_iter()
                .chain(params)
                .chain(demon)
                .chain(shows_fairness.then(|| in_words(row.fairness())));
            groups
                .entry(label.format(", ").to_string())
                .or_default()
                .push((row.param(axis).unwrap_or(0), row));
        }
        groups.values_mut().for_each(|rows| rows.sort_by_key(|row| row.0));
        groups.into_iter().map(|(label, rows)| Series { label, rows }).collect()
    }

    /// The number that `row` measures, if it is known exactly and is all that there is to say.
    pub(super) fn figure(&self, row: &Answer) -> Option<i64> {
        let measured = *self.ask.measured(row.read().is_random()).first()?;
        row.read().value(measured)?.whole().filter(|&figure| !row.read().excludes(figure))
    }

    /// Whether rows that agree in the parameters `given` agree in `name`, as with `k = 2*n+1`.
    fn follows_from(&self, name: &str, given: &[&str]) -> bool {
        let mut seen = BTreeMap::new();
        self.rows.iter().all(|row| {
            let others: Vec<_> = given.iter().map(|name| row.param(name)).collect();
            *seen.entry((row.graph_name(), others)).or_insert(row.param(name)) == row.param(name)
        })
    }
}

/// Such as "weak fairness".
pub(super) fn in_words(fairness: Fairness) -> String {
    format!("{} fairness", if fairness == Fairness::None { "no" } else { fairness.name() })
}
