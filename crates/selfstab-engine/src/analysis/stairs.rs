//! Sets of states that runs are in after so many rounds, as a proof on paper has them: its *stairs*.
//!
//! In a round each machine moves or loses its privilege. So the next stair need only have the states that can be
//! reached from this one after that has happened to machine 0, and also after it has to machine 1, and so on.
//! Those may be different runs, so a stair can have too many states. But no search follows more than one bit.

use selfstab_base::Limit;

use super::Analysis;
use crate::space::{Combine, Sets};
use crate::step_kind::{Mark, Movers, StepKind};

pub(super) struct Stairs<S: Sets> {
    /// Entry t has every illegal state that comes after t rounds, with any bits. No step leaves it for another illegal one.
    pub sets: Vec<S::Set>,
    kind: StepKind,
    /// The steps turned round, and those that give the bits any values.
    relations: Option<[S::Relation; 2]>,
    /// For each machine that has been looked at, the steps that set its bit.
    owing: Vec<S::Relation>,
    /// For the next stair: how many machines have been looked at, and the tuples that they leave.
    begun: Option<(usize, S::Set)>,
}

impl<S: Sets> Stairs<S> {
    /// For these `illegal` states, and steps of this `kind`.
    pub fn new(illegal: S::Set, kind: StepKind) -> Self {
        Self { sets: vec![illegal], kind, relations: None, owing: Vec::new(), begun: None }
    }

    pub fn last(&self) -> &S::Set {
        &self.sets[self.sets.len() - 1]
    }

    /// The stair after the last. The tuples `between` rounds are those without a bit.
    pub fn next(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        between: &S::Set,
    ) -> Result<S::Set, Limit> {
        let (last, mark) = (self.last().clone(), Some(Mark::Waiting));
        let [back, forget] = match &mut self.relations {
            Some(known) => known,
            unknown => unknown.insert([
                analysis.steps(StepKind { mark, ..self.kind.reversed() })?,
                analysis
                    .steps(StepKind { mark: Some(Mark::Unread), ..StepKind::by(Movers::Choose) })?,
            ]),
        };
        let (done, left) = self.begun.get_or_insert_with(|| (0, between.clone()));
        for home in analysis.encoding.homes().skip(*done) {
            if self.owing.len() == *done {
                let owe = StepKind { moving: Some(home), ..StepKind::by(Movers::Owe) };
                self.owing.push(analysis.steps(owe)?);
            }
            let sets = &mut *analysis.sets;
            let served = sets.preimage(&self.owing[*done], &last, &last)?;
            let waiting = sets.combine(Combine::Minus, &last, &served)?;
            let reached = sets.backward_reach(back, &last, waiting)?;
            (*done, *left) = (*done + 1, sets.combine(Combine::And, left, &reached)?);
        }
        let next = analysis.sets.preimage(forget, &last, left)?;
        self.begun = None;
        Ok(next)
    }
}
