//! Drops the moves of a *layer* that has no cycle of its own.
//!
//! A layer is the variables of one name, with all that their rules read or write, and so on. Forget every other
//! level: a cycle becomes a closed walk of the layer's own steps. If those have no cycle, the walk stands still,
//! so the layer is constant on every cycle. That takes a search of the layer alone, which is far smaller.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Limit, Memo};
use selfstab_diagram::Node;
use selfstab_state::{Protocol, Scheduler};

use super::Model;
use super::pairs::{Axis, MOVE};
use crate::sets::Digitwise;
use crate::space::Sets;
use crate::step_kind::{Movers, StepKind};
use crate::symbolic::Symbolic;

/// A layer whose search takes more nodes than this is left as it is.
const MAX_WORK: u64 = 1 << 20;

impl Model<'_> {
    /// Takes out of `moves`, the options of each machine, those that change a layer without a cycle of `movers`.
    pub(super) fn drop_settling_layers(
        &mut self,
        moves: &mut [Node],
        movers: Movers,
    ) -> Result<(), Limit> {
        for layer in self.layers() {
            let mut own = Vec::new();
            for (machine, &all) in moves.iter().enumerate() {
                let class = |axis, digit| match axis {
                    Axis::Old(level) | Axis::Change(level) if layer[level] => digit,
                    _ => 0,
                };
                let seen = self.pairs.blur(all, &class, &mut Memo::new(self.budget)?)?;
                let (within, idle) = (
                    self.doing(machine, MOVE, |level| layer[level])?,
                    self.doing(machine, MOVE, |_| false)?,
                );
                let changing = self.pairs.forest.minus(within, idle)?;
                own.push(self.pairs.forest.and(seen, changing)?);
            }
            if own.iter().all(|&moves| moves == Node::EMPTY) || self.may_cycle(&own, movers)? {
                continue;
            }
            for (machine, moves) in moves.iter_mut().enumerate() {
                let levels = self.rules[machine].top..layer.len();
                let still = |axis| matches!(axis, Axis::Change(level) if layer[level]).then_some(0);
                let still = self.pairs.cube(levels, still)?;
                *moves = self.pairs.forest.and(*moves, still)?;
            }
        }
        Ok(())
    }

    /// Whether these `options` have a cycle, or that is not known. Of the `movers` of a step, any may be those
    /// that change the layer.
    fn may_cycle(&mut self, options: &[Node], movers: Movers) -> Result<bool, Limit> {
        let movers = match movers {
            Movers::Of(Scheduler { all_move: false, .. }) | Movers::Connected => movers,
            _ => Movers::Of(Scheduler::ANY),
        };
        // A layer that settles is silent, and then its images are mostly simpler than its preimages.
        let steps = self.together(options, movers)?;
        let steps = self.pairs.transducer(steps, StepKind::by(movers).reversed())?;
        let sets = Symbolic::new(self.encoding.widths.clone(), self.thresholds, self.budget)?;
        let sets = &mut sets.with_max_work(MAX_WORK);
        let (steps, all) = (sets.relation_of(steps.into()), sets.load(&self.forest, Node::FULL)?);
        match sets.trim(&steps, all) {
            Err(Limit::GaveWay) => Ok(true),
            endless => Ok(sets.first(&endless?).is_some()),
        }
    }

    /// For each layer that leaves something to forget, the smallest first: which levels hold it. A gap joins two
    /// shifted variables, so a layer has all gaps or none.
    fn layers(&self) -> Vec<Vec<bool>> {
        let (protocol, levels) = (self.encoding.protocol, &self.encoding.levels);
        let holding = |layer: BTreeSet<usize>| {
            let holds = levels.iter().map(|level| {
                level
                    .places
                    .iter()
                    .any(|place| layer.contains(&protocol.variables()[place.variable].declaration))
            });
            let has_gap = holds.clone().zip(levels).any(|(holds, level)| holds && level.is_gap);
            holds.zip(levels).map(|(holds, level)| holds || (has_gap && level.is_gap)).collect_vec()
        };
        let is_proper = |layer: &Vec<bool>| {
            let mut others = levels
                .iter()
                .zip(layer)
                .filter(|(_, held)| !**held)
                .flat_map(|(level, _)| &level.places);
            others.any(|place| !protocol.declaration(place.variable).constant)
        };
        let layers = declared_layers(protocol).into_iter().map(holding).filter(is_proper).unique();
        layers.sorted_by_key(|layer| layer.iter().filter(|&&held| held).count()).collect()
    }
}

/// For each declaration, it and those on which it depends.
fn declared_layers(protocol: &Protocol) -> Vec<BTreeSet<usize>> {
    let declaration = |variable: usize| protocol.variables()[variable].declaration;
    let count = protocol.declarations().len();
    let mut layers = (0..count).map(|own| BTreeSet::from([own])).collect_vec();
    for action in
        protocol.machines().iter().flat_map(|machine| &machine.actions).filter(|_| count > 1)
    {
        let used = action.variables().into_iter().map(declaration).collect_vec();
        action.assignments().for_each(|&(written, _)| layers[declaration(written)].extend(&used));
    }
    for (via, from) in (0..count).cartesian_product(0..count) {
        if layers[from].contains(&via) {
            layers[from] = &layers[from] | &layers[via];
        }
    }
    layers
}
