//! A verdict says what it checked, in every format and through every command.

use serde_json::{Value, json};

use crate::copies::with_file;
use crate::run;

const NEVER_ASKED: &str = include_str!("../../../../tests/data/faults/never-asked.stab");
const DEAD_RING: &str = include_str!("../../../../tests/data/faults/dead-ring.stab");
const ALL_LEGAL: &str = include_str!("../../../../tests/data/faults/all-legal.stab");
const ONLY_FAIRLY: &str = include_str!("../../../../tests/data/faults/prove-bound-fair.stab");

fn kinds(document: &Value) -> Vec<&str> {
    let warnings = document["warnings"].as_array().unwrap();
    warnings.iter().map(|warning| warning["kind"].as_str().unwrap()).collect()
}

/// The document of `question` about `text`, and that of the verification of its certificate.
fn asked_and_verified(text: &str, question: &str) -> [Value; 2] {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("certificate.json").display().to_string();
    let asked =
        with_file(text, &format!("{question} mine.stab --format json --certificate {path}"));
    [asked.json(), run(&format!("verify {path} --format json")).json()]
}

#[test]
fn the_properties_follow_the_file_and_the_notion() {
    for (arguments, checked) in [
        ("check alg3 -n 7 -l 2 -k 24", json!(["convergence", "closure", "safe", "live"])),
        ("min-k alg3 -n 4 -l 2", json!(["convergence", "closure", "safe", "live"])),
        ("time matching -n 4", json!(["convergence", "closure", "silent"])),
    ] {
        assert_eq!(
            run(&format!("{arguments} --format json")).json()["checked"],
            checked,
            "{arguments}"
        );
    }
    let pseudo =
        with_file(DEAD_RING, "check mine.stab -n 3 -k 3 --stabilization pseudo --format json");
    assert_eq!(pseudo.json()["checked"], json!(["convergence"]));
}

#[test]
fn legal_states_without_a_move_are_counted_and_told() {
    for engine in ["explicit", "symbolic"] {
        let found = with_file(
            DEAD_RING,
            &format!("check mine.stab -n 4 -k 3 --engine {engine} --format json"),
        );
        assert_eq!(found.json()["terminal_legal_states"], "1");
    }
    assert_eq!(run("check dijkstra-3 -n 4 --format json").json()["terminal_legal_states"], "0");
    assert_eq!(run("prove dijkstra-3 --format json").json()["legal_runs_can_end"], false);
    for question in ["prove -k 3", "check -n 4 -k 3", "check -n 16 -k 3", "min-k -n 4 -k 3"] {
        for document in asked_and_verified(DEAD_RING, question) {
            assert_eq!(document["checked"], json!(["convergence", "closure"]), "{question}");
            assert_eq!(document["legal_runs_can_end"], true, "{question}");
        }
        let said = with_file(DEAD_RING, &format!("{question} mine.stab")).stdout;
        assert!(
            said.contains("Checked: convergence, closure. Some legal state has no move."),
            "{said}"
        );
    }
}

#[test]
fn a_proof_and_its_verification_warn_as_a_check_does() {
    let text = ALL_LEGAL.replace(
        "x[i-1] }",
        "x[i-1]\n x[i] == 2 -> x[i] := 0\n n > 20 and x[i] > x[i-1] -> x[i] := 0 }",
    );
    for document in asked_and_verified(&text, "prove") {
        assert_eq!(kinds(&document), ["all-legal", "dead-rule"], "{document}");
    }
    for document in asked_and_verified(&text, "check -n 3") {
        assert_eq!(kinds(&document), ["all-legal", "dead-rule", "dead-rule"], "{document}");
    }
}

#[test]
fn a_leads_to_that_is_never_triggered_is_warned_of() {
    for document in asked_and_verified(NEVER_ASKED, "check") {
        assert_eq!(kinds(&document), ["never-triggered"]);
        assert!(document["scope"].as_str().unwrap().contains("`start`"));
    }
    let asked = NEVER_ASKED.replace("all(i in 0..1: s[i] == Idle)", "s[0] == Wait");
    assert!(!with_file(&asked, "check mine.stab --format json").stdout.contains("never-triggered"));
}

#[test]
fn every_format_has_the_scope_and_the_warnings() {
    let text = format!("param k\n{NEVER_ASKED}");
    for question in [
        "check -k 1",
        "time -k 1",
        "min-k -k 1",
        "table -k 1,2 --measure verdict",
        "table -k 1,2 --measure steps --pivot k",
        "table -k 1",
    ] {
        for format in ["text", "csv", "markdown", "latex", "json"] {
            let page = with_file(&text, &format!("{question} mine.stab --format {format}")).stdout;
            assert!(page.contains("every state that meets"), "{question}: {page}");
            assert!(
                page.contains("never-triggered") || page.contains("meets the trigger"),
                "{question}: {page}"
            );
        }
    }
}

#[test]
fn a_bound_on_the_moves_names_the_sizes_that_it_covers() {
    let [proof, verification] = asked_and_verified(ONLY_FAIRLY, "prove --fairness weak");
    assert_eq!([&proof["verdict"], &proof["moves_degree"]], [&json!("stabilizes"), &json!(null)]);
    assert!(!verification["claim"].as_str().unwrap().contains("O("), "{verification}");

    let unbounded_at_2 =
        ONLY_FAIRLY.replace("require n <= 4", "").replace("i > 0", "i > 0 and n == 2");
    let [proof, verification] = asked_and_verified(&unbounded_at_2, "prove --fairness weak");
    let from = proof["moves_from_n"].as_i64().unwrap();
    assert!(from > 2 && proof["from_n"] == 2, "{proof}");
    assert!(verification["claim"].as_str().unwrap().ends_with(&format!("for n >= {from}")));
}
