//! Reading problems and systems from text and JSON.
//!
//! Unknown JSON fields are ignored, so that a result which contains a system is itself one.
//! Text is put in Unicode's composed form first, so that a name has one spelling.

use std::path::Path;

use selfstab_base::{Error, Fail, text};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::names::{checked_names, find_name};
use crate::problem::{check_length, check_processes, excluding_set};
use crate::{Problem, System};

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
#[serde(expecting = "a problem, with `processes` and `excluded`")]
struct ProblemFile {
    processes: Whole,
    names: Option<Vec<String>>,
    excluded: Vec<Vec<Member>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a process must be a number from 0 up, or one of `names`")]
enum Member {
    Number(Whole),
    Name(String),
}

#[derive(Deserialize)]
#[serde(expecting = "a system, with `types`")]
struct SystemFile {
    names: Option<Vec<String>>,
    types: Vec<TypeEntry>,
}

#[derive(Deserialize)]
#[serde(expecting = "a type, with `copies` and `demands`")]
struct TypeEntry {
    copies: Whole,
    demands: Vec<Whole>,
}

/// A number from 0 up, also when it is written as `2.0`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Whole(u64);

impl TryFrom<Value> for Whole {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // Larger numbers may have been rounded on the way here.
        let is_whole = |it: &f64| it.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(it);
        let whole = value.as_u64().or(value.as_f64().filter(is_whole).map(|it| it as u64));
        whole.map(Self).ok_or_else(|| {
            format!("expected a whole number from 0 up, not {:.40}", value.to_string())
        })
    }
}

impl Problem {
    /// Reads JSON, or text with one excluding set of names a line.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = normalized(text)?;
        let opens_json = |line: &str| line.trim_start().starts_with(['{', '[']);
        if text.lines().any(opens_json) { from_json(&text) } else { crate::lines::problem(&text) }
    }

    /// Reads a problem from a file, which holds JSON or text as for [`parse`](Self::parse).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        open(path.as_ref(), Self::parse)
    }
}

impl System {
    /// Reads a token system from JSON text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let file: SystemFile = json(&normalized(text)?)?;
        let plain = |it: TypeEntry| (it.copies.0, it.demands.iter().map(|it| it.0).collect());
        let system = Self::new(file.types.into_iter().map(plain))?;
        Ok(Self { names: file.names.map(checked_names).transpose()?, ..system })
    }

    /// Reads a token system from a JSON file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        open(path.as_ref(), Self::parse)
    }
}

/// Reads a file as people save it, and names it in any error.
fn open<T>(path: &Path, parse: fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    let too_long = Error::input("the file is larger than the limit of 64 MiB");
    parse(&text::read(path, MAX_FILE_BYTES, too_long)?).map_err(|error| error.at(path.display()))
}

/// The text as it would be read from a file, and composed.
fn normalized(text: &str) -> Result<String, Error> {
    let text = text::normalized(text)?;
    Ok(if text.is_ascii() { text } else { text.nfc().collect() })
}

fn json<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<u64>,
    }
    if !text.trim_start().starts_with('{') {
        return Err(Error::input("expected a JSON object, which starts with `{`"));
    }
    if let Ok(Header { format: Some(later @ 2..) }) = serde_json::from_str(text) {
        return Err(Error::input(format!(
            "the file has format {later}, and this version reads format 1"
        )));
    }
    let refusal = |it: serde_json::Error| {
        if it.is_data() { Error::input(it) } else { Error::input(it).at("invalid JSON") }
    };
    serde_json::from_str(text).map_err(refusal)
}

fn from_json(text: &str) -> Result<Problem, Error> {
    let file: ProblemFile = json(text)?;
    if file.processes.0 == 0 {
        return Err(Error::input("`processes` must be at least 1"));
    }
    let processes = check_processes(file.processes.0)?;
    let names = file.names.map(checked_names).transpose()?;
    check_length("names", names.as_ref().map_or(processes, Vec::len), processes)?;
    let position = |member: &Member| match member {
        Member::Number(number) => Ok(usize::try_from(number.0).unwrap_or(usize::MAX)),
        Member::Name(name) => find_name(name, names.as_deref().unwrap_or_default()),
    };
    let read = |(index, members): (usize, &Vec<Member>)| {
        let members: Result<Vec<usize>, _> = members.iter().map(position).collect();
        members
            .and_then(|members| excluding_set(&members, processes, names.as_deref()))
            .map_err(|error| error.at(format!("excluded[{index}]")))
    };
    let sets = file.excluded.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    Problem::from_sets(processes, names, sets)
}
