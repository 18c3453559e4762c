//! Sets as arrays of bits. The preimage under single moves is a shift of whole words.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use multiversion::multiversion;
use num_bigint::BigUint;
use selfstab_base::{Budget, Limit, Reservation, Work};
use selfstab_state::encoding::digits;

use super::chunks::{
    BITS, CHUNK, Chunk, Group, MoverMask, count, first_bit, has, is_empty, meet, members,
};
use super::moves::Moves;
use crate::space::{Combine, Sets, Visitor};

const EMPTY: Chunk = [0; CHUNK];
/// Empty chunks at either end, so that a shifted chunk can be read without a test.
const MARGIN: usize = 2;

pub(super) type Trimmed = Rc<RefCell<Vec<Rc<Bits>>>>;

/// The most chunks that are kept of a trimming.
const MAX_KEPT: usize = 1 << 20;

pub(crate) struct Steps {
    pub(super) groups: Rc<[Group]>,
    /// For a demon of several movers.
    pub(super) joint: Option<Rc<Moves>>,
    /// The machines that take part in no step, and in every step.
    pub(super) resting: MoverMask,
    pub(super) moving: MoverMask,
    /// How many machines move in each step, if that is fixed.
    pub(super) count: Option<u32>,
    /// The sets that the first trimming by these steps went through, if they are few and small. Those
    /// from the illegal states on are the very layers of the worst time.
    pub(super) trimmed: Trimmed,
}

impl Steps {
    /// All the steps of `groups`.
    pub(super) fn of(groups: Rc<[Group]>) -> Self {
        Self {
            groups,
            joint: None,
            resting: 0,
            moving: 0,
            count: None,
            trimmed: Trimmed::default(),
        }
    }

    fn allows(&self, movers: MoverMask) -> bool {
        movers & (self.resting | self.moving) == self.moving
            && self.count.is_none_or(|count| count == movers.count_ones())
    }

    fn shifts(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| self.allows(group.movers))
    }

    /// Shows `visit` the steps from `state` into `target`, until it breaks off.
    fn visit(
        &self,
        state: usize,
        target: &[Chunk],
        mut visit: impl FnMut(MoverMask, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut arrive = |movers, next| {
            if self.allows(movers) && has(target, next) {
                visit(movers, next)
            } else {
                ControlFlow::Continue(())
            }
        };
        if let Some(moves) = &self.joint {
            return moves.steps(state, &mut arrive);
        }
        self.shifts()
            .filter(|group| group.has(state))
            .try_for_each(|group| arrive(group.movers, state.wrapping_add_signed(group.by)))
    }
}

/// A set, between two margins.
pub(crate) struct Bits {
    padded: Vec<Chunk>,
    _memory: Reservation,
}

impl Bits {
    pub(super) fn chunks(&self) -> &[Chunk] {
        &self.padded[MARGIN..self.padded.len() - MARGIN]
    }
}

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.padded == other.padded
    }
}

pub(crate) struct Words {
    widths: Vec<usize>,
    /// How many a set has.
    pub(super) chunks: usize,
    budget: Budget,
}

impl Words {
    pub(super) fn new(widths: &[usize], budget: &Budget) -> Self {
        Self {
            widths: widths.to_vec(),
            chunks: widths.iter().product::<usize>().div_ceil(BITS),
            budget: budget.clone(),
        }
    }

    pub(super) fn number(&self, digits: &[u32]) -> usize {
        digits
            .iter()
            .zip(&self.widths)
            .fold(0, |state, (&digit, width)| state * width + digit as usize)
    }

    /// The inverse of [`Self::number`].
    pub(super) fn digits(&self, state: usize) -> Vec<u32> {
        digits(state as u64, &self.widths)
    }

    /// The set that has these chunks, each after its index.
    pub(super) fn scattered(&self, chunks: &[(usize, Chunk)]) -> Result<Bits, Limit> {
        let mut set = self.set(std::iter::empty())?;
        chunks.iter().for_each(|&(index, chunk)| set.padded[MARGIN + index] = chunk);
        Ok(set)
    }

    /// The set that begins with `chunks`.
    pub(super) fn set(&self, chunks: impl Iterator<Item = Chunk>) -> Result<Bits, Limit> {
        let length = self.chunks + 2 * MARGIN;
        let _memory = self.budget.reserve((length * size_of::<Chunk>()) as u64)?;
        let mut padded = Vec::with_capacity(length);
        padded.extend([EMPTY; MARGIN].into_iter().chain(chunks));
        padded.resize(length, EMPTY);
        Ok(Bits { padded, _memory })
    }
}

/// The states of the chunk at `index` whose number, plus `by`, is in `target`. That has to be a state for one of them.
#[inline(always)]
pub(super) fn shifted(target: &Bits, index: usize, by: isize) -> Chunk {
    let (first, bits) = (((MARGIN + index) * CHUNK).wrapping_add_signed(by >> 6), by & 63);
    let after = &target.padded.as_flattened()[first..][..=CHUNK];
    std::array::from_fn(|word| after[word] >> bits | after[word + 1] << 1 << (63 - bits))
}

/// Adds to `found` the states with one of `steps` into `target`, in the chunks that are `wanted`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn shift_into(found: &mut [Chunk], steps: &Steps, wanted: &[bool], target: &Bits) {
    for Group { from, by, .. } in steps.shifts() {
        for (index, guard) in from.iter().filter(|(index, _)| wanted[*index]) {
            let arriving = meet(guard, &shifted(target, *index, *by), |a, b| a & b);
            found[*index] = meet(&found[*index], &arriving, |a, b| a | b);
        }
    }
}

impl Sets for Words {
    type Set = Rc<Bits>;
    type Relation = Steps;

    fn combine(
        &mut self,
        how: Combine,
        left: &Rc<Bits>,
        right: &Rc<Bits>,
    ) -> Result<Rc<Bits>, Limit> {
        let pairs = left.chunks().iter().zip(right.chunks());
        let combined = pairs.map(|(left, right)| meet(left, right, |a, b| how.words(a, b)));
        self.set(combined).map(Rc::new)
    }

    fn preimage(
        &mut self,
        steps: &Steps,
        within: &Rc<Bits>,
        target: &Rc<Bits>,
    ) -> Result<Rc<Bits>, Limit> {
        let per_byte = if steps.joint.is_some() {
            Work::STATE
        } else {
            Work::BYTE
                * steps.groups.iter().take_while(|group| group.movers.is_power_of_two()).count()
                    as u64
                / 16
        };
        self.budget.spend(size_of_val(within.chunks()) as u64 * per_byte)?;
        if let Some([_, next]) =
            steps.trimmed.borrow().windows(2).find(|it| it[0] == *within && within == target)
        {
            return Ok(next.clone());
        }
        let (mut result, within) = (self.set(std::iter::empty())?, within.chunks());
        let found = &mut result.padded[MARGIN..];
        if steps.joint.is_some() {
            let has_step = |&state: &usize| {
                steps.visit(state, target.chunks(), |_, _| ControlFlow::Break(())).is_break()
            };
            members(within.as_flattened())
                .filter(has_step)
                .for_each(|it| found.as_flattened_mut()[it / 64] |= 1 << (it % 64));
        } else {
            let wanted = Vec::from_iter(within.iter().map(|it| !is_empty(it)));
            shift_into(found, steps, &wanted, target);
            found
                .iter_mut()
                .zip(within)
                .for_each(|(found, within)| *found = meet(found, within, |a, b| a & b));
        }
        Ok(result.into())
    }

    fn trim(&mut self, steps: &Steps, mut set: Rc<Bits>) -> Result<Rc<Bits>, Limit> {
        let is_first = steps.trimmed.borrow().is_empty();
        loop {
            if is_first && (steps.trimmed.borrow().len() + 1) * self.chunks.max(1 << 13) <= MAX_KEPT
            {
                steps.trimmed.borrow_mut().push(set.clone());
            }
            let trimmed = self.preimage(steps, &set, &set)?;
            if trimmed == set {
                return Ok(set);
            }
            set = trimmed;
        }
    }

    fn first(&self, set: &Rc<Bits>) -> Option<Vec<u32>> {
        first_bit(set.chunks()).map(|it| self.digits(it))
    }

    fn count(&self, set: &Rc<Bits>) -> BigUint {
        count(set.chunks())
    }

    fn contains(&self, set: &Rc<Bits>, digits: &[u32]) -> bool {
        has(set.chunks(), self.number(digits))
    }

    fn for_each_step(&self, steps: &Steps, from: &[u32], target: &Rc<Bits>, visit: Visitor<'_>) {
        let _ = steps.visit(self.number(from), target.chunks(), |movers, next| {
            visit(&Vec::from_iter(members(&[movers.into()])), &self.digits(next))
        });
    }
}
