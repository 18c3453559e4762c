//! What the manual says of a [`File`], by following its runs on the integers. It shares nothing with the product.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use selfstab_state::{Demon, Fairness, Notion, Stabilization, Violation};

use super::files::{File, Term};

/// The movers of a step, and the state or the node that it leads to.
type Step<T> = (Vec<usize>, T);

/// Something has no value in a state that runs reach.
#[derive(Debug)]
pub struct Mistake;

impl File {
    /// Whether `term` holds for every machine.
    fn holds(&self, term: &Option<Term>, state: &[i64]) -> Result<bool, Mistake> {
        for (term, machine) in term.iter().cartesian_product(0..self.machines) {
            if term.eval(machine, state).ok_or(Mistake)? == 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn steps(&self, demon: Demon, state: &[i64]) -> Result<Vec<Step<Vec<i64>>>, Mistake> {
        let mut values = vec![Vec::new(); self.machines];
        for (machine, values) in values.iter_mut().enumerate() {
            for (guard, value) in &self.rules[machine.min(1)] {
                if guard.eval(machine, state).ok_or(Mistake)? != 0 {
                    let [low, high] = self.domain;
                    let fits = |&value: &i64| {
                        low.is_none_or(|low| low <= value) && high.is_none_or(|high| value <= high)
                    };
                    values.push(value.eval(machine, state).filter(fits).ok_or(Mistake)?);
                }
            }
        }
        let (privileged, mut steps) =
            (values.iter().positions(|own| !own.is_empty()).collect_vec(), Vec::new());
        // On a ring of two or three, any two machines are neighbours.
        let is_allowed = |movers: &Vec<usize>| match demon {
            Demon::Distributed => true,
            Demon::Synchronous => *movers == privileged,
            _ => movers.len() == 1,
        };
        for movers in privileged.iter().copied().powerset().skip(1).filter(is_allowed) {
            for chosen in movers.iter().map(|&mover| &values[mover]).multi_cartesian_product() {
                let mut next = state.to_vec();
                movers.iter().zip(chosen).for_each(|(&mover, &value)| next[mover] = value);
                steps.push((movers.clone(), next));
            }
        }
        Ok(steps)
    }

    fn meets_legal(&self, state: &[i64]) -> Result<bool, Mistake> {
        Ok(self.holds(&self.legal, state)?
            && (self.legal.is_some() || self.steps(Demon::Central, state)?.is_empty()))
    }

    /// The states with values of its `from`.
    pub fn starts(&self) -> Vec<Vec<i64>> {
        vec![self.starts[0]..=self.starts[1]; self.machines]
            .into_iter()
            .multi_cartesian_product()
            .collect()
    }

    /// The states that differ from a legal one in at most one machine. The domain has to be bounded.
    pub fn after_a_fault(&self) -> Vec<Vec<i64>> {
        let values = self.domain[0].unwrap()..=self.domain[1].unwrap();
        let all = vec![values; self.machines].into_iter().multi_cartesian_product().collect_vec();
        let legal =
            all.iter().filter(|state| self.meets_legal(state).unwrap_or(false)).collect_vec();
        let is_near = |state: &Vec<i64>| {
            legal
                .iter()
                .any(|own| own.iter().zip(state).filter(|(one, other)| one != other).count() <= 1)
        };
        all.iter().filter(|state| is_near(state)).cloned().collect()
    }
}

/// The states that runs reach, as far as they were followed.
pub struct Reached<'a> {
    file: &'a File,
    pub states: IndexSet<Vec<i64>>,
    starts: usize,
    /// Those of each node, unless one leads out of sight.
    steps: Vec<Option<Vec<Step<usize>>>>,
    legal: Vec<bool>,
}

impl<'a> Reached<'a> {
    /// Follows the runs from `starts` while every value is `in_sight`. Each state is first made `canonical`.
    pub fn new(
        file: &'a File,
        demon: Demon,
        starts: &[Vec<i64>],
        in_sight: std::ops::RangeInclusive<i64>,
        canonical: fn(&[i64]) -> Vec<i64>,
    ) -> Result<Self, Mistake> {
        let states: IndexSet<_> = starts.iter().map(|state| canonical(state)).collect();
        let mut found =
            Self { file, starts: states.len(), states, steps: Vec::new(), legal: Vec::new() };
        while let Some(state) = found.states.get_index(found.steps.len()).cloned() {
            let steps = file
                .steps(demon, &state)?
                .into_iter()
                .map(|(movers, next)| (movers, canonical(&next)))
                .collect_vec();
            let is_seen =
                steps.iter().flat_map(|(_, next)| next).all(|value| in_sight.contains(value));
            let steps =
                steps.into_iter().map(|(movers, next)| (movers, found.states.insert_full(next).0));
            let steps = is_seen.then(|| steps.collect());
            found.steps.push(steps);
            found.legal.push(file.meets_legal(&state)?);
        }
        if file.always {
            found.legal =
                found.can_reach(|node| !found.legal[node]).into_iter().map(|can| !can).collect();
        }
        for (state, _) in found.states.iter().zip(&found.legal).filter(|(_, is_legal)| **is_legal) {
            file.holds(&file.safe, state)?;
        }
        Ok(found)
    }

    pub fn is_complete(&self) -> bool {
        self.steps.iter().all(Option::is_some)
    }

    fn steps(&self, node: usize) -> &[Step<usize>] {
        self.steps[node].as_deref().unwrap_or_default()
    }

    fn can_reach(&self, goal: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut can = (0..self.steps.len()).map(goal).collect_vec();
        loop {
            let before = can.clone();
            (0..can.len())
                .rev()
                .for_each(|node| can[node] |= self.steps(node).iter().any(|step| can[step.1]));
            if can == before {
                return can;
            }
        }
    }

    /// Whether a cycle through legal or else illegal states is fair, and has no move of the `resting` machine.
    fn has_cycle(&self, legal: bool, resting: Option<usize>, fairness: Fairness) -> bool {
        let steps = |node: usize| {
            let steps = self
                .steps(node)
                .iter()
                .filter(move |(_, next)| self.legal[node] == legal && self.legal[*next] == legal);
            steps
                .filter(move |(movers, _)| resting.is_none_or(|machine| !movers.contains(&machine)))
        };
        let edges =
            (0..self.steps.len()).flat_map(|node| steps(node).map(move |step| (node, step.1)));
        kosaraju_scc(&DiGraphMap::<usize, ()>::from_edges(edges)).iter().any(|nodes| {
            let within = nodes
                .iter()
                .flat_map(|&node| steps(node))
                .filter(|step| nodes.contains(&step.1))
                .collect_vec();
            let is_served = |machine: usize| {
                within.iter().any(|step| step.0.contains(&machine))
                    || nodes
                        .iter()
                        .any(|&node| self.steps(node).iter().all(|step| !step.0.contains(&machine)))
            };
            !within.is_empty()
                && (fairness == Fairness::None || (0..self.file.machines).all(is_served))
        })
    }

    /// The first violation among these states. Unless they are complete, it means nothing under `legal always`.
    pub fn violation(
        &self,
        Notion { fairness, stabilization, .. }: Notion,
    ) -> Result<Option<Violation>, Mistake> {
        let (file, nodes) =
            (self.file, || (0..self.steps.len()).filter(|&node| self.steps[node].is_some()));
        let is_stuck =
            |legal| nodes().any(|node| self.legal[node] == legal && self.steps(node).is_empty());
        let leaves = |node| {
            self.steps(node).iter().any(|step| !self.legal[step.1] && self.steps[step.1].is_some())
        };
        let is_weak = stabilization == Stabilization::Weak;
        let is_trapped = || {
            self.can_reach(|node| self.legal[node] || self.steps[node].is_none()).contains(&false)
        };
        let invariant =
            nodes().map(|node| file.holds(&file.invariant, &self.states[node]).ok()).collect_vec();
        Ok(Some(match file.liveness {
            _ if !is_weak && self.has_cycle(false, None, fairness) => Violation::Cycle,
            _ if is_stuck(false) => Violation::Deadlock,
            _ if is_weak && is_trapped() => Violation::Trap,
            _ if nodes().any(|node| self.legal[node] && leaves(node)) => Violation::Closure,
            _ if nodes().any(|node| {
                self.legal[node] && !file.holds(&file.safe, &self.states[node]).unwrap()
            }) =>
            {
                Violation::Safety
            }
            _ if invariant.contains(&None) => return Err(Mistake),
            _ if invariant.contains(&Some(false)) => Violation::Invariant,
            "silent" if self.has_cycle(true, None, fairness) => Violation::Nontermination,
            "live every machine"
                if is_stuck(true)
                    || (0..file.machines)
                        .any(|machine| self.has_cycle(true, Some(machine), fairness)) =>
            {
                Violation::Starvation
            }
            _ => return Ok(None),
        }))
    }

    /// The most moves from a start to a legal state, if there is a bound.
    pub fn worst_moves(&self) -> Option<u64> {
        let mut most = vec![0; self.steps.len()];
        while !self.has_cycle(false, None, Fairness::None) {
            let before = most.clone();
            for node in (0..most.len()).rev().filter(|&node| !self.legal[node]) {
                most[node] = self
                    .steps(node)
                    .iter()
                    .map(|(movers, next)| movers.len() as u64 + most[*next])
                    .max()?;
            }
            if most == before {
                return most[..self.starts].iter().copied().max();
            }
        }
        None
    }
}
