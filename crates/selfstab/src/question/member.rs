//! An algorithm with every parameter fixed, on one graph or on many.
//!
//! Invariant: on one graph, the values meet its `require` lines.

use std::sync::Arc;

use selfstab_base::{Budget, Error, Fail, Reservation, Work};
use selfstab_bounds::specialist;
use selfstab_graph::{Graph, Selection};
use selfstab_lang::limits::BYTES_PER_TERM;
use selfstab_report::Trace;
use selfstab_state::Protocol;

use super::algorithm::Algorithm;
use super::bindings::{Bindings, with};

/// One member of a [`Family`](super::Family).
#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// The rules.
    pub algorithm: Algorithm,
    /// Every parameter, defaults included, but for those that vary with the graph.
    pub values: selfstab_lang::Params,
    pub bindings: Arc<Bindings>,
    pub selection: Option<Selection>,
    /// The graph of a `graph` file, unless there are many.
    pub graph: Option<Arc<Graph>>,
}

impl Member {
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
            Some(graphs) => instance.on(graphs.sample()).map(|_| instance.clone()),
            None => instance.resolved(),
        }
    }

    fn resolved(mut self) -> Result<Self, Error> {
        self.values = self
            .algorithm
            .program
            .resolve(&self.values, self.graph.as_ref())
            .map_err(|error| self.algorithm.refusal(error))?;
        Ok(self)
    }

    /// Its graphs, if they are many.
    pub(crate) fn many(&self) -> Option<&Selection> {
        self.selection.as_ref().filter(|_| self.graph.is_none())
    }

    /// The instance on one of its [many](Self::many) graphs.
    pub(crate) fn on(&self, graph: Arc<Graph>) -> Result<Self, Error> {
        let count =
            self.algorithm.program.node_count().filter(|count| !self.values.contains_key(*count));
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
        let protocol = protocol.map_err(|error| self.algorithm.refusal(error))?;
        let terms = protocol.count_terms();
        budget.count(Work::INSTANCE + terms * Work::TERM);
        let _memory = budget.reserve_aside(terms * BYTES_PER_TERM)?;
        Ok(Unrolled { protocol, _memory })
    }

    /// A replayed run of its `protocol`, as it is shown, unless that would pass the limits of `budget`.
    pub fn annotate(
        &self,
        protocol: &Protocol,
        run: selfstab_state::Trace,
        budget: Option<&Budget>,
    ) -> Result<Trace, Error> {
        let privileges = specialist::privileges(protocol);
        selfstab_report::annotate(
            protocol,
            self.graph.as_ref().map_or(Vec::new(), |graph| graph.names()),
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
