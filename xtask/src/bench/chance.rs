//! Expected times beside Storm, and recovery from few faults.

use anyhow::{Result, ensure};

use super::instances::SECONDS;
use super::page::{Page, cell, faster};
use super::tools::Tools;

/// Storm gets one start, from which the others are reached. It is much slower with all of them.
fn model(name: &str, n: usize) -> (String, &'static str) {
    let (each, sum) = (
        |part: &dyn Fn(usize) -> String| (0..n).map(part).collect::<String>(),
        "label \"legal\" = 1 = 0",
    );
    let (text, tokens, asked) = if name == "herman" {
        let left = |i| (i + n - 1) % n;
        let module = |i| {
            let j = left(i);
            format!(
                "module m{i} x{i} : [0..1]; [all] x{i} = x{j} -> 0.5 : (x{i}' = 0) + 0.5 : (x{i}' = 1); [all] x{i} != x{j} -> (x{i}' = x{j}); endmodule\n"
            )
        };
        (
            format!("dtmc\n{}", each(&module)),
            each(&|i| format!(" + (x{i} = x{} ? 1 : 0)", left(i))),
            "R=? [F \"legal\"]",
        )
    } else {
        let module = |i| {
            let [right, left] =
                [1, n - 1].map(|by| format!("0.5 : (t{i}' = 0) & (t{}' = 1)", (i + by) % n));
            format!("module m{i} [] t{i} = 1 -> {right} + {left}; endmodule\n")
        };
        let globals = each(&|i| format!("global t{i} : [0..1] init 1;\n"));
        (
            format!("mdp\n{globals}{}", each(&module)),
            each(&|i| format!(" + t{i}")),
            "Rmax=? [F \"legal\"]",
        )
    };
    (format!("{text}{sum}{tokens};\nrewards true : 1; endrewards\n"), asked)
}

pub fn beside_storm(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (name, n, flags, has_peer) in [
        ("herman", 17, " --demon synchronous", true),
        ("israeli-jalfon", 20, "", true),
        ("herman", 21, " --demon synchronous --exact", false),
    ] {
        let question =
            format!("time {} -n {n} --measure steps --threads 1{flags}", tools.disguised(name)?);
        let field = if flags.ends_with("exact") { "exact" } else { "low" };
        let own = tools.selfstab(&question, &format!("/expected_steps/{field}"), SECONDS)?;
        let (text, asked) = model(name, n);
        let storm = if has_peer { tools.storm(&text, asked, SECONDS)? } else { None };
        if let Some((ours, theirs)) =
            own.answer.as_ref().zip(storm.as_ref().and_then(|it| it.answer.as_ref()))
        {
            ensure!(
                (ours.parse::<f64>()? / theirs.parse::<f64>()? - 1.0).abs() < 1e-4,
                "{name}: {ours}, and Storm has {theirs}"
            );
        }
        let faster = storm.as_ref().map_or("–".to_owned(), |storm| faster(storm, &own));
        rows.push(vec![
            format!("`{name} -n {n}{flags}`"),
            own.answer.clone().unwrap_or_default(),
            cell(storm.as_ref()),
            own.to_string(),
            faster,
        ]);
    }
    page.section(
        "Expected times, beside Storm",
        "`selfstab time --measure steps --threads 1`, from a file, verdict included. The answer is the fraction, or the low end of an \
         interval of relative width 10⁻⁶. Storm uses its hybrid engine, which is its fastest here and bounds no error.",
    );
    page.table("instance | answer | Storm | selfstab | times faster", &rows);
    Ok(())
}

pub fn faults(tools: &mut Tools, page: &mut Page) -> Result<()> {
    let mut rows = Vec::new();
    for (question, answer) in [
        ("check dijkstra-3 -n 30 --faults 2", "/verdict"),
        ("time dijkstra-3 -n 30 --faults 2 --measure steps", "/steps"),
        ("check dijkstra-3 -n 30", "/verdict"),
        ("check dijkstra-3 -n 30 --stabilization weak", "/verdict"),
    ] {
        let timed = tools.selfstab(question, answer, SECONDS)?;
        rows.push(vec![
            format!("`{question}`"),
            timed.answer.clone().unwrap_or_default(),
            timed.to_string(),
        ]);
    }
    page.section(
        "Few faults, and other claims",
        "Dijkstra's 3-state ring of 30 machines, under the central demon.",
    );
    page.table("question | answer | measured", &rows);
    Ok(())
}
