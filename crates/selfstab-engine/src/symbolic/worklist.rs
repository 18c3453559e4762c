//! The order in which a fixpoint updates the children of one node.

use crate::transducer::{Stage, Transducer};

/// Goes round the digits, and passes over a child unless one that it reads has changed since its last update.
pub(super) struct Worklist<'a> {
    steps: &'a Transducer,
    stage: Stage,
    /// For each digit, the turn in which its child last changed.
    changed: Vec<usize>,
    turn: usize,
    /// The turn after which nothing is left to do.
    last: usize,
    is_single_pass: bool,
}

impl<'a> Worklist<'a> {
    /// At level 0 each child is updated once, so that the caller can collect between passes.
    pub fn new(steps: &'a Transducer, stage: Stage, level: usize, width: usize) -> Self {
        let changed = vec![0; width];
        Self { steps, stage, changed, turn: 0, last: width, is_single_pass: level == 0 }
    }

    /// Records that the child of `digit`, which was the last to be given, has changed.
    pub fn note_change(&mut self, digit: usize) {
        self.changed[digit] = self.turn;
        if !self.is_single_pass {
            self.last = self.turn + self.changed.len();
        }
    }

    /// The next digit whose child is to be updated.
    pub fn next(&mut self) -> Option<usize> {
        let width = self.changed.len();
        while self.turn < self.last {
            let digit = self.turn % width;
            self.turn += 1;
            let is_news = |to: u32| self.changed[to as usize] + width >= self.turn;
            if self.turn <= width || self.steps.split(self.stage, digit).1.any(|it| is_news(it.to))
            {
                return Some(digit);
            }
        }
        None
    }
}
