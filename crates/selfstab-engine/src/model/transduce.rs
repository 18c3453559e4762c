//! Reads a transducer off a set of [pairs](super::pairs).
//!
//! A stage is a node of that set, at the old digit of a level. Under a shift it also has a *carry*: how far the
//! shifted variable before has advanced, which changes the next gap. Marks are added here too, since only the
//! deed of a machine decides what becomes of its mark.

use std::rc::Rc;

use itertools::Itertools;
use selfstab_base::{FastMap, Limit, Memo, Work};
use selfstab_diagram::Node;

use super::pairs::{Axis, MOVE, Pairs, REMARK, REST};
use crate::step_kind::{Mark, Movers, StepKind};
use crate::transducer::{Edge, Stage, Transducer};

/// One way through the axes of a level.
#[derive(Clone, Copy)]
struct Path {
    old: u32,
    change: u32,
    deed: usize,
    rest: Node,
}

struct Reader<'s, 'a> {
    pairs: &'s mut Pairs<'a>,
    kind: StepKind,
    /// For each level, and after the last: the one step in which nothing happens from there on.
    idle: Vec<Node>,
    /// No carry gets past this level.
    last_gap: usize,
    transducer: Transducer,
    known: Memo<(usize, Node, u32), Stage>,
    /// Those of nodes that have been met with a carry.
    paths: FastMap<(usize, Node), Rc<[Path]>>,
}

impl Pairs<'_> {
    /// The transducer of `steps`, with the marks and the direction of `kind`.
    pub fn transducer(&mut self, steps: Node, kind: StepKind) -> Result<Transducer, Limit> {
        let levels = 0..self.encoding.levels.len();
        let mut idle =
            vec![self.cube(levels.clone(), |axis| (!matches!(axis, Axis::Old(_))).then_some(0))?];
        for level in levels {
            idle.push(
                self.span(level..level + 1).fold(idle[level], |node, _| self.forest.child(node, 0)),
            );
        }
        let mut reader = Reader {
            kind,
            idle,
            last_gap: self.encoding.levels.iter().rposition(|level| level.is_gap).unwrap_or(0),
            transducer: Transducer::empty(self.budget)?,
            known: Memo::new(self.budget)?,
            paths: FastMap::default(),
            pairs: self,
        };
        reader.transducer.root =
            (steps != Node::EMPTY).then(|| reader.stage(0, steps, 0)).transpose()?;
        Ok(reader.transducer)
    }
}

impl Reader<'_, '_> {
    /// The stage for `steps`, which are not empty.
    #[inline]
    fn stage(&mut self, level: usize, steps: Node, carry: u32) -> Result<Stage, Limit> {
        // Unless the later choices are read too, one could go with some of its outcomes and not with others.
        let is_over =
            steps == self.idle[level] && carry == 0 && self.kind.mark != Some(Mark::Choice);
        if is_over || level + 1 == self.idle.len() {
            return Ok(Stage::IDENTITY);
        }
        self.known
            .get(&(level, steps, carry))
            .copied()
            .map_or_else(|| self.read(level, steps, carry), Ok)
    }

    #[inline(never)]
    fn read(&mut self, level: usize, steps: Node, carry: u32) -> Result<Stage, Limit> {
        let (encoding, budget) = (self.pairs.encoding.clone(), self.pairs.budget);
        let (width, is_gap) = (encoding.widths[level] as u32, encoding.levels[level].is_gap);
        let is_home = encoding.is_home(level);
        let marks = if is_home { self.kind.marks } else { 1 };
        let (paths, mut edges) = (self.paths(level, steps, carry != 0)?, Vec::new());
        budget.spend(Work::NODE + Work::EDGE * paths.len() as u64)?;
        for &Path { old, change, deed, rest } in paths.iter() {
            let (new, carry) = match is_gap {
                true => (encoding.difference(old + carry, change) % width, change),
                false => ((old + change) % width, carry),
            };
            let next =
                self.stage(level + 1, rest, if level < self.last_gap { carry } else { 0 })?;
            let (from, to) = if self.kind.is_reversed { (new, old) } else { (old, new) };
            let mut allow = |(before, after)| {
                let is_turned = self.kind.is_reversed && self.kind.mark == Some(Mark::Waiting);
                let (before, after) = if is_turned { (after, before) } else { (before, after) };
                edges.push((
                    marks * from + before,
                    Edge { to: marks * to + after, next, moved: deed >= MOVE },
                ))
            };
            match self.kind.mark.filter(|_| is_home) {
                None => allow((0, 0)),
                Some(mark) => self.marks(mark, deed, &mut allow),
            }
        }
        edges.sort_by_key(|(from, edge)| (*from, edge.to, !edge.moved));
        edges.dedup();
        let stage = self.transducer.push((width * marks) as usize, &edges)?;
        self.known.insert((level, steps, carry), stage)?;
        Ok(stage)
    }

    /// Shows `allow` each pair of a machine's mark before and after `deed`.
    fn marks(&self, mark: Mark, deed: usize, allow: &mut impl FnMut((u32, u32))) {
        let StepKind { movers, marks, .. } = self.kind;
        let protocol = self.pairs.encoding.protocol;
        let none_rests =
            || matches!(movers, Movers::Of(scheduler) if !scheduler.lets_rest(protocol));
        match (mark, deed) {
            (Mark::Owed | Mark::Waiting, REST) => [(0, 0), (1, 1)].into_iter().for_each(allow),
            (Mark::Owed | Mark::Waiting, REMARK) => {
                allow(if matches!(movers, Movers::NewRound | Movers::Owe) {
                    (0, 1)
                } else {
                    (1, 0)
                })
            }
            // A round may end late. Sets that allow for every way of that are simpler.
            (Mark::Waiting, _) if self.kind.is_reversed => {
                [(1, 0), (1, 1)].into_iter().for_each(allow)
            }
            (Mark::Owed | Mark::Waiting, _) => [(0, 0), (1, 0)].into_iter().for_each(allow),
            (Mark::Choice, REST | REMARK) => allow((0, 0)),
            (Mark::Choice, _) => allow(((deed - MOVE) as u32 + u32::from(!none_rests()), 0)),
            (Mark::Unread, REMARK) => (0..marks).cartesian_product(0..marks).for_each(allow),
            (Mark::Unread, _) => (0..marks).for_each(|before| allow((before, 0))),
        }
    }

    /// The ways through `steps` at `level`, which are kept if they `will_recur`.
    fn paths(&mut self, level: usize, steps: Node, will_recur: bool) -> Result<Rc<[Path]>, Limit> {
        if let Some(known) = self.paths.get(&(level, steps)) {
            return Ok(known.clone());
        }
        let (axes, mut paths) = (self.pairs.span(level..level + 1), Vec::new());
        let (forest, tells_choices) =
            (&mut self.pairs.forest, self.kind.mark == Some(Mark::Choice));
        let [olds, changes] = [axes.start, axes.start + 1].map(|axis| forest.widths()[axis] as u32);
        let deeds = if axes.len() > 2 { forest.widths()[axes.start + 2] } else { 0 };
        for old in 0..olds {
            let from_old = forest.child(steps, old as usize);
            for change in (0..changes).take_while(|_| from_old != Node::EMPTY) {
                let done = forest.child(from_old, change as usize);
                if done == Node::EMPTY {
                    continue;
                }
                let path = |deed, rest| Path { old, change, deed, rest };
                paths.extend((deeds == 0).then(|| path(REST, done)));
                // Moves that differ only in a choice that is not told apart are one.
                let mut moving = Node::EMPTY;
                for deed in (0..deeds).rev() {
                    let mut rest = forest.child(done, deed);
                    if deed >= MOVE && !tells_choices {
                        moving = forest.or(moving, rest)?;
                        rest = if deed == MOVE { moving } else { Node::EMPTY };
                    }
                    paths.extend((rest != Node::EMPTY).then(|| path(deed, rest)));
                }
            }
        }
        let paths = Rc::from(paths);
        if will_recur {
            self.paths.insert((level, steps), Rc::clone(&paths));
        }
        Ok(paths)
    }
}
