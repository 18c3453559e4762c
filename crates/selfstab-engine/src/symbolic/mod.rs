//! Sets of tuples as decision diagrams.

mod heights;
mod images;
mod ledger;
mod worklist;

use std::cell::OnceCell;
use std::sync::Arc;

use num_bigint::BigUint;
use selfstab_base::{Budget, Limit};
use selfstab_diagram::{Forest, Node, Root, Worker};

use self::heights::Heights;
use self::images::{Images, Recursion};
use self::ledger::Ledger;
use crate::Thresholds;
use crate::sets::Digitwise;
use crate::space::{Combine, Longest, Sets, Space, TupleRun, Visitor};
use crate::transducer::Transducer;

/// The keys of results have room for so many stages.
const MOST_STAGES: u32 = 1 << 28;

pub(crate) struct Symbolic {
    forest: Forest,
    ledger: Ledger,
    /// How many stages the relations prepared so far have together.
    stages: u32,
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
        let forest = Forest::with_threads(widths, thresholds.edges_a_thread, budget)?;
        let ledger = Ledger::new(2 * thresholds.max_cached as u64);
        Ok(Self { forest, ledger, stages: 1, thresholds, budget: budget.clone() })
    }

    /// Stops with [`Limit::GaveWay`] after this much work, the same on every run.
    pub fn with_max_work(mut self, max_work: u64) -> Self {
        self.ledger.max_work = max_work;
        self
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

    /// One pass of a `recursion` over the whole of `within` and `set`. Between passes only roots are in use, so the rest can go.
    fn pass(
        &mut self,
        recursion: Recursion,
        relation: &CachedRelation,
        within: &Root,
        set: &Root,
    ) -> Result<Root, Limit> {
        let (steps, key_offset) = (&*relation.transducer, relation.key_offset);
        let Some(root) = steps.root else {
            let kept = if recursion == Recursion::Reach { set.node() } else { Node::EMPTY };
            return Ok(self.forest.root(kept));
        };
        if self.stages >= MOST_STAGES {
            return Err(Limit::Size("the steps of this protocol take over 2²⁸ edges to describe"));
        }
        let (phase, orders) = match recursion {
            Recursion::Preimage => ("stepping back", &[][..]),
            Recursion::Trim => ("trimming", relation.orders(self.forest.widths())),
            Recursion::Reach => ("searching back", relation.orders(self.forest.widths())),
        };
        let images = Images { steps, key_offset, orders };
        let pass = |worker: Worker<'_>, within, set| match recursion {
            Recursion::Preimage => worker.and(within, images.preimage(worker, 0, root, set)?),
            Recursion::Trim => images.trim(worker, 0, root, within, set),
            Recursion::Reach => images.backward_reach(worker, 0, root, within, set),
        };
        self.ledger.run(
            &mut self.forest,
            (images.code(recursion, root), phase),
            [within, set],
            &pass,
        )
    }
}

impl Digitwise for Symbolic {
    type Cursor = Node;

    fn relation_of(&mut self, transducer: Arc<Transducer>) -> CachedRelation {
        let key_offset = self.stages;
        self.stages = self.stages.saturating_add(transducer.stage_count() as u32);
        CachedRelation { transducer, key_offset, orders: OnceCell::new() }
    }

    fn load(&mut self, forest: &Forest, set: Node) -> Result<Root, Limit> {
        let copies = self.forest.copy(forest, [set])?;
        Ok(self.forest.root(copies[0]))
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
        let combine = |worker: Worker<'_>, left, right| match how {
            Combine::And => worker.and(left, right),
            Combine::Or => worker.or(left, right),
            Combine::Minus => worker.minus(left, right),
        };
        self.ledger.run(&mut self.forest, (how as u32, "combining sets"), [left, right], &combine)
    }

    fn preimage(
        &mut self,
        steps: &Self::Relation,
        within: &Root,
        target: &Root,
    ) -> Result<Root, Limit> {
        self.pass(Recursion::Preimage, steps, within, target)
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
        self.pass(Recursion::Trim, steps, whole, &kept)
    }

    fn meet(&mut self, one: &Root, other: &Root) -> Result<bool, Limit> {
        self.forest.meet(one.node(), other.node())
    }

    fn work(&self) -> u64 {
        self.ledger.work
    }

    fn pause_at(&mut self, search: usize, work: u64) -> Result<(), Limit> {
        self.ledger.switch(search, work);
        if self.ledger.work > self.ledger.max_work { Err(Limit::GaveWay) } else { Ok(()) }
    }

    fn backward_reach(
        &mut self,
        steps: &Self::Relation,
        within: &Root,
        mut set: Root,
    ) -> Result<Root, Limit> {
        loop {
            let grown = self.pass(Recursion::Reach, steps, within, &set)?;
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
        let digits = &Vec::from_iter(0..widths.iter().copied().fold(1, usize::max));
        let share = self.thresholds.heights_effort * widths.len().pow(3) / digits.len();
        let allowance = self.ledger.max_work.min(share as u64);
        let heights = Heights::new(
            &self.forest,
            &steps.transducer,
            digits,
            counts_moves,
            allowance,
            &self.budget,
        )?;
        match heights.longest(within.node(), starts.node(), self.thresholds.max_cached) {
            Err(Limit::GaveWay | Limit::Memory { .. }) => {
                // Layers come next. They ask for the same nodes again and again, so their work takes about twice as long.
                self.ledger.max_work /= 2;
                Ok(None)
            }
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
