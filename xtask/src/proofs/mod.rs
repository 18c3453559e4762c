//! Has Coq check docs/proofs, and holds its generated files to the product's output.
//!
//! The task fails if a generated file is stale, if a proof does not build, or if any theorem rests
//! on an assumption. Coq trusts nothing in a generated file: each is evidence that it checks.

mod ceilings;
mod syntax;
mod times;
mod trees;
pub mod values;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::product::Product;
use crate::shell::{command, debug_binary, read, release_binary, root, run};

const INSTALL: &str = "this task needs Coq 8.16 and make. On Debian or Ubuntu: apt-get install coq make. \
                       Elsewhere: opam install coq.8.16.1";

/// What Coq prints of a term that rests on no axiom, no admitted proof and no disabled check.
const CLOSED: &str = "Closed under the global context";

/// The flags of `cargo xtask proofs`.
#[derive(clap::Args)]
pub struct Options {
    /// Also check the exact values and long rings in docs/proofs/long, which takes much longer.
    #[arg(long)]
    long: bool,
    /// Write the generated files afresh, instead of failing if they are stale.
    #[arg(long)]
    write: bool,
}

/// A generated file: its path under docs/proofs, and its text.
type Generated = (String, String);

/// Runs the task.
pub fn check(Options { long, write }: Options) -> Result<()> {
    for program in ["coqc", "make"] {
        read(command(program).arg("--version")).context(INSTALL)?;
    }
    let product = Product(if long { release_binary() } else { debug_binary() }?);
    let mut files = std::thread::scope(|scope| {
        let values = scope.spawn(|| values::short_file(&product));
        let others = [trees::file(), times::file(&product)?, ceilings::short_file(&product)?];
        let values = values.join().expect("writing the values does not panic")?;
        anyhow::Ok(Vec::from_iter(others.into_iter().chain([values])))
    })?;
    let listed = files.len();
    if long {
        files.extend(values::long_files(&product)?);
        files.push(ceilings::long_file(&product)?);
    }
    for (path, text) in &files {
        let file = folder().join(path);
        if !fs::read_to_string(&file).is_ok_and(|stored| stored.lines().eq(text.lines())) {
            let flags = if long { "--long --write" } else { "--write" };
            ensure!(write, "docs/proofs/{path} is stale: `cargo xtask proofs {flags}` writes it");
            fs::create_dir_all(file.parent().context("a generated file is in a folder")?)?;
            fs::write(file, text)?;
        }
    }
    let unlisted = files[listed..].iter().map(|(path, _)| path);
    run(tool("coq_makefile").args(["-f", "_CoqProject", "-o", "Makefile"]).args(unlisted))?;
    run(tool("make").arg(format!("-j{}", std::thread::available_parallelism()?)))?;
    files.push(("Main.v".to_owned(), fs::read_to_string(folder().join("Main.v"))?));
    println!("Coq has checked {} theorems, with no assumptions.", audit(&files)?);
    Ok(())
}

fn folder() -> PathBuf {
    root().join("docs/proofs")
}

fn tool(program: &str) -> Command {
    let mut tool = command(program);
    tool.current_dir(folder());
    tool
}

/// Asks Coq what the theorems of these files assume, and gives their number if that is nothing.
/// The files print the same, but only when `make` has to build them.
fn audit(files: &[Generated]) -> Result<usize> {
    let (mut script, mut theorems) = (String::new(), Vec::new());
    for (path, text) in files {
        let module = format!("SelfStab.{}", path.trim_end_matches(".v").replace('/', "."));
        script += &format!("Require {module}.\n");
        theorems.extend(syntax::theorems(text).map(|name| format!("@{module}.{name}")));
    }
    script += &format!("Definition all := ({}).\nPrint Assumptions all.\n", theorems.join(", "));
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("Audit.v");
    fs::write(&file, script)?;
    let answer = read(tool("coqc").args(["-R", ".", "SelfStab"]).arg(file))?;
    ensure!(answer.trim() == CLOSED, "a theorem rests on assumptions:\n{answer}");
    Ok(theorems.len())
}
