//! A least value never hides that a larger one fails.

use serde_json::json;

use crate::{command, finish, run};

const UNISON: &str = "unison -n 4 -k 2..8 --demon synchronous";

#[test]
fn a_small_range_is_decided_whole() {
    let [usual, every] =
        ["", "--every"].map(|flag| run(&format!("min-k {UNISON} {flag} --format json")).json());
    assert_eq!(usual["decided_to"], 8);
    assert_eq!(usual["failing_k"], every["failing_k"]);
    assert!(
        usual["failing_k"].as_array().unwrap().contains(&json!(4))
            && usual["min_k"].as_i64() < Some(4)
    );
    assert!(
        run(&format!("min-k {UNISON}")).stdout.lines().next().unwrap().ends_with("but 4 fails")
    );
}

#[test]
fn every_layout_shows_a_larger_value_that_fails() {
    for layout in ["", "--pivot l", "--columns n,min_k", "--pivot l --columns min_k"] {
        for format in ["text", "csv", "markdown", "latex"] {
            let page = run(&format!("table alg3 -n 3,4 -l 1,2 {layout} --format {format}")).stdout;
            assert!(
                page.contains("2, but 3 fails") || page.contains("larger_failing"),
                "{layout}: {page}"
            );
        }
    }
}

#[test]
fn such_a_cell_agrees_with_no_threshold() {
    for (conjecture, status) in [("2", 1), ("4", 1), ("min_k==2", 0), ("stable_from==4", 0)] {
        assert_eq!(
            run(&format!("table alg3 -n 3 -l 1 --conjecture {conjecture}")).status,
            status,
            "{conjecture}"
        );
    }
}

#[test]
fn a_conjecture_that_meets_no_cell_is_undecided() {
    let outcome = run("table dijkstra-k -n 3,4 -k 5..6 --conjecture n-1");
    assert!(outcome.status == 3 && outcome.stdout.contains("compared with no cell"), "{outcome:?}");
}

#[test]
fn a_long_range_ends_at_one_place_however_it_is_computed() {
    let directory = tempfile::tempdir().unwrap();
    let row = |flags: &str| {
        let mut table = command(&format!("table dijkstra-k -n 5 {flags} --format json"));
        finish(table.current_dir(&directory)).json()["rows"][0].take()
    };
    let unbroken = row("-k 2..100000 --threads 1");
    assert!((10..100_000).contains(&unbroken["decided_to"].as_i64().unwrap()), "{unbroken}");
    assert_eq!(row("-k 2..12 --results kept")["decided_to"], 12);
    assert_eq!(row("-k 2..100000 --results kept --threads 2"), unbroken);
}

#[test]
fn each_measure_names_its_own_worst_graph() {
    let question = "hsu-huang --graph connected -n 4 --measure moves,rounds";
    let worst = run(&format!("time {question} --format json")).json()["worst_graphs"].take();
    let [moves, rounds] = ["moves", "rounds"].map(|unit| worst[unit]["graph6"].as_str().unwrap());
    let table = run(&format!("table {question} --columns moves_graph6,rounds_graph6 --format csv"));
    assert_eq!(table.stdout, format!("moves_graph6,rounds_graph6\n{moves},{rounds}\n"));
    assert_ne!(moves, rounds);
}
