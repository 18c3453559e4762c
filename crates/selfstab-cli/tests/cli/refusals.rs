//! Bad input, and searches that are too large: a one-line cause and the right status.

use crate::{command, finish, run};

#[test]
fn bad_input_is_refused_in_one_line() {
    for (arguments, cause) in [
        ("chek alg3", "similar subcommand exists: 'check'"),
        ("check", "<ALGORITHM>"),
        ("check alg3 --demn central", "similar argument exists: '--demon'"),
        ("check alg-3 -n 5 -l 2 -k 9", "did you mean `alg3`?"),
        ("check missing.stab -n 5", "missing.stab: "),
        ("check alg3 -n 5", "needs a value for l and for k"),
        ("check alg3 -n 0 -l 2 -k 9", "n = 0"),
        ("check alg3 -n -3 -l 2 -k 9", "n = -3"),
        ("check alg3 -n 5 -l 0 -k 9", "l = 0"),
        ("check alg3 -n 5 -l 2 -k 0", "k = 0"),
        ("check alg3 -n 3..5 -l 2 -k 9", "n needs one value"),
        ("check alg3 -n 5 -l 2 -k 2.5", "k = 2.5"),
        ("check alg3 -n 99999999999999999999 -l 2 -k 9", "n = 99999999999999999999"),
        ("check alg3 -n 1000000000 -l 2 -k 9", "machines"),
        ("check alg3 -n 5 -l 2 -k 1000000000000", "values"),
        ("check alg3 -n 5 -l 2 -k 9 --set c", "NAME=VALUE"),
        ("check alg3 -n 5 -l 2 -k 9 --set k=8", "given twice"),
        ("check alg1 -n 4 -l 2 --set sprad=3", "did you mean `spread`?"),
        ("check alg1 -n 4 -l 2 --engine window", "does not cover unbounded variables"),
        ("check alg3 -n 5 -l 2 -k 9 --demon distribted", "did you mean `distributed`?"),
        ("check alg3 -n 5 -l 2 -k 9 --format yaml", "the choices are text, json"),
        ("check alg3 -n 5 -l 2 -k 9 --threads 0", "from 1 to"),
        ("check alg3 -n 5 -l 2 -k 9 --memory lots", "such as 512M"),
        ("check alg3 -n 5 -l 2 -k 9 --timeout -1", "such as 90s"),
        ("check alg3 -n 5 -l 2 -k 2 --engine window", "k > l"),
        ("min-k alg3 -n 5 -l 2 -k 20..3", "from low to high"),
        ("min-k alg3 -n 1 -l 2", "n = 1"),
        ("min-k alg3 -n 5 -l 2 -k 9 --least c", "unknown parameter `c`"),
        ("time alg3 -n 4 -l 2 -k 9 --engine window", "not times"),
        ("simulate alg2 -n 3 -l 1 -k 3 --start 0,0,0 --schedule 0,0", "step 1: machine 0"),
        ("export alg1 -n 3 -l 1 --to smv", "unbounded values"),
        ("export alg2 -n 9 -l 1 -k 9 --to dot", "draw a smaller instance"),
        ("check alg3 -n 5 -l 2 -k 9 -c 1", "--set NAME=VALUE"),
        ("check alg3 -n 5 -l 2 -k 9 --certificate missing/proof.json", "cannot write missing/"),
        ("check alg3 -n 5 -l 2 -k 9 --certificate mine.stab", "never overwritten"),
        ("list alg33", "did you mean `alg3`?"),
    ] {
        run(arguments).assert_refused(cause);
    }
}

#[test]
fn a_mistake_in_a_file_is_pointed_at() {
    let directory = tempfile::tempdir().unwrap();
    let source = run("list alg2").stdout.replace("S[i] := S[i-1]", "S[i] := T[i-1]");
    std::fs::write(directory.path().join("mine.stab"), source).unwrap();
    let check = |name| finish(command("check -n 3 -l 1 -k 3").arg(name).current_dir(&directory));
    let outcome = check("mine.stab");
    assert!(outcome.status == 2 && outcome.stderr.contains("--> mine.stab:"), "{outcome:?}");
    check("mine").assert_refused("did you mean `mine.stab`?");
}

#[test]
fn a_search_too_large_for_memory_is_undecided() {
    let outcome = run("check alg3 -n 9 -l 2 -k 39 --engine explicit --memory 1G --format json");
    let document = outcome.json();
    assert_eq!((outcome.status, &document["verdict"]), (3, &"undecided".into()));
    assert_eq!(document["limit"]["kind"], "memory");
}

#[test]
fn a_timeout_leaves_the_interval_proved() {
    let outcome = run("min-k alg3 -n 80 -l 2 --timeout 200ms --format json");
    let document = outcome.json();
    assert_eq!((outcome.status, &document["status"]), (3, &"undecided".into()));
    assert!(document["at_least"].as_u64().unwrap() < document["at_most"].as_u64().unwrap());
    assert!(document["min_k"].is_null());
}
