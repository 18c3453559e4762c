//! `selfstab tokens`.

use serde_json::json;
use tempfile::TempDir;

use crate::{Outcome, command, finish, run};

/// A folder in which commands run, and keep their files.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self, arguments: &str) -> Outcome {
        finish(command(&format!("tokens {arguments}")).current_dir(self.0.path()))
    }
}

#[test]
fn what_one_command_writes_the_next_reads() {
    let folder = Folder::with(&[]);
    for (classic, format, types) in [
        ("philosophers -n 5", "text", 3),
        ("taxpayer --members 2,2,3", "json", 4),
        ("readers-writers --readers 3 --writers 2", "text", 1),
        ("l-exclusion -n 5 -l 2", "json", 1),
    ] {
        folder
            .write("problem", &folder.run(&format!("generate {classic} --format {format}")).stdout);
        let minimum = folder.run("minimize problem --objective types --format json");
        assert_eq!((minimum.status, &minimum.json()["optimal"]), (0, &json!(true)));
        assert_eq!(minimum.json()["types"].as_array().unwrap().len(), types);
        folder.write("system", &minimum.stdout);
        assert_eq!(folder.run("check problem system").status, 0);
        assert_eq!(folder.run("threshold problem").status, i32::from(types > 1));
    }
}

#[test]
fn threshold_and_check_give_their_evidence() {
    let short = r#"{"types": [{"copies": 1, "demands": [1, 1, 1]}]}"#;
    let folder = Folder::with(&[("problem", "w ann\nw bob\n"), ("short", short)]);
    let found = folder.run("threshold problem --format json").json();
    assert_eq!(
        json!([found["threshold"], found["separator"], found["labels"]]),
        json!([true, 2, [2, 1, 1]])
    );
    let check = folder.run("check problem short");
    assert!(check.status == 1 && check.stdout.contains("wrongly blocked  {ann, bob}"), "{check:?}");
}

#[test]
fn at_a_limit_the_best_system_is_printed_with_a_bound() {
    let folder = Folder::with(&[("problem", &run("tokens generate philosophers -n 9").stdout)]);
    let stopped = folder.run("minimize problem --objective types --memory 100 --format json");
    let json = stopped.json();
    assert_eq!(
        (stopped.status, &json["optimal"], &json["limit"]["kind"]),
        (3, &json!(false), &json!("memory"))
    );
    assert!(json["lower_bound"].as_u64().unwrap() <= 5);
    folder.write("system", &stopped.stdout);
    assert_eq!(folder.run("check problem system").status, 0);
}

#[test]
fn taxpayers_are_confirmed_when_few_and_counted_when_many() {
    let few = run("tokens taxpayer --groups 3 --members 2 --format json").json();
    assert_eq!(
        json!([few["min_types"], few["min_tokens"], few["confirmed"]]),
        json!(["4", "16", true])
    );
    assert_eq!(few["paper"]["types"].as_array().unwrap().len(), 8);
    let many = run("tokens taxpayer --groups 100 --members 3");
    assert!(
        many.status == 0
            && many.stdout.contains("51022374552469121772609651846796505997508644678099")
    );
}

#[test]
fn the_shared_memory_algorithm_starves_and_fails_only_when_unlocked_early() {
    let right = run("tokens shared-memory --groups 2 --members 1");
    assert!(right.status == 0 && right.stdout.contains("starves member 0"), "{right:?}");
    let early = run("tokens shared-memory --members 1,1 --unlock before-leaving --format json");
    let json = early.json();
    let last = json["unsafe_run"]["steps"].as_array().unwrap().last().unwrap();
    assert_eq!((early.status, &last["room"]), (1, &json!([0, 1])));
}

#[test]
fn bad_input_is_refused() {
    let greedy = r#"{"types": [{"copies": 1, "demands": [2, 1]}]}"#;
    let folder = Folder::with(&[("pair", "a b"), ("lone", "a b\nc"), ("greedy", greedy)]);
    for (arguments, cause) in [
        ("threshold lone", "lone: line 2: `c` alone"),
        ("threshold absent", "absent: "),
        ("check pair greedy", "greedy: types[0]: process 0 demands 2, above the supply of 1"),
        ("minimize pair --objective tokns", "did you mean `tokens`"),
        ("taxpayer --groups 1 --members 2", "at least two groups"),
        ("taxpayer --groups 3 --members 1,2", "--members lists 2"),
        ("taxpayer --groups 99999999 --members 2", "--groups"),
        ("shared-memory --groups 5 --members 2", "the limit of 9"),
        ("generate l-exclusion -n 100 -l 50", "the limit of 200000"),
        ("generate philosophers -n 5 --format csv", "text or json"),
    ] {
        folder.run(arguments).assert_refused(cause);
    }
}
