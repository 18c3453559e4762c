//! Read/write atomicity, from its definition, by listing every state and every step.
//!
//! A machine has a private copy of each variable that it reads of a neighbour, and its rules read the copies. One more rule
//! for each neighbour is enabled when a copy of that neighbour's differs, and renews those copies. Such a read is owed a move
//! while it stays enabled. It counts for time, and not for `live every machine`, `moved` or the fairness owed to its machine.
//! Conditions are about the true values, and `legal` is read as `legal always`.
//!
//! All that it takes from the product is the protocol of the file *without* the flag.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use selfstab_state::{
    ClaimKind, Demon, Expr, Fairness, Liveness, Notion, Protocol, TimeUnit, Violation,
};

/// The true values, and each copy by its reader and its original.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct State {
    pub truth: Vec<i64>,
    pub copies: BTreeMap<(usize, usize), i64>,
}

/// What may be owed a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Debt {
    Machine(usize),
    /// That of a `fair` line, by its number.
    Rules(usize),
    /// By its reader and its neighbour.
    Read(usize, usize),
}

struct Move {
    machine: usize,
    truth: Vec<(usize, i64)>,
    copies: Vec<((usize, usize), i64)>,
    pays: Vec<Debt>,
}

struct Step {
    next: usize,
    movers: BTreeSet<usize>,
    pays: BTreeSet<Debt>,
}

type States = BTreeSet<usize>;

pub struct World<'a> {
    plain: &'a Protocol,
    demon: Demon,
    notion: Notion,
    pub states: Vec<State>,
    steps: Vec<Vec<Step>>,
    pub legal: States,
    pub starts: States,
}

/// Each machine, with each variable of a neighbour that it reads. A constant is no variable, and a ghost only looks on.
pub fn copied(plain: &Protocol) -> BTreeSet<(usize, usize)> {
    let mut found = BTreeSet::new();
    for (reader, machine) in plain.machines().iter().enumerate() {
        for action in &machine.actions {
            let real = action.assignments().filter(|(own, _)| !plain.declaration(*own).is_ghost);
            for expr in real.map(|(_, value)| value).chain([&action.guard]) {
                expr.visit(&mut |part| match *part {
                    Expr::Var(read) if !plain.declaration(read).constant => found.extend(
                        (plain.variables()[read].owner != reader).then_some((reader, read)),
                    ),
                    _ => {}
                });
            }
        }
    }
    found
}

fn moves(plain: &Protocol, state: &State, machine: usize) -> Vec<Move> {
    let held = || state.copies.iter().filter(|((reader, _), _)| *reader == machine);
    let (mut seen, mut found) = (state.truth.clone(), Vec::new());
    held().for_each(|(&(_, original), &value)| seen[original] = value);
    for (position, action) in plain.machines()[machine].actions.iter().enumerate() {
        if plain.eval(&action.guard, &seen) == Ok(1) {
            let truth = action.assignments().map(|(own, value)| {
                let from = if plain.declaration(*own).is_ghost { &state.truth } else { &seen };
                (*own, plain.eval(value, from).unwrap())
            });
            let lines = plain.goal().duties.iter();
            let lines =
                lines.positions(|duty| duty.machine == machine && duty.actions.contains(&position));
            let pays = lines.map(Debt::Rules).chain([Debt::Machine(machine)]).collect();
            found.push(Move { machine, truth: truth.collect(), copies: Vec::new(), pays });
        }
    }
    for &neighbour in &plain.machines()[machine].neighbours {
        let theirs =
            held().filter(|((_, original), _)| plain.variables()[*original].owner == neighbour);
        let copies = theirs.map(|(&copy, _)| (copy, state.truth[copy.1])).collect_vec();
        if copies.iter().any(|(copy, value)| state.copies[copy] != *value) {
            let pays = vec![Debt::Read(machine, neighbour)];
            found.push(Move { machine, truth: Vec::new(), copies, pays });
        }
    }
    found
}

impl<'a> World<'a> {
    pub fn new(plain: &'a Protocol, demon: Demon, notion: Notion) -> Self {
        let values = copied(plain)
            .into_iter()
            .map(|copy| plain.domain(copy.1).values().map(|value| (copy, value)).collect_vec());
        let truths = plain.tuples().filter(|truth| plain.is_assumed(truth).unwrap());
        let states = truths.cartesian_product(values.multi_cartesian_product());
        let states = states
            .map(|(truth, copies)| State { truth, copies: copies.into_iter().collect() })
            .collect_vec();
        let number: HashMap<_, _> = states.iter().zip(0..).collect();
        let steps = |state: &State| {
            let all = (0..plain.machines().len()).map(|machine| moves(plain, state, machine));
            let all = all.filter(|own| !own.is_empty()).collect_vec();
            let are_neighbours = |(one, other): (&&Vec<Move>, &&Vec<Move>)| {
                plain.machines()[one[0].machine].neighbours.contains(&other[0].machine)
            };
            let sets = all.iter().powerset().skip(1).filter(|movers| match demon {
                Demon::Distributed => true,
                Demon::Synchronous => movers.len() == all.len(),
                Demon::LocallyCentral => !movers.iter().tuple_combinations().any(are_neighbours),
                _ => movers.len() == 1,
            });
            let step = |made: Vec<&Move>| {
                let mut next = state.clone();
                made.iter()
                    .flat_map(|made| &made.truth)
                    .for_each(|&(own, value)| next.truth[own] = value);
                next.copies.extend(made.iter().flat_map(|made| made.copies.clone()));
                let pays = made.iter().flat_map(|made| made.pays.clone()).collect();
                Step {
                    next: number[&next],
                    movers: made.iter().map(|made| made.machine).collect(),
                    pays,
                }
            };
            sets.flat_map(|movers| movers.into_iter().multi_cartesian_product()).map(step).collect()
        };
        let (steps, legal, starts) =
            (states.iter().map(steps).collect(), States::new(), States::new());
        let mut world = Self { plain, demon, notion, states, steps, legal, starts };
        let mut legal = world.select(|truth| plain.is_legal(truth).unwrap());
        while world.legal != legal {
            world.legal = legal.clone();
            legal.retain(|&state| {
                world.steps[state].iter().all(|step| world.legal.contains(&step.next))
            });
        }
        let mut starts = world.select(|truth| plain.is_start_under(notion, truth).unwrap());
        if let Some(faults) = notion.faults {
            starts
                .retain(|&start| legal.iter().any(|&origin| world.is_near(origin, start, faults)));
        }
        Self { starts, ..world }
    }

    fn select(&self, holds: impl Fn(&[i64]) -> bool) -> States {
        self.states.iter().positions(|state| holds(&state.truth)).collect()
    }

    /// A fault strikes a machine with its copies.
    fn is_near(&self, one: usize, other: usize, faults: usize) -> bool {
        let (one, other) = (&self.states[one], &self.states[other]);
        let differing = one.copies.iter().filter(|(copy, value)| other.copies[copy] != **value);
        let struck = self.plain.corrupted(&one.truth, &other.truth);
        struck.is_some_and(|struck| {
            differing.map(|(copy, _)| copy.0).chain(struck).unique().count() <= faults
        })
    }

    /// Whether these `movers` can take one state to another.
    pub fn has_step(&self, from: &State, movers: &BTreeSet<usize>, to: &State) -> bool {
        let steps = &self.steps[self.states.iter().position(|state| state == from).unwrap()];
        steps.iter().any(|step| step.movers == *movers && self.states[step.next] == *to)
    }

    fn reach(&self, from: &States, within: &States) -> States {
        let (mut found, mut open) = (States::new(), Vec::from_iter(from.iter().copied()));
        while let Some(state) = open.pop() {
            if within.contains(&state) && found.insert(state) {
                open.extend(self.steps[state].iter().map(|step| step.next));
            }
        }
        found
    }

    fn fairness_to(&self, debt: Debt) -> Fairness {
        match debt {
            Debt::Machine(_) => self.notion.fairness,
            Debt::Rules(line) if self.plain.goal().duties[line].is_strong => Fairness::Strong,
            Debt::Rules(_) | Debt::Read(..) => Fairness::Weak,
        }
    }

    /// Whether a fair run stays `within` these states for ever, and the `idle` machine does nothing but read in it.
    fn has_cycle(&self, within: &States, idle: Option<usize>) -> bool {
        let is_allowed =
            |step: &&Step| idle.is_none_or(|idle| !step.pays.contains(&Debt::Machine(idle)));
        let edges = within.iter().flat_map(|&state| {
            self.steps[state].iter().filter(is_allowed).map(move |step| (state, step.next))
        });
        let graph =
            DiGraphMap::<_, ()>::from_edges(edges.filter(|(_, next)| within.contains(next)));
        tarjan_scc(&graph).into_iter().map(States::from_iter).any(|part| {
            let all = part.iter().flat_map(|&state| &self.steps[state]);
            let inner = all
                .clone()
                .filter(is_allowed)
                .filter(|step| part.contains(&step.next))
                .collect_vec();
            let paid = BTreeSet::from_iter(inner.iter().flat_map(|step| step.pays.iter().copied()));
            let wronged = |state: usize, kind: Fairness| -> BTreeSet<Debt> {
                let enabled = self.steps[state].iter().flat_map(|step| &step.pays - &paid);
                enabled.filter(|&debt| self.fairness_to(debt) == kind).collect()
            };
            let rest: States = part
                .iter()
                .copied()
                .filter(|&state| wronged(state, Fairness::Strong).is_empty())
                .collect();
            if inner.is_empty() {
                false
            } else if self.notion.fairness == Fairness::Gouda || self.demon == Demon::Random {
                inner.len() == all.count()
            } else if rest != part {
                self.has_cycle(&rest, idle)
            } else {
                let each = part.iter().map(|&state| wronged(state, Fairness::Weak));
                each.reduce(|one, other| &one & &other).unwrap().is_empty()
            }
        })
    }

    fn breaks(&self, kind: ClaimKind, state: usize) -> bool {
        let (plain, truth) = (self.plain, &self.states[state].truth);
        let is_false = |values: &[i64]| plain.eval(plain.goal().claimed(kind), values) == Ok(0);
        let by_step = |step: &Step| {
            let moved = step
                .movers
                .iter()
                .copied()
                .filter(|&mover| step.pays.contains(&Debt::Machine(mover)));
            is_false(&plain.step_values(truth, moved, &self.states[step.next].truth))
        };
        if kind.is_of_steps() { self.steps[state].iter().any(by_step) } else { is_false(truth) }
    }

    /// The first violation, in the order in which they are reported.
    pub fn violation(&self) -> Option<Violation> {
        let (plain, reached) = (self.plain, self.reach(&self.starts, &self.select(|_| true)));
        let (legal, illegal) = (&reached & &self.legal, &reached - &self.legal);
        let ends = |states: &States| states.iter().any(|&state| self.steps[state].is_empty());
        let lasts = |states: &States, idle| ends(states) || self.has_cycle(states, idle);
        let is_broken = |states: &States, kinds: [ClaimKind; 2]| {
            states.iter().cartesian_product(kinds).any(|(&state, kind)| self.breaks(kind, state))
        };
        let is_unanswered = |response| {
            let [asked, answered] = [0, 1]
                .map(|side| self.select(|truth| plain.responds(response, truth).unwrap()[side]));
            lasts(&self.reach(&asked, &(&legal - &answered)), None)
        };
        let liveness = plain.goal().liveness;
        let starves = (0..plain.goal().responses.len()).any(is_unanswered)
            || liveness == Liveness::EveryMachine
                && (0..plain.machines().len()).any(|idle| lasts(&legal, Some(idle)));
        let (cycle, deadlock) = (self.has_cycle(&illegal, None), ends(&illegal));
        let found = [
            (if self.demon == Demon::Random { Violation::Trap } else { Violation::Cycle }, cycle),
            (Violation::Deadlock, deadlock),
            (Violation::Safety, is_broken(&legal, [ClaimKind::Safe, ClaimKind::SafeStep])),
            (
                Violation::Invariant,
                is_broken(&reached, [ClaimKind::Invariant, ClaimKind::InvariantStep]),
            ),
            (Violation::Starvation, starves),
            (
                Violation::Nontermination,
                liveness == Liveness::Silent && self.has_cycle(&legal, None),
            ),
        ];
        found.into_iter().find_map(|(violation, is_found)| is_found.then_some(violation))
    }

    /// The worst time to a legal state. It is `u64::MAX` if there is no bound.
    pub fn worst(&self, unit: TimeUnit) -> u64 {
        let mask = |machines: &BTreeSet<usize>| {
            machines.iter().fold(0_u32, |all, machine| all | 1 << machine)
        };
        let privileged =
            |state: usize| self.steps[state].iter().fold(0, |all, step| all | mask(&step.movers));
        // A place is a state, with the machines that its round waits for, or else with those that have moved.
        let mut graph = DiGraphMap::<(usize, u32), u64>::new();
        let mut open = self.starts.iter().map(|&start| graph.add_node((start, 0))).collect_vec();
        while let Some(place @ (state, marked)) = open.pop() {
            for step in self.steps[state].iter().filter(|_| !self.legal.contains(&state)) {
                let (moved, round) =
                    (mask(&step.movers), if marked == 0 { privileged(state) } else { marked });
                let (cost, marked) = match unit {
                    TimeUnit::Steps => (1, 0),
                    TimeUnit::Moves => (moved.count_ones(), 0),
                    TimeUnit::Rounds => {
                        ((marked == 0).into(), round & !moved & privileged(step.next))
                    }
                    _ => ((moved & !marked).count_ones(), marked | moved),
                };
                let after = (step.next, marked);
                open.extend((!graph.contains_node(after)).then_some(after));
                let known = graph.edge_weight(place, after).copied().unwrap_or(0);
                graph.add_edge(place, after, known.max(cost.into()));
            }
        }
        // Each component comes after all that it leads to.
        let mut longest = HashMap::<_, u64>::new();
        for part in tarjan_scc(&graph) {
            let edges = part.iter().flat_map(|&place| graph.edges(place));
            let lengths = edges.map(|(_, after, &cost)| match longest.get(&after) {
                Some(rest) => rest.saturating_add(cost),
                None => cost.saturating_mul(u64::MAX),
            });
            let length = lengths.max().unwrap_or(0);
            longest.extend(part.into_iter().map(|place| (place, length)));
        }
        self.starts.iter().map(|&start| longest[&(start, 0)]).max().unwrap_or(0)
    }
}
