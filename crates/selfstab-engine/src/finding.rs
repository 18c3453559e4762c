//! What the solvers have found of one problem.

use num_bigint::BigUint;
use selfstab_base::Limit;
use selfstab_state::{Basis, Shift, TimeUnit, Verdict, Worst};

use crate::{Census, Engine};

/// A verdict and, if it stabilizes, the worst time in each unit that was asked for.
pub(crate) type Timed = (Finding, Vec<(TimeUnit, Worst)>);

/// A verdict, and how it was reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The solver that gave it, or was trying to.
    pub engine: &'static str,
    /// What it rests on, unless it is undecided.
    pub basis: Option<Basis>,
    /// The symmetry that was proved and used.
    pub shift: Option<Shift>,
    /// How many automorphisms were proved and used, if there are any but the identity.
    pub automorphisms: Option<BigUint>,
    /// The verdict.
    pub verdict: Verdict,
    /// The counts of states, if the protocol was compiled.
    pub census: Option<Census>,
    /// For a randomized protocol: whether it stabilizes whatever the coins do, if that is known.
    pub surely: Option<bool>,
}

impl Finding {
    /// That of a search which `limit` kept from starting.
    pub fn stopped(engine: Engine, limit: Limit) -> Self {
        let verdict = Verdict::Undecided(limit);
        Self {
            engine: engine.name(),
            basis: None,
            shift: None,
            automorphisms: None,
            verdict,
            census: None,
            surely: None,
        }
    }
}
