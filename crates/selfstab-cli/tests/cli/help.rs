//! The help, and the spellings and defaults that a newcomer tries first.

use serde_json::json;

use crate::run;

#[test]
fn a_command_shows_only_the_flags_that_it_can_use() {
    for (command, hidden) in [
        ("prove", &["-n <", "--graph", "--faults", "--stabilization"][..]),
        ("witness", &["--graph", "--faults", "--stabilization", "--engine"]),
        ("export", &["--faults", "--stabilization", "--threads"]),
    ] {
        let help = run(&format!("{command} --help")).stdout;
        assert!(
            help.contains("--demon") && hidden.iter().all(|flag| !help.contains(flag)),
            "{help}"
        );
    }
    assert!(run("check --help").stdout.contains("--graph"));
    run("prove dijkstra-3 -n 4").assert_refused("a proof is about every n");
}

#[test]
fn the_help_says_which_report_it_means() {
    for arguments in ["--help", "min-k --help", "witness --help"] {
        assert!(run(arguments).stdout.contains("Flatebo"), "{arguments}");
    }
}

#[test]
fn a_demon_may_be_a_daemon() {
    for command in ["check", "simulate", "table"] {
        let [demon, daemon] = ["demon", "daemon"]
            .map(|flag| run(&format!("{command} dijkstra-3 -n 3 --{flag} distributed")));
        assert!(demon.stdout.contains("distributed") && demon == daemon, "{daemon:?}");
    }
}

#[test]
fn a_table_with_nothing_to_minimize_has_verdicts() {
    for (arguments, measure) in [
        ("dijkstra-3 -n 3..6", "verdict"),
        ("colouring -n 3,4", "verdict"),
        ("colouring -n 3,4 -k 2..4", "min-k"),
        ("alg2 -n 3,4 -l 2", "min-k"),
    ] {
        assert_eq!(
            run(&format!("table {arguments} --format json")).json()["measure"],
            json!(measure)
        );
    }
    run("table dijkstra-k -n 3..6").assert_refused("needs the values of k");
}
