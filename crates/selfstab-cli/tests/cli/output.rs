//! What the commands print, and the status that they exit with.

use serde_json::json;

use crate::{Folder, run};

#[test]
fn a_failing_check_has_the_promised_fields() {
    let outcome = run("check alg2 -n 5 -l 2 -k 6 --engine explicit --format json");
    let document = outcome.json();
    assert_eq!(outcome.status, 1);
    for (field, value) in [
        ("format", json!(1)),
        ("version", json!(env!("CARGO_PKG_VERSION"))),
        ("algorithm", json!("alg2")),
        ("protocol", json!(run("list alg2").stdout)),
        ("params", json!({"n": 5, "l": 2, "k": 6})),
        ("demon", json!("central")),
        ("fairness", json!("none")),
        ("engine", json!("explicit")),
        ("symmetry", json!(true)),
        ("states", json!("7776")),
        ("orbits", json!("1296")),
        ("verdict", json!("fails")),
        ("violation", json!("cycle")),
    ] {
        assert_eq!(document[field], value, "{field}");
    }
    let trace = &document["trace"];
    let states: Vec<Vec<u64>> = serde_json::from_value(trace["states"].clone()).unwrap();
    let shifted = states[0].iter().map(|value| (value + trace["shift"].as_u64().unwrap()) % 6);
    assert_eq!(states.last(), Some(&shifted.collect()));
    assert_eq!(trace["moves"].as_array().unwrap().len(), states.len() - 1);
    assert_eq!((&trace["variables"], &trace["shifted"]), (&json!(["S"]), &json!(["S"])));
}

#[test]
fn min_k_has_the_promised_fields() {
    let mut document = run("min-k alg3 -n 5 -l 2 --format json").json();
    document.as_object_mut().unwrap().remove("version");
    let expected = json!({
        "format": 1, "algorithm": "alg3", "params": {"n": 5, "l": 2},
        "demon": "central", "fairness": "none", "least": "k", "status": "exact",
        "min_k": 13, "stable_from": 13, "at_least": 13, "at_most": 13,
        "searched": [[3, null]], "failing_k": [3, 4, 5, 6, 7, 8, 9, 10, 11, 12],
        "checked": ["convergence", "closure", "safe", "live"], "legal_runs_can_end": null,
        "paper": {"lower": 13, "upper": 14}, "limit": null,
    });
    assert_eq!(document, expected);
}

#[test]
fn time_counts_only_what_it_is_asked_to() {
    let document = run("time alg2 -n 5 -l 2 -k 7 --measure rounds,steps --format json").json();
    let figures = ["steps", "moves", "rounds"].map(|unit| document[unit].as_u64());
    assert_eq!(figures, [Some(34), None, Some(7)]);
    let failing = run("time alg2 -n 5 -l 2 -k 6");
    assert!(failing.status == 1 && failing.stdout.contains("Violation: cycle"), "{failing:?}");
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    for arguments in [
        "check alg3 -n 5 -l 2 -k 12 --engine explicit",
        "check alg3 -n 5 -l 2 -k 14 --demon distributed --engine symbolic",
        "check alg3 -n 7 -l 2 -k 23",
        "min-k alg3 -n 6 -l 2 --demon distributed",
        "time alg3 -n 4 -l 2 -k 10 --demon distributed",
    ] {
        let [one, two, five] =
            [1, 2, 5].map(|threads| run(&format!("{arguments} --format json --threads {threads}")));
        assert!(one.status <= 1, "{one:?}");
        assert_eq!((&one, &one), (&two, &five));
    }
}

#[test]
fn every_listed_algorithm_has_a_text() {
    let document = run("list --format json").json();
    let algorithms = document["algorithms"].as_array().unwrap();
    assert_eq!(run("list").stdout.lines().count(), algorithms.len() + 1);
    for algorithm in algorithms {
        let name = algorithm["name"].as_str().unwrap();
        assert_eq!(algorithm["protocol"], run(&format!("list {name}")).stdout);
    }
}

#[test]
fn an_export_names_its_instance_and_demon() {
    for language in ["promela", "smv", "dot"] {
        let outcome =
            run(&format!("export alg2 -n 3 -l 1 -k n-1 --demon distributed --to {language}"));
        assert_eq!(outcome.status, 0);
        assert!(
            outcome.stdout.contains("alg2, n = 3, l = 1, k = 2; distributed demon"),
            "{language}"
        );
    }
}

#[test]
fn a_model_without_a_start_is_not_exported() {
    let folder = Folder::new();
    let rules = "ring 3\nvar S in 0..1\nconst id in 0..1\n\
                 machine i in 0..2 { true -> S[i] := 1 - S[i] }\nlegal false\n";
    for (line, language, cause) in [
        ("assume distinct(id)", "promela", "satisfy `assume`"),
        ("assume distinct(id)", "smv", "satisfy `assume`"),
        ("start S[0] > 1", "prism", "no state meets `start`"),
    ] {
        folder.write("mine.stab", &format!("{rules}{line}\n"));
        folder.run(&format!("export mine.stab --to {language}")).assert_refused(cause);
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let source = run("list alg3").stdout;
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let directory = tempfile::tempdir().unwrap();
    let [plain, others @ ..] = [source.into_bytes(), windows.into_bytes(), utf16].map(|bytes| {
        std::fs::write(directory.path().join("mine.stab"), bytes).unwrap();
        let mut command = crate::command("check mine.stab -n 4 -l 2 -k 8 --format json");
        crate::finish(command.current_dir(&directory))
    });
    assert_eq!(plain.status, 1);
    assert!(others.iter().all(|other| *other == plain));
}
