//! A stored graph, and the searches on it that need no labels: heights, reach and shortest paths.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use selfstab_base::{Budget, FastMap, Limit, Work};

use super::Crew;

/// The height of a node from which a path can go on for ever.
pub(crate) const ENDLESS: u32 = u32::MAX;
const UNKNOWN: u32 = ENDLESS - 1;

/// Nodes and edges are numbered from 0, and the edges of a node are consecutive.
pub(crate) struct Digraph {
    /// Where the edges of each node begin, and then where they all end.
    first: Vec<usize>,
    targets: Vec<u32>,
}

impl Default for Digraph {
    fn default() -> Self {
        Self { first: vec![0], targets: Vec::new() }
    }
}

impl Digraph {
    /// How many nodes it has.
    pub fn len(&self) -> usize {
        self.first.len() - 1
    }

    /// How many edges it has.
    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    /// Adds nodes, whose edges lead to `targets` and have their `ends` among those.
    pub fn append(&mut self, ends: &[usize], targets: &[u32]) {
        self.first.extend(ends.iter().map(|end| self.targets.len() + end));
        self.targets.extend_from_slice(targets);
    }

    #[inline]
    pub fn edges_of(&self, node: usize) -> Range<usize> {
        self.first[node]..self.first[node + 1]
    }

    #[inline]
    pub fn successors(&self, node: usize) -> &[u32] {
        &self.targets[self.edges_of(node)]
    }

    pub fn source(&self, edge: usize) -> usize {
        self.first.partition_point(|&first| first <= edge) - 1
    }

    #[inline]
    pub fn target(&self, edge: usize) -> usize {
        self.targets[edge] as usize
    }

    /// For each node, the greatest `cost` of a path that ends once it is not `inside`; or [`ENDLESS`]. The nodes
    /// of that height are what *trimming* leaves.
    ///
    /// Every thread searches depth first from its own nodes, and all share the heights that are known. Two may
    /// work out the same one, and get the same. A search that is on a cycle goes round it, which it notices by
    /// comparing each node with one far below it on its stack (after Brent).
    pub fn heights(
        &self,
        inside: &[bool],
        cost: impl Fn(usize) -> u32 + Sync,
        crew: &Crew,
    ) -> Result<Vec<u32>, Limit> {
        let heights =
            Vec::from_iter(inside.iter().map(|&is| AtomicU32::new(if is { UNKNOWN } else { 0 })));
        crew.budget.spend(self.edges() as u64 * Work::EDGE / 4)?;
        crew.coarser().parts(0..self.len(), |roots| {
            // Each open node, with the edges that it has left and its height so far.
            let (mut stack, mut opened) = (Vec::new(), 0_u32);
            for root in roots.filter(|&root| heights[root].load(Relaxed) == UNKNOWN) {
                stack.push((root, self.edges_of(root), 0));
                'open: while let Some((node, edges, height)) = stack.last_mut() {
                    for edge in edges.clone() {
                        let target = self.target(edge);
                        match heights[target].load(Relaxed) {
                            known @ ..UNKNOWN => {
                                *height = known.saturating_add(cost(edge)).max(*height)
                            }
                            other => {
                                edges.start = edge;
                                if other == ENDLESS
                                    || stack[(1 << stack.len().ilog2()) - 1].0 == target
                                {
                                    stack.drain(..).for_each(|(node, ..)| {
                                        heights[node].store(ENDLESS, Relaxed)
                                    });
                                } else {
                                    stack.push((target, self.edges_of(target), 0));
                                }
                                continue 'open;
                            }
                        }
                    }
                    if *height >= UNKNOWN {
                        return Err(Limit::Size("a run is too long to count"));
                    }
                    heights[*node].store(*height, Relaxed);
                    stack.pop();
                    opened += 1;
                    if opened % (1 << 14) == 0 {
                        crew.budget.poll()?;
                    }
                }
            }
            crew.budget.poll()
        })?;
        Ok(heights.into_iter().map(AtomicU32::into_inner).collect())
    }

    /// The same graph with every edge turned round. The order of a node's edges may depend on the threads.
    pub fn reversed(&self, crew: &Crew) -> Result<Self, Limit> {
        let (crew, _memory) =
            (crew.coarser(), crew.budget.reserve(4 * self.edges() as u64 + 8 * self.len() as u64)?);
        let mut first = Vec::from_iter((0..=self.len()).map(|_| AtomicUsize::new(0)));
        let each_edge = |visit: &(dyn Fn(usize, usize) + Sync)| {
            crew.parts(0..self.len(), |nodes| {
                nodes.clone().for_each(|node| {
                    self.edges_of(node).for_each(|edge| visit(node, self.target(edge)))
                });
                crew.budget
                    .spend((self.first[nodes.end] - self.first[nodes.start]) as u64 * Work::EDGE)
            })
        };
        each_edge(&|_, target| _ = first[target].fetch_add(1, Relaxed))?;
        (1..first.len()).for_each(|node| *first[node].get_mut() += *first[node - 1].get_mut());
        let targets = Vec::from_iter(self.targets.iter().map(|_| AtomicU32::new(0)));
        each_edge(&|node, target| {
            targets[first[target].fetch_sub(1, Relaxed) - 1].store(node as u32, Relaxed)
        })?;
        Ok(Self {
            first: first.into_iter().map(AtomicUsize::into_inner).collect(),
            targets: targets.into_iter().map(AtomicU32::into_inner).collect(),
        })
    }

    /// For each node, whether some path from `sources` gets there through nodes that are `inside`, its ends included.
    pub fn reach(
        &self,
        sources: impl Iterator<Item = usize>,
        inside: impl Fn(usize) -> bool + Sync,
        crew: &Crew,
    ) -> Result<Vec<bool>, Limit> {
        let (crew, reached) =
            (crew.coarser(), Vec::from_iter((0..self.len()).map(|_| AtomicBool::new(false))));
        let is_new = |&node: &u32| {
            let reached = &reached[node as usize];
            !reached.load(Relaxed) && inside(node as usize) && !reached.swap(true, Relaxed)
        };
        let mut frontier = Vec::from_iter(sources.map(|node| node as u32).filter(is_new));
        while !frontier.is_empty() {
            let next = crew.parts(0..frontier.len(), |part| {
                crew.budget.spend(part.len() as u64 * 4 * Work::EDGE)?;
                let successors =
                    frontier[part].iter().flat_map(|&node| self.successors(node as usize));
                Ok::<Vec<u32>, Limit>(successors.copied().filter(is_new).collect())
            })?;
            frontier = next.concat();
        }
        Ok(reached.into_iter().map(AtomicBool::into_inner).collect())
    }

    /// The fewest `usable` edges, at least one, that lead from one of `sources` and end with one that is `wanted`.
    /// Ties go to the earlier sources and edges. It adds the edges that it has `seen`.
    pub fn path(
        &self,
        sources: impl Iterator<Item = usize>,
        usable: impl Fn(usize) -> bool,
        wanted: impl Fn(usize) -> bool,
        seen: &mut u64,
        budget: &Budget,
    ) -> Result<Option<Vec<usize>>, Limit> {
        let (mut queue, mut memory) = (VecDeque::from_iter(sources), budget.reserve(0)?);
        let mut reached_by = FastMap::from_iter(queue.iter().map(|&source| (source, None)));
        while let Some(node) = queue.pop_front() {
            for edge in self.edges_of(node).filter(|&edge| usable(edge)) {
                *seen += 1;
                if *seen % 4096 == 1 {
                    memory.resize(96 * reached_by.len() as u64)?;
                    budget.spend(4096 * Work::EDGE)?;
                }
                if wanted(edge) {
                    let back =
                        std::iter::successors(Some(edge), |&edge| reached_by[&self.source(edge)]);
                    return Ok(Some(Vec::from_iter(back).into_iter().rev().collect()));
                }
                reached_by.entry(self.target(edge)).or_insert_with(|| {
                    queue.push_back(self.target(edge));
                    Some(edge)
                });
            }
        }
        Ok(None)
    }

    /// The graph of the rising `nodes`, numbered by their places, with the `usable` edges between them.
    pub fn induced(
        &self,
        nodes: &[usize],
        usable: impl Fn(usize) -> bool + Sync,
        crew: &Crew,
    ) -> Result<Self, Limit> {
        let places = Places::new(nodes, self.len());
        let parts = crew.coarser().parts(0..nodes.len(), |part| {
            let (mut ends, mut targets) = (Vec::new(), Vec::new());
            for &node in &nodes[part] {
                let edges = self.edges_of(node).filter(|&edge| usable(edge));
                targets.extend(edges.filter_map(|edge| places.of(self.target(edge))));
                ends.push(targets.len());
            }
            crew.budget.spend(targets.len() as u64 * Work::EDGE).map(|()| (ends, targets))
        })?;
        let mut induced = Self::default();
        parts.iter().for_each(|(ends, targets)| induced.append(ends, targets));
        Ok(induced)
    }
}

/// Finds nodes among some rising ones: by an array where those are a good part of the graph.
pub(crate) struct Places<'a> {
    nodes: &'a [usize],
    array: Vec<u32>,
}

impl<'a> Places<'a> {
    pub fn new(nodes: &'a [usize], all: usize) -> Self {
        let mut array = vec![u32::MAX; if nodes.len() > all / 64 { all } else { 0 }];
        nodes.iter().zip(0..).take(array.len()).for_each(|(&node, place)| array[node] = place);
        Self { nodes, array }
    }

    #[inline]
    pub fn of(&self, node: usize) -> Option<u32> {
        match self.array.get(node) {
            Some(&place) => (place != u32::MAX).then_some(place),
            None => self.nodes.binary_search(&node).ok().map(|place| place as u32),
        }
    }
}
