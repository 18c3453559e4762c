//! The commands. Each reads its flags, calls the library, and prints.

mod claims;
mod questions;
mod simulate;
mod sources;
mod synthesize;
mod table;
mod tokens;

use crate::console::Console;
use crate::status::{Failure, Status};

/// What to do.
#[derive(clap::Subcommand)]
pub enum Command {
    Check(questions::Check),
    Prove(questions::Prove),
    MinK(questions::MinK),
    Table(Box<table::Args>),
    Time(questions::Time),
    Synthesize(synthesize::Args),
    Simulate(simulate::Args),
    Witness(questions::Witness),
    Verify(claims::Verify),
    List(sources::List),
    Export(sources::Export),
    Paper(claims::Paper),
    Tokens(tokens::Args),
}

impl Command {
    /// Does it.
    pub fn run(self, console: &Console) -> Result<Status, Failure> {
        match self {
            Self::Check(args) => questions::check(&args, console),
            Self::Prove(args) => questions::prove(&args, console),
            Self::MinK(args) => questions::min_k(&args, console),
            Self::Table(args) => table::run(*args, console),
            Self::Time(args) => questions::time(&args, console),
            Self::Synthesize(args) => synthesize::run(&args, console),
            Self::Simulate(args) => simulate::run(args, console),
            Self::Witness(args) => questions::witness(&args, console),
            Self::Verify(args) => claims::verify(args, console),
            Self::List(args) => sources::list(args, console),
            Self::Export(args) => sources::export(args, console),
            Self::Paper(args) => claims::paper(args, console),
            Self::Tokens(args) => tokens::run(args, console),
        }
    }
}
