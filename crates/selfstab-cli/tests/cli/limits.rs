//! Limits hold for building and printing too. These tests ask which limit is named, and time nothing.

use crate::run;

#[test]
fn what_is_too_large_to_build_or_print_is_stopped() {
    for arguments in [
        "table alg3 -n 3..1000 -l 1..100 --memory 30M",
        "export matching -n 10000 --to promela --memory 10M",
        "check matching -n 10000 --memory 1M",
        "witness alg2 -n 1000 -l 2 --memory 10M",
    ] {
        let outcome = run(arguments);
        let text = outcome.stdout + &outcome.stderr;
        assert!(
            outcome.status == 3 && text.contains("the memory limit of"),
            "{arguments}: {text:.300}"
        );
    }
}

#[test]
fn a_wait_for_a_results_file_is_told_and_ends_with_the_timeout() {
    let holder = tempfile::NamedTempFile::new().unwrap();
    holder.as_file().lock().unwrap();
    let outcome =
        run(&format!("table alg3 -n 3 -l 2 --timeout 10ms --results {}", holder.path().display()));
    assert!(outcome.status == 3 && outcome.stderr.starts_with("note: waiting for"), "{outcome:?}");
}

#[test]
fn at_a_limit_claims_are_undecided() {
    let outcome = run("paper --memory 1K --format json");
    let document = outcome.json();
    assert_eq!((outcome.status, &document["limit"]["kind"]), (3, &"memory".into()));
    let claims = document["claims"].as_array().unwrap();
    let outcome_of = |name| &claims.iter().find(|claim| claim["name"] == name).unwrap()["outcome"];
    assert_eq!([outcome_of("Theorem 3.5"), outcome_of("Figure 1")], ["undecided", "confirmed"]);
    assert!(
        claims.iter().all(|it| it["outcome"] == "undecided" || it["outcome"] == it["recorded"])
    );
}
