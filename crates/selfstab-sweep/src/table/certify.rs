//! A certificate for each cell of a table, in one directory.

use std::path::Path;

use itertools::Itertools;
use selfstab_base::{Error, ErrorKind, Fail};
use selfstab_budget::Budget;
use selfstab_query::certificate;

use super::cell::Cell;
use super::{Plan, Row};

impl Plan {
    /// Writes a certificate for each finished cell into `directory`, which is made if need be, and tells how
    /// many. `verify_file` checks the whole directory.
    ///
    /// The limits start afresh, and hold for all the certificates together. If some cell gets none, the
    /// others still do, and the error is that of the first.
    pub fn certify(&self, directory: impl AsRef<Path>) -> Result<usize, Error> {
        let (directory, budget) = (directory.as_ref(), self.settings.budget());
        std::fs::create_dir_all(directory).map_err(|it| Error::io(directory, &it))?;
        let (mut written, mut first_error) = (0, None);
        for (cell, state) in self.cells.iter().zip(&self.states) {
            let Some(row) =
                state.row.as_deref().filter(|it| state.is_finished() && !it.is_skipped())
            else {
                continue;
            };
            match cell.certificate(row, &budget.about(&cell.question.label())) {
                Ok(text) => {
                    let (path, draft) = (
                        directory.join(cell.file_name()),
                        directory.join(cell.file_name() + ".part"),
                    );
                    std::fs::write(&draft, text)
                        .and_then(|()| std::fs::rename(draft, &path))
                        .map_err(|it| Error::io(&path, &it))?;
                    written += 1;
                }
                Err(error) if error.kind() == ErrorKind::Internal => {
                    return Err(error.at(cell.question.label()));
                }
                Err(error) => first_error = first_error.or(Some(error.at(cell.question.label()))),
            }
        }
        first_error.map_or(Ok(written), Err)
    }
}

impl Cell {
    fn certificate(&self, row: &Row, budget: &Budget) -> Result<String, Error> {
        budget.poll()?;
        match row {
            Row::MinK(result) => result.certify(&self.family, &self.settings, budget),
            Row::Check(result) => certificate::of_check(result, &self.family, budget),
            Row::Time(result) => certificate::of_time(result, &self.family, budget),
            Row::Blank(_) => Err(certificate::undecided(row.limit())),
        }
    }

    /// Such as `n5-l2-central-1a2b3c4d.json`. The start of the key tells apart what the rest does not.
    fn file_name(&self) -> String {
        let numbers = self.question.numbers().take(6).map(|(name, value)| {
            format!(
                "{}{value}-",
                String::from_iter(name.chars().filter(char::is_ascii_alphanumeric).take(12))
            )
        });
        format!("{}{}-{}.json", numbers.format(""), self.settings.demon, &self.key[..8])
    }
}
