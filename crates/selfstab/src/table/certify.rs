//! A certificate for each cell of a table, in one directory.
//!
//! Invariant: the cells' files in a directory are all about the same rules, and its index is written
//! before the first of them. So work that is cut short never passes for a whole table.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_report::json::{self, Json};

use super::cell::TableCell;
use super::plan::Plan;
use super::sweep::Sweep;
use crate::directory::{INDEX, Index, Topic, fingerprint};
use crate::output::{OutputFile, cannot_write};

/// How many digits of a cell's key are in the name of its file.
const KEY_DIGITS: usize = 8;

impl Plan {
    /// Writes a certificate for each finished cell into `directory`, with an index of the whole table,
    /// and tells how many. `verify_file` checks the directory against that index.
    ///
    /// Cells about other rules are an error, even under the same name. If the sweep has
    /// [`force`](Sweep::force), they are removed instead.
    ///
    /// The timeout goes on from the start of the latest [`run`](Self::run), or else of the plan. If some
    /// cell gets no certificate, the others still do, and the error is that of the first.
    pub fn certify(&self, directory: impl AsRef<Path>) -> Result<usize, Error> {
        let (directory, budget) = (directory.as_ref(), self.remaining());
        let outdated = self.outdated_in(directory)?;
        let (mut written, mut first_error) = (0, None);
        for (cell, state) in self.cells.iter().zip(&self.states) {
            let finished = state.row.as_deref().filter(|_| state.is_finished());
            let Some(row) = finished.filter(|row| !row.is_skipped()) else { continue };
            match budget
                .poll()
                .map_err(Error::from)
                .and_then(|()| row.certify(&budget.about(&cell.heading.label())))
            {
                Ok(text) => {
                    if written == 0 {
                        self.take_over(directory, &outdated, &budget)?;
                    }
                    self.cell_file(directory, cell).write(&text)?;
                    written += 1;
                }
                Err(error) if error.kind() == ErrorKind::Internal => {
                    return Err(error.at(cell.heading.label()));
                }
                Err(error) => first_error = first_error.or(Some(error.at(cell.heading.label()))),
            }
        }
        first_error.map_or(Ok(written), Err)
    }

    /// Makes `directory` if need be, and confirms that [`certify`](Self::certify) may and can write
    /// there. Ask before a long run.
    pub fn check_directory(&self, directory: impl AsRef<Path>) -> Result<(), Error> {
        self.outdated_in(directory.as_ref()).map(drop)
    }

    /// The cells of other rules in `directory`, once it is found fit for this table.
    fn outdated_in(&self, directory: &Path) -> Result<Vec<PathBuf>, Error> {
        let failed = |cause| cannot_write(directory, &cause);
        fs::create_dir_all(directory).map_err(failed)?;
        let Some(first) = self.cells.first() else { return Ok(Vec::new()) };
        self.guarded(OutputFile::index(directory.join(INDEX))).check()?;
        let files = fs::read_dir(directory).map_err(failed)?.map_ok(|entry| entry.path());
        let files: BTreeSet<PathBuf> = files.try_collect().map_err(failed)?;
        for cell in
            self.cells.iter().filter(|cell| files.contains(&directory.join(cell.file_name())))
        {
            self.cell_file(directory, cell).check()?;
        }
        let rules = fingerprint(first.question.family.canonical());
        let mut outdated = Vec::new();
        for file in files.into_iter().filter(|file| is_named_as_a_cell(file)) {
            let Some(other) = Topic::of_file(&file).filter(|other| other.rules != rules) else {
                continue;
            };
            if !self.sweep.force {
                let cause = format!(
                    "it holds a table of other rules, called {:?}; name another directory, or replace that with --force",
                    other.algorithm
                );
                return Err(failed(io::Error::new(io::ErrorKind::AlreadyExists, cause)));
            }
            outdated.push(file);
        }
        Ok(outdated)
    }

    /// Makes `directory` that of this table.
    fn take_over(
        &self,
        directory: &Path,
        outdated: &[PathBuf],
        budget: &Budget,
    ) -> Result<(), Error> {
        let index = json::write(&self.index(directory, budget)?);
        self.guarded(OutputFile::index(directory.join(INDEX))).write(&index)?;
        outdated.iter().try_for_each(|file| match fs::remove_file(file) {
            // Another shard may have been quicker.
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(cannot_write(file, &cause))
            }
            _ => Ok(()),
        })
    }

    /// The index of the whole table, of which this plan may be a shard.
    fn index(&self, directory: &Path, budget: &Budget) -> Result<Index, Error> {
        let whole = self.sweep.shard.map(|_| {
            let sweep =
                Sweep { shard: None, results: None, only_recall: false, ..self.sweep.clone() };
            Self::new(&self.algorithm, &self.params, &sweep, &self.options)
        });
        let whole = whole.transpose()?;
        // Some cells are found to be skipped only by trying them, as another shard may have.
        let earlier = Index::of(directory).ok().flatten().filter(|_| whole.is_some());
        let mut skipped = earlier.map(|index| index.skipped).unwrap_or_default();
        let mut finished = BTreeSet::new();
        for (cell, state) in self.cells.iter().zip(&self.states) {
            match state.row.as_deref().filter(|_| state.is_finished()) {
                Some(row) if row.is_skipped() => skipped.insert(cell.file_name()),
                Some(_) => finished.insert(cell.file_name()),
                None => false,
            };
        }
        let cells = whole.as_ref().unwrap_or(self).cells.iter().filter(|cell| {
            let file = cell.file_name();
            finished.contains(&file) || !(skipped.contains(&file) || cell.is_skipped(budget))
        });
        Ok(Index {
            measure: Json(self.ask.measure()),
            rules: fingerprint(self.algorithm.program.canonical()),
            cells: cells.map(|cell| (cell.file_name(), Topic::of_cell(&cell.heading))).collect(),
            skipped,
        })
    }

    fn cell_file(&self, directory: &Path, cell: &TableCell) -> OutputFile {
        self.guarded(OutputFile::certificate(directory.join(cell.file_name())))
    }

    fn guarded(&self, file: OutputFile) -> OutputFile {
        self.sweep.results.iter().fold(file.force(self.sweep.force), OutputFile::spare)
    }
}

/// Whether the name of `file` ends as [`TableCell::file_name`] makes it. No other file is ever removed.
fn is_named_as_a_cell(file: &Path) -> bool {
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
    stem.and_then(|stem| stem.rsplit_once('-')).is_some_and(|(_, key)| {
        key.len() == KEY_DIGITS && key.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

impl TableCell {
    /// Such as `n5-l2-central-1a2b3c4d.json`. The start of the key tells apart what the rest does not.
    fn file_name(&self) -> String {
        let numbers = self.heading.numbers().take(6).map(|(name, value)| {
            format!(
                "{}{value}-",
                String::from_iter(name.chars().filter(char::is_ascii_alphanumeric).take(12))
            )
        });
        format!(
            "{}{}-{}.json",
            numbers.format(""),
            self.heading.model.demon,
            &self.keys.answer[..KEY_DIGITS]
        )
    }
}
