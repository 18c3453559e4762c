//! The counts of classes, and what the readers accept and refuse.

mod edge_lists;
mod numberings;

use selfstab_base::Budget;

use crate::{Class, Graph, Labelling, Source, dot, edges};

fn named(text: &str, nodes: i64) -> Result<String, String> {
    let selection = Source::load(text).and_then(|it| it.select(nodes, Labelling::Unlabelled));
    selection.map(|it| it.get(0).to_graph6()).map_err(|it| it.to_string())
}

fn shown(graph: &Graph) -> Vec<String> {
    graph.edges().map(|(one, other)| format!("{}-{}", graph.name(one), graph.name(other))).collect()
}

/// OEIS A001349, A126100, A001187, A000055, A000081 and A000272.
#[test]
fn classes_have_the_known_sizes() {
    for (class, labelling, counts) in [
        (Class::Connected, Labelling::Unlabelled, &[1, 2, 6, 21, 112, 853][..]),
        (Class::Connected, Labelling::Rooted, &[1, 3, 11, 58, 407]),
        (Class::Connected, Labelling::Labelled, &[1, 4, 38, 728]),
        (Class::Trees, Labelling::Unlabelled, &[1, 1, 2, 3, 6, 11, 23, 47, 106]),
        (Class::Trees, Labelling::Rooted, &[1, 2, 4, 9, 20, 48, 115]),
        (Class::Trees, Labelling::Labelled, &[1, 3, 16, 125, 1296]),
    ] {
        for (nodes, &count) in (2..).zip(counts) {
            assert_eq!(class.members(nodes, labelling, &Budget::default()).unwrap().len(), count);
        }
    }
}

#[test]
fn families_are_numbered_as_documented() {
    for (text, nodes, graph6) in [
        ("path", 4, "Ch"),
        ("cycle", 6, "EhEG"),
        ("star", 5, "Ds_"),
        ("complete", 6, "E~~w"),
        ("binary-tree", 7, "FqO`?"),
        ("grid:2x3", 0, "EkSg"),
        ("torus:1x3", 0, "Bw"),
        ("hypercube:2", 0, "Cr"),
        ("petersen", 0, "IheA@GUAo"),
        ("2-1, 1-0-3", 0, "Ck"),
        ("0-1", 0, "A_"),
        ("a-b-c", 0, "Bg"),
    ] {
        assert_eq!(named(text, nodes).unwrap(), graph6, "{text}");
        assert_eq!(Graph::from_graph6(graph6).unwrap().to_graph6(), graph6);
    }
    let long = Graph::line(70, true);
    assert_eq!(Graph::from_graph6(&long.to_graph6()).unwrap(), long);
}

#[test]
fn files_read_as_people_write_them() {
    let expected = ["r-a b", "r-c", "a b-c", "c-d"];
    for text in [
        "graph { r -- \"a b\" -- c -- r; c -- d }",
        "/* a */ STRICT Graph \"G\" {\n rankdir=LR; node [shape=box, label=\"]\"]\n # x\n\
         r:p:n -- {\"a\" + \" b\" c} [color=<<b>x</b>>][w=-1.5] // c -- e\n\
         subgraph s { \"a b\", d -- c } c -- d }",
    ] {
        assert_eq!(shown(&dot::read(text).unwrap()), expected, "{text}");
    }
    let rooted = edges::inline("2-0,0-1").unwrap().rooted_at("2").unwrap();
    assert_eq!(shown(&rooted), ["2-0", "0-1"]);
}

#[test]
fn a_subgraphs_name_is_known_only_in_its_parent() {
    let apart = "graph { subgraph east { e -- subgraph leaves { e1 e2 } }
                 subgraph west { w -- subgraph leaves { w1 w2 } } e -- w }";
    assert_eq!(shown(&dot::read(apart).unwrap()), ["e-e1", "e-e2", "e-w", "w-w1", "w-w2"]);
    let reopened = "graph { subgraph p { subgraph q { a } } subgraph p { b -- subgraph q { c } } }";
    assert_eq!(shown(&dot::read(reopened).unwrap()), ["a-b", "b-c"]);
}

#[test]
fn sparse6_reads_as_its_graph6() {
    for (sparse6, graph6) in [
        (":An", "A_"),
        (":CcKI", "C~"),
        (">>sparse6<<:EaYbN", "Eh_G"),
        (":EaXeN", "EiQ?"),
        (":EaGaN", "Esa?"),
        (":I`ES@obGkqegW~", "IheA@GUAo"),
    ] {
        assert_eq!(Graph::from_graph6(sparse6).unwrap().to_graph6(), graph6);
    }
}

#[test]
fn what_is_no_simple_connected_graph_is_refused() {
    let deep = format!("graph {}", "{".repeat(5000));
    for (outcome, cause) in [
        (dot::read("digraph { a -> b }"), "directed"),
        (dot::read("graph { a -- b; c }"), "no path leads from `a` to `c`"),
        (dot::read("graph { a -- b -- b }"), "a loop at `b`"),
        (dot::read("graph { }"), "empty"),
        (dot::read("graph {\n a -- \n}"), "line 3: expected a node, found `}`"),
        (dot::read("graph { \"a -- b }"), "never closed"),
        (dot::read(&deep), "nest deeper"),
        (Graph::from_graph6(":Fa@x^"), "not connected"),
        (Graph::from_graph6(":~~~~~~~~"), "2 to 1000 nodes"),
        (Graph::from_graph6(":"), "empty"),
        (Graph::from_graph6("E~~"), "length does not fit"),
        (Graph::from_graph6("&DI?AO?"), "directed"),
        (Graph::from_graph6("~~~~~~~~"), "length does not fit"),
    ] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    for (text, nodes, cause) in [
        ("complete", 900, "more edges than the limit"),
        ("path", i64::MAX, "2 to 1000 nodes"),
        ("grid:99999999999x99999999999", 0, "2 to 1000 nodes"),
        ("grid:3", 0, "as in `grid:2x3`"),
        ("connected", 10, "2 to 9 nodes"),
        ("grid-3x3", 0, "did you mean `grid:3x3`"),
        ("torus-3-4", 0, "did you mean `torus:3x4`"),
        ("hypercube3", 0, "did you mean `hypercube:3`"),
        ("cycle-5", 0, "did you mean `cycle -n 5`"),
        ("binary-tree-7", 0, "did you mean `binary-tree -n 7`"),
        ("a-b", 0, "unknown graph"),
        ("K-5,", 0, "unknown graph"),
        ("erdos-renyi-10", 0, "unknown graph"),
        ("0->1", 0, "directed"),
        ("a-b,B-c", 0, "look like one name"),
        ("binary-tre", 3, "did you mean `binary-tree`"),
    ] {
        assert!(named(text, nodes).unwrap_err().contains(cause), "{text}");
    }
}
