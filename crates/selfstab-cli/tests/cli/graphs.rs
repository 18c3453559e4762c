//! `--graph`: its forms, its refusals, what a result says of it, and its pictures.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::{Outcome, command, finish, run};

const NET: &str = "strict graph \"a net\" { a -- r -- \"<b>_$\" [color=red]; subgraph { a -- d } }";

#[test]
fn a_file_keeps_its_names_and_takes_a_root() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("net.dot"), NET).unwrap();
    let here = |arguments: &str| {
        finish(
            command(&format!("time bfs-tree --graph net.dot {arguments}")).current_dir(&directory),
        )
    };
    let found = here("--root r --format json --plot run.svg").json();
    assert_eq!(found["graph"], json!({"graph6": "Cq", "nodes": ["r", "a", "<b>_$", "d"]}));
    assert_eq!(json!([found["params"], found["graphs"]]), json!([{"n": 4, "D": 3}, null]));
    assert!(
        std::fs::read_to_string(directory.path().join("run.svg")).unwrap().contains("&lt;b&gt;_$")
    );
    here("--root x").assert_refused("unknown node `x`");
    here("-n 5").assert_refused("the graph has 4 nodes, and n is 5");

    assert_eq!(here("--plot run.tex").status, 0);
}

#[test]
fn a_list_comes_from_a_pipe_and_may_mix_sizes() {
    let piped = |arguments: &str, text: &str| {
        let mut child =
            command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        Outcome::from(child.wait_with_output().unwrap()).json()
    };
    let found = piped(
        "time bfs-tree --graph - --numbering given --measure rounds --format json",
        "Bw\r\nCh\n\nA_\n",
    );
    assert_eq!(
        json!([found["graphs"], found["params"], found["rounds"]]),
        json!([{"kind": "given", "count": 3, "failing": 0}, {}, 3])
    );
    assert_eq!(found["worst_graphs"]["rounds"]["params"], json!({"D": 3, "n": 4}));
    let alone = piped("check mis --graph - --demon synchronous --format json", "Bw");
    assert_eq!(
        json!([alone["graphs"], alone["graph"]["graph6"]]),
        json!([{"kind": "given", "count": 1, "failing": 1}, "Bw"])
    );
}

#[test]
fn the_least_k_serves_every_graph() {
    let found = run(
        "min-k min-unison --graph trees -n 5 -k 2..8 --demon synchronous --every --format json",
    )
    .json();
    assert_eq!(
        json!([found["min_k"], found["holds_from"], found["failing_k"], found["graphs"]["count"]]),
        json!([3, 7, [2, 4, 6], 3])
    );
    let table = "table min-unison --graph path --graph star -n 3..5 -k 2*diameter-1 --demon synchronous --measure steps";
    assert_eq!(run(&format!("{table} --conjecture 3*diameter-2")).status, 0);
    assert_eq!(run("check dijkstra-k -n 4 -k diameter+2 --format json").json()["params"]["k"], 4);
}

#[test]
fn a_trace_writes_symbols_none_and_links_by_name() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/on-graphs.stab");
    let mut simulate = command(
        "simulate --graph path -n 2 --start Busy/none/1,Idle/0/0 --schedule 0 --format json",
    );
    let states = &finish(simulate.arg(file)).json()["trace"]["states"];
    assert_eq!(
        *states,
        json!([[["Busy", null, [1]], ["Idle", 0, [0]]], [["Busy", 1, [0]], ["Idle", 0, [0]]]])
    );
}

#[test]
fn what_is_no_graph_for_the_question_is_refused() {
    for (arguments, cause) in [
        ("check mis -n 4", "it runs on any graph"),
        ("check alg3 --graph cycle -n 4 -k 9", "written for a `ring`"),
        ("check mis --graph 0-1,2-3", "not connected"),
        ("check mis --graph 0-1,1-1", "loop"),
        ("check mis --graph cycle", "needs a value for n"),
        ("check mis --graph complete -n 100000", "1000"),
        ("check mis --graph connected -n 12", "2 to 9 nodes"),
        ("check mis --graph cylce -n 4", "did you mean `cycle`"),
        ("check mis --graph path --graph star -n 4", "more than once"),
        ("check mis --graph trees -n 4 --root 1", "every root"),
        ("simulate mis --graph trees -n 4", "takes one graph"),
        ("export mis --graph trees -n 4 --to smv", "takes one graph"),
        ("min-k min-unison --graph trees -n 4 -k 2..diameter", "varies with the graph"),
    ] {
        run(arguments).assert_refused(cause);
    }
}
