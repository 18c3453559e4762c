//! Source text, and the line and column of a place in it.
//!
//! Invariant: the text has no byte order mark and its lines end in `\n`, so every saved form of
//! a file has the same lines and columns.

use crate::error::{Mistake, SourceError};
use crate::limits;
use crate::span::Span;

#[derive(Clone, Debug)]
pub(crate) struct Source {
    text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(text: &str) -> Result<Self, SourceError> {
        if text.len() > limits::SOURCE_BYTES {
            let (size, limit) = (text.len(), limits::SOURCE_BYTES);
            let message = format!("the text has {size} bytes, and the limit is {limit}");
            return Err(Self::new("")?.locate(Mistake::new(Span::default(), message)));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = text.replace(['\r', '\u{2028}', '\u{2029}'], "\n");
        // Outside a comment the other line ends are blanks.
        let mut is_comment = false;
        let ending_comments = text.chars().map(|character| {
            let ends = is_comment && selfstab_base::text::is_line_end(character);
            is_comment = !ends && (is_comment || character == '#');
            if ends { '\n' } else { character }
        });
        let text: String = ending_comments.collect();
        let breaks = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Ok(Self { line_starts: std::iter::once(0).chain(breaks).collect(), text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text of `span` on one line, without comments.
    pub fn excerpt(&self, span: Span) -> String {
        let lines = self.text[span.start..span.end].lines();
        let code = lines.map(|line| line.split_once('#').map_or(line, |(code, _)| code));
        code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    /// `mistake` with its line and column.
    pub fn locate(&self, mistake: Mistake) -> SourceError {
        let span = mistake.span();
        let line = self.line(span);
        let start = self.line_starts[line - 1];
        let end = self.line_starts.get(line).map_or(self.text.len(), |next| next - 1);
        let marked = span.start - start..span.end.clamp(span.start, end) - start;
        SourceError::new(mistake, line, &self.text[start..end], marked)
    }
}
