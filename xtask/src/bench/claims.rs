//! What a claim about steps, an invariant and fairness by rule add to the cost of a verdict, on the corpus.

use anyhow::{Result, ensure};

use super::page::{Page, ratio, rounded};
use super::tools::Tools;
use crate::shell::root;

/// Each instance, with one of its variables, and the labels that are owed moves.
const INSTANCES: [(&str, &str, &str); 7] = [
    ("reset-unison --graph complete -n 5", "c", "tick, reset"),
    ("bfs-chain -n 8 --demon distributed", "d", "Root, CD, CP"),
    ("dijkstra-copies -n 8 -k 15", "x", "read, write"),
    ("two-layers -n 10", "S", "dist, token"),
    ("election --graph path -n 4 --numbering given", "st", "EBa, EFa, R, J"),
    (
        "matching-ids --graph cycle -n 8 --numbering given --demon distributed",
        "p",
        "update, marry, seduce, abandon",
    ),
    ("matching-ids --graph complete -n 6 --numbering given", "p", "update, marry, seduce, abandon"),
];

const SECONDS: u32 = 5;

pub fn run(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let (mut rows, mut worst) = (Vec::new(), [Some(0.0_f64); 3]);
    for (instance, variable, labels) in INSTANCES {
        let (name, arguments) = instance.split_once(' ').unwrap_or((instance, ""));
        let text = std::fs::read_to_string(root().join(format!("benches/corpus/{name}.stab")))?;
        let mut verdict = |line: &str, flags: &str| {
            let path = tools.scratch(&format!(
                "{name}-{}.stab",
                line.replace(|letter: char| !letter.is_alphanumeric(), "")
            ));
            std::fs::write(&path, format!("{text}{line}\n"))?;
            let timed = tools.selfstab(
                &format!("check {path} {arguments} --threads 1{flags}"),
                "/verdict",
                SECONDS,
            )?;
            ensure!(timed.answer.as_deref() != Some("fails"), "`{instance}` fails with `{line}`");
            Ok(timed)
        };
        let (plain, by_machine) = (verdict("", "")?, verdict("", " --fairness weak")?);
        let step =
            format!("invariant step all(i in 0..n-1: {variable}'[i] == {variable}[i] or moved(i))");
        let ratios = [
            ratio(Some(&verdict(&step, "")?), &plain),
            ratio(Some(&verdict("invariant all(i in 0..n-1: enabled(i) <= n)", "")?), &plain),
            ratio(Some(&verdict(&format!("fair weak {labels}"), "")?), &by_machine),
        ];
        for (worst, ratio) in worst.iter_mut().zip(ratios) {
            *worst = worst.zip(ratio).map(|(worst, ratio)| worst.max(ratio));
        }
        let [step, invariant, by_rule] =
            ratios.map(|ratio| ratio.map_or("–".into(), |ratio| format!("{}×", rounded(ratio))));
        rows.push(vec![
            format!("`{instance}`"),
            plain.time(),
            step,
            invariant,
            by_machine.time(),
            by_rule,
        ]);
    }
    page.section(
        "Claims, and fairness by rule",
        "Each file of the corpus gains one line that holds: that a variable changes only when its machine moves, that no \
         machine has over n moves, or `fair weak` for all its labels. The last is compared with `--fairness weak`. All run on one thread.",
    );
    page.table("instance | plain | `invariant step` | `invariant` | by machine | by rule", &rows);
    let against = [
        "a claim about steps against the plain verdict",
        "an invariant against the plain verdict",
        "fairness by rule against fairness by machine",
    ];
    for (what, worst) in against.into_iter().zip(worst) {
        page.figure(&format!("{what}, at worst"), worst, "×");
    }
    Ok(())
}
