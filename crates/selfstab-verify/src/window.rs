//! The windows of Algorithms 2 and 3, state by state.
//!
//! Gap i is (S[i-1] - S[i]) mod k, and T is the total of the gaps. The window lemma
//! says, for k > l: no violation but an illegal cycle exists; and on one, T stays within M..M + l
//! for a positive multiple M of k, the *floor*, while gap n - j stays at most l (Algorithm 2) or
//! l + j (Algorithm 3). The distributed demon adds only the steps in which all machines move
//! (docs/methods/engines.md, "Fewer steps for the same verdict").
//!
//! A rank has to fall only when the last machine moves. Every other step lowers
//! n(M + l - T) + the sum of (n - i) · gap i, so the pair of the two falls at every step.

use selfstab_base::{Budget, Limit, Reservation};

use crate::VerifyError;
use crate::ranking::{RankedStep, Space};

/// The most states that one window may have.
pub const MAX_STATES: usize = 1 << 27;

/// The greatest n, and the greatest l, for which there are windows.
const MAX_SIZE: usize = 256;

/// The same for lemmas.
const MAX_RING: i64 = 1000;

/// A ring whose rules are exactly the report's. Only [`Rules`](crate::Rules) can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReportRing {
    pub(crate) n: usize,
    pub(crate) l: usize,
    /// How many privileges a machine may keep: 0 in Algorithm 2, and 1 in Algorithm 3.
    pub(crate) keeps: usize,
    /// Whether all machines may move at once.
    pub(crate) together: bool,
    /// Whether machine 0 has other moves than the report's. Then only the window lemma may be used.
    pub(crate) is_variant: bool,
}

/// Which window is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The least total of the gaps.
    pub floor: usize,
    /// Every gap is below this.
    k: usize,
}

impl ReportRing {
    pub(crate) fn new(n: i64, l: i64, keeps: usize, together: bool) -> Result<Self, Limit> {
        if !(2..=MAX_RING).contains(&n) || !(1..=MAX_RING).contains(&l) {
            return Err(Limit::Size(
                "a certificate for the report's rules needs n and l up to 1000",
            ));
        }
        Ok(Self { n: n as usize, l: l as usize, keeps, together, is_variant: false })
    }

    /// Refuses a ring that is too large for ranks and patterns.
    pub fn ensure_small(self) -> Result<(), Limit> {
        let too_large = Limit::Size("a ranking over windows needs n and l up to 256");
        if self.n.max(self.l) > MAX_SIZE { Err(too_large) } else { Ok(()) }
    }

    /// The windows in which a cycle with k states would lie; `None` unless k > l.
    pub fn frames_of(self, k: i64) -> Option<Vec<Frame>> {
        let k = usize::try_from(k).ok().filter(|&k| k > self.l)?;
        Some((k..=self.box_total()).step_by(k).map(|floor| Frame { floor, k }).collect())
    }

    /// The windows in which a cycle with `first` or more states would lie; `None` unless
    /// `first` > l. A k divides its floors, so its gaps are below each of them.
    pub fn frames_from(self, first: i64) -> Option<Vec<Frame>> {
        let first = usize::try_from(first).ok().filter(|&first| first > self.l)?;
        Some((first..=self.box_total()).map(|floor| Frame { floor, k: floor }).collect())
    }

    /// The least k that windows cover.
    pub fn least_k(self) -> i64 {
        self.l as i64 + 1
    }

    /// The lemma's bound on each gap, from machine 1's on.
    fn bounds(self) -> impl Iterator<Item = usize> {
        (1..self.n).map(move |machine| self.l + self.keeps * (self.n - machine))
    }

    pub(crate) fn box_total(self) -> usize {
        self.bounds().sum()
    }
}

/// The vectors of gaps in one frame, numbered in lexicographic order.
pub struct Window {
    ring: ReportRing,
    floor: usize,
    bounds: Vec<usize>,
    /// `before[i][s]` counts the ways to choose the gaps after gap i, summed over every total
    /// below s of the gaps up to it. It wraps round, and the differences that are used do not.
    before: Vec<Vec<usize>>,
    size: usize,
    _memory: Reservation,
}

impl Window {
    /// Counts the window's states.
    pub fn new(ring: ReportRing, frame: Frame, budget: &Budget) -> Result<Self, Limit> {
        let (floor, top) = (frame.floor, frame.floor + ring.l);
        let _memory = budget.reserve((ring.n * (top + 2) * size_of::<usize>()) as u64)?;
        let bounds: Vec<usize> = ring.bounds().map(|bound| bound.min(frame.k - 1)).collect();
        // By the total so far, the ways to choose the remaining gaps.
        let mut ways: Vec<usize> = (0..=top).map(|total| usize::from(total >= floor)).collect();
        let mut before = Vec::new();
        for &bound in bounds.iter().rev() {
            budget.poll()?;
            let sums = ways.iter().scan(0usize, |sum, &count| {
                *sum = sum.wrapping_add(count);
                Some(*sum)
            });
            before.push([0].into_iter().chain(sums).collect());
            let count = |total: usize| {
                ways[total..=top.min(total + bound)].iter().copied().fold(0, usize::saturating_add)
            };
            ways = (0..=top).map(count).collect();
        }
        before.reverse();
        if ways[0] > MAX_STATES {
            return Err(Limit::Size("a ranking covers at most 2^27 states of one window"));
        }
        Ok(Self { ring, floor, bounds, before, size: ways[0], _memory })
    }

    /// How many states agree with one up to gap `position`, where its gaps add up to `total`, and
    /// then have less than `gap`; `None` if that gap does not fit.
    fn skipped(&self, position: usize, total: usize, gap: usize) -> Option<usize> {
        let fits = gap <= self.bounds[position] && total + gap <= self.floor + self.ring.l;
        let before = &self.before[position];
        fits.then(|| before[total + gap].wrapping_sub(before[total]))
    }

    /// The number of `gaps`, if they are in the window.
    fn index(&self, gaps: &[usize]) -> Option<usize> {
        let (mut index, mut total) = (0, 0);
        for (position, &gap) in gaps.iter().enumerate() {
            index += self.skipped(position, total, gap)?;
            total += gap;
        }
        (total >= self.floor).then_some(index)
    }

    fn gaps(&self, mut index: usize) -> Vec<usize> {
        let mut total = 0;
        let next_gap = |position| {
            let fitting = (0..).map_while(|gap| Some((gap, self.skipped(position, total, gap)?)));
            let last = fitting.take_while(|&(_, skipped)| skipped <= index).last();
            let (gap, skipped) = last.expect("a gap of 0 fits, and skips nothing");
            (index, total) = (index - skipped, total + gap);
            gap
        };
        (0..self.bounds.len()).map(next_gap).collect()
    }

    /// What machine 0 can add to the first gap, when all the gaps add up to `total`.
    fn refills(&self, total: usize) -> impl Iterator<Item = usize> {
        let room = self.floor + self.ring.l - total;
        let most = if self.ring.keeps == 0 { room.min(1) } else { room };
        most.saturating_sub(self.ring.keeps).max(1)..=most
    }

    /// What a machine with this gap can keep of it when it moves. With no gap it cannot move.
    fn kept(&self, gap: usize) -> impl Iterator<Item = usize> + use<> {
        0..gap.min(self.ring.keeps + 1)
    }

    /// Visits the ways in which the machines from `position` on can all move, when the one before
    /// hands over `received` and the new gaps so far have this `total` and `index`.
    fn move_together(
        &self,
        gaps: &[usize],
        position: usize,
        received: usize,
        (total, index): (usize, usize),
        visit: &mut dyn FnMut(RankedStep),
    ) {
        let Some(&gap) = gaps.get(position) else {
            if total >= self.floor {
                visit(RankedStep { to: Some(index), fall: 1 });
            }
            return;
        };
        for kept in self.kept(gap) {
            if let Some(skipped) = self.skipped(position, total, received + kept) {
                let so_far = (total + received + kept, index + skipped);
                self.move_together(gaps, position + 1, gap - kept, so_far, visit);
            }
        }
    }
}

impl Space for Window {
    fn size(&self) -> usize {
        self.size
    }

    fn steps(&self, from: usize, visit: &mut dyn FnMut(RankedStep)) -> Result<(), VerifyError> {
        let gaps = self.gaps(from);
        let (total, last) = (gaps.iter().sum(), gaps.len() - 1);
        let mut next = gaps.clone();
        let mut offer = |next: &mut [usize], fall| {
            if let Some(to) = self.index(next) {
                visit(RankedStep { to: Some(to), fall });
            }
            next.copy_from_slice(&gaps);
        };
        for added in self.refills(total) {
            next[0] += added;
            offer(&mut next, 0);
        }
        for (position, &gap) in gaps.iter().enumerate() {
            for kept in self.kept(gap) {
                next[position] = kept;
                if position < last {
                    next[position + 1] += gap - kept;
                }
                offer(&mut next, u32::from(position == last));
            }
        }
        if self.ring.together && !gaps.contains(&0) {
            for added in self.refills(total) {
                if total + added + self.ring.keeps >= self.floor + gaps[last] {
                    self.move_together(&gaps, 0, added, (0, 0), visit);
                }
            }
        }
        Ok(())
    }

    fn describe(&self, index: usize) -> String {
        format!("the gaps {:?}", self.gaps(index))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use selfstab_state::Demon;

    use super::*;
    use crate::rules::tests::built_in;

    fn gaps_of(state: &[i64], k: i64) -> Vec<usize> {
        state.windows(2).map(|pair| (pair[0] - pair[1]).rem_euclid(k) as usize).collect()
    }

    /// Compares a window with the states and steps that the catalogue's rules give.
    fn compare(name: &str, (n, l, k): (i64, i64, i64), demon: Demon) -> usize {
        let ring = ReportRing::new(n, l, usize::from(name == "alg3"), demon == Demon::Distributed)
            .unwrap();
        let protocol = built_in(name, n, l, k);
        let mut compared = 0;
        for frame in ring.frames_of(k).unwrap() {
            let window = Window::new(ring, frame, &Budget::default()).unwrap();
            let is_inside = |gaps: &[usize]| {
                (frame.floor..=frame.floor + l as usize).contains(&gaps.iter().sum())
                    && gaps.iter().zip(ring.bounds()).all(|(&gap, bound)| gap <= bound)
            };
            let potential = |gaps: &[usize]| {
                let weighted: usize = gaps.iter().rev().zip(1..).map(|(gap, w)| gap * w).sum();
                n as usize * (frame.floor + l as usize - gaps.iter().sum::<usize>()) + weighted
            };
            let mut inside = BTreeSet::new();
            for state in protocol.tuples().take_while(|state| state[0] == 0) {
                let gaps = gaps_of(&state, k);
                assert_eq!(window.index(&gaps).is_some(), is_inside(&gaps));
                let Some(from) = window.index(&gaps) else { continue };
                let steps = protocol.steps(demon, &state).unwrap().into_iter();
                let expected: BTreeSet<(Vec<usize>, u32)> = steps
                    .filter(|(moves, _)| [1, n as usize].contains(&moves.len()))
                    .map(|(moves, to)| (gaps_of(&to, k), moves[moves.len() - 1].machine))
                    .map(|(to, mover)| (to, u32::from(mover + 1 == n as usize)))
                    .filter(|(to, _)| is_inside(to))
                    .collect();
                let mut found = BTreeSet::new();
                let mut keep = |step: RankedStep| {
                    found.insert((window.gaps(step.to.unwrap()), step.fall));
                };
                window.steps(from, &mut keep).unwrap();
                assert_eq!(found, expected, "{name} {n} {l} {k} {demon} {gaps:?}");
                assert!(
                    found.iter().all(|(to, fall)| *fall > 0 || potential(to) < potential(&gaps))
                );
                compared += found.len();
                inside.insert(gaps);
            }
            assert!(inside.into_iter().eq((0..window.size).map(|index| window.gaps(index))));
        }
        compared
    }

    #[test]
    fn a_window_has_the_states_and_steps_of_the_rules() {
        let mut compared = 0;
        for (name, n, l) in ["alg2", "alg3"].into_iter().flat_map(|name| {
            [(2, 2), (3, 1), (3, 4), (4, 2), (4, 3), (5, 1)].map(|(n, l)| (name, n, l))
        }) {
            for k in l + 1..l + 8 {
                compared += compare(name, (n, l, k), Demon::Central);
                compared += compare(name, (n, l, k), Demon::Distributed);
            }
        }
        assert!(compared > 5000, "{compared}");
    }

    #[test]
    fn a_thin_window_of_a_huge_box_is_numbered_exactly() {
        let (ring, budget) = (ReportRing::new(60, 2, 1, false).unwrap(), Budget::default());
        let frames = ring.frames_from(3).unwrap();
        let window = Window::new(ring, frames[frames.len() - 3], &budget).unwrap();
        assert_eq!(window.size, 1 + 59 + 59 * 60 / 2);
        assert!((0..window.size).all(|index| window.index(&window.gaps(index)) == Some(index)));
        let mut steps = 0;
        (0..window.size).for_each(|from| window.steps(from, &mut |_| steps += 1).unwrap());
        assert!(steps > 0);
        assert!(matches!(Window::new(ring, frames[900], &budget), Err(Limit::Size(_))));
    }
}
