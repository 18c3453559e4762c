//! Multi-valued decision diagrams: functions from tuples of small digits to small numbers.
//!
//! A [`Forest`] has one level for each digit and stores every distinct sub-function once, so two
//! [`Node`]s are equal exactly when their functions are. A set of tuples is a function to 0 and 1.
//! Callers write their own recursions, such as images under a relation, on [`Forest::child`] and
//! [`Forest::node`], and call [`Forest::collect`] between them to free what no [`Root`] holds.
//! Numbers that are mostly sums, such as times and counts, are far smaller as [`Functions`].

mod collect;
mod computed;
mod forest;
mod node;
mod sets;
mod weighted;

pub use collect::Root;
pub use forest::Forest;
pub use node::Node;
pub use weighted::{Function, Functions};
