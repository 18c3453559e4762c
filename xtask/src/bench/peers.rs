//! The same instances on every engine and peer, whose verdicts have to agree.

use anyhow::Result;

use super::models::Model;
use super::page::{Page, agreed, cell, ratio, rounded};
use super::tools::{Timed, Tools};

/// Algorithm, demon and (n, l, k).
type Instance = (&'static str, &'static str, [usize; 3]);

const TIMED: Instance = ("alg3", "central", [7, 2, 24]);

/// Each with whether SPIN gets it: beyond these it runs out of time or memory.
const INSTANCES: [(Instance, bool); 7] = [
    (("alg2", "central", [7, 2, 11]), true),
    (("alg2", "central", [9, 2, 15]), false),
    (("alg3", "central", [6, 2, 20]), true),
    (("alg3", "distributed", [6, 2, 22]), false),
    (TIMED, false),
    (("alg3", "central", [11, 2, 12]), true),
    (("alg3", "central", [5, 20, 60]), true),
];

const SECONDS: u32 = 10;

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

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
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
        "The 1993 report's algorithms, beside SPIN and NuSMV",
        &format!("Time and peak memory of `selfstab check`. Here `auto` is the window method. Without it, which a \
         double negation in `legal` brings about, it is a general engine. The peers get models with the symmetry \
         removed by hand (`xtask/src/bench/models.rs`), and check only that every run gets legal. SPIN's times leave \
         out generating and compiling its verifier. Every run is stopped after {SECONDS} s."),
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

    let steps = tools.selfstab("time alg3 -n 7 -l 2 -k 24 --measure steps", "/steps", SECONDS)?;
    let share = ratio(tools.nusmv(&model(TIMED), SECONDS)?.as_ref(), &steps).map(f64::recip);
    page.figure("worst steps against NuSMV's verdict alone, central (7, 2, 24)", share, "×");
    dijkstra(tools, page)
}

fn dijkstra(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (instance, model) in [
        ("dijkstra-k -n 11 -k 11", Model::dijkstra_k(11)),
        ("dijkstra-3 -n 14", Model::dijkstra_3(14)),
        ("dijkstra-4 -n 14", Model::dijkstra_4(14)),
    ] {
        let nusmv = tools.nusmv(&model, SECONDS)?;
        let own = tools.selfstab(&format!("check {instance}"), "/verdict", SECONDS)?;
        let verdict = agreed([nusmv.as_ref(), Some(&own)], instance)?;
        rows.push(vec![format!("`{instance}`"), verdict, cell(nusmv.as_ref()), own.to_string()]);
    }
    page.section(
        "Dijkstra's algorithms",
        "Under the central demon, beside models that were written for NuSMV by hand.",
    );
    page.table("instance | verdict | NuSMV | selfstab", &rows);
    Ok(())
}
