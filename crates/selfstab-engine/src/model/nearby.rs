//! Small sets around the legal states, in which a cycle is cheap to look for.
//!
//! Each is a *box*: the tuples whose digits are all among some values. The first has the values of the
//! legal states, and each next one also those that a step from the last can write.

use itertools::Itertools;
use selfstab_base::{FastSet, Limit};
use selfstab_diagram::Node;

use super::Model;
use crate::transducer::Transducer;

impl Model<'_> {
    /// The boxes, growing. Each has at least half as many values again as the one before.
    pub fn boxes(&mut self, steps: &Transducer) -> Result<Vec<Node>, Limit> {
        let encoding = self.encoding.clone();
        let mut allowed = vec![false; encoding.widths.iter().copied().fold(0, usize::max)];
        let mut parts = FastSet::from_iter([self.legal]);
        for &width in &encoding.widths {
            let edges = parts.iter().cartesian_product(0..width);
            let edges = edges.map(|(&part, digit)| (digit, self.forest.child(part, digit)));
            let edges = edges.filter(|it| it.1 != Node::EMPTY).inspect(|it| allowed[it.0] = true);
            parts = edges.map(|it| it.1).collect();
        }
        let (mut boxes, mut values, mut searched) = (Vec::new(), Vec::new(), 0);
        loop {
            let earlier =
                std::mem::replace(&mut values, allowed.iter().positions(|&it| it).collect());
            if values == earlier || self.thresholds.box_share * values.len() > allowed.len() {
                return Ok(boxes);
            }
            if 2 * values.len() >= 3 * searched {
                searched = values.len();
                boxes.push((0..encoding.widths.len()).try_rfold(Node::FULL, |rest, level| {
                    self.forest
                        .build(level, |_, it| Ok(if allowed[it] { rest } else { Node::EMPTY }))
                })?);
            }
            let mut stages = FastSet::from_iter(steps.root);
            for &width in &encoding.widths {
                self.budget.poll()?;
                let edges =
                    stages.iter().cartesian_product(values.iter().filter(|&&it| it < width));
                let edges = edges.flat_map(|(&stage, &digit)| steps.follow(stage, digit));
                stages =
                    edges.inspect(|it| allowed[it.to as usize] = true).map(|it| it.next).collect();
            }
        }
    }
}
