//! Multi-valued decision diagrams: functions from tuples of small digits to small numbers.
//!
//! A [`Forest`] has one level for each digit and stores every distinct sub-function once, so two
//! [`Node`]s are equal exactly when their functions are. A set of tuples is a function to 0 and 1.
//! Callers write their own recursions, such as images under a relation, on [`Forest::child`] and
//! [`Forest::node`], and call [`Forest::collect`] between them to free what no [`Root`] holds.
//! A recursion that is written on a [`Worker`] instead can be [run](Forest::run) on several threads.
//! Numbers that are mostly sums, such as times and counts, are far smaller as [`Functions`].

mod arena;
mod collect;
mod computed;
mod desk;
mod forest;
mod generations;
mod node;
mod sets;
mod slots;
mod store;
mod table;
mod threads;
mod weighted;
mod worker;

pub use collect::Root;
pub use forest::Forest;
pub use node::{Node, Row};
pub use store::{ACCOUNTS, Children};
pub use threads::Gauge;
pub use weighted::{Function, Functions};
pub use worker::{Key, Worker};
