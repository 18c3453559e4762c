//! A condition on all machines, as a finite automaton.
//!
//! Each quantifier over the machines, and each machine that is read by its number, becomes a *tally*: a sum
//! of local marks that is followed only up to a cap. The condition is evaluated for each value of each tally
//! that it asks for. Vectors of sums that no further machines can tell apart then become one element.

use itertools::Itertools;
use selfstab_state::FoldOp;

use super::eval::{Evaluator, Locals, Tallies};
use super::form::Form;
use super::{Stop, Stopped, Table};
use crate::term::Term;

const MAX_VECTORS: usize = 1 << 11;

/// A homomorphism into a finite commutative monoid, whose element 0 is neutral.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The element of a machine, by its view.
    pub marks: Table<u16>,
    /// The sum of any two.
    pub sums: Vec<Vec<u16>>,
    /// Whether the condition holds, by the sum over all machines.
    pub holds: Vec<bool>,
}

/// The values that a machine adds to a quantifier.
type Terms<'t, E> = &'t mut dyn FnMut(&mut E, Form) -> Result<Vec<i64>, Stopped>;

impl Evaluator<'_> {
    /// `term`, or else true.
    pub fn condition(&mut self, term: Option<&Term>) -> Result<Condition, Stopped> {
        let (blank, mut cases) = (self.tabulate(&mut |_, _| Ok(()))?, Vec::new());
        self.tallies = Some(Tallies::default());
        self.explore(term, &mut cases)?;
        let tallies = self.tallies.take().unwrap_or_default().0;

        let vectors = tallies.iter().map(|it| 0..=it.1).multi_cartesian_product().collect_vec();
        let number = |vector: &mut dyn Iterator<Item = u8>| {
            vector.zip(&tallies).fold(0, |high, (it, tally)| {
                high * usize::from(tally.1 + 1) + usize::from(it.min(tally.1))
            })
        };
        let sum = |one: &[u8], other: &[u8]| {
            number(&mut one.iter().zip(other).map(|(one, other)| one + other))
        };
        let fits = |case: &[Option<u8>], vector: &[u8]| {
            case.iter().zip(vector).all(|(it, sum)| it.is_none_or(|it| it == *sum))
        };
        let holds = vectors
            .iter()
            .map(|vector| cases.iter().any(|(case, holds)| *holds && fits(case, vector)))
            .collect_vec();
        let futures = vectors
            .iter()
            .map(|one| vectors.iter().map(|other| holds[sum(one, other)]).collect_vec())
            .collect_vec();
        let firsts = (0..vectors.len()).unique_by(|&it| &futures[it]).collect_vec();
        let elements = futures
            .iter()
            .map(|own| firsts.iter().take_while(|&&it| futures[it] != *own).count() as u16)
            .collect_vec();
        Ok(Condition {
            marks: blank.map(|kind, view, ()| {
                elements[number(&mut tallies.iter().map(|it| it.0.kinds[kind].1[view]))]
            }),
            sums: firsts
                .iter()
                .map(|&one| {
                    firsts
                        .iter()
                        .map(|&other| elements[sum(&vectors[one], &vectors[other])])
                        .collect()
                })
                .collect(),
            holds: firsts.iter().map(|&it| holds[it]).collect(),
        })
    }

    /// Adds the value of `term` for each way of supposing the tallies that it still asks for.
    fn explore(
        &mut self,
        term: Option<&Term>,
        cases: &mut Vec<(Vec<Option<u8>>, bool)>,
    ) -> Result<(), Stopped> {
        self.reader = None;
        match term.map_or(Ok(true), |it| self.with_names(Vec::new(), |this| this.holds(it))) {
            Err(Stopped { stop: Stop::Asks(tally, cap), .. }) => {
                for value in (0..=cap).map(Some).chain([None]) {
                    self.tallies.iter_mut().for_each(|it| it.0[tally].2 = value);
                    value.map_or(Ok(()), |_| self.explore(term, cases))?;
                }
            }
            holds => cases
                .push((self.tallies.iter().flat_map(|it| &it.0).map(|it| it.2).collect(), holds?)),
        }
        Ok(())
    }

    /// The fold of the `terms` of all machines.
    pub fn over_machines(&mut self, op: FoldOp, terms: Terms<'_, Self>) -> Result<Form, Stopped> {
        if self.view.is_some() || self.tallies.is_none() {
            return Err(Stop::Outside("the size of this set grows with n").into());
        }
        let (terms, cap) = (self.tabulate(terms)?, self.shape.cap);
        let values = terms
            .kinds
            .iter()
            .flat_map(|it| &it.1)
            .flatten()
            .copied()
            .sorted()
            .dedup()
            .collect_vec();
        if values.contains(&selfstab_state::NONE) {
            return Err(Stop::FAULT.into());
        } else if op == FoldOp::Sum {
            // Refuses a term so large that a sum of a few would overflow.
            values.last().map(|&it| Form::of(it).shifted(1)).transpose()?;
            if values.first().is_some_and(|&it| it < 0) {
                return Err(Stop::Outside("a sum over the machines has a negative term").into());
            }
            let sum = self.tally(
                terms.map(|_, _, it| {
                    it.iter().map(|it| *it.min(&cap.into()) as u8).sum::<u8>().min(cap)
                }),
                cap,
            )?;
            return Ok(Form { excess: (sum == cap).into(), ..Form::of(sum.into()) });
        }
        // The most extreme value that some machine has.
        let mut values = values.into_iter().filter(|&it| Some(it) != op.empty()).collect_vec();
        if matches!(op, FoldOp::Max) {
            values.reverse();
        }
        for &value in &values {
            if self.tally(terms.map(|_, _, it| it.contains(&value).into()), 1)? == 1 {
                return Ok(Form::of(value));
            }
        }
        // Where every machine has a term, no word has none of the values, and any answer will do.
        let is_total = terms.kinds.iter().any(|kind| kind.1.iter().all(|it| !it.is_empty()));
        Ok(Form::of(op.empty().or(values.last().copied().filter(|_| is_total)).ok_or(Stop::FAULT)?))
    }

    /// The state of a machine that is named by its number.
    pub fn pinned(&mut self, machine: Form) -> Result<(Locals, usize), Stopped> {
        let machine = self.sizes.wrap(machine)?;
        if self.tallies.is_none() || machine.per_i != 0 {
            return Err(Stop::DEPENDS.into());
        } else if !self.kinds().contains(&machine) {
            return Err(Stop::Unsure.into());
        }
        let (outer, left) = (self.view.take(), self.shape.reach[0]);
        let own = |this: &mut Self, centre| {
            Ok(this
                .view
                .as_ref()
                .filter(|_| centre == machine)
                .map_or(0, |it| it.around[left].1 as u8))
        };
        let (marks, locals) = (self.tabulate(&mut { own }), self.locals(machine));
        self.view = outer;
        let (marks, locals) = (marks?, locals?);
        let state = self.tally(marks, locals.states.len() as u8 - 1)?;
        Ok((locals, state.into()))
    }

    /// The value that is supposed of the sum of `marks`, up to `cap`.
    fn tally(&mut self, marks: Table<u8>, cap: u8) -> Result<u8, Stop> {
        let Tallies(known) = self.tallies.as_mut().ok_or(Stop::DEPENDS)?;
        let index = known.iter().position(|it| it.0 == marks && it.1 == cap).unwrap_or_else(|| {
            known.push((marks, cap, None));
            known.len() - 1
        });
        if known.iter().map(|it| usize::from(it.1) + 1).product::<usize>() > MAX_VECTORS {
            return Err(Stop::Outside("this condition counts too many things"));
        }
        known[index].2.ok_or(Stop::Asks(index, cap))
    }
}
