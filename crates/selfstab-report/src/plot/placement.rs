//! Where to draw the nodes of a graph, in units of about one edge.
//!
//! By stress majorization (after Gansner, Koren and North, 2004): two nodes are drawn about as far
//! apart as they are in the graph. A small graph in which an edge would cross a node goes on a circle.

use std::f64::consts::TAU;

use selfstab_graph::Graph;

use super::canvas::At;

const PASSES: usize = 200;
/// Up to so many nodes, a circle is still legible.
const SMALL: usize = 12;
/// Relaxing holds the distance of every pair of nodes. Only rings and chains are larger than this,
/// and their shapes are known.
const MAX_RELAXED: usize = 1000;

pub(super) fn distance(one: At, other: At) -> f64 {
    (one.0 - other.0).hypot(one.1 - other.1)
}

/// The places, with their longest extent level and their least coordinates 0.
pub(super) fn place(graph: &Graph) -> Vec<At> {
    let nodes = graph.nodes();
    let radius = 0.5 / (TAU / 2.0 / nodes as f64).sin();
    let angles = (0..nodes).map(|it| TAU * it as f64 / nodes as f64);
    let circle: Vec<At> = angles.map(|it| (radius * it.sin(), -radius * it.cos())).collect();
    let relaxed = match nodes {
        ..=MAX_RELAXED => levelled(&relaxed(graph)),
        _ if graph.edges().count() < nodes => (0..nodes).map(|node| (node as f64, 0.0)).collect(),
        _ => circle.clone(),
    };
    let is_crowded =
        nodes <= SMALL && clearance(graph, &relaxed) < 0.9 * clearance(graph, &circle).min(0.2);
    let places = if is_crowded || 2 * graph.edges().count() == nodes * (nodes - 1) && nodes > 2 {
        circle
    } else {
        relaxed
    };
    let (left, top) =
        places.iter().fold((f64::MAX, f64::MAX), |(x, y), it| (x.min(it.0), y.min(it.1)));
    places.iter().map(|(x, y)| (x - left, y - top)).collect()
}

fn relaxed(graph: &Graph) -> Vec<At> {
    let nodes = 0..graph.nodes();
    let apart: Vec<Vec<usize>> = nodes.clone().map(|it| graph.distances(it)).collect();
    // Each axis starts as the difference of the distances from two far nodes.
    let farthest = |from: &[usize]| {
        nodes.clone().max_by_key(|&it| from.iter().map(|&far| apart[far][it]).min()).unwrap_or(0)
    };
    let west = farthest(&[0]);
    let east = farthest(&[west]);
    let north = farthest(&[west, east]);
    let south = farthest(&[west, east, north]);
    let axis = |node: usize, [one, other]: [usize; 2]| {
        (apart[one][node] as f64 - apart[other][node] as f64) / 2.0
    };
    let start = |it| {
        (
            axis(it, [west, east]) + 0.2 * (2.4 * it as f64).cos(),
            axis(it, [north, south]) + 0.2 * (2.4 * it as f64).sin(),
        )
    };
    let mut places: Vec<At> = nodes.clone().map(start).collect();
    for node in nodes.clone().cycle().take(nodes.len() * PASSES.min(20_000 / nodes.len() + 1)) {
        let (own, mut sum, mut total) = (places[node], (0.0, 0.0), 0.0);
        for (&other, &hops) in places.iter().zip(&apart[node]).filter(|it| *it.1 > 0) {
            let (weight, stretch) =
                (1.0 / (hops * hops) as f64, hops as f64 / distance(own, other).max(1e-9));
            sum.0 += weight * (other.0 + stretch * (own.0 - other.0));
            sum.1 += weight * (other.1 + stretch * (own.1 - other.1));
            total += weight;
        }
        places[node] = (sum.0 / total, sum.1 / total);
    }
    places
}

/// Turned so as to be least high, with node 0 on the left.
fn levelled(places: &[At]) -> Vec<At> {
    let turned = |degrees: u32| {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        places.iter().map(|(x, y)| (x * cos - y * sin, x * sin + y * cos)).collect::<Vec<At>>()
    };
    let badness = |places: &Vec<At>| {
        let (top, bottom) = places
            .iter()
            .fold((f64::MAX, f64::MIN), |(top, bottom), it| (top.min(it.1), bottom.max(it.1)));
        bottom - top + 1e-3 * places.iter().map(|it| places[0].0 - it.0).sum::<f64>().signum()
    };
    (0..360)
        .map(turned)
        .min_by(|one, other| badness(one).total_cmp(&badness(other)))
        .unwrap_or_default()
}

/// The least distance between a node and an edge that is not its own.
fn clearance(graph: &Graph, places: &[At]) -> f64 {
    let from_edge = |(one, other): (usize, usize), node: usize| {
        let [start, end, point] = [one, other, node].map(|it| places[it]);
        let along = (end.0 - start.0, end.1 - start.1);
        let share = ((point.0 - start.0) * along.0 + (point.1 - start.1) * along.1)
            / distance(start, end).powi(2);
        distance(
            point,
            (start.0 + share.clamp(0.0, 1.0) * along.0, start.1 + share.clamp(0.0, 1.0) * along.1),
        )
    };
    let pairs = graph.edges().flat_map(|edge| {
        (0..places.len()).filter(move |&it| it != edge.0 && it != edge.1).map(move |it| (edge, it))
    });
    pairs.map(|(edge, node)| from_edge(edge, node)).fold(1.0, f64::min)
}
