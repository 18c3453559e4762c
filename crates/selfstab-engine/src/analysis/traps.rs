//! Finds where a demon can keep a run for ever whatever the coins do: a fair *end component*.
//!
//! Each digit here also holds the demon's *choice* for its machine, so that a tuple is a state and a
//! choice, and its successors are the outcomes. A choice is *safe* if no outcome leaves the hull. The
//! hull is the greatest set in which every state has a safe choice, and can meet by safe choices each
//! [constraint](super::cycles) that it is owed. A demon that picks among those at random is fair with
//! probability 1.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;
use selfstab_base::{Error, FastMap, FastSet, Limit, mix};

use super::constraint::{Constraint, MAX_TRACE_VALUES};
use super::{Analysis, Lasso, broken_run};
use crate::space::{Combine, Sets, TupleRun};
use crate::step_kind::{Mark, Movers, StepKind};

/// How many outcomes are listed in search of a trap to show: at first, and at most.
const OUTCOMES: [usize; 2] = [1 << 10, 1 << 22];
const TOO_LARGE: Limit = Limit::Size("a trap exists, but it is too large to show");

/// How the demon keeps a run in a hull.
pub(super) struct Strategy<S: Sets> {
    /// From a state to any choice in it.
    choose: S::Relation,
    /// From a choice to its outcomes.
    take: S::Relation,
    safe: S::Set,
    /// For each constraint: the safe choices that meet it, then those that may lead to such, and so on.
    approaches: Vec<Vec<S::Set>>,
}

/// States, and for each outcome its choice and movers.
type Outcomes = DiGraph<Vec<u32>, (Vec<u32>, Vec<usize>)>;

impl<S: Sets> Analysis<'_, S> {
    /// The hull within `states`, and how the demon stays in it.
    pub(super) fn end_components(
        &mut self,
        kind: StepKind,
        mut states: S::Set,
        through: Option<S::Set>,
    ) -> Result<(S::Set, Strategy<S>), Limit> {
        let kind = StepKind { mark: Some(Mark::Choice), ..kind };
        let (take, choose) = (self.steps(kind)?, self.steps(StepKind::by(Movers::Choose))?);
        let (all, constraints) =
            (self.targets()?, self.constraints(kind, &states, through, |_| true)?);
        let (mut safe, mut dropped) = (
            self.sets.preimage(&take, &states, &states)?,
            self.sets.combine(Combine::Minus, &all, &states)?,
        );
        loop {
            let risky = self.sets.preimage(&take, &safe, &dropped)?;
            safe = self.sets.combine(Combine::Minus, &safe, &risky)?;
            let mut kept = self.sets.preimage(&choose, &states, &safe)?;
            let mut approaches = Vec::new();
            let mut owed = constraints.iter();
            while kept == states {
                let Some(constraint) = owed.next() else {
                    return Ok((states, Strategy { choose, take, safe, approaches }));
                };
                let (served, layers) =
                    self.approach(constraint, [&choose, &take], &states, &safe)?;
                kept = served;
                approaches.push(layers);
            }
            dropped = self.sets.combine(Combine::Minus, &states, &kept)?;
            safe = self.sets.combine(Combine::And, &safe, &kept)?;
            states = kept;
        }
    }

    /// The `states` that are not owed `constraint` or can meet it by `safe` choices, and those choices.
    fn approach(
        &mut self,
        constraint: &Constraint<S>,
        [choose, take]: [&S::Relation; 2],
        states: &S::Set,
        safe: &S::Set,
    ) -> Result<(S::Set, Vec<S::Set>), Limit> {
        let exempt = self.sets.combine(Combine::Minus, states, &constraint.owed)?;
        let mut closer = self.sets.preimage(&constraint.steps, safe, states)?;
        if let Some(from) = &constraint.from {
            closer = self.sets.combine(Combine::And, &closer, from)?;
        }
        let mut near = self.sets.preimage(choose, states, &closer)?;
        if constraint.is_weak {
            near = self.sets.combine(Combine::Or, &near, &exempt)?;
        }
        let mut layers = vec![closer];
        loop {
            let far = self.sets.combine(Combine::Minus, safe, &near)?;
            let closer = self.sets.preimage(take, &far, &near)?;
            if self.sets.first(&closer).is_none() {
                return Ok((self.sets.combine(Combine::Or, &near, &exempt)?, layers));
            }
            let joining = self.sets.preimage(choose, states, &closer)?;
            near = self.sets.combine(Combine::Or, &near, &joining)?;
            layers.push(closer);
        }
    }

    /// Extends `run`, which ends in the hull `states`, into a trap, and then by a cycle through all of
    /// it. Each tuple of the cycle holds the choice that is made there.
    pub(super) fn tour_trap(
        &self,
        strategy: &Strategy<S>,
        states: &S::Set,
        mut run: TupleRun,
    ) -> Result<Lasso, Error> {
        let mut most = OUTCOMES[0];
        let (graph, _memory) = loop {
            let memory =
                self.problem.budget.reserve((most * (8 * run.last().len() + 128)) as u64)?;
            if let Some(graph) = self.outcomes(strategy, states, run.last(), most)? {
                break (graph, memory);
            } else if most >= OUTCOMES[1] {
                return Err(TOO_LARGE.into());
            }
            // A run soon falls into a part that it cannot leave, and that may be far smaller.
            for _ in 0..most.isqrt() {
                let choice = self.choices(strategy, run.last()).pop().ok_or_else(broken_run)?;
                let mut some = self.some_outcomes(strategy, states, &choice, 64);
                let (movers, next) =
                    some.swap_remove(mix(run.movers.len() as u64) as usize % some.len());
                run.push(movers, next);
            }
            most *= 8;
        };
        // Components come in reverse topological order, so no outcome leaves the first.
        let trap = kosaraju_scc(&graph).into_iter().next().ok_or_else(broken_run)?;
        let (mut unseen, mut at) = (FastSet::from_iter(trap.iter().copied()), NodeIndex::new(0));
        if !unseen.contains(&at) {
            at = walk(&graph, at, &mut run, |edge| unseen.contains(&edge.target()))?;
        }
        let (first, cycle_from) = (at, Some(run.movers.len()));
        // Under a fairness the cycle moves each machine that can move. A duty to some rules needs a
        // particular choice, so with those it makes every choice of the strategy.
        let has_rules = self.problem.protocol.tells_actions_apart();
        let deeds = |(choice, movers): (&Vec<u32>, &Vec<usize>)| {
            let choice = if has_rules { choice.clone() } else { Vec::new() };
            Vec::from_iter(movers.iter().map(|&mover| (mover, choice.clone())))
        };
        let of_edge = |edge: &EdgeReference<'_, (Vec<u32>, Vec<usize>)>| {
            deeds((&edge.weight().0, &edge.weight().1))
        };
        let edges = trap.iter().flat_map(|&it| graph.edges(it)).filter(|_| !self.duties.is_empty());
        let mut unmoved: FastSet<_> = edges.flat_map(|edge| of_edge(&edge)).collect();
        while !unseen.is_empty() || !unmoved.is_empty() || at != first {
            self.problem.budget.progress("following a trap", run.movers.len() as u64, None)?;
            if run.movers.len() * run.last().len() > MAX_TRACE_VALUES {
                return Err(TOO_LARGE.into());
            }
            let (is_done, earlier) = (unseen.is_empty() && unmoved.is_empty(), run.movers.len());
            at = walk(&graph, at, &mut run, |edge| match is_done {
                true => edge.target() == first,
                false => {
                    unseen.contains(&edge.target())
                        || of_edge(edge).iter().any(|deed| unmoved.contains(deed))
                }
            })?;
            unseen.remove(&at);
            let taken = run.states[earlier..].iter().zip(&run.movers[earlier..]);
            taken.flat_map(deeds).for_each(|deed| _ = unmoved.remove(&deed));
        }
        Ok(Lasso { run, cycle_from })
    }

    /// All that the strategy lets happen from `start`, unless that is more than `most` outcomes.
    fn outcomes(
        &self,
        strategy: &Strategy<S>,
        states: &S::Set,
        start: &[u32],
        most: usize,
    ) -> Result<Option<Outcomes>, Limit> {
        let (mut graph, mut seen) = (Outcomes::new(), IndexSet::from([self.marked(start, 0)]));
        let mut node = graph.add_node(seen[0].clone());
        while node.index() < seen.len() {
            self.problem.budget.poll()?;
            for choice in self.choices(strategy, &graph[node]) {
                for (movers, next) in
                    self.some_outcomes(strategy, states, &choice, most - graph.edge_count())
                {
                    let (next, is_new) = seen.insert_full(next);
                    is_new.then(|| graph.add_node(seen[next].clone()));
                    graph.add_edge(node, NodeIndex::new(next), (choice.clone(), movers));
                }
                if graph.edge_count() >= most {
                    return Ok(None);
                }
            }
            node = NodeIndex::new(node.index() + 1);
        }
        Ok(Some(graph))
    }

    /// The choices of the strategy in `state`: one towards each constraint, or else any that is safe.
    fn choices(&self, strategy: &Strategy<S>, state: &[u32]) -> Vec<Vec<u32>> {
        let pick = |choices: &S::Set| {
            let mut run = TupleRun::new(state.to_vec());
            self.sets.step_into(&strategy.choose, &mut run, choices).and_then(|()| run.states.pop())
        };
        let towards = strategy.approaches.iter().filter_map(|layers| layers.iter().find_map(pick));
        let choices = Vec::from_iter(IndexSet::<_>::from_iter(towards));
        if choices.is_empty() { Vec::from_iter(pick(&strategy.safe)) } else { choices }
    }

    /// The movers and the state of the first outcomes of `choice`, at `most` so many.
    fn some_outcomes(
        &self,
        strategy: &Strategy<S>,
        states: &S::Set,
        choice: &[u32],
        most: usize,
    ) -> Vec<(Vec<usize>, Vec<u32>)> {
        let mut found = Vec::new();
        self.sets.for_each_step(&strategy.take, choice, states, &mut |movers, next| {
            found.push((movers.to_vec(), self.marked(next, 0)));
            if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        found
    }
}

/// Extends `run`, which is `at` a node, by a shortest path whose last edge is `wanted`, and returns its end.
fn walk(
    graph: &Outcomes,
    at: NodeIndex,
    run: &mut TupleRun,
    wanted: impl Fn(&EdgeReference<'_, (Vec<u32>, Vec<usize>)>) -> bool,
) -> Result<NodeIndex, Error> {
    let (mut arrivals, mut open) = (FastMap::default(), VecDeque::from([at]));
    let last = loop {
        let node = open.pop_front().ok_or_else(broken_run)?;
        if let Some(last) = graph.edges(node).find(&wanted) {
            break last;
        }
        for edge in graph.edges(node).filter(|it| it.target() != at) {
            arrivals.entry(edge.target()).or_insert_with(|| {
                open.push_back(edge.target());
                edge
            });
        }
    };
    let path =
        Vec::from_iter(std::iter::successors(Some(last), |it| arrivals.get(&it.source()).copied()));
    for edge in path.into_iter().rev() {
        let (choice, movers) = edge.weight();
        run.states[run.movers.len()].clone_from(choice);
        run.push(movers.clone(), graph[edge.target()].clone());
    }
    Ok(last.target())
}
