//! The tests that need other people's tools. `cargo test` ignores them, so that none can pass unrun.

use anyhow::Result;

use crate::shell::{cargo, command, read, run};

/// Runs those whose tool is installed, and names the rest.
pub fn test() -> Result<()> {
    let mut tests = cargo("test --workspace --locked --test suite --test cli -- --ignored");
    let mut has_any = false;
    for (module, tool, is_installed) in [
        ("spin::", "SPIN and a C compiler", runs("spin", "-V") && runs("cc", "--version")),
        ("storm::", "stormpy", imports("STORM_PYTHON", "stormpy")),
        ("nusmv::", "NuSMV", has_nusmv()),
        (
            "latex::",
            "pdflatex with TikZ",
            runs("pdflatex", "-version") && runs("kpsewhich", "tikz.sty"),
        ),
    ] {
        if is_installed {
            tests.arg(module);
            has_any = true;
        } else {
            eprintln!("skipped: the tests in `{module}` need {tool}");
        }
    }
    if has_any { run(&mut tests) } else { Ok(()) }
}

fn runs(program: &str, argument: &str) -> bool {
    read(command(program).arg(argument)).is_ok()
}

/// Whether the Python that `variable` names, or else `python3`, has `module`.
fn imports(variable: &str, module: &str) -> bool {
    let python = std::env::var_os(variable).unwrap_or("python3".into());
    read(command(python).args(["-c", &format!("import {module}")])).is_ok()
}

fn has_nusmv() -> bool {
    match std::env::var_os("NUSMV_PYTHON") {
        Some(_) => imports("NUSMV_PYTHON", "pynusmv"),
        None => command("NuSMV").arg("-help").output().is_ok(),
    }
}
