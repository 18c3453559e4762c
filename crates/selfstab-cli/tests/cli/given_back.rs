//! Finding a bug: `--watch`, and all that selfstab prints, given back to it.

use serde_json::{Value, json};

use crate::{Folder, Outcome, command, finish, run};

const ELECTION: &str = include_str!("../../../../benches/corpus/election.stab");
const FAILS: &str = "hsu-huang --graph cycle -n 4 --demon distributed";

/// Runs `arguments`, and then each of `flags` with a value that may have spaces.
fn with(arguments: &str, flags: &[(&str, &str)]) -> Outcome {
    finish(command(arguments).args(flags.iter().map(|(flag, value)| format!("{flag}={value}"))))
}

#[test]
fn a_watch_is_shown_for_the_state_or_for_each_machine() {
    let run = "simulate hsu-huang --graph path -n 3 --start 1,none,1 --schedule 1=0";
    let watches = ["married", "count(j in 0..n-1: single(j))", "P[P[i]]", "enabled(2)"];
    let watches = watches.map(|watch| ("--watch", watch));
    let watched = json!({
        "married": [[false, false, false], [true, true, false]],
        "count(j in 0..n-1: single(j))": [1, 0],
        "P[P[i]]": [[null, "undefined", null], [0, 1, 0]],
        "enabled(2)": [0, 1],
    });
    let document = with(&format!("{run} --format json"), &watches);
    assert_eq!(document.json()["trace"]["watched"], watched);
    let csv = with(&format!("{run} --format csv"), &watches).stdout;
    assert!(csv.contains("legal,married(0),married(1),married(2),count(j in"), "{csv}");
    assert!(csv.contains("no,false,false,false,1,none,undefined,none,0,"), "{csv}");
    let read = selfstab::Simulation::from_json(&document.stdout).unwrap();
    assert_eq!(read.render(selfstab::Format::Csv), csv);
    assert_eq!(read.trace().watched_values("P[P[i]]", 0).unwrap(), ["none", "undefined", "none"]);
    for format in ["text", "markdown", "latex"] {
        assert!(with(&format!("{run} --format {format}"), &watches).stdout.contains("married(2)"));
    }
    with(run, &[("--watch", "maried")]).assert_refused("did you mean `married`");
    with(run, &[("--watch", "neighbours(0)")]).assert_refused("found a set");
    with(run, &[("--watch", "1, 2")]).assert_refused("found a list");
}

#[test]
fn every_command_that_shows_a_run_takes_a_watch() {
    for (question, trace) in [
        ("check dijkstra-k -n 4 -k 2", "/trace"),
        ("check dijkstra-k -n 5 -k 2 --faults 2", "/trace"),
        ("prove dijkstra-k -k 2", "/trace"),
        ("witness alg3 -n 5 -l 2", "/trace"),
        ("time hsu-huang --graph connected -n 4", "/runs/rounds"),
        ("time random-colouring --graph connected -n 3", "/worst_starts/expected_steps/trace"),
        ("table hsu-huang --graph trees -n 4 --by diameter --measure moves", "/rows/1/runs/moves"),
    ] {
        let document = run(&format!("{question} --watch privileged --format json")).json();
        let trace = document.pointer(trace).unwrap();
        for (state, watched) in
            trace["watched"]["privileged"].as_array().unwrap().iter().enumerate()
        {
            let machines = watched.as_array().unwrap().iter().enumerate();
            let privileged: Value =
                machines.filter(|(_, is)| **is == true).map(|(machine, _)| machine).collect();
            assert_eq!(privileged, trace["privileged"][state], "{question}");
        }
    }
    run("table dijkstra-k -n 3 -k 2..4 --watch terminal").assert_refused("no run to watch");
    let table = "table dijkstra-k -n 4 -k 1..2 --measure verdict --format json";
    let refused = with(table, &[("--watch", "sum(j in 0..(k - 1) * 10 ^ 7: S[0])")]);
    assert!(refused.status == 2 && refused.stderr.contains("the watch `sum("), "{refused:?}");
}

#[test]
fn a_state_is_read_in_every_form_in_which_it_is_printed() {
    let folder = Folder::new();
    folder.write("election.stab", ELECTION);
    let election = format!("{} --graph path -n 3", folder.path("election.stab").display());
    for instance in [&*election, "dijkstra-4 -n 3", "hsu-huang --graph cycle -n 4"] {
        let first = |flags: &str| {
            run(&format!("simulate {instance} --steps 1 --seed 3 --watch terminal {flags}"))
        };
        let result = first("--format json").json();
        let (trace, state) = (&result["trace"], &result["trace"]["states"][0]);
        let row = |format: &str, start: &str| {
            let page = first(&format!("--format {format}")).stdout;
            page.lines()
                .find(|line| line.split_whitespace().collect::<String>().starts_with(start))
                .unwrap()
                .to_owned()
        };
        let refusal = with(
            &format!("simulate {instance} --schedule 0+1"),
            &[("--start", &state.to_string())],
        );
        let described = refusal.stderr.rsplit_once(", with ").unwrap().1.to_owned();
        let python =
            state.to_string().replace('"', "'").replace("null", "None").replace("true", "True");
        folder.write("run.json", &format!("\u{feff}{result:#}").replace('\n', "\r\n"));
        let file = folder.path("run.json").display().to_string();
        let mut rows = vec![row("text", "0"), row("csv", "0,"), row("markdown", "|0|")];
        // LaTeX breaks a wide trace into several tables.
        rows.extend(instance.starts_with("hsu-huang").then(|| row("latex", "0&")));
        for text in
            [result.to_string(), trace.to_string(), state.to_string(), python, described, file]
                .into_iter()
                .chain(rows)
        {
            let again = with(
                &format!("simulate {instance} --steps 0 --format json"),
                &[("--start", &text)],
            );
            assert_eq!(again.status, 0, "{text}: {again:?}");
            assert_eq!(&again.json()["trace"]["states"][0], state, "{text}");
        }
    }
    let start = |text| with("simulate dijkstra-4 -n 3", &[("--start", text)]);
    start("up = [true, false, false]").assert_refused("it lacks");
    start("{\"verdict\": \"stabilizes\", \"trace\": null}").assert_refused("has no run");
    start("{\"states\": [[").assert_refused("not the JSON of a run");
    start(&run("check dijkstra-k -n 3 -k 1 --format json").stdout)
        .assert_refused("that run has the variables");
    let other = run(&format!("check {FAILS} --format json")).stdout;
    with("simulate hsu-huang --graph complete -n 4", &[("--start", &other)])
        .assert_refused("another graph, or in another numbering: 0-1,0-3,1-2,2-3");
}

#[test]
fn a_run_is_replayed_from_its_json_or_from_its_column_of_moves() {
    for (question, instance, trace) in [
        ("check", FAILS, "/trace"),
        ("time", "hsu-huang --graph complete -n 4", "/runs/steps"),
        ("simulate --fault 2 --steps 9", "herman -n 5 --demon synchronous", "/trace"),
        ("check", "alg3 -n 5 -l 2 -k 12", "/trace"),
    ] {
        let result = run(&format!("{question} {instance} --format json"));
        let again = with(
            &format!("simulate {instance} --seed 9 --format json"),
            &[("--schedule", &result.stdout)],
        );
        for field in ["states", "moves"] {
            assert_eq!(
                again.json()["trace"][field],
                result.json().pointer(trace).unwrap()[field],
                "{instance}"
            );
        }
    }
    for instance in ["turau --graph path -n 5 --demon distributed", "dijkstra-3 -n 5"] {
        let first = |format: &str| run(&format!("simulate {instance} --seed 1 --format {format}"));
        let (trace, csv) = (first("json").json()["trace"].take(), first("csv").stdout);
        let mut rows = csv::Reader::from_reader(csv.as_bytes());
        let column = rows.headers().unwrap().iter().position(|name| name == "moves").unwrap();
        let moves: Vec<String> =
            rows.records().map(|row| row.unwrap()[column].to_owned()).collect();
        for schedule in [moves.join("\n"), moves.join("; "), trace["moves"].to_string()] {
            let flags = [("--start", &*trace.to_string()), ("--schedule", &schedule)];
            let again = with(&format!("simulate {instance} --format json"), &flags);
            assert_eq!(again.json()["trace"], trace, "{schedule}");
        }
    }
}

#[test]
fn a_schedule_names_rules_by_their_labels() {
    let scheduled = |schedule: &str| {
        run(&format!(
            "simulate hsu-huang --graph path -n 3 --start none,none,none --format json --schedule {schedule}"
        ))
    };
    let moves = scheduled("2,1").json()["trace"]["moves"].take();
    let [first, second] = [0, 1].map(|step| moves[step][0]["label"].as_str().unwrap());
    for schedule in [format!("2:{first},1:{second}"), format!("2:{first},{second}")] {
        assert_eq!(scheduled(&schedule).json()["trace"]["moves"], moves);
    }
    scheduled(&format!("2:{second}"))
        .assert_refused(&format!("machine 2 cannot move by `{second}`"));
    scheduled(second).assert_refused("no machine can move by");
    scheduled("2:nothing").assert_refused("unknown label `nothing`");
}

#[test]
fn a_graph_is_read_as_it_is_printed() {
    let graph6 = |graph: &str| {
        with("check mis --format json", &[("--graph", graph)]).json()["graph"]["graph6"].take()
    };
    for text in ["C\\", "graph6 C\\", ">>graph6<<C\\", "0-2,0-3,1-2,2-3 (graph6 C\\)."] {
        assert_eq!(graph6(text), "C\\", "{text}");
    }
    assert_eq!(graph6(":Bd"), "Bg");
    // As in a file, graph6 settles no root.
    assert_eq!(run("check bfs-tree --graph Bg --format json").json()["graphs"]["count"], 2);
    run("check mis --graph C?").assert_refused("`C?` as graph6");
}

#[test]
fn a_simulation_finds_a_start_that_chance_would_miss() {
    let folder = Folder::new();
    folder.write("election.stab", ELECTION);
    let outcome = folder.run("simulate election.stab --graph grid:5x5");
    assert!(outcome.stdout.contains("The run is legal from row"), "{outcome:?}");
}
