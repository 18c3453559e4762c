//! The set of values of one variable on one machine.
//!
//! An *unbounded* domain stands for all whole numbers, or all from some one on. It holds those that fit in
//! 64 bits, and also knows the finitely many with which runs start.

use std::fmt;

use itertools::Itertools;

use crate::{BinaryOp, Expr, FoldOp, NONE};

/// A non-empty set of integers, numbered from 0 in rising order. Booleans are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Domain {
    contents: Contents,
    /// If it is unbounded, the values with which runs start.
    starts: Option<Box<Self>>,
}

/// Invariant: consecutive values are always a `Range`, so equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Contents {
    Range { low: i64, high: i64 },
    Listed(Vec<i64>),
}

impl Domain {
    /// The most values that a file may give a bounded domain.
    pub const MAX_SIZE: u64 = 1 << 31;

    /// The least number of an unbounded domain that has no floor.
    pub const LEAST: i64 = NONE + 1;

    /// All numbers from `floor` on, of which runs start with `starts`.
    pub fn unbounded(floor: i64, starts: Self) -> Self {
        Self { starts: Some(starts.into()), ..Self::wide(floor, i64::MAX) }
    }

    /// The numbers `low..=high`, of which there is one at least, however many they are.
    pub fn wide(low: i64, high: i64) -> Self {
        Self { contents: Contents::Range { low, high }, starts: None }
    }

    /// The values `low..=high`, unless there are none or over [`Self::MAX_SIZE`].
    pub fn range(low: i64, high: i64) -> Option<Self> {
        let fits = low <= high && high.abs_diff(low) < Self::MAX_SIZE;
        fits.then(|| Self::wide(low, high))
    }

    /// These values, in any order and with any repeats, unless there are none.
    pub fn set(mut values: Vec<i64>) -> Option<Self> {
        values.sort_unstable();
        values.dedup();
        let (&low, &high) = (values.first()?, values.last()?);
        if high.abs_diff(low) == values.len() as u64 - 1 {
            Self::range(low, high)
        } else {
            Some(Self { contents: Contents::Listed(values), starts: None })
        }
    }

    /// Whether it stands for endlessly many values.
    pub fn is_unbounded(&self) -> bool {
        self.starts.is_some()
    }

    /// The values with which runs start. In a bounded domain, that is all of them.
    pub fn starts(&self) -> &Self {
        self.starts.as_deref().unwrap_or(self)
    }

    /// Whether its values are consecutive.
    pub fn is_range(&self) -> bool {
        matches!(self.contents, Contents::Range { .. })
    }

    /// The condition that `variable` has one of its values.
    pub fn holds(&self, variable: usize) -> Expr {
        let is = |op, value| Expr::binary(op, Expr::Var(variable), Expr::Int(value));
        if self.is_range() && self.min() != NONE {
            let ends =
                [(BinaryOp::Ne, NONE), (BinaryOp::Ge, self.min()), (BinaryOp::Le, self.max())];
            Expr::fold(FoldOp::All, ends.map(|(op, value)| is(op, value)))
        } else {
            Expr::fold(FoldOp::Any, self.values().map(|value| is(BinaryOp::Eq, value)))
        }
    }

    /// How many values there are.
    #[inline]
    pub fn size(&self) -> u64 {
        match &self.contents {
            Contents::Range { low, high } => high.abs_diff(*low) + 1,
            Contents::Listed(values) => values.len() as u64,
        }
    }

    /// The value numbered `index`, which must be below the size.
    #[inline]
    pub fn value(&self, index: u64) -> i64 {
        match &self.contents {
            Contents::Range { low, .. } => low.wrapping_add(index as i64),
            Contents::Listed(values) => values[index as usize],
        }
    }

    /// The number of `value`, if it is in the domain.
    #[inline]
    pub fn index_of(&self, value: i64) -> Option<u64> {
        match &self.contents {
            Contents::Range { low, high } => {
                (*low..=*high).contains(&value).then(|| value.abs_diff(*low))
            }
            Contents::Listed(values) => values.binary_search(&value).ok().map(|index| index as u64),
        }
    }

    /// Whether `value` is in the domain.
    pub fn contains(&self, value: i64) -> bool {
        self.index_of(value).is_some()
    }

    /// The least value.
    pub fn min(&self) -> i64 {
        self.value(0)
    }

    /// The greatest value.
    pub fn max(&self) -> i64 {
        self.value(self.size() - 1)
    }

    /// The values, rising.
    pub fn values(&self) -> impl Iterator<Item = i64> + Clone {
        (0..self.size()).map(|index| self.value(index))
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |it: i64| if it == NONE { "none".to_owned() } else { it.to_string() };
        match &self.contents {
            Contents::Range { low: Self::LEAST, .. } if self.is_unbounded() => write!(out, "int"),
            Contents::Range { low, .. } if self.is_unbounded() => write!(out, "{low}.."),
            Contents::Range { low, high } if *low != NONE => write!(out, "{low}..{high}"),
            _ => write!(out, "{{{}}}", self.values().map(shown).format(", ")),
        }
    }
}
