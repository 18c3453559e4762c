//! The order and grouping of variables: how a state becomes a tuple of digits.
//!
//! Each *level* holds some variables of one machine, or a part of one, as one *digit*. A machine's levels are
//! consecutive, and the engines know it by the last, its *home*. The certificate checker must not use
//! this module, or a mistake here could confirm itself.
//!
//! Under a shift symmetry a tuple stands for a whole orbit. The digit of a shifted variable is its *gap*:
//! the shifted variable before it, less its own value. The first has no gap, and its value is the *anchor*
//! that picks one state of the orbit. Without a symmetry the modulus is 1.

mod levels;
mod lift;
pub mod order;

use std::ops::Range;

use selfstab_base::Limit;

pub use self::levels::{Grain, Level, Place};
use crate::{Domain, Protocol, Shift, State};

/// The searches recurse once for each level.
const MAX_MACHINES: usize = 512;
const MAX_LEVELS: usize = 2048;
const MAX_WIDTH: u64 = 1 << 24;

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
    /// The home of each machine.
    pub level_of: Vec<usize>,
    /// The levels that hold each variable.
    spans: Vec<Range<usize>>,
    /// The first shifted variable.
    anchor: Option<usize>,
}

impl<'a> Encoding<'a> {
    /// The default: the machines in an order that suits their graph.
    pub fn new(protocol: &'a Protocol, shift: Option<Shift>, grain: Grain) -> Result<Self, Limit> {
        if protocol.machines().len() > MAX_MACHINES {
            return Err(Limit::Size("the explicit and symbolic engines take at most 512 machines"));
        }
        Self::in_order(protocol, shift, grain, &order::of(protocol))
    }

    /// The machines in this order.
    pub fn in_order(
        protocol: &'a Protocol,
        shift: Option<Shift>,
        grain: Grain,
        order: &[usize],
    ) -> Result<Self, Limit> {
        let is_shifted =
            |variable| shift.as_ref().is_some_and(|shift| shift.includes(protocol, variable));
        let mut ranks = vec![0; order.len()];
        (0..).zip(order).for_each(|(rank, &machine)| ranks[machine] = rank);
        // On a ring, the last machine comes just before the first.
        let round = (order.len() > 2 && protocol.is_line()).then_some(order.len() as i64 - 1);
        let levels = order.iter().flat_map(|&machine| {
            levels::of(protocol, machine, grain, is_shifted, |other| {
                let ahead: i64 = ranks[other] - ranks[machine];
                if Some(ahead.abs()) == round { -ahead.signum() } else { ahead.signum() }
            })
        });
        Self::of_levels(protocol, shift.clone(), levels.collect())
    }

    /// One level for each machine, however large, in this order.
    pub fn by_machine(
        protocol: &'a Protocol,
        order: impl IntoIterator<Item = usize>,
    ) -> Result<Self, Limit> {
        let level = |machine: usize| {
            let owns = protocol.machines()[machine].owns.iter();
            let places = owns.map(|&variable| Place::whole(protocol, variable)).collect();
            Level { machine, places, is_gap: false }
        };
        Self::of_levels(protocol, None, order.into_iter().map(level).collect())
    }

    fn of_levels(
        protocol: &'a Protocol,
        shift: Option<Shift>,
        levels: Vec<Level>,
    ) -> Result<Self, Limit> {
        let sizes = levels.iter().map(Level::size).chain(protocol.domains().map(Domain::size));
        if levels.len() > MAX_LEVELS || sizes.max() > Some(MAX_WIDTH) {
            return Err(Limit::Size(
                "a state has over 2,048 digits, or a variable or digit over 2²⁴ values",
            ));
        }
        let (mut widths, mut anchor) = (Vec::new(), None);
        let mut level_of = vec![0; protocol.machines().len()];
        let mut spans = vec![0..0; protocol.variables().len()];
        for (index, level) in levels.iter().enumerate() {
            let is_anchor = level.is_gap && anchor.is_none();
            anchor = if is_anchor { Some(level.places[0].variable) } else { anchor };
            widths.push(if is_anchor { 1 } else { level.size() as usize });
            level_of[level.machine] = index;
            for place in &level.places {
                let span = &mut spans[place.variable];
                *span = if span.end == 0 { index } else { span.start }..index + 1;
            }
        }
        let modulus = shift.as_ref().map_or(1, Shift::modulus) as u32;
        Ok(Self { protocol, shift, modulus, levels, widths, level_of, spans, anchor })
    }

    /// The levels that hold `variable`. There may be none, if it has one value.
    pub fn span(&self, variable: usize) -> Range<usize> {
        self.spans[variable].clone()
    }

    /// The levels of `machine`.
    pub fn levels_of(&self, machine: usize) -> Range<usize> {
        let end = self.level_of[machine] + 1;
        let before = self.levels[..end].iter().rposition(|level| level.machine != machine);
        before.map_or(0, |level| level + 1)..end
    }

    /// Whether `level` is the last of its machine.
    #[inline]
    pub fn is_home(&self, level: usize) -> bool {
        self.level_of[self.levels[level].machine] == level
    }

    /// Whether `level` holds a queue, or a part of one.
    pub fn is_queue(&self, level: usize) -> bool {
        self.levels[level].places.iter().any(|place| self.protocol.sender(place.variable).is_some())
    }

    /// The home of each machine, rising.
    pub fn homes(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.levels.len()).filter(|&level| self.is_home(level))
    }

    /// `left - right`, modulo the modulus.
    #[inline]
    pub fn difference(&self, left: u32, right: u32) -> u32 {
        if left >= right { left - right } else { left + self.modulus - right }
    }

    /// The position of the first shifted variable in `state`, or 0 without a shift.
    pub fn anchor(&self, state: &[i64]) -> u32 {
        self.anchor.map_or(0, |variable| self.position(variable, state))
    }

    /// The digit of a `level` that is no gap, for values within their domains.
    #[inline]
    pub fn pack(&self, level: usize, state: &[i64]) -> u32 {
        self.levels[level].places.iter().fold(0, |digit, place| {
            digit * place.size + place.of(self.position(place.variable, state))
        })
    }

    /// The inverse of [`Self::pack`], for a level of whole variables.
    #[inline]
    pub fn unpack(&self, level: usize, digit: u32, state: &mut [i64]) {
        for (Place { variable, .. }, position) in self.levels[level].parts(digit) {
            state[variable] = self.value(variable, position.into());
        }
    }

    /// The tuple of the orbit of `state`.
    pub fn tuple(&self, state: &[i64]) -> Vec<u32> {
        let mut previous = self.anchor(state);
        let digit = |level: usize| match self.pack(level, state) {
            own if self.levels[level].is_gap => {
                self.difference(std::mem::replace(&mut previous, own), own)
            }
            digit => digit,
        };
        (0..self.levels.len()).map(digit).collect()
    }

    /// The state of the orbit `digits` that has this `anchor`. Variables past the last of the digits
    /// have their least values.
    pub fn state(&self, digits: &[u32], anchor: u32) -> State {
        let (mut positions, mut previous) = (vec![0; self.spans.len()], anchor);
        for (level, &digit) in self.levels.iter().zip(digits) {
            if level.is_gap {
                previous = self.difference(previous, digit);
            }
            for (place, part) in level.parts(if level.is_gap { previous } else { digit }) {
                positions[place.variable] += u64::from(part) * u64::from(place.unit);
            }
        }
        (0..).zip(positions).map(|(variable, position)| self.value(variable, position)).collect()
    }

    /// For each level and digit, what it adds to the [number](digits) of a state in `other`. Neither has a
    /// shift, and the levels of `other` hold whole variables.
    pub fn offsets_in(&self, other: &Encoding<'_>) -> Vec<Vec<usize>> {
        let (mut strides, mut stride) = (vec![0; self.spans.len()], 1);
        for place in other.levels.iter().flat_map(|level| &level.places).rev() {
            (strides[place.variable], stride) = (stride, stride * place.size as usize);
        }
        let offset =
            |(place, part): (Place, u32)| (part * place.unit) as usize * strides[place.variable];
        let offsets = |level: &Level| {
            (0..level.size() as u32).map(|digit| level.parts(digit).map(offset).sum()).collect()
        };
        self.levels.iter().map(offsets).collect()
    }

    /// The value of `variable` at this `position`. One past its domain is in no state, and reads as the last.
    #[inline]
    pub fn value(&self, variable: usize, position: u64) -> i64 {
        let domain = self.protocol.domain(variable);
        domain.value(position.min(domain.size() - 1))
    }

    #[inline]
    fn position(&self, variable: usize, state: &[i64]) -> u32 {
        let position = self.protocol.domain(variable).index_of(state[variable]);
        position.expect("a value in its domain") as u32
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
