//! What is found on each of many graphs, for a conjecture that is stated in terms of the graph.
//!
//! Graphs that agree in all that a conjecture can read are counted together. So a breakdown is short,
//! and serves any conjecture.

use std::collections::BTreeMap;

use selfstab_graph::Shape;
use selfstab_report::json::JsonLimit;
use serde::{Deserialize, Serialize};

use super::graph::GraphRecord;
use super::value::Value;

/// Invariant: its groups are in the order of their first graphs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Breakdown {
    pub groups: Vec<Group>,
    /// What has kept some graphs out of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<JsonLimit>,
}

/// Graphs with the same metrics and parameters, on which the same is found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Group {
    pub shape: Shape,
    pub found: Found,
    pub count: usize,
    pub first: GraphRecord,
}

/// What is found on one graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Found {
    /// For a least value: whether there is one.
    pub stabilizes: bool,
    /// By the names of their quantities.
    pub figures: BTreeMap<String, Value>,
    /// Whether a value below the least would have a meaning, and was not searched.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_lower_end: bool,
    /// The values that were found to fail in a search for the least, rising.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<i64>,
}

impl Group {
    /// Counts it with the one of `groups` that is like it, or else adds it to them.
    pub fn join(self, groups: &mut Vec<Self>) {
        let is_alike = |other: &&mut Self| {
            (&other.found, &other.shape, &other.first.params)
                == (&self.found, &self.shape, &self.first.params)
        };
        match groups.iter_mut().rfind(is_alike) {
            Some(alike) => alike.count += self.count,
            None => groups.push(self),
        }
    }
}
