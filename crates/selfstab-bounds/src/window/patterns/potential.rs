//! Improves the [`Tree`] of a potential, by value iteration and by splitting leaves.
//!
//! Leaves and the steps between them form a graph, whose best mean gain bounds that of every
//! pattern. Iteration finds values that show that mean. The mean is too high where a leaf mixes
//! sets, so the leaves that good paths lead to are split.
//!
//! Invariant: any tree is a potential, so a flaw here costs time and proves nothing false. Only the
//! bound of [`Potential::survey`] is relied on, and it comes from all steps from all leaves.

use rayon::prelude::*;
use selfstab_base::{Budget, Limit, Reservation};

use super::steps::WeighedStretches;
use super::tree::Tree;
use super::weights::UNIT;

/// A leaf's edges are the steps that come this close to its best.
const NEAR: i32 = 4 * UNIT;
/// Rounds of value iteration after each look at the steps.
const ROUNDS: usize = 40;
/// A round of splitting takes one leaf for this many nodes, and [`FEWEST_SPLITS`] more.
const NODES_PER_SPLIT: usize = 14;
const FEWEST_SPLITS: usize = 50;
/// For each leaf that is split, the edges of this many of the nearest are listed again.
const RELISTED_PER_SPLIT: usize = 2;
/// The loss on the way to a leaf is summed over this many steps, each discounted by [`FADING`].
const PAST: usize = 30;
const FADING: f32 = 0.9;
/// No leaf is split if every way to it loses this much.
const REMOTE: f32 = 100.0 * UNIT as f32;
/// Leaves that one thread takes at a time.
const BATCH: usize = 256;
/// A node's share of the tree, of the edges, and of the lists that a round works with.
const BYTES_PER_NODE: usize = 160;

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    gain: i32,
}

pub(super) struct Potential {
    pub tree: Tree,
    /// By node, its best steps when they were last listed.
    edges: Vec<Box<[Edge]>>,
    /// The best mean gain along the edges, as far as iteration has shown it.
    mean: i32,
    memory: Reservation,
}

impl Potential {
    /// The tree of one leaf, for weights whose bound is `range`.
    pub fn new(first_slot: usize, range: i32, budget: &Budget) -> Result<Self, Limit> {
        let (tree, memory) = (Tree::new(first_slot), budget.reserve(0)?);
        Ok(Self { tree, edges: vec![Box::default()], mean: UNIT * range, memory })
    }

    /// Lists every leaf's edges. Returns a range that some probe of every pattern does not exceed.
    pub fn survey(&mut self, steps: &WeighedStretches, budget: &Budget) -> Result<i32, Limit> {
        let leaves: Vec<usize> = self.tree.leaves().collect();
        self.list_edges(&leaves, steps, budget)?;
        Ok(leaves.iter().map(|&leaf| self.best_rise(leaf)).fold(0, i32::max) / UNIT)
    }

    /// Brings the values into line with the edges. Returns the range that they now seem to allow.
    pub fn iterate(&mut self, budget: &Budget) -> Result<i32, Limit> {
        let leaves: Vec<usize> = self.tree.leaves().collect();
        let mut changes = vec![0; self.tree.len()];
        for _ in 0..ROUNDS {
            budget.poll()?;
            leaves.iter().for_each(|&leaf| changes[leaf] = self.best_rise(leaf));
            self.mean = leaves.iter().map(|&leaf| changes[leaf]).fold(0, i32::max);
            // A step of three quarters keeps periodic patterns from making the values oscillate.
            leaves.iter().for_each(|&leaf| changes[leaf] = (changes[leaf] - self.mean) * 3 / 4);
            self.tree.adjust(&changes);
        }
        Ok(self.mean / UNIT)
    }

    /// Splits the leaves that are reached with the least loss, and lists again the edges that this
    /// changes most. Returns whether any leaf was worth splitting.
    pub fn split(&mut self, steps: &WeighedStretches, budget: &Budget) -> Result<bool, Limit> {
        let losses = self.losses(budget)?;
        let mut near: Vec<usize> = self.tree.leaves().filter(|&it| losses[it] < REMOTE).collect();
        near.sort_by(|&one, &other| losses[one].total_cmp(&losses[other]));
        let old = self.tree.len();
        let coarse = near.iter().copied().filter(|&leaf| self.tree.view(leaf).unknown > 0);
        let chosen: Vec<usize> = coarse.take(FEWEST_SPLITS + old / NODES_PER_SPLIT).collect();
        self.memory.resize(((old + 2 * chosen.len()) * BYTES_PER_NODE) as u64)?;
        for &leaf in &chosen {
            self.tree.split(leaf);
            self.edges[leaf] = Box::default();
        }
        self.edges.resize(self.tree.len(), Box::default());
        near.truncate(RELISTED_PER_SPLIT * chosen.len());
        near.retain(|&node| self.tree.children(node).is_none());
        near.extend(old..self.tree.len());
        self.list_edges(&near, steps, budget)?;
        Ok(!chosen.is_empty())
    }

    fn list_edges(
        &mut self,
        leaves: &[usize],
        steps: &WeighedStretches,
        budget: &Budget,
    ) -> Result<(), Limit> {
        for (block, leaves_now) in leaves.chunks(64 * BATCH).enumerate() {
            let done = (block * 64 * BATCH) as u64;
            budget.progress("bounding the mean range", done, Some(leaves.len() as u64))?;
            let list = |&leaf: &usize| budget.poll().map(|()| self.best_steps(leaf, steps));
            let listed: Vec<Box<[Edge]>> =
                budget.install(|| leaves_now.par_iter().with_min_len(BATCH).map(list).collect())?;
            leaves_now.iter().zip(listed).for_each(|(&leaf, edges)| self.edges[leaf] = edges);
        }
        Ok(())
    }

    /// The best step from a leaf, and those [`NEAR`] it; one for each node that they lead to.
    fn best_steps(&self, leaf: usize, steps: &WeighedStretches) -> Box<[Edge]> {
        let mut edges: Vec<Edge> = Vec::new();
        // The best step is expected to gain the mean. To ask for much makes the walk short.
        let mut shortfall = UNIT;
        loop {
            let hoped = self.tree.value(leaf) + self.mean - shortfall;
            let mut best = hoped - 1;
            steps.each(&self.tree, self.tree.view(leaf), hoped - NEAR, |step| {
                let edge = Edge { to: step.node as u32, gain: step.gain };
                match edges.iter_mut().find(|known| known.to == edge.to) {
                    Some(known) => known.gain = known.gain.max(edge.gain),
                    None => edges.push(edge),
                }
                best = best.max(self.worth(edge));
                best - NEAR
            });
            if best >= hoped {
                return edges.into_iter().filter(|&edge| self.worth(edge) >= best - NEAR).collect();
            }
            shortfall *= 4;
        }
    }

    #[inline]
    fn worth(&self, edge: Edge) -> i32 {
        edge.gain + self.tree.value(edge.to as usize)
    }

    /// The most that an edge from this leaf adds to gain plus potential.
    #[inline]
    fn best_rise(&self, leaf: usize) -> i32 {
        let best = self.edges[leaf].iter().map(|&edge| self.worth(edge)).fold(i32::MIN, i32::max);
        best - self.tree.value(leaf)
    }

    /// For each leaf, the least that a path to it falls short of the mean, old losses fading.
    fn losses(&self, budget: &Budget) -> Result<Vec<f32>, Limit> {
        let (tree, mut losses) = (&self.tree, vec![0.0f32; self.tree.len()]);
        for _ in 0..PAST {
            budget.poll()?;
            let mut next = vec![2.0 * REMOTE; tree.len()];
            for (node, edges) in self.edges.iter().enumerate() {
                let (faded, due) = (FADING * losses[node], self.mean + tree.value(node));
                for &edge in edges {
                    let loss = faded + (due - self.worth(edge)) as f32;
                    next[edge.to as usize] = next[edge.to as usize].min(loss);
                }
            }
            for node in 0..tree.len() {
                for child in tree.children(node).into_iter().flatten() {
                    let loss = next[node] + (tree.value(node) - tree.value(child)) as f32;
                    next[child] = next[child].min(loss);
                }
            }
            losses = next;
        }
        Ok(losses)
    }
}
