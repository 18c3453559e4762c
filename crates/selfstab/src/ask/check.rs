//! The verdict on one member of a family, on one graph or on many.

use std::cell::Cell;

use num_bigint::BigUint;
use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_engine::{Finding, Portfolio};
use selfstab_graph::Selection;
use selfstab_report::json::{Json, JsonLimit};
use selfstab_state::replay::Replay;
use selfstab_state::{Basis, Expr, Protocol, TimeUnit, Violation};

use super::inquiry::{Inquiry, problem};
use super::tally::Tally;
use crate::answer::{
    BrokenRecord, Check, CheckRecord, Counts, FinePrint, GraphRecord, Heading, Unanswered, Verdict,
    WarningRecord,
};
use crate::question::{Member, Method, Model};

/// How many steps are listed to tell which claim a run breaks, where that is about all runs from it.
const NAMING_EFFORT: u64 = 1 << 16;

impl Inquiry<'_> {
    /// What [`check`](crate::check()) finds for `member`.
    pub fn check(&mut self, member: &Member) -> Result<Check, Error> {
        if let Some(graphs) = member.many() {
            return Ok(self.check_all(member, graphs, &[])?.0);
        }
        let protocol = match member.protocol(&self.budget) {
            Ok(protocol) => protocol,
            Err(error) => return self.stopped(member, error),
        };
        let finding = self.portfolio.decide(problem(self.question, &protocol, &self.budget))?;
        self.signs = finding.signs();
        self.result(member, finding, &protocol)
    }

    /// The verdict on all the `graphs` of `member`, and their worst times in `units`.
    pub(super) fn check_all(
        &mut self,
        member: &Member,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<(Check, Tally), Error> {
        let Method { engine, every, .. } = self.question.method;
        let (tally, limit) = self.survey(member, graphs, units, every, &self.budget.clone())?;
        let failing = tally.first_failing.map(|index| member.on(graphs.get(index))).transpose()?;
        let mut record = match &failing {
            Some(failing) => self.check(failing)?.record,
            None => self.undecided(member, tally.sole_engine().unwrap_or(engine.name())),
        };
        match (&failing, limit) {
            (Some(_), _) if record.verdict.0 == Verdict::Stabilizes => {
                return Err(Error::defect("a graph fails in a survey, and not alone"));
            }
            (Some(_), _) => record.warnings.retain(WarningRecord::is_of_trace),
            (None, Some(limit)) => record.limit = Some(JsonLimit(limit)),
            (None, None) => {
                (record.verdict, record.basis, record.surely) =
                    (Json(Verdict::Stabilizes), Some(Json(Basis::Search)), tally.surely);
                record.take_signs(&tally.signs, &member.algorithm.program);
            }
        }
        record.heading = Heading::of_member(self.question, member);
        if let Some(network) = &mut record.heading.network {
            let shown = failing.filter(|_| record.verdict.0 == Verdict::Fails);
            network.graph = shown.and_then(|shown| GraphRecord::of(&shown, member));
            let is_counted = Some(tally.done) == graphs.count() && (every || !tally.fails());
            for graphs in network.graphs.iter_mut() {
                graphs.failing = is_counted.then_some(tally.failing);
                graphs.decided = limit.map(|_| tally.done).filter(|_| !is_counted);
            }
        }
        Ok((Check::from_record(record)?, tally))
    }

    /// The undecided result, if `error` is a limit that was met before any search.
    pub(super) fn stopped(&self, member: &Member, error: Error) -> Result<Check, Error> {
        let record = self.undecided(member, self.question.method.engine.name());
        Check::from_record(CheckRecord { limit: Some(JsonLimit(error.into_limit()?)), ..record })
    }

    pub(super) fn undecided(&self, member: &Member, engine: &str) -> CheckRecord {
        let scope = FinePrint::scope_of(&member.algorithm.program, self.question.model.notion);
        CheckRecord {
            checked: self.question.checked(),
            scope,
            ..CheckRecord::undecided(Heading::of_member(self.question, member), engine)
        }
    }

    /// `finding`, as it is shown. A violation whose trace would pass the limits is left undecided.
    pub(super) fn result(
        &self,
        member: &Member,
        finding: Finding,
        protocol: &Protocol,
    ) -> Result<Check, Error> {
        self.result_within(member, finding, protocol, &self.budget)
    }

    /// The same, within another `budget`.
    pub(super) fn result_within(
        &self,
        member: &Member,
        finding: Finding,
        protocol: &Protocol,
        budget: &Budget,
    ) -> Result<Check, Error> {
        let mut record = self.undecided(member, finding.engine);
        (record.counts, record.symmetry, record.surely) =
            (counts(&finding, protocol), finding.shift.is_some(), finding.surely);
        let wider = finding
            .bounds
            .as_ref()
            .and_then(|bounds| FinePrint::scope_up_to_shift(protocol, bounds));
        record.scope =
            wider.filter(|_| self.question.model.notion.lowering.is_plain()).or(record.scope);
        if let Some(signs) = finding.signs() {
            record.take_signs(&signs, &member.algorithm.program);
        }
        match finding.verdict {
            selfstab_state::Verdict::Stabilizes => record.verdict.0 = Verdict::Stabilizes,
            selfstab_state::Verdict::Undecided(limit) => record.limit = Some(JsonLimit(limit)),
            selfstab_state::Verdict::Fails(found) => {
                record.warnings.extend(WarningRecord::of_trace(&found.trace));
                let (Model { demon, notion }, effort) =
                    (self.question.model, &Cell::new(NAMING_EFFORT));
                let replay = Replay { protocol, demon, notion, budget, effort: Some(effort) };
                let unanswered = Unanswered::of(&found, replay)?;
                let broken = BrokenRecord::of(&found, replay)?;
                match member.annotate(protocol, found.trace, Some(budget)) {
                    Ok(trace) => {
                        (record.verdict.0, record.unanswered, record.broken) =
                            (Verdict::Fails, unanswered, broken);
                        (record.violation, record.trace) =
                            (Some(Json(found.violation)), Some(Json(trace)));
                    }
                    Err(error) => record.limit = Some(JsonLimit(error.into_limit()?)),
                }
            }
        }
        if record.violation == Some(Json(Violation::Closure))
            && self.holds_always(protocol, budget)?
        {
            record.warnings.push(WarningRecord::not_closed());
        }
        let failing = record.stabilizes().map(|stabilizes| usize::from(!stabilizes));
        record
            .heading
            .network
            .iter_mut()
            .flat_map(|network| &mut network.graphs)
            .for_each(|graphs| graphs.failing = failing);
        record.basis = finding.basis.filter(|_| record.limit.is_none()).map(Json);
        Check::from_record(record)
    }

    /// Whether `protocol` is found to stabilize with `legal always` in place of its `legal`.
    fn holds_always(&self, protocol: &Protocol, budget: &Budget) -> Result<bool, Error> {
        let always = protocol.clone().with_legal_always();
        match Portfolio::new(self.question.method.engine).decide(problem(
            self.question,
            &always,
            budget,
        )) {
            Err(error) if error.kind() == ErrorKind::Internal => Err(error),
            found => {
                Ok(found.is_ok_and(|found| found.verdict == selfstab_state::Verdict::Stabilizes))
            }
        }
    }
}

fn counts(
    Finding { census, shift, automorphisms, bounds, .. }: &Finding,
    protocol: &Protocol,
) -> Counts {
    let (reached, is_finite) =
        (census.as_ref().and_then(|census| census.reached.as_ref()), !protocol.is_unbounded());
    let (census, states) =
        (census.as_ref().filter(|_| is_finite), is_finite.then(|| protocol.count_states()));
    let orbits =
        states.as_ref().zip(shift.as_ref()).map(|(states, shift)| states / shift.modulus());
    let assumes_nothing = protocol.goal().assume == Expr::TRUE;
    let digits = |count: Option<&BigUint>| count.map(ToString::to_string);
    Counts {
        states: digits(states.as_ref()),
        orbits: digits(orbits.as_ref()),
        allowed_states: digits(
            census.map(|census| &census.allowed).or(states.as_ref().filter(|_| assumes_nothing)),
        ),
        legal_states: digits(census.map(|census| &census.legal)),
        terminal_legal_states: digits(census.map(|census| &census.terminal_legal)),
        automorphisms: digits(automorphisms.as_ref()),
        reached_states: digits(reached),
        reached_values: bounds.as_ref().map(|bounds| bounds.values.clone()).unwrap_or_default(),
    }
}
