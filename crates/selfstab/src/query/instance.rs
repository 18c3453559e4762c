//! An algorithm with every parameter fixed, on one graph or on many.
//!
//! Invariant: on one graph, the values meet its `require` lines.

use std::sync::Arc;

use selfstab_base::{Budget, Error, Fail, Reservation, Work};
use selfstab_bounds::recognise;
use selfstab_bounds::unbounded;
use selfstab_engine::Starts;
use selfstab_graph::{Graph, Selection};
use selfstab_lang::limits::BYTES_PER_TERM;
use selfstab_report::Trace;
use selfstab_state::{Demon, Protocol};

use crate::query::bindings::{Bindings, with};
use crate::query::network::GraphRecord;
use crate::query::{Algorithm, Family, Params, Question, Settings};

/// One instance of an algorithm.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The rules.
    pub algorithm: Algorithm,
    /// Every parameter, defaults included, but for those that vary with the graph.
    pub values: selfstab_lang::Params,
    bindings: Arc<Bindings>,
    selection: Option<Selection>,
    /// The graph of a `graph` file, unless there are many.
    graph: Option<Arc<Graph>>,
}

impl Instance {
    /// The instance in which each parameter has the one value that `params` give it. It is for uses
    /// that claim nothing of other numberings, so it takes a graph as it comes.
    pub fn new(algorithm: &Algorithm, params: &Params) -> Result<Self, Error> {
        Family::new(algorithm, &params.clone().given_by_default(), None)?.instance(None)
    }

    pub(crate) fn of(
        algorithm: &Algorithm,
        values: selfstab_lang::Params,
        bindings: &Arc<Bindings>,
        selection: Option<Selection>,
    ) -> Result<Self, Error> {
        let graph = selection.as_ref().and_then(Selection::only);
        let instance = Self {
            algorithm: algorithm.clone(),
            values,
            bindings: bindings.clone(),
            selection,
            graph,
        };
        match instance.many() {
            // What one of the graphs refuses, they refuse together.
            Some(graphs) => instance.member(graphs.sample()).map(|_| instance.clone()),
            None => instance.resolved(),
        }
    }

    fn resolved(mut self) -> Result<Self, Error> {
        self.values = self
            .algorithm
            .program
            .resolve(&self.values, self.graph.as_ref())
            .map_err(|it| self.algorithm.refusal(it))?;
        Ok(self)
    }

    /// Its graphs, if they are many.
    pub(crate) fn many(&self) -> Option<&Selection> {
        self.selection.as_ref().filter(|_| self.graph.is_none())
    }

    /// The instance on one of its [many](Self::many) graphs.
    pub(crate) fn member(&self, graph: Arc<Graph>) -> Result<Self, Error> {
        let count = self.algorithm.program.node_count().filter(|it| !self.values.contains_key(*it));
        let values = count
            .into_iter()
            .fold(self.values.clone(), |values, name| with(values, name, graph.nodes() as i64));
        let values = self.bindings.evaluate(
            &self.bindings.varying,
            values,
            Some(&graph),
            "it varies with the graph, so ask once for each",
        )?;
        Self { values, graph: Some(graph), ..self.clone() }.resolved()
    }

    /// Its graph, with the values that `whole` leaves to it.
    pub(crate) fn graph_record(&self, whole: &Self) -> Option<GraphRecord> {
        let own =
            self.values.clone().into_iter().filter(|(name, _)| !whole.values.contains_key(name));
        Some(GraphRecord::new(self.graph.as_deref()?, own.collect()))
    }

    /// What is asked of it, with the algorithm's text.
    pub fn question(&self, settings: &Settings) -> Question {
        Question::new(
            &self.algorithm,
            &self.values,
            settings,
            self.bindings.network(self.selection.as_ref()),
        )
        .quoting(&self.algorithm)
    }

    /// Unrolls the rules for every machine.
    pub fn protocol(&self, budget: &Budget) -> Result<Unrolled, Error> {
        if let (Some(source), Some(_)) = (&self.bindings.source, self.many()) {
            return Err(Error::input(format!(
                "this takes one graph, and `{}` stands for many",
                source.name
            )));
        }
        let protocol =
            self.algorithm.program.instantiate_on(&self.values, self.graph.as_ref(), Some(budget));
        let protocol = protocol.map_err(|it| self.algorithm.refusal(it))?;
        let terms = protocol.count_terms();
        budget.count(Work::INSTANCE + terms * Work::TERM);
        let _memory = budget.reserve_aside(terms * BYTES_PER_TERM)?;
        Ok(Unrolled { protocol, _memory })
    }

    /// The states from which its runs start.
    pub fn starts(&self) -> Starts {
        unbounded::starts(&self.algorithm.program, &self.values)
    }

    /// A replayed run of its `protocol`, as it is shown, unless that would pass the limits of `budget`.
    /// Algorithm 3's has its numbers of privileges.
    pub fn annotate(
        &self,
        protocol: &Protocol,
        run: selfstab_state::Trace,
        budget: Option<&Budget>,
    ) -> Result<Trace, Error> {
        let privileges = recognise::instance(protocol, Demon::Central).and_then(|(ring, k)| {
            let ring =
                ring.report().filter(|it| it.algorithm == selfstab_bounds::Algorithm::Three)?;
            Some(move |state: &[i64]| ring.privileges(k, state))
        });
        selfstab_report::annotate(
            protocol,
            self.graph.as_ref().map_or(Vec::new(), |it| it.names()),
            run,
            privileges,
            budget,
        )
    }
}

/// A protocol, with a claim on the memory that it takes.
pub struct Unrolled {
    protocol: Protocol,
    _memory: Reservation,
}

impl std::ops::Deref for Unrolled {
    type Target = Protocol;

    fn deref(&self) -> &Protocol {
        &self.protocol
    }
}
