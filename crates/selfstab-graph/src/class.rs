//! Every connected graph or tree of a size, up to the renumberings that a file cannot notice.
//!
//! A connected graph has two nodes, and a tree two leaves, whose removal leaves it connected. One of
//! them is not the root. So each member is a smaller one with a last node added, which can be taken to
//! have the least degree of all such nodes. Adding it in every way, and keeping one canonical form of
//! each result, gives the whole class.

use std::collections::BTreeSet;

use canonical_form::Canonize;
use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail, named};
use serde::{Deserialize, Serialize};

use crate::Graph;
use crate::graph6::pairs;

/// How far the rules of a file can tell machines apart by their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Labelling {
    /// The rules tell no machines apart, so every numbering of a graph gives the same result.
    Unlabelled,
    /// The rules tell only machine 0, the root, from the others.
    Rooted,
    /// The rules may use the number of any machine, so each numbering is an instance of its own.
    Labelled,
}

named!(Labelling, "labelling", { Unlabelled => "unlabelled", Rooted => "rooted", Labelled => "labelled" });

/// A class of graphs, all of whose members of one size a question can cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// All connected graphs.
    Connected,
    /// All trees.
    Trees,
}

named!(Class, "class", { Connected => "connected", Trees => "trees" });

/// A graph of up to 16 nodes, as the set of each node's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Small {
    nodes: u8,
    rows: [u16; 16],
}

impl Small {
    fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut rows = [0; 16];
        for (one, other) in edges {
            rows[one] |= 1 << other;
            rows[other] |= 1 << one;
        }
        Self { nodes: nodes as u8, rows }
    }

    fn edges(self) -> impl Iterator<Item = (usize, usize)> {
        pairs(self.size()).filter(move |&(low, high)| self.rows[low] >> high & 1 == 1)
    }

    /// Whether the nodes that are not in the set `removed` are connected.
    fn is_connected_without(self, removed: u16) -> bool {
        let kept = (u16::MAX >> (16 - self.nodes)) & !removed;
        let grown = |set: u16| {
            (0..self.size())
                .filter(|it| set >> it & 1 == 1)
                .fold(set, |all, it| all | self.rows[it] & kept)
        };
        (1..self.nodes).fold(kept & kept.wrapping_neg(), |set, _| grown(set)) == kept
    }

    /// Whether no node from `first` on could be removed in place of the last, and has fewer neighbours.
    fn ends_with_least(self, first: usize) -> bool {
        let degree = |node: usize| self.rows[node].count_ones();
        (first..self.size())
            .all(|it| degree(it) >= degree(self.size() - 1) || !self.is_connected_without(1 << it))
    }

    pub fn to_graph(self) -> Graph {
        Graph::unchecked(self.size(), self.edges())
    }
}

impl Canonize for Small {
    fn size(&self) -> usize {
        self.nodes.into()
    }

    fn apply_morphism(&self, image: &[usize]) -> Self {
        Self::new(self.size(), self.edges().map(|(one, other)| (image[one], image[other])))
    }

    fn invariant_neighborhood(&self, node: usize) -> impl Iterator<Item = (usize, u64)> {
        (0..self.size()).filter(move |it| self.rows[node] >> it & 1 == 1).map(|it| (it, 0))
    }
}

impl Class {
    /// Refuses a size at which the class has over two million members.
    pub(crate) fn admit(self, nodes: usize, labelling: Labelling) -> Result<(), Error> {
        let most = match self {
            Self::Connected => [9, 8, 7],
            Self::Trees => [16, 16, 8],
        }[labelling as usize];
        if (2..=most).contains(&nodes) {
            return Ok(());
        }
        let advice = match labelling {
            Labelling::Unlabelled => "",
            _ if self.admit(nodes, Labelling::Unlabelled).is_err() => "",
            _ => {
                "; `--numbering given` takes one numbering of each graph, and says nothing of the others"
            }
        };
        Err(Error::input(format!(
            "`{self}` takes 2 to {most} nodes for this algorithm, whose graphs are {labelling}, and n is {nodes}{advice}"
        )))
    }

    /// Its members, by rising number of edges.
    pub(crate) fn members(
        self,
        nodes: usize,
        labelling: Labelling,
        budget: &Budget,
    ) -> Result<Vec<Small>, Error> {
        let mut memory = budget.reserve_aside(0)?;
        let mut report = |tried: usize, kept: usize| {
            if tried.is_multiple_of(1024) {
                memory = budget.reserve(0)?;
                memory = budget.reserve_aside((3 * kept * size_of::<Small>()) as u64)?;
                budget.progress("listing graphs", kept as u64, None)?;
            }
            Ok::<(), Error>(())
        };
        let mut members = vec![Small::new(1, [])];
        if labelling == Labelling::Labelled {
            let most_edges = if self == Self::Trees { nodes - 1 } else { pairs(nodes).count() };
            let all = (nodes - 1..=most_edges).flat_map(|count| pairs(nodes).combinations(count));
            members.clear();
            for (tried, edges) in all.enumerate() {
                report(tried, members.len())?;
                members
                    .extend(Some(Small::new(nodes, edges)).filter(|it| it.is_connected_without(0)));
            }
            return Ok(members);
        }
        for last in 1..nodes {
            let joined = (1..1_u32 << last)
                .filter(|it| self == Self::Connected || it.is_power_of_two())
                .collect_vec();
            let mut larger = BTreeSet::new();
            for (tried, (smaller, set)) in members.iter().cartesian_product(&joined).enumerate() {
                report(tried, larger.len())?;
                let added = (0..last).filter(|it| set >> it & 1 == 1).map(|it| (it, last));
                let graph = Small::new(last + 1, smaller.edges().chain(added));
                let roots = usize::from(labelling == Labelling::Rooted);
                larger.extend(graph.ends_with_least(roots).then(|| graph.canonical_typed(roots)));
            }
            members = larger.into_iter().collect();
        }
        members.sort_by_cached_key(|it| it.edges().count());
        Ok(members)
    }
}
