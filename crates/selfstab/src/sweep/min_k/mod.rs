//! The least value of k, or of another parameter, for which an algorithm stabilizes.
//!
//! Invariant: `min_k` is set exactly when the status is exact, and then it equals both ends of
//! the interval.

mod display;
mod judge;
mod scan;

use std::collections::BTreeMap;

use crate::query::certificate::Evidence;
use crate::query::{
    Algorithm, Family, FinePrint, Inquiry, Options, Params, Question, Settings, Warning,
    WarningRecord, certificate, result_methods,
};
use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit, named};
use selfstab_bounds::{Ring, proved_bound, report_bounds};
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_state::Property;
use serde::{Deserialize, Deserializer, Serialize};

pub(crate) use self::judge::{Decided, Members, Settled};
pub(crate) use self::scan::Candidates;
use self::scan::Least;

/// Finds the least k that stabilizes, by deciding every k up to it. A larger k may fail again, so it
/// then goes on for as much work as that took, or for about a second's worth if that is more.
///
/// It searches the values that `params` give for k. For the rules of `alg2` and `alg3` they may
/// be left out, and are then all k > l.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let alg3 = Algorithm::builtin("alg3")?;
/// let result = selfstab::min_k(&alg3, &Params::new().n(3).l(1), &Options::new())?;
/// // A larger k is not always safer.
/// assert_eq!((result.min_k(), result.stable_from()), (Some(2), Some(4)));
/// assert_eq!(result.failing_k(), [3]);
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn min_k(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<MinK, Error> {
    minimize(algorithm, "k", params, options)
}

/// As [`min_k`], for any parameter: the least of the values that `params` give for it.
///
/// ```
/// use selfstab::{Algorithm, Options, Params};
///
/// let params = Params::new().n(2..=9).l(2).k("n+1");
/// let result = selfstab::minimize(&Algorithm::builtin("alg2")?, "n", &params, &Options::new())?;
/// assert_eq!(result.min_k(), Some(2));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn minimize(
    algorithm: &Algorithm,
    parameter: &str,
    params: &Params,
    options: &Options,
) -> Result<MinK, Error> {
    let (family, settings) =
        (&Family::new(algorithm, params, Some(parameter))?, Settings::of(options));
    let mut solvers = Inquiry::for_every_member(family, settings, settings.budget());
    let inquiry = Ok(&mut solvers);
    let result =
        Members::new(family, &Decided::new(), inquiry, &mut |_, _, _| ()).least(settings)?;
    match result.record.skipped {
        Some(cause) => Err(Error::new(ErrorKind::Requirement, cause)),
        None => Ok(MinK { evidence: Evidence::of(&solvers), ..result }),
    }
}

impl Candidates {
    /// The values that were given for the open parameter, or else all k > l on a ring that the window method serves.
    pub(crate) fn of(family: &Family) -> Result<Self, Error> {
        if let Some(ranges) = family.ranges()? {
            return Ok(Self::new(ranges.into_iter().map(|range| range.into_inner())));
        }
        match family.gap_ring(Settings::of(&Options::new())) {
            Ok(Some(ring)) => Ok(Self::new([((ring.l as i64).saturating_add(1), i64::MAX)])),
            // One value is enough to find `require` broken.
            Err(_) => Ok(Self::new([[family.fixed.get("l").map_or(1, |l| l.saturating_add(1));
                2]
                .into()])),
            Ok(None) => {
                let (name, open) = (family.algorithm.name(), family.open().unwrap_or_default());
                Err(Error::input(format!(
                    "{name} needs the values of {open} to search, such as 2..20"
                )))
            }
        }
    }
}

impl Members<'_> {
    /// What [`minimize`] finds. A broken `require` is no error here.
    pub(crate) fn least(mut self, settings: &Settings) -> Result<MinK, Error> {
        let (family, candidates) = (self.family, Candidates::of(self.family)?);
        let scan = scan::scan(&candidates, &mut self, settings.every)?;
        // Without time to search there is none to unroll the rules.
        let ring = match self.inquiry {
            Ok(_) => family.ring(settings).ok().flatten(),
            Err(_) => family.known_ring(settings),
        };
        self.inquiry.iter().for_each(|it| family.list_graphs(&it.budget));
        let (status, at_least, at_most) = match scan.least {
            Least::Exact(least) => (MinKStatus::Exact, Some(least), Some(least)),
            Least::NoneInRange => (MinKStatus::NoneInRange, None, None),
            Least::AllExcluded => (MinKStatus::Skipped, None, None),
            Least::Between { at_least, at_most } => {
                // The theorems need no solver, so they also bound a cell that none has reached.
                let bound = ring.and_then(proved_bound).map(|it| at_least.max(it as i64));
                let bound = bound.and_then(|it| candidates.at_or_after(it));
                let bound = bound.filter(|&it| family.instance(Some(it)).is_ok());
                (MinKStatus::Undecided, Some(at_least), at_most.into_iter().chain(bound).min())
            }
        };
        let min_k = at_least.filter(|_| status == MinKStatus::Exact);
        let signs = min_k
            .zip(self.inquiry.as_mut().ok())
            .map(|(least, inquiry)| inquiry.signs(&family.instance(Some(least))?, least));
        let signs = match signs.transpose() {
            Err(error) if error.limit().is_some() => None,
            other => other?.flatten(),
        };
        let first = candidates.values().next().filter(|_| status == MinKStatus::Skipped);
        let ranges = candidates.ranges().iter();
        MinK::from_record(MinKRecord {
            question: family.question(settings),
            least: family.open().unwrap_or_default().to_owned(),
            tied: family
                .tied()
                .into_iter()
                .map(|(name, text)| (name.into(), text.trim().into()))
                .collect(),
            status: Json(status),
            min_k,
            at_lower_end: is_at_lower_end(family, min_k),
            stable_from: scan.stable_from,
            decided_to: scan.decided_to,
            holds_from: settings.every.then_some(scan.holds_from),
            at_least,
            at_most,
            searched: ranges
                .map(|&(low, high)| (low, (high != i64::MAX).then_some(high)))
                .collect(),
            failing_k: scan.failing,
            checked: settings.checked(&family.algorithm),
            legal_runs_can_end: signs.as_ref().and_then(|signs| signs.legal_runs_can_end),
            scope: settings.scope(&family.algorithm),
            paper: ring.and_then(Bounds::of),
            warnings: signs.map_or(Vec::new(), |signs| {
                WarningRecord::of_signs(&signs, crate::query::program_of(&family.algorithm))
            }),
            limit: scan.limit.or(self.inquiry.err()).map(JsonLimit),
            skipped: first.and_then(|it| family.instance(Some(it)).err()).map(|it| it.to_string()),
        })
    }
}

/// Whether the algorithm is defined just below `least`, and the values that were given leave that out.
pub(crate) fn is_at_lower_end(family: &Family, least: Option<i64>) -> bool {
    let (Some(below), Ok(Some(given))) = (least.and_then(|it| it.checked_sub(1)), family.ranges())
    else {
        return false;
    };
    !given.iter().any(|range| range.contains(&below)) && family.instance(Some(below)).is_ok()
}

/// How a search for the least value ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MinKStatus {
    /// The least value is known.
    Exact,
    /// Every value searched fails.
    NoneInRange,
    /// A limit stopped the search, and only an interval is known.
    Undecided,
    /// In a table: every value breaks one of the algorithm's `require` lines.
    Skipped,
}

named!(MinKStatus, "status", {
    Exact => "exact",
    NoneInRange => "none-in-range",
    Undecided => "undecided",
    Skipped => "skipped",
});

/// The result of [`min_k`] or [`minimize`]. Its "k" is whichever parameter was minimized.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct MinK {
    pub(crate) record: MinKRecord,
    evidence: Evidence,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MinKRecord {
    #[serde(flatten)]
    pub question: Question,
    least: String,
    /// The parameters given in terms of the one minimized, as they were written.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    tied: BTreeMap<String, String>,
    status: Json<MinKStatus>,
    min_k: Option<i64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_lower_end: bool,
    stable_from: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_to: Option<i64>,
    /// Present exactly if every value was to be decided.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    holds_from: Option<Option<i64>>,
    at_least: Option<i64>,
    at_most: Option<i64>,
    /// Ranges that include both ends. One without an end goes on for ever.
    searched: Vec<(i64, Option<i64>)>,
    failing_k: Vec<i64>,
    #[serde(default)]
    pub checked: Vec<Json<Property>>,
    legal_runs_can_end: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    pub paper: Option<Bounds>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<WarningRecord>,
    pub limit: Option<JsonLimit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<String>,
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<i64>>, D::Error> {
    Option::deserialize(field).map(Some)
}

/// The 1993 report's bounds on the k from which a ring stabilizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bounds {
    pub lower: i64,
    pub upper: i64,
}

impl Bounds {
    pub(crate) fn of(ring: Ring) -> Option<Self> {
        let bounds = report_bounds(ring)?;
        Some(Self { lower: bounds.lower.try_into().ok()?, upper: bounds.upper.try_into().ok()? })
    }
}

result_methods!(MinK);

impl MinK {
    /// The name of the parameter that was minimized.
    pub fn minimized(&self) -> &str {
        &self.record.least
    }

    /// Which starts each verdict covers, where that is not all of them.
    pub fn scope(&self) -> Option<&str> {
        self.record.scope.as_deref()
    }

    /// How the search ended.
    pub fn status(&self) -> MinKStatus {
        self.record.status.0
    }

    /// The least value searched that stabilizes, if that is known.
    pub fn min_k(&self) -> Option<i64> {
        self.record.min_k
    }

    /// The least value searched from which every larger k stabilizes, where that is proved.
    /// Only the window engine proves it, for the rules of `alg2`, `alg3` and their variants.
    pub fn stable_from(&self) -> Option<i64> {
        self.record.stable_from
    }

    /// Whether the value just below [`min_k`](Self::min_k) was left out of the search, so that a
    /// smaller one may stabilize too.
    pub fn is_at_lower_end(&self) -> bool {
        self.record.at_lower_end
    }

    /// Without [`stable_from`](Self::stable_from): the value up to which all that were given are decided.
    pub fn decided_to(&self) -> Option<i64> {
        self.record.decided_to
    }

    /// The properties that each verdict covers. A document of an earlier release may name none.
    pub fn checked(&self) -> Vec<Property> {
        self.fine_print().properties()
    }

    /// Whether the least value has a legal state without a move, unless the method cannot tell.
    pub fn legal_runs_can_end(&self) -> Option<bool> {
        self.record.legal_runs_can_end
    }

    pub(crate) fn fine_print(&self) -> FinePrint<'_> {
        let MinKRecord { checked, scope, legal_runs_can_end, warnings, .. } = &self.record;
        FinePrint {
            checked,
            scope: scope.as_deref(),
            legal_runs_can_end: *legal_runs_can_end,
            warnings,
        }
    }

    /// With [`Options::every`]: the least value from which all those searched stabilize.
    pub fn holds_from(&self) -> Option<i64> {
        self.record.holds_from.flatten()
    }

    /// Signs that the least value stabilizes for no good reason.
    pub fn warnings(&self) -> Vec<Warning> {
        WarningRecord::shown(&self.record.warnings)
    }

    /// What the least value is proved to be at least.
    pub fn at_least(&self) -> Option<i64> {
        self.record.at_least
    }

    /// What the least value is proved to be at most.
    pub fn at_most(&self) -> Option<i64> {
        self.record.at_most
    }

    /// The values found to fail, rising. Some can be larger than the least that stabilizes.
    pub fn failing_k(&self) -> &[i64] {
        &self.record.failing_k
    }

    /// The lower and upper bound of the 1993 report, where it has them. No result rests on them.
    pub fn paper_bounds(&self) -> Option<(i64, i64)> {
        self.record.paper.map(|bounds| (bounds.lower, bounds.upper))
    }

    /// What stopped the search. It may have found the least value first, and not `stable_from`.
    pub fn limit(&self) -> Option<Limit> {
        self.record.limit.map(|it| it.0)
    }

    /// A JSON document from which `verify` confirms the least value, `stable_from` and every
    /// failing value, within the limits of [`Check::certificate`](crate::query::Check::certificate).
    ///
    /// It takes the arguments that gave the result, to find again the evidence that was not kept.
    pub fn certificate(
        &self,
        algorithm: &Algorithm,
        params: &Params,
        options: &Options,
    ) -> Result<String, Error> {
        if !matches!(self.status(), MinKStatus::Exact | MinKStatus::NoneInRange) {
            return Err(certificate::undecided(self.limit()));
        }
        let (mut asked, settings) = (self.question().clone(), Settings::of(options));
        let family = match (Family::new(algorithm, params, Some(self.minimized())), &asked.network)
        {
            // The result has its own graph, so that need not be given again.
            (Err(error), Some(network)) => {
                let graph = network.asked().ok_or(error)?;
                Family::new(algorithm, &params.clone().graph(graph), Some(self.minimized()))?
            }
            (family, _) => family?,
        };
        let mut given = family.question(settings);
        let networks = given.network.take().zip(asked.network.take());
        if given != asked || networks.is_some_and(|(given, asked)| !given.agrees_with(&asked)) {
            return Err(Error::input("a certificate needs the arguments that gave the result"));
        }
        self.certify(&family, settings, &settings.budget())
    }

    /// The certificate, given that this is a finished result about `family` with these `settings`.
    pub(crate) fn certify(
        &self,
        family: &Family,
        settings: &Settings,
        budget: &Budget,
    ) -> Result<String, Error> {
        let (min_k, stable_from, failing) = (self.min_k(), self.stable_from(), self.failing_k());
        let found = certificate::Least { min_k, stable_from, failing, evidence: &self.evidence };
        certificate::least(family, settings, &found, budget)
    }

    pub(crate) fn from_record(record: MinKRecord) -> Result<Self, Error> {
        if record.min_k.is_some() != (record.status.0 == MinKStatus::Exact) {
            return Err(json::malformed("the value does not fit the status"));
        }
        Ok(Self { record, evidence: Evidence::default() })
    }

    fn question(&self) -> &Question {
        &self.record.question
    }
}
