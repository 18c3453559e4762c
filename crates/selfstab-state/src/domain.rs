//! The finite set of values of one variable on one machine.

use std::fmt;

use itertools::Itertools;

/// A non-empty set of integers, numbered from 0 in rising order. Booleans are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Domain(Contents);

/// Invariant: consecutive values are always a `Range`, so equal sets compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Contents {
    Range { low: i64, high: i64 },
    Listed(Vec<i64>),
}

impl Domain {
    /// The most values that a domain may have.
    pub const MAX_SIZE: u64 = 1 << 31;

    /// The values `low..=high`, unless there are none or over [`Self::MAX_SIZE`].
    pub fn range(low: i64, high: i64) -> Option<Self> {
        let fits = low <= high && high.abs_diff(low) < Self::MAX_SIZE;
        fits.then_some(Self(Contents::Range { low, high }))
    }

    /// These values, in any order and with any repeats, unless there are none.
    pub fn set(mut values: Vec<i64>) -> Option<Self> {
        values.sort_unstable();
        values.dedup();
        let (&low, &high) = (values.first()?, values.last()?);
        if high.abs_diff(low) == values.len() as u64 - 1 {
            Self::range(low, high)
        } else {
            Some(Self(Contents::Listed(values)))
        }
    }

    /// How many values there are.
    #[inline]
    pub fn size(&self) -> u64 {
        match &self.0 {
            Contents::Range { low, high } => high.abs_diff(*low) + 1,
            Contents::Listed(values) => values.len() as u64,
        }
    }

    /// The value numbered `index`, which must be below the size.
    #[inline]
    pub fn value(&self, index: u64) -> i64 {
        match &self.0 {
            Contents::Range { low, .. } => low + index as i64,
            Contents::Listed(values) => values[index as usize],
        }
    }

    /// The number of `value`, if it is in the domain.
    #[inline]
    pub fn index_of(&self, value: i64) -> Option<u64> {
        match &self.0 {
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
        let shown = |it: i64| if it == crate::NONE { "none".to_owned() } else { it.to_string() };
        match &self.0 {
            Contents::Range { low, high } if *low != crate::NONE => write!(out, "{low}..{high}"),
            _ => write!(out, "{{{}}}", self.values().map(shown).format(", ")),
        }
    }
}
