//! Checks traces against the rules, step by step.

mod fairness;
mod mend;
mod reach;
mod trap;
mod violation;

use std::cell::Cell;

use itertools::Itertools;
use selfstab_base::{Budget, Error, Fail, Limit};

use crate::{
    Candidates, Demon, EvalError, Feature, Features, Move, Notion, Protocol, Scheduler, TimeUnit,
    Trace,
};

pub use self::violation::Breach;

/// Why a trace was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    /// The trace is wrong at one place. State s is the one that step s starts from.
    #[error("step {step}: {cause}")]
    Step {
        /// Where, counted from 0.
        step: usize,
        /// What is wrong there.
        cause: String,
    },
    /// Every step is possible, but together they do not show what is claimed.
    #[error("{0}")]
    Claim(String),
    /// The protocol has no value somewhere on the trace.
    #[error(transparent)]
    Eval(#[from] EvalError),
    /// The replay was stopped, so nothing is known.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// For a trace that selfstab made itself, so that its refusal is a defect.
impl From<ReplayError> for Error {
    fn from(error: ReplayError) -> Self {
        match error {
            ReplayError::Eval(error) => error.into(),
            ReplayError::Limit(limit) => limit.into(),
            other => Self::defect(format!("its own trace does not replay ({other})")),
        }
    }
}

/// Replays traces of one protocol under one demon.
#[derive(Clone, Copy)]
pub struct Replay<'a> {
    /// The rules.
    pub protocol: &'a Protocol,
    /// Who may move together.
    pub demon: Demon,
    /// When to give up.
    pub budget: &'a Budget,
    /// Which runs count.
    pub notion: Notion,
    /// How many more steps may be listed for claims about all the runs from a state, if there is a
    /// bound. Past it such a claim is not objected to, so a checker of certificates sets none.
    pub effort: Option<&'a Cell<u64>>,
}

impl<'a> Replay<'a> {
    /// The features for which a replayed trace shows a violation or a time.
    #[rustfmt::skip]
    pub const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak, Pseudo, Faults, Always, Start, LeadsTo, Random, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
            Unbounded, Auxiliary, Channel, BothEnds, Unsure, ReadWrite, Byzantine,
        ])
    };

    /// For every run from every state.
    pub fn new(protocol: &'a Protocol, demon: Demon, budget: &'a Budget) -> Self {
        Self { protocol, demon, budget, notion: Notion::default(), effort: None }
    }

    /// For the runs that `notion` counts.
    #[must_use]
    pub fn under(self, notion: impl Into<Notion>) -> Self {
        Self { notion: notion.into(), ..self }
    }

    /// Confirms that `trace` is a run.
    pub fn run(&self, trace: &Trace) -> Result<(), ReplayError> {
        claim(
            trace.states.len() == trace.moves.len() + 1,
            "a trace has one state more than steps",
        )?;
        if let Some(step) = trace.states.iter().position(|state| !self.protocol.has_shape(state)) {
            return Err(at(step, "the state needs one value within each variable's domain"));
        }
        if !self.protocol.is_assumed(&trace.states[0])? {
            return Err(at(0, "the state breaks `assume`"));
        }
        for (step, moves) in trace.moves.iter().enumerate() {
            if step % 256 == 255 {
                self.budget.progress("replaying", step as u64, Some(trace.moves.len() as u64))?;
            }
            if let Some(cause) =
                self.objection(&trace.states[step], moves, &trace.states[step + 1])?
            {
                return Err(at(step, cause));
            }
        }
        Ok(())
    }

    /// Confirms that `trace` is a run from a start to its first legal state, and returns its time.
    pub fn time(&self, trace: &Trace, unit: TimeUnit) -> Result<u64, ReplayError> {
        let time = self.time_so_far(trace, unit)?;
        let is_over = self.is_legal(trace.last())? != Some(false);
        claim(is_over, "the run does not end in a legal state").map(|()| time)
    }

    /// The same for a run that need not have come to a legal state. However it goes on, it takes at least this long.
    pub fn time_so_far(&self, trace: &Trace, unit: TimeUnit) -> Result<u64, ReplayError> {
        self.run_from_start(trace)?;
        self.all_legal(&trace.states[..trace.moves.len()], 0, false)?;
        Ok(match unit {
            TimeUnit::Steps => trace.moves.len() as u64,
            TimeUnit::Moves => trace.moves.iter().map(|moves| moves.len() as u64).sum(),
            TimeUnit::Rounds => self.rounds(trace)?,
            TimeUnit::Movers => {
                trace.moves.iter().flatten().unique_by(|made| made.machine).count() as u64
            }
        })
    }

    /// Confirms that `trace` is a run, and begins where `start` and the bound on faults allow.
    fn run_from_start(&self, trace: &Trace) -> Result<(), ReplayError> {
        Self::SUPPORTS
            .admit_under(self.protocol, self.demon, self.notion)
            .map_err(|feature| unproved(format!("a trace does not cover {feature}")))?;
        self.run(trace)?;
        let (protocol, first) = (self.protocol, &trace.states[0]);
        claim(protocol.is_start_under(self.notion, first)?, "the first state breaks `start`")?;
        let Some(faults) = self.notion.faults else { return Ok(()) };
        let origin = trace.origin.as_ref().filter(|it| protocol.has_shape(it));
        let origin = origin.ok_or_else(|| unproved("the state before the faults is missing"))?;
        let corrupted = protocol.corrupted(origin, first);
        let corrupted =
            corrupted.ok_or_else(|| unproved("a fault changes a constant or a ghost"))?;
        claim(corrupted.len() <= faults, "too many machines are corrupted")?;
        claim(self.is_legal(origin)? != Some(false), "the state before the faults is illegal")
    }

    /// Why the demon cannot choose the machines `movers` in `state`, if it cannot.
    pub fn objection_to_movers(
        &self,
        state: &[i64],
        movers: &[usize],
    ) -> Result<Option<String>, EvalError> {
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(self.demon);
        let demon = || self.demon.name().replace('-', " ");
        for (position, &machine) in movers.iter().enumerate() {
            let earlier = &movers[..position];
            let problem = if machine >= self.protocol.machines().len() {
                "does not exist".to_owned()
            } else if earlier.contains(&machine) {
                "moves twice".to_owned()
            } else if !self.protocol.is_privileged(machine, state)? {
                "is not privileged".to_owned()
            } else if scheduler.may_join(self.protocol, earlier.iter().copied(), machine) {
                continue;
            } else if scheduler.is_single() {
                format!("is a second mover, and the {} demon allows one", demon())
            } else if !scheduler.has_room(position) {
                format!("is one mover more than the {} demon allows", demon())
            } else {
                format!("moves with a neighbour, which the {} demon forbids", demon())
            };
            return Ok(Some(format!("machine {machine} {problem}")));
        }
        if all_move
            && let Some(idle) = self
                .protocol
                .surely_privileged(state)?
                .iter()
                .find(|machine| !movers.contains(machine))
        {
            return Ok(Some(format!(
                "machine {idle} is privileged, so the {} demon moves it",
                demon()
            )));
        }
        Ok(movers.is_empty().then(|| "no machine moves".to_owned()))
    }

    /// Why `moves` do not lead from `state` to `next`, if they do not.
    fn objection(
        &self,
        state: &[i64],
        moves: &[Move],
        next: &[i64],
    ) -> Result<Option<String>, EvalError> {
        let movers: Vec<usize> = moves.iter().map(|it| it.machine).collect();
        if let Some(cause) = self.objection_to_movers(state, &movers)? {
            return Ok(Some(cause));
        }
        let (protocol, mut expected) = (self.protocol, state.to_vec());
        let cannot_take = |rule, machine: usize| {
            let values =
                protocol.machines()[machine].owns.iter().map(|&own| match protocol.sender(own) {
                    Some(_) => protocol.declaration(own).show(next[own]),
                    None => next[own].to_string(),
                });
            format!("rule {rule} cannot take machine {machine} to [{}]", values.format(", "))
        };
        let candidates = self.named(moves, [state, next])?;
        if let Some(place) = candidates.iter().position(|(_, own)| own.is_empty()) {
            return Ok(Some(cannot_take(moves[place].rule, moves[place].machine)));
        }
        protocol.apply_all(candidates.iter().map(|(mover, own)| (*mover, &own[0])), &mut expected);
        if expected != next && protocol.step_among(candidates, [state, next]).is_some() {
            return Ok(None);
        }
        let changed = expected.iter().zip(next).position(|(expected, value)| expected != value);
        let Some(variable) = changed else { return Ok(None) };
        let machine = protocol.variables()[variable].owner;
        Ok(Some(match moves.iter().find(|it| it.machine == machine) {
            Some(it) => cannot_take(it.rule, machine),
            None => format!("machine {machine} changes without moving"),
        }))
    }

    /// The candidates for `moves` in this `step`, by the rules that those name.
    fn named(&self, moves: &[Move], step: [&[i64]; 2]) -> Result<Candidates, EvalError> {
        let movers = moves.iter().map(|made| made.machine);
        self.protocol.candidates(movers, step, |place, choice| choice.rule == moves[place].rule)
    }

    fn rounds(&self, trace: &Trace) -> Result<u64, EvalError> {
        let (mut rounds, mut waiting) = (0, Vec::new());
        for (step, moves) in trace.moves.iter().enumerate() {
            if waiting.is_empty() {
                rounds += 1;
                waiting = self.protocol.surely_privileged(&trace.states[step])?;
            }
            let still = self.protocol.surely_privileged(&trace.states[step + 1])?;
            waiting.retain(|it| still.contains(it) && moves.iter().all(|m| m.machine != *it));
        }
        Ok(rounds)
    }
}

fn at(step: usize, cause: impl Into<String>) -> ReplayError {
    ReplayError::Step { step, cause: cause.into() }
}

fn unproved(cause: impl Into<String>) -> ReplayError {
    ReplayError::Claim(cause.into())
}

fn claim(holds: bool, otherwise: &str) -> Result<(), ReplayError> {
    if holds { Ok(()) } else { Err(unproved(otherwise)) }
}
