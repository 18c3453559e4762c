//! The one way in which a certificate, a plot or a synthesized protocol reaches a file.
//!
//! Invariant: an output replaces only an earlier output of its kind, which is known by its contents.
//! What the file held stays there until the new contents are whole.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use selfstab_base::{Error, Fail, text};
use selfstab_report::plot;

use crate::directory::{Index, Topic};
use crate::seal::is_sealed;
use crate::store::ResultsFile;

/// Linux follows no longer chain of symbolic links either.
const MAX_LINKS: usize = 40;

/// No protocol that synthesis writes is longer.
const MAX_PROTOCOL_BYTES: u64 = 4 << 20;

/// A path for a certificate, a plot or a synthesized protocol, which destroys nothing else that is there.
///
/// It replaces an empty file or an earlier output of its kind, and any other file only by
/// [`force`](Self::force). It never replaces a results file, or a path that it is told to
/// [`spare`](Self::spare), and only a protocol goes into a `.stab` file. A symbolic link is followed, and a pipe or a device is written to.
///
/// ```no_run
/// use selfstab::{Algorithm, Limits, Options, OutputFile, Params};
///
/// let output = OutputFile::certificate("proof.json");
/// output.check()?;
/// let proof = selfstab::prove(&Algorithm::builtin("ghosh")?, &Params::new(), &Options::new())?;
/// output.write(&proof.certificate(&Limits::new())?)?;
/// # Ok::<(), selfstab::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct OutputFile {
    path: PathBuf,
    kind: Kind,
    force: bool,
    spared: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Certificate,
    Index,
    Protocol,
    Svg,
    Tikz,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Certificate => "a certificate",
            Self::Index => "the index of a table",
            Self::Protocol => "a protocol as synthesis wrote it",
            Self::Svg | Self::Tikz => "a plot as selfstab wrote it",
        }
    }

    fn is_in(self, file: File) -> bool {
        let contents = BufReader::new(text::stream(file));
        match self {
            Self::Certificate => Topic::of_certificate(contents).is_some(),
            Self::Index => Index::read(contents).is_ok(),
            Self::Protocol => io::read_to_string(contents.take(MAX_PROTOCOL_BYTES))
                .is_ok_and(|text| is_sealed(&text)),
            Self::Svg => plot::is_own_svg(contents),
            Self::Tikz => plot::is_own_tikz(contents),
        }
    }
}

impl OutputFile {
    /// The file for a certificate.
    pub fn certificate(path: impl Into<PathBuf>) -> Self {
        Self::new(path.into(), Kind::Certificate)
    }

    /// The file for the [protocol](crate::Synthesis::protocol) that a synthesis finds.
    pub fn protocol(path: impl Into<PathBuf>) -> Self {
        Self::new(path.into(), Kind::Protocol)
    }

    /// The file for the SVG of a trace or a table.
    pub fn svg(path: impl Into<PathBuf>) -> Self {
        Self::new(path.into(), Kind::Svg)
    }

    /// The file for the TikZ of a trace.
    pub fn tikz(path: impl Into<PathBuf>) -> Self {
        Self::new(path.into(), Kind::Tikz)
    }

    pub(crate) fn index(path: PathBuf) -> Self {
        Self::new(path, Kind::Index)
    }

    fn new(path: PathBuf, kind: Kind) -> Self {
        Self { path, kind, force: false, spared: Vec::new() }
    }

    /// Lets it replace a file that is not an earlier output of its kind.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Never writes to the file at `path`, under any of its names. That file need not exist yet.
    pub fn spare(mut self, path: impl Into<PathBuf>) -> Self {
        self.spared.push(path.into());
        self
    }

    /// Confirms that it may and can be written, and leaves it as it was. Ask before a long search.
    pub fn check(&self) -> Result<(), Error> {
        let probe = |target: PathBuf| match fs::metadata(&target) {
            Ok(_) => File::options().append(true).open(target).map(drop),
            Err(_) => File::create_new(&target).and_then(|_| fs::remove_file(target)),
        };
        // A pipe is not opened, since that would tell its reader that the writing is over.
        let outcome = self.target().and_then(|target| target.map_or(Ok(()), probe));
        outcome.map_err(|cause| cannot_write(&self.path, &cause))
    }

    /// Gives it these contents, if it may still be written.
    pub fn write(&self, contents: &str) -> Result<(), Error> {
        let outcome = self.target().and_then(|target| match target {
            Some(file) => replace(&file, contents),
            None => fs::write(&self.path, contents),
        });
        outcome.map_err(|cause| cannot_write(&self.path, &cause))
    }

    /// The file that the path leads to, if that may be replaced; `None` for a pipe or a device.
    fn target(&self) -> io::Result<Option<PathBuf>> {
        let old = fs::metadata(&self.path).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(old) if !old.is_file() => return Ok(None),
            _ => {}
        }
        let (target, has_contents) = (resolved(&self.path), old.is_some_and(|old| old.len() > 0));
        let is_algorithm = |path: &Path| {
            path.extension() == Some("stab".as_ref()) && !matches!(self.kind, Kind::Protocol)
        };
        let cause = if is_algorithm(&self.path) || is_algorithm(&target) {
            "a `.stab` file is an algorithm, and is never overwritten".to_owned()
        } else if has_contents && ResultsFile::existing(&target).is_some() {
            "it is a results file, which is never overwritten".to_owned()
        } else if let Some(spared) = self.spared.iter().find(|spared| leads_to(spared, &target)) {
            format!("it would overwrite {}, which this command also uses", spared.display())
        } else if has_contents && !self.force && !self.kind.is_in(File::open(&target)?) {
            format!(
                "it exists and is not {}; name another file, or replace it with --force",
                self.kind.noun()
            )
        } else {
            return Ok(Some(target));
        };
        Err(io::Error::new(io::ErrorKind::AlreadyExists, cause))
    }
}

/// The error for an output that `cause` keeps from being written.
pub(crate) fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::io(format!("cannot write {}", path.display()).as_ref(), cause)
}

/// `path` without symbolic links, `.` or `..`, even if the file that it leads to is yet to be made.
fn resolved(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { break };
        path = path.parent().unwrap_or(&path).join(next);
    }
    let parent = path.parent().and_then(|parent| parent.canonicalize().ok());
    parent.zip(path.file_name()).map(|(parent, name)| parent.join(name)).unwrap_or(path)
}

/// Whether `path` is a name of the resolved `target`, perhaps by a hard link. Comparing two files
/// opens them, so a pipe is left out.
fn leads_to(path: &Path, target: &Path) -> bool {
    resolved(path) == target
        || path.is_file() && same_file::is_same_file(path, target).unwrap_or(false)
}

/// Writes beside the file and renames. A file whose directory takes no new one is written in place.
fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().make_in(directory, |draft| File::create_new(draft));
    let mut draft = match draft {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            return fs::write(path, contents);
        }
        other => other?,
    };
    draft.write_all(contents.as_bytes())?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
        draft.as_file().sync_all()?;
    }
    Ok(draft.persist(path).map(drop)?)
}
