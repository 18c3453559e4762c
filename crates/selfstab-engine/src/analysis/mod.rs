//! The questions about one model, answered on any kind of sets.
//!
//! This file decides the violations. Those that a single state or step shows are read off the
//! regions, which `scope` narrows. Those that take an endless run are where the work is: see
//! `cycles`, `traps` where coins are tossed, and `claims` for the notions other than Dijkstra's.

mod claims;
mod clock;
mod constraint;
mod cycles;
mod halting;
mod layers;
mod moving;
mod race;
pub(crate) mod reductions;
mod rounds;
mod scope;
mod shorten;
mod stairs;
mod traps;
mod walks;
mod worst;

use std::cell::Cell;

use selfstab_base::{Error, Fail, Limit};
use selfstab_state::encoding::Encoding;
use selfstab_state::replay::{Replay, ReplayError};
use selfstab_state::{
    Counterexample, Demon, Duty, Feature, Features, Scheduler, TimeUnit, Violation,
};

pub(crate) use self::constraint::MAX_TRACE_VALUES;
pub(crate) use self::race::Side;
use self::scope::Scope;
use crate::space::{Combine, Region, Sets, Space, TupleRun};
use crate::step_kind::{Mark, Movers, Needed, StepKind};
use crate::violations::{Symptom, first_violation};
use crate::{Problem, Query, Shortcuts};

/// The features that an analysis knows.
#[rustfmt::skip]
pub(crate) const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Weak, Pseudo, Faults, Always, Start, LeadsTo, Random, Shared, Assume,
        Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        Auxiliary, Channel, BothEnds, Unsure, ReadWrite, Byzantine,
    ])
};

/// The features for which the [shortcuts](Shortcuts) are proved to change no answer.
#[rustfmt::skip]
const SHORTCUTS_SUPPORT: Features = {
    use Feature::*;
    Features::new(&[
        Weak, Pseudo, Faults, Always, Start, LeadsTo, Random, Shared, Assume,
        Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        Auxiliary, Channel, BothEnds, Unsure, ReadWrite, Byzantine,
    ])
};

/// How many steps a replay lists for the claims that are about all the runs from a state.
pub(crate) const REPLAY_EFFORT: u64 = 1 << 13;

/// A problem, with its space and the sets to compute on.
pub(crate) struct Analysis<'a, S: Sets> {
    problem: Problem<'a>,
    encoding: &'a Encoding<'a>,
    space: &'a mut dyn Space<S>,
    sets: &'a mut S,
    /// How many values the [mark](Mark) of each machine has.
    marks: u32,
    /// Whether coins are left to chance, and not to the demon.
    heeds_chance: bool,
    /// What an endless run owes.
    duties: Vec<Duty>,
    /// Whether it also takes each step of every state that recurs.
    takes_every_step: bool,
    /// Whether the illegal states are known to hold no trap.
    lacks_traps: bool,
    /// Fewer steps than the demon's, by which the same states reach one another.
    reduced: StepKind,
    scope: Scope<S>,
}

/// What the digits of an analysis hold beside a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marks {
    None,
    /// A bit, for rounds and movers.
    Bit,
    /// One of so many choices, for what is to hold with probability 1.
    Choices(u32),
}

impl Marks {
    /// Those of the sets that answer `query`. Rounds need a bit, unless every step is one.
    pub fn answering(query: Query, demon: Demon) -> Self {
        match query {
            Query::Worst(TimeUnit::Rounds) if !Scheduler::of(demon).all_move => Self::Bit,
            Query::Worst(TimeUnit::Movers) => Self::Bit,
            _ => Self::None,
        }
    }

    fn count(self) -> u32 {
        match self {
            Self::None => 1,
            Self::Bit => 2,
            Self::Choices(count) => count,
        }
    }

    /// The widths of the digits of `encoding`, where each machine's home has them.
    pub fn widen(self, encoding: &Encoding<'_>) -> Vec<usize> {
        let mut widths = encoding.widths.clone();
        encoding.homes().for_each(|home| widths[home] *= self.count() as usize);
        widths
    }
}

/// A run, whose end may repeat for ever.
pub(crate) struct Lasso {
    run: TupleRun,
    /// The tuple to which the last one returns, if it does.
    cycle_from: Option<usize>,
}

impl From<TupleRun> for Lasso {
    fn from(run: TupleRun) -> Self {
        Self { run, cycle_from: None }
    }
}

impl<'a, S: Sets> Analysis<'a, S> {
    /// For `sets` whose digits have these `marks`.
    pub fn new(
        problem: Problem<'a>,
        marks: Marks,
        encoding: &'a Encoding<'a>,
        space: &'a mut dyn Space<S>,
        sets: &'a mut S,
    ) -> Result<Self, Error> {
        let refuse =
            |feature| Error::unsupported(format!("the general engines do not cover {feature}"));
        SUPPORTS.admit_under(problem.protocol, problem.demon, problem.notion).map_err(refuse)?;
        let (heeds_chance, marks) = (matches!(marks, Marks::Choices(_)), marks.count());
        let reduced = match heeds_chance {
            // Between single moves the demon would see the coins.
            true => StepKind::of(problem.demon),
            false => reductions::fewer_steps(problem),
        };
        let mut analysis = Self {
            problem,
            encoding,
            space,
            sets,
            marks,
            heeds_chance,
            duties: problem.protocol.duties(problem.demon, problem.notion),
            takes_every_step: problem.notion.takes_every_step(problem.demon),
            lacks_traps: false,
            reduced,
            scope: Scope::WHOLE,
        };
        if !heeds_chance
            && analysis.takes_shortcuts()
            && reduced == StepKind::of(Demon::Distributed)
        {
            analysis.reduced = reductions::connected_steps(problem);
        }
        analysis.narrow().map(|()| analysis)
    }

    pub fn encoding(&self) -> &Encoding<'a> {
        self.encoding
    }

    pub fn sets(&self) -> &S {
        self.sets
    }

    /// Takes it as known that the illegal states which runs reach hold no trap.
    pub fn without_traps(&mut self) -> &mut Self {
        self.lacks_traps = true;
        self
    }

    /// Lets every endless run count.
    pub fn without_fairness(&mut self) -> &mut Self {
        (self.duties, self.takes_every_step) = (Vec::new(), false);
        self
    }

    /// Whether there is no violation.
    pub fn holds(&mut self) -> Result<bool, Error> {
        self.reach()?;
        let found = self.first_violation()?;
        found.map_or_else(|| self.ensure_no_edge().map(|()| true), |_| Ok(false))
    }

    /// The first violation in the order of [`first_violation`], checked by a replay on the rules.
    pub fn violation(&mut self) -> Result<Option<Counterexample>, Error> {
        // What holds from every state holds from the starts. But only the states that runs reach
        // tell whether a `leads to` is ever triggered.
        if self.problem.protocol.goal().responses.is_empty()
            && self.has_many_starts()?
            && self.first_violation()?.is_none()
        {
            return Ok(None);
        }
        self.reach()?;
        let Some((violation, lasso)) = self.first_violation()? else {
            return self.ensure_no_edge().map(|()| None);
        };
        let lasso = self.with_stem(lasso)?;
        let mut found = Counterexample { violation, trace: self.trace(&lasso)? };
        self.replay(|replay| replay.mend(&mut found, self.encoding.shift.as_ref()))?;
        self.replay(|it| it.counterexample(&found))?;
        if self.heeds_chance && lasso.cycle_from.is_some() {
            found.trace.outcomes = self.replay(|it| it.outcomes(&found.trace))?;
        }
        Ok(Some(found))
    }

    fn first_violation(&mut self) -> Result<Option<(Violation, Lasso)>, Error> {
        use Region::{Ending, Illegal, Legal, Stuck, Unsafe};
        let Problem { protocol, demon, notion, .. } = self.problem;
        let escape = self.escape()?;
        // Without fairness, the reduced steps have a cycle through a state exactly when the demon's do.
        let anywhere = if self.duties.is_empty() { self.reduced } else { StepKind::of(demon) };
        // Given closure, that cycle is legal or illegal throughout.
        let kind = if escape.is_none() { anywhere } else { StepKind::of(demon) };
        first_violation(protocol, demon, notion.stabilization, |symptom| match symptom {
            Symptom::IllegalCycle if self.lacks_traps => Ok(None),
            Symptom::IllegalCycle if escape.is_none() => self.illegal_cycle_given_closure(kind),
            Symptom::IllegalCycle => self.illegal_cycle(kind),
            Symptom::LegalCycle(None) => self.legal_cycle(kind, None),
            Symptom::LegalCycle(Some(machine)) => {
                // With one machine resting there is no step of all of them.
                let reduces_to_central = kind.movers == Movers::OneOrAll
                    && !protocol.machines()[machine].has_auxiliary_actions();
                let kind = if reduces_to_central { StepKind::of(Demon::Central) } else { kind };
                let resting = Some(self.encoding.level_of[machine]);
                self.legal_cycle(StepKind { resting, ..kind }, Some(machine))
            }
            Symptom::IllegalDeadlock => self.state_in_both([Illegal, Ending]),
            Symptom::DeadEnd => self.state_in_both([Illegal, Stuck]),
            Symptom::LegalDeadlock => self.state_in_both([Legal, Ending]),
            Symptom::Escape => Ok(escape.clone().map(Lasso::from)),
            Symptom::Unsafe => self.state_in_both([Legal, Unsafe]),
            Symptom::Broken(kind) => self.breach(kind),
            Symptom::Trap => self.trap(),
            Symptom::Relapse if escape.is_none() => self.illegal_cycle(kind),
            Symptom::Relapse => self.relapse(anywhere),
            Symptom::Unanswered(response) => self.unanswered(response),
        })
    }

    /// How many values the mark at `level` has.
    fn marks_at(&self, level: usize) -> u32 {
        if self.encoding.is_home(level) { self.marks } else { 1 }
    }

    /// `digits` without their marks.
    fn unmarked(&self, digits: &[u32]) -> Vec<u32> {
        digits.iter().enumerate().map(|(level, digit)| digit / self.marks_at(level)).collect()
    }

    /// `digits` with this `mark` for every machine.
    fn marked(&self, digits: &[u32], mark: u32) -> Vec<u32> {
        let mut digits = digits.to_vec();
        self.encoding
            .homes()
            .for_each(|home| digits[home] = digits[home] / self.marks * self.marks + mark);
        digits
    }

    fn takes_shortcuts(&self) -> bool {
        let tuples = self.encoding.widths.iter().enumerate();
        let tuples = tuples.map(|(level, &width)| width as f64 * f64::from(self.marks_at(level)));
        match self.problem.shortcuts {
            _ if SHORTCUTS_SUPPORT.admit(self.problem.protocol, self.problem.notion).is_err() => {
                false
            }
            Shortcuts::WhereLarge => tuples.product::<f64>() > Shortcuts::LARGE,
            shortcuts => shortcuts == Shortcuts::Always,
        }
    }

    /// `kind`, cut down to the steps that are `needed` where that is a shortcut to take.
    fn only(&self, kind: StepKind, needed: Needed) -> StepKind {
        if self.marks == 1 && !self.heeds_chance && self.takes_shortcuts() {
            kind.only(needed)
        } else {
            kind
        }
    }

    /// A step from a legal state to an illegal one.
    fn escape(&mut self) -> Result<Option<TupleRun>, Error> {
        if self.problem.protocol.goal().always {
            return Ok(None);
        }
        let anywhere = self.space.escape(self.only(self.reduced, Needed::FromLegal))?;
        if anywhere.is_none() || self.is_whole() {
            return Ok(anywhere);
        }
        let (legal, illegal) = (self.region(Region::Legal)?, self.region(Region::Illegal)?);
        let steps = self.steps(self.reduced)?;
        let leaving = self.sets.preimage(&steps, &legal, &illegal)?;
        let Some(mut run) = self.nearest(&leaving)?.map(TupleRun::new) else { return Ok(None) };
        self.sets.step_into(&steps, &mut run, &illegal).ok_or_else(broken_run)?;
        Ok(Some(run))
    }

    /// A fair cycle through legal states, in which any machine that is named `honest` is so.
    fn legal_cycle(
        &mut self,
        kind: StepKind,
        honest: Option<usize>,
    ) -> Result<Option<Lasso>, Error> {
        let mut legal = self.region(Region::Legal)?;
        if let Some(machine) = honest.filter(|_| self.problem.protocol.has_liars()) {
            let honest = self.region(Region::Honest(machine))?;
            legal = self.sets.combine(Combine::And, &legal, &honest)?;
        }
        self.cycle(self.only(kind, Needed::FromLegal), legal, None)
    }

    fn state_in_both(&mut self, regions: [Region; 2]) -> Result<Option<Lasso>, Error> {
        let digits = if self.is_whole() {
            self.space.first_in_both(regions)?
        } else {
            let (one, other) = (self.region(regions[0])?, self.region(regions[1])?);
            let both = self.sets.combine(Combine::And, &one, &other)?;
            self.nearest(&both)?
        };
        Ok(digits.map(|it| TupleRun::new(it).into()))
    }

    /// Steps that say nothing of the marks treat a bit as [`Mark::Owed`], and leave a choice unread.
    fn steps(&mut self, kind: StepKind) -> Result<S::Relation, Limit> {
        let usual = if self.heeds_chance {
            Some(Mark::Unread)
        } else {
            (self.marks > 1).then_some(Mark::Owed)
        };
        self.space
            .steps(self.sets, StepKind { mark: kind.mark.or(usual), marks: self.marks, ..kind })
    }

    fn replay<T>(
        &self,
        check: impl FnOnce(Replay<'_>) -> Result<T, ReplayError>,
    ) -> Result<T, Error> {
        let Problem { protocol, demon, notion, budget, .. } = self.problem;
        Ok(check(Replay {
            protocol,
            demon,
            budget,
            notion,
            effort: Some(&Cell::new(REPLAY_EFFORT)),
        })?)
    }
}

fn broken_run() -> Error {
    Error::defect("a run lacks a step that the sets promise")
}
