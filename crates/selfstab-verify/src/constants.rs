//! Evidence for each assignment of the constants apart.
//!
//! No step and no fault changes a constant, so every run stays within one assignment. An automorphism maps the runs of
//! one assignment to those of another, so one of each orbit is enough.

use std::collections::BTreeSet;

use selfstab_base::{Budget, Limit};
use selfstab_state::replay::Replay;
use selfstab_state::{Feature, Features, Protocol, Signs};
use serde::{Deserialize, Serialize};

use crate::diagrams::Diagrams;
use crate::error::ensure;
use crate::{Unit, VerifyError, orbits, side_by_side};

/// The most assignments that `assume` may allow.
const MAX_ASSIGNMENTS: usize = 1 << 16;

/// Diagrams for one assignment of each orbit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constants {
    /// Automorphisms, each as the image of every machine.
    pub permutations: Vec<Vec<usize>>,
    /// For each of the [`leaders`], in their order.
    pub parts: Vec<Diagrams>,
}

/// The least assignment of each orbit under `permutations`, rising.
pub fn leaders(
    protocol: &Protocol,
    permutations: &[Vec<usize>],
    budget: &Budget,
) -> Result<Vec<Vec<i64>>, VerifyError> {
    let constants = protocol.open_constants();
    ensure(!constants.is_empty(), || "the rules have no constant with several values".to_owned())?;
    let maps = orbits::automorphisms(protocol, permutations, budget)?;
    let assignments = protocol.assignments(MAX_ASSIGNMENTS);
    let assignments =
        assignments.ok_or(Limit::Size("the assignments of the constants are too many to list"))?;
    let (mut leaders, mut seen) = (Vec::new(), BTreeSet::new());
    for assignment in assignments {
        leaders.extend((!seen.contains(&assignment)).then(|| assignment.clone()));
        let mut stack = vec![assignment];
        while let Some(member) = stack.pop() {
            budget.poll()?;
            let state = protocol.state_with(&member);
            if seen.insert(member) {
                let images = maps.iter().map(|map| map.apply(protocol, &state));
                stack.extend(images.map(|image| constants.iter().map(|&at| image[at]).collect()));
            }
        }
    }
    Ok(leaders)
}

impl Constants {
    /// The features with which an instance stabilizes if each of its parts does, in the same words.
    pub const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak, Pseudo, Faults, Always, Start, LeadsTo, Shared, Assume, Invariant, Auxiliary,
            Channel, BothEnds, Unsure, ReadWrite, Byzantine,
        ])
    };

    /// Confirms the verdict. Gives a bound for each of the `times` that are claimed, and the signs.
    pub(crate) fn check(
        &self,
        replay: Replay<'_>,
        times: &[(Unit, u64)],
    ) -> Result<(Vec<u64>, Signs), VerifyError> {
        let Replay { protocol, demon, notion, budget, .. } = replay;
        let leaders = leaders(protocol, &self.permutations, budget)?;
        ensure(leaders.len() == self.parts.len(), || {
            format!(
                "there are {} parts, and the constants need {}",
                self.parts.len(),
                leaders.len()
            )
        })?;
        let confirm = |index: usize| {
            let values = &leaders[index];
            let part = protocol.with_constants(values);
            let protocol = &part.map_err(|error| VerifyError::refused(error.to_string()))?;
            let found = self.parts[index].with(
                Replay::new(protocol, demon, budget).under(notion),
                |proof| {
                    proof.stabilizes(false, times.iter().any(|&(unit, _)| unit != Unit::Rounds))?;
                    let bounds = times.iter().map(|&(unit, claimed)| proof.bound(unit, claimed));
                    Ok((bounds.collect::<Result<Vec<_>, _>>()?, proof.signs()?))
                },
            );
            found.map_err(|error| error.within(&format!("with the constants {values:?}")))
        };
        let all = side_by_side(leaders.len(), budget, confirm, VerifyError::is_limit)?;
        let worst = |time: usize| all.iter().map(|(bounds, _)| bounds[time]).max().unwrap_or(0);
        let bounds = (0..times.len()).map(worst).collect();
        let signs = all.into_iter().map(|(_, signs)| signs).reduce(Signs::with);
        Ok((bounds, signs.ok_or_else(|| VerifyError::refused("`assume` allows no state"))?))
    }
}
