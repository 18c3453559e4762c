//! `witness`, `verify` and `--certificate`.

use std::fs;

use crate::{Folder, Outcome};

impl Folder {
    fn verify(&self, contents: impl AsRef<[u8]>, flags: &str) -> Outcome {
        fs::write(self.0.path().join("given.json"), contents).unwrap();
        self.run(&format!("verify given.json {flags}"))
    }
}

#[test]
fn each_command_writes_a_certificate_and_keeps_its_exit_status() {
    let folder = Folder::new();
    for (arguments, status, finding) in [
        ("check alg3 -n 5 -l 2 -k 12", 1, "k = 12, central demon, no fairness: fails (cycle"),
        ("check alg3 -n 5 -l 2 -k 13", 0, "k = 13, central demon, no fairness: stabilizes\n"),
        ("min-k alg3 -n 5 -l 2", 0, "fails for k = 3..12; stabilizes for every k >= 13;"),
        ("time alg2 -n 3 -l 1 -k 3", 0, "worst steps to a legal state: 4;"),
        ("time alg2 -n 4 -l 1 -k 2", 1, "fails (cycle"),
        ("witness alg3 -n 20 -l 2 --demon distributed", 0, "k = 173, distributed demon"),
    ] {
        let written = folder.run(&format!("{arguments} --certificate out.json"));
        assert_eq!((written.status, written.stderr.as_str()), (status, ""), "{arguments}");
        let verified = folder.run("verify out.json");
        assert_eq!(verified.status, 0, "{verified:?}");
        assert!(verified.stdout.starts_with("valid: alg") && verified.stdout.contains(finding));
    }
}

#[test]
fn a_corrupted_witness_is_invalid_at_its_step() {
    let folder = Folder::new();
    let mut witness = folder.run("witness alg3 -n 7 -l 2 --format json").json();
    assert_eq!(witness["params"]["k"], 23);
    witness["trace"]["moves"][3][0]["rule"] = 7.into();
    let refused = folder.verify(witness.to_string(), "--format json");
    assert_eq!((refused.status, &refused.json()["step"]), (1, &3.into()));
    assert!(folder.verify(witness.to_string(), "").stdout.starts_with("invalid: step 3: rule 7"));
}

#[test]
fn a_certificate_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    let text = folder.run("witness alg2 -n 5 -l 2 --format json").stdout;
    let clean = folder.verify(&text, "");
    assert_eq!(clean.status, 0);
    let edited = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n\t"));
    let utf16: Vec<u8> = edited.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(folder.verify(&edited, ""), clean);
    assert_eq!(folder.verify(utf16, ""), clean);
}

#[test]
fn what_is_no_certificate_is_bad_input() {
    let folder = Folder::new();
    let failing = folder.run("check alg2 -n 5 -l 2 -k 6 --format json").stdout;
    folder.verify(&failing[..failing.len() / 2], "").assert_refused("cut short");
    folder.verify("", "").assert_refused("empty");
    folder.verify(b"\x89PNG\r\n\x1a\n\0\0", "").assert_refused("binary");
    folder.verify("{\"name\": \"x\"}", "").assert_refused("not a certificate");
    for bare in ["check alg2 -n 5 -l 2 -k 7", "min-k alg2 -n 5 -l 2"] {
        let result = folder.run(&format!("{bare} --format json")).stdout;
        folder.verify(result, "").assert_refused("--certificate");
    }
    folder.run("verify absent.json").assert_refused("absent.json");
    folder.run("check alg2 -n 5 -l 2 -k 7 --certificate no/such.json").assert_refused("no/such");
    folder.run("witness alg3 -n 9 -l 2 --demon synchronous").assert_refused("synchronous");
}

#[test]
fn a_limit_is_status_3_and_leaves_the_old_file() {
    let folder = Folder::new();
    assert_eq!(folder.run("check alg3 -n 6 -l 2 -k 18 --certificate out.json").status, 0);
    let old = folder.read("out.json");
    assert_eq!(folder.run("verify out.json --memory 1K").status, 3);
    let stopped = folder.run("check alg3 -n 6 -l 2 -k 18 --memory 1K --certificate out.json");
    assert_eq!(stopped.status, 3);
    assert!(stopped.stderr.contains("no certificate was written"), "{stopped:?}");
    assert_eq!(folder.read("out.json"), old);
    assert_eq!(folder.run("witness alg3 -n 1001 -l 2").status, 3);
    assert_eq!(folder.run("witness alg3 -n 5 -l 2 -k 13").status, 3);
}
