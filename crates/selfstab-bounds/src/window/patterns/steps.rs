//! The steps from a view: what each listed stretch gains there, and where it leads.
//!
//! Few of the thousands of stretches are any good from one view. So they are kept in nested
//! *bundles* that agree on the high slots, and a bundle is passed over where the best that its
//! members could do is too little.
//!
//! Invariant: for every stretch and every set that fits the view, [`Steps::each`] reports a step
//! that leads to a view of the next set with no less gain, unless that is too little.

use std::ops::Range;

use selfstab_base::{Budget, Limit, Reservation};

use super::stretch::{Fate, Line, Part};
use super::tree::{Slots, Tree, View, members};
use super::weights::{UNIT, excess};

/// Stops are charged for being closer than this many hundredths of the widest stretch. The best
/// patterns have theirs three quarters of it apart.
const CROWDED: usize = 68;

/// The best that one slot has in any stretch of a bundle.
#[derive(Clone, Copy)]
struct Best {
    fate: Fate,
    excess: i32,
    /// The sum of the positive excesses of this slot and all below.
    up_to_here: i32,
}

/// Consecutive listed stretches of one width.
struct Bundle {
    /// The number of the first.
    stretch: u32,
    width: i32,
    /// They agree on every slot above this one.
    differing: usize,
    by_slot: Box<[Best]>,
    /// The bundles that agree on the slot `differing` too.
    parts: Box<[Bundle]>,
}

/// One or more stretches that do the same to every probe of a view.
pub(super) struct ProbeStep<'a> {
    bundle: &'a Bundle,
    /// The gain, plus the change in the sum of the weights.
    pub gain: i32,
    pub view: View,
    /// The deepest node that the view determines.
    pub node: usize,
}

impl ProbeStep<'_> {
    /// The number of one of its stretches.
    pub fn stretch(&self) -> u32 {
        self.bundle.stretch
    }

    pub fn width(&self) -> i32 {
        self.bundle.width
    }

    /// The fate of a probe of the view.
    pub fn fate(&self, slot: usize) -> Fate {
        self.bundle.by_slot[slot].fate
    }
}

/// The listed stretches, weighed.
pub(super) struct WeighedStretches {
    pub weights: Vec<i32>,
    /// By distance, in units. Any greater distance is free.
    pub charges: Vec<i32>,
    /// By slot, the most that a probe can still travel.
    pub farthest: Vec<i32>,
    by_width: Vec<Bundle>,
    _memory: Reservation,
}

/// A step of which the probes in the high slots are settled.
#[derive(Clone, Copy)]
struct Partial {
    /// The probes of the view that are not.
    waiting: Slots,
    gain: i32,
    /// Where the settled ones leave.
    exits: Slots,
    node: usize,
    /// The slot that `node` asks for.
    asked: usize,
}

impl WeighedStretches {
    pub fn new(
        line: Line,
        stretches: &[Part],
        weights: Vec<i32>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let bytes_each = size_of::<Bundle>() + weights.len() * size_of::<Best>();
        let memory = budget.reserve((2 * stretches.len() * bytes_each) as u64)?;
        let mut farthest = vec![0];
        for slot in 1..=line.first_slot() {
            let by = |it: &Part| it.fates[slot].travel(it.width) + farthest[it.fates[slot].exit()];
            farthest.push(stretches.iter().map(by).fold(0, i32::max));
        }
        let crowded = (CROWDED * line.widest() / 100) as i32;
        let charges = (1..=crowded).rev().map(|short_by| UNIT * short_by).collect();
        let widths = runs(stretches, 0..stretches.len(), |it| it.width);
        let by_width = widths.map(|run| Bundle::new(stretches, run, &weights)).collect();
        Ok(Self { weights, charges, farthest, by_width, _memory: memory })
    }

    /// Reports each step from `view` whose gain, plus the value of its node, is at least `wanted`.
    /// The report returns what is wanted from then on.
    pub fn each(&self, tree: &Tree, view: View, wanted: i32, report: impl FnMut(ProbeStep) -> i32) {
        let first = self.weights.len() - 1;
        let mut walk = Walk { steps: self, tree, view, wanted, report };
        for bundle in self.by_width.iter().rev() {
            let gain = self.weights[first] + self.charge(bundle.width);
            let (waiting, exits) = (view.taken, 1 << first);
            walk.visit(bundle, Partial { waiting, gain, exits, node: 0, asked: first - 1 });
        }
    }

    #[inline]
    fn charge(&self, distance: i32) -> i32 {
        self.charges.get(distance as usize).copied().unwrap_or(0)
    }

    /// What these probes are charged for stopping close to the next younger one.
    fn crowding(&self, bundle: &Bundle, taken: Slots) -> i32 {
        let fates = || members(taken).map(|slot| bundle.by_slot[slot].fate);
        let end = |fate: Fate| fate.travel(bundle.width) + self.farthest[fate.exit()];
        let stopping = fates().take_while(|fate| fate.exit() == 0);
        stopping.zip(fates().skip(1)).map(|(own, next)| self.charge(end(next) - end(own))).sum()
    }
}

/// One call of [`Steps::each`].
struct Walk<'a, F> {
    steps: &'a WeighedStretches,
    tree: &'a Tree,
    view: View,
    wanted: i32,
    report: F,
}

impl<F: FnMut(ProbeStep) -> i32> Walk<'_, F> {
    fn visit(&mut self, bundle: &Bundle, mut so_far: Partial) {
        let (best, unknown) = (&*bundle.by_slot, usize::from(self.view.unknown));
        let unsettled = Slots::MAX >> (Slots::BITS as usize - 1 - bundle.differing);
        for slot in members(so_far.waiting & !unsettled) {
            so_far.gain += best[slot].excess;
            so_far.exits |= 1 << best[slot].fate.exit();
        }
        so_far.waiting &= unsettled;

        // The rest gain at most the best of each probe, and at most the best sum of one stretch.
        let (mut one_by_one, mut highest) = (best[unknown].up_to_here, unknown);
        for slot in members(so_far.waiting) {
            (one_by_one, highest) = (one_by_one + best[slot].excess, slot);
        }
        let gain = so_far.gain + one_by_one.min(best[highest].up_to_here);
        let unknown_after = best[highest].fate.exit();
        loop {
            if gain + self.tree.value(so_far.node) < self.wanted {
                return;
            }
            let Some([first, _]) = self.tree.children(so_far.node) else { break };
            if so_far.asked <= unknown_after {
                break;
            }
            so_far.node = first + (so_far.exits >> so_far.asked & 1) as usize;
            so_far.asked -= 1;
        }
        if so_far.waiting != 0 {
            return bundle.parts.iter().rev().for_each(|part| self.visit(part, so_far));
        }
        let gain = gain - self.steps.crowding(bundle, self.view.taken);
        if gain + self.tree.value(so_far.node) >= self.wanted {
            // The probes that stop have set bit 0, which is no slot.
            let view = View { taken: so_far.exits & !1, unknown: unknown_after as u8 };
            self.wanted = (self.report)(ProbeStep { bundle, gain, view, node: so_far.node });
        }
    }
}

impl Bundle {
    /// The bundle of these stretches, which are in the order of the list.
    fn new(stretches: &[Part], run: Range<usize>, weights: &[i32]) -> Self {
        let (first, last) = (&stretches[run.start], &stretches[run.end - 1]);
        let differing = (0..weights.len()).rfind(|&slot| first.fates[slot] != last.fates[slot]);
        let mut up_to_here = 0;
        let alone = |slot| {
            let excess = excess(first, slot, weights);
            up_to_here += excess.max(0);
            Best { fate: first.fates[slot], excess, up_to_here }
        };
        let mut by_slot: Box<[Best]> = (0..weights.len()).map(alone).collect();
        let split = |slot: usize| runs(stretches, run.clone(), move |it| it.fates[slot]);
        let parts = differing.into_iter().flat_map(split);
        let parts: Box<[Self]> = parts.map(|run| Self::new(stretches, run, weights)).collect();
        for part in &parts {
            for (best, own) in by_slot.iter_mut().zip(&part.by_slot) {
                best.fate = best.fate.max(own.fate);
                best.excess = best.excess.max(own.excess);
                best.up_to_here = best.up_to_here.max(own.up_to_here);
            }
        }
        let (stretch, differing) = (run.start as u32, differing.unwrap_or(0));
        Self { stretch, width: first.width, differing, by_slot, parts }
    }
}

/// Cuts a run of stretches wherever `key` changes.
fn runs<K: PartialEq>(
    stretches: &[Part],
    run: Range<usize>,
    key: impl Fn(&Part) -> K,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = run.start;
    stretches[run].chunk_by(move |one, next| key(one) == key(next)).map(move |alike| {
        end += alike.len();
        end - alike.len()..end
    })
}
