//! What the language refuses, so that reading a file is always quick and never overflows a stack.

/// The most bytes in a file or a formula, as UTF-8.
pub const SOURCE_BYTES: usize = 1 << 20;

/// The most characters in a name.
pub const NAME_LENGTH: usize = 64;

/// The most levels in an expression, counting brackets, the definitions that it uses, and each
/// operator in a chain such as `a + b + c`. Chains of `and` or `or` are one level.
pub const NESTING: usize = 200;

/// The most parameters that a file may declare.
pub const PARAMETERS: usize = 256;

/// The most variables and constants that a file may declare.
pub const VARIABLES: usize = 256;

/// The most machines in an instance.
pub const MACHINES: usize = 10_000;

/// The most terms in an instance, with its definitions, quantifiers and `for` rules written out.
pub const TERMS: usize = 4_000_000;

/// The most Byzantine machines.
pub const LIARS: usize = 8;

/// The most lies that one machine can be told: over every set of liars among its neighbours, the values of
/// their variables that one of its rules reads, or all of its guards.
pub const LIES: u64 = 4096;

/// The most numbers that a list of [`Values`](crate::Values) may be expanded to.
pub const VALUES: usize = 1_000_000;

/// About how much memory a term takes, once it is written out.
pub const BYTES_PER_TERM: u64 = 40;
