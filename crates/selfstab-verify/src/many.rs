//! Checks a verdict on many graphs: a failure on one of them, or a case for each.

mod numberings;

use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::Budget;
use selfstab_graph::{Cover, Graph, Labelling, Metric, Shape};
use selfstab_lang::{Params, Values};
use selfstab_state::Notion;

use crate::case::{self, Confirmed};
use crate::document::Case;
use crate::error::ensure;
use crate::over::{Over, ensure_shape, read};
use crate::{Rules, VerifyError, census, side_by_side};

/// Confirms `case`, on the one graph or the many that `rules` are about.
pub(crate) fn check(
    case: &Case,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<Confirmed, VerifyError> {
    match &rules.over {
        Some(over) => over.check(case, rules, notion, budget),
        None => case::check_one(case, rules, notion, budget),
    }
}

impl Over {
    fn check(
        &self,
        case: &Case,
        rules: &Rules,
        notion: Notion,
        budget: &Budget,
    ) -> Result<Confirmed, VerifyError> {
        let (class, stabilizes) = (self.class()?, case.verdict == "stabilizes");
        let members = if stabilizes { &case.members[..] } else { std::slice::from_ref(case) };
        let confirmed = |index: usize| {
            let member = &members[index];
            let stored = member
                .graph
                .as_ref()
                .ok_or_else(|| VerifyError::unreadable("a case lacks its `graph`"))?;
            let rules = rules.clone().on(&stored.graph6, &stored.params)?;
            let confirm = || {
                let own = case::check_one(member, &rules, notion, &budget.about(&stored.graph6))?;
                ensure(own.stabilizes == stabilizes, || "the verdict is another".to_owned())?;
                rules
                    .graph
                    .iter()
                    .try_for_each(|it| self.check_params(&case.params, &own.params, it, &rules))?;
                Ok::<_, VerifyError>(own)
            };
            let own =
                confirm().map_err(|error| error.within(&format!("graph {}", stored.graph6)))?;
            Ok((own, rules.graph, stored.graph6.clone()))
        };
        let (each, graphs, names): (Vec<_>, Vec<_>, Vec<_>) =
            side_by_side(members.len(), budget, confirmed, VerifyError::is_limit)?
                .into_iter()
                .multiunzip();
        let mut graphs = graphs.into_iter().flatten().map(Arc::unwrap_or_clone).collect_vec();
        let all = each.into_iter().reduce(Confirmed::worst_with);
        let mut all = all.ok_or_else(|| VerifyError::refused("there is no graph"))?;
        graphs.iter().try_for_each(|graph| ensure_shape(graph, &self.shape))?;
        let nodes = rules
            .program
            .node_count()
            .and_then(|it| case.params.get(it))
            .map_or(graphs[0].nodes(), |&it| it as usize);
        all.params = case.params.clone();
        all.params.extend(
            rules
                .program
                .node_count()
                .filter(|_| class.is_some())
                .map(|it| (it.to_owned(), nodes as i64)),
        );
        match (class, self.renumbering(), stabilizes) {
            (Some(class), _, true) => {
                ensure(rules.program.node_count().is_some(), || {
                    "a class needs a parameter for its size".to_owned()
                })?;
                // Other rules may agree on these graphs, and tell fewer labellings apart.
                rules.ensure_verbatim()?;
                let labelling = rules.program.labelling();
                let cases = graphs.len();
                for graph6 in &self.others {
                    let other = read(graph6)?;
                    ensure(!self.shape.fits(&other), || format!("the graph {graph6} has no case"))?;
                    graphs.push(other);
                }
                let labelled = census::count(&graphs, class, nodes, labelling, budget)?;
                all.verdict += &match self.shape.is_empty() {
                    true => {
                        format!(" ({cases} {labelling} graphs, which stand for all {labelled})")
                    }
                    false => format!(" ({cases} of the {} {labelling} graphs)", graphs.len()),
                };
            }
            (Some(class), _, false) => census::ensure_member(&graphs[0], class, nodes)?,
            (None, Some(cover), true) => {
                if cover == Cover::EveryRoot {
                    // One case stands for all numberings that have its root.
                    rules.ensure_verbatim()?;
                    ensure(rules.program.labelling() != Labelling::Labelled, || {
                        "the rules can tell more apart than the root".to_owned()
                    })?;
                }
                let given: Vec<Graph> =
                    self.given.iter().map(|graph6| read(graph6)).try_collect()?;
                let cases = graphs.iter().map(Graph::to_graph6).collect_vec();
                numberings::ensure_covered(&given, cover, &cases, budget)?;
            }
            (None, Some(cover), false) => {
                let mut is_among = false;
                for given in &self.given {
                    budget.poll()?;
                    is_among = is_among || numberings::is_among(&graphs[0], &read(given)?, cover);
                }
                ensure(is_among, || {
                    "the graph that fails is none of those given, in any numbering".to_owned()
                })?;
            }
            (None, None, true) => ensure(names == self.given, || {
                "the cases are not those of the graphs given".to_owned()
            })?,
            (None, None, false) => ensure(self.given.contains(&names[0]), || {
                "the graph that fails is not among those given".to_owned()
            })?,
        }
        if !stabilizes {
            all.verdict += &format!(" on the graph {}", graphs[0].to_graph6());
        }
        Ok(all)
    }

    /// Each of a member's `own` parameters is `fixed`, follows its formula, or counts the nodes.
    fn check_params(
        &self,
        fixed: &Params,
        own: &Params,
        graph: &Graph,
        rules: &Rules,
    ) -> Result<(), VerifyError> {
        let known = Shape::of(graph, Metric::ALL).values().chain(own.clone()).collect();
        for name in own.keys().chain(fixed.keys()).chain(self.varying.keys()) {
            let by_formula = self
                .varying
                .get(name)
                .map(|text| Values::parse(text, &rules.program).ok()?.eval(&known).ok());
            let size = (rules.program.node_count() == Some(name))
                .then(|| Some(vec![graph.nodes() as i64]));
            let stated = fixed
                .get(name)
                .map(|&it| Some(vec![it]))
                .into_iter()
                .chain(by_formula)
                .chain(size)
                .collect_vec();
            let is_right = |it: &Option<Vec<i64>>| {
                own.get(name).is_some_and(|&value| *it == Some(vec![value]))
            };
            ensure(!stated.is_empty() && stated.iter().all(is_right), || {
                format!("{name} is not as the claim has it")
            })?;
        }
        Ok(())
    }
}
