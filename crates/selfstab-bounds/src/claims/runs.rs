//! Tests of what every run does: who keeps moving, how often in a row, and where it leads.
//!
//! "Eventually" is tested without fairness, which is the stronger reading. In a finite graph,
//! every run does something again and again exactly when no run ends and no cycle avoids it.

use selfstab_base::claims::{Objection, Test};
use selfstab_base::{Budget, Error, Fail, Limit};
use selfstab_engine::graph::{Graph, Steps, System};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::{Program, catalogue};
use selfstab_state::{Demon, Fairness, Protocol, State};

use super::searches::objection_to;
use super::{Case, Formula, Sizes};
use crate::Algorithm;
use crate::orbits::Orbits;

const SIZES: Sizes = Sizes { n: 2..=5, l: 1..=3 };
/// How far the values of an unbounded start may differ.
const SPREAD: i64 = 6;
/// The largest k of a bounded ring.
const MAX_K: i64 = 8;

/// The rules whose runs are tested.
#[derive(Clone, Copy)]
pub(super) enum Rules {
    /// Algorithm 1.
    Unbounded,
    Bounded(Algorithm),
    /// With too few states, which only a false claim asks for.
    #[cfg(test)]
    Cramped(Algorithm),
}

/// A test of the runs of some rules under one demon.
#[derive(Clone, Copy)]
pub(super) struct Runs(pub Rules, pub Demon);

impl Runs {
    /// Every run has moves of machine 0 without end.
    pub fn move_machine_zero(self) -> Test {
        self.test("no run ends, and machine 0 moves on every cycle", |graph, _, budget| {
            keep_moving(graph, 0..1, budget)
        })
    }

    /// Every run has moves of every machine without end.
    pub fn move_every_machine(self) -> Test {
        self.test("no run ends, and every machine moves on every cycle", |graph, case, budget| {
            keep_moving(graph, 0..case.n as usize, budget)
        })
    }

    /// Machine 0 cannot make `moves` moves while the last machine makes none.
    pub fn release_within(self, moves: Formula) -> Test {
        self.test(
            "machine 0 cannot move that often while machine n-1 rests",
            move |graph, case, budget| too_many(graph, 0, case, moves(case.n, case.l), budget),
        )
    }

    /// No machine can make `moves` moves while its left neighbour makes none.
    pub fn wait_within(self, moves: i64) -> Test {
        self.test(
            "no machine can move more often while its left neighbour rests",
            move |graph, case, budget| {
                let objection = |machine| too_many(graph, machine, case, moves, budget).transpose();
                (0..case.n as usize).find_map(objection).transpose()
            },
        )
    }

    /// Every run reaches the `wanted` states, and stays in them.
    pub fn settle_in(self, wanted: fn(&State) -> bool) -> Test {
        self.test("every run gets there, and no step leads away", move |graph, _, budget| {
            let unwanted = |state: &State| !wanted(state);
            let cycle = graph.find_cycle(unwanted, |_| true, Fairness::None, budget)?;
            let never = cycle.or_else(|| graph.find_deadlock(unwanted));
            let away = graph.find_step(|state, _, next| wanted(state) && unwanted(next));
            Ok(match (never, away) {
                (Some(run), _) => Some(format!("a run from {:?} never gets there", run.states[0])),
                (_, Some(run)) => Some(format!("a run from {:?} leaves again", run.states[0])),
                _ => None,
            })
        })
    }

    fn test(
        self,
        shown: &'static str,
        objection: impl Fn(&Graph<State>, Case, &Budget) -> Objection + 'static,
    ) -> Test {
        let Self(rules, demon) = self;
        match rules {
            Rules::Unbounded => {
                let program = built_in("alg1");
                Test::of_each(with_spread(&SIZES), SIZES.cases(), shown, move |&case, budget| {
                    let protocol = &unbounded(&program, case)?;
                    objection(&Orbits { protocol, demon }.graph(budget)?, case, budget)
                })
            }
            #[cfg(test)]
            Rules::Cramped(algorithm) => {
                Test::of_each("k = l", SIZES.cases(), shown, move |&case, budget| {
                    let protocol = case.with(|_, l| l).protocol(algorithm)?;
                    objection(&Orbits { protocol: &protocol, demon }.graph(budget)?, case, budget)
                })
            }
            Rules::Bounded(algorithm) => {
                let range = format!("{SIZES}, k = l+1..{MAX_K}");
                let cases = SIZES.cases().flat_map(|case| case.with_each(case.l + 1..=MAX_K));
                Test::of_each(range, cases, shown, move |&instance, budget| {
                    let protocol = instance.protocol(algorithm)?;
                    let graph = Orbits { protocol: &protocol, demon }.graph(budget)?;
                    objection(&graph, instance.case, budget)
                })
            }
        }
    }
}

/// An unbounded algorithm has no violation under any of `demons`.
pub(super) fn stabilizes(program: Program, largest: i64, demons: &'static [Demon]) -> Test {
    let sizes = Sizes { n: 2..=largest, ..SIZES };
    Test::of_each(with_spread(&sizes), sizes.cases(), "no violation", move |&case, budget| {
        let protocol = unbounded(&program, case)?;
        let objection = |&demon: &Demon| {
            let problem = Problem::new(&protocol, demon, budget);
            objection_to(Portfolio::new(Engine::Auto).decide(problem)?.verdict)
        };
        demons.iter().find_map(|demon| objection(demon).transpose()).transpose()
    })
}

pub(super) fn built_in(name: &str) -> Program {
    catalogue::find(name).expect("it is built in").program()
}

fn with_spread(sizes: &Sizes) -> String {
    format!("{sizes}, spread {SPREAD}")
}

fn unbounded(program: &Program, Case { n, l, .. }: Case) -> Result<Protocol, Error> {
    let params = [("n", n), ("l", l), ("spread", SPREAD)].map(|(name, it)| (name.to_owned(), it));
    program.instantiate(&params.into()).map_err(Error::defect)
}

/// A run on which one of `machines` stops moving.
pub(super) fn keep_moving(
    graph: &Graph<State>,
    machines: impl IntoIterator<Item = usize>,
    budget: &Budget,
) -> Objection {
    if let Some(run) = graph.find_deadlock(|_| true) {
        return Ok(Some(format!("a run from {:?} ends", run.states[0])));
    }
    for machine in machines {
        let without = |movers: &[usize]| !movers.contains(&machine);
        if let Some(cycle) = graph.find_cycle(|_| true, without, Fairness::None, budget)? {
            let state = &cycle.states[0];
            return Ok(Some(format!("machine {machine} never moves on a cycle through {state:?}")));
        }
    }
    Ok(None)
}

/// A run in which `machine` makes this many `moves`, and its left neighbour none.
fn too_many(
    graph: &Graph<State>,
    machine: usize,
    case: Case,
    moves: i64,
    budget: &Budget,
) -> Objection {
    let left = (machine + case.n as usize - 1) % case.n as usize;
    let streaks = Graph::explore(&Streaks { graph, machine, left, moves }, None, budget)?;
    Ok(streaks.find_state(|&(_, count)| count == moves).map(|run| {
        let start = &graph.states()[run.states[0].0];
        format!("from {start:?}, machine {machine} moves {moves} times and machine {left} never")
    }))
}

/// The runs in which `left` rests, from any node, with a count of the moves of `machine`.
struct Streaks<'a> {
    graph: &'a Graph<State>,
    machine: usize,
    left: usize,
    moves: i64,
}

impl System for Streaks<'_> {
    type State = (usize, i64);
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = (usize, i64)> {
        (0..self.graph.states().len()).map(|node| (node, 0))
    }

    fn successors(
        &self,
        &(node, count): &(usize, i64),
        steps: &mut Steps<(usize, i64)>,
    ) -> Result<(), Limit> {
        for (movers, next) in self.graph.steps(node) {
            if count < self.moves && !movers.contains(&self.left) {
                steps.push(movers, (next, count + i64::from(movers.contains(&self.machine))));
            }
        }
        Ok(())
    }
}
