//! Confirms that some graphs stand for a whole class, by counting.
//!
//! A graph with a automorphisms has n!/a numberings, or (n − 1)!/a that keep its root. If no two graphs are
//! isomorphic, their numberings all differ. So none is missing if those add up to the labelled members of the class.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::{Budget, Limit, mix};
use selfstab_graph::{Class, Graph, Labelling};

use crate::VerifyError;
use crate::error::ensure;

const MAX_NODES: usize = 16;

/// A graph, with a colour for each node that any isomorphism keeps.
struct Coloured<'a> {
    graph: &'a Graph,
    colours: Vec<u64>,
}

/// Refuses a `graph` that is not in the `class` of so many `nodes`. Every [`Graph`] is connected.
pub(crate) fn ensure_member(graph: &Graph, class: Class, nodes: usize) -> Result<(), VerifyError> {
    let fits =
        graph.nodes() == nodes && (class == Class::Connected || graph.edges().count() + 1 == nodes);
    ensure(fits, || {
        format!("the graph {} is not among `{class}` of {nodes} nodes", graph.to_graph6())
    })
}

/// The number of labelled graphs in the class, if `graphs` has each of them up to what `labelling` cannot tell apart.
pub(crate) fn count(
    graphs: &[Graph],
    class: Class,
    nodes: usize,
    labelling: Labelling,
    budget: &Budget,
) -> Result<u128, VerifyError> {
    if !(2..=MAX_NODES).contains(&nodes) {
        return Err(Limit::Size("a class of graphs has 2 to 16 nodes").into());
    }
    let fixed = match labelling {
        Labelling::Unlabelled => 0,
        Labelling::Rooted => 1,
        Labelling::Labelled => nodes,
    };
    let (mut alike, mut found) = (BTreeMap::<Vec<u64>, Vec<Coloured<'_>>>::new(), 0);
    for graph in graphs {
        budget.poll()?;
        ensure_member(graph, class, nodes)?;
        let own = Coloured::new(graph, fixed);
        let others = alike.entry(own.colours.iter().copied().sorted().collect()).or_default();
        let is_new = others.iter().all(|it| !own.maps_onto(it, &mut (0..fixed).collect()));
        ensure(is_new, || format!("the graph {} is there twice", graph.to_graph6()))?;
        // The automorphisms that fix the nodes before one take it to so many others.
        let orbit = |node| {
            (node..nodes).filter(|&it| own.extends(&own, &mut (0..node).collect(), it)).count()
                as u128
        };
        found += (1..=(nodes - fixed) as u128).product::<u128>()
            / (fixed..nodes).map(orbit).product::<u128>();
        others.push(own);
    }
    let all = if class == Class::Trees {
        (nodes as u128).pow(nodes as u32 - 2)
    } else {
        connected(nodes)
    };
    ensure(found == all, || {
        format!("a graph is missing: these stand for {found} labelled ones, and there are {all}")
    })?;
    Ok(all)
}

/// All labelled graphs, less those in which the component of node 0 is smaller.
fn connected(nodes: usize) -> u128 {
    let graphs = |nodes: usize| 1_u128 << (nodes * (nodes - 1) / 2);
    let choose = |all: usize, some: usize| {
        (0..some).fold(1, |ways, it| ways * (all - it) as u128 / (it + 1) as u128)
    };
    graphs(nodes)
        - (1..nodes)
            .map(|size| choose(nodes - 1, size - 1) * connected(size) * graphs(nodes - size))
            .sum::<u128>()
}

impl<'a> Coloured<'a> {
    /// The first `fixed` nodes are told from all others.
    fn new(graph: &'a Graph, fixed: usize) -> Self {
        let nodes = 0..graph.nodes();
        let colours = nodes.clone().fold(
            nodes.clone().map(|it| it.min(fixed) as u64 + 1).collect_vec(),
            |old, _| {
                let around = |node| {
                    graph
                        .neighbours(node)
                        .iter()
                        .fold(0_u64, |sum, &it| sum.wrapping_add(mix(old[it])))
                };
                nodes.clone().map(|it| mix(around(it) ^ old[it].rotate_left(7))).collect()
            },
        );
        Self { graph, colours }
    }

    /// Whether some isomorphism onto `other` takes the first nodes to `images`.
    fn maps_onto(&self, other: &Self, images: &mut Vec<usize>) -> bool {
        let agrees = |(node, earlier): (usize, usize)| {
            self.graph.neighbours(node).contains(&earlier)
                == other.graph.neighbours(images[node]).contains(&images[earlier])
        };
        let nodes = self.graph.nodes();
        (0..images.len()).tuple_combinations().all(agrees)
            && (images.len() == nodes || (0..nodes).any(|it| self.extends(other, images, it)))
    }

    /// The same, where it also takes the next node to `image`.
    fn extends(&self, other: &Self, images: &mut Vec<usize>, image: usize) -> bool {
        if images.contains(&image) || self.colours[images.len()] != other.colours[image] {
            return false;
        }
        images.push(image);
        let found = self.maps_onto(other, images);
        images.pop();
        found
    }
}
