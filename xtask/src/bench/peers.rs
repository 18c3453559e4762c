//! The same instances on every engine and peer, whose verdicts have to agree.

use anyhow::{Result, ensure};

use super::models::Model;
use super::page::{Page, cell, ratio, rounded};
use super::tools::{Timed, Tools};

/// Algorithm, demon and (n, l, k).
pub type Instance = (&'static str, &'static str, [usize; 3]);

const SMALL: Instance = ("alg3", "central", [6, 2, 20]);
const LARGE: Instance = ("alg3", "central", [7, 2, 27]);
const JOINT: Instance = ("alg3", "distributed", [6, 2, 22]);
const LARGE_JOINT: Instance = ("alg3", "distributed", [7, 2, 26]);
const LARGEST: Instance = ("alg3", "central", [8, 2, 31]);
const TIMED: Instance = ("alg3", "central", [7, 2, 24]);

/// Each with whether SPIN gets it: beyond these it runs out of time or memory.
const INSTANCES: [(Instance, bool); 11] = [
    (("alg2", "central", [7, 2, 11]), true),
    (("alg2", "central", [9, 2, 15]), false),
    (SMALL, true),
    (("alg3", "distributed", [6, 2, 20]), false),
    (JOINT, false),
    (TIMED, false),
    (LARGE, false),
    (LARGEST, false),
    (("alg3", "central", [7, 2, 23]), true),
    (("alg3", "central", [11, 2, 12]), true),
    (("alg3", "central", [5, 20, 60]), true),
];

const SECONDS: u32 = 180;

fn model((algorithm, demon, [n, l, k]): Instance) -> Model {
    Model::report(algorithm, demon, n, l, k)
}

/// Checks the built-in algorithm, or a copy in which it is not recognised, with further `flags`.
fn check(tools: &mut Tools, instance: Instance, disguised: bool, flags: &str) -> Result<Timed> {
    let (name, demon, [n, l, k]) = instance;
    let algorithm = if disguised { tools.disguised(name)? } else { name.into() };
    let arguments =
        format!("check {algorithm} -n {n} -l {l} -k {k} --demon {demon} --engine {flags}");
    tools.selfstab(&arguments, "/verdict", SECONDS)
}

pub fn agreed<'a>(runs: impl IntoIterator<Item = Option<&'a Timed>>, what: &str) -> Result<String> {
    let mut verdicts: Vec<_> =
        runs.into_iter().flatten().filter_map(|it| it.answer.clone()).collect();
    verdicts.dedup();
    ensure!(verdicts.len() <= 1, "the verdicts on {what} differ: {verdicts:?}");
    Ok(verdicts.pop().unwrap_or_default())
}

pub fn report_algorithms(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let (mut rows, mut losses) = (Vec::new(), Vec::new());
    for (instance @ (algorithm, demon, [n, l, k]), is_for_spin) in INSTANCES {
        let name = format!("{algorithm}, {demon}, ({n}, {l}, {k})");
        let spin = if is_for_spin { tools.spin(&model(instance), SECONDS)? } else { None };
        let nusmv = tools.nusmv(&model(instance), SECONDS)?;
        let explicit = check(tools, instance, false, "explicit")?;
        let symbolic = check(tools, instance, true, "symbolic")?;
        let auto_file = check(tools, instance, true, "auto")?;
        let auto = check(tools, instance, false, "auto")?;
        let ours = [&explicit, &symbolic, &auto_file, &auto];
        let runs = [spin.as_ref(), nusmv.as_ref()].into_iter().chain(ours.map(Some));
        let verdict = agreed(runs.clone(), &name)?;
        for (peer, timed) in [("SPIN", &spin), ("NuSMV", &nusmv)] {
            for (engine, ours) in
                ["explicit", "symbolic", "auto without the window", "auto"].iter().zip(ours)
            {
                if let Some(ratio) = ratio(timed.as_ref(), ours).filter(|&ratio| ratio < 1.0) {
                    losses.push(vec![
                        name.clone(),
                        peer.into(),
                        engine.to_string(),
                        rounded(1.0 / ratio),
                    ]);
                }
            }
        }
        rows.push([name, verdict].into_iter().chain(runs.map(cell)).collect());
    }
    page.section(
        "Beside SPIN and NuSMV",
        "Time and peak memory of `selfstab check`. Here `auto` is the window method. Without it, which a \
         double negation in `legal` brings about, it is one of the other two engines.",
    );
    let engines = "explicit | symbolic | auto without the window | auto";
    page.table(&format!("algorithm, demon, (n, l, k) | verdict | SPIN | NuSMV | {engines}"), &rows);
    page.section(
        "Where a peer wins",
        "The explicit engine pays for every state, so diagrams overtake it on a regular algorithm. \
         And where neither a short walk nor a search near the legal states meets a cycle, both general \
         engines trim the whole state space, while SPIN stops at the first that it meets. An engine that stopped \
         at a limit in the table above loses to each peer that finished. The other losses:",
    );
    page.table("instance | peer | engine | times slower", &losses);

    let largest = check(tools, LARGEST, false, "explicit")?;
    let bits = largest.finished().map(|_| 8.0 * largest.peak_bytes as f64 / 31f64.powi(7));
    page.figure("explicit, peak memory an orbit, central (8, 2, 31)", bits, " bits");

    let steps = tools.selfstab("time alg3 -n 7 -l 2 -k 24 --measure steps", "/steps", SECONDS)?;
    let share = ratio(tools.nusmv(&model(TIMED), SECONDS)?.as_ref(), &steps).map(f64::recip);
    page.figure("worst steps against NuSMV's verdict alone, central (7, 2, 24)", share, "×");
    Ok(())
}

pub fn threads(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for instance @ (_, demon, [n, l, k]) in [SMALL, JOINT, LARGE, LARGE_JOINT] {
        let one = check(tools, instance, false, "explicit --threads 1")?;
        let two = check(tools, instance, false, "explicit --threads 2")?;
        let (name, speedup) = (format!("{demon} ({n}, {l}, {k})"), one.seconds / two.seconds);
        rows.push(vec![format!("explicit, {name}"), one.time(), two.time(), rounded(speedup)]);
    }
    let least = "min-k alg3 -n 24 -l 2";
    let one = tools.selfstab(&format!("{least} --threads 1"), "/min_k", SECONDS)?;
    let two = tools.selfstab(&format!("{least} --threads 2"), "/min_k", SECONDS)?;
    let speedup = rounded(one.seconds / two.seconds);
    rows.push(vec![format!("`{least}`"), one.time(), two.time(), speedup]);
    page.section(
        "One thread against two",
        "Algorithm 3. A small set has few slabs, and each waits for those before it, so a second \
         thread gains nothing there. The symbolic engine uses one thread.",
    );
    page.table("instance | one | two | speed-up", &rows);
    Ok(())
}

/// Raises n until NuSMV needs more than a minute.
pub fn dijkstra(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (name, model, first, stride) in [
        ("dijkstra-k", Model::dijkstra_k as fn(usize) -> Model, 10, 1),
        ("dijkstra-3", Model::dijkstra_3, 12, 2),
        ("dijkstra-4", Model::dijkstra_4, 14, 1),
    ] {
        for n in (first..).step_by(stride) {
            let nusmv = tools.nusmv(&model(n), 60)?;
            let k = if name == "dijkstra-k" { format!(" -k {n}") } else { String::new() };
            let mut check = |engine| {
                tools.selfstab(&format!("check {name} -n {n}{k} --engine {engine}"), "/verdict", 60)
            };
            let (symbolic, auto) = (check("symbolic")?, check("auto")?);
            let verdict = agreed([nusmv.as_ref(), Some(&symbolic), Some(&auto)], name)?;
            let cells = [nusmv.as_ref(), Some(&symbolic), Some(&auto)].map(cell);
            rows.push([name.into(), n.to_string(), verdict].into_iter().chain(cells).collect());
            if nusmv.as_ref().and_then(Timed::finished).is_none() {
                break;
            }
        }
    }
    let thirty = tools.selfstab("check dijkstra-3 -n 30 --engine symbolic", "/verdict", 60)?;
    page.figure("symbolic, dijkstra-3 at n = 30", thirty.finished(), " s");
    page.section(
        "Dijkstra's algorithms",
        "Central demon, K = n. Each goes up to the first n that NuSMV does not finish in a minute.",
    );
    page.table("algorithm | n | verdict | NuSMV | symbolic | auto", &rows);
    Ok(())
}
