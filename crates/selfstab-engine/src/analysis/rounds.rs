//! Rounds, and the machines that move at all. Both give each machine a bit, which its move clears.

use selfstab_base::{Error, Limit};

use super::clock::Clock;
use super::layers::Layers;
use super::race::Side;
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
    /// Whether any steps within a round come to its end.
    is_greedy: bool,
}

impl<S: Sets> Rounds<S> {
    /// With the first two layers ahead.
    fn new(analysis: &mut Analysis<'_, S>) -> Result<(Self, [S::Set; 2]), Limit> {
        let (kind, illegal) = (analysis.timed_steps(), analysis.region(Region::Illegal)?);
        let [steps, begin] = relations(analysis, kind, Side::Ahead)?;
        let between = analysis.sets.preimage(&begin, &illegal, &illegal)?;
        let (relations, under_way) =
            ([Some([steps, begin]), None], [vec![illegal.clone()], Vec::new()]);
        let rounds = Self { kind, illegal, relations, under_way, is_greedy: false };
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

impl<S: Sets> Clock<S> for Rounds<S> {
    fn longest_tick(&self) -> usize {
        1
    }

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

    fn descend(
        &mut self,
        analysis: &mut Analysis<'_, S>,
        side: Side,
        layers: &[S::Set],
        run: &mut TupleRun,
    ) -> Result<usize, Error> {
        let [steps, begin] = self.relations[side as usize].as_ref().ok_or_else(broken_run)?;
        let below = layers.len() - 2;
        let (goal, first_mark) = match side {
            Side::Ahead => (layers[below].clone(), 1),
            Side::Behind => (analysis.sets.preimage(begin, &self.illegal, &layers[below])?, 0),
        };
        let mut round = TupleRun::new(analysis.marked(run.last(), first_mark));
        if self.is_greedy {
            analysis.head_for(steps, &mut round, &goal, &self.under_way[side as usize][below])?;
        } else if !Layers::new(steps, &self.illegal, goal)
            .extend_to_goal(analysis.sets, &mut round)?
        {
            return Err(broken_run());
        }
        for (movers, next) in round.steps().filter(|(movers, _)| !movers.is_empty()) {
            run.push(movers.to_vec(), analysis.marked(next, 0));
        }
        Ok(below)
    }
}

impl<S: Sets> Analysis<'_, S> {
    /// `None` if rounds are unbounded.
    pub(super) fn most_rounds(&mut self) -> Result<Option<(usize, Option<TupleRun>)>, Error> {
        let (mut rounds, ahead) = Rounds::new(self)?;
        rounds.is_greedy =
            self.problem.wants_runs && self.takes_shortcuts() && !self.may_linger()?;
        self.longest_by(&mut rounds, ahead)
    }

    /// The tuples within each round, on the side where finding them all costs less. Ahead, entry t has the illegal tuples from
    /// which a run can end the round under way, and begin over t more. Behind, it has those that come after t whole rounds.
    /// There are none where rounds are unbounded.
    pub fn rounds_under_way(&mut self) -> Result<(Side, Vec<S::Set>), Limit> {
        let (mut rounds, [_, first]) = Rounds::new(self)?;
        let (mut race, mut latest) = (self.race(2)?, [first.clone(), first.clone()]);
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
