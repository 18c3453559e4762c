//! Statements and rules. A word is a keyword only where a statement starts with it.

use itertools::{Either, Itertools};
use selfstab_base::did_you_mean;
use selfstab_state::Liveness;

use super::Parser;
use super::lexer::Token;
use super::syntax::{
    Assignment, Binder, Block, Definition, File, Machines, Parameter, Response, Rule, Topology,
    Variable,
};
use crate::error::Mistake;
use crate::limits;
use crate::span::Span;

const KEYWORDS: [&str; 22] = [
    "param",
    "require",
    "ring",
    "chain",
    "graph",
    "enum",
    "var",
    "const",
    "priority",
    "assume",
    "let",
    "machine",
    "legal",
    "safe",
    "live",
    "silent",
    "start",
    "shared",
    "ghost",
    "invariant",
    "fair",
    "channel",
];

/// The words that go on with an expression.
pub(super) const OPERATORS: [&str; 7] = ["and", "or", "div", "mod", "implies", "in", "not"];

const LIVENESS: &str = "write `live every machine`, `live P leads to Q`, or `silent`";

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self) -> Result<File<'a>, Mistake> {
        let mut file = File::default();
        self.skip_line_breaks();
        while self.peek(0) != Token::End {
            self.statement(&mut file)?;
            self.end_line()?;
        }
        file.end = self.span();
        Ok(file)
    }

    fn end_line(&mut self) -> Result<(), Mistake> {
        if !matches!(self.peek(0), Token::LineBreak | Token::End | Token::Symbol("}")) {
            return Err(self.expected("the end of the line"));
        }
        self.canonical.push('\n');
        self.skip_line_breaks();
        // `and` and `or` can also be names, and then something else follows them.
        let has_operand =
            matches!(self.peek(1), Token::Word(_) | Token::Number(_)) || self.is(1, "(");
        if has_operand && ["and", "or", "implies", "+"].iter().any(|operator| self.is(0, operator))
        {
            let mistake = Mistake::new(self.span(), "a line cannot start with an operator");
            return Err(mistake.hint("end the line above with it, or put both lines in ( )"));
        }
        Ok(())
    }

    fn statement(&mut self, file: &mut File<'a>) -> Result<(), Mistake> {
        let span = self.span();
        let keyword = match self.peek(0) {
            Token::Word(word) if KEYWORDS.contains(&word) => word,
            _ => return Err(self.unknown_statement()),
        };
        self.advance();
        match keyword {
            "param" => file.parameters.extend(self.separated(Self::parameter)?),
            "require" => file.requirements.push(self.expression()?),
            "ring" | "chain" | "graph" => {
                let topology = match keyword {
                    "ring" => Topology::Ring,
                    "chain" => Topology::Chain,
                    _ => Topology::Graph,
                };
                once(
                    &mut file.network,
                    (topology, self.expression()?),
                    span,
                    "`ring`, `chain` or `graph`",
                )?;
            }
            "enum" => file.symbols.extend(self.separated(Self::name)?),
            "priority" => file.priorities.push(self.priority()?),
            "fair" => file.fair.extend(self.fair()?),
            "var" | "const" | "shared" | "ghost" => file.variables.push(self.variable(keyword)?),
            "channel" => file.channels.push(self.channel()?),
            "assume" => file.assumptions.push(self.expression()?),
            "let" => file.definitions.push(self.definition()?),
            "machine" => file.blocks.push(self.block()?),
            "legal" => {
                file.always = self.eat_keyword("always");
                once(&mut file.legal, self.expression()?, span, "`legal`")?;
            }
            "start" => once(&mut file.start, self.expression()?, span, "`start`")?,
            "live" if !self.is_plain_liveness() => file.responses.push(self.response()?),
            "safe" | "invariant" => file.claims.push(self.claim(keyword)?),
            _ => once(&mut file.liveness, self.liveness(keyword)?, span, "`live` or `silent`")?,
        }
        Ok(())
    }

    fn unknown_statement(&self) -> Mistake {
        let suggestion = match self.peek(0) {
            Token::Word(word) => did_you_mean(word, KEYWORDS),
            _ => None,
        };
        self.expected("a statement").hint(match suggestion {
            Some(question) => question,
            None => format!("a statement starts with one of {}", KEYWORDS.join(", ")),
        })
    }

    /// Whether the rest of a `live` line is not a `leads to`.
    fn is_plain_liveness(&self) -> bool {
        let ends = |ahead| matches!(self.peek(ahead), Token::LineBreak | Token::End);
        ends(0) || ends(1) || self.is(0, "every") && (self.is(1, "machine") || ends(2))
    }

    fn response(&mut self) -> Result<Response<'a>, Mistake> {
        let (binders, trigger) = (self.binders()?, self.expression()?);
        if !(self.eat("leads") && self.eat_operator("to")) {
            return Err(self.expected("`leads to`").hint(LIVENESS));
        }
        Ok(Response { binders, trigger, reply: self.expression()? })
    }

    fn liveness(&mut self, keyword: &str) -> Result<Liveness, Mistake> {
        if keyword == "silent" || self.eat("silent") {
            Ok(Liveness::Silent)
        } else if self.eat("every") && self.eat("machine") {
            Ok(Liveness::EveryMachine)
        } else {
            Err(self.expected("`every machine`").hint(LIVENESS))
        }
    }

    fn parameter(&mut self) -> Result<Parameter<'a>, Mistake> {
        let name = self.name()?;
        let default = if self.eat_operator("=") { Some(self.expression()?) } else { None };
        Ok(Parameter { name, default })
    }

    fn variable(&mut self, keyword: &str) -> Result<Variable<'a>, Mistake> {
        let (constant, is_shared) = (keyword == "const", keyword == "shared");
        if is_shared && !self.eat("var") {
            return Err(self
                .expected("`var`")
                .hint("only a variable is shared: `shared var x in 0..k-1`"));
        }
        let is_ghost = keyword == "ghost";
        if is_ghost && !self.eat("var") {
            return Err(self.expected("`var`").hint("write `ghost var got in bool = false`"));
        }
        let name = self.name()?;
        let (mut machine, mut link) = (None, None);
        if self.eat("[") {
            machine = Some(self.name()?);
            link = if self.eat(",") { Some(self.name()?) } else { None };
            self.expect("]")?;
        }
        if constant && self.is(0, "=") {
            let hint = "each machine has its own `const`; name a single value with `let`";
            return Err(self.expected("`in`").hint(hint));
        }
        self.expect_operator("in")?;
        self.is_in_domain = true;
        let (domain, is_open) = (self.expression()?, self.eat(".."));
        self.is_in_domain = false;
        let starts = self.eat_operator("from").then(|| self.expression()).transpose()?;
        let first = (is_ghost && self.eat_operator("=")).then(|| self.expression()).transpose()?;
        Ok(Variable {
            name,
            constant,
            is_shared,
            is_ghost,
            machine,
            link,
            domain,
            is_open,
            starts,
            first,
        })
    }

    /// Whether the `..` that is next has no upper end. `from` can also be a name, as in `0..from - 1`.
    pub(super) fn is_open_end(&self) -> bool {
        let mut ahead = (1..).map(|ahead| self.peek(ahead));
        match (self.peek(1), self.peek(2)) {
            _ if !self.is_in_domain => false,
            (Token::Word("from"), Token::Word(next)) => !OPERATORS.contains(&next),
            (Token::Word("from"), Token::Number(_)) => true,
            (Token::Word("from"), Token::Symbol("-" | "(" | "{")) => ahead
                .take_while(|token| !matches!(token, Token::LineBreak | Token::End))
                .any(|token| matches!(token, Token::Symbol(".." | "{"))),
            _ => {
                let next = ahead.position(|token| token != Token::LineBreak).unwrap_or(0) + 1;
                next > 1 && self.is_statement(next)
            }
        }
    }

    fn definition(&mut self) -> Result<Definition<'a>, Mistake> {
        let name = self.name()?;
        let arguments = self.in_brackets(Self::name)?;
        self.expect_operator("=")?;
        Ok(Definition { name, arguments, body: self.expression()? })
    }

    fn block(&mut self) -> Result<Block<'a>, Mistake> {
        let machines = if self.is_binder(0) {
            Machines::Each(self.binder()?)
        } else {
            Machines::One(self.expression()?)
        };
        self.expect_operator("{")?;
        let opening = self.previous;
        self.canonical.push('\n');
        let mut rules = Vec::new();
        while !self.eat("}") {
            if self.is_statement(0) {
                let mistake = Mistake::new(opening, "this `{` is never closed");
                return Err(mistake.hint("end the block with `}` after its last rule"));
            }
            rules.push(self.rule()?);
            self.end_line()?;
        }
        Ok(Block { machines, rules })
    }

    /// Whether what follows so far `ahead` can only be a statement, or nothing.
    fn is_statement(&self, ahead: usize) -> bool {
        match (self.peek(ahead), self.peek(ahead + 1)) {
            (Token::End, _) | (Token::Word("machine" | "legal"), Token::Number(_)) => true,
            (Token::Word(first), Token::Word(second)) => {
                KEYWORDS.contains(&first) && !OPERATORS.contains(&second)
            }
            _ => false,
        }
    }

    fn rule(&mut self) -> Result<Rule<'a>, Mistake> {
        let (start, label, binders) = (self.span(), self.label()?, self.binders()?);
        if self.is_unknown() {
            return self.unknown(start, label, binders, None);
        }
        let mut receive = self.receive()?;
        if let Some(receive) = &mut receive {
            receive.binders = self.binders()?;
        }
        let guard = self.expression()?;
        self.expect_operator("->")?;
        if self.is_unknown() {
            if receive.is_some() {
                return Err(Mistake::new(self.span(), "a rule that receives cannot be `unknown`"));
            }
            return self.unknown(start, label, binders, Some(guard));
        }
        let mut random = None;
        if self.is(0, "random") && self.is_binder(1) {
            self.advance();
            let binder = self.binder()?;
            random = Some((binder, self.eat("weight").then(|| self.expression()).transpose()?));
            self.expect_operator(":")?;
        }
        let effects = self.separated(|this| match this.send()? {
            Some(send) => Ok(Either::Right(send)),
            None => this.assignment().map(Either::Left),
        })?;
        let (assignments, sends) = effects.into_iter().partition_map(|effect| effect);
        Ok(Rule { label, binders, receive, guard, random, assignments, sends, unknown: None })
    }

    /// Any number of `for name in set:`.
    fn binders(&mut self) -> Result<Vec<Binder<'a>>, Mistake> {
        let mut binders = Vec::new();
        while self.is(0, "for") && self.is_binder(1) {
            if binders.len() == limits::NESTING {
                return Err(Mistake::too_deep(self.span()));
            }
            self.advance();
            binders.push(self.binder()?);
            self.expect_operator(":")?;
        }
        Ok(binders)
    }

    fn assignment(&mut self) -> Result<Assignment<'a>, Mistake> {
        let (variable, (machine, link)) = (self.name()?, self.subscript()?);
        self.expect_operator(":=")?;
        Ok(Assignment { variable, machine, link, value: self.expression()? })
    }
}

/// Fills `slot` with a statement that a file may have only once.
fn once<T>(slot: &mut Option<T>, value: T, span: Span, what: &str) -> Result<(), Mistake> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(Mistake::new(span, format!("this is a second {what} line"))
            .hint("a file has only one; join conditions with `and`")),
    }
}
