//! The model of liars, from its definition, by listing every set of liars, every state and every lie.
//!
//! Before each step the demon chooses what each liar shows to each neighbour. It then picks movers among the machines
//! that are privileged by what they are shown. For fairness and rounds a machine is privileged only if it is so
//! whatever it is shown, and a run may end wherever none is.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use selfstab::{Demon, Fairness, TimeUnit, Violation};

use super::files::{Claim, Facts, File, Node, Sight};

#[derive(Clone, Copy, Debug)]
pub struct Question {
    pub liars: usize,
    pub demon: Demon,
    pub fairness: Fairness,
    pub has_fault: bool,
}

/// A rule, the neighbour that it is about, and what its machine becomes.
type Move = (usize, usize, Node);

/// The next state, with the movers and their rules.
type Step = (usize, Vec<(usize, usize)>);

/// The moves of machine `i` where it sees these `nodes`.
pub fn moves(file: &File, nodes: &[Node], i: usize) -> Vec<Move> {
    let mut found = Vec::new();
    for (position, rule) in file.rules[i.min(1)].iter().enumerate() {
        let others = if rule.has_for() { &file.neighbours[i][..] } else { &[i] };
        if !file.has_priority || found.is_empty() {
            let made = others
                .iter()
                .map(|&j| Some((position, j, rule.apply(Sight { file, nodes, i, j })?)));
            found.extend(made.flatten());
        }
    }
    found
}

/// The moves of the honest machine `i` under each lie.
fn views(file: &File, liars: &[usize], nodes: &[Node], i: usize) -> Vec<Vec<Move>> {
    let near = liars.iter().filter(|liar| file.neighbours[i].contains(liar));
    let lies = near.map(|&liar| {
        itertools::iproduct!([liar], 0..file.k, 0..=i64::from(file.has_links)).collect_vec()
    });
    let under = |lies: Vec<(usize, i64, i64)>| {
        let mut seen = nodes.to_vec();
        lies.into_iter().for_each(|(liar, x, r)| (seen[liar].x, seen[liar].r[i]) = (x, r));
        moves(file, &seen, i)
    };
    lies.multi_cartesian_product().map(under).collect()
}

/// The runs among one set of liars.
pub struct World<'a> {
    file: &'a File,
    question: Question,
    facts: Vec<Facts<'a>>,
    /// By state and machine, the moves under each lie. A liar has none.
    views: Vec<Vec<Vec<Vec<Move>>>>,
    /// By state.
    steps: Vec<Vec<Step>>,
    pub legal: BTreeSet<usize>,
    pub starts: BTreeSet<usize>,
}

/// Every state among these `liars`.
pub fn states(file: &File, liars: &[usize]) -> Vec<Vec<Node>> {
    let of_machine = |i: usize| {
        let is_honest = !liars.contains(&i);
        let links = (0..4)
            .map(|j| 0..=i64::from(is_honest && file.has_links && file.neighbours[i].contains(&j)));
        let own = itertools::iproduct!(
            0..if is_honest { file.k } else { 1 },
            0..=i64::from(file.has_constants),
            links.multi_cartesian_product()
        );
        own.map(|(x, c, r)| Node { x, c, r: r.try_into().unwrap() }).collect_vec()
    };
    (0..file.neighbours.len()).map(of_machine).multi_cartesian_product().collect()
}

impl<'a> World<'a> {
    pub fn new(
        file: &'a File,
        question: Question,
        liars: &'a [usize],
        states: &'a [Vec<Node>],
    ) -> Self {
        let index: HashMap<_, _> = states.iter().zip(0..).collect();
        let (mut facts, mut all_views, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for nodes in states {
            let own = |i| {
                if liars.contains(&i) { vec![Vec::new()] } else { views(file, liars, nodes, i) }
            };
            let views = (0..nodes.len()).map(own).collect_vec();
            let enabled = views
                .iter()
                .map(|own| own.iter().flatten().map(|made| (made.0, made.1)).unique().collect());
            facts.push(Facts { file, nodes, liars, enabled: enabled.collect() });
            // What is shown to one machine does not bind what is shown to another.
            let choices = views.iter().map(|own| {
                let may_rest =
                    question.demon != Demon::Synchronous || own.iter().any(Vec::is_empty);
                let made = own.iter().flatten().map(|made| Some((made.0, made.2)));
                made.chain(may_rest.then_some(None)).unique().collect_vec()
            });
            let step = |chosen: Vec<Option<(usize, Node)>>| {
                let movers = chosen
                    .iter()
                    .enumerate()
                    .filter_map(|(i, made)| Some((i, made.as_ref()?.0)))
                    .collect_vec();
                let is_allowed =
                    movers.iter().tuple_combinations().all(|(one, other)| match question.demon {
                        Demon::Central => false,
                        Demon::LocallyCentral => !file.neighbours[one.0].contains(&other.0),
                        _ => true,
                    });
                let next = chosen
                    .iter()
                    .zip(nodes)
                    .map(|(made, &old)| made.map_or(old, |made| made.1))
                    .collect_vec();
                (is_allowed && !movers.is_empty()).then(|| (index[&next], movers))
            };
            steps.push(choices.multi_cartesian_product().filter_map(step).collect());
            all_views.push(views);
        }
        let mut world = Self {
            file,
            question,
            facts,
            views: all_views,
            steps,
            legal: BTreeSet::new(),
            starts: BTreeSet::new(),
        };
        let stays = |state| {
            !file.always
                || world
                    .reach([state], |_| true)
                    .iter()
                    .all(|&later| file.legal.1(&world.facts[later]))
        };
        world.legal = world
            .facts
            .iter()
            .enumerate()
            .filter(|&(state, facts)| file.legal.1(facts) && stays(state))
            .map(|(state, _)| state)
            .collect();
        let is_near = |one: &[Node], other: &[Node]| {
            let differing = one.iter().zip(other).filter(|(one, other)| one != other);
            differing.clone().count() <= 1 && differing.clone().all(|(one, other)| one.c == other.c)
        };
        let is_start = |&state: &usize| {
            file.start.1(&world.facts[state])
                && (!question.has_fault
                    || world.legal.iter().any(|&legal| is_near(&states[legal], &states[state])))
        };
        world.starts = (0..states.len()).filter(is_start).collect();
        world
    }

    fn reach(
        &self,
        from: impl IntoIterator<Item = usize>,
        is_within: impl Fn(usize) -> bool,
    ) -> BTreeSet<usize> {
        let (mut found, mut stack) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(state) = stack.pop() {
            if is_within(state) && found.insert(state) {
                stack.extend(self.steps[state].iter().map(|step| step.0));
            }
        }
        found
    }

    /// Whether `machine` can move whatever it is shown, by this `rule` if one is given.
    fn is_sure(&self, state: usize, machine: usize, rule: Option<usize>) -> bool {
        self.views[state][machine]
            .iter()
            .all(|moves| moves.iter().any(|made| rule.is_none_or(|rule| rule == made.0)))
    }

    /// The machines that are privileged whatever they are shown, as bits.
    fn sure(&self, state: usize) -> usize {
        (0..self.file.neighbours.len())
            .filter(|&one| self.is_sure(state, one, None))
            .map(|one| 1 << one)
            .sum()
    }

    /// Whether a fair run stays `within` these states for ever, without a move of the `idle` machine.
    fn has_fair_cycle(&self, within: &BTreeSet<usize>, idle: Option<usize>) -> bool {
        let steps = |state: usize| {
            self.steps[state].iter().filter(|(next, movers)| {
                within.contains(next) && movers.iter().all(|mover| Some(mover.0) != idle)
            })
        };
        let edges = within.iter().flat_map(|&state| steps(state).map(move |step| (state, step.0)));
        let of_machines = (self.question.fairness != Fairness::None)
            .then_some((None, self.question.fairness == Fairness::Strong));
        let duties =
            of_machines.into_iter().chain(self.file.fair.map(|is_strong| (Some(0), is_strong)));
        let duties = duties.cartesian_product(0..self.file.neighbours.len()).collect_vec();
        tarjan_scc(&DiGraphMap::<usize, ()>::from_edges(edges)).into_iter().any(|part| {
            let inner =
                part.iter().flat_map(|&state| steps(state)).filter(|step| part.contains(&step.0));
            let made: BTreeSet<_> = inner.flat_map(|step| step.1.iter().copied()).collect();
            let mut left = BTreeSet::from_iter(part.iter().copied());
            for &((rule, is_strong), machine) in &duties {
                let is_paid = made
                    .iter()
                    .any(|made| made.0 == machine && rule.is_none_or(|rule| rule == made.1));
                let is_owed = |state: &usize| !is_paid && self.is_sure(*state, machine, rule);
                if is_strong || part.iter().all(is_owed) {
                    left.retain(|state| !is_owed(state));
                }
            }
            !made.is_empty() && (left.len() == part.len() || self.has_fair_cycle(&left, idle))
        })
    }

    /// Whether a run that counts stays `within` these states until it ends, or for ever.
    fn can_stay(&self, within: &BTreeSet<usize>, idle: Option<usize>) -> bool {
        within.iter().any(|&state| self.sure(state) == 0) || self.has_fair_cycle(within, idle)
    }

    /// Whether it has each violation, in the order in which they are reported.
    pub fn violations(&self) -> [(Violation, bool); 7] {
        let (reached, claim) = (self.reach(self.starts.iter().copied(), |_| true), self.file.claim);
        let (legal, illegal) = (&reached & &self.legal, &reached - &self.legal);
        let x = |state: usize, machine: usize| self.facts[state].nodes[machine].x;
        let rises = |from: &BTreeSet<usize>| {
            from.iter().any(|&state| {
                self.steps[state].iter().any(|(next, movers)| {
                    movers.iter().any(|mover| x(*next, mover.0) > x(state, mover.0))
                })
            })
        };
        let starves = |machine| match claim {
            Claim::EveryMachine => self.can_stay(&legal, Some(machine)),
            Claim::Returns => self.can_stay(
                &legal.iter().copied().filter(|&state| x(state, machine) != 0).collect(),
                None,
            ),
            _ => false,
        };
        let is_unsafe = legal.iter().any(|&state| !self.file.safe.1(&self.facts[state]));
        [
            (Violation::Cycle, self.has_fair_cycle(&illegal, None)),
            (Violation::Deadlock, illegal.iter().any(|&state| self.sure(state) == 0)),
            (
                Violation::Closure,
                legal
                    .iter()
                    .any(|&state| self.steps[state].iter().any(|step| !legal.contains(&step.0))),
            ),
            (
                Violation::Safety,
                is_unsafe || claim == Claim::Falling { always: false } && rises(&legal),
            ),
            (Violation::Invariant, claim == Claim::Falling { always: true } && rises(&reached)),
            (Violation::Starvation, self.facts[0].honest().any(starves)),
            (
                Violation::Nontermination,
                claim == Claim::Silent && self.has_fair_cycle(&legal, None),
            ),
        ]
    }

    /// The worst time to a legal state. It is `u64::MAX` if there is no bound.
    pub fn worst(&self, unit: TimeUnit) -> u64 {
        // A place is a state, with the machines that its round waits for, or else those that have moved.
        let (mut graph, mut stack) = (DiGraphMap::<(usize, usize), u64>::new(), Vec::new());
        let starts = self.starts.iter().map(|&state| (state, 0)).collect_vec();
        stack.extend(starts.iter().map(|&start| graph.add_node(start)));
        while let Some(place @ (state, marked)) = stack.pop() {
            for (next, movers) in self.steps[state].iter().filter(|_| !self.legal.contains(&state))
            {
                let moved: usize = movers.iter().map(|mover| 1 << mover.0).sum();
                let (cost, marked) = match unit {
                    TimeUnit::Steps => (1, 0),
                    TimeUnit::Moves => (movers.len() as u64, 0),
                    TimeUnit::Rounds if marked == 0 => {
                        (1, self.sure(state) & !moved & self.sure(*next))
                    }
                    TimeUnit::Rounds => (0, marked & !moved & self.sure(*next)),
                    _ => ((moved & !marked).count_ones().into(), marked | moved),
                };
                let after = (*next, marked);
                stack.extend((!graph.contains_node(after)).then_some(after));
                let known = graph.edge_weight(place, after).copied().unwrap_or(0);
                graph.add_edge(place, after, cost.max(known));
            }
        }
        let mut longest = HashMap::<_, u64>::new();
        // Each component comes after all that it leads to.
        for part in tarjan_scc(&graph) {
            let lengths =
                part.iter().flat_map(|&place| graph.edges(place)).map(|(_, after, &cost)| {
                    match longest.get(&after) {
                        Some(rest) => rest.saturating_add(cost),
                        None if cost > 0 => u64::MAX,
                        None => 0,
                    }
                });
            let length = lengths.max().unwrap_or(0);
            longest.extend(part.into_iter().map(|place| (place, length)));
        }
        starts.iter().map(|start| longest[start]).max().unwrap_or(0)
    }
}
