//! What a file claims.

use selfstab_state::{Liveness, Property, Stabilization};

use crate::Program;

impl Program {
    /// Whether it gives a ghost a first value.
    pub fn starts_ghosts(&self) -> bool {
        !self.parts().1.first_values.is_empty()
    }

    /// Whether it has a `channel` line.
    pub fn has_channels(&self) -> bool {
        !self.parts().1.channels.is_empty()
    }

    /// Whether it has a `fair` line.
    pub fn has_fair_rules(&self) -> bool {
        !self.parts().1.fair.is_empty()
    }

    /// The properties that a verdict on this file covers.
    pub fn properties(&self, stabilization: Stabilization) -> Vec<Property> {
        let algorithm = self.parts().1;
        let asked = [
            (Property::Convergence, true),
            (Property::Closure, stabilization != Stabilization::Pseudo),
            (Property::Safe, algorithm.claims.iter().any(|claim| claim.kind.is_of_legal())),
            (Property::Invariant, algorithm.claims.iter().any(|claim| !claim.kind.is_of_legal())),
            (Property::Silent, algorithm.liveness == Liveness::Silent),
            (Property::Live, algorithm.liveness == Liveness::EveryMachine),
            (Property::LeadsTo, !algorithm.responses.is_empty()),
        ];
        asked.into_iter().filter_map(|(property, is_asked)| is_asked.then_some(property)).collect()
    }
}
