//! Claims about steps, and the runs that take every step, among listed orbits.

use itertools::Itertools;
use selfstab_base::{Error, Limit, Work};
use selfstab_state::{ClaimKind, Trace};

use super::runs::Step;
use super::search::{Search, complement};
use super::system::{Moves, Twins};
use crate::graph::Digraph;

impl Search<'_> {
    /// For each node, whether claims of this `kind` are about its steps, and one of those breaks them.
    pub(super) fn breaking(&self, kind: ClaimKind) -> Result<Vec<bool>, Error> {
        let (system, table) = (&self.system, &self.listing.table);
        let parts = system.crew.parts(0..table.len(), |part| {
            let nodes =
                part.clone().filter(|&node| self.legal[node] || !kind.is_of_legal()).collect_vec();
            let mut breaks = vec![false; part.len()];
            system.expand(nodes.iter().map(|&node| table.key(node)), |place, moves| {
                let state = system.symmetry.packing.state(table.key(nodes[place]));
                breaks[nodes[place] - part.start] = self.breach(kind, &state, moves)?.is_some();
                Ok(())
            })?;
            Ok::<_, Error>(breaks)
        })?;
        Ok(parts.concat())
    }

    /// Extends `trace` by a step that breaks a claim of this `kind`, if there is one.
    pub(super) fn push_breach(&self, trace: &mut Trace, kind: ClaimKind) -> Result<(), Error> {
        let (key, mut found) = (self.system.symmetry.packing.key(trace.last()), None);
        self.system.expand([&key[..]].into_iter(), |_, moves| {
            found = self.breach(kind, trace.last(), moves)?;
            Ok(())
        })?;
        found.map_or(Ok(()), |step| self.push(trace, &step))
    }

    /// The movers and the key of the first step from `state` for which such a claim is false, or has no value.
    fn breach(
        &self,
        kind: ClaimKind,
        state: &[i64],
        moves: &mut Moves<'_>,
    ) -> Result<Option<Step>, Limit> {
        let (protocol, packing) = (self.problem.protocol, &self.system.symmetry.packing);
        let (mut values, mut steps) = (protocol.step_values(state, [], state), 0_u64);
        let found = moves.visit_steps(Twins::Apart, &mut |step, vector| {
            if steps.is_multiple_of(8) {
                self.system.crew.budget.spend(8 * Work::STATE).map_err(Err)?;
            }
            let (key, (next, moved)) =
                (&vector[..packing.words], values[state.len()..].split_at_mut(state.len()));
            for (value, domain, field) in
                itertools::izip!(next, protocol.domains(), &packing.fields)
            {
                *value = domain.value(field.get(key));
            }
            moved.fill(0);
            step.own_movers().for_each(|mover| moved[mover] = 1);
            steps += 1;
            match protocol.eval(protocol.goal().claimed(kind), &values) {
                Ok(1) => Ok(()),
                _ => Err(Ok((step.movers.clone(), key.to_vec()))),
            }
        });
        found.err().transpose()
    }

    /// The nodes of `set` from which no path in `graph` leaves it.
    pub(super) fn closed_part(&self, graph: &Digraph, set: &[bool]) -> Result<Vec<bool>, Limit> {
        let (crew, outside) = (&self.system.crew, set.iter().positions(|is| !is));
        Ok(complement(&graph.reversed(crew)?.reach(outside, |_| true, crew)?))
    }
}
