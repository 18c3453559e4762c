//! How a PRISM variable stands for a domain that is not a range.
//!
//! PRISM has only ranges, and lists every value in one. So such a variable holds the position of its
//! value in the domain, and a formula with the usual name gives the value.

use selfstab_state::Domain;

use super::PRISM;
use crate::export::printer::{number, stand_in};

/// A domain as its stretches of consecutive values: where each starts, as a position and as a value.
pub(super) struct Positions(Vec<[i64; 2]>);

impl Positions {
    pub fn of(domain: &Domain) -> Self {
        let mut stretches =
            Vec::from_iter((0..).zip(domain.values().map(stand_in)).map(Into::into));
        stretches.dedup_by_key(|[position, value]: &mut [i64; 2]| *value - *position);
        Self(stretches)
    }

    /// The value at `position`.
    pub fn value(&self, position: &str) -> String {
        translate(&self.0, position, [0, 1])
    }

    /// The position of `value`.
    pub fn position(&self, value: &str) -> String {
        translate(&self.0, value, [1, 0])
    }
}

/// A binary search for the stretch that holds `text`, which then moves it by that stretch's offset.
fn translate(stretches: &[[i64; 2]], text: &str, [from, to]: [usize; 2]) -> String {
    match stretches.split_at(stretches.len() / 2) {
        ([], only) => format!("({text} + {})", number(only[0][to] - only[0][from])),
        (lower, upper) => PRISM.choose(
            &format!("({text} < {})", number(upper[0][from])),
            &translate(lower, text, [from, to]),
            &translate(upper, text, [from, to]),
        ),
    }
}
