//! Certificates beside verdicts, and proofs for every n.

use anyhow::Result;

use super::instances::{SECONDS, TWELVE, arguments, question};
use super::page::Page;
use super::tools::{Timed, Tools};

/// The seconds in which what is decided in one ought to be certified.
const TARGET: u32 = 60;

/// Runs `question` with a certificate, and then `verify`. Gives both, and the size of the file.
fn certified(tools: &mut Tools, question: &str, seconds: u32) -> Result<[String; 3]> {
    let path = tools.scratch(&format!("{}.json", question.replace(['/', ' '], "")));
    let written = tools.selfstab(
        &format!("{question} --memory 4G --certificate {path}"),
        "/verdict",
        seconds,
    )?;
    if written.answer.is_none() {
        return Ok([written.to_string(), "–".into(), "–".into()]);
    }
    let checked = tools.selfstab(&format!("verify {path} --memory 4G"), "/valid", seconds)?;
    anyhow::ensure!(
        checked.answer.as_deref() != Some("false"),
        "the certificate of `{question}` is invalid"
    );
    Ok([
        written.to_string(),
        checked.to_string(),
        format!("{} kB", std::fs::metadata(path)?.len().div_ceil(1000)),
    ])
}

pub fn certificates(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for instance in ["dijkstra-3 -n 30", "dijkstra-k -n 14 -k 14", "six-state -n 14"] {
        rows.push(
            [format!("`{instance}`")]
                .into_iter()
                .chain(certified(tools, &format!("check {}", arguments(instance)), SECONDS)?)
                .collect(),
        );
    }
    page.section("Certificates", "Writing includes the verdict, and one run of the checker.");
    page.table("instance | written | checked | file", &rows);

    let mut rows = Vec::new();
    for (index, &asked) in TWELVE.iter().enumerate() {
        let is_quick = |timed: &Timed| timed.finished().is_some_and(|seconds| seconds <= 1.0);
        let instance =
            if is_quick(&asked.run(tools, 1, SECONDS)?) { asked } else { asked.verdict() };
        let decided = instance.run(tools, 1, SECONDS)?;
        if is_quick(&decided) {
            let ((command, field), path) =
                (question(instance.0, instance.1), tools.scratch(&format!("{index}.json")));
            let certified = tools.once(
                &format!("{command} --memory 4G --certificate {path}"),
                &field,
                TARGET,
            )?;
            let size = std::fs::metadata(path)
                .map_or("–".into(), |file| format!("{} kB", file.len().div_ceil(1000)));
            rows.push(vec![instance.name(), decided.time(), certified.to_string(), size]);
        }
    }
    page.paragraph(&format!(
        "These are the questions of the twelve that are answered in a second, or else their verdicts if those are. Each \
         gets {TARGET} s and 4 GB."
    ));
    page.table("instance | answered | certified | file", &rows);
    Ok(())
}

pub fn proofs(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for name in [
        "dijkstra-3",
        "dijkstra-4",
        "ghosh",
        "colouring",
        "matching",
        "match-three",
        "three-state-csz",
        "six-state",
        "five-state",
        "dijkstra-3 --demon distributed",
    ] {
        let question = format!("prove {}", arguments(name));
        rows.push(
            [format!("`{name}`")]
                .into_iter()
                .chain(certified(tools, &question, SECONDS)?)
                .collect(),
        );
    }
    page.section(
        "Proofs for every n",
        "`selfstab prove --certificate`, and then `selfstab verify`.",
    );
    page.table("algorithm | proved | checked | file", &rows);
    Ok(())
}
