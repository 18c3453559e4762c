//! Preimages and fixpoints on diagrams, by recursion on the diagram and the transducer together.
//!
//! A transducer reads a tuple digit by digit. A [`Stage`] is its state before some level, and so a
//! relation on the digits from there on. In CTL, `trim` is EG and `backward_reach` is EU.
//!
//! A step that leaves the first digits alone stays within one sub-diagram. The fixpoints
//! settle those steps there first, from the last level up, as saturation does (Ciardo, Lüttgen and
//! Siminiceanu). That takes far fewer passes than one for each step, through far smaller sets.

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_diagram::{Children, Gauge, Key, Node, Row, Worker};

use super::worklist::{Turn, Worklist};
use crate::transducer::{Edge, Stage, Transducer};

/// The recursions. Each has its own results, and its own [gauge](Worker::gauge).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recursion {
    Preimage = 1,
    Trim,
    Reach,
}

impl Recursion {
    const fn fixpoint(trims: bool) -> Self {
        if trims { Self::Trim } else { Self::Reach }
    }
}

/// The recursions under one relation.
pub(super) struct Images<'a> {
    pub steps: &'a Transducer,
    /// Added to its stages, this tells them from those of the other relations.
    pub key_offset: u32,
    /// For each level, the order in which fixpoints update its digits.
    pub orders: &'a [Vec<usize>],
}

impl Images<'_> {
    /// The tuples that `stage` relates to one in `target`.
    #[inline(always)]
    pub fn preimage(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        target: Node,
    ) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || target == Node::EMPTY {
            return Ok(target);
        }
        match worker.recall(self.key(Recursion::Preimage, stage, target, target)) {
            Some(result) => Ok(result),
            None => self.unknown_preimage(worker, level, stage, target),
        }
    }

    #[inline(never)]
    fn unknown_preimage(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        target: Node,
    ) -> Result<Node, Limit> {
        let (parts, mut row) = (worker.children(target), Row::NEW);
        let children = row.of(worker.widths()[level]);
        worker.fill(
            (Recursion::Preimage as usize, level),
            children,
            &[][..],
            self.steps.edges_at(stage),
            #[inline(always)]
            move |worker, digit, edges| self.child(worker, level, digit, edges, parts),
        )?;
        let result = worker.node([parts], level, children)?;
        worker.remember(self.key(Recursion::Preimage, stage, target, target), result)
    }

    /// The child for `digit`, which has these `edges`, of the preimage of a set with these `parts`.
    #[inline(always)]
    fn child(
        &self,
        worker: Worker<'_>,
        level: usize,
        digit: usize,
        edges: &[Edge],
        parts: Children<'_>,
    ) -> Result<Node, Limit> {
        // The edges that keep the digit mostly give the largest parts, to which the others add little.
        let (mut place, mut union) =
            (edges.iter().take_while(|edge| (edge.to as usize) < digit).count(), Node::EMPTY);
        for _ in edges {
            place = if place < edges.len() { place } else { 0 };
            let Edge { to, next, .. } = edges[place];
            union = worker
                .or(union, self.preimage(worker, level + 1, next, parts.get(to as usize))?)?;
            if union == Node::FULL {
                break;
            }
            place += 1;
        }
        Ok(union)
    }

    /// The tuples from which an endless run of `stage` stays in `within`, given that they are all in
    /// `kept`. At level 0 this is a single iteration, which the caller repeats.
    ///
    /// Such a run either comes to leave this level alone, or changes it again and again. So a child
    /// keeps what can reach, without a change here, an endless run without one, or a change that
    /// lands in what is kept. Those searches are all within the one set, and so share their results.
    #[inline]
    pub fn trim(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        within: Node,
        kept: Node,
    ) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || kept == Node::EMPTY {
            return Ok(kept);
        }
        self.fixpoint::<true>(worker, level, stage, within, kept)
    }

    /// The tuples from which steps of `stage` through `within` arrive in `target`, which must be a
    /// subset of `within`. At level 0 this is a single iteration, which the caller repeats.
    #[inline(always)]
    pub fn backward_reach(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        within: Node,
        target: Node,
    ) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || target == Node::EMPTY || target == within {
            return Ok(target);
        }
        self.fixpoint::<false>(worker, level, stage, within, target)
    }

    /// What trimming, or else a search back, makes of `set`.
    #[inline(always)]
    fn fixpoint<const TRIMS: bool>(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        within: Node,
        set: Node,
    ) -> Result<Node, Limit> {
        let key = self.key(Recursion::fixpoint(TRIMS), stage, within, set);
        match worker.recall(key) {
            Some(result) => Ok(result),
            None => self.unknown_fixpoint::<TRIMS>(worker, level, stage, key),
        }
    }

    /// Updates each child in turn until none changes; at level 0, once each.
    #[inline(never)]
    fn unknown_fixpoint<const TRIMS: bool>(
        &self,
        worker: Worker<'_>,
        level: usize,
        stage: Stage,
        key @ (_, within, set): Key,
    ) -> Result<Node, Limit> {
        let (within, first, mut row) = (worker.children(within), worker.children(set), Row::NEW);
        let children = row.of(worker.widths()[level]);
        children.iter_mut().enumerate().for_each(|(digit, child)| *child = first.get(digit));
        let mut list = Worklist::new(self.steps, stage, level, &self.orders[level]);
        let gauge = worker.gauge(Recursion::fixpoint(TRIMS) as usize, level);
        if TRIMS && gauge.is_heavy() {
            self.trim_children(&gauge, level, stage, within, children)?;
        }
        while !gauge.is_heavy()
            && let Some(turn) = list.next()
        {
            let child = self.update::<TRIMS>(worker, &list, turn, within, children)?;
            list.settle(turn, children, child);
        }
        let waiting = &mut Vec::new();
        while gauge.is_heavy()
            && let wave @ [_, ..] = &list
                .next_wave(waiting, |digit| children[digit] == limit::<TRIMS>(within, digit))[..]
        {
            let updated = gauge.fork(wave.len(), &|worker, nth| {
                self.update::<TRIMS>(worker, &list, wave[nth], within, children)
            })?;
            wave.iter().zip(updated).for_each(|(&turn, child)| list.settle(turn, children, child));
        }
        worker.remember(key, worker.node([first], level, children)?)
    }

    /// The first update of each of the `children` asks for the endless runs that leave this level alone. Those need no
    /// other child, so they can be found side by side, and are then remembered.
    #[cold]
    fn trim_children(
        &self,
        gauge: &Gauge<'_>,
        level: usize,
        stage: Stage,
        within: Children<'_>,
        children: &[Node],
    ) -> Result<(), Limit> {
        let digits = children.iter().positions(|&child| child != Node::EMPTY);
        let call = |digit| Some((self.steps.split(stage, digit).0?, within.get(digit)));
        let calls = digits.filter_map(call).unique().collect_vec();
        let trim = |worker: Worker<'_>, nth: usize| {
            let (local, within) = calls[nth];
            self.trim(worker, level + 1, local, within, within)
        };
        gauge.fork(calls.len(), &trim).map(drop)
    }

    /// What one of the `children` becomes in this `turn`.
    #[inline(always)]
    fn update<const TRIMS: bool>(
        &self,
        worker: Worker<'_>,
        list: &Worklist<'_>,
        turn: Turn,
        within: Children<'_>,
        children: &[Node],
    ) -> Result<Node, Limit> {
        let (old, level) = (children[turn.digit], list.level);
        if old == limit::<TRIMS>(within, turn.digit) {
            return Ok(old);
        }
        let within = within.get(turn.digit);
        let (local, others) = self.steps.split(list.stage, turn.digit);
        if TRIMS {
            let exits = self.add_preimages(worker, level, others, children, Node::EMPTY)?;
            let exits = worker.and(exits, within)?;
            let Some(local) = local else { return Ok(exits) };
            let endless = self.trim(worker, level + 1, local, within, within)?;
            return self.backward_reach(
                worker,
                level + 1,
                local,
                within,
                worker.or(exits, endless)?,
            );
        }
        // The child already has what the others gave at its last update.
        let news = others.filter(|edge| list.is_news(turn, edge.to));
        let part = self.add_preimages(worker, level, news, children, old)?;
        let part = if part == old { old } else { worker.and(part, within)? };
        match local {
            Some(local) if part != old || list.is_first_pass(turn) => {
                self.backward_reach(worker, level + 1, local, within, part)
            }
            _ => Ok(part),
        }
    }

    /// Adds to `union` the preimages of `children` under these `edges`.
    #[inline(always)]
    fn add_preimages(
        &self,
        worker: Worker<'_>,
        level: usize,
        edges: impl Iterator<Item = Edge>,
        children: &[Node],
        mut union: Node,
    ) -> Result<Node, Limit> {
        for edge in edges {
            if union != Node::FULL {
                let part =
                    self.preimage(worker, level + 1, edge.next, children[edge.to as usize])?;
                union = worker.or(union, part)?;
            }
        }
        Ok(union)
    }

    #[inline(always)]
    fn key(&self, recursion: Recursion, stage: Stage, left: Node, right: Node) -> Key {
        (self.code(recursion, stage), left, right)
    }

    /// A number for `recursion` at `stage`, which no other relation has.
    #[inline(always)]
    pub fn code(&self, recursion: Recursion, stage: Stage) -> u32 {
        4 * (self.key_offset + stage.0) + recursion as u32
    }
}

/// The child for `digit` that no update can change: the least for trimming, and otherwise the greatest.
#[inline(always)]
fn limit<const TRIMS: bool>(within: Children<'_>, digit: usize) -> Node {
    if TRIMS { Node::EMPTY } else { within.get(digit) }
}
