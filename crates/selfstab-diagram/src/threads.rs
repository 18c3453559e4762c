//! Runs an operation on several threads.
//!
//! A recursion *forks* where its calls do not need one another, and those at that level have lately been heavy. It makes
//! the same calls as on one thread, so it has the same result, and [counts the same work](crate::worker).
//!
//! On a long ring nearly all of a heavy call lies in one job, or all jobs come to the same calls. A fork then only costs
//! time. So forks that have saved less than they cost leave a debt, which later calls work off before they fork again.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use selfstab_base::Limit;

use crate::desk::{Desk, Record};
use crate::store::Terms;
use crate::{Forest, Node, Worker};

/// A thread that waits for a fork takes over other jobs, on top of its stack. So one that is this deep forks no more.
const MOST_DEPTH: usize = 1 << 11;

/// A fork takes as much of the stack as so many levels.
const FORK_DEPTH: usize = 16;

/// A fork that has to wake the pool needs so many times the work.
const WAKING: u64 = 6;

/// Forks that save nothing take at most about one part in so many of the time.
const PATIENCE: u64 = 32;

/// Jobs that repeat another thread's result once in so many ticks are treading the same path, and save nothing.
const TICKS_A_REPEAT: u64 = 512;

/// What forks have saved is kept up to the cost of so many.
const MOST_CREDIT: i64 = 32;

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

/// Times one call of a recursion, and forks for it where that pays.
pub struct Gauge<'a> {
    worker: Worker<'a>,
    level: usize,
    /// That of such calls, and the clock when this one began. There are none if it may not fork.
    timing: Option<(&'a Record, u64)>,
    /// From this time on, the call is heavy.
    heavy_at: u64,
}

impl Gauge<'_> {
    /// Whether the call is heavy, or likely to be.
    #[inline(always)]
    pub fn is_heavy(&self) -> bool {
        self.worker.desk.ticks.get() >= self.heavy_at
    }

    /// What `job` finds for each number below `count`, side by side. This is for a call that is heavy.
    #[inline(never)]
    pub fn fork(
        &self,
        count: usize,
        job: &(dyn Fn(Worker<'_>, usize) -> Result<Node, Limit> + Sync),
    ) -> Result<Vec<Node>, Limit> {
        let (Worker { store, desk }, level) = (self.worker, self.level);
        if count <= 1 {
            self.enter(0, store.terms.grain.unwrap_or(0) / 64);
            return (0..count).map(|nth| job(self.worker, nth)).collect();
        }
        let [all_ticks, most_ticks, repeats] = [0; 3].map(AtomicU64::new);
        // A thread that has caught up with another comes to the same forks. So it begins with another job.
        let first = rayon::current_thread_index()
            .map_or(0, |own| own * count / rayon::current_num_threads());
        let work = |(place, result): (usize, &mut Node)| {
            let desk = store.desks.get_or(|| Desk::new(store.widths.len()));
            let (depth, began, earlier) = (desk.depth.get(), desk.ticks.get(), desk.repeats.take());
            desk.depth.set(depth + level + FORK_DEPTH);
            let found = job(Worker { store, desk }, (first + place) % count);
            desk.depth.set(depth);
            // The ticks go to the call that forks, and not to one that this thread is waiting in.
            let ticks = desk.ticks.replace(began) - began;
            all_ticks.fetch_add(ticks, Relaxed);
            most_ticks.fetch_max(ticks, Relaxed);
            repeats.fetch_add(desk.repeats.replace(earlier), Relaxed);
            found.map(|found| *result = found)
        };
        let mut results = vec![Node::EMPTY; count];
        store
            .budget
            .install(|| results.par_iter_mut().with_max_len(1).enumerate().try_for_each(work))?;
        results.rotate_right(first);
        let [all, most, repeats] = [all_ticks, most_ticks, repeats].map(AtomicU64::into_inner);
        desk.ticks.update(|own| own + all);
        desk.repeats.update(|own| own + repeats);
        let saved = if repeats * TICKS_A_REPEAT > all { 0 } else { all - most };
        self.enter(saved, self.worker.grain().unwrap_or(0) / 4);
        Ok(results)
    }

    /// As [`Worker::fill`], for the digits from `first` on, side by side.
    #[cold]
    fn fill<T: PartialEq>(
        &self,
        first: usize,
        children: &mut [Node],
        input: impl Fn(usize) -> T + Sync,
        child: impl Fn(Worker<'_>, usize, T) -> Result<Node, Limit> + Sync,
    ) -> Result<(), Limit> {
        let is_new = |&digit: &usize| digit == first || input(digit) != input(digit - 1);
        let digits = Vec::from_iter((first..children.len()).filter(is_new));
        let found =
            self.fork(digits.len(), &|worker, nth| child(worker, digits[nth], input(digits[nth])))?;
        let ends = digits[1..].iter().copied().chain([children.len()]);
        for ((&digit, end), child) in digits.iter().zip(ends).zip(found) {
            children[digit..end].fill(child);
        }
        Ok(())
    }

    /// Enters what a fork has `saved`, and its `cost`.
    fn enter(&self, saved: u64, cost: u64) {
        if let Some(((record, _), grain)) = self.timing.zip(self.worker.grain()) {
            let gain = saved as i64 - cost as i64;
            record.balance.update(|balance| (balance + gain).min(MOST_CREDIT * grain as i64 / 4));
        }
    }
}

impl Drop for Gauge<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some((Record { usual, balance }, began)) = self.timing {
            let ticks = self.worker.desk.ticks.get() - began;
            usual.update(|usual| (3 * usual + ticks) / 4);
            if balance.get() < 0 {
                balance
                    .update(|balance| (balance + (ticks / self.worker.interest()) as i64).min(0));
            }
        }
    }
}

impl<'a> Worker<'a> {
    /// The gauge of a call at `level`. The caller's own kinds of `recursion` are 1, 2 and 3.
    #[inline(always)]
    pub fn gauge(self, recursion: usize, level: usize) -> Gauge<'a> {
        let Some(grain) = self.grain().filter(|_| self.desk.depth.get() < MOST_DEPTH) else {
            return Gauge { worker: self, level, timing: None, heavy_at: u64::MAX };
        };
        let (record, now) = (&self.desk.records[level][recursion], self.desk.ticks.get());
        let wait = match record.balance.get() {
            debt @ ..0 => grain + debt.unsigned_abs() * self.interest(),
            _ if record.usual.get() > grain => 0,
            _ => grain,
        };
        Gauge { worker: self, level, timing: Some((record, now)), heavy_at: now + wait }
    }

    /// The least ticks of a call that is worth a fork, if it may make one.
    #[inline(always)]
    fn grain(self) -> Option<u64> {
        self.store.terms.grain.map(|grain| if self.is_alone() { WAKING * grain } else { grain })
    }

    /// So many ticks work off one of debt. Each tick counts at all the levels above it.
    #[inline(always)]
    fn interest(self) -> u64 {
        PATIENCE * self.store.widths.len() as u64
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
                    return gauge.fill(digit, children, input, child);
                }
                last = (own, child(self, digit, own)?);
            }
            children[digit] = last.1;
        }
        Ok(())
    }
}
