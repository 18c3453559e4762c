//! Steps of several movers, and the way back from such a step to its moves.
//!
//! Only a queue can have two writers in one step. Its receiver writes it like any variable of its own, and then
//! what its sender sends is added. So whether a move fits a step may depend on the move at the other end of a queue.

use itertools::Itertools;
use selfstab_base::FastMap;

use crate::{Choice, EvalError, Move, Protocol};

/// Each mover of a step, with the moves that it may have made, the likeliest first.
pub type Candidates = Vec<(usize, Vec<Choice>)>;

impl Choice {
    /// All that it does, whoever else moves.
    pub fn effect(&self) -> (&[i64], &[(usize, i64)]) {
        (&self.values, &self.sent)
    }
}

impl Protocol {
    /// Makes the `moves` of one step in `state`, each after its machine. Messages are added last.
    #[inline]
    pub fn apply_all<'c>(
        &self,
        moves: impl Iterator<Item = (usize, &'c Choice)> + Clone,
        state: &mut [i64],
    ) {
        for (machine, choice) in moves.clone() {
            for (&variable, &value) in self.machines()[machine].writes.iter().zip(&choice.values) {
                if self.sender(variable) != Some(machine) {
                    state[variable] = value;
                }
            }
        }
        for &(queue, message) in moves.flat_map(|(_, choice)| &choice.sent) {
            state[queue] = self.add_message(queue, state[queue], message);
        }
    }

    /// The moves of `machine` in `state` that write what `next` holds, queues aside.
    pub fn choices_towards(
        &self,
        machine: usize,
        state: &[i64],
        next: &[i64],
    ) -> Result<Vec<Choice>, EvalError> {
        let fits = |(&variable, &value): (&usize, &i64)| {
            next[variable] == value || self.sender(variable).is_some()
        };
        let mut choices = self.choices(machine, state)?;
        choices
            .retain(|choice| self.machines()[machine].writes.iter().zip(&choice.values).all(fits));
        Ok(choices)
    }

    /// [Those](Self::choices_towards) of each of `movers` that are `wanted` of the mover at its place.
    pub fn candidates(
        &self,
        movers: impl IntoIterator<Item = usize>,
        [state, next]: [&[i64]; 2],
        wanted: impl Fn(usize, &Choice) -> bool,
    ) -> Result<Candidates, EvalError> {
        let own = |(place, machine)| {
            let mut choices = self.choices_towards(machine, state, next)?;
            choices.retain(|choice| wanted(place, choice));
            Ok((machine, choices))
        };
        movers.into_iter().enumerate().map(own).collect()
    }

    /// One of the `candidates` of each mover, such that together they lead from `state` to `next`.
    pub fn step_among(
        &self,
        mut candidates: Candidates,
        step @ [state, next]: [&[i64]; 2],
    ) -> Option<Vec<Choice>> {
        self.prune(&mut candidates, step);
        let firsts: Vec<&Choice> =
            candidates.iter().map(|(_, own)| own.first()).collect::<Option<_>>()?;
        let mut reached = state.to_vec();
        self.apply_all(
            candidates.iter().map(|(mover, _)| *mover).zip(firsts.iter().copied()),
            &mut reached,
        );
        let Some(wrong) = reached.iter().zip(next).position(|(reached, wanted)| reached != wanted)
        else {
            return Some(firsts.into_iter().cloned().collect());
        };
        let ends = [self.sender(wrong)?, self.variables()[wrong].owner];
        let open =
            candidates.iter().position(|(mover, own)| ends.contains(mover) && !are_alike(own))?;
        let mut effects = candidates[open].1.iter().unique_by(|&choice| choice.effect());
        effects.find_map(|choice| self.step_with(&candidates, open, choice, step))
    }

    /// The same, as the moves of a trace.
    pub fn moves_among(&self, candidates: Candidates, step: [&[i64]; 2]) -> Option<Vec<Move>> {
        let movers = candidates.iter().map(|(mover, _)| *mover).collect_vec();
        let choices = movers.into_iter().zip(self.step_among(candidates, step)?);
        Some(choices.map(|(machine, choice)| Move { machine, rule: choice.rule }).collect())
    }

    /// The first moves by which these `movers` make this `step`, if they can.
    pub fn moves_of(
        &self,
        movers: &[usize],
        step: [&[i64]; 2],
    ) -> Result<Option<Vec<Move>>, EvalError> {
        Ok(self.moves_among(self.candidates(movers.iter().copied(), step, |_, _| true)?, step))
    }

    /// Those of the `candidates` that are part of some such step, if there is one.
    pub fn parts_of_step(&self, mut candidates: Candidates, step: [&[i64]; 2]) -> Candidates {
        self.prune(&mut candidates, step);
        for place in 0..candidates.len() {
            if !are_alike(&candidates[place].1) {
                let own = candidates[place].1.iter();
                let parts =
                    own.filter(|choice| self.step_with(&candidates, place, choice, step).is_some());
                candidates[place].1 = parts.cloned().collect();
            }
        }
        candidates
    }

    /// Such a step, in which the mover at this `place` makes this `choice`.
    fn step_with(
        &self,
        candidates: &Candidates,
        place: usize,
        choice: &Choice,
        step: [&[i64]; 2],
    ) -> Option<Vec<Choice>> {
        let mut fewer = candidates.clone();
        fewer[place].1 = vec![choice.clone()];
        self.step_among(fewer, step)
    }

    /// Drops each candidate with which no move at the other end of a queue leaves in it what `next` holds.
    fn prune(&self, candidates: &mut Candidates, [state, next]: [&[i64]; 2]) {
        let written = candidates.iter().flat_map(|(mover, _)| &self.machines()[*mover].writes);
        let queues =
            written.filter_map(|&queue| Some((queue, self.sender(queue)?))).unique().collect_vec();
        let places: FastMap<usize, usize> = candidates
            .iter()
            .take_while(|_| !queues.is_empty())
            .map(|(mover, _)| *mover)
            .zip(0..)
            .collect();
        let count =
            |candidates: &Candidates| candidates.iter().map(|(_, own)| own.len()).sum::<usize>();
        let mut before = usize::MAX;
        while std::mem::replace(&mut before, count(candidates)) > before {
            for &(queue, sender) in &queues {
                let receiver = self.variables()[queue].owner;
                let written = self.machines()[receiver].writes.binary_search(&queue);
                let fits = |taking: Option<&Choice>, sending: Option<&Choice>| {
                    let left = taking
                        .zip(written.ok())
                        .map_or(state[queue], |(choice, at)| choice.values[at]);
                    let sent = sending
                        .iter()
                        .flat_map(|choice| &choice.sent)
                        .filter(|sent| sent.0 == queue);
                    sent.fold(left, |contents, sent| self.add_message(queue, contents, sent.1))
                        == next[queue]
                };
                for (end, other) in [(receiver, sender), (sender, receiver)] {
                    let Some(&place) = places.get(&end) else { continue };
                    let mut own = std::mem::take(&mut candidates[place].1);
                    // A machine that rests has the one move `None`.
                    let others = places
                        .get(&other)
                        .map_or(vec![None], |&at| candidates[at].1.iter().map(Some).collect());
                    own.retain(|choice| {
                        let own = Some(choice);
                        others.iter().any(|&other| {
                            if end == receiver { fits(own, other) } else { fits(other, own) }
                        })
                    });
                    candidates[place].1 = own;
                }
            }
        }
    }
}

fn are_alike(choices: &[Choice]) -> bool {
    choices.iter().map(Choice::effect).all_equal()
}
