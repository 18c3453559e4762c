//! The three ways of not confirming a certificate.

use selfstab_base::{Error, ErrorKind, Fail, Limit};
use selfstab_state::replay::ReplayError;
use selfstab_state::{EvalError, Feature};

/// Why a certificate was not confirmed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    /// The text is not a certificate: it is cut short, foreign, or a result without evidence.
    #[error("{0}")]
    Unreadable(String),
    /// It is a certificate, and does not show what it claims.
    #[error(transparent)]
    Refused(Refusal),
    /// The check was stopped, so nothing is known.
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// What is wrong with a certificate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// One line that names the fault and its place.
    pub cause: String,
    /// The step at fault, counted from 0, if it is one of a trace.
    pub step: Option<usize>,
}

impl VerifyError {
    pub(crate) fn is_limit(&self) -> bool {
        matches!(self, Self::Limit(_))
    }

    pub(crate) fn refused(cause: impl Into<String>) -> Self {
        Self::Refused(Refusal { cause: cause.into(), step: None })
    }

    pub(crate) fn unreadable(cause: impl Into<String>) -> Self {
        Self::Unreadable(cause.into())
    }

    /// The same error, saying first which part of the certificate it concerns.
    pub(crate) fn within(self, part: &str) -> Self {
        match self {
            Self::Unreadable(cause) => Self::Unreadable(format!("{part}: {cause}")),
            Self::Refused(Refusal { cause, step }) => {
                Self::Refused(Refusal { cause: format!("{part}: {cause}"), step })
            }
            Self::Limit(_) => self,
        }
    }
}

/// Refuses the certificate unless `holds`.
pub(crate) fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Result<(), VerifyError> {
    if holds { Ok(()) } else { Err(VerifyError::refused(cause())) }
}

/// Refuses the certificate if its kind of evidence has not `admitted` every feature of the claim.
pub(crate) fn ensure_covered(admitted: Result<(), Feature>) -> Result<(), VerifyError> {
    admitted.map_err(|feature| VerifyError::refused(format!("a ranking does not cover {feature}")))
}

/// For whoever makes a certificate, the checker's objection to it is a defect.
impl From<VerifyError> for Error {
    fn from(error: VerifyError) -> Self {
        match error {
            VerifyError::Limit(limit) => limit.into(),
            cause => Self::new(
                ErrorKind::Internal,
                format!(
                    "the result cannot be certified; if selfstab made it, that is a bug: {cause}"
                ),
            ),
        }
    }
}

impl From<EvalError> for VerifyError {
    fn from(error: EvalError) -> Self {
        Self::refused(error.to_string())
    }
}

impl From<ReplayError> for VerifyError {
    fn from(error: ReplayError) -> Self {
        match error {
            ReplayError::Limit(limit) => Self::Limit(limit),
            ReplayError::Step { step, .. } => {
                Self::Refused(Refusal { cause: error.to_string(), step: Some(step) })
            }
            other => Self::refused(other.to_string()),
        }
    }
}
