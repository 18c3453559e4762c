//! Checks a least value: a verdict for each value searched up to it, and windows for all after.

use std::collections::{BTreeMap, BTreeSet};

use selfstab_base::Budget;
use selfstab_lang::Params;
use selfstab_state::{Feature, Features, Notion};

use crate::case::{self, BY_CHANCE, Confirmed, k_too_small, not_the_reports};
use crate::claim::{Findings, assignments, in_order, ranges};
use crate::document::Least;
use crate::error::{ensure, ensure_covered};
use crate::{Rules, VerifyError, many};

/// Confirms `least`, and returns what it shows.
pub(crate) fn check(
    least: &Least,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<Findings, VerifyError> {
    let name = &least.least;
    let is_declared = |name: &String| rules.program.parameters().iter().any(|it| it.name() == name);
    if let Some(unknown) = least.params.keys().chain([name]).find(|name| !is_declared(name)) {
        return Err(VerifyError::unreadable(format!("the rules have no parameter {unknown:?}")));
    }
    let cases = confirm_cases(least, rules, notion, budget)?;
    let is_stable = |value: i64| least.stable_from.is_some_and(|first| value >= first);
    let mut found = None;
    ensure(least.searched.is_sorted_by(|a, b| a < b), || "`searched` must rise".to_owned())?;
    for &value in &least.searched {
        let stabilizes = cases.get(&value).map(|case| case.stabilizes);
        let stabilizes = stabilizes.or(is_stable(value).then_some(true));
        if stabilizes
            .ok_or_else(|| VerifyError::refused(format!("{name} = {value} has no case")))?
        {
            found = Some(value);
            break;
        }
    }
    let text = |value: Option<i64>| value.map_or("none".to_owned(), |value| value.to_string());
    ensure(found == least.min_k, || {
        format!("`min_k` is {}, and the evidence gives {}", text(least.min_k), text(found))
    })?;

    let mut findings = Vec::new();
    let fails = if rules.over.is_some() { "fails on some graph" } else { "fails" };
    let holds = if cases.values().any(Confirmed::is_by_chance) { BY_CHANCE } else { "stabilizes" };
    for (verdict, stabilizes) in [(fails, false), (holds, true)] {
        let with_verdict = cases.iter().filter(|(_, case)| case.stabilizes == stabilizes);
        let listed = list(with_verdict.map(|(&value, case)| (value, &case.params)), least, rules);
        findings.extend(listed.map(|values| format!("{verdict} for {name} = {values}")));
    }
    let lemmas: BTreeSet<_> = cases.values().filter_map(|it| it.lemma).collect();
    findings.extend(lemmas.into_iter().map(|it| format!("that rests on {it}")));
    if let Some(first) = least.stable_from {
        ensure(rules.over.is_none(), || "`stable_from` is not about many graphs".to_owned())?;
        ensure_covered(Features::NONE.admit_all(Feature::of_notion(notion)))?;
        let mut uncovered = first;
        while uncovered < i64::MAX && cases.get(&uncovered).is_some_and(|case| case.stabilizes) {
            uncovered += 1;
        }
        check_every_k_from(uncovered, least, rules, budget)?;
        let by = least.lemma.as_ref().map(|lemma| format!(", by {}", lemma.title()));
        findings.push(format!("stabilizes for every {name} >= {first}{}", by.unwrap_or_default()));
    }
    ensure(!findings.is_empty(), || "the certificate has no case".to_owned())?;
    let searched = ranges(&least.searched);
    findings.extend(
        found.map(|value| {
            format!("so {value} is the least {name} among {searched} that stabilizes")
        }),
    );
    let signs = found.and_then(|value| cases.get(&value)?.signs.clone());
    Ok(Findings { clauses: findings, stabilizes: found.is_some(), signs })
}

/// The cases, by their value of the parameter.
fn confirm_cases(
    least: &Least,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<BTreeMap<i64, Confirmed>, VerifyError> {
    let (name, mut confirmed) = (&least.least, BTreeMap::new());
    for case in &least.cases {
        budget.poll()?;
        let lacks_value = || VerifyError::unreadable(format!("a case has no value for {name}"));
        let value = *case.params.get(name).ok_or_else(lacks_value)?;
        let part = format!("{name} = {value}");
        let case = many::check(case, rules, notion, &budget.about(&part))
            .map_err(|error| error.within(&part))?;
        for (fixed, value) in &least.params {
            ensure(case.params.get(fixed) == Some(value), || {
                format!("{part}: the case is not for {fixed} = {value}")
            })?;
        }
        ensure(confirmed.insert(value, case).is_none(), || format!("{part} has two cases"))?;
    }
    Ok(confirmed)
}

fn check_every_k_from(
    first: i64,
    least: &Least,
    rules: &Rules,
    budget: &Budget,
) -> Result<(), VerifyError> {
    let k = &least.least;
    ensure(!least.params.contains_key(k), || format!("`stable_from` needs {k} to be open"))?;
    ensure(rules.built_in().is_none() || k == "k", || "`stable_from` is about k".to_owned())?;
    // A default could otherwise give the windows another ring than the cases have.
    let is_stated = |name: &str| name == k || least.params.contains_key(name);
    ensure(rules.program.parameters().iter().all(|it| is_stated(it.name())), || {
        format!("`stable_from` needs every parameter but {k} in `params`")
    })?;
    let ring = rules.report_family(&least.params, k)?.ok_or_else(not_the_reports)?;
    let frames = ring.frames_from(first).ok_or_else(k_too_small)?;
    // An instance shows that the rules are those that are named, and that `require`, which can
    // only bound k from below, allows every k from here on.
    rules.instance(&least.params.clone().into_iter().chain([(k.clone(), first)]).collect())?;
    if let Some(lemma) = &least.lemma {
        return lemma.confirm(ring, first, budget).map(drop);
    }
    let lacks_windows = || VerifyError::refused("`stable_from` comes without `windows`");
    let windows = least.windows.as_ref().ok_or_else(lacks_windows)?;
    case::check_windows(ring, &frames, windows, least.patterns.as_ref(), budget)
}

/// Some values of the parameter, each with the parameters that vary with it; `None` for none.
fn list<'a>(
    cases: impl Iterator<Item = (i64, &'a Params)>,
    least: &Least,
    rules: &Rules,
) -> Option<String> {
    let (values, others): (Vec<i64>, Vec<String>) = cases
        .map(|(value, params)| {
            let mut varying = in_order(&rules.program, params);
            varying.retain(|(name, _)| *name != least.least && !least.params.contains_key(name));
            (value, assignments(&varying))
        })
        .unzip();
    if others.first()?.is_empty() {
        return Some(ranges(&values));
    }
    let each = values.iter().zip(others).map(|(value, others)| format!("{value} ({others})"));
    Some(each.collect::<Vec<_>>().join(", "))
}
