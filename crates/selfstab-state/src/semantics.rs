//! The meaning of a protocol, by evaluating its expressions. Everything faster answers to this.

use itertools::Itertools;

use crate::{
    Action, ClaimKind, Declaration, Demon, Domain, EvalError, Expr, Fault, Move, NO_VALUE, NONE,
    Notion, Origin, Outcome, Protocol, Response, Scheduler, State,
};

/// One possible move of a machine, with one of its outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The rule that allows it.
    pub rule: usize,
    /// The position of its action among the machine's. The demon picks that, and chance the outcome.
    pub action: usize,
    /// The outcome's weight, which is not 0.
    pub weight: u64,
    /// The values afterwards of the variables that the machine [writes](crate::Machine::writes), if it moves alone.
    pub values: Vec<i64>,
    /// Each message that it sends, after its queue.
    pub sent: Vec<(usize, i64)>,
}

/// Except for [`Protocol::has_shape`], these expect a state of the protocol's shape.
impl Protocol {
    /// Whether `values` has one value in each of the protocol's domains.
    pub fn has_shape(&self, values: &[i64]) -> bool {
        values.len() == self.variables().len()
            && self.domains().zip(values).all(|(domain, &value)| domain.contains(value))
    }

    /// Every tuple of values, rising. Those that `assume` allows are the states.
    pub fn tuples(&self) -> impl Iterator<Item = State> + use<> {
        let values = |domain: Domain| (0..domain.size()).map(move |index| domain.value(index));
        self.domains().cloned().map(values).multi_cartesian_product()
    }

    /// The value of `expr` in `state`. A claim about steps takes [the values of a step](Self::step_values) there.
    pub fn eval(&self, expr: &Expr, state: &[i64]) -> Result<i64, Fault> {
        match expr {
            Expr::Int(value) => Ok(*value),
            Expr::Var(variable) => Ok(state[*variable]),
            Expr::Next(variable) => Ok(state[self.variables().len() + variable]),
            Expr::Moved(machine) => Ok(state[2 * self.variables().len() + machine]),
            Expr::Unary(op, operand) => op.apply(self.eval(operand, state)?),
            Expr::Binary(op, operands) => {
                op.apply(self.eval(&operands[0], state)?, self.eval(&operands[1], state)?)
            }
            Expr::If(parts) => {
                let branch = if self.eval(&parts[0], state)? != 0 { 1 } else { 2 };
                self.eval(&parts[branch], state)
            }
            Expr::Fold(op, terms) => {
                let mut so_far = op.empty();
                for (condition, term) in terms {
                    if op.is_settled(so_far) {
                        break;
                    }
                    if self.eval(condition, state)? != 0 {
                        so_far = Some(op.include(so_far, self.eval(term, state)?)?);
                    }
                }
                so_far.ok_or(Fault::EmptyExtreme)
            }
            Expr::Enabled(machine) => {
                self.machines()[*machine].actions.iter().try_fold(0, |count, action| {
                    Ok(count + i64::from(self.eval(&action.guard, state)? != 0))
                })
            }
            Expr::Fail(message) => Err(Fault::Failed(message.clone())),
        }
    }

    /// Whether `state` meets the condition of `legal`. Under `legal always` that is not enough: see
    /// [`Replay::is_legal`](crate::replay::Replay::is_legal).
    pub fn is_legal(&self, state: &[i64]) -> Result<bool, EvalError> {
        self.holds("`legal`", self.goal().origins[0], &self.goal().legal, state)
    }

    /// Whether `state` is safe. Only legal states have to be.
    pub fn is_safe(&self, state: &[i64]) -> Result<bool, EvalError> {
        Ok(self.broken(ClaimKind::Safe, state)?.is_none())
    }

    /// Whether the constants in `state` have values that the protocol considers.
    pub fn is_assumed(&self, state: &[i64]) -> Result<bool, EvalError> {
        self.holds("`assume`", self.goal().origins[1], &self.goal().assume, state)
    }

    /// Whether `state` meets `start`.
    pub fn is_start(&self, state: &[i64]) -> Result<bool, EvalError> {
        self.is_start_under(Notion::default(), state)
    }

    /// Whether `state` has [values to start with](Domain::starts), and meets
    /// [what `notion` makes of `start`](crate::Goal::start_under).
    pub fn is_start_under(&self, notion: Notion, state: &[i64]) -> Result<bool, EvalError> {
        let (goal, mut values) = (self.goal(), self.domains().zip(state));
        Ok(values.all(|(domain, &value)| domain.starts().contains(value))
            && self.holds("`start`", goal.origins[2], goal.start_under(notion), state)?)
    }

    /// Whether `state` meets the trigger of the response with this index, and whether its reply.
    pub fn responds(&self, response: usize, state: &[i64]) -> Result<[bool; 2], EvalError> {
        let Response { trigger, reply, origin, .. } = &self.goal().responses[response];
        let holds = |condition| self.holds("`leads to`", *origin, condition, state);
        Ok([holds(trigger)?, holds(reply)?])
    }

    /// The machines whose variables differ in two states, rising, unless a constant or a ghost does.
    pub fn corrupted(&self, before: &[i64], after: &[i64]) -> Option<Vec<usize>> {
        let changed = (0..before.len()).filter(|&it| before[it] != after[it]);
        let owners = changed
            .map(|it| self.declaration(it).is_corruptible().then(|| self.variables()[it].owner));
        Some(owners.collect::<Option<Vec<_>>>()?.into_iter().sorted().dedup().collect())
    }

    /// The moves of `machine` in `state`, in the order of its actions. One may change nothing.
    pub fn choices(&self, machine: usize, state: &[i64]) -> Result<Vec<Choice>, EvalError> {
        let mut choices = Vec::new();
        for (position, action) in self.machines()[machine].actions.iter().enumerate() {
            let (error, earlier) =
                (|fault| self.rule_error(machine, action, state, fault), choices.len());
            if self.eval(&action.guard, state).map_err(error)? == 0 {
                continue;
            }
            for outcome in &action.outcomes {
                match self.eval(&outcome.weight, state).map_err(error)? {
                    0 => {}
                    NONE => return Err(error(Fault::NotANumber)),
                    negative @ ..0 => return Err(error(Fault::NegativeWeight(negative))),
                    weight => {
                        let values = self.written(machine, outcome, state).map_err(error)?;
                        choices.push(Choice {
                            rule: action.rule,
                            action: position,
                            weight: weight as u64,
                            values,
                            sent: self.sent(machine, outcome, state).map_err(error)?,
                        });
                    }
                }
            }
            if choices.len() == earlier {
                return Err(error(Fault::NoWeight));
            }
        }
        Ok(choices)
    }

    /// The [moves](Self::choices) of each machine in `state`.
    pub fn all_choices(&self, state: &[i64]) -> Result<Vec<Vec<Choice>>, EvalError> {
        let mut all = Vec::with_capacity(self.machines().len());
        for machine in 0..self.machines().len() {
            all.push(self.choices(machine, state)?);
        }
        Ok(all)
    }

    /// Makes the move `choice` of `machine` in `state`, as a step by itself.
    #[inline]
    pub fn apply(&self, machine: usize, choice: &Choice, state: &mut [i64]) {
        for (&variable, &value) in self.machines()[machine].writes.iter().zip(&choice.values) {
            state[variable] = value;
        }
    }

    /// The values in `state` of the variables that `machine` owns.
    pub fn own_values(&self, machine: usize, state: &[i64]) -> Vec<i64> {
        self.machines()[machine].owns.iter().map(|&variable| state[variable]).collect()
    }

    /// Every step that `demon` can take from `state`. Under all but the central demon their
    /// number is exponential in that of the privileged machines.
    pub fn steps(&self, demon: Demon, state: &[i64]) -> Result<Vec<(Vec<Move>, State)>, EvalError> {
        self.steps_polled(demon, state, || Ok(()))
    }

    /// The same, with a call of `poll` before each step is built. Its error ends the listing.
    pub fn steps_polled<E: From<EvalError>>(
        &self,
        demon: Demon,
        state: &[i64],
        poll: impl Fn() -> Result<(), E>,
    ) -> Result<Vec<(Vec<Move>, State)>, E> {
        let mut steps = Vec::new();
        let (choices, excused) = (self.all_choices(state)?, self.excused(demon, state)?);
        Scheduler::of(demon).for_each_choice(self, &choices, &excused, |movers| {
            let mut next = state.to_vec();
            self.apply_all(movers.iter().copied(), &mut next);
            let moves = movers.iter().map(|&(machine, choice)| Move { machine, rule: choice.rule });
            poll().map(|()| steps.push((moves.collect(), next)))
        })?;
        Ok(steps)
    }

    /// A bound on the number of [`steps`](Self::steps), so that too many are never listed.
    pub fn most_steps(&self, demon: Demon, state: &[i64]) -> Result<u64, EvalError> {
        Ok(Scheduler::of(demon)
            .most_choices(&self.all_choices(state)?, &self.excused(demon, state)?))
    }

    /// `state` as text, such as `S = [4, 2, 0], up = [true, false, false]`.
    pub fn describe(&self, state: &[i64]) -> String {
        let list = |(index, declaration): (usize, &Declaration)| {
            if declaration.channel.is_some() {
                let mut queues = self.declared_by(index).map(|queue| {
                    let (from, to) =
                        (self.sender(queue).unwrap_or(0), self.variables()[queue].owner);
                    format!("{from}->{to}:{}", declaration.show(state[queue]))
                });
                return format!("{} = [{}]", declaration.name, queues.join(", "));
            }
            let mut entries = self.machines().iter().map(|machine| {
                let variables = machine.owns.iter().copied();
                let variables = variables.filter(|&own| self.variables()[own].declaration == index);
                let mut values = variables.map(|variable| match self.is_absent(variable, state) {
                    true => NO_VALUE.to_owned(),
                    false => declaration.show(state[variable]),
                });
                let values = values.join(", ");
                if declaration.is_link { format!("[{values}]") } else { values }
            });
            format!("{} = [{}]", declaration.name, entries.join(", "))
        };
        self.shown_declarations().iter().enumerate().map(list).join(", ")
    }

    /// The values after `outcome` of the variables that `machine` writes.
    fn written(&self, machine: usize, outcome: &Outcome, state: &[i64]) -> Result<Vec<i64>, Fault> {
        let writes = &self.machines()[machine].writes;
        let mut values: Vec<i64> = writes.iter().map(|&variable| state[variable]).collect();
        for (variable, expr) in &outcome.assignments {
            let (value, domain) = (self.eval(expr, state)?, self.domain(*variable));
            if !domain.contains(value) {
                let declaration = self.declaration(*variable);
                let (value, domain) = (declaration.show(value), declaration.show_all(domain));
                return Err(Fault::OutsideDomain {
                    variable: declaration.name.clone(),
                    value,
                    domain,
                });
            }
            values[writes.partition_point(|other| other < variable)] = value;
        }
        Ok(values)
    }

    /// The messages that `machine` sends by `outcome`, each after its queue.
    fn sent(
        &self,
        machine: usize,
        outcome: &Outcome,
        state: &[i64],
    ) -> Result<Vec<(usize, i64)>, Fault> {
        let mut sent = Vec::new();
        for (queue, value) in
            outcome.assignments.iter().filter(|(own, _)| self.sender(*own) == Some(machine))
        {
            for message in value.additions() {
                sent.push((*queue, self.eval(message, state)?));
            }
        }
        Ok(sent)
    }

    fn holds(
        &self,
        place: &str,
        origin: Origin,
        predicate: &Expr,
        state: &[i64],
    ) -> Result<bool, EvalError> {
        let value = self.eval(predicate, state);
        Ok(value.map_err(|fault| self.error(place.to_owned(), origin, state, fault))? != 0)
    }

    pub(crate) fn rule_error(
        &self,
        machine: usize,
        action: &Action,
        state: &[i64],
        fault: Fault,
    ) -> EvalError {
        let label = action.label.as_ref().map_or(String::new(), |label| format!(" (`{label}`)"));
        let mut lies = action.shown.iter().map(|&(variable, value)| {
            format!("{} = {}", self.name(variable), self.declaration(variable).show(value))
        });
        let shown = Some(lies.join(" and ")).filter(|lies| !lies.is_empty());
        let shown = shown.map_or(String::new(), |lies| format!(", when it is shown {lies}"));
        let place = format!("rule {}{label} of machine {machine}{shown}", action.rule);
        self.error(place, action.origin, state, fault)
    }

    pub(crate) fn error(
        &self,
        place: String,
        origin: Origin,
        state: &[i64],
        fault: Fault,
    ) -> EvalError {
        let hint = origin.hint.filter(|_| matches!(fault, Fault::OutsideDomain { .. }));
        let state = self.describe(state);
        let fault =
            if fault == Fault::Overflow && self.is_unbounded() { Fault::TooLarge } else { fault };
        EvalError { line: origin.line, place, state, fault: Box::new(fault), hint }
    }
}
