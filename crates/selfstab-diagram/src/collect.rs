//! Frees the nodes that no root holds, by sliding the others down the arena.

use std::cell::Cell;
use std::rc::Rc;

use selfstab_base::Limit;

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
        let has_grown = self.arena.len() > SMALL_ARENA.max(3 * self.arena_after_collection);
        if has_grown {
            self.collect()?;
        }
        Ok(has_grown)
    }

    /// Frees every node that no root holds. Every [`Node`] outside a [`Root`] becomes invalid.
    pub fn collect(&mut self) -> Result<(), Limit> {
        let roots: Vec<Rc<Cell<Node>>> = self.roots.iter().filter_map(|it| it.upgrade()).collect();
        let mut live = self.inner_nodes(roots.iter().map(|root| root.get()));
        live.sort_unstable();
        // Children come before their parents, so they have moved by the time they are needed.
        let mut moved: Vec<Node> = Vec::with_capacity(live.len());
        let renumber = |node: Node, moved: &[Node]| match node.value() {
            Some(_) => node,
            None => moved[live.partition_point(|&other| other < node)],
        };
        let mut end = 0;
        for &node in &live {
            let width = self.children(node).len();
            self.arena[end] = self.arena[node.place()];
            for word in 1..=width {
                self.arena[end + word] = renumber(self.arena[node.place() + word], &moved);
            }
            moved.push(Node::inner(end));
            end += 1 + width;
        }
        roots.iter().for_each(|root| root.set(renumber(root.get(), &moved)));
        self.arena.truncate(end);
        self.arena_after_collection = end;
        self.nodes = live.len();
        self.reindex()
    }

    /// The inner nodes of these diagrams, each once.
    pub fn inner_nodes(&self, diagrams: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut seen = vec![0u64; self.arena.len().div_ceil(64)];
        let mut is_new = |node: &Node| {
            let (word, bit) = (node.place() / 64, 1 << (node.place() % 64));
            let is_new = node.value().is_none() && seen[word] & bit == 0;
            if is_new {
                seen[word] |= bit;
            }
            is_new
        };
        let mut found: Vec<Node> = diagrams.into_iter().filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(self.children(node).iter().copied().filter(&mut is_new));
            next += 1;
        }
        found
    }
}
