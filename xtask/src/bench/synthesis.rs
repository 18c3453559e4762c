//! How long `synthesize` takes on the problems in `benches/synthesis`, beside Protocon's reported times.

use anyhow::{Result, ensure};

use super::page::Page;
use super::tools::{Timed, Tools};
use crate::shell::root;

/// Each problem with its flags, its verdict, the seconds after which a run is stopped, its target, and Protocon's time.
const PROBLEMS: &[(&str, &str, u32, &str, &str)] = &[
    ("colour -n 3..5", "found", 5, "5 s", "0.07 s"),
    ("colour-oneway -n 2..5", "impossible", 5, "5 s", "0.03 s"),
    ("match-3 -n 2..7", "found", 5, "5 s", "0.65 s"),
    ("leader-huang -n 5", "found", 5, "0.43 s", "4.3 s"),
    ("leader -n 2,3,5", "found", 5, "5 s", "0.96 s *"),
    ("token-chain -n 2..4 -k 4", "found", 5, "0.66 s", "6.6 s *"),
    ("token-ring -n 2..5 -k 3", "impossible", 5, "0.32 s", "3.2 s"),
    ("token-ring -n 2..5 -k 4", "found", 5, "4.3 s", "43 s"),
    ("token-ring -n 2..8 -k 4", "impossible", 5, "2 s", "over 59 s"),
    ("token-ring -n 2..8 -k 4 --certificate /dev/null", "impossible", 20, "20 s", "–"),
    ("token-ring -n 2..9 -k 5", "found", 5, "5 s", "over 58 s"),
    ("token-superposed -n 2..8 -k 4", "impossible", 5, "5 s", "over 59 s"),
    ("token-superposed -n 2..9 -k 6", "found", 5, "5 s", "over 59 s"),
    ("token-3bit -n 2..9", "found", 10, "10 s", "17 min †"),
    ("token-ring -n 2..8 -k 5 --prove", "found", 20, "5 min", "–"),
    ("orient -n 3,5", "found", 10, "–", "over 59 s"),
];

const SEEDS: usize = 5;

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for &(problem, verdict, seconds, target, protocon) in PROBLEMS {
        let (name, flags) = problem.split_once(' ').unwrap_or((problem, ""));
        let file = root().join(format!("benches/synthesis/{name}.stab"));
        let mut runs: Vec<Timed> = Vec::new();
        for seed in 0..SEEDS {
            let question =
                format!("synthesize {} {flags} --threads 1 --seed {seed}", file.display());
            let run = tools.once(&question, "/verdict", seconds)?;
            ensure!(
                run.answer.as_ref().is_none_or(|answer| answer == verdict),
                "`{question}` is not {verdict}"
            );
            runs.push(run);
        }
        runs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let [median, slowest] = [SEEDS / 2, SEEDS - 1].map(|place| runs[place].time());
        let shown = format!("`{}`", problem.trim_end_matches(" /dev/null"));
        rows.push(vec![shown, verdict.into(), median, slowest, target.into(), protocon.into()]);
    }
    page.section(
        "Synthesis",
        "`selfstab synthesize` on the problems in `benches/synthesis`, with five seeds on one thread. A time includes checking what is \
         found and measuring its worst time, or replaying the runs of the proof. `--certificate` also writes that proof and checks it.",
    );
    page.table("problem | verdict | median | slowest | target | Protocon", &rows);
    page.paragraph(
        "Protocon's times are not measured here. They were reported for its commit b9c4507, in one run on one thread that was stopped at a minute. \
         It states the problems marked * a little differently, and the time marked † is that of its authors.",
    );
    Ok(())
}
