//! Every kind of result, compiled as a page of `article`.

use std::process::Command;

use crate::{command, finish};

const GREEK: &str = "param n, ж = 1\nring n\nvar σ in 0..2\nvar état_1 in bool\n\
    machine i in 0..n-1 { Größe: σ[i] > 0 -> σ[i] := σ[i] - 1 }\nlegal all(i in 0..n-1: σ[i] == 0)";

/// `SELFSTAB_LATEX=DIRECTORY` keeps the document, to look at.
#[test]
#[ignore = "needs pdflatex"]
fn every_result_compiles_and_fits_the_page() {
    let scratch = tempfile::tempdir().unwrap();
    let directory =
        std::env::var_os("SELFSTAB_LATEX").map_or(scratch.path().to_owned(), Into::into);
    let long_name = format!("{}$&#%.stab", "W".repeat(80));
    for (name, text) in
        [("greek.stab", GREEK), (&long_name, GREEK), ("problem", "Zoë Ωmega\nΩmega <a_1>")]
    {
        std::fs::write(directory.join(name), text).unwrap();
    }
    let results = [
        "min-k alg3 -n 7 -l 2",
        "min-k alg3 -n 4 -l k-7 -k 8..12 --every",
        "check alg3 -n 7 -l 2 -k 24",
        "check alg3 -n 5 -l 2 -k 12",
        "time greek.stab -n 3",
        &format!("table {long_name} -n 2,3 --measure time"),
        "table alg3 -n 3..12 -l 2,3 --demon central,distributed --conjecture n*l --guess",
        "table alg3 -n 3..9 -l 1..8 --demon central,distributed --pivot l",
        "simulate alg3 -n 7 -l 2 -k 24 --steps 70 --demon distributed",
        "simulate alg3 -n 40 -l 2 -k 900 --steps 1",
        "list",
        "paper --memory 1K",
        "tokens minimize problem",
        "tokens threshold problem",
        "tokens taxpayer --members 2,2,3",
        "tokens taxpayer --groups 100 --members 3",
        "tokens shared-memory --members 1,1",
    ]
    .map(|it| finish(command(&format!("{it} --format latex")).current_dir(&directory)).stdout);
    assert!(results.iter().all(|it| it.contains("\\begin{tabular}")));
    let body = results.join("\n\\bigskip\n");
    let document =
        format!("\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n");
    std::fs::write(directory.join("all.tex"), document).unwrap();
    let mut compile = Command::new("pdflatex");
    let output = compile
        .args(["-interaction=nonstopmode", "all.tex"])
        .current_dir(&directory)
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && !log.contains("Overfull"), "{log}");
}

#[test]
#[ignore = "needs pdflatex with TikZ"]
fn a_picture_of_a_graph_compiles_and_fits_the_page() {
    let directory = tempfile::tempdir().unwrap();
    let document =
        "\\documentclass{article}\\usepackage{tikz}\\begin{document}\\input{run}\\end{document}";
    std::fs::write(directory.path().join("paper.tex"), document).unwrap();
    std::fs::write(directory.path().join("net.dot"), r#"graph { d -- a -- r -- "<b>_$" }"#)
        .unwrap();
    let mut plot = command("time bfs-tree --graph net.dot --root r --plot run.tex");
    assert_eq!(finish(plot.current_dir(&directory)).status, 0);
    let mut compile = Command::new("pdflatex");
    let log = finish(compile.args(["-interaction=nonstopmode", "paper"]).current_dir(&directory));
    assert!(log.status == 0 && !log.stdout.contains("Overfull"), "{}", log.stdout);
}

#[test]
#[ignore = "needs pdflatex with TikZ"]
fn the_picture_of_a_table_compiles_and_fits_the_page() {
    let directory = tempfile::tempdir().unwrap();
    let document = "\\documentclass{article}\\usepackage{tikz}\\begin{document}\
                    \\input{times}\\input{verdicts}\\end{document}";
    std::fs::write(directory.path().join("paper.tex"), document).unwrap();
    for flags in [
        "--measure steps,rounds --log --conjecture rounds<=n --title R&D<a_1>5%\\ --plot times.tex",
        "--measure verdict --conjecture n --plot verdicts.tex",
    ] {
        finish(
            command(&format!("table dijkstra-k -n 2..6 -k 3,4 {flags}")).current_dir(&directory),
        );
    }
    let mut compile = Command::new("pdflatex");
    let log = finish(compile.args(["-interaction=nonstopmode", "paper"]).current_dir(&directory));
    assert!(log.status == 0 && !log.stdout.contains("Overfull"), "{}", log.stdout);
}
