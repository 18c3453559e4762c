//! The statements that claim something of states and steps, and those that name rules by their labels.

use selfstab_state::ClaimKind;

use super::Parser;
use super::lexer::Token;
use super::statement::OPERATORS;
use super::syntax::{Claim, Fair, Name};
use crate::error::Mistake;

impl<'a> Parser<'a> {
    /// Takes `word` if it is a keyword here, before a condition, and not a name that the file has declared.
    pub(super) fn eat_keyword(&mut self, word: &str) -> bool {
        let mut pairs = self.tokens.windows(2).map(|pair| (pair[0].0, pair[1].0));
        let declares = |before| {
            matches!(
                before,
                Token::Word("let" | "var" | "const" | "param" | "enum") | Token::Symbol(",")
            )
        };
        let opens_operand = matches!(self.peek(1), Token::Word(_) | Token::Number(_))
            && !OPERATORS
                .iter()
                .any(|next| self.is(1, next) && (*next != "not" || self.is(2, "in")));
        self.is(0, word)
            && (opens_operand
                || !pairs.any(|(before, token)| token == Token::Word(word) && declares(before)))
            && self.eat(word)
    }

    /// The rest of a line that begins with the `keyword` `safe` or `invariant`.
    pub(super) fn claim(&mut self, keyword: &str) -> Result<Claim<'a>, Mistake> {
        let kind = match (keyword, !self.is(1, ":") && self.eat_keyword("step")) {
            ("safe", false) => ClaimKind::Safe,
            ("safe", true) => ClaimKind::SafeStep,
            (_, false) => ClaimKind::Invariant,
            (_, true) => ClaimKind::InvariantStep,
        };
        Ok(Claim { kind, name: self.label()?, condition: self.expression()? })
    }

    /// `name:`, if that is next.
    pub(super) fn label(&mut self) -> Result<Option<Name<'a>>, Mistake> {
        if !self.is(1, ":") {
            return Ok(None);
        }
        let name = self.name()?;
        self.expect_operator(":").map(|()| Some(name))
    }

    /// The rest of a `fair` line.
    pub(super) fn fair(&mut self) -> Result<Vec<Fair<'a>>, Mistake> {
        let is_strong = self.eat("strong");
        if !is_strong && !self.eat("weak") {
            let hint = "write `fair weak LABEL` or `fair strong LABEL`";
            return Err(self.expected("`weak` or `strong`").hint(hint));
        }
        let is_for_each = matches!(self.peek(1), Token::Word(_)) && self.eat("each");
        let labels = self.separated(Self::name)?.into_iter();
        Ok(labels.map(|label| Fair { is_strong, is_for_each, label }).collect())
    }

    /// The rest of a `priority` line.
    pub(super) fn priority(&mut self) -> Result<Vec<Vec<Name<'a>>>, Mistake> {
        let mut groups = vec![self.group()?];
        while groups.len() == 1 || self.is(0, ">") {
            self.expect_operator(">")?;
            groups.push(self.group()?);
        }
        Ok(groups)
    }

    /// One label, or several in braces.
    fn group(&mut self) -> Result<Vec<Name<'a>>, Mistake> {
        if !self.eat_operator("{") {
            return Ok(vec![self.name()?]);
        }
        let labels = self.separated(Self::name)?;
        self.expect("}").map(|()| labels)
    }
}
