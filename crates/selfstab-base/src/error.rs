//! The one error type. A search that stops at a limit is not an error: its result says so.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crate::budget::Limit;

/// Why a request was refused. It displays as one line that names the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    snippet: Option<String>,
    limit: Option<Limit>,
    io_kind: Option<io::ErrorKind>,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, a parameter, a schedule or a document is wrong.
    Input,
    /// The parameters break one of the algorithm's `require` lines.
    Requirement,
    /// The algorithm's text is wrong, or one of its expressions has no value in some state.
    Protocol,
    /// The engine or format asked for cannot serve this request.
    Unsupported,
    /// A file could not be read or written.
    Io,
    /// A limit stopped work that has no partial result.
    Limit,
    /// A result failed selfstab's own checks, and was withheld. Please report it.
    Internal,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// For a mistake in an algorithm's text: the whole message, with the line at fault marked.
    pub fn snippet(&self) -> Option<&str> {
        self.snippet.as_deref()
    }

    /// The operating system's cause, if the error is of the kind [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }

    /// The limit that was reached, if the error is of the kind [`ErrorKind::Limit`].
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

/// Makes errors. It is a trait so that the public [`Error`] has no constructors.
pub trait Fail: Sized {
    /// An error of this kind.
    fn new(kind: ErrorKind, message: impl Display) -> Self;

    /// The file at `path` could not be read or written.
    fn io(path: &Path, cause: &io::Error) -> Self;

    /// The same error, with the line at fault marked.
    fn with_snippet(self, snippet: String) -> Self;

    /// The same error, saying first where it arose.
    fn at(self, place: impl Display) -> Self;

    /// The limit that this error reports, for a result that can be undecided. Any other error stays.
    fn into_limit(self) -> Result<Limit, Self>;

    /// What the user gave is wrong.
    fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// The request is well formed, and cannot be served.
    fn unsupported(message: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// selfstab has contradicted itself. This must never pass for a limit or a verdict.
    fn defect(what: impl Display) -> Self {
        Self::new(ErrorKind::Internal, format!("a bug in selfstab, please report it: {what}"))
    }
}

impl Fail for Error {
    fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = one_line(&message.to_string());
        Self { kind, message, snippet: None, limit: None, io_kind: None }
    }

    fn io(path: &Path, cause: &io::Error) -> Self {
        Self { io_kind: Some(cause.kind()), ..Self::new(ErrorKind::Io, cause).at(path.display()) }
    }

    fn with_snippet(self, snippet: String) -> Self {
        Self { snippet: Some(snippet), ..self }
    }

    fn at(self, place: impl Display) -> Self {
        Self { message: one_line(&format!("{place}: {}", self.message)), ..self }
    }

    fn into_limit(self) -> Result<Limit, Self> {
        self.limit.ok_or(self)
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self { limit: Some(limit), ..Self::new(ErrorKind::Limit, limit) }
    }
}

/// `text` with a space for each control character.
pub fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
