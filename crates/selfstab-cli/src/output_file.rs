//! The files that a command writes when its work is done: certificates and plots.
//!
//! Invariant: a path that cannot be written is refused with the other flags, before the work
//! starts, and what the file held stays there until the new contents are whole.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use selfstab::{Error, Trace};

use crate::console::Console;
use crate::status::Failure;

/// Where the evidence goes.
#[derive(clap::Args)]
pub struct Certificate {
    /// Also write the evidence, for `selfstab verify`
    #[arg(long, value_name = "FILE", value_parser = OutputFile::any(), help_heading = "Output")]
    certificate: Option<OutputFile>,
}

impl Certificate {
    pub fn is_wanted(&self) -> bool {
        self.certificate.is_some()
    }

    /// Writes the certificate if one is wanted. Where there is none, the file stays as it was.
    pub fn write(&self, produce: impl FnOnce() -> Result<String, Error>) -> Result<(), Failure> {
        let Some(file) = &self.certificate else { return Ok(()) };
        file.write(produce().map_err(|error| {
            let report = format!("error: no certificate was written: {error}");
            Failure { report, ..error.into() }
        })?)
    }
}

/// Says which parts of a result its certificate does not show.
pub fn note_uncertified(parts: BTreeSet<String>, console: &Console) {
    if !parts.is_empty() {
        console.note(&format!("not certified: {}", Vec::from_iter(parts).join(", ")));
    }
}

/// Where to draw the trace.
#[derive(clap::Args)]
pub struct Plot {
    /// Draw the run, in FILE.svg or as TikZ in FILE.tex
    #[arg(long, value_name = "FILE", value_parser = OutputFile::svg_or_tikz(), help_heading = "Output")]
    plot: Option<OutputFile>,
}

impl Plot {
    /// Draws `trace`. Without one, it says so and leaves the file as it was.
    pub fn draw(&self, trace: Option<&Trace>, console: &Console) -> Result<(), Failure> {
        match (&self.plot, trace) {
            (Some(file), Some(trace)) if file.is_tikz() => file.write(trace.to_tikz())?,
            (Some(file), Some(trace)) => file.write(trace.to_svg())?,
            (Some(_), None) => console.note("no plot was written: this result has no run to draw"),
            (None, _) => {}
        }
        Ok(())
    }
}

/// A path that has been found writable.
#[derive(Clone)]
pub struct OutputFile {
    pub path: PathBuf,
}

impl OutputFile {
    /// The parser of a flag that names such a file.
    pub fn any() -> impl TypedValueParser<Value = Self> {
        PathBufValueParser::new().try_map(|path| {
            probe(&path).map_err(|cause| cannot_write(&path, &cause)).map(|()| Self { path })
        })
    }

    /// The same, unless the name promises something other than SVG.
    pub fn svg() -> impl TypedValueParser<Value = Self> {
        Self::any().try_map(|file| match file.path.extension() {
            Some(it) if !it.eq_ignore_ascii_case("svg") => Err("a plot is SVG, so name it .svg"),
            _ => Ok(file),
        })
    }

    /// The same, or TikZ.
    fn svg_or_tikz() -> impl TypedValueParser<Value = Self> {
        Self::any().try_map(|file| match file.path.extension() {
            Some(it) if !it.eq_ignore_ascii_case("svg") && !file.is_tikz() => {
                Err("a plot is SVG, so name it .svg; or .tex, for TikZ")
            }
            _ => Ok(file),
        })
    }

    fn is_tikz(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("tex") || it.eq_ignore_ascii_case("tikz"))
    }

    /// Replaces the file's contents.
    pub fn write(&self, contents: String) -> Result<(), Failure> {
        replace(&self.path, &contents).map_err(|it| Failure::input(cannot_write(&self.path, &it)))
    }
}

/// Confirms that `path` can be written, and leaves it as it was.
fn probe(path: &Path) -> io::Result<()> {
    if path.extension().is_some_and(|extension| extension == "stab") {
        return Err(io::Error::other("a `.stab` file is an algorithm, and is never overwritten"));
    }
    match fs::metadata(path) {
        Ok(it) if it.is_file() || it.is_dir() => File::options().append(true).open(path).map(drop),
        // Opening a pipe would tell its reader that the writing is over.
        Ok(_) => Ok(()),
        Err(_) => File::create_new(path).and_then(|_| fs::remove_file(path)),
    }
}

/// Writes beside the file and renames. A link, a device or a pipe is written in place, and so is a
/// file whose directory takes no new one.
fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let old = fs::symlink_metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, contents);
    }
    let directory = path.parent().unwrap_or(path);
    let mut draft = match tempfile::Builder::new().make_in(directory, |it| File::create_new(it)) {
        Err(it) if it.kind() == io::ErrorKind::PermissionDenied => {
            return fs::write(path, contents);
        }
        other => other?,
    };
    draft.write_all(contents.as_bytes())?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}

fn cannot_write(path: &Path, cause: &io::Error) -> String {
    format!("cannot write {}: {cause}", path.display())
}
