//! Answers questions: hands their instances to the solvers, and makes results of what those find.

mod breakdown;
mod check;
mod every_n;
mod functions;
mod inquiry;
mod least;
mod lower_bound;
mod memory;
pub(crate) mod revisions;
mod scan;
mod survey;
mod synthesis;
mod tally;
mod time;
mod witness;

pub(crate) use self::every_n::find_stages;
pub use self::functions::{ask, check, min_k, minimize, prove, time, witness};
pub(crate) use self::inquiry::Inquiry;
pub(crate) use self::least::recalled;
pub(crate) use self::memory::{Known, Lesson, Memory, Settled};
pub(crate) use self::revisions::Revisions;
pub(crate) use self::synthesis::refute;
pub use self::synthesis::synthesize;
pub(crate) use self::tally::Tally;
