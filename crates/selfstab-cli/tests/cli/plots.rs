//! `--plot`, on the commands whose result has a trace.

use std::fs;
use std::path::Path;

use crate::{Outcome, command, finish};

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
