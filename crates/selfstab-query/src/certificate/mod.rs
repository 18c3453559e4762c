//! Certificates for results. `docs/methods/certificates.md` gives the format.
//!
//! Invariant: a certificate is returned only after the checker has accepted it, and it holds no
//! figure that the checker does not confirm.

mod least;
mod longest;
mod rankings;
mod windows;

use selfstab_base::{Error, ErrorKind, Fail};
use selfstab_budget::{Budget, Limit, Limits};
use selfstab_report::Trace;
use selfstab_report::json::{self, Json};
use selfstab_state::TimeUnit;
use selfstab_verify::{Ranking, Ranks, Unit};
use serde::Serialize;

pub use self::least::{Evidence, Least, least};
use self::rankings::{Ranker, failure};
use crate::{Check, Question, Time, Verdict, WorstTime};

/// The certificate that one instance stabilizes.
#[derive(Serialize)]
struct Stabilizing<'a> {
    #[serde(flatten)]
    question: &'a Question,
    verdict: Json<Verdict>,
    ranking: Ranking,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    times: Vec<CertifiedTime>,
}

#[derive(Serialize)]
struct CertifiedTime {
    unit: Unit,
    count: u64,
    run: Json<Trace>,
    ranks: Ranks,
}

impl Check {
    /// A JSON document from which `verify` confirms this verdict.
    ///
    /// A failing result is its own certificate. For one that stabilizes this lists the states one
    /// by one, so it reaches less far than the engines: 2^26 states or orbits. The rules of `alg2` are
    /// certified up to 2^27 states of a window, and those of `alg3` as far as patterns decide them.
    /// There is none where only fairness makes it stabilize, and none that it does so from some
    /// starts, weakly, in the pseudo sense, or with `legal always` or `leads to`.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        self.certify(Vec::new(), &Budget::start(limits))
    }

    /// The certificate of the verdict, and of these worst times with the runs that take them.
    fn certify(&self, worst: Vec<(Unit, u64, &Trace)>, budget: &Budget) -> Result<String, Error> {
        self.ensure_certifiable()?;
        let ranker = Ranker::new(self, budget)?;
        if self.verdict() == Verdict::Fails {
            return confirmed(self.to_json(), budget);
        }
        let units: Vec<Unit> = worst.iter().map(|&(unit, ..)| unit).collect();
        let (ranking, bounds) = if worst.is_empty() {
            (ranker.ranking()?, Vec::new())
        } else {
            ranker.over_states(&units)?
        };
        let times = worst.into_iter().zip(bounds).map(|((unit, count, run), ranks)| {
            CertifiedTime { unit, count, run: Json(run.clone()), ranks }
        });
        let (question, verdict) = (&self.record.question, self.record.verdict);
        let document = Stabilizing { question, verdict, ranking, times: times.collect() };
        confirmed(json::write(&document), budget)
    }

    fn ensure_certifiable(&self) -> Result<(), Error> {
        match self.verdict() {
            Verdict::Undecided => Err(undecided(self.limit())),
            Verdict::Stabilizes
                if self.record.question.network.is_some() && self.graph().is_none() =>
            {
                Err(of_many_graphs())
            }
            _ if self.record.question.is_unbounded() => Err(Error::new(
                ErrorKind::Unsupported,
                "there is no certificate for an algorithm whose variables are unbounded",
            )),
            _ => Ok(()),
        }
    }
}

impl Time {
    /// As [`Check::certificate`], and also of the worst steps and moves. Rounds and movers are not certified.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        let units = [(TimeUnit::Steps, Unit::Steps), (TimeUnit::Moves, Unit::Moves)];
        let worst =
            units.into_iter().filter_map(|(measured, unit)| match self.worst(measured)? {
                WorstTime::Exactly(count) => Some((unit, count, self.run(measured)?)),
                WorstTime::Unbounded => None,
            });
        let check = Check::from_record(self.record.check.clone())?;
        check.certify(worst.collect(), &Budget::start(limits))
    }
}

/// The refusal to certify that many graphs stabilize.
pub fn of_many_graphs() -> Error {
    Error::unsupported("a certificate is about one graph; ask for each of them")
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
