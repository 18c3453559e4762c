//! What can be wrong with a file or its parameters, and how that is shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use selfstab_base::Limit;

use crate::Params;
use crate::span::Span;

/// Why a program and some parameters do not make an instance.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// Something at one place in the text is wrong, at least for these parameters.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// Unrolling the rules was stopped.
    #[error(transparent)]
    Limit(Limit),
    /// A value was given for a parameter that is not declared.
    #[error("{0}")]
    UnknownParameter(String),
    /// The file and the graph that is given, or is not, do not go together.
    #[error("{0}")]
    Graph(String),
    /// The file has no meaning in the model that is asked for.
    #[error("{0}")]
    Unsupported(String),
    /// Every machine could be a liar. A sweep skips such instances.
    #[error("{liars} Byzantine machines of {machines} would leave none that follows the rules")]
    NoHonestMachine {
        /// The bound on the liars.
        liars: usize,
        /// The number of machines.
        machines: usize,
    },
    /// A parameter has neither a value nor a default.
    #[error("the parameter `{name}` needs a value")]
    MissingParameter {
        /// Its name.
        name: String,
    },
    /// The parameters break a `require` line. A sweep skips such instances.
    #[error("the algorithm requires `{condition}`{}", contrast(values))]
    Requirement {
        /// The condition, as written.
        condition: String,
        /// The parameters that it reads.
        values: Params,
    },
}

impl Error {
    /// The error for a terminal: with a snippet of the file called `origin`, where it has a place.
    pub fn render(&self, origin: &str) -> String {
        match self {
            Self::Source(error) => error.render(origin),
            other => format!("error: {other}"),
        }
    }
}

fn contrast(values: &Params) -> String {
    let values: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if values.is_empty() { String::new() } else { format!(", but {}", values.join(", ")) }
}

/// A mistake at a span. It is boxed because it travels up through deep recursion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    span: Span,
    message: String,
    hint: Option<String>,
    /// Where there is one, the text is not at fault.
    limit: Option<Limit>,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Details { span, message: message.into(), hint: None, limit: None }))
    }

    pub fn stopped(limit: Limit) -> Self {
        let mut mistake = Self::new(Span::default(), limit.to_string());
        mistake.0.limit = Some(limit);
        mistake
    }

    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    pub fn too_deep(span: Span) -> Self {
        let limit = crate::limits::NESTING;
        Self::new(span, format!("this expression nests deeper than the limit of {limit} levels"))
            .hint("definitions and each operator of a chain count; `sum(i in a..b: ...)` is one level")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }
}

/// A mistake at one place in a text. It displays as one line, and [renders](Self::render) as a
/// snippet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    mistake: Mistake,
    line: usize,
    line_text: String,
    /// The bytes of `line_text` at fault.
    marked: Range<usize>,
}

impl SourceError {
    pub(crate) fn new(mistake: Mistake, line: usize, text: &str, marked: Range<usize>) -> Self {
        Self { mistake, line, line_text: text.to_owned(), marked }
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column, in characters, from 1.
    pub fn column(&self) -> usize {
        self.line_text[..self.marked.start].chars().count() + 1
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        self.mistake.message()
    }

    /// How it might be put right.
    pub fn hint(&self) -> Option<&str> {
        self.mistake.0.hint.as_deref()
    }

    /// Several lines, starting with `error:`, that underline the place in the file called `origin`.
    pub fn render(&self, origin: &str) -> String {
        /// Longer lines are not worth quoting.
        const QUOTED_BYTES: usize = 1000;
        if self.line_text.is_empty() || self.line_text.len() > QUOTED_BYTES {
            return format!("error: {origin}, {self}");
        }
        let snippet = Snippet::source(&self.line_text)
            .line_start(self.line)
            .path(origin)
            .annotation(AnnotationKind::Primary.span(self.marked.clone()));
        let report = Group::with_title(Level::ERROR.primary_title(self.message()))
            .element(snippet)
            .elements(self.hint().map(|hint| Level::HELP.with_name("hint").message(hint)));
        Renderer::plain().render(&[report])
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}: {}", self.line, self.column(), self.message())?;
        self.hint().map_or(Ok(()), |hint| write!(out, " (hint: {hint})"))
    }
}

impl std::error::Error for SourceError {}
