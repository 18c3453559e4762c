//! Preimages and fixpoints on diagrams, by recursion on the diagram and the transducer together.
//!
//! A transducer reads a tuple digit by digit. A [`Stage`] is its state before some level, and so a
//! relation on the digits from there on. In CTL, `trim` is EG and `backward_reach` is EU.
//!
//! A step that leaves the first digits alone stays within one sub-diagram. The fixpoints
//! settle those steps there first, from the last level up, as saturation does (Ciardo, Lüttgen and
//! Siminiceanu). That takes far fewer passes than one for each step, through far smaller sets.

use selfstab_base::{Budget, Limit, Memo};
use selfstab_diagram::{Forest, Node};

use super::CachedRelation;
use super::worklist::Worklist;
use crate::transducer::Stage;

/// Results by stage and operands. They hold bare nodes, so they go when the forest is collected.
pub(super) struct Cache {
    preimages: Memo<(u32, Node), Node>,
    trimmed: Memo<(u32, Node), Node>,
    reached: Memo<(u32, Node, Node), Node>,
}

impl Cache {
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        Ok(Self {
            preimages: Memo::new(budget)?,
            trimmed: Memo::new(budget)?,
            reached: Memo::new(budget)?,
        })
    }

    pub fn len(&self) -> usize {
        self.preimages.size() + self.trimmed.size() + self.reached.size()
    }

    pub fn clear(&mut self) {
        self.preimages.clear();
        self.trimmed.clear();
        self.reached.clear();
    }
}

pub(super) struct Images<'a> {
    pub forest: &'a mut Forest,
    pub cache: &'a mut Cache,
    pub steps: &'a CachedRelation,
    pub max_work: u64,
    pub budget: &'a Budget,
    pub progress_label: &'a str,
}

impl Images<'_> {
    /// The tuples that `stage` relates to one in `target`.
    #[inline(always)]
    pub fn preimage(&mut self, level: usize, stage: Stage, target: Node) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || target == Node::EMPTY {
            return Ok(target);
        }
        match self.cache.preimages.get(&(self.steps.key_offset + stage.0, target)) {
            Some(&result) => Ok(result),
            None => self.unknown_preimage(level, stage, target),
        }
    }

    #[inline(never)]
    fn unknown_preimage(
        &mut self,
        level: usize,
        stage: Stage,
        target: Node,
    ) -> Result<Node, Limit> {
        let key = (self.steps.key_offset + stage.0, target);
        let mut children = vec![Node::EMPTY; self.forest.widths()[level]];
        for (digit, child) in children.iter_mut().enumerate() {
            // The edges that keep the digit mostly give the largest parts, to which the others add little.
            let edges = self.steps.transducer.edges(stage, digit);
            let keeping = edges.partition_point(|edge| (edge.to as usize) < digit);
            for edge in edges[keeping..].iter().chain(&edges[..keeping]) {
                let part = self.forest.child(target, edge.to as usize);
                let part = self.preimage(level + 1, edge.next, part)?;
                *child = self.forest.or(*child, part)?;
                if *child == Node::FULL {
                    break;
                }
            }
        }
        let result = self.node(target, level, &children)?;
        self.cache.preimages.insert(key, result)?;
        Ok(result)
    }

    /// The tuples from which an endless run of `stage` stays in `within`, given that they are all in
    /// `kept`. At level 0 this is a single iteration, which the caller repeats.
    ///
    /// Such a run either comes to leave this level alone, or changes it again and again. So a child
    /// keeps what can reach, without a change here, an endless run without one, or a change that
    /// lands in what is kept. Those searches are all within the one set, and so share their results.
    pub fn trim(
        &mut self,
        level: usize,
        stage: Stage,
        within: Node,
        kept: Node,
    ) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || kept == Node::EMPTY {
            return Ok(kept);
        }
        let key = (self.steps.key_offset + stage.0, within);
        if let Some(&result) = self.cache.trimmed.get(&key) {
            return Ok(result);
        }
        let result = self.fix_children(level, stage, kept, |images, digit, children, _| {
            if children[digit] == Node::EMPTY {
                return Ok(Node::EMPTY);
            }
            let within = images.forest.child(within, digit);
            let (exits, local) =
                images.add_preimages(level, stage, digit, children, Node::EMPTY, |_| true)?;
            let exits = images.forest.and(exits, within)?;
            let Some(local) = local else { return Ok(exits) };
            let endless = images.trim(level + 1, local, within, within)?;
            let goal = images.forest.or(exits, endless)?;
            images.backward_reach(level + 1, local, within, goal)
        })?;
        if level > 0 {
            self.cache.trimmed.insert(key, result)?;
        }
        Ok(result)
    }

    /// The tuples from which steps of `stage` through `within` arrive in `target`, which must be a
    /// subset of `within`. At level 0 this is a single iteration, which the caller repeats.
    pub fn backward_reach(
        &mut self,
        level: usize,
        stage: Stage,
        within: Node,
        target: Node,
    ) -> Result<Node, Limit> {
        if stage == Stage::IDENTITY || target == Node::EMPTY || target == within {
            return Ok(target);
        }
        let key = (self.steps.key_offset + stage.0, within, target);
        if let Some(&result) = self.cache.reached.get(&key) {
            return Ok(result);
        }
        let result = self.fix_children(level, stage, target, |images, digit, children, news| {
            let (old, within) = (children[digit], images.forest.child(within, digit));
            if old == within {
                return Ok(old);
            }
            // The child already has what the others gave at its last update.
            let is_news = |to| news.is_news(to);
            let (part, local) =
                images.add_preimages(level, stage, digit, children, old, is_news)?;
            let part = if part == old { old } else { images.forest.and(part, within)? };
            match local {
                Some(local) if part != old || news.is_first_pass() => {
                    images.backward_reach(level + 1, local, within, part)
                }
                _ => Ok(part),
            }
        })?;
        if level > 0 {
            self.cache.reached.insert(key, result)?;
        }
        Ok(result)
    }

    /// Updates each child of `set` in turn until none changes; at level 0, once each.
    fn fix_children(
        &mut self,
        level: usize,
        stage: Stage,
        set: Node,
        mut update: impl FnMut(&mut Self, usize, &[Node], &Worklist<'_>) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        let width = self.forest.widths()[level];
        let mut children: Vec<Node> =
            (0..width).map(|digit| self.forest.child(set, digit)).collect();
        let orders = self.steps.orders(self.forest.widths());
        let mut worklist = Worklist::new(&self.steps.transducer, stage, level, orders);
        while let Some(digit) = worklist.next() {
            let child = update(self, digit, &children, &worklist)?;
            if std::mem::replace(&mut children[digit], child) != child {
                worklist.note_change(digit);
            }
        }
        self.node(set, level, &children)
    }

    /// Adds to `union` the preimages of `children` under the edges from `digit`, but for the local one,
    /// whose stage is returned.
    fn add_preimages(
        &mut self,
        level: usize,
        stage: Stage,
        digit: usize,
        children: &[Node],
        mut union: Node,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<(Node, Option<Stage>), Limit> {
        let (local_stage, others) = self.steps.transducer.split(stage, digit);
        for edge in others {
            if union != Node::FULL && is_wanted(edge.to) {
                let part = self.preimage(level + 1, edge.next, children[edge.to as usize])?;
                union = self.forest.or(union, part)?;
            }
        }
        Ok((union, local_stage))
    }

    /// The node with these `children`, which is often the `likely` one.
    fn node(&mut self, likely: Node, level: usize, children: &[Node]) -> Result<Node, Limit> {
        if self.forest.work() > self.max_work {
            return Err(Limit::GaveWay);
        }
        if self.cache.len().is_multiple_of(1 << 10) {
            self.budget.progress(self.progress_label, self.forest.work(), None)?;
        }
        self.forest.node_among([likely], level, children)
    }
}
