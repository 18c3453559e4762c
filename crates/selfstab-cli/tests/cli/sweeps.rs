//! `selfstab table`: its output, its exit status, and sweeps that are killed, split or starved.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{Outcome, command, finish, run};

const SWEEP: &str = "table alg3 -n 3..5 -l 1,2 --demon central,distributed --engine explicit";

fn with_results(arguments: &str, results: &Path) -> Command {
    let mut command = command(arguments);
    command.arg("--results").arg(results);
    command
}

#[test]
fn a_row_is_what_its_own_command_prints() {
    let cases = [("min-k", "min-k", ""), ("verdict", "check", "-k 8"), ("time", "time", "-k 9")];
    for (measure, own, k) in cases.into_iter().chain([("witness", "witness", "")]) {
        let table = run(&format!("table alg3 -n 3,4 -l 2 {k} --measure {measure} --format json"));
        let single = run(&format!("{own} alg3 -n 4 -l 2 {k} --format json"));
        assert_eq!(table.json()["rows"][1], single.json(), "{measure}");
    }
}

#[test]
fn a_conjecture_that_differs_names_its_first_cell() {
    let agreeing = run("table alg2 -n 3..5 -l 1..2 --conjecture (n-2)*l+1");
    assert_eq!(agreeing.status, 0);
    assert!(agreeing.stdout.ends_with("agrees with 6 cells, and differs from none.\n"));
    let differing = run("table alg2 -n 3..5 -l 1..2 --conjecture n+l-2 --format csv");
    assert_eq!(differing.status, 1);
    let first = "first at n = 4, l = 2, central: it gives 4, and the table has 5.\n";
    assert!(differing.stderr.ends_with(first), "{differing:?}");
}

#[test]
fn a_dry_run_lists_the_cells_and_writes_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let results = directory.path().join("results");
    let arguments = "table alg3 -n 1,8,40 -l 2 --engine explicit --dry-run";
    let outcome = finish(&mut with_results(arguments, &results));
    assert_eq!((outcome.status, results.exists()), (0, false));
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(lines[0], "alg3, min-k: 3 cells, 2 to compute");
    assert!(lines[3].ends_with("skipped") && lines[4].ends_with("GiB"), "{lines:?}");
}

#[test]
fn limits_leave_cells_undecided_and_the_rest_finished() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("results");
    // The first run leaves the small cell in the file, so that the others need no time for it.
    for limit in ["--memory 1M", "--cell-timeout 10ms", "--timeout 10ms"] {
        let sweep = "table alg3 -n 3,8 -l 2 --engine explicit --format json";
        let outcome = finish(&mut with_results(&format!("{sweep} {limit}"), &path));
        assert_eq!(outcome.status, 3, "{outcome:?}");
        let rows = &outcome.json()["rows"];
        assert_eq!((&rows[0]["min_k"], &rows[1]["status"]), (&5.into(), &"undecided".into()));
    }
}

#[test]
fn refusals_name_their_cause() {
    for (arguments, cause) in [
        ("-n 3..1000000000 -l 2", "at most 100,000 cells"),
        ("-n 9..3 -l 2", "has no values"),
        ("-n 0,1 -l 2", "every cell is skipped"),
        ("-n 3 -l 2 --shard 0/4", "no shard 0/4"),
        ("-n 3 -l 2 --shard 5/4", "no shard 5/4"),
        ("-n 3 -l 2 --shard half", "such as 2/8"),
        ("-n 3 -l 2 --demon central,distrbuted", "did you mean `distributed`?"),
        ("-n 3 -l 2 --measure verdict", "needs a value for k"),
        ("-n 3 -l 2 -k 5 --measure time --least n", "`least` goes with `min-k`"),
        ("-n 3 -l 2 --least c", "unknown parameter `c`"),
        ("-n 3 -l 2 --conjecture n*", "the conjecture `n*`"),
        ("-n 3 -l 2 --conjecture n*m", "unknown name `m`"),
        ("-n 3 -l 2 --results no/such/directory", "no/such/directory"),
        ("-n 3 -l 2 --results missing.jsonl --no-compute", "missing.jsonl"),
    ] {
        run(&format!("table alg3 {arguments}")).assert_refused(cause);
    }
}

#[test]
fn a_foreign_file_is_left_alone() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table.csv");
    let table = run(&format!("{SWEEP} --format csv")).stdout;
    fs::write(&path, &table).unwrap();
    finish(&mut with_results(SWEEP, &path)).assert_refused("not a results file");
    assert_eq!(fs::read_to_string(&path).unwrap(), table);
}

#[test]
fn concatenated_shards_make_the_whole_table() {
    let directory = tempfile::tempdir().unwrap();
    let (sweep, mut merged) = (format!("{SWEEP} --format json"), Vec::new());
    for part in 1..=5 {
        let path = directory.path().join(part.to_string());
        let outcome = finish(&mut with_results(&format!("{sweep} --shard {part}/5"), &path));
        assert_eq!(outcome.json()["rows"].as_array().unwrap().len(), if part <= 2 { 3 } else { 2 });
        let lines = fs::read(&path).unwrap();
        merged.extend([&lines, &lines[..11 * part]].concat());
    }
    let path = directory.path().join("merged");
    fs::write(&path, merged).unwrap();
    let shown = finish(&mut with_results(&format!("{sweep} --no-compute"), &path));
    assert_eq!((shown.status, shown.stdout), (0, run(&sweep).stdout));
    assert!(shown.stderr.contains("torn or damaged"), "{}", shown.stderr);
}

#[test]
fn two_writers_share_a_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("results");
    let start = |part| {
        let mut writer = with_results(&format!("{SWEEP} --shard {part}/2"), &path);
        writer.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut writer in [start(1), start(2)] {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(finish(&mut with_results(&format!("{SWEEP} --no-compute"), &path)), run(SWEEP));
}

#[test]
fn a_sweep_killed_at_seeded_points_and_resumed_equals_an_unbroken_one() {
    let directory = tempfile::tempdir().unwrap();
    let sweep =
        "table alg3 -n 3..5 -l 1..3 --demon central,distributed --engine explicit --format json";
    let whole = directory.path().join("unbroken");
    let unbroken = finish(&mut with_results(sweep, &whole));
    let length = |path: &Path| fs::metadata(path).map_or(0, |it| it.len());
    let mut cut_short = 0;
    for seed in 1..=3_u64 {
        let path = directory.path().join(seed.to_string());
        let mut random = seed;
        for _ in 0..4 {
            random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let point = length(&path) + (random >> 33) % (length(&whole) / 4);
            let mut child = with_results(sweep, &path).stdout(Stdio::null()).spawn().unwrap();
            crate::wait_until(|| length(&path) > point || child.try_wait().unwrap().is_some());
            child.kill().unwrap();
            child.wait().unwrap();
            cut_short += usize::from(length(&path) < length(&whole));
        }
        let resumed = finish(&mut with_results(sweep, &path));
        assert_eq!((resumed.status, &resumed.stdout), (0, &unbroken.stdout));
        assert_eq!(sound_lines(&path), sound_lines(&whole), "no work is done twice");
    }
    assert!(cut_short > 0);
}

fn sound_lines(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let is_sound = |line: &&str| serde_json::from_str::<serde_json::Value>(line).is_ok();
    let mut lines: Vec<_> = text.lines().filter(is_sound).map(str::to_owned).collect();
    lines.sort();
    lines
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_stops_the_sweep_and_loses_nothing() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("results");
    let sweep = format!("{SWEEP} --format json");
    let mut starved = Command::new("sh");
    starved.args([
        "-c",
        "trap '' XFSZ; ulimit -f 8; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_selfstab"),
    ]);
    let starved = finish(starved.args(sweep.split(' ')).arg("--results").arg(&path));
    assert_eq!(starved.status, 2);
    assert!(starved.stderr.contains("results: File too large"), "{starved:?}");
    let finished = |outcome: &Outcome| outcome.stdout.matches("\"limit\": null").count();
    let kept = finish(&mut with_results(&format!("{sweep} --no-compute"), &path));
    assert!(0 < finished(&kept) && finished(&kept) <= finished(&starved), "{kept:?}");
    assert_eq!(finish(&mut with_results(&sweep, &path)).stdout, run(&sweep).stdout);
}

#[cfg(unix)]
#[test]
fn a_signal_prints_what_is_finished() {
    let directory = tempfile::tempdir().unwrap();
    for (signal, status) in [("-INT", 130), ("-TERM", 143)] {
        let path = directory.path().join(signal);
        let mut sweep =
            with_results("table alg3 -n 4,300 -l 2 --timeout 120s --format json", &path);
        let mut child = sweep.stdout(Stdio::piped()).spawn().unwrap();
        crate::wait_until(|| {
            assert!(child.try_wait().unwrap().is_none());
            fs::read_to_string(&path).is_ok_and(|text| text.contains("\"cell\""))
        });
        let kill = format!("kill {signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        let rows = &outcome.json()["rows"];
        assert_eq!((outcome.status, &rows[0]["min_k"]), (status, &9.into()));
        assert_eq!(rows[1]["limit"]["kind"], "interrupted");
    }
}

#[test]
fn draws_every_measure() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("table.svg");
    for (measure, label) in [
        ("min-k", "least k"),
        ("verdict -k 3..9", "n = 4"),
        ("time -k 3*n", "worst steps"),
        ("witness", "constructed cycle"),
    ] {
        let mut table = command(&format!("table alg3 -n 3,4 -l 2 --measure {measure} --plot"));
        assert_eq!(finish(table.arg(&path)).status, 0);
        assert!(fs::read_to_string(&path).unwrap().contains(label), "{measure}");
    }
}
