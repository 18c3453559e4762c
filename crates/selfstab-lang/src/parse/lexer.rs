//! Text into tokens.
//!
//! Every word is a name: the parser alone knows where one is a keyword. Comments are dropped, and
//! so are line breaks inside `( )` and `[ ]`.

use std::fmt;

use crate::error::Mistake;
use crate::limits;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(i64),
    /// Punctuation, in its ASCII spelling.
    Symbol(&'static str),
    LineBreak,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Symbol(text) => out.write_str(text),
            Self::Number(value) => write!(out, "{value}"),
            Self::LineBreak | Self::End => Ok(()),
        }
    }
}

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 23] = [
    "->", ":=", "==", "!=", "<=", ">=", "..", "<", ">", "=", "+", "-", "*", ":", ",", "(", ")",
    "[", "]", "{", "}", "^", "'",
];

/// Characters pasted from a paper, with the symbols that they stand for.
const PASTED: [(char, &str); 7] =
    [('≠', "!="), ('≤', "<="), ('≥', ">="), ('→', "->"), ('−', "-"), ('′', "'"), ('’', "'")];

/// The tokens of `text`. The last, and only the last, is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Span)>, Mistake> {
    let (mut tokens, mut open_brackets, mut start) = (Vec::new(), Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let length = piece_length(first, rest);
        let (piece, span) = (&rest[..length], Span { start, end: start + length });
        start = span.end;
        let token = match first {
            '\n' => Token::LineBreak,
            '#' | '\u{feff}' | '\u{200b}' => continue,
            _ if first.is_whitespace() => continue,
            '0'..='9' => number(piece, span)?,
            _ if is_in_word(first) => Token::Word(piece),
            _ => {
                let pasted = PASTED.iter().find(|(character, _)| *character == first);
                let symbol = symbol(rest).or(pasted.map(|&(_, symbol)| symbol));
                Token::Symbol(symbol.ok_or_else(|| stray(first, span))?)
            }
        };
        match token {
            Token::Symbol(bracket @ ("(" | "[")) => open_brackets.push((bracket, span)),
            Token::Symbol(")" | "]") => drop(open_brackets.pop()),
            Token::LineBreak if !open_brackets.is_empty() => continue,
            Token::Word(name) if name.chars().count() > limits::NAME_LENGTH => {
                let limit = limits::NAME_LENGTH;
                return Err(Mistake::new(
                    span,
                    format!("a name may have {limit} characters at most"),
                ));
            }
            _ => {}
        }
        tokens.push((token, span));
    }
    if let Some((bracket, span)) = open_brackets.pop() {
        let closer = if bracket == "(" { ")" } else { "]" };
        let mistake = Mistake::new(span, format!("this `{bracket}` is never closed"));
        return Err(mistake.hint(format!("a `{closer}` is missing after it")));
    }
    let last = tokens.iter().rfind(|(token, _)| *token != Token::LineBreak);
    let end = last.map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, Span { start: end, end }));
    Ok(tokens)
}

/// How many bytes the comment, word, symbol or single character has with which `text` begins.
fn piece_length(first: char, text: &str) -> usize {
    match first {
        '#' => text.find('\n').unwrap_or(text.len()),
        _ if is_in_word(first) => text.find(|next| !is_in_word(next)).unwrap_or(text.len()),
        _ => symbol(text).map_or(first.len_utf8(), str::len),
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

fn symbol(text: &str) -> Option<&'static str> {
    SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol))
}

fn number(digits: &str, span: Span) -> Result<Token<'static>, Mistake> {
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let mistake = Mistake::new(span, "this is neither a number nor a name");
        return Err(
            mistake.hint("numbers are plain digits, and a product is written as in `2 * n`")
        );
    }
    digits.parse().map(Token::Number).map_err(|_| {
        Mistake::new(span, "this number does not fit in 64 bits")
            .hint(format!("the largest is {}", i64::MAX))
    })
}

fn stray(character: char, span: Span) -> Mistake {
    let hint = match character {
        '/' | '÷' => "divide with `div`, which rounds down; a comment starts with `#`",
        '%' => "write `mod`",
        '&' | '∧' => "write `and`",
        '|' | '∨' => "write `or`",
        '!' | '~' | '¬' => "write `not`, or `!=` for unequal",
        '×' | '·' | '∗' => "write `*`",
        '²' | '³' => "write a power with `^`, as in `n ^ 2`",
        '∈' => "write `in`",
        '⇒' | '⟹' => "write `implies`",
        '–' | '—' | '‐' | '‑' => "write `-`",
        '←' | '≔' => "write `:=`",
        ';' => "a rule ends with its line, and its assignments are separated by commas",
        '.' | '…' => "numbers are whole, and a range is written `a..b`",
        _ => "outside a comment there are only names, whole numbers, operators and brackets",
    };
    let shown = character.escape_debug();
    Mistake::new(span, format!("unexpected character `{shown}`")).hint(hint)
}
