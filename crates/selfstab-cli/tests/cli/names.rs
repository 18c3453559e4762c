//! A name has one meaning: the file's own, wherever a formula about the file is read.

use std::fs;

use tempfile::TempDir;

use crate::{Outcome, command, finish};

/// Dijkstra's ring, whose own `diameter` is that of a one-way ring.
const ONE_WAY: &str = "param n, k = diameter
let diameter = n - 1
ring n
var S in 0..k-1
machine 0 { S[0] == S[n-1] -> S[0] := (S[0] + 1) mod k }
machine i in 1..n-1 { S[i] != S[i-1] -> S[i] := S[i-1] }
legal count(i in 0..n-1: privileged(i)) == 1";

const COUNTDOWN: &str = "graph n
var d in 0..D
machine i in 0..n-1 { d[i] > 0 -> d[i] := d[i] - 1 }
legal terminal";

/// A way to run commands in a folder whose `mine.stab` has this `text`.
fn beside(text: &str) -> (impl Fn(&str) -> Outcome + use<>, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().to_owned();
    fs::write(path.join("mine.stab"), text).unwrap();
    (move |arguments: &str| finish(command(arguments).current_dir(&path)), folder)
}

#[test]
fn a_default_and_a_given_value_use_the_files_definitions() {
    let (run, _folder) = beside(ONE_WAY);
    for (flags, k) in [("", 5), ("-k diameter+1", 6)] {
        let result = run(&format!("check mine.stab -n 6 {flags} --format json")).json();
        assert_eq!((&result["params"]["k"], &result["verdict"]), (&k.into(), &"stabilizes".into()));
    }
    let faults = run("table mine.stab -n 6 --measure verdict --faults diameter --format json");
    assert_eq!(faults.json()["rows"][0]["faults"], 5);
}

#[test]
fn a_conjecture_uses_them_and_keeps_them_in_its_document() {
    let (run, _folder) = beside(&format!("{ONE_WAY}\nlet moves = 1"));
    let table = run("table mine.stab -n 4..6 -k 2..n --conjecture diameter --format json");
    assert_eq!(table.json()["conjecture"]["agreeing"], 3);
    let read = selfstab::Table::from_json(&table.stdout).unwrap();
    assert_eq!(read.to_json(), table.stdout);
    run("table mine.stab -n 4 --measure moves --conjecture moves<=n")
        .assert_refused("`moves` is both a figure of the table and a `let`");
}

#[test]
fn a_proof_searches_the_small_sizes_with_the_files_own_default() {
    let (run, _folder) = beside(
        "param n, d = diameter\nlet diameter = n\nchain n\nvar x in 0..1
        machine i in 0..n-1 { x[i] == 1 and (d < n or n > 2) -> x[i] := 0 }
        legal all(i in 0..n-1: x[i] == 0)",
    );
    let proof = run("prove mine.stab --format json");
    assert_eq!((proof.status, &proof.json()["params"]["n"]), (1, &2.into()));
}

#[test]
fn a_class_is_certified_however_a_default_is_written() {
    // The worst connected graph of three nodes has 3 * D moves.
    for (head, moves) in [
        ("param n, D = far\nlet far = diameter", 6),
        ("param n, D = far\nlet far = n", 9),
        ("param n, D = diameter\nlet diameter = max_degree + 2", 12),
        ("param n, D = max(diameter, 2)\nlet max(a, b) = a + b", 12),
        ("param n, D = later, later = diameter", 6),
    ] {
        let (run, _folder) = beside(&format!("{head}\n{COUNTDOWN}"));
        let time =
            run("time mine.stab --graph connected -n 3 --measure moves --certificate x.json");
        assert_eq!(time.status, 0, "{head}: {time:?}");
        let checked = run("verify x.json").stdout;
        assert!(checked.contains(&format!("moves to a legal state: {moves}")), "{head}: {checked}");
    }
}

#[test]
fn the_checker_refuses_values_that_follow_the_hidden_name() {
    let (run, folder) = beside(&format!("param n, D = diameter\nlet unused = n\n{COUNTDOWN}"));
    assert_eq!(run("check mine.stab --graph connected -n 3 --certificate x.json").status, 0);
    let path = folder.path().join("x.json");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("unused", "diameter")).unwrap();
    let refused = run("verify x.json");
    assert!(refused.status == 1 && format!("{refused:?}").contains("D is not as the claim has it"));
}

/// Of the sample's two tables, the first took the built-in `diameter`, and the second was right.
#[test]
fn only_the_stored_results_that_misread_a_name_are_passed_over() {
    let sample = include_str!("../../../../tests/samples/results-definitions.jsonl");
    let (run, folder) = beside(&format!("param n, D = diameter\nlet diameter = n\n{COUNTDOWN}"));
    fs::write(folder.path().join("kept.jsonl"), sample).unwrap();
    let table = "table mine.stab --graph connected -n 3 --measure moves --results kept.jsonl";
    let stored = || run(&format!("{table} --no-compute")).status;
    assert_eq!(stored(), 3);
    assert_eq!(run(&format!("{table} --format json")).json()["rows"][0]["moves"], 9);
    assert_eq!(stored(), 0);
    let other = format!("param n, D = far\nlet far = n\n{COUNTDOWN}");
    fs::write(folder.path().join("mine.stab"), other).unwrap();
    assert_eq!(stored(), 0);
}

#[test]
fn a_file_with_the_name_of_a_built_in_algorithm_is_not_passed_over() {
    let (run, folder) = beside(ONE_WAY);
    fs::write(folder.path().join("dijkstra-k"), ONE_WAY).unwrap();
    run("check dijkstra-k -n 3 -k 3").assert_refused("write `./dijkstra-k` for the file");
    assert_eq!(run("check ./dijkstra-k -n 3").status, 0);
    fs::create_dir(folder.path().join("dijkstra-3")).unwrap();
    assert_eq!(run("check dijkstra-3 -n 3").status, 0);
}
