//! Strongly connected components of a part of a graph, and shortest paths inside one.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeFiltered;
use selfstab_base::{Budget, FastMap, Limit};

use super::{Graph, Pace};

/// What the searches here hold for one node and for one edge, with room for their tables to grow.
const NODE_BYTES: u64 = 160;
const EDGE_BYTES: u64 = 40;

impl<S: Clone> Graph<S> {
    /// What to reserve before calling the other methods of this file.
    pub(super) fn scratch_bytes(&self) -> u64 {
        self.states.len() as u64 * NODE_BYTES + self.edges.len() as u64 * EDGE_BYTES
    }

    /// The nodes whose states are `wanted`, rising.
    pub(super) fn select(
        &self,
        mut wanted: impl FnMut(&S) -> bool,
        budget: &Budget,
    ) -> Result<Vec<usize>, Limit> {
        let (mut nodes, mut pace) = (Vec::new(), Pace::new(budget));
        for (node, state) in self.states.iter().enumerate() {
            pace.tick()?;
            if wanted(state) {
                nodes.push(node);
            }
        }
        Ok(nodes)
    }

    /// The strongly connected components of the rising `nodes` under the `usable` edges, each
    /// rising. A component comes after all that it can reach.
    pub(super) fn components(
        &self,
        nodes: &[usize],
        usable: impl Fn(usize) -> bool,
        budget: &Budget,
    ) -> Result<Vec<Vec<usize>>, Limit> {
        let mut pace = Pace::new(budget);
        let mut part = DiGraph::<(), ()>::with_capacity(nodes.len(), 0);
        nodes.iter().for_each(|_| _ = part.add_node(()));
        for (source, &node) in nodes.iter().enumerate() {
            for edge in self.edges_of(node).filter(|&edge| usable(edge)) {
                pace.tick()?;
                if let Ok(target) = nodes.binary_search(&self.target(edge)) {
                    part.add_edge(NodeIndex::new(source), NodeIndex::new(target), ());
                }
            }
        }

        // The library's search cannot be stopped, but it ends quickly once it sees no more edges.
        let (pace, stopped) = (RefCell::new(pace), Cell::new(Ok(())));
        let until_stopped = EdgeFiltered::from_fn(&part, |_| {
            stopped.set(stopped.get().and_then(|()| pace.borrow_mut().tick()));
            stopped.get().is_ok()
        });
        let components = kosaraju_scc(&until_stopped);
        stopped.get()?;

        let as_nodes = |part: Vec<NodeIndex>| part.iter().map(|it| nodes[it.index()]).sorted();
        Ok(components.into_iter().map(|part| as_nodes(part).collect()).collect())
    }

    /// The fewest `usable` edges, at least one, that lead from `from` through the rising `nodes`
    /// and end with an edge that is `wanted`.
    pub(super) fn path_within(
        &self,
        nodes: &[usize],
        usable: impl Fn(usize) -> bool,
        from: usize,
        wanted: impl Fn(usize) -> bool,
        pace: &mut Pace<'_>,
    ) -> Result<Option<Vec<usize>>, Limit> {
        let mut reached_by = FastMap::<usize, usize>::default();
        let mut queue = VecDeque::from([from]);
        while let Some(mut node) = queue.pop_front() {
            for edge in self.edges_of(node).filter(|&edge| usable(edge)) {
                pace.tick()?;
                let target = self.target(edge);
                if nodes.binary_search(&target).is_err() {
                    continue;
                }
                if wanted(edge) {
                    let mut path = vec![edge];
                    while node != from {
                        path.push(reached_by[&node]);
                        node = self.source(reached_by[&node]);
                    }
                    path.reverse();
                    return Ok(Some(path));
                }
                if target != from && !reached_by.contains_key(&target) {
                    reached_by.insert(target, edge);
                    queue.push_back(target);
                }
            }
        }
        Ok(None)
    }
}
