//! Proves that a permutation is an automorphism: the whole protocol is one form, which it must map to itself.

use indexmap::IndexSet;
use selfstab_base::{Budget, Limit, Work};

use super::{Automorphism, Automorphisms, pointed};
use crate::forms::{Form, Forms, Id, Mark, Op};
use crate::{Action, Duty, Expr, Machine, Notion, Outcome, Protocol};

/// How many operands the forms may take: for each term of the rules, at least, and at most.
const EFFORT: (u64, u64, u64) = (64, 1 << 16, 1 << 24);

/// About what one operand takes to store.
const BYTES: u64 = 16;

pub(super) struct Proof<'a> {
    pub protocol: &'a Protocol,
    pub forms: Forms<'a>,
    /// The forms of which the protocol's is made, rising. Its own is the last.
    pub parts: Vec<Id>,
}

impl<'a> Proof<'a> {
    /// For permutations of the machines, whose names the pointers hold.
    pub fn of_machines(protocol: &'a Protocol, budget: &Budget) -> Result<Option<Self>, Limit> {
        Self::new(
            protocol,
            protocol.declarations().iter().map(|declared| declared.is_pointer).collect(),
            budget,
        )
    }

    /// For renaming the values of the declarations that are `named`, unless that takes too much effort.
    pub fn new(
        protocol: &'a Protocol,
        named: Vec<bool>,
        budget: &Budget,
    ) -> Result<Option<Self>, Limit> {
        if Automorphisms::SUPPORTS.admit(protocol, Notion::default()).is_err() {
            return Ok(None);
        }
        let effort = (protocol.count_terms() * EFFORT.0).clamp(EFFORT.1, EFFORT.2);
        let _memory = budget.reserve_aside(effort * BYTES)?;
        let mut forms = Forms::for_proof(protocol, named, effort as usize);
        let (mut whole, mut labels) = (vec![forms.of(&protocol.goal().assume)], IndexSet::new());
        let mut machines = Vec::new();
        for (index, machine) in protocol.machines().iter().enumerate() {
            budget.poll()?;
            let duties = protocol.goal().duties.iter().filter(|duty| duty.machine == index);
            let parts = machine_parts(&mut forms, machine, duties, &mut labels);
            machines.push(forms.mark(Mark::OfMachine(index), parts));
        }
        whole.push(forms.mark(Mark::Bag, machines));
        // Where a guard has no value the state is in error, whatever the other conditions say.
        let guards = protocol.machines().iter().flat_map(|machine| &machine.actions);
        let guards = Vec::from_iter(guards.map(|action| forms.of(&action.guard)));
        guards.into_iter().for_each(|guard| forms.suppose_defined(guard));
        let conditions = protocol.goal().conditions().chain(protocol.goal().step_conditions());
        whole.extend(conditions.map(|condition| forms.of(condition)));
        let whole = forms.mark(Mark::List, whole);
        budget.spend((effort - forms.effort() as u64) * Work::EDGE)?;
        Ok((forms.effort() > 0).then(|| Self { protocol, parts: forms.below([whole]), forms }))
    }

    /// The automorphism that permutes these `machines`, if it is one.
    pub fn of_permutation(&self, machines: &[usize]) -> Option<Automorphism> {
        self.of(machines.to_vec(), |value| pointed(machines, value))
    }

    /// The same, where it also has to `rename` the names.
    pub fn of(&self, machines: Vec<usize>, rename: impl Fn(i64) -> i64) -> Option<Automorphism> {
        let is_named = |variable| self.forms.is_named(variable);
        let map = Automorphism::new(self.protocol, machines, is_named, &rename)?;
        let (whole, count) = (*self.parts.last()?, map.variables.len());
        // A value after a step goes where that before it does.
        let moved = |variable: usize| variable / count * count + map.variables[variable % count];
        let (mut images, mut image) =
            (vec![0; whole + 1], Form { op: Op::Fail, parts: Vec::new() });
        for &id in &self.parts {
            let Form { op, parts } = self.forms.form(id);
            image.parts.clear();
            image.parts.extend(parts.iter().map(|&part| images[part]));
            image.op = match *op {
                Op::Var(variable) => Op::Var(moved(variable)),
                Op::Proof(mark) => Op::Proof(match mark {
                    Mark::Case(variable) => {
                        for (case, &part) in parts.iter().enumerate() {
                            image.parts[map.position(variable % count, case as u32) as usize] =
                                images[part];
                        }
                        Mark::Case(moved(variable))
                    }
                    Mark::Name(value) => Mark::Name(rename(value)),
                    Mark::Enabled(machine) => Mark::Enabled(map.machines[machine]),
                    Mark::Moved(machine) => Mark::Moved(map.machines[machine]),
                    Mark::OfMachine(machine) => Mark::OfMachine(map.machines[machine]),
                    Mark::OfVariable(variable) => Mark::OfVariable(map.variables[variable]),
                    Mark::Same | Mark::List | Mark::Bag => mark,
                }),
                Op::Int(_)
                | Op::Fail
                | Op::Unary(_)
                | Op::Binary(_)
                | Op::If
                | Op::Fold(_)
                | Op::Where => *op,
            };
            if op.commutes() {
                image.parts.sort_unstable();
            }
            images[id] = self.forms.find(&image)?;
        }
        (images[whole] == whole).then_some(map)
    }
}

/// The neighbours, the variables, the actions and the `duties` of `machine`. An action goes with its rule, its label and its kind.
fn machine_parts<'a>(
    forms: &mut Forms<'_>,
    machine: &'a Machine,
    duties: impl Iterator<Item = &'a Duty>,
    labels: &mut IndexSet<(usize, &'a Option<String>, bool)>,
) -> Vec<Id> {
    let Machine { neighbours, actions, sure, owns, reads: _, writes: _ } = machine;
    let neighbours =
        neighbours.iter().map(|&other| forms.mark(Mark::OfMachine(other), Vec::new())).collect();
    let owns =
        owns.iter().map(|&variable| assignment(forms, variable, &Expr::Var(variable))).collect();
    let actions = actions.iter().map(
        |Action { rule, label, guard, outcomes, is_auxiliary, shown: _, origin: _ }| {
            let outcomes = outcomes.iter().map(|Outcome { weight, assignments }| {
                let writes = assignments
                    .iter()
                    .map(|(variable, value)| assignment(forms, *variable, value))
                    .collect();
                let parts = vec![forms.of(weight), forms.mark(Mark::Bag, writes)];
                forms.mark(Mark::List, parts)
            });
            let (outcomes, label) =
                (outcomes.collect(), labels.insert_full((*rule, label, *is_auxiliary)).0);
            let parts =
                vec![forms.int(label as i64), forms.of(guard), forms.mark(Mark::Bag, outcomes)];
            forms.mark(Mark::List, parts)
        },
    );
    let actions = Vec::from_iter(actions);
    let duties = duties.map(|duty| {
        let owed = duty.actions.iter().map(|&action| actions[action]).collect();
        let mut parts = vec![forms.int(duty.is_strong.into()), forms.mark(Mark::Bag, owed)];
        parts.extend(duty.sure.iter().map(|condition| forms.of(condition)));
        forms.mark(Mark::List, parts)
    });
    let duties = duties.collect();
    let bags = [actions, neighbours, owns, duties].map(|parts| forms.mark(Mark::Bag, parts));
    bags.into_iter().chain(sure.iter().map(|condition| forms.of(condition))).collect()
}

fn assignment(forms: &mut Forms<'_>, variable: usize, value: &Expr) -> Id {
    let value = forms.of(value);
    let value = if forms.is_named(variable) { forms.as_name(value) } else { value };
    forms.mark(Mark::OfVariable(variable), vec![value])
}
