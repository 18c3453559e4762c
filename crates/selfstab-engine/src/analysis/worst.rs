//! The worst times to a legal state, for an instance that stabilizes.
//!
//! For each t, the states that can still take t or more form a set, which is a preimage of the sets
//! for less. The last that is not empty gives the worst time, and a run back through them attains it.
//! No end of a run takes longer than the whole, so a start is among the worst of the reached states.

use selfstab_base::{Error, Fail, Limit};
use selfstab_state::{Demon, Fairness, Scheduler, TimeUnit, Worst};

use super::layers::Layers;
use super::reductions::connected_steps;
use super::{Analysis, broken_run};
use crate::space::{Combine, Longest, Region, Sets, TupleRun};
use crate::step_kind::{Mark, Movers, StepKind};
use crate::{Problem, Query};

/// The tuples, by how many rounds can follow. A mark is a machine that the round still waits for.
pub(crate) struct Rounds<S: Sets> {
    steps: S::Relation,
    /// Entry t has the tuples in which a round is over, and t or more rounds can follow.
    over: Vec<S::Set>,
    /// Entry t has those from which a run gets to that entry of `over`.
    pub under_way: Vec<S::Set>,
}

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
    fn may_linger(&mut self) -> Result<bool, Error> {
        let Problem { protocol, notion, .. } = self.problem;
        Ok((notion.fairness != Fairness::None || protocol.goal().is_random)
            && self.has_unfair_cycle()?)
    }

    fn most_steps_or_moves(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        let (demon, counts_moves) = (self.problem.demon, unit == TimeUnit::Moves);
        if !self.takes_shortcuts() {
            return self.by_layers(StepKind::of(demon), unit);
        }
        let (illegal, starts) = (self.region(Region::Illegal)?, self.start_set()?);
        let (all, fewer) = (StepKind::of(demon), connected_steps(self.problem));
        let asked = Longest { all, fewer, within: &illegal, starts: &starts, counts_moves };
        let Some((most, mut run)) = self.sets.longest(self.space, asked)? else {
            return self.by_layers(fewer, unit);
        };
        if self.sets.contains(&illegal, run.last()) {
            let (steps, legal) =
                (self.steps(StepKind::of(Demon::Synchronous))?, self.region(Region::Legal)?);
            self.sets.step_into(&steps, &mut run, &legal).ok_or_else(broken_run)?;
        }
        Ok((most as usize, self.problem.wants_runs.then_some(run)))
    }

    /// The same, from the set of tuples that can still take each time.
    fn by_layers(
        &mut self,
        kind: StepKind,
        unit: TimeUnit,
    ) -> Result<(usize, Option<TupleRun>), Error> {
        // A step costs 1, or else as much as it has movers: then each number of them is a relation.
        let counts: Vec<Option<usize>> = match (unit, Scheduler::of(self.problem.demon)) {
            (TimeUnit::Steps | TimeUnit::Rounds, _) | (_, Scheduler::SINGLE) => vec![None],
            _ => (1..=self.encoding.level_of.len()).map(Some).collect(),
        };
        let mut by_cost = Vec::new();
        for &count in &counts {
            by_cost.push((count.unwrap_or(1), usize::MAX, self.steps(StepKind { count, ..kind })?));
        }
        // Taken apart, a last step could get legal too soon. So it may also be one of all who can move.
        for count in counts.into_iter().flatten().filter(|_| kind.movers == Movers::Connected) {
            let last = StepKind { count: Some(count), ..StepKind::of(Demon::Synchronous) };
            by_cost.push((count, count, self.steps(last)?));
        }
        let usable = |left: usize| {
            let usable = by_cost.iter().filter(move |(_, most_left, _)| left <= *most_left);
            usable.map(move |(cost, _, steps)| (steps, left.saturating_sub(*cost)))
        };
        let mut at_least = vec![self.region(Region::States)?, self.region(Region::Illegal)?];
        while let Some(longer) = at_least.last().filter(|it| self.sets.first(it).is_some()) {
            self.problem.budget.progress(unit.name(), at_least.len() as u64, None)?;
            // Each relation is tried only on the tuples for which those before it have no step.
            let (mut next, mut doubtful) = (None, longer.clone());
            let mut relations = usable(at_least.len()).peekable();
            while let Some((steps, left)) = relations.next() {
                let part = self.sets.preimage(steps, &doubtful, &at_least[left])?;
                if relations.peek().is_some() {
                    doubtful = self.sets.combine(Combine::Minus, &doubtful, &part)?;
                }
                next = Some(match next {
                    Some(others) => self.sets.combine(Combine::Or, &others, &part)?,
                    None => part,
                });
            }
            at_least.extend(next);
        }

        let most = at_least.len() - 2;
        if !self.problem.wants_runs {
            return Ok((most, None));
        }
        let (mut run, mut left) = (TupleRun::new(self.first_start(&at_least[most])?), most);
        while left > 0 {
            let step = usable(left).find(|&(steps, left)| {
                self.sets.step_into(steps, &mut run, &at_least[left]).is_some()
            });
            left = step.ok_or_else(broken_run)?.1;
        }
        Ok((most, Some(run)))
    }

    /// `None` if rounds are unbounded. A round is allowed to end late, which can only give fewer.
    pub fn rounds(&mut self) -> Result<Option<Rounds<S>>, Limit> {
        let steps =
            self.steps(StepKind { mark: Some(Mark::Waiting), ..StepKind::of(self.problem.demon) })?;
        let new_round =
            self.steps(StepKind { mark: Some(Mark::Waiting), ..StepKind::by(Movers::NewRound) })?;
        let illegal = self.region(Region::Illegal)?;

        let mut over = vec![self.region(Region::Legal)?];

        let (sets, mut under_way) = (&mut *self.sets, vec![illegal.clone()]);
        loop {
            self.problem.budget.progress("rounds", over.len() as u64, None)?;
            let next = sets.preimage(&new_round, &illegal, &under_way[under_way.len() - 1])?;
            if sets.first(&next).is_none() {
                return Ok(Some(Rounds { steps, over, under_way }));
            } else if over.last() == Some(&next) {
                return Ok(None);
            }
            under_way.push(sets.backward_reach(&steps, &illegal, next.clone())?);
            over.push(next);
        }
    }

    fn most_rounds(&mut self) -> Result<Option<(usize, Option<TupleRun>)>, Error> {
        let Some(Rounds { steps, over, under_way }) = self.rounds()? else { return Ok(None) };
        let (most, illegal) = (over.len() - 1, self.region(Region::Illegal)?);
        if !self.problem.wants_runs {
            return Ok(Some((most, None)));
        }
        let mut run = TupleRun::new(self.first_start(&over[most])?);
        let is_greedy = self.takes_shortcuts() && !self.may_linger()?;
        for (goal, under_way) in over.into_iter().zip(under_way).take(most).rev() {
            let mut round = TupleRun::new(self.marked(run.last(), 1));
            if is_greedy {
                self.head_for(&steps, &mut round, &goal, &under_way)?;
            } else if !Layers::new(&steps, &illegal, goal).extend_to_goal(self.sets, &mut round)? {
                return Err(broken_run());
            }
            for (movers, next) in round.steps().filter(|(movers, _)| !movers.is_empty()) {
                run.push(movers.to_vec(), next.clone());
            }
        }
        Ok(Some((most, Some(run))))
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
    fn most_movers(&mut self) -> Result<(usize, Option<TupleRun>), Error> {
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
