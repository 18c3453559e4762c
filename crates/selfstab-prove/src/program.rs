//! The linear conditions on one stage.
//!
//! The checker's longest paths become potentials on the nodes. Each edge then gives an inequality on the
//! weights and the potentials, and is lowered where that is strict.

use itertools::Itertools;
use selfstab_base::{Budget, FastMap, Limit};
use selfstab_verify::every_n::{END, Edge, START, Stage, StepGraph};

use crate::cone::{Cone, Row};
use crate::quotient::{self, UNCHANGED};
use crate::rounding;

/// A stage of this `degree` on this `prefix` of the labels that lowers some of `edges`, if one is found.
pub(crate) fn solve(
    graph: &StepGraph,
    edges: &[Edge],
    prefix: usize,
    degree: usize,
    budget: &Budget,
) -> Result<Option<Stage>, Limit> {
    let (parts, edges) = quotient::of(graph, edges, prefix, budget)?;
    // The first columns are the weights c, then any a and b. The potentials follow, and are 0 at both ends.
    let (weights, mut potentials) = ((2 * degree - 1) * parts.len(), FastMap::default());
    let mut row = |edge: &Edge, table: usize, nodes: &[(usize, u32, f64)]| -> Row {
        let labels = edge.labels.iter().zip([-1.0, 1.0]).filter(|_| edge.labels != UNCHANGED);
        let labels = labels.map(|(&part, sign)| (table * parts.len() + part as usize, sign));
        let nodes = nodes
            .iter()
            .filter(|it| it.1 > END && (edge.from != edge.to || it.0 != table))
            .map(|&(table, node, sign)| {
                let fresh = weights + potentials.len();
                (*potentials.entry((table, node)).or_insert(fresh), sign)
            });
        labels.chain(nodes).collect()
    };
    let costs = edges.iter().map(|it| {
        row(
            it,
            0,
            &[(0, it.to, 1.0), (0, it.from, -1.0), (1, it.to, 1.0), (2, it.from, 1.0)]
                [..2 * degree],
        )
    });
    let mut rows = costs.collect_vec();
    for edge in edges.iter().filter(|_| degree == 2) {
        rows.extend(
            (edge.from != START).then(|| row(edge, 1, &[(1, edge.to, 1.0), (1, edge.from, -1.0)])),
        );
        rows.extend(
            (edge.to != END).then(|| row(edge, 2, &[(2, edge.from, 1.0), (2, edge.to, -1.0)])),
        );
    }
    let mut cone = Cone::new(&rows, weights + potentials.len());
    if !cone.find_interior(edges.len(), budget)? {
        return Ok(None);
    }

    let stage = |point: Vec<i32>| {
        let of_part = |part: usize| {
            [0, 1, 2]
                .map(|table| point[..weights].get(table * parts.len() + part).copied().unwrap_or(0))
        };
        let weights =
            parts.iter().enumerate().map(|(number, part)| (part.to_vec(), of_part(number)));
        Stage { prefix, weights: weights.filter(|it| it.1 != [0; 3]).collect() }
    };
    Ok(rounding::whole(&rows, &cone.is_tight, &cone.point, budget)?.map(stage))
}
