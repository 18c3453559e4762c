//! One graph that a result speaks of, in its document and in a sentence.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::Error;
use serde::{Deserialize, Serialize};

use crate::question::Member;

/// A graph with more edges than this is not written out in a sentence.
const MAX_LISTED_EDGES: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GraphRecord {
    pub graph6: String,
    pub nodes: Vec<String>,
    /// The values here of the parameters that vary with the graph.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, i64>,
}

/// A graph that a result speaks of. Node i is machine i.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph(pub(crate) GraphRecord);

impl Graph {
    /// It, in the format graph6.
    pub fn graph6(&self) -> &str {
        &self.0.graph6
    }

    /// What each node is called.
    pub fn nodes(&self) -> &[String] {
        &self.0.nodes
    }

    /// Its edges, each with the lower machine first.
    pub fn edges(&self) -> Vec<(usize, usize)> {
        self.0.open().map_or(Vec::new(), |graph| graph.edges().collect())
    }
}

impl GraphRecord {
    pub fn new(graph: &selfstab_graph::Graph, params: BTreeMap<String, i64>) -> Self {
        Self { graph6: graph.to_graph6(), nodes: graph.names(), params }
    }

    /// The graph of `member`, with the values that `whole` leaves to it.
    pub fn of(member: &Member, whole: &Member) -> Option<Self> {
        let own =
            member.values.clone().into_iter().filter(|(name, _)| !whole.values.contains_key(name));
        Some(Self::new(member.graph.as_deref()?, own.collect()))
    }

    pub fn open(&self) -> Result<selfstab_graph::Graph, Error> {
        let plain = selfstab_graph::Graph::from_graph6(&self.graph6)?;
        let names = Some(self.nodes.clone())
            .filter(|names| names.len() == plain.nodes() && *names != plain.names());
        selfstab_graph::Graph::with_names(plain.nodes(), names.unwrap_or_default(), plain.edges())
    }

    /// Such as "0-1,1-2 (graph6 Bg), with D = 2". The edges are as `--graph` takes them.
    pub fn describe(&self) -> String {
        let (nodes, edges) =
            (self.nodes.len(), self.open().map_or(Vec::new(), |graph| graph.edges().collect()));
        let params =
            self.params.iter().map(|(name, value)| format!(", with {name} = {value}")).join("");
        match edges.len() {
            ..=MAX_LISTED_EDGES => format!(
                "{} (graph6 {}){params}",
                edges.iter().map(|(a, b)| format!("{a}-{b}")).join(","),
                self.graph6
            ),
            edges => format!(
                "one of {nodes} nodes and {edges} edges, which the JSON has in full{params}"
            ),
        }
    }
}
