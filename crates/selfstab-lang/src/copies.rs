//! Which files can be run under read/write atomicity. `Protocol::with_copies` has the lowering itself.

use selfstab_state::{Feature, Features};

use crate::Error;
use crate::term::Algorithm;

/// What a file may have beside copies. To write a neighbour's variable, or to send on a channel, is no part of that model.
#[rustfmt::skip]
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Always, Start, Unbounded, LeadsTo, Random, Assume, Invariant, StepClaim, Ghost, RuleFairness,
    ])
};

impl Algorithm {
    /// Refuses a file for which copies have no meaning.
    pub fn refuse_copies(&self) -> Result<(), Error> {
        SUPPORTS.admit_all(self.features().into_iter().map(|(feature, _)| feature)).map_err(
            |feature| {
                Error::Unsupported(format!("{feature} is not supported under read-write atomicity"))
            },
        )
    }
}
