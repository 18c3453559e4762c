//! A finite protocol that behaves as one with unbounded variables does, up to its *edge*.
//!
//! Each unbounded variable gets a range of values, or is shifted and kept as a [residue](residues). No value is ever
//! clamped: where the original would leave those bounds, the truncation has an error of evaluation instead. So if its
//! runs reach no error, they are just those of the original. docs/methods/models.md has the proof.

mod residues;

use std::collections::BTreeMap;

use selfstab_base::{Error, Fail, Limit};
use serde::{Deserialize, Serialize};

use self::residues::Residues;
use crate::{Domain, Expr, FoldOp, Protocol, Shift, State, Trace};

/// The most values in a trace whose cycle has to be repeated.
const MAX_TRACE_VALUES: usize = 1 << 25;

/// How far a truncation lets the unbounded variables go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    /// The least and the greatest value of those that are not shifted, by name. Those of the starts are always allowed.
    pub values: BTreeMap<String, [i64; 2]>,
    /// The names of the shifted ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shifted: Vec<String>,
    /// By how much two shifted values may differ, and by how much one may change in a move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<i64>,
}

impl Bounds {
    /// With a greater spread, the residues would be too many for a domain.
    pub const MAX_SPREAD: i64 = Domain::MAX_SIZE as i64 / 4 - 1;
}

/// A protocol with unbounded variables, made finite.
pub struct Truncation<'a> {
    /// The protocol as it is written.
    pub original: &'a Protocol,
    /// It has the same variables, and its `start` says with which values they begin.
    pub finite: Protocol,
    /// The declarations that have a range of values.
    pub ranged: Vec<usize>,
    residues: Option<Residues>,
}

impl<'a> Truncation<'a> {
    /// It is an error if `bounds` shift what [cannot be](Self::can_shift).
    pub fn new(original: &'a Protocol, bounds: &Bounds) -> Result<Self, Error> {
        let Protocol { declarations, mut variables, mut machines, mut goal } = original.clone();
        let is_shifted =
            |declaration: &usize| bounds.shifted.contains(&declarations[*declaration].name);
        let shift = Shift::new(original, (0..declarations.len()).filter(is_shifted).collect());
        let residues = shift
            .zip(bounds.spread)
            .filter(|(_, spread)| *spread <= Bounds::MAX_SPREAD)
            .and_then(|(shift, spread)| Residues::new(original, shift, spread));
        if residues.is_none() && !bounds.shifted.is_empty() {
            return Err(Error::input(
                "the rules do not show that those variables can be shifted with that spread",
            ));
        }
        let (mut starts, mut ranged) = (Vec::new(), Vec::new());
        for (index, variable) in variables.iter_mut().enumerate() {
            let (domain, declaration) = (&variable.domain, variable.declaration);
            if let Some(residues) = residues.as_ref().filter(|_| is_shifted(&declaration)) {
                variable.domain = residues.domain();
            } else if domain.is_unbounded() {
                let (first, name) = (domain.starts(), &declarations[declaration].name);
                let [low, high] = bounds.values.get(name).copied().unwrap_or([first.min(); 2]);
                starts.push(first.holds(index));
                ranged.push(declaration);
                variable.domain =
                    Domain::wide(low.clamp(domain.min(), first.min()), high.max(first.max()));
            }
        }
        if let Some(residues) = &residues {
            residues.rewrite(original, &mut machines, &mut goal);
            starts.push(residues.starts(original));
        }
        // The `start` line is evaluated only for values that runs may start with.
        goal.start = Expr::fold(FoldOp::All, [Expr::fold(FoldOp::All, starts), goal.start]);
        goal.start_after_faults = goal.start.clone();
        ranged.sort_unstable();
        ranged.dedup();
        let finite = Protocol::new(declarations, variables, machines, goal)?;
        Ok(Self { original, finite, ranged, residues })
    }

    /// Whether there is a truncation of `protocol` in which the variables of `shift` are residues.
    pub fn can_shift(protocol: &Protocol, shift: &Shift) -> bool {
        Residues::new(protocol, shift.clone(), Bounds::MAX_SPREAD).is_some()
    }

    /// A state of the original for which `state` stands, and a start if that is one. There is none if
    /// residues are too far apart to tell.
    pub fn state(&self, state: &[i64]) -> Option<State> {
        match &self.residues {
            Some(residues) => residues.state(self.original, &self.finite, state),
            None => Some(state.to_vec()),
        }
    }

    /// The run of the original for which `trace` stands, which begins at a start. It has yet to be replayed.
    pub fn lift(&self, mut trace: Trace) -> Result<Trace, Error> {
        if let Some(shift) = trace.shifted.clone() {
            let is_kept = match &self.residues {
                Some(residues) => shift.declarations == residues.shift.declarations,
                None => shift.declarations.iter().all(|own| !self.ranged.contains(own)),
            };
            if !is_kept {
                self.close_exactly(&mut trace, &shift)?;
            }
        }
        let Some(residues) = &self.residues else { return Ok(trace) };
        let lifted = residues.lift(self.original, &self.finite, trace);
        Ok(lifted.ok_or(Limit::Size("a run reaches a value that does not fit in 64 bits"))?)
    }

    /// Repeats the cycle of `trace` until it closes without its `shift`, which the original does not have.
    fn close_exactly(&self, trace: &mut Trace, shift: &Shift) -> Result<(), Limit> {
        let (lap, amount) = (trace.moves.len() - trace.cycle_from, trace.shift.unwrap_or(0));
        while amount > 0 && trace.last() != trace.states[trace.cycle_from] {
            if trace.states.len() * trace.last().len() > MAX_TRACE_VALUES {
                return Err(Limit::Size("a run exists, but its trace has over 2²⁵ values"));
            }
            for step in trace.moves.len() - lap..trace.moves.len() {
                let next = shift.apply(&self.finite, &trace.states[step + 1], amount);
                trace.push(trace.moves[step].clone(), next);
                trace.legal.iter_mut().for_each(|legal| legal.push(legal[step + 1]));
            }
        }
        (trace.shift, trace.shifted) = (trace.shift.map(|_| 0), None);
        Ok(())
    }
}
