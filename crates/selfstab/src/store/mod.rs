//! The results file: finished work, a line for each piece, found again by a key.
//!
//! Invariant: an entry that is read back is one that was written. A line that is torn or altered
//! is passed over with a warning, and its work is done again.

mod file;
mod key;
mod line;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use selfstab_base::{Budget, Error, Fail};
use selfstab_report::VERSION;
use selfstab_report::page::counted;
use serde_json::value::RawValue;

use self::file::FileError;
pub(crate) use self::key::Keys;
use self::line::Found;
pub(crate) use self::line::{Entry, digest};
use crate::ask::revisions::CURRENT;
use crate::ask::{Lesson, Revisions, Settled};

/// Where finished work is kept.
#[derive(Clone, Debug)]
pub(crate) struct ResultsFile {
    path: PathBuf,
}

impl ResultsFile {
    /// The file at `path`, wherever the working directory moves later. It need not exist yet.
    pub(crate) fn at(path: &Path) -> Result<Self, Error> {
        Ok(Self { path: std::path::absolute(path).map_err(|cause| Error::io(path, &cause))? })
    }

    /// The file at `path`, if there is one and it holds results.
    pub(crate) fn existing(path: &Path) -> Option<Self> {
        Self::at(path).ok().filter(|_| file::exists(path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Passes every entry to `take`, and returns warnings about what is not one. `rewrite` writes the
    /// row under a key as selfstab would, if that cell is of interest.
    pub(crate) fn read(
        &self,
        may_be_missing: bool,
        budget: &Budget,
        rewrite: impl Fn(&str, &RawValue) -> Option<Box<RawValue>>,
        mut take: impl FnMut(Entry),
    ) -> Result<Vec<String>, Error> {
        let (mut damaged, mut later) = (Vec::new(), None);
        let outcome = file::read(&self.path, budget, |number, text| {
            for found in line::read(text, &rewrite) {
                match found {
                    Found::Entry(entry) => take(entry),
                    Found::Damaged => damaged.push(number),
                    Found::Later(version) => later = Some(version),
                }
            }
        });
        match outcome {
            Err(FileError::Io(cause))
                if may_be_missing && cause.kind() == io::ErrorKind::NotFound => {}
            other => other.map_err(|cause| self.refusal(cause))?,
        }
        let path = self.path.display();
        let damaged = damaged.first().map(|first| {
            let lines = counted(damaged.len(), "torn or damaged line");
            format!("{path}: passed over {lines}, starting with line {first}")
        });
        let later = later.map(|version| {
            format!(
                "{path}: passed over lines of format {version}, too recent for selfstab {VERSION}"
            )
        });
        Ok(damaged.into_iter().chain(later).collect())
    }

    /// The entries under `key` that no correction has outdated, each with its methods.
    fn entries(&self, key: &str, budget: &Budget) -> Vec<(Entry, Revisions)> {
        let mut entries = Vec::new();
        let take = |_, text: &[u8]| {
            for found in line::mentions(text, key)
                .then(|| line::read(text, &|_, _| None))
                .into_iter()
                .flatten()
            {
                let Found::Entry(entry) = found else { continue };
                let (Entry::Value { key: own, by, .. }
                | Entry::Graphs { key: own, by, .. }
                | Entry::Cell { key: own, by, .. }) = &entry;
                let by =
                    by.clone().filter(|methods| own == key && methods.outdated(CURRENT).is_none());
                entries.extend(by.map(|by| (entry, by)));
            }
        };
        file::read(&self.path, budget, take).ok();
        entries
    }

    /// The lessons under `key`, as far as they can be read. Values about which lines disagree are of no use.
    pub(crate) fn lessons(&self, key: &str, budget: &Budget) -> Vec<Lesson> {
        let mut lessons = Vec::from_iter(
            self.entries(key, budget).into_iter().filter_map(|(entry, by)| entry.lesson(by).ok()),
        );
        let mut verdicts = BTreeMap::new();
        let is_disputed = lessons.iter().any(|lesson| match lesson {
            Lesson::Value(value, Settled { stabilizes, .. }, _) => {
                verdicts.insert(*value, *stabilizes) == Some(!stabilizes)
            }
            Lesson::Graphs(_) => false,
        });
        lessons.retain(|lesson| !(is_disputed && matches!(lesson, Lesson::Value(..))));
        lessons
    }

    /// Creates the file if it is missing, and refuses one that cannot be written.
    pub(crate) fn prepare(&self) -> Result<(), Error> {
        file::create(&self.path).map_err(|cause| self.refusal(cause))
    }

    /// Appends `entries`, and returns once they are on the disk.
    pub(crate) fn append(&self, entries: &[Entry], budget: &Budget) -> Result<(), Error> {
        if entries.is_empty() {
            return Ok(());
        }
        let lines: String = entries.iter().map(Entry::to_line).collect();
        file::append(&self.path, &lines, budget).map_err(|cause| self.refusal(cause))
    }

    fn refusal(&self, cause: FileError) -> Error {
        match cause {
            FileError::Io(cause) => Error::io(&self.path, &cause),
            FileError::Locked(limit) => Error::from(limit)
                .at(format!("waiting for another process to unlock {}", self.path.display())),
            FileError::Foreign | FileError::Unreadable => {
                Error::input(format!("{}: {cause}", self.path.display()))
            }
        }
    }
}
