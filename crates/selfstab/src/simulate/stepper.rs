//! Takes single steps by evaluating the rules: scheduled ones, random ones, and faults.
//!
//! Invariant: every step but a fault is replayed before it is returned.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Error, Fail};
use selfstab_engine::Sampler;
use selfstab_state::replay::Replay;
use selfstab_state::{Choice, Move, Protocol, Scheduler, State, Trace};

use super::scenario::Fault;
use super::schedule::{Entry, Turn};
use super::state::owned_by;

/// The moves of a step, and the state that they lead to.
pub(super) type Taken = (Vec<Move>, State);

pub(super) struct Stepper<'a> {
    replay: Replay<'a>,
    sampler: Sampler<'a>,
    random: ChaCha8Rng,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(replay: Replay<'a>, seed: u64) -> Self {
        let sampler = Sampler::new(replay.protocol);
        Self { replay, sampler, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// A random state that `assume` and `start` allow.
    pub(super) fn random_state(&mut self) -> Result<State, Error> {
        self.sampler.start(&mut self.random, self.replay.budget)
    }

    /// A step of the random demon, unless no machine is privileged.
    pub(super) fn random_step(&mut self, state: &[i64]) -> Result<Option<Taken>, Error> {
        let Replay { protocol, demon, .. } = self.replay;
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(demon);
        let (mut privileged, excused) =
            (protocol.privileged(state)?, protocol.excused(demon, state)?);
        privileged.shuffle(&mut self.random);
        let mut movers: Vec<(usize, Choice)> = Vec::new();
        for machine in privileged {
            let others = movers.iter().map(|(mover, _)| *mover);
            let joins = movers.is_empty()
                || (all_move && !excused.contains(&machine))
                || (scheduler.may_join(protocol, others, machine) && self.random.random());
            if joins {
                let choices = protocol.choices(machine, state)?;
                let actions =
                    Vec::from_iter(choices.chunk_by(|one, next| one.action == next.action));
                let action = actions.choose(&mut self.random);
                movers.extend(action.map(|outcomes| (machine, self.toss(outcomes))));
            }
        }
        if movers.is_empty() { Ok(None) } else { self.perform(state, movers).map(Some) }
    }

    /// The step that `entry` describes, or why there is none.
    pub(super) fn scheduled_step(&mut self, state: &[i64], entry: &Entry) -> Result<Taken, Error> {
        let (turns, recorded) = match entry {
            Entry::Moves { turns, recorded } => (turns, recorded.as_deref()),
            Entry::Fault(changes) => {
                let mut next = state.to_vec();
                changes.iter().for_each(|&(variable, value)| next[variable] = value);
                return Ok((Vec::new(), next));
            }
        };
        let protocol = self.replay.protocol;
        let refuse = |cause| Error::input(format!("{cause}, with {}", protocol.describe(state)));
        let mut machines = Vec::new();
        for turn in turns {
            let is_taken = |machine: &usize| {
                machines.contains(machine)
                    || turns.iter().any(|turn| turn.machine == Some(*machine))
            };
            let mut machine = turn.machine;
            for other in (0..protocol.machines().len()).filter(|other| !is_taken(other)) {
                if machine.is_some() {
                    break;
                }
                machine = (!self.fitting(other, turn, state)?.is_empty()).then_some(other);
            }
            machines
                .push(machine.ok_or_else(|| {
                    refuse(format!("no machine can move{}", how(turn, protocol)))
                })?);
        }
        if let Some(cause) = self.replay.objection_to_movers(state, &machines)? {
            return Err(refuse(cause));
        }
        // Where a move sends or receives, only all the moves together tell whether they do the same.
        let is_named = |place: usize, choice: &Choice| turns[place].rule == Some(choice.rule);
        let together = recorded.filter(|_| protocol.has_queues()).map(|next| {
            let candidates =
                protocol.candidates(machines.iter().copied(), [state, next], is_named)?;
            Ok::<_, Error>(protocol.step_among(candidates, [state, next]))
        });
        if let Some(choices) = together.transpose()?.flatten() {
            return self.perform(state, machines.into_iter().zip(choices).collect());
        }
        let mut movers = Vec::new();
        for (machine, turn) in machines.into_iter().zip(turns) {
            let fitting = self.fitting(machine, turn, state)?;
            let writes = &protocol.machines()[machine].writes;
            let does_the_same = |choice: &Choice| {
                recorded.is_some_and(|next| {
                    writes.iter().map(|&variable| &next[variable]).eq(&choice.values)
                })
            };
            let likeness =
                |choice: &Choice| (does_the_same(choice), turn.rule == Some(choice.rule));
            let best = fitting.iter().map(likeness).max();
            let best =
                fitting.into_iter().filter(|choice| Some(likeness(choice)) == best).collect_vec();
            let outcomes = best.chunk_by(|one, next| one.action == next.action).next();
            let outcomes = outcomes.ok_or_else(|| {
                refuse(format!("machine {machine} cannot move{}", how(turn, protocol)))
            })?;
            movers.push((machine, self.toss(outcomes)));
        }
        self.perform(state, movers)
    }

    /// The moves of `machine` in `state` that `turn` allows.
    fn fitting(&self, machine: usize, turn: &Turn, state: &[i64]) -> Result<Vec<Choice>, Error> {
        let protocol = self.replay.protocol;
        let mut choices = protocol.choices(machine, state)?;
        choices.retain(|choice| {
            let mut next = state.to_vec();
            protocol.apply(machine, choice, &mut next);
            let is_its_rule = match &turn.label {
                Some(_) => protocol.machines()[machine].actions[choice.action].label == turn.label,
                None => turn.rule.is_none_or(|rule| rule == choice.rule),
            };
            let own = protocol.shown_values(machine, &next);
            is_its_rule && turn.values.as_ref().is_none_or(|values| *values == own)
        });
        Ok(choices)
    }

    /// `state` after `fault`. Constants keep their values, and so do ghosts unless they are given others.
    pub(super) fn corrupt(&mut self, state: &[i64], fault: &Fault) -> Result<State, Error> {
        let protocol = self.replay.protocol;
        let honest = (0..protocol.machines().len()).filter(|&one| !protocol.is_liar(one, state));
        let honest = honest.collect_vec();
        let machine =
            fault.machine.unwrap_or_else(|| honest[self.random.random_range(0..honest.len())]);
        if protocol.is_liar(machine, state) {
            let cause =
                format!("machine {machine} is Byzantine, so it has no variables to corrupt");
            return Err(Error::input(cause));
        }
        let mut next = state.to_vec();
        for (index, &own) in protocol.shown_variables(machine).iter().enumerate() {
            let (variable, value) = (protocol.declaration(own), &mut next[own]);
            match fault.values.as_ref().map(|values| values[index]) {
                Some(given) if variable.constant && given != *value => {
                    let name = &variable.name;
                    return Err(Error::input(format!("a fault cannot change the constant {name}")));
                }
                Some(given) => *value = given,
                None if !variable.is_corruptible() => {}
                None => *value = self.sampler.value(own, &[*value], &mut self.random),
            }
        }
        Ok(next)
    }

    /// One of the `outcomes` of an action, by their weights. A certain one uses up no random numbers.
    fn toss(&mut self, outcomes: &[Choice]) -> Choice {
        let total: u128 = outcomes.iter().map(|outcome| u128::from(outcome.weight)).sum();
        let mut left = if outcomes.len() > 1 { self.random.random_range(0..total) } else { 0 };
        let passed = outcomes.iter().take_while(|outcome| {
            left.checked_sub(outcome.weight.into()).map(|rest| left = rest).is_some()
        });
        outcomes[passed.count()].clone()
    }

    fn perform(&self, state: &[i64], mut movers: Vec<(usize, Choice)>) -> Result<Taken, Error> {
        movers.sort_by_key(|(machine, _)| *machine);
        let (made, mut next) =
            (movers.iter().map(|(machine, choice)| (*machine, choice)), state.to_vec());
        self.replay.protocol.apply_all(made.clone(), &mut next);
        let moves = made.map(|(machine, choice)| Move { machine, rule: choice.rule }).collect_vec();
        let mut step = Trace::new(state.to_vec());
        step.push(moves.clone(), next.clone());
        self.replay.run(&step)?;
        Ok((moves, next))
    }
}

/// Such as " by rule 1 to [5]".
fn how(Turn { machine, rule, label, values }: &Turn, protocol: &Protocol) -> String {
    let by = label.as_ref().map(|label| format!(" by `{label}`"));
    let by = by.or(rule.map(|rule| format!(" by rule {rule}")));
    let to = values.as_ref().map(|values| {
        let own = owned_by(*machine, protocol);
        let shown = values.iter().enumerate().map(|(place, &value)| match own.get(place) {
            Some(&variable) => protocol.declaration(variable).show(value),
            None => value.to_string(),
        });
        format!(" to [{}]", shown.format(", "))
    });
    by.into_iter().chain(to).collect()
}
