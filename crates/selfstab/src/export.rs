//! An instance as input for other tools, so that a verdict can be checked elsewhere.

use selfstab_base::{Budget, Error, Fail, Work, named};
use selfstab_engine::{Portfolio, Problem};
use selfstab_lang::export::{Subject, dot, prism, promela, smv};
use selfstab_state::{Demon, Expr, Protocol};

use crate::answer::Network;
use crate::question::{Algorithm, Family, Options, Params};

/// The language of another tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExportFormat {
    /// A model for SPIN.
    Promela,
    /// A model for NuSMV.
    Smv,
    /// The graph of a small instance's states, for Graphviz.
    Dot,
    /// A Markov decision process, for PRISM and Storm.
    Prism,
}

named!(ExportFormat, "export format", { Promela => "promela", Smv => "smv", Dot => "dot", Prism => "prism" });

/// Writes an instance, under the demon and fairness of `options`, for another tool. The text has
/// every state and no reduction, and opens with a comment that says how to run it.
///
/// ```
/// use selfstab::{Algorithm, ExportFormat, Options, Params};
///
/// let (alg2, params) = (Algorithm::builtin("alg2")?, Params::new().n(3).l(1).k(2));
/// let model = selfstab::export(&alg2, &params, ExportFormat::Smv, &Options::new())?;
/// assert!(model.contains("MODULE main"));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn export(
    algorithm: &Algorithm,
    params: &Params,
    format: ExportFormat,
    options: &Options,
) -> Result<String, Error> {
    let name = algorithm.name();
    let instance = Family::one_instance(algorithm, params, options.model)?;
    if algorithm.program.is_unbounded() {
        let cause =
            format!("{name} has unbounded values, and exports do not cover unbounded variables");
        return Err(Error::unsupported(cause));
    }
    let budget = options.budget();
    let protocol = instance.protocol(&budget)?;
    // A term is written as its value, and again in the conditions under which it has none.
    budget.afford_result(2 * protocol.count_terms())?;
    ensure_a_start(&protocol, options.model.demon, &budget)?;
    let values = algorithm.parameters().map(|name| format!(", {name} = {}", instance.values[name]));
    let graph = Network::of(&instance.bindings, instance.selection.as_ref());
    let graph = graph.map_or(String::new(), |network| format!(" {}", network.in_words()));
    let title = format!("{name}{graph}{}", values.collect::<String>());
    let subject = Subject { title, demon: options.model.demon, notion: options.model.notion };
    match format {
        ExportFormat::Promela => promela(&protocol, &subject),
        ExportFormat::Prism => prism(&protocol, &subject),
        ExportFormat::Smv => smv(&protocol, &subject),
        ExportFormat::Dot => dot(&protocol, &subject, &budget),
    }
}

/// Another tool would pass a model that has no start. An instance that is too large to tell of
/// quickly is still exported, since that is a reason to try another tool.
fn ensure_a_start(protocol: &Protocol, demon: Demon, budget: &Budget) -> Result<(), Error> {
    let goal = protocol.goal();
    if goal.assume == Expr::TRUE && goal.start == Expr::TRUE {
        return Ok(());
    }
    Portfolio::ensure_a_start(Problem::new(protocol, demon, &budget.metered(Work::SECOND)))
        .or_else(|error| error.into_limit().map(drop))?;
    Ok(budget.poll()?)
}
