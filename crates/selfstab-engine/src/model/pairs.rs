//! A forest in which a step is a tuple, so that kinds of steps are made by the algebra of sets.
//!
//! Each level of a state has two *axes* here: its *old* digit, and its *change*, which is what the step adds to
//! that digit, wrapping round. For a gap it is what the step adds to the variable. After those of a machine's
//! home comes a third, with its *deed*. The change of a [queue](super::queues) says more, in the multiples of its level's width.

use std::ops::Range;
use std::rc::Rc;

use selfstab_base::{Budget, FastMap, Limit, Memo};
use selfstab_diagram::{Forest, Node};
use selfstab_state::Protocol;
use selfstab_state::encoding::Encoding;

/// The deed of a machine that takes no part.
pub(super) const REST: usize = 0;
/// That of one whose [mark](crate::step_kind::Mark) changes without a move.
pub(super) const REMARK: usize = 1;
/// That of one that moves by the first of its enabled actions. Only where chance picks the outcome do the
/// others get the deeds after this.
pub(super) const MOVE: usize = 2;

/// What an axis holds, and for which level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    Old(usize),
    Change(usize),
    Deed(usize),
}

pub(super) struct Pairs<'a> {
    pub encoding: Rc<Encoding<'a>>,
    /// It is never collected.
    pub forest: Forest,
    pub axes: Vec<Axis>,
    /// The axis of each level's old digit, and then the number of axes.
    firsts: Vec<usize>,
    /// For a set of states: the steps from it, beginning just after the old digit of the level before.
    sources: FastMap<Node, Node>,
    /// For a queue: the steps in which its sender adds nothing to it, once they are needed.
    pub idle: FastMap<usize, Node>,
    pub budget: &'a Budget,
}

/// How many things a step can take from `variable`: nothing, a message at some position, or by a fault anything.
/// Of one that is no queue it takes nothing.
pub(super) fn count_takings(protocol: &Protocol, variable: usize) -> usize {
    protocol
        .queue(variable)
        .map_or(1, |queue| 2 + if queue.is_unordered() { queue.capacity() } else { 1 })
}

impl<'a> Pairs<'a> {
    /// For machines with at most so many `choices`.
    pub fn new(
        encoding: Rc<Encoding<'a>>,
        choices: usize,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let (mut axes, mut widths, mut firsts) = (Vec::new(), Vec::new(), vec![0]);
        for (index, level) in encoding.levels.iter().enumerate() {
            axes.extend([Axis::Old(index), Axis::Change(index)]);
            let first =
                level.places.first().filter(|place| encoding.span(place.variable).start == index);
            let takings = first.map_or(1, |place| count_takings(encoding.protocol, place.variable));
            widths.extend([encoding.widths[index], level.size() as usize * takings]);
            if encoding.is_home(index) {
                axes.push(Axis::Deed(index));
                widths.push(MOVE + choices.max(1));
            }
            firsts.push(axes.len());
        }
        let forest = Forest::new(widths, budget)?;
        Ok(Self {
            encoding,
            forest,
            axes,
            firsts,
            sources: FastMap::default(),
            idle: FastMap::default(),
            budget,
        })
    }

    /// The position of `axis`.
    pub fn at(&self, axis: Axis) -> usize {
        match axis {
            Axis::Old(level) => self.firsts[level],
            Axis::Change(level) => self.firsts[level] + 1,
            Axis::Deed(level) => self.firsts[level] + 2,
        }
    }

    /// How many digits the axis at this `position` has.
    pub fn width(&self, position: usize) -> usize {
        self.forest.widths()[position]
    }

    /// The axes of these `levels`.
    pub fn span(&self, levels: Range<usize>) -> Range<usize> {
        self.firsts[levels.start]..self.firsts[levels.end]
    }

    /// `steps`, which begin at the level `top`, as a set from level 0.
    pub fn whole(&mut self, top: usize, steps: Node) -> Result<Node, Limit> {
        self.forest.skip(0..self.firsts[top], steps)
    }

    /// The steps that have the `digit` that is given for each axis of these `levels`, if one is.
    pub fn cube(
        &mut self,
        levels: Range<usize>,
        digit: impl Fn(Axis) -> Option<usize>,
    ) -> Result<Node, Limit> {
        self.span(levels).try_rfold(Node::FULL, |rest, axis| match digit(self.axes[axis]) {
            None => self.forest.skip(axis..axis + 1, rest),
            Some(only) => self
                .forest
                .build(axis, |_, digit| Ok(if digit == only { rest } else { Node::EMPTY })),
        })
    }

    /// The diagram from the level `top` on that has some `leaf` for each digit of `axis`.
    pub fn reading(
        &mut self,
        top: usize,
        axis: Axis,
        leaf: impl Fn(usize) -> Node,
    ) -> Result<Node, Limit> {
        let (first, axis) = (self.at(Axis::Old(top)), self.at(axis));
        let own = self.forest.build(axis, |_, digit| Ok(leaf(digit)))?;
        self.forest.skip(first..axis, own)
    }

    /// The steps from a `set` of `states`. They begin at the same level.
    pub fn from(&mut self, states: &Forest, set: Node) -> Result<Node, Limit> {
        if set.value().is_some() {
            return Ok(set);
        }
        let children = states.children(set).map(|child| self.source(states, child));
        let children: Vec<Node> = children.collect::<Result<_, _>>()?;
        self.forest.node(self.firsts[states.level(set)], &children)
    }

    #[inline]
    fn source(&mut self, states: &Forest, set: Node) -> Result<Node, Limit> {
        if let Some(known) = set.value().map(|_| set).or_else(|| self.sources.get(&set).copied()) {
            return Ok(known);
        }
        let (steps, level) = (self.from(states, set)?, states.level(set));
        let steps = self.forest.skip(self.firsts[level - 1] + 1..self.firsts[level], steps)?;
        self.sources.insert(set, steps);
        Ok(steps)
    }

    /// The steps that agree with one of `steps` in the `class` of each digit, which is a digit of the same axis.
    pub fn blur(
        &mut self,
        steps: Node,
        class: &impl Fn(Axis, usize) -> usize,
        known: &mut Memo<Node, Node>,
    ) -> Result<Node, Limit> {
        if let Some(known) = steps.value().map(|_| steps).or_else(|| known.get(&steps).copied()) {
            return Ok(known);
        }
        let position = self.forest.level(steps);
        let (axis, width) = (self.axes[position], self.forest.widths()[position]);
        let (mut unions, mut last) = (vec![Node::EMPTY; width], None);
        for digit in 0..width {
            let (own, child) = (class(axis, digit), self.forest.child(steps, digit));
            if last.replace((own, child)) != last {
                let child = self.blur(child, class, known)?;
                unions[own] = self.forest.or(unions[own], child)?;
            }
        }
        let blurred = self.forest.build(position, |_, digit| Ok(unions[class(axis, digit)]))?;
        known.insert(steps, blurred)?;
        Ok(blurred)
    }

    /// The steps that do what `target` says, a diagram among `states` that begins at the level `top`. It has
    /// the new digit for a change, or the change itself for a gap, or how far a deed is past [`MOVE`].
    pub fn aim(
        &mut self,
        states: &Forest,
        top: usize,
        axis: Axis,
        target: Node,
    ) -> Result<Node, Limit> {
        let (Axis::Old(level) | Axis::Change(level) | Axis::Deed(level)) = axis;
        let (axis, is_digit) =
            (self.at(axis), axis == Axis::Change(level) && !self.encoding.levels[level].is_gap);
        let (before, after) = (FastMap::default(), FastMap::default());
        Aim { pairs: self, states, level, axis, is_digit, before, after }.before(top, target)
    }
}

/// The recursion of [`Pairs::aim`].
struct Aim<'s, 'a> {
    pairs: &'s mut Pairs<'a>,
    states: &'s Forest,
    level: usize,
    axis: usize,
    is_digit: bool,
    before: FastMap<(usize, Node), Node>,
    after: FastMap<Node, Parts>,
}

/// Each value that a part of a target has, with the steps from where it does.
type Parts = Rc<[(u32, Node)]>;

impl Aim<'_, '_> {
    /// From a `level` up to that of the axis.
    fn before(&mut self, level: usize, target: Node) -> Result<Node, Limit> {
        if let Some(&known) = self.before.get(&(level, target)) {
            return Ok(known);
        }
        let (axes, mut children) = (self.pairs.span(level..level + 1), Vec::new());
        let digits = self.pairs.forest.widths()[self.axis];
        let width = if self.is_digit { self.states.widths()[self.level] } else { digits };
        for old in 0..self.states.widths()[level] {
            let rest = self.states.child(target, old);
            children.push(if level < self.level {
                let rest = self.before(level + 1, rest)?;
                self.pairs.forest.skip(axes.start + 1..axes.end, rest)?
            } else {
                let mut deeds = vec![Node::EMPTY; digits];
                for &(value, steps) in
                    self.after(rest)?.iter().filter(|part| (part.0 as usize) < width)
                {
                    let digit = match self.pairs.axes[self.axis] {
                        Axis::Deed(_) => MOVE + value as usize,
                        _ if self.is_digit => (value as usize + width - old) % width,
                        _ => value as usize,
                    };
                    for deed in deeds.iter_mut().skip(digit).step_by(width) {
                        *deed = self.pairs.forest.skip(self.axis + 1..axes.end, steps)?;
                    }
                }
                let chosen = self.pairs.forest.node(self.axis, &deeds)?;
                self.pairs.forest.skip(axes.start + 1..self.axis, chosen)?
            });
        }
        let steps = self.pairs.forest.node(axes.start, &children)?;
        self.before.insert((level, target), steps);
        Ok(steps)
    }

    /// For a part of the target that begins after the level of the axis.
    fn after(&mut self, target: Node) -> Result<Parts, Limit> {
        if let Some(value) = target.value() {
            return Ok(Rc::new([(value, Node::FULL)]));
        } else if let Some(known) = self.after.get(&target) {
            return Ok(known.clone());
        }
        let (level, children) = (self.states.level(target), self.states.children(target));
        let (axes, mut rows) =
            (self.pairs.span(level..level + 1), Vec::<(u32, usize, Node)>::new());
        for (digit, child) in children.clone().enumerate() {
            rows.extend(self.after(child)?.iter().map(|&(value, steps)| (value, digit, steps)));
        }
        rows.sort_unstable_by_key(|row| row.0);
        let (forest, mut parts, mut skipped) =
            (&mut self.pairs.forest, Vec::new(), FastMap::default());
        for row in rows.chunk_by(|one, next| one.0 == next.0) {
            let mut nodes = vec![Node::EMPTY; children.len()];
            for &(_, digit, steps) in row {
                nodes[digit] = match skipped.get(&steps) {
                    Some(&known) => known,
                    None => forest.skip(axes.start + 1..axes.end, steps)?,
                };
                skipped.insert(steps, nodes[digit]);
            }
            parts.push((row[0].0, forest.node(axes.start, &nodes)?));
        }
        let parts = Parts::from(parts);
        self.after.insert(target, parts.clone());
        Ok(parts)
    }
}
