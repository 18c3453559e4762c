//! Expressions, by precedence climbing.
//!
//! Two things are held to the limit on nesting: the depth of this recursion, which brackets raise,
//! and the height of the tree, which a chain of operators raises without any recursion.

use selfstab_state::{BinaryOp, FoldOp, UnaryOp};

use super::Parser;
use super::lexer::Token;
use super::syntax::{Binder, Form, Name, Node, Pattern};
use crate::error::Mistake;
use crate::limits;
use crate::span::Span;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Nothing,
    Implication,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Logic(FoldOp),
    Binary(BinaryOp),
    Range,
    Implies,
    Power,
    In,
    NotIn,
}

/// The operator that is next.
fn infix(parser: &Parser<'_>) -> Option<(Binding, Infix)> {
    let (Token::Word(text) | Token::Symbol(text)) = parser.peek(0) else { return None };
    Some(match text {
        "implies" => (Binding::Implication, Infix::Implies),
        "in" => (Binding::Comparison, Infix::In),
        "not" if parser.is(1, "in") => (Binding::Comparison, Infix::NotIn),
        "^" => (Binding::Power, Infix::Power),
        "or" => (Binding::Or, Infix::Logic(FoldOp::Any)),
        "and" => (Binding::And, Infix::Logic(FoldOp::All)),
        "==" => (Binding::Comparison, Infix::Binary(BinaryOp::Eq)),
        "!=" => (Binding::Comparison, Infix::Binary(BinaryOp::Ne)),
        "<" => (Binding::Comparison, Infix::Binary(BinaryOp::Lt)),
        "<=" => (Binding::Comparison, Infix::Binary(BinaryOp::Le)),
        ">" => (Binding::Comparison, Infix::Binary(BinaryOp::Gt)),
        ">=" => (Binding::Comparison, Infix::Binary(BinaryOp::Ge)),
        ".." if !parser.is_open_end() => (Binding::Range, Infix::Range),
        "+" => (Binding::Sum, Infix::Binary(BinaryOp::Add)),
        "-" => (Binding::Sum, Infix::Binary(BinaryOp::Sub)),
        "*" => (Binding::Product, Infix::Binary(BinaryOp::Mul)),
        "div" => (Binding::Product, Infix::Binary(BinaryOp::Div)),
        "mod" => (Binding::Product, Infix::Binary(BinaryOp::Mod)),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Result<Node<'a>, Mistake> {
        self.tighter_than(Binding::Nothing)
    }

    /// Whether `name in` starts so many tokens ahead.
    pub(super) fn is_binder(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Token::Word(_)) && self.is(ahead + 1, "in")
    }

    pub(super) fn binder(&mut self) -> Result<Binder<'a>, Mistake> {
        let name = self.name()?;
        self.expect_operator("in")?;
        let set = self.expression()?;
        let filter = if self.eat_operator("where") { Some(self.expression()?) } else { None };
        Ok(Binder { name, set, filter })
    }

    /// An expression whose outer operators all bind tighter than `floor`.
    fn tighter_than(&mut self, floor: Binding) -> Result<Node<'a>, Mistake> {
        if self.depth == limits::NESTING {
            return Err(Mistake::too_deep(self.span()));
        }
        self.depth += 1;
        let mut node = self.operand()?;
        while let Some((binding, operator)) = infix(self).filter(|it| it.0 > floor) {
            node = self.operation(node, binding, operator)?;
        }
        self.depth -= 1;
        Ok(node)
    }

    fn operation(
        &mut self,
        left: Node<'a>,
        binding: Binding,
        operator: Infix,
    ) -> Result<Node<'a>, Mistake> {
        let start = left.span;
        let repeats = |parser: &Self| infix(parser).is_some_and(|it| it.0 == binding);
        let form = match operator {
            Infix::Binary(op) => Form::Binary(op, [left, self.right_operand(binding)?]),
            Infix::Range => Form::Range([left, self.right_operand(binding)?]),
            // These two group to the right, so their right operands may hold them again.
            Infix::Power => Form::Power([left, self.right_operand(Binding::Product)?]),
            Infix::Implies => {
                let denied = self.node(start, Form::Unary(UnaryOp::Not, left))?;
                Form::Logic(FoldOp::Any, vec![denied, self.right_operand(Binding::Nothing)?])
            }
            Infix::In => Form::Member([left, self.right_operand(binding)?]),
            Infix::NotIn => {
                self.advance();
                let member = Form::Member([left, self.right_operand(binding)?]);
                Form::Unary(UnaryOp::Not, self.node(start, member)?)
            }
            Infix::Logic(op) => {
                let mut operands = vec![left];
                while repeats(self) {
                    operands.push(self.right_operand(binding)?);
                }
                Form::Logic(op, operands)
            }
        };
        if binding == Binding::Comparison && repeats(self) {
            let mistake = Mistake::new(self.span(), "comparisons cannot be chained");
            return Err(mistake.hint("write `a < b and b < c`"));
        }
        self.node(start, form)
    }

    /// Takes an operator, and reads what it applies to.
    fn right_operand(&mut self, binding: Binding) -> Result<Node<'a>, Mistake> {
        self.advance();
        self.skip_line_breaks();
        self.tighter_than(binding)
    }

    fn operand(&mut self) -> Result<Node<'a>, Mistake> {
        let start = self.span();
        let form = match self.peek(0) {
            Token::Number(value) => {
                self.advance();
                Ok(Form::Number(value))
            }
            Token::Symbol("(") => return self.bracketed(),
            Token::Symbol("{") => self.set(),
            Token::Symbol("-") => self.prefixed(UnaryOp::Neg, Binding::Product),
            Token::Word(_) if self.is(1, "[") => self.indexed(),
            Token::Word(_) if self.is(1, "'") => self.primed(),
            Token::Word("not") => self.prefixed(UnaryOp::Not, Binding::And),
            Token::Word("if") => self.choice(),
            Token::Word(_) if self.is(1, "(") && self.is_binder(2) => self.quantifier(),
            Token::Word(_) if self.is(1, "(") && self.is_pattern(2) => self.over_messages(),
            Token::Word(_) if self.is(1, "(") => self.call(),
            Token::Word(_) => self.name().map(Form::Name),
            _ => Err(self.expected("a value")),
        };
        self.node(start, form?)
    }

    fn bracketed(&mut self) -> Result<Node<'a>, Mistake> {
        let start = self.span();
        self.advance();
        let inner = self.expression()?;
        self.expect(")")?;
        Ok(Node { span: start.to(self.previous), ..inner })
    }

    fn prefixed(&mut self, op: UnaryOp, floor: Binding) -> Result<Form<'a>, Mistake> {
        Ok(Form::Unary(op, self.right_operand(floor)?))
    }

    fn set(&mut self) -> Result<Form<'a>, Mistake> {
        self.expect_operator("{")?;
        let members = self.separated(Self::expression)?;
        self.expect("}")?;
        Ok(Form::Set(members))
    }

    fn indexed(&mut self) -> Result<Form<'a>, Mistake> {
        let name = self.name()?;
        self.subscripted(name)
    }

    fn primed(&mut self) -> Result<Form<'a>, Mistake> {
        let name = self.name()?;
        self.advance();
        if !self.is(0, "[") {
            return Err(self.expected("`[`").hint("only a variable takes a prime, as in `S'[i]`"));
        }
        let unprimed = self.subscripted(name)?;
        Ok(Form::Next(self.node(name.span, unprimed)?))
    }

    fn subscripted(&mut self, name: Name<'a>) -> Result<Form<'a>, Mistake> {
        Ok(match (name, self.subscript()?) {
            (name, (machine, None)) => Form::Index(name, machine),
            (name, (machine, Some(link))) => Form::Link(name, [machine, link]),
        })
    }

    /// `[machine]`, or `[machine, neighbour]`.
    pub(super) fn subscript(&mut self) -> Result<(Node<'a>, Option<Node<'a>>), Mistake> {
        self.expect("[")?;
        let machine = self.expression()?;
        let link = if self.eat(",") { Some(self.expression()?) } else { None };
        self.expect("]")?;
        Ok((machine, link))
    }

    fn choice(&mut self) -> Result<Form<'a>, Mistake> {
        self.expect_operator("if")?;
        let condition = self.expression()?;
        self.expect_operator("then")?;
        let yes = self.expression()?;
        self.expect_operator("else")?;
        Ok(Form::If([condition, yes, self.expression()?]))
    }

    fn quantifier(&mut self) -> Result<Form<'a>, Mistake> {
        let name = self.name()?;
        self.expect("(")?;
        let binder = self.binder()?;
        self.expect(":")?;
        let term = self.expression()?;
        self.expect(")")?;
        Ok(Form::Quantifier(name, binder, term))
    }

    /// Whether `name at`, `(name, name)` or `(name) at` starts so many tokens ahead. No expression does.
    fn is_pattern(&self, ahead: usize) -> bool {
        let is_name =
            |ahead| matches!(self.peek(ahead), Token::Word(word) if word != "not" && word != "if");
        let is_placed = |ahead| self.is(ahead, "at") && self.is_binder(ahead + 1);
        is_name(ahead) && is_placed(ahead + 1)
            || self.is(ahead, "(")
                && is_name(ahead + 1)
                && (self.is(ahead + 2, ",") || self.is(ahead + 2, ")") && is_placed(ahead + 3))
    }

    fn over_messages(&mut self) -> Result<Form<'a>, Mistake> {
        let name = self.name()?;
        self.expect("(")?;
        let fields =
            if self.is(0, "(") { self.in_brackets(Self::name)? } else { vec![self.name()?] };
        let position = self.eat("at").then(|| self.name()).transpose()?;
        self.expect("in")?;
        let queue = self.expression()?;
        let filter = self.eat("where").then(|| self.expression()).transpose()?;
        self.expect(":")?;
        let term = self.expression()?;
        self.expect(")")?;
        Ok(Form::Messages(name, Pattern { fields, position, queue, filter }, term))
    }

    fn call(&mut self) -> Result<Form<'a>, Mistake> {
        Ok(Form::Call(self.name()?, self.in_brackets(Self::expression)?))
    }

    /// `form`, which runs from `start` to the last token taken.
    fn node(&self, start: Span, form: Form<'a>) -> Result<Node<'a>, Mistake> {
        let (span, height) = (start.to(self.previous), form.inner_height() + 1);
        if height > limits::NESTING {
            return Err(Mistake::too_deep(span));
        }
        Ok(Node { form: Box::new(form), span, height })
    }
}
