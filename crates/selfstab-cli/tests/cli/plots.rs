//! `--plot`, for runs and for tables.

use std::fs;
use std::path::Path;

use crate::{Folder, Outcome, command, finish, run};

fn plot(arguments: &str, path: &Path) -> Outcome {
    finish(command(arguments).arg("--plot").arg(path))
}

#[test]
fn cycles_worst_runs_and_simulations_are_drawn() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.svg");
    for (arguments, status, words) in [
        ("check alg2 -n 5 -l 2 -k 6", 1, "a cycle"),
        ("time alg1 -n 3 -l 2", 0, "legal state"),
        ("time alg2 -n 5 -l 2 -k 6", 1, "a cycle"),
        ("simulate dijkstra-4 -n 5 --fault 3", 0, "fault"),
    ] {
        assert_eq!(plot(arguments, &path).status, status, "{arguments}");
        assert!(fs::read_to_string(&path).unwrap().contains(words), "{arguments}");
    }
}

#[test]
fn a_result_without_a_run_leaves_the_file_alone_and_says_so() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.svg");
    plot("check alg2 -n 5 -l 2 -k 6", &path);
    let old = fs::read_to_string(&path).unwrap();
    let outcome = plot("check alg2 -n 5 -l 2 -k 7", &path);
    assert!(outcome.status == 0 && outcome.stderr.contains("no plot was written"), "{outcome:?}");
    assert_eq!(fs::read_to_string(&path).unwrap(), old);
}

#[test]
fn a_file_that_cannot_hold_the_plot_is_refused_before_the_work() {
    let directory = tempfile::tempdir().unwrap();
    let check = |name: &str| plot("check alg2 -n 5 -l 2 -k 6", &directory.path().join(name));
    check("run.png").assert_refused("name it .svg");
    check("missing/run.svg").assert_refused("cannot write");
}

/// The texts in the SVG and in the TikZ of a table, once both are found to replace their own kind.
fn pictures(folder: &Folder, table: &str, title: Option<&str>) -> [String; 2] {
    ["table.svg", "table.tex"].map(|file| {
        for _ in 0..2 {
            let mut table = command(&format!("table {table} --plot {file}"));
            table.args(title.map(|title| format!("--title={title}")));
            let outcome = finish(table.current_dir(folder.0.path()));
            assert!(outcome.stderr.is_empty(), "{outcome:?}");
        }
        folder.read(file)
    })
}

#[test]
fn a_table_is_drawn_with_its_failures_its_measures_and_its_conjecture() {
    let folder = Folder::new();
    let table = "dijkstra-k -n 2..6 -k 4 --measure steps,rounds --log --conjecture rounds<=2*(n-2)";
    for picture in pictures(&folder, table, None) {
        let words = [
            "fails",
            "worst steps (log scale)",
            "worst rounds (log scale)",
            "differs from the",
            "dash",
        ];
        assert!(words.iter().all(|word| picture.contains(word)), "{picture}");
    }
    let [svg, _] =
        pictures(&folder, "dijkstra-k -n 3..5 -k 2..5 --measure verdict --conjecture n-1", None);
    assert!(svg.contains("conjecture: k ≥ n−1") && !svg.contains("differs"), "{svg}");
    run("table dijkstra-3 -n 3 --log").assert_refused("no logarithmic axis");
    run("table dijkstra-3 -n 3 --faults 0,1 --measure steps --log-x").assert_refused("faults = 0");
}

#[test]
fn a_title_has_no_path_and_stays_text() {
    let folder = Folder::new();
    folder.write("mine.stab", &run("list mis").stdout);
    folder.write("net.csv", "0,1\n1,2\n");
    let [rules, graph] =
        ["mine.stab", "net.csv"].map(|file| folder.path(file).display().to_string());
    let table = format!("{rules} --graph {graph} --faults 1,2 --measure moves");
    for picture in pictures(&folder, &table, None) {
        assert!(
            picture.contains("mine on net: worst")
                && !picture.contains(".stab")
                && !picture.contains(".csv"),
            "{picture}"
        );
    }
    let [svg, tikz] = pictures(&folder, &table, Some(r"R&D <a_1> 5% \x"));
    assert!(svg.contains(r"R&amp;D &lt;a_1&gt; 5% \x") && !svg.contains("mine on"), "{svg}");
    assert!(tikz.contains(r"{R\&D $<$a\_1$>$ 5\% \textbackslash{}x}"), "{tikz}");
}
