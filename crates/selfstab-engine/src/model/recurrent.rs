//! Drops moves that no cycle can have, by looking at one machine at a time.
//!
//! A *block* is the levels of a machine, or as many of them as have few values together. Each block's values are
//! divided into *classes*, such that on a cycle every block stays in one of its own. At first there is one class.
//! For each choice of classes at the other blocks, the moves that change a block form a graph on its values, round
//! which a cycle has to take it. So a move that is on no cycle of that graph is dropped. Values that no move joins
//! any longer get classes of their own, which narrows the choices for the machines that read them.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use selfstab_base::{Limit, Memo};
use selfstab_diagram::Node;
use selfstab_state::encoding::Encoding;

use super::Model;
use super::pairs::{Axis, Pairs};
use crate::step_kind::Movers;

/// After so many values and changes have been looked at, the moves that are left are kept.
const MAX_WORK: usize = 1 << 25;

struct Block {
    levels: Range<usize>,
    /// For each value, the least of its class.
    classes: Vec<u32>,
}

/// A change of a block from one value to another, and the steps of the later blocks that go with it.
#[derive(Clone, Copy)]
struct Change {
    from: u32,
    to: u32,
    rest: Node,
}

/// The search for the moves that can take one block round.
struct Division<'s, 'a> {
    pairs: &'s mut Pairs<'a>,
    blocks: &'s [Block],
    own: usize,
    /// The changes that are kept.
    joins: BTreeSet<(u32, u32)>,
    blurred: Memo<(usize, Node), Node>,
    work: &'s mut usize,
}

impl Model<'_> {
    /// For each machine, options with every move that is on some cycle of `movers`, if any others could be dropped.
    pub(super) fn recurrent_moves(&mut self, movers: Movers) -> Result<Option<Vec<Node>>, Limit> {
        // The options of a receiver do not say how its queues change.
        if self.encoding.protocol.has_queues() {
            return Ok(None);
        }
        let all = self.moves()?;
        let mut moves = all.clone();
        self.divide_into_classes(&mut moves)?;
        let before = moves.clone();
        self.drop_settling_layers(&mut moves, movers)?;
        if moves != before {
            self.divide_into_classes(&mut moves)?;
        }
        Ok((moves != all).then_some(moves))
    }

    fn divide_into_classes(&mut self, moves: &mut [Node]) -> Result<(), Limit> {
        let (encoding, mut work) = (self.encoding.clone(), 0);
        let (protocol, mut blocks) =
            (encoding.protocol, blocks(&encoding, self.thresholds.block_values));
        // A shared variable also changes when its machine rests.
        if protocol.declarations().iter().any(|declaration| declaration.is_shared) {
            return Ok(());
        }
        let owners =
            blocks.iter().map(|block| encoding.levels[block.levels.start].machine).collect_vec();
        // So does a gap, which therefore keeps its one class.
        let plain = blocks
            .iter()
            .positions(|block| !encoding.levels[block.levels.start].is_gap)
            .collect_vec();
        let (mut unsettled, mut own) = (BTreeSet::from_iter(plain.iter().copied()), 0);
        // In turns round the blocks, so that each sees the news of many others at once.
        while let Some(&next) = unsettled.range(own..).chain(&unsettled).next() {
            own = next;
            let (machine, top) = (owners[own], self.rules[owners[own]].top);
            let first = blocks.partition_point(|block| block.levels.end <= top);
            let mut division = Division {
                pairs: &mut self.pairs,
                blocks: &blocks,
                own,
                joins: BTreeSet::new(),
                blurred: Memo::new(self.budget)?,
                work: &mut work,
            };
            let kept = match division.keep(first, top, moves[machine]) {
                Err(Limit::GaveWay) => break,
                kept => kept?,
            };
            let finer = components(blocks[own].classes.len(), division.joins.into_iter());
            let fewer = self.pairs.forest.and(moves[machine], kept)?;
            let has_dropped = std::mem::replace(&mut moves[machine], fewer) != fewer;
            let has_split =
                std::mem::replace(&mut blocks[own].classes, finer) != blocks[own].classes;
            let neighbours = &protocol.machines()[machine].neighbours;
            unsettled.extend(plain.iter().filter(|&&other| match owners[other] == machine {
                true => has_dropped || has_split,
                false => has_split && neighbours.contains(&owners[other]),
            }));
            unsettled.remove(&own);
        }
        Ok(())
    }
}

/// The levels in blocks of one class each. A gap is a block by itself, and constants share none with variables.
fn blocks(encoding: &Encoding<'_>, most_values: usize) -> Vec<Block> {
    let sort = |level: usize| {
        let level = &encoding.levels[level];
        let is_constant =
            level.places.iter().all(|place| encoding.protocol.declaration(place.variable).constant);
        (!level.is_gap).then_some((level.machine, is_constant))
    };
    let mut blocks: Vec<Block> = Vec::new();
    for (level, &width) in encoding.widths.iter().enumerate() {
        match blocks.last_mut() {
            Some(last)
                if sort(level).is_some()
                    && sort(level) == sort(last.levels.start)
                    && last.classes.len() * width <= most_values =>
            {
                *last = Block {
                    levels: last.levels.start..level + 1,
                    classes: vec![0; last.classes.len() * width],
                }
            }
            _ => blocks.push(Block { levels: level..level + 1, classes: vec![0; width] }),
        }
    }
    blocks
}

/// For each of so many `values`, the least of its strongly connected component under these `changes`.
fn components(values: usize, changes: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let mut least = Vec::from_iter(0..values as u32);
    for members in kosaraju_scc(&DiGraph::<(), ()>::from_edges(changes)) {
        let first = members.iter().min().map_or(0, |member| member.index() as u32);
        members.iter().for_each(|member| least[member.index()] = first);
    }
    least
}

impl Division<'_, '_> {
    /// The steps whose change of the own block is on a cycle of `moves`, while the other blocks stay in their classes.
    /// Both begin at the level `top`, which lies in `block`.
    fn keep(&mut self, block: usize, top: usize, moves: Node) -> Result<Node, Limit> {
        let above = self.pairs.span(self.blocks[block].levels.start..top);
        let moves = self.pairs.forest.skip(above.clone(), moves)?;
        let kept = self.blur(block, moves)?;
        // The first levels of a block that the machine does not read may still tell its classes apart.
        above.into_iter().try_fold(kept, |kept, axis| {
            let mut digits = 0..self.pairs.width(axis);
            digits.try_fold(Node::EMPTY, |all, digit| {
                self.pairs.forest.or(all, self.pairs.forest.child(kept, digit))
            })
        })
    }

    /// After the own block: the steps that agree with one of `moves` in the class of each block from this one on.
    /// Up to the own block: those of them that are kept.
    fn blur(&mut self, block: usize, moves: Node) -> Result<Node, Limit> {
        if moves == Node::EMPTY || (moves == Node::FULL && block > self.own) {
            return Ok(moves);
        } else if let Some(&known) = self.blurred.get(&(block, moves)) {
            return Ok(known);
        }
        let blurred =
            if block == self.own { self.on_cycles(moves)? } else { self.by_classes(block, moves)? };
        self.blurred.insert((block, moves), blurred)?;
        Ok(blurred)
    }

    fn by_classes(&mut self, block: usize, moves: Node) -> Result<Node, Limit> {
        let blocks = self.blocks;
        let Block { levels, classes } = &blocks[block];
        self.spend(classes.len())?;
        // What each value leaves of the moves, whatever they do to this block.
        let mut rests = vec![moves];
        for axis in self.pairs.span(levels.clone()) {
            let (digits, forest) = (0..self.pairs.width(axis), &mut self.pairs.forest);
            if let Axis::Old(_) = self.pairs.axes[axis] {
                rests = rests
                    .iter()
                    .cartesian_product(digits)
                    .map(|(&rest, digit)| forest.child(rest, digit))
                    .collect();
                continue;
            }
            let mut last = (Node::EMPTY, Node::EMPTY);
            for rest in &mut rests {
                if last.0 != *rest {
                    let any = |all, digit| forest.or(all, forest.child(*rest, digit));
                    last = (*rest, digits.clone().try_fold(Node::EMPTY, any)?);
                }
                *rest = last.1;
            }
        }
        let mut unions = vec![Node::EMPTY; classes.len()];
        for (&class, &rest) in classes.iter().zip(&rests).dedup() {
            // Behind the own block, a union of blurred steps is blurred, and far smaller than that of the steps.
            let rest = if block > self.own { self.blur(block + 1, rest)? } else { rest };
            unions[class as usize] = self.pairs.forest.or(unions[class as usize], rest)?;
        }
        let is_before = block < self.own;
        for union in unions.iter_mut().filter(|_| is_before) {
            *union = self.blur(block + 1, *union)?;
        }
        let mut nodes = classes.iter().map(|&class| unions[class as usize]).collect_vec();
        for level in levels.clone().rev() {
            let (axes, forest) = (self.pairs.span(level..level + 1), &mut self.pairs.forest);
            let mut last = (Node::EMPTY, Node::EMPTY);
            for node in &mut nodes {
                if last.0 != *node {
                    last = (*node, forest.skip(axes.start + 1..axes.end, *node)?);
                }
                *node = last.1;
            }
            let parents = nodes
                .chunks(forest.widths()[axes.start])
                .map(|children| forest.node(axes.start, children));
            nodes = parents.collect::<Result<_, _>>()?;
        }
        Ok(nodes[0])
    }

    /// The later blocks put a condition on each change. It is narrowed to where some change leads to its start and
    /// some from its end, and a change between two components of all the changes is dropped.
    fn on_cycles(&mut self, moves: Node) -> Result<Node, Limit> {
        let (levels, values) =
            (self.blocks[self.own].levels.clone(), self.blocks[self.own].classes.len());
        let mut changes = Vec::new();
        self.list(levels.clone(), Change { from: 0, to: 0, rest: moves }, &mut changes)?;
        let mut open = changes.iter().positions(|change| change.from != change.to).collect_vec();
        let mut is_fresh = true;
        while !open.is_empty() {
            self.spend(values + 2 * open.len())?;
            let (forest, mut has_changed) = (&mut self.pairs.forest, false);
            let (mut entered, mut left) = (vec![Node::EMPTY; values], vec![Node::EMPTY; values]);
            for &Change { from, to, rest } in open.iter().map(|&at| &changes[at]) {
                entered[to as usize] = forest.or(entered[to as usize], rest)?;
                left[from as usize] = forest.or(left[from as usize], rest)?;
            }
            for &at in &open {
                let Change { from, to, rest } = changes[at];
                let narrower = forest.and(rest, entered[from as usize])?;
                changes[at].rest = forest.and(narrower, left[to as usize])?;
                has_changed |= changes[at].rest != rest;
            }
            open.retain(|&at| changes[at].rest != Node::EMPTY);
            if std::mem::take(&mut is_fresh) || !has_changed {
                let component =
                    components(values, open.iter().map(|&at| (changes[at].from, changes[at].to)));
                let crosses = |at: &mut usize| {
                    component[changes[*at].from as usize] != component[changes[*at].to as usize]
                };
                let crossing = open.extract_if(.., crosses).collect_vec();
                crossing.iter().for_each(|&at| changes[at].rest = Node::EMPTY);
                if crossing.is_empty() && !has_changed {
                    break;
                }
            }
        }
        self.joins.extend(open.iter().map(|&at| (changes[at].from, changes[at].to)));
        self.rebuild(levels, moves, &mut changes.iter().map(|change| change.rest))
    }

    /// Adds to `changes` those that go on from `begun` through these `levels`.
    fn list(
        &mut self,
        mut levels: Range<usize>,
        begun: Change,
        changes: &mut Vec<Change>,
    ) -> Result<(), Limit> {
        let Some(level) = levels.next() else {
            changes.push(Change { rest: self.blur(self.own + 1, begun.rest)?, ..begun });
            return Ok(());
        };
        let (axes, width) = (self.pairs.span(level..level + 1), self.pairs.encoding.widths[level]);
        for old in 0..width {
            let from_old = self.pairs.forest.child(begun.rest, old);
            self.spend(if from_old == Node::EMPTY { 0 } else { 1 + width / 8 })?;
            for change in (0..width).take_while(|_| from_old != Node::EMPTY) {
                let mut rest = self.pairs.forest.child(from_old, change);
                if rest == Node::EMPTY {
                    continue;
                } else if axes.len() > 2 {
                    let (deeds, forest) =
                        (0..self.pairs.width(axes.start + 2), &mut self.pairs.forest);
                    rest = deeds.into_iter().try_fold(Node::EMPTY, |all, deed| {
                        forest.or(all, forest.child(rest, deed))
                    })?;
                }
                let (from, to) = (
                    begun.from * width as u32 + old as u32,
                    begun.to * width as u32 + ((old + change) % width) as u32,
                );
                self.list(levels.clone(), Change { from, to, rest }, changes)?;
            }
        }
        Ok(())
    }

    /// The steps that have the changes of `moves` through these `levels`, each with the next of `rests`.
    fn rebuild(
        &mut self,
        mut levels: Range<usize>,
        moves: Node,
        rests: &mut impl Iterator<Item = Node>,
    ) -> Result<Node, Limit> {
        let Some(level) = levels.next() else { return Ok(rests.next().unwrap_or(Node::EMPTY)) };
        let (axes, width) = (self.pairs.span(level..level + 1), self.pairs.encoding.widths[level]);
        let (mut olds, mut changes) = (vec![Node::EMPTY; width], vec![Node::EMPTY; width]);
        for (old, node) in olds.iter_mut().enumerate() {
            let from_old = self.pairs.forest.child(moves, old);
            if from_old == Node::EMPTY {
                continue;
            }
            for (change, node) in changes.iter_mut().enumerate() {
                *node = self.pairs.forest.child(from_old, change);
                if *node != Node::EMPTY {
                    let rest = self.rebuild(levels.clone(), *node, rests)?;
                    *node = self.pairs.forest.skip(axes.start + 2..axes.end, rest)?;
                }
            }
            *node = self.pairs.forest.node(axes.start + 1, &changes)?;
        }
        self.pairs.forest.node(axes.start, &olds)
    }

    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        *self.work += work;
        if *self.work > MAX_WORK { Err(Limit::GaveWay) } else { Ok(()) }
    }
}
