//! The rules in a certificate, and whether they are those of a built-in algorithm.
//!
//! A name proves nothing: the text in the certificate is always compared with the catalogue's.

use std::sync::Arc;

use selfstab_base::{Budget, Limit};
use selfstab_graph::Graph;
use selfstab_lang::{Params, Program, catalogue};
use selfstab_state::{Demon, Expr, Lowering, Protocol};

use crate::error::ensure;
use crate::window::ReportRing;
use crate::{Over, VerifyError, variant};

/// The report's algorithms, each with how many privileges a machine may keep.
const REPORT: [(&str, usize); 2] = [("alg2", 0), ("alg3", 1)];

/// An algorithm's text, read, and the demon that runs it.
#[derive(Clone)]
pub struct Rules {
    pub(crate) program: Program,
    pub(crate) demon: Demon,
    /// The built-in algorithm that the certificate says this is.
    built_in: Option<(&'static str, Program)>,
    pub(crate) graph: Option<Arc<Graph>>,
    /// The parameters that come with the graph.
    of_graph: Params,
    pub(crate) over: Option<Over>,
}

impl Rules {
    /// Reads `text`, which goes by `name`, for the model of `lowering`.
    pub fn new(
        name: &str,
        text: &str,
        demon: Demon,
        lowering: Lowering,
    ) -> Result<Self, VerifyError> {
        Ok(Self::of(name, Program::parse(text).map_err(bad_rules)?.under(lowering), demon))
    }

    /// The same for a text that has been read.
    pub fn of(name: &str, program: Program, demon: Demon) -> Self {
        let built_in = catalogue::find(name)
            .map(|entry| (entry.name(), entry.program().under(program.lowering())));
        Self { program, demon, built_in, graph: None, of_graph: Params::new(), over: None }
    }

    /// The same rules on a graph, with the parameters that come with it.
    pub fn on(self, graph6: &str, params: &Params) -> Result<Self, VerifyError> {
        let graph = Graph::from_graph6(graph6).map_err(|it| {
            VerifyError::unreadable(format!("the graph in the certificate cannot be read: {it}"))
        })?;
        Ok(Self { graph: Some(graph.into()), of_graph: params.clone(), ..self })
    }

    /// The built-in algorithm that every [instance](Self::instance) is confirmed to be one of.
    pub(crate) fn built_in(&self) -> Option<&'static str> {
        self.built_in.as_ref().map(|(name, _)| *name)
    }

    /// Refuses a claim about a whole class that is not about the very text of the algorithm which it names.
    pub(crate) fn ensure_verbatim(&self) -> Result<(), VerifyError> {
        self.built_in.iter().try_for_each(|(name, program)| {
            ensure(program.is_verbatim(&self.program), || {
                format!("the certificate names {name}, and its rules are not those of {name}")
            })
        })
    }

    /// Every parameter's value, and the protocol that they give.
    pub fn instance(&self, given: &Params) -> Result<(Params, Protocol), VerifyError> {
        let (given, graph) =
            (self.of_graph.clone().into_iter().chain(given.clone()).collect(), self.graph.as_ref());
        let params = self.program.resolve(&given, graph).map_err(bad_rules)?;
        let protocol = self.program.instantiate_on(&params, graph, None).map_err(bad_rules)?;
        if let Some((name, program)) = &self.built_in {
            ensure(
                program.instantiate_on(&params, graph, None).is_ok_and(|it| it == protocol),
                || format!("the certificate names {name}, and its rules are not those of {name}"),
            )?;
        }
        Ok((params, protocol))
    }

    /// The ring and its k, if `protocol` is exactly an instance of the report's, names apart.
    pub fn report_instance(&self, protocol: &Protocol) -> Result<Option<(ReportRing, i64)>, Limit> {
        let k = protocol.domain(0).size() as i64;
        let ring = self.report_ring(protocol, |report, mut params| {
            params.insert("k".to_owned(), k);
            report.instantiate(&params).ok()
        });
        Ok(ring?.map(|ring| (ring, k)))
    }

    /// The same; or, if `keeps` is given, if it is a variant in which a machine may keep so many privileges.
    pub fn keeping(
        &self,
        protocol: &Protocol,
        keeps: Option<u16>,
        budget: &Budget,
    ) -> Result<Option<(ReportRing, i64)>, VerifyError> {
        let (Some(keeps), Some(l)) = (keeps, most_privileges(protocol)) else {
            return Ok(self.report_instance(protocol)?);
        };
        let (ring, k) = (self.ring(protocol, l, keeps.into())?, protocol.domain(0).size() as i64);
        Ok(variant::confirm(protocol, ring, k, budget)?.map(|ring| (ring, k)))
    }

    /// The ring, if the rules are the report's, names apart, for every value of `open`.
    pub fn report_family(&self, fixed: &Params, open: &str) -> Result<Option<ReportRing>, Limit> {
        let Ok(Some(protocol)) = self.program.instantiate_for_any(open, fixed) else {
            return Ok(None);
        };
        self.report_ring(&protocol, |report, params| {
            report.instantiate_for_any("k", &params).ok()?
        })
    }

    /// The ring, if `protocol` is what `instantiate` makes of one of the report's programs.
    fn report_ring(
        &self,
        protocol: &Protocol,

        instantiate: impl Fn(&Program, Params) -> Option<Protocol>,
    ) -> Result<Option<ReportRing>, Limit> {
        let (n, Some(l)) = (protocol.machines().len() as i64, most_privileges(protocol)) else {
            return Ok(None);
        };
        let (params, own) =
            (Params::from([("n".into(), n), ("l".into(), l)]), protocol.clone().anonymous());
        let is_same = |name| {
            let report =
                catalogue::find(name).and_then(|it| instantiate(&it.program(), params.clone()));
            report.is_some_and(|report| report.anonymous() == own)
        };
        let found = REPORT.iter().find(|(name, _)| is_same(name));
        found.map(|&(_, keeps)| self.ring(protocol, l, keeps)).transpose()
    }

    fn ring(&self, protocol: &Protocol, l: i64, keeps: usize) -> Result<ReportRing, Limit> {
        let together = match self.demon {
            Demon::Central | Demon::LocallyCentral => false,
            Demon::Distributed | Demon::Synchronous => true,
            _ => {
                return Err(Limit::Unsupported(
                    "the lemmas on the report's rings do not cover this demon",
                ));
            }
        };
        ReportRing::new(protocol.machines().len() as i64, l, keeps, together)
    }
}

/// What l has to be: in the report, the legal states are those whose gaps add up to at most l.
fn most_privileges(protocol: &Protocol) -> Option<i64> {
    let Expr::Binary(_, sides) = &protocol.goal().legal else { return None };
    if let Expr::Int(l) = sides[1] { Some(l) } else { None }
}

fn bad_rules(error: impl std::fmt::Display) -> VerifyError {
    VerifyError::unreadable(format!("the rules in the certificate cannot be read: {error}"))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn built_in(name: &str, n: i64, l: i64, k: i64) -> Protocol {
        let params = [("n", n), ("l", l), ("k", k)].map(|(name, value)| (name.to_owned(), value));
        catalogue::find(name).unwrap().program().instantiate(&params.into()).unwrap()
    }
}
