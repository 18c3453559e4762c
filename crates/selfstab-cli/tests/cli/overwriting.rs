//! An output replaces only an earlier output of its kind.

use std::fs;

use crate::{Folder, sample};

const FAILS: &str = "check dijkstra-k -n 4 -k 2";
const TABLE: &str = "table alg3 -n 3 -l 2";

/// Asserts that the command is refused for `cause`, and leaves `file` as it was.
#[track_caller]
fn assert_spares(folder: &Folder, arguments: &str, file: &str, cause: &str) {
    let before = folder.read(file);
    folder.run(arguments).assert_refused(cause);
    assert_eq!(folder.read(file), before, "{arguments}");
}

#[test]
fn another_file_is_replaced_only_by_force() {
    let folder = Folder::new();
    let tikz = fs::read_to_string(sample("plots/run-1.tex")).unwrap();
    let result = folder.run("check dijkstra-k -n 4 -k 4 --format json").stdout;
    let drawing = "<svg xmlns=\"http://www.w3.org/2000/svg\"/>";
    for (arguments, file, contents) in [
        (format!("{FAILS} --plot"), "paper.tex", "\\documentclass{article}\n"),
        (format!("{FAILS} --plot"), "figure.tex", &format!("{tikz}\\caption{{Mine}}\n")),
        (format!("{FAILS} --certificate"), "result.json", &result),
        (format!("{FAILS} --certificate"), "plot.tex", &tikz),
        (format!("{TABLE} --plot"), "drawing.svg", drawing),
        ("simulate dijkstra-3 -n 4 --plot".into(), "drawing.svg", drawing),
        ("prove colouring --certificate".into(), "notes", "Mine"),
        ("min-k alg3 -n 3 -l 2 --certificate".into(), "net.edges", "0 1\n"),
        ("time alg2 -n 3 -l 1 -k 3 --certificate".into(), "system.json", "{\"types\": []}"),
        ("witness alg3 -n 5 -l 2 --certificate".into(), "notes", "Mine"),
    ] {
        folder.write(file, contents);
        assert_spares(&folder, &format!("{arguments} {file}"), file, "--force");
        for flags in ["--force", ""] {
            let outcome = folder.run(&format!("{arguments} {file} {flags}"));
            assert!(outcome.status < 2 && folder.read(file) != contents, "{outcome:?}");
        }
    }
}

#[test]
fn an_empty_file_and_the_outputs_of_an_earlier_release_are_replaced() {
    let folder = Folder::new();
    let certificates = fs::read_dir(sample("certificates")).unwrap();
    let certificates = certificates.map(|entry| (entry.unwrap().path(), "--certificate old.json"));
    let plots = [
        (sample("plots/run-1.tex"), "--plot old.tex"),
        (sample("plots/run-1.svg"), "--plot old.svg"),
        (sample("plots/table-1.svg"), "--plot old.svg"),
    ];
    for (path, flag) in certificates.chain(plots) {
        let (old, file) = (fs::read_to_string(&path).unwrap(), flag.split_once(' ').unwrap().1);
        for contents in [old.replace('\n', "\r\n"), old, String::new()] {
            folder.write(file, &contents);
            let outcome = folder.run(&format!("check dijkstra-k -n 5 -k 2 {flag}"));
            assert!(outcome.status == 1 && folder.read(file) != contents, "{path:?}: {outcome:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn an_input_or_a_results_file_is_never_replaced_under_any_name() {
    let folder = Folder::new();
    folder.write("rules", &folder.run("list mis").stdout);
    folder.write("net.edges", "0 1\n1 2\n");
    folder.write("other.stab", "# Mine\n");
    folder.run(&format!("{TABLE} --results kept"));
    fs::create_dir(folder.path("sub")).unwrap();
    let causes = [
        ("rules", "also uses"),
        ("net.edges", "also uses"),
        ("kept", "results file"),
        ("other.stab", "never overwritten"),
    ];
    for (file, cause) in causes {
        let (soft, hard) = (format!("{file}-soft.svg"), format!("{file}-hard.svg"));
        std::os::unix::fs::symlink(file, folder.path(&soft)).unwrap();
        fs::hard_link(folder.path(file), folder.path(&hard)).unwrap();
        let mut flags = vec![format!("--certificate sub/../{file}"), format!("--plot {soft}")];
        flags.extend((file != "other.stab").then(|| format!("--plot {hard}")));
        for flag in flags {
            let arguments = format!("time rules --graph net.edges --force {flag}");
            assert_spares(&folder, &arguments, file, cause);
        }
    }
    folder.write("list", "Bw\n");
    let mut piped = crate::command("check mis --graph - --force --certificate list");
    piped.current_dir(&folder.0).stdin(fs::File::open(folder.path("list")).unwrap());
    crate::finish(&mut piped).assert_refused("also uses");
}

#[cfg(unix)]
#[test]
fn two_outputs_do_not_share_a_file_that_is_yet_to_be_made() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("new.svg", folder.path("link.svg")).unwrap();
    for arguments in [
        format!("{FAILS} --certificate new.svg --plot ./new.svg --force"),
        format!("{TABLE} --results new.svg --plot link.svg --force"),
    ] {
        folder.run(&arguments).assert_refused("also uses");
        assert!(!folder.path("new.svg").exists());
    }
    assert_eq!(folder.run(&format!("{FAILS} --plot link.svg")).status, 1);
    assert!(folder.path("link.svg").is_symlink() && folder.read("new.svg").starts_with("<svg"));
}

#[test]
fn results_are_never_added_to_another_file() {
    let folder = Folder::new();
    folder.run(&format!("{FAILS} --certificate cycle.json --plot cycle.svg"));
    folder.write("rules.stab", &folder.run("list alg3").stdout);
    for file in ["cycle.json", "cycle.svg", "rules.stab"] {
        let arguments = format!("{TABLE} --force --results {file}");
        assert_spares(&folder, &arguments, file, "not a results file");
    }
}
