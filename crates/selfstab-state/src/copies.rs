//! Read/write atomicity: each machine gets a private *copy* of each variable that it reads of a neighbour.
//!
//! Its rules read the copies, and one more auxiliary action for each neighbour renews them. A copy is a link variable of its
//! reader. It comes after that machine's other variables, so those of later machines move up. Constants need no copies, and
//! the goal and the ghosts keep reading the true values. docs/methods/models.md has the whole lowering.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Error, Fail, FastMap};

use crate::{
    Action, BinaryOp, Declaration, Duty, Expr, FoldOp, Origin, Outcome, Protocol, Variable,
};

/// The label of the rule that renews copies.
const READ: &str = "read";

impl Declaration {
    /// That of the copies which neighbours keep of its variables.
    #[must_use]
    pub fn of_copies(&self) -> Self {
        let name = format!("copy of {}", self.name);
        Self { name, is_link: true, copy_of: Some(self.clone().into()), ..self.clone() }
    }
}

impl Protocol {
    /// The same rules under read/write atomicity. Each machine's reads get the number that `read_rules` has for it.
    ///
    /// No variable may be shared. No condition may have [`Expr::Enabled`], which would come to ask about the copies.
    pub fn with_copies(&self, read_rules: &[usize]) -> Result<Self, Error> {
        let seen = (0..self.machines.len()).map(|reader| self.seen_by(reader)).collect_vec();
        let copied = seen.iter().flatten().map(|&original| self.variables[original].declaration);
        let copied = copied.sorted().dedup().collect_vec();
        let Self { mut declarations, mut machines, mut goal, .. } = self.clone();
        declarations.extend(copied.iter().map(|&index| self.declarations[index].of_copies()));

        // Where each variable goes, and for each machine where its copy of one is.
        let (mut variables, mut places, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for (reader, machine) in self.machines.iter().enumerate() {
            places.extend((variables.len()..).take(machine.owns.len()));
            variables.extend(machine.owns.iter().map(|&own| self.variables[own].clone()));
            copies.push(FastMap::from_iter(seen[reader].iter().copied().zip(variables.len()..)));
            variables.extend(seen[reader].iter().map(|&original| {
                let Variable { declaration, owner, domain, .. } = self.variables[original].clone();
                let rank = copied.partition_point(|&other| other < declaration);
                let declaration = self.declarations.len() + rank;
                Variable { declaration, owner: reader, link: Some(owner), domain }
            }));
        }
        let truly = |variable: usize| places[variable];
        let mut asks_privileges = false;
        for condition in goal.expressions_mut() {
            condition.rename(&truly);
            condition.visit(&mut |part| asks_privileges |= matches!(part, Expr::Enabled(_)));
        }
        if asks_privileges {
            return Err(Error::defect("a condition would ask about the copies"));
        }
        goal.always = true;

        for (reader, machine) in machines.iter_mut().enumerate() {
            let as_seen =
                |variable| copies[reader].get(&variable).copied().unwrap_or(places[variable]);
            for action in &mut machine.actions {
                action.guard.rename(&as_seen);
                for Outcome { weight, assignments } in &mut action.outcomes {
                    weight.rename(&as_seen);
                    for (variable, value) in assignments {
                        let is_ghost = self.declaration(*variable).is_ghost;
                        value.rename(if is_ghost { &truly } else { &as_seen });
                        *variable = places[*variable];
                    }
                }
            }
            for &neighbour in &machine.neighbours {
                let is_theirs = |original: &&usize| self.variables[**original].owner == neighbour;
                let theirs = seen[reader].iter().filter(is_theirs);
                let pairs = theirs.map(|&original| (as_seen(original), truly(original)));
                if let Some(read) = read_action(read_rules[reader], pairs.collect()) {
                    let actions = vec![machine.actions.len()];
                    goal.duties.push(Duty {
                        machine: reader,
                        actions,
                        is_strong: false,
                        sure: None,
                    });
                    machine.actions.push(read);
                }
            }
        }
        Self::new(declarations, variables, machines, goal)
    }

    /// Makes room for its copies, if it has any, in some `expressions` about the same protocol without them.
    pub fn on_true_values(&self, expressions: &mut [Expr]) {
        let is_true = |variable: &usize| self.declaration(*variable).copy_of.is_none();
        let places = (0..self.variables.len()).filter(is_true).collect_vec();
        expressions.iter_mut().for_each(|expr| expr.rename(&|variable| places[variable]));
    }

    /// The variables of others on which the real moves of `reader` depend, by their declarations and then their owners.
    fn seen_by(&self, reader: usize) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        let is_ghost = |variable: usize| self.declaration(variable).is_ghost;
        self.machines[reader].visit_except(is_ghost, &mut |part| {
            if let Expr::Var(variable) = *part
                && self.variables[variable].owner != reader
                && !self.declaration(variable).constant
            {
                seen.insert((self.variables[variable].declaration, variable));
            }
        });
        seen.into_iter().map(|(_, variable)| variable).collect()
    }
}

/// The action that gives each copy of these `pairs` the value of its original, if there are any.
fn read_action(rule: usize, pairs: Vec<(usize, usize)>) -> Option<Action> {
    let differs = |&(copy, original): &(usize, usize)| {
        Expr::binary(BinaryOp::Ne, Expr::Var(copy), Expr::Var(original))
    };
    let assignments = pairs.iter().map(|&(copy, original)| (copy, Expr::Var(original)));
    (!pairs.is_empty()).then(|| Action {
        rule,
        label: Some(READ.to_owned()),
        guard: Expr::fold(FoldOp::Any, pairs.iter().map(differs)),
        outcomes: vec![Outcome { weight: Expr::TRUE, assignments: assignments.collect() }],
        is_auxiliary: true,
        shown: Vec::new(),
        origin: Origin::default(),
    })
}

impl Expr {
    /// Puts the `image` of each variable in its place.
    fn rename(&mut self, image: &dyn Fn(usize) -> usize) {
        if let Self::Var(variable) | Self::Next(variable) = self {
            *variable = image(*variable);
        }
        self.parts_mut().for_each(|part| part.rename(image));
    }
}
