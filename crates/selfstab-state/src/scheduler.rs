//! What a demon is: the sets of privileged machines that it may move together.
//!
//! [`Scheduler::of`] is the one place that gives a [`Demon`] its meaning. Whatever builds or lists steps
//! reads the scheduler's fields, and takes them apart without `..`, so that a new field stops the build
//! there. A reduction or a lemma that holds for some demons names those, and serves no others.

use crate::{Demon, Protocol};

/// The conditions on the movers of a step, who are always privileged and at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scheduler {
    /// The most machines that move in one step, if there is a bound. It is at least 1.
    pub most: Option<usize>,
    /// Whether neighbours never move in the same step.
    pub apart: bool,
    /// Whether every privileged machine has to move. Then there is no other condition.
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
            Demon::Central => Self::SINGLE,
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
        } else if self.is_single() {
            privileged.chunks(1).try_for_each(visit)
        } else {
            self.extend(protocol, privileged, &mut Vec::new(), &mut visit)
        }
    }

    /// Visits the sets that add some of `earlier` to `movers`.
    fn extend<E>(
        self,
        protocol: &Protocol,
        earlier: &[usize],
        movers: &mut Vec<usize>,
        visit: &mut impl FnMut(&[usize]) -> Result<(), E>,
    ) -> Result<(), E> {
        for (place, &machine) in earlier.iter().enumerate() {
            if self.may_join(protocol, movers.iter().copied(), machine) {
                movers.insert(0, machine);
                visit(movers)?;
                self.extend(protocol, &earlier[..place], movers, visit)?;
                movers.remove(0);
            }
        }
        Ok(())
    }

    /// Shows `visit` each choice of the demon, until it fails. `options` has the ways in which each
    /// machine can move, and a choice is a set of movers with one of those for each.
    pub fn for_each_choice<T, E>(
        self,
        protocol: &Protocol,
        options: &[Vec<T>],
        mut visit: impl FnMut(&[(usize, &T)]) -> Result<(), E>,
    ) -> Result<(), E> {
        let privileged =
            Vec::from_iter((0..options.len()).filter(|&machine| !options[machine].is_empty()));
        let mut choice = Vec::new();
        self.for_each_set(protocol, &privileged, |movers| {
            let count =
                movers.iter().map(|&mover| options[mover].len()).fold(1, usize::saturating_mul);
            (0..count).try_for_each(|mut number| {
                choice.clear();
                // The number of a choice has a digit for each mover.
                for &mover in movers.iter().rev() {
                    choice.push((mover, &options[mover][number % options[mover].len()]));
                    number /= options[mover].len();
                }
                choice.reverse();
                visit(&choice)
            })
        })
    }

    /// A bound on the number of [choices](Self::for_each_choice), so that too many are never listed.
    pub fn most_choices<T>(self, options: &[Vec<T>]) -> u64 {
        options.iter().map(|own| own.len() as u64).fold(1, |choices, own| match self {
            Self::SINGLE => choices + own,
            Self { all_move: true, .. } => choices.saturating_mul(own.max(1)),
            _ => choices.saturating_mul(own + 1),
        })
    }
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
