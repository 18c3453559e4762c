//! One thread's access to a forest: making nodes, remembering results, and counting both as work.
//!
//! An account pays once for each node that it asks for, and once for each result that it remembers, whichever thread
//! comes first. It sees no other account's results. So the work of a whole operation does not depend on the threads.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use selfstab_base::{Limit, Work};

use crate::Node;
use crate::desk::Desk;
use crate::store::{ACCOUNTS, Children, LEVEL_SHIFT, Store, hash_key, hash_node};

/// After so many nodes, a thread looks at the limits.
const STRIDE: u64 = 1 << 10;

/// The work that a node counts for. A result counts for 1. Most nodes are asked for more than once.
const NODE_WORK: u64 = 2;

/// What a caller's operation is, as a number below 2³⁰, and its operands.
pub type Key = (u32, Node, Node);

/// A thread at work on a [`Forest`](crate::Forest).
#[derive(Clone, Copy)]
pub struct Worker<'a> {
    pub(crate) store: &'a Store,
    pub(crate) desk: &'a Desk,
}

impl<'a> Worker<'a> {
    /// The number of values of each level's digit.
    #[inline]
    pub fn widths(self) -> &'a [usize] {
        &self.store.widths
    }

    /// The children of any node.
    #[inline(always)]
    pub fn children(self, node: Node) -> Children<'a> {
        self.store.children(node)
    }

    /// The function at `level` with these `children`. It is often a node whose children are among the `likely`, and
    /// comparing with those costs less than a look at the unique table.
    #[inline]
    pub fn node<const N: usize>(
        self,
        likely: [Children<'_>; N],
        level: usize,
        children: &[Node],
    ) -> Result<Node, Limit> {
        debug_assert_eq!(children.len(), self.store.widths[level]);
        self.desk.ticks.update(|ticks| ticks + 4 + children.len() as u64);
        self.desk.asked.update(|asked| asked + 1);
        if self.desk.asked.get().is_multiple_of(STRIDE) {
            self.look_at_limits(children.len())?;
        }
        match likely.into_iter().find(|likely| likely.are(children)) {
            Some(known) => Ok(known.parent),
            None => self.unique(level, children),
        }
    }

    /// The result that was [remembered](Self::remember) for `key`.
    #[inline(always)]
    pub fn recall(self, key: Key) -> Option<Node> {
        self.desk.ticks.update(|ticks| ticks + 1);
        let key = self.words_of(key);
        let entry = self.store.memo.find(hash_key(key), |entry| has_key(entry, key));
        entry.map(|[.., result]| Node(result))
    }

    /// Keeps `result` until the next collection, and gives it back. It has to be the only one that `key` can have.
    #[inline]
    pub fn remember(self, key: Key, result: Node) -> Result<Node, Limit> {
        let key @ [tag, left, right] = self.words_of(key);
        let mut is_new = false;
        let make = || {
            is_new = true;
            self.pay(1);
            Ok([tag, left, right, result.0])
        };
        self.store.memo.find_or_add(
            self.is_alone(),
            hash_key(key),
            |entry| has_key(entry, key),
            make,
        )?;
        self.desk.repeats.update(|repeats| repeats + u64::from(!is_new));
        self.afford().map(|()| result)
    }

    /// Whether no other thread is at work on the forest. Those run only the jobs of a fork, while the owner waits.
    #[inline(always)]
    pub(crate) fn is_alone(self) -> bool {
        self.desk.depth.get() == 0
    }

    #[inline(always)]
    fn words_of(self, (operation, left, right): Key) -> [u32; 3] {
        [operation * ACCOUNTS as u32 + self.store.terms.account as u32, left.0, right.0]
    }

    fn unique(self, level: usize, children: &[Node]) -> Result<Node, Limit> {
        let (first, store) = (children[0], self.store);
        if first.value().is_some() && children.iter().all(|&child| child == first) {
            return Ok(first);
        }
        let (hash, account) = (hash_node(level, children), 1 << store.terms.account);
        let is_it = |[node, own_hash]: [u32; 2]| {
            let node = Node(node);
            own_hash == hash && store.level(node) == level && store.children(node).are(children)
        };
        let mut is_new = false;
        let make = || {
            is_new = true;
            self.write(level, account, children).map(|node| [node.0, hash])
        };
        let [node, _] = store.unique.find_or_add(self.is_alone(), hash, is_it, make)?;
        let is_unpaid = |head: &AtomicU32| {
            head.load(Relaxed) & account == 0 && head.fetch_or(account, Relaxed) & account == 0
        };
        if is_new || is_unpaid(store.head(Node(node))) {
            self.pay(NODE_WORK);
        }
        self.afford().map(|()| Node(node))
    }

    /// A new node, for which the `account` with this bit pays.
    #[inline]
    fn write(self, level: usize, account: u32, children: &[Node]) -> Result<Node, Limit> {
        let (mut room, length) = (self.desk.room.take(), 1 + children.len());
        if room.len() < length {
            room = self.store.arena.allot(length)?;
        }
        let words = &self.store.arena.from(room.start)[..length];
        words[0].store((level << LEVEL_SHIFT) as u32 | account, Relaxed);
        words[1..].iter().zip(children).for_each(|(word, child)| word.store(child.0, Relaxed));
        self.desk.room.set(room.start + length..room.end);
        self.desk.made.update(|made| made + 1);
        Ok(Node::inner(room.start))
    }

    #[inline(always)]
    fn pay(self, work: u64) {
        self.desk.unentered.update(|unentered| unentered + work);
    }

    /// Fails once the account is known to have too much work. Threads enter theirs a little at a time.
    #[inline(always)]
    fn afford(self) -> Result<(), Limit> {
        let (unentered, terms) = (&self.desk.unentered, &self.store.terms);
        if unentered.get() >= terms.batch {
            let work = unentered.take();
            if self.store.work[terms.account].fetch_add(work, Relaxed) + work > terms.most_work {
                return Err(Limit::GaveWay);
            }
        }
        Ok(())
    }

    #[cold]
    fn look_at_limits(self, width: usize) -> Result<(), Limit> {
        let (budget, desk) = (&self.store.budget, self.desk);
        budget.spend((Work::NODE + Work::EDGE * width as u64) * STRIDE)?;
        if let Some(phase) = self.store.terms.phase {
            budget.progress(
                phase,
                self.store.work[self.store.terms.account].load(Relaxed),
                None,
            )?;
        }
        if desk.asked.get() > self.store.most_asked {
            return Err(Limit::GaveWay);
        }
        self.store.computed.review(STRIDE as usize, desk.made.take())
    }
}

#[inline(always)]
fn has_key([tag, left, right, _]: [u32; 4], key: [u32; 3]) -> bool {
    left == key[1] && right == key[2] && tag == key[0]
}
