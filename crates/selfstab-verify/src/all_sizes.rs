//! Checks a claim about every number of machines: the proofs for the large sizes, and a case for each small one.

use selfstab_base::Budget;
use selfstab_lang::uniform::{Irregular, SUPPORTS};
use selfstab_lang::{Error, Params};
use selfstab_state::{Feature, Notion};

use crate::claim::Findings;
use crate::document::EveryN;
use crate::error::{ensure, ensure_covered};
use crate::every_n::confirm;
use crate::{Rules, VerifyError, case};

/// Confirms `claim`. Gives its fixed parameters, and what it shows.
pub(crate) fn check(
    claim: &EveryN,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<(Params, Findings), VerifyError> {
    ensure_covered(SUPPORTS.admit_all(Feature::of_notion(notion)))?;
    ensure(rules.graph.is_none() && rules.over.is_none(), || {
        "a claim about every size takes no graph".to_owned()
    })?;
    rules.ensure_verbatim()?;
    let irregular = |error| match error {
        Irregular::Limit(limit) => VerifyError::Limit(limit),
        outside => VerifyError::refused(format!("the rules have no tables for every n: {outside}")),
    };
    let (program, size) = (&rules.program, rules.program.size().map_err(irregular)?);
    ensure(!claim.params.contains_key(size), || format!("{size} must be open"))?;
    let uniform = program.uniform(&claim.params, &[], budget).map_err(irregular)?;
    let shown = confirm(&uniform, &claim.every_n, rules.demon, budget)?;
    let (from, mut signs) = (shown.from, Some(shown.signs.clone()));

    // From there on, `require` repeats with the period.
    let (period, mut allowed) = (uniform.lines.first().map_or(1, |it| it.class[1]), Vec::new());
    for n in 2..from + period {
        let params =
            claim.params.clone().into_iter().chain([(size.to_owned(), n as i64)]).collect();
        let params = match program.resolve(&params, None) {
            Err(Error::Requirement { .. }) => continue,
            other => other.map_err(|it| VerifyError::unreadable(it.to_string()))?,
        };
        if n < from {
            let case = claim.small.iter().find(|it| it.params == params);
            let case =
                case.ok_or_else(|| VerifyError::refused(format!("{size} = {n} has no case")))?;
            let confirmed = case::check_one(case, rules, notion, budget)
                .map_err(|it| it.within(&format!("{size} = {n}")))?;
            ensure(confirmed.stabilizes, || format!("{size} = {n} fails"))?;
            signs = signs.zip(confirmed.signs).map(|(larger, own)| larger.with(own));
        }
        allowed.push(n);
    }
    let first = *allowed
        .first()
        .ok_or_else(|| VerifyError::refused(format!("`require` allows no {size}")))?;
    ensure(claim.verdict == "stabilizes" && claim.from_n == first as i64, || {
        format!("the evidence is that it stabilizes from {size} = {first}")
    })?;
    let some = if allowed.len() == from + period - first { "" } else { " that `require` allows" };
    let mut findings = vec![format!("stabilizes for every {size} >= {first}{some}")];
    let bounded_from = shown.bounded_from(first, program, notion.fairness);
    let covered =
        if bounded_from > first { format!(" for {size} >= {bounded_from}") } else { String::new() };
    findings.extend(shown.degree.map(|degree| {
        format!("O({size}^{degree}) moves are an upper bound on the time to a legal state{covered}")
    }));
    Ok((claim.params.clone(), Findings { clauses: findings, stabilizes: true, signs }))
}
