//! The rules that are left open: `[GUARD ->] unknown [symmetric] reads x[i-1] writes x[i]`.

use super::Parser;
use super::syntax::{Binder, Form, Name, Node, Rule, Unknown};
use crate::error::Mistake;
use crate::span::Span;

const FORM: &str = "an unknown is written `unknown reads x[i-1] writes x[i]`";

impl<'a> Parser<'a> {
    /// Whether an `unknown` is next. No expression and no assignment goes on with these words.
    pub(super) fn is_unknown(&self) -> bool {
        self.is(0, "unknown")
            && ["symmetric", "reads", "writes"].iter().any(|word| self.is(1, word))
    }

    /// The rest of a rule that began at `start`, and goes on with `unknown`.
    pub(super) fn unknown(
        &mut self,
        start: Span,
        label: Option<Name<'a>>,
        binders: Vec<Binder<'a>>,
        guard: Option<Node<'a>>,
    ) -> Result<Rule<'a>, Mistake> {
        let keyword = self.span();
        if !binders.is_empty() {
            let hint = "it stands for any number of rules already";
            return Err(Mistake::new(keyword, "an unknown has no `for`").hint(hint));
        }
        self.advance();
        let is_symmetric = self.eat("symmetric");
        let reads =
            if self.eat_operator("reads") { self.separated(Self::column)? } else { Vec::new() };
        self.expect_operator("writes").map_err(|mistake| mistake.hint(FORM))?;
        let writes = self.separated(Self::column)?;
        let unknown =
            Unknown { is_symmetric, reads, writes, keyword, span: start.to(self.previous) };
        let always = || {
            let form = Form::Name(Name { text: "true", span: keyword });
            Node { form: Box::new(form), span: keyword, height: 1 }
        };
        Ok(Rule {
            label,
            binders,
            guard: guard.unwrap_or_else(always),
            receive: None,
            random: None,
            sends: Vec::new(),
            assignments: Vec::new(),
            unknown: Some(unknown),
        })
    }

    fn column(&mut self) -> Result<Node<'a>, Mistake> {
        let node = self.expression()?;
        match *node.form {
            Form::Index(..) | Form::Link(..) => Ok(node),
            _ => Err(Mistake::new(node.span, "an unknown reads and writes variables").hint(FORM)),
        }
    }
}
