//! The order in which a fixpoint updates the children of one node.
//!
//! A child is worked out from those that its digit has edges to. So a pass gets furthest if those come first, and
//! a counter takes one pass whether it counts up or down.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::transducer::{Edge, Stage, Transducer};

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

/// An update of the child of one digit.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub digit: usize,
    number: usize,
}

/// Goes round the digits, and passes over a child unless one that it reads has changed since its last update.
pub(super) struct Worklist<'a> {
    steps: &'a Transducer,
    pub stage: Stage,
    pub level: usize,
    order: &'a [usize],
    /// For each digit, the turn in which its child last changed.
    changed: Vec<usize>,
    turn: usize,
    /// The turn after which nothing is left to do.
    last: usize,
    /// The place in `order` of the next digit.
    place: usize,
}

impl<'a> Worklist<'a> {
    /// At level 0 each child is updated once, so that the caller can collect between passes.
    pub fn new(steps: &'a Transducer, stage: Stage, level: usize, order: &'a [usize]) -> Self {
        Self {
            steps,
            stage,
            order,
            changed: vec![0; order.len()],
            turn: 0,
            last: order.len(),
            level,
            place: 0,
        }
    }

    /// Gives the digit of this `turn` its updated `child`.
    #[inline(always)]
    pub fn settle<T: Copy + PartialEq>(&mut self, turn: Turn, children: &mut [T], child: T) {
        if std::mem::replace(&mut children[turn.digit], child) != child {
            self.changed[turn.digit] = turn.number;
            if self.level > 0 {
                self.last = self.last.max(turn.number + self.changed.len());
            }
        }
    }

    /// Whether the child has its first update in this `turn`.
    pub fn is_first_pass(&self, turn: Turn) -> bool {
        turn.number <= self.changed.len()
    }

    /// Whether it has yet to see the child of `digit` as that is now.
    #[inline]
    pub fn is_news(&self, turn: Turn, digit: u32) -> bool {
        self.changed[digit as usize] + self.changed.len() >= turn.number
    }

    /// Whether it has its first update, or has yet to see any child that it reads.
    #[inline(always)]
    fn is_due(&self, turn: Turn) -> bool {
        let is_news = |edge: &Edge| self.is_news(turn, edge.to);
        self.is_first_pass(turn)
            || self.steps.edges(self.stage, turn.digit).iter().any(is_news)
                && (!self.is_news(turn, turn.digit as u32)
                    || self.steps.split(self.stage, turn.digit).1.any(|edge| is_news(&edge)))
    }

    /// The next turn.
    #[inline(always)]
    pub fn next(&mut self) -> Option<Turn> {
        loop {
            let turn = self.next_in_order()?;
            if self.is_due(turn) {
                return Some(turn);
            }
        }
    }

    /// The next turns that can be taken side by side, with the same results as one after another. Those of digits that are
    /// `settled` change nothing, and are left out. A turn that has to wait for another is put off in `waiting`.
    pub fn next_wave(
        &mut self,
        waiting: &mut Vec<Turn>,
        settled: impl Fn(usize) -> bool,
    ) -> Vec<Turn> {
        let width = self.order.len();
        let (mut wave, mut earlier) = (Vec::new(), std::mem::take(waiting).into_iter());
        // What the turns so far may write, and what those that wait have yet to read.
        let (mut is_written, mut is_read) = (vec![false; width], vec![false; width]);
        while let Some(turn) =
            earlier.next().or_else(|| (waiting.len() < width).then(|| self.next_in_order())?)
        {
            let reads =
                || self.steps.edges(self.stage, turn.digit).iter().map(|edge| edge.to as usize);
            if settled(turn.digit) {
                continue;
            } else if is_written[turn.digit]
                || is_read[turn.digit]
                || reads().any(|digit| is_written[digit])
            {
                reads().for_each(|digit| is_read[digit] = true);
                waiting.push(turn);
            } else if self.is_due(turn) {
                wave.push(turn);
            } else {
                continue;
            }
            is_written[turn.digit] = true;
        }
        wave
    }

    #[inline(always)]
    fn next_in_order(&mut self) -> Option<Turn> {
        (self.turn < self.last).then(|| {
            let digit = self.order[self.place];
            self.turn += 1;
            self.place = if self.place + 1 < self.order.len() { self.place + 1 } else { 0 };
            Turn { digit, number: self.turn }
        })
    }
}
