//! A lexicographic ranking by how often each machine can still move, once those before it have stopped.
//!
//! Its layers are closed under steps backward, so saturation finds them, and they are far smaller than
//! the sets that can still take so many steps. The sets that can have taken so many are often smaller
//! again, so a certificate gets the side that wins a [race](super::race).

use selfstab_base::Limit;

use super::{Analysis, Side};
use crate::space::{Combine, Region, Sets};
use crate::step_kind::StepKind;

/// Checking a layer takes one step, however long saturation took to find it.
const BIAS: f64 = 4.0;

impl<S: Sets> Analysis<'_, S> {
    /// The [counts of moves](Self::move_counts), unless it costs less to show that no illegal state has an endless past.
    pub fn counts_unless_dearer(&mut self) -> Result<Option<Vec<Vec<S::Set>>>, Limit> {
        let (mut race, mut left) = (self.race(BIAS)?, self.region(Region::Illegal)?);
        let (_, counts) = self.take_turn(&mut race, |this, side| match side {
            Side::Ahead => this.move_counts().map(Some),
            Side::Behind => this.wear_down(side, &mut left).map(|()| None),
        })?;
        match counts {
            None if self.sets.first(&left).is_some() => self.move_counts().map(Some),
            counts => Ok(counts),
        }
    }

    /// The side on which a layer for each number of steps costs less.
    pub fn cheaper_side(&mut self) -> Result<Side, Limit> {
        let (mut race, illegal) = (self.race(1.0)?, self.region(Region::Illegal)?);
        let mut left = [illegal.clone(), illegal];
        Ok(self
            .take_turn(&mut race, |this, side| this.wear_down(side, &mut left[side as usize]))?
            .0)
    }

    /// Drops the tuples without a neighbour on that `side` among those `left`, a step at a time, until all have one.
    fn wear_down(&mut self, side: Side, left: &mut S::Set) -> Result<(), Limit> {
        let steps = self.steps(StepKind { is_reversed: side == Side::Behind, ..self.reduced })?;
        loop {
            let kept = self.sets.preimage(&steps, left, left)?;
            if std::mem::replace(left, kept) == *left {
                return Ok(());
            }
        }
    }

    /// For each machine in turn, while it moves only finitely often in illegal runs: the layers from
    /// which it can move 0, 1, 2, … times, up to an empty one. The legal states must be closed.
    fn move_counts(&mut self) -> Result<Vec<Vec<S::Set>>, Limit> {
        let (illegal, legal) = (self.region(Region::Illegal)?, self.region(Region::Legal)?);
        let (mut counts, all) = (Vec::new(), self.sets.combine(Combine::Or, &illegal, &legal)?);
        for (nth, first) in self.encoding.homes().enumerate() {
            // Layers that do not have to tell legal states from others are simpler, and share more.
            let broad = if nth > 0 { self.layers(first, &all)? } else { None };
            let Some(layers) =
                broad.map_or_else(|| self.layers(first, &illegal), |it| Ok(Some(it)))?
            else {
                break;
            };
            counts.push(layers);
        }
        Ok(counts)
    }

    fn layers(&mut self, first: usize, within: &S::Set) -> Result<Option<Vec<S::Set>>, Limit> {
        let kind = StepKind { first, ..self.reduced };
        let (steps, own) =
            (self.steps(kind)?, self.steps(StepKind { moving: Some(first), ..kind })?);
        let mut layers = vec![within.clone()];
        while let Some(last) = layers.last().filter(|it| self.sets.first(it).is_some()) {
            self.problem.budget.progress(
                "ranking the machines",
                first as u64,
                Some(self.encoding.levels.len() as u64),
            )?;
            let moving = self.sets.preimage(&own, within, last)?;
            let next = self.sets.backward_reach(&steps, within, moving)?;
            if next == *last {
                return Ok(None);
            }
            layers.push(next);
        }
        Ok(Some(layers))
    }
}
