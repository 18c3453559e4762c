//! The bfs engine: lists the orbits that runs reach, breadth first, on all threads.
//!
//! A state is a key by its `packing`, and stands for its orbit under a `symmetry`. The rules become flat `code`, which
//! makes a `system` of moves. Its `starts`, after any `changes` by faults, go into a `table`, and a `listing` adds all that they reach, with a graph of
//! the steps. A `search` has that and the legal states. Its `violations` and `worst` times are read off the graph, and
//! `runs` lifts them to traces. A `look` estimates the size of all that. docs/methods/listing.md has the proofs.

mod changes;
mod claims;
mod code;
mod listing;
mod look;
mod packing;
mod refine;
mod runs;
mod search;
mod starts;
mod symmetry;
mod system;
mod table;
mod violations;
mod worst;

pub(crate) use self::look::{Look, MANY_ORBITS};
pub(crate) use self::search::Search;
