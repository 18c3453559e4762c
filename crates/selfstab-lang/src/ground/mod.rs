//! A checked program and its parameters into a protocol, by partial evaluation.
//!
//! Whatever the parameters decide is computed here, and whatever depends on the state is left as
//! an expression. Every term that is built or copied is paid for from one allowance, which bounds
//! both time and memory.

mod absence;
mod action;
mod channels;
mod claims;
mod domains;
mod goal;
mod hole;
mod index;
mod instance;
mod liars;
mod messages;
mod modulus;
mod operators;
mod set;
mod value;

use std::sync::Arc;

pub use hole::Hole;
use selfstab_base::{Budget, FastMap};
use selfstab_graph::{Graph, Metric};
use selfstab_state::{BinaryOp, Channel, Declaration, Expr, FoldOp, Machine, UnaryOp, Variable};
use value::{Fold, Stop, Value};

use crate::error::Mistake;
use crate::limits;
use crate::parse::syntax::Topology;
use crate::source::Source;
use crate::span::Span;
use crate::term::{Algorithm, Binder, Definitions, Scalar, Term};

type Grounded = Result<Value, Stop>;

/// What tells an action from the others of its rule.
struct Binding {
    /// What its `for`s bind, unless the state says so.
    values: Option<Vec<i64>>,
    /// The queue and the message that it takes.
    received: Option<(usize, i64)>,
}

pub(crate) struct Grounder<'a> {
    source: &'a Source,
    definitions: &'a Definitions,
    /// The values of the parameters known so far.
    pub parameters: Vec<Option<i64>>,
    /// The metrics that have been worked out. A formula has no network, so it is given them.
    pub shape: FastMap<Metric, i64>,
    /// The model that the file is run in.
    pub lowering: selfstab_state::Lowering,
    /// Where the unknowns are noted, in a file that has some.
    pub holes: Option<&'a mut Vec<Hole>>,
    /// The bound names. An argument that faults does so only where it is used.
    locals: Vec<Grounded>,
    /// Where the locals of the innermost definition start.
    frame: usize,
    topology: Topology,
    /// The number of machines of a ring or chain, whose `graph` is made when it is first needed.
    size: Option<&'a Term>,
    graph: Option<Arc<Graph>>,
    /// The distances from each machine that has been asked about.
    distances: FastMap<usize, Vec<usize>>,
    declarations: &'a [Declaration],
    /// Machine 0's, by declaration and then by link, then machine 1's, and so on.
    variables: Vec<Variable>,
    /// For each machine and declaration, the first of those variables.
    positions: Vec<usize>,
    /// The channel of each declaration that is one.
    channels: FastMap<usize, Channel>,
    machines: Vec<Machine>,
    /// The machine whose rule this is, and which may read only its neighbours.
    reader: Option<usize>,
    /// That of each machine's actions.
    bindings: Vec<Vec<Binding>>,
    allowance: usize,
    /// What else stops the unrolling.
    budget: Option<&'a Budget>,
}

impl<'a> Grounder<'a> {
    /// One that knows only parameters.
    pub fn new(
        source: &'a Source,
        definitions: &'a Definitions,
        parameters: Vec<Option<i64>>,
    ) -> Self {
        Self {
            source,
            definitions,
            parameters,
            shape: FastMap::default(),
            lowering: Default::default(),
            holes: None,
            locals: Vec::new(),
            frame: 0,
            topology: Topology::Ring,
            size: None,
            graph: None,
            distances: FastMap::default(),
            positions: Vec::new(),
            declarations: &[],
            variables: Vec::new(),
            channels: FastMap::default(),
            machines: Vec::new(),
            reader: None,
            bindings: Vec::new(),
            allowance: limits::TERMS,
            budget: None,
        }
    }

    /// One for a whole file.
    pub fn of(
        source: &'a Source,
        algorithm: &'a Algorithm,
        parameters: Vec<Option<i64>>,
        graph: Option<Arc<Graph>>,
    ) -> Self {
        let (topology, size, declarations) =
            (algorithm.topology, Some(&algorithm.size), &algorithm.declarations);
        Self {
            topology,
            size,
            graph,
            declarations,
            ..Self::new(source, &algorithm.definitions, parameters)
        }
    }

    /// The value of a term that reads no state.
    pub fn constant(&mut self, term: &Term) -> Result<i64, Mistake> {
        let value = self.term(term).map_err(Stop::into_problem)?;
        value.constant().ok_or_else(|| not_constant(term.span))
    }

    fn term(&mut self, term: &Term) -> Grounded {
        let span = term.span;
        self.spend(1, span)?;
        let value = match &*term.form {
            Scalar::Int(value) | Scalar::Atom(value) => Ok(Value::int(*value)),
            Scalar::Metric(metric) => self.measure(*metric),
            Scalar::Link(declaration, ends) => self.link(*declaration, ends, span),
            Scalar::Distance(ends) => self.distance(ends, span),
            Scalar::Next(variable) => self.next(variable),
            Scalar::Terminal => self.terminal(span),
            Scalar::Distinct(declaration) => self.distinct(*declaration, span),
            Scalar::Power(parts) => self.power(parts, span),
            Scalar::Member(member, set) => self.member(member, set, span),
            Scalar::Parameter(index) => self.parameter(*index, span),
            Scalar::Local(index) => self.local(*index, span),
            Scalar::Of(property, machine) => self.property(*property, machine, span),
            Scalar::Use(index, arguments) => {
                let body = &self.definitions.values[*index];
                self.with_arguments(arguments, |this| this.term(body))
            }
            Scalar::Unary(op, operand) => self.unary(*op, operand, span),
            Scalar::Binary(BinaryOp::Mod, [left, k]) if self.is_open(k) => {
                self.open_remainder(left, k)
            }
            Scalar::Binary(op, operands) => self.binary(*op, operands, span),
            Scalar::If(parts) => self.choice(parts),
            Scalar::Fold(op, terms) => self.fold(*op, terms, span),
            Scalar::Quantifier(op, binder, term) => self.quantifier(*op, binder, term, span),
            Scalar::Messages(op, queue, filter, term) => {
                self.over_messages(*op, queue, filter.as_ref(), term)
            }
        }?;
        if value.height > limits::NESTING {
            return Err(Stop::Refused(Mistake::too_deep(span)));
        }
        Ok(value)
    }

    /// `term`, where every state evaluates it if `is_reached`, and otherwise perhaps none does.
    fn term_if(&mut self, is_reached: bool, term: &Term) -> Grounded {
        let value = self.term(term);
        if is_reached { value } else { self.defer(value) }
    }

    /// Leaves a fault to the states that meet it.
    fn defer(&mut self, value: Grounded) -> Grounded {
        let Err(Stop::Fault(mistake)) = value else { return value };
        let message = format!("{} (line {})", mistake.message(), self.source.line(mistake.span()));
        let size = 1 + message.len() / size_of::<Expr>();
        self.spend(size as u64, mistake.span())?;
        Ok(Value { expr: Expr::Fail(message), size, height: 1 })
    }

    fn spend(&mut self, terms: u64, span: Span) -> Result<(), Stop> {
        if terms <= self.allowance as u64 {
            let before = self.allowance;
            self.allowance -= terms as usize;
            return match self.budget.filter(|_| before >> 16 != self.allowance >> 16) {
                Some(budget) if self.allowance < limits::TERMS - (1 << 16) => {
                    let bytes = (limits::TERMS - self.allowance) as u64 * limits::BYTES_PER_TERM;
                    let room = budget.reserve_aside(bytes).and_then(|_| budget.poll());
                    room.map_err(|limit| Stop::Refused(Mistake::stopped(limit)))
                }
                _ => Ok(()),
            };
        }
        let message = format!("written out, this passes the limit of {} terms", limits::TERMS);
        let hint = "quantifiers, `for` and definitions are unrolled; use smaller ranges";
        Err(Stop::Refused(Mistake::new(span, message).hint(hint)))
    }

    fn copy(&mut self, value: &Value, span: Span) -> Grounded {
        self.spend(value.size as u64, span)?;
        Ok(value.clone())
    }

    fn measure(&mut self, metric: Metric) -> Grounded {
        if !self.shape.contains_key(&metric) {
            let value = metric.of(&*self.graph().map_err(Stop::Refused)?);
            self.shape.insert(metric, value);
        }
        Ok(Value::int(self.shape[&metric]))
    }

    fn parameter(&self, index: usize, span: Span) -> Grounded {
        self.parameters[index].map(Value::int).ok_or_else(|| {
            let name = self.source.excerpt(span);
            let mistake = Mistake::new(span, format!("`{name}` has no value yet"));
            Stop::Refused(mistake.hint("a default may use only the parameters declared before it"))
        })
    }

    fn local(&mut self, index: usize, span: Span) -> Grounded {
        let size = self.locals[self.frame + index].as_ref().map_or(1, |value| value.size);
        self.spend(size as u64 - 1, span)?;
        self.locals[self.frame + index].clone()
    }

    /// Runs `body` with `arguments` as its only locals.
    fn with_arguments<T>(
        &mut self,
        arguments: &[Term],
        body: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let mut values = Vec::new();
        for argument in arguments {
            match self.term(argument) {
                Err(refusal @ Stop::Refused(_)) => return Err(refusal),
                value => values.push(value),
            }
        }
        let outer = std::mem::replace(&mut self.frame, self.locals.len());
        self.locals.append(&mut values);
        let result = body(self);
        self.locals.truncate(std::mem::replace(&mut self.frame, outer));
        result
    }

    fn unary(&mut self, op: UnaryOp, operand: &Term, span: Span) -> Grounded {
        Value::unary(op, self.term(operand)?, span)
    }

    fn binary(&mut self, op: BinaryOp, [left, right]: &[Term; 2], span: Span) -> Grounded {
        Value::binary(op, self.term(left)?, self.term(right)?, span)
    }

    fn choice(&mut self, [condition, yes, no]: &[Term; 3]) -> Grounded {
        let condition = self.term(condition)?;
        match condition.constant() {
            Some(0) => self.term(no),
            Some(_) => self.term(yes),
            None => {
                Ok(Value::choose(condition, self.term_if(false, yes)?, self.term_if(false, no)?))
            }
        }
    }

    fn fold(&mut self, op: FoldOp, terms: &[Term], span: Span) -> Grounded {
        let mut fold = Fold::new(op, span);
        for term in terms {
            if fold.is_settled() {
                break;
            }
            let term = self.term_if(fold.is_reached(), term)?;
            fold.push(Value::TRUE, term)?;
        }
        fold.finish()
    }

    fn quantifier(&mut self, op: FoldOp, binder: &Binder, term: &Term, span: Span) -> Grounded {
        let mut fold = Fold::new(op, span);
        for member in self.members(&binder.set)? {
            if fold.is_settled() {
                break;
            }
            self.locals.push(Ok(member.value));
            let included = self.include(&mut fold, member.condition, binder.filter.as_ref(), term);
            self.locals.pop();
            included?;
        }
        fold.finish()
    }

    fn include(
        &mut self,
        fold: &mut Fold,
        is_member: Value,
        filter: Option<&Term>,
        term: &Term,
    ) -> Result<(), Stop> {
        let condition = self.narrow(fold.is_reached(), is_member, filter)?;
        if condition.constant() == Some(0) {
            return Ok(());
        }
        let term = self.term_if(fold.is_reached() && condition.constant().is_some(), term)?;
        fold.push(condition, term)
    }

    /// `condition and filter`.
    fn narrow(&mut self, is_reached: bool, condition: Value, filter: Option<&Term>) -> Grounded {
        match filter {
            Some(filter) if condition.constant() != Some(0) => {
                let filter = self.term_if(is_reached && condition.constant().is_some(), filter)?;
                Ok(Value::and(condition, filter))
            }
            _ => Ok(condition),
        }
    }
}

/// The checker lets no state into the places that need a constant, so this guards against a slip.
fn not_constant(span: Span) -> Mistake {
    Mistake::new(span, "this must not depend on the state")
}
