//! Checks certificates from the rules alone.
//!
//! A failing verdict's certificate is a trace, which is replayed. A stabilizing verdict's is a
//! [`ranking`] of listed states, lists of sets as [`diagrams`], a potential under which no pattern
//! survives, or the name of a lemma. That unknown rules are [`impossible`] is shown by runs and clauses. No engine's code is reachable from here.
//!
//! `docs/methods/certificates.md` gives the format, and lists what the checker trusts.

mod all_sizes;
mod case;
mod census;
mod claim;
pub mod constants;
pub mod diagrams;
mod document;
mod error;
pub mod every_n;
pub mod impossible;
mod least;
mod lemma;
mod many;
mod names;
pub mod orbits;
mod over;
mod packing;
mod patterns;
pub mod ranking;
mod ranks;
pub mod rounds;
mod rules;
mod side_by_side;
pub mod states;
mod variant;
mod walks;
pub mod window;

use selfstab_base::Budget;
use selfstab_state::{Atomicity, Demon, Fairness, Lowering, Notion, Stabilization};

use self::document::Body;

pub use claim::{Claim, ranges};
pub use document::{Ranking, WindowRanks};
pub use error::{Refusal, VerifyError};
pub use lemma::Lemma;
pub use names::Unit;
pub use over::Over;
pub use packing::pack;
pub use patterns::{Guide, Patterns};
pub use ranks::Ranks;
pub use rules::Rules;
pub use side_by_side::side_by_side;
pub use walks::Tier;

/// A trace takes this many times more memory once it is read than it does as text.
const BYTES_PER_CHARACTER: u64 = 12;

/// Checks the certificate in `text`, and returns what it shows.
pub fn verify(text: &str, budget: &Budget) -> Result<Claim, VerifyError> {
    let _memory = budget.reserve(BYTES_PER_CHARACTER * text.len() as u64)?;
    let (subject, body) = document::read(text)?;
    let unknown = |what, name| VerifyError::unreadable(format!("there is no {what} {name:?}"));
    let demon =
        Demon::from_name(&subject.demon).ok_or_else(|| unknown("demon", &*subject.demon))?;
    let fairness = subject.fairness.as_deref().unwrap_or(Fairness::None.name());
    let fairness = Fairness::from_name(fairness).ok_or_else(|| unknown("fairness", fairness))?;
    let stabilization = subject.stabilization.as_deref().unwrap_or(Stabilization::Strong.name());
    let stabilization = Stabilization::from_name(stabilization)
        .ok_or_else(|| unknown("stabilization", stabilization))?;
    let atomicity = subject.atomicity.as_deref().unwrap_or(Atomicity::Composite.name());
    let atomicity =
        Atomicity::from_name(atomicity).ok_or_else(|| unknown("atomicity", atomicity))?;
    let lowering = Lowering { atomicity, byzantine: subject.byzantine };
    let notion = Notion { fairness, stabilization, faults: subject.faults, lowering };
    let name = subject.algorithm.as_deref().unwrap_or_default();
    let rules = Rules::new(name, &subject.protocol, demon, lowering)?;
    let mut graph = subject.graph.iter().filter(|_| subject.over.is_none());
    let mut rules = graph.try_fold(rules, |rules, it| rules.on(&it.graph6, &it.params))?;
    rules.graph.iter().try_for_each(|graph| over::ensure_shape(graph, &subject.by))?;
    rules.over = subject.over.map(|over| Over { shape: subject.by, ..over });
    let over = rules.over.as_ref().map(|over| over.in_words(&rules.program)).transpose()?;
    budget.poll()?;
    let (params, findings) = match body {
        Body::Case(case) => {
            let confirmed = many::check(&case, &rules, notion, budget)?;
            (confirmed.params.clone(), confirmed.findings())
        }
        Body::EveryN(claim) => all_sizes::check(&claim, &rules, notion, budget)?,
        Body::Impossible(claim) => {
            let findings = impossible::check(&claim, &rules, notion, budget)?;
            (claim.params, findings)
        }
        Body::Least(least) => {
            let findings = least::check(&least, &rules, notion, budget)?;
            (least.params, findings)
        }
    };
    let params = claim::in_order(&rules.program, &params);
    Ok(Claim {
        built_in: rules.built_in(),
        over: over.or(rules.graph.map(|graph| over::only_in_words(&graph, &rules.program))),
        program: rules.program.clone(),
        params,
        demon,
        notion,
        findings,
    })
}
