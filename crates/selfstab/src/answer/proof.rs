//! The result of [`prove`](crate::prove()), and its document.

use std::sync::Arc;

use selfstab_base::{Error, Limit};
use selfstab_lang::uniform::Irregular;
use selfstab_report::json::{self, Json, JsonLimit};
use selfstab_report::page::{Cell, Grid, Page};
use selfstab_report::{Format, Trace};
use selfstab_state::{Basis, Property, Signs, Violation};
use selfstab_verify::every_n::{self, Shown};
use serde::{Deserialize, Serialize};

use super::check::{Check, CheckRecord, Verdict};
use super::fine_print::FinePrint;
use super::heading::{Heading, result_methods};
use super::tabulated::{Tabulated, with_names};
use super::warning::{Warning, WarningRecord};
use crate::question::Question;

const ENGINE: &str = "proof";

/// The result of [`prove`](crate::prove()). If it fails, its parameters are those of the least size that does.
#[derive(Clone, Debug)]
#[must_use]
pub struct Proof {
    pub(crate) record: ProofRecord,
    /// For the certificate, unless the result was read from a document.
    pub(crate) stages: Option<Arc<Stages>>,
}

/// Stages of a ranking that the checker has confirmed.
#[derive(Clone, Debug)]
pub(crate) struct Stages {
    /// An entry for each residue of n.
    pub descents: Vec<every_n::LineProof>,
    pub shown: Shown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProofRecord {
    #[serde(flatten)]
    pub check: CheckRecord,
    from_n: Option<i64>,
    moves_degree: Option<usize>,
    moves_from_n: Option<i64>,
    checked_to: Option<i64>,
    line: Option<usize>,
    /// The parameters that follow n, such as `k = n`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tied: Vec<String>,
}

impl PartialEq for Proof {
    fn eq(&self, other: &Self) -> bool {
        self.record == other.record
    }
}

impl Eq for Proof {}

result_methods!(Proof);

impl Proof {
    /// Whether every size stabilizes.
    pub fn verdict(&self) -> Verdict {
        self.record.check.verdict.0
    }

    /// What the verdict rests on: a proof, or for a failure a search.
    pub fn basis(&self) -> Option<Basis> {
        self.record.check.basis.map(|basis| basis.0)
    }

    /// If it stabilizes: the least size that `require` allows. The proof covers every allowed size from there on.
    pub fn from_n(&self) -> Option<i64> {
        self.record.from_n
    }

    /// If it stabilizes: a d such that it gets legal within O(n^d) moves. That is an upper bound, and often
    /// a loose one. There is none if `require` allows only small sizes.
    pub fn moves_degree(&self) -> Option<usize> {
        self.record.moves_degree
    }

    /// The least size that that bound covers. Under fairness, smaller ones may have no worst time.
    pub fn moves_from_n(&self) -> Option<i64> {
        self.record.moves_from_n
    }

    /// The properties that the verdict covers. A document of an earlier release may name none.
    pub fn checked(&self) -> Vec<Property> {
        self.record.check.fine_print().properties()
    }

    /// If it stabilizes: whether some size has a legal state without a move.
    pub fn legal_runs_can_end(&self) -> Option<bool> {
        self.record.check.legal_runs_can_end
    }

    /// Signs that the verdict means less than it seems to.
    pub fn warnings(&self) -> Vec<Warning> {
        WarningRecord::shown(&self.record.check.warnings)
    }

    /// If it is undecided: a size up to which every allowed one stabilizes, if any was searched.
    pub fn checked_to(&self) -> Option<i64> {
        self.record.checked_to
    }

    /// If it is undecided: why.
    pub fn limit(&self) -> Option<Limit> {
        self.record.check.limit.map(|limit| limit.0)
    }

    /// The line of the file that is outside the method's reach, if that is why.
    pub fn line(&self) -> Option<usize> {
        self.record.line
    }

    /// How it fails, if it does.
    pub fn violation(&self) -> Option<Violation> {
        self.record.check.violation.map(|violation| violation.0)
    }

    /// The run that shows that.
    pub fn trace(&self) -> Option<&Trace> {
        self.record.check.trace.as_ref().map(|trace| &trace.0)
    }

    fn of(check: CheckRecord) -> ProofRecord {
        ProofRecord {
            check,
            from_n: None,
            moves_degree: None,
            moves_from_n: None,
            checked_to: None,
            line: None,
            tied: Vec::new(),
        }
    }

    pub(crate) fn fails(check: Check) -> Self {
        Self { record: Self::of(check.record), stages: None }
    }

    /// That of a `question` which `stages` have proved for the sizes from `from_n` on.
    pub(crate) fn proved(
        question: &Arc<Question>,
        from_n: i64,
        stages: Stages,
        signs: &Signs,
    ) -> Self {
        let mut check = CheckRecord::undecided(
            Heading::of_family(question).quoting(question.algorithm()),
            ENGINE,
        );
        (check.verdict, check.basis, check.checked) =
            (Json(Verdict::Stabilizes), Some(Json(Basis::Proof)), question.checked());
        check.take_signs(signs, &question.algorithm().program);
        let (shown, fairness) = (&stages.shown, question.model.notion.fairness);
        let moves_from_n = shown.degree.map(|_| {
            shown.bounded_from(from_n as usize, &question.algorithm().program, fairness) as i64
        });
        let record = ProofRecord {
            from_n: Some(from_n),
            moves_degree: shown.degree,
            moves_from_n,
            ..Self::of(check)
        };
        Self { record, stages: Some(stages.into()) }
    }

    pub(crate) fn undecided(
        heading: Heading,
        tied: Vec<String>,
        checked_to: Option<i64>,
        reason: &Irregular,
    ) -> Result<Self, Error> {
        let (limit, line) = match *reason {
            Irregular::Limit(limit) => (limit, None),
            Irregular::Outside { line, .. } => {
                (Limit::Unsupported(json::intern(reason.to_string())), Some(line))
            }
        };
        Self::from_record(ProofRecord {
            checked_to,
            line,
            tied,
            ..Self::of(CheckRecord {
                limit: Some(JsonLimit(limit)),
                ..CheckRecord::undecided(heading, ENGINE)
            })
        })
    }

    fn from_record(mut record: ProofRecord) -> Result<Self, Error> {
        record.check.validate()?;
        if record.from_n.is_some() != (record.check.verdict.0 == Verdict::Stabilizes) {
            return Err(json::malformed("`from_n` does not fit the verdict"));
        }
        Ok(Self { record, stages: None })
    }

    fn page(&self, format: Format) -> Page {
        let (
            ProofRecord { check, from_n, moves_degree, moves_from_n, checked_to, tied, .. },
            question,
        ) = (&self.record, self.heading());
        if self.verdict() == Verdict::Fails {
            return check.page().line("No smaller size that `require` allows fails.");
        }
        let tied = if tied.is_empty() { String::new() } else { format!(" ({})", tied.join(", ")) };
        let covered = moves_from_n
            .filter(|_| moves_from_n != from_n)
            .map_or(String::new(), |least| format!(", for n >= {least}"));
        let bound = moves_degree.map(|degree| format!("The proof gives O(n^{degree}) moves to a legal state{covered}. That is an upper bound, and may be far from tight."));
        let page = match from_n {
 Some(from_n) => Page::default()
                .line(format!("{}: stabilizes for every n >= {from_n} that `require` allows", question.describe()))
                .line("Basis: a proof by ranking stages, confirmed in whole numbers, and a search of the smallest sizes.")
                .lines(bound),
            None => Page::default()
                .line(format!("{}{tied}: undecided", question.describe()))
                .lines(self.limit().map(|limit| format!("There is no proof: {limit}.")))
                .lines(checked_to.map(|last| format!("It stabilizes for every n up to {last} that `require` allows."))),
        };
        let page = check.shown_print().add_to(page);
        if matches!(format, Format::Csv | Format::Latex) {
            page.grid(Grid::of_row(question.row(self.cells())))
        } else {
            page
        }
    }
}

impl Tabulated for Proof {
    fn heading(&self) -> &Heading {
        &self.record.check.heading
    }

    fn limit(&self) -> Option<Limit> {
        self.limit()
    }

    fn cells(&self) -> Vec<(String, Cell)> {
        with_names([
            ("verdict", self.verdict().name().into()),
            ("from_n", self.from_n().into()),
            ("moves_degree", self.moves_degree().into()),
            ("checked_to", self.checked_to().into()),
            ("moves_from_n", self.moves_from_n().into()),
        ])
    }

    fn stabilizes(&self) -> Option<bool> {
        self.record.check.stabilizes()
    }

    fn fine_print(&self) -> FinePrint<'_> {
        self.record.check.fine_print()
    }
}
