//! Algorithms 1 and 1′, whose values are whole numbers without bound.
//!
//! No search covers all of Zⁿ. This one covers every start whose values differ by at most
//! `spread`, and all that those can reach, modulo shift. That is a finite graph: machine 0 never
//! moves to more than l above the last machine, and a value falls by at most one at each other.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use selfstab_base::{Error, Fail, FastSet, Limit};
use selfstab_engine::graph::Graph;
use selfstab_engine::violations::{Symptom, first_violation};
use selfstab_engine::{Cost, Decided, Engine, Problem, Query, Solver, Starts, Task};
use selfstab_lang::{Params, Program};
use selfstab_state::replay::Replay;
use selfstab_state::{
    Basis, Counterexample, Expr, Feature, Features, Shift, State, TimeUnit, Trace, Worst,
};

use crate::orbits::{Orbits, Values};

/// With the spread and every constant at most this, a run stays far inside the declared domain.
const MAX_PARAMETER: u64 = 100_000;
const TOO_WIDE: Limit = Limit::Size("without a bound on values, l and spread go up to 100000");

/// An unbounded algorithm of Flatebo, Datta and Schoone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// Algorithm 1: a machine passes on all of its privileges.
    One,
    /// Algorithm 1′: a machine may also keep one.
    OnePrime,
}

impl Variant {
    /// Both algorithms.
    pub const ALL: [Self; 2] = [Self::One, Self::OnePrime];

    /// Its name among the built-in algorithms.
    pub fn name(self) -> &'static str {
        match self {
            Self::One => "alg1",
            Self::OnePrime => "alg1-prime",
        }
    }

    /// Its rules, as `.stab` text with the parameters n, l and spread.
    fn source(self) -> &'static str {
        match self {
            Self::One => include_str!("alg1.stab"),
            Self::OnePrime => include_str!("alg1-prime.stab"),
        }
    }

    /// Its rules, parsed.
    pub fn program(self) -> &'static Program {
        static PROGRAMS: LazyLock<[Program; 2]> = LazyLock::new(|| {
            Variant::ALL.map(|it| Program::parse(it.source()).expect("a built-in text parses"))
        });
        &PROGRAMS[self as usize]
    }
}

/// Where the runs of `program` start. Only the text of a [`Variant`], comments and layout apart, is
/// known to stay within a finite graph, and so to mean whole numbers by its domain.
pub fn starts(program: &Program, values: &Params) -> Starts {
    let is_variant = Variant::ALL.iter().any(|it| it.program().canonical() == program.canonical());
    values.get("spread").filter(|_| is_variant).map_or(Starts::All, |&it| Starts::Spread(it))
}

/// Solves problems whose starts are a [spread](Starts::Spread), state by state.
#[derive(Default)]
pub struct Unbounded {
    /// The graph of the latest problem that was decided.
    explored: Option<Explored>,
}

impl Solver for Unbounded {
    fn name(&self) -> &'static str {
        Engine::Explicit.name()
    }

    fn supports(&self) -> Features {
        Features::NONE
    }

    fn refusal(&self, feature: Feature) -> String {
        format!("{feature} needs bounded variables")
    }

    fn serves(&self, problem: &Problem<'_>, query: Query) -> Result<(), &'static str> {
        match (problem.starts, problem.symmetry) {
            (Starts::Spread(_), _) if !query.is_basic() => Err("movers need bounded variables"),
            (Starts::Spread(_), true) => Ok(()),
            _ => Err("an unbounded algorithm is searched only modulo its shift"),
        }
    }

    fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
        Cost::Unpredictable
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let problem @ Problem { protocol, demon, notion, budget, .. } = task.problem;
        (task.shift, self.explored) = (Shift::new(protocol, vec![0]), None);
        let explored = self.explored.insert(Explored::new(problem)?);
        let counterexample =
            first_violation(protocol, problem.demon, notion.stabilization, |it| {
                explored.find(problem, it)
            })?
            .map(|(violation, trace)| Counterexample { violation, trace });
        let replay = Replay::new(protocol, demon, budget);
        match &counterexample {
            // Its copies climb for ever, so only the first lap can be replayed.
            Some(found) if found.trace.shift > Some(0) => replay.run(&found.trace)?,
            Some(found) => replay.under(notion).counterexample(found)?,
            None => {}
        }
        Ok(Decided { basis: Basis::Search, counterexample })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let problem @ Problem { protocol, demon, budget, .. } = task.problem;
        let Explored { graph, legal } =
            self.explored.as_ref().ok_or_else(|| Error::defect("no graph"))?;
        let Some((count, run)) = graph.worst(|state| legal.contains(state), unit, budget)? else {
            return Ok(Worst::Unbounded);
        };
        let run = orbits(problem).lift(&run)?;
        match Replay::new(protocol, demon, budget).time(&run, unit)? {
            replayed if replayed == count => Ok(Worst::Attained { count, run }),
            other => Err(Error::defect(format!("a worst run takes {other}, not {count}"))),
        }
    }
}

fn orbits(Problem { protocol, demon, starts, .. }: Problem<'_>) -> Orbits<'_> {
    let spread = if let Starts::Spread(spread) = starts { spread } else { 0 };
    Orbits { protocol, demon, values: Values::Spread(spread) }
}

/// The graph of one problem.
struct Explored {
    graph: Graph<State>,
    /// The legal states, of which there are few.
    legal: FastSet<State>,
}

impl Explored {
    fn new(problem @ Problem { protocol, starts, budget, .. }: Problem<'_>) -> Result<Self, Error> {
        let mut largest = if let Starts::Spread(spread) = starts { spread as u64 } else { 0 };
        protocol.goal().legal.visit(&mut |part| {
            if let Expr::Int(constant) = part {
                largest = largest.max(constant.unsigned_abs());
            }
        });
        if largest > MAX_PARAMETER {
            return Err(TOO_WIDE.into());
        }
        let graph = orbits(problem).graph(budget)?;
        let mut legal = FastSet::default();
        for (node, state) in graph.states().iter().enumerate() {
            if node % 4096 == 0 {
                budget.poll()?;
            }
            if protocol.is_legal(state)? {
                legal.insert(state.clone());
            }
        }
        Ok(Self { graph, legal })
    }

    fn find(&self, problem: Problem<'_>, symptom: Symptom) -> Result<Option<Trace>, Error> {
        let (graph, Problem { protocol, notion, budget, .. }) = (&self.graph, problem);
        let fairness = notion.fairness;
        let is_legal = |state: &State| self.legal.contains(state);
        let is_illegal = |state: &State| !is_legal(state);
        let run = match symptom {
            Symptom::IllegalCycle => graph.find_cycle(is_illegal, |_| true, fairness, budget)?,
            Symptom::LegalCycle(resting) => {
                let allowed = |movers: &[usize]| resting.is_none_or(|it| !movers.contains(&it));
                graph.find_cycle(is_legal, allowed, fairness, budget)?
            }
            Symptom::IllegalDeadlock => graph.find_deadlock(is_illegal).map(|it| it.last_steps(0)),
            Symptom::LegalDeadlock => graph.find_deadlock(is_legal).map(|it| it.last_steps(0)),
            Symptom::Escape => {
                let run = graph.find_step(|state, _, next| is_legal(state) && is_illegal(next));
                run.map(|it| it.last_steps(1))
            }
            Symptom::DeadEnd
            | Symptom::Trap
            | Symptom::Relapse
            | Symptom::Unanswered(_)
            | Symptom::Broken(_) => {
                return Err(Error::defect(
                    "a solver was asked for a notion that it does not serve",
                ));
            }
            // Where `safe` has no value, the replay reports the fault.
            Symptom::Unsafe => {
                let run = graph.find_state(|it| is_legal(it) && protocol.is_safe(it) != Ok(true));
                run.map(|it| it.last_steps(0))
            }
        };
        let Some(mut trace) = run.map(|it| orbits(problem).lift(&it)).transpose()? else {
            return Ok(None);
        };
        if matches!(symptom, Symptom::IllegalCycle | Symptom::LegalCycle(_)) {
            let (amount, size) = (trace.last()[0] - trace.states[0][0], protocol.domain(0).size());
            trace.shift = Some(amount.rem_euclid(size as i64) as u64);
            trace.shifted = Shift::new(protocol, vec![0]);
        }
        Ok(Some(trace))
    }
}
