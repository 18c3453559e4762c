//! The stored documents in `tests/samples` keep opening.

use std::fs;
use std::path::Path;

use selfstab::{Check, Limits, Table, Time, TimeUnit, Verification, verify};

fn tests() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sample(name: &str) -> String {
    fs::read_to_string(tests().join("samples").join(name)).expect(name)
}

#[test]
fn tables_witnesses_and_verifications_of_format_1_keep_opening() {
    let table = Table::from_json(&sample("table-1.json")).unwrap();
    let least = table.rows().iter().map(|row| row.as_min_k().and_then(|it| it.min_k()));
    assert_eq!(least.collect::<Vec<_>>(), [None, Some(5), Some(9)]);
    assert!(table.conjecture().is_some() && table.first_difference().is_none());

    let witness = sample("witness-1.json");
    assert_eq!(Check::from_json(&witness).unwrap().trace().unwrap().steps(), 6);
    assert!(verify(&witness, &Limits::new()).unwrap().is_valid());
    assert!(Verification::from_json(&sample("verification-1.json")).unwrap().is_valid());
}

/// A certificate holds its algorithm's text, whose comments in the catalogue may change.
#[test]
fn a_certificate_with_an_earlier_text_of_a_built_in_algorithm_keeps_verifying() {
    for name in ["alg3-keep", "colouring", "ghosh"] {
        let result = verify(&sample(&format!("certificates/{name}-1.json")), &Limits::new());
        let claim = result.unwrap().claim().expect(name).to_owned();
        assert!(claim.starts_with(name) && claim.ends_with("stabilizes"), "{claim}");
    }
}

#[test]
fn documents_with_ghosts_duties_broken_claims_and_lower_bounds_keep_opening() {
    for (name, finding) in [
        ("ghost", "stabilizes"),
        ("duties", "stabilizes"),
        ("random-demon", "worst expected steps"),
        ("broken", "fails (invariant"),
    ] {
        let result = verify(&sample(&format!("certificates/{name}-1.json")), &Limits::new());
        assert!(result.unwrap().claim().expect(name).contains(finding), "{name}");
    }
    let time = Time::from_json(&sample("lower-bound-1.json")).unwrap();
    assert!(time.at_least(TimeUnit::Steps).is_some());
}

#[test]
fn documents_with_channels_keep_opening() {
    for (name, finding) in [("channels", "stabilizes"), ("queues", "fails (cycle")] {
        let result = verify(&sample(&format!("certificates/{name}-1.json")), &Limits::new());
        assert!(result.unwrap().claim().expect(name).contains(finding), "{name}");
    }
    let result = Check::from_json(&sample("certificates/queues-1.json")).unwrap();
    assert!(result.trace().unwrap().messages(0, 1, 0, 1).is_some());
}

#[test]
fn documents_among_liars_keep_opening() {
    for (name, finding) in [("liars", "stabilizes"), ("lies", "fails (cycle")] {
        let result = verify(&sample(&format!("certificates/{name}-1.json")), &Limits::new());
        let claim = result.unwrap().claim().expect(name).to_owned();
        assert!(claim.contains(&format!("at most 1 Byzantine machine: {finding}")), "{claim}");
    }
    let result = Check::from_json(&sample("certificates/lies-1.json")).unwrap();
    assert_eq!(result.trace().unwrap().byzantine(), [3]);
}
