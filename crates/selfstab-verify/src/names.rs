//! The units of time and the shifts that a certificate refers to by name.

use selfstab_state::{Protocol, Shift, TimeUnit};
use serde::{Deserialize, Serialize};

use crate::VerifyError;
use crate::error::ensure;

/// What a certified time counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Choices of the demon.
    Steps,
    /// Actions of single machines.
    Moves,
    /// Rounds that are begun.
    Rounds,
}

impl From<Unit> for TimeUnit {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::Steps => Self::Steps,
            Unit::Moves => Self::Moves,
            Unit::Rounds => Self::Rounds,
        }
    }
}

impl Unit {
    /// Its name, which is also that of its part in diagrams.
    pub fn name(self) -> &'static str {
        TimeUnit::from(self).name()
    }
}

/// The shift of the variables with these names; none for no names.
pub(crate) fn shift(protocol: &Protocol, names: &[String]) -> Result<Option<Shift>, VerifyError> {
    let index = |name: &String| protocol.declarations().iter().position(|it| it.name == *name);
    let variables: Option<Vec<usize>> = names.iter().map(index).collect();
    let shift = variables.and_then(|variables| Shift::new(protocol, variables));
    ensure(names.is_empty() || shift.is_some(), || {
        format!("{names:?} are not variables of one size, so they cannot be shifted")
    })?;
    Ok(shift)
}
