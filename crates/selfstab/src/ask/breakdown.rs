//! What is found on each of many graphs. It takes a survey that goes on past a graph that fails.

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_graph::{Graph, Metric, Shape};
use selfstab_report::json::JsonLimit;
use selfstab_state::TimeUnit;

use super::inquiry::Inquiry;
use super::survey::{about, outcome};
use super::tally::Outcome;
use crate::answer::{Breakdown, Found, GraphRecord, Group, MinK, Value};
use crate::question::{Candidates, Member, Quantity, Question};

/// Tells the tally of a breakdown from that of the same survey without one.
const MARK: &str = "each graph: ";

impl Inquiry<'_> {
    /// The verdict on each graph of `member`, and its times in `units`. The answer for all the graphs
    /// together then needs no second survey.
    pub(super) fn break_down(
        &mut self,
        member: &Member,
        units: &[TimeUnit],
    ) -> Result<Option<Breakdown>, Error> {
        let question = self.question;
        let Some(graphs) = member.many().filter(|_| question.method.breakdown) else {
            return Ok(None);
        };
        if !units.is_empty() {
            question.model.notion.has_times()?;
            question.method.odds.suit(&member.algorithm, question.model.demon, units)?;
        }
        let solve = |graph: Arc<Graph>, _, budget: &Budget| {
            let on_graph = member.on(graph.clone())?;
            let outcome = outcome(question, &on_graph, units, budget)?;
            let figures = outcome.figures.iter().flatten();
            let found = Found {
                stabilizes: outcome.figures.is_some(),
                figures: figures
                    .map(|(quantity, value)| (quantity.name(), value.clone()))
                    .collect(),
                ..Found::default()
            };
            let group = group(&graph, GraphRecord::of(&on_graph, member), found);
            Ok(Outcome { group: Some(group), ..outcome })
        };
        let about = about(question, member, units);
        let (mut tally, limit) =
            self.survey_by(format!("{MARK}{about}"), graphs, true, &self.budget.clone(), solve)?;
        let groups = std::mem::take(&mut tally.groups);
        tally.about = about;
        self.surveyed = Some(tally);
        Ok(Some(Breakdown { groups, limit: limit.map(JsonLimit) }))
    }

    /// The least value on each graph of `whole`. Each is searched up to the last value that is known to
    /// matter: the least that serves all the graphs, or a larger one that fails on some.
    pub(super) fn break_down_least(&mut self, whole: &MinK) -> Result<Option<Breakdown>, Error> {
        let question = self.question;
        let last = whole.failing_k().last().copied().max(whole.min_k());
        let is_due = question.method.breakdown && whole.limit().is_none();
        let Some((last, graphs)) = last.zip(question.family.selection.as_ref()).filter(|_| is_due)
        else {
            return Ok(None);
        };
        let candidates = Candidates::of(&question.family)?;
        let values = candidates.values().take_while(|&value| value <= last);
        let members = values.filter_map(|value| {
            unless_excluded(question.family.member(Some(value)))
                .map(|member| Some((value, member?)))
                .transpose()
        });
        let members: Vec<_> = members.collect::<Result<_, _>>()?;
        let about = format!("{MARK}{:?} up to {last}", candidates.ranges());
        let solve = |graph, _, budget: &Budget| least_on(question, &members, graph, budget);
        let (tally, limit) = self.survey_by(about, graphs, true, &self.budget.clone(), solve)?;
        Ok(Some(Breakdown { groups: tally.groups, limit: limit.map(JsonLimit) }))
    }
}

/// Decides each of `members` on `graph`. They come with their values, rising.
fn least_on(
    question: &Question,
    members: &[(i64, Member)],
    graph: Arc<Graph>,
    budget: &Budget,
) -> Result<Outcome, Error> {
    let (mut found, mut record, mut last) = (Found::default(), None, None);
    for (value, member) in members {
        let Some(on_graph) = unless_excluded(member.on(graph.clone()))? else { continue };
        let outcome = last.insert(outcome(question, &on_graph, &[], budget)?);
        if outcome.figures.is_none() {
            found.failing.push(*value);
        } else if !found.stabilizes {
            let is_defined = |below| {
                question.family.member(Some(below)).is_ok_and(|all| all.on(graph.clone()).is_ok())
            };
            found.stabilizes = true;
            found.at_lower_end = question.family.is_at_lower_end(*value) && is_defined(value - 1);
            found.figures.insert(Quantity::Least.name(), Value::Exactly(*value));
            record = GraphRecord::of(&on_graph, member);
        }
    }
    let last = last.ok_or_else(|| {
        Error::new(ErrorKind::Requirement, "no value that is searched meets `require`")
    })?;
    Ok(Outcome { group: Some(group(&graph, record, found)), ..last })
}

fn unless_excluded(member: Result<Member, Error>) -> Result<Option<Member>, Error> {
    match member {
        Err(error) if error.kind() == ErrorKind::Requirement => Ok(None),
        member => member.map(Some),
    }
}

/// The group of `graph` alone.
fn group(graph: &Graph, record: Option<GraphRecord>, found: Found) -> Group {
    let first = record.unwrap_or_else(|| GraphRecord::new(graph, Default::default()));
    Group { shape: Shape::of(graph, Metric::ALL), found, count: 1, first }
}
