//! The search for a pattern in which every probe reaches a given range.
//!
//! It adds one stretch at a time to every *branch*. A branch's *credit* is its gain, less the range
//! for each stretch, plus the change in potential. Every pattern has a place to start from which
//! its credit never falls below 0, so branches in debt are dropped, as are those in which a probe
//! falls short.
//!
//! Invariant: if some pattern reaches the range, every layer has a branch that follows it. So an
//! empty layer proves that there is none.

use rayon::prelude::*;
use selfstab_base::{Budget, FastMap, Limit, Reservation};

use super::steps::{ProbeStep, WeighedStretches};
use super::tree::{Tree, View, members};
use super::weights::UNIT;

/// The needs of all but this many of the youngest probes are forgotten.
const AGES: usize = 24;
/// Views that one thread extends at a time.
const BATCH: usize = 64;

/// The last stretch of a branch, and the number of the rest in the layer before.
#[derive(Clone, Copy)]
struct Link {
    stretch: u32,
    parent: u32,
}

#[derive(Clone, Copy)]
struct Branch {
    view: View,
    /// Without the value of the view's leaf.
    credit: i32,
    /// From the youngest probe on, how far each has yet to travel.
    needs: [u16; AGES],
    link: Link,
}

impl Branch {
    /// Whether it can go wherever `other`, which has the same view, can.
    #[inline]
    fn covers(&self, other: &Self) -> bool {
        let needs = self.needs.iter().zip(&other.needs);
        self.credit >= other.credit && needs.fold(true, |all, (own, other)| all & (own <= other))
    }
}

pub(super) struct PatternSearch<'a> {
    steps: &'a WeighedStretches,
    tree: &'a Tree,
    range: u16,
    /// The branches of the greatest length, by view.
    layer: Vec<Branch>,
    /// The links of the earlier layers.
    history: Vec<Vec<Link>>,
    memory: Reservation,
}

impl<'a> PatternSearch<'a> {
    /// The branches without a stretch: one for each leaf.
    pub fn new(
        steps: &'a WeighedStretches,
        tree: &'a Tree,
        range: u16,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let memory = budget.reserve((tree.len() * size_of::<Branch>()) as u64)?;
        let needs = std::array::from_fn(|age| if age == 0 { range } else { 0 });
        let link = Link { stretch: 0, parent: 0 };
        let start = |leaf| Branch { view: tree.view(leaf), credit: -tree.value(leaf), needs, link };
        let mut layer: Vec<Branch> = tree.leaves().map(start).collect();
        layer.sort_by_key(|branch| branch.view);
        Ok(Self { steps, tree, range, layer, history: Vec::new(), memory })
    }

    /// How many branches are left.
    pub fn branches(&self) -> usize {
        self.layer.len()
    }

    /// How many branches there have been, in all layers.
    pub fn visited(&self) -> usize {
        self.layer.len() + self.history.iter().map(Vec::len).sum::<usize>()
    }

    /// The numbers of the stretches of a branch.
    pub fn stretches_of(&self, branch: usize) -> Vec<usize> {
        let (mut stretches, mut link) = (Vec::new(), self.layer[branch].link);
        for links in self.history.iter().rev() {
            stretches.push(link.stretch as usize);
            link = links[link.parent as usize];
        }
        stretches.reverse();
        stretches
    }

    /// Adds a stretch to every branch in every way, and drops the covered ones. If that makes more
    /// than `most` branches, it changes nothing and returns false.
    pub fn deepen(&mut self, most: usize, budget: &Budget) -> Result<bool, Limit> {
        let mut next: FastMap<View, Vec<Branch>> = FastMap::default();
        let (mut count, mut done) = (0, 0);
        let held = self.layer.len() * size_of::<Branch>() + self.visited() * size_of::<Link>();
        let views: Vec<&[Branch]> = self.layer.chunk_by(|a, b| a.view == b.view).collect();
        for block in views.chunks(BATCH * 4 * budget.threads()) {
            budget.progress("following probes", done as u64, Some(self.layer.len() as u64))?;
            let numbered = block.iter().map(|&alike| {
                done += alike.len();
                (done - alike.len(), alike)
            });
            let numbered: Vec<(usize, &[Branch])> = numbered.collect();
            let batches = numbered.par_chunks(BATCH).map(|batch| self.extended(batch));
            let extended: Vec<Vec<Branch>> = budget.install(|| Ok(batches.collect()))?;
            for branch in extended.iter().flatten() {
                let kept = next.entry(branch.view).or_insert_with(|| Vec::with_capacity(1));
                if !kept.iter().any(|it| it.covers(branch)) {
                    count -= kept.len();
                    kept.retain(|it| !branch.covers(it));
                    kept.push(*branch);
                    count += kept.len();
                }
            }
            if count > most {
                return Ok(false);
            }
            if count > u32::MAX as usize {
                return Err(Limit::Size("the search for a pattern outgrew 2³² branches"));
            }
            // A branch is in the map and then in the layer, and the map takes as much again.
            self.memory.resize((held + 3 * count * size_of::<Branch>()) as u64)?;
        }
        let mut by_view: Vec<(View, Vec<Branch>)> = next.into_iter().collect();
        by_view.sort_unstable_by_key(|&(view, _)| view);
        self.history.push(self.layer.iter().map(|branch| branch.link).collect());
        self.layer = Vec::with_capacity(count);
        self.layer.extend(by_view.into_iter().flat_map(|(_, branches)| branches));
        Ok(true)
    }

    /// All that grows from these branches. Those of one view come with the number of the first.
    fn extended(&self, batch: &[(usize, &[Branch])]) -> Vec<Branch> {
        let mut extended = Vec::new();
        for &(first, alike) in batch {
            let richest = alike.iter().map(|branch| branch.credit).fold(i32::MIN, i32::max);
            let wanted = UNIT * i32::from(self.range) - richest;
            self.steps.each(self.tree, alike[0].view, wanted, |step| {
                for (parent, branch) in (first as u32..).zip(alike) {
                    let credit = branch.credit + step.gain - UNIT * i32::from(self.range);
                    if credit + self.tree.value(step.node) >= 0
                        && let Some(needs) = self.needs_after(branch, &step)
                    {
                        let link = Link { stretch: step.stretch(), parent };
                        let grown = Branch { view: step.view, credit, needs, link };
                        self.split(grown, step.node, &mut extended);
                    }
                }
                wanted
            });
        }
        extended
    }

    /// The needs after a step, unless some probe can no longer meet its own.
    fn needs_after(&self, branch: &Branch, step: &ProbeStep) -> Option<[u16; AGES]> {
        let mut needs = [0; AGES];
        needs[0] = self.range;
        let ages = (0..branch.view.taken.count_ones() as usize).rev();
        for (age, slot) in ages.zip(members(branch.view.taken)).filter(|&(age, _)| age < AGES) {
            let fate = step.fate(slot);
            let need = branch.needs[age].saturating_sub(fate.travel(step.width()) as u16);
            if i32::from(need) > self.steps.farthest[fate.exit()] {
                return None;
            }
            if let Some(older) = needs.get_mut(age + 1) {
                *older = need;
            }
        }
        Some(needs)
    }

    /// Adds a branch for each leaf at or below `node` at which `branch` has credit.
    fn split(&self, branch: Branch, node: usize, extended: &mut Vec<Branch>) {
        if branch.credit + self.tree.value(node) < 0 {
            return;
        }
        let Some(children) = self.tree.children(node) else { return extended.push(branch) };
        for child in children {
            self.split(Branch { view: self.tree.view(child), ..branch }, child, extended);
        }
    }
}
