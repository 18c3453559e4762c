//! Certificates for results. `docs/methods/certificates.md` gives the format.
//!
//! Invariant: a certificate is returned only after the checker has accepted it, and it holds no
//! figure that the checker does not confirm.

mod cases;
mod cuts;
mod every_n;
mod impossible;
mod layers;
mod least;
mod longest;
mod permutations;
mod rankings;

use std::sync::Arc;

use selfstab_base::{Budget, Error, Fail, Limits, Named};
use selfstab_report::json;
use selfstab_state::TimeUnit;
use selfstab_verify::Over;
use serde::Serialize;

use self::cases::{Case, undecided};
use crate::answer::{
    Answer, Check, CheckRecord, Heading, MinK, MinKStatus, Proof, Synthesis, Time, Verdict,
    WorstTime,
};
use crate::question::{Algorithm, Ask, Options, Params, Question};

impl Answer {
    /// A JSON document from which `verify` confirms this answer, as its own type would give it.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        self.certify(&Budget::start(limits))
    }

    /// What it says and no certificate shows, such as `movers`.
    pub fn uncertified(&self) -> Vec<String> {
        self.as_time().map_or(Vec::new(), Time::uncertified)
    }

    pub(crate) fn certify(&self, budget: &Budget) -> Result<String, Error> {
        match self {
            Self::Check(result) => of_verdict(&result.record, None, budget),
            Self::Time(result) => of_verdict(&result.record.check, Some(result), budget),
            Self::MinK(result) => of_least(result, budget),
            Self::Proof(result) => of_proof(result, budget),
            Self::Blank(_) => Err(undecided(self.limit())),
        }
    }
}

impl Check {
    /// A JSON document from which `verify` confirms this verdict.
    ///
    /// A failing result is its own certificate. One that stabilizes gets a ranking of its states, as a
    /// list or as decision diagrams, or the name of the lemma that it rests on. A ranking reaches less
    /// far than the engines do.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        of_verdict(&self.record, None, &Budget::start(limits))
    }
}

impl Time {
    /// As [`Check::certificate`], and also of the times, but for those that are [left out](Self::uncertified).
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        of_verdict(&self.record.check, Some(self), &Budget::start(limits))
    }

    /// What the result says and no certificate shows, such as `movers`.
    pub fn uncertified(&self) -> Vec<String> {
        let of_unit = |unit: TimeUnit| {
            let worst = self.worst(unit).and_then(|worst| match worst {
                WorstTime::Unbounded => Some(format!("unbounded {unit}")),
                WorstTime::Exactly(_) => (!TimeUnit::ALL.contains(&unit)).then(|| unit.to_string()),
            });
            let expected = self.expected(unit).and_then(|estimate| match estimate.is_unbounded() {
                true => Some(format!("unbounded expected {unit}")),
                false => estimate.exact().map(|_| format!("the fraction of the expected {unit}")),
            });
            let bound = self.at_least(unit).map(|_| format!("the lower bound on the {unit}"));
            worst.into_iter().chain(expected).chain(bound)
        };
        let within = self.within().map(|steps| format!("the chance within {steps} steps"));
        TimeUnit::CHOICES.iter().copied().flat_map(of_unit).chain(within).collect()
    }
}

impl Proof {
    /// A JSON document from which `verify` confirms this verdict.
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        of_proof(self, &Budget::start(limits))
    }
}

impl Synthesis {
    /// A JSON document from which `verify` confirms all that it has found [impossible](Self::rules_out).
    pub fn certificate(&self, limits: &Limits) -> Result<String, Error> {
        let budget = &Budget::start(limits);
        confirmed(impossible::document(self, budget)?, budget)
    }
}

impl MinK {
    /// A JSON document from which `verify` confirms the least value, `stable_from` and every
    /// failing value, within the limits of [`Check::certificate`].
    ///
    /// It takes the arguments that gave the result, since its document does not hold the algorithm's text.
    pub fn certificate(
        &self,
        algorithm: &Algorithm,
        params: &Params,
        options: &Options,
    ) -> Result<String, Error> {
        let (mut result, mut asked) = (self.clone(), self.record.heading.clone());
        let (budget, shape) = (options.budget(), asked.shape());
        let question = |params: &Params| {
            let ask = Ask::Least(self.minimized().to_owned());
            Question::of_shape(algorithm, params, &shape, ask, options, &budget)
        };
        let question = match (question(params), &asked.network) {
            // The result has its own graph, so that need not be given again.
            (Err(error), Some(network)) => {
                question(&params.clone().graph(network.asked().ok_or(error)?))?
            }
            (question, _) => question?,
        };
        let mut given = Heading::of_family(&Arc::new(question));
        let networks = given.network.take().zip(asked.network.take());
        if given != asked || networks.is_some_and(|(given, asked)| !given.agrees_with(&asked)) {
            return Err(Error::input("a certificate needs the arguments that gave the result"));
        }
        given.origin.kept = asked.origin.kept;
        result.record.heading.origin = given.origin;
        of_least(&result, &budget)
    }
}

#[derive(Serialize)]
struct Stabilizing {
    #[serde(flatten)]
    heading: Heading,
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<Over>,
    #[serde(flatten)]
    case: Case,
}

/// A failing result is its own certificate.
fn of_verdict(check: &CheckRecord, time: Option<&Time>, budget: &Budget) -> Result<String, Error> {
    let (over, case) = Case::of(check, time, budget)?;
    let text = match check.verdict.0 {
        Verdict::Fails => json::write(check),
        _ => json::write(&Stabilizing {
            heading: check.heading.clone().without_breakdown(),
            over,
            case,
        }),
    };
    confirmed(text, budget)
}

fn of_least(result: &MinK, budget: &Budget) -> Result<String, Error> {
    match result.status() {
        MinKStatus::Exact | MinKStatus::NoneInRange => {
            confirmed(least::document(result, budget)?, budget)
        }
        _ => Err(undecided(result.limit())),
    }
}

fn of_proof(proof: &Proof, budget: &Budget) -> Result<String, Error> {
    match proof.from_n() {
        Some(from_n) => confirmed(every_n::document(proof, from_n, budget)?, budget),
        None => of_verdict(&proof.record.check, None, budget),
    }
}

fn confirmed(certificate: String, budget: &Budget) -> Result<String, Error> {
    selfstab_verify::verify(&certificate, budget)?;
    Ok(certificate)
}
