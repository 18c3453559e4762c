//! `--engine bfs`, and the automorphisms that it uses.

use serde_json::json;

use crate::{Folder, run};

#[test]
fn a_result_says_how_many_automorphisms_it_used() {
    let question = "time hsu-huang --graph complete -n 4 --engine bfs";
    assert!(
        run(question).stdout.contains("Engine: bfs. 256 states (3 legal), up to 24 automorphisms.")
    );
    let [reduced, plain] =
        ["", "--no-symmetry"].map(|flag| run(&format!("{question} {flag} --format json")).json());
    assert_eq!([&reduced["automorphisms"], &plain["automorphisms"]], [&json!("24"), &json!(null)]);
    assert_eq!([&reduced["legal_states"], &plain["legal_states"]], [&json!("3"); 2]);
}

#[test]
fn auto_lists_the_orbits_of_a_complete_graph_alike_on_any_threads() {
    let [one, three] = [1, 3].map(|threads| {
        run(&format!(
            "time hsu-huang --graph complete -n 9 --measure moves --threads {threads} --format json"
        ))
    });
    assert_eq!((&one.json()["engine"], &one), (&json!("bfs"), &three));
}

#[test]
fn its_results_have_certificates_and_fill_tables() {
    let folder = Folder::new();
    for (question, status) in [
        ("time hsu-huang --graph complete -n 4", 0),
        ("check hsu-huang --graph complete -n 4 --demon distributed --fairness weak", 1),
        ("check dijkstra-k -n 5 -k 3", 1),
        ("time dijkstra-k -n 4 -k 4 --faults 1", 0),
    ] {
        let written = folder.run(&format!("{question} --engine bfs --certificate out.json"));
        assert_eq!((written.status, written.stderr.as_str()), (status, ""), "{question}");
        assert!(folder.run("verify out.json").stdout.starts_with("valid:"), "{question}");
    }
    let [listed, diagrams] = ["bfs", "symbolic"].map(|engine| {
        run(&format!(
            "table grundy --graph connected -n 3..4 --measure rounds --engine {engine} --format csv"
        ))
    });
    assert_eq!((listed.status, &listed), (0, &diagrams));
    run("check herman -n 3 --engine bfs").assert_refused("does not cover `random`");
}
