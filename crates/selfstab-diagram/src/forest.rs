//! A forest as its one owner uses it.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Weak;

use selfstab_base::{Budget, Limit};

use crate::desk::Desk;
use crate::store::Store;
use crate::{Node, Worker};

/// Diagrams over one list of digits.
pub struct Forest {
    pub(crate) store: Store,
    pub(crate) desk: Desk,
    /// Children of the nodes under construction, innermost last.
    scratch: Vec<Node>,
    pub(crate) roots: Vec<Weak<Cell<Node>>>,
    pub(crate) arena_after_collection: usize,
}

impl Forest {
    /// An empty forest whose digit at each level is below that level's width, which is not 0.
    pub fn new(widths: Vec<usize>, budget: &Budget) -> Result<Self, Limit> {
        Store::new(widths, None, budget).map(Self::of)
    }

    /// The same, for operations that are [run](Self::run) on the threads of `budget`. A call is worth a thread if it
    /// looks at `grain` edges. One thread is kept where the pool has other work, or the budget counts what each does.
    pub fn with_threads(widths: Vec<usize>, grain: u64, budget: &Budget) -> Result<Self, Limit> {
        let is_free = !budget.is_metered() && rayon::current_thread_index().is_none();
        Store::new(widths, (budget.threads() > 1 && is_free).then_some(grain), budget).map(Self::of)
    }

    pub(crate) fn of(store: Store) -> Self {
        let desk = Desk::new(store.grain.map_or(0, |_| store.widths.len()));
        Self { store, desk, scratch: Vec::new(), roots: Vec::new(), arena_after_collection: 0 }
    }

    #[inline(always)]
    pub(crate) fn worker(&self) -> Worker<'_> {
        Worker { store: &self.store, desk: &self.desk }
    }

    /// The number of values of each level's digit.
    pub fn widths(&self) -> &[usize] {
        &self.store.widths
    }

    /// How many nodes its owner's thread has asked for so far. On one thread, that is the same on every run.
    pub fn work(&self) -> u64 {
        self.desk.asked.get()
    }

    /// Soon after this [work](Self::work), making a node ends with [`Limit::GaveWay`].
    pub fn give_way_after(&mut self, work: u64) {
        self.store.most_asked = work;
    }

    /// The level of an inner node.
    #[inline]
    pub fn level(&self, node: Node) -> usize {
        self.store.level(node)
    }

    /// The first level on whose digit `node` depends, or else the number of levels.
    pub fn top(&self, mut node: Node) -> usize {
        while node.value().is_none() {
            let first = self.child(node, 0);
            if self.children(node).any(|child| child != first) {
                return self.level(node);
            }
            node = first;
        }
        self.widths().len()
    }

    /// The function that is left of `node` once its first digit is known.
    #[inline(always)]
    pub fn child(&self, node: Node, digit: usize) -> Node {
        self.store.children(node).get(digit)
    }

    /// The children of an inner node.
    #[inline]
    pub fn children(&self, node: Node) -> impl ExactSizeIterator<Item = Node> + Clone {
        let children = self.store.children(node);
        (0..self.widths()[self.level(node)]).map(move |digit| children.get(digit))
    }

    /// The function at `level` with these children, one for each digit.
    #[inline]
    pub fn node(&mut self, level: usize, children: &[Node]) -> Result<Node, Limit> {
        self.store.tidy();
        self.worker().node([], level, children)
    }

    /// The function at `level` whose child for each digit is given by `child`.
    #[inline]
    pub fn build(
        &mut self,
        level: usize,
        mut child: impl FnMut(&mut Self, usize) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        let start = self.scratch.len();
        let filled = (0..self.widths()[level]).try_for_each(|digit| {
            let child = child(self, digit)?;
            self.scratch.push(child);
            Ok(())
        });
        let mut scratch = std::mem::take(&mut self.scratch);
        let node = filled.and_then(|()| self.node(level, &scratch[start..]));
        scratch.truncate(start);
        self.scratch = scratch;
        node
    }

    /// `node`, which begins after `levels`, as a function that begins with them and ignores their digits.
    #[inline]
    pub fn skip(&mut self, levels: Range<usize>, node: Node) -> Result<Node, Limit> {
        if node.value().is_some() {
            return Ok(node);
        }
        levels.into_iter().try_rfold(node, |rest, level| self.build(level, |_, _| Ok(rest)))
    }
}
