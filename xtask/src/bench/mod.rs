//! Measures whole runs beside an earlier commit, SPIN, NuSMV and Storm, and writes docs/performance.md.

mod auto;
mod chance;
mod channels;
mod claims;
mod commands;
mod corpus;
mod evidence;
mod instances;
mod long_runs;
mod models;
mod other_models;
mod page;
mod peers;
mod reach;
mod synthesis;
mod threads;
mod tools;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use self::page::Page;
use self::tools::{BASELINE, INSTALL_NUSMV, INSTALL_SPIN, INSTALL_STORM, Tools, field};
use crate::shell::{command, read, root};

/// A section of the benchmark.
#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Corpus,
    Further,
    Unseen,
    Sizes,
    Threads,
    LowerBound,
    Textbook,
    Nusmv,
    Certificates,
    Commands,
    Peers,
    Chance,
    Graphs,
    Faults,
    Claims,
    Models,
    Proofs,
    Synthesis,
    LeastK,
    Auto,
    Others,
}

#[derive(clap::Args)]
pub struct Options {
    /// Run only these sections, and print them instead.
    parts: Vec<Part>,

    /// Stop every run after this many seconds, to try a section out.
    #[arg(long, requires = "parts")]
    cap: Option<u32>,
}

impl Part {
    fn name(self) -> String {
        self.to_possible_value().map_or(String::new(), |value| value.get_name().to_owned())
    }

    fn run(self, tools: &mut Tools, page: &mut Page) -> Result<()> {
        let run = match self {
            Self::Corpus => corpus::twelve,
            Self::Further => corpus::further,
            Self::Unseen => corpus::unseen,
            Self::Sizes => corpus::sizes,
            Self::Threads => threads::run,
            Self::LowerBound => long_runs::run,
            Self::Textbook => corpus::textbook,
            Self::Nusmv => corpus::beside_nusmv,
            Self::Certificates => evidence::certificates,
            Self::Commands => commands::run,
            Self::Peers => peers::run,
            Self::Chance => chance::beside_storm,
            Self::Graphs => reach::graphs,
            Self::Faults => chance::faults,
            Self::Claims => claims::run,
            Self::Models => other_models::run,
            Self::Proofs => evidence::proofs,
            Self::Synthesis => synthesis::run,
            Self::LeastK => reach::least_k,
            Self::Auto => auto::run,
            Self::Others => reach::others,
        };
        run(tools, page)
    }
}

/// Runs some sections and prints them. With none named it runs all, and writes the page after each. A
/// section that fails is left out, and makes the task fail at its end.
pub fn run(Options { parts, cap }: Options) -> Result<()> {
    let (mut tools, mut page, method) = (Tools::new(cap)?, Page::default(), method()?);
    let chosen = if parts.is_empty() { Part::value_variants() } else { &parts };
    let (mut missing, mut text) =
        (Vec::from_iter(chosen.iter().map(|part| part.name())), String::new());
    for part in chosen {
        let started = Instant::now();
        match part.run(&mut tools, &mut page) {
            Ok(()) => missing.retain(|name| *name != part.name()),
            Err(error) => eprintln!("error: {error:#}"),
        }
        eprintln!("== {} took {:.0} s", part.name(), started.elapsed().as_secs_f64());
        let lacks = (!missing.is_empty())
            .then(|| format!(" This run lacks the sections {}.", missing.join(", ")));
        text = format!(
            "# Performance\n\nOne run of `cargo xtask bench` measures all that is on this page, and writes it. \
             [Method](#method) says on which computer, and how.{}\n{}\n## Method\n\n{method}",
            lacks.unwrap_or_default(),
            page.text(),
        );
        if parts.is_empty() {
            std::fs::write(root().join("docs/performance.md"), &text)?;
        }
    }
    print!("{text}");
    ensure!(missing.is_empty(), "these sections failed: {}", missing.join(", "));
    Ok(())
}

fn method() -> Result<String> {
    let kilobytes =
        field("/proc/meminfo", "MemTotal").trim_end_matches(" kB").parse().unwrap_or(0u64);
    let vectors =
        ["avx512f", "avx2"].into_iter().find(|flag| field("/proc/cpuinfo", "flags").contains(flag));
    Ok(format!(
        "- {}, {} cores, {} GiB, {}; {}.\n\
         - Wall time and peak resident memory of the whole process: the median of seven runs below a fifth of\n  \
           a second, of three below a second, and otherwise one run. Where a section names no threads, selfstab\n  \
           may use every core. The peers use one. The run fails if two answers differ.\n\
         - Memory is left out where it is no more than the benchmark's own, which a process inherits.\n\
         - Every run has a limit, so that the whole takes about twenty minutes. One that reaches it is shown as\n  \
           \"stopped at\". A ratio with such a run is only a bound, and is shown with > or <.\n\
         - Commit {BASELINE} is built from git, unless `SELFSTAB_BASELINE` names its command. It has no\n  \
           `--numbering`, and takes each graph as it is given.\n\
         - To install SPIN: {INSTALL_SPIN}.\n\
         - To install NuSMV: {INSTALL_NUSMV}.\n\
         - To install Storm: {INSTALL_STORM}.\n\
         - `cargo xtask bench SECTION` prints one section, and `SELFSTAB_COMMAND` names another build to measure.\n\
         - `cargo bench --package selfstab-benches --bench kernels` times the kernels alone, with criterion.\n",
        field("/proc/cpuinfo", "model name"),
        std::thread::available_parallelism()?,
        kilobytes >> 20,
        vectors.unwrap_or("no AVX2").to_uppercase(),
        read(command("rustc").arg("--version"))?.split(" (").next().unwrap_or_default(),
    ))
}
