//! The times of an answer by name, and their fields in its document.

use std::collections::HashMap;

use indexmap::IndexMap;
use selfstab_base::Named;
use selfstab_report::Trace;
use selfstab_report::json::Json;
use selfstab_state::TimeUnit;
use serde::de::IgnoredAny;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::graph::GraphRecord;
use super::value::Value;
use crate::question::Quantity;

/// The value of one quantity, with what attains it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Figure {
    pub value: Value,
    /// For a worst time, a run that takes it. For any other, a worst start, as a run of no steps.
    pub run: Option<Trace>,
    /// For a `graph` file: the graph that it is attained on.
    pub graph: Option<GraphRecord>,
}

/// A time that some run takes, so that the worst is no less.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bound {
    pub count: u64,
    pub run: Trace,
    /// For a `graph` file: the graph that the run is on.
    pub graph: Option<GraphRecord>,
}

/// The quantities that were asked for and found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Figures {
    pub found: IndexMap<Quantity, Figure>,
    /// Bounds on the worst times that were not found.
    pub at_least: IndexMap<TimeUnit, Bound>,
    /// Whether the algorithm tosses coins.
    pub is_random: bool,
    /// The steps that [`Quantity::Within`] is about.
    pub within: Option<u64>,
    /// Whether it is a `graph` file.
    pub has_graphs: bool,
}

impl Figures {
    /// The worst times that a document has a field for, even if it is null.
    pub fn listed_times(&self) -> impl Iterator<Item = Quantity> + Clone {
        let is_usual =
            |quantity: &Quantity| quantity.unit().is_some_and(|unit| TimeUnit::ALL.contains(&unit));
        Quantity::worst_times().filter(move |quantity| {
            is_usual(quantity)
                || self.evidence(*quantity).is_some()
                || self.found.contains_key(quantity)
        })
    }

    /// Whether the worst time in `unit` has neither a value nor a bound.
    pub fn lacks(&self, unit: TimeUnit) -> bool {
        !self.found.contains_key(&Quantity::Worst(unit)) && !self.at_least.contains_key(&unit)
    }

    /// The bound on `quantity`, if it has one.
    pub fn bound(&self, quantity: Quantity) -> Option<&Bound> {
        if let Quantity::Worst(unit) = quantity { self.at_least.get(&unit) } else { None }
    }

    /// The run and the graph that attain the value of `quantity`, or its bound.
    pub fn evidence(&self, quantity: Quantity) -> Option<(Option<&Trace>, Option<&GraphRecord>)> {
        let exact =
            self.found.get(&quantity).map(|figure| (figure.run.as_ref(), figure.graph.as_ref()));
        exact.or(self.bound(quantity).map(|bound| (Some(&bound.run), bound.graph.as_ref())))
    }

    /// Every run that it holds, each with its graph if it names one.
    pub fn runs_mut(&mut self) -> impl Iterator<Item = (&mut Trace, Option<&GraphRecord>)> {
        let exact = self.found.values_mut();
        let exact = exact.filter_map(|figure| Some((figure.run.as_mut()?, figure.graph.as_ref())));
        exact.chain(self.at_least.values_mut().map(|bound| (&mut bound.run, bound.graph.as_ref())))
    }

    /// For each of `quantities`, its name and a `part` of its figure.
    fn fields<'a, T>(
        &'a self,
        quantities: impl IntoIterator<Item = Quantity>,
        part: impl Fn(&'a Figure) -> Option<T>,
    ) -> IndexMap<String, Option<T>> {
        quantities
            .into_iter()
            .map(|quantity| (quantity.name(), self.found.get(&quantity).and_then(&part)))
            .collect()
    }
}

#[derive(Serialize, Deserialize)]
struct WorstStart {
    #[serde(skip_serializing_if = "Option::is_none")]
    graph: Option<GraphRecord>,
    trace: Json<Trace>,
}

/// The order of the fields is part of the checksums of results files.
impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        for (name, value) in self.fields(self.listed_times(), |figure| Some(&figure.value)) {
            map.serialize_entry(&name, &value)?;
        }
        let bounds =
            self.listed_times().filter_map(|time| Some((time.name(), self.bound(time)?.count)));
        if !self.at_least.is_empty() {
            map.serialize_entry("at_least", &bounds.collect::<IndexMap<_, _>>())?;
        }
        if self.is_random {
            map.serialize_entry("within", &self.within)?;
            for (name, value) in self.fields(Quantity::OF_CHANCE, |figure| Some(&figure.value)) {
                map.serialize_entry(&name, &value)?;
            }
            let start = |Figure { run, graph, .. }: &Figure| {
                Some(WorstStart { trace: Json(run.clone()?), graph: graph.clone() })
            };
            map.serialize_entry("worst_starts", &self.fields(Quantity::OF_CHANCE, start))?;
        }
        let evidence =
            self.listed_times().map(|time| (time.name(), self.evidence(time).unwrap_or_default()));
        let runs = evidence.clone().map(|(name, (run, _))| (name, run.cloned().map(Json)));
        map.serialize_entry("runs", &runs.collect::<IndexMap<_, _>>())?;
        if self.has_graphs {
            let graphs = evidence.map(|(name, (_, graph))| (name, graph));
            map.serialize_entry("worst_graphs", &graphs.collect::<IndexMap<_, _>>())?;
        }
        map.end()
    }
}

impl<'de> Deserialize<'de> for Figures {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        type ByName<T> = HashMap<String, Option<T>>;
        #[derive(Deserialize)]
        struct Fields {
            within: Option<u64>,
            #[serde(default)]
            at_least: HashMap<String, u64>,
            worst_starts: Option<ByName<WorstStart>>,
            runs: ByName<Json<Trace>>,
            worst_graphs: Option<ByName<GraphRecord>>,
            #[serde(flatten)]
            others: HashMap<String, Field>,
        }
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Field {
            Value(Option<Value>),
            Other(IgnoredAny),
        }

        let Fields {
            within,
            at_least: counts,
            mut worst_starts,
            mut runs,
            mut worst_graphs,
            mut others,
        } = Fields::deserialize(from)?;
        let (is_random, has_graphs) = (worst_starts.is_some(), worst_graphs.is_some());
        let mut found = IndexMap::new();
        for quantity in Quantity::worst_times().chain(Quantity::OF_CHANCE) {
            let name = quantity.name();
            let value = match others.remove(&name) {
                Some(Field::Value(Some(value))) => value,
                Some(Field::Other(_)) => {
                    return Err(serde::de::Error::custom(format!("`{name}` is no figure")));
                }
                _ => continue,
            };
            let (run, graph) =
                match worst_starts.as_mut().and_then(|starts| starts.remove(&name)?) {
                    Some(WorstStart { graph, trace }) => (Some(trace), graph),
                    None => (
                        runs.remove(&name).flatten(),
                        worst_graphs.as_mut().and_then(|graphs| graphs.remove(&name)?),
                    ),
                };
            found.insert(quantity, Figure { value, run: run.map(|Json(run)| run), graph });
        }
        let mut at_least = IndexMap::new();
        for &unit in TimeUnit::CHOICES {
            let Some(&count) = counts.get(unit.name()) else { continue };
            let lack = || {
                serde::de::Error::custom(format!("the bound on the {unit} has no run of its own"))
            };
            let Json(run) = runs.remove(unit.name()).flatten().ok_or_else(lack)?;
            let graph = worst_graphs.as_mut().and_then(|graphs| graphs.remove(unit.name())?);
            at_least.insert(unit, Bound { count, run, graph });
        }
        Ok(Self { found, at_least, is_random, within, has_graphs })
    }
}
