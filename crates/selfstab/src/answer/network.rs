//! What a result says of its graphs: which ones it covers, and the one that its run is on.

use std::collections::BTreeMap;

use itertools::Itertools;
use selfstab_base::Named;
use selfstab_graph::{
    Class, Cover, Labelling, Metric, Numbering, Reading, Selection, Shape, Source,
};
use selfstab_report::page::{Cell, counted};
use serde::{Deserialize, Serialize};

use super::breakdown::Breakdown;
use super::graph::{Graph, GraphRecord};
use crate::question::{Bindings, Graphs};

/// The fields that a question about a `graph` file has besides the others.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Network {
    /// What the graphs were asked for as.
    pub graph_name: String,
    /// What was read, if that is a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    read: Option<Reading>,
    /// What is covered of each graph, unless that is a whole class or the rules cannot tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    numbering: Option<Cover>,
    pub(crate) graph: Option<GraphRecord>,
    pub(crate) graphs: Option<CoverageRecord>,
    /// The parameters that vary with the graph, as they are written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) varying: BTreeMap<String, String>,
    /// In a row of `table --by`: the shape of its graphs.
    #[serde(default, skip_serializing_if = "Shape::is_empty")]
    pub(crate) by: Shape,
    /// What is found on each graph, where a conjecture needs that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) each_graph: Option<Breakdown>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CoverageRecord {
    kind: String,
    count: Option<usize>,
    pub failing: Option<usize>,
    /// How many of them were decided, in their order, if not all that mattered were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided: Option<usize>,
    /// The one graph whose roots or numberings they are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    of: Option<GraphRecord>,
}

/// The many graphs that a result covers: a class, a list, or roots or numberings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage(CoverageRecord);

impl Coverage {
    /// What counts as one graph: `unlabelled`, `rooted` or `labelled`, or `given` where they are taken as they come.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// How many graphs there are, unless a limit came before they were listed.
    pub fn count(&self) -> Option<usize> {
        self.0.count
    }

    /// How many of them were decided before a limit, if one stopped the search.
    pub fn decided(&self) -> Option<usize> {
        self.0.decided
    }

    /// How many of them fail, if all were decided.
    pub fn failing(&self) -> Option<usize> {
        self.0.failing
    }
}

impl Network {
    /// What a result says of the graphs of `selection`, if `bindings` are those of a `graph` file.
    pub fn of(bindings: &Bindings, selection: Option<&Selection>) -> Option<Self> {
        let (source, labelling) = (bindings.source.as_ref()?, bindings.labelling());
        let varying = bindings
            .varying
            .iter()
            .map(|binding| (binding.name.clone(), binding.values.to_string().trim().to_owned()))
            .collect();
        let given = selection.and_then(Selection::only_given);
        let (numbering, given) =
            (source.cover(labelling), given.map(|graph| GraphRecord::new(&graph, BTreeMap::new())));
        let (graph, of) =
            if numbering.is_some_and(Cover::renumbers) { (None, given) } else { (given, None) };
        let graphs = selection.and_then(|graphs| {
            let (kind, count) = (graphs.kind()?.to_owned(), graphs.count());
            Some(CoverageRecord { kind, count, failing: None, decided: None, of })
        });
        let (graph_name, read) = (source.name.clone(), source.reading.clone());
        let by = selection.map(Selection::shape).unwrap_or_default();
        Some(Self { graph_name, read, numbering, graph, graphs, varying, by, each_graph: None })
    }

    /// Takes from the same question, as it is `asked` today, how it speaks of its graphs.
    pub fn restate(&mut self, asked: &Self) {
        (self.graph_name, self.read) = (asked.graph_name.clone(), asked.read.clone());
        self.numbering = asked.numbering;
    }

    /// Takes it that `graph` fails, though not all before it were decided.
    pub fn fails_on(&mut self, graph: Option<GraphRecord>) {
        self.graph = graph;
        self.graphs.iter_mut().for_each(|graphs| _ = graphs.decided.get_or_insert(0));
    }

    /// The graph that the trace is on, or the only one.
    pub fn graph(&self) -> Option<Graph> {
        self.graph.clone().map(Graph)
    }

    /// Whether its name is that of a file.
    pub fn is_file(&self) -> bool {
        self.read.is_some()
    }

    /// The class or the list.
    pub fn graphs(&self) -> Option<Coverage> {
        self.graphs.clone().map(Coverage)
    }

    /// The graph, if the whole question is about one as it comes.
    fn only(&self) -> Option<&GraphRecord> {
        let is_one = |graphs: &CoverageRecord| graphs.count == Some(1) && graphs.of.is_none();
        self.graph.as_ref().filter(|_| self.graphs.as_ref().is_none_or(is_one))
    }

    /// The graph as it was given, if the whole question is about one, in any number of numberings.
    fn given(&self) -> Option<&GraphRecord> {
        self.only().or_else(|| self.graphs.as_ref()?.of.as_ref())
    }

    /// Whether it is about a class, and not about a list that has the name of one.
    fn is_class(&self) -> bool {
        let is_whole = |graphs: &CoverageRecord| graphs.kind != "given" && self.numbering.is_none();
        self.graphs.as_ref().is_some_and(is_whole)
    }

    /// The graphs that the question is about, unless they are a list, which it does not hold.
    pub fn asked(&self) -> Option<Graphs> {
        let source = match self.given() {
            Some(graph) => Source::one(&self.graph_name, graph.open().ok()?),
            None => Source::class(Class::parse(&self.graph_name).ok().filter(|_| self.is_class())?),
        };
        Some(Graphs(match self.numbering {
            Some(cover) => source.covering(cover),
            None if self.is_class() => source,
            None => source.numbering(Numbering::Given),
        }))
    }

    /// Whether `other` covers as much of the same graph, as far as the two can tell.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let renumbering = |network: &Self| network.numbering.filter(|cover| cover.renumbers());
        (self.given(), renumbering(self)) == (other.given(), renumbering(other))
    }

    /// Every metric of the only graph.
    pub fn shape(&self) -> Option<Shape> {
        Some(Shape::of(&self.given()?.open().ok()?, Metric::ALL))
    }

    /// Such as "on cycle in every numbering", or "over connected graphs".
    pub fn in_words(&self) -> String {
        let name = &self.graph_name;
        let is_class = Class::parse(name).is_ok() && (self.is_class() || self.given().is_none());
        let graphs = match &self.graphs {
            _ if is_class && name == Class::Connected.name() => "over connected graphs".to_owned(),
            _ if is_class => format!("over {name}"),
            Some(graphs) if graphs.of.is_none() => format!("over the graphs of {name}"),
            _ => format!("on {name}"),
        };
        let numbering = match (self.numbering, self.only().and_then(|graph| graph.nodes.first())) {
            (Some(Cover::OneRoot), Some(root)) => format!(" at the root {root:.40}"),
            (cover, _) => cover.map_or(String::new(), |cover| format!(" {}", cover.in_words())),
        };
        let varying = self.varying_in_words().map_or(String::new(), |text| format!(" ({text})"));
        format!("{graphs}{numbering}{varying}")
    }

    fn varying_in_words(&self) -> Option<String> {
        let mut formulas = self.varying.iter().map(|(name, text)| format!("{name} = {text}"));
        (!self.varying.is_empty()).then(|| formulas.join(", "))
    }

    /// Such as "4 nodes and 3 edges, ignoring column 3".
    fn read_in_words(&self) -> Option<String> {
        let Reading { graphs, nodes, edges, ignored } = self.read.as_ref()?;
        let sizes = format!("{} and {}", counted(nodes, "node"), counted(edges, "edge"));
        Some(match graphs {
            1 if ignored.is_empty() => sizes,
            1 => format!("{sizes}, ignoring {}", ignored.join(" and ")),
            _ => format!("{graphs} graphs, of {sizes} in all"),
        })
    }

    /// Sentences on what is covered, and on the graph that is shown.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(self.read_in_words().map(|read| format!("Read {read}.")));
        if let Some(CoverageRecord { kind, count: Some(count), failing, decided, of }) =
            &self.graphs
        {
            lines.extend(of.iter().map(|graph| format!("Graph: {}.", graph.describe())));
            let sameness = match Labelling::parse(kind) {
                Ok(Labelling::Unlabelled) => {
                    "unlabelled, since the rules cannot tell machines apart"
                }
                Ok(Labelling::Rooted) => {
                    "rooted, since the rules can tell only machine 0 from the others"
                }
                Ok(Labelling::Labelled) => {
                    "labelled, since the rules may depend on the numbers of machines"
                }
                Err(_) => "as given",
            };
            lines.push(format!("The question is about {}, {sameness}.", counted(count, "graph")));
            lines.extend(decided.filter(|&decided| decided > 0).map(|decided| {
                format!("The search had decided {decided} of them when it stopped.")
            }));
            lines.extend(
                failing
                    .filter(|&count| count > 0)
                    .map(|count| format!("It fails on {count} of them.")),
            );
        }
        if let Some(graph) = &self.graph {
            let heading = match &self.graphs {
                _ if self.only().is_some() => "Graph",
                Some(CoverageRecord { decided: Some(_), .. }) => "A graph that fails",
                _ => "The first graph that fails",
            };
            lines.push(format!("{heading}: {}.", graph.describe()));
        }
        lines
    }

    /// The columns of a row that say which graphs it is about.
    pub fn cells(&self) -> Vec<(&'static str, Cell)> {
        let mut cells = vec![("graph", self.graph_name.as_str().into())];
        cells.extend(self.varying_in_words().map(|text| ("varying", text.into())));
        cells.extend(self.read_in_words().map(|text| ("read", text.into())));
        cells.extend(self.numbering.map(|cover| ("numbering", cover.name().into())));
        if let Some(CoverageRecord { kind, count, failing, decided, .. }) = &self.graphs {
            cells.extend([("graphs", (*count).into()), ("kind", kind.as_str().into())]);
            cells.extend(
                failing.filter(|&count| count > 0).map(|count| ("failing_graphs", count.into())),
            );
            cells.extend(decided.map(|count| ("decided_graphs", count.into())));
            cells.extend(self.graph.iter().map(|graph| ("graph6", graph.graph6.as_str().into())));
        }
        cells
    }
}
