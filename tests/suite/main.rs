//! Tests across crates, in one binary so that they link once.

mod api;
mod catalogue;
mod certificates;
mod chance;
mod channels;
mod claims;
mod copies;
mod every_n;
mod forgeries;
mod graphs;
mod liars;
mod notions;
mod nusmv;
mod patterns;
mod proofs;
mod rankings;
mod reductions;
mod samples;
mod small_rings;
mod spin;
mod storm;
mod table;
mod tokens;
mod variants;
mod window;
