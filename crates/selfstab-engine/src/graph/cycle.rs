//! Short fair cycles.
//!
//! A run that stays in a component can take all of its steps infinitely often. So the component
//! has a weakly fair cycle exactly when everybody privileged in *all* of its states moves in it.
//! It has a strongly fair one if everybody privileged in *some* state does; and otherwise only by
//! avoiding the states where such an idle mover is privileged, so the rest is split again.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Budget, FastSet, Limit, Work};
use selfstab_state::Fairness;

use super::digraph::Places;
use super::{Crew, Graph, Labelled, Run};
use crate::Thresholds;

/// Once one cycle is known, shorter ones are sought until this many edges have been looked at.
const EFFORT: u64 = 1 << 18;

/// The fairness that is owed to each mover. Any but the weak one and none is strong.
type OwedTo<'a> = &'a (dyn Fn(usize) -> Fairness + Sync);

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
        let nodes = self.select(inside, budget)?.into_iter().positions(|is| is).collect();
        let found = self.steps.fair_cycle(
            nodes,
            &allowed,
            &|_| true,
            &|_| fairness,
            &Crew::new(budget, Thresholds::USUAL),
        )?;
        Ok(found.map(|edges| self.run(self.steps.graph.source(edges[0]), &edges)))
    }
}

impl Labelled {
    /// The edges of such a cycle among the rising `nodes`, which begins at one that `is_root`.
    /// Each mover is owed its own `fairness`.
    pub fn fair_cycle(
        &self,
        nodes: Vec<usize>,
        allowed: &dyn Fn(&[usize]) -> bool,
        is_root: &dyn Fn(usize) -> bool,
        fairness: OwedTo<'_>,
        crew: &Crew,
    ) -> Result<Option<Vec<usize>>, Limit> {
        let allowed = self.sets.iter().map(|movers| allowed(movers)).collect();
        let cycles = FairCycles { steps: self, allowed, fairness, crew };
        let (mut best, mut seen) = (None::<Vec<usize>>, 0);
        for component in cycles.fair_components(nodes)? {
            let places = Places::new(&component, self.graph.len());
            for &root in component.iter().filter(|&&node| is_root(node)) {
                let cycle = cycles.cycle_through(&places, root, &mut seen)?;
                best = best.filter(|best| best.len() <= cycle.len()).or(Some(cycle));
                if seen > EFFORT {
                    return Ok(best);
                }
            }
        }
        Ok(best)
    }
}

struct FairCycles<'a> {
    steps: &'a Labelled,
    /// For each set of movers, whether its steps may be taken.
    allowed: Vec<bool>,
    fairness: OwedTo<'a>,
    crew: &'a Crew,
}

impl FairCycles<'_> {
    fn is_usable(&self, edge: usize) -> bool {
        self.allowed[self.steps.movers[edge] as usize]
    }

    /// Disjoint, strongly connected sets of `nodes` that between them hold every fair cycle, and
    /// each of which has one through all of its nodes. They are in the order of their first nodes.
    fn fair_components(&self, nodes: Vec<usize>) -> Result<Vec<Vec<usize>>, Limit> {
        let (Labelled { graph, .. }, mut fair, mut pending) = (self.steps, Vec::new(), vec![nodes]);
        while let Some(nodes) = pending.pop() {
            let components = graph.components(&nodes, |edge| self.is_usable(edge), self.crew)?;
            let debts = self.crew.parts(0..components.len(), |part| {
                self.crew.budget.poll()?;
                components[part]
                    .iter()
                    .map(|component| self.debts(component))
                    .collect::<Result<Vec<_>, Limit>>()
            })?;
            for (mut component, debts) in components.into_iter().zip(debts.into_iter().flatten()) {
                match debts {
                    Some(debts) if debts.owed.is_empty() => fair.push(component),
                    Some(debts) if debts.owed.iter().all(|&mover| !debts.is_weak(mover)) => {
                        component.retain(|&node| !debts.owes_any(self.steps.privileged(node)));
                        pending.extend((!component.is_empty()).then_some(component));
                    }
                    _ => {}
                }
            }
        }
        fair.sort_unstable_by_key(|component| component[0]);
        Ok(fair)
    }

    /// Those of a run that takes all steps within `component`, unless there are none.
    fn debts(&self, component: &[usize]) -> Result<Option<Debts<'_>>, Limit> {
        let (Labelled { graph, movers, privileged, sets }, places) =
            (self.steps, Places::new(component, self.steps.graph.len()));
        let labels = self.crew.parts(0..component.len(), |part| {
            let edges = component[part].iter().flat_map(|&node| graph.edges_of(node));
            self.crew.budget.count(edges.clone().count() as u64 * Work::EDGE);
            let edges = edges
                .filter(|&edge| self.is_usable(edge) && places.of(graph.target(edge)).is_some());
            Ok::<_, Limit>(FastSet::from_iter(
                edges.map(|edge| (movers[edge], privileged[graph.target(edge)])),
            ))
        })?;
        let mut debts = None;
        for (movers, privileged) in FastSet::from_iter(labels.into_iter().flatten()) {
            let debts = debts.get_or_insert_with(|| {
                Debts::new(self.fairness, self.steps.privileged(component[0]))
            });
            debts.step(&sets[movers as usize], &sets[privileged as usize]);
        }
        Ok(debts)
    }

    /// A fair cycle from `root`: always on to the nearest step that pays a debt, then home.
    fn cycle_through(
        &self,
        component: &Places<'_>,
        root: usize,
        seen: &mut u64,
    ) -> Result<Vec<usize>, Limit> {
        let (steps, graph) = (self.steps, &self.steps.graph);
        let mut debts = Debts::new(self.fairness, steps.privileged(root));
        let (mut cycle, mut node) = (Vec::new(), root);
        while cycle.is_empty() || node != root || !debts.owed.is_empty() {
            let wanted = |edge: usize| match debts.owed.is_empty() {
                true => graph.target(edge) == root,
                false => debts.is_paid_by(steps.movers(edge), steps.privileged(graph.target(edge))),
            };
            let usable = |edge| self.is_usable(edge) && component.of(graph.target(edge)).is_some();
            let path = graph.path([node].into_iter(), usable, wanted, seen, &self.crew.budget)?;
            for edge in path.expect("a fair component is connected, and pays all of its debts") {
                node = graph.target(edge);
                debts.step(steps.movers(edge), steps.privileged(node));
                cycle.push(edge);
            }
        }
        Ok(cycle)
    }
}

/// The movers that fairness would wrong if the steps seen so far were repeated for ever.
struct Debts<'a> {
    fairness: OwedTo<'a>,
    owed: BTreeSet<usize>,
    moved: BTreeSet<usize>,
}

impl<'a> Debts<'a> {
    fn new(fairness: OwedTo<'a>, privileged: &[usize]) -> Self {
        let owed = privileged.iter().copied().filter(|&mover| fairness(mover) != Fairness::None);
        Self { fairness, owed: owed.collect(), moved: BTreeSet::new() }
    }

    fn is_weak(&self, mover: usize) -> bool {
        (self.fairness)(mover) == Fairness::Weak
    }

    fn owes_any(&self, movers: &[usize]) -> bool {
        movers.iter().any(|mover| self.owed.contains(mover))
    }

    /// Whether a step of `movers`, after which these are `privileged`, ends a debt.
    fn is_paid_by(&self, movers: &[usize], privileged: &[usize]) -> bool {
        self.owes_any(movers)
            || self.owed.iter().any(|mover| self.is_weak(*mover) && !privileged.contains(mover))
    }

    fn step(&mut self, movers: &[usize], privileged: &[usize]) {
        let Self { fairness, owed, moved } = self;
        let is_strong =
            |mover: &&usize| !matches!(fairness(**mover), Fairness::None | Fairness::Weak);
        moved.extend(movers.iter().filter(is_strong));
        owed.extend(privileged.iter().filter(is_strong));
        owed.retain(|mover| match is_strong(&mover) {
            true => !moved.contains(mover),
            false => privileged.contains(mover) && !movers.contains(mover),
        });
    }
}
