//! Unbounded variables through every command.

use serde_json::{Value, json};

use crate::{Folder, run, sample};

const DISTANCES: &str = include_str!("../../../../benches/corpus/distances.stab");

/// Clocks that keep in step with their neighbours, and never stop.
const UNISON: &str = "param n\nchain n\nvar c in 0.. from 0..3\n\
    machine i in 0..n-1 { all(j in neighbours(i): c[i] <= c[j]) -> c[i] := c[i] + 1 }\n\
    legal all(i in 1..n-1: c[i] in c[i-1] - 1..c[i-1] + 1)\nlive every machine\n";

fn with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("mine.stab", text);
    folder
}

fn pair(declaration: &str, rule: &str, goal: &str) -> Folder {
    with(&format!("ring 2\nvar x in {declaration}\nmachine i in 0..1 {{ {rule} }}\n{goal}\n"))
}

/// Asks `question` with a certificate, which has to be valid, and gives the answer.
#[track_caller]
fn certified(folder: &Folder, question: &str) -> Value {
    let answer = folder.run(&format!("{question} --format json --certificate proof.json"));
    let verified = folder.run("verify proof.json");
    assert_eq!(verified.status, 0, "{answer:?} {verified:?}");
    answer.json()
}

#[test]
fn distances_take_the_known_time_on_every_engine() {
    let folder = with(DISTANCES);
    for engine in ["auto", "bfs", "explicit", "symbolic"] {
        for (most, steps, states, value) in [(4, 18, "760", 7), (1, 12, "48", 4)] {
            let question =
                format!("time mine.stab --graph path -n 4 --measure steps --set B={most}");
            let found = folder.run(&format!("{question} --engine {engine} --format json")).json();
            assert_eq!(
                [
                    &found["steps"],
                    &found["reached_states"],
                    &found["reached_values"],
                    &found["states"]
                ],
                [&json!(steps), &json!(states), &json!({"d": [0, value]}), &Value::Null]
            );
            assert_eq!(found["scope"], "every state that has d in 0..B, and all that it can reach");
            assert_eq!(found["warnings"], json!([]));
        }
    }
}

#[test]
fn certificates_cover_times_classes_of_graphs_and_least_values() {
    let folder = with(DISTANCES);
    let found = certified(&folder, "time mine.stab --graph connected -n 3 --demon distributed");
    assert_eq!(found["verdict"], "stabilizes");
    assert_eq!(
        certified(&folder, "min-k mine.stab --graph path -n 3 --least B --set B=0..1")["min_k"],
        0
    );
    assert_eq!(certified(&folder, "time alg1 -n 3 -l 2 --set spread=2")["verdict"], "stabilizes");
    let found = certified(&folder, "time mine.stab --graph path -n 3 --set B=1 --demon random");
    assert!(found["expected_steps"].is_object(), "{found}");
}

#[test]
fn a_certificate_whose_bounds_a_run_passes_is_refused() {
    let folder = Folder::new();
    let original: Value =
        serde_json::from_slice(&std::fs::read(sample("certificates/unbounded-1.json")).unwrap())
            .unwrap();
    assert_eq!(original["bounds"], json!({"values": {"d": [0, 7]}}));
    for (bounds, status) in [
        (original["bounds"].clone(), 0),
        (json!({"values": {"d": [0, 6]}}), 1),
        (json!({"values": {}, "shifted": ["d"], "spread": 7}), 1),
        (Value::Null, 1),
    ] {
        let mut forged = original.clone();
        forged["bounds"] = bounds;
        folder.write("forged.json", &forged.to_string());
        assert_eq!(folder.run("verify forged.json").status, status, "{}", forged["bounds"]);
    }
}

#[test]
fn a_proved_shift_makes_endless_clocks_finite() {
    let folder = with(UNISON);
    let found = certified(&folder, "time mine.stab -n 3 --measure steps");
    assert_eq!([&found["verdict"], &found["symmetry"]], [&json!("stabilizes"), &json!(true)]);
    let other =
        folder.run("time mine.stab -n 3 --measure steps --engine symbolic --format json").json();
    assert_eq!(found["steps"], other["steps"]);
}

#[test]
fn a_cycle_may_drift_up_or_down_for_ever() {
    for (rule, drift) in
        [("x[i] <= x[i+1] -> x[i] := x[i] + 1", 1), ("x[i] >= x[i+1] -> x[i] := x[i] - 1", -1)]
    {
        let folder = pair("int from 0..1", rule, "legal false");
        let trace = &certified(&folder, "check mine.stab --fairness weak")["trace"];
        assert_eq!(trace["drift"].as_i64().map(i64::signum), Some(drift), "{trace}");
        let said = if drift > 0 { "added to every x, so" } else { "taken from every x, so" };
        assert!(folder.run("check mine.stab").stdout.contains(said));

        // With these rules the same steps do not go on for ever.
        let forged = folder.read("proof.json").replace(" -> ", " and abs(x[i]) < 99 -> ");
        folder.write("forged.json", &forged);
        assert_eq!(folder.run("verify forged.json").status, 1);
    }
}

#[test]
fn endless_growth_is_undecided_unless_a_violation_is_found() {
    let square = "i == 0 -> x[i] := x[i] * x[i]";
    let undecided = pair("0.. from 2..3", square, "legal true").run("check mine.stab");
    assert!(undecided.status == 3 && undecided.stdout.contains("64 bits"), "{undecided:?}");
    let folder = pair("0.. from 2..3", square, "legal x[0] != 16");
    assert_eq!(certified(&folder, "check mine.stab")["violation"], "closure");
}

#[test]
fn a_value_below_the_floor_is_an_error_and_is_never_clamped() {
    let folder = pair("0.. from 2..3", "x[i] >= x[i+1] -> x[i] := x[i] - 1", "legal true");
    folder.run("check mine.stab").assert_refused("x would become -1, outside its domain 0..");
}

#[test]
fn the_election_stabilizes_with_no_cap_on_its_levels() {
    let capped = include_str!("../../../../benches/corpus/election.stab");
    let text = capped
        .replace("var level in 0..L", "var level in 0.. from 0..L0")
        .replace("min(level[q] + 1, L)", "level[q] + 1")
        .replace("start all(p in 0..n-1: level[p] <= L0)", "");
    let question =
        "time mine.stab --graph path -n 2 --numbering given --measure moves --format json";
    let [found, known] = [&text, capped].map(|text| with(text).run(question).json());
    assert_eq!([&found["verdict"], &found["moves"]], [&json!("stabilizes"), &known["moves"]]);
    assert!(found["reached_values"]["level"][1].as_i64() > Some(1));
}

#[test]
fn simulations_lower_bounds_tables_and_plots_serve_them() {
    let folder = with(DISTANCES);
    let run = folder
        .run("simulate mine.stab --graph path -n 3 --start 0,4000000000,4000000000 --format json");
    assert_eq!(run.json()["trace"]["states"].as_array().unwrap().last(), Some(&json!([0, 1, 2])));
    let bound = folder.run("time mine.stab --graph path -n 4 --measure steps --lower-bound --timeout 0.3 --format json");
    assert!(
        bound.json()["at_least"]["steps"].as_u64() <= Some(18) && bound.status == 0,
        "{bound:?}"
    );
    let table = folder.run("table mine.stab --graph path -n 4 --set B=1,4 --measure steps --columns B,steps --format csv");
    assert!(table.stdout.contains("1,12") && table.stdout.contains("4,18"), "{table:?}");
    assert_eq!(folder.run("time mine.stab --graph path -n 3 --plot run.svg").status, 0);
    assert!(folder.read("run.svg").contains("<svg"));
}

#[test]
fn what_cannot_serve_them_says_so() {
    let folder = with(UNISON);
    for question in
        ["check --faults 1", "check --byzantine 1", "check --engine window", "export --to prism"]
    {
        folder.run(&format!("{question} mine.stab -n 3")).assert_refused("unbounded variables");
    }
    let proof = folder.run("prove mine.stab");
    assert!(proof.status == 3 && proof.stdout.contains("unbounded variables"), "{proof:?}");
}

#[test]
fn their_copies_start_within_the_same_set() {
    // The same protocol, with its copies and reads written out by hand.
    let by_hand = "chain 3\nvar d in 0.. from 0..1\nvar c[i, j] in 0.. from 0..1\n\
        machine 0 { d[0] != 0 -> d[0] := 0 }\nmachine i in 1..2 {\n\
        d[i] != 1 + min(j in neighbours(i): c[i, j]) -> d[i] := 1 + min(j in neighbours(i): c[i, j])\n\
        for j in neighbours(i): c[i, j] != d[j] -> c[i, j] := d[j] }\n\
        start c[0, 1] == 0\nlegal always all(i in 0..2: d[i] == i)\n";
    let known = with(by_hand).run("time mine.stab --measure steps --format json").json();
    let question =
        "time mine.stab --graph path -n 3 --set B=1 --measure steps --atomicity read-write";
    let found = certified(&with(DISTANCES), question);
    assert_eq!(found["verdict"], "stabilizes");
    for field in ["steps", "reached_states"] {
        assert_eq!(found[field], known[field]);
    }
    assert!(found["scope"].as_str().unwrap().contains("has d and its copies in 0..B"), "{found}");

    let clocks = pair("int from 0..1", "x[i] <= x[i+1] -> x[i] := x[i] + 1", "legal false");
    let trace = &certified(&clocks, "check mine.stab --atomicity read-write")["trace"];
    assert!(trace["drift"].as_i64() > Some(0), "{trace}");
}

#[test]
fn they_go_with_channels_whose_messages_are_bounded() {
    let text = "chain 2\nvar d in int from 0..2\nchannel m(v in 0..3) capacity 1\n\
        machine 0 { d[0] <= d[1] -> d[0] := d[0] + 1, send m(d[1] - d[0]) to 1 }\n\
        machine 1 { receive m(v) from 0: true -> d[1] := d[1] + 1 }\nlegal d[0] - d[1] in -1..2\n";
    let trace = &certified(&with(text), "check mine.stab")["trace"];
    assert_eq!(trace["drift"], 1, "{trace}");
    for domain in ["0..", "0.. from 0..3", "int from 0..3"] {
        let refused = with(&text.replace("0..3", domain)).run("check mine.stab");
        assert!(
            refused.status == 2 && refused.stderr.contains("cannot be unbounded"),
            "{refused:?}"
        );
    }
}

#[test]
fn a_mistake_in_a_declaration_is_named() {
    for (declaration, cause) in [
        ("int", "needs `from`"),
        ("0..", "needs `from`"),
        ("0.. from -1..1", "outside its domain"),
        ("0..3 from {2, 4}", "outside its domain"),
        ("int from 2..1", "which is empty"),
        ("int from bool", "expected an integer"),
        ("int from {none}", "outside its domain"),
    ] {
        let refused = pair(declaration, "", "legal true").run("check mine.stab");
        assert!(
            refused.status == 2 && refused.stderr.contains(cause),
            "{declaration}: {refused:?}"
        );
    }
    let refused = pair("0.. from 0..1", "for v in 0..x[i]: true -> x[i] := v", "legal true");
    refused.run("check mine.stab").assert_refused("depends on an unbounded variable");
}

#[test]
fn from_and_int_can_still_be_names() {
    let folder = with(
        "param from = 3\nlet int = 0..1\nring 2\nvar x in 0..from - 1\nvar y in int\nvar z in 1..from\nmachine i in 0..1 { }\nlegal true",
    );
    assert_eq!(folder.run("check mine.stab --format json").json()["states"], "324");
}

#[test]
fn algorithm_1_can_be_edited_and_its_former_text_keeps_its_meaning() {
    let text = run("list alg1").stdout;
    let former = with(&text.replace("int from 0..spread", "-1073741824..1073741823"));
    assert_eq!(
        former.run("time mine.stab -n 3 -l 2 --measure steps --format json").json()["steps"],
        11
    );
    for (old, new, violation) in [
        ("S[0] := S[0] + 1", "S[0] := S[0]", "cycle"),
        ("S[i] != S[i-1]", "S[i] < S[i-1]", "deadlock"),
        ("S[0] - S[n-1] <= l", "S[0] - S[n-1] < l", "closure"),
        ("privileged(i)) <= l", "privileged(i)) < l", "safety"),
        ("abs(S[0] - S[n-1]) < l", "false", "starvation"),
    ] {
        let edited = with(&text.replace(old, new));
        assert_eq!(
            certified(&edited, "check mine.stab -n 3 -l 2 --set spread=3")["violation"],
            violation
        );
    }
}

#[test]
fn an_error_that_no_run_reaches_does_not_spoil_a_certificate() {
    let folder = pair(
        "0..5",
        "6 div (5 - x[i]) > 0 and x[i] > 0 -> x[i] := x[i] - 1",
        "legal terminal\nstart x[0] + x[1] < 5",
    );
    assert_eq!(certified(&folder, "time mine.stab --measure steps")["steps"], 4);
    let forged = folder.read("proof.json").replace("< 5", "< 6");
    folder.write("forged.json", &forged);
    assert_eq!(folder.run("verify forged.json").status, 1);
}
