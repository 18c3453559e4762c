//! The evidence for one verdict and its times, on one graph or on each of many.

use selfstab_base::{Budget, Error, Fail};
use selfstab_report::Trace;
use selfstab_report::json::Json;
use selfstab_state::{TimeUnit, Violation};
use selfstab_verify::diagrams::{Diagrams, Expected};
use selfstab_verify::{Over, Ranking, Ranks, Unit};
use serde::Serialize;

use super::rankings::Ranker;
use crate::query::network::GraphRecord;
use crate::query::{Algorithm, Check, Family, Instance, Network, Params, Time, Verdict, WorstTime};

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

/// A worst time.
#[derive(Serialize)]
pub(super) struct Worst {
    pub unit: Unit,
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Json<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<Ranks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagrams: Option<Diagrams>,
}

impl Case {
    /// The evidence for `check` and its `time`; with the graphs, if it is about many and stabilizes.
    pub fn of(
        check: &Check,
        time: Option<&Time>,
        budget: &Budget,
    ) -> Result<(Option<Over>, Self), Error> {
        let (question, case) = (&check.record.question, Self::bare(check));
        let network = question.network.as_deref();
        match (check.verdict(), network.filter(|it| it.graph.is_none())) {
            (Verdict::Undecided, _) => Err(super::undecided(check.limit())),
            _ if question.is_unbounded() => Err(Error::unsupported(
                "there is no certificate for an algorithm whose variables are unbounded",
            )),
            (Verdict::Fails, _) => Ranker::new(check, None, budget).map(|_| (None, case)),
            (_, None) => Ok((None, case.ranked(&Ranker::new(check, None, budget)?, time, None)?)),
            (_, Some(network)) => {
                let instance = check
                    .evidence
                    .many
                    .as_deref()
                    .cloned()
                    .map_or_else(|| instance_of(check, network), Ok)?;
                let graphs = instance
                    .many()
                    .ok_or_else(|| Error::input("the result is not about these graphs"))?;
                let member = |index| {
                    let graph = instance.member(graphs.get(index))?.graph_record(&instance);
                    let budget = budget.about(&format!("graph {}", index + 1));
                    let own = Self::bare(check).ranked(
                        &Ranker::new(check, graph.as_ref(), &budget)?,
                        time,
                        graph.as_ref(),
                    )?;
                    Ok(Self { params: Some(instance.values.clone()), graph, ..own })
                };
                let members =
                    (0..graphs.list(budget)?).map(member).collect::<Result<_, Error>>()?;
                Ok((over(&instance, network), Self { members, ..case }))
            }
        }
    }

    fn bare(check: &Check) -> Self {
        Self {
            params: None,
            graph: None,
            verdict: check.record.verdict,
            violation: check.record.violation,
            trace: check.record.trace.clone(),
            packed_trace: None,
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
        ranker: &Ranker<'_>,
        time: Option<&Time>,
        member: Option<&GraphRecord>,
    ) -> Result<Self, Error> {
        let worst = |unit: Unit| {
            let (time, measured) = (time?, TimeUnit::from(unit));
            let WorstTime::Exactly(count) = time.worst(measured)? else { return None };
            let is_worst = member.is_none_or(|own| {
                time.worst_graph(measured).is_some_and(|it| it.graph6() == own.graph6)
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
        let ranking = Some(ranker.ranking(&mut times)?);
        let expected = [Unit::Steps, Unit::Moves].into_iter().filter_map(|unit| {
            time?
                .expected(unit.into())
                .filter(|it| !it.is_unbounded())
                .map(|it| ranker.expected(unit, &it))
        });
        Ok(Self {
            ranking,
            rounds: times.pop_if(|it| it.unit == Unit::Rounds),
            times,
            expected: expected.collect::<Result<_, _>>()?,
            ..self
        })
    }
}

/// The graphs of `instance`, if they are many.
pub(super) fn over(instance: &Instance, network: &Network) -> Option<Over> {
    let (graphs, class) = (instance.many()?, instance.many()?.class());
    let given = graphs.given().take_while(|_| class.is_none()).map(|graph| graph.to_graph6());
    Some(Over {
        class: class.map(|class| class.name().to_owned()),
        given: given.collect(),
        numbering: graphs.cover().filter(|cover| cover.renumbers()),
        varying: network.varying.clone(),
    })
}

/// The instance that a document about many graphs is about.
fn instance_of(check: &Check, network: &Network) -> Result<Instance, Error> {
    let question = &check.record.question;
    let graphs = network.asked().ok_or_else(|| {
        Error::unsupported(
            "the result does not hold its list of graphs; `table` certifies such a list",
        )
    })?;
    let params =
        question.params.iter().fold(Params::new(), |all, (name, value)| all.set(name, *value));
    let params =
        network.varying.iter().fold(params, |all, (name, text)| all.set(name, text.as_str()));
    let algorithm = Algorithm::from_source("", question.protocol.as_deref().unwrap_or_default())?;
    Family::new(&algorithm, &params.graph(graphs), None)?.instance(None)
}
