//! How well `auto` chooses, on a seeded random set of instances. Tune it on other instances than these.

use anyhow::Result;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::instances::question;
use super::page::{Page, agreed, rounded};
use super::tools::Tools;

const SEED: u64 = 1993;
const COUNT: usize = 16;
const SECONDS: u32 = 2;

/// Algorithms, with about how many states a machine has. Where that is `None`, it is k.
const ALGORITHMS: [(&str, Option<f64>); 18] = [
    ("dijkstra-3", Some(3.0)),
    ("dijkstra-4", Some(4.0)),
    ("ghosh", Some(4.0)),
    ("matching", Some(3.0)),
    ("match-three", Some(3.0)),
    ("six-state", Some(6.0)),
    ("five-state", Some(5.0)),
    ("three-state-csz", Some(3.0)),
    ("pif-chain", Some(3.0)),
    ("turau --graph cycle --numbering given", Some(3.0)),
    ("mis --graph binary-tree", Some(2.0)),
    ("hsu-huang --graph binary-tree", Some(3.0)),
    ("grundy --graph binary-tree", Some(3.0)),
    ("bfs-tree --graph cycle", Some(5.0)),
    ("dijkstra-k", None),
    ("one-at-a-time -l 2", None),
    ("one-at-a-time -l 9", None),
    ("unison", None),
];

/// An instance of about the size at which the better engine is in doubt, and a measure or none.
fn draw(rng: &mut ChaCha8Rng) -> (String, &'static str) {
    let (algorithm, states) = ALGORITHMS[rng.random_range(0..ALGORITHMS.len())];
    let measure = ["", "", "steps", "moves", "rounds"][rng.random_range(0..5)];
    let demon =
        ["central", "central", "distributed", "distributed", "synchronous"][rng.random_range(0..5)];
    let bits: f64 = rng.random_range(if measure.is_empty() { 22.0..32.0 } else { 17.0..25.0 });
    let size = match states {
        Some(states) => format!("-n {}", (bits / states.log2()).round()),
        None => {
            let n = rng.random_range(5..10);
            format!("-n {n} -k {}", (bits / f64::from(n)).exp2().round())
        }
    };
    (format!("{algorithm} {size} --demon {demon}"), measure)
}

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let rng = &mut ChaCha8Rng::seed_from_u64(SEED);
    let mut instances = Vec::from_iter((0..COUNT).map(|_| draw(rng)));
    instances
        .push((format!("{} -n 5 -l 20 -k 60 --demon distributed", tools.disguised("alg3")?), ""));
    let mut rows = Vec::new();
    for (instance, measure) in instances {
        let (command, field) = question(&instance, measure);
        let mut time = |engine| {
            tools.once(&format!("{command} --threads 1 --engine {engine}"), &field, SECONDS)
        };
        let runs = [time("explicit")?, time("symbolic")?, time("auto")?];
        agreed(runs.iter().map(Some), &instance)?;
        if let Some(better) = runs[..2].iter().filter_map(|it| it.finished()).reduce(f64::min) {
            let name = format!("`{}` {measure}", instance.rsplit('/').next().unwrap_or_default());
            rows.push((runs[2].seconds / better, name, runs));
        }
    }
    rows.sort_by(|one, other| other.0.total_cmp(&one.0));
    page.section(
        "The choice of `auto`",
        &format!(
            "One thread, on {COUNT} seeded random instances that played no part in tuning it, and on Algorithm 3 at (5, 20, 60) without the \
             window method. Some engine finished {} within {SECONDS} s. These are the worst choices.",
            rows.len()
        ),
    );
    let row = |(loss, name, runs): (f64, String, [super::tools::Timed; 3])| {
        [name].into_iter().chain(runs.map(|it| it.time())).chain([rounded(loss)]).collect()
    };
    page.table(
        "instance | explicit | symbolic | auto | times the better",
        &Vec::from_iter(rows.into_iter().take(4).map(row)),
    );
    Ok(())
}
