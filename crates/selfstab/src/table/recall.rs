//! What a results file holds of a plan's cells.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use selfstab_base::Error;
use selfstab_report::page::counted;
use serde_json::value::RawValue;

use super::plan::{Plan, State};
use crate::answer::{Answer, Role, columns_of};
use crate::ask::revisions::Corrections;
use crate::question::Ask;
use crate::store::Entry;

impl Plan {
    /// Takes in what the results file holds for these cells, and `corrections` have not outdated.
    pub(super) fn recall(&mut self, corrections: Corrections) -> Result<(), Error> {
        let budget = self.budget();
        let Self { cells, states, sweep, ask, file: Some(file), warnings, .. } = self else {
            return Ok(());
        };
        let keys = cells
            .iter()
            .enumerate()
            .flat_map(|(index, cell)| [(cell.keys.row(), index), (&cell.keys.lessons, index)]);
        let index_of: HashMap<&str, usize> = keys.collect();
        let unbroken = cells.iter().enumerate().filter(|(_, cell)| cell.keys.itemized.is_some());
        let unbroken: HashMap<&str, usize> =
            unbroken.map(|(index, cell)| (cell.keys.answer.as_str(), index)).collect();
        let mut too_coarse = BTreeSet::new();
        // A row that cannot be read is left as it is, to fail its checksum.
        let rewrite = |key: &str, row: &RawValue| {
            Some(cells[*index_of.get(key)?].rewritten(row).unwrap_or_else(|| row.to_owned()))
        };
        // A later release may well construct a larger witness, or have more to warn of.
        let columns = columns_of(ask, cells.iter().any(|cell| cell.question.is_by_chance()));
        let is_firm = |name: &str| {
            *ask != Ask::Witness
                && columns.iter().any(|column| {
                    column.name == name && (column.is_fixed || column.role == Role::Answer)
                })
        };
        let firm = |row: &Answer| {
            row.read().cells().into_iter().filter(|(name, _)| is_firm(name)).collect_vec()
        };
        let (mut contradicted, mut outdated) = (BTreeSet::new(), BTreeMap::new());
        *warnings = file.read(!sweep.only_recall, &budget, rewrite, |entry| {
            let (Entry::Value { key, by, .. }
            | Entry::Graphs { key, by, .. }
            | Entry::Cell { key, by, .. }) = &entry;
            too_coarse.extend(unbroken.get(key.as_str()).copied());
            let Some(&index) = index_of.get(key.as_str()) else { return };
            let (cell, state) = (&cells[index], &mut states[index]);
            let by = by.clone().unwrap_or_else(|| cell.possible_methods());
            if let Some(method) = by.outdated(corrections) {
                outdated.insert(index, method);
                return;
            }
            let agrees = match entry.lesson(by) {
                Ok(lesson) => {
                    let agrees = state.known.agrees_with(&lesson);
                    state.known.learn(lesson);
                    agrees
                }
                Err(document) => {
                    let Some(row) = cell.adopt(&document) else { return };
                    // A scan that stopped at its least value goes on from the values that it stored.
                    if row.stops_early() && !sweep.only_recall {
                        return;
                    }
                    state.row.take_if(|first| first.stops_early() && !row.stops_early());
                    firm(state.row.get_or_insert_with(|| row.clone().into())) == firm(&row)
                }
            };
            contradicted.extend((!agrees).then_some(index));
        })?;
        let path = file.path().display();
        for index in contradicted {
            states[index] = State::default();
            let cell = cells[index].heading.label();
            warnings.push(format!("{path}: its lines disagree about {cell}, so none is used"));
        }
        too_coarse.retain(|&index: &usize| !states[index].is_finished());
        warnings.extend((!too_coarse.is_empty()).then(|| {
            let cells = counted(too_coarse.len(), "cell");
            format!(
                "{path}: passed over {cells}, since this conjecture needs each graph's own result"
            )
        }));
        outdated.retain(|&index, _| !states[index].is_finished());
        warnings.extend(outdated.values().next().map(|method| {
            let cells = counted(outdated.len(), "cell");
            format!(
                "{path}: passed over lines of {cells}, since the {method} method has been corrected"
            )
        }));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ask::revisions::CURRENT;
    use crate::{Algorithm, Options, Params, Sweep};

    /// How many cells of a table are finished after `corrections`, and the warnings.
    fn recalled(
        name: &str,
        params: &Params,
        sweep: &Sweep,
        corrections: Corrections,
    ) -> (usize, usize) {
        let algorithm = Algorithm::builtin(name).unwrap();
        let mut plan = Plan::new(&algorithm, params, sweep, &Options::new()).unwrap();
        plan.states.fill_with(State::default);
        plan.recall(corrections).unwrap();
        (plan.states.iter().filter(|state| state.is_finished()).count(), plan.warnings.len())
    }

    #[test]
    fn a_correction_drops_the_rows_of_its_method_and_no_others() {
        let directory = tempfile::tempdir().unwrap();
        let sweep = Sweep::new().results(directory.path().join("results"));
        let tables = [
            ("alg3", Params::new().n(4..=5).l(2)),
            ("dijkstra-k", Params::new().n(3..=5).k(1..=5)),
        ];
        for (name, params) in &tables {
            let algorithm = Algorithm::builtin(name).unwrap();
            assert!(
                crate::table(&algorithm, params, &sweep, &Options::new()).unwrap().is_complete()
            );
        }
        let after =
            |corrections| tables.clone().map(|(name, it)| recalled(name, &it, &sweep, corrections));
        assert_eq!(after(CURRENT), [(2, 0), (3, 0)]);
        assert_eq!(after(&[("window", 99)]), [(0, 1), (3, 0)]);
        assert_eq!(after(&[("explicit", 99)]), [(2, 0), (0, 1)]);
        assert_eq!(after(&[("symbolic", 99)]), [(2, 0), (3, 0)]);
    }

    #[test]
    fn lines_that_name_no_method_are_dropped_with_any_that_could_have_made_them() {
        let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/samples/results-1.jsonl");
        let (sweep, params) =
            (Sweep::new().results(sample).compute(false), Params::new().n(4).l(2));
        assert_eq!(recalled("alg3", &params, &sweep, &[("construction", 2)]), (1, 0));
        assert_eq!(recalled("alg3", &params, &sweep, &[("window", 2)]), (0, 1));
    }
}
