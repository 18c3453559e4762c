//! The certificate of a least value: a case for each value, and windows for all after.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Error};
use selfstab_bounds::window::MAX_SEARCHED;
use selfstab_report::json;
use selfstab_verify::{Lemma, Over, Patterns, WindowRanks, pack};
use serde::Serialize;

use super::cases::{self, Case};
use super::{Evidence, confirmed, rankings, windows};
use crate::query::{Family, Inquiry, Question, Settings};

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

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    question: Question,
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<Over>,
    least: &'a str,
    searched: Vec<i64>,
    min_k: Option<i64>,
    stable_from: Option<i64>,
    cases: Vec<Case>,
    #[serde(skip_serializing_if = "Option::is_none")]
    windows: Option<Vec<WindowRanks>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patterns: Option<Patterns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lemma: Option<Lemma>,
}

/// The certificate of what was `found` about `family`. It leaves `stable_from` out where the
/// checker does not know the rules for the report's.
pub fn least(
    family: &Family,
    settings: &Settings,
    found: &Least<'_>,
    budget: &Budget,
) -> Result<String, Error> {
    let question = family.question(settings).quoting(&family.algorithm);
    let open = family.open().unwrap_or_default();
    let up_to_least = |value: &i64| found.min_k.is_none_or(|least| *value <= least);
    let failing = found.failing.iter().copied();
    let searched = failing.clone().filter(up_to_least).chain(found.min_k).collect();
    let mut values: BTreeSet<i64> = failing.chain(found.min_k).collect();
    let ring = rankings::report_family(family, settings.demon)?;
    let (mut stable_from, mut windows, mut patterns, mut lemma) = (None, None, None, None);
    if let Some((first, ring)) = found.stable_from.zip(ring) {
        // The windows start above `first` only where the demon is weaker than they allow for.
        let lowest = first.max(ring.least_k());
        let (gaps, known) = (family.gap_ring(settings)?, found.evidence.patterns.as_deref());
        // Ranks and patterns trust less, but on a long ring they do not reach as low.
        if gaps.as_ref().is_some_and(|gaps| gaps.n > MAX_SEARCHED) {
            lemma = windows::lemma(ring, gaps.as_ref(), lowest, budget)?;
        }
        let mut covered_from = lowest;
        if lemma.is_none() {
            let frames = ring.frames_from(lowest).unwrap_or_default();
            let cleared = windows::clear(ring, gaps, known, &frames, budget)?;
            covered_from += cleared.left as i64;
            (windows, patterns) = (Some(cleared.windows), cleared.patterns);
        }
        values.retain(|&k| k < covered_from);
        values.extend(first..covered_from);
        stable_from = Some(first);
    }
    let some = values.first().map(|&it| family.instance(Some(it))).transpose()?;
    let over =
        some.zip(question.network.as_deref()).and_then(|(it, network)| cases::over(&it, network));
    // The largest value comes first: its evidence is the likeliest to be out of reach.
    let cases = values.into_iter().rev().map(|value| -> Result<Case, Error> {
        let mut case = case(family, value, settings, budget.about(&format!("{open} = {value}")))?;
        // A ring that needs patterns has hundreds of long traces.
        if let Some(trace) = case.trace.take_if(|_| patterns.is_some()) {
            case.packed_trace = Some(pack([json::write(&trace)], budget)?);
        }
        Ok(case)
    });
    let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
    cases.reverse();

    let min_k = found.min_k;
    let document = Document {
        question,
        over,
        least: open,
        searched,
        min_k,
        stable_from,
        cases,
        windows,
        patterns,
        lemma,
    };
    confirmed(json::write(&document), budget)
}

pub(super) fn case(
    family: &Family,
    value: i64,
    settings: &Settings,
    budget: Budget,
) -> Result<Case, Error> {
    let instance = family.instance(Some(value))?;
    let check = Inquiry::new(family, settings, budget.clone()).check(&instance)?;
    let graph = instance.many().and(check.graph()).map(|it| it.0);
    let mut case = Case::of(&check, None, &budget)?.1;
    (case.params, case.graph) = (Some(instance.values), graph);
    Ok(case)
}
