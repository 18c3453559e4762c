//! The `selfstab` command: a thin front over the library.
//!
//! Results go to standard output, and everything else to standard error. Nothing exits but `main`.

mod arguments;
mod commands;
mod console;
mod output_file;
mod status;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;

use crate::commands::Command;
use crate::console::Console;
use crate::status::{Failure, Status};

const EXAMPLES: &str = "\
Examples:
  selfstab check alg3 -n 5 -l 2 -k 12      a verdict, with evidence
  selfstab prove dijkstra-3                a verdict for every n
  selfstab min-k alg3 -n 7 -l 2            the least k, beside the 1993 report's bounds
  selfstab table alg3 -n 3..10 -l 2,3      the same for many sizes
  selfstab list alg3 > mine.stab           a file to start your own algorithm from

The 1993 report is \"Self-Stabilizing l-Exclusion Algorithms\", by Flatebo, Datta and Schoone. Its
algorithms are built in as alg1, alg1-prime, alg2 and alg3.

Exit status: 0 stabilizes, valid or done; 1 fails or invalid; 2 bad input; 3 undecided at a limit;
130 and 143 on SIGINT and SIGTERM, after printing what is finished.";

/// An exhaustive verifier for self-stabilizing algorithms
#[derive(Parser)]
#[command(name = "selfstab", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    if let Some((name, value)) = selfstab::environment_for_ulimit() {
        // SAFETY: there is no other thread yet, so none can be reading the environment.
        #[expect(unsafe_code)]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    execute(|console| match Cli::try_parse() {
        Ok(cli) => cli.command.run(console),
        Err(error) => answer_without_running(&error, console),
    })
}

/// Runs a command to its exit status. A panic, which has printed its own message, is a defect.
fn execute(command: impl FnOnce(&Console) -> Result<Status, Failure>) -> ExitCode {
    let console = Console::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| command(&console))).unwrap_or_else(|_| {
        let report = "error: a bug in selfstab, please report it with the message above".into();
        Err(Failure { report, status: Status::Defect })
    });
    console.finish(outcome)
}

/// Shows the help or the version, or says in one line what is wrong with the arguments.
fn answer_without_running(error: &clap::Error, console: &Console) -> Result<Status, Failure> {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            console.print(&text);
            Ok(Status::Done)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            Err(Failure { report: text, status: Status::BadInput })
        }
        _ => Err(Failure::input(in_one_line(&text))),
    }
}

/// The cause in one of clap's reports, with the similar name that it suggests.
fn in_one_line(report: &str) -> String {
    let mut paragraphs = report.trim_start_matches("error: ").split("\n\n");
    let cause =
        paragraphs.next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let mut tips =
        paragraphs.flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("tip: "));
    match tips.find(|tip| tip.contains("similar")) {
        Some(tip) => format!("{cause}; {tip}"),
        None if cause.starts_with("unexpected argument '-") && report.contains("<ALGORITHM>") => {
            format!("{cause}; see --help, or give a parameter as --set NAME=VALUE")
        }
        None => cause,
    }
}

#[test]
fn a_defect_exits_with_70() {
    use selfstab_base::{Error, Fail};

    assert_eq!(execute(|_| Err(Error::defect("a trace failed its replay").into())), 70.into());
    assert_eq!(execute(|_| panic!("an invariant is broken")), 70.into());
}
