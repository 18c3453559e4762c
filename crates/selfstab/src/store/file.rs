//! Reading a results file and appending to it.
//!
//! Lines are only ever added, so no failure can take back one that is there. Each append opens the
//! file afresh (an editor may have replaced it), holds its lock, and starts on a new line. It writes
//! UTF-8, so a file that was saved as UTF-16 is first replaced, in one step, by a copy in UTF-8.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use same_file::Handle;
use selfstab_base::{Budget, Limit, text};

use super::line;

/// Other writers hold the lock for one write each. A wait this short is neither reported nor stopped.
const PATIENCE: Duration = Duration::from_millis(250);

/// How much of a file is read to decide whether it is a results file.
const HEAD_BYTES: u64 = 64 << 10;

/// Why a file cannot serve.
#[derive(Debug, thiserror::Error)]
pub(super) enum FileError {
    #[error("it is not a results file of selfstab, so it was left alone; name another file")]
    Foreign,
    #[error("{}", text::ZERO_BYTES)]
    Unreadable,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("another process holds its lock, and {0}")]
    Locked(Limit),
}

/// Passes each line of the file to `take`, with its number.
pub(super) fn read(
    path: &Path,
    budget: &Budget,
    mut take: impl FnMut(usize, &[u8]),
) -> Result<(), FileError> {
    let file = File::open(path)?;
    let _lock = Lock::take(&file, File::try_lock_shared, path, budget)?;
    for (index, text) in BufReader::new(checked(&file)?).split(b'\n').enumerate() {
        take(index + 1, &text?);
    }
    Ok(())
}

/// A file's lock, which is given up when this is dropped. To close the file is not enough: a process
/// that was forked meanwhile shares the open file, and would keep the lock for as long as it lives.
struct Lock<'a>(&'a File);

impl<'a> Lock<'a> {
    /// Waits until `attempt` gets the lock. A pipe has none and needs none. Some cluster file systems
    /// have none either, and there one write in append mode is the next best thing.
    fn take(
        file: &'a File,
        attempt: fn(&File) -> Result<(), TryLockError>,
        path: &Path,
        budget: &Budget,
    ) -> Result<Self, FileError> {
        let started = Instant::now();
        while matches!(attempt(file), Err(TryLockError::WouldBlock)) {
            if started.elapsed() > PATIENCE {
                let phase = format!("waiting for another process to unlock {}", path.display());
                budget.waiting(&phase).map_err(FileError::Locked)?;
            }
            std::thread::sleep((started.elapsed() / 8).clamp(PATIENCE / 1000, PATIENCE / 10));
        }
        Ok(Self(file))
    }
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

/// Makes sure that there is a file that can be appended to.
pub(super) fn create(path: &Path) -> Result<(), FileError> {
    open_to_append(path)?;
    sync_name(path);
    Ok(())
}

/// A new name is durable only once its directory is. Not every system can open one.
fn sync_name(path: &Path) {
    File::open(directory_of(path)).and_then(|file| file.sync_all()).ok();
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Appends whole lines, and returns once they are on the disk.
pub(super) fn append(path: &Path, lines: &str, budget: &Budget) -> Result<(), FileError> {
    loop {
        let mut file = &open_to_append(path)?;
        let _lock = Lock::take(file, File::try_lock, path, budget)?;
        if !text::is_utf16(&bytes_at(file, 0, 2)?) {
            let last = bytes_at(file, file.metadata()?.len().saturating_sub(1), 1)?;
            let is_torn = !matches!(last[..], [] | [b'\n']);
            file.write_all([if is_torn { "\n" } else { "" }, lines].concat().as_bytes())?;
            return Ok(file.sync_data()?);
        }
        // Another writer may have replaced it during the wait for the lock.
        if Handle::from_file(file.try_clone()?)? == Handle::from_path(path)? {
            replace_by_utf8(file, &path.canonicalize()?)?;
        }
    }
}

fn replace_by_utf8(mut file: &File, path: &Path) -> Result<(), FileError> {
    file.rewind()?;
    let mut copy = tempfile::NamedTempFile::new_in(directory_of(path))?;
    io::copy(&mut checked(file)?, &mut copy)?;
    copy.as_file().set_permissions(file.metadata()?.permissions())?;
    copy.as_file().sync_all()?;
    copy.persist(path).map_err(io::Error::from)?;
    sync_name(path);
    Ok(())
}

/// Whether there is a results file at `path`.
pub(super) fn exists(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(|file| checked(&file).is_ok())
}

fn open_to_append(path: &Path) -> Result<File, FileError> {
    let file = OpenOptions::new().read(true).append(true).create(true).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(FileError::Foreign) }
}

/// The text of `file` as UTF-8, if it begins as a results file does.
fn checked(file: &File) -> Result<impl Read, FileError> {
    let (mut text, mut head) = (text::stream(file), Vec::new());
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    if line::is_results(&head) {
        Ok(io::Cursor::new(head).chain(text))
    } else {
        Err(if head.contains(&0) { FileError::Unreadable } else { FileError::Foreign })
    }
}

/// Up to `count` bytes of `file`, from `start` on.
fn bytes_at(mut file: &File, start: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::super::line::{Entry, Found};
    use super::*;

    fn line(value: i64) -> String {
        Entry::Value {
            key: "0f".into(),
            about: String::new(),
            value,
            stabilizes: true,
            by: None,
            work: 0,
        }
        .to_line()
    }

    fn values(path: &Path) -> Vec<i64> {
        let mut values = Vec::new();
        let take = |_, text: &[u8]| {
            for found in line::read(text, &|_, _| None) {
                if let Found::Entry(Entry::Value { value, .. }) = found {
                    values.push(value);
                }
            }
        };
        read(path, &Budget::default(), take).unwrap();
        values
    }

    fn utf16(text: &str) -> Vec<u8> {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    }

    #[test]
    fn appending_after_any_tear_keeps_every_whole_line_and_leaves_utf8() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("results");
        let big_endian = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for encode in [|text: &str| text.into(), utf16, big_endian] {
            let (whole, torn) = (encode(&format!("\u{feff}{}", line(1))), encode(&line(2)));
            for length in (0..torn.len() - 4).step_by(7) {
                std::fs::write(&path, [&whole, &torn[..length]].concat()).unwrap();
                assert_eq!(values(&path), [1]);
                append(&path, &line(3), &Budget::default()).unwrap();
                assert_eq!(values(&path), [1, 3]);
                let text = std::fs::read_to_string(&path).unwrap();
                assert!(text.ends_with(&format!("\n{}", line(3))));
            }
        }
    }

    #[test]
    fn utf16_without_a_mark_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, utf16(&line(1))).unwrap();
        let refusal = read(file.path(), &Budget::default(), |_, _| ()).unwrap_err().to_string();
        assert!(refusal.contains("UTF-16 without a byte order mark"), "{refusal}");
    }

    #[test]
    fn a_fork_does_not_keep_the_lock() {
        let holder = tempfile::NamedTempFile::new().unwrap();
        let (path, budget) = (holder.path(), Budget::default());
        let file = File::open(path).unwrap();
        let lock = Lock::take(&file, File::try_lock, path, &budget).unwrap();
        // A clone shares the open file, just as a forked process does.
        let _inherited = file.try_clone().unwrap();
        assert!(holder.as_file().try_lock().is_err());
        drop(lock);
        drop(file);
        holder.as_file().try_lock().unwrap();
    }

    #[test]
    fn a_wait_for_the_lock_is_reported_and_ends_at_a_limit() {
        let holder = tempfile::NamedTempFile::new().unwrap();
        holder.as_file().lock().unwrap();
        let cancel = selfstab_base::Cancel::new();
        let limits = selfstab_base::Limits::new().cancel_with(&cancel);
        let limits = limits
            .on_progress(move |progress| progress.is_waiting().then(|| cancel.cancel()).unwrap());
        let budget = Budget::start(&limits);
        for outcome in [read(holder.path(), &budget, |_, _| ()), append(holder.path(), "", &budget)]
        {
            assert!(matches!(outcome, Err(FileError::Locked(Limit::Interrupted))));
        }
    }

    #[test]
    fn writers_at_once_lose_nothing() {
        let directory = tempfile::tempdir().unwrap();
        let path = &directory.path().join("results");
        // They also meet over replacing it.
        std::fs::write(path, utf16(&format!("\u{feff}{}", line(100)))).unwrap();
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let own = 25 * writer..25 * (writer + 1);
                scope.spawn(|| {
                    own.for_each(|value| append(path, &line(value), &Budget::default()).unwrap())
                });
            }
        });
        let mut found = values(path);
        found.sort_unstable();
        assert_eq!(found, Vec::from_iter(0..=100));
    }
}
