//! Parameters as they are given: numbers, ranges, lists, and expressions in one another.
//!
//! They stay text until they meet an algorithm, in a [`Family`](super::Family).

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::graphs::Graphs;

/// What is given for an algorithm's parameters. Those with a default may be left out.
///
/// Each needs a single value, except for the one that is minimized and those that a table sweeps.
///
/// ```
/// use selfstab::Params;
///
/// let one = Params::new().n(5).l(2).k(12);
/// let many = Params::new().n(4..=9).k("2*n+1").set("c", [0, 1, 3]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Params {
    values: BTreeMap<String, Values>,
    pub(crate) graphs: Vec<Graphs>,
}

/// What is given for one parameter: an integer, an inclusive range, a list of integers, or text.
///
/// Text is written as on the command line, where a range includes both ends: `"2*n+1"`, `"3..10"`,
/// `"1,n..2*n"`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Values(pub(crate) String);

impl From<&str> for Values {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Values {
    fn from(text: String) -> Self {
        Self(text)
    }
}

macro_rules! values_from {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Values {
            fn from(value: $integer) -> Self {
                Self(value.to_string())
            }
        }

        impl From<RangeInclusive<$integer>> for Values {
            fn from(range: RangeInclusive<$integer>) -> Self {
                Self(format!("{}..{}", range.start(), range.end()))
            }
        }

        impl From<Vec<$integer>> for Values {
            fn from(list: Vec<$integer>) -> Self {
                Self(list.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
            }
        }

        impl<const N: usize> From<[$integer; N]> for Values {
            fn from(list: [$integer; N]) -> Self {
                list.to_vec().into()
            }
        }
    )+};
}
values_from!(i32, i64, u32, u64, usize);

impl Params {
    /// No values yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the parameter `name` these values, in place of any that it had.
    pub fn set(mut self, name: &str, values: impl Into<Values>) -> Self {
        self.values.insert(name.to_owned(), values.into());
        self
    }

    /// Sets n, the number of machines.
    pub fn n(self, values: impl Into<Values>) -> Self {
        self.set("n", values)
    }

    /// Sets l, the number of privileges allowed.
    pub fn l(self, values: impl Into<Values>) -> Self {
        self.set("l", values)
    }

    /// Sets k, the number of states.
    pub fn k(self, values: impl Into<Values>) -> Self {
        self.set("k", values)
    }

    /// Adds the graphs that a `graph` file runs on. Only a table takes them more than once.
    pub fn graph(mut self, graphs: Graphs) -> Self {
        self.graphs.push(graphs);
        self
    }

    /// The same, with each graph as it comes, unless every numbering was asked for.
    pub(crate) fn given_by_default(mut self) -> Self {
        self.graphs =
            self.graphs.into_iter().map(|graphs| Graphs(graphs.0.given_by_default())).collect();
        self
    }

    /// The same values, but for that of `name`.
    pub(crate) fn without(mut self, name: &str) -> Self {
        self.values.remove(name);
        self
    }

    /// The names that are given values.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// What is given for `name`, as it was written.
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|values| values.0.as_str())
    }
}
