//! One component of a lexicographic ranking, checked for every size by longest paths.
//!
//! A stage gives each label three whole numbers, and a state the value V = Σ c + i·a + (n − 1 − i)·b over its
//! machines. The change of Σ i·a along a path is the sum of the changes of Σ a along its proper suffixes. So it
//! is at most the sum, over the path's edges, of the longest such change from there to the end; and likewise for b.

use std::collections::VecDeque;

use selfstab_base::{Budget, FastMap};
use serde::{Deserialize, Serialize};

use super::graph::{END, Edge, Label, START, StepGraph};
use crate::VerifyError;
use crate::error::ensure;

/// The weights of one stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    /// How much of a label they depend on.
    pub prefix: usize,
    /// Each such part with its c, a and b. Those of any other are 0.
    pub weights: Vec<(Label, [i32; 3])>,
}

impl Stage {
    /// V takes O(n^d) values, for this d.
    pub fn degree(&self) -> usize {
        1 + usize::from(self.weights.iter().any(|it| it.1[1..] != [0, 0]))
    }

    /// Confirms that no path of `edges` raises V, and gives the edges of those that may not lower it.
    pub fn apply(
        &self,
        graph: &StepGraph,
        edges: &[Edge],
        budget: &Budget,
    ) -> Result<Vec<Edge>, VerifyError> {
        let table =
            FastMap::from_iter(self.weights.iter().map(|(part, weights)| (&part[..], *weights)));
        let of_label = |it: &Label| {
            it.get(..self.prefix).and_then(|it| table.get(it)).copied().unwrap_or_default()
        };
        let weights = Vec::from_iter(graph.labels.iter().map(of_label));
        let change = |edge: &Edge, which: usize| {
            let [old, new] = edge.labels.map(|it| i128::from(weights[it as usize][which]));
            new - old
        };
        let longest = |edges: &[Edge], source, length: &dyn Fn(&Edge) -> i128| {
            longest(graph.nodes, edges, source, length, budget)
        };
        let (after, before) = (
            longest(edges, END, &|it| change(it, 1))?,
            longest(edges, START, &|it| change(it, 2))?,
        );
        let cost = |it: &Edge| change(it, 0) + after[it.to as usize] + before[it.from as usize];
        let mut height = longest(edges, END, &cost)?;
        ensure(height[START as usize] <= 0, || "a step can raise the ranking".to_owned())?;
        // A path with an edge that falls short of the heights costs less than 0.
        height[START as usize] = 0;
        let mut tight = Vec::from_iter(
            edges
                .iter()
                .copied()
                .filter(|it| cost(it) + height[it.to as usize] == height[it.from as usize]),
        );
        let reached = longest(&tight, START, &|_| 0)?;
        tight.retain(|it| reached[it.from as usize] == 0);
        Ok(tight)
    }
}

/// What a node that no path joins to the source gets. No sum of lengths comes near it.
const UNREACHED: i128 = i128::MIN / 4;

/// The longest path from [`START`] to each node, or from each to [`END`], by Bellman and Ford's method.
fn longest(
    nodes: usize,
    edges: &[Edge],
    source: u32,
    length: &dyn Fn(&Edge) -> i128,
    budget: &Budget,
) -> Result<Vec<i128>, VerifyError> {
    let mut arcs = vec![Vec::new(); nodes];
    for edge in edges {
        let (from, to) = if source == START { (edge.from, edge.to) } else { (edge.to, edge.from) };
        arcs[from as usize].push((to as usize, length(edge)));
    }
    let (mut best, mut hops, mut is_queued) =
        (vec![UNREACHED; nodes], vec![0; nodes], vec![false; nodes]);
    let mut queue = VecDeque::from([source as usize]);
    best[source as usize] = 0;
    while let Some(from) = queue.pop_front() {
        budget.poll()?;
        is_queued[from] = false;
        for &(to, length) in &arcs[from] {
            if best[from] + length > best[to] {
                (best[to], hops[to]) = (best[from] + length, hops[from] + 1);
                ensure(hops[to] < nodes, || {
                    "steps can raise the ranking without bound".to_owned()
                })?;
                queue.extend((!std::mem::replace(&mut is_queued[to], true)).then_some(to));
            }
        }
    }
    Ok(best)
}
