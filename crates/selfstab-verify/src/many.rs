//! Checks a verdict on many graphs: a failure on one of them, or a case for each.

mod numberings;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use selfstab_base::{Budget, Named};
use selfstab_graph::{Class, Cover, Graph, Labelling};
use selfstab_lang::{Params, Program, Values};
use selfstab_state::Notion;
use serde::{Deserialize, Serialize};

use crate::case::{self, Confirmed};
use crate::document::Case;
use crate::error::ensure;
use crate::{Rules, VerifyError, census};

/// How long a chain of formulas may be, each resting on the next.
const MAX_FORMULA_DEPTH: usize = 64;

/// The graphs that a claim is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Over {
    /// `connected` or `trees`; or none, for a list.
    pub class: Option<String>,
    /// That list, in graph6.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given: Vec<String>,
    /// What is covered of each graph in the list, unless it is taken as it comes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub numbering: Option<Cover>,
    /// The parameters that vary with the graph, each with its formula.
    pub varying: BTreeMap<String, String>,
}

impl Over {
    /// Such as "every tree (D = diameter)".
    pub(crate) fn in_words(&self, program: &Program) -> Result<String, VerifyError> {
        let graphs = match self.class()? {
            Some(Class::Connected) => "every connected graph".to_owned(),
            Some(Class::Trees) => "every tree".to_owned(),
            None => {
                let graphs = match &self.given[..] {
                    [only] => one_in_words(&read(only)?),
                    given => format!("the {} graphs in the certificate", given.len()),
                };
                graphs + &cover_in_words(self.renumbering(), program)
            }
        };
        let mut formulas = Vec::new();
        let mut unsettled = BTreeMap::new();
        for (name, text) in &self.varying {
            let values = Values::parse(text, program)
                .map_err(|it| VerifyError::unreadable(it.to_string()))?;
            // A comment could say anything.
            let text = values.to_string();
            let code = text.lines().filter_map(|it| it.split('#').next());
            formulas.push(format!("{name} = {}", code.flat_map(str::split_whitespace).join(" ")));
            unsettled.insert(name.as_str(), values);
        }
        // Formulas that rest on each other would let each graph choose its values.
        for _ in 0..unsettled.len().min(MAX_FORMULA_DEPTH) {
            let names = BTreeSet::from_iter(unsettled.keys().copied());
            unsettled.retain(|_, values| values.names().any(|it| names.contains(it)));
        }
        ensure(unsettled.is_empty(), || "`varying` has a circular definition".to_owned())?;
        let formulas = formulas.join(", ");
        Ok(if formulas.is_empty() { graphs } else { format!("{graphs} ({formulas})") })
    }

    pub(crate) fn check(
        &self,
        case: &Case,
        rules: &Rules,
        notion: Notion,
        budget: &Budget,
    ) -> Result<Confirmed, VerifyError> {
        let (class, stabilizes) = (self.class()?, case.verdict == "stabilizes");
        let members = if stabilizes { &case.members[..] } else { std::slice::from_ref(case) };
        let (mut graphs, mut names, mut all) = (Vec::new(), Vec::new(), None::<Confirmed>);
        for member in members {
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
            all = Some(match all {
                Some(others) => others.worst_with(own),
                None => own,
            });
            graphs.extend(rules.graph.as_deref().cloned());
            names.push(stored.graph6.clone());
        }
        let mut all = all.ok_or_else(|| VerifyError::refused("there is no graph"))?;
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
                let labelled = census::count(&graphs, class, nodes, labelling, budget)?;
                all.verdict += &format!(
                    " ({} {labelling} graphs, which stand for all {labelled})",
                    graphs.len()
                );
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

    fn renumbering(&self) -> Option<Cover> {
        self.numbering.filter(|cover| cover.renumbers())
    }

    fn class(&self) -> Result<Option<Class>, VerifyError> {
        self.class
            .as_deref()
            .map(Class::parse)
            .transpose()
            .map_err(|it| VerifyError::unreadable(it.to_string()))
    }

    /// Each of a member's `own` parameters is `fixed`, follows its formula, or counts the nodes.
    fn check_params(
        &self,
        fixed: &Params,
        own: &Params,
        graph: &Graph,
        rules: &Rules,
    ) -> Result<(), VerifyError> {
        let shape = [("diameter", graph.diameter()), ("max_degree", graph.max_degree())];
        let known = shape
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value as i64))
            .chain(own.clone())
            .collect();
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

fn read(graph6: &str) -> Result<Graph, VerifyError> {
    Graph::from_graph6(graph6).map_err(|error| VerifyError::unreadable(error.to_string()))
}

/// Such as "the graph Bg at one root", for a claim about `graph` alone.
pub(crate) fn only_in_words(graph: &Graph, program: &Program) -> String {
    one_in_words(graph) + &cover_in_words(None, program)
}

/// Such as "the graph Bg".
fn one_in_words(graph: &Graph) -> String {
    match graph.to_graph6() {
        graph6 if graph6.len() <= 100 => format!("the graph {graph6}"),
        _ => "the graph in the certificate".to_owned(),
    }
}

/// What is covered of a graph, to follow its name. Without a `cover` it is taken as it comes, which
/// has to be said where `program` can tell.
fn cover_in_words(cover: Option<Cover>, program: &Program) -> String {
    let cover = cover.or(Cover::as_given(program.labelling()));
    cover.map_or(String::new(), |cover| format!(" {}", cover.in_words()))
}
