//! Turns runs through tuples back into runs through states, with the rule of every move.

use itertools::Itertools;
use selfstab_base::{Error, Fail};

use super::Encoding;
use crate::{Move, State, Trace};

impl Encoding<'_> {
    /// A trace that passes through the orbits `tuples`, with the machines whose homes are in `movers` moving at each step.
    /// Its end may return to the tuple numbered `cycle_from`.
    pub fn lift(
        &self,
        tuples: &[Vec<u32>],
        movers: &[Vec<usize>],
        cycle_from: Option<usize>,
    ) -> Result<Trace, Error> {
        let mut trace = Trace::new(self.state(&tuples[0], 0));
        for (levels, digits) in movers.iter().zip(&tuples[1..]) {
            let (moves, next) = self.lift_step(trace.last(), levels, digits)?;
            trace.push(moves, next);
        }
        let Some(cycle_from) = cycle_from else { return Ok(trace) };
        let [first, last] =
            [&trace.states[cycle_from], trace.last()].map(|state| self.anchor(state));
        let shift = Some(self.difference(last, first).into());
        Ok(Trace { cycle_from, shift, shifted: self.shift.clone(), ..trace })
    }

    /// The state of the orbit `digits` from which the fewest faults lead to `state`.
    pub fn closest_state(&self, digits: &[u32], state: &[i64]) -> Option<State> {
        let orbit = (0..self.modulus).map(|anchor| self.state(digits, anchor));
        let faults = orbit.filter_map(|it| Some((self.protocol.corrupted(&it, state)?.len(), it)));
        faults.min().map(|it| it.1)
    }

    /// `digits` give only the next orbit. Which of its states is reached depends on the new
    /// anchor, so each move that may write that is tried.
    fn lift_step(
        &self,
        state: &[i64],
        levels: &[usize],
        digits: &[u32],
    ) -> Result<(Vec<Move>, State), Error> {
        let protocol = self.protocol;
        let writes_anchor = |machine: usize| {
            self.anchor.is_some_and(|anchor| protocol.machines()[machine].writes.contains(&anchor))
        };
        let movers = levels.iter().map(|&it| self.levels[it].machine).sorted().collect_vec();
        let anchor_after = |writer, choice| {
            let mut next = state.to_vec();
            protocol.apply(writer, &choice, &mut next);
            self.anchor(&next)
        };
        let anchors: Vec<u32> = match movers.iter().find(|&&mover| writes_anchor(mover)) {
            Some(&writer) => protocol
                .choices(writer, state)?
                .into_iter()
                .map(|it| anchor_after(writer, it))
                .collect(),
            None => vec![self.anchor(state)],
        };
        for next in anchors.into_iter().map(|anchor| self.state(digits, anchor)) {
            if let Some(moves) = protocol.moves_of(&movers, [state, &next])? {
                return Ok((moves, next));
            }
        }
        Err(Error::defect("no rule takes a step that the tables allow"))
    }
}
