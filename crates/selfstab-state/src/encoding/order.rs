//! The order of the levels, from the graph.
//!
//! Past each level, a diagram has to remember the machines that still have a neighbour to come: the
//! *frontier*. Its size is about exponential in the widest frontier, so that is what is kept small.

use itertools::Itertools;

use crate::{Machine, Protocol};

/// How many first machines are tried.
const STARTS: usize = 16;

/// The machines by their numbers, unless another order is clearly better. A ring keeps its own.
pub fn of(protocol: &Protocol) -> Vec<usize> {
    let machines = protocol.machines();
    let numbered: Vec<usize> = (0..machines.len()).collect();
    if protocol.is_line() {
        return numbered;
    }
    let starts = (0..machines.len()).step_by(machines.len().div_ceil(STARTS));
    let orders = starts
        .flat_map(|first| [greedy(machines, first), depth_first(machines, first)])
        .map(|order| (2.0 * cost(machines, &order), order));
    let orders = [(cost(machines, &numbered), numbered)].into_iter().chain(orders);
    orders.min_by(|one, other| one.0.total_cmp(&other.0)).map_or_else(Vec::new, |it| it.1)
}

/// The machines placed so far, and for each machine how many of its neighbours are not.
struct Frontier<'a> {
    machines: &'a [Machine],
    is_placed: Vec<bool>,
    open: Vec<usize>,
}

impl<'a> Frontier<'a> {
    fn new(machines: &'a [Machine]) -> Self {
        let open = machines.iter().map(|it| it.neighbours.len()).collect();
        Self { machines, is_placed: vec![false; machines.len()], open }
    }

    /// By how much placing `machine` widens the frontier.
    fn growth(&self, machine: usize) -> i32 {
        let closed = self.machines[machine]
            .neighbours
            .iter()
            .filter(|&&it| self.is_placed[it] && self.open[it] == 1);
        i32::from(self.open[machine] > 0) - closed.count() as i32
    }

    fn place(&mut self, machine: usize) {
        self.is_placed[machine] = true;
        self.machines[machine].neighbours.iter().for_each(|&it| self.open[it] -= 1);
    }
}

fn cost(machines: &[Machine], order: &[usize]) -> f64 {
    let (mut frontier, mut width) = (Frontier::new(machines), 0);
    let nodes = |&machine: &usize| {
        width += frontier.growth(machine);
        frontier.place(machine);
        4_f64.powi(width)
    };
    order.iter().map(nodes).sum()
}

/// Always places a neighbour that widens the frontier least; of those, the one last come upon.
fn greedy(machines: &[Machine], first: usize) -> Vec<usize> {
    let (mut frontier, mut order, mut met) = (Frontier::new(machines), Vec::new(), vec![first]);
    let unplaced = |frontier: &Frontier<'_>| frontier.is_placed.iter().position(|it| !it);
    while let Some(next) = met
        .iter()
        .rev()
        .copied()
        .min_by_key(|&it| frontier.growth(it))
        .or_else(|| unplaced(&frontier))
    {
        frontier.place(next);
        order.push(next);
        let neighbours = &machines[next].neighbours;
        met.retain(|it| *it != next && neighbours.binary_search(it).is_err());
        met.extend(neighbours.iter().filter(|&&it| !frontier.is_placed[it]));
    }
    order
}

/// Walks a spanning tree from `first`, the smallest branch first. On a tree the frontier then stays logarithmic.
fn depth_first(machines: &[Machine], first: usize) -> Vec<usize> {
    fn branch(machines: &[Machine], root: usize, is_met: &mut [bool]) -> Vec<usize> {
        if std::mem::replace(&mut is_met[root], true) {
            return Vec::new();
        }
        let branches = machines[root].neighbours.iter().map(|&next| branch(machines, next, is_met));
        [root].into_iter().chain(branches.sorted_by_key(Vec::len).flatten()).collect()
    }
    let is_met = &mut vec![false; machines.len()];
    let roots = [first].into_iter().chain(0..machines.len());
    roots.flat_map(|root| branch(machines, root, is_met)).collect()
}
