//! Narrows the regions: the legal states to those of `legal always`, and all states to those that
//! runs reach from their starts. Every question is then asked as before, of the narrower sets.
//!
//! The reached states are closed under steps, so a fixpoint within them is that of all states, cut
//! down. Evidence that is found among them gets a stem from a start.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;
use selfstab_base::{Error, Limit};
use selfstab_state::{Interval, Move, Scheduler, Trace};

use super::layers::Layers;
use super::{Analysis, Lasso, broken_run};
use crate::model::Narrowing;
use crate::model::NoStart;
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::{Movers, Needed, StepKind};

/// What takes the place of the space's own regions.
pub(super) struct Scope<S: Sets> {
    /// The legal states under `legal always`, reached or not; and the illegal ones.
    pub closed: Option<S::Set>,
    breaking: Option<S::Set>,
    pub starts: Option<S::Set>,
    pub reached: Option<S::Set>,
    /// The states at the edge of a truncation that runs reach, which are not among the others, with the limit that they meet.
    pub edge: Option<(S::Set, Limit)>,
    /// See [`Census::values`](crate::Census::values).
    pub values: BTreeMap<usize, Interval>,
    /// The responses whose trigger no legal state in the scope has been found to meet.
    pub untriggered: BTreeSet<usize>,
}

impl<S: Sets> Scope<S> {
    pub const WHOLE: Self = Self {
        closed: None,
        breaking: None,
        starts: None,
        reached: None,
        edge: None,
        values: BTreeMap::new(),
        untriggered: BTreeSet::new(),
    };
}

impl<S: Sets> Analysis<'_, S> {
    /// Finds the legal states and the starts. It is an error if no state is a start.
    pub(super) fn narrow(&mut self) -> Result<(), Error> {
        let (protocol, notion) = (self.problem.protocol, self.problem.notion);
        if protocol.goal().always {
            // Faults strike states that no run need reach. There, single moves may halt where a joint one does not.
            let may_halt = self.space.has_faults() && notion.faults.is_some();
            let kind = if may_halt { StepKind::of(self.problem.demon) } else { self.reduced };
            // The search stays among the states that meet the condition, which are mostly few.
            let steps = self.steps(self.only(kind, Needed::FromLegal))?;
            let (meeting, breaking) = (self.region(Region::Legal)?, self.region(Region::Illegal)?);
            let going_on = self.without_halting(Region::Legal)?;
            let leaving = self.sets.preimage(&steps, &going_on, &breaking)?;
            let can_break = self.sets.backward_reach(&steps, &going_on, leaving)?;
            self.scope.closed = Some(self.sets.combine(Combine::Minus, &meeting, &can_break)?);
            self.scope.breaking = Some(self.sets.combine(Combine::Or, &can_break, &breaking)?);
        }
        if notion.narrows_starts(protocol) {
            self.scope.starts = Some(self.starts()?);
            if self.space.has_faults() || self.problem.truncation.is_some() {
                self.reach_up_to_faults()?;
            }
        }
        Ok(())
    }

    /// Narrows the scope to what runs reach from the starts.
    pub fn reach(&mut self) -> Result<(), Limit> {
        if let Some(starts) = self.scope.starts.clone().filter(|_| self.scope.reached.is_none()) {
            let (backwards, states) =
                (self.steps(self.reduced.reversed())?, self.region(Region::States)?);
            self.scope.reached = Some(self.sets.backward_reach(&backwards, &states, starts)?);
        }
        Ok(())
    }

    /// Whether so many states are starts that searching all is likely to cost less than finding what they reach.
    pub(super) fn has_many_starts(&mut self) -> Result<bool, Limit> {
        let unreached = self.scope.starts.as_ref().filter(|_| self.scope.reached.is_none());
        let Some(starts) = unreached.map(|starts| self.sets.count(starts)) else {
            return Ok(false);
        };
        let states = self.region(Region::States)?;
        let many = self.problem.thresholds.many_starts;
        if starts < many.into() || starts * 16_u32 < self.sets.count(&states) {
            return Ok(false);
        } else if !S::IS_UNPREDICTABLE || !self.takes_shortcuts() {
            return Ok(true);
        }
        // Diagrams may find what they reach with little work.
        self.sets.pause_at(2, self.sets.work() + 4 * u64::from(many))?;
        let reached = self.reach();
        self.sets.pause_at(0, u64::MAX)?;
        if reached == Err(Limit::GaveWay) { Ok(true) } else { reached.map(|()| false) }
    }

    fn starts(&mut self) -> Result<S::Set, Error> {
        let some = |sets: &S, set: S::Set, lack: NoStart| {
            sets.first(&set).map(|_| set).ok_or_else(|| lack.error())
        };
        let has_faults = self.problem.notion.faults.is_some();
        let stated =
            self.region(if has_faults { Region::StartAfterFaults } else { Region::Start })?;
        let stated = some(self.sets, stated, NoStart::Stated)?;
        let Some(faults) = self.problem.notion.faults else { return Ok(stated) };
        let (states, legal) = (self.region(Region::States)?, self.every_legal_state()?);
        let legal = some(self.sets, legal, NoStart::NothingLegal)?;
        let fault = self.steps(StepKind::by(Movers::Fault))?;
        let corrupted = Layers::new(&fault, &states, legal).within(self.sets, faults)?;
        let both = self.sets.combine(Combine::And, &stated, &corrupted)?;
        some(self.sets, both, NoStart::AfterFaults)
    }

    fn every_legal_state(&mut self) -> Result<S::Set, Limit> {
        self.scope.closed.clone().map_or_else(|| self.space.region(self.sets, Region::Legal), Ok)
    }

    /// The part of `region` that is in the scope.
    pub fn region(&mut self, region: Region) -> Result<S::Set, Limit> {
        let set = match (region, &self.scope.closed, &self.scope.breaking) {
            (Region::Legal, Some(own), _) | (Region::Illegal, _, Some(own)) => own.clone(),
            _ => self.space.region(self.sets, region)?,
        };
        match &self.scope.reached {
            Some(reached) => self.sets.combine(Combine::And, &set, reached),
            None => Ok(set),
        }
    }

    /// Whether the regions are the space's own, digit for digit.
    pub(super) fn is_whole(&self) -> bool {
        self.marks == 1 && self.scope.closed.is_none() && self.scope.reached.is_none()
    }

    /// How many states the scope leaves.
    pub fn narrowing(&self) -> Narrowing {
        let markings = BigUint::from(self.marks).pow(self.encoding.level_of.len() as u32);
        let count = |set: &Option<_>| {
            Some(self.sets.count(set.as_ref()?) * self.encoding.modulus / &markings)
        };
        Narrowing {
            legal: count(&self.scope.closed),
            reached: count(&self.scope.reached).filter(|_| self.scope.edge.is_none()),
            values: self.scope.values.clone(),
            untriggered: self.scope.untriggered.clone(),
        }
    }

    pub fn start_set(&mut self) -> Result<S::Set, Limit> {
        self.scope.starts.clone().map_or_else(|| self.region(Region::States), Ok)
    }

    /// The least start in `set`.
    pub fn first_start(&mut self, set: &S::Set) -> Result<Vec<u32>, Error> {
        let starts = match &self.scope.starts {
            Some(starts) => &self.sets.combine(Combine::And, set, starts)?,
            None => set,
        };
        self.sets.first(starts).ok_or_else(broken_run)
    }

    /// The least of those tuples of `set` that runs reach soonest.
    pub(super) fn nearest(&mut self, set: &S::Set) -> Result<Option<Vec<u32>>, Error> {
        let first = self.sets.first(set);
        let (Some(starts), Some(reached), Some(_)) =
            (self.scope.starts.clone(), self.scope.reached.clone(), &first)
        else {
            return Ok(first);
        };
        let backwards = self.steps(self.reduced.reversed())?;
        Ok(Layers::new(&backwards, &reached, starts).nearest(self.sets, set)?)
    }

    /// `lasso`, after a shortest run to it from a start.
    pub(super) fn with_stem(&mut self, mut lasso: Lasso) -> Result<Lasso, Error> {
        let (Some(starts), Some(reached)) = (self.scope.starts.clone(), self.scope.reached.clone())
        else {
            return Ok(lasso);
        };
        let backwards = self.steps(self.reduced.reversed())?;
        let mut stem = TupleRun::new(lasso.run.states[0].clone());
        if !Layers::new(&backwards, &reached, starts).extend_to_goal(self.sets, &mut stem)? {
            return Err(broken_run());
        }
        stem.states.reverse();
        stem.movers.reverse();
        lasso.cycle_from = lasso.cycle_from.map(|it| it + stem.movers.len());

        stem.states.pop();
        stem.states.extend(lasso.run.states);
        stem.movers.extend(lasso.run.movers);
        Ok(Lasso { run: stem, ..lasso })
    }

    /// `lasso`, which begins at a start, as a trace: with the legal state that faults have corrupted
    /// and, where only the sets know it, the legality of each state.
    pub fn trace(&mut self, lasso: &Lasso) -> Result<Trace, Error> {
        let tuples = Vec::from_iter(lasso.run.states.iter().map(|digits| self.unmarked(digits)));
        let mut trace = self.encoding.lift(&tuples, &lasso.run.movers, lasso.cycle_from)?;
        if self.heeds_chance {
            self.name_choices(lasso, &mut trace)?;
        }
        trace.legal = self.scope.closed.as_ref().map(|closed| {
            lasso.run.states.iter().map(|it| self.sets.contains(closed, it)).collect()
        });
        if self.problem.notion.faults.is_some() {
            let (fault, legal) =
                (self.steps(StepKind::by(Movers::Fault))?, self.every_legal_state()?);
            let states = self.space.region(self.sets, Region::States)?;
            let mut repairs = TupleRun::new(lasso.run.states[0].clone());
            Layers::new(&fault, &states, legal).extend_to_goal(self.sets, &mut repairs)?;
            let origin = self.unmarked(repairs.last());
            trace.origin = self.encoding.closest_state(&origin, &trace.states[0]);
        }
        Ok(trace)
    }

    /// Gives each move of a trap's cycle the rule that was chosen. Another may have the same outcome, and more.
    fn name_choices(&self, lasso: &Lasso, trace: &mut Trace) -> Result<(), Error> {
        let first = u32::from(Scheduler::of(self.problem.demon).lets_rest(self.problem.protocol));
        for step in lasso.cycle_from.map_or(0..0, |it| it..trace.moves.len()) {
            for Move { machine, rule } in &mut trace.moves[step] {
                let rank =
                    lasso.run.states[step][self.encoding.level_of[*machine]] % self.marks - first;
                let choices = self.problem.protocol.choices(*machine, &trace.states[step])?;
                let mut actions = choices.chunk_by(|one, next| one.action == next.action);
                *rule = actions.nth(rank as usize).ok_or_else(broken_run)?[0].rule;
            }
        }
        Ok(())
    }
}
