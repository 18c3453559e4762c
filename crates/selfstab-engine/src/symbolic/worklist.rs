//! The order in which a fixpoint updates the children of one node.
//!
//! A child is worked out from those that its digit has edges to. So a pass gets furthest if those come first, and
//! a counter takes one pass whether it counts up or down.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::transducer::{Stage, Transducer};

/// A level of more digits keeps them in rising order.
const MOST_ORDERED: usize = 256;

/// For each level, its digits in such an order that few edges of `steps` lead to a later one.
pub(super) fn orders(steps: &Transducer, widths: &[usize]) -> Vec<Vec<usize>> {
    let (mut stages, mut is_met) = (Vec::from_iter(steps.root), vec![false; steps.stage_count()]);
    let order = |&width: &usize| {
        let ordered = if width <= MOST_ORDERED { width } else { 0 };
        let (mut edges, mut next) = (vec![vec![0_i64; ordered]; ordered], Vec::new());
        for (&stage, digit) in
            stages.iter().filter(|&&stage| stage != Stage::IDENTITY).cartesian_product(0..width)
        {
            for edge in steps.edges(stage, digit) {
                if digit < ordered && edge.to as usize != digit {
                    edges[digit][edge.to as usize] += 1;
                }
                next.extend(
                    (!std::mem::replace(&mut is_met[edge.next.0 as usize], true))
                        .then_some(edge.next),
                );
            }
        }
        stages = next;
        if ordered == 0 { Vec::from_iter(0..width) } else { sinks_first(&edges) }
    };
    widths.iter().map(order).collect()
}

/// After Eades, Lin and Smyth: the next digit has no `edges` to those that are left, or else the most from them over those.
fn sinks_first(edges: &[Vec<i64>]) -> Vec<usize> {
    let mut left = Vec::from_iter((0..edges.len()).map(|digit| {
        (digit, edges[digit].iter().sum::<i64>(), edges.iter().map(|row| row[digit]).sum::<i64>())
    }));
    let mut order = Vec::new();
    let merit = |&(digit, out, into): &(usize, i64, i64)| (out == 0, into - out, Reverse(digit));
    while let Some(place) = left.iter().map(merit).position_max() {
        let (taken, ..) = left.swap_remove(place);
        for (digit, out, into) in &mut left {
            (*out, *into) = (*out - edges[*digit][taken], *into - edges[taken][*digit]);
        }
        order.push(taken);
    }
    order
}

/// Goes round the digits, and passes over a child unless one that it reads has changed since its last update.
pub(super) struct Worklist<'a> {
    steps: &'a Transducer,
    stage: Stage,
    order: &'a [usize],
    /// For each digit, the turn in which its child last changed.
    changed: Vec<usize>,
    turn: usize,
    /// The turn after which nothing is left to do.
    last: usize,
    is_single_pass: bool,
}

impl<'a> Worklist<'a> {
    /// At level 0 each child is updated once, so that the caller can collect between passes.
    pub fn new(
        steps: &'a Transducer,
        stage: Stage,
        level: usize,
        orders: &'a [Vec<usize>],
    ) -> Self {
        let (order, is_single_pass) = (&orders[level], level == 0);
        Self {
            steps,
            stage,
            order,
            changed: vec![0; order.len()],
            turn: 0,
            last: order.len(),
            is_single_pass,
        }
    }

    /// Records that the child of `digit`, which was the last to be given, has changed.
    pub fn note_change(&mut self, digit: usize) {
        self.changed[digit] = self.turn;
        if !self.is_single_pass {
            self.last = self.turn + self.changed.len();
        }
    }

    /// Whether the child that was the last to be given has its first update.
    pub fn is_first_pass(&self) -> bool {
        self.turn <= self.changed.len()
    }

    /// Whether it has yet to see the child of `digit` as that is now.
    #[inline]
    pub fn is_news(&self, digit: u32) -> bool {
        self.changed[digit as usize] + self.changed.len() >= self.turn
    }

    /// The next digit whose child is to be updated.
    #[inline]
    pub fn next(&mut self) -> Option<usize> {
        while self.turn < self.last {
            let digit = self.order[self.turn % self.order.len()];
            self.turn += 1;
            if self.is_first_pass()
                || self.steps.split(self.stage, digit).1.any(|edge| self.is_news(edge.to))
            {
                return Some(digit);
            }
        }
        None
    }
}
