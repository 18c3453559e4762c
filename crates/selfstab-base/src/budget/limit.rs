//! Why a search stopped without an answer.

use std::fmt;

/// The limit that stopped a search. It says nothing about the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The time allowed ran out.
    #[error("the time limit was reached")]
    Timeout,
    /// The search was cancelled.
    #[error("the search was interrupted")]
    Interrupted,
    /// The search needs more memory than it may use.
    #[error(
    "the memory limit of {} was reached, on asking for {}; the whole may need far more",
    Bytes(*.allowed),
    Bytes(*.needed)
)]
    Memory {
        /// Bytes that it would have held next, which is not all that it needs to finish.
        needed: u64,
        /// Bytes that it may hold.
        allowed: u64,
    },
    /// The instance is past one of the fixed limits in the documentation, which the text names.
    #[error("{0}")]
    Size(&'static str),
    /// The method does not cover the question, whatever its size. The text says what stands in the way.
    #[error("the question is unsupported ({0})")]
    Unsupported(&'static str),
    /// A method that was only being tried has stopped, so that another takes over. No result has this limit.
    #[doc(hidden)]
    #[error("a method used up its share of the work")]
    GaveWay,
    /// Runs pass the bounds that were guessed for some unbounded variables. No result has this limit either.
    #[doc(hidden)]
    #[error("a run passes the bounds that were guessed")]
    Outgrown,
}

/// A number of bytes, displayed in binary units.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
        match self.0.max(1).ilog2() / 10 {
            0 => write!(out, "{} B", self.0),
            unit => {
                let amount = self.0 as f64 / (1u64 << (10 * unit)) as f64;
                write!(out, "{amount:.1} {}", UNITS[unit as usize])
            }
        }
    }
}
