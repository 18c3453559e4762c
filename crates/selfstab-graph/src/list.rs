//! A list of graphs, kept as its lines of graph6 or sparse6. A graph is decoded when its turn comes,
//! so a list takes little more memory than its file.

use std::sync::OnceLock;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use serde::{Deserialize, Serialize};

use crate::{Graph, Reading, graph6};

/// Invariant: it has a graph, and each line is a graph that has the `roots`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct List {
    /// The lines, end to end.
    text: String,
    ends: Vec<usize>,
    /// The names of each graph's nodes, unless the list was read as text.
    names: Vec<Vec<String>>,
    /// The nodes that have been made the root of each graph, in turn.
    roots: Vec<String>,
    /// The number of nodes, if it is the same in all.
    pub nodes: Option<usize>,
    #[serde(skip)]
    key: Key,
}

/// The text of [`List::key`], which follows from the other fields.
#[derive(Clone, Debug, Default, Eq)]
struct Key(OnceLock<String>);

impl PartialEq for Key {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl List {
    /// The graphs of a text with one on each line.
    pub fn read(text: &str) -> Result<(Self, Reading), Error> {
        let (mut list, mut reading) = (Self::default(), Reading::default());
        let lines = (1..).zip(text.lines().map(graph6::bare));
        for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
            let graph =
                Graph::from_graph6(line).map_err(|error| error.at(format!("line {number}")))?;
            list.push(line, graph.nodes());
            reading.count(&graph);
        }
        Ok((list.unless_empty()?, reading))
    }

    pub fn of(graphs: impl IntoIterator<Item = Graph>) -> Result<Self, Error> {
        let mut list = Self::default();
        for graph in graphs {
            list.push(&graph.to_graph6(), graph.nodes());
            list.names.push(if graph.is_numbered() { Vec::new() } else { graph.names() });
        }
        list.unless_empty()
    }

    fn push(&mut self, line: &str, nodes: usize) {
        self.nodes = Some(nodes).filter(|_| self.ends.is_empty() || self.nodes == Some(nodes));
        self.text += line;
        self.ends.push(self.text.len());
    }

    fn unless_empty(self) -> Result<Self, Error> {
        if self.ends.is_empty() { Err(Error::input("there is no graph")) } else { Ok(self) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn line(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    fn decode(&self, index: usize) -> Result<Graph, Error> {
        let mut graph = Graph::from_graph6(self.line(index))?;
        if let Some(names) = self.names.get(index) {
            graph = Graph::with_names(graph.nodes(), names.clone(), graph.edges())?;
        }
        self.roots.iter().try_fold(graph, |graph, root| graph.rooted_at(root))
    }

    pub fn get(&self, index: usize) -> Graph {
        self.decode(index).expect("each line was decoded when the list was made")
    }

    /// Renumbers each graph so that the node called `root` is node 0.
    pub fn rooted_at(mut self, root: &str) -> Result<Self, Error> {
        self.roots.push(root.to_owned());
        (0..self.len()).try_for_each(|index| self.decode(index).map(drop))?;
        Ok(Self { key: Key::default(), ..self })
    }

    /// A text that differs for any two lists of different graphs. It is made once.
    pub fn key(&self) -> &str {
        let entry = |index| {
            let (line, graph) = (self.line(index), self.get(index));
            // The graph6 of a sparse graph can be fifty times as long.
            let is_sparse = line.starts_with(':');
            key(&if is_sparse { line.to_owned() } else { graph.to_graph6() }, &graph)
        };
        self.key.0.get_or_init(|| format!("given {}", (0..self.len()).map(entry).format("")))
    }
}

/// The part of a key for one `graph`, whose edges are written in `line`.
pub(crate) fn key(line: &str, graph: &Graph) -> String {
    format!("{line} {};", graph.names().join("\n"))
}
