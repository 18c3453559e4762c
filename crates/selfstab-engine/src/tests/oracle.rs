//! The plain, obviously right search: every state and every step in a petgraph graph.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use selfstab_state::{
    ClaimKind, Demon, Fairness, Liveness, Move, Notion, Protocol, Stabilization, State, TimeUnit,
    Violation,
};

type Machines = BTreeSet<usize>;
type Nodes = BTreeSet<NodeIndex>;

#[derive(Clone)]
struct Facts {
    state: State,
    legal: bool,
    /// The machines that are surely privileged.
    privileged: Machines,
    /// The kinds of claim that it, or a step from it, would break.
    broken: Vec<ClaimKind>,
    /// The [debts](debts) of which an action is enabled, and that are sure.
    enabled: Debts,
}

#[derive(Clone)]
struct Step {
    movers: Machines,
    paid: Debts,
}

/// What fairness may owe: a machine, by its number, or a duty of the file, numbered on from there.
pub type Debts = BTreeSet<usize>;

/// Those that `machine` pays by this `action`.
pub fn debts(protocol: &Protocol, machine: usize, action: usize) -> impl Iterator<Item = usize> {
    let duties = protocol.goal().duties.iter();
    let paid =
        duties.positions(move |duty| duty.machine == machine && duty.actions.contains(&action));
    let is_own = !protocol.machines()[machine].actions[action].is_auxiliary;
    paid.map(|duty| protocol.machines().len() + duty).chain(is_own.then_some(machine))
}

/// Whether the condition under which `debt` is sure holds in `state`.
pub fn is_sure(protocol: &Protocol, debt: usize, state: &[i64]) -> bool {
    let condition = match debt.checked_sub(protocol.machines().len()) {
        None => &protocol.machines()[debt].sure,
        Some(duty) => &protocol.goal().duties[duty].sure,
    };
    condition.as_ref().is_none_or(|condition| protocol.eval(condition, state) == Ok(1))
}

/// The machines that are surely privileged in `state`.
pub fn surely_privileged(protocol: &Protocol, state: &[i64]) -> Machines {
    let privileged = protocol.privileged(state).unwrap().into_iter();
    privileged.filter(|&machine| is_sure(protocol, machine, state)).collect()
}

/// Whether `debt` is owed with this `kind` of fairness, where machines are owed that of `fairness`.
pub fn is_owed(protocol: &Protocol, fairness: Fairness, debt: usize, kind: Fairness) -> bool {
    match debt.checked_sub(protocol.machines().len()) {
        None => fairness == kind,
        Some(duty) => protocol.goal().duties[duty].is_strong == (kind == Fairness::Strong),
    }
}

pub struct Oracle<'a> {
    protocol: &'a Protocol,
    demon: Demon,
    graph: DiGraph<Facts, Step>,
    /// Reached or not.
    legal_states: Vec<State>,
    /// The states in which a rule has no value. That is an error only if runs reach one.
    faulty: Vec<State>,
}

pub fn all_states(protocol: &Protocol) -> impl Iterator<Item = State> {
    protocol.tuples().filter(|state| protocol.is_assumed(state).unwrap())
}

/// The sets of machines that `demon` can move in `state`. The engines, the replay and the checker all
/// read the scheduler, so the demons are spelt out here without it.
pub fn mover_sets(protocol: &Protocol, demon: Demon, state: &[i64]) -> Vec<Vec<usize>> {
    let privileged = protocol.privileged(state).unwrap();
    let are_neighbours =
        |(&one, other): (&usize, &usize)| protocol.machines()[one].neighbours.contains(other);
    let is_allowed = |movers: &Vec<usize>| match demon {
        Demon::Central | Demon::Random => movers.len() == 1,
        Demon::Distributed => true,
        Demon::Synchronous => {
            surely_privileged(protocol, state).iter().all(|sure| movers.contains(sure))
        }
        Demon::LocallyCentral => !movers.iter().tuple_combinations().any(are_neighbours),
        other => panic!("the oracle has to spell out the {other} demon"),
    };
    privileged.iter().copied().powerset().skip(1).filter(is_allowed).collect()
}

/// The moves of each step from `state`, and the state after it.
pub fn steps(protocol: &Protocol, demon: Demon, state: &[i64]) -> Vec<(Vec<Move>, State)> {
    steps_with_debts(protocol, demon, state)
        .into_iter()
        .map(|(moves, next, _)| (moves, next))
        .collect()
}

/// The same, with what each step pays.
fn steps_with_debts(
    protocol: &Protocol,
    demon: Demon,
    state: &[i64],
) -> Vec<(Vec<Move>, State, Debts)> {
    let mut steps = Vec::new();
    for movers in mover_sets(protocol, demon, state) {
        let each = movers.iter().map(|&machine| protocol.choices(machine, state).unwrap());
        for choices in each.multi_cartesian_product() {
            let (mut moves, mut next, mut paid) = (Vec::new(), state.to_vec(), Debts::new());
            for (&machine, choice) in movers.iter().zip(&choices) {
                protocol.apply(machine, choice, &mut next);
                moves.push(Move { machine, rule: choice.rule });
                paid.extend(debts(protocol, machine, choice.action));
            }
            steps.push((moves, next, paid));
        }
    }
    steps
}

/// `starts`, and all that they reach through `within`.
fn reach(
    graph: &DiGraph<Facts, Step>,
    starts: impl IntoIterator<Item = NodeIndex>,
    within: &Nodes,
) -> Nodes {
    let (mut reached, mut open) = (Nodes::new(), Vec::from_iter(starts));
    while let Some(node) = open.pop() {
        if reached.insert(node) {
            open.extend(graph.neighbors(node).filter(|it| within.contains(it)));
        }
    }
    reached
}

impl<'a> Oracle<'a> {
    pub fn new(protocol: &'a Protocol, demon: Demon) -> Self {
        let mut graph = DiGraph::new();
        let mut nodes = HashMap::new();
        let broken = |of_steps: bool, values: &[i64]| {
            let kinds = ClaimKind::ALL.into_iter().filter(|kind| kind.is_of_steps() == of_steps);
            kinds
                .filter(|&kind| protocol.eval(protocol.goal().claimed(kind), values) != Ok(1))
                .collect_vec()
        };
        for state in all_states(protocol) {
            let node = graph.add_node(Facts {
                state: state.clone(),
                legal: protocol.is_legal(&state).unwrap(),
                broken: broken(false, &state),
                enabled: Debts::new(),
                privileged: surely_privileged(protocol, &state),
            });
            nodes.insert(state, node);
        }
        let mut faulty = Vec::new();
        for (state, &node) in &nodes {
            if protocol.all_choices(state).is_err() {
                faulty.push(state.clone());
                continue;
            }
            for (moves, next, paid) in steps_with_debts(protocol, demon, state) {
                let movers: Machines = moves.iter().map(|made| made.machine).collect();
                let moved = movers.intersection(&paid).copied();
                graph[node].broken.extend(broken(true, &protocol.step_values(state, moved, &next)));
                graph[node]
                    .enabled
                    .extend(paid.iter().filter(|&&debt| is_sure(protocol, debt, state)));
                graph.add_edge(node, nodes[&next], Step { movers, paid });
            }
        }
        let all: Nodes = graph.node_indices().collect();
        let breaking: Nodes = all.iter().copied().filter(|&it| !graph[it].legal).collect();
        for &node in all.iter().filter(|_| protocol.goal().always) {
            graph[node].legal = reach(&graph, [node], &all).is_disjoint(&breaking);
        }
        let legal_states =
            graph.node_weights().filter(|it| it.legal).map(|it| it.state.clone()).collect();
        Self { protocol, demon, graph, legal_states, faulty }
    }

    /// Without the states that no run from a start reaches, unless there is no start.
    pub fn narrowed(mut self, faults: Option<usize>) -> Option<Self> {
        let starts = self.nodes(|it| self.is_start(&it.state, faults));
        let reached = reach(&self.graph, starts, &self.nodes(|_| true));
        self.graph = self.graph.filter_map(
            |node, it| reached.contains(&node).then(|| it.clone()),
            |_, it| Some(it.clone()),
        );
        (!reached.is_empty()).then_some(self)
    }

    pub fn is_start(&self, state: &State, faults: Option<usize>) -> bool {
        let mut distances =
            self.legal_states.iter().filter_map(|it| self.protocol.corrupted(it, state));
        let notion = Notion { faults, ..Notion::default() };
        self.protocol.is_start_under(notion, state).unwrap()
            && faults.is_none_or(|faults| distances.any(|it| it.len() <= faults))
    }

    pub fn states(&self) -> Vec<State> {
        self.graph.node_weights().map(|it| it.state.clone()).collect()
    }

    pub fn is_legal(&self, state: &State) -> bool {
        self.graph.node_weights().any(|it| it.state == *state && it.legal)
    }

    /// How many states are legal, and how many are reached.
    pub fn counts(&self) -> [usize; 2] {
        [self.legal_states.len(), self.graph.node_count()]
    }

    fn nodes(&self, test: impl Fn(&Facts) -> bool) -> Nodes {
        self.graph.node_indices().filter(|&it| test(&self.graph[it])).collect()
    }

    /// Every violation that exists, in the order of reporting.
    pub fn violations(&self, notion: impl Into<Notion>) -> Vec<Violation> {
        let is_faulty = |facts: &Facts| self.faulty.contains(&facts.state);
        assert!(
            !self.graph.node_weights().any(is_faulty),
            "a rule has no value in a state that runs reach"
        );
        use Violation::*;
        let (graph, goal, Notion { fairness, stabilization, .. }) =
            (&self.graph, self.protocol.goal(), notion.into());
        let (all, legal, illegal) =
            (self.nodes(|_| true), self.nodes(|it| it.legal), self.nodes(|it| !it.legal));
        let stuck = self.nodes(|it| it.privileged.is_empty());
        let cycle = |nodes: &Nodes, resting| self.has_cycle(nodes, nodes, resting, fairness);
        let is_unanswered = |response| {
            let meets = |it: &Facts| self.protocol.responds(response, &it.state).unwrap();
            let waiting = self.nodes(|it| it.legal && !meets(it)[1]);
            let after =
                reach(graph, &waiting & &self.nodes(|it| it.legal && meets(it)[0]), &waiting);
            !after.is_disjoint(&stuck) || cycle(&after, None)
        };
        let starves = || {
            !legal.is_disjoint(&stuck)
                || (0..self.protocol.machines().len()).any(|it| cycle(&legal, Some(it)))
        };
        let exists = |violation: &Violation| match (violation, stabilization) {
            (Cycle, Stabilization::Strong) => cycle(&illegal, None),
            (Cycle, Stabilization::Pseudo) => self.has_cycle(&all, &illegal, None, fairness),
            (Deadlock, Stabilization::Weak) => {
                illegal.iter().any(|&node| graph.edges(node).next().is_none())
            }
            (Deadlock, _) => !illegal.is_disjoint(&stuck),
            (Trap, Stabilization::Weak) => {
                illegal.iter().any(|&it| reach(graph, [it], &all).is_disjoint(&legal))
            }
            (Closure, Stabilization::Strong | Stabilization::Weak) => {
                !reach(graph, legal.clone(), &all).is_subset(&legal)
            }
            (Safety, _) => {
                legal.iter().flat_map(|&node| &graph[node].broken).any(|kind| kind.is_of_legal())
            }
            (Invariant, _) => {
                all.iter().flat_map(|&node| &graph[node].broken).any(|kind| !kind.is_of_legal())
            }
            (Starvation, _) => {
                (0..goal.responses.len()).any(is_unanswered)
                    || goal.liveness == Liveness::EveryMachine && starves()
            }
            (Nontermination, _) => goal.liveness == Liveness::Silent && cycle(&legal, None),
            _ => false,
        };
        [Cycle, Deadlock, Trap, Closure, Safety, Invariant, Starvation, Nontermination]
            .into_iter()
            .filter(exists)
            .map(
                |violation| {
                    if violation == Cycle && self.demon == Demon::Random { Trap } else { violation }
                },
            )
            .collect()
    }

    /// Whether there is no violation even in the runs that no fairness allows.
    pub fn holds_unfairly(&self, notion: Notion) -> bool {
        let mut graph = self.graph.clone();
        graph.node_weights_mut().for_each(|facts| facts.enabled.clear());
        let unfair = Self {
            demon: Demon::Central,
            graph,
            legal_states: Vec::new(),
            faulty: Vec::new(),
            ..*self
        };
        unfair.violations(Notion { fairness: Fairness::None, ..notion }).is_empty()
    }

    /// Whether `nodes` have a fair cycle `through` one of those.
    fn has_cycle(
        &self,
        nodes: &Nodes,
        through: &Nodes,
        resting: Option<usize>,
        fairness: Fairness,
    ) -> bool {
        let may_take = |step: &Step| resting.is_none_or(|machine| !step.paid.contains(&machine));
        let part = self.graph.filter_map(
            |node, _| nodes.contains(&node).then_some(node),
            |_, step| may_take(step).then_some(step),
        );
        kosaraju_scc(&part).into_iter().any(|component| {
            let component: BTreeSet<_> = component.into_iter().collect();
            let edges = component.iter().flat_map(|&node| part.edges(node));
            let inner = edges.filter(|edge| component.contains(&edge.target())).collect_vec();
            let paid: Debts =
                inner.iter().flat_map(|edge| edge.weight().paid.iter().copied()).collect();
            let wronged = |node: NodeIndex, kind| -> Debts {
                let unpaid = self.graph[node].enabled.difference(&paid).copied();
                unpaid.filter(|&debt| is_owed(self.protocol, fairness, debt, kind)).collect()
            };
            let members = component.iter().map(|&node| part[node]);
            let rest: Nodes = members
                .clone()
                .filter(|&node| wronged(node, Fairness::Strong).is_empty())
                .collect();
            if inner.is_empty() || members.clone().all(|node| !through.contains(&node)) {
                false
            } else if fairness == Fairness::Gouda || self.demon == Demon::Random {
                inner.len() == members.map(|node| self.graph.edges(node).count()).sum::<usize>()
            } else if rest.len() < component.len() {
                self.has_cycle(&rest, through, resting, fairness)
            } else {
                members
                    .map(|node| wronged(node, Fairness::Weak))
                    .reduce(|a, b| &a & &b)
                    .unwrap()
                    .is_empty()
            }
        })
    }

    /// The worst time of an instance that stabilizes; `None` if it is unbounded.
    pub fn worst(&self, measure: TimeUnit) -> Option<u64> {
        // Pairs of a state and those whom the round still waits for, or who have moved; edges carry their cost.
        let mut runs = DiGraph::<(NodeIndex, Machines), u64>::new();
        let mut numbers = HashMap::new();
        for node in self.graph.node_indices() {
            numbers.insert((node, Machines::new()), runs.add_node((node, Machines::new())));
        }
        let mut done = 0;
        while let Some((node, waiting)) = runs.node_weight(NodeIndex::new(done)).cloned() {
            for step in self.graph.edges(node).filter(|_| !self.graph[node].legal) {
                let movers = &step.weight().movers;
                let round =
                    if waiting.is_empty() { &self.graph[node].privileged } else { &waiting };
                let still = &(round - movers) & &self.graph[step.target()].privileged;
                let (cost, still) = match measure {
                    TimeUnit::Steps => (1, Machines::new()),
                    TimeUnit::Moves => (movers.len() as u64, Machines::new()),
                    TimeUnit::Movers => ((movers - &waiting).len() as u64, movers | &waiting),
                    _ => (waiting.is_empty().into(), still),
                };
                let key = (step.target(), still);
                let next = *numbers.entry(key.clone()).or_insert_with(|| runs.add_node(key));
                runs.add_edge(NodeIndex::new(done), next, cost);
            }
            done += 1;
        }
        let parts = petgraph::algo::condensation(runs, false);
        if parts.edge_references().any(|it| it.source() == it.target() && *it.weight() > 0) {
            return None;
        }
        let mut parts = parts;
        parts.retain_edges(|parts, edge| parts.edge_endpoints(edge).is_some_and(|(a, b)| a != b));
        let mut longest = vec![0; parts.node_count()];
        for part in toposort(&parts, None).unwrap().into_iter().rev() {
            let onward = parts.edges(part).map(|it| it.weight() + longest[it.target().index()]);
            longest[part.index()] = onward.max().unwrap_or(0);
        }
        longest.into_iter().max()
    }
}
