//! `synthesize`: what it finds passes the other commands, and what it calls impossible has a certificate.

use serde_json::{Value, json};

use crate::{Folder, sample};

const RING: &str = include_str!("../../../../benches/synthesis/token-ring.stab");
const COLOUR: &str = include_str!("../../../../benches/synthesis/colour.stab");
const ORIENT: &str = include_str!("../../../../benches/synthesis/orient.stab");

fn folder(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("p.stab", text);
    folder
}

#[test]
fn the_least_k_has_a_protocol_and_each_below_it_a_proof() {
    let folder = folder(RING);
    let outcome = folder.run(
        "synthesize p.stab -n 2..5 -k 2..6 --output f.stab --certificate c.json --format json",
    );
    let result = outcome.json();
    assert_eq!(
        (outcome.status, &result["verdict"], &result["min_k"]),
        (0, &json!("found"), &json!(4))
    );
    assert_eq!((&result["impossible_k"], &result["sizes"]), (&json!([2, 3]), &json!([2, 3, 4, 5])));
    assert_eq!(result["protocol"], folder.read("f.stab"));
    assert!(folder.read("f.stab").starts_with("# Dijkstra's problem"));
    (2..=5).for_each(|n| assert_eq!(folder.run(&format!("check f.stab -n {n} -k 4")).status, 0));
    let steps = &folder.run("time f.stab -n 5 -k 4 --format json").json()["steps"];
    assert_eq!(result["worst_time"], json!({"n": 5, "steps": steps}));
    folder.run("check f.stab -n 5 -k 5").assert_refused("k == 4");
    let claim = folder.run("verify c.json").stdout;
    assert!(
        claim.starts_with("valid")
            && claim.contains("with k = 3, impossible for n = 2..5 together"),
        "{claim}"
    );
}

#[test]
fn a_proof_feeds_back_the_sizes_that_fail() {
    let folder = folder(RING);
    let outcome = folder.run("synthesize p.stab -n 2 -k 3 --prove --format json");
    assert_eq!((outcome.status, &outcome.json()["sizes"]), (1, &json!([2, 3, 4, 5])));
    folder.write("p.stab", COLOUR);
    assert_eq!(
        folder.run("synthesize p.stab -n 3 --prove --output f.stab --format json").json()["every_n"],
        true
    );
    assert_eq!(folder.run("prove f.stab").status, 0);
    folder.write("p.stab", &format!("{COLOUR}start x[0] == 0"));
    let unproved = folder.run("synthesize p.stab -n 3 --prove");
    assert!(
        unproved.status == 3 && unproved.stdout.contains("are not proved for every n"),
        "{unproved:?}"
    );
}

#[test]
fn pointers_are_tabled_as_left_and_right_and_symmetry_ties_them() {
    let folder = folder(&ORIENT.replace("n mod 2 == 1", "true").replace("always ", ""));
    let text = folder.read("p.stab").replace("reads x[i-1], x[i+1]", "reads way[i-1], way[i+1]");
    folder.write("p.stab", &text);
    assert_eq!(folder.run("synthesize p.stab -n 4 -k 1 --demon synchronous").status, 1);
    folder.write("p.stab", &text.replace("symmetric", ""));
    assert_eq!(
        folder.run("synthesize p.stab -n 4 -k 1 --demon synchronous --output f.stab").status,
        0
    );
    assert_eq!(folder.run("check f.stab -n 4 -k 1 --demon synchronous").status, 0);
    folder.write("p.stab", &text.replace("require n >= 3", "require n >= 2"));
    folder.run("synthesize p.stab -n 2 -k 1").assert_refused("a ring of two");
}

#[test]
fn one_seed_gives_one_protocol_whatever_the_threads() {
    let folder = folder(include_str!("../../../../benches/synthesis/leader.stab"));
    let [one, many] = [1, 4].map(|threads| {
        folder.run(&format!("synthesize p.stab -n 2,3,5 --seed 2 --threads {threads}"))
    });
    assert!(one.status == 0 && one == many, "{one:?}\n{many:?}");
}

#[test]
fn a_forged_proof_is_invalid() {
    let folder = folder(RING);
    assert_eq!(folder.run("synthesize p.stab -n 2..5 -k 3 --certificate c.json").status, 1);
    let honest: Value = serde_json::from_str(&folder.read("c.json")).unwrap();
    let proof = "/refutations/0/proof";
    for (place, forged, cause) in [
        ("/refutations/0/sizes".to_owned(), json!([2, 3, 4]), "show no violation"),
        ("/refutations/0/params/k".to_owned(), json!(4), "do not fit"),
        ("/fairness".to_owned(), json!("gouda"), "no premise"),
        ("/protocol".to_owned(), json!(RING.replace("live every machine", "")), "clause"),
        (format!("{proof}/premises/0"), json!([1]), "no premise"),
        (format!("{proof}/breaches/0/clause"), json!([]), "show no violation"),
        (format!("{proof}/breaches/0/clause"), json!([i32::MIN]), "show no violation"),
        (
            format!("{proof}/breaches/0/runs/0"),
            json!({"start": [0, 0], "steps": [[[9, 9, []]]]}),
            "show no violation",
        ),
        (format!("{proof}/derived/0/1"), json!([1 << 30]), "does not follow"),
        (format!("{proof}/derived"), json!([]), "contradiction"),
    ] {
        let mut certificate = honest.clone();
        *certificate.pointer_mut(&place).unwrap() = forged;
        folder.write("forged.json", &certificate.to_string());
        let outcome = folder.run("verify forged.json");
        assert!(outcome.status == 1 && outcome.stdout.contains(cause), "{place}: {outcome:?}");
    }
}

#[test]
fn an_output_replaces_only_an_earlier_one_that_is_unedited() {
    let (folder, command) = (folder(COLOUR), "synthesize p.stab -n 3 --output");
    assert_eq!([0, 0], [(); 2].map(|()| folder.run(&format!("{command} f.stab")).status));
    folder.write("f.stab", &folder.read("f.stab").replace("Three", "My"));
    folder.run(&format!("{command} f.stab")).assert_refused("--force");
    assert_eq!(folder.run(&format!("{command} f.stab --force")).status, 0);
    folder.run(&format!("{command} p.stab --force")).assert_refused("also uses");
}

#[test]
fn what_cannot_be_served_is_refused_by_name() {
    let folder = folder(RING);
    for command in [
        "check -n 3",
        "prove",
        "time -n 3",
        "simulate -n 3",
        "export -n 3 --to smv",
        "min-k -n 3",
        "table -n 3",
    ] {
        let (name, flags) = command.split_once(' ').unwrap_or((command, ""));
        folder.run(&format!("{name} p.stab {flags} -k 3")).assert_refused("`unknown`");
    }
    for (flags, cause) in [
        ("-n 3 -k 60", "too large"),
        ("-n 3 -k 2000000000", "too large"),
        ("-n 2..100000000 -k 2", "64 machines"),
        ("-n 3,4 -k n", "one table serves all sizes"),
        ("-n 3 -k 2 --atomicity read-write", "read-write"),
        ("-n 3 -k 2 --byzantine 1", "Byzantine"),
    ] {
        folder.run(&format!("synthesize p.stab {flags}")).assert_refused(cause);
    }
    for (old, new, cause) in [
        ("x[i-1] writes", "x[x[i]] writes", "depends on the state"),
        ("writes x[i]", "writes x[i-1]", "not its own"),
        ("unknown reads x[i-1]", "unknown symmetric reads x[i-1]", "other side"),
        ("0..k-1", "0..n-1", "same values"),
        ("0..k-1", "0.. from 0..k-1", "nbounded"),
        ("unknown reads x[n-1] writes x[0]", "true -> random v in 0..1: x[0] := v", "`random`"),
    ] {
        folder.write("p.stab", &RING.replace(old, new));
        folder.run("synthesize p.stab -n 3,4 -k 2").assert_refused(cause);
    }
    folder.run("synthesize dijkstra-3 -n 3").assert_refused("no `unknown`");
}

#[test]
fn unknown_is_still_a_name() {
    let folder = folder(
        "ring 3\nvar unknown in 0..1\nmachine i in 0..2 {\nunknown: unknown[i] == 1 -> unknown[i] := 0\n}\nlegal terminal",
    );
    assert_eq!(folder.run("check p.stab").status, 0);
}

#[test]
fn a_limit_leaves_it_undecided() {
    let outcome = folder(RING).run("synthesize p.stab -n 2..8 -k 4 --timeout 1ms --format json");
    assert_eq!((outcome.status, &outcome.json()["limit"]["kind"]), (3, &json!("timeout")));
}

#[test]
fn the_stored_documents_keep_opening() {
    let certificate = sample("certificates/impossible-1.json");
    assert!(selfstab::verify_file(certificate, &selfstab::Limits::new()).unwrap().is_valid());
    let result = selfstab::Synthesis::from_json(
        &std::fs::read_to_string(sample("synthesis-1.json")).unwrap(),
    )
    .unwrap();
    assert_eq!((result.min_k(), result.impossible_k()), (Some(4), &[2, 3][..]));
    assert!(result.certificate(&selfstab::Limits::new()).unwrap().contains("refutations"));
}
