//! The certificate of all that a synthesis has found impossible.

use selfstab_base::{Budget, Error, Fail};
use selfstab_report::json::{self, Json};
use selfstab_verify::impossible::Refuted;
use serde::Serialize;

use crate::answer::{Heading, Synthesis, SynthesisRecord, SynthesisVerdict};
use crate::ask::refute;
use crate::question::{Algorithm, Options};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    heading: Heading,
    verdict: Json<SynthesisVerdict>,
    refutations: &'a [Refuted],
}

/// The certificate of `result`. One that was read from a document has its proofs searched for again.
pub(super) fn document(result: &Synthesis, budget: &Budget) -> Result<String, Error> {
    let SynthesisRecord { heading, impossible, problem, seed, .. } = &result.record;
    if impossible.is_empty() {
        return Err(Error::input(
            "nothing was found impossible; `check` and `prove` certify the rules that are found",
        ));
    }
    let algorithm = Algorithm::from_source(&heading.algorithm, problem)?;
    let options = Options { model: heading.model, ..Options::new().seed(*seed) };
    let refutations = &match &result.refutations {
        Some(kept) => kept.clone(),
        None => impossible
            .iter()
            .map(|asked| refute(&algorithm, asked, &options, budget))
            .collect::<Result<_, _>>()?,
    };
    let (heading, verdict) =
        (heading.clone().quoting(&algorithm), Json(SynthesisVerdict::Impossible));
    Ok(json::write(&Document { heading, verdict, refutations }))
}
