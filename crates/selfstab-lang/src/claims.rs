//! What a file claims.

use selfstab_state::{Liveness, Property, Stabilization};

use crate::Program;

impl Program {
    /// The properties that a verdict on this file covers.
    pub fn properties(&self, stabilization: Stabilization) -> Vec<Property> {
        let algorithm = self.parts().1;
        let asked = [
            (Property::Convergence, true),
            (Property::Closure, stabilization != Stabilization::Pseudo),
            (Property::Safe, algorithm.safe.is_some()),
            (Property::Silent, algorithm.liveness == Liveness::Silent),
            (Property::Live, algorithm.liveness == Liveness::EveryMachine),
            (Property::LeadsTo, !algorithm.responses.is_empty()),
        ];
        asked.into_iter().filter_map(|(property, is_asked)| is_asked.then_some(property)).collect()
    }
}
