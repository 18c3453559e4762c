//! What every crate shares: the one error type, the limits of a search, settings chosen by name,
//! text as people save and type it, and the claims of a paper.

mod budget;
pub mod claims;
mod error;
mod names;
mod quantities;
pub mod text;

pub use budget::*;
pub use error::{Error, ErrorKind, Fail};
pub use names::{Named, Sealed, by_name, did_you_mean, unknown};
pub use quantities::{parse_duration, parse_memory};
