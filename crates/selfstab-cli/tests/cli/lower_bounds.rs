//! Lower bounds: asked for, and at a limit. None may read as a verdict or a time.

use serde_json::{Value, json};

use crate::{Folder, run};

const SEARCH: &str = "--lower-bound --timeout 1s";

fn steps_of(run: &Value) -> usize {
    run["moves"].as_array().unwrap().len()
}

#[test]
fn a_search_for_long_runs_decides_nothing_and_succeeds() {
    let question = "time dijkstra-k -n 4 -k 4 --demon distributed --format json";
    let (exact, outcome) = (run(question).json(), run(&format!("{question} {SEARCH} --seed 5")));
    let found = outcome.json();
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    assert_eq!((&found["verdict"], &found["basis"]), (&json!("undecided"), &Value::Null));
    for unit in ["steps", "moves", "rounds"] {
        assert_eq!((&found[unit], &found["at_least"][unit]), (&Value::Null, &exact[unit]));
    }
    assert_eq!(steps_of(&found["runs"]["steps"]), 13);
    assert_eq!(exact.get("at_least"), None);
    let read = selfstab::Time::from_json(&outcome.stdout).unwrap();
    assert_eq!(read.to_json().trim(), outcome.stdout.trim());
    assert!(read.to_string().contains("at least 13 steps"), "{read}");
    assert!(read.render(selfstab::Format::Csv).contains(",steps_at_least,"));
    assert!(read.certificate(&selfstab::Limits::new()).is_err());
}

#[test]
fn a_violation_that_it_meets_is_a_verdict_with_a_certificate() {
    let folder = Folder::new();
    for question in ["dijkstra-k -n 6 -k 3", "mis --graph connected -n 4 --demon distributed"] {
        let outcome = folder
            .run(&format!("time {question} --lower-bound --certificate c.json --format json"));
        let found = outcome.json();
        assert_eq!(
            (outcome.status, &found["violation"], found.get("at_least")),
            (1, &json!("cycle"), None)
        );
        assert_eq!(folder.run("verify c.json").status, 0);
    }
}

#[test]
fn it_refuses_what_no_run_shows() {
    run("time herman -n 5 --demon synchronous --lower-bound")
        .assert_refused("does not cover `random`");
    run("time dijkstra-3 -n 5 --lower-bound --engine explicit").assert_refused("explicit engine");
    run("time dijkstra-3 -n 5 --lower-bound --stabilization weak").assert_refused("no worst time");
    run("table dijkstra-3 -n 5 --lower-bound").assert_refused("goes with a time");
}

#[test]
fn a_table_keeps_bounds_apart_from_times() {
    let folder = Folder::new();
    let table = "table dijkstra-k -n 3..4 -k n --measure steps --results r.jsonl";
    let bounds = folder
        .run(&format!("{table} --lower-bound --cell-timeout 1s --format csv --columns n,steps"));
    assert_eq!(
        (bounds.status, bounds.stdout.as_str()),
        (0, "n,steps,steps_at_least\n3,,2\n4,,13\n")
    );
    assert!(!folder.run(&format!("{table} --no-compute")).stdout.contains("13"));
    let refuted = folder.run(&format!("{table} --lower-bound --timeout 2s --conjecture n-1"));
    assert!(
        refuted.status == 1 && refuted.stdout.contains("differs from 1 of 1 cell"),
        "{refuted:?}"
    );
    assert!(refuted.stdout.contains("at least 13") && !refuted.stdout.contains("Unfinished"));
    assert!(!refuted.stdout.contains("Checked"));
    let condition =
        folder.run(&format!("{table} --lower-bound --timeout 2s --conjecture steps<=n"));
    assert!(
        condition.status == 1 && condition.stdout.contains("differs from 1 of 1 cell"),
        "{condition:?}"
    );
}

#[test]
fn at_a_limit_time_gives_the_worst_so_far() {
    let outcome = run(
        "time dijkstra-k -n 12 -k 12 --engine explicit --memory 1M --measure steps --format json",
    );
    let found = outcome.json();
    assert_eq!(
        (outcome.status, &found["verdict"], &found["steps"]),
        (3, &json!("undecided"), &Value::Null)
    );
    assert_eq!(found["at_least"]["steps"], steps_of(&found["runs"]["steps"]));

    // The sparse graphs come first, and fit.
    let outcome = run(
        "time hsu-huang --graph connected -n 7 --engine explicit --memory 1M --measure moves --format json",
    );
    let found = outcome.json();
    assert_eq!(
        (outcome.status, &found["verdict"], &found["moves"]),
        (3, &json!("undecided"), &Value::Null)
    );
    assert!((1..853).contains(&found["graphs"]["decided"].as_u64().unwrap()));
    assert_eq!(found["at_least"]["moves"], steps_of(&found["runs"]["moves"]));
    assert!(found["worst_graphs"]["moves"]["graph6"].is_string());
}
