//! Lists the orbits that lie a few changes of values away from others, as after faults.

use std::ops::Range;

use itertools::Itertools;
use selfstab_base::{Error, Limit, Work};
use selfstab_state::NONE;

use super::symmetry::Canon;
use super::system::System;
use super::table::{Arrivals, Table};

impl System<'_> {
    /// Lists all orbits, by giving values to the variables that still have their *blank* one. That is one which
    /// every automorphism keeps. A pointer that has none may always change.
    pub fn fill_by_changes(&self, table: &mut Table) -> Result<(), Error> {
        let (protocol, packing) = (self.protocol, &self.symmetry.packing);
        let blank = |variable: usize| {
            let (domain, owner) =
                (protocol.domain(variable), protocol.variables()[variable].owner as i64);
            if protocol.declaration(variable).is_pointer {
                domain.index_of(NONE).or(domain.index_of(owner))
            } else {
                Some(0)
            }
        };
        let (blanks, mut first) =
            ((0..packing.fields.len()).map(blank).collect_vec(), vec![0; packing.words]);
        packing
            .fields
            .iter()
            .zip(&blanks)
            .for_each(|(field, blank)| field.set(&mut first, blank.unwrap_or(0)));
        let mut arrivals = Arrivals::new(&self.crew.budget)?;
        arrivals.push(Canon::new(&self.symmetry).of_key(&first))?;
        let mut layer = table.add(&[arrivals], true, &self.crew)?;
        while !layer.is_empty() {
            layer = self.widen(table, layer, |key| {
                let is_open = |&variable: &usize| {
                    blanks[variable].is_none_or(|blank| blank == packing.fields[variable].get(key))
                };
                (0..blanks.len()).filter(is_open).map(|variable| vec![variable]).collect()
            })?;
        }
        Ok(())
    }

    /// For each machine, the variables that a fault can change.
    pub fn corruptible(&self) -> Vec<Vec<usize>> {
        let is_corruptible =
            |&variable: &usize| self.protocol.declaration(variable).is_corruptible();
        self.protocol
            .machines()
            .iter()
            .map(|machine| machine.owns.iter().copied().filter(is_corruptible).collect())
            .collect()
    }

    /// Shows `visit` each state that differs from `key` only in `variables`.
    pub fn for_each_change<E: From<Limit>>(
        &self,
        key: &[u64],
        variables: &[usize],
        mut visit: impl FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (fields, mut changed) = (&self.symmetry.packing.fields, key.to_vec());
        for count in 0_u64.. {
            if count % 1024 == 0 {
                self.crew.budget.poll()?;
            }
            self.crew.budget.count(4 * Work::EDGE);
            // The variables count on from their values in `key`, as the wheels of an odometer do.
            let has_come_round = variables.iter().all(|&variable| {
                let next =
                    (fields[variable].get(&changed) + 1) % self.protocol.domain(variable).size();
                fields[variable].set(&mut changed, next);
                next == fields[variable].get(key)
            });
            if has_come_round {
                break;
            }
            visit(&changed)?;
        }
        Ok(())
    }

    /// Adds the orbits that differ from one in `layer` within one of the `groups` of variables, and gives their numbers.
    pub fn widen(
        &self,
        table: &mut Table,
        layer: Range<usize>,
        groups: impl Fn(&[u64]) -> Vec<Vec<usize>> + Sync,
    ) -> Result<Range<usize>, Error> {
        let (first, crew) = (table.len(), self.crew.finer());
        for batch in crew.batches(layer) {
            crew.budget.progress("listing starts", table.len() as u64, None)?;
            let arrivals = crew.parts(batch, |part| {
                let (mut found, mut canon) =
                    (Arrivals::new(&crew.budget)?, Canon::new(&self.symmetry));
                for key in part.map(|node| table.key(node)) {
                    for variables in groups(key) {
                        self.for_each_change(key, &variables, |changed| {
                            let changed = canon.of_key(changed);
                            if table.find(changed).is_none() { found.push(changed) } else { Ok(()) }
                        })?;
                    }
                }
                Ok::<_, Limit>(found)
            })?;
            table.add(&arrivals, false, &self.crew)?;
        }
        Ok(first..table.len())
    }
}
