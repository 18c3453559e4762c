//! A question about many graphs: each is an instance of its own, and they run side by side.
//!
//! The answers are added up in the order of the graphs, so no result depends on the threads. Only the
//! graphs that a result shows are solved again, for their runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;
use selfstab_base::{Budget, Error, Fail, Limit, mix};
use selfstab_engine::{Engine, Finding, Portfolio, Problem};
use selfstab_graph::{Graph, Selection};
use selfstab_state::{TimeUnit, Worst};

use super::inquiry::{Inquiry, estimate_each, problem};
use super::memory::Lesson;
use super::tally::{Outcome, Tally};
use crate::answer::Value;
use crate::question::{Member, Quantity, Question};

/// The most graphs that are under way together.
const MAX_BATCH: usize = 256;

/// How much work may be lost when a survey is killed.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// Decides `member` on one graph and, if it stabilizes, measures it in `units`. No run is made.
pub(super) fn outcome(
    question: &Question,
    member: &Member,
    units: &[TimeUnit],
    budget: &Budget,
) -> Result<Outcome, Error> {
    let protocol = member.protocol(budget)?;
    let problem = Problem { wants_runs: false, ..problem(question, &protocol, budget) };
    let mut portfolio = Portfolio::new(question.method.engine);
    let (finding, times) = match units {
        [] => (portfolio.decide(problem)?, Vec::new()),
        _ => portfolio.time(problem, units)?,
    };
    let (signs, Finding { engine, verdict, bounds, surely, .. }) = (finding.signs(), finding);
    let figure = |(unit, worst)| match worst {
        Worst::Counted(count) | Worst::Attained { count, .. } => {
            Ok((Quantity::Worst(unit), Value::counted(count)))
        }
        Worst::Unbounded => Ok((Quantity::Worst(unit), Value::UNBOUNDED)),
        Worst::Undecided(limit) => Err(limit),
    };
    let mut figures: Option<Vec<_>> = match verdict {
        selfstab_state::Verdict::Stabilizes => Some(times.into_iter().map(figure).try_collect()?),
        selfstab_state::Verdict::Fails(_) => None,
        selfstab_state::Verdict::Undecided(limit) => return Err(limit.into()),
    };
    if let Some(figures) = figures.as_mut().filter(|_| !units.is_empty()) {
        estimate_each(question, problem, bounds.as_ref(), units, |quantity, value, _| {
            figures.push((quantity, value))
        })?;
        figures.sort_by_key(|(quantity, _)| {
            Quantity::OF_CHANCE.iter().position(|other| other == quantity)
        });
    }
    // The signs matter only where every graph stabilizes.
    let signs = signs.or_else(|| figures.is_none().then(Default::default));
    let signs = signs.ok_or(Limit::Size("the states of a graph are too many to count"))?;
    Ok(Outcome { engine, figures, surely, signs, work: budget.spent(), group: None })
}

/// What tells a survey of `member` in `units` from the others of its `question`.
pub(super) fn about(question: &Question, member: &Member, units: &[TimeUnit]) -> String {
    let values = member.values.iter().map(|(name, value)| format!("{name}={value} "));
    values
        .chain(units.iter().map(|unit| format!("{unit} ")))
        .chain([question.method.odds.key()])
        .collect()
}

/// A hash of the first so many graphs in their order. Each graph is encoded once, as it grows.
struct Fingerprint<'a> {
    graphs: &'a Selection,
    done: usize,
    hash: u64,
}

impl Fingerprint<'_> {
    fn of_first(&mut self, count: usize) -> String {
        if count < self.done {
            (self.done, self.hash) = (0, 1);
        }
        let lines = (self.done..count).map(|index| self.graphs.get(index).to_graph6());
        let bytes = lines.flat_map(String::into_bytes);
        (self.done, self.hash) =
            (count, bytes.fold(self.hash, |hash, byte| mix(hash ^ u64::from(byte))));
        format!("{:x}", self.hash)
    }
}

impl Inquiry<'_> {
    /// Decides the `graphs` of `member` up to the first that fails, or with `every` all of them, and
    /// finds their times in `units`. It goes on from a tally that is known, and a limit ends it early.
    pub(crate) fn survey(
        &mut self,
        member: &Member,
        graphs: &Selection,
        units: &[TimeUnit],
        every: bool,
        budget: &Budget,
    ) -> Result<(Tally, Option<Limit>), Error> {
        let question = self.question;
        let solve = |graph, some_fails, budget: &Budget| {
            outcome(question, &member.on(graph)?, if some_fails { &[] } else { units }, budget)
        };
        self.survey_by(about(question, member, units), graphs, every, budget, solve)
    }

    /// The same, where `solve` finds the outcome on a graph, and is told whether an earlier one fails.
    pub(super) fn survey_by(
        &mut self,
        about: String,
        graphs: &Selection,
        every: bool,
        budget: &Budget,
        solve: impl Fn(Arc<Graph>, bool, &Budget) -> Result<Outcome, Error> + Sync,
    ) -> Result<(Tally, Option<Limit>), Error> {
        if self.question.method.engine == Engine::Window {
            return Err(Error::unsupported(
                "the window engine serves rings, and no question about many graphs",
            ));
        }
        self.portfolio.credit_general_solvers();
        let count = match graphs.list(budget) {
            Ok(count) => count,
            Err(error) => return Ok((Tally::default(), Some(error.into_limit()?))),
        };
        let mut fingerprint = Fingerprint { graphs, done: 0, hash: 1 };
        let surveyed = self.surveyed.take().map(|mut tally| {
            tally.fingerprint = fingerprint.of_first(tally.done);
            tally
        });
        let fits = |tally: &&Tally| {
            tally.about == about
                && tally.done <= count
                && tally.fingerprint == fingerprint.of_first(tally.done)
        };
        let known = surveyed.iter().chain(&self.memory.known.tallies).find(fits);
        let known = known.filter(|tally| every || !tally.fails()).cloned();
        let mut tally = known.map_or_else(|| Tally::new(about), Tally::resumed);
        budget.count(tally.work);
        let quiet = budget.quiet();
        let solve = |index: usize, some_fails: bool| {
            let found = solve(graphs.get(index), some_fails, &quiet.metered(budget.allowance()));
            found.map_err(|error| {
                if error.limit().is_some() {
                    error
                } else {
                    error.at(format!("on the graph {}", graphs.get(index).to_graph6()))
                }
            })
        };
        let (mut batch, mut saved, mut limit) =
            (budget.threads(), (Instant::now(), tally.done), None);
        while tally.done < count && (every || !tally.fails()) && limit.is_none() {
            let (indices, some_fails) = (tally.done..count.min(tally.done + batch), tally.fails());
            let started = Instant::now();
            let answers =
                budget.progress("graphs", tally.done as u64, Some(count as u64)).and_then(|()| {
                    budget.install(|| {
                        Ok(indices
                            .into_par_iter()
                            .with_max_len(1)
                            .map(|graph| solve(graph, some_fails))
                            .collect::<Vec<_>>())
                    })
                });
            batch = if started.elapsed() < SAVE_EVERY {
                MAX_BATCH.min(2 * batch)
            } else {
                budget.threads().max(batch / 2)
            };
            for found in answers.unwrap_or_else(|limit| vec![Err(limit.into())]) {
                // The others may have held the memory that it lacked.
                let lacked_memory = matches!(&found, Err(error) if matches!(error.limit(), Some(Limit::Memory { .. })));
                match if lacked_memory { solve(tally.done, some_fails) } else { found } {
                    Ok(found) => {
                        budget.count(found.work);
                        tally.add(found);
                        limit = (budget.spent() > budget.allowance()).then_some(Limit::Timeout);
                    }
                    Err(error) => limit = Some(error.into_limit()?),
                }
                if limit.is_some() || tally.fails() && !every {
                    break;
                }
            }
            // A long breakdown makes a long line, so it is saved less often.
            let pause = SAVE_EVERY * (1 + tally.groups.len() as u32 / 20);
            let is_due = limit.is_some() || saved.0.elapsed() >= pause;
            if is_due && tally.done > saved.1 {
                self.memory.keep(|| {
                    let mut kept = Box::new(tally.clone());
                    kept.fingerprint = fingerprint.of_first(tally.done);
                    Lesson::Graphs(kept)
                });
                saved = (Instant::now(), tally.done);
            }
        }
        Ok((tally, limit))
    }
}
