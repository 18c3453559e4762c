//! An exhaustive verifier for self-stabilizing algorithms.
//!
//! Take an [`Algorithm`], give it [`Params`] and perhaps [`Graphs`], choose [`Options`], and ask:
//!
//! | function | question | result |
//! |---|---|---|
//! | [`check()`] | Does this instance stabilize? | [`Check`] |
//! | [`prove()`] | Does it for every number of machines? | [`Proof`] |
//! | [`min_k()`], [`minimize()`] | What is the least k that does? | [`MinK`] |
//! | [`table()`] | And for a whole range of parameters? | [`Table`] |
//! | [`time()`] | How long can it take? | [`Time`] |
//! | [`witness()`] | How large a k can be shown to fail? | [`Check`] |
//! | [`ask()`] | Any of those about one family, chosen by an [`Ask`] | [`Answer`] |
//! | [`synthesize()`] | Are there rules for these unknowns? | [`Synthesis`] |
//! | [`verify()`] | Does this certificate hold? | [`Verification`] |
//! | [`simulate()`] | What does one run look like? | [`Simulation`] |
//! | [`Instance`] | What can happen in this state? | [`Step`]s |
//! | [`export()`] | How would another tool check it? | text |
//! | [`paper()`] | Do the claims of the two papers hold? | [`Paper`] |
//!
//! ```
//! use selfstab::{Algorithm, Demon, Options, Params};
//!
//! let alg3 = Algorithm::builtin("alg3")?;
//! let options = Options::new().demon(Demon::Distributed);
//! let result = selfstab::min_k(&alg3, &Params::new().n(5).l(2), &options)?;
//! assert_eq!(result.min_k(), Some(15));
//! println!("{result}");
//! # Ok::<(), selfstab::Error>(())
//! ```
//!
//! A result about an algorithm can be read through its accessors, displayed, written in any
//! [`Format`], and rebuilt from its JSON. A search that runs into one of its [`Limits`] is not an
//! [`Error`]: its result is undecided, and says what was proved before the [`Limit`].

mod answer;
mod ask;
mod catalogue;
mod certify;
mod directory;
mod export;
mod instance;
mod output;
mod paper;
mod question;
mod seal;
mod simulate;
mod store;
mod table;
pub mod tokens;
mod verify;

pub use selfstab_base::{
    Cancel, Error, ErrorKind, Limit, Limits, Named, Progress, parse_duration, parse_memory,
};
pub use selfstab_engine::Engine;
pub use selfstab_graph::Numbering;
pub use selfstab_report::{Format, Lie, Move, Trace, VERSION};
pub use selfstab_state::{
    Atomicity, Basis, Demon, Fairness, Property, Stabilization, TimeUnit, Violation,
};
pub use selfstab_verify::diagrams::environment_for_ulimit;

pub use crate::answer::{
    Answer, Answer as Row, Blank, Broken, Check, Coverage, Estimate, Graph, MinK, MinKStatus,
    Proof, Synthesis, SynthesisVerdict, Time, Verdict, Warning, WarningKind, WorstTime,
};
pub use crate::ask::{ask, check, min_k, minimize, prove, synthesize, time, witness};
pub use crate::catalogue::Catalogue;
pub use crate::export::{ExportFormat, export};
pub use crate::instance::{Instance, Step};
pub use crate::output::OutputFile;
pub use crate::paper::{Claim, Paper, paper};
pub use crate::question::{Algorithm, Ask, Graphs, Measure, Options, Params, Values};
pub use crate::simulate::{Scenario, Simulation, simulate};
pub use crate::table::{Guess, Job, Plan, Sweep, Table, table};
pub use crate::verify::{Verification, verify, verify_file};
