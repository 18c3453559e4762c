//! A cycle of a randomized protocol shows something only if it is a *trap*: whatever the coins do in any
//! of its steps, the next state is on it again. A demon can then stay there, and take each of its steps
//! again and again, with probability 1.

use itertools::Itertools;
use selfstab_base::FastMap;

use super::{Replay, ReplayError, at};
use crate::{Choice, Move, Trace};

impl Replay<'_> {
    /// For each step of a replayed run's cycle, the states of the cycle to which chance may take it,
    /// rising. It is an error if chance may leave the cycle.
    pub fn outcomes(&self, trace: &Trace) -> Result<Vec<Vec<usize>>, ReplayError> {
        let (protocol, steps) = (self.protocol, trace.cycle_from..trace.moves.len());
        let row_of: FastMap<&[i64], usize> =
            steps.clone().rev().map(|it| (&trace.states[it][..], it)).collect();
        let outcomes = |step: usize| {
            let (state, moves) = (&trace.states[step], &trace.moves[step]);
            let candidates =
                moves.iter().map(|it| self.lotteries(*it, state, &trace.states[step + 1]));
            let candidates: Vec<_> = candidates.collect::<Result<_, _>>()?;
            for lotteries in candidates.iter().multi_cartesian_product() {
                self.budget.poll()?;
                let rows = lotteries.into_iter().multi_cartesian_product().map(|outcome| {
                    let mut next = state.clone();
                    moves
                        .iter()
                        .zip(outcome)
                        .for_each(|(it, choice)| protocol.apply(it.machine, choice, &mut next));
                    row_of.get(&next[..]).copied()
                });
                if let Some(rows) = rows.collect::<Option<Vec<_>>>() {
                    return Ok(rows.into_iter().sorted().collect());
                }
            }
            Err(at(step, "chance may take this step out of the trap"))
        };
        steps.map(outcomes).collect()
    }

    /// The distinct outcomes of each action that `shown` may be: one of its rule, which can write what `next` holds.
    fn lotteries(
        &self,
        shown: Move,
        state: &[i64],
        next: &[i64],
    ) -> Result<Vec<Vec<Choice>>, ReplayError> {
        let written =
            self.protocol.machines()[shown.machine].writes.iter().map(|&it| next[it]).collect_vec();
        let choices = self.protocol.choices(shown.machine, state)?;
        let actions = choices.chunk_by(|one, other| one.action == other.action);
        let fitting = actions
            .filter(|it| it[0].rule == shown.rule && it.iter().any(|it| it.values == written));
        let distinct =
            fitting.map(|it| it.iter().unique_by(|it| &it.values).cloned().collect_vec());
        Ok(distinct.unique_by(|it| it.iter().map(|it| it.values.clone()).collect_vec()).collect())
    }
}
