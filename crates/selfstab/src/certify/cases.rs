//! The evidence for one verdict and its times, on one graph or on each of many.

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_report::Trace;
use selfstab_report::json::{Json, JsonLimit};
use selfstab_state::{Bounds, TimeUnit, Violation};
use selfstab_verify::diagrams::Expected;
use selfstab_verify::{Over, Ranking, Unit, side_by_side};
use serde::Serialize;

use super::rankings::{Ranker, Worst};
use crate::answer::{CheckRecord, Graph, GraphRecord, Network, Time, Verdict, WorstTime};
use crate::ask::{Inquiry, Memory};
use crate::question::{Ask, Member, Question};

#[derive(Serialize)]
pub(super) struct Case {
    /// Unless the document's question has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<selfstab_lang::Params>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<GraphRecord>,
    verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<Json<Violation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Json<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packed_trace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<Bounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranking: Option<Ranking>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    times: Vec<Worst>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rounds: Option<Worst>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    expected: Vec<Expected>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Case>,
}

impl Case {
    /// The evidence for `check` and its `time`; with the graphs, if it is about many and stabilizes.
    pub fn of(
        check: &CheckRecord,
        time: Option<&Time>,
        budget: &Budget,
    ) -> Result<(Option<Over>, Self), Error> {
        let (heading, case) = (&check.heading, Self::bare(check));
        let Some(stabilizes) = check.stabilizes() else {
            return Err(undecided(check.limit.map(|JsonLimit(limit)| limit)));
        };
        let Some(network) =
            heading.network.as_ref().filter(|network| stabilizes && network.graph.is_none())
        else {
            let ranker = Ranker::new(check, None, budget)?;
            return Ok((None, if stabilizes { case.ranked(ranker, time, None)? } else { case }));
        };
        let family = &heading.question(Ask::Verdict, budget)?.family;
        let whole = family.member(family.open().and_then(|open| heading.number(open)))?;
        let graphs =
            whole.many().ok_or_else(|| Error::input("the result is not about these graphs"))?;
        let member = |index| {
            let graph = GraphRecord::of(&whole.on(graphs.get(index))?, &whole);
            let budget = budget.about(&format!("graph {}", index + 1));
            let own = Self::bare(check).ranked(
                Ranker::new(check, graph.as_ref(), &budget)?,
                time,
                graph.as_ref(),
            )?;
            Ok(Self { params: Some(whole.values.clone()), graph, ..own })
        };
        let is_limit = |error: &Error| error.kind() == ErrorKind::Limit;
        let members = side_by_side(graphs.list(budget)?, budget, member, is_limit)?;
        Ok((over(&whole, network), Self { members, ..case }))
    }

    /// The evidence for the member of `question` in which the open parameter has this `value`. It is decided again.
    pub fn of_value(question: &Arc<Question>, value: i64, budget: &Budget) -> Result<Self, Error> {
        let (member, mut inquiry) = (
            question.family.member(Some(value))?,
            Inquiry::new(question, Memory::none(), budget.clone()),
        );
        let mut check = inquiry.check(&member)?;
        check.record.heading.origin.kept = inquiry.special.kept();
        let graph = member.many().and(check.graph()).map(|Graph(graph)| graph);
        Ok(Self { params: Some(member.values), graph, ..Self::of(&check.record, None, budget)?.1 })
    }

    fn bare(check: &CheckRecord) -> Self {
        Self {
            params: None,
            graph: None,
            verdict: check.verdict,
            violation: check.violation,
            trace: check.trace.clone(),
            packed_trace: None,
            bounds: None,
            ranking: None,
            times: Vec::new(),
            rounds: None,
            expected: Vec::new(),
            members: Vec::new(),
        }
    }

    /// With a ranking and the times. As a `member` of many graphs, it has a run only where it is the worst.
    fn ranked(
        self,
        mut ranker: Ranker<'_>,
        time: Option<&Time>,
        member: Option<&GraphRecord>,
    ) -> Result<Self, Error> {
        let bounds = ranker.truncate()?;
        let worst = |unit: Unit| {
            let (time, measured) = (time?, TimeUnit::from(unit));
            let WorstTime::Exactly(count) = time.worst(measured)? else { return None };
            let is_worst = member.is_none_or(|own| {
                time.worst_graph(measured).is_some_and(|worst| worst.graph6() == own.graph6)
            });
            Some(Worst {
                unit,
                count,
                run: time.run(measured).filter(|_| is_worst).cloned().map(Json),
                ranks: None,
                diagrams: None,
            })
        };
        let mut times =
            Vec::from_iter([Unit::Steps, Unit::Moves, Unit::Rounds].into_iter().filter_map(worst));
        let expected = [Unit::Steps, Unit::Moves].into_iter().filter_map(|unit| {
            time?
                .expected(unit.into())
                .filter(|estimate| !estimate.is_unbounded())
                .map(|estimate| ranker.expected(unit, &estimate))
        });
        let expected: Vec<_> = expected.collect::<Result<_, _>>()?;
        ranker.has_expected = !expected.is_empty();
        let ranking = Some(ranker.ranking(&mut times)?);
        Ok(Self {
            bounds,
            ranking,
            rounds: times.pop_if(|worst| worst.unit == Unit::Rounds),
            times,
            expected,
            ..self
        })
    }
}

/// The graphs of `member`, if they are many.
pub(super) fn over(member: &Member, network: &Network) -> Option<Over> {
    let (graphs, class) = (member.many()?, member.many()?.class());
    let given = graphs.given().take_while(|_| class.is_none()).map(|graph| graph.to_graph6());
    let others = graphs.others().take_while(|_| class.is_some()).map(|graph| graph.to_graph6());
    Some(Over {
        class: class.map(|class| class.name().to_owned()),
        given: given.collect(),
        numbering: graphs.cover().filter(|cover| cover.renumbers()),
        shape: graphs.shape(),
        others: others.collect(),
        varying: network.varying.clone(),
    })
}

/// The refusal to certify a result that `limit` left undecided.
pub(super) fn undecided(limit: Option<Limit>) -> Error {
    let cause = limit.map_or(String::new(), |limit| format!(": {limit}"));
    Error::new(ErrorKind::Limit, format!("an undecided result has no certificate{cause}"))
}
