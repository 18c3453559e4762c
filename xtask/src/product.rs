//! Asks the `selfstab` command, for the pages and proofs that are written from its output.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{command, read};

/// The demons of the report, as the command names them.
pub const DEMONS: [&str; 2] = ["central", "distributed"];

/// A `selfstab` command.
pub struct Product(pub PathBuf);

impl Product {
    /// The JSON of a command, whose arguments are split at spaces.
    pub fn ask(&self, arguments: &str) -> Result<Value> {
        let mut command = command(&self.0);
        let output = command.args(arguments.split(' ')).args(["--format", "json"]).output()?;
        // Status 1 is that of a failing instance, and 3 that of an interval.
        ensure!(matches!(output.status.code(), Some(0 | 1 | 3)), "{command:?} gave {output:?}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// The certificate of a command. It has passed the product's own checker.
    pub fn certificate(&self, arguments: &str) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("certificate.json");
        let mut command = command(&self.0);
        read(command.args(arguments.split(' ')).arg("--certificate").arg(&file))?;
        Ok(serde_json::from_slice(&std::fs::read(file)?)?)
    }
}

/// The whole number at `pointer`.
pub fn number(document: &Value, pointer: &str) -> Result<i64> {
    let number = document.pointer(pointer).and_then(Value::as_i64);
    number.with_context(|| format!("the product gave no number for {pointer}"))
}

/// The array at `pointer`.
pub fn array<'a>(document: &'a Value, pointer: &str) -> Result<&'a [Value]> {
    let array = document.pointer(pointer).and_then(Value::as_array);
    array.map(Vec::as_slice).with_context(|| format!("the product gave no array for {pointer}"))
}
