//! Drops the steps that lower a count which no step raises. A cycle returns to its count, so it has none of them.
//!
//! The count is that of the privileged machines, or else of the enabled actions. The transducer is run beside two copies of the
//! count's diagram, one reading the old tuple and one the new. The *gain* of a point of that product
//! is the most by which a step through it can still raise the count. If the root's is 0, the steps
//! that keep the count are the paths that give up no gain.

use std::cmp::Reverse;

use itertools::Itertools;
use selfstab_base::{FastMap, Limit, Memo};
use selfstab_diagram::{Function, Functions, Node};

use super::Model;
use crate::transducer::{Edge, Stage, Transducer};

/// The most edges that the count's diagram, or the product, may take to make.
const MAX_EDGES: usize = 1 << 24;

struct Product<'a> {
    steps: &'a Transducer,
    is_reversed: bool,
    counts: Functions,
    kept: Transducer,
    stages: FastMap<(usize, Vec<(u32, Edge)>), Stage>,
    /// For a stage and the shapes of the old and the new count: the gain, and the stage that attains it.
    points: Memo<(Stage, Node, Node), (i32, Stage)>,
    edges_tried: usize,
}

impl Transducer {
    /// The steps that keep one of the counts, if it is shown that none raises it.
    pub fn conserving(
        &self,
        model: &mut Model<'_>,
        is_reversed: bool,
    ) -> Result<Option<Self>, Limit> {
        let Some(root) = self.root else { return Ok(None) };
        let privileged = model.privileged.clone();
        let mut found = self.product(root, &privileged, is_reversed, model);
        if matches!(found, Err(Limit::GaveWay)) && model.can_choose()? {
            let effects = model
                .rules
                .iter()
                .flat_map(|rules| rules.effects.iter().map(|effect| (rules.top, effect)));
            let possible = effects.map(|(top, effect)| model.forest.skip(0..top, effect.possible));
            let possible: Vec<Node> = possible.collect::<Result<_, _>>()?;
            found = self.product(root, &possible, is_reversed, model);
        }
        match found {
            Err(Limit::GaveWay) => Ok(None),
            found => found.map(Some),
        }
    }

    /// For the count of the `counted` sets that a tuple is in.
    fn product(
        &self,
        root: Stage,
        counted: &[Node],
        is_reversed: bool,
        model: &Model<'_>,
    ) -> Result<Self, Limit> {
        let widths = &model.encoding.widths;
        let mut counts = Functions::new(widths, model.budget)?;
        counts.allowance = (MAX_EDGES / widths.iter().max().unwrap_or(&1)) as u64;
        let mut count = Function::ZERO;
        // A term costs as much as all that is above its last level, so the lowest go first.
        for &set in counted.iter().sorted_by_cached_key(|&&set| Reverse(model.forest.top(set))) {
            let one = counts.restrict(Function::ZERO.plus(1), &model.forest, set)?;
            let one_or_zero = counts.max(0, one, Function::ZERO)?;
            count = counts.sum(0, count, one_or_zero)?;
        }
        let mut product = Product {
            steps: self,
            is_reversed,
            counts,
            kept: Self::empty(model.budget)?,
            stages: FastMap::default(),
            points: Memo::new(model.budget)?,
            edges_tried: 0,
        };
        let (rise, root) = product.point(0, root, count, count)?;
        product.kept.root = (rise == 0).then_some(root);
        Ok(product.kept)
    }
}

impl Model<'_> {
    /// Whether some machine can have two moves at once.
    fn can_choose(&mut self) -> Result<bool, Limit> {
        for rules in &self.rules {
            let mut earlier = Node::EMPTY;
            for effect in &rules.effects {
                if self.forest.and(earlier, effect.possible)? != Node::EMPTY {
                    return Ok(true);
                }
                earlier = self.forest.or(earlier, effect.possible)?;
            }
        }
        Ok(false)
    }
}

impl Product<'_> {
    /// The most by which `new` can end above `old`, and the stage of the steps that do that.
    fn point(
        &mut self,
        level: usize,
        stage: Stage,
        old: Function,
        new: Function,
    ) -> Result<(i32, Stage), Limit> {
        let (key, so_far) =
            ((stage, old.shape(), new.shape()), new.levelled().1 - old.levelled().1);
        let (gain, kept) = match self.points.get(&key) {
            _ if stage == Stage::IDENTITY && key.1 == key.2 => (0, stage),
            Some(&known) => known,
            None => {
                let (rise, kept) = self.expand(level, stage, old, new)?;
                self.points.insert(key, (rise - so_far, kept))?;
                (rise - so_far, kept)
            }
        };
        if so_far + gain > 0 { Err(Limit::GaveWay) } else { Ok((so_far + gain, kept)) }
    }

    fn expand(
        &mut self,
        level: usize,
        stage: Stage,
        old: Function,
        new: Function,
    ) -> Result<(i32, Stage), Limit> {
        let (width, mut most, mut edges) = (self.counts.width(level), i32::MIN, Vec::new());
        for digit in 0..width {
            for edge in self.steps.follow(stage, digit) {
                let (from, to) = if self.is_reversed {
                    (edge.to as usize, digit)
                } else {
                    (digit, edge.to as usize)
                };
                let (old, new) = (self.counts.child(old, from), self.counts.child(new, to));
                let (rise, next) = self.point(level + 1, edge.next, old, new)?;
                if rise > most {
                    most = rise;
                    edges.clear();
                }
                edges.extend((rise == most).then_some((digit as u32, Edge { next, ..edge })));
                self.edges_tried += 1;
            }
        }
        if self.edges_tried > MAX_EDGES {
            return Err(Limit::GaveWay);
        }
        let is_whole = edges.len() == width && edges.iter().all(|it| it.1.next == Stage::IDENTITY);
        if stage == Stage::IDENTITY && is_whole {
            return Ok((most, stage));
        }
        let key = (level, edges);
        let kept =
            self.stages.get(&key).copied().map_or_else(|| self.kept.push(width, &key.1), Ok)?;
        self.stages.insert(key, kept);
        Ok((most, kept))
    }
}
