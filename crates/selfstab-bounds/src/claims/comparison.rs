//! Section 5.3's comparison of Algorithms 2 and 3, measured under the central demon.
//!
//! A machine *stays* in its critical section when it is privileged and never again makes a move
//! that passes on all of its privileges. In Algorithm 2 it then makes no move at all, and in
//! Algorithm 3 it passes on the excess.

use selfstab_base::{Budget, Error};
use selfstab_engine::graph::{Graph, Steps, System};
use selfstab_state::{Demon, Move, State};

use super::proofs::KEEP;
use super::runs::keep_moving;
use super::searches::{stable_from, worst_moves};
use super::{Case, Instance, Sizes};
use crate::Algorithm;
use crate::orbits::Orbits;

/// Both algorithms on one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// How many machines there are.
    pub n: i64,
    /// How many privileges are allowed.
    pub l: i64,
    /// Algorithm 2, then Algorithm 3.
    pub measured: [Measured; 2],
}

/// One algorithm on one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measured {
    /// The least k from which every larger k stabilizes.
    pub states: i64,
    /// The worst number of moves to a legal state, with that k.
    pub moves: i64,
    /// How many machines are sure to get privileges without end while any other one stays.
    pub served: i64,
}

/// The comparison on each ring of a fixed range, measured as the iterator advances.
pub fn comparison(budget: &Budget) -> impl Iterator<Item = Result<Comparison, Error>> {
    Sizes { n: 3..=6, l: 2..=3 }.cases().map(move |case| {
        let budget = &budget.about(&case.to_string());
        let measure = |algorithm| {
            Ok::<_, Error>(Measured {
                states: states(algorithm, case, budget)?,
                moves: moves(algorithm, case, budget)?,
                served: served(algorithm, case, budget)?,
            })
        };
        let measured = [measure(Algorithm::Two)?, measure(Algorithm::Three)?];
        Ok(Comparison { n: case.n, l: case.l, measured })
    })
}

/// See [`Measured::states`].
pub(super) fn states(algorithm: Algorithm, case: Case, budget: &Budget) -> Result<i64, Error> {
    stable_from(case.ring(algorithm, Demon::Central), budget)
}

/// See [`Measured::moves`].
pub(super) fn moves(algorithm: Algorithm, case: Case, budget: &Budget) -> Result<i64, Error> {
    let protocol = Instance { case, k: states(algorithm, case, budget)? }.protocol(algorithm)?;
    worst_moves(&protocol, budget)
}

/// See [`Measured::served`]. Up to a shift, legal runs are the same for every k above l.
pub(super) fn served(algorithm: Algorithm, case: Case, budget: &Budget) -> Result<i64, Error> {
    let (k, machines) = (case.l + 1, 0..case.n as usize);
    let protocol = Instance { case, k }.protocol(algorithm)?;
    let orbits = Orbits { protocol: &protocol, demon: Demon::Central };
    let mut fewest = case.n;
    for staying in machines.clone() {
        let mut starts = Vec::new();
        for state in orbits.starts() {
            if protocol.is_legal(&state)? && protocol.is_privileged(staying, &state)? {
                starts.push(state);
            }
        }
        let graph = Graph::explore(&Staying { orbits, staying, starts }, None, budget)?;
        let mut served = 0;
        for other in machines.clone().filter(|&other| other != staying) {
            served += i64::from(keep_moving(&graph, [other], budget)?.is_none());
        }
        fewest = fewest.min(served);
    }
    Ok(fewest)
}

/// The legal runs in which one machine stays in its critical section.
struct Staying<'a> {
    orbits: Orbits<'a>,
    staying: usize,
    starts: Vec<State>,
}

impl System for Staying<'_> {
    type State = State;
    type Error = Error;

    fn starts(&self) -> impl Iterator<Item = State> {
        self.starts.iter().cloned()
    }

    fn successors(&self, state: &State, steps: &mut Steps<State>) -> Result<(), Error> {
        for (moves, next) in self.orbits.steps(state)? {
            let Move { machine, rule } = moves[0];
            if machine != self.staying || rule == KEEP {
                steps.push(&[machine], next);
            }
        }
        Ok(())
    }
}
