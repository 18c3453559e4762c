//! The worst times to a legal state, for an instance that stabilizes.
//!
//! For each t, the states that can still take t or more form a set, which is a preimage of the sets
//! for less. The last that is not empty gives the worst time, and a run back through them attains it.
//! No end of a run takes longer than the whole, so a start is among the worst of the reached states.

use selfstab_base::{Error, Fail};
use selfstab_state::{Demon, Fairness, TimeUnit, Worst};

use super::layers::Layers;
use super::{Analysis, broken_run};
use crate::space::{Combine, Region, Sets, TupleRun};
use crate::transducer::{Mark, Movers, StepKind};

impl<S: Sets> Analysis<'_, S> {
    /// The worst time in `unit`.
    pub fn worst(&mut self, unit: TimeUnit) -> Result<Worst, Error> {
        self.reach()?;
        let found = match unit {
            TimeUnit::Rounds if self.problem.demon != Demon::Synchronous => self.most_rounds()?,
            TimeUnit::Movers => Some(self.most_movers()?),
            _ if (self.problem.notion.fairness != Fairness::None
                || self.problem.protocol.goal().is_random)
                && self.has_unfair_cycle()? =>
            {
                None
            }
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

    /// The demon can go round such a cycle as often as it likes, and be fair afterwards; and so can the coins.
    fn has_unfair_cycle(&mut self) -> Result<bool, Error> {
        let steps = self.steps(StepKind::of(self.problem.demon))?;
        let illegal = self.region(Region::Illegal)?;
        let endless = self.sets.trim(&steps, illegal)?;
        Ok(self.sets.first(&endless).is_some())
    }

    fn most_steps_or_moves(&mut self, unit: TimeUnit) -> Result<(usize, Option<TupleRun>), Error> {
        // A step costs 1, or else as much as it has movers: then each number of them is a relation.
        let counts: Vec<Option<usize>> = match (unit, self.problem.demon) {
            (TimeUnit::Steps | TimeUnit::Rounds, _) | (_, Demon::Central) => vec![None],
            _ => (1..=self.encoding.levels.len()).map(Some).collect(),
        };
        let mut by_cost = Vec::new();
        for count in counts {
            let steps = self.steps(StepKind { count, ..StepKind::of(self.problem.demon) })?;
            by_cost.push((count.unwrap_or(1), steps));
        }
        let illegal = self.region(Region::Illegal)?;
        let mut at_least = vec![self.region(Region::States)?, illegal];
        let sets = &mut *self.sets;
        while sets.first(&at_least[at_least.len() - 1]).is_some() {
            let time = at_least.len();
            self.problem.budget.progress(unit.name(), time as u64, None)?;
            let mut next = None;
            for (cost, steps) in &by_cost {
                let target = &at_least[time.saturating_sub(*cost)];
                let part = sets.preimage(steps, &at_least[time - 1], target)?;
                next = Some(match next {
                    Some(others) => sets.combine(Combine::Or, &others, &part)?,
                    None => part,
                });
            }
            at_least.extend(next);
        }

        let most = at_least.len() - 2;
        if !self.problem.wants_runs {
            return Ok((most, None));
        }
        let mut run = TupleRun::new(self.first_start(&at_least[most])?);
        let mut left = most;
        while left > 0 {
            let step = by_cost.iter().find_map(|(cost, steps)| {
                let left = left.saturating_sub(*cost);
                self.sets.step_into(steps, &mut run, &at_least[left]).and(Some(left))
            });
            left = step.ok_or_else(broken_run)?;
        }
        Ok((most, Some(run)))
    }

    /// `None` if rounds are unbounded. A round is allowed to end late, which can only give fewer.
    fn most_rounds(&mut self) -> Result<Option<(usize, Option<TupleRun>)>, Error> {
        let steps =
            self.steps(StepKind { mark: Some(Mark::Waiting), ..StepKind::of(self.problem.demon) })?;
        let new_round =
            self.steps(StepKind { mark: Some(Mark::Waiting), ..StepKind::by(Movers::NewRound) })?;
        let illegal = self.region(Region::Illegal)?;
        // Entry t has the tuples in which a round is over, and t or more rounds can follow.
        let mut over = vec![self.region(Region::Legal)?];
        let (sets, mut under_way) = (&mut *self.sets, illegal.clone());
        loop {
            self.problem.budget.progress("rounds", over.len() as u64, None)?;
            let next = sets.preimage(&new_round, &illegal, &under_way)?;
            if sets.first(&next).is_none() {
                break;
            }
            if over.last() == Some(&next) {
                return Ok(None);
            }
            under_way = sets.backward_reach(&steps, &illegal, next.clone())?;
            over.push(next);
        }

        let most = over.len() - 1;
        if !self.problem.wants_runs {
            return Ok(Some((most, None)));
        }
        let mut run = TupleRun::new(self.first_start(&over[most])?);
        for goal in over.into_iter().take(most).rev() {
            let mut round = TupleRun::new(run.last().iter().map(|digit| digit | 1).collect());
            if !Layers::new(&steps, &illegal, goal).extend_to_goal(self.sets, &mut round)? {
                return Err(broken_run());
            }
            for (movers, next) in round.steps().filter(|(movers, _)| !movers.is_empty()) {
                run.push(movers.to_vec(), next.clone());
            }
        }
        Ok(Some((most, Some(run))))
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
        Layers::new(&steps, &within, done).extend_to_goal(self.sets, &mut run)?;

        Ok((most, Some(run)))
    }
}
