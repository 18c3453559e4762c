//! Lists stretches, each as the fates that it gives to probes.
//!
//! Invariant: every stretch is matched by a listed one of its width that is as good.

use selfstab_base::{Budget, Limit};

use super::UNIT;
use crate::window::ReportRing;

/// What becomes of a probe in a piece of the line, from worse to better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    StopsAt(u16),
    LeavesIn(u16),
}

impl Fate {
    /// The slot in which the probe leaves, or 0.
    pub fn exit(self) -> usize {
        match self {
            Self::StopsAt(_) => 0,
            Self::LeavesIn(slot) => slot.into(),
        }
    }

    pub fn travel(self, width: u16) -> u16 {
        match self {
            Self::StopsAt(position) => position,
            Self::LeavesIn(_) => width,
        }
    }
}

/// A point, a space, or several of them in a row.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub width: u16,
    /// By slot. Slot 0 holds no probe, and stops at once.
    pub fates: Vec<Fate>,
}

impl Piece {
    /// How much more a probe in `slot` travels here than its weight falls.
    pub fn excess(&self, slot: usize, weights: &[i64]) -> i64 {
        let fate = self.fates[slot];
        UNIT * i64::from(fate.travel(self.width)) + weights[fate.exit()] - weights[slot]
    }

    fn then(&self, next: &Self) -> Self {
        let onward = |&fate: &Fate| match (fate, next.fates[fate.exit()]) {
            (Fate::StopsAt(_), _) => fate,
            (_, Fate::StopsAt(position)) => Fate::StopsAt(self.width + position),
            (_, leaves) => leaves,
        };
        Self { width: self.width + next.width, fates: self.fates.iter().map(onward).collect() }
    }

    fn is_as_good_as(&self, other: &Self) -> bool {
        self.fates.iter().zip(&other.fates).all(|(own, other)| own >= other)
    }
}

/// The rules by which probes travel on one ring.
#[derive(Clone, Copy)]
pub(super) struct Line {
    ring: ReportRing,
    /// The lowest slot that hops: l, or 1 if no probe coasts.
    hopping: usize,
}

impl Line {
    pub fn new(ring: ReportRing, coasts: bool) -> Self {
        Self { ring, hopping: if coasts { ring.l } else { 1 } }
    }

    pub fn first_slot(self) -> usize {
        self.hopping + self.ring.n - 3 + usize::from(self.ring.together)
    }

    /// The range that every probe has, by the probe lemma, if the window at `floor` has a cycle.
    pub fn range_at(self, floor: usize) -> i64 {
        (floor + self.hopping) as i64 - self.ring.n as i64
    }

    fn piece(self, width: usize, fate: impl Fn(usize) -> Fate) -> Piece {
        let fates = [Fate::StopsAt(0)].into_iter().chain((1..=self.first_slot()).map(fate));
        Piece { width: width as u16, fates: fates.collect() }
    }

    fn point(self, height: usize) -> Piece {
        let hops = self.hopping..=self.hopping + height + usize::from(self.ring.together);
        self.piece(0, |slot| match slot - usize::from(hops.contains(&slot)) {
            0 => Fate::StopsAt(0),
            slot => Fate::LeavesIn(slot as u16),
        })
    }

    fn space(self, length: usize) -> Piece {
        self.piece(length, |slot| match slot {
            _ if slot >= self.hopping => Fate::LeavesIn(slot as u16),
            _ if length < slot => Fate::LeavesIn((slot - length) as u16),
            _ if length <= slot + 1 => Fate::StopsAt(slot as u16),
            _ => Fate::StopsAt(0),
        })
    }

    /// The listed stretches; coarsened, if `splits` says to what depth clusters are exact.
    pub fn stretches(self, splits: Option<usize>, budget: &Budget) -> Result<Vec<Piece>, Limit> {
        let ReportRing { n, l, .. } = self.ring;
        let mut clusters = vec![vec![self.space(0)]];
        for span in 1..=n - 2 {
            budget.progress("listing stretches", span as u64, Some(n as u64 - 2))?;
            let mut listed = self.clusters(span, &clusters, budget)?;
            if splits.is_some() {
                let best =
                    |slot| listed.iter().map(|it| it.fates[slot]).fold(Fate::StopsAt(0), Fate::max);
                listed = vec![self.piece(span, best)];
            }
            clusters.push(listed);
        }
        for _ in 0..splits.unwrap_or(0) {
            for span in (1..=n - 2).rev() {
                clusters[span] = self.clusters(span, &clusters, budget)?;
            }
        }
        let (top_point, mut by_width) = (self.point(n - 2), vec![Vec::new(); n - 1 + l]);
        for space in (1..=l).rev().map(|length| self.space(length)) {
            for cluster in clusters.iter().flatten() {
                budget.poll()?;
                let stretch = space.then(cluster).then(&top_point);
                keep_unless_matched(&mut by_width[usize::from(stretch.width)], stretch);
            }
        }
        Ok(by_width.concat())
    }

    /// Lists the clusters of this span, given the lists of all smaller spans.
    fn clusters(
        self,
        span: usize,
        smaller: &[Vec<Piece>],
        budget: &Budget,
    ) -> Result<Vec<Piece>, Limit> {
        let mut listed = Vec::new();
        for length in (1..=self.ring.l.min(span)).rev() {
            let joint = self.point(span - 1).then(&self.space(length));
            for left in smaller[..=span - length].iter().flatten() {
                budget.poll()?;
                let before = left.then(&joint);
                for right in &smaller[span - usize::from(before.width)] {
                    keep_unless_matched(&mut listed, before.then(right));
                }
            }
        }
        Ok(listed)
    }
}

fn keep_unless_matched(listed: &mut Vec<Piece>, piece: Piece) {
    match listed.iter().position(|it| it.is_as_good_as(&piece)) {
        // The order means nothing, and a piece that has matched once tends to match again.
        Some(matching) => listed.swap(matching, matching / 2),
        None => {
            listed.retain(|it| !piece.is_as_good_as(it));
            listed.push(piece);
        }
    }
}
