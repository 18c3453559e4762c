//! The moves of one packed state, and the steps that a demon makes of them.

use std::convert::Infallible;
use std::ops::Range;

use itertools::Itertools;
use selfstab_state::Scheduler;

use super::{Action, System};

/// Which steps may be left out because a twin of the same values makes their images.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Twins {
    /// None.
    Apart,
    /// Those that it is quick to find in a canonical state, which are all.
    Sorted,
    /// All, in any state.
    Unsorted,
}

/// What has no value in a state.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Halt {
    /// Some rule, while the condition of `legal` has one.
    Rule,
    /// That condition.
    Legal,
}

/// One state, and what can happen in it.
pub(crate) struct Moves<'s> {
    system: &'s System<'s>,
    /// Whether it meets the condition of `legal`.
    pub is_legal: bool,
    /// Whether runs halt in it, since a rule or that condition has no value. It then has no moves.
    pub halt: Option<Halt>,
    /// Each privileged machine, with its moves among `flips`.
    pub privileged: Vec<(usize, Range<usize>)>,
    /// The machines and duties whose condition for being sure is false.
    pub(super) unsure: Vec<usize>,
    /// The bits of a vector that each move flips.
    flips: Vec<u64>,
    /// The [`sends`](Action::sends) of the moves: each a move, a queue and a message.
    sent: Vec<(usize, usize, i64)>,
    /// Room for the vector of a step with those added.
    delivered: Vec<u64>,
    /// Where duties are tracked: the action of each move, by its position among those of the system.
    pub(super) actions: Vec<u32>,
    /// The state's vector, and then that after each of `movers`.
    vectors: Vec<u64>,
    /// Those of the step that is being visited, rising.
    pub movers: Vec<usize>,
    /// The move that each of them makes, and room for further ones.
    made: Vec<usize>,
    /// For each privileged machine, a twin that has to move if it does.
    leaders: Vec<Option<usize>>,
}

impl<'s> Moves<'s> {
    /// Room for those of any state of `system`.
    pub(super) fn new(system: &'s System<'s>) -> Self {
        let (privileged, unsure, flips, sent, delivered) = Default::default();
        let (actions, movers, made, leaders) = Default::default();
        Self {
            system,
            is_legal: false,
            halt: None,
            privileged,
            unsure,
            flips,
            sent,
            delivered,
            actions,
            vectors: vec![0; system.symmetry.width],
            movers,
            made,
            leaders,
        }
    }

    /// Takes the state `key`, with its enabled `actions`. It fails if one assigns a value outside a domain.
    #[inline]
    pub(super) fn load<'x>(
        &mut self,
        key: &[u64],
        actions: impl Iterator<Item = &'x Action>,
        value: impl Fn(usize) -> i64,
    ) -> Option<()> {
        let System { protocol, symmetry, .. } = self.system;
        symmetry.spread(key, &mut self.vectors[..symmetry.width]);
        self.privileged.clear();
        self.sent.clear();
        for (count, action) in actions.enumerate() {
            self.sent.extend(
                action.sends.iter().map(|&(queue, message)| (count, queue, value(message))),
            );
            match self.privileged.last_mut() {
                Some((machine, own)) if *machine == action.machine => own.end += 1,
                _ => self.privileged.push((action.machine, count..count + 1)),
            }
            if self.flips.len() < (count + 1) * symmetry.width {
                self.flips.resize((count + 1) * symmetry.width, 0);
                self.vectors.resize((count + 2) * symmetry.width, 0);
            }
            let flips = &mut self.flips[count * symmetry.width..][..symmetry.width];
            if let [only] = flips {
                *only = 0
            } else {
                flips.fill(0)
            }
            for &(variable, written) in &action.writes {
                symmetry.toggle(flips, variable, symmetry.packing.fields[variable].get(key));
                symmetry.toggle(
                    flips,
                    variable,
                    protocol.domain(variable).index_of(value(written))?,
                );
            }
        }
        Some(())
    }

    /// Shows `visit` the movers of each step, rising, and the vector that it leads to, until it fails.
    #[inline]
    pub fn for_each_step<E>(
        &mut self,
        twins: Twins,
        mut visit: impl FnMut(&[usize], &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.visit_steps(twins, &mut |moves, vector| visit(&moves.movers, vector))
    }

    /// The machines that are surely privileged, rising.
    pub fn surely_privileged(&self) -> impl Iterator<Item = usize> {
        let machines = self.privileged.iter().map(|(machine, _)| *machine);
        machines.filter(|machine| !self.unsure.contains(machine))
    }

    /// Those, and then the tracked duties that are enabled.
    pub fn debts(&self) -> Vec<usize> {
        let mut debts = self.with_duties(self.surely_privileged(), 0..self.actions.len());
        debts.retain(|debt| !self.unsure.contains(debt));
        debts
    }

    /// Those movers of the step that is being visited whose actions are not auxiliary.
    pub fn own_movers(&self) -> impl Iterator<Item = usize> {
        let is_own = |made: usize| {
            self.actions.get(made).is_none_or(|&at| !self.system.actions[at as usize].is_auxiliary)
        };
        self.movers
            .iter()
            .zip(&self.made)
            .filter(move |(_, made)| is_own(**made))
            .map(|(mover, _)| *mover)
    }

    /// Shows `visit` the movers of each step and then the duties that it pays, rising.
    pub fn for_each_payment(&mut self, mut visit: impl FnMut(&[usize])) {
        let Ok(()) = self.visit_steps::<Infallible>(Twins::Sorted, &mut |moves, _| {
            match moves.actions.is_empty() {
                true => visit(&moves.movers),
                false => visit(&moves.with_duties(
                    moves.movers.iter().copied(),
                    moves.made[..moves.movers.len()].iter().copied(),
                )),
            }
            Ok(())
        });
    }

    /// Some `machines`, and then the duties that these `moves` pay.
    fn with_duties(
        &self,
        machines: impl Iterator<Item = usize>,
        moves: impl Iterator<Item = usize>,
    ) -> Vec<usize> {
        let duties =
            moves.flat_map(|made| &self.system.actions[self.actions[made] as usize].duties);
        machines.chain(duties.copied().sorted_unstable().dedup()).collect()
    }

    /// Shows `visit` each step while it is being made, with the vector that it leads to.
    #[inline]
    pub fn visit_steps<E>(
        &mut self,
        twins: Twins,
        visit: &mut impl FnMut(&Self, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let System { symmetry, earlier_twins, .. } = self.system;
        let values = |machine: usize| {
            symmetry.packing.machines[machine].map(|field| field.get(&self.vectors))
        };
        let window = match twins {
            Twins::Apart => 0,
            Twins::Sorted => 1,
            Twins::Unsorted => usize::MAX,
        };
        let leader = |&(machine, _): &(usize, _)| {
            earlier_twins[machine]
                .iter()
                .copied()
                .take(window)
                .find(|&twin| values(twin) == values(machine))
        };
        self.leaders.clear();
        self.leaders.extend(self.privileged.iter().map(leader));
        self.movers.clear();
        self.made.resize(self.privileged.len(), 0);
        self.extend(0, visit)
    }

    /// Makes `delivered` the vector after the movers, with the messages that they send.
    fn deliver(&mut self) {
        let (System { protocol, symmetry, .. }, made) =
            (self.system, &self.made[..self.movers.len()]);
        self.vectors[made.len() * symmetry.width..][..symmetry.width]
            .clone_into(&mut self.delivered);
        for &(_, queue, message) in self.sent.iter().filter(|(own, ..)| made.contains(own)) {
            let before = symmetry.packing.fields[queue].get(&self.delivered);
            let after = protocol.add_message(queue, before as i64, message) as u64;
            symmetry.toggle(&mut self.delivered, queue, before);
            symmetry.toggle(&mut self.delivered, queue, after);
        }
    }

    /// Visits the steps that add to the movers some of the privileged machines from the place `first` on.
    fn extend<E>(
        &mut self,
        first: usize,
        visit: &mut impl FnMut(&Self, &[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let System { protocol, scheduler, symmetry, .. } = self.system;
        let (Scheduler { most: _, apart: _, all_move }, width) = (*scheduler, symmetry.width);
        let (depth, count) = (self.movers.len(), self.privileged.len());
        // The first machine from some place on that has to move.
        let next_due = |this: &Self, from: usize| {
            let mut places = from..if all_move { count } else { 0 };
            places.find(|&place| !this.unsure.contains(&this.privileged[place].0))
        };
        for place in first..next_due(self, first).map_or(count, |due| due + 1) {
            let (machine, own) = self.privileged[place].clone();
            if self.leaders[place].is_some_and(|leader| !self.movers.contains(&leader))
                || !scheduler.may_join(protocol, self.movers.iter().copied(), machine)
            {
                continue;
            }
            self.movers.push(machine);
            for choice in own {
                let (before, after) = self.vectors[depth * width..].split_at_mut(width);
                let (after, flips) = (&mut after[..width], &self.flips[choice * width..][..width]);
                after
                    .iter_mut()
                    .zip(&*before)
                    .zip(flips)
                    .for_each(|((after, before), flip)| *after = before ^ flip);
                self.made[depth] = choice;
                if next_due(self, place + 1).is_none() {
                    if self.sent.is_empty() {
                        visit(self, &self.vectors[(depth + 1) * width..][..width])?;
                    } else {
                        self.deliver();
                        visit(self, &self.delivered)?;
                    }
                }
                if place + 1 < count && scheduler.has_room(depth + 1) {
                    self.extend(place + 1, visit)?;
                }
            }
            self.movers.pop();
        }
        Ok(())
    }
}
