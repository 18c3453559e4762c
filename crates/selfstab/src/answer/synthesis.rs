//! The result of [`synthesize`](crate::synthesize()), and its document.

use std::sync::Arc;

use itertools::Itertools;
use selfstab_base::{Error, Limit, named};
use selfstab_report::Format;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page, counted};
use selfstab_state::Property;
use selfstab_verify::impossible::{Refuted, Sizes};
use selfstab_verify::ranges;
use serde::{Deserialize, Serialize};

use super::fine_print::FinePrint;
use super::heading::{Heading, result_methods};
use super::time::WorstTime;

/// Whether there are rules for the unknowns of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SynthesisVerdict {
    /// Some have passed `check` at every size, and `prove` if that was asked for.
    Found,
    /// None serve all the sizes together. That has been proved.
    Impossible,
    /// A limit was reached first.
    Undecided,
}

named!(SynthesisVerdict, "verdict", { Found => "found", Impossible => "impossible", Undecided => "undecided" });

/// The result of [`synthesize`](crate::synthesize()).
#[derive(Clone, Debug)]
#[must_use]
pub struct Synthesis {
    pub(crate) record: SynthesisRecord,
    /// For the certificate, unless the result was read from a document.
    pub(crate) refutations: Option<Arc<[Refuted]>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SynthesisRecord {
    #[serde(flatten)]
    pub heading: Heading,
    pub verdict: Json<SynthesisVerdict>,
    pub sizes: Vec<i64>,
    pub min_k: Option<i64>,
    pub impossible_k: Vec<i64>,
    pub every_n: bool,
    pub rules: Option<usize>,
    pub worst_time: Option<Slowest>,
    pub checked: Vec<Json<Property>>,
    pub scope: Option<String>,
    /// Each question that is impossible.
    pub impossible: Vec<Sizes>,
    /// Which rules that is about.
    pub rules_out: Option<String>,
    pub limit: Option<JsonLimit>,
    pub seed: u64,
    /// The file with the rules that were found.
    pub protocol: Option<String>,
    /// The file with the unknowns.
    pub problem: String,
}

/// The worst time at one size. It has no `steps` if it is unbounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Slowest {
    pub n: i64,
    pub steps: Option<u64>,
}

impl PartialEq for Synthesis {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl Eq for Synthesis {}

result_methods!(Synthesis);

impl Synthesis {
    /// Whether there are rules. With several values of k, "impossible" is about them all.
    pub fn verdict(&self) -> SynthesisVerdict {
        self.record.verdict.0
    }

    /// The file with rules in the place of each unknown. An undecided result has one if a proof was asked
    /// for, and these rules have only passed `check` at the [`sizes`](Self::sizes).
    pub fn protocol(&self) -> Option<&str> {
        self.record.protocol.as_deref()
    }

    /// The numbers of machines at which the protocol was checked, or that together are impossible.
    pub fn sizes(&self) -> &[i64] {
        &self.record.sizes
    }

    /// Of several values of k, the least that has a protocol.
    pub fn min_k(&self) -> Option<i64> {
        self.record.min_k
    }

    /// Of several values of k, those that have been proved to have none.
    pub fn impossible_k(&self) -> &[i64] {
        &self.record.impossible_k
    }

    /// Whether [`prove`](crate::prove()) accepts the protocol. That is tried only if it is [asked for](crate::Options::prove).
    pub fn every_n(&self) -> bool {
        self.record.every_n
    }

    /// How many rules stand in the place of the unknowns.
    pub fn rules(&self) -> Option<usize> {
        self.record.rules
    }

    /// A size, and the most steps that the protocol takes there. It is the largest whose time was soon found.
    pub fn worst_time(&self) -> Option<(i64, WorstTime)> {
        let time = |steps: Option<u64>| steps.map_or(WorstTime::Unbounded, WorstTime::Exactly);
        self.record.worst_time.map(|Slowest { n, steps }| (n, time(steps)))
    }

    /// The properties that were asked of the protocol.
    pub fn checked(&self) -> Vec<Property> {
        self.fine_print().properties()
    }

    /// If anything is impossible, and so has a certificate: which rules that is about, in words.
    pub fn rules_out(&self) -> Option<&str> {
        self.record.rules_out.as_deref()
    }

    /// If it is undecided: why.
    pub fn limit(&self) -> Option<Limit> {
        self.record.limit.map(|limit| limit.0)
    }

    fn heading(&self) -> &Heading {
        &self.record.heading
    }

    fn fine_print(&self) -> FinePrint<'_> {
        let SynthesisRecord { checked, scope, .. } = &self.record;
        FinePrint { checked, scope: scope.as_deref(), ..FinePrint::default() }
    }

    fn from_record(record: SynthesisRecord) -> Result<Self, Error> {
        let fits = match record.verdict.0 {
            SynthesisVerdict::Found => record.protocol.is_some(),
            SynthesisVerdict::Impossible => !record.impossible.is_empty(),
            SynthesisVerdict::Undecided => record.limit.is_some(),
        };
        let result = fits.then_some(Self { record, refutations: None });
        result.ok_or_else(|| json::malformed("the fields do not fit the verdict"))
    }

    fn page(&self, format: Format) -> Page {
        let SynthesisRecord {
            heading, sizes, min_k, impossible_k, every_n, rules, impossible, ..
        } = &self.record;
        let together = |sizes: &[i64]| {
            format!("n = {}{}", ranges(sizes), if sizes.len() > 1 { " together" } else { "" })
        };
        let verdict = match self.verdict() {
            SynthesisVerdict::Found => {
                let least = min_k.map(|k| format!(" with k = {k}, the least of those given,"));
                let reach = if *every_n {
                    "every n that `require` allows".into()
                } else {
                    format!("n = {}", ranges(sizes))
                };
                format!("found{} for {reach}", least.unwrap_or_default())
            }
            SynthesisVerdict::Impossible if impossible_k.is_empty() => {
                format!("impossible for {}", together(sizes))
            }
            SynthesisVerdict::Impossible => format!("impossible for k = {}", ranges(impossible_k)),
            SynthesisVerdict::Undecided => "undecided".to_owned(),
        };
        let each = impossible_k.iter().zip(impossible);
        let each = each.map(|(k, asked)| {
            format!("With k = {k} it is impossible for {}.", together(&asked.sizes))
        });
        let unproved = self.protocol().filter(|_| self.limit().is_some());
        let time = self.record.worst_time.map(|Slowest { n, steps }| {
            let steps =
                steps.map_or("unbounded".to_owned(), |steps| counted(steps as usize, "step"));
            format!(" Their worst time for n = {n} is {steps}.")
        });
        let mut page = Page::default()
            .line(format!("{}: {verdict}", heading.describe()))
            .lines(each)
            .lines(self.rules_out().map(|rules| format!("That rules out {rules}.")))
            .lines(self.limit().map(|limit| format!("It stopped because {limit}.")))
            .lines(unproved.map(|_| {
                format!(
                    "The rules below pass for n = {}, and are not proved for every n.",
                    ranges(sizes)
                )
            }))
            .lines(rules.map(|rules| format!("Rules found: {rules}.{}", time.unwrap_or_default())));
        page = self.fine_print().add_to(page);
        if !matches!(format, Format::Csv | Format::Latex) {
            return page.paragraph().lines(self.protocol().into_iter().flat_map(str::lines));
        }
        page.grid(Grid::of_row(heading.row([
            ("verdict", Cell::from(self.verdict().name())),
            ("sizes", sizes.iter().join(" ").into()),
            ("min_k", (*min_k).into()),
            ("impossible_k", impossible_k.iter().join(" ").into()),
            ("every_n", (*every_n).into()),
            ("rules", (*rules).into()),
        ])))
    }
}
