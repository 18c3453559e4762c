//! Sweeps over the slabs, on all threads.
//!
//! Trimming works in place and in rising order, so a tuple is dropped in the same sweep as any
//! lesser successor. In the encoding of a shift, a move that closes a gap leads to a lesser
//! tuple, and a whole chain of such moves costs one sweep. A thread waits for the lesser slabs that
//! it reads. The greater ones it takes as they are: any order arrives at the same set.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock};

use bitvec::boxed::BitBox;
use rayon::prelude::*;
use selfstab_base::{Budget, Limit};

use super::kernel::Kernel;
use super::layout::Layout;
use super::{Compiled, Slab};
use crate::transducer::Stage;

struct Cell {
    slab: RwLock<Slab>,
    /// The last sweep that is done with this slab.
    swept: AtomicU64,
    /// The last sweep that changed it.
    changed: AtomicU64,
}

pub(super) struct Sweeper<'a> {
    layout: &'a Layout,
    steps: &'a Compiled,
    budget: &'a Budget,
    cells: Vec<Cell>,
    /// Where successors have to lie; `None` for the set being swept.
    target: Option<&'a [Slab]>,
    sweeps: u64,
}

impl<'a> Sweeper<'a> {
    pub fn new(
        layout: &'a Layout,
        steps: &'a Compiled,
        budget: &'a Budget,
        slabs: Vec<Slab>,
        target: Option<&'a [Slab]>,
    ) -> Self {
        let cell = |slab| Cell { slab: RwLock::new(slab), swept: 0.into(), changed: 0.into() };
        let cells = slabs.into_iter().map(cell).collect();
        Self { layout, steps, budget, cells, target, sweeps: 0 }
    }

    pub fn into_slabs(self) -> Vec<Slab> {
        let slab = |cell: Cell| cell.slab.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.cells.into_iter().map(slab).collect()
    }

    /// Drops tuples that have no successor, and tells whether there were any.
    pub fn sweep(&mut self) -> Result<bool, Limit> {
        self.sweeps += 1;
        let phase = format!("sweep {}", self.sweeps);
        let next = AtomicUsize::new(0);
        let work = || self.work(&next, &phase);
        match self.budget.threads().min(self.cells.len()) {
            1 => work()?,
            threads => {
                self.budget.install(|| (0..threads).into_par_iter().try_for_each(|_| work()))?
            }
        }
        Ok(self.cells.iter().any(|cell| cell.changed.load(Relaxed) == self.sweeps))
    }

    /// Slabs are claimed in order and a claimed one is always finished, so all waiting ends.
    fn work(&self, next: &AtomicUsize, phase: &str) -> Result<(), Limit> {
        let mut kernel = Kernel::new(self.layout, self.steps);
        let mut memory = self.budget.reserve(0)?;
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(cell) = self.cells.get(index) else { return Ok(()) };
            let has_worked = self.filter(index, &mut kernel);
            cell.swept.store(self.sweeps, Release);
            if has_worked {
                self.steps.check()?;
                memory.resize(kernel.bytes())?;
                self.budget.progress(phase, index as u64, Some(self.cells.len() as u64))?;
            }
        }
    }

    /// Filters one slab, unless it is empty or nothing that it reads has changed.
    fn filter(&self, index: usize, kernel: &mut Kernel<'_>) -> bool {
        let read =
            |index: usize| self.cells[index].slab.read().unwrap_or_else(PoisonError::into_inner);
        let Some(own) = read(index).clone() else { return false };
        let sources = self.sources(index);
        if self.sweeps > 1
            && !sources.iter().any(|&(source, _)| self.has_changed_since_read(source, index))
        {
            return false;
        }
        kernel.begin(own.as_raw_slice());
        drop(own);
        for (source, stage) in sources {
            let mut add = |slab: &Slab| {
                slab.iter().for_each(|slab| kernel.add_source(stage, slab.as_raw_slice()));
            };
            match self.target {
                Some(target) => add(&target[source]),
                None if source == index => kernel.add_own_source(stage),
                None => {
                    self.wait_for(source, index);
                    add(&read(source));
                }
            }
        }
        if let Some(words) = kernel.finish() {
            let cell = &self.cells[index];
            let mut slab = cell.slab.write().unwrap_or_else(PoisonError::into_inner);
            match slab.as_mut().and_then(Arc::get_mut) {
                _ if words.iter().all(|&word| word == 0) => *slab = None,
                Some(bits) => bits.as_raw_mut_slice().copy_from_slice(words),
                None => *slab = Some(Arc::new(BitBox::from_boxed_slice(words.into()))),
            }
            cell.changed.store(self.sweeps, Relaxed);
        }
        true
    }

    fn wait_for(&self, source: usize, index: usize) {
        while source < index && self.cells[source].swept.load(Acquire) < self.sweeps {
            std::thread::yield_now();
        }
    }

    /// Whether `source` may have changed since the slab `index` last read it.
    fn has_changed_since_read(&self, source: usize, index: usize) -> bool {
        self.wait_for(source, index);
        let changed = self.cells[source].changed.load(Relaxed);
        changed + u64::from(source >= index) >= self.sweeps
    }

    /// The slabs in which the tuples of one have successors, each with the stage that leads there.
    fn sources(&self, index: usize) -> Vec<(usize, Stage)> {
        let transducer = &self.steps.transducer;
        let mut sources: Vec<_> = transducer.root.into_iter().map(|root| (0, root)).collect();
        for (&digit, &width) in self.layout.prefix(index).iter().zip(&self.layout.widths) {
            let onward = |&(source, stage): &(usize, Stage)| {
                let edges = transducer.follow(stage, digit as usize);
                edges.map(move |edge| (source * width + edge.to as usize, edge.next))
            };
            sources = sources.iter().flat_map(onward).collect();
            sources.sort_unstable();
            sources.dedup();
        }
        sources
    }
}
