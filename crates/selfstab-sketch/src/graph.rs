//! Some states and steps that a protocol is known to have, and the paths and components among them.

use std::collections::VecDeque;
use std::ops::Range;

use selfstab_base::FastMap;

use crate::logic::Facts;

/// A part of the graph of all states and steps.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// Its states.
    pub nodes: Vec<Node>,
    /// Its steps. Those from one node are consecutive.
    pub edges: Vec<Edge>,
    /// Pairs of nodes of which the second is within the bound on faults of the first.
    pub corruptions: Vec<[usize; 2]>,
    /// Whether it has every state.
    pub is_whole: bool,
}

/// A state.
#[derive(Clone, Debug)]
pub struct Node {
    /// What the conditions say of it.
    pub facts: Facts,
    /// The [duties](crate::Instance::pays) that may be enabled in it. With none, it has no move.
    pub duties: u64,
    /// Whether its edges are known to be all of its steps.
    pub is_complete: bool,
    /// The positions of those edges.
    pub edges: Range<u32>,
}

/// Nothing is known of it.
impl Default for Node {
    fn default() -> Self {
        Self { facts: Facts::default(), duties: u64::MAX, is_complete: false, edges: 0..0 }
    }
}

/// A step.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The duties that it pays, which tell its movers too.
    pub pays: u64,
    /// The node that it leads to.
    pub to: u32,
    /// Whether it is known to break `safe step`, and `invariant step`.
    pub breaks: [bool; 2],
}

/// A part of what shows a violation.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// Its first node.
    pub from: usize,
    /// The positions of its edges.
    pub edges: Vec<usize>,
    /// The node of which the first is a corruption.
    pub origin: Option<usize>,
    /// Whether every step of every run from the first node belongs to it.
    pub is_closed: bool,
}

/// The strongly connected components that have a cycle.
pub(crate) struct Components {
    pub members: Vec<Vec<usize>>,
    /// For each node, the position of its component, or a number past them all.
    pub of: Vec<u32>,
}

impl Graph {
    /// The edges of `node`, each with its position.
    pub(crate) fn steps(&self, node: usize) -> impl Iterator<Item = (usize, &Edge)> {
        self.nodes[node].edges.clone().map(|edge| (edge as usize, &self.edges[edge as usize]))
    }

    /// The last node of `path`.
    pub(crate) fn end(&self, path: &Path) -> usize {
        path.edges.last().map_or(path.from, |&edge| self.edges[edge].to as usize)
    }

    /// A shortest path of `allowed` edges from one of the `sources` that ends with a `wanted` one.
    pub(crate) fn path(
        &self,
        sources: &[usize],
        allowed: impl Fn(&Edge) -> bool,
        wanted: impl Fn(&Edge) -> bool,
    ) -> Option<Path> {
        let mut came: FastMap<_, _> = sources.iter().map(|&source| (source, None)).collect();
        let mut queue = VecDeque::from_iter(sources.iter().copied());
        while let Some(mut node) = queue.pop_front() {
            for (position, edge) in self.steps(node).filter(|(_, edge)| allowed(edge)) {
                if wanted(edge) {
                    let mut edges = vec![position];
                    while let Some((before, position)) = came[&node] {
                        edges.push(position);
                        node = before;
                    }
                    edges.reverse();
                    return Some(Path { from: node, edges, ..Path::default() });
                }
                came.entry(edge.to as usize).or_insert_with(|| {
                    queue.push_back(edge.to as usize);
                    Some((node, position))
                });
            }
        }
        None
    }

    /// For each node, whether it is one of the `sources`, or these reach it through nodes that are `allowed`.
    pub(crate) fn reach(&self, sources: &[usize], allowed: impl Fn(usize) -> bool) -> Vec<bool> {
        let next = |node| self.steps(node).map(|(_, edge)| edge.to as usize);
        self.spread(sources.to_vec(), |node| next(node).filter(|&to| allowed(to)))
    }

    /// For each node, whether some path from it, perhaps of no steps, ends in one that is `wanted`.
    pub(crate) fn can_reach(&self, wanted: impl Fn(&Node) -> bool) -> Vec<bool> {
        let (mut latest, mut earlier) = (vec![None; self.nodes.len()], Vec::new());
        for node in 0..self.nodes.len() {
            for (_, edge) in self.steps(node) {
                earlier.push((node, latest[edge.to as usize].replace(earlier.len())));
            }
        }
        let targets = (0..self.nodes.len()).filter(|&node| wanted(&self.nodes[node]));
        self.spread(targets.collect(), |node| {
            std::iter::successors(latest[node], |&entry| earlier[entry].1)
                .map(|entry| earlier[entry].0)
        })
    }

    fn spread<I: Iterator<Item = usize>>(
        &self,
        mut open: Vec<usize>,
        next: impl Fn(usize) -> I,
    ) -> Vec<bool> {
        let mut seen = vec![false; self.nodes.len()];
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                open.extend(next(node));
            }
        }
        seen
    }

    /// The components among `nodes`, without the edges that pay a `resting` duty. This is Tarjan's search.
    pub(crate) fn components(&self, nodes: &[usize], resting: u64) -> Components {
        const NEW: u32 = 0;
        const DONE: u32 = u32::MAX;
        // A node on the stack has the least height on it that it is known to reach.
        let mut low = vec![DONE; self.nodes.len()];
        let mut found = Components { members: Vec::new(), of: low.clone() };
        nodes.iter().for_each(|&node| low[node] = NEW);
        let (mut stack, mut calls) = (Vec::new(), Vec::<(usize, usize, Range<u32>)>::new());
        for &root in nodes {
            let mut next = Some(root);
            while let Some(node) = next.take() {
                if low[node] == NEW {
                    stack.push(node);
                    low[node] = stack.len() as u32;
                    calls.push((node, stack.len(), self.nodes[node].edges.clone()));
                }
                let Some((caller, height, edges)) = calls.last_mut() else { break };
                low[*caller] = low[*caller].min(low[node]);
                let mut rest = edges.map(|edge| &self.edges[edge as usize]);
                if let Some(edge) = rest.find(|edge| edge.pays & resting == 0) {
                    next = Some(edge.to as usize);
                    continue;
                }
                let (finished, height) = (*caller, *height);
                calls.pop();
                next = Some(finished);
                if low[finished] as usize == height {
                    let is_loop = |(_, edge): (_, &Edge)| {
                        edge.to as usize == finished && edge.pays & resting == 0
                    };
                    let members = &stack[height - 1..];
                    members.iter().for_each(|&member| low[member] = DONE);
                    if members.len() > 1 || self.steps(finished).any(is_loop) {
                        let position = found.members.len() as u32;
                        members.iter().for_each(|&member| found.of[member] = position);
                        found.members.push(members.to_vec());
                    }
                    stack.truncate(height - 1);
                }
            }
        }
        found
    }
}
