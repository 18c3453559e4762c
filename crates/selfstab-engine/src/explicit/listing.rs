//! A transducer's steps from a tuple, put together from two tables.
//!
//! The levels are cut in two. A step is a *head*, which takes the first digits to a stage, and a *tail*
//! from that stage on the others. Each table has about the square root of the tuples as rows, and
//! spares the search a walk through the transducer for each tuple.

use indexmap::IndexSet;
use selfstab_base::{Budget, Limit, Reservation};
use selfstab_state::encoding::digits;

use crate::transducer::{Stage, Transducer};

/// A set of levels.
pub(super) type Levels = u32;

/// What a step, or a part of one, adds to the rank of a tuple, wrapping; and who moves in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Offset {
    pub by: u32,
    pub movers: Levels,
}

/// Lists of `T`, end to end.
struct Rows<T> {
    items: Vec<T>,
    bounds: Vec<usize>,
    memory: Reservation,
}

pub(super) struct Listing {
    /// How many values the digits after the cut have together.
    suffixes: u32,
    /// By the digits before the cut; each with the row at which its stage's tails begin.
    heads: Rows<(Offset, usize)>,
    tails: Rows<Offset>,
}

impl Listing {
    /// For digits of these `widths`, whose product fits 32 bits.
    pub fn new(steps: &Transducer, widths: &[usize], budget: &Budget) -> Result<Self, Limit> {
        let unit = |level: usize| widths[level..].iter().product::<usize>();
        let cut = (0..widths.len()).find(|&it| unit(it) <= unit(0).isqrt()).unwrap_or(widths.len());
        // The paths from `stage` that read these digits, from `level` on.
        let paths = |stage: Option<Stage>, level: usize, digits: Vec<u32>| {
            let mut paths = Vec::from_iter(stage.map(|it| (Offset::default(), it)));
            for (level, digit) in (level..).zip(digits) {
                let onward = |&(Offset { by, movers }, stage)| {
                    steps.follow(stage, digit as usize).map(move |edge| {
                        let change =
                            edge.to.wrapping_sub(digit).wrapping_mul(unit(level + 1) as u32);
                        let movers = movers | Levels::from(edge.moved) << level;
                        (Offset { by: by.wrapping_add(change), movers }, edge.next)
                    })
                };
                paths = paths.iter().flat_map(onward).collect();
            }
            budget.poll().map(|()| paths)
        };
        let (mut heads, mut tails) = (Rows::new(budget)?, Rows::new(budget)?);
        let (suffixes, mut stages) = (unit(cut), IndexSet::new());
        for prefix in 0..unit(0) / suffixes {
            let found = paths(steps.root, 0, digits(prefix as u64, &widths[..cut]))?;
            heads
                .push(found.into_iter().map(|it| (it.0, stages.insert_full(it.1).0 * suffixes)))?;
        }
        for (&stage, suffix) in itertools::iproduct!(&stages, 0..suffixes) {
            let found = paths(Some(stage), cut, digits(suffix as u64, &widths[cut..]))?;
            tails.push(found.into_iter().map(|it| it.0))?;
        }
        Ok(Self { suffixes: suffixes as u32, heads, tails })
    }

    /// Shows `visit` the successor and the movers of each step from `rank`, in the transducer's order.
    #[inline]
    pub fn for_each(&self, rank: u32, mut visit: impl FnMut(u32, Levels)) {
        for &(head, tails) in self.heads.row((rank / self.suffixes) as usize) {
            for tail in self.tails.row(tails + (rank % self.suffixes) as usize) {
                visit(rank.wrapping_add(head.by).wrapping_add(tail.by), head.movers | tail.movers);
            }
        }
    }
}

impl<T> Rows<T> {
    fn new(budget: &Budget) -> Result<Self, Limit> {
        Ok(Self { items: Vec::new(), bounds: vec![0], memory: budget.reserve(0)? })
    }

    fn push(&mut self, row: impl Iterator<Item = T>) -> Result<(), Limit> {
        self.items.extend(row);
        self.bounds.push(self.items.len());
        self.memory
            .resize(2 * (size_of_val(&self.items[..]) + size_of_val(&self.bounds[..])) as u64)
    }

    #[inline]
    fn row(&self, index: usize) -> &[T] {
        &self.items[self.bounds[index]..self.bounds[index + 1]]
    }
}
