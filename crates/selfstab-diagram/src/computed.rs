//! The computed table: results of operations on pairs of nodes.
//!
//! A result has one slot, chosen by a hash, and a later one takes its place. Alone, that lets two results evict each
//! other at every level, and makes an operation exponential. So a result that was *dear* to compute is also kept for good.
//!
//! A slot is a sequence lock. Its stamp is odd while a thread writes it, and higher afterwards. So a reader that finds
//! the same even stamp before and after has read one whole result.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use selfstab_base::{Budget, Limit, mix};

use crate::Node;
use crate::arena::zeroed;
use crate::generations::Generations;
use crate::table::Table;

/// An operation below 16, and its operands.
pub(crate) type Key = (u8, Node, Node);

/// A stamp has the result in its low half, and above that the operation, and then a count of writes.
const WRITING: u64 = 1 << 36;

/// The stamp and the operands. In a vacant slot those are both the empty set, which no key has.
type Slot = [AtomicU64; 2];

/// Most results are asked for again soon or never, so a table that fits a core's cache is mostly the quickest.
const USUAL_SLOTS: usize = 1 << 16;
const FIRST_SLOTS: usize = 1 << 10;
const MOST_SLOTS: usize = 1 << 20;

/// A result that took more [ticks](crate::desk::Desk::ticks) than this is dear.
const DEAR: u64 = 1 << 15;

pub(crate) struct Computed {
    /// Their number is a power of two.
    slots: Generations<Box<[Slot]>>,
    dear: Table<4>,
    sizing: Box<Mutex<Sizing>>,
}

struct Sizing {
    most_slots: usize,
    /// How many nodes have been asked for.
    asked: usize,
    /// The same since `most_slots` was last reviewed, and how many of those had to be made.
    lately: (usize, usize),
}

impl Computed {
    pub fn new(budget: &Budget) -> Result<Self, Limit> {
        let sizing = Box::new(Sizing { most_slots: USUAL_SLOTS, asked: 0, lately: (0, 0) }.into());
        let dear = Table::new(
            1,
            |[operation, left, right, _]| hash((operation as u8, Node(left), Node(right))),
            budget,
        );
        let computed = Self { slots: Generations::new(budget), dear, sizing };
        computed.grow(FIRST_SLOTS).map(|()| computed)
    }

    /// Its slots, for as long as it does not grow.
    #[inline(always)]
    pub fn recent(&self) -> Recent<'_> {
        Recent(self.slots.latest().map_or(&[], |slots| slots))
    }

    /// The result for a `key` that has lost its slot.
    #[inline(always)]
    pub fn get_dear(&self, key: Key) -> Option<Node> {
        self.dear.find(hash(key), |entry| entry[..3] == words(key)).map(|entry| Node(entry[3]))
    }

    /// Enters a `result` that took so many `ticks`. A thread that `is_alone` takes no lock.
    #[inline(always)]
    pub fn insert(&self, is_alone: bool, key: Key, result: Node, ticks: u64) -> Result<(), Limit> {
        self.recent().set(is_alone, key, result);
        if ticks > DEAR { self.keep(is_alone, key, result) } else { Ok(()) }
    }

    #[cold]
    fn keep(&self, is_alone: bool, key: Key, result: Node) -> Result<(), Limit> {
        let [operation, left, right] = words(key);
        let (is_it, make) =
            (|entry: [u32; 4]| entry[..3] == words(key), || Ok([operation, left, right, result.0]));
        self.dear.find_or_add(is_alone, hash(key), is_it, make).map(drop)
    }

    /// Grows with the nodes that are `asked` for. Where few of those have to be `made`, operations mostly redo what the
    /// table has lost, and then it doubles beyond its usual size.
    pub fn review(&self, asked: usize, made: usize) -> Result<(), Limit> {
        let Ok(mut sizing) = self.sizing.try_lock() else { return Ok(()) };
        let Sizing { most_slots, asked: all, lately } = &mut *sizing;
        (*all, *lately) = (*all + asked, (lately.0 + asked, lately.1 + made));
        if lately.0 >= *most_slots {
            if 3 * lately.1 < lately.0 && *most_slots < MOST_SLOTS {
                *most_slots *= 2;
            }
            *lately = (0, 0);
        }
        let count = (*all + 1).next_power_of_two().min(*most_slots);
        if count > self.recent().0.len() { self.grow(count) } else { Ok(()) }
    }

    /// Frees what it has outgrown.
    pub fn tidy(&mut self) {
        self.slots.tidy();
        self.dear.tidy();
    }

    /// Repeats the slots until there are `count`, so that each result is still in its own.
    #[cold]
    fn grow(&self, count: usize) -> Result<(), Limit> {
        let grown = self.slots.add(count * size_of::<Slot>(), || {
            let slots: Box<[Slot]> = zeroed(count)?;
            for (new, old) in slots.iter().zip(self.recent().0.iter().cycle()) {
                let words = read(old).unwrap_or_default();
                new.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
            }
            Ok(slots)
        });
        grown.map(drop)
    }
}

/// The slots of a computed table.
#[derive(Clone, Copy)]
pub(crate) struct Recent<'a>(&'a [Slot]);

impl<'a> Recent<'a> {
    #[inline(always)]
    pub fn get(self, key: Key) -> Option<Node> {
        let [stamp, operands] = read(self.slot(key))?;
        (operands == pack(key) && (stamp >> 32) as u8 % 16 == key.0).then_some(Node(stamp as u32))
    }

    /// It gives up if another thread is writing the slot.
    #[inline(always)]
    fn set(self, is_alone: bool, key: Key, result: Node) {
        let [stamp, operands] = self.slot(key);
        let before = stamp.load(Relaxed);
        let lock = || stamp.compare_exchange(before, before | WRITING, Acquire, Relaxed).is_ok();
        if is_alone || before & WRITING == 0 && lock() {
            fence(Release);
            operands.store(pack(key), Relaxed);
            let writes = (before | (2 * WRITING - 1)).wrapping_add(1);
            stamp.store(writes | u64::from(key.0) << 32 | u64::from(result.0), Release);
        }
    }

    #[inline(always)]
    fn slot(self, key: Key) -> &'a Slot {
        &self.0[hash(key) as usize & (self.0.len() - 1)]
    }
}

/// The words of a slot, unless a thread is writing it.
#[inline(always)]
fn read([stamp, operands]: &Slot) -> Option<[u64; 2]> {
    let words = [stamp.load(Acquire), operands.load(Relaxed)];
    fence(Acquire);
    (words[0] & WRITING == 0 && stamp.load(Relaxed) == words[0]).then_some(words)
}

#[inline(always)]
fn pack((_, left, right): Key) -> u64 {
    u64::from(left.0) << 32 | u64::from(right.0)
}

#[inline(always)]
fn words((operation, left, right): Key) -> [u32; 3] {
    [operation.into(), left.0, right.0]
}

#[inline(always)]
fn hash(key: Key) -> u32 {
    (mix(pack(key)) as u32).wrapping_add(key.0.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_stays_polynomial_when_every_key_collides() {
        use crate::Forest;

        const LEVELS: usize = 40;
        let mut forest = Forest::new(vec![2; LEVELS], &Budget::default()).unwrap();
        let computed = &forest.store.computed;
        computed.sizing.lock().unwrap().most_slots = 0;
        computed.grow(1).unwrap();
        // The tuples whose digits add up to a multiple of `modulus`: few nodes, and very many paths.
        let multiples = |forest: &mut Forest, modulus: usize| {
            let leaves = (0..modulus).map(|sum| Node::leaf((sum == 0).into())).collect();
            let above = |below: Vec<Node>, level| {
                let children = |sum: usize| [below[sum], below[(sum + 1) % modulus]];
                (0..modulus).map(|sum| forest.node(level, &children(sum)).unwrap()).collect()
            };
            (0..LEVELS).rev().fold(leaves, above)[0]
        };
        let [two, three, six] = [2, 3, 6].map(|modulus| multiples(&mut forest, modulus));
        let before = forest.work();
        assert_eq!(forest.and(two, three), Ok(six));
        assert!(forest.work() - before <= DEAR * LEVELS as u64, "{}", forest.work() - before);
    }
}
