//! The seeded runs and the keys of results files in `tests/pins` never change.

use std::fs;

use serde_json::{Value, json};

use crate::{command, finish};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn pinned(file: &str) -> String {
    fs::read_to_string(format!("{ROOT}/tests/pins/{file}")).unwrap()
}

#[test]
fn a_seed_gives_the_pinned_run_under_every_demon() {
    for line in pinned("simulations.jsonl").lines() {
        let pinned: Value = serde_json::from_str(line).unwrap();
        let arguments = pinned["arguments"].as_str().unwrap();
        let outcome = finish(command(arguments).args(["--format", "json"]).current_dir(ROOT));
        let trace = &outcome.json()["trace"];
        let steps: Vec<Vec<Value>> = serde_json::from_value(trace["moves"].clone()).unwrap();
        let moves: Vec<Vec<_>> = steps
            .iter()
            .map(|step| step.iter().map(|it| [&it["machine"], &it["rule"]]).collect())
            .collect();
        let found = json!({"arguments": arguments, "states": trace["states"], "moves": moves});
        assert_eq!(found, pinned);
    }
}

/// A cell whose key has changed is not found, and leaves the table undecided.
#[test]
fn every_option_gives_the_pinned_key_in_a_results_file() {
    for sweep in pinned("sweeps.txt").lines() {
        let arguments = format!("{sweep} --results tests/pins/results.jsonl --no-compute");
        let outcome = finish(command(&arguments).current_dir(ROOT));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{sweep}");
    }
}
