//! What has no peer to stand beside: least k at large n, witnesses, the papers and token systems.

use anyhow::Result;

use super::instances::SECONDS;
use super::page::Page;
use super::tools::{Timed, Tools};

const DEMONS: [&str; 2] = ["central", "distributed"];

fn min_k(tools: &mut Tools, n: u32, l: u32, demon: &str, seconds: u32) -> Result<Timed> {
    tools.selfstab(
        &format!("min-k alg3 -n {n} -l {l} --demon {demon} --memory 4G"),
        "/min_k",
        seconds,
    )
}

/// The longest of some runs, if all finished.
fn slowest(runs: impl IntoIterator<Item = Result<Timed>>) -> Result<Option<f64>> {
    runs.into_iter()
        .try_fold(Some(0.0), |most, run| Ok(most.zip(run?.finished()).map(|(a, b)| b.max(a))))
}

pub fn least_k(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for n in [12, 16, 20, 24, 28] {
        let mut row = vec![n.to_string()];
        for demon in DEMONS {
            row.push(min_k(tools, n, 2, demon, SECONDS)?.to_string());
        }
        rows.push(row);
    }
    page.section("Growth with n", "`selfstab min-k alg3 -l 2`, which decides every k.");
    page.table("n | central | distributed", &rows);

    for (n, ls, what) in [(14, 2..=2, "l = 2"), (12, 3..=3, "l = 3"), (10, 1..=8, "every l ≤ 8")]
    {
        let cells = ls.flat_map(|l| DEMONS.map(|demon| (l, demon)));
        let most = slowest(cells.map(|(l, demon)| min_k(tools, n, l, demon, SECONDS)))?;
        let what = format!("`min-k alg3` in 4 GB, n = {n}, {what}, either demon");
        page.figure(&what, most, " s");
    }
    for cells in ["alg3 -n 3..10 -l 2..4", "alg2 -n 3..30 -l 1..8"] {
        let table = tools.selfstab(
            &format!("table {cells} --demon central,distributed"),
            "/format",
            SECONDS,
        )?;
        let what = format!("`table {cells}`, both demons");
        page.figure(&what, table.finished(), " s");
    }
    Ok(())
}

pub fn graphs(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (question, answer) in [
        ("time hsu-huang --graph connected -n 7 --measure moves --threads 1", "/moves"),
        ("time grundy --graph connected -n 7 --measure moves --threads 1", "/moves"),
        ("check mis --graph grid:6x6", "/verdict"),
        ("check bfs-tree --graph binary-tree -n 15", "/verdict"),
    ] {
        let timed = tools.selfstab(question, answer, SECONDS)?;
        rows.push(vec![
            format!("`{question}`"),
            timed.answer.clone().unwrap_or_default(),
            timed.to_string(),
        ]);
    }
    page.section("Graphs", "There are 853 connected graphs of 7 nodes.");
    page.table("question | answer | measured", &rows);
    Ok(())
}

pub fn others(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let rings = [20, 60, 200].into_iter().flat_map(|n| [(n, 2), (n, 3)]);
    let cells =
        rings.flat_map(|(n, l)| DEMONS.map(|demon| format!("-n {n} -l {l} --demon {demon}")));
    let most = slowest(
        cells.map(|it| tools.selfstab(&format!("witness alg3 {it}"), "/params/k", SECONDS)),
    )?;
    page.figure("`witness alg3`, n = 20 to 200, l = 2 and 3", most, " s");
    let paper = tools.selfstab("paper", "/format", SECONDS)?;
    page.figure("`paper`", paper.finished(), " s");

    let random =
        ["size-2", "size-3", "sizes-2-4", "sizes-4-8"].map(|it| format!("random-16x60-{it}"));
    for (what, problems) in [
        ("taxpayers in 4 groups of 3", &["taxpayer-4x3".to_owned()][..]),
        ("four random problems of 16 processes and 60 sets", &random),
    ] {
        let runs =
            problems.iter().flat_map(|it| ["types", "tokens"].map(|objective| (it, objective)));
        let most = slowest(runs.map(|(problem, objective)| {
            let line =
                format!("tokens minimize benches/problems/{problem}.json --objective {objective}");
            tools.selfstab(&line, "/value", SECONDS)
        }))?;
        page.figure(&format!("`tokens minimize`, either objective, {what}"), most, " s");
    }
    Ok(())
}
