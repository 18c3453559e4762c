//! A bound on the rounds, from the values that each machine can still have.
//!
//! In a round each machine moves, or is seen without a privilege. From then on it has a value that a move can give it,
//! or with which it can rest, while the others have values from before that round. So these sets of values shrink from
//! round to round, and once no illegal state is made of them, every run is legal. No search follows more than one machine.

use std::ops::Range;

use itertools::Itertools;
use selfstab_base::{Limit, Memo};
use selfstab_diagram::{Forest, Node};
use selfstab_state::{Feature, Features};

use super::Model;
use super::pairs::{Pairs, REMARK};

/// The features under which a machine's values change only by its own moves, and each round serves it.
#[rustfmt::skip]
pub(crate) const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[Start, LeadsTo, Assume, Invariant, StepClaim, Ghost, RuleFairness, Gouda])
};

impl Model<'_> {
    /// So many rounds take every run to a legal state, if those sets of values show that for any number.
    pub fn settling_rounds(&mut self) -> Result<Option<u64>, Limit> {
        let (encoding, protocol) = (self.encoding.clone(), self.encoding.protocol);
        // A gap also changes when its machine rests.
        if encoding.shift.is_some() {
            return Ok(None);
        }
        let (mut served, mut values) = (self.moves()?, Vec::new());
        for (machine, served) in served.iter_mut().enumerate() {
            let (excused, rests) = (self.excuse(machine)?, self.doing(machine, REMARK, |_| false)?);
            *served = self.pairs.forest.or(*served, excused)?;
            values.push(self.values_after(machine, self.states, rests)?);
        }
        let (mut rounds, mut illegal) = (0, self.illegal);
        let mut has_shrunk = vec![true; values.len()];
        while illegal != Node::EMPTY {
            self.budget.progress("rounds", rounds, None)?;
            let mut next = values.clone();
            for (machine, next) in next.iter_mut().enumerate() {
                let read = protocol.machines_read_by(machine);
                if read.iter().any(|&other| has_shrunk[other]) {
                    let narrow = |views, &other: &usize| self.forest.and(views, values[other]);
                    let views = read.iter().try_fold(Node::FULL, narrow)?;
                    *next = self.values_after(machine, views, served[machine])?;
                    illegal = self.forest.and(illegal, *next)?;
                }
            }
            if next == values {
                return Ok(None);
            }
            has_shrunk = values.iter().zip(&next).map(|(old, new)| old != new).collect();
            (values, rounds) = (next, rounds + 1);
        }
        Ok(Some(rounds))
    }

    /// The tuples in which `machine` has values that it can have after one of its `options` from `set`.
    fn values_after(&mut self, machine: usize, set: Node, options: Node) -> Result<Node, Limit> {
        let top = self.rules[machine].top;
        let mut parts = vec![set];
        for level in 0..top {
            let digits = 0..self.encoding.widths[level];
            let below = parts.iter().cartesian_product(digits);
            parts = below
                .map(|(&part, digit)| self.forest.child(part, digit))
                .sorted()
                .dedup()
                .collect();
        }
        let views =
            parts.into_iter().try_fold(Node::EMPTY, |all, part| self.forest.or(all, part))?;
        let from = self.pairs.from(&self.forest, views)?;
        let steps = self.pairs.forest.and(options, from)?;
        let (own, known) = (self.encoding.levels_of(machine), Memo::new(self.budget)?);
        let mut projection =
            Projection { pairs: &self.pairs, states: &mut self.forest, own: own.clone(), known };
        let values = projection.of(top, steps)?;
        self.forest.skip(0..own.start, values)
    }
}

/// Finds the digits that some steps leave at one machine's levels.
struct Projection<'s, 'a> {
    pairs: &'s Pairs<'a>,
    states: &'s mut Forest,
    own: Range<usize>,
    known: Memo<(usize, Node), Node>,
}

impl Projection<'_, '_> {
    /// For `steps` that begin at `level`. The result begins there too, or else at the first own level.
    fn of(&mut self, level: usize, steps: Node) -> Result<Node, Limit> {
        if steps == Node::EMPTY || level == self.own.end {
            return Ok(Node::leaf((steps != Node::EMPTY).into()));
        } else if let Some(&known) = self.known.get(&(level, steps)) {
            return Ok(known);
        }
        let (is_own, width) = (self.own.contains(&level), self.states.widths()[level]);
        let mut children = vec![Node::EMPTY; if is_own { width } else { 1 }];
        for (new, rest) in self.pairs.outcomes(level, steps, is_own) {
            let rest = self.of(level + 1, rest)?;
            children[new] = self.states.or(children[new], rest)?;
        }
        let values = if is_own { self.states.node(level, &children)? } else { children[0] };
        self.known.insert((level, steps), values)?;
        Ok(values)
    }
}

impl Pairs<'_> {
    /// What each way through `level` leaves of `steps`, with the new digit there if it `tells_digit`, and otherwise 0.
    fn outcomes(&self, level: usize, steps: Node, tells_digit: bool) -> Vec<(usize, Node)> {
        let (axes, width) = (self.span(level..level + 1), self.encoding.widths[level]);
        let mut ways = vec![(0, steps)];
        for axis in axes.clone() {
            // The new digit is the sum of the old one and the change.
            let weight = usize::from(tells_digit && axis < axes.start + 2);
            let onward = |&(sum, steps): &(usize, Node)| {
                let way =
                    move |digit| ((sum + weight * digit) % width, self.forest.child(steps, digit));
                (0..self.width(axis)).map(way)
            };
            ways = ways.iter().flat_map(onward).filter(|way| way.1 != Node::EMPTY).collect();
            ways.sort_unstable();
            ways.dedup();
        }
        ways
    }
}
