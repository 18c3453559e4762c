//! Tests across crates, in one binary so that they link once.

#[macro_use]
extern crate selfstab_harness;

mod catalogue;
mod certificates;
mod chance;
mod every_n;
mod forgeries;
mod graphs;
mod notions;
mod nusmv;
mod patterns;
mod released;
mod small_rings;
mod spin;
mod variants;
mod window;
