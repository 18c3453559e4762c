//! What the graphs of a survey come to, added up in their order.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_state::Signs;
use serde::{Deserialize, Serialize};

use crate::answer::{Group, Value};
use crate::question::Quantity;

/// What is found on one graph. It has figures exactly if it stabilizes.
pub(super) struct Outcome {
    pub engine: &'static str,
    /// The value of each quantity that is measured, in the order of the question.
    pub figures: Option<Vec<(Quantity, Value)>>,
    pub surely: Option<bool>,
    pub signs: Signs,
    pub work: u64,
    /// The graph as a group of one, where a breakdown is wanted.
    pub group: Option<Group>,
}

/// What the first so many graphs of a survey come to. Results files keep it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The parameters and the units.
    pub(super) about: String,
    pub(super) done: usize,
    /// A hash of those graphs in their order, which another release need not list alike.
    pub(super) fingerprint: String,
    pub(super) failing: usize,
    pub(super) first_failing: Option<usize>,
    /// For each quantity, its worst value and the first graph that takes it.
    pub(super) worst: Vec<(Value, usize)>,
    /// Files of format 1 may have the quantities of chance apart, each after its position among those.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    estimates: Vec<(usize, Value, usize)>,
    /// Whether they all stabilize whatever the coins do, where that is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) surely: Option<bool>,
    engines: BTreeSet<String>,
    #[serde(flatten)]
    pub(super) signs: Signs,
    /// The counted work that they took.
    #[serde(default)]
    pub(super) work: u64,
    /// Their breakdown, where one is wanted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) groups: Vec<Group>,
}

impl Tally {
    /// That of no graphs yet.
    pub(super) fn new(about: String) -> Self {
        Self { about, ..Self::default() }
    }

    /// A stored one, ready to go on.
    pub(super) fn resumed(mut self) -> Self {
        self.estimates.sort_by_key(|&(position, ..)| position);
        self.worst.extend(self.estimates.drain(..).map(|(_, value, graph)| (value, graph)));
        self
    }

    /// Adds this to `tallies`, unless they have one that has come as far. It tells whether it did.
    pub fn keep_in(self, tallies: &mut Vec<Self>) -> bool {
        tallies.retain(|known| known.about != self.about || known.done >= self.done);
        let is_new = tallies.iter().all(|known| known.about != self.about);
        tallies.extend(is_new.then_some(self));
        is_new
    }

    pub(super) fn add(&mut self, outcome: Outcome) {
        let Outcome { engine, figures, surely, signs, work, group } = outcome;
        group.into_iter().for_each(|group| group.join(&mut self.groups));
        let graph = self.done;
        self.done += 1;
        self.surely = surely.map(|surely| surely && self.surely != Some(false));
        self.engines.insert(engine.to_owned());
        self.signs = if graph == 0 { signs } else { std::mem::take(&mut self.signs).with(signs) };
        self.work = self.work.saturating_add(work);
        let Some(figures) = figures else {
            self.failing += 1;
            self.first_failing.get_or_insert(graph);
            return;
        };
        for (position, (quantity, value)) in figures.into_iter().enumerate() {
            match self.worst.get_mut(position) {
                Some((worst, on)) => {
                    _ = worst.take_worse(value, quantity.worse()).then(|| *on = graph)
                }
                None => self.worst.push((value, graph)),
            }
        }
    }

    /// Whether some graph fails.
    pub(super) fn fails(&self) -> bool {
        self.first_failing.is_some()
    }

    /// The engine that decided all of the graphs, if one did.
    pub(super) fn sole_engine(&self) -> Option<&str> {
        self.engines.iter().exactly_one().ok().map(String::as_str)
    }
}
