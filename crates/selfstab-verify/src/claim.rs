//! What a certificate has been confirmed to show, put together from checked parts only.

use std::fmt;

use itertools::Itertools;
use selfstab_lang::{Params, Program};
use selfstab_state::{Demon, Fairness, Notion, Signs};

/// A confirmed statement about the rules in a certificate. It displays as one sentence.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The built-in algorithm that the rules were confirmed to be, if they claimed to be one.
    pub built_in: Option<&'static str>,
    /// The graph or the graphs in words, if the rules take one.
    pub over: Option<String>,
    /// The rules.
    pub program: Program,
    /// The parameters that are fixed throughout, in the order declared.
    pub params: Vec<(String, i64)>,
    /// The demon.
    pub demon: Demon,
    /// Which runs count, and what they have to do.
    pub notion: Notion,
    /// What holds.
    pub findings: Findings,
}

/// What has been confirmed of some instances.
#[derive(Clone, Debug)]
pub struct Findings {
    /// In words.
    pub clauses: Vec<String>,
    /// Whether any of them is shown to stabilize.
    pub stabilizes: bool,
    /// The signs of what stabilizes, where the evidence looks at its states.
    pub signs: Option<Signs>,
}

impl fmt::Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.built_in.unwrap_or("the protocol in the certificate"))?;
        self.over.iter().try_for_each(|it| write!(out, " on {it}"))?;
        if !self.params.is_empty() {
            write!(out, " with {}", assignments(&self.params))?;
        }
        let fairness =
            if self.notion.fairness == Fairness::None { "no" } else { self.notion.fairness.name() };
        write!(
            out,
            ", {} demon, {fairness} fairness{}{}{}{}: {}",
            self.demon,
            if self.program.has_fair_rules() { " beside its `fair` lines" } else { "" },
            self.notion.qualifiers(),
            if self.program.has_start() { ", from the states that meet `start`" } else { "" },
            if self.program.starts_ghosts() && self.notion.faults.is_none() {
                ", with its ghosts at their first values"
            } else {
                ""
            },
            self.findings.clauses.join("; ")
        )
    }
}

/// The parameters in `params`, in the order in which `program` declares them.
pub(crate) fn in_order(program: &Program, params: &Params) -> Vec<(String, i64)> {
    let names = program.parameters().iter().map(|parameter| parameter.name());
    names.filter_map(|name| Some((name.to_owned(), *params.get(name)?))).collect()
}

/// Such as `n = 5, l = 2`.
pub(crate) fn assignments(params: &[(String, i64)]) -> String {
    params.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
}

/// Rising values, such as `3..7, 9`.
pub fn ranges(values: &[i64]) -> String {
    let stretches = values.chunk_by(|value, next| value.checked_add(1) == Some(*next));
    let text = |stretch: &[i64]| match stretch {
        [first, .., last] => format!("{first}..{last}"),
        _ => stretch[0].to_string(),
    };
    stretches.map(text).join(", ")
}
