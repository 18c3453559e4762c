//! The formats in which results are written.

use selfstab_base::named;

/// A way of writing a result down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// For people to read. Its wording may change between releases.
    #[default]
    Text,
    /// Everything, in fields that keep their names and types.
    Json,
    /// The result's table or trace, alone.
    Csv,
    /// Paragraphs and a table.
    Markdown,
    /// Paragraphs and `tabular`s that need no package, and fit the page of an article.
    Latex,
}

named!(Format, "format", {
    Text => "text",
    Json => "json",
    Csv => "csv",
    Markdown => "markdown",
    Latex => "latex",
});
