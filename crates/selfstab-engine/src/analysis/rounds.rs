//! Rounds, and the machines that move at all. Both give each machine a bit, which its move clears.

use selfstab_base::{Error, Limit};

use super::layers::Layers;
use super::race::Side;
use super::stairs::Stairs;
use super::{Analysis, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::step_kind::{Mark, Movers, StepKind};

/// A set bit is a machine that the round still waits for, and the layers have only tuples without one. A round
/// is allowed to end late, which can only give fewer.
struct Rounds<S: Sets> {
    kind: StepKind,
    illegal: S::Set,
    /// For each side once it has had a turn: the steps within a round, and the one that begins a round.
    relations: [Option<[S::Relation; 2]>; 2],
    /// For each side and layer, the tuples within the round next to it. Ahead, a run gets from them to the
    /// layer; behind, from the layer to them.
    under_way: [Vec<S::Set>; 2],
}

impl<S: Sets> Rounds<S> {
    /// With the first two layers ahead.
    fn new(analysis: &mut Analysis<'_, S>) -> Result<(Self, [S::Set; 2]), Limit> {
        let (kind, illegal) = (analysis.timed_steps(), analysis.region(Region::Illegal)?);
        let [steps, begin] = relations(analysis, kind, Side::Ahead)?;
        let between = analysis.sets.preimage(&begin, &illegal, &illegal)?;
        let (relations, under_way) =
            ([Some([steps, begin]), None], [vec![illegal.clone()], Vec::new()]);
        let rounds = Self { kind, illegal, relations, under_way };
        Ok((rounds, [analysis.region(Region::Legal)?, between]))
    }
}

fn relations<S: Sets>(
    analysis: &mut Analysis<'_, S>,
    kind: StepKind,
    side: Side,
) -> Result<[S::Relation; 2], Limit> {
    let marked =
        |kind| StepKind { mark: Some(Mark::Waiting), is_reversed: side == Side::Behind, ..kind };
    Ok([analysis.steps(marked(kind))?, analysis.steps(marked(StepKind::by(Movers::NewRound)))?])
}

impl<S: Sets> Rounds<S> {
    /// The layer of `side` that follows these `layers`.
    fn next_layer(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
    ) -> Result<S::Set, Limit> {
        let known = self.relations[side as usize].take();
        let known = known.map_or_else(|| relations(analysis, self.kind, side), Ok)?;
        let [steps, begin] = &*self.relations[side as usize].insert(known);
        let (sets, last) = (&mut *analysis.sets, &layers[layers.len() - 1]);
        let (under_way, next);
        if side == Side::Ahead {
            under_way = sets.backward_reach(steps, &self.illegal, last.clone())?;
            next = sets.preimage(begin, &self.illegal, &under_way)?;
        } else {
            let begun = sets.preimage(begin, &self.illegal, last)?;
            under_way = sets.backward_reach(steps, &self.illegal, begun)?;
            next = sets.combine(Combine::And, &under_way, &layers[0])?;
        }
        self.under_way[side as usize].push(under_way);
        Ok(next)
    }

    /// Adds to the layers `ahead` one for each of the `stairs` before their last, if some run takes that many more
    /// rounds. It would pass through the stairs in turn, so each round is searched within its own.
    fn climb_down(
        &mut self,
        sets: &mut S,
        stairs: &[S::Set],
        ahead: &mut Vec<S::Set>,
    ) -> Result<bool, Error> {
        let [steps, begin] = self.relations[0].as_ref().ok_or_else(broken_run)?;
        let (last, earlier) = stairs.split_last().ok_or_else(broken_run)?;
        let mut layers = vec![sets.combine(Combine::And, &ahead[ahead.len() - 1], last)?];
        let mut under_way = Vec::new();
        for stair in earlier.iter().rev() {
            let within = sets.backward_reach(steps, stair, layers[layers.len() - 1].clone())?;
            layers.push(sets.preimage(begin, stair, &within)?);
            under_way.push(within);
        }
        let is_taken = sets.first(&layers[layers.len() - 1]).is_some();
        if is_taken {
            ahead.pop();
            self.under_way[0].truncate(ahead.len());
            self.under_way[0].append(&mut under_way);
            ahead.append(&mut layers);
        }
        Ok(is_taken)
    }

    /// A run from a start in the last of the layers `ahead`, through all the others.
    fn run(&self, analysis: &mut Analysis<'_, S>, ahead: &[S::Set]) -> Result<TupleRun, Error> {
        let [steps, _] = self.relations[0].as_ref().ok_or_else(broken_run)?;
        let (first, goals) = ahead.split_last().ok_or_else(broken_run)?;
        let is_greedy = analysis.takes_shortcuts() && !analysis.may_linger()?;
        let mut run = TupleRun::new(analysis.first_start(first)?);
        for (goal, under_way) in goals.iter().zip(&self.under_way[0]).rev() {
            let mut round = TupleRun::new(analysis.marked(run.last(), 1));
            if is_greedy {
                analysis.head_for(steps, &mut round, goal, under_way)?;
            } else if !Layers::new(steps, &self.illegal, goal.clone())
                .extend_to_goal(analysis.sets, &mut round)?
            {
                return Err(broken_run());
            }
            for (movers, next) in round.steps().filter(|(movers, _)| !movers.is_empty()) {
                run.push(movers.to_vec(), next.clone());
            }
        }
        Ok(run)
    }
}

impl<S: Sets> Analysis<'_, S> {
    /// `None` if rounds are unbounded. The layers ahead race with the [stairs](super::stairs), until the latest of each
    /// have no state in common. That bounds the rounds, and most often some run takes that many.
    pub(super) fn most_rounds(&mut self) -> Result<Option<(usize, Option<TupleRun>)>, Error> {
        let (mut rounds, [legal, between]) = Rounds::new(self)?;
        // Stairs are at their best where several variables settle one after another.
        let bias = if self.problem.protocol.declarations().len() > 1 { 0.25 } else { 1.0 };
        let (mut race, mut stairs) =
            (self.race(bias)?, Stairs::new(rounds.illegal.clone(), rounds.kind));
        // A stair takes a search for each machine.
        race.raise_entry(self.encoding.level_of.len().div_ceil(4));
        let mut ahead = vec![legal];
        ahead.extend(self.sets.first(&between).map(|_| between.clone()));
        while ahead.len() > 1 {
            let (last, done) = (&ahead[ahead.len() - 1], ahead.len() + stairs.sets.len() - 2);
            self.problem.budget.progress("rounds", done as u64, None)?;
            let (side, next) = self.take_turn(&mut race, |this, side| match side {
                Side::Ahead => rounds.next_layer(this, side, &ahead),
                Side::Behind => stairs.next(this, &between),
            })?;
            match side {
                Side::Ahead if next == *last => return Ok(None),
                Side::Ahead if self.sets.meet(&next, stairs.last())? => ahead.push(next),
                Side::Behind if next == *stairs.last() => race.leave_ahead_alone(),
                Side::Behind if self.sets.meet(&next, last)? => stairs.sets.push(next),
                // A bound that is off by more than one would take a search for each.
                _ if rounds.climb_down(self.sets, &stairs.sets, &mut ahead)?
                    || rounds.climb_down(
                        self.sets,
                        &stairs.sets[..stairs.sets.len() - 1],
                        &mut ahead,
                    )? =>
                {
                    break;
                }
                _ => {
                    rounds.under_way[0].truncate(ahead.len() - 1);
                    stairs.sets.truncate(1);
                    race.leave_ahead_alone();
                }
            }
        }
        let run = self.problem.wants_runs.then(|| rounds.run(self, &ahead));
        Ok(Some((ahead.len() - 1, run.transpose()?)))
    }

    /// The tuples within each round, on the side where finding them all costs less. Ahead, entry t has the illegal tuples from
    /// which a run can end the round under way, and begin over t more. Behind, it has those that come after t whole rounds.
    /// There are none where rounds are unbounded.
    pub fn rounds_under_way(&mut self) -> Result<(Side, Vec<S::Set>), Limit> {
        let (mut rounds, [_, first]) = Rounds::new(self)?;
        let (mut race, mut latest) = (self.race(2.0)?, [first.clone(), first.clone()]);
        self.take_turn(&mut race, |this, side| {
            let last = &mut latest[side as usize];
            while this.sets.first(last).is_some() {
                let done = rounds.under_way[side as usize].len() as u64;
                this.problem.budget.progress("rounds", done, None)?;
                let next = rounds.next_layer(this, side, &[first.clone(), last.clone()])?;
                if std::mem::replace(last, next) == *last {
                    return Ok(Vec::new());
                }
            }
            Ok(rounds.under_way[side as usize].split_off(usize::from(side == Side::Ahead)))
        })
    }

    /// Extends `run` to `goal` by any steps through `can_reach`, which has no cycle. A shortest run would
    /// take a set for each of its steps.
    fn head_for(
        &self,
        steps: &S::Relation,
        run: &mut TupleRun,
        goal: &S::Set,
        can_reach: &S::Set,
    ) -> Result<(), Error> {
        while !self.sets.contains(goal, run.last()) {
            self.problem.budget.poll()?;
            let step = self.sets.step_into(steps, run, goal);
            step.or_else(|| self.sets.step_into(steps, run, can_reach)).ok_or_else(broken_run)?;
        }
        Ok(())
    }

    /// A set bit says that its machine has yet to move. The most bits that some run clears before it
    /// is legal are the most movers. Fairness changes nothing, since any run can go on fairly.
    pub(super) fn most_movers(&mut self) -> Result<(usize, Option<TupleRun>), Error> {
        let (steps, owe) =
            (self.steps(StepKind::of(self.problem.demon))?, self.steps(StepKind::by(Movers::Owe))?);
        let (states, legal) = (self.region(Region::States)?, self.region(Region::Legal)?);
        // A new round can begin exactly where no bit is set.
        let new_round = self.steps(StepKind::by(Movers::NewRound))?;
        let clear = self.sets.preimage(&new_round, &states, &states)?;
        let done = self.sets.combine(Combine::And, &legal, &clear)?;
        let illegal = self.region(Region::Illegal)?;
        let within = self.sets.combine(Combine::Or, &illegal, &done)?;
        // Entry t has the tuples from which a run would clear t bits more than are set.
        let mut spare = vec![self.sets.backward_reach(&steps, &within, done.clone())?];
        loop {
            self.problem.budget.progress("movers", spare.len() as u64, None)?;
            let next = self.sets.preimage(&owe, &states, &spare[spare.len() - 1])?;
            if self.sets.first(&next).is_none() {
                break;
            }
            spare.push(next);
        }

        let most = spare.len() - 1;
        if !self.problem.wants_runs {
            return Ok((most, None));
        }
        let mut owing = TupleRun::new(self.first_start(&spare[most])?);
        for set in spare[..most].iter().rev() {
            self.sets.step_into(&owe, &mut owing, set).ok_or_else(broken_run)?;
        }
        let mut run = TupleRun::new(owing.last().clone());
        if self.takes_shortcuts() && !self.may_linger()? {
            self.head_for(&steps, &mut run, &done, &spare[0])?;
        } else {
            Layers::new(&steps, &within, done).extend_to_goal(self.sets, &mut run)?;
        }

        Ok((most, Some(run)))
    }
}
