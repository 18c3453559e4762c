//! The `.stab` language, the built-in algorithms, and exports to other tools.
//!
//! Text becomes a protocol in four passes: `parse` reads tokens into a syntax tree, `check`
//! resolves its names and types into a [`Program`], `resolve` fixes the parameters, and `ground`
//! unrolls the program into a [`selfstab_state::Protocol`]. Each pass stays within [`limits`], so
//! no input can exhaust the stack or run for long. Nothing here searches.

pub mod catalogue;
mod check;
mod claims;
mod copies;
pub mod enclosure;
mod error;
pub mod export;
mod former;
mod formula;
mod ground;
mod labelling;
mod liars;
pub mod limits;
mod parse;
mod program;
mod source;
mod span;
mod term;
pub mod uniform;
mod unknown;
mod watch;

pub use error::{Error, SourceError};
pub use formula::{Formula, Values};
pub use ground::Hole;
pub use program::{Parameter, Program};
pub use unknown::{FoundRule, Unknown};
pub use watch::Watch;

/// A value for each of some parameters, by name.
pub type Params = std::collections::BTreeMap<String, i64>;

/// What stands for k in [`Program::instantiate_for_any`](crate::Program::instantiate_for_any). No other protocol takes a remainder by it.
pub const ANY_MODULUS: i64 = 0;
