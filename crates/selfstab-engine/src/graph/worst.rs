//! The longest runs from a start to a goal, in steps, moves or rounds.
//!
//! Each unit of time is a weight on steps, so the worst case is a heaviest path, found component by
//! component from the goal backward. For rounds, a state is paired with the movers that the
//! current round still waits for, and a step weighs 1 if it opens a round. A cycle of no weight
//! is one that starves such a mover, and adds nothing.

use selfstab_base::{Budget, Limit};
use selfstab_state::TimeUnit;

use super::{Crew, Graph, Pace, Run, Steps, System};
use crate::Thresholds;

impl<S: Clone> Graph<S> {
    /// The worst time in `unit` over all runs from a start to their first state that `is_goal`.
    /// It comes with a run that attains it. There is none if a cycle adds to the time, if a run
    /// can lose its way to the goal for good, or if there is no start.
    ///
    /// Fairness does not enter: any finite run is the beginning of a fair one.
    pub fn worst(
        &self,
        is_goal: impl FnMut(&S) -> bool,
        unit: TimeUnit,
        budget: &Budget,
    ) -> Result<Option<(u64, Run<S>)>, Limit> {
        let _memory = budget.reserve(self.states.len() as u64 * 29)?;
        let goal = self.select(is_goal, budget)?;
        if unit != TimeUnit::Rounds {
            let weight = |_, movers: &[usize]| match unit {
                TimeUnit::Moves => movers.len() as u64,
                _ => 1,
            };
            return self.heaviest(|node| goal[node], weight, budget);
        }
        let rounds = Graph::explore(&Rounds { graph: self, goal: &goal }, None, budget)?;
        let opens_round = |node: usize, _: &[usize]| rounds.states[node].waiting.is_empty().into();
        let longest =
            rounds.heaviest(|node| goal[rounds.states[node].node], opens_round, budget)?;
        Ok(longest.map(|(count, Run { states, movers })| {
            let states = states.iter().map(|it| self.states[it.node].clone()).collect();
            (count, Run { states, movers })
        }))
    }

    /// The heaviest path from a start to a goal, given the `weight` of a step from a node.
    fn heaviest(
        &self,
        is_goal: impl Fn(usize) -> bool,
        weight: impl Fn(usize, &[usize]) -> u64,
        budget: &Budget,
    ) -> Result<Option<(u64, Run<S>)>, Limit> {
        let _memory = budget.reserve(self.states.len() as u64 * 96)?;
        let mut pace = Pace::new(budget);
        let open: Vec<usize> = (0..self.states.len()).filter(|&node| !is_goal(node)).collect();
        let components =
            self.steps.graph.components(&open, |_| true, &Crew::new(budget, Thresholds::USUAL))?;

        // For each node, the weight of its heaviest path to a goal; `None` if that has no bound.
        let mut counts = vec![Some(0); self.states.len()];
        // For each node before a goal, its component and the edge by which that path leaves it.
        let mut exits = vec![None; self.states.len()];
        for (index, component) in components.iter().enumerate() {
            let (mut best, mut is_bounded) = (None, true);
            for &node in component {
                for edge in self.edges_of(node) {
                    pace.tick()?;
                    let (target, weight) = (self.target(edge), weight(node, self.movers(edge)));
                    if component.binary_search(&target).is_ok() {
                        is_bounded &= weight == 0;
                    } else if let Some(rest) = counts[target] {
                        if best.is_none_or(|(count, _)| weight + rest > count) {
                            best = Some((weight + rest, edge));
                        }
                    } else {
                        is_bounded = false;
                    }
                }
            }
            for &node in component {
                counts[node] = best.filter(|_| is_bounded).map(|(count, _)| count);
                exits[node] = best.map(|(_, exit)| (index as u32, exit as u32));
            }
        }

        let counts: Option<Vec<u64>> = counts[..self.starts].iter().copied().collect();
        let worst = counts.unwrap_or_default().into_iter().enumerate().rev().max_by_key(|it| it.1);
        let Some((start, count)) = worst else { return Ok(None) };
        let (mut edges, mut node) = (Vec::new(), start);
        while let Some((component, exit)) = exits[node] {
            let (component, exit) = (&components[component as usize], exit as usize);
            let door = self.steps.graph.source(exit);
            if node != door {
                let arrives = |edge| self.target(edge) == door;
                let stays = |edge| component.binary_search(&self.target(edge)).is_ok();
                let path = self.steps.graph.path(
                    [node].into_iter(),
                    stays,
                    arrives,
                    &mut pace.done,
                    budget,
                )?;
                edges.extend(path.expect("a component is connected"));
            }
            edges.push(exit);
            node = self.target(exit);
        }
        Ok(Some((count, self.run(start, &edges))))
    }
}

/// The product of a graph, up to its goal, with the movers that the current round waits for.
struct Rounds<'a, S> {
    graph: &'a Graph<S>,
    goal: &'a [bool],
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct InRound {
    node: usize,
    /// Who has still to move or lose its privilege. Nobody, between two rounds.
    waiting: Box<[usize]>,
}

impl<S: Clone> System for Rounds<'_, S> {
    type State = InRound;
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = InRound> {
        (0..self.graph.starts).map(|node| InRound { node, waiting: Box::default() })
    }

    fn successors(&self, state: &InRound, steps: &mut Steps<InRound>) -> Result<(), Limit> {
        if self.goal[state.node] {
            return Ok(());
        }
        let waiting = match &*state.waiting {
            [] => self.graph.privileged(state.node),
            waiting => waiting,
        };
        for (movers, node) in self.graph.steps(state.node) {
            let privileged = self.graph.privileged(node);
            let waits = |it: &usize| privileged.contains(it) && !movers.contains(it);
            let waiting = waiting.iter().copied().filter(waits).collect();
            steps.push(movers, InRound { node, waiting });
        }
        Ok(())
    }

    fn heap_bytes(&self) -> usize {
        self.graph.steps.sets.iter().map(|movers| size_of_val(&movers[..]) + 16).max().unwrap_or(0)
    }
}
