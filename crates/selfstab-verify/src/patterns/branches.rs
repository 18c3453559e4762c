//! Follows the branches of the search theorem until none is left.
//!
//! Invariant: if some pattern reaches the range, then a branch of each length follows it.

use itertools::Itertools;
use rayon::prelude::*;
use selfstab_base::{Budget, FastMap};

use super::UNIT;
use super::stretches::{Fate, Piece};
use super::tree::{Tree, View};
use crate::VerifyError;
use crate::error::ensure;

/// Views that are extended between two looks at the budget.
const CHUNK: usize = 512;
/// A branch's share of a layer, its needs included.
const BYTES_PER_BRANCH: usize = 200;

/// A branch, but for its view.
#[derive(Clone)]
struct Branch {
    credit: i64,
    /// How far each probe has yet to travel, from the youngest on. The rest need nothing.
    needs: Vec<u16>,
}

impl Branch {
    fn covers(&self, other: &Self) -> bool {
        let mut needs = self.needs.iter().enumerate();
        self.credit >= other.credit
            && needs.all(|(age, need)| need <= other.needs.get(age).unwrap_or(&0))
    }
}

/// Some stretches of one width, with the best that any of them has for each slot.
struct Group {
    width: u16,
    fates: Vec<Fate>,
    excesses: Vec<i64>,
    /// The sum of the positive excesses up to each slot.
    hopes: Vec<i64>,
    /// The highest slot to which they give different fates, or 0.
    differing: usize,
    /// The same stretches, by that fate.
    parts: Vec<Self>,
}

impl Group {
    fn new(stretches: &[&Piece], weights: &[i64]) -> Self {
        let slots = 0..weights.len();
        let differs = |&slot: &usize| !stretches.iter().map(|it| it.fates[slot]).all_equal();
        let differing = slots.clone().rfind(differs).unwrap_or(0);
        let mut group = Self {
            width: stretches[0].width,
            fates: stretches[0].fates.clone(),
            excesses: vec![i64::MIN; weights.len()],
            hopes: vec![0; weights.len()],
            differing,
            parts: Vec::new(),
        };
        for stretch in stretches {
            let mut hope = 0;
            for slot in slots.clone() {
                let excess = stretch.excess(slot, weights);
                hope += excess.max(0);
                group.fates[slot] = group.fates[slot].max(stretch.fates[slot]);
                group.excesses[slot] = group.excesses[slot].max(excess);
                group.hopes[slot] = group.hopes[slot].max(hope);
            }
        }
        if differing > 0 {
            group.parts = Self::by(stretches, |it| it.fates[differing], weights);
        }
        group
    }

    fn by<K: Ord>(stretches: &[&Piece], key: impl Fn(&Piece) -> K, weights: &[i64]) -> Vec<Self> {
        let sorted = stretches.iter().copied().sorted_by_key(|it| key(it)).collect_vec();
        sorted.chunk_by(|a, b| key(a) == key(b)).map(|alike| Self::new(alike, weights)).collect()
    }
}

pub(super) struct BranchWalk {
    by_width: Vec<Group>,
    weights: Vec<i64>,
    charges: Vec<i64>,
    tree: Tree,
    range: i64,
    /// By slot, the farthest that a probe can still travel.
    farthest: Vec<u16>,
}

impl BranchWalk {
    pub fn new(
        stretches: &[Piece],
        weights: Vec<i64>,
        charges: Vec<i64>,
        tree: Tree,
        range: i64,
    ) -> Self {
        let mut farthest = vec![0];
        for slot in 1..weights.len() {
            let by = |it: &Piece| it.fates[slot].travel(it.width) + farthest[it.fates[slot].exit()];
            farthest.push(stretches.iter().map(by).fold(0, u16::max));
        }
        let by_width = Group::by(&stretches.iter().collect_vec(), |it| it.width, &weights);
        Self { by_width, weights, charges, tree, range: range.clamp(0, u16::MAX.into()), farthest }
    }

    /// Confirms that the branches run out, after at most `promised` of them.
    pub fn run(&self, promised: usize, budget: &Budget) -> Result<(), VerifyError> {
        let start = Branch { credit: 0, needs: vec![self.range as u16] };
        let mut layer = Vec::new();
        self.tree
            .split(self.tree.blank(), 0, &mut |view, _| layer.push((view, vec![start.clone()])));
        let (mut memory, mut earlier, mut held) = (budget.reserve(0)?, 0, layer.len());
        while !layer.is_empty() {
            let (mut next, mut count) = (FastMap::<View, Vec<Branch>>::default(), 0);
            earlier += held;
            for views in layer.chunks(CHUNK) {
                budget.progress("following branches", earlier as u64, Some(promised as u64))?;
                let extended = views.par_iter().map(|(view, alike)| self.extended(*view, alike));
                let extended: Vec<_> = budget.install(|| Ok(extended.collect()))?;
                for (view, branch) in extended.into_iter().flatten() {
                    let kept = next.entry(view).or_insert_with(|| Vec::with_capacity(1));
                    if !kept.iter().any(|it| it.covers(&branch)) {
                        count -= kept.len();
                        kept.retain(|it| !branch.covers(it));
                        kept.push(branch);
                        count += kept.len();
                    }
                }
                ensure(earlier + count <= promised, || {
                    format!(
                        "the potential does not rule out a range of {}: the search outlasts \
                         the {promised} branches that are promised",
                        self.range
                    )
                })?;
                memory.resize(((held + count) * BYTES_PER_BRANCH) as u64)?;
            }
            (layer, held) = (next.into_iter().collect(), count);
        }
        Ok(())
    }

    /// All that one more stretch makes of the branches that have this view.
    fn extended(&self, view: View, branches: &[Branch]) -> Vec<(View, Branch)> {
        let due = UNIT * self.range + self.tree.best(view);
        let richest = branches.iter().map(|branch| branch.credit).fold(0, i64::max);
        let (mut extended, mut groups) = (Vec::new(), self.by_width.iter().collect_vec());
        while let Some(group) = groups.pop() {
            let (gain, next) = self.at_best(group, view);
            let hope = self.tree.best(next);
            if richest + gain + hope < due {
                continue;
            }
            if view.taken.trailing_zeros() as usize <= group.differing {
                groups.extend(&group.parts);
                continue;
            }
            let gain = gain - self.crowding(group, view);
            for branch in branches.iter().filter(|it| it.credit + gain + hope >= due) {
                let credit = branch.credit + gain - due;
                let Some(needs) = self.needs_after(group, view, &branch.needs) else { continue };
                self.tree.split(next, -credit, &mut |view, value| {
                    extended.push((view, Branch { credit: credit + value, needs: needs.clone() }));
                });
            }
        }
        extended
    }

    /// The most that a stretch of `group` gains from a set that fits `view`, with the change in
    /// the weights and before any crowding; and a view that the next set fits.
    fn at_best(&self, group: &Group, view: View) -> (i64, View) {
        let first_slot = self.weights.len() - 1;
        let mut gain = self.weights[first_slot] + self.charge(group.width);
        let (mut taken, mut unknown) = (1 << first_slot, view.unknown);
        let mut one_by_one = group.hopes[view.unknown];
        for slot in view.probes() {
            if slot > group.differing {
                gain += group.excesses[slot];
                taken |= 1 << group.fates[slot].exit() & !1;
            } else {
                one_by_one += group.excesses[slot];
                unknown = unknown.max(slot);
            }
        }
        let next = View { taken, unknown: group.fates[unknown].exit() };
        (gain + one_by_one.min(group.hopes[unknown]), next)
    }

    fn charge(&self, distance: u16) -> i64 {
        self.charges.get(usize::from(distance)).copied().unwrap_or(0)
    }

    /// What the probes of `view` that stop are charged for the distance to the next stop.
    fn crowding(&self, group: &Group, view: View) -> i64 {
        let end = |fate: Fate| fate.travel(group.width) + self.farthest[fate.exit()];
        let pairs = view.probes().map(|slot| group.fates[slot]).tuple_windows();
        let stopping = pairs.filter(|(_, older)| older.exit() == 0);
        stopping.map(|(younger, older)| self.charge(end(younger) - end(older))).sum()
    }

    /// The needs after a stretch of `group`, unless some probe can no longer meet its own.
    fn needs_after(&self, group: &Group, view: View, needs: &[u16]) -> Option<Vec<u16>> {
        let left = view.probes().zip(needs).map(|(slot, need)| {
            let fate = group.fates[slot];
            Some(need.saturating_sub(fate.travel(group.width)))
                .filter(|&it| it <= self.farthest[fate.exit()])
        });
        [Some(self.range as u16)].into_iter().chain(left).collect()
    }
}
