//! What a result says was read from a file of graphs.

use serde::{Deserialize, Serialize};

use crate::Graph;

/// What was read from a file, so that the user can see that it is the graph that was meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    /// The number of graphs in the file.
    pub graphs: usize,
    /// The number of nodes, over all those graphs.
    pub nodes: usize,
    /// The number of edges, over all those graphs.
    pub edges: usize,
    /// The rows and columns that were passed over, each in words.
    pub ignored: Vec<String>,
}

impl Reading {
    pub(crate) fn count(&mut self, graph: &Graph) {
        self.graphs += 1;
        self.nodes += graph.nodes();
        self.edges += graph.edges().count();
    }
}
