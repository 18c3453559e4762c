//! A [`Model`] is a [`Space`] for every kind of sets that are read a digit at a time.

use selfstab_base::Limit;
use selfstab_diagram::Node;
use selfstab_state::Expr;

use super::Model;
use super::evaluate::Evaluator;
use crate::sets::Digitwise;
use crate::space::{Region, Space, TupleRun, escape_on};
use crate::step_kind::StepKind;
use crate::symbolic::Symbolic;

impl<S: Digitwise> Space<S> for Model<'_> {
    fn region(&mut self, sets: &mut S, region: Region) -> Result<S::Set, Limit> {
        sets.load(&self.forest, self.diagram(region))
    }

    fn steps(&mut self, sets: &mut S, kind: StepKind) -> Result<S::Relation, Limit> {
        Ok(sets.relation_of(self.transducer(kind)?))
    }

    fn has_faults(&self) -> bool {
        [self.halting, self.unclear] != [Node::EMPTY; 2]
    }

    fn meeting(&mut self, sets: &mut S, condition: &Expr) -> Result<S::Set, Limit> {
        let truth =
            Evaluator::new(&self.encoding, &mut self.forest, self.budget)?.truth(condition)?;
        sets.load(&self.forest, truth.holds)
    }

    fn near_legal(
        &mut self,
        sets: &mut S,
        kind: StepKind,
        nth: usize,
    ) -> Result<Option<S::Set>, Limit> {
        let steps = self.transducer(kind)?;
        self.boxes(&steps)?.get(nth).map(|&it| sets.load(&self.forest, it)).transpose()
    }

    fn first_in_both(&mut self, [one, other]: [Region; 2]) -> Result<Option<Vec<u32>>, Limit> {
        let both = self.forest.and(self.diagram(one), self.diagram(other))?;
        Ok(self.forest.first(both))
    }

    /// One step is cheap on diagrams, whichever sets the rest of the search uses.
    fn escape(&mut self, kind: StepKind) -> Result<Option<TupleRun>, Limit> {
        let mut sets = Symbolic::new(self.encoding.widths.clone(), self.thresholds, self.budget)?;
        escape_on(self, &mut sets, kind)
    }

    fn is_privileged(&self, level: usize, digits: &[u32]) -> bool {
        self.forest.follow(self.diagram(Region::Privileged(level)), digits) == Node::FULL
    }
}
