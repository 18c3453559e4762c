//! Replays a figure of the report move by move, with the moves that it leaves out filled in.

pub mod printed;

use selfstab_base::Budget;
use selfstab_base::claims::{Finding, Objection, Test};
use selfstab_state::replay::Replay;
use selfstab_state::{Choice, Demon, Protocol, Trace};

use super::proofs::{advance, objection_to_cycle, refusal};
use super::{Case, Instance};
use crate::Algorithm;

/// A row's values, and the machines in its last column.
pub type Row<'a> = (&'a [i64], &'a [usize]);

/// A run, as the report prints it.
#[derive(Clone, Copy)]
pub struct Figure<'a> {
    pub algorithm: Algorithm,
    pub demon: Demon,
    pub k: i64,
    pub column: Column,
    pub ending: Ending,
    pub rows: &'a [Row<'a>],
}

/// What the last column lists.
#[derive(Clone, Copy)]
pub enum Column {
    /// The privileged machines. Those that change between two rows have moved together; under the
    /// central demon, several stand for a `round` of moves in this order.
    Privileged { round: &'static [usize] },
    /// The machines that move, one after another, on the way to the next row.
    Movers,
}

/// What the run is said to do.
#[derive(Clone, Copy)]
pub enum Ending {
    /// Of its rows, only the last is legal.
    Legal,
    /// It is illegal throughout, and its last row is its first, up to a shift.
    Cycle,
}

impl Figure<'static> {
    pub(super) fn test(self) -> Test {
        Test::new(self.instance(), move |budget| {
            let protocol = self.instance().protocol(self.algorithm)?;
            let mut trace = Trace::new(self.rows[0].0.to_vec());
            if let Some(evidence) = self.objection(&protocol, &mut trace, budget)? {
                return Ok(Finding::Refuted(evidence));
            }
            let ending = match self.ending {
                Ending::Legal => "only the last row is legal",
                Ending::Cycle => "they close an illegal cycle",
            };
            let (rows, steps) = (self.rows.len(), trace.moves.len());
            let evidence = format!("all {rows} rows replay, in {steps} steps; {ending}");
            Ok(Finding::Confirmed(evidence))
        })
    }

    fn instance(&self) -> Instance {
        Instance { case: Case { n: self.rows[0].0.len() as i64, l: 2 }, k: self.k }
    }

    /// The first thing that is wrong. Until then, `trace` grows by the figure's steps.
    fn objection(&self, protocol: &Protocol, trace: &mut Trace, budget: &Budget) -> Objection {
        for (index, &row) in self.rows.iter().enumerate() {
            let next = self.rows.get(index + 1).map(|next| next.0);
            if let Some(cause) = self.follow(protocol, trace, row, next)? {
                return Ok(Some(format!("row {}: {cause}", index + 1)));
            }
        }
        let demon = self.demon;
        match self.ending {
            Ending::Legal => {
                for (index, (values, _)) in self.rows.iter().enumerate() {
                    let is_legal = protocol.is_legal(values)?;
                    if is_legal != (index + 1 == self.rows.len()) {
                        let kind = if is_legal { "legal" } else { "illegal" };
                        return Ok(Some(format!("row {} is {kind}", index + 1)));
                    }
                }
                refusal(Replay::new(protocol, demon, budget).run(trace))
            }
            Ending::Cycle => objection_to_cycle(protocol, demon, trace.clone(), budget),
        }
    }

    /// Checks a row, and takes `trace` on to the values of the next.
    fn follow(
        &self,
        protocol: &Protocol,
        trace: &mut Trace,
        (values, listed): Row<'_>,
        next: Option<&[i64]>,
    ) -> Objection {
        if trace.last() != values {
            return Ok(Some(format!("the moves lead to {:?}", trace.last())));
        }
        let privileged = protocol.privileged(values)?;
        let is_listed_rightly = match self.column {
            Column::Privileged { .. } => listed == privileged,
            Column::Movers => next.is_some() || listed.iter().all(|it| privileged.contains(it)),
        };
        if !is_listed_rightly {
            return Ok(Some(format!("the privileged machines are {privileged:?}")));
        }
        let Some(next) = next else { return Ok(None) };

        let changed: Vec<usize> = (0..values.len()).filter(|&it| values[it] != next[it]).collect();
        let steps = match self.column {
            Column::Movers => listed.chunks(1),
            Column::Privileged { round } if changed.len() > 1 && !round.is_empty() => {
                round.chunks(1)
            }
            Column::Privileged { .. } => changed.chunks(values.len()),
        };
        // Algorithm 2 leaves no choice, and its machine 0 moves twice in a round.
        let fits = |machine: usize, choice: &Choice| {
            self.algorithm == Algorithm::Two || choice.values == [next[machine]]
        };
        for movers in steps {
            if let Some(machine) = advance(protocol, trace, movers, fits)? {
                return Ok(Some(format!("machine {machine} has no move to {}", next[machine])));
            }
        }
        Ok(None)
    }
}
