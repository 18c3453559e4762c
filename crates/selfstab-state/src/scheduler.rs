//! What a demon is: the sets of privileged machines that it may move together.
//!
//! [`Scheduler::of`] is the one place that gives a [`Demon`] its meaning. Whatever builds or lists steps
//! reads the scheduler's fields, and takes them apart without `..`, so that a new field stops the build
//! there. A reduction or a lemma that holds for some demons names those, and serves no others.

use itertools::Itertools;

use crate::{Demon, Protocol};

/// The conditions on the movers of a step, who are always privileged and at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scheduler {
    /// The most machines that move in one step, if there is a bound. It is at least 1.
    pub most: Option<usize>,
    /// Whether neighbours never move in the same step.
    pub apart: bool,
    /// Whether every surely privileged machine has to move. Then there is no other condition.
    pub all_move: bool,
}

impl Scheduler {
    /// Any machines move.
    pub const ANY: Self = Self { most: None, apart: false, all_move: false };
    /// One machine moves.
    pub const SINGLE: Self = Self { most: Some(1), ..Self::ANY };

    /// The meaning of `demon`.
    pub const fn of(demon: Demon) -> Self {
        match demon {
            Demon::Central | Demon::Random => Self::SINGLE,
            Demon::Distributed => Self::ANY,
            Demon::Synchronous => Self { all_move: true, ..Self::ANY },
            Demon::LocallyCentral => Self { apart: true, ..Self::ANY },
        }
    }

    /// Whether each step is the move of one machine, and any privileged machine may make it.
    #[inline]
    pub fn is_single(self) -> bool {
        self == Self::SINGLE
    }

    /// Whether some privileged machine of `protocol` may ever be left out of a step.
    pub fn lets_rest(self, protocol: &Protocol) -> bool {
        !self.all_move || protocol.has_unsure_machines()
    }

    /// Whether two neighbours may move in one step.
    pub fn joins_neighbours(self) -> bool {
        self.has_room(1) && !self.apart
    }

    /// Whether a step of so many `movers` may have another.
    #[inline]
    pub fn has_room(self, movers: usize) -> bool {
        self.most.is_none_or(|most| movers < most)
    }

    /// Whether `machine` may move in one step with `movers`.
    #[inline]
    pub fn may_join(
        self,
        protocol: &Protocol,
        mut movers: impl ExactSizeIterator<Item = usize>,
        machine: usize,
    ) -> bool {
        let Self { most: _, apart, all_move: _ } = self;
        self.has_room(movers.len())
            && !(apart
                && movers.any(|mover| protocol.machines()[machine].neighbours.contains(&mover)))
    }

    /// Shows `visit` each set of movers among the `privileged`, until it fails. The machines rise in
    /// both, and the sets come in the order of their last machine, then of the one before it, and so on.
    pub fn for_each_set<E>(
        self,
        protocol: &Protocol,
        privileged: &[usize],
        mut visit: impl FnMut(&[usize]) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.all_move && !privileged.is_empty() {
            visit(privileged)
        } else {
            self.extend(
                protocol,
                privileged,
                &mut privileged.to_vec(),
                privileged.len(),
                &mut visit,
            )
        }
    }

    /// Visits the sets that add some of `earlier` to the movers, which fill `room` from `first` to its end.
    fn extend<E>(
        self,
        protocol: &Protocol,
        earlier: &[usize],
        room: &mut [usize],
        first: usize,
        visit: &mut impl FnMut(&[usize]) -> Result<(), E>,
    ) -> Result<(), E> {
        for (place, &machine) in earlier.iter().enumerate() {
            if self.may_join(protocol, room[first..].iter().copied(), machine) {
                room[first - 1] = machine;
                visit(&room[first - 1..])?;
                self.extend(protocol, &earlier[..place], room, first - 1, visit)?;
            }
        }
        Ok(())
    }

    /// Shows `visit` each choice of the demon, until it fails. `options` has the ways in which each
    /// machine can move, and a choice is a set of movers with one of those for each. The machines that are
    /// [`excused`](Protocol::excused) may rest.
    pub fn for_each_choice<T, E>(
        self,
        protocol: &Protocol,
        options: &[Vec<T>],
        excused: &[usize],
        mut visit: impl FnMut(&[(usize, &T)]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut privileged, mut choice) = (Vec::with_capacity(options.len()), Vec::new());
        for (machine, own) in options.iter().enumerate() {
            if self.is_single() {
                own.iter().try_for_each(|option| visit(&[(machine, option)]))?;
            } else if !own.is_empty() {
                privileged.push(machine);
            }
        }
        let mut visit_set = |movers: &[usize]| {
            choice.clear();
            for &mover in movers {
                choice.push((mover, &options[mover][0]));
            }
            vary(options, &mut choice, 0, &mut visit)
        };
        self.for_each_set(protocol, &privileged, &mut visit_set)?;
        for resting in (1..=excused.len()).flat_map(|count| excused.iter().combinations(count)) {
            let movers = privileged.iter().filter(|machine| !resting.contains(machine));
            self.for_each_set(protocol, &movers.copied().collect_vec(), &mut visit_set)?;
        }
        Ok(())
    }

    /// A bound on the number of [choices](Self::for_each_choice), so that too many are never listed.
    pub fn most_choices<T>(self, options: &[Vec<T>], excused: &[usize]) -> u64 {
        let counts = options.iter().map(|own| own.len() as u64).enumerate();
        counts.fold(1, |choices, (machine, own)| match self {
            Self::SINGLE => choices + own,
            Self { all_move: true, .. } if !excused.contains(&machine) => {
                choices.saturating_mul(own.max(1))
            }
            _ => choices.saturating_mul(own + 1),
        })
    }
}

/// Visits `choice` with each of the `options` for each of its movers from the place `first` on.
fn vary<'a, T, E>(
    options: &'a [Vec<T>],
    choice: &mut [(usize, &'a T)],
    mut first: usize,
    visit: &mut impl FnMut(&[(usize, &T)]) -> Result<(), E>,
) -> Result<(), E> {
    while first < choice.len() && options[choice[first].0].len() == 1 {
        first += 1;
    }
    let Some(&(mover, _)) = choice.get(first) else { return visit(choice) };
    for option in &options[mover] {
        choice[first].1 = option;
        vary(options, choice, first + 1, visit)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demon_has_a_step_wherever_a_machine_is_privileged() {
        for &demon in Demon::ALL {
            let Scheduler { most, apart, all_move } = Scheduler::of(demon);
            assert!(most != Some(0) && !(all_move && (apart || most.is_some())), "{demon}");
        }
    }
}
