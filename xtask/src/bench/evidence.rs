//! Certificates beside verdicts, and proofs for every n.

use anyhow::Result;

use super::corpus::arguments;
use super::page::Page;
use super::tools::{Timed, Tools};

/// How long a verdict may take in the search for the largest n, with its certificate or without.
const SECONDS: u32 = 3;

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
                .chain(certified(tools, &format!("check {}", arguments(instance)), 60)?)
                .collect(),
        );
    }
    page.section("Certificates", "Writing includes the verdict, and one run of the checker.");
    page.table("instance | written | checked | file", &rows);

    let (mut rows, path) = (Vec::new(), tools.scratch("largest.json"));
    let sizes = [3, 4, 5, 6, 7, 9, 11, 13, 15, 19, 25, 33, 45, 65, 91, 129, 181, 257, 363, 511];
    for family in [
        "six-state",
        "five-state",
        "three-state-csz",
        "match-three",
        "pif-chain",
        "orient-odd --stabilization pseudo",
        "bfs-chain --demon distributed",
        "least-id --demon distributed",
        "sync-unison --set m=2*n --demon synchronous",
        "one-at-a-time -l 3 -k n*n",
        "wide-views",
        "dijkstra-k -k n",
        "matching",
    ] {
        let mut row = vec![format!("`{family}`")];
        let mut most = sizes.len();
        for flags in [String::new(), format!(" --certificate {path}")] {
            // Cost rises with n, so the last size that finishes is found by halving.
            let (mut least, mut verdict) = (0, None);
            while least < most {
                let middle = (least + most) / 2;
                match tools.once(
                    &format!("check {} -n {} --memory 4G{flags}", arguments(family), sizes[middle]),
                    SECONDS,
                )? {
                    Timed { answer: Some(found), seconds, .. } if seconds <= SECONDS.into() => {
                        (least, verdict) = (middle + 1, Some(found))
                    }
                    _ => most = middle,
                }
            }
            row.push(verdict.map_or("–".into(), |it| format!("{} ({it})", sizes[least - 1])));
        }
        rows.push(row);
    }
    page.paragraph(&format!(
        "The largest n that one run finishes in {SECONDS} s and 4 GB, among {sizes:?}:"
    ));
    page.table("algorithm | decided | certified", &rows);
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
            [format!("`{name}`")].into_iter().chain(certified(tools, &question, 600)?).collect(),
        );
    }
    page.section(
        "Proofs for every n",
        "`selfstab prove --certificate`, and then `selfstab verify`.",
    );
    page.table("algorithm | proved | checked | file", &rows);
    Ok(())
}
