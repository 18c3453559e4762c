//! The certificate of a least value: a case for each value, and a specialist's evidence for all after.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Error};
use selfstab_bounds::specialist::{Certifier, Tail};
use selfstab_report::json;
use selfstab_verify::{Over, Rules, pack};
use serde::Serialize;

use super::cases::{Case, over};
use super::longest;
use crate::answer::{Heading, MinK};
use crate::question::Ask;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    heading: Heading,
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<Over>,
    least: &'a str,
    searched: Vec<i64>,
    min_k: Option<i64>,
    stable_from: Option<i64>,
    cases: Vec<Case>,
    #[serde(flatten)]
    tail: Option<Tail>,
}

/// The certificate of a finished `result`. It leaves `stable_from` out where the checker cannot confirm it.
pub(super) fn document(result: &MinK, budget: &Budget) -> Result<String, Error> {
    let (least, min_k) = (result.minimized(), result.min_k());
    let question = &result.record.heading.question(Ask::Least(least.to_owned()), budget)?;
    let (family, demon) = (&question.family, question.model.demon);
    let failing = result.failing_k().iter().copied();
    let searched = failing
        .clone()
        .filter(|&value| min_k.is_none_or(|least| value <= least))
        .chain(min_k)
        .collect();
    let mut values: BTreeSet<i64> = failing.chain(min_k).collect();
    let mut tail = None;
    if let Some((first, specialist)) = result.stable_from().zip(question.specialist()?) {
        let (rules, kept) = (
            &Rules::of("", family.algorithm.program.clone(), demon),
            &result.record.heading.origin.kept,
        );
        tail = Certifier { rules, demon, kept, rank: longest::ranks, budget }.tail(
            specialist,
            &family.fixed,
            least,
            first,
        )?;
        if let Some(Tail { from, .. }) = tail {
            values.retain(|&value| value < from);
            values.extend(first..from);
        }
    }
    let heading = Heading::of_family(question).quoting(&family.algorithm);
    let some = values.first().map(|&value| family.member(Some(value))).transpose()?;
    let over =
        some.zip(heading.network.as_deref()).and_then(|(member, network)| over(&member, network));
    // The largest value comes first: its evidence is the likeliest to be out of reach.
    let cases = values.into_iter().rev().map(|value| -> Result<Case, Error> {
        let mut case =
            Case::of_value(question, value, &budget.about(&format!("{least} = {value}")))?;
        if let Some(trace) =
            case.trace.take_if(|_| tail.as_ref().is_some_and(Tail::is_of_a_large_family))
        {
            case.packed_trace = Some(pack([json::write(&trace)], budget)?);
        }
        Ok(case)
    });
    let mut cases = cases.collect::<Result<Vec<_>, _>>()?;
    cases.reverse();
    let stable_from = result.stable_from().filter(|_| tail.is_some());
    Ok(json::write(&Document { heading, over, least, searched, min_k, stable_from, cases, tail }))
}
