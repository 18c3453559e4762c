//! One thread against two.

use anyhow::Result;

use super::corpus::{UNSEEN_SECONDS, limit_for};
use super::instances::{FURTHER, Instance, SECONDS, SIZES, TEXTBOOK, TWELVE, UNSEEN};
use super::page::{Page, agreed, faster};
use super::tools::Tools;

/// An instance of the other sections is here if one thread takes this many seconds.
const SLOW: f64 = 1.0;

/// These are here in any case.
const ENGINES: &[Instance] = &[
    Instance("hsu-huang --graph petersen --engine bfs", "moves"),
    Instance("dijkstra-3 -n 14 --engine bfs", ""),
    Instance("alg3 -n 7 -l 2 -k 27 --engine explicit", ""),
];

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let usual = TWELVE.iter().chain(TEXTBOOK).map(|&instance| (instance, SECONDS, SLOW));
    let unseen = FURTHER.iter().chain(UNSEEN).map(|&instance| (instance, UNSEEN_SECONDS, SLOW));
    let large = SIZES.iter().map(|&(instance, target)| (instance, limit_for(target), SLOW));
    let engines = ENGINES.iter().map(|&instance| (instance, SECONDS, 0.0));
    let mut rows = Vec::new();
    for (instance, seconds, least) in usual.chain(unseen).chain(large).chain(engines) {
        let one = instance.run(tools, 1, seconds)?;
        if one.finished().is_some_and(|seconds| seconds >= least) {
            let two = instance.run(tools, 2, seconds)?;
            agreed([Some(&one), Some(&two)], instance.0)?;
            let is_same = two
                .answer
                .as_ref()
                .map_or("–", |_| if one.output == two.output { "yes" } else { "no" });
            rows.push(vec![
                instance.name(),
                one.time(),
                two.time(),
                faster(&one, &two),
                is_same.into(),
            ]);
        }
    }
    page.section(
        "One thread against two",
        &format!(
            "Every instance of the corpus that one thread finishes in {SLOW} s or more, and some for the other engines. Graphs, \
             numberings, assignments of the constants and measures run side by side. One search on diagrams gains \
             [where its calls do not need one another](methods/engines.md#threads)."
        ),
    );
    page.table("instance | one | two | speed-up | same output", &rows);
    Ok(())
}
