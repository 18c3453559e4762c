//! How close `time --lower-bound` comes to the worst times.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::instances::SECONDS;
use super::page::Page;
use super::tools::Tools;

/// Instances of the catalogue whose worst times a complete search finds at once.
const SMALL: &[&str] = &[
    "alg2 -n 5 -l 2 -k 7",
    "alg3 -n 5 -l 2 -k 15 --demon distributed",
    "async-unison --graph cycle -n 4",
    "bfs-tree --graph cycle -n 5 --demon distributed",
    "dijkstra-3 -n 7",
    "dijkstra-4 -n 7 --demon distributed",
    "dijkstra-k -n 6 -k 6",
    "ghosh -n 7 --demon distributed",
    "grundy --graph grid:2x3",
    "hsu-huang --graph complete -n 5",
    "least-id --graph cycle -n 4 --demon distributed",
    "matching -n 7",
    "mis --graph petersen",
    "turau --graph cycle -n 6 --numbering given --demon distributed",
];

const SMALL_SECONDS: u32 = 1;
const LARGE_SECONDS: u32 = 10;

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for n in [30_u64, 100] {
        let instance = format!("dijkstra-k -n {n} -k {n} --demon distributed");
        let question = format!("time {instance} --measure steps --lower-bound --threads 1");
        let found = tools.once(&question, "/at_least/steps", LARGE_SECONDS)?;
        let found: u64 = found.answer.context("the search found no run")?.parse()?;
        let worst = 3 * n * (n - 1) / 2 - n - 1;
        rows.push(vec![
            format!("`{instance}`"),
            found.to_string(),
            worst.to_string(),
            format!("{}%", 100 * found / worst),
        ]);
    }
    let (mut exact, mut missed) = (0, Vec::new());
    for instance in SMALL {
        let question = format!("time {instance}");
        let mut document = |question: &str, pointer, seconds| {
            let text = tools.once(question, pointer, seconds)?.answer.unwrap_or("null".into());
            anyhow::Ok(serde_json::from_str::<Value>(&text)?)
        };
        let worst = document(&question, "", SECONDS)?;
        let found = document(&format!("{question} --lower-bound --threads 1"), "", SMALL_SECONDS)?;
        for unit in ["steps", "moves", "rounds"] {
            let (worst, found) =
                (worst[unit].as_u64(), found["at_least"][unit].as_u64().unwrap_or(0));
            let Some(worst) = worst else { continue };
            ensure!(found <= worst, "`{question}` has a lower bound above its worst {unit}");
            exact += usize::from(found == worst);
            missed.extend(
                (found < worst).then(|| format!("{found} of {worst} {unit} for `{instance}`")),
            );
        }
    }
    page.section(
        "Lower bounds",
        &format!(
            "`selfstab time --lower-bound --measure steps`, in {LARGE_SECONDS} s on one thread. The worst steps of Dijkstra's ring are \
             3n(n − 1)/2 − n − 1 (Altisen, Corbineau and Devismes, 2023)."
        ),
    );
    page.table("instance | found | worst | share", &rows);
    let misses = (!missed.is_empty()).then(|| format!(" It finds {}.", missed.join("; ")));
    page.paragraph(&format!(
        "On {} small instances of the catalogue, {SMALL_SECONDS} s on one thread reaches {exact} of their {} worst steps, moves and rounds.{}",
        SMALL.len(),
        exact + missed.len(),
        misses.unwrap_or_default()
    ));
    Ok(())
}
