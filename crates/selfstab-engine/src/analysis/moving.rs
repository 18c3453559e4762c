//! A lexicographic ranking by how often each machine can still move, once those before it have stopped.
//!
//! Its layers are closed under steps backward, so saturation finds them, and they are far smaller than
//! the sets that can still take so many steps.

use selfstab_base::Limit;

use super::Analysis;
use crate::space::{Combine, Region, Sets};
use crate::step_kind::StepKind;

impl<S: Sets> Analysis<'_, S> {
    /// For each machine in turn, while it moves only finitely often in illegal runs: the layers from
    /// which it can move 0, 1, 2, … times, up to an empty one. The legal states must be closed.
    pub fn move_counts(&mut self) -> Result<Vec<Vec<S::Set>>, Limit> {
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
