//! Other people's algorithms, from `benches/corpus`, beside NuSMV.

use anyhow::Result;

use super::page::{Page, cell};
use super::peers::agreed;
use super::tools::Tools;

/// Each instance, with the measure that is asked for, if any.
const INSTANCES: [(&str, &str); 13] = [
    ("six-state -n 20", ""),
    ("five-state -n 20", ""),
    ("three-state-csz -n 120", ""),
    ("dijkstra-k -n 33 -k 33", ""),
    ("bfs-chain -n 9 --demon distributed", ""),
    ("least-id -n 5 --demon distributed", ""),
    ("wide-views -n 3", ""),
    ("one-at-a-time -n 11 -l 3 -k 62", ""),
    ("one-at-a-time -n 13 -l 3 -k 40", ""),
    ("match-three -n 28", "steps"),
    ("bfs-chain -n 7 --demon distributed", "moves"),
    ("matching -n 12", "rounds"),
    ("pif-chain -n 40", "rounds"),
];

const NUSMV_SECONDS: u32 = 20;

/// The arguments for an `instance`, whose first word is a file of the corpus or else a built-in algorithm.
pub fn arguments(instance: &str) -> String {
    let (name, rest) = instance.split_once(' ').unwrap_or((instance, ""));
    let path = format!("benches/corpus/{name}.stab");
    format!("{} {rest}", if crate::shell::root().join(&path).exists() { &path } else { name })
        .trim_end()
        .to_owned()
}

/// The command that asks for `measure`, or else for the verdict, and the field with the answer.
pub fn question(instance: &str, measure: &str) -> (String, String) {
    match measure {
        "" => (format!("check {}", arguments(instance)), "/verdict".into()),
        _ => (format!("time {} --measure {measure}", arguments(instance)), format!("/{measure}")),
    }
}

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (instance, measure) in INSTANCES {
        let (command, field) = question(instance, measure);
        let [one, two] =
            [1, 2].map(|it| tools.selfstab(&format!("{command} --threads {it}"), &field, 120));
        let (one, two) = (one?, two?);
        let nusmv = tools.nusmv_on_export(&arguments(instance), NUSMV_SECONDS)?;
        let answer = agreed(
            [Some(&one), Some(&two), nusmv.as_ref().filter(|_| measure.is_empty())],
            instance,
        )?;
        rows.push(vec![
            format!("`{instance}`"),
            format!("{answer} {measure}").trim_end().into(),
            cell(nusmv.as_ref()),
            one.to_string(),
            two.time(),
        ]);
    }
    page.section(
        "Other people's algorithms",
        "The files are in `benches/corpus`. The shortcuts were developed on them, so they show what those can do, and not what \
         to expect of every file. NuSMV gets `selfstab export --to smv`, and only looks for an illegal cycle, also where we measure a time.",
    );
    page.table("instance | answer | NuSMV | one thread | two", &rows);

    for instance in ["six-state -n 25", "dijkstra-k -n 50 -k 50", "three-state-csz -n 300"] {
        let timed = tools.selfstab(
            &format!("check {} --threads 1 --memory 4G", arguments(instance)),
            "/verdict",
            120,
        )?;
        page.figure(&format!("`check {instance}`, one thread"), timed.finished(), " s");
    }
    let family = format!("{} --engine symbolic --threads 1", arguments("one-at-a-time -n 9 -l 3"));
    let scan = tools.selfstab(&format!("min-k {family} -k 1..60"), "/min_k", 120)?;
    let least = scan.answer.as_deref().unwrap_or("0").parse()?;
    let each = (1..=least).map(|k: u32| {
        Ok(tools.selfstab(&format!("check {family} -k {k}"), "/verdict", 120)?.seconds)
    });
    let mut each = each.collect::<Result<Vec<f64>>>()?;
    each.sort_by(f64::total_cmp);
    let dearest: f64 = each.iter().rev().take(2).sum();
    page.figure(
        "`min-k one-at-a-time -n 9 -l 3`, symbolic, against its two dearest values",
        scan.finished().map(|it| it / dearest),
        "×",
    );
    Ok(())
}
