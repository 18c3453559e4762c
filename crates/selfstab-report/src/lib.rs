//! Results as people and programs read them: [`page`]s of text, CSV, Markdown or LaTeX, [`json`]
//! documents, and SVG [`plot`]s. Nothing here searches, or knows a particular algorithm.

mod format;
pub mod json;
pub mod page;
pub mod plot;
mod trace;
mod written;

pub use format::Format;
pub use trace::{Lie, Move, Trace, annotate, entitle, labelled, state_to_json, watch};

/// The version of selfstab, as its JSON documents give it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
