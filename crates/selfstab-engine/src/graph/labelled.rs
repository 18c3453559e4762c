//! A stored graph that knows who moves in each step, and who could in each state.

use super::{Digraph, IndexSet};

#[derive(Default)]
pub(crate) struct Labelled {
    pub graph: Digraph,
    /// For each edge who moves, and for each node who can, as an index into `sets`.
    pub(super) movers: Vec<u32>,
    pub(super) privileged: Vec<u32>,
    /// The distinct sets of movers, each rising.
    pub(super) sets: IndexSet<Vec<usize>>,
}

impl Labelled {
    /// `graph`, with the labels of all `parts`, one after another.
    pub fn joined(graph: Digraph, parts: Vec<Self>) -> Self {
        let mut all = Self { graph, ..Self::default() };
        for part in parts {
            let indices = Vec::from_iter(part.sets.iter().map(|set| all.index_of(set)));
            all.movers.extend(part.movers.iter().map(|&set| indices[set as usize]));
            all.privileged.extend(part.privileged.iter().map(|&set| indices[set as usize]));
        }
        all
    }

    /// Labels the next edge.
    pub fn push_movers(&mut self, movers: &[usize]) {
        let set = self.index_of(movers);
        self.movers.push(set);
    }

    /// Labels the next node.
    pub fn push_privileged(&mut self, machines: &[usize]) {
        let set = self.index_of(machines);
        self.privileged.push(set);
    }

    fn index_of(&mut self, set: &[usize]) -> u32 {
        self.sets.get_index_of(set).unwrap_or_else(|| self.sets.insert_full(set.to_vec()).0) as u32
    }

    pub fn movers(&self, edge: usize) -> &[usize] {
        &self.sets[self.movers[edge] as usize]
    }

    pub fn privileged(&self, node: usize) -> &[usize] {
        &self.sets[self.privileged[node] as usize]
    }
}
