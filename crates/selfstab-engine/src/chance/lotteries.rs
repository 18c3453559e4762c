//! What each machine's moves do to the *number* of a state, whose digits are those of its tuple.

use indexmap::IndexSet;
use itertools::Itertools;
use num_integer::Integer;
use selfstab_state::encoding::{Encoding, digits};
use selfstab_state::{Choice, Demon, State};

/// Up to so many views of a machine are evaluated in advance.
const MAX_VIEWS: usize = 1 << 14;

/// One move, whose outcome chance picks.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Lottery {
    /// What each outcome adds to the number, rising, with its weight. The weights have no common factor.
    pub outcomes: Vec<(i64, u128)>,
    pub total: u128,
}

impl Lottery {
    pub fn new(outcomes: impl Iterator<Item = (i64, u128)>) -> Self {
        let merge = |one: (i64, u128), next: (i64, u128)| {
            if one.0 == next.0 { Ok((one.0, one.1 + next.1)) } else { Err((one, next)) }
        };
        let mut outcomes = outcomes.sorted_unstable().coalesce(merge).collect_vec();
        let factor = outcomes.iter().fold(0, |factor, it| it.1.gcd(&factor));
        outcomes.iter_mut().for_each(|it| it.1 /= factor);
        Self { total: outcomes.iter().map(|it| it.1).sum(), outcomes }
    }

    /// One of `parts`, which is drawn uniformly, unless the weights then pass 128 bits.
    pub fn mix(parts: &[&Self]) -> Option<Self> {
        let common = parts.iter().try_fold(1_u128, |common, part| {
            (common / common.gcd(&part.total)).checked_mul(part.total)
        })?;
        common.checked_mul(parts.len() as u128)?;
        let scaled = parts.iter().flat_map(|part| {
            part.outcomes.iter().map(|&(by, weight)| (by, weight * (common / part.total)))
        });
        Some(Self::new(scaled))
    }

    /// Each outcome with its probability, rounded.
    pub fn chances(&self) -> impl Iterator<Item = (i64, f64)> {
        self.outcomes.iter().map(|&(by, weight)| (by, weight as f64 / self.total as f64))
    }
}

pub(super) struct Lotteries<'a> {
    pub encoding: &'a Encoding<'a>,
    /// What one more in each level's digit adds to a number.
    pub strides: Vec<usize>,
    /// Each with the level of its machine.
    pub all: IndexSet<(usize, Lottery)>,
    /// The levels that each level's machine reads, and those that it writes.
    pub reads: Vec<Vec<usize>>,
    writes: Vec<Vec<usize>>,
    /// For each level whose views are few: its moves in each of them, in their order.
    pub tables: Vec<Option<Vec<Vec<u32>>>>,
    /// Whether chance picks among a machine's moves, so that they make one lottery.
    pub is_drawn: bool,
    /// Whether some weights have been too large to mix. Nothing here is right after that.
    pub has_overflowed: bool,
    scratch: State,
}

impl<'a> Lotteries<'a> {
    pub fn new(encoding: &'a Encoding<'a>, demon: Demon) -> Self {
        let (levels, widths) = (0..encoding.levels.len(), &encoding.widths);
        let machines = || encoding.levels.iter().map(|level| level.machine);
        let homes = |machines: Vec<usize>| {
            machines.into_iter().map(|machine| encoding.level_of[machine]).sorted().collect()
        };
        let mut lotteries = Self {
            encoding,
            strides: levels.clone().map(|it| widths[it + 1..].iter().product()).collect(),
            all: IndexSet::new(),
            reads: machines()
                .map(|machine| homes(encoding.protocol.machines_read_by(machine)))
                .collect(),
            writes: machines()
                .map(|machine| homes(encoding.protocol.machines_written_by(machine)))
                .collect(),
            tables: Vec::new(),
            is_drawn: demon == Demon::Random,
            has_overflowed: false,
            scratch: encoding.state(&[], 0),
        };
        for level in levels {
            let is_small =
                lotteries.reads[level].iter().map(|&it| widths[it]).product::<usize>() <= MAX_VIEWS;
            let table = is_small
                .then(|| lotteries.views(level).map(|it| lotteries.evaluate(level, &it)).collect());
            lotteries.tables.push(table);
        }
        lotteries
    }

    /// A tuple for each view of the machine at `level`, in their order.
    pub fn views(&self, level: usize) -> impl Iterator<Item = Vec<u32>> + use<> {
        let values = |(at, &width): (usize, &usize)| {
            0..if self.reads[level].contains(&at) { width as u32 } else { 1 }
        };
        self.encoding.widths.iter().enumerate().map(values).multi_cartesian_product()
    }

    /// The moves of the machine at `level`, if they are tabulated.
    pub fn tabulated(&self, level: usize, digits: &[u32]) -> Option<&[u32]> {
        let view = self.reads[level]
            .iter()
            .fold(0, |view, &it| view * self.encoding.widths[it] + digits[it] as usize);
        self.tables[level].as_ref().map(|table| &table[view][..])
    }

    /// The distinct moves of the machine at `level`, as indices into `all`, rising. Only a tuple that
    /// `assume` rules out can have a fault, and it gets none.
    pub fn evaluate(&mut self, level: usize, digits: &[u32]) -> Vec<u32> {
        let (encoding, state) = (self.encoding, &mut self.scratch);
        self.reads[level].iter().for_each(|&it| encoding.unpack(it, digits[it], state));
        let machine = encoding.levels[level].machine;
        let choices = encoding.protocol.choices(machine, state).unwrap_or_default();
        let mut outcome = |choice: &Choice| {
            encoding.protocol.apply(machine, choice, state);
            let change = |&it: &usize| {
                (i64::from(encoding.pack(it, state)) - i64::from(digits[it]))
                    * self.strides[it] as i64
            };
            (self.writes[level].iter().map(change).sum(), choice.weight.into())
        };
        let moves = choices.chunk_by(|one, next| one.action == next.action);
        let moves = moves.map(|it| {
            self.all.insert_full((level, Lottery::new(it.iter().map(&mut outcome)))).0 as u32
        });
        let moves = moves.sorted_unstable().collect_vec();
        if self.is_drawn {
            Vec::from_iter(self.draw(&moves))
        } else {
            moves.into_iter().dedup().collect()
        }
    }

    /// The lottery that draws one of these `moves` uniformly, if there are any. It has the level of the first.
    pub fn draw(&mut self, moves: &[u32]) -> Option<u32> {
        let level = self.all[*moves.first()? as usize].0;
        let mixed =
            Lottery::mix(&moves.iter().map(|&lottery| &self.all[lottery as usize].1).collect_vec());
        self.has_overflowed |= mixed.is_none();
        Some(self.all.insert_full((level, mixed?)).0 as u32)
    }

    pub fn digits(&self, number: usize) -> Vec<u32> {
        digits(number as u64, &self.encoding.widths)
    }

    pub fn number(&self, digits: &[u32]) -> usize {
        digits.iter().zip(&self.strides).map(|(&digit, stride)| digit as usize * stride).sum()
    }
}
