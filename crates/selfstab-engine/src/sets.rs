//! Sets that are read a digit at a time, and so can follow a transducer.

use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;

use selfstab_base::{FastSet, Limit};
use selfstab_diagram::{Forest, Node};

use crate::space::{Sets, Visitor};
use crate::transducer::{Stage, Transducer};

pub(crate) trait Digitwise: Sets {
    /// The part of a set that begins with some digits.
    type Cursor: Copy + Eq + Hash;

    fn relation_of(&mut self, transducer: Arc<Transducer>) -> Self::Relation;

    /// The set of a diagram. The diagram lacks any [marks](crate::step_kind::Mark), so they may have any value.
    fn load(&mut self, forest: &Forest, set: Node) -> Result<Self::Set, Limit>;

    fn cursor(&self, set: &Self::Set) -> Self::Cursor;

    /// Moves past one digit. `None` means that no tuple of the set begins with these digits. An
    /// engine may put off noticing that until the last level.
    fn advance(
        &self,
        set: &Self::Set,
        cursor: Self::Cursor,
        level: usize,
        digit: u32,
    ) -> Option<Self::Cursor>;

    /// [`Sets::contains`]
    fn accepts(&self, set: &Self::Set, digits: &[u32]) -> bool {
        let advance = |cursor, (level, &digit)| self.advance(set, cursor, level, digit);
        digits.iter().enumerate().try_fold(self.cursor(set), advance).is_some()
    }

    /// [`Sets::for_each_step`]
    fn walk_steps(
        &self,
        transducer: &Transducer,
        from: &[u32],
        target: &Self::Set,
        visit: Visitor<'_>,
    ) {
        let fruitless = FastSet::default();
        let mut walk = StepWalk { sets: self, transducer, from, target, fruitless, visit };
        if let Some(root) = transducer.root {
            let _ = walk.extend(&mut Vec::new(), &mut Vec::new(), root, self.cursor(target));
        }
    }
}

/// A depth-first search through the product of a transducer, fed with `from`, and `target`.
struct StepWalk<'a, 'v, S: Digitwise> {
    sets: &'a S,
    transducer: &'a Transducer,
    from: &'a [u32],
    target: &'a S::Set,
    /// The points of the product from which no step can be completed.
    fruitless: FastSet<(usize, Stage, S::Cursor)>,
    visit: Visitor<'v>,
}

impl<S: Digitwise> StepWalk<'_, '_, S> {
    /// Visits every step with the prefix `movers` and `digits`, and tells whether there was one.
    fn extend(
        &mut self,
        movers: &mut Vec<usize>,
        digits: &mut Vec<u32>,
        stage: Stage,
        cursor: S::Cursor,
    ) -> ControlFlow<(), bool> {
        let level = digits.len();
        if level == self.from.len() {
            return (self.visit)(movers, digits).map_continue(|()| true);
        }
        if self.fruitless.contains(&(level, stage, cursor)) {
            return ControlFlow::Continue(false);
        }
        let (mut found, earlier_movers) = (false, movers.len());
        for edge in self.transducer.follow(stage, self.from[level] as usize) {
            if let Some(cursor) = self.sets.advance(self.target, cursor, level, edge.to) {
                digits.push(edge.to);
                movers.extend(edge.moved.then_some(level));
                found |= self.extend(movers, digits, edge.next, cursor)?;
                digits.pop();
                movers.truncate(earlier_movers);
            }
        }
        if !found {
            self.fruitless.insert((level, stage, cursor));
        }
        ControlFlow::Continue(found)
    }
}
