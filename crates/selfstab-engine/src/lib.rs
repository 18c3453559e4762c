//! Violations and worst runs of any protocol.
//!
//! Every method is a [`Solver`], and a [`Portfolio`] chooses among them. Two serve any protocol by sets of states.
//! The state crate's `encoding` turns states into tuples of digits, one tuple for each orbit of a shift symmetry.
//! The protocol is compiled to a `model` over those tuples, and a demon's steps to a `transducer`.
//! An `analysis` then answers each question by preimages and fixpoints on either kind of `sets`:
//! the `explicit` bit arrays or the `symbolic` diagrams. Where machines see so much of the state that
//! diagrams do not pay, `words` computes the same `space` straight from the rules, for the `small` solver.
//! The `bfs` solver lists orbits one by one instead, into a [`graph`], which also serves what is not a finite
//! protocol. Expected times are [`chance`]'s.
//! Unbounded variables are made finite by the `portfolio`, so no solver sees one.
//! Each assignment of the `constants` can be a problem of its own. Past exhaustive reach, [`runs`] searches for long runs.
//! docs/methods/engines.md has a diagram, and the reasons.

mod analysis;
mod bfs;
pub mod chance;
mod constants;
mod explicit;
mod finding;
mod general;
pub mod graph;
mod listed;
mod model;
mod portfolio;
mod problem;
pub mod ranking;
pub mod runs;
mod sampler;
mod samples;
mod sets;
mod small;
mod solver;
mod space;
mod squeeze;
mod step_kind;
mod symbolic;
#[cfg(test)]
mod tests;
mod thresholds;
mod transducer;
pub mod violations;
mod words;

pub use finding::Finding;
pub use model::Census;
pub use portfolio::{Estimate, Portfolio};
pub use problem::{Problem, Query, Shortcuts};
pub use sampler::Sampler;
pub use solver::{Cost, Decided, Engine, Solver, Task};
pub use thresholds::Thresholds;
