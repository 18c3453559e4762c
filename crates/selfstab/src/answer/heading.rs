//! What every result begins with: the algorithm, the parameters and the model that it is about.

use std::sync::{Arc, OnceLock};

use selfstab_base::{Budget, Error, Fail};
use selfstab_bounds::specialist::Kept;
use selfstab_graph::Shape;
use selfstab_report::page::Cell;
use selfstab_state::{Atomicity, Fairness, Notion, Stabilization};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::breakdown::Breakdown;
use super::network::Network;
use crate::question::{Algorithm, Ask, Family, Member, Model, Options, Params, Question};

/// The first fields of a result's document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Heading {
    /// The algorithm's name.
    pub algorithm: String,
    /// The algorithm's text, in results that have a trace to replay on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    /// The fixed parameters, in the order of their declaration, and then its [shape](Self::shape).
    #[serde(serialize_with = "write_params", deserialize_with = "read_params")]
    pub params: Vec<(String, i64)>,
    #[serde(flatten)]
    pub model: Model,
    /// The graphs, if it is a `graph` file.
    #[serde(flatten)]
    pub network: Option<Box<Network>>,
    #[serde(skip)]
    pub origin: Origin,
}

/// What an answer knows beyond its document. It is no part of the result, so any two are equal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    /// The question, unless the answer was read from a document.
    question: Option<Arc<Question>>,
    /// Otherwise the text in that document, once it has been read.
    quoted: OnceLock<Result<Algorithm, Error>>,
    /// What the search has kept for a certificate.
    pub kept: Kept,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Heading {
    /// That of an answer about the whole family of `question`. It does not quote the algorithm.
    pub fn of_family(question: &Arc<Question>) -> Self {
        let Family { algorithm, fixed, bindings, selection, .. } = &question.family;
        Self::new(algorithm, fixed, Network::of(bindings, selection.as_ref()), question.model)
            .asked_as(question)
    }

    /// That of an answer about one `member` of that family.
    pub fn of_member(question: &Arc<Question>, member: &Member) -> Self {
        Self::of_instance(member, question.model).asked_as(question)
    }

    /// That of any result about `member` under `model`.
    pub fn of_instance(member: &Member, model: Model) -> Self {
        let network = Network::of(&member.bindings, member.selection.as_ref());
        Self::new(&member.algorithm, &member.values, network, model).quoting(&member.algorithm)
    }

    fn asked_as(self, question: &Arc<Question>) -> Self {
        Self { origin: Origin { question: Some(question.clone()), ..Origin::default() }, ..self }
    }

    /// That of a result about `algorithm` with these `values`.
    pub fn new(
        algorithm: &Algorithm,
        values: &selfstab_lang::Params,
        network: Option<Network>,
        model: Model,
    ) -> Self {
        let value = |name: &str| Some((name.to_owned(), *values.get(name)?));
        let shape = network.iter().flat_map(|network| network.by.values());
        Self {
            algorithm: algorithm.name().to_owned(),
            protocol: None,
            params: algorithm.parameters().filter_map(value).chain(shape).collect(),
            model,
            network: network.map(Box::new),
            origin: Origin::default(),
        }
    }

    /// The same, with the text of `algorithm`.
    pub fn quoting(self, algorithm: &Algorithm) -> Self {
        Self { protocol: Some(algorithm.source().to_owned()), ..self }
    }

    /// Makes a stored heading that of `question`, under the name and comments that its algorithm has now.
    pub fn restate(&mut self, question: &Arc<Question>) {
        let Self { algorithm, network, origin, .. } = Self::of_family(question);
        (self.algorithm, self.origin) = (algorithm, origin);
        self.protocol = self.protocol.take().map(|_| question.algorithm().source().to_owned());
        self.network.iter_mut().zip(network).for_each(|(stored, asked)| stored.restate(&asked));
    }

    /// The algorithm that was asked about, or else the one that the document quotes.
    pub fn rules(&self) -> Result<&Algorithm, Error> {
        let read = || {
            Algorithm::from_source(&self.algorithm, self.protocol.as_deref().unwrap_or_default())
                .map(|algorithm| algorithm.under(self.model.notion.lowering))
        };
        match &self.origin.question {
            Some(question) => Ok(question.algorithm()),
            None => self.origin.quoted.get_or_init(read).as_ref().map_err(Error::clone),
        }
    }

    /// The question that was asked, or else the one of this kind that the document describes.
    pub fn question(&self, ask: Ask, budget: &Budget) -> Result<Arc<Question>, Error> {
        if let Some(question) = &self.origin.question {
            return Ok(question.clone());
        }
        let mut params =
            self.params.iter().fold(Params::new(), |all, (name, value)| all.set(name, *value));
        if let Some(network) = &self.network {
            let graphs = network.asked().ok_or_else(|| {
                Error::unsupported(
                    "the result does not hold its list of graphs; `table` certifies such a list",
                )
            })?;
            params = network
                .varying
                .iter()
                .fold(params.graph(graphs), |all, (name, text)| all.set(name, text.as_str()));
        }
        let options = Options { model: self.model, ..Options::new() };
        Question::of_shape(self.rules()?, &params, &self.shape(), ask, &options, budget)
            .map(Arc::new)
    }

    /// Whether the question allowed symmetries. A document does not tell, so its answer is taken to.
    pub fn allows_symmetry(&self) -> bool {
        self.origin.question.as_ref().is_none_or(|question| question.method.symmetry)
    }

    /// The values of the algorithm's parameters.
    pub fn values(&self) -> selfstab_lang::Params {
        let mut values: selfstab_lang::Params = self.params.iter().cloned().collect();
        self.shape().values().for_each(|(name, _)| _ = values.remove(&name));
        values
    }

    /// In a row of `table --by`: what its graphs have in common.
    pub fn shape(&self) -> Shape {
        self.network.as_ref().map(|network| network.by.clone()).unwrap_or_default()
    }

    /// What is found on each of its graphs, if that was asked.
    pub fn breakdown(&self) -> Option<&Breakdown> {
        self.network.as_ref()?.each_graph.as_ref()
    }

    /// The same, as if that had not been asked.
    pub fn without_breakdown(mut self) -> Self {
        self.network.iter_mut().for_each(|network| network.each_graph = None);
        self
    }

    /// One of its [numbers](Self::numbers).
    pub fn number(&self, name: &str) -> Option<i64> {
        self.numbers().find(|&(known, _)| known == name).map(|(_, value)| value)
    }

    /// The sense of "stabilizes", unless it is the usual one.
    pub fn unusual_sense(&self) -> Option<&'static str> {
        let sense = self.model.notion.stabilization;
        (sense != Stabilization::default()).then(|| sense.name())
    }

    /// The atomicity, unless it is the usual one.
    pub fn unusual_atomicity(&self) -> Option<&'static str> {
        self.model.notion.lowering.unusual_atomicity().map(Atomicity::name)
    }

    /// The numbers that a table can sweep: the parameters, and any bounds on the faults and the liars.
    pub fn numbers(&self) -> impl Iterator<Item = (&str, i64)> {
        let Notion { faults, lowering, .. } = self.model.notion;
        let bounds = [("--faults", faults), ("--byzantine", lowering.byzantine)];
        let bounds = bounds.into_iter().filter_map(|(flag, bound)| {
            // A parameter keeps its name, and the bound then goes by its flag.
            let is_taken = self.params.iter().any(|param| param.0 == flag[2..]);
            Some((if is_taken { flag } else { &flag[2..] }, bound?.try_into().unwrap_or(i64::MAX)))
        });
        self.params.iter().map(|(name, value)| (name.as_str(), *value)).chain(bounds)
    }

    /// Sentences on its graphs, if it has any.
    pub fn graph_lines(&self) -> Vec<String> {
        self.network.as_deref().map_or(Vec::new(), Network::lines)
    }

    /// Such as "n = 5, l = 2, central".
    pub fn label(&self) -> String {
        self.network
            .iter()
            .map(|network| format!("{}, ", network.graph_name))
            .chain([self.in_words("")])
            .collect()
    }

    /// Such as "alg3 with n = 5, l = 2, central demon".
    pub fn describe(&self) -> String {
        let graphs: String =
            self.network.iter().map(|network| format!(" {}", network.in_words())).collect();
        format!("{}{graphs} with {}", self.algorithm, self.in_words(" demon"))
    }

    fn in_words(&self, noun: &str) -> String {
        let params = self.params.iter().map(|(name, value)| format!("{name} = {value}, "));
        let fairness =
            Some(self.model.notion.fairness).filter(|&fairness| fairness != Fairness::None);
        let fairness = fairness.map_or(String::new(), |fairness| format!(", {fairness} fairness"));
        format!(
            "{}{}{noun}{fairness}{}",
            params.collect::<String>(),
            self.model.demon,
            self.model.notion.qualifiers()
        )
    }

    /// The question and then `answer`, as a row of a table.
    pub fn row(
        &self,
        answer: impl IntoIterator<Item = (impl Into<String>, Cell)>,
    ) -> Vec<(String, Cell)> {
        let Model { demon, notion } = self.model;
        let mut row = vec![("algorithm", self.algorithm.as_str().into())];
        row.extend(self.numbers().map(|(name, value)| (name, Cell::from(value))));
        row.extend([("demon", demon.name().into()), ("fairness", notion.fairness.name().into())]);
        row.extend(self.unusual_sense().map(|sense| ("stabilization", sense.into())));
        row.extend(self.unusual_atomicity().map(|name| ("atomicity", name.into())));
        row.extend(self.network.iter().flat_map(|network| network.cells()));
        let question = row.into_iter().map(|(name, cell)| (name.to_owned(), cell));
        question.chain(answer.into_iter().map(|(name, cell)| (name.into(), cell))).collect()
    }
}

fn write_params<S: Serializer>(params: &[(String, i64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(params.iter().map(|(name, value)| (name, value)))
}

fn read_params<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(String, i64)>, D::Error> {
    let integer = |(name, value)| Ok((name, i64::deserialize(value)?));
    let params: serde_json::Result<_> =
        serde_json::Map::deserialize(from)?.into_iter().map(integer).collect();
    params.map_err(serde::de::Error::custom)
}

/// Gives a result the methods that all results have. It needs a `record` field, and the methods
/// `heading`, `from_record` and `page`.
macro_rules! result_methods {
    ($result:ident) => {
        impl $result {
            /// The name of the algorithm.
            pub fn algorithm(&self) -> &str {
                &self.heading().algorithm
            }

            /// The fixed parameters, defaults included, in the order of their declaration.
            pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
                self.heading().params.iter().map(|(name, value)| (name.as_str(), *value))
            }

            /// The value of one of the [`params`](Self::params).
            pub fn param(&self, name: &str) -> Option<i64> {
                self.params().find(|(known, _)| *known == name).map(|(_, value)| value)
            }

            /// The demon that the result holds for.
            pub fn demon(&self) -> selfstab_state::Demon {
                self.heading().model.demon
            }

            /// The fairness that the result holds for.
            pub fn fairness(&self) -> selfstab_state::Fairness {
                self.heading().model.notion.fairness
            }

            /// The sense in which it was asked to stabilize.
            pub fn stabilization(&self) -> selfstab_state::Stabilization {
                self.heading().model.notion.stabilization
            }

            /// The bound on the faults, if there is one.
            pub fn faults(&self) -> Option<usize> {
                self.heading().model.notion.faults
            }

            /// How much a machine does in one move.
            pub fn atomicity(&self) -> selfstab_state::Atomicity {
                self.heading().model.notion.lowering.atomicity
            }

            /// The bound on the Byzantine machines, if there is one.
            pub fn byzantine(&self) -> Option<usize> {
                self.heading().model.notion.lowering.byzantine
            }

            /// For a `graph` file: the graph that its trace is on, or the only one.
            pub fn graph(&self) -> Option<$crate::Graph> {
                self.heading().network.as_ref()?.graph()
            }

            /// The class or the list of graphs that it covers, if it was asked about one.
            pub fn graphs(&self) -> Option<$crate::Coverage> {
                self.heading().network.as_ref()?.graphs()
            }

            /// The result that wrote this document. It is taken on trust, and not checked again.
            pub fn from_json(document: &str) -> Result<Self, selfstab_base::Error> {
                Self::from_record(selfstab_report::json::read(document)?)
            }
        }

        selfstab_report::written!($result, |answer: &$result| &answer.record, $result::page);
    };
}
pub(crate) use result_methods;
