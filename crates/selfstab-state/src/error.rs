//! Why an expression can have no value.

use selfstab_base::{Error, ErrorKind, Fail, Limit};

const PAST_64_BITS: &str = "a run reaches a value that does not fit in 64 bits";

/// Why an expression or an action has no value in some state.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Fault {
    /// A result does not fit in 64 bits.
    #[error("arithmetic overflows 64 bits")]
    Overflow,
    /// The same where variables are unbounded. That is a limit of ours, and no mistake in the rules.
    #[error("{PAST_64_BITS}")]
    TooLarge,
    /// The right side of `div` or `mod` is zero.
    #[error("division by zero")]
    DivisionByZero,
    /// An operand that must be a number is [`NONE`](crate::NONE).
    #[error("`none` cannot be ordered, computed with or used as an index")]
    NotANumber,
    /// A `min` or `max` ranges over nothing.
    #[error("`min` or `max` of no values")]
    EmptyExtreme,
    /// An action assigns a value that its variable cannot hold.
    #[error("{variable} would become {value}, outside its domain {domain}")]
    OutsideDomain {
        /// The variable's name.
        variable: String,
        /// The value assigned.
        value: String,
        /// The domain, as text.
        domain: String,
    },
    /// An outcome of `random` has this weight.
    #[error("a weight is {0}, and none may be negative")]
    NegativeWeight(i64),
    /// No outcome of `random` has any weight.
    #[error("the weights add up to 0, so `random` has nothing to draw")]
    NoWeight,
    /// Evaluation reached an [`Expr::Fail`](crate::Expr::Fail) with this message.
    #[error("{0}")]
    Failed(String),
}

/// A [`Fault`], with the rule or predicate and the state in which it arose.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {place}, in the state {state}: {fault}{}", hinted(*.hint))]
pub struct EvalError {
    /// Where the rule or predicate is written.
    pub line: usize,
    /// The rule or predicate, such as "rule 1 of machine 3".
    pub place: String,
    /// The state, as text.
    pub state: String,
    /// What went wrong.
    pub fault: Box<Fault>,
    /// How it might be put right.
    pub hint: Option<&'static str>,
}

fn hinted(hint: Option<&str>) -> String {
    hint.map_or(String::new(), |hint| format!(" (hint: {hint})"))
}

impl From<EvalError> for Error {
    fn from(error: EvalError) -> Self {
        match *error.fault {
            Fault::TooLarge => Limit::Size(PAST_64_BITS).into(),
            _ => Self::new(ErrorKind::Protocol, error),
        }
    }
}
