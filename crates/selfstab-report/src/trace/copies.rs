//! What a trace says of the copies that machines keep under read/write atomicity.

use serde::{Deserialize, Serialize};

use super::Trace;
use super::layout::Layout;

/// The copies of one variable, in JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct CopyRecord {
    pub name: String,
    /// The name of that variable.
    pub of: String,
    /// For each machine, the neighbours from which it has a copy.
    pub from: Vec<Vec<usize>>,
}

impl Layout {
    pub(super) fn copy_records(&self) -> Vec<CopyRecord> {
        let records = self.declarations.iter().enumerate().filter_map(|(variable, declaration)| {
            let (name, of) = (declaration.name.clone(), declaration.copy_of.as_ref()?.name.clone());
            let links = |machine| self.links[self.place(machine, variable)].iter().flatten();
            let from = (0..self.machines()).map(|machine| links(machine).copied().collect());
            Some(CopyRecord { name, of, from: from.collect() })
        });
        records.collect()
    }
}

impl Trace {
    /// Under read/write atomicity: the copy that `reader` has in a state of one variable of its `neighbour`, if it has one.
    pub fn copy(
        &self,
        state: usize,
        reader: usize,
        neighbour: usize,
        variable: usize,
    ) -> Option<i64> {
        let mut originals = self.layout.declarations.iter().map(|own| own.copy_of.as_deref());
        let copies = originals.position(|own| own == Some(&self.layout.declarations[variable]))?;
        Some(self.states[state][self.layout.place_for(reader, copies, neighbour)?])
    }

    /// What the heading of a copy's column means, by the example of the first.
    pub(super) fn copies_in_table(&self) -> Option<String> {
        let (_, name) = self.layout.columns().find(|(own, _)| own.copy_of.is_some())?;
        let (original, reader) = name.rsplit_once('@')?;
        Some(format!("{name} is machine {reader}'s copy of {original}, and so on."))
    }
}
