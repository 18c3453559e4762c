//! One machine's actions, as diagrams over the states: where each outcome is possible, and what it writes.

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_diagram::Node;
use selfstab_state::{BinaryOp, Expr, Outcome};

use super::evaluate::{Evaluator, Operation, Truth};
use super::queues::{Sending, Traffic};

/// All its diagrams begin at `top`. Rules commute with a shift, so any state of an orbit stands for all.
pub(super) struct Rules {
    /// The first level that the machine owns or reads.
    pub top: usize,
    pub effects: Vec<Effect>,
    /// How many actions are enabled, where none has a fault.
    pub enabled: Node,
    /// What becomes of each queue that it may add to, if it adds nothing.
    pub idle: Vec<Sending>,
}

/// One outcome of one action.
pub(super) struct Effect {
    /// The position of the action among the machine's.
    pub action: usize,
    /// Where its guard holds, and it has weight.
    pub possible: Node,
    /// Where chance picks the outcome: how many enabled actions come before this one.
    pub rank: Node,
    /// Each level that it writes, with the new digit there; for a gap, with how far the variable advances.
    /// Those of queues are not among them.
    pub targets: Vec<(usize, Node)>,
    pub traffic: Traffic,
}

impl Evaluator<'_> {
    /// Compiles every machine. Predicates may then ask for their privileges.
    pub fn machines(&mut self, budget: &Budget) -> Result<Vec<Rules>, Limit> {
        let (count, mut all) = (self.encoding.protocol.machines().len(), Vec::new());
        for machine in 0..count {
            budget.progress("compiling", machine as u64, Some(count as u64))?;
            let rules = self.rules(machine, 0)?;
            self.enabled.push(self.forest.skip(0..rules.top, rules.enabled)?);
            all.push(rules);
        }
        Ok(all)
    }

    /// The tuples from level 0 in which a machine can move, and those in which its `rules` have a fault.
    pub fn privilege(&mut self, rules: &Rules) -> Result<Truth, Limit> {
        let Truth { holds, faulty } = self.truth_of(rules.enabled)?;
        let above = 0..rules.top;
        Ok(Truth {
            holds: self.forest.skip(above.clone(), holds)?,
            faulty: self.forest.skip(above, faulty)?,
        })
    }

    /// Diagrams that settle all that each action of `machine` does, in the states that have this `anchor`.
    pub fn meaning(&mut self, machine: usize, anchor: u32) -> Result<Vec<(usize, Node)>, Limit> {
        let Rules { effects, enabled, .. } = self.rules(machine, anchor)?;
        let mut parts = vec![(0, enabled)];
        for Effect { action, possible, targets, .. } in effects {
            parts.push((action, possible));
            for (_, target) in targets {
                parts.push((action, self.apply(Operation::If, &[possible, target, Node::EMPTY])?));
            }
        }
        Ok(parts)
    }

    fn rules(&mut self, machine: usize, anchor: u32) -> Result<Rules, Limit> {
        let (encoding, protocol) = (self.encoding, self.encoding.protocol);
        let own = &protocol.machines()[machine];
        let written = protocol.machines_written_by(machine).into_iter();
        let read = own
            .reads
            .iter()
            .copied()
            .chain(protocol.queues_from(machine))
            .flat_map(|variable| encoding.span(variable));
        let top =
            read.chain(written.flat_map(|other| encoding.levels_of(other))).min().unwrap_or(0);
        self.begin_at(top, anchor);

        let (mut effects, mut enabled, mut faulty) = (Vec::new(), Node::EMPTY, Node::EMPTY);
        for (index, action) in own.actions.iter().enumerate() {
            let guard = self.truth(&action.guard)?;
            faulty = self.forest.or(faulty, guard.faulty)?;
            let rank = if protocol.goal().is_random { enabled } else { Node::EMPTY };
            let mut weightless = guard.holds;
            for outcome in action.outcomes.iter().filter(|_| guard.holds != Node::EMPTY) {
                let weight = self.weight(outcome)?;
                let possible = self.forest.and(guard.holds, weight.holds)?;
                let (targets, outside) = self.targets(outcome)?;
                for (reached, fault) in [(guard.holds, weight.faulty), (possible, outside)] {
                    let fault = self.forest.and(reached, fault)?;
                    faulty = self.forest.or(faulty, fault)?;
                }
                weightless = self.forest.minus(weightless, possible)?;
                let traffic = self.traffic(machine, outcome)?;
                effects.push(Effect { action: index, possible, rank, targets, traffic });
            }
            faulty = self.forest.or(faulty, weightless)?;
            enabled = match enabled {
                Node::EMPTY => guard.holds,
                _ => self.apply(Operation::Binary(BinaryOp::Add), &[enabled, guard.holds])?,
            };
        }
        let idle =
            protocol.queues_from(machine).map(|queue| self.sending(queue, &[])).try_collect()?;
        Ok(Rules { top, effects, enabled: self.spoil(enabled, faulty)?, idle })
    }

    /// Where `outcome` has weight, and where that is negative or has no value.
    fn weight(&mut self, outcome: &Outcome) -> Result<Truth, Limit> {
        let weight = self.eval(&outcome.weight)?;
        let mut compare = |op| self.apply(Operation::Binary(op), &[weight, Node::EMPTY]);
        let (positive, proper) = (compare(BinaryOp::Gt)?, compare(BinaryOp::Ge)?);
        let proper = self.apply(Operation::Holds, &[proper])?;
        Ok(Truth {
            holds: self.apply(Operation::Holds, &[positive])?,
            faulty: self.forest.minus(Node::FULL, proper)?,
        })
    }

    /// The [targets](Effect::targets) of `outcome`, and where some value that it assigns is not in its domain.
    fn targets(&mut self, outcome: &Outcome) -> Result<(Vec<(usize, Node)>, Node), Limit> {
        let (encoding, mut outside) = (self.encoding, Node::EMPTY);
        let mut position = |this: &mut Self, variable: usize, is_new: bool| {
            let assigned =
                outcome.assignments.iter().find(|(other, _)| is_new && *other == variable);
            let value = this.eval(assigned.map_or(&Expr::Var(variable), |(_, value)| value))?;
            let position = this.apply(Operation::Position(variable as u32), &[value])?;
            let fault = this.apply(Operation::IsFault, &[position])?;
            outside = this.forest.or(outside, fault)?;
            Ok::<_, Limit>(position)
        };
        let mut levels = Vec::new();
        for &(variable, _) in &outcome.assignments {
            // A variable of one value has no level, and yet can be given another.
            position(self, variable, true)?;
            levels.extend(encoding.span(variable).filter(|&level| !encoding.is_queue(level)));
        }
        let mut targets = Vec::new();
        for level in levels.into_iter().sorted().dedup() {
            let mut target = Node::EMPTY;
            for place in &encoding.levels[level].places {
                let new = position(self, place.variable, true)?;
                target = if encoding.levels[level].is_gap {
                    let old = position(self, place.variable, false)?;
                    self.apply(Operation::Advance, &[old, new])?
                } else {
                    self.apply(Operation::Append(place.unit, place.size), &[target, new])?
                };
            }
            targets.push((level, target));
        }
        Ok((targets, outside))
    }
}
