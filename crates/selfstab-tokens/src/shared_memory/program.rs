//! Section 3's program, one statement a step.
//!
//! A member rests for as long as it likes, runs the entry protocol, is in the room from the end of
//! `until E` to `exit`, and rests again. Its local variable E is part of its place in the program.

use selfstab_base::Limit;
use selfstab_engine::graph::{Steps, System};

use super::Unlock;
use crate::{Legislature, Set};

/// The most members whose interleavings are searched.
pub(super) const MAX_MEMBERS: usize = 9;

/// The statement that a member executes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Resting,
    LockToEnter,
    TestGroup,
    JoinGroup,
    TestOthers,
    CountGroup,
    OpenGroup,
    Decide { granted: bool },
    UnlockToEnter { granted: bool },
    Until { granted: bool },
    LockToLeave,
    LeaveGroup,
    TestEmpty,
    UncountGroup,
    Exit,
    UnlockInside,
    UnlockOutside,
}

impl Place {
    fn is_in_room(self) -> bool {
        use Place::*;
        matches!(self, LockToLeave | LeaveGroup | TestEmpty | UncountGroup | Exit | UnlockInside)
    }

    pub(super) fn is_trying(self) -> bool {
        !self.is_in_room() && !matches!(self, Self::Resting | Self::UnlockOutside)
    }

    /// The statement as the paper writes it.
    pub(super) fn statement(self) -> &'static str {
        match self {
            Self::Resting => "repeat",
            Self::LockToEnter | Self::LockToLeave => "Lock(N, A)",
            Self::TestGroup => "if A[j] > 0",
            Self::JoinGroup => "A[j] := A[j] + 1",
            Self::TestOthers => "if N < k - 1",
            Self::CountGroup => "N := N + 1",
            Self::OpenGroup => "A[j] := 1",
            Self::Decide { granted: true } => "E := TRUE",
            Self::Decide { granted: false } => "E := FALSE",
            Self::UnlockToEnter { .. } | Self::UnlockInside | Self::UnlockOutside => "Unlock(N, A)",
            Self::Until { .. } => "until E",
            Self::LeaveGroup => "A[j] := A[j] - 1",
            Self::TestEmpty => "if A[j] = 0",
            Self::UncountGroup => "N := N - 1",
            Self::Exit => "exit",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) places: [Place; MAX_MEMBERS],
    /// The paper's A.
    pub(super) present: [u8; MAX_MEMBERS],
    /// The paper's N.
    pub(super) represented: u8,
    locked: bool,
}

impl State {
    pub(super) const START: Self = Self {
        places: [Place::Resting; MAX_MEMBERS],
        present: [0; MAX_MEMBERS],
        represented: 0,
        locked: false,
    };

    pub(super) fn room(&self) -> Set {
        (0..MAX_MEMBERS).filter(|&member| self.places[member].is_in_room()).collect()
    }
}

pub(super) struct Program {
    pub(super) group_of: Vec<usize>,
    pub(super) groups: usize,
    /// The most groups that the program lets in: k − 1.
    pub(super) most_groups: usize,
    unlock: Unlock,
}

impl Program {
    pub(super) fn new(legislature: &Legislature, unlock: Unlock) -> Self {
        let sizes = legislature.sizes().iter().enumerate();
        let group_of = sizes.flat_map(|(group, &size)| std::iter::repeat_n(group, size)).collect();
        let groups = legislature.sizes().len();
        Self { group_of, groups, most_groups: groups - 1, unlock }
    }

    /// The state after `member` executes its next statement; `None` if it waits for the lock.
    pub(super) fn execute(&self, state: &State, member: usize) -> Option<State> {
        use Place::*;
        let (mut next, place, j) = (*state, state.places[member], self.group_of[member]);
        match place {
            LockToEnter | LockToLeave if state.locked => return None,
            LockToEnter | LockToLeave => next.locked = true,
            UnlockToEnter { .. } | UnlockInside | UnlockOutside => next.locked = false,
            JoinGroup => next.present[j] += 1,
            OpenGroup => next.present[j] = 1,
            LeaveGroup => next.present[j] -= 1,
            CountGroup => next.represented += 1,
            UncountGroup => next.represented -= 1,
            _ => {}
        }
        let (after_counting, after_exit) = match self.unlock {
            Unlock::AfterLeaving => (Exit, UnlockOutside),
            Unlock::BeforeLeaving => (UnlockInside, Resting),
        };
        next.places[member] = match place {
            Resting | Until { granted: false } => LockToEnter,
            LockToEnter => TestGroup,
            TestGroup if state.present[j] > 0 => JoinGroup,
            TestGroup => TestOthers,
            TestOthers if usize::from(state.represented) < self.most_groups => CountGroup,
            TestOthers => Decide { granted: false },
            CountGroup => OpenGroup,
            JoinGroup | OpenGroup => Decide { granted: true },
            Decide { granted } => UnlockToEnter { granted },
            UnlockToEnter { granted } => Until { granted },
            Until { granted: true } => LockToLeave,
            LockToLeave => LeaveGroup,
            LeaveGroup => TestEmpty,
            TestEmpty if state.present[j] == 0 => UncountGroup,
            TestEmpty | UncountGroup => after_counting,
            UnlockInside => Exit,
            Exit => after_exit,
            UnlockOutside => Resting,
        };
        Some(next)
    }
}

impl System for Program {
    type State = State;
    type Error = Limit;

    fn starts(&self) -> impl Iterator<Item = State> {
        std::iter::once(State::START)
    }

    fn successors(&self, state: &State, steps: &mut Steps<State>) -> Result<(), Limit> {
        for member in 0..self.group_of.len() {
            // Resting on is a step, so that fairness does not force a member to try.
            if state.places[member] == Place::Resting {
                steps.push(&[member], *state);
            }
            if let Some(next) = self.execute(state, member) {
                steps.push(&[member], next);
            }
        }
        Ok(())
    }
}
