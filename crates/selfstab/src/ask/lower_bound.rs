//! Lower bounds on the worst times: from a search for long runs, when that is asked for, and wherever a
//! limit has left a time unknown.
//!
//! Invariant: each bound has its replayed run, and none is ever taken for a verdict or a time.

use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit, Work};
use selfstab_engine::runs::{self, LongRuns};
use selfstab_engine::{Engine, Finding};
use selfstab_graph::Selection;
use selfstab_report::json::JsonLimit;
use selfstab_state::{Basis, Counterexample, TimeUnit, Violation};

use super::inquiry::{Inquiry, problem};
use crate::answer::{Bound, CheckRecord, Figures, GraphRecord, Heading, Time, TimeRecord, Verdict};
use crate::question::{Member, Method, Question};

/// The most values that the states of one run may have together.
const MOST_VALUES: u64 = 1 << 25;

/// The same for a search that is one of many, or that follows a limit.
const FEWER_VALUES: u64 = 1 << 18;

/// How long after a limit the bounds may take.
pub(super) const GRACE: Duration = Duration::from_millis(250);

/// The work of a search after a limit.
const WORK_AT_A_LIMIT: u64 = Work::SECOND / 16;

/// The work that each of many graphs gets at first. It doubles with each pass over them.
const FIRST_SHARE: u64 = Work::SECOND >> 12;

/// How many graphs are under way together.
const BATCH: usize = 64;

/// A search of the one graph of `member`.
fn search(
    question: &Question,
    member: &Member,
    units: &[TimeUnit],
    (seed, most_values): (u64, u64),
    budget: &Budget,
) -> Result<LongRuns, Error> {
    let protocol = member.protocol(budget)?;
    runs::search(problem(question, &protocol, budget), units, seed, most_values)
}

impl Inquiry<'_> {
    /// What a search for long runs of `member` finds, in the time that it has.
    pub(super) fn lower_bounds(
        &mut self,
        member: &Member,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let Method { engine, seed, .. } = self.question.method;
        if engine != Engine::Auto {
            return Err(Error::unsupported(format!(
                "the search for a lower bound does not use the {engine} engine"
            )));
        } else if !self.budget.has_deadline() {
            self.budget = self.budget.within(Method::SEARCH_TIME);
        }
        let nothing_checked =
            CheckRecord { checked: Vec::new(), ..self.undecided(member, runs::NAME) };
        let mut record = self.without_figures(nothing_checked);
        let ended = match member.many() {
            Some(graphs) => self.search_each(member, graphs, units, &mut record),
            None => search(self.question, member, units, (seed, MOST_VALUES), &self.budget)
                .and_then(|found| self.take(found, member, member, &mut record)),
        };
        let limit = ended.err().map(Error::into_limit).transpose()?;
        let limit = limit.or(self.budget.poll().err()).unwrap_or(Limit::Timeout);
        record.check.limit = (record.check.verdict.0 != Verdict::Fails).then_some(JsonLimit(limit));
        Time::from_record(record)
    }

    pub(super) fn without_figures(&self, check: CheckRecord) -> TimeRecord {
        let (is_random, has_graphs) =
            (self.question.is_by_chance(), check.heading.network.is_some());
        TimeRecord {
            check,
            figures: Figures {
                is_random,
                has_graphs,
                within: self.question.method.odds.within,
                ..Figures::default()
            },
        }
    }

    /// Searches the `graphs` of `whole` again and again, until a limit or a violation.
    fn search_each(
        &self,
        whole: &Member,
        graphs: &Selection,
        units: &[TimeUnit],
        record: &mut TimeRecord,
    ) -> Result<(), Error> {
        let (question, budget, count) = (self.question, &self.budget, graphs.list(&self.budget)?);
        record.check.heading = Heading::of_member(question, whole);
        let batches = (0..count).step_by(BATCH).map(|first| first..count.min(first + BATCH));
        for (pass, batch) in (0..40).cartesian_product(batches) {
            budget.progress("graphs", batch.start as u64, Some(count as u64))?;
            let on_graph = |graph| {
                let member = whole.on(graphs.get(graph))?;
                let protocol = member.protocol(budget)?;
                let share = &budget.quiet().metered(FIRST_SHARE << pass);
                let (problem, seed) = (problem(question, &protocol, share), question.method.seed);
                let found = runs::search(problem, units, seed.wrapping_add(pass), FEWER_VALUES)?;
                Ok::<_, Error>((member, found))
            };
            let found = budget.install(|| {
                Ok(batch.into_par_iter().with_max_len(1).map(on_graph).collect::<Vec<_>>())
            })?;
            for found in found {
                let (member, found) = found?;
                self.take(found, &member, whole, record)?;
                if record.check.verdict.0 == Verdict::Fails {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Adds to `record`, which a limit has stopped, what a brief search of `member` finds for those of
    /// `units` that have neither a time nor a bound. That is `whole`, or one of its graphs.
    pub(super) fn bound_the_rest(
        &self,
        member: &Member,
        whole: &Member,
        units: &[TimeUnit],
        record: &mut TimeRecord,
    ) -> Result<(), Error> {
        let open = units.iter().copied().filter(|&unit| record.figures.lacks(unit)).collect_vec();
        if open.is_empty()
            || record.check.limit.is_none()
            || record.check.verdict.0 == Verdict::Fails
        {
            return Ok(());
        }
        let (grace, seed) = (self.budget.overtime(Some(GRACE)).quiet(), self.question.method.seed);
        let found = member.protocol(&grace).and_then(|protocol| {
            let brief = &grace.metered(WORK_AT_A_LIMIT);
            runs::search(problem(self.question, &protocol, brief), &open, seed, FEWER_VALUES)
        });
        match found.and_then(|found| self.take(found, member, whole, record)) {
            Err(error) if error.kind() == ErrorKind::Internal => Err(error),
            // The result says why it is unfinished, and a search that cannot help changes nothing.
            _ => Ok(()),
        }
    }

    /// Adds to `record`, which is about `whole`, what was `found` on the graph of `member`.
    fn take(
        &self,
        found: LongRuns,
        member: &Member,
        whole: &Member,
        record: &mut TimeRecord,
    ) -> Result<(), Error> {
        let known = &record.figures.at_least;
        let is_longer = |(unit, count, _): &(TimeUnit, u64, _)| {
            known.get(unit).is_none_or(|bound| bound.count < *count)
        };
        let longer = found.runs.into_iter().filter(is_longer).collect_vec();
        if let Some(counterexample) = found.counterexample {
            return self.take_violation(counterexample, member, whole, record);
        } else if !longer.is_empty() {
            let protocol = member.protocol(&self.budget.overtime(None))?;
            for (unit, count, run) in longer {
                let (run, graph) =
                    (member.annotate(&protocol, run, None)?, GraphRecord::of(member, whole));
                record.figures.at_least.insert(unit, Bound { count, run, graph });
            }
        }
        Ok(())
    }

    fn take_violation(
        &self,
        found: Counterexample,
        member: &Member,
        whole: &Member,
        record: &mut TimeRecord,
    ) -> Result<(), Error> {
        if record.check.verdict.0 == Verdict::Stabilizes {
            return Err(Error::defect("a run meets a violation that the complete search did not"));
        }
        let protocol = member.protocol(&self.budget.overtime(None))?;
        // Where closure fails, a complete search looks for a hint, and must not take long.
        let budget = self.budget.overtime((found.violation == Violation::Closure).then_some(GRACE));
        let finding = Finding {
            engine: runs::NAME,
            basis: Some(Basis::Search),
            shift: None,
            automorphisms: None,
            verdict: selfstab_state::Verdict::Fails(found),
            census: None,
            bounds: None,
            surely: None,
        };
        let failing = self.result_within(member, finding, &protocol, &budget)?.record;
        if failing.verdict.0 == Verdict::Fails {
            let mut heading = failing.heading.clone();
            if whole.many().is_some() {
                heading = record.check.heading.clone();
                heading
                    .network
                    .iter_mut()
                    .for_each(|network| network.fails_on(GraphRecord::of(member, whole)));
            }
            record.check = CheckRecord { heading, limit: record.check.limit, ..failing };
            record.figures.at_least.clear();
        }
        Ok(())
    }
}
