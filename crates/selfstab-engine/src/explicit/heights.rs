//! The longest runs from all tuples, by one depth-first pass over an array.
//!
//! A tuple's *height* is the most time that can follow it. Each is worked out once, from those of its
//! successors, where a set for each time would visit it as often as it is high. Threads share the
//! array, and may now and then both work out a height, which is then the same.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU16, AtomicU64};

use rayon::prelude::*;
use selfstab_base::{Budget, Limit, Reservation};
use selfstab_state::encoding::digits;

use super::Bits;
use super::layout::Layout;
use super::listing::{Levels, Listing};
use crate::Thresholds;
use crate::space::TupleRun;
use crate::transducer::Transducer;

const UNKNOWN: u16 = u16::MAX;
const TOO_LARGE: Limit = Limit::Size("the tuples are too many, or a run too long, for an array");

/// What a step costs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StepCost {
    One,
    Movers,
    /// The same; and a run may also end with a step of all the machines that can move, which is not listed.
    MoversOrAll,
}

pub(super) struct Heights<'a> {
    layout: &'a Layout,
    steps: Listing,
    cost: StepCost,
    /// By rank.
    heights: Vec<AtomicU16>,
    budget: &'a Budget,
    _memory: Reservation,
}

/// A tuple whose height waits for those of its successors from `first` on.
struct Open {
    rank: u32,
    first: usize,
    height: u16,
}

impl<'a> Heights<'a> {
    /// Those of the runs whose steps all begin in `within`, which has no cycle.
    pub fn new(
        layout: &'a Layout,
        steps: &'a Transducer,
        cost: StepCost,
        within: &Bits,
        thresholds: &Thresholds,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let tuples = layout.widths.iter().try_fold(1_u32, |all, &it| all.checked_mul(it as u32));
        let tuples =
            tuples.filter(|_| layout.widths.len() <= Levels::BITS as usize).ok_or(TOO_LARGE)?;
        let _memory = budget.reserve(2 * u64::from(tuples))?;
        let steps = Listing::new(steps, &layout.widths, budget)?;
        let mut heights = Vec::with_capacity(tuples as usize);
        layout.for_each_tuple(within, |is_in| {
            heights.push(AtomicU16::new(if is_in { UNKNOWN } else { 0 }))
        });
        let all = Self { layout, steps, cost, heights, budget, _memory };
        let (size, opened) = (thresholds.tuples_a_thread, &AtomicU64::new(0));
        let parts = all.heights.len().div_ceil(size);
        let work = |part| all.work(part * size..all.heights.len().min((part + 1) * size), opened);
        match budget.threads().min(parts) {
            1 => (0..parts).try_for_each(work)?,
            _ => {
                budget.install(|| (0..parts).into_par_iter().with_max_len(1).try_for_each(work))?
            }
        }
        Ok(all)
    }

    /// The greatest height among `starts`, and the first run that keeps to the heights. It stops short
    /// of a last step that is not listed.
    pub fn longest(&self, starts: &Bits) -> (u64, TupleRun) {
        let (mut highest, mut rank) = (None, 0);
        self.layout.for_each_tuple(starts, |is_start| {
            if is_start && highest.is_none_or(|it| self.height(rank) > self.height(it)) {
                highest = Some(rank);
            }
            rank += 1;
        });
        let (mut rank, widths) = (highest.unwrap_or(0), &self.layout.widths);
        let (most, mut run) = (self.height(rank), TupleRun::new(digits(rank.into(), widths)));
        while self.height(rank) > 0 {
            let mut best = None;
            self.steps.for_each(rank, |next, movers| {
                if self.height(next) + self.cost(movers) == self.height(rank) {
                    best.get_or_insert((next, movers));
                }
            });
            let Some((next, movers)) = best else { break };
            rank = next;
            run.push(
                (0..widths.len()).filter(|it| movers >> it & 1 == 1).collect(),
                digits(rank.into(), widths),
            );
        }
        (most.into(), run)
    }

    /// Works out the heights of some `roots`, and adds to the tuples that all threads have `opened`.
    fn work(&self, roots: Range<usize>, opened: &AtomicU64) -> Result<(), Limit> {
        let (mut path, mut waiting, mut own) = (Vec::<Open>::new(), Vec::new(), 0_u64);
        let report =
            |more| self.budget.progress("the longest runs", opened.fetch_add(more, Relaxed), None);
        for root in roots.start as u32..roots.end as u32 {
            let mut unknown = (self.height(root) == UNKNOWN).then_some(root);
            while let Some(rank) = unknown {
                own += 1;
                if own == 1 << 14 {
                    report(std::mem::take(&mut own))?;
                }
                path.push(self.open(rank, &mut waiting));
                unknown = self.close(&mut path, &mut waiting)?;
            }
        }
        report(own)
    }

    /// Takes in the successors of `rank` whose heights are known, and adds the others to `waiting`.
    fn open(&self, rank: u32, waiting: &mut Vec<(u32, Levels)>) -> Open {
        let (first, mut height, mut all) = (waiting.len(), 0, 0);
        self.steps.for_each(rank, |next, movers| {
            match self.height(next) {
                UNKNOWN => waiting.push((next, movers)),
                known => height = height.max(known + self.cost(movers)),
            }
            all |= movers;
        });
        Open {
            rank,
            first,
            height: height.max(if self.cost == StepCost::MoversOrAll { self.cost(all) } else { 0 }),
        }
    }

    /// Stores the heights at the end of `path`, until one waits for an unknown height; gives that tuple.
    fn close(
        &self,
        path: &mut Vec<Open>,
        waiting: &mut Vec<(u32, Levels)>,
    ) -> Result<Option<u32>, Limit> {
        let depth = path.len();
        while let Some(open) = path.last_mut() {
            if open.height.max(depth as u16) > UNKNOWN - 2 * Levels::BITS as u16 {
                return Err(TOO_LARGE);
            }
            match waiting[open.first..].last().map(|&it| (it, self.height(it.0))) {
                Some(((rank, _), UNKNOWN)) => return Ok(Some(rank)),
                Some(((_, movers), height)) => {
                    open.height = open.height.max(height + self.cost(movers));
                    waiting.pop();
                }
                None => {
                    self.heights[open.rank as usize].store(open.height, Relaxed);
                    path.pop();
                }
            }
        }
        Ok(None)
    }

    #[inline]
    fn height(&self, rank: u32) -> u16 {
        self.heights[rank as usize].load(Relaxed)
    }

    #[inline]
    fn cost(&self, movers: Levels) -> u16 {
        if self.cost == StepCost::One { 1 } else { movers.count_ones() as u16 }
    }
}
