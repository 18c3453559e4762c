//! Runs other programs from the root of the workspace.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The root of the workspace.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Where cargo puts what it builds.
pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// `program`, to be started in the root.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

/// Cargo with these arguments, which are split at spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.args(arguments.split(' '));
    command
}

/// Runs `command`, which has to succeed.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

/// The standard output of `command`, which has to succeed.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} ended with {}: {errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds the optimized `selfstab` command, and tells where it is.
pub fn release_binary() -> Result<PathBuf> {
    run(&mut cargo("build --release --package selfstab-cli"))?;
    Ok(binary("release"))
}

/// The same for the command that the tests run, which they have as a rule built already.
pub fn debug_binary() -> Result<PathBuf> {
    run(&mut cargo("test --quiet --workspace --locked --test cli --no-run"))?;
    Ok(binary("debug"))
}

fn binary(profile: &str) -> PathBuf {
    target().join(profile).join(format!("selfstab{}", std::env::consts::EXE_SUFFIX))
}
