//! Signals, pipes and full disks. These tests read `/proc` and write to `/dev/full`.

#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Command, Stdio};

use crate::{Outcome, command, finish};

/// Waits until the process has its handler for SIGTERM, the last that it installs.
fn await_handlers(process: u32) {
    let is_ready = || {
        let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        assert!(!status.contains("zombie"), "the command ended by itself");
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(caught.trim(), 16).unwrap() >> 14 & 1 == 1
    };
    crate::wait_until(is_ready);
}

#[test]
fn a_signal_prints_what_is_finished() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let mut search = command("min-k alg3 -n 80 -l 2 --timeout 60s --format json");
        let child = search.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        await_handlers(child.id());
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.stderr, "note: stopped because the search was interrupted\n");
        assert_eq!(outcome.json()["limit"]["kind"], "interrupted");
    }
}

#[test]
fn a_closed_pipe_keeps_the_status_of_the_result() {
    for (k, status) in [(6, 1), (7, 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = finish(command(&format!("check alg2 -n 5 -l 2 -k {k}")).stdout(writer));
        assert_eq!(outcome.status, status);
        assert_eq!(outcome.stderr, "note: the output was cut short by a closed pipe\n");
    }
}

#[test]
fn a_closed_pipe_loses_no_file() {
    let directory = tempfile::tempdir().unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut check = command("check alg2 -n 5 -l 2 -k 6 --certificate cycle.json");
    assert_eq!(finish(check.current_dir(&directory).stdout(writer)).status, 1);
    assert_eq!(finish(command("verify cycle.json").current_dir(&directory)).status, 0);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn a_file_that_fails_late_loses_no_result() {
    let outcome = finish(&mut command("check alg2 -n 5 -l 2 -k 6 --certificate /dev/full"));
    assert!(outcome.stdout.contains("Violation: cycle"), "{outcome:?}");
    assert!(outcome.status == 2 && outcome.stderr.contains("cannot write"), "{outcome:?}");
}

#[test]
fn a_full_disk_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    finish(command("check alg2 -n 5 -l 2 -k 7").stdout(full)).assert_refused("standard output");
}
