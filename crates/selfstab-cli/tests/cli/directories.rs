//! A directory of certificates says which table it holds, and whether all of it.

use std::fs;
use std::path::PathBuf;

use crate::{Folder, Outcome, command, finish, sample};

const TABLE: &str = "table alg3 -n 1..4 -l 1 --certificate cells";
const OWN: &str = "table mine.stab -n 3..4 -k 4 --measure verdict --certificate";

/// The file in `directory` whose name starts with `prefix`.
fn cell(folder: &Folder, directory: &str, prefix: &str) -> PathBuf {
    let mut entries = fs::read_dir(folder.path(directory)).unwrap().map(Result::unwrap);
    entries.find(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).unwrap().path()
}

#[track_caller]
fn assert_says(outcome: Outcome, status: i32, words: &str) {
    let first = outcome.stdout.lines().next().unwrap_or_default();
    assert!(outcome.status == status && first.contains(words), "{outcome:?}");
}

#[test]
fn a_missing_or_misplaced_cell_is_named() {
    let folder = Folder::new();
    assert_eq!(folder.run(TABLE).status, 0);
    let whole = "3 certificates: the whole of the min-k table of alg3 with n = 2..4, l = 1,";
    assert_says(folder.run("verify cells"), 0, whole);
    assert_eq!(folder.run("verify cells --format json").json()["complete"], true);
    fs::copy(cell(&folder, "cells", "n2"), cell(&folder, "cells", "n3")).unwrap();
    assert_says(folder.run("verify cells"), 1, "It lacks n = 3, l = 1,");
    fs::remove_file(cell(&folder, "cells", "n4")).unwrap();
    assert_says(folder.run("verify cells"), 1, "has 1 of the 3 cells of the min-k table");
    assert_eq!(folder.run("verify cells --format json").json()["complete"], false);
    assert_eq!(folder.run("table alg3 -n 3 -l 1 --certificate cells").status, 0);
    assert_says(folder.run("verify cells"), 0, "which has 1 cell; and 1 outside that table");
}

#[test]
fn shards_add_up_to_the_table_and_an_undecided_cell_is_lacking() {
    let folder = Folder::new();
    assert_eq!(folder.run(&format!("{TABLE} --shard 2/2")).status, 0);
    assert_says(folder.run("verify cells"), 1, "has 2 of the 3 cells");
    assert_eq!(folder.run(&format!("{TABLE} --shard 1/2")).status, 0);
    assert_says(folder.run("verify cells"), 0, "the whole of");
    let starved = "table alg3 -n 3,8 -l 2 -k 31 --measure verdict --engine explicit --memory 50M";
    assert_eq!(folder.run(&format!("{starved} --certificate starved")).status, 3);
    assert_says(folder.run("verify starved"), 1, "It lacks n = 8,");
}

#[test]
fn every_measure_and_every_kind_of_graph_makes_a_whole_table() {
    for table in [
        "alg3 -n 2..5 -l 2 --measure witness --demon central,distributed",
        "dijkstra-k -n 4 -k 2..3 --measure verdict --faults 0..1 --fairness none,weak",
        "dijkstra-3 -n 3 --measure verdict --stabilization weak",
        "bfs-tree -n 3 --graph path --graph trees --graph 0-1,1-2 --measure moves",
        "min-unison -n 3 --graph connected --graph cycle -k 2..3 --measure verdict",
        "min-unison -n 3 --graph connected --graph path -k 2..4 --demon synchronous",
    ] {
        let folder = Folder::new();
        let outcome = folder.run(&format!("table {table} --certificate cells"));
        assert_eq!(outcome.status, 0, "{table}: {outcome:?}");
        assert_says(folder.run("verify cells"), 0, "the whole of");
    }
}

#[test]
fn two_versions_of_the_rules_never_pass_for_one_table() {
    let folder = Folder::new();
    let rules = folder.run("list dijkstra-k").stdout;
    folder.write("mine.stab", &rules);
    for directory in ["first", "cells"] {
        assert_eq!(folder.run(&format!("{OWN} {directory}")).status, 0);
    }
    folder.write("mine.stab", &format!("{rules}\nsafe true\n"));
    folder.run(&format!("{OWN} cells")).assert_refused("other rules, called \"mine.stab\"");
    assert_says(folder.run("verify cells"), 0, "2 certificates: the whole of");
    assert_eq!(folder.run(&format!("{OWN} cells --force")).status, 0);
    let whole = "2 certificates: the whole of the verdict table of the rules called \"mine.stab\"";
    assert_says(folder.run("verify cells"), 0, whole);
    fs::copy(cell(&folder, "first", "n3"), folder.path("cells/stale.json")).unwrap();
    assert_says(folder.run("verify cells"), 1, "stale.json is about other rules");
    fs::remove_file(folder.path("cells/table.index")).unwrap();
    assert_says(folder.run("verify cells"), 1, "two versions");
}

#[test]
fn what_else_a_directory_holds_is_replaced_only_by_force() {
    let folder = Folder::new();
    let other = "table dijkstra-3 -n 3 --measure verdict --certificate cells";
    folder.run(TABLE);
    folder.write("cells/notes.txt", "Mine");
    folder.run(other).assert_refused("holds a table of other rules, called \"alg3\"");
    for file in [cell(&folder, "cells", "n3"), folder.path("cells/table.index")] {
        fs::write(&file, "Mine").unwrap();
        folder.run(TABLE).assert_refused("--force");
        assert_eq!(fs::read_to_string(&file).unwrap(), "Mine");
        assert_eq!(folder.run(&format!("{TABLE} --force")).status, 0);
    }
    assert_eq!(folder.run(&format!("{other} --force")).status, 0);
    assert_says(folder.run("verify cells"), 0, "1 certificate: the whole of");
    assert_eq!(folder.read("cells/notes.txt"), "Mine");
    folder.run(&format!("{other}/notes.txt --force")).assert_refused("cannot write");
}

#[test]
fn stored_directories_are_described_truthfully() {
    for (name, words) in [
        ("cells-1", "no index to tell whether they are a whole table: 3 of alg3 with n = 2..4,"),
        ("cells-indexed-1", "the whole of the min-k table of alg3 with n = 2..3, l = 1,"),
    ] {
        assert_says(finish(command("verify").arg(sample(name))), 0, words);
    }
}
