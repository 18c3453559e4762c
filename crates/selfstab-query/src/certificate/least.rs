//! The certificate of a least value: a case for each value, and windows for all after.

use std::collections::BTreeSet;
use std::sync::Arc;

use selfstab_base::Error;
use selfstab_bounds::window::Proof;
use selfstab_budget::Budget;
use selfstab_report::Trace;
use selfstab_report::json::{self, Json};
use selfstab_state::Violation;
use selfstab_verify::{Patterns, Ranking, WindowRanks, pack};
use serde::Serialize;

use super::confirmed;
use super::rankings::{self, Ranker};
use super::windows;
use crate::{CheckRecord, Family, Inquiry, Question, Settings, Verdict};

/// What a search for the least value has found.
pub struct Least<'a> {
    /// The least value that stabilizes.
    pub min_k: Option<i64>,
    /// The value from which all do.
    pub stable_from: Option<i64>,
    /// The values that fail, rising.
    pub failing: &'a [i64],
    /// What the search has kept.
    pub evidence: &'a Evidence,
}

/// What a search keeps for its certificate. It is no part of the result, so any two are equal.
#[derive(Clone, Debug, Default)]
pub struct Evidence(Option<Arc<Proof>>);

impl Evidence {
    /// What the solvers of `inquiry` have kept.
    pub fn of(inquiry: &Inquiry) -> Self {
        Self(inquiry.portfolio.evidence().cloned().map(Arc::new))
    }
}

impl PartialEq for Evidence {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Evidence {}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    question: Question,
    least: &'a str,
    searched: Vec<i64>,
    min_k: Option<i64>,
    stable_from: Option<i64>,
    cases: Vec<Case>,
    #[serde(skip_serializing_if = "Option::is_none")]
    windows: Option<Vec<WindowRanks>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patterns: Option<Patterns>,
}

#[derive(Serialize)]
struct Case {
    params: selfstab_lang::Params,
    verdict: Json<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    violation: Option<Json<Violation>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Json<Trace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    packed_trace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranking: Option<Ranking>,
}

/// The certificate of what was `found` about `family`. It leaves `stable_from` out where the
/// checker does not know the rules for the report's.
pub fn least(family: &Family, settings: &Settings, found: &Least<'_>) -> Result<String, Error> {
    let question = family.question(settings).quoting(&family.algorithm);
    if question.network.as_ref().is_some_and(|it| it.only().is_none()) {
        return Err(super::of_many_graphs());
    }
    let (budget, open) = (settings.budget(), family.open().unwrap_or_default());
    let up_to_least = |value: &i64| found.min_k.is_none_or(|least| *value <= least);
    let failing = found.failing.iter().copied();
    let searched = failing.clone().filter(up_to_least).chain(found.min_k).collect();
    let mut values: BTreeSet<i64> = failing.chain(found.min_k).collect();
    let ring = rankings::report_family(family, settings.demon)?;
    let (mut stable_from, mut windows, mut patterns) = (None, None, None);
    if let Some((first, ring)) = found.stable_from.zip(ring) {
        // The windows start above `first` only where the demon is weaker than they allow for.
        let lowest = first.max(ring.least_k());
        let frames = ring.frames_from(lowest).unwrap_or_default();
        let (gaps, known) = (family.gap_ring(settings)?, found.evidence.0.as_deref());
        let cleared = windows::clear(ring, gaps, known, &frames, &budget)?;
        let covered_from = lowest + cleared.left as i64;
        values.retain(|&k| k < covered_from);
        values.extend(first..covered_from);
        (stable_from, windows, patterns) = (Some(first), Some(cleared.windows), cleared.patterns);
    }
    // The largest value comes first: its evidence is the likeliest to be out of reach.
    let cases = values.into_iter().rev().map(|value| -> Result<Case, Error> {
        let mut case = case(family, value, settings, budget.about(&format!("{open} = {value}")))?;
        // A ring that needs patterns has hundreds of long traces.
        if let Some(trace) = case.trace.take_if(|_| patterns.is_some()) {
            case.packed_trace = Some(pack([json::write(&trace)], &budget)?);
        }
        Ok(case)
    });
    let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
    cases.reverse();

    let min_k = found.min_k;
    let document =
        Document { question, least: open, searched, min_k, stable_from, cases, windows, patterns };
    confirmed(json::write(&document), &budget)
}

fn case(family: &Family, value: i64, settings: &Settings, budget: Budget) -> Result<Case, Error> {
    let instance = family.instance(Some(value))?;
    let check = Inquiry::new(family, settings, budget.clone()).check(&instance)?;
    check.ensure_certifiable()?;
    let ranker = Ranker::new(&check, &budget)?;
    let ranking = (check.verdict() == Verdict::Stabilizes).then(|| ranker.ranking()).transpose()?;
    let CheckRecord { verdict, violation, trace, .. } = check.record;
    Ok(Case { params: instance.values, verdict, violation, trace, packed_trace: None, ranking })
}
