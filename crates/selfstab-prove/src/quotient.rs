//! Makes the graph of steps smaller, for a ranking that sees only a prefix of each label.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use selfstab_base::{Budget, BuildFastHasher, Limit};
use selfstab_verify::every_n::{END, Edge, StepGraph};

type Numbered<T> = IndexSet<T, BuildFastHasher>;

/// The labels of an edge whose prefix does not change.
pub(crate) const UNCHANGED: [u32; 2] = [u32::MAX; 2];

/// The prefixes that change, and edges between blocks of nodes that are labelled with their numbers.
pub(crate) fn of<'a>(
    graph: &'a StepGraph,
    edges: &[Edge],
    prefix: usize,
    budget: &Budget,
) -> Result<(Numbered<&'a [u16]>, Vec<Edge>), Limit> {
    let mut parts = Numbered::default();
    let shorten = |edge: &Edge| {
        let [old, new] = edge.labels.map(|it| &graph.labels[it as usize][..prefix]);
        Edge {
            labels: if old == new {
                UNCHANGED
            } else {
                [old, new].map(|it| parts.insert_full(it).0 as u32)
            },
            ..*edge
        }
    };
    let mut edges = edges.iter().map(shorten).collect_vec();
    edges = minimal(edges, budget)?;
    // Going round a cycle that changes nothing, a potential has to stay the same.

    let still = DiGraph::<(), ()>::from_edges(
        edges.iter().filter(|it| it.labels == UNCHANGED).map(|it| (it.from, it.to)),
    );
    let mut blocks = (0..graph.nodes as u32).collect_vec();
    kosaraju_scc(&still)
        .iter()
        .for_each(|all| all.iter().for_each(|it| blocks[it.index()] = all[0].index() as u32));
    Ok((parts, minimal(merged(&edges, &blocks), budget)?))
}

/// Merges the nodes that have the same future, and those that have the same past, until none do.
fn minimal(mut edges: Vec<Edge>, budget: &Budget) -> Result<Vec<Edge>, Limit> {
    loop {
        let before = edges.len();
        for _ in 0..2 {
            let blocks = bisimilar(&edges, budget)?;
            edges = merged(&edges, &blocks)
                .into_iter()
                .map(|it| Edge { from: it.to, to: it.from, ..it })
                .collect();
        }
        if edges.len() == before {
            return Ok(edges);
        }
    }
}

fn merged(edges: &[Edge], blocks: &[u32]) -> Vec<Edge> {
    edges
        .iter()
        .map(|it| Edge { from: blocks[it.from as usize], to: blocks[it.to as usize], ..*it })
        .sorted_unstable()
        .dedup()
        .collect()
}

/// The coarsest blocks whose nodes have the same labels to the same blocks. The two ends keep their own.
fn bisimilar(edges: &[Edge], budget: &Budget) -> Result<Vec<u32>, Limit> {
    let nodes = edges.iter().map(|it| it.from.max(it.to)).fold(END, u32::max) + 1;
    let (mut blocks, mut count) = ((0..nodes).map(|it| it.min(END + 1)).collect_vec(), 0);
    let leaving = edges.iter().sorted_unstable_by_key(|it| it.from).collect_vec();
    loop {
        budget.poll()?;
        let (mut signatures, mut finer) = (Numbered::default(), blocks.clone());
        for own in leaving.chunk_by(|one, next| one.from == next.from).filter(|it| it[0].from > END)
        {
            let signature = own
                .iter()
                .map(|it| (it.labels, blocks[it.to as usize]))
                .sorted_unstable()
                .dedup()
                .collect_vec();
            finer[own[0].from as usize] = END + 1 + signatures.insert_full(signature).0 as u32;
        }
        blocks = finer;
        if std::mem::replace(&mut count, signatures.len()) == count {
            return Ok(blocks);
        }
    }
}
