//! Runs as the reason for a clause, and their replay on what the denial of that clause tells.

use indexmap::IndexSet;
use itertools::Itertools;
use selfstab_base::{Budget, BuildFastHasher, Limit};
use selfstab_state::{Scheduler, State};
use serde::{Deserialize, Serialize};

use crate::graph::{Edge, Graph, Node};
use crate::instance::{Instance, Move};
use crate::logic::Situation;
use crate::sketch::Sketch;
use crate::table::{Clause, Knowledge};

/// The most tuples that are listed to show that none is a start.
const MAX_TUPLES: u64 = 1 << 16;

/// A run, which is only a claim until it is replayed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its first state.
    pub start: State,
    /// The moves of each step, by rising machine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Vec<Move>>,
    /// The state of which the first is a corruption.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<State>,
    /// Whether it stands for all runs from its first state too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

/// A clause, with the runs that show a violation in every protocol that breaks it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breach {
    /// The number of machines.
    pub n: usize,
    /// The clause.
    pub clause: Clause,
    /// The runs. Having none stands for all runs from all states.
    pub runs: Vec<Run>,
}

/// The proof that no tables serve a sketch. Its clauses are numbered from 0, in the order of these fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refutation {
    /// Some of the sketch's [premises](Sketch::premises).
    pub premises: Vec<Clause>,
    /// The clauses that have runs as their reasons.
    pub breaches: Vec<Breach>,
    /// Each further clause, with the numbers of the earlier ones from which unit propagation gives it. The last is empty.
    pub derived: Vec<(Clause, Vec<usize>)>,
}

/// A graph that is being built.
struct Replay<'a> {
    sketch: &'a Sketch,
    instance: &'a Instance,
    knowledge: &'a Knowledge,
    states: IndexSet<State, BuildFastHasher>,
    nodes: Vec<(Node, Situation<'a>)>,
    edges: Vec<(usize, Edge)>,
}

impl Sketch {
    /// The states of `runs`, and the graph of those of their steps that `knowledge` makes possible. There
    /// is none if they have a state or a move that does not fit `instance`.
    pub fn replay(
        &self,
        instance: &Instance,
        runs: &[Run],
        knowledge: &Knowledge,
        budget: &Budget,
    ) -> Result<Option<(Graph, Vec<State>)>, Limit> {
        let (states, nodes, edges) = Default::default();
        let mut replay = Replay { sketch: self, instance, knowledge, states, nodes, edges };
        let (mut graph, mut open) = (Graph::default(), Vec::new());
        for run in runs {
            let Some(first) = replay.follow(run, &mut graph) else { return Ok(None) };
            open.extend(run.closed.then_some(first));
        }
        if runs.is_empty() && instance.count(0..instance.width()) <= MAX_TUPLES {
            let tuples = instance.states_over((0..instance.width()).collect());
            open.extend(tuples.filter_map(|tuple| replay.start(&tuple)));
            graph.is_whole = !open.is_empty();
        }
        replay.close(open, budget)?;
        let Replay { states, nodes, mut edges, .. } = replay;
        graph.nodes = nodes.into_iter().map(|(node, _)| node).collect();
        edges.sort_by_key(|(from, _)| *from);
        for own in edges.chunk_by(|one, next| one.0 == next.0) {
            let first = graph.edges.len() as u32;
            graph.nodes[own[0].0].edges = first..first + own.len() as u32;
            graph.edges.extend(own.iter().map(|(_, edge)| edge));
        }
        Ok(Some((graph, states.into_iter().collect())))
    }

    /// Whether `runs` show a violation in every protocol that agrees with `knowledge`.
    pub fn refutes(
        &self,
        instance: &Instance,
        runs: &[Run],
        knowledge: &Knowledge,
        budget: &Budget,
    ) -> Result<bool, Limit> {
        let replayed = self.replay(instance, runs, knowledge, budget)?;
        Ok(replayed.is_some_and(|(graph, _)| !graph.flaws(instance, 1).is_empty()))
    }

    /// Whether the runs of `breach` show that every protocol which stabilizes meets its clause.
    pub fn confirms(&self, breach: &Breach, budget: &Budget) -> Result<bool, Limit> {
        let Breach { n, clause, runs } = breach;
        let instance = self.instances.iter().find(|instance| instance.size() == *n);
        let Some(instance) = instance.filter(|_| self.has_variables(clause)) else {
            return Ok(false);
        };
        let denial = self.knowledge(clause.iter().map(|literal| -literal));
        self.refutes(instance, runs, &denial, budget)
    }

    /// Whether each literal of `clause` is about a variable of the tables.
    pub fn has_variables(&self, clause: &Clause) -> bool {
        clause
            .iter()
            .all(|literal| (1..self.rows.len()).contains(&(literal.unsigned_abs() as usize)))
    }
}

impl Replay<'_> {
    fn node(&mut self, state: State) -> usize {
        let (node, is_new) = self.states.insert_full(state);
        if is_new {
            let (tables, state) = (&self.sketch.tables, &self.states[node]);
            let situation = Situation::new(self.instance, tables, self.knowledge, state);
            let machines = 0..self.instance.size();
            let duties = machines.fold(0, |duties, machine| duties | situation.duties(machine));
            let own = Node { facts: situation.facts(), duties, ..Node::default() };
            self.nodes.push((own, situation));
        }
        node
    }

    /// The node of `values`, if they are a state.
    fn start(&mut self, values: &[i64]) -> Option<usize> {
        let is_state = self.instance.fits(0..self.instance.width(), values)
            && self.instance.protocol.is_assumed(values) == Ok(true);
        is_state.then(|| self.node(values.to_vec()))
    }

    /// Adds the states of `run` and its possible steps, and gives its first node.
    fn follow(&mut self, run: &Run, graph: &mut Graph) -> Option<usize> {
        let (first, Instance { protocol, notion, .. }) = (self.start(&run.start)?, self.instance);
        if let Some(origin) = &run.origin {
            graph.corruptions.push([self.start(origin)?, first]);
            protocol
                .corrupted(origin, &run.start)
                .filter(|hit| Some(hit.len()) <= notion.faults)?;
        }
        run.steps.iter().try_fold(first, |from, moves| {
            moves.iter().all(|made| self.instance.has_shape(made)).then(|| {
                let to = self.node(self.instance.after(&self.states[from], moves));
                if self.is_step(from, moves) {
                    self.link(from, moves, to);
                }
                to
            })
        })?;
        Some(first)
    }

    /// Whether the demon is known to be able to make just these `moves` in the node `from`.
    fn is_step(&self, from: usize, moves: &[Move]) -> bool {
        let (Instance { protocol, demon, .. }, (node, situation)) =
            (self.instance, &self.nodes[from]);
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(*demon);
        let is_possible = |(place, made): (usize, &Move)| {
            let earlier = moves[..place].iter().map(|other| other.0);
            earlier.clone().all(|other| other < made.0)
                && scheduler.may_join(protocol, earlier, made.0)
                && situation.allows((&self.sketch.tables, self.knowledge), &self.states[from], made)
        };
        let mut privileged = (0..self.instance.size()).filter(|bit| node.duties >> bit & 1 == 1);
        !moves.is_empty()
            && moves.iter().enumerate().all(is_possible)
            && (!all_move || privileged.all(|machine| moves.iter().any(|made| made.0 == machine)))
    }

    fn link(&mut self, from: usize, moves: &[Move], to: usize) {
        let pays = moves.iter().fold(0, |pays, made| pays | self.instance.pays[made.0][made.1]);
        let breaks = self.nodes[from].1.step_breaks(&self.states[to], pays);
        self.edges.push((from, Edge { pays, to: to as u32, breaks }));
    }

    /// Adds every step of every run from the `open` nodes, as far as states have all their moves known.
    fn close(&mut self, mut open: Vec<usize>, budget: &Budget) -> Result<(), Limit> {
        let (instance, mut memory) = (self.instance, budget.reserve(0)?);
        while let Some(from) = open.pop() {
            let (state, (node, situation)) = (self.states[from].clone(), &self.nodes[from]);
            if node.is_complete {
                continue;
            }
            let known = (&self.sketch.tables[..], self.knowledge);
            let options =
                (0..instance.size()).map(|machine| situation.moves(known, &state, machine));
            let Some(options) = options.collect::<Option<Vec<_>>>() else { continue };
            self.nodes[from].0.is_complete = true;
            Scheduler::of(instance.demon).for_each_choice(
                &instance.protocol,
                &options,
                &[],
                |choice| {
                    let moves = choice.iter().map(|(_, made)| (*made).clone()).collect_vec();
                    let to = self.node(instance.after(&state, &moves));
                    self.link(from, &moves, to);
                    open.push(to);
                    let bytes = self.edges.len() * 64 + self.nodes.len() * (200 + 48 * state.len());
                    memory.resize(bytes as u64).and(budget.poll())
                },
            )?;
        }
        Ok(())
    }
}
