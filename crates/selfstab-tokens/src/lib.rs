//! Exclusion problems and the token systems that enforce them, after Edward T. Ordman,
//! *A Mutual Exclusion Problem Needing Exponentially Many Tokens* (1998).
//!
//! A [`Problem`] says which sets of processes may not be in their critical sections together. In a
//! [`System`], a process enters once it holds the tokens that it demands. [`check`] compares the
//! two, [`threshold`] asks whether one type of token suffices, and [`minimize`] finds the fewest
//! types or tokens. Every decision is made in integers, and every system returned has been checked.
//!
//! `selfstab::tokens` re-exports these types, so a `pub` method here is a promise to users.

mod allowed;
mod census;
mod check;
pub mod claims;
mod generate;
mod labelling;
mod legislature;
mod lines;
mod minimize;
mod names;
mod problem;
mod read;
mod set;
mod shared_memory;
mod simplex;
mod system;
mod taxpayer;
#[cfg(test)]
mod tests;
mod threshold;
mod trade;

pub use check::{Check, check};
use legislature::Legislature;
pub use minimize::{Minimum, Objective, minimize};
pub use problem::Problem;
use set::Set;
pub use shared_memory::{Run, SharedMemory, Unlock, shared_memory};
pub use system::System;
use system::TokenType;
pub use taxpayer::{Taxpayer, taxpayer};
pub use threshold::{Threshold, threshold};
pub use trade::Trade;
