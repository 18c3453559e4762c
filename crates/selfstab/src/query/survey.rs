//! A question about many graphs: each is an instance of its own, and they run side by side.
//!
//! The answers are added up in the order of the graphs, so no result depends on the threads. Only the
//! graphs that a result shows are solved again, for their runs.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use selfstab_base::{Budget, Error, Fail, Limit, mix};
use selfstab_engine::{Engine, Finding, Portfolio, Problem};
use selfstab_graph::Selection;
use selfstab_state::{Basis, Signs, TimeUnit, Worst};
use serde::{Deserialize, Serialize};

use crate::query::chances::worse;
use crate::query::estimate::EstimateRecord;
use crate::query::time::Figure;
use crate::query::{Check, Inquiry, Instance, Settings, Verdict, WarningRecord};

/// The most graphs that are under way together.
const MAX_BATCH: usize = 256;

/// How much work may be lost when a survey is killed.
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// What the first so many graphs of a survey come to. Results files keep it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The parameters and the units.
    about: String,
    done: usize,
    /// A hash of those graphs in their order, which another release need not list alike.
    fingerprint: String,
    failing: usize,
    first_failing: Option<usize>,
    /// For each unit, the worst time and the first graph that takes it.
    pub(crate) worst: Vec<(Figure, usize)>,
    /// The same for each quantity of an algorithm that tosses coins, by its position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) estimates: Vec<(usize, EstimateRecord, usize)>,
    /// Whether they all stabilize whatever the coins do, where that is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    surely: Option<bool>,
    engines: BTreeSet<String>,
    #[serde(flatten)]
    pub(crate) signs: Signs,
    /// The counted work that they took.
    #[serde(default)]
    work: u64,
}

impl Tally {
    /// Adds this to `tallies`, unless they have one that has come as far. It tells whether it did.
    pub fn keep_in(self, tallies: &mut Vec<Self>) -> bool {
        tallies.retain(|it| it.about != self.about || it.done >= self.done);
        let is_new = tallies.iter().all(|it| it.about != self.about);
        tallies.extend(is_new.then_some(self));
        is_new
    }

    fn add(&mut self, Answer { engine, times, estimates, surely, signs, work }: Answer) {
        self.surely = surely.map(|it| it && self.surely != Some(false));
        let graph = self.done;
        self.done += 1;
        self.engines.insert(engine.to_owned());
        self.signs = if graph == 0 { signs } else { std::mem::take(&mut self.signs).with(signs) };
        self.work = self.work.saturating_add(work);
        let Some(times) = times else {
            self.failing += 1;
            self.first_failing.get_or_insert(graph);
            return;
        };
        for (position, estimate) in estimates {
            match self.estimates.iter_mut().find(|it| it.0 == position) {
                Some((_, worst, on)) => {
                    _ = worst.take_worse(estimate, worse(position)).then(|| *on = graph)
                }
                None => self.estimates.push((position, estimate, graph)),
            }
        }
        for (unit, time) in times.into_iter().enumerate() {
            match self.worst.get_mut(unit) {
                Some(worst) if worst.0 < time => *worst = (time, graph),
                Some(_) => {}
                None => self.worst.push((time, graph)),
            }
        }
    }

    /// Whether some graph fails.
    pub(crate) fn fails(&self) -> bool {
        self.first_failing.is_some()
    }
}

/// What is found on one graph. It has times exactly if it stabilizes.
struct Answer {
    engine: &'static str,
    times: Option<Vec<Figure>>,
    estimates: Vec<(usize, EstimateRecord)>,
    surely: Option<bool>,
    signs: Signs,
    work: u64,
}

fn answer(
    instance: &Instance,
    units: &[TimeUnit],
    settings: &Settings,
    budget: &Budget,
) -> Result<Answer, Error> {
    let protocol = instance.protocol(budget)?;
    let problem = Problem { wants_runs: false, ..settings.problem(instance, &protocol, budget) };
    let (Finding { engine, verdict, census, surely, .. }, times) = match units {
        [] => (Portfolio::new(settings.engine).decide(problem)?, Vec::new()),
        _ => Portfolio::new(settings.engine).time(problem, units)?,
    };
    let figure = |(_, worst)| match worst {
        Worst::Counted(count) | Worst::Attained { count, .. } => Ok(Figure::Exactly(count)),
        Worst::Unbounded => Ok(Figure::UNBOUNDED),
        Worst::Undecided(limit) => Err(limit),
    };
    let times = match verdict {
        selfstab_state::Verdict::Stabilizes => {
            Some(times.into_iter().map(figure).collect::<Result<_, _>>()?)
        }
        selfstab_state::Verdict::Fails(_) => None,
        selfstab_state::Verdict::Undecided(limit) => return Err(limit.into()),
    };
    let mut estimates = Vec::new();
    if times.is_some() && !units.is_empty() {
        settings.estimate_each(problem, units, |position, estimate, _| {
            estimates.push((position, estimate))
        })?;
    }
    let signs =
        census.ok_or_else(|| Error::defect("a graph was decided without its census"))?.into();
    Ok(Answer { engine, times, estimates, surely, signs, work: budget.spent() })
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

impl Inquiry {
    /// Decides the `graphs` of `instance` up to the first that fails, or with `every` all of them, and
    /// finds their times in `units`. It goes on from a tally that is known, and a limit ends it early.
    pub(crate) fn survey(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
        every: bool,
        budget: &Budget,
    ) -> Result<(Tally, Option<Limit>), Error> {
        if self.settings.engine == Engine::Window {
            return Err(Error::unsupported(
                "the window engine serves rings, and no question about many graphs",
            ));
        }
        self.portfolio.credit_general_solvers();
        let values = instance.values.iter().map(|(name, value)| format!("{name}={value} "));
        let about: String = values
            .chain(units.iter().map(|it| format!("{it} ")))
            .chain([self.settings.odds.key()])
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
        let known = self.tallies.iter().find(fits).filter(|it| every || it.failing == 0).cloned();
        let mut tally = known.unwrap_or(Tally { about, ..Tally::default() });
        budget.count(tally.work);
        let (settings, quiet) = (self.settings.clone(), budget.quiet());
        let solve = |index: usize, units: &[TimeUnit]| {
            let found = instance
                .member(graphs.get(index))
                .and_then(|it| answer(&it, units, &settings, &quiet.metered(budget.allowance())));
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
                            .map(|it| solve(it, units))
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
            if let Some(save) = self.on_tally.as_mut().filter(|_| is_due && tally.done > saved.1) {
                save(Tally { fingerprint: fingerprint.of_first(tally.done), ..tally.clone() });
                saved = (Instant::now(), tally.done);
            }
        }
        Ok((tally, limit))
    }

    /// The verdict on all the `graphs` of `instance`, and their worst times in `units`.
    pub(crate) fn check_all(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<(Check, Tally), Error> {
        let (tally, limit) =
            self.survey(instance, graphs, units, self.settings.every, &self.budget.clone())?;
        let mut question = instance.question(&self.settings);
        let shown = tally.first_failing.map(|it| instance.member(graphs.get(it))).transpose()?;
        let mut record = match &shown {
            Some(failing) => self.check(failing)?.record,
            None => {
                let engine = [Engine::Explicit, Engine::Symbolic]
                    .into_iter()
                    .find(|it| tally.engines.iter().eq([it.name()]));
                let verdict = limit.map_or(
                    selfstab_state::Verdict::Stabilizes,
                    selfstab_state::Verdict::Undecided,
                );
                let engine = engine.unwrap_or(self.settings.engine).name();
                self.result(
                    instance,
                    Finding {
                        engine,
                        basis: Some(Basis::Search),
                        shift: None,
                        verdict,
                        census: None,
                        surely: tally.surely.filter(|_| limit.is_none()),
                    },
                    None,
                )?
                .record
            }
        };
        match (record.verdict.0, &shown) {
            (Verdict::Stabilizes, Some(_)) => {
                return Err(Error::defect("a graph fails in a survey, and not alone"));
            }
            (Verdict::Stabilizes, None) => {
                record.warnings =
                    WarningRecord::of_signs(&tally.signs, &instance.algorithm.program);
                record.legal_runs_can_end = tally.signs.legal_runs_can_end;
            }
            _ => record.warnings.retain(WarningRecord::is_of_trace),
        }
        if let Some(network) = &mut question.network {
            network.graph = shown
                .filter(|_| record.verdict.0 == Verdict::Fails)
                .and_then(|it| it.graph_record(instance));
            let failing = Some(tally.failing).filter(|_| {
                Some(tally.done) == graphs.count() && (self.settings.every || !tally.fails())
            });
            network.graphs.iter_mut().for_each(|it| it.failing = failing);
        }
        record.question = question;
        Ok((Check::from_record(record)?, tally))
    }
}
