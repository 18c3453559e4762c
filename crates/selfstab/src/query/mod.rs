//! Questions about one instance of an algorithm, with their results and certificates.
//!
//! An [`Algorithm`] and [`Params`] make a [`Family`], and that an [`Instance`]. An [`Inquiry`] hands
//! it to the solvers. Only what the crate `selfstab` exports is public to users; the rest serves
//! the sweeps.

mod algorithm;
mod bindings;
pub mod certificate;
mod chances;
mod check;
mod estimate;
mod explanation;
mod family;
mod fine_print;
mod graphs;
mod inquiry;
mod instance;
mod network;
mod options;
mod params;
mod proof;
mod question;
mod survey;
mod time;
mod warning;
mod witness;

pub use algorithm::{Algorithm, builtin_names, program_of};
pub use chances::{Odds, QUANTITIES};
pub use check::{Check, CheckRecord, Verdict, check};
pub use estimate::{Estimate, enclosure};
pub use family::Family;
pub use fine_print::FinePrint;
pub use graphs::{Graphs, GraphsRecord};
pub use inquiry::Inquiry;
pub use instance::{Instance, Unrolled};
pub use network::{Coverage, Graph, Network};
pub use options::{Options, Settings};
pub use params::{Params, Values};
pub use proof::{Proof, prove};
pub(crate) use question::result_methods;
pub use question::{Question, Recorded};
pub use selfstab_graph::{Cover, Numbering};
pub use survey::Tally;
pub use time::{Time, TimeRecord, WorstTime, time};
pub use warning::{Warning, WarningKind, WarningRecord};
pub use witness::witness;
