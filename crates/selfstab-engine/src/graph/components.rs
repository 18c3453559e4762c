//! Strongly connected components, on all threads (after Fleischer, Hendrickson and Pınar).
//!
//! Trimming first takes off the nodes without an endless path, each of which is a component. Of the rest, those
//! that a pivot reaches and that reach it are one component. Every other lies wholly among the nodes that only do the
//! one, only the other, or neither. Those three parts are searched side by side in the same way. A part that is
//! small, or that its pivot hardly splits, goes to Kosaraju's serial search, so that no graph takes quadratic time.

use std::cell::Cell;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeFiltered;
use selfstab_base::{Limit, Work, mix};

use super::{Crew, Digraph, ENDLESS};

/// What the searches here hold for one node and for one edge.
const NODE_BYTES: u64 = 160;
const EDGE_BYTES: u64 = 32;

type Components = Vec<Vec<usize>>;

impl Digraph {
    /// The strongly connected components of the rising `nodes` under the `usable` edges, each rising. A
    /// component comes after all that it can reach.
    pub fn components(
        &self,
        nodes: &[usize],
        usable: impl Fn(usize) -> bool + Sync,
        crew: &Crew,
    ) -> Result<Components, Limit> {
        let edges: usize = nodes.iter().map(|&node| self.edges_of(node).len()).sum();
        let _memory =
            crew.budget.reserve(nodes.len() as u64 * NODE_BYTES + edges as u64 * EDGE_BYTES)?;
        self.components_of(nodes, &usable, crew.is_many(nodes.len()), crew)
    }

    fn components_of(
        &self,
        nodes: &[usize],
        usable: &(dyn Fn(usize) -> bool + Sync),
        splits: bool,
        crew: &Crew,
    ) -> Result<Components, Limit> {
        let part = self.induced(nodes, usable, crew)?;
        let mut components = if splits { part.by_pivot(crew)? } else { part.by_kosaraju(crew)? };
        components.iter_mut().flatten().for_each(|place| *place = nodes[*place]);
        Ok(components)
    }

    fn by_pivot(&self, crew: &Crew) -> Result<Components, Limit> {
        let heights = self.heights(&vec![true; self.len()], |_| 1, crew)?;
        let (rest, trimmed): (Vec<_>, Vec<_>) =
            (0..self.len()).partition(|&node| heights[node] == ENDLESS);
        let mut components = trimmed
            .into_iter()
            .sorted_by_key(|&node| heights[node])
            .map(|node| vec![node])
            .collect_vec();
        if rest.is_empty() {
            return Ok(components);
        }
        // A walk of some length is likely to end on a cycle, and in a large component.
        let pivot = (0..64).fold(rest[rest.len() / 2], |node, turn| {
            let next =
                self.successors(node).iter().filter(|&&next| heights[next as usize] == ENDLESS);
            next.min_by_key(|&&next| mix(u64::from(next) << 8 | turn))
                .map_or(node, |&next| next as usize)
        });
        let reach =
            |graph: &Self| graph.reach([pivot].into_iter(), |node| heights[node] == ENDLESS, crew);
        let (forward, backward, mut parts) =
            (reach(self)?, reach(&self.reversed(crew)?)?, [const { Vec::new() }; 4]);
        for &node in &rest {
            parts[usize::from(!forward[node]) * 2 + usize::from(backward[node])].push(node);
        }
        let found = crew.each(parts.len(), |part| {
            let nodes = &parts[part];
            let splits = crew.is_many(nodes.len()) && nodes.len() < rest.len() - rest.len() / 8;
            if part == 1 {
                Ok(vec![nodes.clone()])
            } else {
                self.components_of(nodes, &|_| true, splits, crew)
            }
        })?;
        components.extend(found.into_iter().flatten());
        Ok(components)
    }

    fn by_kosaraju(&self, crew: &Crew) -> Result<Components, Limit> {
        let mut graph = DiGraph::<(), ()>::with_capacity(self.len(), self.edges());
        u32::try_from(self.edges() + 1).map_err(|_| super::TOO_MANY_STEPS)?;
        (0..self.len()).for_each(|_| _ = graph.add_node(()));
        for node in 0..self.len() {
            self.successors(node)
                .iter()
                .for_each(|&next| _ = graph.add_edge(NodeIndex::new(node), next.into(), ()));
        }
        // The library's search cannot be stopped, but it ends quickly once it sees no more edges.
        let (seen, stopped) = (Cell::new(0_u64), Cell::new(Ok(())));
        let until_stopped = EdgeFiltered::from_fn(&graph, |_| {
            if seen.replace(seen.get() + 1) % 4096 == 4095 {
                stopped.set(stopped.get().and_then(|()| crew.budget.spend(4096 * 4 * Work::EDGE)));
            }
            stopped.get().is_ok()
        });
        let components = kosaraju_scc(&until_stopped);
        stopped.get()?;
        Ok(components
            .into_iter()
            .map(|part| part.iter().map(|node| node.index()).sorted().collect())
            .collect())
    }
}
