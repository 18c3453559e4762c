//! The certificate of a proof for every size: its stages, and a case for each size below them.

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_lang::uniform::Irregular;
use selfstab_report::json::{self, Json};
use selfstab_verify::every_n;
use serde::Serialize;

use super::cases::Case;
use crate::answer::{Heading, Proof, Verdict};
use crate::ask::find_stages;
use crate::question::Ask;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    heading: &'a Heading,
    verdict: Json<Verdict>,
    from_n: i64,
    every_n: &'a [every_n::LineProof],
    small: Vec<Case>,
}

/// The certificate of a `proof` from `from_n` on. One that was read from a document has its stages searched for again.
pub(super) fn document(proof: &Proof, from_n: i64, budget: &Budget) -> Result<String, Error> {
    let heading = &proof.record.check.heading;
    let question = &heading.question(Ask::EveryN, budget)?;
    let stages = match &proof.stages {
        Some(stages) => stages.clone(),
        None => Arc::new(find_stages(question, budget)?.map_err(|reason| match reason {
            Irregular::Limit(limit) => limit.into(),
            outside => Error::input(outside),
        })?),
    };
    let is_allowed = |&n: &i64| {
        !question.family.member(Some(n)).is_err_and(|error| error.kind() == ErrorKind::Requirement)
    };
    let small = (2..stages.shown.from as i64)
        .filter(is_allowed)
        .map(|n| Case::of_value(question, n, budget));
    let (verdict, small) = (Json(Verdict::Stabilizes), small.collect::<Result<_, _>>()?);
    Ok(json::write(&Document { heading, verdict, from_n, every_n: &stages.descents, small }))
}
