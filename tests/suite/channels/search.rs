//! A plain search of all the oracle's states and steps, for its verdict and its worst times.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use selfstab::{Demon, Fairness, TimeUnit, Violation, WorstTime};

use super::files::File;
use super::oracle::{State, Tag};

type Set = BTreeSet<usize>;

pub struct Step {
    pub to: usize,
    pub movers: Vec<usize>,
    tags: Vec<Tag>,
    breaks_claim: bool,
}

pub struct Search<'a> {
    file: &'a File,
    states: &'a [State],
    demon: Demon,
    /// Those from each state.
    pub steps: Vec<Vec<Step>>,
    /// The tags of each state's moves.
    enabled: Vec<BTreeSet<Tag>>,
    pub legal: Set,
}

impl<'a> Search<'a> {
    pub fn new(file: &'a File, states: &'a [State], demon: Demon) -> Self {
        let numbers: BTreeMap<&State, usize> = states.iter().zip(0..).collect();
        let mut search =
            Self { file, states, demon, steps: Vec::new(), enabled: Vec::new(), legal: Set::new() };
        for state in states {
            let moves = file.moves(state);
            let steps = file.choices(demon, &moves).into_iter().map(|moves| {
                let next = file.after(state, &moves);
                Step {
                    to: numbers[&next],
                    movers: moves.iter().map(|own| own.machine).collect(),
                    tags: moves.iter().flat_map(|own| own.tags.clone()).collect(),
                    breaks_claim: file.breaks_claim(state, &moves, &next),
                }
            });
            search.steps.push(steps.collect());
            search.enabled.push(moves.into_iter().flat_map(|own| own.tags).collect());
        }
        search.legal = states.iter().positions(|state| file.meets_legal(state)).collect();
        while let Some(leaving) = search.leaving(&search.legal).filter(|_| file.always) {
            search.legal = &search.legal - &leaving;
        }
        search
    }

    /// The legal states in which `set` can be left, if there are any.
    fn leaving(&self, set: &Set) -> Option<Set> {
        let leaves = |&from: &usize| self.steps[from].iter().any(|step| !set.contains(&step.to));
        Some(set.iter().copied().filter(leaves).collect()).filter(|found: &Set| !found.is_empty())
    }

    /// The states that runs reach, after at most so many `faults`.
    pub fn reached(&self, faults: Option<usize>) -> Set {
        let is_start = |state: &State| {
            faults.is_none_or(|most| {
                self.legal.iter().any(|&legal| self.states[legal].distance(state) <= most)
            })
        };
        let (mut open, mut reached) =
            (self.states.iter().positions(is_start).collect_vec(), Set::new());
        while let Some(from) = open.pop() {
            if reached.insert(from) {
                open.extend(self.steps[from].iter().map(|step| step.to));
            }
        }
        reached
    }

    pub fn violation(&self, reached: &Set, fairness: Fairness) -> Option<Violation> {
        let (legal, illegal) = (reached & &self.legal, reached - &self.legal);
        let can_end = |set: &Set| set.iter().any(|&state| self.steps[state].is_empty());
        let starves = |machine| self.has_fair_cycle(&legal, fairness, Some(&Tag::Own(machine)));
        Some(if self.has_fair_cycle(&illegal, fairness, None) {
            if self.demon == Demon::Random { Violation::Trap } else { Violation::Cycle }
        } else if can_end(&illegal) {
            Violation::Deadlock
        } else if self.leaving(&legal).is_some() {
            Violation::Closure
        } else if reached.iter().flat_map(|&from| &self.steps[from]).any(|step| step.breaks_claim) {
            Violation::Invariant
        } else if self.file.liveness == "silent" && self.has_fair_cycle(&legal, fairness, None) {
            Violation::Nontermination
        } else if self.file.liveness == "live every machine"
            && (can_end(&legal) || (0..self.file.neighbours.len()).any(starves))
        {
            Violation::Starvation
        } else {
            return None;
        })
    }

    /// Whether a fair run stays in `set` for ever, without a move that has the tag `barred`.
    fn has_fair_cycle(&self, set: &Set, fairness: Fairness, barred: Option<&Tag>) -> bool {
        let within = |set: &Set| {
            let steps =
                set.iter().flat_map(|&from| self.steps[from].iter().map(move |step| (from, step)));
            steps
                .filter(|(_, step)| {
                    set.contains(&step.to) && barred.is_none_or(|tag| !step.tags.contains(tag))
                })
                .collect_vec()
        };
        let graph: DiGraphMap<usize, ()> =
            within(set).iter().map(|(from, step)| (*from, step.to)).collect();
        tarjan_scc(&graph).into_iter().map(Set::from_iter).any(|component| {
            let inner = within(&component);
            if inner.is_empty() {
                return false;
            } else if fairness == Fairness::Gouda || self.demon == Demon::Random {
                return inner.len()
                    == component.iter().map(|&from| self.steps[from].len()).sum::<usize>();
            }
            let paid: BTreeSet<&Tag> = inner.iter().flat_map(|(_, step)| &step.tags).collect();
            let owed = |tag: &Tag| match tag {
                _ if paid.contains(tag) => Fairness::None,
                Tag::Own(_) => fairness,
                Tag::Fair(..) if self.file.fair.is_some_and(|(_, is_strong, _)| !is_strong) => {
                    Fairness::Weak
                }
                _ => Fairness::Strong,
            };
            let is_spoilt = |&state: &usize| {
                self.enabled[state].iter().any(|tag| match owed(tag) {
                    Fairness::Weak => {
                        component.iter().all(|&other| self.enabled[other].contains(tag))
                    }
                    owed => owed == Fairness::Strong,
                })
            };
            let rest: Set = component.iter().copied().filter(|state| !is_spoilt(state)).collect();
            rest == component || self.has_fair_cycle(&rest, fairness, barred)
        })
    }

    /// The longest run through illegal states. A node is a state, with the machines for which a round still waits.
    pub fn worst(&self, reached: &Set, unit: TimeUnit) -> WorstTime {
        let privileged = |state: usize| {
            self.steps[state]
                .iter()
                .flat_map(|step| &step.movers)
                .fold(0_u8, |all, mover| all | 1 << mover)
        };
        let mut open = (reached - &self.legal).into_iter().map(|state| (state, 0)).collect_vec();
        let (mut graph, mut seen) = (DiGraphMap::<(usize, u8), u64>::new(), BTreeSet::new());
        while let Some(node @ (from, waiting)) = open.pop() {
            for step in self.steps[from]
                .iter()
                .filter(|_| !self.legal.contains(&from) && !seen.contains(&node))
            {
                let begun = if waiting == 0 { privileged(from) } else { waiting };
                let left = step
                    .movers
                    .iter()
                    .fold(begun & privileged(step.to), |all, mover| all & !(1 << mover));
                let (next, time) = match unit {
                    TimeUnit::Rounds => ((step.to, left), u64::from(waiting == 0)),
                    TimeUnit::Moves => ((step.to, 0), step.movers.len() as u64),
                    _ => ((step.to, 0), 1),
                };
                graph.add_edge(
                    node,
                    next,
                    time.max(graph.edge_weight(node, next).copied().unwrap_or(0)),
                );
                open.push(next);
            }
            seen.insert(node);
        }
        let mut longest = BTreeMap::new();
        for component in tarjan_scc(&graph) {
            let mut most = 0;
            for (_, next, &time) in component.iter().flat_map(|&node| graph.edges(node)) {
                match longest.get(&next) {
                    Some(later) => most = most.max(time + later),
                    None if time > 0 => return WorstTime::Unbounded,
                    None => {}
                }
            }
            longest.extend(component.into_iter().map(|node| (node, most)));
        }
        let starts = longest.into_iter().filter(|((_, waiting), _)| *waiting == 0);
        WorstTime::Exactly(starts.map(|(_, time)| time).max().unwrap_or(0))
    }
}
