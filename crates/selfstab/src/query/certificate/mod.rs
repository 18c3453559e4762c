//! Certificates for results. `docs/methods/certificates.md` gives the format.
//!
//! Invariant: a certificate is returned only after the checker has accepted it, and it holds no
//! figure that the checker does not confirm.

mod cases;
mod every_n;
mod layers;
mod least;
mod longest;
mod rankings;
mod windows;

use std::sync::Arc;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit, Limits, Named};
use selfstab_bounds::window::PatternProof;
use selfstab_report::json;
use selfstab_state::TimeUnit;
use selfstab_verify::Over;
use serde::Serialize;

use self::cases::Case;
pub(crate) use self::every_n::every_n;
pub use self::least::{Least, least};
pub(crate) use self::rankings::failure;
use crate::query::{Check, Family, Inquiry, Instance, Question, Time, Verdict, WorstTime};

/// What a search keeps for its certificate. It is no part of the result, so any two are equal.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    patterns: Option<Arc<PatternProof>>,
    /// The signs of one instance, if its rules were compiled.
    pub(crate) signs: Option<selfstab_state::Signs>,
    /// Where the result is about many graphs, which its document does not list.
    many: Option<Arc<Instance>>,
}

impl Evidence {
    /// What the solvers of `inquiry` have kept.
    pub fn of(inquiry: &Inquiry) -> Self {
        Self {
            patterns: inquiry.portfolio.evidence().cloned().map(Arc::new),
            many: None,
            signs: None,
        }
    }

    pub(crate) fn about(self, instance: &Instance) -> Self {
        Self { many: instance.many().map(|_| instance.clone().into()), ..self }
    }
}

impl PartialEq for Evidence {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Evidence {}

#[derive(Serialize)]
struct Stabilizing<'a> {
    #[serde(flatten)]
    question: &'a Question,
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<Over>,
    #[serde(flatten)]
    case: Case,
}

impl Check {
    /// A JSON document from which `verify` confirms this verdict.
    ///
    /// A failing result is its own certificate. One that stabilizes gets a ranking of its states, as a
    /// list or as decision diagrams, or the name of the lemma that it rests on. A ranking reaches less
    /// far than the engines do.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        of(self, None, &Budget::start(limits))
    }
}

impl Time {
    /// As [`Check::certificate`], and also of the times, but for those that are [left out](Self::uncertified).
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        of(&self.check()?, Some(self), &Budget::start(limits))
    }

    /// What the result says and no certificate shows, such as `movers`.
    pub fn uncertified(&self) -> Vec<String> {
        let of_unit = |unit: TimeUnit| {
            let worst = self.worst(unit).and_then(|it| match it {
                WorstTime::Unbounded => Some(format!("unbounded {unit}")),
                WorstTime::Exactly(_) => (unit == TimeUnit::Movers).then(|| unit.to_string()),
            });
            let expected = self.expected(unit).and_then(|it| match it.is_unbounded() {
                true => Some(format!("unbounded expected {unit}")),
                false => it.exact().map(|_| format!("the fraction of the expected {unit}")),
            });
            worst.into_iter().chain(expected)
        };
        let within = self.within().map(|it| format!("the chance within {it} steps"));
        TimeUnit::CHOICES.iter().copied().flat_map(of_unit).chain(within).collect()
    }

    fn check(&self) -> Result<Check, Error> {
        Ok(Check {
            evidence: self.evidence.clone(),
            ..Check::from_record(self.record.check.clone())?
        })
    }
}

/// The certificate of a result about the only member of `family`. It may have been read from a document.
pub fn of_check(check: &Check, family: &Family, budget: &Budget) -> Result<String, Error> {
    of(&among(check.clone(), family)?, None, budget)
}

/// The same for times.
pub fn of_time(time: &Time, family: &Family, budget: &Budget) -> Result<String, Error> {
    of(&among(time.check()?, family)?, Some(time), budget)
}

/// `check`, with the graphs of `family` if those are many.
fn among(mut check: Check, family: &Family) -> Result<Check, Error> {
    if family.has_many_graphs() {
        check.evidence = check.evidence.about(&family.instance(None)?);
    }
    Ok(check)
}

fn of(check: &Check, time: Option<&Time>, budget: &Budget) -> Result<String, Error> {
    let (over, case) = Case::of(check, time, budget)?;
    let text = match check.verdict() {
        Verdict::Fails => check.to_json(),
        _ => json::write(&Stabilizing { question: &check.record.question, over, case }),
    };
    confirmed(text, budget)
}

fn confirmed(certificate: String, budget: &Budget) -> Result<String, Error> {
    selfstab_verify::verify(&certificate, budget).map_err(failure)?;
    Ok(certificate)
}

/// The refusal to certify a result that `limit` left undecided.
pub fn undecided(limit: Option<Limit>) -> Error {
    let cause = limit.map_or(String::new(), |limit| format!(": {limit}"));
    Error::new(ErrorKind::Limit, format!("an undecided result has no certificate{cause}"))
}
