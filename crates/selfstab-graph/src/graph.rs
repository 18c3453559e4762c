//! One graph. Invariant: it is simple, undirected and connected, and has at least two nodes.

use std::collections::VecDeque;
use std::sync::OnceLock;

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Error, Fail, unknown};
use serde::{Deserialize, Serialize};

/// The most nodes of a graph that is given or named.
pub const MAX_NODES: usize = 1000;

/// The most edges of a graph that is given or named.
pub const MAX_EDGES: usize = 20_000;

/// A graph on the nodes 0..n-1, which are the machines.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Graph {
    /// The neighbours of each node, in rising order.
    neighbours: Vec<Vec<usize>>,
    /// The name of each node. It is empty if the nodes go by their numbers.
    names: Vec<String>,
    #[serde(skip)]
    diameter: OnceLock<usize>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        (&self.neighbours, &self.names) == (&other.neighbours, &other.names)
    }
}

impl Graph {
    /// The graph of `nodes` with these edges, which may repeat.
    pub fn new(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        Self::with_names(nodes, Vec::new(), edges)
    }

    /// The graph whose `edges` join positions in `names`. If the names are the numbers from 0, they
    /// become the nodes' numbers.
    pub fn named(names: IndexSet<String>, edges: Vec<(usize, usize)>) -> Result<Self, Error> {
        let number = |name: &String| {
            name.parse().ok().filter(|it: &usize| *it < names.len() && it.to_string() == *name)
        };
        let are_named = edges.iter().all(|&(a, b)| a.max(b) < names.len());
        match names.iter().map(number).collect::<Option<Vec<usize>>>().filter(|_| are_named) {
            Some(numbers) => {
                Self::new(names.len(), edges.iter().map(|&(a, b)| (numbers[a], numbers[b])))
            }
            None => Self::with_names(names.len(), names.into_iter().collect(), edges),
        }
    }

    /// The graph of `nodes` with these `names`, or with none to go by their numbers.
    pub fn with_names(
        nodes: usize,
        names: Vec<String>,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let refuse = |cause: String| Err(Error::input(cause));
        match nodes {
            0 => return refuse("the graph is empty".into()),
            2..=MAX_NODES => {}
            _ => {
                return refuse(format!("a graph has 2 to {MAX_NODES} nodes, and this has {nodes}"));
            }
        }
        let mut graph = Self { names, ..Self::unchecked(nodes, []) };
        let mut count = 0;
        for (one, other) in edges {
            if one.max(other) >= nodes {
                return refuse(format!(
                    "an edge names node {}, and there are {nodes}",
                    one.max(other)
                ));
            } else if one == other {
                return refuse(format!("the graph has a loop at `{}`", graph.name(one)));
            }
            count += usize::from(graph.join(one, other));
            if count > MAX_EDGES {
                return refuse(format!("the graph has more edges than the limit of {MAX_EDGES}"));
            }
        }
        match graph.distances(0).iter().position(|&it| it == usize::MAX) {
            Some(apart) => refuse(format!(
                "the graph is not connected: no path leads from `{}` to `{}`",
                graph.name(0),
                graph.name(apart)
            )),
            None => Ok(graph),
        }
    }

    pub(crate) fn unchecked(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = Self {
            neighbours: vec![Vec::new(); nodes],
            names: Vec::new(),
            diameter: OnceLock::new(),
        };
        edges.into_iter().for_each(|(one, other)| _ = graph.join(one, other));
        graph
    }

    /// Adds an edge, and tells whether it is new.
    fn join(&mut self, one: usize, other: usize) -> bool {
        [(one, other), (other, one)].into_iter().all(|(from, to)| {
            let place = self.neighbours[from].binary_search(&to).err();
            place.inspect(|&place| self.neighbours[from].insert(place, to)).is_some()
        })
    }

    /// The chain of so many nodes, at least two, or with `wraps` the ring. It may be of any length.
    pub fn line(nodes: usize, wraps: bool) -> Self {
        let graph = Self::unchecked(
            nodes,
            (0..nodes).tuple_windows().chain(wraps.then_some((0, nodes - 1))),
        );
        Self { diameter: if wraps { nodes / 2 } else { nodes - 1 }.into(), ..graph }
    }

    /// How many nodes it has.
    pub fn nodes(&self) -> usize {
        self.neighbours.len()
    }

    /// The neighbours of `node`, in rising order.
    pub fn neighbours(&self, node: usize) -> &[usize] {
        &self.neighbours[node]
    }

    /// Each edge once, the lower end first.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        let from = |node| {
            self.neighbours(node).iter().filter(move |&&it| node < it).map(move |&it| (node, it))
        };
        (0..self.nodes()).flat_map(from)
    }

    /// What `node` is called.
    pub fn name(&self, node: usize) -> String {
        self.names.get(node).cloned().unwrap_or_else(|| node.to_string())
    }

    /// What each node is called.
    pub fn names(&self) -> Vec<String> {
        (0..self.nodes()).map(|it| self.name(it)).collect()
    }

    /// The distance of each node from `source`.
    pub fn distances(&self, source: usize) -> Vec<usize> {
        let mut distances = vec![usize::MAX; self.nodes()];
        distances[source] = 0;
        let mut queue = VecDeque::from([source]);
        while let Some(node) = queue.pop_front() {
            for &next in self.neighbours(node) {
                if distances[next] == usize::MAX {
                    distances[next] = distances[node] + 1;
                    queue.push_back(next);
                }
            }
        }
        distances
    }

    /// The greatest distance between two nodes.
    pub fn diameter(&self) -> usize {
        *self
            .diameter
            .get_or_init(|| (0..self.nodes()).flat_map(|it| self.distances(it)).max().unwrap_or(0))
    }

    /// The most neighbours of a node.
    pub fn max_degree(&self) -> usize {
        self.neighbours.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Whether its nodes have no names but their numbers.
    pub fn is_numbered(&self) -> bool {
        self.names.is_empty()
    }

    /// Renumbers the graph so that the node called `root` is node 0. The others keep their order.
    pub fn rooted_at(&self, root: &str) -> Result<Self, Error> {
        let names = self.names();
        match names.iter().position(|name| name == root) {
            Some(root) => Ok(self.with_root(root)),
            None => Err(unknown("node", root, names.iter().map(String::as_str).take(50))),
        }
    }

    /// Renumbers the graph so that node number `root` becomes node 0. The others keep their order,
    /// and every node keeps its name.
    pub fn with_root(&self, root: usize) -> Self {
        let number = |node: usize| if node == root { 0 } else { node + usize::from(node < root) };
        Self { names: self.names(), ..self.clone() }
            .renumbered(&(0..self.nodes()).map(number).collect_vec())
    }

    /// Renumbers the graph by a permutation: node i becomes node `numbers[i]`, and keeps any name
    /// that it had.
    pub fn renumbered(&self, numbers: &[usize]) -> Self {
        let mut names = self.names.clone();
        self.names.iter().zip(numbers).for_each(|(name, &number)| names[number].clone_from(name));
        let edges = self.edges().map(|(one, other)| (numbers[one], numbers[other]));
        Self { names, diameter: self.diameter.clone(), ..Self::unchecked(self.nodes(), edges) }
    }

    /// Whether `images` is a permutation of the nodes that takes its edges to those of `other`.
    pub fn maps_onto(&self, other: &Self, images: &[usize]) -> bool {
        let keeps_edges = |(node, &image): (usize, &usize)| {
            let (own, theirs) = (self.neighbours(node), other.neighbours(image));
            own.len() == theirs.len()
                && own.iter().all(|&next| theirs.binary_search(&images[next]).is_ok())
        };
        self.nodes() == other.nodes()
            && images.iter().copied().sorted().eq(0..self.nodes())
            && images.iter().enumerate().all(keeps_edges)
    }
}

/// A graph under construction, as a file names its nodes and edges.
#[derive(Default)]
pub(crate) struct Draft {
    pub names: IndexSet<String>,
    edges: IndexSet<(usize, usize)>,
}

impl Draft {
    pub fn node(&mut self, name: &str) -> Result<usize, Error> {
        match self.names.insert_full(name.to_owned()).0 {
            MAX_NODES.. => {
                Err(Error::input(format!("the graph has more nodes than the limit of {MAX_NODES}")))
            }
            node => Ok(node),
        }
    }

    pub fn edge(&mut self, one: usize, other: usize) -> Result<(), Error> {
        match self.edges.insert_full((one.min(other), one.max(other))).0 {
            MAX_EDGES.. => {
                Err(Error::input(format!("the graph has more edges than the limit of {MAX_EDGES}")))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<Graph, Error> {
        Graph::named(self.names, self.edges.into_iter().collect())
    }
}

pub(crate) fn directed() -> Error {
    Error::input("the graph is directed, and machines need links that go both ways")
}
