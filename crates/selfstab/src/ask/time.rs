//! The worst time to reach a legal state, with a run that takes it.

use itertools::Itertools;
use selfstab_base::{Error, Fail, Limit};
use selfstab_graph::Selection;
use selfstab_report::json::JsonLimit;
use selfstab_state::{Demon, TimeUnit, Worst};

use super::inquiry::{Inquiry, estimate_each, problem};
use super::lower_bound::GRACE;
use super::memory::Known;
use crate::answer::{Answer, Bound, Figure, GraphRecord, Time, TimeRecord, Value, Verdict};
use crate::question::{Ask, Member, Quantity};

impl Inquiry<'_> {
    /// The times of `member` in `units`, less those that are put off, and with those that an earlier attempt found.
    pub(super) fn complete_times(
        &mut self,
        member: &Member,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        if self.question.method.lower_bound {
            self.question.method.odds.suit(&member.algorithm, self.question.model.demon, units)?;
            return self.lower_bounds(member, units);
        }
        let Known { earlier, defers, .. } = self.memory.known;
        let earlier = earlier
            .as_deref()
            .and_then(Answer::as_time)
            .filter(|times| times.verdict() == Verdict::Stabilizes);
        let missing =
            units.iter().filter(|&&unit| earlier.is_none_or(|times| times.worst(unit).is_none()));
        let (deferred, units): (Vec<_>, Vec<_>) =
            missing.partition(|&&unit| *defers && unit == TimeUnit::Rounds);
        let mut found = self.time(member, &units)?;
        // Of many graphs the first will do, once they are listed.
        let is_listed = member.many().is_none_or(|graphs| graphs.count() > Some(0));
        if found.limit().is_some() && is_listed {
            let any = member
                .many()
                .map_or_else(|| Ok(member.clone()), |graphs| member.on(graphs.get(0)))?;
            self.bound_the_rest(&any, member, &units, &mut found.record)?;
            found = Time::from_record(found.record)?;
        }
        let is_cut_short = found.limit().is_none()
            && found.verdict() == Verdict::Stabilizes
            && !deferred.is_empty();
        Ok(match earlier {
            _ if is_cut_short => found.completed(Err(Limit::Interrupted)),
            Some(earlier) => earlier.clone().completed(Ok(found)),
            None => found,
        })
    }

    fn time(&mut self, member: &Member, units: &[TimeUnit]) -> Result<Time, Error> {
        self.question.model.notion.has_times()?;
        self.question.method.odds.suit(&member.algorithm, self.question.model.demon, units)?;
        if let Some(graphs) = member.many() {
            return self.time_many(member, graphs, units);
        }
        let protocol = match member.protocol(&self.budget) {
            Ok(protocol) => protocol,
            Err(error) => {
                return Time::from_record(
                    self.without_figures(self.stopped(member, error)?.record),
                );
            }
        };
        let problem = problem(self.question, &protocol, &self.budget);
        let (finding, times) = self.portfolio.time(problem, units)?;
        let bounds = finding.bounds.clone();
        let mut record = self.without_figures(self.result(member, finding, &protocol)?.record);
        let (graph, mut found) = (GraphRecord::of(member, member), Vec::new());
        for (unit, worst) in times {
            match worst {
                Worst::Attained { count, run } => {
                    found.push((Quantity::Worst(unit), Value::counted(count), Some(run)))
                }
                Worst::Unbounded => found.push((Quantity::Worst(unit), Value::UNBOUNDED, None)),
                Worst::Undecided(limit) => record.check.limit = Some(JsonLimit(limit)),
                Worst::Counted(_) => {
                    return Err(Error::defect("a worst time came without its run"));
                }
            }
        }
        let mut keep = |quantity, value, run: Option<selfstab_state::Trace>, budget| {
            let run = run.map(|run| member.annotate(&protocol, run, budget)).transpose()?;
            // An unbounded expected time has no worst start, and so no graph.
            let graph =
                graph.clone().filter(|_| run.is_some() || matches!(quantity, Quantity::Worst(_)));
            record.figures.found.insert(quantity, Figure { value, run, graph });
            Ok::<(), Error>(())
        };
        let mut outcomes = found
            .into_iter()
            .map(|(quantity, value, run)| keep(quantity, value, run, Some(&self.budget)))
            .collect_vec();
        if record.check.verdict.0 == Verdict::Stabilizes {
            let ended = estimate_each(
                self.question,
                problem,
                bounds.as_ref(),
                units,
                |quantity, value, start| outcomes.push(keep(quantity, value, start, None)),
            );
            outcomes.push(ended);
        }
        for error in outcomes.into_iter().filter_map(Result::err) {
            record.check.limit = Some(JsonLimit(error.into_limit()?));
        }
        Time::from_record(record)
    }

    /// Rounds can cost a hundred times more than the rest, which they must not take with them. So
    /// under a deadline they come last, and past another limit they are left out, as are expected times.
    fn time_many(
        &mut self,
        member: &Member,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let others = match units.split_at(units.len().saturating_sub(1)) {
            (others @ [_, ..], [TimeUnit::Rounds]) => others,
            (_, [_]) if self.question.is_by_chance() => &[],
            _ => return self.time_all(member, graphs, units),
        };
        if !others.is_empty()
            && self.budget.has_deadline()
            && self.question.model.demon != Demon::Synchronous
        {
            let found = self.time_all(member, graphs, others)?;
            if found.verdict() != Verdict::Stabilizes || found.limit().is_some() {
                return Ok(found);
            }
            return Ok(found.completed(Ok(self.time_all(member, graphs, &[TimeUnit::Rounds])?)));
        }
        let found = self.time_all(member, graphs, units)?;
        match found.limit() {
            Some(limit @ (Limit::Memory { .. } | Limit::Size(_))) => {
                Ok(self.time_all(member, graphs, others)?.completed(Err(limit)))
            }
            _ => Ok(found),
        }
    }

    /// The worst of each quantity over many graphs. Each is found again on its graph, with its run.
    fn time_all(
        &mut self,
        member: &Member,
        graphs: &Selection,
        units: &[TimeUnit],
    ) -> Result<Time, Error> {
        let (check, tally) = self.check_all(member, graphs, units)?;
        let mut record = self.without_figures(check.record);
        let quantities = Ask::Times(units.into()).quantities(self.question.is_by_chance());
        let all = quantities.into_iter().zip(tally.worst).collect_vec();
        let worst = all.iter().filter(|_| record.check.verdict.0 == Verdict::Stabilizes).cloned();
        let by_graph = worst.into_group_map_by(|&(_, (_, graph))| graph);
        for (graph, worst) in by_graph.into_iter().sorted_by_key(|&(graph, _)| graph) {
            let on_graph = member.on(graphs.get(graph))?;
            let is_worst_here =
                |&unit: &TimeUnit| worst.iter().any(|(quantity, _)| quantity.unit() == Some(unit));
            let mut again = self
                .time(&on_graph, &units.iter().copied().filter(is_worst_here).collect_vec())?
                .record;
            record.check.limit = record.check.limit.or(again.check.limit);
            for (quantity, (value, _)) in worst {
                let (is_count, figure) = (
                    matches!(quantity, Quantity::Worst(_)),
                    again.figures.found.swap_remove(&quantity),
                );
                match &figure {
                    None if is_count && again.check.limit.is_some() => continue,
                    figure
                        if is_count
                            && figure.as_ref().is_none_or(|figure| figure.value != value) =>
                    {
                        return Err(Error::defect(
                            "a graph takes another time in a survey than alone",
                        ));
                    }
                    _ => {}
                }
                let graph = figure
                    .as_ref()
                    .and_then(|figure| figure.graph.as_ref())
                    .and(GraphRecord::of(&on_graph, member));
                record.figures.found.insert(
                    quantity,
                    Figure { value, run: figure.and_then(|figure| figure.run), graph },
                );
            }
        }
        if record.check.limit.is_some()
            && record.check.verdict.0 != Verdict::Fails
            && !self.question.is_by_chance()
        {
            let open =
                all.iter().filter_map(|(quantity, (_, graph))| Some((*graph, quantity.unit()?)));
            let by_graph = open.filter(|&(_, unit)| record.figures.lacks(unit)).into_group_map();
            for (graph, units) in by_graph.into_iter().sorted_by_key(|&(graph, _)| graph) {
                self.keep_worst_so_far(
                    &member.on(graphs.get(graph))?,
                    member,
                    &units,
                    &mut record,
                )?;
            }
        }
        Time::from_record(record)
    }

    /// Adds the times of `member` in `units` as bounds to `record`, which a limit has stopped. It is the
    /// worst so far of the graphs of `whole`. Where its runs would take too long to find again, others do.
    fn keep_worst_so_far(
        &mut self,
        member: &Member,
        whole: &Member,
        units: &[TimeUnit],
        record: &mut TimeRecord,
    ) -> Result<(), Error> {
        let grace = self.budget.overtime(Some(GRACE)).quiet();
        let stopped = std::mem::replace(&mut self.budget, grace);
        let again = self.time(member, units);
        self.budget = stopped;
        for (quantity, figure) in again?.record.figures.found {
            if let (Quantity::Worst(unit), Value::Exactly(count), Some(run)) =
                (quantity, figure.value, figure.run)
            {
                let (count, graph) = (count.unsigned_abs(), GraphRecord::of(member, whole));
                record.figures.at_least.insert(unit, Bound { count, run, graph });
            }
        }
        self.bound_the_rest(member, whole, units, record)
    }
}
