//! The window method and the constructions, as solvers of any protocol with the report's rules.
//!
//! Neither knows of fairness, and neither need: for k > l every machine moves on every cycle of
//! such a ring, so every cycle is fair.

use std::cell::RefCell;
use std::rc::Rc;

use selfstab_base::{Error, Fail, Limit};
use selfstab_engine::{Cost, Decided, Engine, Problem, Query, Solver, Task};
use selfstab_lang::Program;
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Counterexample, Features, Notion, Shift};

use crate::window::{self, Window};
use crate::{GapRing, recognise, witness};

/// Solves the instances of one program by the window method.
pub struct WindowMethod {
    pub is_verbatim: bool,
    pub notes: Rc<RefCell<Notes>>,
}

/// What passes between the solver of single instances and the search through all k.
#[derive(Default)]
pub struct Notes {
    /// The proof by patterns, if any, of the last instance that was asked about alone.
    pub latest: Option<window::PatternProof>,
    /// The latest k that was too large to search, and why.
    pub too_large: Option<(u64, Limit)>,
}

impl Solver for WindowMethod {
    fn name(&self) -> &'static str {
        Engine::Window.name()
    }

    fn supports(&self) -> Features {
        Features::NONE
    }

    fn serves(&self, problem: &Problem<'_>, query: Query) -> Result<(), &'static str> {
        if query != Query::Verdict {
            return Err("the window engine gives verdicts, not times");
        }
        Err(match recognise::instance(problem.protocol, problem.demon) {
            None => {
                "the window engine serves only alg2, alg3 and their variants, known by their rules"
            }

            Some(_) if !problem.symmetry => {
                "the window engine cannot do without the shift symmetry"
            }
            Some((ring, k)) if k <= ring.l => "the window engine needs k > l",
            Some((ring, k)) if window::covers(&ring, k) => return Ok(()),
            Some(_) => "the window engine serves only the central and distributed demons",
        })
    }

    fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
        Cost::Specialised
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let ((ring, k), problem) = (recognised(task)?, task.problem);
        task.shift = Shift::new(problem.protocol, vec![0]);
        if let Some((_, limit)) = self.notes.borrow().too_large.filter(|&(known, _)| known == k) {
            return Err(limit.into());
        }
        let mut window = Window::new(ring, problem.budget)?;
        let Decided { basis, counterexample } = window.decide(k)?;
        self.notes.borrow_mut().latest = window.proof().cloned();
        let own = counterexample.map(|cycle| in_own_rules(cycle, problem, self.is_verbatim));
        Ok(Decided { basis, counterexample: own.transpose()? })
    }
}

/// Shows an instance of one program to fail, by a constructed cycle, or leaves it undecided.
pub struct Construction {
    is_verbatim: bool,
    cycle: Option<Counterexample>,
}

impl Construction {
    /// For an instance of `program`, with its `cycle` if that has been constructed already.
    pub fn new(program: &Program, cycle: Option<Counterexample>) -> Self {
        Self { is_verbatim: recognise::verbatim(program).is_some(), cycle }
    }
}

impl Solver for Construction {
    fn name(&self) -> &'static str {
        Basis::Construction.name()
    }

    fn supports(&self) -> Features {
        Features::NONE
    }

    fn serves(&self, problem: &Problem<'_>, _: Query) -> Result<(), &'static str> {
        recognise::instance(problem.protocol, problem.demon)
            .and_then(|it| it.0.report())
            .map(drop)
            .ok_or(witness::OTHER_RULES)
    }

    fn cost(&self, _: &Task<'_>, _: Query) -> Cost {
        Cost::Specialised
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        const OUT_OF_REACH: Limit = Limit::Size("no construction gives a cycle for this k");
        let ((ring, k), budget) = (recognised(task)?, task.problem.budget);
        let cycle =
            self.cycle.take().or_else(|| witness::constructed_cycle(ring.report()?, k, budget));
        let cycle = cycle.ok_or_else(|| budget.poll().err().unwrap_or(OUT_OF_REACH))?;
        let counterexample = Some(in_own_rules(cycle, task.problem, self.is_verbatim)?);
        Ok(Decided { basis: Basis::Construction, counterexample })
    }
}

fn recognised(task: &Task<'_>) -> Result<(GapRing, u64), Error> {
    let found = recognise::instance(task.problem.protocol, task.problem.demon);
    found.ok_or_else(|| Error::defect("a solver was given rules that it does not serve"))
}

/// `cycle`, which has been replayed on the method's own text without fairness, with the problem's
/// own numbers for its rules, and replayed on those.
fn in_own_rules(
    mut cycle: Counterexample,
    Problem { protocol, demon, notion, budget, .. }: Problem<'_>,
    is_verbatim: bool,
) -> Result<Counterexample, Error> {
    if is_verbatim && notion == Notion::default() {
        return Ok(cycle);
    }
    for (moves, states) in cycle.trace.moves.iter_mut().zip(cycle.trace.states.windows(2)) {
        budget.poll()?;
        for step in moves {
            let choices = protocol.choices(step.machine, &states[0])?;
            let own = choices.iter().find(|choice| choice.values == [states[1][step.machine]]);
            step.rule = own.map_or(step.rule, |choice| choice.rule);
        }
    }
    Replay::new(protocol, demon, budget).under(notion).counterexample(&cycle)?;
    Ok(cycle)
}
