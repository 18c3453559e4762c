//! Measures whole runs beside SPIN, NuSMV and Storm, and writes docs/performance.md.

mod auto;
mod chance;
mod corpus;
mod evidence;
mod models;
mod page;
mod peers;
mod reach;
mod tools;

use anyhow::Result;
use clap::ValueEnum;

use self::page::Page;
use self::tools::{INSTALL_NUSMV, INSTALL_SPIN, INSTALL_STORM, Tools};
use crate::shell::{command, read, root};

/// A part of the benchmark.
#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    Peers,
    Dijkstra,
    Corpus,
    Auto,
    Threads,
    Bandwidth,
    LeastK,
    Graphs,
    Faults,
    Chance,
    Certificates,
    Proofs,
    Others,
}

/// Runs some parts and prints them; with none named, runs all and writes the page.
pub fn run(parts: &[Part]) -> Result<()> {
    let (mut tools, mut page) = (Tools::new()?, Page::default());
    for part in if parts.is_empty() { Part::value_variants() } else { parts } {
        let run = match part {
            Part::Peers => peers::report_algorithms,
            Part::Dijkstra => peers::dijkstra,
            Part::Corpus => corpus::run,
            Part::Auto => auto::run,
            Part::Threads => peers::threads,
            Part::Bandwidth => reach::bandwidth,
            Part::LeastK => reach::least_k,
            Part::Graphs => reach::graphs,
            Part::Faults => chance::faults,
            Part::Chance => chance::beside_storm,
            Part::Certificates => evidence::certificates,
            Part::Proofs => evidence::proofs,
            Part::Others => reach::others,
        };
        run(&mut tools, &mut page)?;
    }
    let text = format!(
        "# Performance\n\n`cargo xtask bench` measures all that is on this page, and writes it. \
         [Method](#method) says on which computer, and how.\n\
         {}\n## Method\n\n{}",
        page.finish(),
        method()?
    );
    if parts.is_empty() {
        std::fs::write(root().join("docs/performance.md"), &text)?;
    }
    print!("{text}");
    Ok(())
}

fn field(file: &str, name: &str) -> String {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let line = text.lines().find(|line| line.starts_with(name));
    line.and_then(|it| it.split_once(':')).map_or(String::new(), |it| it.1.trim().to_owned())
}

fn processor() -> String {
    field("/proc/cpuinfo", "model name")
}

fn method() -> Result<String> {
    let kilobytes =
        field("/proc/meminfo", "MemTotal").trim_end_matches(" kB").parse().unwrap_or(0u64);
    let vectors =
        ["avx512f", "avx2"].into_iter().find(|it| field("/proc/cpuinfo", "flags").contains(it));
    Ok(format!(
        "- {}, {} cores, {} GiB, {}; {}.\n\
         - Wall time and peak resident memory of the whole process: the median of eleven runs below half\n  \
           a second, of three below eight seconds, and otherwise one run. selfstab may use every core; the peers\n  \
           use one. The run fails if two verdicts differ.\n\
         - The peers get models with the symmetry removed by hand (`xtask/src/bench/models.rs`), and check only\n  \
           that every run gets legal. selfstab finds the symmetry itself and decides every violation. SPIN's\n  \
           times leave out generating and compiling its verifier. NuSMV builds no counterexample, and its times\n  \
           include starting Python.\n\
         - To install SPIN: {INSTALL_SPIN}.\n\
         - To install NuSMV: {INSTALL_NUSMV}.\n\
         - To install Storm: {INSTALL_STORM}.\n\
         - `cargo bench --package selfstab-benches --bench kernels` times the kernels alone, with criterion.\n",
        processor(),
        std::thread::available_parallelism()?,
        kilobytes >> 20,
        vectors.unwrap_or("no AVX2").to_uppercase(),
        read(command("rustc").arg("--version"))?.split(" (").next().unwrap_or_default(),
    ))
}
