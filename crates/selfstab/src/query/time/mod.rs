//! The worst time to reach a legal state, with a run that takes it.

mod result;

use selfstab_base::{Error, Fail, Limit, Named};
use selfstab_graph::Selection;
use selfstab_report::json::{Json, JsonLimit};
use selfstab_state::{Demon, TimeUnit, Worst};

use self::result::PerUnit;
pub(crate) use self::result::{Figure, Word};
pub use self::result::{Time, TimeRecord, WorstTime};
use crate::query::certificate::Evidence;
use crate::query::chances::{Chances, WorstStart};
use crate::query::{
    Algorithm, Check, Family, Inquiry, Instance, Options, Params, Settings, Verdict,
};

/// Finds the longest that an instance can take to reach a legal state, in each of `units`.
/// An instance that fails has no times: the result holds its violation instead. One that tosses coins
/// has [expected times](Time::expected) too.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, TimeUnit, WorstTime};
///
/// let (alg2, params) = (Algorithm::builtin("alg2")?, Params::new().n(3).l(1).k(3));
/// let result = selfstab::time(&alg2, &params, TimeUnit::ALL, &Options::new())?;
/// assert_eq!(result.worst(TimeUnit::Steps), Some(WorstTime::Exactly(4)));
/// assert_eq!(result.run(TimeUnit::Steps).map(|run| run.steps()), Some(4));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn time(
    algorithm: &Algorithm,
    params: &Params,
    units: &[TimeUnit],
    options: &Options,
) -> Result<Time, Error> {
    let (family, settings) = (Family::new(algorithm, params, None)?, Settings::of(options));
    Inquiry::new(&family, settings, settings.budget()).time(&family.instance(None)?, units)
}

impl Inquiry {
    /// What [`time`] finds for `instance`.
    pub fn time(&mut self, instance: &Instance, units: &[TimeUnit]) -> Result<Time, Error> {
        self.settings.notion.has_times()?;
        self.settings.odds.suit(&instance.algorithm, units)?;
        let units: Vec<_> =
            TimeUnit::CHOICES.iter().copied().filter(|it| units.contains(it)).collect();
        if let Some(graphs) = instance.many() {
            let evidence = Evidence::default().about(instance);
            return Ok(Time { evidence, ..self.time_many(instance, graphs, &units)? });
        }
        let protocol = match instance.protocol(&self.budget) {
            Ok(protocol) => protocol,
            Err(error) => {
                return Time::from_record(self.blank(instance, self.stopped(instance, error)?));
            }
        };
        let problem = self.settings.problem(instance, &protocol, &self.budget);
        let (finding, times) = self.portfolio.time(problem, &units)?;
        let mut record = self.blank(instance, self.result(instance, finding, Some(&protocol))?);
        for (unit, worst) in times {
            match worst {
                Worst::Attained { count, run } => {
                    match instance.annotate(&protocol, run, Some(&self.budget)) {
                        Ok(run) => {
                            record.figures.set(unit, Figure::Exactly(count));
                            record.runs.set(unit, Json(run));
                        }
                        Err(error) => record.check.limit = Some(JsonLimit(error.into_limit()?)),
                    }
                }
                Worst::Unbounded => record.figures.set(unit, Figure::UNBOUNDED),
                Worst::Undecided(limit) => record.check.limit = Some(JsonLimit(limit)),
                Worst::Counted(_) => {
                    return Err(Error::defect("a worst time came without its run"));
                }
            }
            if let (Some(graphs), Some(_)) = (&mut record.worst_graphs, record.figures.get(unit)) {
                *graphs.slot(unit) = instance.graph_record(instance);
            }
        }
        if let Some(chances) =
            record.chances.as_mut().filter(|_| record.check.verdict.0 == Verdict::Stabilizes)
        {
            let mut starts = Vec::new();
            let ended =
                self.settings.estimate_each(problem, &units, |position, estimate, start| {
                    *chances.estimates.slot(position) = Some(estimate);
                    starts.extend(start.map(|it| (position, it)));
                });
            record.check.limit = ended
                .err()
                .map(Error::into_limit)
                .transpose()?
                .map(JsonLimit)
                .or(record.check.limit);
            for (position, start) in starts {
                let trace = Json(instance.annotate(&protocol, start, None)?);
                *chances.worst_starts.slot(position) =
                    Some(WorstStart { graph: instance.graph_record(instance), trace });
            }
        }
        Time::from_record(record)
    }

    /// Rounds can cost a hundred times more than the rest, which they must not take with them. So
    /// under a deadline they come last, and past another limit they are left out, as are expected times.
    fn time_many(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let others = match units.split_at(units.len().saturating_sub(1)) {
            (others @ [_, ..], [TimeUnit::Rounds]) => others,
            (_, [_]) if instance.algorithm.is_random() => &[],
            _ => return self.time_all(instance, graphs, units),
        };
        if !others.is_empty()
            && self.budget.has_deadline()
            && self.settings.demon != Demon::Synchronous
        {
            let found = self.time_all(instance, graphs, others)?;
            if found.verdict() != Verdict::Stabilizes || found.limit().is_some() {
                return Ok(found);
            }
            return Ok(TimeRecord::joined(
                found,
                Ok(self.time_all(instance, graphs, &[TimeUnit::Rounds])?),
            ));
        }
        let found = self.time_all(instance, graphs, units)?;
        match found.limit() {
            Some(limit @ (Limit::Memory { .. } | Limit::Size(_))) => {
                Ok(TimeRecord::joined(self.time_all(instance, graphs, others)?, Err(limit)))
            }
            _ => Ok(found),
        }
    }

    /// The worst times over many graphs. Each is found again on its graph, with a run that takes it.
    fn time_all(
        &mut self,
        instance: &Instance,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let (check, tally) = self.check_all(instance, graphs, units)?;
        let worst = units
            .iter()
            .zip(tally.worst)
            .filter(|_| check.verdict() == Verdict::Stabilizes)
            .collect::<Vec<_>>();
        let mut record = self.blank(instance, check);
        for alike in worst.chunk_by(|one, other| one.1.1 == other.1.1) {
            let member = instance.member(graphs.get(alike[0].1.1))?;
            let mut found =
                self.time(&member, &Vec::from_iter(alike.iter().map(|it| *it.0)))?.record;
            record.check.limit = record.check.limit.or(found.check.limit);
            for &(&unit, (figure, _)) in alike {
                match found.figures.get(unit) {
                    None if found.check.limit.is_some() => continue,
                    again if again != Some(&figure) => {
                        return Err(Error::defect(
                            "a graph takes another time in a survey than alone",
                        ));
                    }
                    _ => record.figures.set(unit, figure),
                }
                *record.runs.slot(unit) = found.runs.slot(unit).take();
                record
                    .worst_graphs
                    .iter_mut()
                    .for_each(|it| *it.slot(unit) = member.graph_record(instance));
            }
        }
        for (position, estimate, graph) in tally.estimates {
            let Some(chances) =
                record.chances.as_mut().filter(|_| record.check.verdict.0 == Verdict::Stabilizes)
            else {
                break;
            };
            let member = instance.member(graphs.get(graph))?;
            let found = self.time(&member, units)?.record;
            record.check.limit = record.check.limit.or(found.check.limit);
            let start = found.chances.and_then(|mut it| it.worst_starts.slot(position).take());
            *chances.estimates.slot(position) = Some(estimate);
            *chances.worst_starts.slot(position) =
                start.map(|it| WorstStart { graph: member.graph_record(instance), ..it });
        }
        Time::from_record(record)
    }

    /// `check`, with no times yet.
    fn blank(&self, instance: &Instance, check: Check) -> TimeRecord {
        let worst_graphs = check.record.question.network.as_ref().map(|_| PerUnit::EMPTY);
        let chances =
            instance.algorithm.is_random().then(|| Chances::new(self.settings.odds).into());
        TimeRecord {
            check: check.record,
            figures: PerUnit::EMPTY,
            runs: PerUnit::EMPTY,
            worst_graphs,
            chances,
        }
    }
}
