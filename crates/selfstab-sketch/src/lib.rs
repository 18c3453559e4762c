//! What a file with `unknown` rules means. Nothing here searches, so the search and the checker both rest on it.
//!
//! A [`Sketch`] has a [`Table`] of Boolean variables for each unknown, and an [`Instance`] for each size. Some
//! [`Knowledge`] of those variables decides a part of what happens, in a `logic` of three values. What it decides makes a
//! [`Graph`], and a violation in that graph is one of every protocol that agrees with the knowledge. So the [`Run`]s
//! that span such a graph are the reason for a clause. Two `lemmas` give further clauses.
//!
//! docs/methods/synthesis.md has the proofs.

mod flaws;
mod graph;
mod instance;
mod lemmas;
mod logic;
mod runs;
mod sketch;
mod table;

pub use graph::{Edge, Graph, Node, Path};
pub use instance::{Instance, Move, Site};
pub use logic::{Facts, Situation};
pub use runs::{Breach, Refutation, Run};
pub use sketch::{Sketch, ruled_out};
pub use table::{Clause, Column, Knowledge, Literal, Table};
