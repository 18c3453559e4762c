//! Turns a merge pattern into a run: every machine takes its next value as early as it can.
//!
//! Values are unbounded integers here. Machine 0 stays between k and k + l ahead of the last
//! machine, which modulo k looks like being at most l ahead. No machine leaves a value that its
//! right neighbour still needs.

use selfstab_base::{Budget, Limit};
use selfstab_state::{Demon, Move, Protocol, Shift, Trace};

use super::pattern::Pattern;
use crate::{Algorithm, Ring};

/// A run settles into its period at once, or after machine 0 has fallen into step.
const PERIODS_TRIED: usize = 3;

/// What a step of one move takes, with room for the list of steps to grow.
const BYTES_PER_STEP: u64 = 80;

/// The moves of one step, each with the value that it writes.
type Writes = Vec<(Move, i64)>;

/// One period of a run, which ends at its start plus the period.
pub(super) struct Schedule {
    start: Vec<i64>,
    steps: Vec<Writes>,
    period: i64,
}

impl Schedule {
    /// The run of `pattern` with k states, unless it gets stuck.
    pub fn new(
        ring: Ring,
        k: i64,
        pattern: &Pattern,
        drift: i64,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let Some(mut run) = Run::filled(ring, k, pattern, drift, budget)? else { return Ok(None) };
        let mut memory = budget.reserve(0)?;
        for _ in 0..PERIODS_TRIED {
            let start = run.values.clone();
            run.steps.clear();
            for _ in 0..run.points[ring.n - 1].len() {
                if run.release().is_none() {
                    return Ok(None);
                }
                while run.sweep() {
                    budget.poll()?;
                    memory.resize(BYTES_PER_STEP * run.steps.len() as u64)?;
                }
            }
            if start.iter().zip(&run.values).all(|(before, after)| before + run.period == *after) {
                return Ok(Some(Self { start, steps: run.steps, period: run.period }));
            }
        }
        Ok(None)
    }

    /// About how many bytes the [trace](Self::trace) takes.
    pub fn bytes(&self) -> u64 {
        ((self.steps.len() + 1) * (self.start.len() + 8) * size_of::<i64>()) as u64
    }

    /// The run modulo k, as a cycle of `protocol` that starts with the last machine at 0.
    pub fn trace(&self, protocol: &Protocol, k: i64) -> Trace {
        let origin = self.start[self.start.len() - 1];
        let wrap = |value: i64| (value - origin).rem_euclid(k);
        let mut state: Vec<i64> = self.start.iter().copied().map(wrap).collect();
        let mut trace = Trace::new(state.clone());
        for step in &self.steps {
            step.iter().for_each(|&(mover, value)| state[mover.machine] = wrap(value));
            trace.push(step.iter().map(|&(mover, _)| mover).collect(), state.clone());
        }
        trace.shift = Some(self.period.rem_euclid(k) as u64);
        trace.shifted = Shift::new(protocol, vec![0]);
        trace
    }
}

struct Run {
    ring: Ring,
    k: i64,
    period: i64,
    /// By machine, the values that it takes in the first period; none for machine 0.
    points: Vec<Vec<i64>>,
    /// By machine, how many points it has taken.
    taken: Vec<usize>,
    values: Vec<i64>,
    steps: Vec<Writes>,
}

impl Run {
    /// The state in which the last machine is at its first point, and the others are as far
    /// ahead as they can be, if machine 0 could take any value that it is allowed to hold.
    fn filled(
        ring: Ring,
        k: i64,
        pattern: &Pattern,
        drift: i64,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        let last = ring.n - 1;
        let levels = (0..last as i64).rev().map(|level| pattern.points(level, drift));
        let points: Vec<Vec<i64>> = [Vec::new()].into_iter().chain(levels).collect();
        let values = points.iter().map(|it| *it.first().unwrap_or(&points[1][0])).collect();
        let (period, taken) = (pattern.period(), vec![1; ring.n]);
        let mut run = Self { ring, k, period, points, taken, values, steps: Vec::new() };
        let ceiling = run.values[last] + k + ring.l as i64;
        if run.values[0] > ceiling {
            return Ok(None);
        }
        loop {
            run.values[0] = ceiling.min(run.needed_by(1));
            let mut has_moved = false;
            while run.sweep() {
                budget.poll()?;
                run.steps.clear();
                has_moved = true;
            }
            if !has_moved {
                return Ok(Some(run));
            }
        }
    }

    /// The point that `machine` takes next.
    fn next(&self, machine: usize) -> i64 {
        let (points, taken) = (&self.points[machine], self.taken[machine]);
        points[taken % points.len()] + (taken / points.len()) as i64 * self.period
    }

    /// The greatest value of its left neighbour from which `machine` can take its next point.
    fn needed_by(&self, machine: usize) -> i64 {
        // Keeping a privilege can make a gap one more than the period, and a gap of k is none.
        let may_keep = self.ring.algorithm == Algorithm::Three && self.period + 1 < self.k;
        self.next(machine) + i64::from(may_keep)
    }

    /// Moves `machine`, which is not machine 0, if it can take its next point and may leave.
    fn advance(&mut self, machine: usize) -> Option<(Move, i64)> {
        let (value, offered) = (self.next(machine), self.values[machine - 1]);
        let may_leave = machine + 1 == self.ring.n || value <= self.needed_by(machine + 1);
        if !may_leave || !(value..=self.needed_by(machine)).contains(&offered) {
            return None;
        }
        self.taken[machine] += 1;
        self.values[machine] = value;
        Some((Move { machine, rule: usize::from(offered != value) }, value))
    }

    /// Moves machine 0 as far as machine 1 lets it, when it reads `seen` from the last machine.
    fn refill(&mut self, seen: i64) -> Option<(Move, i64)> {
        let ceiling = seen + self.k + self.ring.l as i64;
        let by_rule: &[i64] = match self.ring.algorithm {
            Algorithm::Two => &[ceiling.min(self.values[0] + 1)],
            Algorithm::Three => &[ceiling, ceiling - 1],
        };
        let useful = self.values[0] + 1..=self.needed_by(1);
        let rule = by_rule.iter().position(|value| useful.contains(value))?;
        self.values[0] = by_rule[rule];
        Some((Move { machine: 0, rule }, by_rule[rule]))
    }

    /// Offers a move to every machine but the last, against the ring and then along it, and tells
    /// whether any moved.
    fn sweep(&mut self) -> bool {
        let (last, before) = (self.ring.n - 1, self.steps.len());
        for machine in (0..last).rev().chain(0..last) {
            let moved = match machine {
                0 => self.refill(self.values[last]),
                _ => self.advance(machine),
            };
            self.steps.extend(moved.map(|moved| vec![moved]));
        }
        self.steps.len() > before
    }

    /// Moves the last machine, unless that would bring it within k of machine 0. Where it would,
    /// the distributed demon moves all the machines together.
    fn release(&mut self) -> Option<()> {
        let last = self.ring.n - 1;
        let seen = self.values[last];
        let mut step = vec![self.advance(last)?];
        let holds_k = |run: &Self| run.values[0] >= run.values[last] + run.k;
        if !holds_k(self) && self.ring.demon == Demon::Distributed {
            // Going against the ring, each machine still reads its left neighbour's old value.
            step.extend((1..last).rev().filter_map(|machine| self.advance(machine)));
            step.push(self.refill(seen)?);
            step.reverse();
        }
        self.steps.push(step);
        holds_k(self).then_some(())
    }
}
