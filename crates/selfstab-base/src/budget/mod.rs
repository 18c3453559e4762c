//! Limits, progress and cancellation, in one value that every search carries.
//!
//! A caller describes what it allows in [`Limits`]. [`Budget::start`] starts the clock, and a
//! search polls the budget as it goes. A search that has to stop returns the [`Limit`] it hit.

mod hash;
mod limit;
mod limits;
mod memo;
mod running;
mod system;
mod work;

pub use hash::{BuildFastHasher, FastMap, FastSet, MixedHasher, mix};
pub use limit::{Bytes, Limit};
pub use limits::{Cancel, Limits, Progress};
pub use memo::Memo;
pub use running::{Budget, Reservation};
pub use system::mappable_memory;
pub use work::Work;
