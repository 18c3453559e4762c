//! `selfstab synthesize`: rules for the unknowns of a file, or the proof that there are none.

use std::path::PathBuf;

use selfstab::SynthesisVerdict;

use crate::arguments::{Search, Subject, hiding};
use crate::console::Console;
use crate::output_file::{Certificate, Force, Outputs};
use crate::status::{Failure, Status};

const HELP: &str = "\
The file is a ring or a chain with rules such as `unknown reads x[i-1] writes x[i]`. The same rules
have to serve all the values of -n. Of several values of -k it finds the least that has rules. The
certificate shows all that is impossible.

Examples:
  selfstab synthesize token-ring.stab -n 2..8 -k 4 --certificate none.json
  selfstab synthesize token-ring.stab -n 2..8 -k 2..6 --prove --output found.stab

Exit status: 0 found, 1 impossible, 2 bad input, 3 undecided.";

/// Find rules for the `unknown` lines of a file, or prove that there are none
#[derive(clap::Args)]
#[command(after_help = HELP, mut_args = hiding(&["graph", "root", "numbering", "atomicity", "byzantine", "no_symmetry"]))]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    /// Go on until `selfstab prove` accepts the rules for every n
    #[arg(long)]
    prove: bool,

    /// The seed of the search; one seed gives one protocol
    #[arg(long, default_value_t, allow_negative_numbers = true, help_heading = "Search")]
    seed: u64,

    #[command(flatten)]
    search: Search,

    /// Also write the rules that are found, as a .stab file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    #[command(flatten)]
    certificate: Certificate,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args, console: &Console) -> Result<Status, Failure> {
    let Args { subject, prove, seed, search, output, certificate, force } = args;
    let ((algorithm, params), limits) = (subject.load()?, || search.common.limits(console));
    let outputs =
        Outputs::new(subject, force).certificate(certificate)?.protocol(output.as_deref())?;
    let options = search.options().prove(*prove).seed(*seed).limits(limits());
    let result = selfstab::synthesize(&algorithm, &params, &options)?;
    console.print_result(&result.render(search.common.format()), result.limit());
    outputs.write_protocol(result.protocol(), console)?;
    if result.rules_out().is_some() {
        outputs.certify(|| result.certificate(&limits()))?;
    } else if outputs.has_certificate() {
        console.note("no certificate was written: nothing was found impossible");
    }
    Ok(match result.verdict() {
        SynthesisVerdict::Found => Status::Done,
        SynthesisVerdict::Impossible => Status::Fails,
        SynthesisVerdict::Undecided => Status::Undecided,
    })
}
