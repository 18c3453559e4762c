//! Runs, and what they can show.

use selfstab_base::named;

use crate::{Shift, State};

/// One machine's action in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    /// Who moved.
    pub machine: usize,
    /// By which rule, counted from 0 within the machine's block.
    pub rule: usize,
}

/// A finite run, which is only a claim until it is [replayed](crate::replay).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The states passed through, both ends included.
    pub states: Vec<State>,
    /// The moves of each step, by rising machine: one entry fewer than there are states.
    pub moves: Vec<Vec<Move>>,
    /// The state at which its cycle begins, if it has one. The steps before that are the *stem*.
    pub cycle_from: usize,
    /// For a cycle, the last state is the cycle's first shifted by this much; 0 if it closes exactly.
    pub shift: Option<u64>,
    /// For unbounded variables: whether `shift` is taken away, and not added.
    pub falls: bool,
    /// The variables that `shift` applies to. It may be `None` where the amount is 0.
    pub shifted: Option<Shift>,
    /// Under a bound on the faults: the legal state of which the first is a corruption.
    pub origin: Option<State>,
    /// Under `legal always`, where no expression tells: whether each state is legal.
    pub legal: Option<Vec<bool>>,
    /// For each step of a trap's cycle: the states to which chance may take it.
    pub outcomes: Vec<Vec<usize>>,
}

impl Trace {
    /// The run of no steps from `start`.
    pub fn new(start: State) -> Self {
        Self { states: vec![start], ..Self::default() }
    }

    /// Adds a step.
    pub fn push(&mut self, moves: Vec<Move>, next: State) {
        self.moves.push(moves);
        self.states.push(next);
    }

    /// What each lap of its cycle adds to the shifted variables, if they are unbounded and that is not 0.
    pub fn drift(&self) -> Option<i64> {
        self.shifted.as_ref().filter(|shift| shift.modulus() == 0)?;
        let amount = i64::try_from(self.shift?).ok().filter(|&amount| amount > 0)?;
        Some(if self.falls { -amount } else { amount })
    }

    /// The last state; empty if there is none.
    pub fn last(&self) -> &[i64] {
        self.states.last().map_or(&[], Vec::as_slice)
    }
}

/// A way of failing to stabilize. Where there are several, the earliest here is reported, except
/// that a trap comes straight after a deadlock, and a broken invariant straight after safety.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Violation {
    /// A run stays illegal for ever. For pseudo-stabilization: it is illegal again and again.
    Cycle,
    /// An illegal state has no move.
    Deadlock,
    /// A step leads from a legal state to an illegal one.
    Closure,
    /// A legal state breaks `safe`, or a step from one breaks `safe step`.
    Safety,
    /// Under `live every machine`: in a legal run, ended or endless, some machine stops moving.
    /// Under `leads to`: in such a run, the reply never comes.
    Starvation,
    /// Under `silent`: a legal run is endless.
    Nontermination,
    /// With `random`, in place of a cycle: the demon can keep a run illegal whatever the coins do.
    /// For weak stabilization: there are states from which no run gets legal.
    Trap,
    /// A state that runs reach breaks `invariant`, or a step breaks `invariant step`.
    Invariant,
}

named!(Violation, "violation", {
    Cycle => "cycle",
    Deadlock => "deadlock",
    Closure => "closure",
    Safety => "safety",
    Starvation => "starvation",
    Nontermination => "nontermination",
    Trap => "trap",
    Invariant => "invariant",
}, from_name);

/// A violation with the run that shows it: one state for a deadlock, an unsafe state or a legal
/// run that has ended, one step for closure or a claim about steps, and otherwise a cycle. Where not every state is a start,
/// or a reply is awaited, a stem leads there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counterexample {
    /// What is shown.
    pub violation: Violation,
    /// The run.
    pub trace: Trace,
}
