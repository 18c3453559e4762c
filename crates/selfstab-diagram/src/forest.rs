//! The store of nodes.
//!
//! Invariants: no two nodes have the same level and children; a node's children are leaves or
//! nodes of the very next level, made before it; and a constant function is a leaf at any level.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Weak;

use selfstab_base::{Budget, Limit, Reservation, Work, mix};

use crate::computed::Computed;
use crate::node::{INNER, Node};

/// The most slots that the computed table grows to.
const MOST_COMPUTED: usize = 1 << 20;

/// Diagrams over one list of digits.
pub struct Forest {
    widths: Vec<usize>,
    /// Each node in turn: its level, then its children.
    pub(crate) arena: Vec<Node>,
    /// The unique table: open addressing, at most half full; `EMPTY` marks a free slot. Each node has its
    /// hash beside it, which spares a look at the arena.
    table: Vec<(u32, Node)>,
    pub(crate) computed: Computed,
    pub(crate) nodes: usize,
    /// Children of the nodes under construction, innermost last.
    scratch: Vec<Node>,
    pub(crate) roots: Vec<Weak<Cell<Node>>>,
    pub(crate) arena_after_collection: usize,
    built: u64,
    /// The work, and the number of nodes, when the computed table was last [reviewed](Self::review_computed).
    reviewed: (u64, usize),
    /// Soon after this [work](Self::work), making a node ends with [`Limit::GaveWay`].
    pub max_work: u64,
    pub(crate) budget: Budget,
    memory: Reservation,
}

impl Forest {
    /// An empty forest whose digit at each level is below that level's width, which is not 0.
    pub fn new(widths: Vec<usize>, budget: &Budget) -> Result<Self, Limit> {
        let mut forest = Self {
            widths,
            arena: Vec::new(),
            table: Vec::new(),
            computed: Computed::new(budget)?,
            nodes: 0,
            scratch: Vec::new(),
            roots: Vec::new(),
            arena_after_collection: 0,
            built: 0,
            reviewed: (0, 0),
            max_work: u64::MAX,
            budget: budget.clone(),
            memory: budget.reserve(0)?,
        };
        forest.rebuild_table(1 << 10)?;
        Ok(forest)
    }

    /// The number of values of each level's digit.
    pub fn widths(&self) -> &[usize] {
        &self.widths
    }

    /// How many nodes have been asked for so far: a measure of work that is the same on every run.
    pub fn work(&self) -> u64 {
        self.built
    }

    /// The level of an inner node.
    #[inline]
    pub fn level(&self, node: Node) -> usize {
        self.arena[node.place()].0 as usize
    }

    /// The first level on whose digit `node` depends, or else the number of levels.
    pub fn top(&self, mut node: Node) -> usize {
        while node.value().is_none() {
            let children = self.children(node);
            if children.iter().any(|&child| child != children[0]) {
                return self.level(node);
            }
            node = children[0];
        }
        self.widths.len()
    }

    /// The function that is left of `node` once its first digit is known.
    #[inline]
    pub fn child(&self, node: Node, digit: usize) -> Node {
        if node.value().is_some() { node } else { self.arena[node.place() + 1 + digit] }
    }

    /// The children of an inner node.
    #[inline]
    pub fn children(&self, node: Node) -> &[Node] {
        &self.arena[node.place() + 1..][..self.widths[self.level(node)]]
    }

    /// The function at `level` with these children, one for each digit.
    pub fn node(&mut self, level: usize, children: &[Node]) -> Result<Node, Limit> {
        self.node_among([], level, children)
    }

    /// The same, where the result is often one of some `likely` functions at that level. Comparing with
    /// those costs less than a look at the unique table.
    #[inline]
    pub fn node_among<const N: usize>(
        &mut self,
        likely: [Node; N],
        level: usize,
        children: &[Node],
    ) -> Result<Node, Limit> {
        debug_assert_eq!(children.len(), self.widths[level]);
        self.built += 1;
        if self.built.is_multiple_of(1 << 10) {
            self.budget.spend((Work::NODE + Work::EDGE * children.len() as u64) << 10)?;
            if self.built > self.max_work {
                return Err(Limit::GaveWay);
            }
            self.review_computed()?;
        }
        let has_them = |node: &Node| {
            node.value().is_none()
                && self.arena[node.place() + 1..]
                    .iter()
                    .zip(children)
                    .all(|(own, other)| own == other)
        };
        likely.into_iter().find(has_them).map_or_else(|| self.unique(level, children), Ok)
    }

    /// Where operations seldom make a new node, they mostly redo what the computed table has lost. Then that doubles.
    #[cold]
    fn review_computed(&mut self) -> Result<(), Limit> {
        let (work, slots) = (self.built - self.reviewed.0, self.computed.most_slots);
        if work >= slots as u64 {
            let new = self.nodes.saturating_sub(self.reviewed.1) as u64;
            if 3 * new < work && slots < MOST_COMPUTED {
                self.computed.most_slots *= 2;
                self.computed.grow(2 * slots)?;
            }
            self.reviewed = (self.built, self.nodes);
        }
        Ok(())
    }

    fn unique(&mut self, level: usize, children: &[Node]) -> Result<Node, Limit> {
        let first = children[0];
        if first.value().is_some() && children.iter().all(|&child| child == first) {
            return Ok(first);
        }
        if 2 * self.nodes >= self.table.len() {
            self.grow_table()?;
        }
        let hash = hash(level, children);
        let mut slot = hash as usize & (self.table.len() - 1);
        while let (other, found) = self.table[slot]
            && found != Node::EMPTY
        {
            if other == hash && self.level(found) == level && self.children(found) == children {
                return Ok(found);
            }
            slot = (slot + 1) & (self.table.len() - 1);
        }
        self.make_room(1 + children.len())?;
        let node = Node::inner(self.arena.len());
        self.arena.push(Node(level as u32));
        self.arena.extend_from_slice(children);
        self.table[slot] = (hash, node);
        self.nodes += 1;
        Ok(node)
    }

    /// The function at `level` whose child for each digit is given by `child`.
    #[inline]
    pub fn build(
        &mut self,
        level: usize,
        child: impl FnMut(&mut Self, usize) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        self.build_among([], level, child)
    }

    /// The same, where the result is often [one of some](Self::node_among) `likely` functions.
    #[inline]
    pub(crate) fn build_among<const N: usize>(
        &mut self,
        likely: [Node; N],
        level: usize,
        mut child: impl FnMut(&mut Self, usize) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        let start = self.scratch.len();
        let filled = (0..self.widths[level]).try_for_each(|digit| {
            let child = child(self, digit)?;
            self.scratch.push(child);
            Ok(())
        });
        let mut scratch = std::mem::take(&mut self.scratch);
        let node = filled.and_then(|()| self.node_among(likely, level, &scratch[start..]));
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

    /// Starts the computed table and the unique table afresh, once the nodes have moved.
    pub(crate) fn reindex(&mut self) -> Result<(), Limit> {
        self.computed.clear();
        self.rebuild_table(self.table.len())
    }

    fn make_room(&mut self, words: usize) -> Result<(), Limit> {
        let needed = self.arena.len() + words;
        if needed >= INNER as usize {
            return Err(Limit::Size("a decision diagram outgrew 2³¹ edges"));
        }
        if needed > self.arena.capacity() {
            let capacity = (needed + needed / 2).max(1 << 12);
            self.claim(capacity, self.table.len())?;
            self.arena
                .try_reserve_exact(capacity - self.arena.len())
                .map_err(|_| Limit::Size("the system refused memory for a decision diagram"))?;
        }
        Ok(())
    }

    fn claim(&mut self, arena: usize, slots: usize) -> Result<(), Limit> {
        self.memory.resize(((arena + 2 * slots) * size_of::<Node>()) as u64)
    }

    /// Doubles the unique table. Its entries keep nearly their order, so this goes through memory in one direction.
    #[cold]
    fn grow_table(&mut self) -> Result<(), Limit> {
        let slots = 2 * self.table.len();
        self.claim(self.arena.capacity(), slots + slots / 2)?;
        self.computed.grow(slots)?;
        let old = std::mem::replace(&mut self.table, vec![(0, Node::EMPTY); slots]);
        old.into_iter().filter(|entry| entry.1 != Node::EMPTY).for_each(|entry| self.enter(entry));
        self.claim(self.arena.capacity(), slots)
    }

    #[inline]
    fn enter(&mut self, (hash, node): (u32, Node)) {
        let mask = self.table.len() - 1;
        let mut slot = hash as usize & mask;
        while self.table[slot].1 != Node::EMPTY {
            slot = (slot + 1) & mask;
        }
        self.table[slot] = (hash, node);
    }

    /// Indexes the arena again, in a table of `slots`; the computed table grows with it.
    fn rebuild_table(&mut self, slots: usize) -> Result<(), Limit> {
        self.claim(self.arena.capacity(), slots)?;
        self.computed.grow(slots)?;
        self.table.clear();
        self.table.resize(slots, (0, Node::EMPTY));
        let mut place = 0;
        while place < self.arena.len() {
            let node = Node::inner(place);
            self.enter((hash(self.level(node), self.children(node)), node));
            place += 1 + self.children(node).len();
        }
        Ok(())
    }
}

#[inline]
fn hash(level: usize, children: &[Node]) -> u32 {
    let absorb =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let (pairs, rest) = children.as_chunks::<2>();
    let words = pairs.iter().map(|[left, right]| u64::from(left.0) << 32 | u64::from(right.0));
    let words = words.chain(rest.iter().map(|last| u64::from(last.0)));
    mix(words.fold(level as u64, absorb)) as u32
}
