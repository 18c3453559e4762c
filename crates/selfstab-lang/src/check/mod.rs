//! A syntax tree into a checked program: names, types, and who may read what.
//!
//! Nothing here depends on the parameters' values, so these mistakes are found once for a whole
//! sweep, and also in branches that no instance takes. Statements may come in any order, except
//! that a `let` uses only the ones above it.

mod channels;
mod claims;
mod domains;
mod expression;
mod formula;
mod scope;
mod types;

use expression::Checked;
pub(crate) use formula::{Needs, formula, values, watch};
use itertools::Itertools;
pub(crate) use scope::Scope;
use scope::{Checker, Meaning, Place, Reads, Signature};
use selfstab_state::{Declaration, Kind, Liveness};
use types::Type;

use crate::error::Mistake;
use crate::limits;
use crate::parse::syntax::{self, File, Machines, Name, Node, Topology};
use crate::span::Span;
use crate::term::{
    Algorithm, Assignment, Binder, Block, LOSE, Members, Requirement, Response, Rule, Scalar, Set,
    Term, Unknown,
};

/// Checks a whole file.
pub(crate) fn file(file: &File<'_>) -> Result<(Algorithm, Scope), Mistake> {
    let mut checker = Checker::new();
    let variable_types = checker.declare_all(file)?;
    // Types flow from a variable's domain to its uses, so that a mismatch is blamed on the use.
    // This first pass ends at a domain that needs a definition; the one below reports mistakes.
    let typed = || file.variables.iter().zip(&variable_types);
    let _ = typed().try_for_each(|(variable, &of)| checker.domain(variable, of).map(drop));
    let _ = checker.channels(file);
    for definition in &file.definitions {
        checker.define(definition)?;
    }
    let (mut declarations, mut domains) = (Vec::new(), Vec::new());
    for (variable, &of) in typed() {
        domains.push(checker.domain(variable, of)?);
        let (constant, is_shared, is_link) =
            (variable.constant, variable.is_shared, variable.link.is_some());
        declarations.push(Declaration {
            constant,
            is_shared,
            is_ghost: variable.is_ghost,
            is_link,
            ..checker.shown(file, variable.name, of)
        });
    }
    let channels = checker.channels(file)?;
    declarations.extend(file.channels.iter().map(|channel| Declaration {
        is_shared: true,
        is_link: true,
        ..Declaration::new(channel.name.text, Kind::Queue, Vec::new())
    }));
    let parameters = each(&file.parameters, |it| checker.parameter(it))?;
    let requirements = each(&file.requirements, |it| checker.requirement(it))?;
    let missing = |what: &str, example: &str| {
        Mistake::new(file.end, format!("the file has no {what}"))
            .hint(format!("add one, such as `{example}`"))
    };
    let (topology, size) = file
        .network
        .as_ref()
        .ok_or_else(|| missing("`ring`, `chain` or `graph` line", "ring n"))?;
    checker.enter(Place("the number of machines", Reads::Parameters));
    let size = checker.term(size, Type::INTEGER)?;
    let size_parameters = checker.usage.parameters.iter().copied().collect();
    if *topology == Topology::Graph && !matches!(*size.form, Scalar::Parameter(_)) {
        return Err(Mistake::new(size.span, "`graph` takes the parameter that counts its nodes")
            .hint("write `param n` and `graph n`"));
    }
    if declarations.is_empty() {
        return Err(missing("`var` line", "var S in 0..k-1"));
    }
    if file.blocks.is_empty() {
        return Err(missing("`machine` block", "machine i in 0..n-1 { guard -> S[i] := value }"));
    }
    let blocks = each(&file.blocks, |it| checker.block(it))?;
    let legal = file.legal.as_ref();
    let legal =
        legal.ok_or_else(|| missing("`legal` line", "legal all(i in 0..n-1: S[i] == 0)"))?;
    let goal = Place("a goal", Reads::Privileges);
    let algorithm = Algorithm {
        priorities: checker.priorities(file)?,
        fair: each(&file.fair, |line| checker.fair(line))?,
        starts: checker.starts(file, &variable_types)?,
        first_values: checker.first_values(file, &variable_types)?,
        legal: checker.predicate(legal, goal)?,
        claims: checker.claims(file)?,
        always: file.always,
        start: file.start.as_ref().map(|it| checker.predicate(it, goal)).transpose()?,
        responses: each(&file.responses, |it| checker.response(file, it, goal))?,
        assumptions: each(&file.assumptions, |it| {
            checker.predicate(it, Place("`assume`", Reads::Constants))
        })?,
        liveness: file.liveness.unwrap_or(Liveness::Unspecified),
        definitions: checker.definitions,
        topology: *topology,
        parameters,
        requirements,
        size,
        size_parameters,
        declarations,
        channels,
        domains,
        blocks,
    };
    match checker.nones.iter().find(|it| checker.types.kind(it.0) == Kind::Boolean) {
        Some(&(_, span)) => Err(Mistake::new(span, "`none` is not a boolean")
            .hint("it stands beside machines, numbers or symbols")),
        None => {
            let declared = checker.declared.iter().map(|(&name, &meaning)| (name.into(), meaning));
            let scope = Scope {
                declared: declared.collect(),
                signatures: checker.signatures,
                formats: checker.formats,
                types: checker.types,
                parameters: algorithm.parameters.iter().map(|(name, _)| name.clone()).collect(),
            };
            Ok((algorithm, scope))
        }
    }
}

fn singleton(term: Term) -> Set {
    Set { span: term.span, form: Box::new(Members::Listed(vec![term])) }
}

fn each<T, U>(items: &[T], check: impl FnMut(&T) -> Result<U, Mistake>) -> Result<Vec<U>, Mistake> {
    items.iter().map(check).collect()
}

fn within(limit: usize, index: usize, name: Name<'_>, what: &str) -> Result<(), Mistake> {
    if index < limit {
        return Ok(());
    }
    Err(Mistake::new(name.span, format!("a file may have {limit} {what} at most")))
}

impl<'a> Checker<'a> {
    /// Declares every name of the file, and returns the types of its variables.
    fn declare_all(&mut self, file: &File<'a>) -> Result<Vec<Type>, Mistake> {
        for (index, parameter) in file.parameters.iter().enumerate() {
            within(limits::PARAMETERS, index, parameter.name, "parameters")?;
            self.declare(parameter.name, Meaning::Parameter(index))?;
        }
        let mut types = Vec::new();
        for (index, variable) in file.variables.iter().enumerate() {
            within(limits::VARIABLES, index, variable.name, "variables")?;
            let (of, is_link) = (self.types.unknown(), variable.link.is_some());
            let reads = match (variable.constant, variable.is_ghost) {
                (true, _) => Reads::Constants,
                (_, true) => Reads::Ghosts,
                _ => Reads::Variables,
            };
            self.declare(variable.name, Meaning::Variable { index, of, reads, is_link })?;
            types.push(of);
        }
        for (index, channel) in (file.variables.len()..).zip(&file.channels) {
            within(limits::VARIABLES, index, channel.name, "variables and channels")?;
            self.declare_channel(index, channel)?;
        }
        for (index, &symbol) in file.symbols.iter().enumerate() {
            within(limits::VARIABLES, index, symbol, "symbols")?;
            self.declare(symbol, Meaning::Symbol(index))?;
        }
        for (position, definition) in file.definitions.iter().enumerate() {
            self.declare(definition.name, Meaning::Definition(position))?;
        }
        let rules = file.blocks.iter().flat_map(|block| &block.rules);
        let mut labels = rules.filter_map(|rule| Some(rule.label?.text)).collect_vec();
        self.definitions.names_loss =
            file.channels.iter().any(|channel| channel.is_lossy) && !labels.contains(&LOSE);
        labels.extend(self.definitions.names_loss.then_some(LOSE));
        self.definitions.labels = labels.into_iter().sorted().dedup().map(str::to_owned).collect();
        Ok(types)
    }

    fn define(&mut self, definition: &syntax::Definition<'a>) -> Result<(), Mistake> {
        self.enter(Place("a definition", Reads::Step));
        let mut arguments = Vec::new();
        for &name in &definition.arguments {
            if matches!(self.meaning(name.text), Some(Meaning::Local(..))) {
                return Err(Mistake::new(name.span, "two arguments have this name")
                    .hint("rename one of them"));
            }
            let of = self.types.unknown();
            self.bind(name, of)?;
            arguments.push(of);
        }
        let span = definition.body.span;
        let (body, result) = self.infer(&definition.body)?;
        let (is_set, index) = match body {
            Checked::Value(form) => {
                self.definitions.values.push(Term { form, span });
                (false, self.definitions.values.len() - 1)
            }
            Checked::Set(form) => {
                self.definitions.sets.push(Set { form, span });
                (true, self.definitions.sets.len() - 1)
            }
        };
        let usage = self.usage.clone();
        self.signatures.push(Signature { arguments, result, is_set, index, usage });
        Ok(())
    }

    fn parameter(
        &mut self,
        parameter: &syntax::Parameter<'a>,
    ) -> Result<(String, Option<Term>), Mistake> {
        self.enter(Place("a default", Reads::Shape));
        let default = parameter.default.as_ref().map(|it| self.term(it, Type::INTEGER));
        Ok((parameter.name.text.to_owned(), default.transpose()?))
    }

    fn requirement(&mut self, node: &Node<'a>) -> Result<Requirement, Mistake> {
        let condition = self.predicate(node, Place("`require`", Reads::Shape))?;
        Ok(Requirement { condition, parameters: self.usage.parameters.iter().copied().collect() })
    }

    fn predicate(&mut self, node: &Node<'a>, place: Place) -> Result<Term, Mistake> {
        self.enter(place);
        self.term(node, Type::BOOLEAN)
    }

    /// How the values of `name`, whose type is `of`, are shown.
    fn shown(&mut self, file: &File<'a>, name: Name<'a>, of: Type) -> Declaration {
        let kind = self.types.kind(of);
        let symbols =
            file.symbols.iter().filter(|_| kind == Kind::Symbol).map(|it| it.text.to_owned());
        Declaration::new(name.text, kind, symbols.collect())
    }

    fn response(
        &mut self,
        file: &File<'a>,
        response: &syntax::Response<'a>,
        goal: Place,
    ) -> Result<Response, Mistake> {
        self.enter(goal);
        let binders = each(&response.binders, |binder| {
            self.depth += 1;
            let of = self.types.unknown();
            self.place = Place("the `for` of a `live` line", Reads::Neighbours);
            let set = self.set(&binder.set, of)?;
            self.bind(binder.name, of)?;
            self.place.1 = Reads::Constants;
            let filter = binder.filter.as_ref().map(|filter| self.term(filter, Type::BOOLEAN));
            Ok((Binder { set, filter: filter.transpose()? }, self.shown(file, binder.name, of)))
        })?;
        self.place = goal;
        let trigger = self.term(&response.trigger, Type::BOOLEAN)?;
        Ok(Response { binders, trigger, reply: self.term(&response.reply, Type::BOOLEAN)? })
    }

    fn block(&mut self, block: &syntax::Block<'a>) -> Result<Block, Mistake> {
        self.enter(Place("the head of a `machine` block", Reads::Neighbours));
        let machines = match &block.machines {
            Machines::Each(binder) => self.binder(binder, Type::INTEGER)?,
            Machines::One(index) => {
                let set = singleton(self.term(index, Type::INTEGER)?);
                self.bind(NAMELESS, Type::INTEGER)?;
                Binder { set, filter: None }
            }
        };
        self.place = Place("a rule", Reads::Variables);
        Ok(Block { machines, rules: each(&block.rules, |it| self.rule(it))? })
    }

    fn rule(&mut self, rule: &syntax::Rule<'a>) -> Result<Rule, Mistake> {
        let outer = self.locals.len();
        let mut binders = self.binders(&rule.binders)?;
        let receive = rule.receive.as_ref().map(|receive| self.receive(receive, &mut binders));
        let receive = receive.transpose()?;
        let guard = self.term(&rule.guard, Type::BOOLEAN)?;
        let random = rule.random.as_ref().map(|(binder, weight)| {
            self.depth += 1;
            let of = self.types.unknown();
            Ok((
                self.binder(binder, of)?,
                weight.as_ref().map(|it| self.term(it, Type::INTEGER)).transpose()?,
            ))
        });
        let random = random.transpose()?;
        let assignments = each(&rule.assignments, |it| self.assignment(it))?;
        let unknown = rule.unknown.as_ref().map(|open| self.left_open(open)).transpose()?;
        let sends = each(&rule.sends, |send| self.send(send))?;
        self.depth = 0;
        self.locals.truncate(outer);
        Ok(Rule {
            label: rule.label.map(|it| it.text.to_owned()),
            binders,
            receive,
            guard,
            random,
            assignments,
            sends,
            unknown,
        })
    }

    fn left_open(&mut self, unknown: &syntax::Unknown<'a>) -> Result<Unknown, Mistake> {
        let mut variable = |node: &Node<'a>| {
            let of = self.types.unknown();
            self.term(node, of)
        };
        let (reads, writes) =
            (each(&unknown.reads, &mut variable)?, each(&unknown.writes, variable)?);
        let &syntax::Unknown { is_symmetric, keyword, span, .. } = unknown;
        Ok(Unknown { is_symmetric, reads, writes, machine: self.locals[0].0.into(), keyword, span })
    }

    fn assignment(&mut self, assignment: &syntax::Assignment<'a>) -> Result<Assignment, Mistake> {
        let Name { text, span } = assignment.variable;
        let meaning = self.declared.get(text).filter(|it| matches!(it, Meaning::Variable { is_link, .. } if *is_link == assignment.link.is_some()));
        let Some(&Meaning::Variable { index, of, reads, .. }) = meaning else {
            return Err(self.misused(assignment.variable));
        };
        if reads == Reads::Constants {
            return Err(Mistake::new(
                span,
                format!("`{text}` is a constant, so it is never written"),
            )
            .hint("declare it with `var` if it changes"));
        }
        let machine = self.term(&assignment.machine, Type::INTEGER)?;
        let link = assignment.link.as_ref().map(|it| self.term(it, Type::INTEGER)).transpose()?;
        let rule = self.place;
        self.place.1 = reads;
        let value = self.term(&assignment.value, of)?;
        self.place = rule;
        Ok(Assignment { variable: index, machine, link, value })
    }
}

/// Stands for the machine where the text gives it no name.
const NAMELESS: Name<'static> = Name { text: "", span: Span { start: 0, end: 0 } };
