//! Bounds in the edges, the diameter and the greatest degree: `--by`, and conjectures on each graph.

use selfstab::{
    Algorithm, Graphs, Job, Limits, Options, Params, Plan, Sweep, Table, Time, TimeUnit,
};
use serde_json::{Value, json};

use crate::copies::with_file;
use crate::{Folder, command, finish, run, sample};

const MATCHING: &str = include_str!("../../../../benches/corpus/matching-ids.stab");
const TABLE: &str = "table mine.stab --graph connected -n 4 --demon distributed --measure moves";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("mine.stab", MATCHING);
    folder
}

fn each(table: &Value, pointer: &str) -> Value {
    table["rows"].as_array().unwrap().iter().map(|row| row.pointer(pointer).cloned()).collect()
}

#[test]
fn edges_stands_wherever_the_diameter_may() {
    let rules = "var x in 0..top\nmachine i in 0..n-1 { x[i] < top -> x[i] := x[i] + 1 }\n\
                 legal all(i in 0..n-1: x[i] == top)";
    let moves = |head: &str, flags: &str| {
        let question = format!("time mine.stab --measure moves --format json {flags}");
        with_file(&format!("{head}\n{rules}"), &question).json()["moves"].clone()
    };
    assert_eq!(moves("param n, top = edges\nring n", "-n 3"), 9);
    assert_eq!(moves("param n, top = edges\nchain n", "-n 3"), 6);
    assert_eq!(moves("param n, top\ngraph n", "--graph connected -n 4 --set top=edges-1"), 20);
    assert_eq!(moves("param n, top = edges\nlet edges = 1\nring n", "-n 3"), 3);
    let tree = format!("param n, top = 1\nrequire edges == n - 1\ngraph n\n{rules}");
    with_file(&tree, "check mine.stab --graph cycle -n 4").assert_refused("edges == n - 1");
    let table = with_file(&tree, "table mine.stab --graph connected -n 4 --by edges --format json");
    assert_eq!(each(&table.json(), "/verdict"), json!(["stabilizes", null, null, null]));
    for (network, status) in [("chain", 0), ("ring", 1)] {
        let text = format!("param n, top = 1\n{network} n\n{rules}\nsafe edges == n - 1");
        assert_eq!(with_file(&text, "prove mine.stab").status, status, "{network}");
    }
}

#[test]
fn a_class_has_a_row_for_each_number_of_edges() {
    let folder = folder();
    let table = folder.run(&format!("{TABLE} --by edges --format json")).json();
    assert_eq!(each(&table, "/moves"), json!([17, 20, 20, 20]));
    assert_eq!(each(&table, "/params/edges"), json!([3, 4, 5, 6]));
    assert_eq!(each(&table, "/graphs/count"), json!([16, 15, 6, 1]));
    let both = folder
        .run(&format!("{TABLE} --by diameter,edges --columns diameter,edges,moves --format csv"));
    assert_eq!(both.stdout, "diameter,edges,moves\n1,6,20\n2,3,15\n2,4,20\n2,5,20\n3,3,17\n");
    folder.run(&format!("{TABLE} --by girth")).assert_refused("unknown graph measure `girth`");
    run("table dijkstra-3 -n 3 --by edges").assert_refused("no `graph` file");
    with_file(&format!("{MATCHING}let edges = 2"), &format!("{TABLE} --by edges"))
        .assert_refused("its own `edges`");
}

#[test]
fn a_bound_is_tested_on_each_graph() {
    let folder = folder();
    for by in ["", "--by edges"] {
        let test =
            |bound: &str| folder.run(&format!("{TABLE} {by} --format json --conjecture {bound}"));
        assert_eq!(test("moves<=3*n+2*edges").status, 0);
        let tight = test("moves<3*n+2*edges");
        let graph6 = tight.json()["conjecture"]["first_difference"]["graph"]["graph6"].clone();
        let alone = "time mine.stab --demon distributed --numbering given --format json --graph";
        let alone = folder.run(&format!("{alone} {}", graph6.as_str().unwrap()));
        assert_eq!((tight.status, &alone.json()["moves"]), (1, &json!(20)));
        let table = Table::from_json(&tight.stdout).unwrap();
        assert_eq!(table.first_differing_graph().unwrap().edges().len(), 4);
        // The worst graph of every row meets this, and some other graph does not.
        assert_eq!(test("moves>=17+0*edges").status, 1);
    }
}

/// The breakdown of a class against a table that has each of its graphs as a row.
#[test]
fn each_graph_has_the_result_that_it_has_alone() {
    for (question, conjectures) in [
        (
            "min-unison -k 2..8 --demon synchronous",
            &["max(2,2*diameter-1)", "min_k<=diameter+1"][..],
        ),
        ("min-unison -k 4 --measure verdict --demon synchronous", &["k>=2*diameter-1", "edges>3"]),
        ("hsu-huang --measure moves,rounds", &["rounds<edges", "moves<=2*edges+n", "edges+4"]),
        ("random-colouring --measure steps", &["expected_steps<=edges", "k==max_degree+1"]),
    ] {
        for conjecture in conjectures {
            let ask = |graphs: &str| {
                run(&format!("table {question} {graphs} --conjecture {conjecture} --format json"))
                    .json()
            };
            let class = ask("--graph connected -n 4");
            let groups = class["rows"][0]["each_graph"]["groups"].as_array().unwrap();
            assert_eq!(groups.iter().map(|group| group["count"].as_u64().unwrap()).sum::<u64>(), 6);
            let graphs = groups
                .iter()
                .map(|group| format!("--graph {} ", group["first"]["graph6"].as_str().unwrap()));
            let alone = ask(&graphs.collect::<String>());
            let first = alone["conjecture"]["first_difference"]["row"].as_u64();
            assert_eq!(
                class["conjecture"]["first_difference"]["graph"]["graph6"],
                first.map_or(Value::Null, |row| groups[row as usize]["first"]["graph6"].clone()),
                "{question} {conjecture}"
            );
            assert_eq!(
                class["conjecture"]["agreeing"] == 1,
                alone["conjecture"]["agreeing"] == groups.len()
            );
        }
    }
}

#[test]
fn shards_results_files_and_jobs_give_the_fresh_table() {
    let folder = folder();
    let (plain, bound) =
        (format!("{TABLE} --by edges --format json"), "--conjecture moves<3*n+2*edges");
    for shard in ["1/2", "2/2"] {
        folder.run(&format!("{plain} {bound} --shard {shard} --results kept"));
    }
    for flags in [bound, "--conjecture moves<=9*diameter", ""] {
        let fresh = folder.run(&format!("{plain} {flags}"));
        assert_eq!(folder.run(&format!("{plain} {flags} --results kept --no-compute")), fresh);
    }
    folder.run(&format!("{plain} --results plain"));
    let lacking = folder.run(&format!("{plain} {bound} --results plain --no-compute"));
    assert!(
        lacking.status == 3 && lacking.stderr.contains("each graph's own result"),
        "{lacking:?}"
    );

    let matching = Algorithm::from_source("matching", MATCHING).unwrap();
    let params = Params::new().graph(Graphs::load("connected").unwrap()).n(4);
    let sweep =
        Sweep::new().units([TimeUnit::Moves]).by(["diameter"]).conjecture("moves < 4*edges");
    let mut plan = Plan::new(&matching, &params, &sweep, &Options::new()).unwrap();
    for job in plan.jobs().unwrap() {
        plan.accept(&Job::from_json(&job.to_json()).unwrap().run(&Limits::new(), 1).unwrap())
            .unwrap();
    }
    assert_eq!(plan.table(), selfstab::table(&matching, &params, &sweep, &Options::new()).unwrap());
}

#[test]
fn a_row_has_a_certificate_that_no_graph_is_missing_from() {
    let folder = folder();
    for (index, table) in [
        "hsu-huang --graph connected -n 4 --measure moves --by edges --conjecture moves>edges",
        "min-unison --graph connected -n 4 -k 2..5 --demon synchronous --by diameter",
        "mine.stab --graph cycle -n 3,4 --by max_degree",
        "hsu-huang --graph connected -n 4 --demon synchronous --by edges",
    ]
    .into_iter()
    .enumerate()
    {
        let made = folder.run(&format!("table {table} --certificate {index}"));
        let verified = folder.run(&format!("verify {index}"));
        assert!(
            made.status == 0 && verified.stdout.contains("the whole of"),
            "{made:?} {verified:?}"
        );
    }
    let table =
        run("table hsu-huang --graph connected -n 4 --measure moves --by edges --format json");
    let row = Time::from_json(&table.json()["rows"][1].to_string()).unwrap();
    let certificate: Value =
        serde_json::from_str(&row.certificate(&Limits::new()).unwrap()).unwrap();
    let verify = |edit: &dyn Fn(&mut Value)| {
        let mut forged = certificate.clone();
        edit(&mut forged);
        let verified = selfstab::verify(&forged.to_string(), &Limits::new()).unwrap();
        verified.claim().or(verified.cause()).unwrap().to_owned()
    };
    assert!(verify(&|_| ()).contains("every connected graph of edges = 4"));
    let drop_member = |forged: &mut Value| forged["members"].as_array_mut().unwrap().pop().unwrap();
    assert!(verify(&|forged| _ = drop_member(forged)).contains("a graph is missing"));
    let hide_member = |forged: &mut Value| {
        let graph6 = drop_member(forged)["graph"]["graph6"].take();
        forged["over"]["others"].as_array_mut().unwrap().push(graph6);
    };
    assert!(verify(&hide_member).contains("has no case"));
    assert!(verify(&|forged| forged["params"]["edges"] = 5.into()).contains("disagree"));
    let relabel = |forged: &mut Value| {
        (forged["params"]["edges"], forged["by"]["edges"]) = (5.into(), 5.into())
    };
    assert!(verify(&relabel).contains("does not have edges = 5"));
}

#[test]
fn stored_rows_of_one_shape_keep_opening() {
    let table = "table hsu-huang --graph connected -n 3 --measure moves --by edges \
                 --conjecture moves<=2*edges+1 --format csv";
    let mut stored = command(&format!("{table} --no-compute --results"));
    assert_eq!(finish(stored.arg(sample("results-each-graph.jsonl"))), run(table));
    let verified = finish(command("verify").arg(sample("one-shape-1.json")));
    assert!(verified.stdout.contains("every connected graph of edges = 2"), "{verified:?}");
}
