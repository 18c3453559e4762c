//! The command line, run as a user runs it.

mod copies;
mod coverage;
mod evidence;
mod graphs;
mod latex;
mod limits;
mod manual;
mod names;
mod output;
mod pins;
mod plots;
mod process;
mod refusals;
mod sentences;
mod sweeps;
mod tables;
mod tokens;

use std::process::Command;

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
