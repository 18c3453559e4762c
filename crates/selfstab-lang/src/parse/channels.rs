//! The `channel` statement, and the parts of a rule that receive and send.
//!
//! `receive` and `send` are keywords only before a name, where nothing else could stand.

use super::Parser;
use super::lexer::Token;
use super::statement::OPERATORS;
use super::syntax::{Channel, Receive, Send};
use crate::error::Mistake;

impl<'a> Parser<'a> {
    /// The rest of a `channel` line.
    pub(super) fn channel(&mut self) -> Result<Channel<'a>, Mistake> {
        let name = self.name()?;
        let fields = self.in_brackets(|this| {
            let field = this.name()?;
            this.expect_operator("in")?;
            this.refuse_unbounded_field()?;
            Ok((field, this.expression()?))
        })?;
        self.keyword(
            "capacity",
            "write `channel msg(v in 0..k-1) capacity 2`, and then `lossy` or `unordered` if it is",
        )?;
        let (capacity, is_lossy) = (self.expression()?, self.eat("lossy"));
        let is_unordered = self.eat("unordered");
        Ok(Channel {
            name,
            fields,
            capacity,
            is_lossy: is_lossy || self.eat("lossy"),
            is_unordered,
        })
    }

    /// Looks ahead for `0..` or `int from` in the domains that are left, where an expression would only be cut short.
    fn refuse_unbounded_field(&self) -> Result<(), Mistake> {
        let mut line =
            (0..).take_while(|&ahead| !matches!(self.peek(ahead), Token::LineBreak | Token::End));
        let is_open = |&ahead: &usize| {
            matches!(
                (self.peek(ahead), self.peek(ahead + 1), self.peek(ahead + 2)),
                (Token::Symbol(".."), Token::Symbol(")" | ","), _)
                    | (Token::Symbol(".."), Token::Word("from"), Token::Number(_))
                    | (Token::Word("int"), Token::Word("from"), _)
            )
        };
        let Some(ahead) = line.find(is_open) else { return Ok(()) };
        let span = self.tokens[self.position + ahead].1;
        Err(Mistake::new(span, "a field of a message cannot be unbounded")
            .hint("give it a range with two ends; a run that sends a value outside it is an error"))
    }

    /// `receive channel(fields) from sender:`, if that is next.
    pub(super) fn receive(&mut self) -> Result<Option<Receive<'a>>, Mistake> {
        const HINT: &str = "write `receive msg(v) from j: guard -> ...`; the guard may be `true`";
        if !self.eat_before_name("receive") {
            return Ok(None);
        }
        let (channel, fields) =
            (self.name()?, self.in_brackets(Self::name).map_err(|mistake| mistake.hint(HINT))?);
        self.keyword("from", HINT)?;
        let sender = self.expression()?;
        self.keyword(":", HINT)?;
        Ok(Some(Receive { channel, fields, sender, binders: Vec::new() }))
    }

    /// `send channel(values) to receiver`, if that is next.
    pub(super) fn send(&mut self) -> Result<Option<Send<'a>>, Mistake> {
        if !self.eat_before_name("send") {
            return Ok(None);
        }
        let (channel, values) = (self.name()?, self.in_brackets(Self::expression)?);
        self.keyword("to", "write `send msg(value) to j`")?;
        Ok(Some(Send { channel, values, receiver: self.expression()? }))
    }

    fn eat_before_name(&mut self, word: &str) -> bool {
        matches!(self.peek(1), Token::Word(next) if !OPERATORS.contains(&next)) && self.eat(word)
    }

    /// Takes `text`, after which the line may continue.
    fn keyword(&mut self, text: &str, hint: &str) -> Result<(), Mistake> {
        self.expect_operator(text).map_err(|mistake| mistake.hint(hint))
    }
}
