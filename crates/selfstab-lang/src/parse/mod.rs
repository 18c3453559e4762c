//! Text into a syntax tree, by recursive descent with two tokens of lookahead.
//!
//! The parser never backtracks, so its first error is at the first token that cannot be right. It
//! also spells out each token that it takes, which gives the text without comments or layout.

mod channels;
mod claims;
mod expression;
mod lexer;
mod statement;
pub(crate) mod syntax;
mod unknown;

use std::fmt::Write;

use lexer::Token;
use syntax::{File, Name, Node};

use crate::error::Mistake;
use crate::span::Span;

/// The statements of `text`, and their canonical spelling.
pub(crate) fn file(text: &str) -> Result<(File<'_>, String), Mistake> {
    let mut parser = Parser::new(text)?;
    Ok((parser.file()?, parser.canonical))
}

/// The expressions of `text`, which commas separate.
pub(crate) fn expressions(text: &str) -> Result<Vec<Node<'_>>, Mistake> {
    let mut parser = Parser::new(text)?;
    parser.skip_line_breaks();
    let nodes = parser.separated(Parser::expression)?;
    parser.skip_line_breaks();
    match parser.peek(0) {
        Token::End => Ok(nodes),
        _ => Err(parser.expected("an operator")),
    }
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Span)>,
    position: usize,
    /// The span of the last token taken.
    previous: Span,
    /// How many expressions are being read, one inside the other.
    depth: usize,
    /// Whether they are the domain of a variable, which may lack an upper end.
    is_in_domain: bool,
    canonical: String,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self, Mistake> {
        let tokens = lexer::tokens(text)?;
        Ok(Self {
            tokens,
            position: 0,
            previous: Span::default(),
            depth: 0,
            is_in_domain: false,
            canonical: String::new(),
        })
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.position + ahead).map_or(Token::End, |&(token, _)| token)
    }

    fn span(&self) -> Span {
        self.tokens[self.position].1
    }

    /// Whether the token so far ahead is this symbol or word.
    fn is(&self, ahead: usize, text: &str) -> bool {
        matches!(self.peek(ahead), Token::Word(it) | Token::Symbol(it) if it == text)
    }

    /// Takes the next token, which is neither a line break nor the end.
    fn advance(&mut self) {
        if !(self.canonical.is_empty() || self.canonical.ends_with('\n')) {
            self.canonical.push(' ');
        }
        let (token, span) = self.tokens[self.position];
        let _ = write!(self.canonical, "{token}");
        self.previous = span;
        self.position += 1;
    }

    fn skip_line_breaks(&mut self) {
        while self.peek(0) == Token::LineBreak {
            self.position += 1;
        }
    }

    /// Takes `text` if it is next.
    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(0, text);
        if found {
            self.advance();
        }
        found
    }

    /// Takes `text` if it is next, as an operator: the line may continue after it.
    fn eat_operator(&mut self, text: &str) -> bool {
        let found = self.eat(text);
        if found {
            self.skip_line_breaks();
        }
        found
    }

    /// Takes `text`. Nothing else could follow, so it may also be on the next line.
    fn expect(&mut self, text: &str) -> Result<(), Mistake> {
        let position = self.position;
        self.skip_line_breaks();
        if self.eat(text) {
            return Ok(());
        }
        self.position = position;
        Err(self.expected(&format!("`{text}`")))
    }

    fn expect_operator(&mut self, text: &str) -> Result<(), Mistake> {
        self.expect(text)?;
        self.skip_line_breaks();
        Ok(())
    }

    fn name(&mut self) -> Result<Name<'a>, Mistake> {
        let Token::Word(text) = self.peek(0) else { return Err(self.expected("a name")) };
        self.advance();
        Ok(Name { text, span: self.previous })
    }

    /// One or more items, with commas between them.
    fn separated<T>(
        &mut self,
        item: fn(&mut Self) -> Result<T, Mistake>,
    ) -> Result<Vec<T>, Mistake> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat_operator(",") {
                return Ok(items);
            }
        }
    }

    /// Any number of items in `( )`, or none if no bracket is next.
    fn in_brackets<T>(
        &mut self,
        item: fn(&mut Self) -> Result<T, Mistake>,
    ) -> Result<Vec<T>, Mistake> {
        if !self.eat("(") || self.eat(")") {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        self.expect(")").map(|()| items)
    }

    /// The complaint that the next token is not `wanted`.
    fn expected(&self, wanted: &str) -> Mistake {
        let found = match self.peek(0) {
            Token::LineBreak => "the end of the line".to_owned(),
            Token::End => "the end of the text".to_owned(),
            token => format!("`{token}`"),
        };
        let mistake = Mistake::new(self.span(), format!("expected {wanted}, found {found}"));
        mistake.hint(match (wanted, self.peek(0)) {
(_, Token::Symbol("'")) => "a prime follows a variable's name, as in `S'[i]`, and only in `safe step` and `invariant step`",
            ("`:=`", _) => "an assignment is written `S[i] := value`",
            ("`=`", _) => "a definition is written `let name(arguments) = value`",
            ("`->`", Token::Symbol("=")) if self.is(1, ">") => "the arrow is `->`",
            (_, Token::Symbol("=")) if self.is(1, ">") => {
                "a rule's arrow is `->`, and an implication is `a implies b`"
            }
            (_, Token::Symbol("=")) if self.is(1, "<") => "at most is written `<=`",
            (_, Token::Symbol("=")) => "compare with `==`, and assign with `:=`",
            ("`->`", _) => "a rule is written `guard -> S[i] := value`",
            ("`then`" | "`else`", _) => "a choice is written `if condition then a else b`",
            ("`in`", _) => "a name takes its values as in `S in 0..k-1`",
            ("`:`", _) => "a colon follows the set, as in `sum(i in 0..n-1: S[i])`",
            ("`{`", _) => "a block is written `machine 0 { ... }` or `machine i in 1..n-1 { ... }`",
            ("`[`", _) => "a variable belongs to a machine, as in `S[i]`",
            ("a name", _) => "a name starts with a letter, and has letters, digits and `_`",
            ("a value", _) => "a value is a number, a name, or an expression such as `n - 1`",
            ("the end of the line", _) => "each statement and each rule has a line of its own",
            _ => "an operator or a comma may be missing before this",
        })
    }
}
