//! A formula for each series of a table. It is fitted to some cells, and nothing proves it.

use std::fmt;

use selfstab_report::json::Json;
use selfstab_report::page::counted;
use selfstab_state::{Demon, Fairness};
use serde::Serialize;

use super::{Table, fit};

/// A formula in n that gives every known cell of one series, from some n on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess(pub(super) GuessRecord);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(super) struct GuessRecord {
    series: String,
    /// The parameters that all cells of the series share.
    params: serde_json::Map<String, serde_json::Value>,
    demon: Json<Demon>,
    fairness: Json<Fairness>,
    /// The parameter that the formula is in: n, if that varies.
    variable: String,
    formula: Option<String>,
    from_n: Option<i64>,
    fitted: usize,
    confirmed: usize,
}

impl Table {
    /// If the sweep [asked for them](super::Sweep::guess), a guess for each series: the cells that
    /// differ only in n.
    pub fn guesses(&self) -> Vec<Guess> {
        let axis = self.axis("n");
        let all = if self.has_guesses { self.series(axis) } else { Vec::new() };
        let guesses = all.into_iter().map(|series| {
            let known = series.rows.iter().filter_map(|&(n, row)| Some((n, self.figure(row)?)));
            let found = fit::formula(&known.collect::<Vec<_>>(), axis);
            let first = series.rows[0].1;
            let is_shared = |&(name, value): &(&str, i64)| {
                name != axis && series.rows.iter().all(|(_, row)| row.param(name) == Some(value))
            };
            Guess(GuessRecord {
                params: first
                    .params()
                    .filter(is_shared)
                    .map(|param| (param.0.into(), param.1.into()))
                    .collect(),
                series: series.label,
                demon: Json(first.demon()),
                fairness: Json(first.fairness()),
                variable: axis.to_owned(),
                from_n: found.as_ref().map(|fit| fit.from),
                fitted: found.as_ref().map_or(0, |fit| fit.fitted),
                confirmed: found.as_ref().map_or(0, |fit| fit.confirmed),
                formula: found.map(|fit| fit.text),
            })
        });
        guesses.collect()
    }
}

impl Guess {
    /// What sets its cells apart from the table's others, such as "l = 2, central".
    pub fn series(&self) -> &str {
        &self.0.series
    }

    /// The formula, as [a conjecture](super::Sweep::conjecture) takes it, if one was found.
    pub fn formula(&self) -> Option<&str> {
        self.0.formula.as_deref()
    }

    /// The n from which it gives every cell.
    pub fn from_n(&self) -> Option<i64> {
        self.0.from_n
    }

    /// How many cells it was fitted to.
    pub fn fitted(&self) -> usize {
        self.0.fitted
    }

    /// How many further cells agree with it.
    pub fn confirmed(&self) -> usize {
        self.0.confirmed
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let GuessRecord { series, variable, fitted, confirmed, .. } = &self.0;
        match self.formula().zip(self.from_n()) {
            Some((formula, from)) => write!(
                out,
                "A guess ({series}), not a proof: {formula} from {variable} = {from} on. It was fitted \
                 to {}, and {confirmed} more agree.",
                counted(fitted, "cell")
            ),
            None => {
                write!(out, "No guess ({series}): no formula was confirmed by three further cells.")
            }
        }
    }
}
