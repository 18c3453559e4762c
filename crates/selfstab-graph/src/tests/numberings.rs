//! Roots and numberings up to automorphisms, against the plain list of all permutations.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::Budget;

use crate::{Class, Graph, Labelling, Numbering, Source, symmetry};

/// The graphs that `source` gives a file of this `labelling`.
fn members(source: &Source, nodes: i64, labelling: Labelling) -> Vec<Graph> {
    let selection = source.select(nodes, labelling).unwrap();
    let count = selection.list(&Budget::default()).unwrap();
    (0..count).map(|index| Graph::clone(&selection.get(index))).collect()
}

/// Every numbering of `graph`, or every one that keeps node 0, in graph6.
fn permuted(graph: &Graph, keeps_root: bool) -> BTreeSet<String> {
    let all = (0..graph.nodes()).permutations(graph.nodes());
    let kept = all.filter(|numbers| !keeps_root || numbers[0] == 0);
    kept.map(|numbers| graph.renumbered(&numbers).to_graph6()).collect()
}

#[test]
fn every_root_and_numbering_comes_exactly_once() {
    let listed =
        |class: Class, nodes| class.members(nodes, Labelling::Unlabelled, &Budget::default());
    let small = (2..=6).flat_map(|nodes| listed(Class::Connected, nodes).unwrap());
    // Two of the last are regular, so that colours alone do not show their orbits.
    let larger = ["FqO`?", "FFzn_", "FhCKG"].map(|line| Graph::from_graph6(line).unwrap());
    for graph in small.map(|graph| graph.to_graph()).chain(larger) {
        let source = Source::one("", graph.clone()).numbering(Numbering::Every);
        let all = permuted(&graph, false).into_iter().collect_vec();
        let lines = |source: &Source| {
            members(source, 0, Labelling::Labelled)
                .iter()
                .map(Graph::to_graph6)
                .sorted()
                .collect_vec()
        };
        assert_eq!(lines(&source), all);
        let kept = permuted(&graph.with_root(1), true).into_iter().collect_vec();
        assert_eq!(lines(&source.clone().rooted_at("1").unwrap()), kept);
        let roots = members(&source, 0, Labelling::Rooted);
        assert_eq!(
            roots.iter().flat_map(|graph| permuted(graph, true)).sorted().collect_vec(),
            all
        );
        let last = Graph::from_graph6(&all[all.len() - 1]).unwrap();
        assert!(graph.maps_onto(&last, &symmetry::isomorphism(&graph, &last, false).unwrap()));
    }
}

#[test]
fn a_list_of_a_class_has_as_many_as_the_class() {
    let graphs = Class::Trees.members(8, Labelling::Unlabelled, &Budget::default()).unwrap();
    let text = graphs.iter().map(|graph| graph.to_graph().to_graph6()).join("\n");
    let list = Source::read_graph6("", text.as_bytes()).unwrap();
    for (labelling, count) in [(Labelling::Rooted, 115), (Labelling::Labelled, 262_144)] {
        assert_eq!(list.select(0, labelling).unwrap().list(&Budget::default()).unwrap(), count);
    }
}

#[test]
fn large_graphs_have_their_orbits() {
    for (text, nodes, roots) in [
        ("cycle", 1000, 1),
        ("path", 1000, 500),
        ("star", 1000, 2),
        ("complete", 200, 1),
        ("binary-tree", 511, 9),
        ("grid:30x30", 0, 120),
        ("torus:25x40", 0, 1),
        ("hypercube:9", 0, 1),
    ] {
        let source = Source::load(text).unwrap().numbering(Numbering::Every);
        let selection = source.select(nodes, Labelling::Rooted).unwrap();
        assert_eq!(selection.list(&Budget::default()).unwrap(), roots, "{text}");
    }
}

#[test]
fn numberings_are_counted_before_any_is_listed() {
    let count = |text: &str, nodes| {
        let selection = Source::load(text).unwrap().select(nodes, Labelling::Labelled);
        selection.map(|selection| selection.count().unwrap()).map_err(|error| error.to_string())
    };
    assert_eq!(count("petersen", 0), Ok(30_240));
    assert_eq!(count("path", 10), Ok(1_814_400));
    assert_eq!(count("star", 1000), Ok(1000));
    assert_eq!(count("complete", 200), Ok(1));
    for (text, nodes) in [("path", 11), ("binary-tree", 1000), ("hypercube:9", 0), ("connected", 8)]
    {
        assert!(count(text, nodes).unwrap_err().contains("`--numbering given`"), "{text}");
    }
}
