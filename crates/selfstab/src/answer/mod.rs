//! What is found: one type for each kind of answer, with its document and its page.
//!
//! Every answer has a [`Heading`], which holds its question, and gives its figures by
//! [`Quantity`](crate::question::Quantity). That is all that tables see of it. Nothing here searches.

mod any;
mod blank;
mod breakdown;
mod broken;
mod check;
mod columns;
mod explanation;
mod figures;
mod fine_print;
mod graph;
mod heading;
mod least;
mod network;
mod proof;
mod synthesis;
mod tabulated;
mod time;
mod value;
mod warning;
mod watched;

pub use self::any::Answer;
pub(crate) use self::any::Stored;
pub use self::blank::Blank;
pub(crate) use self::breakdown::{Breakdown, Found, Group};
pub use self::broken::Broken;
pub(crate) use self::broken::BrokenRecord;
pub use self::check::{Check, Verdict};
pub(crate) use self::check::{CheckRecord, Counts};
pub(crate) use self::columns::{ColumnKind, Readers, Role, columns_of};
pub(crate) use self::explanation::Unanswered;
pub(crate) use self::figures::{Bound, Figure, Figures};
pub(crate) use self::fine_print::FinePrint;
pub use self::graph::Graph;
pub(crate) use self::graph::GraphRecord;
pub(crate) use self::heading::{Heading, result_methods};
pub(crate) use self::least::MinKRecord;
pub use self::least::{MinK, MinKStatus};
pub use self::network::Coverage;
pub(crate) use self::network::Network;
pub use self::proof::Proof;
pub(crate) use self::proof::Stages;
pub(crate) use self::synthesis::{Slowest, SynthesisRecord};
pub use self::synthesis::{Synthesis, SynthesisVerdict};
pub(crate) use self::tabulated::Tabulated;
pub(crate) use self::time::TimeRecord;
pub use self::time::{Time, WorstTime};
pub use self::value::Estimate;
pub(crate) use self::value::Value;
pub(crate) use self::warning::WarningRecord;
pub use self::warning::{Warning, WarningKind};
pub(crate) use self::watched::Watches;
