//! The longest runs from all tuples at once, as one edge-valued diagram.
//!
//! A tuple's *height* is the most time that can follow it. Heights start at 0, and are raised by
//! saturation as [sets](super::images) are grown. That takes a pass for each move of the first
//! machine, where a set for each time takes one for each step, and each number of movers.

use selfstab_base::{Budget, FastMap, Limit, Memo};
use selfstab_diagram::{Forest, Function, Functions, Node};

use super::worklist::{Turn, Worklist};
use crate::space::TupleRun;
use crate::transducer::{Edge, Stage, Transducer};

/// By level, stage and shape: the most time that a step leaves, and its first edge.
type BestEdges = FastMap<(usize, Stage, Node), Option<(i32, Edge)>>;

pub(super) struct Heights<'a> {
    sets: &'a Forest,
    steps: &'a Transducer,
    /// All digits, rising. The order that suits sets can make far more shapes of heights.
    digits: &'a [usize],
    /// What a step costs, and what each of its movers adds to that.
    costs: (i32, i32),
    functions: Functions,
    /// Both are by stage and shape, for a peak of 0.
    preceding: Memo<(Stage, Node), Function>,
    raised: Memo<(Stage, Node, Node), Function>,
    budget: &'a Budget,
}

impl<'a> Heights<'a> {
    pub fn new(
        sets: &'a Forest,
        steps: &'a Transducer,
        digits: &'a [usize],
        counts_moves: bool,
        max_work: u64,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let mut functions = Functions::new(sets.widths(), budget)?;
        functions.allowance = max_work;
        let (preceding, raised) = (Memo::new(budget)?, Memo::new(budget)?);
        let costs = if counts_moves { (0, 1) } else { (1, 0) };
        Ok(Self { sets, steps, digits, costs, functions, preceding, raised, budget })
    }

    /// The time of the longest run from `starts` whose steps all begin in `within`, and the first such
    /// run. `within` has no cycle. With more than `max_cached` results remembered, they are dropped.
    pub fn longest(
        mut self,
        within: Node,
        starts: Node,
        max_cached: usize,
    ) -> Result<Option<(u64, TupleRun)>, Limit> {
        let (mut heights, Some(root)) = (Function::ZERO, self.steps.root) else { return Ok(None) };
        loop {
            let raised = self.raise(0, root, within, heights)?;
            if raised == heights {
                break;
            }
            heights = raised;
            if self.functions.remembered() + self.preceding.size() + self.raised.size() > max_cached
            {
                self.preceding.clear();
                self.raised.clear();
                heights = self.functions.collect(heights)?;
            }
        }
        let of_starts = self.functions.restrict(heights, self.sets, starts)?;
        let Some((most, start)) = of_starts.peak().zip(self.functions.first_peak(of_starts)) else {
            return Ok(None);
        };
        let mut run = TupleRun::new(start);
        while self.functions.value(heights, run.last()) > Some(0) {
            self.budget.poll()?;
            let (mut best, mut point) = (FastMap::default(), (root, heights));
            let (mut movers, mut next) = (Vec::new(), Vec::new());
            for level in 0..run.last().len() {
                let Some((_, edge)) = self.best_edge(level, point, run.last(), &mut best) else {
                    return Ok(None);
                };
                point = (edge.next, self.functions.child(point.1, edge.to as usize));
                movers.extend(edge.moved.then_some(level));
                next.push(edge.to);
            }
            run.push(movers, next);
        }
        Ok(Some((most as u64, run)))
    }

    /// The first edge on a step of `stage` from `from` that leaves the most time, and that time.
    fn best_edge(
        &self,
        level: usize,
        (stage, heights): (Stage, Function),
        from: &[u32],
        known: &mut BestEdges,
    ) -> Option<(i32, Edge)> {
        let ((heights, base), key) = (heights.levelled(), (level, stage, heights.shape()));
        let best = known.get(&key).copied().unwrap_or_else(|| {
            let times = self.steps.follow(stage, from[level] as usize).filter_map(|edge| {
                let rest = self.functions.child(heights, edge.to as usize);
                let time = match level + 1 < from.len() {
                    true => self.best_edge(level + 1, (edge.next, rest), from, known)?.0,
                    false => rest.peak()?,
                };
                Some((time + self.cost(edge), edge))
            });
            times.min_by_key(|it| -it.0)
        });
        known.insert(key, best);
        best.map(|(time, edge)| (time + base, edge))
    }

    /// `heights`, raised in `within` until no step of `stage` leaves more time. At level 0 this is a
    /// single pass, which the caller repeats.
    fn raise(
        &mut self,
        level: usize,
        stage: Stage,
        within: Node,
        heights: Function,
    ) -> Result<Function, Limit> {
        if stage == Stage::IDENTITY || within == Node::EMPTY {
            return Ok(heights);
        }
        let ((heights, base), key) = (heights.levelled(), (stage, within, heights.shape()));
        if let Some(known) = self.raised.get(&key) {
            return Ok(known.plus(base));
        }
        if self.raised.size().is_multiple_of(1 << 10) {
            self.budget.progress("the longest runs", self.functions.work(), None)?;
        }
        let width = self.functions.width(level);
        let mut children = Vec::from_iter((0..width).map(|it| self.functions.child(heights, it)));
        let mut worklist = Worklist::new(self.steps, stage, level, &self.digits[..width]);
        while let Some(turn @ Turn { digit, .. }) = worklist.next() {
            let (within, mut child) = (self.sets.child(within, digit), children[digit]);
            let (local, others) = self.steps.split(stage, digit);
            for edge in
                others.filter(|edge| within != Node::EMPTY && worklist.is_news(turn, edge.to))
            {
                let onward = self.precede(level + 1, edge.next, children[edge.to as usize])?;
                let onward = self.functions.restrict(onward, self.sets, within)?;
                child = self.functions.max(
                    level + 1,
                    child,
                    onward.plus(self.costs.0 + self.cost(edge)),
                )?;
            }
            if let Some(local) = local {
                child = self.raise(level + 1, local, within, child)?;
            }
            worklist.settle(turn, &mut children, child);
        }
        let raised = self.functions.node(level, &children)?;
        self.raised.insert(key, raised)?;
        Ok(raised.plus(base))
    }

    /// For each tuple, the most of `heights` that `stage` relates it to, with what the movers add.
    fn precede(
        &mut self,
        level: usize,
        stage: Stage,
        heights: Function,
    ) -> Result<Function, Limit> {
        if stage == Stage::IDENTITY {
            return Ok(heights);
        }
        let ((heights, base), key) = (heights.levelled(), (stage, heights.shape()));
        if let Some(known) = self.preceding.get(&key) {
            return Ok(known.plus(base));
        }
        let mut children = vec![Function::NOWHERE; self.functions.width(level)];
        for (digit, child) in children.iter_mut().enumerate() {
            for &edge in self.steps.edges(stage, digit) {
                let rest = self.functions.child(heights, edge.to as usize);
                let rest = self.precede(level + 1, edge.next, rest)?.plus(self.cost(edge));
                *child = self.functions.max(level + 1, *child, rest)?;
            }
        }
        let preceding = self.functions.node(level, &children)?;
        self.preceding.insert(key, preceding)?;
        Ok(preceding.plus(base))
    }

    fn cost(&self, edge: Edge) -> i32 {
        self.costs.1 * i32::from(edge.moved)
    }
}
