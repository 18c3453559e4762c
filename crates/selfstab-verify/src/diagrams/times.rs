//! Bounds on the worst times, from a set for each time.
//!
//! Backward, the set for t has the states from which a run can still take t. Forward, it has those at which a run can
//! have taken t. Either list is enough, and one is often far smaller than the other.

use super::bits::ByValue;
use super::local::Moves;
use super::proof::{Derivation, Need};
use crate::{Unit, VerifyError};

impl Derivation<'_> {
    /// A time that no run from a start exceeds. Rounds need no sets where [settling](Moves::settling) shows the time `claimed`.
    pub fn bound(&mut self, unit: Unit, claimed: u64) -> Result<u64, VerifyError> {
        let (model, is_forward) = (self.model, self.evidence.is_forward(unit));
        let choices = match unit {
            Unit::Rounds => {
                let settled = Moves::settling(model, &self.illegal, claimed)?;
                return settled.map_or_else(|| self.rounds(is_forward), Ok);
            }
            Unit::Steps => ByValue::from([(1, model.constant(true))]),
            Unit::Moves => model.by_movers()?.split_off(&1),
        };
        // Only the last step of a run cannot be divided, since that might get legal part of the way.
        let (indivisible, mut costs) = (Moves::indivisible(model, &model.steps)?, Vec::new());
        for (cost, choices) in choices {
            let steps = model.only(&indivisible, &choices)?;
            costs.push((cost as usize, steps, model.sources_of(&choices)?));
        }
        // Backward, entry t has every reached state from which a run can take t or more, and is needed while it has
        // a start. Forward, it has every illegal state at which a run has taken t or more.
        let mut at_least = match is_forward {
            true => vec![self.illegal.clone()],
            false => vec![model.states.clone(), self.illegal.clone()],
        };
        loop {
            let time = at_least.len();
            if !is_forward && at_least[time - 1].and(&self.starts)?.is_empty() {
                return Ok(time as u64 - 2);
            }
            let (mut longer, mut can_end) = (model.constant(false), false);
            for (cost, steps, sources) in &costs {
                let earlier = &at_least[time.saturating_sub(*cost)];
                can_end = can_end || (is_forward && !sources.and(earlier)?.is_empty());
                longer = longer.or(&match !is_forward && time <= *cost {
                    true => sources.clone(),
                    false => model.follow(steps, earlier, is_forward)?,
                })?;
            }
            if is_forward && !can_end {
                return Ok(time as u64 - 1);
            }
            let longer = longer.and(&self.illegal)?;
            let (set, _) = self.take(unit.name(), Need::Superset(&longer))?;
            model.refuse_any(
                &longer.minus(&set)?,
                "a layer lacks a state that can take that long",
            )?;
            at_least.push(set);
        }
    }

    /// A round waits for a machine until that has moved, or has been seen without a privilege.
    fn rounds(&mut self, is_forward: bool) -> Result<u64, VerifyError> {
        let (model, bits, illegal) = (self.model, &self.model.bits, self.illegal.clone());
        let (mut clearing, mut is_over) = (bits.all.constant(true), illegal.clone());
        for (machine, &bit) in bits.waiting.iter().enumerate().rev() {
            let is_awaited = bits.all.bit(bit)?.and(&model.privileged[machine])?;
            clearing = clearing
                .and(&bits.all.bit(bit + 1)?.iff(&is_awaited.minus(&model.moves(machine)?)?)?)?;
            is_over = is_over.minus(&is_awaited)?;
        }
        let (steps, all_wait) =
            (model.only(&model.steps, &clearing)?, bits.cube(&bits.waiting, 0)?);
        // The sets pass through each round from one of its ends to the other.
        let (near, far, last) = match is_forward {
            true => (&all_wait, &is_over, illegal.clone()),
            false => (&is_over, &all_wait, self.starts.clone()),
        };
        // Backward, it has every reached state from which a run can begin more than `count` rounds.
        // Forward, it has every illegal state at which a run begins a round after `count` others.
        let (mut longer, mut count) = (illegal.clone(), 0);
        while !longer.and(&last)?.is_empty() {
            let from = near.and(&longer)?;
            let under_way =
                self.closed(Unit::Rounds.name(), &from, &illegal, &steps, !is_forward)?;
            (longer, count) = (under_way.and_exists(far, &all_wait)?, count + 1);
        }
        Ok(count)
    }
}
