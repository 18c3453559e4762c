//! The order and grouping of variables: how a state becomes a tuple of digits.
//!
//! Each *level* holds the variables of one machine as one *digit*. The engines number machines by
//! their levels. The certificate checker must not use this module, or a mistake here could confirm itself.
//!
//! Under a shift symmetry a tuple stands for a whole orbit. A level's first shifted variable is its
//! *pivot*. Its digit holds the *gap*, which is the previous level's pivot less its own, and the
//! *rest* of its variables, the shifted ones relative to its pivot. Level 0 has no gap. Without a
//! symmetry the modulus is 1, so that every pivot and gap is 0 and the rest is everything.

mod lift;
pub mod order;

use itertools::Itertools;
use selfstab_base::Limit;

use crate::{Protocol, Shift, State};

/// The searches recurse once for each level.
const MAX_LEVELS: usize = 512;
const MAX_WIDTH: u64 = 1 << 24;

/// The values of the variables of one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local {
    /// The position of the pivot in its domain.
    pub pivot: u32,
    /// The other variables, as one number.
    pub rest: u32,
}

/// The variables that one digit holds.
pub struct Level {
    /// The machine that owns these variables.
    pub machine: usize,
    /// Each variable, and whether it is shifted; the most significant first.
    pub variables: Vec<(usize, bool)>,
    /// The first shifted variable, if there is a shift.
    pub pivot: Option<usize>,
    /// How many values the rest has.
    rest_width: u32,
}

/// The correspondence between the states of a protocol, or their orbits, and tuples of digits.
pub struct Encoding<'a> {
    /// The protocol whose states are encoded.
    pub protocol: &'a Protocol,
    /// The symmetry whose orbits the tuples stand for.
    pub shift: Option<Shift>,
    /// How many states an orbit has.
    pub modulus: u32,
    /// The levels, in the order of their digits.
    pub levels: Vec<Level>,
    /// How many values each level's digit has.
    pub widths: Vec<usize>,
    /// The level of each machine.
    pub level_of: Vec<usize>,
}

impl<'a> Encoding<'a> {
    /// The default: the machines in an order that suits their graph.
    pub fn new(protocol: &'a Protocol, shift: Option<Shift>) -> Result<Self, Limit> {
        match protocol.machines().len() {
            ..=MAX_LEVELS => Self::in_order(protocol, shift, order::of(protocol)),
            _ => Self::by_number(protocol, shift),
        }
    }

    /// The machines in the order of their numbers.
    pub fn by_number(protocol: &'a Protocol, shift: Option<Shift>) -> Result<Self, Limit> {
        Self::in_order(protocol, shift, (0..protocol.machines().len()).collect())
    }

    /// A level for each machine, in this order. Under a shift, each must own a shifted variable.
    pub fn in_order(
        protocol: &'a Protocol,
        shift: Option<Shift>,
        order: Vec<usize>,
    ) -> Result<Self, Limit> {
        if order.len() > MAX_LEVELS {
            return Err(Limit::Size("the explicit and symbolic engines take at most 512 machines"));
        }
        let modulus = shift.as_ref().map_or(1, Shift::modulus);
        let is_shifted = |it| shift.as_ref().is_some_and(|shift| shift.includes(protocol, it));
        let (mut levels, mut widths, mut level_of) = (Vec::new(), Vec::new(), order.clone());
        for (level, machine) in order.into_iter().enumerate() {
            let owns = protocol.machines()[machine].owns.iter().copied();
            let size =
                owns.clone().map(|it| protocol.domain(it).size()).fold(1, u64::saturating_mul);
            if size > MAX_WIDTH {
                return Err(Limit::Size(
                    "the explicit and symbolic engines take at most 2²⁴ states for each machine",
                ));
            }
            let pivot = owns.clone().find(|&variable| is_shifted(variable));
            assert_eq!(pivot.is_some(), shift.is_some(), "a gap needs a pivot at every level");
            let variables = owns.map(|variable| (variable, is_shifted(variable))).collect();
            levels.push(Level { machine, variables, pivot, rest_width: (size / modulus) as u32 });
            widths.push(if level == 0 { size / modulus } else { size } as usize);
            level_of[machine] = level;
        }
        Ok(Self { protocol, shift, modulus: modulus as u32, levels, widths, level_of })
    }

    /// The levels whose variables the machine at `level` reads, and that level, rising.
    pub fn levels_read_by(&self, level: usize) -> Vec<usize> {
        let read = self.protocol.machines_read_by(self.levels[level].machine);
        read.into_iter().map(|it| self.level_of[it]).sorted().collect()
    }

    /// The same for those that it writes.
    pub fn levels_written_by(&self, level: usize) -> Vec<usize> {
        let written = self.protocol.machines_written_by(self.levels[level].machine);
        written.into_iter().map(|it| self.level_of[it]).sorted().collect()
    }

    /// `left - right`, modulo the modulus.
    #[inline]
    pub fn difference(&self, left: u32, right: u32) -> u32 {
        if left >= right { left - right } else { left + self.modulus - right }
    }

    /// A move from `old` to `new`, with the pivot relative to the old one.
    #[inline]
    pub fn effect(&self, old: Local, new: Local) -> Local {
        Local { pivot: self.difference(new.pivot, old.pivot), rest: new.rest }
    }

    /// What faults can make of the values `old` of `level`, as effects: anything that keeps its constants.
    pub fn corruptions(&self, level: usize, old: Local) -> Vec<Local> {
        let (protocol, mut state) = (self.protocol, self.state(&[], 0));
        self.unpack(level, old, &mut state);
        let variables = self.levels[level].variables.iter().map(|it| it.0);
        let variables = variables.filter(|&it| !protocol.declaration(it).constant).collect_vec();
        let values =
            variables.iter().map(|&it| protocol.domain(it).values()).multi_cartesian_product();
        let corrupt = |values: Vec<i64>| {
            variables.iter().zip(values).for_each(|(&variable, value)| state[variable] = value);
            self.effect(old, self.pack(level, &state))
        };
        values.map(corrupt).collect()
    }

    /// The values that `digit` gives `level`, after a level whose pivot is `previous`.
    /// Level 0 takes `previous` as its own pivot.
    #[inline]
    pub fn local(&self, level: usize, digit: u32, previous: u32) -> Local {
        let rest_width = self.levels[level].rest_width;
        Local { pivot: self.difference(previous, digit / rest_width), rest: digit % rest_width }
    }

    /// The inverse of [`Self::local`].
    #[inline]
    pub fn digit(&self, level: usize, local: Local, previous: u32) -> u32 {
        let gap = if level == 0 { 0 } else { self.difference(previous, local.pivot) };
        gap * self.levels[level].rest_width + local.rest
    }

    /// Gives the variables of `level` in `state` the values that `local` stands for.
    #[inline]
    pub fn unpack(&self, level: usize, local: Local, state: &mut [i64]) {
        let (level, mut rest) = (&self.levels[level], u64::from(local.rest));
        for &(variable, is_shifted) in level.variables.iter().rev() {
            let (domain, mut index) = (self.protocol.domain(variable), 0);
            if Some(variable) != level.pivot {
                (rest, index) = (rest / domain.size(), rest % domain.size());
            }
            if is_shifted {
                index = (index + u64::from(local.pivot)) % domain.size();
            }
            state[variable] = domain.value(index);
        }
    }

    /// The inverse of [`Self::unpack`], for values within their domains.
    #[inline]
    pub fn pack(&self, level: usize, state: &[i64]) -> Local {
        let (level, domain) = (&self.levels[level], |variable| self.protocol.domain(variable));
        let index =
            |it: usize| domain(it).index_of(state[it]).expect("a value in its domain") as u32;
        let pivot = level.pivot.map_or(0, index);
        let others = level.variables.iter().filter(|(variable, _)| Some(*variable) != level.pivot);
        let rest = others.fold(0, |rest, &(variable, is_shifted)| {
            let base = if is_shifted { pivot } else { 0 };
            rest * domain(variable).size() as u32 + self.difference(index(variable), base)
        });
        Local { pivot, rest }
    }

    /// `local` with the least value, or that of the pivot, in each variable of `level` but the pivot and
    /// those that are `kept`.
    #[inline]
    pub fn only(&self, level: usize, local: Local, kept: &[usize]) -> Local {
        let (level, mut rest, mut unit) = (&self.levels[level], 0, 1);
        for &(variable, _) in level.variables.iter().rev().filter(|it| Some(it.0) != level.pivot) {
            let size = self.protocol.domain(variable).size() as u32;
            if kept.contains(&variable) {
                rest += local.rest / unit % size * unit;
            }
            unit *= size;
        }
        Local { rest, ..local }
    }

    /// The tuple of the orbit of `state`.
    pub fn tuple(&self, state: &[i64]) -> Vec<u32> {
        let mut previous = 0;
        let digit = |level| {
            let local = self.pack(level, state);
            self.digit(level, local, std::mem::replace(&mut previous, local.pivot))
        };
        (0..self.levels.len()).map(digit).collect()
    }

    /// Each of `levels`, with its values in `state`.
    pub fn pack_all(&self, levels: &[usize], state: &[i64]) -> Vec<(usize, Local)> {
        levels.iter().map(|&level| (level, self.pack(level, state))).collect()
    }

    /// The state of the orbit `digits` in which level 0's pivot is `anchor`. Variables past the
    /// last of the digits have their least values.
    pub fn state(&self, digits: &[u32], anchor: u32) -> State {
        let mut state: State = self.protocol.domains().map(|domain| domain.min()).collect();
        let mut previous = anchor;
        for (level, &digit) in digits.iter().enumerate() {
            let local = self.local(level, digit, previous);
            self.unpack(level, local, &mut state);
            previous = local.pivot;
        }
        state
    }
}

/// The tuple that has this `number` in lexicographic order, where the digits have these `widths`.
#[inline]
pub fn digits(mut number: u64, widths: &[usize]) -> Vec<u32> {
    let mut digits = vec![0; widths.len()];
    for (digit, &width) in digits.iter_mut().zip(widths).rev() {
        (number, *digit) = (number / width as u64, (number % width as u64) as u32);
    }
    digits
}
