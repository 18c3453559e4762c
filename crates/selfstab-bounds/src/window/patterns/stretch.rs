//! Stretches, the pieces of a pattern, and what they do to probes.
//!
//! A *cluster* is one point, or two clusters with a space between them. A *stretch* is a space and
//! a cluster that ends in a *top point*. A *probe* starts at a top point in the highest slot, hops
//! to ever lower points, and then coasts. `docs/methods/patterns.md` has the definitions.
//!
//! Invariant: for every stretch, [`list`] has one as wide in which no slot has a worse fate.

use selfstab_base::{Budget, Limit, Reservation};

use crate::GapRing;
use crate::window::gaps::has_full_steps;

/// The measures of the line that probes travel along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Line {
    /// The height of a top point.
    top: usize,
    /// How much wider a cluster can be for each level: the most that a machine keeps.
    keeps: usize,
    longest_space: usize,
    /// Whether a probe makes one more hop, to any point.
    extra_hop: bool,
    /// The slots up to this one coast. It is l − 1, or 0 where probes stop at their last hop.
    coasting: usize,
}

impl Line {
    /// Probes that do not coast prove less if l > 2, and have far fewer stretches.
    pub fn new(ring: &GapRing, coasts: bool) -> Self {
        let longest_space = ring.l as usize;
        let coasting = if coasts { longest_space - 1 } else { 0 };
        Self {
            top: ring.n - 2,
            keeps: ring.keeps as usize,
            longest_space,
            extra_hop: has_full_steps(ring.demon),
            coasting,
        }
    }

    pub fn coasts(self) -> bool {
        self.coasting > 0
    }

    /// The slot in which a probe starts. Slots count from 1.
    pub fn first_slot(self) -> usize {
        self.slot_for(self.top - 1)
    }

    /// The width of the widest stretch.
    pub fn widest(self) -> usize {
        self.longest_space + self.greatest_span()
    }

    fn greatest_span(self) -> usize {
        self.keeps * self.top
    }

    /// The longest hop that a probe in this slot can make.
    pub fn longest_hop(self, slot: usize) -> usize {
        if slot <= self.coasting {
            1
        } else {
            self.longest_space + self.keeps * (slot - self.coasting - 1)
        }
    }

    /// The range that a cycle at this floor gives every probe.
    pub fn range_at(self, floor: u64) -> i32 {
        (floor + self.coasting as u64) as i32 - (self.greatest_span() + self.keeps) as i32
    }

    /// The highest floor at which probes need no more than this range.
    pub fn floor_for(self, range: i32) -> u64 {
        (range - self.range_at(0)) as u64
    }

    /// The highest slot that hops to a point of this height.
    fn slot_for(self, height: usize) -> usize {
        self.coasting + 1 + height + usize::from(self.extra_hop)
    }
}

/// What becomes of a probe in a part of the line. A greater fate is a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fate(u16);

impl Fate {
    /// Beyond every position within a stretch.
    const LEAVES: u16 = 1 << 14;

    pub fn stops_at(position: usize) -> Self {
        Self(position as u16)
    }

    pub fn leaves_in(slot: usize) -> Self {
        Self(Self::LEAVES + slot as u16)
    }

    /// The slot in which the probe leaves, or 0 if it stops.
    #[inline]
    pub fn exit(self) -> usize {
        self.0.saturating_sub(Self::LEAVES).into()
    }

    /// How far the probe travels in a part of this width.
    #[inline]
    pub fn travel(self, width: i32) -> i32 {
        i32::from(self.0).min(width)
    }
}

/// A value of the last machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point {
    pub position: u16,
    pub height: u16,
}

/// A stretch, or a cluster without its last point.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub width: i32,
    /// By slot. Slot 0 stands for no probe, which goes nowhere.
    pub fates: Vec<Fate>,
    /// They mean nothing in a coarsened list.
    pub points: Vec<Point>,
}

impl Part {
    fn empty(line: Line) -> Self {
        let mut fates: Vec<Fate> = (0..=line.first_slot()).map(Fate::leaves_in).collect();
        fates[0] = Fate::stops_at(0);
        Self { width: 0, fates, points: Vec::new() }
    }

    /// The same, followed by a point.
    fn with_point(mut self, height: usize, line: Line) -> Self {
        let (end, hopping) = (self.width as usize, line.coasting + 1..=line.slot_for(height));
        for fate in self.fates.iter_mut().filter(|fate| hopping.contains(&fate.exit())) {
            *fate = match fate.exit() {
                1 => Fate::stops_at(end),
                slot => Fate::leaves_in(slot - 1),
            };
        }
        self.points.push(Point { position: end as u16, height: height as u16 });
        self
    }

    /// The same, followed by a space.
    fn with_space(mut self, length: usize, line: Line) -> Self {
        let (end, coasting) = (self.width as usize, 1..=line.coasting);
        for fate in self.fates.iter_mut().filter(|fate| coasting.contains(&fate.exit())) {
            *fate = match fate.exit() {
                left if length < left => Fate::leaves_in(left - length),
                left if length <= left + 1 => Fate::stops_at(end + left),
                _ => Fate::stops_at(end),
            };
        }
        self.width += length as i32;
        self
    }

    /// The same, followed by `next`.
    fn then(&self, next: &Self) -> Self {
        let start = self.width as u16;
        let onward = |fate: &Fate| match next.fates[fate.exit()] {
            _ if fate.exit() == 0 => *fate,
            later if later.exit() == 0 => Fate(start + later.0),
            later => later,
        };
        let moved = |point: &Point| Point { position: start + point.position, ..*point };
        Self {
            width: self.width + next.width,
            fates: self.fates.iter().map(onward).collect(),
            points: self.points.iter().copied().chain(next.points.iter().map(moved)).collect(),
        }
    }

    pub fn is_as_good_as(&self, other: &Self) -> bool {
        // With no early exit, this compares many slots at once.
        self.fates.iter().zip(&other.fates).fold(true, |all, (own, other)| all & (own.0 >= other.0))
    }
}

/// How far the probe that starts before `pattern[first]` travels, if the pattern repeats for ever.
pub(super) fn range(line: Line, pattern: &[&Part], first: usize) -> i32 {
    let (mut slot, mut travelled) = (line.first_slot(), 0);
    let mut ahead = pattern.iter().cycle().skip(first);
    while slot > 0
        && let Some(stretch) = ahead.next()
    {
        travelled += stretch.fates[slot].travel(stretch.width);
        slot = stretch.fates[slot].exit();
    }
    travelled
}

/// The listed stretches, by rising width and then by their fates from the highest slot down.
pub(super) struct List {
    pub stretches: Vec<Part>,
    _memory: Reservation,
}

/// Lists the stretches. With `Some(splits)` the list is coarsened: a cluster that lies more than
/// this many splits deep has in each slot the best fate of any of its span.
pub(super) fn list(line: Line, splits: Option<usize>, budget: &Budget) -> Result<List, Limit> {
    let mut memory = budget.reserve(0)?;
    let (mut kept, bytes_each) = (0, size_of::<Part>() + 6 * (line.first_slot() + 1));
    let mut account = |parts: Vec<Part>| {
        kept += parts.len();
        memory.resize((kept * bytes_each) as u64).map(|()| parts)
    };
    let mut clusters = vec![vec![Part::empty(line)]];
    for span in 1..=line.greatest_span() {
        budget.progress("listing stretches", span as u64, Some(line.greatest_span() as u64))?;
        let joined = joined(&clusters, span, line, budget)?;
        clusters.push(account(if splits.is_some() { best_of_each_slot(joined) } else { joined })?);
    }
    for _ in 0..splits.unwrap_or(0) {
        for span in (1..=line.greatest_span()).rev() {
            clusters[span] = account(joined(&clusters, span, line, budget)?)?;
        }
    }
    let mut stretches = Vec::new();
    for width in 1..=line.widest() {
        let mut best = Vec::new();
        let least_span = width.saturating_sub(line.longest_space);
        for (span, alike) in clusters.iter().enumerate().take(width).skip(least_span) {
            let space = Part::empty(line).with_space(width - span, line);
            for cluster in alike {
                budget.poll()?;
                keep_best(&mut best, space.then(cluster).with_point(line.top, line));
            }
        }
        best.sort_by(|one, other| one.fates.iter().rev().cmp(other.fates.iter().rev()));
        stretches.extend(account(best)?);
    }
    Ok(List { stretches, _memory: memory })
}

/// The best clusters of this span that consist of two of `clusters`, which are by span.
fn joined(
    clusters: &[Vec<Part>],
    span: usize,
    line: Line,
    budget: &Budget,
) -> Result<Vec<Part>, Limit> {
    let mut best = Vec::new();
    for (left_span, lefts) in clusters[..span].iter().enumerate() {
        for left in lefts {
            let left = left.clone().with_point((span - 1) / line.keeps, line);
            for space in (1..=line.longest_space.min(span - left_span)).rev() {
                budget.poll()?;
                let before = left.clone().with_space(space, line);
                for right in &clusters[span - left_span - space] {
                    keep_best(&mut best, before.then(right));
                }
            }
        }
    }
    Ok(best)
}

/// Adds `candidate` unless a kept part is as good, and drops those that it makes needless.
fn keep_best(best: &mut Vec<Part>, candidate: Part) {
    if let Some(better) = best.iter().position(|kept| kept.is_as_good_as(&candidate)) {
        // A part that has turned one candidate away is likely to turn the next away too.
        best.swap(better, better / 2);
    } else {
        best.retain(|kept| !candidate.is_as_good_as(kept));
        best.push(candidate);
    }
}

fn best_of_each_slot(parts: Vec<Part>) -> Vec<Part> {
    let merge = |mut all: Part, part: Part| {
        all.fates.iter_mut().zip(part.fates).for_each(|(best, fate)| *best = fate.max(*best));
        all
    };
    parts.into_iter().reduce(merge).into_iter().collect()
}
