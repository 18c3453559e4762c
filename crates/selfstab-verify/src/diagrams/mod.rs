//! Evidence as decision diagrams, for instances whose states are too many to list and for every notion.
//!
//! `sets` wraps a library of others, `bits` evaluates expressions on its diagrams, `model` builds the
//! steps from those, and `proof` and `times` say what the certificate's sets have to show. `local` has the
//! arguments that look at one machine at a time.

mod bits;
mod expected;
mod local;
mod model;
mod proof;
mod sets;
mod stack;
mod times;

use std::collections::BTreeMap;

use selfstab_base::Limit;
use selfstab_state::replay::Replay;
use selfstab_state::{Feature, Features};
use serde::{Deserialize, Serialize};

pub use self::expected::{Expected, Symmetry};
pub use self::local::Moves;
pub use self::model::{Debt, Model, Steps};
pub use self::proof::{Derivation, Evidence, Need, Reason};
pub use self::sets::{Set, Table};
pub use self::stack::environment_for_ulimit;
use crate::error::{ensure, ensure_covered};
use crate::{Ranks, Unit, VerifyError, names};

/// Lists of sets, as they are stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagrams {
    /// The machines, in the order of their bits.
    pub order: Vec<usize>,
    /// The variables, by their positions in a state. Each machine's have their bits in this order, or else in that of the state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<usize>,
    /// The names of the shifted variables; none without a shift.
    pub shifted: Vec<String>,
    /// For rules with coins: whether the claim holds whatever they do.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub surely: bool,
    /// The times whose sets follow the steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forward: Vec<Unit>,
    /// By the part of the proof that uses them.
    pub parts: BTreeMap<String, Vec<Layer>>,
    /// How many nodes there are.
    pub nodes: usize,
    /// Their [`Table`].
    pub table: Ranks,
}

/// The number of a set, perhaps with a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Layer {
    /// Without one.
    Plain(u32),
    /// With one.
    Because(u32, Reason),
}

struct Stored<'a> {
    parts: BTreeMap<&'a str, std::slice::Iter<'a, Layer>>,
    /// Each with whether it reads a waiting bit.
    sets: Vec<(Set, bool)>,
    forward: &'a [Unit],
}

impl Evidence for Stored<'_> {
    fn next(
        &mut self,
        part: &str,
        _: Need<'_>,
    ) -> Result<Option<(Set, Option<Reason>)>, VerifyError> {
        let (number, reason) = match self.parts.get_mut(part).and_then(Iterator::next) {
            None => return Ok(None),
            Some(&Layer::Plain(number)) => (number, None),
            Some(&Layer::Because(number, reason)) => (number, Some(reason)),
        };
        let set = self.sets.get(number as usize).filter(|it| !it.1 || part == Unit::Rounds.name());
        let set = set
            .ok_or_else(|| VerifyError::refused(format!("{part}: {number} is no set of states")))?;
        Ok(Some((set.0.clone(), reason)))
    }

    fn is_forward(&self, unit: Unit) -> bool {
        self.forward.contains(&unit)
    }
}

impl Table {
    /// How many nodes it has.
    pub fn count(&self) -> usize {
        self.nodes.len() / 3
    }

    /// Its stored form.
    pub fn packed(&self, model: &Model<'_>) -> Result<Ranks, Limit> {
        Ranks::packed(&self.nodes, model.budget)
    }
}

impl Diagrams {
    /// The features that lists of sets can prove a claim about.
    #[rustfmt::skip]
    pub(crate) const SUPPORTS: Features = {
        use Feature::*;
        Features::new(&[
            Weak, Pseudo, Faults, Always, Start, LeadsTo, Random, Shared, Assume,
            Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
            Auxiliary, Channel, BothEnds, Unsure, ReadWrite, Byzantine,
        ])
    };

    /// What `conclude` makes of the proof that these sets begin, for the instance of `replay`.
    pub(crate) fn with<T: Send>(
        &self,
        replay: Replay<'_>,
        conclude: impl FnOnce(&mut Derivation<'_>) -> Result<T, VerifyError> + Send,
    ) -> Result<T, VerifyError> {
        let Replay { protocol, demon, notion, budget, .. } = replay;
        ensure_covered(Self::SUPPORTS.admit_under(protocol, demon, notion))?;
        ensure(!self.surely || protocol.is_by_chance(demon), || {
            "`surely` is for rules with `random`".to_owned()
        })?;
        let model = &Model::new(
            protocol,
            demon,
            [&self.order, &self.variables],
            names::shift(protocol, &self.shifted)?,
            budget,
        )?;
        model.run(|| {
            let bits = &model.bits;
            let is_waiting = Vec::from_iter(
                (0..=bits.current.last().copied().unwrap_or(0))
                    .map(|it| bits.waiting.contains(&it)),
            );
            let (sets, _memory) =
                bits.all
                    .import(&self.table, self.nodes, &bits.current, |it| is_waiting[it as usize])?;
            let parts =
                self.parts.iter().map(|(name, layers)| (name.as_str(), layers.iter())).collect();
            conclude(&mut Derivation::new(
                model,
                notion,
                &mut Stored { parts, sets, forward: &self.forward },
            )?)
        })
    }
}
