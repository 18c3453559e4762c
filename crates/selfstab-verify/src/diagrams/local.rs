//! Arguments that look at one machine at a time, with those that it reads.
//!
//! A *cut* shows that some moves cannot be made again and again. *Settling* bounds the rounds by the values that each
//! machine can still have. A step is *divisible* if one mover can wait for the others. All three need that a
//! machine's variables change only when it moves.

use itertools::Itertools;
use selfstab_base::Limit;
use selfstab_state::Scheduler;

use super::model::{Model, Steps};
use super::sets::{Renaming, Set};
use crate::VerifyError;
use crate::error::ensure;

/// The moves of each machine. Invariant: from some point on, a run makes no others.
pub struct Moves<'a> {
    model: &'a Model<'a>,
    machines: Vec<Own>,
}

/// One machine.
struct Own {
    /// Over a state, and the machine's next values.
    moves: Set,
    /// The same in any state: over the machine's values, and its next ones.
    changes: Set,
    /// The other machines whose variables it reads.
    watched: Vec<usize>,
    /// The cubes of its current bits, and of its next ones.
    cubes: [Set; 2],
    to_next: Renaming,
}

impl<'a> Moves<'a> {
    /// All moves; unless there is a shift, or some machine writes a variable of another or depends on one that it does not read.
    pub fn new(model: &'a Model<'a>) -> Result<Option<Self>, Limit> {
        let (bits, protocol) = (&model.bits, model.bits.protocol);
        let owner = |&variable: &usize| protocol.variables()[variable].owner;
        let mut machines = protocol.machines().iter().enumerate();
        if model.shift.is_some()
            || machines.any(|(index, machine)| machine.writes.iter().any(|own| owner(own) != index))
        {
            return Ok(None);
        }
        let mut all = Self { model, machines: Vec::new() };
        for (index, machine) in protocol.machines().iter().enumerate() {
            let own = machine.owns.iter().flat_map(|&own| bits.position[own].clone());
            let own = own.sorted().collect_vec();
            let watched = machine.reads.iter().map(owner).filter(|&other| other != index);
            all.machines.push(Own {
                moves: model.constant(false),
                changes: model.constant(false),
                watched: watched.unique().collect(),
                cubes: [bits.cube(&own, 0)?, bits.cube(&own, 1)?],
                to_next: bits.all.renaming(own.iter().map(|&bit| (bit, bit + 1)))?,
            });
        }
        for (index, deed) in model.deeds.iter().enumerate() {
            model.tidy("the moves of each machine")?;
            let moves = deed.and_exists(&model.moves(index)?, &model.cubes[2])?;
            if all.seen_by(index, &moves)? != moves {
                return Ok(None);
            }
            all.keep(index, moves.and(&all.seen_by(index, &model.states)?)?)?;
        }
        Ok(Some(all))
    }

    /// The other machines whose variables `machine` reads.
    pub fn watched(&self, machine: usize) -> &[usize] {
        &self.machines[machine].watched
    }

    /// Where a move of `machine` from `set` ends; or else where one into `set` begins.
    pub fn by_move(&self, machine: usize, set: &Set, is_forward: bool) -> Result<Set, Limit> {
        self.follow(machine, &self.machines[machine].moves, set, is_forward)
    }

    /// The same for a *change*: what a move can do to the values of `machine`, whatever the others have.
    pub fn by_change(&self, machine: usize, set: &Set, is_forward: bool) -> Result<Set, Limit> {
        self.follow(machine, &self.machines[machine].changes, set, is_forward)
    }

    /// The moves of `machine` that lead from outside `set` into it.
    pub fn entering(&self, machine: usize, set: &Set) -> Result<Set, Limit> {
        let Own { moves, to_next, .. } = &self.machines[machine];
        moves.minus(set)?.and(&set.renamed(to_next)?)
    }

    /// Confirms that no step leaves `set`, and drops the moves of `machine` that enter it. A run makes one of those at most once.
    ///
    /// A step is the machine's move, if it has one, followed by a change for each other mover. None of those leaves the set.
    pub fn cut(&mut self, machine: usize, set: &Set) -> Result<(), VerifyError> {
        ensure(self.seen_by(machine, set)? == *set, || {
            format!("a set is about more than machine {machine} and those that it reads")
        })?;
        let changed = self.watched(machine).iter().map(|&other| self.by_change(other, set, true));
        for after in changed.chain([self.by_move(machine, set, true)]) {
            self.model.refuse_any(&after?.minus(set)?, "a step may leave a set")?;
        }
        let kept = self.machines[machine].moves.minus(&self.entering(machine, set)?)?;
        Ok(self.keep(machine, kept)?)
    }

    /// The demon's steps that are made of these moves.
    pub(super) fn steps(&self) -> Result<Steps, Limit> {
        let (model, mut allowed) = (self.model, self.model.constant(true));
        for (machine, own) in self.machines.iter().enumerate() {
            model.tidy("building the steps")?;
            allowed = allowed.minus(&model.moves(machine)?.minus(&own.moves)?)?;
        }
        model.only(&model.steps, &allowed)
    }

    /// `steps`, without those in which one of several movers can as well move after the others. Such a step of the demon is
    /// a sequence of indivisible ones, with the same moves and the same end.
    pub(super) fn indivisible(model: &'a Model<'a>, steps: &Steps) -> Result<Steps, Limit> {
        let scheduler @ Scheduler { most: _, apart: _, all_move } = Scheduler::of(model.demon);
        let can_divide = !all_move && !scheduler.is_single();
        let Some(all) = can_divide.then(|| Self::new(model)).transpose()?.flatten() else {
            return Ok(steps.clone());
        };
        let mut kept = steps.choices.clone();
        for (machine, own) in all.machines.iter().enumerate() {
            model.tidy("dividing steps")?;
            let mut others = own.watched.iter().map(|&other| &all.machines[other].to_next);
            let can_follow =
                others.try_fold(own.moves.clone(), |moves, next| moves.renamed(next))?;
            kept = kept.minus(&can_follow.and(&model.moves(machine)?)?)?;
        }
        let alone = model.bits.select(&model.by_movers()?, |movers| movers == 1)?;
        model.only(steps, &kept.or(&alone)?)
    }

    /// A number of rounds, up to `most`, after which no run is in `illegal`; if the values of the machines show one.
    /// Invariant: once a run has had so many `rounds`, each machine keeps to its `values`.
    pub fn settling(model: &'a Model<'a>, illegal: &Set, most: u64) -> Result<Option<u64>, Limit> {
        let Some(all) = Self::new(model)? else { return Ok(None) };
        let machines = 0..all.machines.len();
        let values = machines.clone().map(|machine| all.onto(&[machine], &model.states));
        let mut values: Vec<Set> = values.try_collect()?;
        for rounds in 0..=most {
            model.tidy("settling values")?;
            let made_of = |machines: &[usize]| {
                let mut each = machines.iter().map(|&machine| &values[machine]);
                each.try_fold(model.constant(true), |all, own| all.and(own))
            };
            if made_of(&machines.clone().collect_vec())?.and(illegal)?.is_empty() {
                return Ok(Some(rounds));
            }
            // Within a round, each machine moves or lacks a privilege.
            let served = |machine: usize| {
                let view = made_of(all.watched(machine))?.and(&values[machine])?;
                let resting = view.minus(&model.privileged[machine])?;
                let served = all.by_move(machine, &view, true)?.or(&resting)?;
                all.onto(&[machine], &served)?.and(&values[machine])
            };
            let next: Vec<Set> = machines.clone().map(served).try_collect()?;
            if std::mem::replace(&mut values, next) == values {
                break;
            }
        }
        Ok(None)
    }

    /// Where `machine` has the values that it has in some state of `set`, unless that is empty.
    pub fn some_values(&self, machine: usize, set: &Set) -> Result<Option<Set>, Limit> {
        let bits = &self.model.bits;
        let values = bits.pick(set).map(|state| bits.protocol.own_values(machine, &state));
        values.map(|values| self.model.has_values(machine, &values, None)).transpose()
    }

    fn keep(&mut self, machine: usize, moves: Set) -> Result<(), Limit> {
        self.machines[machine].changes = self.onto(&[machine], &moves)?;
        self.machines[machine].moves = moves;
        Ok(())
    }

    fn follow(&self, machine: usize, by: &Set, set: &Set, is_forward: bool) -> Result<Set, Limit> {
        let Own { cubes, to_next, .. } = &self.machines[machine];
        match is_forward {
            true => by.and_exists(set, &cubes[0])?.renamed(&self.model.to_current),
            false => by.and_exists(&set.renamed(to_next)?, &cubes[1]),
        }
    }

    /// What `set` says of `machine` and those that it watches.
    fn seen_by(&self, machine: usize, set: &Set) -> Result<Set, Limit> {
        self.onto(&[self.watched(machine), &[machine]].concat(), set)
    }

    /// `set`, with any current values for all but these `machines`.
    fn onto(&self, machines: &[usize], set: &Set) -> Result<Set, Limit> {
        let mut cubes = machines.iter().map(|&machine| &self.machines[machine].cubes[0]);
        set.exists(&cubes.try_fold(self.model.cubes[0].clone(), |rest, own| rest.exists(own))?)
    }
}
