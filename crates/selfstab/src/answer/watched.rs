//! Adds to the runs of an answer the values that the user watches.
//!
//! They follow from a run and its rules, so they are no part of the question, and are never stored.

use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::{Error, Fail};
use selfstab_lang::Watch;
use selfstab_report::Trace;

use super::graph::GraphRecord;
use super::heading::Heading;
use crate::question::{Algorithm, Ask, Options};

/// The expressions of [`Options::watch`], read.
#[derive(Debug)]
pub(crate) struct Watches(Vec<Watch>);

impl Watches {
    /// Those of `options`, for the runs that answer `ask`, or else for a simulation.
    pub fn new(algorithm: &Algorithm, ask: Option<&Ask>, options: &Options) -> Result<Self, Error> {
        if matches!(ask, Some(Ask::Least(_))) && !options.watch.is_empty() {
            return Err(Error::input("a least value has no run to watch"));
        }
        let read = |text: &String| {
            Watch::parse(text, &algorithm.program).map_err(|error| {
                let hint = error.hint().map_or(String::new(), |hint| format!("; {hint}"));
                Error::input(format!("the watch `{text}`: {}{hint}", error.message()))
            })
        };
        options.watch.iter().map(read).try_collect().map(Self)
    }

    /// Adds them to `trace`, which is a run of the instance that `heading` names. It is on `graph`, or
    /// else on the graph of `heading`, if that has one.
    pub fn add_to(
        &self,
        trace: &mut Trace,
        heading: &Heading,
        graph: Option<&GraphRecord>,
    ) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let record = graph.or_else(|| heading.network.as_ref()?.graph.as_ref());
        let graph = record.map(GraphRecord::open).transpose()?.map(Arc::new);
        let (algorithm, mut values) = (heading.rules()?, heading.values());
        values.extend(record.into_iter().flat_map(|record| record.params.clone()));
        let protocol = algorithm.program.instantiate_on(&values, graph.as_ref(), None);
        let protocol = protocol.map_err(|error| algorithm.refusal(error))?;
        let liars = trace.byzantine().to_vec();
        for watch in &self.0 {
            let parts = watch.unroll(&protocol, &values, graph.as_ref()).map_err(|error| {
                Error::input(format!("the watch `{}`: {error}", watch.shown.name))
            })?;
            selfstab_report::watch(trace, &watch.shown, watch.is_per_machine, |values| {
                let state = &protocol.state_among(&liars, values.to_vec());
                parts.iter().map(|part| protocol.eval(part, state).ok()).collect()
            });
        }
        Ok(())
    }
}
