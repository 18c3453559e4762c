//! Graphviz's DOT, for its nodes and edges alone.

use std::collections::HashMap;
use std::iter::Peekable;

use itertools::{Itertools, iproduct};
use selfstab_base::{Error, Fail};

use crate::Graph;
use crate::graph::{Draft, directed};

const MAX_NESTING: usize = 100;

#[derive(Clone, PartialEq)]
enum Token {
    /// A name, and whether it was quoted, so that it is no keyword.
    Name(String, bool),
    Edge,
    Symbol(char),
}

pub(crate) fn read(text: &str) -> Result<Graph, Error> {
    let tokens = tokens(text)?.into_iter().peekable();
    let (draft, named, subgraphs) = (Draft::default(), HashMap::new(), vec![Vec::new()]);
    let mut reader = Reader { tokens, line: 1, draft, named, subgraphs };
    reader.graph().map_err(|error| error.at(format!("line {}", reader.line)))?;
    reader.draft.finish()
}

/// Each token, with its line.
fn tokens(text: &str) -> Result<Vec<(usize, Token)>, Error> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let Some(first) = rest.chars().next() {
        let unclosed = |what| Error::input(format!("line {line}: {what} is never closed"));
        let in_word = |it: char| {
            it.is_alphanumeric() || "_.".contains(it) || !it.is_ascii() && !it.is_whitespace()
        };
        let (length, token) = match first {
            _ if first.is_whitespace() => (first.len_utf8(), None),
            _ if first == '#' || rest.starts_with("//") => {
                (rest.find('\n').unwrap_or(rest.len()), None)
            }
            _ if rest.starts_with("/*") => {
                (rest[2..].find("*/").ok_or_else(|| unclosed("a comment"))? + 4, None)
            }
            _ if rest.starts_with("--") => (2, Some(Token::Edge)),
            _ if rest.starts_with("->") => return Err(directed().at(format!("line {line}"))),
            '"' => {
                let mut is_escaped = true;
                let closes = |it| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = it == '\\';
                        it == '"'
                    }
                };
                let end = rest.find(closes).ok_or_else(|| unclosed("a quote"))?;
                let name = rest[1..end].replace("\\\n", "").replace("\\\"", "\"");
                (end + 1, Some(Token::Name(name, true)))
            }
            '<' => {
                let mut depth = 0;
                let closes = |it| {
                    depth += i32::from(it == '<') - i32::from(it == '>');
                    depth == 0
                };
                let end = rest.find(closes).ok_or_else(|| unclosed("a `<`"))?;
                (end + 1, Some(Token::Name(rest[1..end].to_owned(), true)))
            }
            _ if in_word(first)
                || first == '-'
                    && rest[1..].starts_with(|it: char| it.is_ascii_digit() || it == '.') =>
            {
                let end = rest
                    .char_indices()
                    .skip(1)
                    .find(|it| !in_word(it.1))
                    .map_or(rest.len(), |it| it.0);
                (end, Some(Token::Name(rest[..end].to_owned(), false)))
            }
            _ => (1, Some(Token::Symbol(first))),
        };
        tokens.extend(token.map(|token| (line, token)));
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    Ok(tokens)
}

struct Reader {
    tokens: Peekable<std::vec::IntoIter<(usize, Token)>>,
    /// That of the last token taken.
    line: usize,
    draft: Draft,
    /// The number of each subgraph that has a name, by that of its parent and that name. It may be
    /// opened again within that parent, and elsewhere the name means another.
    named: HashMap<(usize, String), usize>,
    /// The nodes of each named subgraph so far, by its number. The whole graph has number 0.
    subgraphs: Vec<Vec<usize>>,
}

impl Reader {
    fn take_if(&mut self, is_wanted: impl FnOnce(&Token) -> bool) -> Option<Token> {
        let (line, token) = self.tokens.next_if(|(_, token)| is_wanted(token))?;
        self.line = line;
        Some(token)
    }

    fn symbol(&mut self, symbol: char) -> bool {
        self.take_if(|it| *it == Token::Symbol(symbol)).is_some()
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.take_if(|it| matches!(it, Token::Name(name, false) if name.eq_ignore_ascii_case(word)))
            .is_some()
    }

    /// A name, which may be quoted pieces joined by `+`.
    fn name(&mut self) -> Option<String> {
        let mut whole = String::new();
        loop {
            let Token::Name(piece, _) = self.take_if(|it| matches!(it, Token::Name(..)))? else {
                return None;
            };
            whole += &piece;
            if !self.symbol('+') {
                return Some(whole);
            }
        }
    }

    fn expected(&mut self, what: &str) -> Error {
        let found = match self.take_if(|_| true) {
            Some(Token::Name(name, _)) => format!("`{name:.40}`"),
            Some(Token::Edge) => "`--`".to_owned(),
            Some(Token::Symbol(symbol)) => format!("`{symbol}`"),
            None => "the end of the file".to_owned(),
        };
        Error::input(format!("expected {what}, found {found}"))
    }

    fn graph(&mut self) -> Result<(), Error> {
        self.keyword("strict");
        if self.keyword("digraph") {
            return Err(directed());
        } else if !self.keyword("graph") {
            return Err(self.expected("`graph`"));
        }
        self.name();
        self.block(0, 0)?;
        self.symbol(';');
        if self.tokens.peek().is_some() {
            Err(self.expected("one graph and nothing more"))
        } else {
            Ok(())
        }
    }

    /// Reads the `{ ... }` of the subgraph with this `number`, and returns the nodes in it.
    fn block(&mut self, number: usize, depth: usize) -> Result<Vec<usize>, Error> {
        if depth > MAX_NESTING {
            return Err(Error::input(format!(
                "subgraphs nest deeper than the limit of {MAX_NESTING}"
            )));
        } else if !self.symbol('{') {
            return Err(self.expected("`{`"));
        }
        let mut inside = Vec::new();
        while !self.symbol('}') {
            if self.symbol(';') || self.symbol(',') {
                continue;
            } else if !["graph", "node", "edge"].iter().any(|it| self.keyword(it)) {
                let mut from = self.ends(number, depth)?;
                while self.take_if(|it| *it == Token::Edge).is_some() {
                    let to = self.ends(number, depth)?;
                    iproduct!(&from, &to)
                        .try_for_each(|(&one, &other)| self.draft.edge(one, other))?;
                    inside.append(&mut std::mem::replace(&mut from, to));
                }
                inside.append(&mut from);
            }
            while self.symbol('[') {
                while self
                    .take_if(|it| !matches!(it, Token::Symbol(']' | '{' | '}') | Token::Edge))
                    .is_some()
                {}
                if !self.symbol(']') {
                    return Err(self.expected("`]`"));
                }
            }
        }
        Ok(inside.into_iter().unique().collect())
    }

    /// The nodes at one end of an edge: those of a subgraph, or of a list. `name = value` has none.
    fn ends(&mut self, parent: usize, depth: usize) -> Result<Vec<usize>, Error> {
        let name = self.keyword("subgraph").then(|| self.name());
        if name.is_some() || matches!(self.tokens.peek(), Some((_, Token::Symbol('{')))) {
            let (name, unused) = (name.flatten(), self.subgraphs.len());
            let is_named = name.is_some();
            let number =
                name.map_or(unused, |name| *self.named.entry((parent, name)).or_insert(unused));
            self.subgraphs.extend((number == unused).then(Vec::new));
            let inside = self.block(number, depth + 1)?;
            if !is_named {
                return Ok(inside);
            }
            let all = &mut self.subgraphs[number];
            *all = all.iter().copied().chain(inside).unique().collect();
            return Ok(all.clone());
        }
        let mut nodes = Vec::new();
        while let Some(name) = self.name() {
            if self.symbol('=') {
                return self.name().map(|_| nodes).ok_or_else(|| self.expected("a value"));
            }
            while self.symbol(':') && self.name().is_some() {}
            nodes.push(self.draft.node(&name)?);
            if !self.symbol(',') {
                break;
            }
        }
        if nodes.is_empty() { Err(self.expected("a node")) } else { Ok(nodes) }
    }
}
