//! Short fair cycles.
//!
//! A run that stays in a component can take all of its steps infinitely often. So the component
//! has a weakly fair cycle exactly when everybody privileged in *all* of its states moves in it.
//! It has a strongly fair one if everybody privileged in *some* state does; and otherwise only by
//! avoiding the states where such an idle mover is privileged, so the rest is split again.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Limit};
use selfstab_state::Fairness;

use super::{Graph, Pace, Run};

/// Once one cycle is known, shorter ones are sought until this many edges have been looked at.
const EFFORT: u64 = 1 << 18;

impl<S: Clone> Graph<S> {
    /// A cycle that `fairness` allows, through states that are `inside` and steps whose movers are
    /// `allowed`, if there is any. It is short, and a shortest one on a small graph without
    /// fairness. Fairness counts every privilege, also one whose step is not allowed.
    pub fn find_cycle(
        &self,
        inside: impl FnMut(&S) -> bool,
        allowed: impl Fn(&[usize]) -> bool,
        fairness: Fairness,
        budget: &Budget,
    ) -> Result<Option<Run<S>>, Limit> {
        let _memory = budget.reserve(self.scratch_bytes())?;
        let allowed: Vec<bool> = self.sets.iter().map(|movers| allowed(movers)).collect();
        let cycles = FairCycles { graph: self, allowed, fairness, budget };
        let components = cycles.fair_components(self.select(inside, budget)?)?;

        let mut pace = Pace::new(budget);
        let mut best: Option<(usize, Vec<usize>)> = None;
        let roots = components.iter().flat_map(|nodes| nodes.iter().map(move |&it| (nodes, it)));
        for (component, root) in roots {
            let cycle = cycles.cycle_through(component, root, &mut pace)?;
            if best.as_ref().is_none_or(|(_, best)| cycle.len() < best.len()) {
                best = Some((root, cycle));
            }
            if pace.done > EFFORT {
                break;
            }
        }
        Ok(best.map(|(root, edges)| self.run(root, &edges)))
    }
}

struct FairCycles<'a, S> {
    graph: &'a Graph<S>,
    /// For each set of movers, whether its steps may be taken.
    allowed: Vec<bool>,
    fairness: Fairness,
    budget: &'a Budget,
}

impl<S: Clone> FairCycles<'_, S> {
    fn is_usable(&self, edge: usize) -> bool {
        self.allowed[self.graph.edges[edge].movers as usize]
    }

    /// Disjoint, strongly connected sets of `nodes` that between them hold every fair cycle, and
    /// each of which has one through all of its nodes. They are in the order of their first nodes.
    fn fair_components(&self, nodes: Vec<usize>) -> Result<Vec<Vec<usize>>, Limit> {
        let graph = self.graph;
        let (mut fair, mut pending, mut pace) = (Vec::new(), vec![nodes], Pace::new(self.budget));
        while let Some(nodes) = pending.pop() {
            for mut component in
                graph.components(&nodes, |edge| self.is_usable(edge), self.budget)?
            {
                let mut debts = Debts::new(self.fairness, graph.privileged(component[0]));
                let mut has_step = false;
                for edge in component.iter().flat_map(|&node| graph.edges_of(node)) {
                    pace.tick()?;
                    let target = graph.target(edge);
                    if self.is_usable(edge) && component.binary_search(&target).is_ok() {
                        debts.step(graph.movers(edge), graph.privileged(target));
                        has_step = true;
                    }
                }
                if has_step && debts.owed.is_empty() {
                    fair.push(component);
                } else if has_step && self.fairness == Fairness::Strong {
                    component.retain(|&node| !debts.owes_any(graph.privileged(node)));
                    pending.push(component);
                }
            }
        }
        fair.sort_unstable_by_key(|component| component[0]);
        Ok(fair)
    }

    /// A fair cycle from `root`: always on to the nearest step that pays a debt, then home.
    fn cycle_through(
        &self,
        component: &[usize],
        root: usize,
        pace: &mut Pace<'_>,
    ) -> Result<Vec<usize>, Limit> {
        let graph = self.graph;
        let mut debts = Debts::new(self.fairness, graph.privileged(root));
        let (mut cycle, mut node) = (Vec::new(), root);
        while cycle.is_empty() || node != root || !debts.owed.is_empty() {
            let wanted = |edge: usize| match debts.owed.is_empty() {
                true => graph.target(edge) == root,
                false => debts.is_paid_by(graph.movers(edge), graph.privileged(graph.target(edge))),
            };
            let path = graph.path_within(component, |it| self.is_usable(it), node, wanted, pace)?;
            for edge in path.expect("a fair component is connected, and pays all of its debts") {
                node = graph.target(edge);
                debts.step(graph.movers(edge), graph.privileged(node));
                cycle.push(edge);
            }
        }
        Ok(cycle)
    }
}

/// The movers that fairness would wrong if the steps seen so far were repeated for ever.
struct Debts {
    fairness: Fairness,
    owed: BTreeSet<usize>,
    moved: BTreeSet<usize>,
}

impl Debts {
    fn new(fairness: Fairness, privileged: &[usize]) -> Self {
        let owed = privileged.iter().copied().filter(|_| fairness != Fairness::None).collect();
        Self { fairness, owed, moved: BTreeSet::new() }
    }

    fn owes_any(&self, movers: &[usize]) -> bool {
        movers.iter().any(|mover| self.owed.contains(mover))
    }

    /// Whether a step of `movers`, after which these are `privileged`, ends a debt.
    fn is_paid_by(&self, movers: &[usize], privileged: &[usize]) -> bool {
        self.owes_any(movers)
            || self.fairness == Fairness::Weak
                && self.owed.iter().any(|it| !privileged.contains(it))
    }

    fn step(&mut self, movers: &[usize], privileged: &[usize]) {
        if self.fairness == Fairness::Strong {
            self.moved.extend(movers);
            self.owed.extend(privileged);
            self.owed.retain(|it| !self.moved.contains(it));
        } else {
            self.owed.retain(|it| privileged.contains(it) && !movers.contains(it));
        }
    }
}
