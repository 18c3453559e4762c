//! Each command through each interface, on a small input and a large one.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::instances::SECONDS;
use super::page::{Page, rounded};
use super::tools::Tools;
use crate::shell::{command, read, root};

/// Each command with its algorithm, and its n and k if it takes those.
const INPUTS: [(&str, [&str; 2]); 7] = [
    ("check", ["dijkstra-k 4 4", "dijkstra-k 24 24"]),
    ("time", ["dijkstra-k 4 4", "dijkstra-k 8 8"]),
    ("min-k", ["dijkstra-k 4 1..5", "dijkstra-k 14 1..15"]),
    ("table", ["dijkstra-k 3..4 1..n", "dijkstra-k 3..12 1..n"]),
    ("prove", ["dijkstra-4", "dijkstra-3"]),
    ("verify", ["dijkstra-k 4 4", "dijkstra-k 12 12"]),
    ("simulate", ["dijkstra-k 4 4", "dijkstra-k 500 500"]),
];

/// `input` as the command line takes it.
fn with_flags(input: &str) -> String {
    let words = ["", " -n ", " -k "].into_iter().zip(input.split(' '));
    words.flat_map(|(flag, word)| [flag, word]).collect()
}

/// Puts the Python package together, and tells from where it can be imported.
fn lay_out_package(tools: &Tools) -> Result<PathBuf> {
    let modules = PathBuf::from(tools.scratch("modules"));
    let package = modules.join("selfstab");
    fs::create_dir_all(&package)?;
    for entry in fs::read_dir(root().join("crates/selfstab-python/python/selfstab"))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "py") {
            fs::copy(entry.path(), package.join(entry.file_name()))?;
        }
    }
    fs::copy(
        tools.built(&format!("{DLL_PREFIX}selfstab_native{DLL_SUFFIX}")),
        package.join("_native.so"),
    )?;
    Ok(modules)
}

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let modules = lay_out_package(tools)?;
    let mut rows = Vec::new();
    for (name, input) in
        INPUTS.into_iter().flat_map(|(name, inputs)| inputs.map(|input| (name, input)))
    {
        let (shown, mut subject) = (with_flags(input), input.to_owned());
        if name == "verify" {
            subject = tools.scratch(&format!("{}.json", input.replace(' ', "-")));
            tools.once(&format!("check {shown} --certificate {subject}"), "/verdict", SECONDS)?;
        }
        let whole =
            tools.selfstab(&format!("{name} {}", with_flags(&subject)), "/format", SECONDS)?;
        let mut row = vec![format!("`{name}`"), format!("`{shown}`"), rounded(1e3 * whole.seconds)];
        let mut python = command(std::env::var_os("PYTHON").unwrap_or("python3".into()));
        python.arg("benches/commands.py").env("PYTHONPATH", &modules);
        for mut driver in [python, command(tools.built("commands"))] {
            let seconds: f64 = read(driver.arg(name).args(subject.split(' ')))?.trim().parse()?;
            row.push(rounded(1e3 * seconds));
        }
        rows.push(row);
    }
    page.section(
        "Each command, through each interface",
        "In milliseconds. The command line is a whole process that writes JSON. Python and Rust make the call in a process \
         that is running. `verify` gets the certificate of `check`.",
    );
    page.table("command | input | command line | Python | Rust", &rows);
    Ok(())
}
