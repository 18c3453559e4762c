//! Drops moves that no cycle can have, by looking at one level at a time.
//!
//! Each level's digits are divided into *classes*, such that on a cycle every level stays in one of
//! its own. At first there is one class. For each choice of classes at the other levels, the moves that
//! change a level form a graph on its digits, round which a cycle has to take it. So a move that leaves
//! its strongly connected component is dropped. Digits that no move joins any longer get classes of
//! their own, which narrows the choices for the machines that read them.

use std::collections::BTreeSet;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use selfstab_base::{Limit, Memo};
use selfstab_diagram::Node;

use super::Model;
use super::pairs::{Axis, Pairs};
use crate::step_kind::Movers;

/// After so many edges have been looked at, the moves that are left are kept.
const MAX_WORK: usize = 1 << 25;

/// The search for the moves that can take one level round.
struct Division<'s, 'a> {
    pairs: &'s mut Pairs<'a>,
    classes: &'s [Vec<u32>],
    level: usize,
    /// The digits that the remaining moves join.
    joined: UnionFind<u32>,
    kept: Memo<Node, Node>,
    work: &'s mut usize,
}

impl Model<'_> {
    /// For each machine, options with every move that is on some cycle of `movers`, if any others could be dropped.
    pub(super) fn recurrent_moves(&mut self, movers: Movers) -> Result<Option<Vec<Node>>, Limit> {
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
        let encoding = self.encoding.clone();
        let (machines, mut work) = (encoding.protocol.machines(), 0);
        let mut classes = encoding.widths.iter().map(|&width| vec![0; width]).collect_vec();
        // A gap also changes when the variable before it does, so it keeps its one class.
        let levels_of = |variables: &[usize]| {
            let levels = variables.iter().flat_map(|&variable| encoding.span(variable));
            BTreeSet::from_iter(levels.filter(|&level| !encoding.levels[level].is_gap))
        };
        let reads = machines.iter().map(|machine| levels_of(&machine.reads)).collect_vec();
        let writes = machines.iter().map(|machine| levels_of(&machine.writes)).collect_vec();
        let mut unsettled =
            BTreeSet::from_iter((0..classes.len()).filter(|&level| !encoding.levels[level].is_gap));
        let mut level = 0;
        // In turns round the levels, so that each sees the news of many others at once.
        while let Some(&next) = unsettled.range(level..).chain(&unsettled).next()
            && work < MAX_WORK
        {
            level = next;
            let owner = encoding.levels[level].machine;
            let nearby = || machines[owner].neighbours.iter().copied().chain([owner]);
            let writers = nearby().filter(|&other| writes[other].contains(&level)).collect_vec();
            let top = writers.iter().map(|&writer| self.rules[writer].top).min().unwrap_or(level);
            let mut division = Division {
                pairs: &mut self.pairs,
                classes: &classes,
                level,
                joined: UnionFind::new(classes[level].len()),
                kept: Memo::new(self.budget)?,
                work: &mut work,
            };
            // With several writers, each may close a cycle that the others have begun.
            let kept = match writers[..] {
                [] => Node::FULL,
                [writer] => {
                    match division.blur(moves[writer]).and_then(|all| division.keep(top, all)) {
                        Err(Limit::GaveWay) => break,
                        kept => kept?,
                    }
                }
                _ => {
                    unsettled.remove(&level);
                    continue;
                }
            };
            let finer = division.joined.into_labeling();
            for &writer in &writers {
                let fewer = self.pairs.forest.and(moves[writer], kept)?;
                if std::mem::replace(&mut moves[writer], fewer) != fewer {
                    unsettled.extend(&writes[writer]);
                }
            }
            if finer.iter().unique().count() > classes[level].iter().unique().count() {
                let readers = nearby().filter(|&other| reads[other].contains(&level));
                unsettled.extend(readers.flat_map(|reader| &writes[reader]));
                classes[level] = finer;
            }
            unsettled.remove(&level);
        }
        Ok(())
    }
}

impl Division<'_, '_> {
    /// The changes of the level that `moves` make, wherever the other levels are in the same classes.
    fn blur(&mut self, moves: Node) -> Result<Node, Limit> {
        let (own, classes, mut known) = (self.level, self.classes, Memo::new(self.pairs.budget)?);
        let class = |axis, digit: usize| match axis {
            Axis::Old(level) | Axis::Change(level) if level == own => digit,
            Axis::Old(level) => classes[level][digit] as usize,
            _ => 0,
        };
        let blurred = self.pairs.blur(moves, &class, &mut known)?;
        self.spend(known.size() * classes[own].len())?;
        Ok(blurred)
    }

    /// The steps whose change of the level can be undone by the `blurred` moves, which begin at the level `top`.
    fn keep(&mut self, top: usize, blurred: Node) -> Result<Node, Limit> {
        self.keep_from(self.pairs.at(Axis::Old(top)), blurred)
    }

    fn keep_from(&mut self, axis: usize, blurred: Node) -> Result<Node, Limit> {
        if blurred == Node::FULL {
            (1..self.classes[self.level].len() as u32)
                .for_each(|digit| _ = self.joined.union(0, digit));
        }
        if let Some(known) =
            blurred.value().map(|_| blurred).or_else(|| self.kept.get(&blurred).copied())
        {
            return Ok(known);
        }
        let kept = if self.pairs.axes[axis] == Axis::Old(self.level) {
            self.on_cycles(axis, blurred)?
        } else {
            let children = self.pairs.forest.children(blurred).to_vec();
            let children = children.into_iter().map(|child| self.keep_from(axis + 1, child));
            let children: Vec<Node> = children.collect::<Result<_, _>>()?;
            self.pairs.forest.node(axis, &children)?
        };
        self.kept.insert(blurred, kept)?;
        Ok(kept)
    }

    /// The same from the level's own old digit on. The later levels are a condition on each edge of its graph,
    /// and Warshall's closure finds under which condition one digit reaches another.
    fn on_cycles(&mut self, axis: usize, blurred: Node) -> Result<Node, Limit> {
        let width = self.classes[self.level].len();
        let forest = &self.pairs.forest;
        let edge = |(from, to): (usize, usize)| {
            forest.child(forest.child(blurred, from), (to + width - from) % width)
        };
        let edges = (0..width).cartesian_product(0..width).map(edge).collect_vec();
        let mut reaches = edges.clone();
        for (via, from) in (0..width).cartesian_product(0..width) {
            let first = reaches[from * width + via];
            self.spend(if first == Node::EMPTY { 1 } else { width })?;
            for to in (0..width).take_while(|_| first != Node::EMPTY && from != via) {
                let both = self.pairs.forest.and(first, reaches[via * width + to])?;
                reaches[from * width + to] =
                    self.pairs.forest.or(reaches[from * width + to], both)?;
            }
        }
        self.pairs.forest.build(axis, |forest, from| {
            forest.build(axis + 1, |forest, change| {
                let to = (from + change) % width;
                let round = forest.and(edges[from * width + to], reaches[to * width + from])?;
                if round != Node::EMPTY {
                    self.joined.union(from as u32, to as u32);
                }
                Ok(round)
            })
        })
    }

    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        *self.work += work;
        if *self.work > MAX_WORK { Err(Limit::GaveWay) } else { Ok(()) }
    }
}
