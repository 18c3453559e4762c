//! Protocols as data, and what it means to run them.
//!
//! A [`Protocol`] is one instance of an algorithm, with every parameter fixed: variables,
//! and machines with guarded actions, written as [`Expr`] trees. This crate gives those trees
//! their meaning by evaluating them directly, and [`replay`]s evidence on that meaning. It never
//! searches, so the engines and the certificate checker can both rest on it.
//!
//! A [`Scheduler`] says what a demon is, and [`Features`] say which questions a method may answer. The
//! [`encoding`] of a state as a tuple of digits is for the engines alone.

mod automorphism;
mod channel;
mod claim;
mod constants;
mod copies;
mod declaration;
mod demon;
mod domain;
mod duty;
pub mod encoding;
mod error;
mod expr;
mod features;
mod folding;
pub mod forms;
mod goal;
mod interval;
mod joint;
mod liars;
mod lowering;
mod notion;
mod privilege;
mod protocol;
mod queue;
pub mod replay;
mod scheduler;
mod semantics;
mod shift;
mod signs;
mod slope;
mod trace;
mod truncation;
mod verdict;

pub use automorphism::{Automorphism, Automorphisms};
pub use declaration::{Channel, Declaration, Kind, NO_VALUE};
pub use demon::{Demon, Fairness};
pub use domain::Domain;
pub use error::{EvalError, Fault};
pub use expr::{BinaryOp, Expr, FoldOp, NONE, UnaryOp};
pub use features::{Feature, Features};
pub use goal::{Claim, ClaimKind, Duty, Goal, Liveness, Origin, Response};
pub use interval::Interval;
pub use joint::Candidates;
pub use lowering::{Atomicity, Lowering};
pub use notion::{Notion, Stabilization};
pub use protocol::{Action, Machine, Outcome, Protocol, State, Variable};
pub use queue::{NO_MESSAGE, Queue, QueueOp};
pub use scheduler::Scheduler;
pub use semantics::Choice;
pub use shift::Shift;
pub use signs::{Property, Signs};
pub use trace::{Counterexample, Move, Trace, Violation};
pub use truncation::{Bounds, Truncation};
pub use verdict::{Basis, TimeUnit, Verdict, Worst};
