//! What the threads that work on one forest have in common.
//!
//! Invariants: no two nodes have the same level and children; a node's children are leaves or
//! nodes of the very next level; and a constant function is a leaf at any level.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use selfstab_base::{Budget, Limit, mix};
use thread_local::ThreadLocal;

use crate::Node;
use crate::arena::Arena;
use crate::computed::Computed;
use crate::desk::Desk;
use crate::table::Table;

/// How many searches in one forest can have their work [counted apart](crate::Forest::run).
pub const ACCOUNTS: usize = 3;

/// The first word of a node has its level above a bit for each account that has paid for it.
pub(crate) const LEVEL_SHIFT: usize = ACCOUNTS;

pub(crate) struct Store {
    pub widths: Vec<usize>,
    /// Each node is its first word, and then its children.
    pub arena: Arena,
    /// Each node, with its hash, which spares a look at the arena.
    pub unique: Table<2>,
    /// The [remembered](crate::Worker::remember) results, each after its key.
    pub memo: Table<4>,
    pub computed: Computed,
    /// The desks of the threads of a pool.
    pub desks: ThreadLocal<Desk>,
    /// The least ticks that are worth a thread. Without any, the forest has one thread.
    pub grain: Option<u64>,
    pub terms: Terms,
    /// The work in each account.
    pub work: [AtomicU64; ACCOUNTS],
    /// Soon after a thread has asked for more nodes than this, it ends with [`Limit::GaveWay`].
    pub most_asked: u64,
    pub budget: Budget,
}

/// The terms on which the current operation runs.
pub(crate) struct Terms {
    /// What progress reports call it.
    pub phase: Option<&'static str>,
    pub account: usize,
    /// Soon after the account has more work than this, the operation ends with [`Limit::GaveWay`].
    pub most_work: u64,
    /// A thread enters its work in the account when it has so much.
    pub batch: u64,
    /// The [grain](Store::grain), if it may fork.
    pub grain: Option<u64>,
}

impl Terms {
    /// Those of a caller that holds the forest alone.
    pub const FREE: Self =
        Self { phase: None, account: 0, most_work: u64::MAX, batch: u64::MAX, grain: None };
}

impl Store {
    pub fn new(widths: Vec<usize>, grain: Option<u64>, budget: &Budget) -> Result<Self, Limit> {
        let shards = grain.map_or(1, |_| 8 * budget.threads().min(8));
        Ok(Self {
            widths,
            arena: Arena::new(budget)?,
            unique: Table::new(shards, |[_, hash]| hash, budget),
            memo: Table::new(shards, |[tag, left, right, _]| hash_key([tag, left, right]), budget),
            computed: Computed::new(budget)?,
            desks: ThreadLocal::new(),
            grain,
            terms: Terms::FREE,
            work: Default::default(),
            most_asked: u64::MAX,
            budget: budget.clone(),
        })
    }

    /// Frees what its tables have outgrown.
    #[inline]
    pub fn tidy(&mut self) {
        self.unique.tidy();
        self.memo.tidy();
        self.computed.tidy();
    }

    #[inline(always)]
    pub fn head(&self, node: Node) -> &AtomicU32 {
        &self.arena.from(node.place())[0]
    }

    #[inline(always)]
    pub fn level(&self, node: Node) -> usize {
        self.head(node).load(Relaxed) as usize >> LEVEL_SHIFT
    }

    #[inline(always)]
    pub fn children(&self, node: Node) -> Children<'_> {
        let words = if node.value().is_some() { &[] } else { self.arena.from(node.place() + 1) };
        Children { words, parent: node }
    }
}

/// The functions that are left of one, once its first digit is known.
#[derive(Clone, Copy)]
pub struct Children<'a> {
    /// They begin with the children. A leaf has none, and is its own child.
    words: &'a [AtomicU32],
    pub(crate) parent: Node,
}

impl Children<'_> {
    /// That for `digit`.
    #[inline(always)]
    pub fn get(self, digit: usize) -> Node {
        self.words.get(digit).map_or(self.parent, |word| Node(word.load(Relaxed)))
    }

    /// Whether they are these `others`, of the same level.
    #[inline(always)]
    pub(crate) fn are(self, others: &[Node]) -> bool {
        !self.words.is_empty()
            && self.words.iter().zip(others).all(|(word, other)| word.load(Relaxed) == other.0)
    }
}

#[inline]
pub(crate) fn hash_node(level: usize, children: &[Node]) -> u32 {
    let (pairs, rest) = children.as_chunks::<2>();
    let words = pairs.iter().map(|[left, right]| pair(left.0, right.0));
    let words = words.chain(rest.iter().map(|last| u64::from(last.0)));
    mix(words.fold(level as u64, absorb)) as u32
}

#[inline(always)]
pub(crate) fn hash_key([tag, left, right]: [u32; 3]) -> u32 {
    mix(absorb(0, pair(left, right)) ^ u64::from(tag)) as u32
}

#[inline(always)]
fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn absorb(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
