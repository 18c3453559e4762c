//! Confirms that some graphs are every root or every numbering of those that were given.
//!
//! Two permutations generate all others, so a set of graphs that has the given ones, and is closed under
//! those two, has every numbering. A root may instead be the image of another under an automorphism.
//! The search that offers automorphisms and isomorphisms is not trusted: each is checked on the edges.

use std::collections::{BTreeMap, BTreeSet};

use selfstab_base::Budget;
use selfstab_graph::{Cover, Graph, symmetry};

use crate::VerifyError;
use crate::error::ensure;

/// Refuses `cases`, in graph6, unless they are all that `cover` makes of the `given` graphs, and no others.
pub(super) fn ensure_covered(
    given: &[Graph],
    cover: Cover,
    cases: &[String],
    budget: &Budget,
) -> Result<(), VerifyError> {
    let mut is_used = cases.iter().map(|graph6| (graph6.clone(), false)).collect();
    for graph in given {
        match cover {
            Cover::EveryRoot => use_roots(graph, &mut is_used, budget)?,
            _ => {
                use_numberings(graph, cover == Cover::EveryNumberingWithRoot, &mut is_used, budget)?
            }
        }
    }
    is_used.iter().try_for_each(|(graph6, &is_used)| {
        ensure(is_used, || format!("the graph {graph6} is none of those given, in any numbering"))
    })
}

fn use_roots(
    graph: &Graph,
    is_used: &mut BTreeMap<String, bool>,
    budget: &Budget,
) -> Result<(), VerifyError> {
    let mut waiting = Vec::new();
    for root in 0..graph.nodes() {
        budget.poll()?;
        if let Some(is_used) = is_used.get_mut(&graph.with_root(root).to_graph6()) {
            *is_used = true;
            waiting.push(root);
        }
    }
    let mut automorphisms = symmetry::automorphisms(graph);
    automorphisms.retain(|images| graph.maps_onto(graph, images));
    let mut missing: BTreeSet<usize> = (0..graph.nodes()).collect();
    while let Some(root) = waiting.pop() {
        if missing.remove(&root) {
            waiting.extend(automorphisms.iter().map(|images| images[root]));
        }
    }
    missing.first().map_or(Ok(()), |root| {
        Err(VerifyError::refused(format!(
            "a root is missing: node {root} of {}",
            graph.to_graph6()
        )))
    })
}

fn use_numberings(
    graph: &Graph,
    keeps_root: bool,
    is_used: &mut BTreeMap<String, bool>,
    budget: &Budget,
) -> Result<(), VerifyError> {
    // One turns all numbers that may change, and one swaps the first two of them.
    let turning = |last: usize| {
        let mut numbers = Vec::from_iter(0..graph.nodes());
        numbers[usize::from(keeps_root)..last.min(graph.nodes())].rotate_left(1);
        numbers
    };
    let generators = [turning(graph.nodes()), turning(usize::from(keeps_root) + 2)];
    let mut waiting = vec![graph.clone()];
    while let Some(graph) = waiting.pop() {
        budget.poll()?;
        let graph6 = graph.to_graph6();
        let missing = || VerifyError::refused(format!("a numbering is missing: {graph6}"));
        if !std::mem::replace(is_used.get_mut(&graph6).ok_or_else(missing)?, true) {
            waiting.extend(generators.iter().map(|numbers| graph.renumbered(numbers)));
        }
    }
    Ok(())
}

/// Whether `graph` is among those that `cover` makes of `given`.
pub(super) fn is_among(graph: &Graph, given: &Graph, cover: Cover) -> bool {
    let keeps_root = cover == Cover::EveryNumberingWithRoot;
    symmetry::isomorphism(given, graph, keeps_root)
        .is_some_and(|images| given.maps_onto(graph, &images) && (!keeps_root || images[0] == 0))
}
