//! One instance as sets: its states, and the demon's steps as one relation, straight from the rules.
//!
//! Under a shift, the states are those whose first shifted variable, the *anchor*, is 0. Each step is
//! followed by the shift that brings the anchor back there.

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_state::{Action, ClaimKind, Demon, Duty, Expr, Notion, Protocol, Scheduler, Shift};

use super::bits::{Bits, ByValue};
use super::sets::{Renaming, Set, Table};
use crate::VerifyError;
use crate::error::ensure;

/// An instance under one demon.
pub struct Model<'a> {
    pub(super) bits: Bits<'a>,
    pub(super) shift: Option<Shift>,
    pub(super) demon: Demon,
    pub(super) budget: &'a Budget,
    /// The tuples that `assume` allows.
    pub(super) states: Set,
    /// Where a rule or the condition of `legal` has no value, each with what a refusal says of it. No run may get there.
    pub(super) faults: Vec<(Set, String)>,
    /// Where each machine is surely privileged.
    pub privileged: Vec<Set>,
    pub(super) steps: Steps,
    /// Without a shift, the [deed](Self::deed) of each machine.
    pub(super) deeds: Vec<Set>,
    /// The cubes of the current bits, of the next ones, and of those that tell the demon's choice.
    pub(super) cubes: [Set; 3],
    to_next: Renaming,
    pub(super) to_current: Renaming,
}

/// Some steps.
#[derive(Clone)]
pub struct Steps {
    /// Over a state, the demon's choice, and the next state.
    pub(super) choices: Set,
    /// The same, for any choice.
    pairs: Set,
}

/// A [`Duty`], as sets.
pub struct Debt {
    /// The choices that pay it.
    pub paying: Set,
    /// Where one of its actions is enabled.
    pub enabled: Set,
    /// See there.
    pub is_strong: bool,
}

const FAULTY_CONDITION: &str = "a condition has a fault";

/// One outcome of an action: where it can happen, and the values of all that its machine writes.
type Effect = (usize, Set, Vec<(usize, ByValue)>);

impl<'a> Model<'a> {
    /// Refuses an `order` that is not one of the machines, one of `variables` that lacks some, and a `shift` that is no evident symmetry.
    pub fn new(
        protocol: &'a Protocol,
        demon: Demon,
        [order, variables]: [&[usize]; 2],
        shift: Option<Shift>,
        budget: &'a Budget,
    ) -> Result<Self, VerifyError> {
        ensure(order.iter().copied().sorted().eq(0..protocol.machines().len()), || {
            "`order` must have each machine once".to_owned()
        })?;
        let is_whole = variables.iter().copied().sorted().eq(0..protocol.variables().len());
        ensure(is_whole || variables.is_empty(), || {
            "`variables` must have each variable once".to_owned()
        })?;
        ensure(shift.as_ref().is_none_or(|it| it.is_evident(protocol)), || {
            "the rules do not show that shifting those variables is a symmetry".to_owned()
        })?;
        let bits = Bits::new(protocol, order, variables, budget)?;
        let (all, choice) = (&bits.all, [bits.moved.clone(), bits.action.concat()].concat());
        let (full, next) = (all.constant(true), bits.current.iter().map(|&it| (it, it + 1)));
        let mut model = Self {
            cubes: [
                bits.cube(&bits.current, 0)?,
                bits.cube(&bits.current, 1)?,
                bits.cube(&choice, 0)?,
            ],
            to_next: all.renaming(next.clone())?,
            to_current: all.renaming(next.map(|(current, next)| (next, current)))?,
            steps: Steps { choices: full.clone(), pairs: full.clone() },
            states: full,
            faults: Vec::new(),
            deeds: Vec::new(),
            privileged: Vec::new(),
            bits,
            shift,
            demon,
            budget,
        };
        let (mut faults, mut deeds) = (Vec::new(), Vec::new());
        let (states, privileged, choices) =
            model.run(|| model.compile(demon, &mut faults, &mut deeds))?;
        faults.retain(|(states, _)| !states.is_empty());
        (model.states, model.privileged, model.faults) = (states, privileged, faults);
        model.deeds = deeds;
        model.steps = model.run(|| model.only(&model.steps, &choices))?;
        Ok(model)
    }

    /// Runs `work`, which is to hold all operations on its sets, where the stack suits them.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.bits.all.run(work)
    }

    /// The states, where each machine is surely privileged, and the steps. It adds to `faults` and `deeds`.
    fn compile(
        &self,
        demon: Demon,
        faults: &mut Vec<(Set, String)>,
        deeds: &mut Vec<Set>,
    ) -> Result<(Set, Vec<Set>, Set), VerifyError> {
        let (bits, protocol) = (&self.bits, self.bits.protocol);
        let variables = 0..protocol.variables().len();
        let anchor = variables.clone().find(|&it| self.is_shifted(it));
        let in_domain = |it| bits.holds(&Expr::Var(it), |value| anchor != Some(it) || value == 0);
        let tuples = variables
            .rev()
            .try_fold(bits.all.constant(true), |all, it| all.and(&in_domain(it)?))?;
        let states = self.condition(&protocol.goal().assume, &tuples)?;
        ensure(!states.is_empty(), || "`assume` allows no state".to_owned())?;

        for condition in protocol.sure_conditions().chain([&protocol.goal().legal]) {
            let faulty = states.minus(&bits.holds(condition, |_| true)?)?;
            faults.push((faulty, FAULTY_CONDITION.to_owned()));
        }

        let (mut privileged, mut effects) = (Vec::new(), Vec::new());
        for (index, machine) in protocol.machines().iter().enumerate() {
            let each = machine
                .actions
                .iter()
                .enumerate()
                .map(|action| self.effects(index, action, &states, faults));
            let own: Vec<Effect> = each.flatten_ok().collect::<Result<_, _>>()?;
            let can_move =
                own.iter().try_fold(bits.all.constant(false), |all, it| all.or(&it.1))?;
            let sure = machine.sure.as_ref().unwrap_or(&Expr::TRUE);
            privileged.push(can_move.and(&bits.holds(sure, |value| value != 0)?)?);
            effects.push(own);
        }
        let returns = anchor
            .map_or(Ok(bits.all.constant(true)), |it| bits.spell(&bits.position[it], 0, 1))?;
        let allowed = self.movers(demon, &privileged)?.and(&returns)?;
        let allowed = anchor.map_or(Ok(allowed.clone()), |it| allowed.and(&in_domain(it)?))?;
        let mut steps = bits.all.constant(false);
        for back in 0..self.shift.as_ref().map_or(1, Shift::modulus) {
            let mut part = allowed.clone();
            for (machine, own) in effects.iter().enumerate() {
                if self.shift.is_none() || !part.is_empty() {
                    let deed = self.deed(machine, own, back)?;
                    part = part.and(&deed)?;
                    deeds.extend(self.shift.is_none().then_some(deed));
                    self.tidy("building the steps")?;
                }
            }
            steps = steps.or(&part)?;
        }
        Ok((states, privileged, steps))
    }

    /// The outcomes of an action of `machine`. Those of `states` in which it has no value are added to `faults`.
    fn effects(
        &self,
        machine: usize,
        (number, action): (usize, &Action),
        states: &Set,
        faults: &mut Vec<(Set, String)>,
    ) -> Result<Vec<Effect>, VerifyError> {
        let (bits, guard) = (&self.bits, self.bits.eval(&action.guard)?);
        let enabled = bits.select(&guard, |it| it != 0)?;
        let (mut effects, mut faulty, mut weightless) =
            (Vec::new(), bits.select(&guard, |_| true)?.not()?, enabled.clone());
        for outcome in &action.outcomes {
            let happens = enabled.and(&bits.holds(&outcome.weight, |it| it > 0)?)?;
            faulty = faulty.or(&enabled.minus(&bits.holds(&outcome.weight, |it| it >= 0)?)?)?;
            weightless = weightless.minus(&happens)?;
            let mut written = Vec::new();
            for &variable in &bits.protocol.machines()[machine].writes {
                let assigned = outcome.assignments.iter().find(|it| it.0 == variable);
                let values = bits.eval(assigned.map_or(&Expr::Var(variable), |it| &it.1))?;
                let fits =
                    bits.select(&values, |it| bits.protocol.domain(variable).contains(it))?;
                faulty = faulty.or(&happens.minus(&fits)?)?;
                // It is for the sender to say what becomes of a queue.
                match bits.protocol.sender(variable) {
                    None => written.push((variable, values)),
                    Some(sender) if sender == machine => {
                        let messages = assigned.map_or(Vec::new(), |(_, value)| value.additions());
                        written.push((variable, bits.contents(variable, &messages)?));
                    }
                    Some(_) => {}
                }
            }
            effects.push((number, happens, written));
        }
        faults.push((
            faulty.or(&weightless)?.and(states)?,
            format!("rule {} has a fault", action.rule),
        ));
        Ok(effects)
    }

    /// If `machine` moves, it has one of its `effects`; and its variables that no mover writes keep their values,
    /// or if they are queues what it leaves in them.
    fn deed(&self, machine: usize, effects: &[Effect], back: u64) -> Result<Set, Limit> {
        let (bits, machines) = (&self.bits, self.bits.protocol.machines());
        let mut deed = self.moves(machine)?.not()?;
        for (action, happens, written) in effects {
            let chosen = happens.and(&bits.spell(&bits.action[machine], *action as u64, 0)?)?;
            deed = deed.or(&written.iter().try_fold(chosen, |all, (it, values)| {
                all.and(&self.becomes(*it, values, back)?)
            })?)?;
        }
        for variable in &machines[machine].owns {
            let sender = bits.protocol.sender(*variable);
            let kept = if sender.is_some() {
                bits.contents(*variable, &[])
            } else {
                bits.eval(&Expr::Var(*variable))
            };
            let kept = self.becomes(*variable, &kept?, back)?;
            let writers = machines.iter().positions(|other| other.writes.contains(variable));
            let mut writers =
                writers.filter(|&writer| sender.is_none_or(|sender| sender == writer));
            deed = deed.and(&writers.try_fold(kept, |any, it| any.or(&self.moves(it)?))?)?;
        }
        Ok(deed)
    }

    /// Next, `variable` has these `values`, shifted `back`.
    fn becomes(&self, variable: usize, values: &ByValue, back: u64) -> Result<Set, Limit> {
        let (bits, domain) = (&self.bits, self.bits.protocol.domain(variable));
        let by = if self.is_shifted(variable) { domain.size() - back } else { 0 };
        let mut positions = values.iter().filter_map(|(&value, set)| {
            Some(((domain.index_of(value)? + by) % domain.size(), set))
        });
        positions.try_fold(bits.all.constant(false), |any, (it, set)| {
            any.or(&set.and(&bits.spell(&bits.position[variable], it, 1)?)?)
        })
    }

    /// The sets of movers that `demon` may choose.
    fn movers(&self, demon: Demon, privileged: &[Set]) -> Result<Set, Limit> {
        let Scheduler { most, apart, all_move } = Scheduler::of(demon);
        let is_allowed = |movers: i64| movers >= 1 && most.is_none_or(|most| movers <= most as i64);
        let mut allowed = self.bits.select(&self.by_movers()?, is_allowed)?;
        for (index, machine) in self.bits.protocol.machines().iter().enumerate() {
            if all_move {
                allowed = allowed.minus(&privileged[index].minus(&self.moves(index)?)?)?;
            }
            for &other in machine.neighbours.iter().filter(|_| apart) {
                allowed = allowed.minus(&self.moves(index)?.and(&self.moves(other)?)?)?;
            }
        }
        Ok(allowed)
    }

    fn is_shifted(&self, variable: usize) -> bool {
        self.shift.as_ref().is_some_and(|it| it.includes(self.bits.protocol, variable))
    }

    /// The part of `within` where `condition` holds. It must have a value in all of `within`.
    pub(super) fn condition(&self, condition: &Expr, within: &Set) -> Result<Set, VerifyError> {
        let values = self.bits.eval(condition)?;
        self.refuse_any(&within.minus(&self.bits.select(&values, |_| true)?)?, FAULTY_CONDITION)?;
        Ok(within.and(&self.bits.select(&values, |it| it != 0)?)?)
    }

    /// The states in which the condition of `legal` has a value, and that is `wanted`.
    pub fn legal_is(&self, wanted: bool) -> Result<Set, Limit> {
        let legal = &self.bits.protocol.goal().legal;
        self.bits.holds(legal, |value| (value != 0) == wanted)?.and(&self.states)
    }

    /// Those of `states` that have no [fault](Self::faults).
    pub(super) fn faultless(&self, states: &Set) -> Result<Set, Limit> {
        self.faults.iter().try_fold(states.clone(), |left, (faulty, _)| left.minus(faulty))
    }

    /// Refuses the certificate if one of the `reached` states has one.
    pub(super) fn refuse_faults(&self, reached: &Set) -> Result<(), VerifyError> {
        self.faults
            .iter()
            .try_for_each(|(faulty, cause)| self.refuse_any(&faulty.and(reached)?, cause))
    }

    /// Refuses the certificate if `wrong` has a state.
    pub(super) fn refuse_any(&self, wrong: &Set, cause: &str) -> Result<(), VerifyError> {
        let refuse = |state: Vec<i64>| {
            Err(VerifyError::refused(format!(
                "{cause}, at {}",
                self.bits.protocol.describe(&state)
            )))
        };
        self.bits.pick(wrong).map_or(Ok(()), refuse)
    }

    /// Reports progress, looks at the budget, and frees unused nodes.
    pub fn tidy(&self, phase: &str) -> Result<(), Limit> {
        self.budget.progress(phase, 0, None).and_then(|()| self.bits.all.tidy())
    }

    /// The number of `set` in `table`.
    pub fn store(&self, table: &mut Table, set: &Set) -> u32 {
        table.add(set, &self.bits.current)
    }

    /// The choices in which `machine` moves.
    pub fn moves(&self, machine: usize) -> Result<Set, Limit> {
        self.bits.all.bit(self.bits.moved[machine])
    }

    /// The choices in which `machine` makes a move of its own.
    pub(super) fn own_moves(&self, machine: usize) -> Result<Set, Limit> {
        self.bits.pays(&self.bits.protocol.own_duty(machine, false))
    }

    /// Where one of `steps` begins.
    pub(super) fn sources(&self, steps: &Steps) -> Result<Set, Limit> {
        self.preimage(steps, &self.constant(true))
    }

    /// Where a step with one of these `choices` begins.
    pub(super) fn sources_of(&self, choices: &Set) -> Result<Set, Limit> {
        self.steps.choices.and_exists(choices, &self.cubes[1].and(&self.cubes[2])?)
    }

    /// The [duties](Protocol::duties) to which a proof may appeal. One about runs that take every step
    /// needs none, and one that holds whatever the random demon draws has none.
    pub fn debts(&self, notion: Notion) -> Result<Vec<Debt>, Limit> {
        let (bits, protocol) = (&self.bits, self.bits.protocol);
        let debt = |duty: &Duty| {
            Ok(Debt {
                paying: bits.pays(duty)?,
                enabled: bits.holds(&duty.condition(protocol), |value| value != 0)?,
                is_strong: duty.is_strong,
            })
        };
        let duties = protocol.duties(self.demon, notion);
        duties.iter().filter(|_| !notion.takes_every_step(self.demon)).map(debt).collect()
    }

    /// Refuses the certificate unless the claims of this `kind` hold in all of `states`, or of all steps from there.
    pub(super) fn confirm(&self, kind: ClaimKind, states: &Set) -> Result<(), VerifyError> {
        ensure(self.shift.is_none() || !kind.is_of_steps(), || {
            "a shift does not go with a claim about steps".to_owned()
        })?;
        let within =
            if kind.is_of_steps() { self.steps.choices.and(states)? } else { states.clone() };
        let cause = match kind {
            ClaimKind::Safe => "a legal state is not safe".to_owned(),
            _ => format!("`{}` is broken", kind.keywords()),
        };
        self.bits.protocol.goal().parts(kind).try_for_each(|(_, part)| {
            self.refuse_any(&within.minus(&self.condition(part, &within)?)?, &cause)
        })
    }

    /// The choices, by their number of movers.
    pub(super) fn by_movers(&self) -> Result<ByValue, Limit> {
        self.bits.count(
            &(0..self.bits.moved.len()).map(|it| self.moves(it)).collect::<Result<Vec<_>, _>>()?,
        )
    }

    /// All valuations, or none.
    pub fn constant(&self, value: bool) -> Set {
        self.bits.all.constant(value)
    }

    /// Where the variables of `machine` have these `values`, and a round `waits` for it or not.
    pub fn has_values(
        &self,
        machine: usize,
        values: &[i64],
        waits: Option<bool>,
    ) -> Result<Set, Limit> {
        let waiting =
            self.bits.all.cube(waits.map(|it| (self.bits.waiting[machine], it)).into_iter())?;
        let variables = self.bits.protocol.machines()[machine].owns.iter().zip(values);
        variables.rev().try_fold(waiting, |all, (&it, &value)| {
            all.and(&self.bits.holds(&Expr::Var(it), |own| own == value)?)
        })
    }

    /// Those of `steps` that are in `filter`.
    pub fn only(&self, steps: &Steps, filter: &Set) -> Result<Steps, Limit> {
        let choices = steps.choices.and(filter)?;
        Ok(Steps { pairs: choices.exists(&self.cubes[2])?, choices })
    }

    /// Those of `steps` from `set` whose choice has all of its outcomes there.
    pub(super) fn confined(&self, steps: &Steps, set: &Set) -> Result<Steps, Limit> {
        let can_leave =
            steps.choices.and_exists(&set.renamed(&self.to_next)?.not()?, &self.cubes[1])?;
        self.only(steps, &set.minus(&can_leave)?)
    }

    /// Where a step into `target` begins.
    pub fn preimage(&self, steps: &Steps, target: &Set) -> Result<Set, Limit> {
        steps.pairs.and_exists(&target.renamed(&self.to_next)?, &self.cubes[1])
    }

    /// The [image](Self::image) of `set`, or else its preimage.
    pub fn follow(&self, steps: &Steps, set: &Set, is_forward: bool) -> Result<Set, Limit> {
        if is_forward { self.image(steps, set) } else { self.preimage(steps, set) }
    }

    /// Where a step from `source` ends.
    pub fn image(&self, steps: &Steps, source: &Set) -> Result<Set, Limit> {
        steps.pairs.and_exists(source, &self.cubes[0])?.renamed(&self.to_current)
    }
}
