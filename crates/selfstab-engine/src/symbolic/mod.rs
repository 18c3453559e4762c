//! Sets of tuples as decision diagrams.

mod heights;
mod images;
mod worklist;

use std::cell::OnceCell;
use std::sync::Arc;

use num_bigint::BigUint;
use selfstab_base::{Budget, FastMap, Limit};
use selfstab_diagram::{Forest, Node, Root};

use self::heights::Heights;
use self::images::{Cache, Images};
use crate::Thresholds;
use crate::sets::Digitwise;
use crate::space::{Combine, Longest, Sets, Space, TupleRun, Visitor};
use crate::transducer::{Stage, Transducer};

pub(crate) struct Symbolic {
    forest: Forest,
    cache: Cache,
    /// How many stages the relations prepared so far have together.
    stages: u32,
    max_work: u64,
    /// The work past which the running operation is broken off.
    pause: u64,
    thresholds: &'static Thresholds,
    budget: Budget,
}

pub(crate) struct CachedRelation {
    transducer: Arc<Transducer>,
    /// Added to its stages, this tells them from those of the other relations.
    key_offset: u32,
    /// For each level, the order in which fixpoints update its digits.
    orders: OnceCell<Vec<Vec<usize>>>,
}

impl CachedRelation {
    fn orders(&self, widths: &[usize]) -> &[Vec<usize>] {
        self.orders.get_or_init(|| worklist::orders(&self.transducer, widths))
    }
}

impl Symbolic {
    pub fn new(
        widths: Vec<usize>,
        thresholds: &'static Thresholds,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (forest, cache) = (Forest::new(widths, budget)?, Cache::new(budget)?);
        Ok(Self {
            forest,
            cache,
            stages: 0,
            max_work: u64::MAX,
            pause: u64::MAX,
            thresholds,
            budget: budget.clone(),
        })
    }

    /// Stops with [`Limit::GaveWay`] after about this many nodes, the same on every run.
    pub fn with_max_work(self, max_work: u64) -> Self {
        Self { max_work, ..self }
    }

    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    /// Sets the bits `flag` in the entry of `flags` for each tuple of `set`. Its index is the sum of the `offsets`
    /// of its digits.
    pub fn paint(&self, set: &Root, offsets: &[Vec<usize>], flags: &mut [u8], flag: u8) {
        fn fill(forest: &Forest, node: Node, offsets: &[Vec<usize>], flags: &mut [u8], flag: u8) {
            for (digit, &offset) in offsets[0].iter().enumerate() {
                match (forest.child(node, digit), &offsets[1..]) {
                    (Node::EMPTY, _) => {}
                    (_, []) => flags[offset] |= flag,
                    (child, later) => fill(forest, child, later, &mut flags[offset..], flag),
                }
            }
        }
        fill(&self.forest, set.node(), offsets, flags, flag);
    }

    /// Runs one pass over whole sets. Between passes only roots are in use, so the rest can go.
    fn pass(
        &mut self,
        steps: &CachedRelation,
        progress_label: &str,
        pass: impl FnOnce(&mut Images<'_>, Stage) -> Result<Node, Limit>,
        without_steps: Node,
    ) -> Result<Root, Limit> {
        let node = match steps.transducer.root {
            None => without_steps,
            Some(root) => pass(
                &mut Images {
                    forest: &mut self.forest,
                    cache: &mut self.cache,
                    steps,
                    max_work: self.max_work.min(self.pause),
                    budget: &self.budget,
                    progress_label,
                },
                root,
            )?,
        };
        let root = self.forest.root(node);
        if self.cache.len() > self.thresholds.max_cached {
            self.cache.clear();
            self.forest.collect()?;
        }
        Ok(root)
    }
}

/// Copies a diagram into `forest`, whose digits may also have marks.
fn import(
    forest: &mut Forest,
    source: &Forest,
    node: Node,
    imported: &mut FastMap<Node, Node>,
) -> Result<Node, Limit> {
    if node.value().is_some() {
        return Ok(node);
    }
    if let Some(&copy) = imported.get(&node) {
        return Ok(copy);
    }
    let level = source.level(node);
    let spread = forest.widths()[level] / source.widths()[level];
    let copy = forest.build(level, |forest, digit| {
        import(forest, source, source.child(node, digit / spread), imported)
    })?;
    imported.insert(node, copy);
    Ok(copy)
}

impl Digitwise for Symbolic {
    type Cursor = Node;

    fn relation_of(&mut self, transducer: Arc<Transducer>) -> CachedRelation {
        let key_offset = self.stages;
        self.stages += transducer.stage_count() as u32;
        CachedRelation { transducer, key_offset, orders: OnceCell::new() }
    }

    fn load(&mut self, forest: &Forest, set: Node) -> Result<Root, Limit> {
        let node = import(&mut self.forest, forest, set, &mut FastMap::default())?;
        Ok(self.forest.root(node))
    }

    fn cursor(&self, set: &Root) -> Node {
        set.node()
    }

    fn advance(&self, _: &Root, cursor: Node, _: usize, digit: u32) -> Option<Node> {
        Some(self.forest.child(cursor, digit as usize)).filter(|&child| child != Node::EMPTY)
    }
}

impl Sets for Symbolic {
    const IS_UNPREDICTABLE: bool = true;

    type Set = Root;
    type Relation = CachedRelation;

    fn combine(&mut self, how: Combine, left: &Root, right: &Root) -> Result<Root, Limit> {
        let node = match how {
            Combine::And => self.forest.and(left.node(), right.node()),
            Combine::Or => self.forest.or(left.node(), right.node()),
            Combine::Minus => self.forest.minus(left.node(), right.node()),
        }?;
        Ok(self.forest.root(node))
    }

    fn preimage(
        &mut self,
        steps: &Self::Relation,
        within: &Root,
        target: &Root,
    ) -> Result<Root, Limit> {
        let (within, target) = (within.node(), target.node());
        let pass = |images: &mut Images<'_>, root| {
            let all = images.preimage(0, root, target)?;
            images.forest.and(within, all)
        };
        self.pass(steps, "stepping back", pass, Node::EMPTY)
    }

    fn trim(&mut self, steps: &Self::Relation, whole: Root) -> Result<Root, Limit> {
        let mut set = whole.clone();
        loop {
            let trimmed = self.trim_further(steps, &whole, set.clone())?;
            if trimmed == set {
                return Ok(set);
            }
            set = trimmed;
        }
    }

    fn trim_further(
        &mut self,
        steps: &Self::Relation,
        whole: &Root,
        kept: Root,
    ) -> Result<Root, Limit> {
        let (within, kept) = (whole.node(), kept.node());
        let pass = |images: &mut Images<'_>, root| images.trim(0, root, within, kept);
        self.pass(steps, "trimming", pass, Node::EMPTY)
    }

    fn meet(&mut self, one: &Root, other: &Root) -> Result<bool, Limit> {
        self.forest.meet(one.node(), other.node())
    }

    fn work(&self) -> u64 {
        self.forest.work()
    }

    fn pause_at(&mut self, work: u64) -> Result<(), Limit> {
        self.pause = work;
        if self.forest.work() > self.max_work { Err(Limit::GaveWay) } else { Ok(()) }
    }

    fn backward_reach(
        &mut self,
        steps: &Self::Relation,
        within: &Root,
        mut set: Root,
    ) -> Result<Root, Limit> {
        loop {
            let (within, node) = (within.node(), set.node());
            let pass = |images: &mut Images<'_>, root| images.backward_reach(0, root, within, node);
            let grown = self.pass(steps, "searching back", pass, node)?;
            if grown == set {
                return Ok(set);
            }
            set = grown;
        }
    }

    fn longest(
        &mut self,
        space: &mut dyn Space<Self>,
        Longest { all, within, starts, counts_moves, .. }: Longest<'_, Self>,
    ) -> Result<Option<(u64, TupleRun)>, Limit> {
        let (steps, widths) = (space.steps(self, all)?, self.forest.widths());
        let share = self.thresholds.heights_effort * widths.len().pow(3)
            / widths.iter().copied().fold(1, usize::max);
        let allowance = self.max_work.min(share as u64);
        let heights = Heights::new(&self.forest, &steps, counts_moves, allowance, &self.budget)?;
        match heights.longest(within.node(), starts.node(), self.thresholds.max_cached) {
            Err(Limit::GaveWay | Limit::Memory { .. }) => Ok(None),
            found => found,
        }
    }

    fn first(&self, set: &Root) -> Option<Vec<u32>> {
        self.forest.first(set.node())
    }

    fn count(&self, set: &Root) -> BigUint {
        self.forest.count(set.node())
    }

    fn contains(&self, set: &Root, digits: &[u32]) -> bool {
        self.accepts(set, digits)
    }

    fn for_each_step(
        &self,
        steps: &CachedRelation,
        from: &[u32],
        target: &Root,
        visit: Visitor<'_>,
    ) {
        self.walk_steps(&steps.transducer, from, target, visit);
    }
}
