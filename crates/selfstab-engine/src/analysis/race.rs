//! Shares the work between two searches for one answer: against the steps, and along them.
//!
//! Either can be a hundred times cheaper than the other, and nothing short of trying tells which. So the one
//! whose last turn was cheap takes the next. A turn that grows too dear is broken off, and taken up later
//! from what the sets remember. Work is counted, so every run chooses alike.

use selfstab_base::Limit;

use super::Analysis;
use crate::space::{Region, Sets};

/// What a search learns of a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    /// What can follow it. This search takes preimages, and is preferred.
    Ahead,
    /// What can have led to it. This one takes images.
    Behind,
}

pub(super) struct Race {
    /// What the last turn of each side took, or the one that was broken off has taken.
    prices: [u64; 2],
    /// The same for a turn that was broken off, and otherwise 0.
    begun: [u64; 2],
    /// All the work of each side.
    totals: [u64; 2],
    /// How many times as dear a turn ahead has to be, before the other side gets one.
    bias: f64,
}

impl Race {
    /// Expects the first turn behind to take so many `times` the usual work.
    pub fn raise_entry(&mut self, times: usize) {
        self.prices[1] = self.prices[1].saturating_mul(times as u64);
    }

    /// Gives every further turn to [`Side::Ahead`].
    pub fn leave_ahead_alone(&mut self) {
        self.prices[1] = u64::MAX;
    }
}

impl<S: Sets> Analysis<'_, S> {
    /// Without shortcuts, every turn goes to [`Side::Ahead`]. Where legal runs end, a proof of convergence is mostly a
    /// chain of simple sets that runs enter, so the side ahead gets little of the `bias` that it has elsewhere.
    pub(super) fn race(&mut self, bias: f64) -> Result<Race, Limit> {
        let (mut race, entry) = (
            Race { prices: [0, u64::MAX], begun: [0; 2], totals: [0; 2], bias },
            self.problem.thresholds.race_entry,
        );
        if S::IS_UNPREDICTABLE && self.takes_shortcuts() {
            let is_silent = self.space.first_in_both([Region::Legal, Region::Stuck])?.is_some();
            (race.bias, race.prices[1]) =
                if is_silent { (bias.min(2.0), entry) } else { (bias, 4 * entry) };
        }
        Ok(race)
    }

    /// The next `turn` that a side completes.
    pub(super) fn take_turn<T>(
        &mut self,
        race: &mut Race,
        mut turn: impl FnMut(&mut Self, Side) -> Result<T, Limit>,
    ) -> Result<(Side, T), Limit> {
        loop {
            // Even where its turns are the dearer, the side behind gets a share: they may grow cheaper.
            let share = (race.totals[0] as f64 / 4.0 / race.bias) as u64;
            let unspent = share.saturating_sub(race.totals[1] - race.begun[1]);
            let (offer, asked) =
                (unspent.max((race.prices[0] as f64 / race.bias) as u64), race.prices[1]);
            let (side, allowance) = match offer > asked {
                true => (Side::Behind, offer),
                false => (Side::Ahead, ((asked as f64 + 1.0) * 2.0 * race.bias).ceil() as u64),
            };
            let (index, before) = (side as usize, self.sets.work());
            self.sets.pause_at(
                1 + index,
                before.saturating_add(allowance - race.begun[index].min(allowance)),
            )?;
            let found = turn(self, side);
            self.sets.pause_at(0, u64::MAX)?;
            let work = self.sets.work() - before;
            race.totals[index] += work;
            race.prices[index] = race.begun[index] + work;
            race.begun[index] = if found.is_ok() { 0 } else { race.prices[index] };
            match found {
                Err(Limit::GaveWay) => {}
                found => return Ok((side, found?)),
            }
        }
    }
}
