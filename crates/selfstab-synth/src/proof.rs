//! Turns what a solver has derived into a proof that can be followed without a search.
//!
//! It goes backward from the empty clause. Unit propagation on the earlier clauses finds those that a clause rests on,
//! and only these are looked at in their turn. All others are left out.

use std::collections::BTreeMap;

use selfstab_base::{Budget, Error, Fail};
use selfstab_sketch::{Clause, Literal};

/// For each clause that the last one rests on, by its position: the earlier ones that give it, in the order in which
/// unit propagation uses them. The first `given` clauses have none. All variables are below `bound`.
pub(crate) fn trim(
    clauses: Vec<Clause>,
    given: usize,
    bound: usize,
    budget: &Budget,
) -> Result<BTreeMap<usize, Vec<usize>>, Error> {
    let (mut watchers, mut short) = (vec![Vec::new(); 2 * bound], Vec::new());
    for (position, clause) in clauses.iter().enumerate() {
        match clause[..] {
            [one, other, ..] => {
                watchers[slot(one)].push((position, other));
                watchers[slot(other)].push((position, one));
            }
            _ => short.push(position),
        }
    }
    let mut is_needed = vec![false; clauses.len()];
    is_needed[clauses.len() - 1] = true;
    let is_true = vec![false; 2 * bound];
    let mut propagator = Propagator { clauses, watchers, short, is_true, trail: Vec::new() };
    let mut needed = BTreeMap::new();
    for position in (0..is_needed.len()).rev() {
        if !is_needed[position] {
            continue;
        }
        let mut reasons = Vec::new();
        if position >= given {
            budget.progress("writing the proof", needed.len() as u64, None)?;
            reasons = propagator.reasons(position).ok_or_else(|| {
                Error::defect("the SAT solver has derived a clause that does not follow")
            })?;
        }
        reasons.iter().for_each(|&reason| is_needed[reason] = true);
        needed.insert(position, reasons);
    }
    Ok(needed)
}

fn slot(literal: Literal) -> usize {
    2 * literal.unsigned_abs() as usize + usize::from(literal < 0)
}

/// Unit propagation, with the first two literals of each clause watched.
struct Propagator {
    clauses: Vec<Clause>,
    /// For each literal: the clauses that watch it, each with another of its literals.
    watchers: Vec<Vec<(usize, Literal)>>,
    /// The clauses with fewer than two literals.
    short: Vec<usize>,
    is_true: Vec<bool>,
    /// The literals that hold, each with the clause that says so unless it is assumed.
    trail: Vec<(Literal, Option<usize>)>,
}

impl Propagator {
    /// The earlier clauses that lead from the denial of the one at `position` to a contradiction. The later
    /// ones are forgotten.
    fn reasons(&mut self, position: usize) -> Option<Vec<usize>> {
        self.trail.drain(..).for_each(|(literal, _)| self.is_true[slot(literal)] = false);
        self.clauses[position].clone().into_iter().for_each(|literal| self.assign(-literal, None));
        let conflict = self.propagate(position)?;
        let (mut reasons, mut is_used) = (vec![conflict], vec![false; self.is_true.len()]);
        self.clauses[conflict].iter().for_each(|&literal| is_used[slot(-literal)] = true);
        for &(literal, reason) in self.trail.iter().rev() {
            if let Some(reason) = reason.filter(|_| is_used[slot(literal)]) {
                self.clauses[reason].iter().for_each(|&other| is_used[slot(-other)] = true);
                reasons.push(reason);
            }
        }
        reasons.reverse();
        Some(reasons)
    }

    fn assign(&mut self, literal: Literal, reason: Option<usize>) {
        if !std::mem::replace(&mut self.is_true[slot(literal)], true) {
            self.trail.push((literal, reason));
        }
    }

    /// A clause before `end` that propagation makes false.
    fn propagate(&mut self, end: usize) -> Option<usize> {
        self.short.retain(|&position| position < end);
        for position in self.short.clone() {
            match self.clauses[position].first() {
                Some(&only) if !self.is_true[slot(-only)] => self.assign(only, Some(position)),
                _ => return Some(position),
            }
        }
        for next in 0.. {
            let (falsified, mut conflict) = (-self.trail.get(next)?.0, None);
            let mut watchers = std::mem::take(&mut self.watchers[slot(falsified)]);
            watchers.retain_mut(|&mut (position, ref mut known)| {
                if position >= end || conflict.is_some() || self.is_true[slot(*known)] {
                    return position < end;
                }
                let clause = &mut self.clauses[position];
                if clause[0] == falsified {
                    clause.swap(0, 1);
                }
                let other = clause[0];
                *known = other;
                if self.is_true[slot(other)] {
                    return true;
                }
                match (2..clause.len()).find(|&place| !self.is_true[slot(-clause[place])]) {
                    Some(place) => {
                        clause.swap(1, place);
                        self.watchers[slot(clause[1])].push((position, other));
                        return false;
                    }
                    None if self.is_true[slot(-other)] => conflict = Some(position),
                    None => self.assign(other, Some(position)),
                }
                true
            });
            self.watchers[slot(falsified)] = watchers;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }
}
