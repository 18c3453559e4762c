//! `selfstab verify` and `paper`, which test what somebody else has claimed.

use std::path::PathBuf;

use selfstab::Claim;

use crate::arguments::Common;
use crate::console::Console;
use crate::status::{Failure, Status};

const VERIFY_HELP: &str = "\
It checks the evidence against the rules in the file, with none of the engines' code, and prints
the claim that it confirmed. A failing result in JSON is a certificate as it stands.

Examples:
  selfstab check alg3 -n 5 -l 2 -k 12 --format json > fails.json; selfstab verify fails.json
  selfstab min-k alg3 -n 7 -l 2 --certificate least.json; selfstab verify least.json

Exit status: 0 valid, 1 invalid, 2 not a certificate, 3 undecided at a limit.";

/// Check a certificate
#[derive(clap::Args)]
#[command(after_help = VERIFY_HELP)]
pub struct Verify {
    /// A file or a directory written by --certificate, or a failing result in JSON
    file: PathBuf,

    #[command(flatten)]
    common: Common,
}

pub fn verify(args: Verify, console: &Console) -> Result<Status, Failure> {
    let result = selfstab::verify_file(&args.file, &args.common.limits(console))?;
    console.print(&result.render(args.common.format()));
    Ok(Some(result.is_valid()).into())
}

const PAPER_HELP: &str = "\
The papers are \"Self-Stabilizing l-Exclusion Algorithms\" by Flatebo, Datta and Schoone, and
\"A Mutual Exclusion Problem Needing Exponentially Many Tokens\" by Ordman. Each claim is tested on
the range shown beside it. A few are known not to hold as written, and are expected to be refuted.
A claim's standing says whether it is also proved: in Coq for all sizes, or on paper.

Examples:
  selfstab paper
  selfstab paper --format csv > claims.csv

Exit status: 0 all as documented, 1 some claim is not, 2 bad input, 3 undecided at a limit.";

/// Test the lemmas, theorems and figures of two papers, each over a finite range
#[derive(clap::Args)]
#[command(after_help = PAPER_HELP)]
pub struct Paper {
    #[command(flatten)]
    common: Common,
}

pub fn paper(args: Paper, console: &Console) -> Result<Status, Failure> {
    let result = selfstab::paper(&args.common.limits(console))?;
    console.print(&result.render(args.common.format()));
    Ok(match result.limit() {
        _ if result.claims().iter().any(Claim::is_unexpected) => Status::Fails,
        Some(_) => Status::Undecided,
        None => Status::Done,
    })
}
