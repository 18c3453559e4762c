//! Two built-in files were once written with a huge domain that stood for all integers.
//!
//! Copies of those texts still mean that. Stored results are keyed by a text, so today's files keep the former key.

use crate::parse;

/// Their declaration as it was and as it is, in canonical spelling.
const FORMER: &str = "var S in - 1073741824 .. 1073741823\n";
const TODAY: &str = "var S in int from 0 .. spread\n";

const TEXTS: [&str; 2] =
    [include_str!("../catalogue/alg1.stab"), include_str!("../catalogue/alg1-prime.stab")];

/// Today's text, if `canonical` is the former spelling of one of those files.
pub(crate) fn successor(canonical: &str) -> Option<&'static str> {
    canonical.contains(FORMER).then(|| text_of(&canonical.replace(FORMER, TODAY))).flatten()
}

/// The former spelling of `canonical`, if it has one.
pub(crate) fn spelling(canonical: &str) -> Option<String> {
    (canonical.contains(TODAY) && text_of(canonical).is_some())
        .then(|| canonical.replace(TODAY, FORMER))
}

fn text_of(canonical: &str) -> Option<&'static str> {
    TEXTS.into_iter().find(|text| parse::file(text).is_ok_and(|(_, own)| own == canonical))
}
