//! The Python package's tasks, in a virtual environment that they make under `target/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{command, read, root, run, target};

const REQUIREMENTS: &str = "crates/selfstab-python/requirements-dev.txt";

/// Builds the package in the dev profile and runs its tests.
pub fn test() -> Result<()> {
    prepare()?;
    run(&mut tool("maturin develop --quiet --locked"))?;
    run(&mut tool("pytest --quiet"))
}

/// Runs ruff on all Python, and mypy on the package's source.
pub fn lint() -> Result<()> {
    prepare()?;
    ["ruff check", "ruff format --check", "mypy"].iter().try_for_each(|it| run(&mut tool(it)))
}

fn environment() -> PathBuf {
    target().join("python")
}

/// Makes the environment, unless it is there with today's requirements.
fn prepare() -> Result<()> {
    let wanted = fs::read_to_string(root().join(REQUIREMENTS))?;
    let stamp = environment().join("requirements.txt");
    let is_current = fs::read_to_string(&stamp).is_ok_and(|installed| installed == wanted);
    if is_current && read(&mut tool("pip --version")).is_ok() {
        return Ok(());
    }
    let system = if cfg!(windows) { "python" } else { "python3" };
    let system = std::env::var_os("PYTHON").unwrap_or_else(|| system.into());
    run(command(system).args(["-m", "venv", "--clear"]).arg(environment()))
        .context("this task needs Python 3.10 or later with venv; PYTHON can name it")?;
    run(tool("pip install --quiet --requirement").arg(REQUIREMENTS))?;
    Ok(fs::write(stamp, wanted)?)
}

/// A program of the environment with its arguments, which are split at spaces.
fn tool(line: &str) -> Command {
    let mut words = line.split(' ');
    let programs = environment().join(if cfg!(windows) { "Scripts" } else { "bin" });
    let mut tool = command(programs.join(words.next().unwrap_or_default()));
    tool.args(words).env("VIRTUAL_ENV", environment()).env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    // maturin refuses to choose between an active conda environment and this one.
    tool.env_remove("CONDA_PREFIX");
    tool
}
