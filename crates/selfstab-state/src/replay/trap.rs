//! A cycle of a randomized protocol shows something only if it is a *trap*: whatever the coins do in any
//! of its steps, the next state is on it again. A demon can then stay there, and take each of its steps
//! again and again, with probability 1.

use itertools::Itertools;
use selfstab_base::FastMap;

use super::{Replay, ReplayError, at};
use crate::{Choice, Move, Trace};

/// A step that chance cannot take out of a trap.
pub(super) struct StepWithin {
    /// The states of the cycle to which chance may take it, rising.
    rows: Vec<usize>,
    /// The actions by which it can be taken so, each after its machine.
    pub actions: Vec<(usize, usize)>,
}

impl Replay<'_> {
    /// For each step of a replayed run's cycle, the states of the cycle to which chance may take it,
    /// rising. It is an error if chance may leave the cycle.
    pub fn outcomes(&self, trace: &Trace) -> Result<Vec<Vec<usize>>, ReplayError> {
        Ok(self.steps_within(trace)?.into_iter().map(|step| step.rows).collect())
    }

    /// The steps of that cycle, on the same terms.
    pub(super) fn steps_within(&self, trace: &Trace) -> Result<Vec<StepWithin>, ReplayError> {
        let (protocol, steps) = (self.protocol, trace.cycle_from..trace.moves.len());
        let row_of: FastMap<&[i64], usize> =
            steps.clone().rev().map(|it| (&trace.states[it][..], it)).collect();
        let within = |step: usize| {
            let (state, moves) = (&trace.states[step], &trace.moves[step]);
            let candidates =
                moves.iter().map(|it| self.lotteries(*it, state, &trace.states[step + 1]));
            let candidates: Vec<_> = candidates.collect::<Result<_, _>>()?;
            let mut found = None;
            for lotteries in candidates.iter().multi_cartesian_product() {
                self.budget.poll()?;
                let rows = lotteries.iter().copied().multi_cartesian_product().map(|outcome| {
                    let mut next = state.clone();
                    protocol.apply_all(
                        moves.iter().map(|made| made.machine).zip(outcome.iter().copied()),
                        &mut next,
                    );
                    row_of.get(&next[..]).copied()
                });
                let Some(mut rows) = rows.collect::<Option<Vec<_>>>() else { continue };
                // With queues, actions that fit the step one by one may not do so together.
                if row_of.get(&trace.states[step + 1][..]).is_some_and(|row| !rows.contains(row)) {
                    continue;
                }
                rows.sort_unstable();
                let found = found.get_or_insert(StepWithin { rows, actions: Vec::new() });
                let taken = moves.iter().zip(lotteries);
                found
                    .actions
                    .extend(taken.map(|(made, lottery)| (made.machine, lottery[0].action)));
                // Only a `fair` line can tell the actions of a machine apart.
                if protocol.goal().duties.is_empty() {
                    break;
                }
            }
            found.ok_or_else(|| at(step, "chance may take this step out of the trap"))
        };
        steps.map(within).collect()
    }

    /// The distinct outcomes of each action that `shown` may be: one of its rule, which can write what `next` holds.
    fn lotteries(
        &self,
        shown: Move,
        state: &[i64],
        next: &[i64],
    ) -> Result<Vec<Vec<Choice>>, ReplayError> {
        let towards = self.protocol.choices_towards(shown.machine, state, next)?;
        let choices = self.protocol.choices(shown.machine, state)?;
        let actions = choices.chunk_by(|one, other| one.action == other.action);
        let fitting = actions.filter(|it| {
            it[0].rule == shown.rule && it.iter().any(|outcome| towards.contains(outcome))
        });
        let distinct = fitting
            .map(|it| it.iter().unique_by(|&outcome| outcome.effect()).cloned().collect_vec());
        let has_duties = !self.protocol.goal().duties.is_empty();
        let key = |lottery: &Vec<Choice>| {
            let values = lottery.iter().map(|outcome| outcome.values.clone()).collect_vec();
            (values, has_duties.then_some(lottery[0].action))
        };
        Ok(distinct.unique_by(key).collect())
    }
}
