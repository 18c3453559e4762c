//! Turns a pattern of stretches into a cycle.
//!
//! The pattern fixes the values that each machine takes. Every machine then moves as early as it
//! can, but for the last, which moves when no other can. Nothing rests on this being right, or on
//! its finding a cycle where there is one: what it finds is replayed.

use selfstab_state::Move;

use super::stretch::Part;
use crate::GapRing;
use crate::gap_ring::Raise;
use crate::window::gaps::{GapCycle, has_full_steps};

/// The cycle in the window at `floor` that repeats `pattern`, if this schedule keeps it there.
pub(super) fn schedule(ring: &GapRing, pattern: &[&Part], floor: u64) -> Option<GapCycle> {
    let plan = Plan::new(ring, pattern, floor as i64)?;
    let mut run = UnboundedRun::start(ring, &plan, floor as i64);
    let start = run.gaps()?;
    let mut cycle = GapCycle { widest: *start.iter().max()?, start, steps: Vec::new() };
    let mut record = |run: &UnboundedRun<'_>, moves: Vec<Move>| {
        cycle.widest = cycle.widest.max(*run.gaps()?.iter().max()?);
        cycle.steps.push(moves);
        Some(())
    };
    for _ in 0..plan.points() {
        let moves = run.release()?;
        record(&run, moves)?;
        while let Some(moved) = run.refill(run.values[ring.n - 1]).or_else(|| run.inner_move()) {
            record(&run, vec![moved])?;
        }
    }
    (run.gaps()? == cycle.start).then_some(cycle)
}

/// For each machine and each point of one period, the value from which that point descends.
struct Plan {
    ancestors: Vec<Vec<i64>>,
    period: i64,
}

impl Plan {
    fn new(ring: &GapRing, pattern: &[&Part], floor: i64) -> Option<Self> {
        let (n, keeps) = (ring.n, ring.keeps as i64);
        // Stretches run from high values to low ones, and time runs the other way.
        let (mut points, mut period) = (Vec::new(), 0);
        for stretch in pattern.iter().rev() {
            period += i64::from(stretch.width);
            let rising = stretch.points.iter().rev();
            points.extend(rising.map(|it| (period - i64::from(it.position), it.height as usize)));
        }
        let clusters = |level: usize| points.chunk_by(move |_, next| next.1 < level);
        let is_point = |value: i64| points.iter().any(|it| it.0 == value.rem_euclid(period));
        let targets = |it: &Raise| it.low + it.amount(it.low)..=it.high + it.amount(it.high);
        let can_be_set = |value: &i64| {
            ring.raises.iter().flat_map(targets).any(|it| is_point(value - floor - it))
        };
        // Values cannot drift further than the window is high.
        let spaces = points.windows(2).map(|pair| pair[1].0 - pair[0].0);
        let longest = spaces.fold(points[0].0 + period - points.last()?.0, i64::max);
        let drift = (keeps * (n as i64 - 1)).min(floor - longest);
        let mut first_machine = Vec::new();
        for cluster in clusters(n - 2) {
            let value = (cluster.last()?.0..=cluster[0].0 + drift).rfind(can_be_set)?;
            first_machine.extend(cluster.iter().map(|_| value));
        }
        let mut ancestors = vec![first_machine];
        for level in (0..n - 1).rev() {
            let highest =
                clusters(level).flat_map(|it| it.iter().map(|_| it[0].0 + keeps * level as i64));
            let own = ancestors.last()?.iter().zip(highest).map(|(&read, most)| read.min(most));
            ancestors.push(own.collect());
        }
        Some(Self { ancestors, period })
    }

    fn points(&self) -> usize {
        self.ancestors[0].len()
    }

    fn ancestor(&self, machine: usize, point: usize) -> i64 {
        let periods = (point / self.points()) as i64;
        self.ancestors[machine][point % self.points()] + periods * self.period
    }
}

/// A run on unbounded values.
struct UnboundedRun<'a> {
    ring: &'a GapRing,
    plan: &'a Plan,
    floor: i64,
    values: Vec<i64>,
    /// For each machine but 0, the first point that descends from its next value.
    next: Vec<usize>,
}

impl<'a> UnboundedRun<'a> {
    /// The state in which the last machine holds the first point, and no other can move.
    fn start(ring: &'a GapRing, plan: &'a Plan, floor: i64) -> Self {
        let mut run = Self { ring, plan, floor, values: vec![0; ring.n], next: vec![0; ring.n] };
        (1..ring.n).for_each(|machine| run.take_next_value(machine));
        let highest = run.values[ring.n - 1] + floor + ring.l as i64;
        loop {
            run.values[0] = plan.ancestor(0, run.next[1]).min(highest);
            if run.inner_move().is_none() {
                return run;
            }
        }
    }

    /// The gaps, if they are in the window.
    fn gaps(&self) -> Option<Vec<u32>> {
        let excess = self.values[0] - self.values[self.ring.n - 1] - self.floor;
        let gaps = self.values.windows(2).map(|pair| u32::try_from(pair[0] - pair[1]).ok());
        (0..=self.ring.l as i64).contains(&excess).then(|| gaps.collect())?
    }

    /// Moves the last machine: alone, or with all others if it would leave the window.
    fn release(&mut self) -> Option<Vec<Move>> {
        let last = self.ring.n - 1;
        let seen = self.values[last];
        let mut moves = vec![self.copy(last)?];
        if has_full_steps(self.ring.demon) && self.values[0] - self.values[last] < self.floor {
            for machine in (1..last).rev() {
                moves.push(self.copy(machine)?);
            }
            moves.push(self.refill(seen)?);
            moves.reverse();
        }
        Some(moves)
    }

    fn inner_move(&mut self) -> Option<Move> {
        (1..self.ring.n - 1).rev().find_map(|machine| self.copy(machine))
    }

    /// Moves a machine, if its next value is on offer and its present one is no longer needed.
    fn copy(&mut self, machine: usize) -> Option<Move> {
        let point = self.next[machine];
        let is_needed = self.next.get(machine + 1).is_some_and(|&reader| reader < point);
        if is_needed || self.values[machine - 1] != self.plan.ancestor(machine - 1, point) {
            return None;
        }
        self.take_next_value(machine);
        Some(Move { machine, rule: (self.values[machine - 1] - self.values[machine]) as usize })
    }

    fn take_next_value(&mut self, machine: usize) {
        self.values[machine] = self.plan.ancestor(machine, self.next[machine]);
        while self.plan.ancestor(machine, self.next[machine]) == self.values[machine] {
            self.next[machine] += 1;
        }
    }

    /// Raises machine 0, which sees `seen` in the last one, without passing what machine 1 needs.
    fn refill(&mut self, seen: i64) -> Option<Move> {
        let room = self.plan.ancestor(0, self.next[1]) - self.values[0];
        let refills = self.ring.refills(self.values[0] - seen - self.floor);
        let (rule, amount) = refills.filter(|it| i64::from(it.1) <= room).max_by_key(|it| it.1)?;
        self.values[0] += i64::from(amount);
        Some(Move { machine: 0, rule })
    }
}
