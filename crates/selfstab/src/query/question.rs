//! What every result begins with: the algorithm, the parameters and the model that it is about.

use selfstab_bounds::{Ring, recognise, unbounded};
use selfstab_engine::Starts;
use selfstab_lang::Program;
use selfstab_report::json::Json;
use selfstab_report::page::Cell;
use selfstab_state::{Demon, Fairness, Notion, Stabilization};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::query::{Algorithm, Network, Settings};

/// The first fields of a result's document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The algorithm's name.
    pub algorithm: String,
    /// The algorithm's text, in results that have a trace to replay on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    /// The fixed parameters, in the order of their declaration.
    #[serde(serialize_with = "write_params", deserialize_with = "read_params")]
    pub params: Vec<(String, i64)>,
    /// Who may move together.
    pub demon: Json<Demon>,
    /// Which endless runs count.
    pub fairness: Json<Fairness>,
    /// What the runs have to do, unless it is strong stabilization.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stabilization: Option<Json<Stabilization>>,
    /// The bound on the faults.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<usize>,
    /// The graphs, if it is a `graph` file.
    #[serde(flatten)]
    pub network: Option<Box<Network>>,
}

impl Question {
    /// The question about `algorithm` with these `values`, without its text.
    pub(crate) fn new(
        algorithm: &Algorithm,
        values: &selfstab_lang::Params,
        settings: &Settings,
        network: Option<Network>,
    ) -> Self {
        let Notion { fairness, stabilization, faults } = settings.notion;
        let value = |name: &str| Some((name.to_owned(), *values.get(name)?));
        Self {
            algorithm: algorithm.name().to_owned(),
            protocol: None,
            params: algorithm.parameters().filter_map(value).collect(),
            demon: Json(settings.demon),
            fairness: Json(fairness),
            stabilization: (stabilization != Stabilization::Strong).then_some(Json(stabilization)),
            faults,
            network: network.map(Box::new),
        }
    }

    /// The same, with the text.
    pub(crate) fn quoting(self, algorithm: &Algorithm) -> Self {
        Self { protocol: Some(algorithm.source().to_owned()), ..self }
    }

    /// Which runs count, and what they have to do.
    pub fn notion(&self) -> Notion {
        let stabilization = self.stabilization.map(|it| it.0).unwrap_or_default();
        Notion { fairness: self.fairness.0, stabilization, faults: self.faults }
    }

    /// The numbers that a table can sweep: the parameters, and any bound on the faults.
    pub fn numbers(&self) -> impl Iterator<Item = (&str, i64)> {
        let name =
            if self.params.iter().any(|it| it.0 == "faults") { "--faults" } else { "faults" };
        let faults = self.faults.map(|it| (name, it.try_into().unwrap_or(i64::MAX)));
        self.params.iter().map(|(name, value)| (name.as_str(), *value)).chain(faults)
    }

    /// Sentences on its graphs, if it has any.
    pub fn graph_lines(&self) -> Vec<String> {
        self.network.as_deref().map_or(Vec::new(), Network::lines)
    }

    /// The report's ring, if this is its question, and quotes rules that are its Algorithm 2 or 3.
    pub fn ring(&self) -> Option<Ring> {
        if self.notion().refinement().is_some() {
            return None;
        }
        let program = Program::parse(self.protocol.as_deref()?).ok()?;
        let (values, demon) = (self.params.iter().cloned().collect(), self.demon.0);
        recognise::verbatim_family(&program, &values, "k", demon)
            .or_else(|| recognise::instance(&program.instantiate(&values).ok()?, demon)?.0.report())
    }

    /// Whether it quotes rules whose variables have no bounds.
    pub(crate) fn is_unbounded(&self) -> bool {
        let program = self.protocol.as_deref().and_then(|it| Program::parse(it).ok());
        program.is_some_and(|it| {
            unbounded::starts(&it, &self.params.iter().cloned().collect()) != Starts::All
        })
    }

    /// Such as "n = 5, l = 2, central".
    pub fn label(&self) -> String {
        self.network
            .iter()
            .map(|it| format!("{}, ", it.graph_name))
            .chain([self.in_words("")])
            .collect()
    }

    /// Such as "alg3 with n = 5, l = 2, central demon".
    pub fn describe(&self) -> String {
        let graphs: String = self.network.iter().map(|it| format!(" {}", it.in_words())).collect();
        format!("{}{graphs} with {}", self.algorithm, self.in_words(" demon"))
    }

    fn in_words(&self, noun: &str) -> String {
        let params = self.params.iter().map(|(name, value)| format!("{name} = {value}, "));
        let fairness = Some(self.fairness.0).filter(|&it| it != Fairness::None);
        let fairness = fairness.map_or(String::new(), |it| format!(", {it} fairness"));
        format!(
            "{}{}{noun}{fairness}{}",
            params.collect::<String>(),
            self.demon.0,
            self.notion().qualifiers()
        )
    }

    /// The question and then `answer`, as a row of a table.
    pub fn row<'a>(
        &self,
        answer: impl IntoIterator<Item = (&'a str, Cell)>,
    ) -> Vec<(String, Cell)> {
        let mut row = vec![("algorithm".to_owned(), self.algorithm.as_str().into())];
        row.extend(self.numbers().map(|(name, value)| (name.to_owned(), Cell::from(value))));
        row.push(("demon".to_owned(), self.demon.0.name().into()));
        row.push(("fairness".to_owned(), self.fairness.0.name().into()));
        row.extend(self.stabilization.map(|it| ("stabilization".to_owned(), it.0.name().into())));
        let answer = answer.into_iter();
        row.extend(
            self.network
                .iter()
                .flat_map(|it| it.cells())
                .map(|(name, cell)| (name as &str, cell))
                .chain(answer)
                .map(|(name, cell)| (name.to_owned(), cell)),
        );
        row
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

/// What the sweeps see of a result. It is a trait, so that users do not.
pub trait Recorded: Sized {
    /// The fields of its document.
    type Record;

    /// Its record.
    fn record(&self) -> &Self::Record;

    /// Its record, to change.
    fn record_mut(&mut self) -> &mut Self::Record;

    /// The same result, about the question that `change` makes of its own.
    fn restated(self, change: impl FnOnce(&mut Question)) -> Result<Self, selfstab_base::Error>;

    /// The columns that name the graph on which each of `units` is worst, where there are many graphs.
    fn worst_graph_cells(&self, _units: &[selfstab_state::TimeUnit]) -> Vec<(&'static str, Cell)> {
        Vec::new()
    }

    /// Its answer, as the last columns of a row.
    fn summary(&self) -> Vec<(&'static str, Cell)>;
}

/// Gives a result the methods that all results have. It needs a `record` field, and the methods
/// `question`, `from_record` and `page`.

macro_rules! result_methods {
    ($result:ident) => {
        impl $result {
            /// The name of the algorithm.
            pub fn algorithm(&self) -> &str {
                &self.question().algorithm
            }

            /// The fixed parameters, defaults included, in the order of their declaration.
            pub fn params(&self) -> impl Iterator<Item = (&str, i64)> {
                self.question().params.iter().map(|(name, value)| (name.as_str(), *value))
            }

            /// The value of one of the [`params`](Self::params).
            pub fn param(&self, name: &str) -> Option<i64> {
                self.params().find(|(known, _)| *known == name).map(|(_, value)| value)
            }

            /// The demon that the result holds for.
            pub fn demon(&self) -> selfstab_state::Demon {
                self.question().demon.0
            }

            /// The fairness that the result holds for.
            pub fn fairness(&self) -> selfstab_state::Fairness {
                self.question().fairness.0
            }

            /// The sense in which it was asked to stabilize.
            pub fn stabilization(&self) -> selfstab_state::Stabilization {
                self.question().notion().stabilization
            }

            /// The bound on the faults, if there is one.
            pub fn faults(&self) -> Option<usize> {
                self.question().faults
            }

            /// For a `graph` file: the graph that its trace is on, or the only one.
            pub fn graph(&self) -> Option<$crate::query::Graph> {
                self.question().network.as_ref()?.graph()
            }

            /// The class or the list of graphs that it covers, if it was asked about one.
            pub fn graphs(&self) -> Option<$crate::query::Coverage> {
                self.question().network.as_ref()?.graphs()
            }

            /// The result that wrote this document. It is taken on trust, and not checked again.
            pub fn from_json(document: &str) -> Result<Self, selfstab_base::Error> {
                Self::from_record(selfstab_report::json::read(document)?)
            }
        }

        selfstab_report::written!($result, |it: &$result| &it.record, $result::page);
    };
}
pub(crate) use result_methods;
