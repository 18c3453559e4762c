//! One instance of an algorithm, as plain data.
//!
//! The variables are one flat list, and a state has a value for each. Machines need not own equally
//! many, or consecutive ones: whoever needs a machine's variables asks the [`Machine`].

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Error, ErrorKind, Fail};

use crate::{Declaration, Domain, Expr, Goal, Origin};

/// A value for each of [`Protocol::variables`].
pub type State = Vec<i64>;

/// One value of a state. Everything refers to it by its index in [`Protocol::variables`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// Its index in [`Protocol::declarations`].
    pub declaration: usize,
    /// The machine that it belongs to.
    pub owner: usize,
    /// The neighbour that it is for, if the machine has one for each.
    pub link: Option<usize>,
    /// The values that it can hold.
    pub domain: Domain,
}

/// One machine. [`Protocol::new`] works out what it owns, reads and writes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Machine {
    /// The other machines that it may read. Being neighbours is mutual.
    pub neighbours: Vec<usize>,
    /// What it can do.
    pub actions: Vec<Action>,
    /// What else must hold for it to be [surely privileged](Protocol::surely_privileged), if a true guard is not enough.
    pub sure: Option<Expr>,
    /// The variables that belong to it, rising.
    pub owns: Vec<usize>,
    /// The variables that its guards, its assigned values and its `sure` mention, rising.
    pub reads: Vec<usize>,
    /// The variables that its actions assign to, rising.
    pub writes: Vec<usize>,
}

/// A guard, and what happens when the demon picks it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    /// The rule that it comes from, counted from 0. A rule with `for` gives several actions.
    pub rule: usize,
    /// The rule's label.
    pub label: Option<String>,
    /// When it is enabled.
    pub guard: Expr,
    /// How it can end. Without `random` there is one, of weight 1.
    pub outcomes: Vec<Outcome>,
    /// Whether the model adds it to the machine's *own* actions, as it does a read of a neighbour. It is a move like any other,
    /// but not for `live every machine`, `moved` or the fairness that is owed to its machine. The actions of one rule agree in this.
    pub is_auxiliary: bool,
    /// Among liars: each of their variables that it would read, with the value that it is shown instead. That is already
    /// written into its expressions, so this is only for display.
    pub shown: Vec<(usize, i64)>,
    /// Where its rule is written.
    pub origin: Origin,
}

/// A simultaneous assignment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// Its probability is this over the total of its action's.
    pub weight: Expr,
    /// Each variable written, with its new value.
    pub assignments: Vec<(usize, Expr)>,
}

/// Variables, machines and their goal. Invariant: a machine reads only its own and its neighbours'
/// variables, except to assign a ghost. It writes only its own and those of theirs that are shared.
/// No move changes whether the assumption holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Protocol {
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) machines: Vec<Machine>,
    pub(crate) goal: Goal,
}

impl Protocol {
    /// Fills in what each machine owns, reads and writes, and checks that the parts fit together.
    pub fn new(
        declarations: Vec<Declaration>,
        variables: Vec<Variable>,
        mut machines: Vec<Machine>,
        goal: Goal,
    ) -> Result<Self, Error> {
        let refuse = |problem: &str| Err(Error::new(ErrorKind::Protocol, problem));
        let exists =
            |it: &Variable| it.owner < machines.len() && it.declaration < declarations.len();
        if variables.is_empty() || !variables.iter().all(exists) {
            return refuse("a protocol needs variables, each with its machine and its declaration");
        }
        let mut owned = (0..variables.len()).into_group_map_by(|&it| variables[it].owner);
        for (index, machine) in machines.iter_mut().enumerate() {
            let mut reads = Vec::new();
            machine.visit(&mut |part| {
                if let Expr::Var(variable) = part {
                    reads.push(*variable);
                }
            });
            let writes = machine.actions.iter().flat_map(Action::assignments).map(|it| it.0);
            machine.writes = writes.sorted().dedup().collect();
            machine.reads = reads.into_iter().sorted().dedup().collect();
            machine.owns = owned.remove(&index).unwrap_or_default();
        }
        let protocol = Self { declarations, variables, machines, goal };
        for machine in 0..protocol.machines.len() {
            if let Some(problem) = protocol.problem_of(machine) {
                return refuse(&format!("machine {machine} {problem}"));
            }
        }
        protocol.problem_of_goal().map_or(Ok(protocol), refuse)
    }

    /// The names that the variables go by, in the order of the file.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Every variable of every machine, in the order of a [`State`].
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The machines.
    pub fn machines(&self) -> &[Machine] {
        &self.machines
    }

    /// What the protocol has to achieve.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// The name, kind and constness of `variable`.
    pub fn declaration(&self, variable: usize) -> &Declaration {
        &self.declarations[self.variables[variable].declaration]
    }

    /// `variable`, as a file would write it, such as `S[2]` or `r[0,1]`.
    pub fn name(&self, variable: usize) -> String {
        let Variable { owner, link, .. } = self.variables[variable];
        self.declaration(variable).name_at(owner, link)
    }

    /// The variables that have this declaration, rising.
    pub fn declared_by(&self, declaration: usize) -> impl Iterator<Item = usize> {
        (0..self.variables.len()).filter(move |&it| self.variables[it].declaration == declaration)
    }

    /// The values that `variable` can hold.
    pub fn domain(&self, variable: usize) -> &Domain {
        &self.variables[variable].domain
    }

    /// The domain of every variable, in order.
    pub fn domains(&self) -> impl Iterator<Item = &Domain> {
        self.variables.iter().map(|variable| &variable.domain)
    }

    /// Whether some variable is [unbounded](Domain::is_unbounded).
    pub fn is_unbounded(&self) -> bool {
        self.domains().any(Domain::is_unbounded)
    }

    /// Whether each machine's neighbours are next to it in number, as on a ring or a chain.
    pub fn is_line(&self) -> bool {
        let is_next =
            |one: usize, other: usize| [1, self.machines.len() - 1].contains(&one.abs_diff(other));
        self.machines
            .iter()
            .enumerate()
            .all(|(one, it)| it.neighbours.iter().all(|&other| is_next(one, other)))
    }

    /// How many tuples of values there are, whether or not `assume` allows them.
    pub fn count_states(&self) -> BigUint {
        self.domains().map(Domain::size).product()
    }

    /// How many terms its expressions have together.
    pub fn count_terms(&self) -> u64 {
        let mut terms = 0;
        self.machines.iter().for_each(|machine| machine.visit(&mut |_| terms += 1));
        self.goal
            .conditions()
            .chain(self.goal.step_conditions())
            .for_each(|it| it.visit(&mut |_| terms += 1));
        terms
    }

    /// The same protocol without the names of its variables and claims, and the labels of its rules.
    #[must_use]
    pub fn anonymous(mut self) -> Self {
        self.declarations.iter_mut().for_each(|declaration| declaration.name.clear());
        self.machines.iter_mut().flat_map(|it| &mut it.actions).for_each(|it| it.label = None);
        self.goal.claims.iter_mut().for_each(|claim| (claim.name, claim.binding) = (None, None));
        self
    }

    /// The same protocol with `legal always` in place of `legal`.
    #[must_use]
    pub fn with_legal_always(mut self) -> Self {
        self.goal.always = true;
        self
    }

    /// The machines whose variables `machine` reads or writes, and itself, rising.
    pub fn machines_read_by(&self, machine: usize) -> Vec<usize> {
        let Machine { reads, writes, .. } = &self.machines[machine];
        self.owners(machine, reads.iter().chain(writes))
    }

    /// The machines whose variables `machine` writes, and itself, rising.
    pub fn machines_written_by(&self, machine: usize) -> Vec<usize> {
        self.owners(machine, self.machines[machine].writes.iter())
    }

    fn owners<'a>(&self, machine: usize, variables: impl Iterator<Item = &'a usize>) -> Vec<usize> {
        let owners = variables.map(|&it| self.variables[it].owner);
        owners.chain([machine]).sorted().dedup().collect()
    }

    /// Whether `mover` writes a variable that some `other` machine reads or writes.
    pub fn interferes(&self, mover: usize, other: usize) -> bool {
        let Machine { reads, writes, .. } = &self.machines[other];
        let is_used = |variable| reads.contains(variable) || writes.contains(variable);
        mover != other && self.machines[mover].writes.iter().any(is_used)
    }

    fn problem_of(&self, index: usize) -> Option<&'static str> {
        let machine = &self.machines[index];
        let is_mutual = |&other: &usize| {
            other != index
                && self.machines.get(other).is_some_and(|it| it.neighbours.contains(&index))
        };

        let may_read = |&variable: &usize| {
            let owner = self.variables.get(variable).map(|it| it.owner);
            owner.is_some_and(|owner| owner == index || machine.neighbours.contains(&owner))
        };
        let may_write = |it: &usize| {
            let declaration = || self.declaration(*it);
            may_read(it)
                && !declaration().constant
                && (declaration().is_shared || machine.owns.contains(it))
        };
        let writes_twice = |it: &Outcome| !it.assignments.iter().map(|it| it.0).all_unique();
        let is_certain =
            |it: &Action| matches!(&it.outcomes[..], [only] if only.weight == Expr::TRUE);
        let mut asks_privileges = false;
        machine.visit(&mut |part| {
            asks_privileges |= matches!(part, Expr::Enabled(_) | Expr::Next(_) | Expr::Moved(_));
        });
        let is_ghost = |variable: usize| {
            variable < self.variables.len() && self.declaration(variable).is_ghost
        };
        let mut really_read = Vec::new();
        machine.visit_except(is_ghost, &mut |part| {
            if let Expr::Var(variable) = part {
                really_read.push(*variable);
            }
        });
        let kinds = machine.actions.iter().map(|action| (action.rule, action.is_auxiliary));
        let mut duty_reads_more = false;
        let duties = self.goal.duties.iter().filter(|duty| duty.machine == index);
        for condition in duties.filter_map(|duty| duty.sure.as_ref()) {
            condition.visit(&mut |part| match part {
                Expr::Var(variable) => duty_reads_more |= !machine.reads.contains(variable),
                Expr::Enabled(_) | Expr::Next(_) | Expr::Moved(_) => asks_privileges = true,
                _ => {}
            });
        }
        Some(if !machine.neighbours.iter().all(is_mutual) {
            "has a neighbour that does not have it as a neighbour"
        } else if machine.actions.iter().any(|it| !is_certain(it)) && !self.goal.is_random {
            "has an action whose outcome is not certain"
        } else if !machine.writes.iter().all(may_write) {
            "writes something that is neither a variable of its own nor a shared one"
        } else if machine.actions.iter().flat_map(|action| &action.outcomes).any(writes_twice) {
            "writes a variable twice in one rule"
        } else if !really_read.iter().all(may_read)
            || machine.reads.last().is_some_and(|&last| last >= self.variables.len())
        {
            "reads a variable that is neither its own nor a neighbour's"
        } else if really_read.into_iter().any(is_ghost) {
            "depends on a ghost"
        } else if !kinds.dedup().unique().map(|(rule, _)| rule).all_unique() {
            "has a rule of which only some actions are auxiliary"
        } else if duty_reads_more {
            "has a duty that depends on a variable which it does not read"
        } else if asks_privileges {
            "asks in a rule which machines are privileged, or about a step"
        } else {
            return None;
        })
    }

    fn problem_of_goal(&self) -> Option<&'static str> {
        const UNKNOWN: &str = "the goal names a machine or variable that does not exist";
        let mut problem = None;
        let of_states = self.goal.conditions().map(|condition| (condition, false));
        for (predicate, is_of_steps) in
            of_states.chain(self.goal.step_conditions().map(|condition| (condition, true)))
        {
            let constants_only = std::ptr::eq(predicate, &self.goal.assume);
            predicate.visit(&mut |part| match *part {
                Expr::Var(it) | Expr::Next(it) if it >= self.variables.len() => {
                    problem = Some(UNKNOWN)
                }
                Expr::Enabled(it) | Expr::Moved(it) if it >= self.machines.len() => {
                    problem = Some(UNKNOWN)
                }
                Expr::Next(_) | Expr::Moved(_) if !is_of_steps => {
                    problem = Some("a condition on states asks about a step")
                }
                // Among liars it also pins their variables, which nothing writes.
                Expr::Var(it) if self.declaration(it).constant || self.has_liars() => {}
                Expr::Var(_) | Expr::Enabled(_) if constants_only => {
                    problem = Some("`assume` may read only constants");
                }
                _ => {}
            });
        }
        problem
    }
}

impl Machine {
    /// Calls `visitor` on every part of every guard, weight and assigned value, and of `sure`.
    fn visit(&self, visitor: &mut impl FnMut(&Expr)) {
        self.visit_except(|_| false, visitor);
    }

    /// The same, without the values that are assigned to `skipped` variables.
    pub(crate) fn visit_except(
        &self,
        skipped: impl Fn(usize) -> bool,
        visitor: &mut impl FnMut(&Expr),
    ) {
        self.sure.iter().for_each(|condition| condition.visit(visitor));
        for action in &self.actions {
            action.guard.visit(visitor);
            action
                .outcomes
                .iter()
                .filter(|it| it.weight != Expr::TRUE)
                .for_each(|it| it.weight.visit(visitor));
            let assignments = action.assignments().filter(|(variable, _)| !skipped(*variable));
            assignments.for_each(|(_, value)| value.visit(visitor));
        }
    }
}

impl Action {
    /// The variables that it reads or writes, rising.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = Vec::from_iter(self.assignments().map(|(variable, _)| *variable));
        let weights = self.outcomes.iter().map(|outcome| &outcome.weight);
        for expr in weights.chain([&self.guard]).chain(self.assignments().map(|(_, value)| value)) {
            expr.visit(&mut |part| {
                if let Expr::Var(variable) = part {
                    variables.push(*variable);
                }
            });
        }
        variables.into_iter().sorted().dedup().collect()
    }

    /// The assignments of all of its outcomes.
    pub fn assignments(&self) -> impl Iterator<Item = &(usize, Expr)> {
        self.outcomes.iter().flat_map(|outcome| &outcome.assignments)
    }
}
