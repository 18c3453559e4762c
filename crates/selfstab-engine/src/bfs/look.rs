//! An estimate of the orbits and steps that a listing would have, from its symmetries and a sample of states.

use num_traits::ToPrimitive;
use selfstab_base::Error;
use selfstab_state::State;

use super::symmetry::Symmetry;
use crate::Problem;
use crate::samples::mean_of_samples;

/// With more orbits a listing is out of reach.
pub(crate) const MANY_ORBITS: f64 = (1 << 28) as f64;

/// What a look at a problem has shown.
pub(crate) struct Look<'a> {
    pub(super) symmetry: Symmetry<'a>,
    pub orbits: f64,
    /// How many steps a state has, on average.
    pub steps: f64,
}

impl<'a> Look<'a> {
    /// How many permutations of the machines there are.
    pub fn permutations(&self) -> f64 {
        self.symmetry.permutations().to_f64().unwrap_or(f64::INFINITY)
    }

    /// The work of making one state canonical.
    pub fn work(&self) -> u64 {
        self.symmetry.work()
    }

    pub fn new(problem: Problem<'a>, tuples: f64) -> Result<Self, Error> {
        let (protocol, symmetry) = (problem.protocol, Symmetry::new(problem)?);
        let mut orbits = tuples / symmetry.order().to_f64().unwrap_or(f64::INFINITY);
        // Twins with few values are often equal. Then the orbits are multisets, and many more.
        for class in &symmetry.twins {
            let values = protocol.machines()[class[0]]
                .owns
                .iter()
                .map(|&own| protocol.domain(own).size() as f64)
                .product::<f64>();
            orbits *= (0..class.len())
                .map(|earlier| 1.0 + earlier as f64 / values)
                .product::<f64>()
                .powf(if symmetry.sorts() { 1.0 } else { 0.5 });
        }
        let steps = |state: State| {
            protocol.most_steps(problem.demon, &state).map_or(0.0, |steps| steps as f64)
        };
        let steps = if orbits > MANY_ORBITS { 0.0 } else { mean_of_samples(protocol, steps) };
        Ok(Self { symmetry, orbits, steps })
    }
}
