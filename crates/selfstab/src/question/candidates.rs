//! The values among which the least is searched for.

use selfstab_base::{Error, Fail};
use selfstab_bounds::specialist::Specialist;

use super::family::Family;
use super::options::Model;

/// The values to search. Invariant: its ranges are non-empty, rising, and do not touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidates(Vec<(i64, i64)>);

impl Candidates {
    /// The values that were given for the open parameter of `family`, or else all that its specialist speaks of.
    pub fn of(family: &Family) -> Result<Self, Error> {
        if let Some(ranges) = family.ranges()? {
            return Ok(Self::new(ranges.into_iter().map(|range| range.into_inner())));
        }
        match family.specialist(Model::default()) {
            Ok(Some(specialist)) => Ok(Self::new([(specialist.first_value(), i64::MAX)])),
            // One value is enough to find `require` broken.
            Err(_) => Ok(Self::new([[Specialist::first_value_for(&family.fixed); 2].into()])),
            Ok(None) => {
                let (name, open) = (family.algorithm.name(), family.open().unwrap_or_default());
                Err(Error::input(format!(
                    "{name} needs the values of {open} to search, such as 2..20"
                )))
            }
        }
    }

    /// The union of ranges that include both ends. One that ends at `i64::MAX` has no end.
    pub fn new(ranges: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }

    /// The ranges, rising.
    pub fn ranges(&self) -> &[(i64, i64)] {
        &self.0
    }

    /// Whether the last range has no end.
    pub fn is_endless(&self) -> bool {
        self.0.last().is_some_and(|range| range.1 == i64::MAX)
    }

    /// The values, rising.
    pub fn values(&self) -> impl Iterator<Item = i64> + '_ {
        self.0.iter().flat_map(|&(low, high)| low..=high)
    }

    /// The least candidate that is `value` or more.
    pub fn at_or_after(&self, value: i64) -> Option<i64> {
        self.0.iter().find(|(_, high)| value <= *high).map(|&(low, _)| low.max(value))
    }
}
