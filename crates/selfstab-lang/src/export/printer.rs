//! Expressions as Promela, SMV or PRISM text.
//!
//! None of those has our faults, our `div` and `mod`, or 64 bits, and the last two keep booleans apart
//! from integers. So an expression becomes two texts: a value that is always defined, and the
//! condition under which the original faults. Invariant: where that condition is false, the two
//! values are equal. An operand that is needed twice gets a name, so the text does not blow up.

use std::collections::BTreeMap;

use selfstab_base::{Error, Fail};
use selfstab_state::{BinaryOp, Expr, FoldOp, Interval, Kind, NONE, Protocol, UnaryOp};

/// Leaves room in 32 bits for the corrections to `div` and `mod`.
const MAX_MAGNITUDE: i64 = 1 << 29;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Promela,
    Smv,
    /// It is like SMV wherever nothing else is said.
    Prism,
}

impl Dialect {
    pub fn pick<T>(self, promela: T, smv: T) -> T {
        if self == Self::Promela { promela } else { smv }
    }

    pub fn truth(self, value: bool) -> String {
        if self == Self::Smv { value.to_string().to_uppercase() } else { value.to_string() }
    }

    /// `condition` as 0 or 1.
    pub fn to_integer(self, condition: &str) -> String {
        match self {
            Self::Promela => condition.to_owned(),
            Self::Smv => format!("toint({condition})"),
            Self::Prism => self.choose(condition, "1", "0"),
        }
    }

    pub fn all(self, parts: impl IntoIterator<Item = String>) -> String {
        joined(parts, self.pick(" && ", " & ")).unwrap_or_else(|| self.truth(true))
    }

    pub fn any(self, parts: impl IntoIterator<Item = String>) -> String {
        self.either(parts).unwrap_or_else(|| self.truth(false))
    }

    /// The disjunction of `parts`, if there are any.
    pub fn either(self, parts: impl IntoIterator<Item = String>) -> Option<String> {
        joined(parts, self.pick(" || ", " | "))
    }

    pub fn equal(self, left: &str, right: &str) -> String {
        format!("({left} {} {right})", self.pick("==", "="))
    }

    pub fn choose(self, condition: &str, yes: &str, no: &str) -> String {
        format!("({condition} {} {yes} : {no})", self.pick("->", "?"))
    }

    fn remainder(self, left: &str, right: &str) -> String {
        match self {
            Self::Prism => format!("mod({left}, {right})"),
            _ => format!("({left} {} {right})", self.pick("%", "mod")),
        }
    }

    fn quotient(self, left: &str, right: &str) -> String {
        format!("{}({left} / {right})", if self == Self::Prism { "floor" } else { "" })
    }
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>, operator: &str) -> Option<String> {
    let mut parts: Vec<String> = parts.into_iter().collect();
    if parts.len() > 1 { Some(format!("({})", parts.join(operator))) } else { parts.pop() }
}

pub(super) fn is_part(name: &str) -> bool {
    name.starts_with("part_")
}

/// `none` becomes a number that no other value can be.
pub(super) fn stand_in(value: i64) -> i64 {
    if value == NONE { -MAX_MAGNITUDE - 1 } else { value }
}

pub(super) fn number(value: i64) -> String {
    let value = stand_in(value);
    if value < 0 { format!("({value})") } else { value.to_string() }
}

/// In brackets, because `!!` is one token in Promela.
pub(super) fn not(text: &str) -> String {
    format!("(!{text})")
}

/// A printed expression. Its text is an atom or is in brackets.
pub(super) struct Piece {
    text: String,
    kind: Kind,
    pub range: Interval,
    /// When it faults, if it can.
    pub fault: Option<String>,
    pub may_be_none: bool,
}

impl Piece {
    fn new(text: String, kind: Kind, range: Interval) -> Self {
        Self { text, kind, range, fault: None, may_be_none: false }
    }

    fn boolean(text: String) -> Self {
        Self::new(text, Kind::Boolean, Interval::BOOLEAN)
    }
}

type Printed = Result<Piece, Error>;

pub(super) struct Printer<'a> {
    pub protocol: &'a Protocol,
    pub dialect: Dialect,
    /// An identifier for each declaration.
    pub names: Vec<String>,
    /// Named texts, each after those that it uses.
    pub definitions: Vec<(String, String)>,
    shared: BTreeMap<String, String>,
    /// Each variable's place among those of its declaration: its machine, unless it is a link's.
    places: Vec<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(protocol: &'a Protocol, dialect: Dialect) -> Self {
        let variables = protocol.declarations();
        // The prefix keeps a name from being a keyword there, or one of the export's own names.
        let names = variables.iter().enumerate().map(|(index, variable)| {
            let name = &variable.name;
            let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_first = variables[..index].iter().all(|other| other.name != *name);
            if is_plain && is_first { format!("v_{name}") } else { format!("v{index}") }
        });
        let names = names.collect();
        let mut counts = vec![0..; variables.len()];
        let places =
            protocol.variables().iter().filter_map(|it| counts[it.declaration].next()).collect();
        Self { protocol, dialect, names, places, definitions: Vec::new(), shared: BTreeMap::new() }
    }

    /// The text that stands for `variable`.
    pub fn variable(&self, variable: usize) -> String {
        let (declaration, place) =
            (self.protocol.variables()[variable].declaration, self.places[variable]);
        let name = &self.names[declaration];
        self.dialect.pick(format!("{name}[{place}]"), format!("{name}_{place}"))
    }

    pub fn define(&mut self, name: String, text: String) -> String {
        self.definitions.push((name.clone(), text));
        name
    }

    /// The definitions that [`Self::share`] has made.
    pub fn parts(&self) -> impl Iterator<Item = &(String, String)> {
        self.definitions.iter().filter(|(name, _)| is_part(name))
    }

    /// Something short that stands for `text`.
    pub fn share(&mut self, text: String) -> String {
        const SHORT: usize = 16;
        if text.len() <= SHORT {
            return text;
        }
        if let Some(name) = self.shared.get(&text) {
            return name.clone();
        }
        let name = format!("part_{}", self.shared.len());
        self.shared.insert(text.clone(), name.clone());
        self.define(name, text)
    }

    /// The text of `piece` as a value of this kind.
    pub fn cast(&self, piece: &Piece, kind: Kind) -> String {
        let text = &piece.text;
        match (piece.kind, if kind == Kind::Symbol { Kind::Integer } else { kind }) {
            (Kind::Boolean, Kind::Integer) => self.dialect.to_integer(text),
            (Kind::Integer, Kind::Boolean) if piece.range.count() == 1 && !piece.may_be_none => {
                self.dialect.truth(piece.range.low != 0)
            }
            (Kind::Integer, Kind::Boolean) => format!("({text} != 0)"),
            _ => text.clone(),
        }
    }

    fn integer(&self, piece: &Piece) -> String {
        self.cast(piece, Kind::Integer)
    }

    pub fn print(&mut self, expr: &Expr) -> Printed {
        let protocol = self.protocol;
        let range = || Interval::of(expr, protocol.variables(), protocol.machines());
        let piece = match expr {
            Expr::Int(value) => Ok(Piece {
                may_be_none: *value == NONE,
                ..Piece::new(number(*value), Kind::Integer, range())
            }),
            Expr::Var(it) => {
                let kind = Some(protocol.declaration(*it).kind).filter(|&it| it == Kind::Boolean);
                let piece = Piece::new(self.variable(*it), kind.unwrap_or(Kind::Integer), range());
                Ok(Piece { may_be_none: protocol.domain(*it).contains(NONE), ..piece })
            }
            Expr::Enabled(it) => Ok(Piece::new(format!("enabled_{it}"), Kind::Integer, range())),
            Expr::Fail(_) | Expr::Next(_) | Expr::Moved(_) => Ok(self.failure()),
            Expr::Unary(op, operand) => self.print(operand).map(|it| self.unary(*op, it)),
            Expr::Binary(op, operands) => self.both(operands).map(|it| self.binary(*op, it)),
            Expr::If(parts) => self.choice(parts),
            Expr::Fold(op, terms) => self.fold(*op, terms),
        }?;
        fits(piece.range).map(|()| piece)
    }

    fn both(&mut self, [left, right]: &[Expr; 2]) -> Result<[Piece; 2], Error> {
        Ok([self.print(left)?, self.print(right)?])
    }

    fn failure(&self) -> Piece {
        let zero = Piece::new(number(0), Kind::Integer, Interval::point(0));
        Piece { fault: Some(self.dialect.truth(true)), ..zero }
    }

    /// `piece` as the operand of arithmetic, which faults on `none`.
    fn numeric(&mut self, piece: Piece) -> Piece {
        if !piece.may_be_none {
            return piece;
        }
        let text = self.share(piece.text);
        let is_none = self.dialect.equal(&text, &number(NONE));
        let text = self.dialect.choose(&is_none, &number(piece.range.low), &text);
        let fault = self.dialect.either(piece.fault.into_iter().chain([is_none]));
        Piece { fault, ..Piece::new(text, Kind::Integer, piece.range) }
    }

    fn unary(&mut self, op: UnaryOp, operand: Piece) -> Piece {
        let operand = self.numeric(operand);
        let (text, kind) = match op {
            UnaryOp::Not => (not(&self.cast(&operand, Kind::Boolean)), Kind::Boolean),
            UnaryOp::Neg => (format!("(0 - {})", self.integer(&operand)), Kind::Integer),
            UnaryOp::Abs => {
                let operand = self.share(self.integer(&operand));
                (self.times_sign(&operand, &operand), Kind::Integer)
            }
        };
        Piece { text, kind, range: operand.range.unary(op), ..operand }
    }

    /// `value`, negated where `sign` is negative.
    fn times_sign(&self, value: &str, sign: &str) -> String {
        self.dialect.choose(&format!("({sign} < 0)"), &format!("(0 - {value})"), value)
    }

    fn binary(&mut self, op: BinaryOp, operands: [Piece; 2]) -> Piece {
        let compares = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let [left, right] = operands.map(|it| if compares { it } else { self.numeric(it) });
        let dialect = self.dialect;
        let (symbol, kind) = match op {
            BinaryOp::Div | BinaryOp::Mod => return self.division(op, left, right),
            BinaryOp::Queue(..) => unreachable!("every export has refused channels"),
            BinaryOp::Add => ("+", Kind::Integer),
            BinaryOp::Sub => ("-", Kind::Integer),
            BinaryOp::Mul => ("*", Kind::Integer),
            BinaryOp::Eq => (dialect.pick("==", "="), Kind::Boolean),
            BinaryOp::Ne => ("!=", Kind::Boolean),
            BinaryOp::Lt => ("<", Kind::Boolean),
            BinaryOp::Le => ("<=", Kind::Boolean),
            BinaryOp::Gt => (">", Kind::Boolean),
            BinaryOp::Ge => (">=", Kind::Boolean),
        };
        let text = format!("({} {symbol} {})", self.integer(&left), self.integer(&right));
        let fault = dialect.either(left.fault.into_iter().chain(right.fault));
        Piece { fault, ..Piece::new(text, kind, left.range.binary(op, right.range)) }
    }

    /// Both targets round a quotient toward zero, so they only ever divide what is not negative,
    /// or what leaves no remainder.
    fn division(&mut self, op: BinaryOp, left: Piece, right: Piece) -> Piece {
        let dialect = self.dialect;
        let (mut dividend, mut divisor) = (self.integer(&left), self.share(self.integer(&right)));
        let mut by_zero = None;
        if right.range.low <= 0 {
            if op == BinaryOp::Div {
                dividend = self.share(dividend);
                dividend = self.times_sign(&dividend, &divisor);
            }
            let is_zero = dialect.equal(&divisor, "0");
            divisor =
                self.share(dialect.choose(&is_zero, "1", &self.times_sign(&divisor, &divisor)));
            by_zero = (right.range.high >= 0).then_some(is_zero);
        }
        let floored = |dividend: &str| {
            dialect.remainder(
                &format!("({} + {divisor})", dialect.remainder(dividend, &divisor)),
                &divisor,
            )
        };
        let text = match (op, right.range.low > 0 && left.range.low >= 0) {
            (BinaryOp::Div, true) => dialect.quotient(&dividend, &divisor),
            (BinaryOp::Div, false) => {
                let dividend = self.share(dividend);
                dialect.quotient(&format!("({dividend} - {})", floored(&dividend)), &divisor)
            }
            (_, true) => dialect.remainder(&dividend, &divisor),
            (_, false) => floored(&dividend),
        };
        let fault = dialect.either([left.fault, right.fault, by_zero].into_iter().flatten());
        Piece { fault, ..Piece::new(text, Kind::Integer, left.range.binary(op, right.range)) }
    }

    fn choice(&mut self, [condition, yes, no]: &[Expr; 3]) -> Printed {
        let (condition, yes, no) = (self.print(condition)?, self.print(yes)?, self.print(no)?);
        Ok(self.choose(condition, yes, no))
    }

    fn choose(&mut self, condition: Piece, yes: Piece, no: Piece) -> Piece {
        let dialect = self.dialect;
        let mut test = self.cast(&condition, Kind::Boolean);
        if yes.fault.is_some() || no.fault.is_some() {
            test = self.share(test);
        }
        let kind = if yes.kind == no.kind { yes.kind } else { Kind::Integer };
        let text = dialect.choose(&test, &self.cast(&yes, kind), &self.cast(&no, kind));
        let in_yes = yes.fault.map(|fault| dialect.all([test.clone(), fault]));
        let in_no = no.fault.map(|fault| dialect.all([not(&test), fault]));
        let fault = dialect.either([condition.fault, in_yes, in_no].into_iter().flatten());
        Piece {
            text,
            kind,
            range: yes.range.hull(no.range),
            fault,
            may_be_none: yes.may_be_none || no.may_be_none,
        }
    }

    fn fold(&mut self, op: FoldOp, terms: &[(Expr, Expr)]) -> Printed {
        let mut printed = Vec::new();
        for (condition, term) in terms {
            let condition =
                (*condition != Expr::TRUE).then(|| self.print(condition)).transpose()?;
            let term = self.print(term)?;
            printed.push((condition, self.numeric(term)));
        }
        match op {
            FoldOp::All | FoldOp::Any => Ok(self.logic(op == FoldOp::All, printed)),
            FoldOp::Sum => self.sum(printed),
            FoldOp::Min | FoldOp::Max => Ok(self.extreme(op == FoldOp::Min, printed)),
        }
    }

    /// Each term, with `neutral` in its place where its condition fails.
    fn unconditional(&mut self, terms: Vec<(Option<Piece>, Piece)>, neutral: i64) -> Vec<Piece> {
        let piece = |(condition, term)| match condition {
            None => term,
            Some(condition) => {
                let neutral = Piece::new(number(neutral), Kind::Integer, Interval::point(neutral));
                self.choose(condition, term, neutral)
            }
        };
        terms.into_iter().map(piece).collect()
    }

    fn logic(&mut self, is_all: bool, terms: Vec<(Option<Piece>, Piece)>) -> Piece {
        let dialect = self.dialect;
        let join =
            |parts: Vec<String>| if is_all { dialect.all(parts) } else { dialect.any(parts) };
        let (mut parts, mut faults) = (Vec::new(), Vec::new());
        for term in self.unconditional(terms, is_all.into()) {
            let text = self.cast(&term, Kind::Boolean);
            if let Some(fault) = term.fault {
                // A term is evaluated only if those before it have not settled the result.
                let before = self.share(join(std::mem::take(&mut parts)));
                faults
                    .push(dialect.all([if is_all { before.clone() } else { not(&before) }, fault]));
                parts.push(before);
            }
            parts.push(text);
        }
        Piece { fault: dialect.either(faults), ..Piece::boolean(join(parts)) }
    }

    fn sum(&mut self, terms: Vec<(Option<Piece>, Piece)>) -> Printed {
        let terms = self.unconditional(terms, 0);
        let mut range = Interval::point(0);
        for term in &terms {
            range = range.binary(BinaryOp::Add, term.range);
            fits(range)?;
        }
        let text =
            joined(terms.iter().map(|it| self.integer(it)), " + ").unwrap_or_else(|| number(0));
        let fault = self.dialect.either(terms.into_iter().filter_map(|term| term.fault));
        Ok(Piece { fault, ..Piece::new(text, Kind::Integer, range) })
    }

    fn extreme(&mut self, is_min: bool, terms: Vec<(Option<Piece>, Piece)>) -> Piece {
        let dialect = self.dialect;
        let Some(range) = terms.iter().map(|(_, term)| term.range).reduce(Interval::hull) else {
            return self.failure();
        };
        let conditions = terms.iter().map(|(it, _)| Some(self.cast(it.as_ref()?, Kind::Boolean)));
        let is_empty = conditions.collect::<Option<Vec<_>>>().map(|all| not(&dialect.any(all)));
        let is_empty = is_empty.map(|text| self.share(text));
        let terms = self.unconditional(terms, if is_min { range.high } else { range.low });
        let texts: Vec<String> = terms.iter().map(|term| self.integer(term)).collect();
        let text = self.tournament(if is_min { "<" } else { ">" }, &texts);
        let fault = dialect.either(terms.into_iter().filter_map(|term| term.fault).chain(is_empty));
        Piece { fault, ..Piece::new(text, Kind::Integer, range) }
    }

    /// The best of `texts`. Halving keeps the definitions shallow.
    fn tournament(&mut self, better: &str, texts: &[String]) -> String {
        let (left, right) = texts.split_at(texts.len() / 2);
        if left.is_empty() {
            return self.share(right[0].clone());
        }
        let (left, right) = (self.tournament(better, left), self.tournament(better, right));
        self.share(self.dialect.choose(&format!("({left} {better} {right})"), &left, &right))
    }
}

pub(super) fn fits(range: Interval) -> Result<(), Error> {
    let magnitude = range.magnitude();
    if magnitude <= MAX_MAGNITUDE {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "a value may reach {magnitude}, and an export is exact only within {MAX_MAGNITUDE} of 0"
    )))
}
