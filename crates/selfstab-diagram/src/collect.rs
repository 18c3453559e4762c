//! Frees the nodes that no root holds, by copying the others into a new store.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use selfstab_base::{FastSet, Limit, Memo};

use crate::store::Store;
use crate::{Forest, Node};

/// A diagram that survives collections, for as long as this value or a clone of it lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root(Rc<Cell<Node>>);

impl Root {
    /// Its node, which a collection may renumber.
    pub fn node(&self) -> Node {
        self.0.get()
    }
}

/// An arena of fewer words than this is not worth collecting.
const SMALL_ARENA: usize = 1 << 22;

impl Forest {
    /// Holds `node` across collections.
    pub fn root(&mut self, node: Node) -> Root {
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        let cell = Rc::new(Cell::new(node));
        self.roots.push(Rc::downgrade(&cell));
        Root(cell)
    }

    /// [Collects](Self::collect) if the forest has grown enough since it last did, and tells whether.
    pub fn collect_if_grown(&mut self) -> Result<bool, Limit> {
        let has_grown = self.store.arena.len() > SMALL_ARENA.max(3 * self.arena_after_collection);
        if has_grown {
            self.collect()?;
        }
        Ok(has_grown)
    }

    /// Frees every node that no root holds, and empties the accounts. Every [`Node`] outside a [`Root`] becomes invalid.
    /// It tells how many nodes are left.
    pub fn collect(&mut self) -> Result<u64, Limit> {
        let empty = |old: &Store| Store::new(old.widths.clone(), old.grain, &old.budget);
        let mut fresh = Self::of(empty(&self.store)?);
        // The results make room for the copies.
        self.store.memo = empty(&self.store)?.memo;
        let roots = Vec::from_iter(self.roots.iter().filter_map(Weak::upgrade));
        let copies = fresh.copy(self, roots.iter().map(|root| root.get()))?;
        roots.iter().zip(copies).for_each(|(root, copy)| root.set(copy));
        let left = fresh.work();
        self.desk.unentered.take();
        self.desk.room = fresh.desk.room;
        self.store = Store { most_asked: self.store.most_asked, ..fresh.store };
        self.arena_after_collection = self.store.arena.len();
        Ok(left)
    }

    /// Some `diagrams` of `source`, in this forest. A level may be some times as wide here: then so many digits in a
    /// row stand for one of the source.
    pub fn copy(
        &mut self,
        source: &Self,
        diagrams: impl IntoIterator<Item = Node>,
    ) -> Result<Vec<Node>, Limit> {
        let copies = &mut Memo::new(&self.store.budget)?;
        diagrams.into_iter().map(|node| self.copy_node(source, node, copies)).collect()
    }

    fn copy_node(
        &mut self,
        source: &Self,
        node: Node,
        copies: &mut Memo<Node, Node>,
    ) -> Result<Node, Limit> {
        if let Some(copy) = node.value().map(|_| node).or_else(|| copies.get(&node).copied()) {
            return Ok(copy);
        }
        let (level, children) = (source.level(node), source.store.children(node));
        let spread = self.widths()[level] / source.widths()[level];
        let copy = self.build(level, |forest, digit| {
            forest.copy_node(source, children.get(digit / spread), copies)
        })?;
        copies.insert(node, copy).map(|()| copy)
    }

    /// The inner nodes of these diagrams, each once.
    pub fn inner_nodes(&self, diagrams: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut seen = FastSet::default();
        let mut is_new = |node: &Node| node.value().is_none() && seen.insert(*node);
        let mut found: Vec<Node> = diagrams.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(self.children(node).filter(&mut is_new));
            next += 1;
        }
        found
    }
}
