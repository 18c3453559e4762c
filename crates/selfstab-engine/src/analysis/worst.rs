//! The worst times to a legal state, for an instance that stabilizes.
//!
//! Steps and moves are counted here, and rounds and movers in `rounds`. Where the sets have no quicker way, a
//! [clock](super::clock) has a layer of states for each time.

use selfstab_base::{Error, Fail, Limit};
use selfstab_state::{Demon, Scheduler, TimeUnit, Worst};

use super::clock::Clock;
use super::race::Side;
use super::reductions::connected_steps;
use super::{Analysis, broken_run};
use crate::Query;
use crate::space::{Combine, Longest, Region, Sets, TupleRun};
use crate::step_kind::{Movers, StepKind};

impl<S: Sets> Analysis<'_, S> {
    /// The worst time in `unit`.
    pub fn worst(&mut self, unit: TimeUnit) -> Result<Worst, Error> {
        self.reach()?;
        let found = match unit {
            TimeUnit::Rounds if !Scheduler::of(self.problem.demon).all_move => {
                self.most_rounds()?
            }
            TimeUnit::Movers => Some(self.most_movers()?),
            _ if !Query::Worst(unit).is_basic() => {
                return Err(Error::unsupported(format!("no engine measures {unit}")));
            }
            // The demon can go round a cycle as often as it likes, and be fair afterwards; and so can the coins.
            _ if self.may_linger()? => None,
            _ => Some(self.most_steps_or_moves(unit)?),
        };
        let Some((count, run)) = found else { return Ok(Worst::Unbounded) };
        self.confirmed(unit, count as u64, run)
    }

    /// The worst time `count`, with its `run` replayed if there is one.
    pub fn confirmed(
        &mut self,
        unit: TimeUnit,
        count: u64,
        run: Option<TupleRun>,
    ) -> Result<Worst, Error> {
        let Some(run) = run else { return Ok(Worst::Counted(count)) };
        let run = self.trace(&run.into())?;
        if self.replay(|it| it.time(&run, unit))? != count {
            return Err(Error::defect("a worst run does not take the time claimed"));
        }
        Ok(Worst::Attained { count, run })
    }

    /// Whether the illegal states have a cycle. Since the instance stabilizes, only fairness or chance can allow one.
    pub(super) fn may_linger(&mut self) -> Result<bool, Error> {
        Ok((!self.duties.is_empty() || self.problem.protocol.goal().is_random)
            && self.has_unfair_cycle()?)
    }

    fn most_steps_or_moves(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        let (demon, counts_moves) = (self.problem.demon, unit == TimeUnit::Moves);
        if !self.takes_shortcuts() {
            return self.by_layers(unit);
        }
        let (illegal, starts) = (self.region(Region::Illegal)?, self.start_set()?);
        let (all, fewer) = (StepKind::of(demon), connected_steps(self.problem));
        let asked = Longest { all, fewer, within: &illegal, starts: &starts, counts_moves };
        let Some((most, mut run)) = self.sets.longest(self.space, asked)? else {
            return self.by_layers(unit);
        };
        if self.sets.contains(&illegal, run.last()) {
            let (steps, legal) =
                (self.steps(StepKind::of(Demon::Synchronous))?, self.region(Region::Legal)?);
            self.sets.step_into(&steps, &mut run, &legal).ok_or_else(broken_run)?;
        }
        Ok((most as usize, self.problem.wants_runs.then_some(run)))
    }

    /// The same, from a layer for each time.
    fn by_layers(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        let counts_movers =
            unit == TimeUnit::Moves && !Scheduler::of(self.problem.demon).is_single();
        let most_movers = counts_movers.then_some(self.encoding.level_of.len());
        let clock =
            &mut Moves { kind: self.timed_steps(), most_movers, priced: [Vec::new(), Vec::new()] };
        let ahead = [self.region(Region::States)?, self.region(Region::Illegal)?];
        self.longest_by(clock, ahead)?
            .ok_or_else(|| Error::defect("a run without a cycle has no end"))
    }

    /// Some of the demon's steps, which have the same worst times.
    pub(super) fn timed_steps(&self) -> StepKind {
        if self.takes_shortcuts() {
            connected_steps(self.problem)
        } else {
            StepKind::of(self.problem.demon)
        }
    }
}

/// The clock of steps, or of moves.
struct Moves<S: Sets> {
    kind: StepKind,
    /// Where a step costs as much as it has movers, and not 1: the most that it can have.
    most_movers: Option<usize>,
    /// For each side, once it has had a turn.
    priced: [Vec<Priced<S>>; 2],
}

/// The steps of one cost.
struct Priced<S: Sets> {
    steps: S::Relation,
    cost: usize,
    /// Whether they can only end a run.
    is_last: bool,
}

impl<S: Sets> Moves<S> {
    /// The steps that can be taken in the layer for `time`, each with the layer that it has to lead to.
    fn usable(&self, side: Side, time: usize) -> impl Iterator<Item = (&S::Relation, usize)> {
        let usable = self.priced[side as usize]
            .iter()
            .filter(move |priced| !priced.is_last || time <= priced.cost);
        usable.map(move |priced| (&priced.steps, time.saturating_sub(priced.cost)))
    }

    fn price(&self, analysis: &mut Analysis<'_, S>, side: Side) -> Result<Vec<Priced<S>>, Limit> {
        let counts = self.most_movers.map_or(vec![None], |most| (1..=most).map(Some).collect());
        let mut kinds = vec![(StepKind { is_reversed: side == Side::Behind, ..self.kind }, false)];
        // Taken apart, a last step could get legal too soon. So it may also be one of all who can move.
        if side == Side::Ahead
            && self.most_movers.is_some()
            && self.kind.movers == Movers::Connected
        {
            kinds.push((StepKind::of(Demon::Synchronous), true));
        }
        let priced = itertools::iproduct!(kinds, counts).map(|((kind, is_last), count)| {
            Ok(Priced {
                steps: analysis.steps(StepKind { count, ..kind })?,
                cost: count.unwrap_or(1),
                is_last,
            })
        });
        priced.collect()
    }
}

impl<S: Sets> Clock<S> for Moves<S> {
    fn longest_tick(&self) -> usize {
        self.most_movers.unwrap_or(1)
    }

    fn next_layer(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
    ) -> Result<S::Set, Limit> {
        if self.priced[side as usize].is_empty() {
            self.priced[side as usize] = self.price(analysis, side)?;
        }
        // Each relation is tried only on the tuples for which those before it have no step.
        let (sets, mut doubtful) = (&mut *analysis.sets, layers[layers.len() - 1].clone());
        let (mut next, mut relations) = (None, self.usable(side, layers.len()).peekable());
        while let Some((steps, left)) = relations.next() {
            let part = sets.preimage(steps, &doubtful, &layers[left])?;
            if relations.peek().is_some() {
                doubtful = sets.combine(Combine::Minus, &doubtful, &part)?;
            }
            next = Some(match next {
                Some(others) => sets.combine(Combine::Or, &others, &part)?,
                None => part,
            });
        }
        Ok(next.unwrap_or(doubtful))
    }

    fn descend(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
        run: &mut TupleRun,
    ) -> Result<usize, Error> {
        let mut usable = self.usable(side, layers.len() - 1);
        let taken = usable
            .find(|&(steps, left)| analysis.sets.step_into(steps, run, &layers[left]).is_some());
        Ok(taken.ok_or_else(broken_run)?.1)
    }
}
