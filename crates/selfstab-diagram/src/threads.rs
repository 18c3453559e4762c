//! Runs an operation on several threads.
//!
//! A recursion *forks* where its calls do not need one another, and those at that level have lately been heavy. It makes
//! the same calls as on one thread, so it has the same result, and [counts the same work](crate::worker).

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use selfstab_base::Limit;

use crate::desk::Desk;
use crate::store::Terms;
use crate::{Forest, Node, Worker};

/// A thread that waits for a fork takes over other jobs, on top of its stack. So one that is this deep forks no more.
const MOST_DEPTH: usize = 1 << 11;

/// A fork takes as much of the stack as so many levels.
const FORK_DEPTH: usize = 16;

/// A fork that has to wake the pool needs so many times the work.
const WAKING: u64 = 6;

impl Forest {
    /// Runs `operation`, which progress reports call `phase`, on the `account` with this index.
    /// It ends with [`Limit::GaveWay`] if, and only if, completing it
    /// would take [that](Self::account) past `most_work`. Which of its results are then remembered depends on the threads.
    pub fn run(
        &mut self,
        phase: &'static str,
        account: usize,
        most_work: u64,
        operation: impl FnOnce(Worker<'_>) -> Result<Node, Limit>,
    ) -> Result<Node, Limit> {
        self.enter_work();
        let batch = (most_work.saturating_sub(self.account(account)) / 16).clamp(1, 64);
        self.store.terms =
            Terms { phase: Some(phase), account, most_work, batch, grain: self.store.grain };
        let found = operation(self.worker());
        self.enter_work();
        self.store.terms = Terms::FREE;
        self.store.tidy();
        found.and_then(|node| match self.account(account) > most_work {
            true => Err(Limit::GaveWay),
            false => Ok(node),
        })
    }

    /// The work in the account with this index, since the last collection.
    pub fn account(&self, account: usize) -> u64 {
        self.store.work[account].load(Relaxed)
    }

    fn enter_work(&mut self) {
        let desks = self.store.desks.iter_mut().chain([&mut self.desk]);
        *self.store.work[self.store.terms.account].get_mut() +=
            desks.map(|desk| desk.unentered.take()).sum::<u64>();
    }
}

/// Times one call of a recursion, to tell whether it should fork.
pub struct Gauge<'a> {
    ticks: &'a Cell<u64>,
    /// The usual ticks of such calls, and the clock when this one began. There are none if it may not fork.
    timing: Option<(&'a Cell<u64>, u64)>,
    /// From this time on, the call is heavy.
    heavy_at: u64,
}

impl Gauge<'_> {
    /// Whether the call is heavy, or likely to be.
    #[inline(always)]
    pub fn is_heavy(&self) -> bool {
        self.ticks.get() >= self.heavy_at
    }
}

impl Drop for Gauge<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some((usual, began)) = self.timing {
            usual.update(|usual| (3 * usual + self.ticks.get() - began) / 4);
        }
    }
}

impl<'a> Worker<'a> {
    /// The gauge of a call at `level`. The caller's own kinds of `recursion` are 1, 2 and 3.
    #[inline(always)]
    pub fn gauge(self, recursion: usize, level: usize) -> Gauge<'a> {
        let (ticks, now) = (&self.desk.ticks, self.desk.ticks.get());
        match self.store.terms.grain {
            Some(grain) if self.desk.depth.get() < MOST_DEPTH => {
                let grain = if self.is_alone() { WAKING * grain } else { grain };
                let usual = &self.desk.usual_ticks[level][recursion];
                let heavy_at = if usual.get() > grain { now } else { now + grain };
                Gauge { ticks, timing: Some((usual, now)), heavy_at }
            }
            _ => Gauge { ticks, timing: None, heavy_at: u64::MAX },
        }
    }

    /// What `job` finds for each number below `count`, side by side. This is for a call at `level` whose
    /// [gauge](Self::gauge) says that it is heavy.
    #[inline(never)]
    pub fn fork(
        self,
        level: usize,
        count: usize,
        job: &(dyn Fn(Worker<'_>, usize) -> Result<Node, Limit> + Sync),
    ) -> Result<Vec<Node>, Limit> {
        if count <= 1 {
            return (0..count).map(|nth| job(self, nth)).collect();
        }
        let (store, ticks) = (self.store, &AtomicU64::new(0));
        // A thread that has caught up with another comes to the same forks. So it begins with another job.
        let first = rayon::current_thread_index()
            .map_or(0, |own| own * count / rayon::current_num_threads());
        let work = |(place, result): (usize, &mut Node)| {
            let desk = store.desks.get_or(|| Desk::new(store.widths.len()));
            let (depth, began) = (desk.depth.get(), desk.ticks.get());
            desk.depth.set(depth + level + FORK_DEPTH);
            let found = job(Worker { store, desk }, (first + place) % count);
            desk.depth.set(depth);
            // The ticks go to the call that forks, and not to one that this thread is waiting in.
            ticks.fetch_add(desk.ticks.replace(began) - began, Relaxed);
            found.map(|found| *result = found)
        };
        let mut results = vec![Node::EMPTY; count];
        store
            .budget
            .install(|| results.par_iter_mut().with_max_len(1).enumerate().try_for_each(work))?;
        results.rotate_right(first);
        self.desk.ticks.update(|own| own + ticks.load(Relaxed));
        Ok(results)
    }

    /// Gives each of the `children` of a node at `level` what `child` makes of the `input` for its digit. Neighbouring
    /// digits often have the same input, and then only the first is worked out. The input `void` gives the empty set.
    #[inline(always)]
    pub fn fill<T: Copy + PartialEq>(
        self,
        (recursion, level): (usize, usize),
        children: &mut [Node],
        void: T,
        input: impl Fn(usize) -> T + Copy + Sync,
        child: impl Fn(Worker<'_>, usize, T) -> Result<Node, Limit> + Copy + Sync,
    ) -> Result<(), Limit> {
        let (gauge, mut last) = (self.gauge(recursion, level), (void, Node::EMPTY));
        for digit in 0..children.len() {
            let own = input(digit);
            if own != last.0 {
                if gauge.is_heavy() {
                    return self.fill_side_by_side(level, digit, children, input, child);
                }
                last = (own, child(self, digit, own)?);
            }
            children[digit] = last.1;
        }
        Ok(())
    }

    /// The same for the digits from `first` on.
    #[cold]
    fn fill_side_by_side<T: PartialEq>(
        self,
        level: usize,
        first: usize,
        children: &mut [Node],
        input: impl Fn(usize) -> T + Sync,
        child: impl Fn(Worker<'_>, usize, T) -> Result<Node, Limit> + Sync,
    ) -> Result<(), Limit> {
        let is_new = |&digit: &usize| digit == first || input(digit) != input(digit - 1);
        let digits = Vec::from_iter((first..children.len()).filter(is_new));
        let found = self.fork(level, digits.len(), &|worker, nth| {
            child(worker, digits[nth], input(digits[nth]))
        })?;
        let ends = digits[1..].iter().copied().chain([children.len()]);
        for ((&digit, end), child) in digits.iter().zip(ends).zip(found) {
            children[digit..end].fill(child);
        }
        Ok(())
    }
}
