//! The graphs that a claim is about, and how the claim names them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use selfstab_base::Named;
use selfstab_graph::{Class, Cover, Graph, Shape};
use selfstab_lang::{Program, Values};
use serde::{Deserialize, Serialize};

use crate::VerifyError;
use crate::error::ensure;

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
    /// The values that all these graphs have. It is stored beside the parameters, as `by`.
    #[serde(skip)]
    pub shape: Shape,
    /// The members of the class that have another shape, in graph6. They show that no graph is missing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<String>,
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
        let graphs = match self.shape.is_empty() {
            true => graphs,
            false => format!("{graphs} of {}", self.shape),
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

    pub(crate) fn renumbering(&self) -> Option<Cover> {
        self.numbering.filter(|cover| cover.renumbers())
    }

    pub(crate) fn class(&self) -> Result<Option<Class>, VerifyError> {
        self.class
            .as_deref()
            .map(Class::parse)
            .transpose()
            .map_err(|it| VerifyError::unreadable(it.to_string()))
    }
}

/// Refuses a `graph` that does not have this `shape`.
pub(crate) fn ensure_shape(graph: &Graph, shape: &Shape) -> Result<(), VerifyError> {
    ensure(shape.fits(graph), || format!("the graph {} does not have {shape}", graph.to_graph6()))
}

pub(crate) fn read(graph6: &str) -> Result<Graph, VerifyError> {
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
