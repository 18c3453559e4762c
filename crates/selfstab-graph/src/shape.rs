//! The numbers by which papers state their bounds. No renumbering of a graph changes them.

use indexmap::IndexMap;
use itertools::Itertools;
use selfstab_base::named;
use serde::{Deserialize, Serialize};

use crate::Graph;

/// A number that every graph has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The number of edges.
    Edges,
    /// The greatest distance between two nodes.
    Diameter,
    /// The most neighbours of a node.
    MaxDegree,
}

named!(Metric, "graph measure", {
    Edges => "edges",
    Diameter => "diameter",
    MaxDegree => "max_degree",
}, from_name);

impl Metric {
    /// Its value on `graph`.
    pub fn of(self, graph: &Graph) -> i64 {
        (match self {
            Self::Edges => graph.edges().count(),
            Self::Diameter => graph.diameter(),
            Self::MaxDegree => graph.max_degree(),
        }) as i64
    }
}

/// A value for each of some metrics. It displays as `edges = 4, diameter = 2`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape(IndexMap<Metric, i64>);

impl Shape {
    /// The values of these `metrics` on `graph`.
    pub fn of(graph: &Graph, metrics: &[Metric]) -> Self {
        Self(metrics.iter().map(|&metric| (metric, metric.of(graph))).collect())
    }

    /// Whether `graph` has these values.
    pub fn fits(&self, graph: &Graph) -> bool {
        self.0.iter().all(|(metric, &value)| metric.of(graph) == value)
    }

    /// Whether it has no values, and so fits every graph.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The metrics that it has values for.
    pub fn metrics(&self) -> Vec<Metric> {
        self.0.keys().copied().collect()
    }

    /// Each value, with the name of its metric.
    pub fn values(&self) -> impl Iterator<Item = (String, i64)> {
        self.0.iter().map(|(metric, &value)| (metric.name().to_owned(), value))
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let values = self.values().map(|(name, value)| format!("{name} = {value}"));
        write!(out, "{}", values.format(", "))
    }
}
