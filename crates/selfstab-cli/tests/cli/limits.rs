//! Limits hold for building and printing too. These tests ask which limit is named, and time nothing.

use crate::{Folder, run};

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

/// Runs the command in `folder` under `ulimit` with these flags.
#[cfg(target_os = "linux")]
fn limited(folder: &Folder, ulimit: &str, arguments: &str) -> crate::Outcome {
    let mut shell = std::process::Command::new("sh");
    let script = format!("ulimit {ulimit}; exec timeout -s KILL 120 \"$@\"");
    shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_selfstab")]).args(arguments.split(' '));
    crate::finish(shell.current_dir(&folder.0).env_remove("OXIDD_STACK_SIZE"))
}

#[cfg(target_os = "linux")]
#[test]
fn diagrams_are_made_and_checked_under_a_ulimit() {
    for ulimit in ["-v 1000000", "-d 300000"] {
        let folder = Folder::new();
        let check = "check dijkstra-3 -n 6 --faults 1 --threads 64 --certificate c.json";
        for arguments in [check, "verify c.json"] {
            let outcome = limited(&folder, ulimit, arguments);
            assert_eq!(outcome.status, 0, "{ulimit}: {outcome:?}");
        }
        assert!(folder.read("c.json").contains("\"diagrams\""));
        let tight = limited(&folder, "-d 40000", "verify c.json");
        assert!(tight.status == 3 && tight.stderr.contains("`ulimit`"), "{tight:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn each_ulimit_lowers_the_memory_allowed() {
    for ulimit in ["-v 500000", "-d 500000", "-m 500000"] {
        let search = "check alg3 -n 8 -l 2 -k 31 --engine explicit --format json";
        let outcome = limited(&Folder::new(), ulimit, search).json();
        let allowed: u64 = outcome["limit"]["allowed"].as_str().unwrap().parse().unwrap();
        assert!(allowed < 500_000 << 10, "{ulimit}: {allowed}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_ring_is_drawn_in_little_memory() {
    let folder = Folder::new();
    let run = "simulate dijkstra-k -n 10000 -k 3 --steps 1 --format json --plot ring.tex";
    let outcome = limited(&folder, "-d 200000", run);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(folder.read("ring.tex").matches("\\filldraw").count() >= 2 * 10_000);
}

#[test]
fn the_certificates_of_a_table_get_only_the_time_that_is_left() {
    let folder = Folder::new();
    assert_eq!(folder.run("table alg3 -n 3 -l 2 --results results").status, 0);
    let outcome = folder
        .run("table alg3 -n 3,300 -l 2 --results results --timeout 500ms --certificate cells");
    assert!(outcome.status == 3 && outcome.stderr.contains("the time limit"), "{outcome:?}");
    assert_eq!(std::fs::read_dir(folder.path("cells")).unwrap().count(), 0);
}
