//! The models beside Dijkstra's: stale reads, channels, Byzantine machines and unbounded variables.

use anyhow::Result;

use super::channels;
use super::page::Page;
use super::tools::Tools;

/// Each question, the JSON field of its answer, and the seconds that it may take.
const QUESTIONS: &[(&str, &str, u32)] = &[
    ("check dijkstra-k -n 12 -k 23 --atomicity read-write", "/verdict", 30),
    ("check dijkstra-k -n 8 -k 15 --demon distributed --atomicity read-write", "/verdict", 30),
    ("check flushing -n 6 -k 11", "/verdict", 60),
    ("check min-plus-one --graph connected -n 5 --byzantine 1 --fairness weak", "/verdict", 60),
    ("time benches/corpus/distances.stab --graph path -n 8 --measure steps", "/steps", 30),
    ("time alg1-prime -n 5 -l 3 --demon distributed --measure steps", "/steps", 30),
];

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for &(question, answer, seconds) in QUESTIONS {
        let timed = tools.selfstab(question, answer, seconds)?;
        let answer = timed.answer.clone().unwrap_or_default();
        rows.push(vec![format!("`{question}`"), answer, timed.to_string()]);
    }
    page.section(
        "Models",
        "Each of [these models](guide/models.md) is lowered to one ordinary protocol.",
    );
    page.table("question | answer | measured", &rows);
    channels::beside_spin(tools, page)
}
