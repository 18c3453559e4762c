//! Development tasks: `cargo xtask --help` lists them.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod circles;
mod markdown;
mod others;
mod product;
mod proofs;
mod python;
mod results;
mod shell;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::shell::{cargo, run};

/// Development tasks for selfstab.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build and test everything: Rust, the command line and the Python package.
    Test,
    /// Run rustfmt, clippy, rustdoc, ruff and mypy, with warnings denied, and look for circular imports.
    Lint,
    /// Have Coq check docs/proofs, and fail on any assumption or stale generated file.
    Proofs(proofs::Options),
    /// Write docs/case-studies/results.md from the product's output.
    Results,
    /// Measure whole runs beside an earlier commit and other tools, and write docs/performance.md.
    Bench(bench::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(options),
        Task::Proofs(options) => proofs::check(options),
        Task::Results => results::run(),
        Task::Test => {
            run(&mut cargo("test --workspace --locked"))?;
            others::test()?;
            python::test()
        }
        Task::Lint => {
            let circles = Vec::from_iter(circles::find(&shell::root().join("crates"))?);
            ensure!(
                circles.is_empty(),
                "files import each other in circles:\n{}",
                circles.join("\n")
            );
            run(&mut cargo("fmt --all --check"))?;
            run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))?;
            run(cargo("doc --no-deps --package selfstab").env("RUSTDOCFLAGS", "-D warnings"))?;
            python::lint()
        }
    }
}
