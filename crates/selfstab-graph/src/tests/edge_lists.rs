//! Lists of edges as programs and people write them, and those that could be two different graphs.

use itertools::Itertools;

use super::shown;
use crate::edges;

#[track_caller]
fn assert_reads(text: &str, expected: &str) {
    let (graph, _) = edges::file(text).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!(shown(&graph).join(" | "), expected, "{text}");
}

#[test]
fn named_nodes_read_alike_from_every_program() {
    for text in [
        // networkx, with and without data, and igraph's ncol.
        "ann bob {}\nbob cy {'weight': 1.5, 'kind': \"it's # 1\"}\nbob di {}",
        "ann,bob,{}\nbob,cy,{'weight': 1.5, 'kind': 'a'}\nbob,di,{}",
        "ann bob 1.5\nbob cy 2\nbob di 1e-3",
        "ann bob\nbob cy 2\nbob di",
        "('ann', 'bob')\n('bob', 'cy')\n('bob', 'di')",
        "('ann', 'bob', {'weight': 2}),\n('bob', 'cy', {}),\n('bob', 'di', {})",
        // pandas.
        ",source,target,weight\n0,ann,bob,1\n1,bob,cy,\n2,bob,di,3",
        "weight\tTarget\tSource\n1\tbob\tann\n2\tcy\tbob\n3\tdi\tbob",
        "Unnamed: 0,left,right\n4,ann,bob\n7,bob,cy\n9,bob,di",
        "0,ann,bob\n1,bob,cy\n2,bob,di",
        "0,1\nann,bob\nbob,cy\nbob,di",
        // R's write.csv, write.csv2 and write.table.
        "\"\",\"V1\",\"V2\"\n\"1\",\"ann\",\"bob\"\n\"2\",\"bob\",\"cy\"\n\"3\",\"bob\",\"di\"",
        "\"\";\"from\";\"to\";\"w\"\n\"1\";\"ann\";\"bob\";1,5\n\"2\";\"bob\";\"cy\";NA\n\"3\";\"bob\";\"di\";2",
        "\"from\" \"to\"\n\"1\" \"ann\" \"bob\"\n\"2\" \"bob\" \"cy\"\n\"3\" \"bob\" \"di\"",
        "\"V1\" \"V2\"\n\"1\" \"ann\" \"bob\"\n\"2\" \"bob\" \"cy\"\n\"3\" \"bob\" \"di\"",
        "from to\n1 ann bob\n2 bob cy\n3 bob di",
        // Spreadsheets.
        "sep=;\nMy network;;\n;;\n;From;To;Note\n;ann;bob;\"two\nlines; of text\"\n;bob ;cy;\n;bob;di\n;;\n",
        "Person,Friend\nann,bob\nbob,cy\nbob,di",
        "id,one end,other end\ne1,ann,bob\ne2,bob,cy\ne3,bob,di",
        // People.
        "# a star\n% of three\nann  bob # first\n\n  bob\tcy\nbob -- di #last\ndi bob",
        "ann, bob # first\n\"bob\", \"cy\"\nbob, di;",
        "ann-bob\nbob-cy\nbob-di",
    ] {
        assert_reads(text, "ann-bob | bob-cy | bob-di");
    }
}

#[test]
fn numbered_nodes_keep_their_numbers() {
    for text in [
        "2 1\n0 1\n1 3",
        "(0, 1)\n(1, 2)\n(1, 3)",
        "[0, 1],\n[1, 2],\n[1, 3]",
        "0 1 1\n1 2 1\n1 3 1",
        "a b\n0 1\n1 2\n1 3",
        ",source,target\n0,0,1\n1,1,2\n2,1,3",
        ",0,1\n0,0,1\n1,1,2\n2,1,3",
        "0,0,1\n1,1,2\n2,1,3",
        "\"V1\" \"V2\"\n\"1\" 0 1\n\"2\" 1 2\n\"3\" 1 3",
        " source target weight\n0 0 1 4\n1 1 2 5\n2 1 3 6",
        "source,target\n0,1,7\n2,1,8\n3,1,0.5",
    ] {
        assert_reads(text, "0-1 | 1-2 | 1-3");
    }
    assert_reads("0 1 0.5\n1 2 0.5\n2 3 0.5", "0-1 | 1-2 | 2-3");
    assert_reads("u v\nv w", "u-v | v-w");
}

#[test]
fn a_name_keeps_what_it_has() {
    for (text, expected) in [
        (
            "source,target\n\"hub\",\"switch #1\"\n\"hub\",\"switch #2\"",
            "hub-switch #1 | hub-switch #2",
        ),
        (
            "hub,switch #1\nhub,switch # 2\nhub,switch #A",
            "hub-switch #1 | hub-switch # 2 | hub-switch #A",
        ),
        (
            "source,target\n\"Lyon, FR\",\"Bern, CH\"\n\"Bern, CH\",\"Graz, AT\"",
            "Lyon, FR-Bern, CH | Bern, CH-Graz, AT",
        ),
        ("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}", "(0, 0)-(1, 0) | (0, 0)-(0, 1)"),
        ("(0, 0),(1, 0)\n(0, 0),(0, 1)", "(0, 0)-(1, 0) | (0, 0)-(0, 1)"),
        ("((0, 0), (1, 0))\n((0, 0), (0, 1))", "(0, 0)-(1, 0) | (0, 0)-(0, 1)"),
        ("('a', 'Lyon, FR')\n('a', 'Lyon, US')", "a-Lyon, FR | a-Lyon, US"),
        ("New York\tBoston\nSan Jose\tBoston", "New York-Boston | Boston-San Jose"),
        ("C C#\nC# 5\"", "C-C# | C#-5\""),
        ("Zoe\u{308},b\u{a0}\nZo\u{eb},c", "Zo\u{eb}-b | Zo\u{eb}-c"),
    ] {
        assert_reads(text, expected);
    }
}

#[test]
fn what_is_ignored_is_said() {
    let (_, ignored) = edges::file("Net\n,source,target,weight\n0,a,b,1\n1,b,c,2").unwrap();
    assert_eq!(
        ignored,
        ["the lines above the header", "the header `source, target, weight`", "columns 1, 4"]
    );
}

#[test]
fn what_could_be_two_graphs_is_refused() {
    let long = (0..=200_000).map(|_| "a b").join("\n");
    for (text, cause) in [
        ("a b\t1\nb c\t1\nc a\t1", "both tabs and spaces"),
        ("a b 1,5\nb c 2,5", "both commas and spaces"),
        ("a,b;1\nb,c;1", "both semicolons and commas"),
        ("a, b\nb c", "both spaces and commas"),
        ("0-1,1-2", "both commas and dashes"),
        ("a,b\nb c", "line 2: `b c` is not two names with commas"),
        ("4\na b", "line 1: `4` is not an edge"),
        ("5 4\n1 2\n2 3\n3 4\n3 5", "counts of nodes and edges"),
        ("3 2\n1 2 7\n2 3 7", "counts of nodes and edges"),
        ("Ann Bob\nBob Cy\nbob Ann", "`Bob` and `bob` look like one name"),
        ("0,1\n1.0,2\n2,0", "`1` and `1.0` look like one name"),
        ("a b\nb c\nc b#again", "look like one name"),
        ("0 1 5\n1 2 5\n2 3 5", "may be an index"),
        ("Boston New York\nBoston San Jose", "part of a name"),
        ("1 0 2\n0 1 2\n2 0 1", "a further neighbour"),
        ("year,one,other\n2020,1,2\n2020,2,3", "may be an index"),
        ("a,Lyon, FR\na,Lyon, US\na,b", "part of a name"),
        ("0 1 2\n1 2", "different numbers of columns"),
        ("0 1 1\n1 0 1\n1 1 0", "adjacency matrix"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0", "adjacency matrix"),
        ("[(0, 1), (1, 2)]", "an edge on each line"),
        ("[(0, 1), (1, 2), (2, 3)]", "an edge on each line"),
        ("source,target\nsource,a\na,target", "headings or nodes"),
        ("a b\nc d\nd e", "not connected"),
        ("a,b\nc,d\nd,e", "not connected"),
        ("0,1\n2,3\n3,4\n4,5", "not connected"),
        ("from,to\na,b\nb,NA", "line 3: an end of the edge is missing"),
        ("0,1\n#REF!,2\n1,2", "line 2: an end of the edge is missing"),
        ("#1,hub\nhub,#2\nhub,x", "a comment, or an edge"),
        ("a,b\n\"b,c", "line 2: a quote is never closed"),
        ("a -> b", "directed"),
        ("Source,Target,Type\na,b,Directed", "directed"),
        ("source,target", "empty"),
        ("# nothing", "empty"),
        (&long, "more lines than the limit"),
    ] {
        let error = edges::file(text).map(|read| shown(&read.0)).expect_err(text).to_string();
        assert!(error.contains(cause), "{text:.80}\n{error}");
    }
}
