//! A question about many graphs: each is an instance of its own, and they run side by side.
//!
//! The answers are added up in the order of the graphs, so no result depends on the threads. Only the
//! graphs that a result shows are solved again, for their runs.

use std::time::{Duration, Instant};

use itertools::Itertools;
use rayon::prelude::*;
use selfstab_base::{Budget, Error, Fail, Limit, mix};
use selfstab_engine::{Engine, Finding, Portfolio, Problem};
use selfstab_graph::Selection;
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
fn outcome(
    question: &Question,
    member: &Member,
    units: &[TimeUnit],
    budget: &Budget,
) -> Result<Outcome, Error> {
    let protocol = member.protocol(budget)?;
    let problem = Problem { wants_runs: false, ..problem(question, member, &protocol, budget) };
    let mut portfolio = Portfolio::new(question.method.engine);
    let (Finding { engine, verdict, census, surely, .. }, times) = match units {
        [] => (portfolio.decide(problem)?, Vec::new()),
        _ => portfolio.time(problem, units)?,
    };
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
        estimate_each(question, problem, units, |quantity, value, _| {
            figures.push((quantity, value))
        })?;
        figures.sort_by_key(|(quantity, _)| {
            Quantity::OF_CHANCE.iter().position(|other| other == quantity)
        });
    }
    let signs =
        census.ok_or_else(|| Error::defect("a graph was decided without its census"))?.into();
    Ok(Outcome { engine, figures, surely, signs, work: budget.spent() })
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
        if self.question.method.engine == Engine::Window {
            return Err(Error::unsupported(
                "the window engine serves rings, and no question about many graphs",
            ));
        }
        self.portfolio.credit_general_solvers();
        let values = member.values.iter().map(|(name, value)| format!("{name}={value} "));
        let about: String = values
            .chain(units.iter().map(|unit| format!("{unit} ")))
            .chain([self.question.method.odds.key()])
            .collect();
        let count = match graphs.list(budget) {
            Ok(count) => count,
            Err(error) => return Ok((Tally::default(), Some(error.into_limit()?))),
        };
        let mut fingerprint = Fingerprint { graphs, done: 0, hash: 1 };
        let fits = |tally: &&Tally| {
            tally.about == about
                && tally.done <= count
                && tally.fingerprint == fingerprint.of_first(tally.done)
        };
        let known = self
            .memory
            .known
            .tallies
            .iter()
            .find(fits)
            .filter(|tally| every || !tally.fails())
            .cloned();
        let mut tally = known.map_or_else(|| Tally::new(about), Tally::resumed);
        budget.count(tally.work);
        let (question, quiet) = (self.question, budget.quiet());
        let solve = |index: usize, units: &[TimeUnit]| {
            let found = member.on(graphs.get(index)).and_then(|on_graph| {
                outcome(question, &on_graph, units, &quiet.metered(budget.allowance()))
            });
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
            let (indices, units) = (
                tally.done..count.min(tally.done + batch),
                if tally.fails() { &[] } else { units },
            );
            let started = Instant::now();
            let answers =
                budget.progress("graphs", tally.done as u64, Some(count as u64)).and_then(|()| {
                    budget.install(|| {
                        Ok(indices
                            .into_par_iter()
                            .with_max_len(1)
                            .map(|graph| solve(graph, units))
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
                match if lacked_memory { solve(tally.done, units) } else { found } {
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
            let is_due = limit.is_some() || saved.0.elapsed() >= SAVE_EVERY;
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
