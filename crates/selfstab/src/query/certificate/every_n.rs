//! The certificate of a proof for every size: its stages, and a case for each size below them.

use selfstab_base::{Error, ErrorKind, Fail, Limits};
use selfstab_lang::uniform::Irregular;
use selfstab_report::json::{self, Json};
use selfstab_verify::every_n::LineProof;
use serde::Serialize;

use super::cases::Case;
use super::{confirmed, least};
use crate::query::proof::{Found, find};
use crate::query::{Algorithm, Family, Options, Params, Question, Settings, Verdict};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    question: &'a Question,
    verdict: Json<Verdict>,
    from_n: i64,
    every_n: &'a [LineProof],
    small: Vec<Case>,
}

/// Stages that have not been `found` are searched for again.
pub(crate) fn every_n(
    question: &Question,
    from_n: i64,
    found: Option<&Found>,
    limits: &Limits,
) -> Result<String, Error> {
    let algorithm = Algorithm::from_source("", question.protocol.as_deref().unwrap_or_default())?;
    let options =
        Options::new().demon(question.demon.0).fairness(question.fairness.0).limits(limits.clone());
    let (settings, params) = (
        Settings::of(&options),
        question.params.iter().fold(Params::new(), |all, (name, value)| all.set(name, *value)),
    );
    let (family, budget) =
        (&Family::new(&algorithm, &params, algorithm.program.size().ok())?, &settings.budget());
    let found = found
        .cloned()
        .map_or_else(|| find(family, settings, budget), |it| Ok(Ok(it)))?
        .map_err(|reason| match reason {
            Irregular::Limit(limit) => limit.into(),
            outside => Error::input(outside),
        })?;
    let sizes = (2..found.shown.from as i64).filter(|&it| {
        !family.instance(Some(it)).is_err_and(|it| it.kind() == ErrorKind::Requirement)
    });
    let small = sizes
        .map(|it| least::case(family, it, settings, budget.clone()))
        .collect::<Result<_, _>>()?;
    confirmed(
        json::write(&Document {
            question,
            verdict: Json(Verdict::Stabilizes),
            from_n,
            every_n: &found.stages,
            small,
        }),
        budget,
    )
}
