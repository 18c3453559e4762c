//! The front of the certificate checker.
//!
//! Invariant: a verification has a claim exactly when it is valid, and a cause when it is not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use selfstab_base::{Budget, Error, Fail, Limit, Limits, text};
use selfstab_report::json::{self, Json};
use selfstab_report::page::{Grid, Page};
use selfstab_report::{Format, written};
use selfstab_state::Property;
use selfstab_verify::{Claim, Refusal, VerifyError};
use serde::{Deserialize, Serialize};

use crate::answer::{FinePrint, Warning, WarningRecord};
use crate::directory::{Holdings, Topic};

/// The longest file that is read.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Checks a certificate from the rules in it, with none of the engines' code.
///
/// A failing result's JSON is a certificate, and [`Check::certificate`](crate::Check::certificate)
/// makes one for any verdict. One that does not show its claim gives an invalid [`Verification`].
/// A text that is no certificate, or a limit, gives an error.
///
/// ```
/// use selfstab::{Algorithm, Limits, Options, Params};
///
/// let params = Params::new().n(5).l(2).k(13);
/// let result = selfstab::check(&Algorithm::builtin("alg3")?, &params, &Options::new())?;
/// let certificate = result.certificate(&Limits::new())?;
/// assert!(selfstab::verify(&certificate, &Limits::new())?.is_valid());
///
/// let forged = certificate.replace("\"k\": 13", "\"k\": 12");
/// assert!(!selfstab::verify(&forged, &Limits::new())?.is_valid());
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn verify(certificate: &str, limits: &Limits) -> Result<Verification, Error> {
    run(certificate, &Budget::start(limits))
}

/// [`verify`] for a file, in any common encoding, or for the directory of a table.
///
/// A directory is valid if all of its `.json` files are, if they do not mix versions of the rules, and
/// if they are [the whole table](Verification::is_complete) that its index lists. Its claim says which
/// table that is, and then has a line for each file.
pub fn verify_file(path: impl AsRef<Path>, limits: &Limits) -> Result<Verification, Error> {
    let (path, budget) = (path.as_ref(), Budget::start(limits));
    if path.is_dir() {
        return run_directory(path, &budget);
    }
    run(&read(path, &budget)?, &budget).map_err(|error| error.at(path.display()))
}

fn run_directory(directory: &Path, budget: &Budget) -> Result<Verification, Error> {
    let files = std::fs::read_dir(directory)
        .and_then(|all| all.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>, _>>())
        .map_err(|cause| Error::io(directory, &cause))?;
    let (mut claims, mut topics, mut all) =
        (String::new(), BTreeMap::new(), VerificationRecord::default());
    for file in files.iter().filter(|file| file.extension() == Some("json".as_ref())) {
        let name = text::one_line(&file.file_name().unwrap_or_default().to_string_lossy());
        let text = read(file, budget)?;
        let Verification { record } =
            run(&text, &budget.about(&name)).map_err(|error| error.at(file.display()))?;
        let Some(claim) = record.claim.clone() else {
            let cause = record.cause.map(|cause| format!("{name}: {cause}"));
            return Ok(Verification { record: VerificationRecord { cause, ..record } });
        };
        let topic = Topic::of_certificate(text.as_bytes());
        let unclear = || Error::input("it does not say what it is about").at(file.display());
        claims += &format!("\n{name}: {claim}");
        all.gather(record);
        topics.insert(name, topic.ok_or_else(unclear)?);
    }
    let Holdings { summary, is_complete } = Holdings::of(directory, &topics)?;
    let record = VerificationRecord {
        valid: summary.is_ok(),
        claim: summary.clone().ok().map(|summary| summary + &claims),
        cause: summary.err(),
        complete: is_complete,
        ..all
    };
    Ok(Verification { record })
}

fn read(path: &Path, budget: &Budget) -> Result<String, Error> {
    // The bytes and their decoded copies are held together for a moment.
    let longest = MAX_FILE_BYTES.min(budget.free_memory() / 4);
    let too_long = Limit::Size("a certificate may take 1 GiB, or a quarter of the memory allowed");
    text::read_json(path, longest, too_long.into())
}

fn run(certificate: &str, budget: &Budget) -> Result<Verification, Error> {
    let record = match selfstab_verify::verify(certificate, budget) {
        Ok(claim) => VerificationRecord::confirming(&claim),
        Err(VerifyError::Refused(Refusal { cause, step })) => {
            VerificationRecord { cause: Some(cause), step, ..VerificationRecord::default() }
        }
        Err(VerifyError::Unreadable(cause)) => return Err(Error::input(cause)),
        Err(VerifyError::Limit(limit)) => return Err(limit.into()),
    };
    Ok(Verification { record })
}

/// The result of [`verify`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Verification {
    record: VerificationRecord,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct VerificationRecord {
    valid: bool,
    claim: Option<String>,
    cause: Option<String>,
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    #[serde(default)]
    checked: Vec<Json<Property>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    legal_runs_can_end: Option<bool>,
    #[serde(default)]
    warnings: Vec<WarningRecord>,
}

impl VerificationRecord {
    fn confirming(claim: &Claim) -> Self {
        let (Claim { program, notion, findings, .. }, signs) =
            (claim, claim.findings.signs.as_ref());
        let checked =
            program.properties(notion.stabilization).into_iter().filter(|_| findings.stabilizes);
        Self {
            valid: true,
            claim: Some(claim.to_string()),
            checked: checked.map(Json).collect(),
            scope: FinePrint::scope_of(program, *notion),
            legal_runs_can_end: signs.and_then(|signs| signs.legal_runs_can_end),
            warnings: signs.map_or(Vec::new(), |signs| WarningRecord::of_signs(signs, program)),
            ..Self::default()
        }
    }

    /// Takes in the fine print of `other`, another certificate about the same rules.
    fn gather(&mut self, other: Self) {
        if self.checked.is_empty() {
            self.checked = other.checked;
        }
        self.scope = self.scope.take().or(other.scope);
        self.legal_runs_can_end = self.legal_runs_can_end.max(other.legal_runs_can_end);
        let further = Vec::from_iter(
            other.warnings.into_iter().filter(|warning| !self.warnings.contains(warning)),
        );
        self.warnings.extend(further);
    }

    fn fine_print(&self) -> FinePrint<'_> {
        let Self { checked, scope, legal_runs_can_end, warnings, .. } = self;
        FinePrint {
            checked,
            scope: scope.as_deref(),
            legal_runs_can_end: *legal_runs_can_end,
            warnings,
        }
    }
}

impl Verification {
    /// Whether the certificate shows what it claims.
    pub fn is_valid(&self) -> bool {
        self.record.valid
    }

    /// What was confirmed, as a sentence. It names a built-in algorithm only if the rules in the
    /// certificate are that algorithm's.
    pub fn claim(&self) -> Option<&str> {
        self.record.claim.as_deref()
    }

    /// The properties that were confirmed, where something is shown to stabilize.
    pub fn checked(&self) -> Vec<Property> {
        self.record.fine_print().properties()
    }

    /// Which starts the claim covers, where that is not all of them.
    pub fn scope(&self) -> Option<&str> {
        self.record.scope.as_deref()
    }

    /// Whether some legal state has no move, where the evidence looks at the states.
    pub fn legal_runs_can_end(&self) -> Option<bool> {
        self.record.legal_runs_can_end
    }

    /// Signs that the claim means less than it seems to. The checker finds them from the rules.
    pub fn warnings(&self) -> Vec<Warning> {
        WarningRecord::shown(&self.record.warnings)
    }

    /// What is wrong with an invalid certificate, and where.
    pub fn cause(&self) -> Option<&str> {
        self.record.cause.as_deref()
    }

    /// The step at fault, counted from 0, where the fault is in a trace.
    pub fn step(&self) -> Option<usize> {
        self.record.step
    }

    /// For a directory with an index, all of whose certificates hold: whether each cell has one.
    pub fn is_complete(&self) -> Option<bool> {
        self.record.complete
    }

    fn page(&self, format: Format) -> Page {
        self.record.fine_print().add_to(self.answer(format))
    }

    fn answer(&self, format: Format) -> Page {
        let word = if self.is_valid() { "valid" } else { "invalid" };
        let detail = self.claim().or(self.cause()).unwrap_or_default();
        if !matches!(format, Format::Csv | Format::Latex) {
            return Page::default().lines(format!("{word}: {detail}").lines().map(str::to_owned));
        }
        let row = [("certificate", word), ("detail", detail)];
        Page::default()
            .grid(Grid::of_row(row.map(|(name, text)| (name.into(), text.into())).into()))
    }

    /// The result that wrote this document. It is taken on trust, and not checked again.
    pub fn from_json(document: &str) -> Result<Self, Error> {
        let record: VerificationRecord = json::read(document)?;
        if record.claim.is_some() != record.valid || record.cause.is_some() == record.valid {
            return Err(json::malformed("the claim does not fit the answer"));
        }
        Ok(Self { record })
    }
}

written!(Verification, |verification: &Verification| &verification.record, Verification::page);
