//! Protocols as data, and what it means to run them.
//!
//! A [`Protocol`] is one instance of an algorithm, with every parameter fixed: finite variables,
//! and machines with guarded actions, written as [`Expr`] trees. This crate gives those trees
//! their meaning by evaluating them directly, and [`replay`]s evidence on that meaning. It never
//! searches, so the engines and the certificate checker can both rest on it.

mod demon;
mod domain;
mod error;
mod expr;
mod goal;
mod interval;
mod notion;
mod protocol;
pub mod replay;
mod semantics;
mod shift;
mod signs;
mod trace;
mod verdict;

pub use demon::{Demon, Fairness};
pub use domain::Domain;
pub use error::{EvalError, Fault};
pub use expr::{BinaryOp, Expr, FoldOp, NONE, UnaryOp};
pub use goal::{Goal, Liveness, Response};
pub use interval::Interval;
pub use notion::{Notion, Stabilization};
pub use protocol::{Action, Declaration, Kind, Machine, Origin, Outcome, Protocol, Variable};
pub use semantics::{Choice, State};
pub use shift::Shift;
pub use signs::{Property, Signs};
pub use trace::{Counterexample, Move, Trace, Violation};
pub use verdict::{Basis, TimeUnit, Verdict, Worst};
