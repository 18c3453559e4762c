//! The algorithms of the 1993 report: solvers that know their rules, and the report's claims.

pub mod claims;
mod descent;
mod gap_ring;
mod orbits;
pub mod recognise;
mod report_bounds;
mod ring;
mod solvers;
pub mod specialist;
mod theorems;
pub mod window;
pub mod witness;

pub use gap_ring::GapRing;
pub use report_bounds::{ReportBounds, report_bounds};
pub use ring::{Algorithm, Ring};
pub use theorems::{Tier, Walks, proved_bound};
