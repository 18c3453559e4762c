//! The longest run in steps or moves, found from both of its ends.
//!
//! For each t, the states that can still take t or more form a *layer*, and so do the illegal states that can
//! have taken t already. Each follows from the layers before it. The two sides [race](super::race), and
//! once their latest layers have no state in common, the longest run passes through two that do.

use selfstab_base::{Error, Limit};
use selfstab_state::{Demon, Scheduler, TimeUnit};

use super::race::Side;
use super::{Analysis, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::{Movers, StepKind};

/// The turns of both sides add up, so few of those behind are wasted.
const BIAS: f64 = 1.0;

/// Counts steps, or moves.
struct Clock<S: Sets> {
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

impl<S: Sets> Clock<S> {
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

    /// The layer of `side` that follows these `layers`.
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

    /// Extends `run`, which ends in the last of these `layers`, into an earlier one, and tells which. On the
    /// side behind, the run goes against the steps.
    fn descend(
        &self,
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

impl<S: Sets> Analysis<'_, S> {
    /// The most steps or moves, where no illegal state is on a cycle; and a run that takes them, if one is wanted.
    pub(super) fn by_layers(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        let counts_movers =
            unit == TimeUnit::Moves && !Scheduler::of(self.problem.demon).is_single();
        let most_movers = counts_movers.then_some(self.encoding.level_of.len());
        let clock =
            &mut Clock { kind: self.timed_steps(), most_movers, priced: [Vec::new(), Vec::new()] };
        let ahead = [self.region(Region::States)?, self.region(Region::Illegal)?];
        if self.sets.first(&ahead[1]).is_none() {
            let run = TupleRun::new(self.first_start(&ahead[0])?);
            return Ok((0, self.problem.wants_runs.then_some(run)));
        }
        let (tick, mut race) = (most_movers.unwrap_or(1), self.race(BIAS)?);
        let mut layers = [ahead.to_vec(), vec![ahead[1].clone()]];
        // The times behind and ahead of some state. A step may pass over a layer, so the test looks further back.
        let mut best = (0, 1);
        loop {
            self.problem.budget.progress("the longest runs", (best.0 + best.1) as u64, None)?;
            let (side, next) = match layers[0].len() > tick {
                true => self.take_turn(&mut race, |this, side| {
                    clock.next_layer(this, side, &layers[side as usize])
                })?,
                false => (Side::Ahead, clock.next_layer(self, Side::Ahead, &layers[0])?),
            };
            layers[side as usize].push(next);
            let times = (layers[1].len().saturating_sub(tick), layers[0].len() - 1);
            if !self.sets.meet(&layers[1][times.0], &layers[0][times.1])? {
                break;
            }
            best = times;
        }
        let [ahead, behind] = &layers;
        for (before, layer) in behind.iter().enumerate().skip(best.0 + 1) {
            let mut after = (best.0 + best.1 + 1).saturating_sub(before).max(1);
            while after < ahead.len() && self.sets.meet(layer, &ahead[after])? {
                (best, after) = ((before, after), after + 1);
            }
        }
        let run = self
            .problem
            .wants_runs
            .then(|| self.run_through(clock, &behind[..=best.0], &ahead[..=best.1]));
        Ok((best.0 + best.1, run.transpose()?))
    }

    /// A run from a start through the last layers of both sides.
    fn run_through(
        &mut self,
        clock: &Clock<S>,
        behind: &[S::Set],
        ahead: &[S::Set],
    ) -> Result<TupleRun, Error> {
        let both =
            self.sets.combine(Combine::And, &behind[behind.len() - 1], &ahead[ahead.len() - 1])?;
        // No end of a run takes longer than the whole, so a start is among the worst of the reached states.
        let middle = match behind.len() {
            1 => self.first_start(&both)?,
            _ => self.sets.first(&both).ok_or_else(broken_run)?,
        };
        let mut run = TupleRun::new(middle);
        for (side, mut layers) in [(Side::Behind, behind), (Side::Ahead, ahead)] {
            while layers.len() > 1 {
                layers = &layers[..=clock.descend(self, side, layers, &mut run)?];
            }
            if side == Side::Behind && behind.len() > 1 {
                run.states.reverse();
                run.movers.reverse();
                run = self.with_stem(run.into())?.run;
            }
        }
        Ok(run)
    }
}
