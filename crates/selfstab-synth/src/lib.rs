//! Searches for the unknown rules of a file, or for the proof that there are none.
//!
//! A `sat` solver proposes tables. An `explorer` of each size looks for a violation, and after that a [`Judge`] does.
//! Each violation is a lesson: a clause that no solution breaks, with its images under the `renamings` of values.
//! One `attempt` repeats that for a while, and the [`Search`] starts ever new ones. Tables that pass are written as
//! few `rules`. If the clauses contradict each other, a `proof` of that is replayed before it is given out.
//!
//! Nothing here knows an engine. docs/methods/synthesis.md has the method.

mod attempt;
mod explorer;
mod lessons;
mod proof;
mod renamings;
mod rules;
mod sat;
mod search;

pub use attempt::Judge;
pub use explorer::Explorer;
pub use lessons::learn;
pub use rules::Completion;
pub use search::{Outcome, Search};
