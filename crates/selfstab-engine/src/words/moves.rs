//! The moves of each state, listed. The steps of several movers are put together from them.

use std::ops::ControlFlow;

use selfstab_base::{Budget, Limit, Reservation};
use selfstab_state::{Demon, Protocol, Scheduler};

use super::chunks::{BITS, Group, MoverMask, members};

/// The most steps that a demon of several movers may have, over all states. Diagrams do better with more.
const MAX_STEPS: u64 = 1 << 25;

pub(super) struct Moves {
    /// For each state, where its moves begin; the next entry is where they end.
    starts: Vec<u32>,
    /// Positions in `groups`, by rising machine.
    moves: Vec<u16>,
    /// Each group's machine, the machines that may not move with it, and what it adds to a state.
    groups: Vec<(MoverMask, MoverMask, isize)>,
    all_move: bool,
    _memory: Reservation,
}

impl Moves {
    pub fn new(
        protocol: &Protocol,
        demon: Demon,
        groups: &[Group],
        chunks: usize,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        fn states(group: &Group) -> impl Iterator<Item = usize> {
            group
                .from
                .iter()
                .flat_map(|(index, chunk)| members(chunk).map(move |it| index * BITS + it))
        }
        let words = groups.iter().flat_map(|it| &it.from).flat_map(|it| it.1);
        let total: usize = words.map(|it| it.count_ones() as usize).sum();
        let _memory = budget.reserve((2 * total + 4 * chunks * BITS) as u64)?;
        let mut starts = vec![0_u32; chunks * BITS + 1];
        groups.iter().flat_map(states).for_each(|state| starts[state] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut moves = vec![0; total];
        for (position, group) in groups.iter().enumerate().rev() {
            budget.poll()?;
            states(group).for_each(|state| {
                starts[state] -= 1;
                moves[starts[state] as usize] = position as u16;
            });
        }
        // Words serve no bound on the movers but 1.
        let Scheduler { most, apart, all_move } = Scheduler::of(demon);
        let excluded = |machine: usize| {
            let neighbours = protocol.machines()[machine].neighbours.iter().filter(|_| apart);
            most.map_or(neighbours.fold(1 << machine, |all, other| all | 1 << other), |_| {
                MoverMask::MAX
            })
        };
        let summary = |&Group { movers, by, .. }| (movers, excluded(movers.ilog2() as usize), by);
        let groups = groups.iter().map(summary).collect();
        let listed = Self { starts, moves, groups, all_move, _memory };
        if most.is_none() && listed.estimate_steps() > MAX_STEPS {
            return Err(Limit::Size("there are too many steps to list"));
        }
        Ok(listed)
    }

    /// About how many steps there are if any machines may move together, from a sample of the states.
    fn estimate_steps(&self) -> u64 {
        const STRIDE: usize = 61;
        let steps = |state| {
            let machines =
                self.of(state).chunk_by(|&one, &next| self.machine(one) == self.machine(next));
            machines.fold(STRIDE as u64, |steps, own| {
                steps.saturating_mul(own.len() as u64 + u64::from(!self.all_move))
            })
        };
        (0..self.starts.len() - 1).step_by(STRIDE).map(steps).fold(0, u64::saturating_add)
    }

    fn of(&self, state: usize) -> &[u16] {
        &self.moves[self.starts[state] as usize..self.starts[state + 1] as usize]
    }

    fn machine(&self, group: u16) -> MoverMask {
        self.groups[usize::from(group)].0
    }

    pub fn privileged(&self, state: usize) -> MoverMask {
        self.of(state).iter().fold(0, |all, &it| all | self.machine(it))
    }

    /// Shows `visit` the movers and the target of each step from `state`, until it breaks off.
    pub fn steps(
        &self,
        state: usize,
        visit: &mut impl FnMut(MoverMask, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let moves = self.of(state);
        if self.all_move {
            let groups = moves.iter().map(|&it| self.groups[usize::from(it)]);
            let (movers, by) =
                groups.fold((0, 0), |(movers, sum), (machine, _, by)| (movers | machine, sum + by));
            // As a rule no machine has a choice, and there is one step.
            if movers != 0 && MoverMask::count_ones(movers) as usize == moves.len() {
                return visit(movers, state.wrapping_add_signed(by));
            }
        }
        self.extend(moves, (0, 0), state, visit)
    }

    /// The steps that add some of `moves` to those of `movers`, which exclude `barred` and lead to `state`.
    fn extend(
        &self,
        moves: &[u16],
        (movers, barred): (MoverMask, MoverMask),
        state: usize,
        visit: &mut impl FnMut(MoverMask, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut first = 0;
        for (position, &group) in moves.iter().enumerate() {
            let (machine, excluded, by) = self.groups[usize::from(group)];
            if machine & barred != 0 {
                continue;
            } else if self.all_move && first & !machine != 0 {
                // This would leave the first machine out.
                break;
            }
            first = machine;
            let next = state.wrapping_add_signed(by);
            if !self.all_move || self.machine(moves[moves.len() - 1]) == machine {
                visit(movers | machine, next)?;
            }
            if excluded != MoverMask::MAX && position + 1 < moves.len() {
                self.extend(
                    &moves[position + 1..],
                    (movers | machine, barred | excluded),
                    next,
                    visit,
                )?;
            }
        }
        ControlFlow::Continue(())
    }
}
