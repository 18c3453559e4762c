//! The window method and the constructions, as solvers of any protocol with the report's rules.
//!
//! Neither knows of fairness, and neither need: for k > l every machine moves on every cycle of
//! such a ring, so every cycle is fair.

use std::any::Any;
use std::ops::RangeInclusive;

use selfstab_base::{Budget, Error, Fail, Limit};
use selfstab_engine::{Cost, Decided, Engine, Member, Problem, Query, Solver, Task};
use selfstab_lang::Program;
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Counterexample, Features, Notion, Shift};

use crate::window::{self, Window};
use crate::{Algorithm, GapRing, recognise, report_bounds, witness};

/// Solves the instances of one program by the window method.
pub struct WindowMethod {
    is_verbatim: bool,
    family: Option<Family>,
    /// The proof by patterns, if any, of the last instance that was asked about alone.
    latest: Option<window::PatternProof>,
}

/// The work that all k share, where a program is one ring for every k.
struct Family {
    /// The ring that is asked about. The window's may have a stronger demon.
    ring: GapRing,
    window: Window,
    /// On a ring too long to search, the k that fail by the run lemma, once they are known.
    covered: Option<Vec<RangeInclusive<u64>>>,
    /// How the search for the least k from which all stabilize ended, once there has been one.
    lowered: Option<Result<(), Error>>,
    /// The latest k that was too large to search, and why.
    too_large: Option<(u64, Limit)>,
}

impl WindowMethod {
    /// For instances of `program` that are asked about one by one.
    pub fn new(program: &Program) -> Self {
        Self { is_verbatim: recognise::verbatim(program).is_some(), family: None, latest: None }
    }

    /// For a search through the values of k, all of which give `ring`.
    #[must_use]
    pub fn for_every_k(self, ring: GapRing, budget: &Budget) -> Self {
        let window = Window::new(ring.clone().under_covering_demon(), budget).ok();
        Self {
            family: window.map(|window| Family {
                ring,
                window,
                covered: None,
                lowered: None,
                too_large: None,
            }),
            ..self
        }
    }
}

impl Family {
    /// Before the first hard k the answer is narrowed from above, so that a limit leaves a short
    /// interval. The report's lower bound is a guess at where those start, and decides nothing.
    fn decide(&mut self, k: u64, budget: &Budget) -> Result<(Basis, bool), Error> {
        let report = self.ring.report();
        if let Some(ring) =
            report.filter(|it| it.algorithm == Algorithm::Three && it.n > window::MAX_SEARCHED)
        {
            if self.covered.is_none() {
                self.covered = Some(witness::covered(ring, budget)?);
            }
            let covered = self.covered.as_deref().unwrap_or_default();
            if covered.iter().any(|range| range.contains(&k)) {
                return Ok((Basis::Lemma, false));
            }
        }
        let may_be_hard = report.and_then(report_bounds).is_none_or(|bounds| k >= bounds.lower);
        if self.lowered.is_none() && k < self.window.proved_from() && may_be_hard {
            if report.and_then(|ring| witness::constructed_cycle(ring, k, budget)).is_some() {
                return Ok((Basis::Construction, false));
            }
            self.lower().or_else(|error| error.into_limit().map(drop))?;
        }
        self.window.decide(k).map(|it| (it.basis, it.counterexample.is_none()))
    }

    fn lower(&mut self) -> Result<(), Error> {
        self.lowered.get_or_insert_with(|| self.window.stable_from().map(drop)).clone()
    }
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
        if let Some((_, limit)) =
            self.family.as_ref().and_then(|it| it.too_large).filter(|it| it.0 == k)
        {
            return Err(limit.into());
        }
        let mut window = Window::new(ring, problem.budget)?;
        let Decided { basis, counterexample } = window.decide(k)?;
        self.latest = window.proof().cloned();
        let own = counterexample.map(|cycle| in_own_rules(cycle, problem, self.is_verbatim));
        Ok(Decided { basis, counterexample: own.transpose()? })
    }

    fn decide_member(&mut self, value: i64, budget: &Budget) -> Result<Option<Member>, Error> {
        let (engine, k) = (self.name(), value.try_into().unwrap_or(0));
        let Some(family) = self.family.as_mut().filter(|it| window::covers(&it.ring, k)) else {
            return Ok(None);
        };
        match family.decide(k, budget) {
            Ok((basis, stabilizes)) => Ok(Some(Member { stabilizes, basis, engine })),
            // The portfolio then asks again, with the rules, and may turn to another solver.
            Err(error) if matches!(error.limit(), Some(Limit::Size(_) | Limit::Memory { .. })) => {
                family.too_large = error.limit().map(|limit| (k, limit));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn stable_from(&self) -> Option<i64> {
        self.family.as_ref().and_then(|family| family.window.proved_from().try_into().ok())
    }

    fn evidence(&self) -> Option<&dyn Any> {
        Some(self.family.as_ref().map_or(self.latest.as_ref(), |it| it.window.proof())?)
    }

    fn lower_stable_from(&mut self) -> Result<(), Error> {
        self.family.as_mut().map_or(Ok(()), Family::lower)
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
