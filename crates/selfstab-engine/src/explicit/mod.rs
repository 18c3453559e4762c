//! Sets of tuples as arrays with a bit for each. No edge is ever stored.

mod compiled;
mod heights;
mod kernel;
mod layout;
mod listing;
mod sweep;
mod terms;

use std::rc::Rc;
use std::sync::Arc;

use bitvec::prelude::*;
use num_bigint::BigUint;
use selfstab_base::{Budget, FastMap, Limit, Reservation, Work};
use selfstab_diagram::{Forest, Node};

use self::compiled::Compiled;
use self::heights::{Heights, StepCost};
pub(crate) use self::layout::Layout;
use self::sweep::Sweeper;
use crate::Thresholds;
use crate::sets::Digitwise;
use crate::space::{Combine, Longest, Sets, Space, TupleRun, Visitor};
use crate::step_kind::Movers;
use crate::transducer::Transducer;

/// What trimming is counted as. How many sweeps it really takes depends on the threads.
const USUAL_SWEEPS: u64 = 8;

/// Invariant: `None` exactly when empty, and bits that stand for no tuple are 0.
type Slab = Option<Arc<BitBox<u64, Lsb0>>>;

pub(crate) struct Explicit {
    layout: Layout,
    thresholds: &'static Thresholds,
    budget: Budget,
}

/// Equal slabs are often shared, within a set and between sets, until one is written.
pub(crate) struct Bits {
    slabs: Vec<Slab>,
    _memory: Reservation,
}

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.slabs.iter().zip(&other.slabs).all(|(left, right)| words(left) == words(right))
    }
}

fn words(slab: &Slab) -> &[u64] {
    slab.as_ref().map_or(&[], |bits| bits.as_raw_slice())
}

impl Explicit {
    /// Fails at once unless there is memory for a set.
    pub fn new(
        widths: Vec<usize>,
        thresholds: &'static Thresholds,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let layout = Layout::new(widths, thresholds);
        drop(budget.reserve(layout.set_bytes())?);
        Ok(Self { layout, thresholds, budget: budget.clone() })
    }

    /// Reserves a full set before `make` allocates, and gives back what the empty slabs save.
    fn set(&self, make: impl FnOnce() -> Result<Vec<Slab>, Limit>) -> Result<Rc<Bits>, Limit> {
        let mut memory = self.budget.reserve(self.layout.set_bytes())?;
        let slabs = make()?;
        memory.resize(self.layout.bytes(slabs.iter().flatten().count() as u64))?;
        Ok(Rc::new(Bits { slabs, _memory: memory }))
    }

    /// Counts so many passes over a set.
    fn spend(&self, sweeps: u64) -> Result<(), Limit> {
        let per_byte = sweeps * Work::BYTE * self.layout.widths.len() as u64;
        self.budget.spend(self.layout.set_bytes().saturating_mul(per_byte))
    }

    /// Sets the bits of the tuples of `node` in a block of the digits from `level` on.
    fn paint(
        &self,
        forest: &Forest,
        node: Node,
        level: usize,
        block: &mut [u64],
        tiles: &mut FastMap<Node, BitBox<u64, Lsb0>>,
    ) {
        if node == Node::EMPTY {
            return;
        }
        if level == self.layout.tile_level {
            let tile = tiles.entry(node).or_insert_with(|| self.tile(forest, node));
            return block.copy_from_slice(tile.as_raw_slice());
        }
        for (digit, part) in block.chunks_mut(self.layout.block_words(level + 1)).enumerate() {
            self.paint(forest, self.child(forest, node, level, digit), level + 1, part, tiles);
        }
    }

    fn tile(&self, forest: &Forest, node: Node) -> BitBox<u64, Lsb0> {
        let layout = &self.layout;
        let leaves = (layout.tile_level..layout.widths.len()).fold(vec![node], |nodes, level| {
            let digits = 0..layout.widths[level];
            let children = |node| digits.clone().map(move |it| self.child(forest, node, level, it));
            nodes.into_iter().flat_map(children).collect()
        });
        let mut tile = bitbox![u64, Lsb0; 0; 64 * layout.block_words(layout.tile_level)];
        for (&bit, leaf) in layout.tile_bits.iter().zip(leaves) {
            tile.set(bit as usize, leaf == Node::FULL);
        }
        tile
    }

    /// Follows a digit in a forest whose digits may lack the marks.
    fn child(&self, forest: &Forest, node: Node, level: usize, digit: usize) -> Node {
        forest.child(node, digit / (self.layout.widths[level] / forest.widths()[level]))
    }
}

impl Digitwise for Explicit {
    /// The rank of the digits so far.
    type Cursor = u64;

    fn relation_of(&mut self, transducer: Arc<Transducer>) -> Compiled {
        Compiled::new(transducer, &self.budget)
    }

    fn load(&mut self, forest: &Forest, set: Node) -> Result<Rc<Bits>, Limit> {
        let layout = &self.layout;
        let (mut slabs, mut tiles) = (FastMap::<Node, Slab>::default(), FastMap::default());
        let slab = |index: usize| {
            if index % 256 == 255 {
                self.budget.progress("filling", index as u64, Some(layout.slabs()))?;
            }
            let prefix = layout.prefix(index).into_iter().enumerate();
            let node =
                prefix.fold(set, |node, (level, it)| self.child(forest, node, level, it as usize));
            let paint = || {
                let mut bits = bitbox![u64, Lsb0; 0; 64 * layout.slab_words()];
                self.paint(forest, node, layout.slab_level, bits.as_raw_mut_slice(), &mut tiles);
                Arc::new(bits)
            };
            Ok(slabs.entry(node).or_insert_with(|| (node != Node::EMPTY).then(paint)).clone())
        };
        self.set(|| (0..layout.slabs() as usize).map(slab).collect())
    }

    fn cursor(&self, _: &Rc<Bits>) -> u64 {
        0
    }

    fn advance(&self, set: &Rc<Bits>, rank: u64, level: usize, digit: u32) -> Option<u64> {
        let rank = rank * self.layout.widths[level] as u64 + u64::from(digit);
        if level + 1 < self.layout.widths.len() {
            return Some(rank);
        }
        let (slab, bit) = self.layout.locate(rank);
        set.slabs[slab].as_ref()?[bit].then_some(rank)
    }
}

impl Sets for Explicit {
    type Set = Rc<Bits>;
    type Relation = Compiled;

    fn combine(
        &mut self,
        how: Combine,
        left: &Rc<Bits>,
        right: &Rc<Bits>,
    ) -> Result<Rc<Bits>, Limit> {
        let slab = |(left, right): (&Slab, &Slab)| {
            if left.is_none() || right.is_none() {
                return Ok(match how {
                    Combine::And => None,
                    Combine::Or => left.as_ref().or(right.as_ref()).cloned(),
                    Combine::Minus => left.clone(),
                });
            }
            self.budget.poll()?;
            let pairs = words(left).iter().zip(words(right));
            let words: Box<[u64]> = pairs.map(|(&left, &right)| how.words(left, right)).collect();
            let is_empty = words.iter().all(|&word| word == 0);
            Ok((!is_empty).then(|| Arc::new(BitBox::from_boxed_slice(words))))
        };
        self.set(|| left.slabs.iter().zip(&right.slabs).map(slab).collect())
    }

    fn preimage(
        &mut self,
        steps: &Compiled,
        within: &Rc<Bits>,
        target: &Rc<Bits>,
    ) -> Result<Rc<Bits>, Limit> {
        self.spend(1)?;
        self.set(|| {
            let (slabs, target) = (within.slabs.clone(), Some(&target.slabs[..]));
            let mut sweeper = Sweeper::new(&self.layout, steps, &self.budget, slabs, target);
            sweeper.sweep()?;
            Ok(sweeper.into_slabs())
        })
    }

    fn trim(&mut self, steps: &Compiled, set: Rc<Bits>) -> Result<Rc<Bits>, Limit> {
        self.spend(USUAL_SWEEPS)?;
        // If nothing else holds the set, its memory now serves the result.
        let slabs = set.slabs.clone();
        drop(set);
        self.set(|| {
            let mut sweeper = Sweeper::new(&self.layout, steps, &self.budget, slabs, None);
            while sweeper.sweep()? {}
            Ok(sweeper.into_slabs())
        })
    }

    fn longest(
        &mut self,
        space: &mut dyn Space<Self>,
        Longest { fewer, within, starts, counts_moves, .. }: Longest<'_, Self>,
    ) -> Result<Option<(u64, TupleRun)>, Limit> {
        let steps = space.steps(self, fewer)?;
        let cost = match (counts_moves, fewer.movers) {
            (false, _) => StepCost::One,
            (true, Movers::Connected) => StepCost::MoversOrAll,
            (true, _) => StepCost::Movers,
        };
        match Heights::new(
            &self.layout,
            &steps.transducer,
            cost,
            within,
            self.thresholds,
            &self.budget,
        ) {
            Err(Limit::Size(_)) => Ok(None),
            heights => Ok(Some(heights?.longest(starts))),
        }
    }

    fn first(&self, set: &Rc<Bits>) -> Option<Vec<u32>> {
        let mut slabs = set.slabs.iter().enumerate();
        slabs.find_map(|(index, slab)| Some(self.layout.tuple(index, slab.as_ref()?.first_one()?)))
    }

    fn count(&self, set: &Rc<Bits>) -> BigUint {
        set.slabs.iter().flatten().map(|slab| slab.count_ones() as u64).sum::<u64>().into()
    }

    fn contains(&self, set: &Rc<Bits>, digits: &[u32]) -> bool {
        self.accepts(set, digits)
    }

    fn for_each_step(&self, steps: &Compiled, from: &[u32], target: &Rc<Bits>, visit: Visitor<'_>) {
        self.walk_steps(steps.as_ref(), from, target, visit);
    }
}
