//! The actions of a machine: its rules, written out for each way of binding their `for`s.

use std::cell::RefCell;
use std::collections::BTreeSet;

use selfstab_state::{Action, BinaryOp, Expr, FoldOp, Origin, Outcome, UnaryOp, Variable};

use super::value::{Fold, Stop, Value};
use super::{Binding, Grounder};
use crate::error::Mistake;
use crate::limits;
use crate::span::Span;
use crate::term::{Assignment, Binder, Block, Receive, Rule, Scalar, Term};

/// One rule of one machine.
#[derive(Clone, Copy)]
struct Site<'r> {
    machine: usize,
    position: usize,
    rule: &'r Rule,
    /// The queue and the message that it receives, once those are settled.
    received: Option<(usize, i64)>,
}

impl Grounder<'_> {
    /// Lets `machine` use a rule of one of the `groups` of labels only where it can use none of an earlier one.
    pub(super) fn prioritize(
        &mut self,
        machine: usize,
        groups: &[Vec<String>],
        span: Span,
    ) -> Result<(), Stop> {
        let mut actions = std::mem::take(&mut self.machines[machine].actions);
        let mut earlier: Vec<Value> = Vec::new();
        for group in groups {
            let urgent = earlier.len();
            let definitions = self.definitions;
            let is_in_group =
                |action: &&mut Action| group.iter().any(|label| definitions.names(label, action));
            for action in actions.iter_mut().filter(is_in_group) {
                let own = Value::of_guard(&action.guard);
                let mut any = Fold::new(FoldOp::Any, span);
                for guard in &earlier[..urgent] {
                    if !any.is_settled() {
                        any.push(Value::TRUE, self.copy(guard, span)?)?;
                    }
                }
                let is_free = Value::unary(UnaryOp::Not, any.finish()?, span)?;
                action.guard = Value::and(is_free, self.copy(&own, span)?).expr;
                earlier.push(own);
            }
        }
        self.machines[machine].actions = actions;
        Ok(())
    }

    /// Starts on a statement whose first local name is `machine`.
    fn bind_machine(&mut self, machine: usize) {
        self.locals = vec![Ok(Value::int(machine as i64))];
    }

    pub(super) fn actions(&mut self, machine: usize, block: &Block) -> Result<(), Stop> {
        self.bind_machine(machine);
        self.reader = Some(machine);
        self.bindings.push(Vec::new());
        for (position, rule) in block.rules.iter().enumerate() {
            let site = Site { machine, position, rule, received: None };
            self.unroll(site, &rule.binders, Value::TRUE)?;
        }
        self.reader = None;
        Ok(())
    }

    /// Adds an action for each way of binding the remaining `for`s, where `condition` holds.
    fn unroll(&mut self, site: Site<'_>, binders: &[Binder], condition: Value) -> Result<(), Stop> {
        let Some((binder, inner)) = binders.split_first() else {
            if let Some(receive) = site.rule.receive.as_ref().filter(|_| site.received.is_none()) {
                return self.unroll_receive(site, receive, &condition);
            }
            let guard = self.narrow(true, condition, Some(&site.rule.guard))?;
            return self.action(site, guard);
        };
        let members = match condition.constant() {
            Some(0) => return Ok(()),
            Some(_) => self.members(&binder.set)?,
            None => Box::new(self.members_or_fault(&binder.set)?.into_iter()),
        };
        for member in members {
            let both = Value::and(self.copy(&condition, binder.set.span)?, member.condition);
            self.locals.push(Ok(member.value));
            let condition = self.narrow(true, both, binder.filter.as_ref())?;
            self.unroll(site, inner, condition)?;
            self.locals.pop();
        }
        Ok(())
    }

    /// Goes on with each message that may be received, from each queue that the rule may mean.
    fn unroll_receive(
        &mut self,
        site: Site<'_>,
        receive: &Receive,
        condition: &Value,
    ) -> Result<(), Stop> {
        let (channel, span) = (self.channels[&receive.channel].clone(), receive.sender.span);
        for (queue, is_meant) in self.sources(site.machine, receive, condition)? {
            for message in 0..channel.queue.count_messages() {
                let is_next = self.offers(queue, message, span)?;
                let condition = Value::and(self.copy(&is_meant, span)?, is_next);
                let outer = self.locals.len();
                self.locals.extend(channel.values(message).into_iter().map(Value::int).map(Ok));
                let site = Site { received: Some((queue, message)), ..site };
                self.unroll(site, &receive.binders, condition)?;
                self.locals.truncate(outer);
            }
        }
        Ok(())
    }

    fn action(&mut self, site: Site<'_>, guard: Value) -> Result<(), Stop> {
        let Site { machine, position, rule, received } = site;
        if guard.constant() == Some(0) {
            return Ok(());
        }
        let mut guard = match &rule.unknown {
            Some(unknown) => self.hole(machine, unknown, guard)?,
            None => guard,
        };
        if guard.height > limits::NESTING {
            return Err(Stop::Refused(Mistake::too_deep(rule.guard.span)));
        }
        self.spend((size_of::<Action>() / size_of::<Expr>()) as u64, rule.guard.span)?;
        let outcomes = match &rule.random {
            Some((binder, weight)) => self.lottery(site, binder, weight.as_ref())?,
            None => {
                let mut only = self.outcome(site, Expr::TRUE, guard.constant().is_some())?;
                // A fault that is left in the weight moves to the guard.
                let weight = std::mem::replace(&mut only.weight, Expr::TRUE);
                guard = Value::and(guard, Value::leaf(weight));
                vec![only]
            }
        };
        let is_loose = rule.assignments.iter().any(|it| self.adds_to_remainder(&it.value));
        let hint = "`mod` binds tighter than `+` and `-`, so write brackets, as in `(a + 1) mod k`";
        let origin = Origin { hint: is_loose.then_some(hint), ..self.origin(Some(&rule.guard)) };

        let action = Action {
            rule: position,
            label: rule.label.clone(),
            guard: guard.expr,
            outcomes,
            is_auxiliary: false,
            shown: Vec::new(),
            origin,
        };
        self.machines[machine].actions.push(action);
        // The fields of a message are no `for`.
        let mut bound = Vec::from_iter(&self.locals[1..]);
        let inner = rule.receive.as_ref().map_or(0, |receive| receive.binders.len());
        bound.drain(rule.binders.len()..bound.len() - inner);
        let bound = bound.into_iter().map(|local| local.as_ref().ok()?.constant());
        self.bindings[machine].push(Binding { values: bound.collect(), received });
        Ok(())
    }

    /// An outcome for each value that chance may bind. One that `where` rules out has no weight. Every
    /// fault is left to the states that meet it, so that its message names one.
    fn lottery(
        &mut self,
        site: Site<'_>,
        binder: &Binder,
        weight: Option<&Term>,
    ) -> Result<Vec<Outcome>, Stop> {
        let mut outcomes = Vec::new();
        for member in self.members_or_fault(&binder.set)? {
            self.spend((size_of::<Outcome>() / size_of::<Expr>()) as u64, binder.set.span)?;
            self.locals.push(Ok(member.value));
            let is_drawn = self.narrow(false, member.condition, binder.filter.as_ref())?;
            if is_drawn.constant() != Some(0) {
                let weight = weight.map_or(Ok(Value::int(1)), |it| self.term_if(false, it))?;
                let weight = Value::choose(is_drawn, weight, Value::int(0));
                if weight.height > limits::NESTING {
                    return Err(Stop::Refused(Mistake::too_deep(binder.set.span)));
                }
                outcomes.push(self.outcome(site, weight.expr, false)?);
            }
            self.locals.pop();
        }
        outcomes.extend(
            outcomes.is_empty().then(|| Outcome { weight: Expr::Int(0), assignments: Vec::new() }),
        );
        Ok(outcomes)
    }

    fn outcome(
        &mut self,
        Site { machine, rule, received, .. }: Site<'_>,
        weight: Expr,
        is_reached: bool,
    ) -> Result<Outcome, Stop> {
        let taking = received.map(|(queue, message)| self.taking(queue, message, rule.guard.span));
        let mut assignments = Vec::from_iter(taking.transpose()?);
        for assignment in &rule.assignments {
            for (variable, value) in self.written(machine, assignment, is_reached)? {
                if assignments.iter().any(|(earlier, _)| *earlier == variable) {
                    let name = &self.declarations[assignment.variable].name;
                    let owner = self.variables[variable].owner;
                    let message = format!("this rule assigns {name}[{owner}] twice");
                    let hint = "the assignments of a rule are simultaneous, so keep one";
                    return Err(Stop::Refused(
                        Mistake::new(assignment.machine.span, message).hint(hint),
                    ));
                }
                assignments.push((variable, value.expr));
            }
        }
        self.with_sends(Outcome { weight, assignments }, machine, &rule.sends, is_reached)
    }

    pub(super) fn origin(&self, term: Option<&Term>) -> Origin {
        Origin { line: term.map_or(0, |it| self.source.line(it.span)), hint: None }
    }

    /// Whether `term` has the form of `a + 1 mod k`, which is seldom meant.
    fn adds_to_remainder(&self, term: &Term) -> bool {
        let mut term = term;
        while let Scalar::Use(index, _) = *term.form {
            term = &self.definitions.values[index];
        }
        let is_remainder = |it: &Term| matches!(*it.form, Scalar::Binary(BinaryOp::Mod, _));
        matches!(&*term.form, Scalar::Binary(BinaryOp::Add | BinaryOp::Sub, sides) if sides.iter().any(is_remainder))
    }

    /// The variables that an assignment of `writer` may write, each with its value. Where the state
    /// says which is meant, all are written, and the others keep their values.
    fn written(
        &mut self,
        writer: usize,
        assignment: &Assignment,
        is_reached: bool,
    ) -> Result<Vec<(usize, Value)>, Stop> {
        let (span, targets) = (assignment.machine.span, RefCell::new(BTreeSet::new()));
        let index = self.term_if(is_reached, &assignment.machine)?;
        let link = assignment.link.as_ref().map(|it| self.term_if(is_reached, it)).transpose()?;
        let target = |this: &mut Self, owner, link| {
            this.may_write(writer, owner, link, assignment).map_err(|mistake| {
                let is_certain = index.constant().is_some()
                    && link.is_none_or(|_| !this.declarations[assignment.variable].is_shared);
                if is_certain { Stop::Refused(mistake) } else { Stop::Fault(mistake) }
            })?;
            let variable = this.position(owner, assignment.variable, link, span)?;
            targets.borrow_mut().insert(variable);
            Ok(Value::int(variable as i64))
        };
        let meant = self.select(&index, span, &|this, owner| match &link {
            Some(link) => this.select(link, span, &|this, link| target(this, owner, Some(link))),
            None => target(this, owner, None),
        });
        let meant = if is_reached { meant? } else { self.defer(meant)? };
        if self.lowering.has_copies()
            && self.declarations[assignment.variable].is_ghost
            && self.binds_from_others(writer)
        {
            let message = "under read-write atomicity, a rule that assigns a ghost cannot bind a name to a neighbour's value";
            let hint = "the ghost would get the true value, and the rule its copy; range over a fixed set, and choose with `where`";
            return Err(Stop::Refused(Mistake::new(span, message).hint(hint)));
        }
        // A ghost may be assigned from any machine's variables.
        self.reader = Some(writer).filter(|_| !self.declarations[assignment.variable].is_ghost);
        let value = self.term_if(is_reached && index.constant().is_some(), &assignment.value)?;
        self.reader = Some(writer);
        if value.height.max(meant.height) > limits::NESTING {
            return Err(Stop::Refused(Mistake::too_deep(span)));
        }
        if let Some(variable) = meant.constant() {
            return Ok(vec![(variable as usize, value)]);
        }
        let mut targets = targets.into_inner();
        if targets.is_empty() {
            // The index can only fault, and some variable has to carry that fault.
            targets.insert(self.positions[writer * self.declarations.len() + assignment.variable]);
        }
        let chosen = targets.into_iter().map(|variable| {
            let (position, kept) = (Value::int(variable as i64), Value::leaf(Expr::Var(variable)));
            let is_meant = Value::binary(BinaryOp::Eq, self.copy(&meant, span)?, position, span)?;
            Ok((variable, Value::choose(is_meant, self.copy(&value, span)?, kept)))
        });
        chosen.collect()
    }

    /// Whether a name of the present rule stands for a value that depends on another machine's variables.
    fn binds_from_others(&self, machine: usize) -> bool {
        let mut found = false;
        for local in self.locals.iter().flatten() {
            local.expr.visit(&mut |part| {
                if let Expr::Var(variable) = part {
                    let Variable { owner, declaration, .. } = self.variables[*variable];
                    found |= owner != machine && !self.declarations[declaration].constant;
                }
            });
        }
        found
    }

    /// Succeeds if `writer` may write the assigned variable of `owner`, for this `link`.
    fn may_write(
        &self,
        writer: usize,
        owner: usize,
        link: Option<usize>,
        assignment: &Assignment,
    ) -> Result<(), Mistake> {
        let declaration = &self.declarations[assignment.variable];
        let is_near =
            link.map_or(self.machines[writer].neighbours.contains(&owner), |it| it == writer);
        let (why, hint) = match (declaration.is_shared, is_near) {
            _ if owner == writer => return Ok(()),
            (true, true) => return Ok(()),
            (true, false) => (
                "is not shared with it",
                "only a machine's neighbours share its variables, and only those of their own links",
            ),
            (false, _) => (
                "is not its own",
                "a machine writes only its own variables, and those of its neighbours that are declared `shared var`",
            ),
        };
        let message = format!("machine {writer} writes {}[{owner}], which {why}", declaration.name);
        Err(Mistake::new(assignment.machine.span, message).hint(hint))
    }
}
