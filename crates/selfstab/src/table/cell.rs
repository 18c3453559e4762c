//! One cell of a table: a question, with the keys that it is stored under.

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_bounds::specialist::{self, SpecialSolvers};
use selfstab_engine::Engine;
use selfstab_state::Basis;
use serde_json::value::RawValue;

use crate::answer::{Answer, Blank, Heading};
use crate::ask::{Inquiry, Known, Lesson, Memory, Revisions, recalled};
use crate::question::{Ask, Candidates, Member, Question};
use crate::store::{Entry, Keys};

/// How many values a preview tries before it calls a cell skipped.
const SAMPLED_VALUES: usize = 10_000;

/// One combination of the parameters, under one model.
#[derive(Clone, Debug)]
pub(super) struct TableCell {
    pub question: Arc<Question>,
    pub heading: Heading,
    pub keys: Keys,
}

impl TableCell {
    pub fn new(question: Arc<Question>) -> Result<Self, Error> {
        Ok(Self { heading: Heading::of_family(&question), keys: Keys::of(&question)?, question })
    }

    /// Its row, with the methods that it rests on. Where the question has no meaning, or a limit
    /// leaves nothing to show, the row is blank.
    pub fn compute<'a>(
        &'a self,
        memory: Memory<'a>,
        budget: Budget,
    ) -> Result<(Answer, Revisions), Error> {
        let mut inquiry = Inquiry::new(&self.question, memory, budget);
        let row = inquiry.answer().or_else(|error| {
            // Rules that have constructed cycles may lack them for some sizes and demons.
            let is_a_gap = || self.question.ask == Ask::Witness && inquiry.cycle_builder().is_ok();
            Ok(Answer::Blank(match (error.kind(), error.limit()) {
                (ErrorKind::Unsupported, _) if is_a_gap() => {
                    Blank::skipped(self.heading.clone(), &error)
                }
                (ErrorKind::Requirement, _) => Blank::skipped(self.heading.clone(), &error),
                (_, Some(limit)) => Blank::untouched(self.heading.clone(), limit),
                _ => return Err(error.at(self.heading.label())),
            }))
        })?;
        Ok((row, inquiry.methods()))
    }

    /// The row that what is `known` makes, when `limit` has kept any search from starting.
    pub fn untouched(&self, known: &Known, limit: Limit, spare: &Budget) -> Answer {
        let is_required = |error: &Error| error.kind() == ErrorKind::Requirement;
        let found = match self.question.ask {
            Ask::Least(_) => recalled(&self.question, known, limit, spare).ok().map(Answer::MinK),
            Ask::Witness | Ask::EveryN => None,
            Ask::Verdict | Ask::Times(_) => {
                (self.question.family.member(None).err().filter(is_required))
                    .map(|cause| Answer::Blank(Blank::skipped(self.heading.clone(), &cause)))
            }
        };
        found.unwrap_or_else(|| Answer::Blank(Blank::untouched(self.heading.clone(), limit)))
    }

    /// Whether every instance of the cell breaks `require`.
    pub fn is_skipped(&self, budget: &Budget) -> bool {
        let family = &self.question.family;
        let is_refused = |value| {
            budget.poll().is_ok()
                && family.member(value).is_err_and(|error| error.kind() == ErrorKind::Requirement)
        };
        match self.question.ask {
            Ask::Least(_) => Candidates::of(family)
                .is_ok_and(|all| all.values().take(SAMPLED_VALUES).map(Some).all(is_refused)),
            _ => is_refused(None),
        }
    }

    /// How the cell's largest instance would be solved; `None` if that breaks `require`.
    pub fn estimate(&self, budget: &Budget) -> Result<Option<selfstab_engine::Estimate>, Error> {
        let inquiry = Inquiry::new(&self.question, Memory::none(), budget.clone());
        match inquiry.estimate(|| self.largest_member()) {
            Err(error) if error.kind() == ErrorKind::Requirement => Ok(None),
            estimate => estimate.map(Some),
        }
    }

    /// For a scan, the member at the end of its range, or where its specialist expects it to end.
    fn largest_member(&self) -> Result<Member, Error> {
        let family = &self.question.family;
        if !matches!(self.question.ask, Ask::Least(_)) {
            return family.member(None);
        }
        let candidates = Candidates::of(family)?;
        let (first, last) =
            (candidates.ranges()[0].0, candidates.ranges()[candidates.ranges().len() - 1].1);
        let likely = self
            .question
            .specialist()
            .ok()
            .flatten()
            .and_then(|specialist| specialist.likely_largest());
        family.member(Some(
            likely.map_or(if candidates.is_endless() { first } else { last }, |likely| {
                likely.clamp(first, last)
            }),
        ))
    }

    /// The line of the results file for `lesson`.
    pub fn entry(&self, lesson: Lesson) -> Entry {
        Entry::of_lesson(lesson, &self.keys.lessons, &self.heading)
    }

    /// The lines of the results file for its finished `row`. One with a breakdown is also kept without,
    /// for a table that has no use for that.
    pub fn entries(&self, row: &Answer, by: &Revisions) -> Vec<Entry> {
        let entry = |key: &str, row: &Answer| Entry::Cell {
            key: key.to_owned(),
            row: row.to_raw(),
            by: Some(by.clone()),
        };
        let plain = self.keys.itemized.as_ref().map(|_| {
            let mut plain = row.clone();
            *plain.heading_mut() = row.heading().clone().without_breakdown();
            entry(&self.keys.answer, &plain)
        });
        plain.into_iter().chain([entry(self.keys.row(), row)]).collect()
    }

    /// The methods that may have had a part in a line which names none.
    pub fn possible_methods(&self) -> Revisions {
        let engine = self.question.method.engine;
        let mut methods = match engine {
            Engine::Auto => vec![Engine::Explicit.name(), Engine::Symbolic.name()],
            chosen => vec![chosen.name()],
        };
        if engine == Engine::Auto && specialist::knows_verbatim(&self.question.algorithm().program)
        {
            methods.push(SpecialSolvers::ENGINE.name());
        }
        methods.extend((self.question.ask == Ask::Witness).then_some(Basis::Construction.name()));
        Revisions::of(methods, &[])
    }

    /// The row in a stored `document`, under the name and comments that the algorithm has now.
    pub fn adopt(&self, document: &RawValue) -> Option<Answer> {
        let row = Answer::from_raw(self.question.ask.measure(), document).ok()?;
        // The reason for skipping a cell quotes the name, and costs nothing to find again.
        let is_renamed = row.is_skipped() && row.heading().algorithm != self.heading.algorithm;
        row.restated(&self.question).ok().filter(|_| !is_renamed)
    }

    /// A stored row as it is written today, for the order of its keys.
    pub fn rewritten(&self, document: &RawValue) -> Option<Box<RawValue>> {
        let position =
            |name: &str| self.question.algorithm().parameters().position(|known| known == name);
        let mut row = Answer::from_raw(self.question.ask.measure(), document).ok()?;
        row.heading_mut().params.sort_by_key(|(name, _)| position(name).unwrap_or(usize::MAX));
        Some(row.to_raw())
    }
}
