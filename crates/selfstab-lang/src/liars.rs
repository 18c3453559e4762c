//! Which files and how many liars go together. `ground/liars.rs` has the lowering itself.

use selfstab_state::{Feature, Features, Lowering};

use crate::Error;
use crate::term::Algorithm;

/// What a file and its model may have beside liars.
#[rustfmt::skip]
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Byzantine, Always, Start, LeadsTo, Random, Assume, Invariant, StepClaim, Ghost, RuleFairness,
    ])
};

impl Algorithm {
    /// Refuses the liars of `lowering` where they have no meaning for it, with so many `machines`.
    pub fn refuse_liars(&self, lowering: Lowering, machines: i64) -> Result<(), Error> {
        let Some(liars) = lowering.byzantine.filter(|&liars| liars > 0) else { return Ok(()) };
        let used = self.features().into_iter().map(|(feature, _)| feature);
        if let Err(feature) = SUPPORTS.admit_all(Feature::of_lowering(lowering).chain(used)) {
            let message = format!("{feature} is not supported among Byzantine machines");
            return Err(Error::Unsupported(message));
        }
        match usize::try_from(machines) {
            _ if !self.starts.is_empty() => Err(Error::Unsupported(
                "`from` is not supported among Byzantine machines; a `start` line is".to_owned(),
            )),
            Ok(machines) if liars >= machines => Err(Error::NoHonestMachine { liars, machines }),
            _ => Ok(()),
        }
    }
}
