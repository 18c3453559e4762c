//! The command line, run as a user runs it.

mod copies;
mod coverage;
mod directories;
mod evidence;
mod fine_print;
mod given_back;
mod graph_files;
mod graphs;
mod help;
mod latex;
mod least;
mod limits;
mod lower_bounds;
mod manual;
mod names;
mod numberings;
mod orbits;
mod output;
mod overwriting;
mod pins;
mod plots;
mod process;
mod refusals;
mod sentences;
mod shapes;
mod sweeps;
mod synthesis;
mod tables;
mod tokens;
mod unbounded;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

/// What a finished command left behind.
#[derive(Debug, PartialEq, Eq)]
struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

/// The command with these arguments, which are separated by spaces.
fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_selfstab"));
    command.args(arguments.split_whitespace());
    command
}

fn run(arguments: &str) -> Outcome {
    finish(&mut command(arguments))
}

fn finish(command: &mut Command) -> Outcome {
    command.output().expect("the command starts").into()
}

/// Waits until `is_ready`, and fails if that never comes.
#[track_caller]
fn wait_until(mut is_ready: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_ready() {
        assert!(started.elapsed() < Duration::from_secs(120), "the wait is in vain");
        std::thread::sleep(Duration::from_micros(200));
    }
}

/// The path of a stored sample.
fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/samples").join(name)
}

/// A folder in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn run(&self, arguments: &str) -> Outcome {
        finish(command(arguments).current_dir(self.0.path()))
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn write(&self, file: &str, contents: &str) {
        fs::write(self.path(file), contents).unwrap();
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        Self {
            status: output.status.code().expect("the command exits by itself"),
            stdout: String::from_utf8(output.stdout).expect("the output is UTF-8"),
            stderr: String::from_utf8(output.stderr).expect("the messages are UTF-8"),
        }
    }
}

impl Outcome {
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("the output is JSON")
    }

    /// Asserts that the input was refused, in one line that names `cause`.
    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{self:?}");
        assert!(self.stderr.starts_with("error: ") && self.stderr.contains(cause), "{self:?}");
        assert_eq!(self.stderr.lines().count(), 1, "{self:?}");
    }
}
