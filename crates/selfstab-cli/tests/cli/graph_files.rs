//! Files of graphs: each format is known, a result says what it read, and a doubtful file is refused.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::{Outcome, command, finish, run};

/// What `check` makes of a file of this `name` and `text`.
fn check(name: &str, text: &str, format: &str) -> Outcome {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join(name), text).unwrap();
    finish(command(&format!("check mis --graph {name} --format {format}")).current_dir(&directory))
}

#[test]
fn a_file_has_the_nodes_and_edges_that_were_meant() {
    let grid = "(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n(0, 1) (0, 2) {}\n\
                (0, 2) (1, 2) {}\n(1, 0) (1, 1) {}\n(1, 1) (1, 2) {}\n";
    let subgraphs = "graph {\n subgraph east { e -- subgraph leaves { e1 e2 } }\n\
                     subgraph west { w -- subgraph leaves { w1 w2 } }\n e -- w\n}\n";
    for (name, text, nodes, edges) in [
        (
            "hash.csv",
            "source,target\n\"hub\",\"switch #1\"\n\"hub\",\"switch #2\"\n\"hub\",\"switch #3\"\n",
            4,
            3,
        ),
        ("tuples.edges", "(0, 1)\n(0, 2)\n(0, 3)\n(1, 2)\n(1, 3)\n(2, 3)\n", 4, 6),
        (
            "comma.csv",
            "source,target\n\"Lyon, FR\",\"Bern, CH\"\n\"Bern, CH\",\"Graz, AT\"\n",
            3,
            2,
        ),
        ("index.csv", ",source,target\n0,0,1\n1,0,3\n2,0,2\n3,1,2\n4,2,3\n5,3,4\n", 5, 6),
        ("grid.edges", grid, 6, 7),
        ("net.ncol", "a b 1.5\nb c 2\n", 3, 2),
        ("subgraphs.dot", subgraphs, 6, 5),
        ("subgraphs.txt", subgraphs, 6, 5),
        ("two.s6", ">>sparse6<<:EaYbN\n:An\n", 8, 6),
        ("geng.txt", "CF\nCU\n", 8, 6),
    ] {
        let read = &check(name, text, "json").json()["read"];
        assert_eq!(json!([read["nodes"], read["edges"]]), json!([nodes, edges]), "{name}");
    }
}

#[test]
fn a_result_says_what_it_read_and_what_it_ignored() {
    let read = "3 nodes and 2 edges, ignoring the header `from, to, km` and column 3";
    for format in ["text", "csv"] {
        let outcome = check("net.csv", "from,to,km\na,b,1\nb,c,2\n", format);
        assert!(outcome.stdout.contains(read), "{outcome:?}");
    }
}

#[test]
fn a_doubtful_or_foreign_file_is_refused_with_its_cause() {
    let xml = "<?xml version='1.0'?>\n<graphml><graph edgedefault=\"undirected\"/></graphml>";
    for (name, text, cause) in [
        ("tabs.edges", "a b\t1\nb c\t1\nc a\t1\n", "both tabs and spaces"),
        ("counts.edges", "5 4\n1 2\n2 3\n3 4\n3 5\n", "the counts of nodes and edges"),
        ("spellings.edges", "Ann Bob\nBob Cy\nbob Ann\n", "`Bob` and `bob` look like one name"),
        ("net.graphml", xml, "GraphML, which is not read; convert it"),
        ("net.xml", xml, "nx.read_graphml"),
        ("net.txt", "graph [\n  node [\n    id 0\n  ]\n]\n", "GML, which is not read; convert it"),
        (
            "net.edges",
            "c a path\np edge 3 2\ne 1 2\ne 2 3\n",
            "DIMACS, which is not read; convert it",
        ),
        ("net.txt", "#a.py\n# GMT Fri\n# \n0 2\n1 {}\n2 {}\n1 0\n2 0\n", "an adjacency list"),
        ("petersen", "0 1\n", "a built-in graph and a file"),
    ] {
        check(name, text, "text").assert_refused(cause);
    }
    run("check min-unison --graph grid-3x3 -k 2 --demon synchronous")
        .assert_refused("did you mean `grid:3x3`?");
}

#[test]
#[cfg(unix)]
fn a_pipe_may_have_any_format() {
    for text in ["Bg\n", ":Bd\n", "graph { 0 -- 1 -- 2 }", "0 1\n1 2\n"] {
        let mut check = command("check mis --graph /dev/stdin --format json");
        let mut child = check.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let found = Outcome::from(child.wait_with_output().unwrap()).json();
        assert_eq!(found["graph"]["graph6"], "Bg", "{text}");
    }
}
