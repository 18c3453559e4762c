//! The means of answering one question. Every method of the product is listed here, once.

use std::sync::Arc;

use selfstab_base::{Budget, Error};
use selfstab_bounds::specialist::SpecialSolvers;
use selfstab_engine::{Portfolio, Problem, Query, chance};
use selfstab_state::{Basis, Bounds, Protocol, Signs, TimeUnit, Truncation};

use super::memory::Memory;
use super::revisions::{CURRENT, Revisions};
use super::tally::Tally;
use crate::answer::Value;
use crate::question::{Ask, Member, Model, Odds, Quantity, Question};

/// One attempt at a question.
pub(crate) struct Inquiry<'a> {
    pub question: &'a Arc<Question>,
    pub memory: Memory<'a>,
    /// The limits, which are running.
    pub budget: Budget,
    pub portfolio: Portfolio,
    /// The solvers that know an algorithm by its rules, with what they have learnt of this one.
    pub special: SpecialSolvers,
    /// The signs of the latest member that was decided, if its rules were compiled.
    pub signs: Option<Signs>,
    /// How far the survey for a breakdown has come. The survey for the answer goes on from there.
    pub(super) surveyed: Option<Tally>,
}

impl<'a> Inquiry<'a> {
    pub fn new(question: &'a Arc<Question>, memory: Memory<'a>, budget: Budget) -> Self {
        let special = SpecialSolvers::new(&question.algorithm().program);
        let portfolio = special.join(Portfolio::new(question.method.engine));
        Self { question, memory, budget, portfolio, special, signs: None, surveyed: None }
    }

    /// The methods on which its answer rests.
    pub fn methods(&self) -> Revisions {
        let prover = self.special.stable_from().map(|_| SpecialSolvers::ENGINE.name());
        let mut methods = Revisions::of(self.portfolio.used().chain(prover), CURRENT);
        methods.include(&self.memory.known.by);
        methods
    }

    /// How its question would be answered for its `largest` member, as far as can be told without a search.
    pub fn estimate(
        &self,
        largest: impl FnOnce() -> Result<Member, Error>,
    ) -> Result<selfstab_engine::Estimate, Error> {
        let unknown = selfstab_engine::Estimate::unknown;
        let query = match self.question.ask {
            Ask::Witness => return Ok(unknown(Basis::Construction.name())),
            Ask::Times(_) => Query::Worst(TimeUnit::Steps),
            Ask::Verdict | Ask::Least(_) | Ask::EveryN => Query::Verdict,
        };
        let member = &largest()?;
        if member.many().is_some() {
            return Ok(unknown(self.question.method.engine.name()));
        }
        let protocol = member.protocol(&self.budget)?;
        self.portfolio.estimate(problem(self.question, &protocol, &self.budget), query)
    }
}

/// What the solvers are given for the `protocol` of a member of the family of `question`.
pub(super) fn problem<'a>(
    question: &Question,
    protocol: &'a Protocol,
    budget: &'a Budget,
) -> Problem<'a> {
    let Model { demon, notion } = question.model;
    Problem { notion, symmetry: question.method.symmetry, ..Problem::new(protocol, demon, budget) }
}

/// Shows `report` each quantity of chance that `question` asks of a `problem` which stabilizes, with its worst start.
/// No run passes the `bounds` of any unbounded variables.
pub(super) fn estimate_each(
    question: &Question,
    problem: Problem<'_>,
    bounds: Option<&Bounds>,
    units: &[TimeUnit],
    mut report: impl FnMut(Quantity, Value, Option<selfstab_state::Trace>),
) -> Result<(), Error> {
    const USUAL_PRECISION: f64 = 1e-6;
    let Odds { precision, exact, within } = question.method.odds;
    let asked = Vec::from_iter(
        units
            .iter()
            .copied()
            .map(chance::Quantity::Expected)
            .chain(within.map(chance::Quantity::Within)),
    );
    if !problem.protocol.is_by_chance(problem.demon) || asked.is_empty() {
        return Ok(());
    }
    let precision = precision.unwrap_or(USUAL_PRECISION);
    let truncation = bounds.map(|bounds| Truncation::new(problem.protocol, bounds)).transpose()?;
    let protocol = truncation.as_ref().map_or(problem.protocol, |truncation| &truncation.finite);
    let lift = |start| match &truncation {
        Some(truncation) => truncation.lift(start).ok(),
        None => Some(start),
    };
    chance::measure(
        Problem { protocol, ..problem },
        &asked,
        chance::Accuracy { precision, exact },
        |quantity, found| {
            let quantity = match quantity {
                chance::Quantity::Expected(unit) => Quantity::Expected(unit),
                chance::Quantity::Within(_) => Quantity::Within,
            };
            report(
                quantity,
                Value::estimated(found.as_ref(), precision),
                found.and_then(|found| lift(found.start)),
            );
        },
    )
}
