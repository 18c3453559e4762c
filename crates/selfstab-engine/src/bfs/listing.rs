//! The breadth-first search: every orbit that some seeds reach, with its steps.

use std::collections::BTreeSet;
use std::ops::Range;

use num_bigint::BigUint;
use selfstab_base::{Error, Limit, Reservation, Work};

use super::symmetry::Canon;
use super::system::{Halt, System, Twins};
use super::table::{Arrivals, Table};
use crate::graph::{Digraph, Labelled};

/// How many words of keys are looked up together, so that their misses of the cache overlap.
const LOOKUPS: usize = 1 << 10;

/// The work of a frontier, however small.
const FRONTIER_WORK: u64 = 10_000;

/// A *node* is the number of an orbit.
pub(super) struct Listing {
    pub table: Table,
    pub graph: Digraph,
    /// Whether each node meets the condition of `legal`.
    pub meets_legal: Vec<bool>,
    /// The nodes in which runs halt, rising. They have no steps.
    pub halted: Vec<(usize, Halt)>,
    /// Where the nodes end that are 0, 1, 2, … steps from the seeds.
    pub frontiers: Vec<usize>,
    /// The rules that some machine can use in some node, each with that machine.
    pub used: BTreeSet<(usize, usize)>,
    memory: Reservation,
}

/// What one thread finds in a part of a frontier.
struct Part {
    meets_legal: Vec<bool>,
    halted: Vec<(usize, Halt)>,
    /// Where the steps of each node end, and the target of each.
    ends: Vec<usize>,
    targets: Vec<u32>,
    /// The keys of the next steps, which have yet to be looked up.
    pending: Vec<u64>,
    /// The steps whose targets the table lacked, and their keys.
    lacking: (Vec<usize>, Vec<u64>),
    used: Vec<(usize, usize)>,
    memory: Reservation,
}

impl Part {
    fn look_up(
        &mut self,
        system: &System<'_>,
        table: &Table,
        arrivals: &mut Arrivals,
    ) -> Result<(), Limit> {
        let (words, first) = (system.symmetry.packing.words, self.targets.len());
        self.memory.resize(
            8 * (first + self.lacking.0.len() * 2 * (words + 1) + 4 * self.pending.len()) as u64,
        )?;
        self.targets.extend(
            self.pending.chunks_exact(words).map(|key| table.find(key).unwrap_or(u32::MAX)),
        );
        for (step, key) in (first..).zip(self.pending.chunks_exact(words)) {
            if self.targets[step] == u32::MAX {
                self.lacking.0.push(step);
                self.lacking.1.extend(key);
                arrivals.push(key)?;
            }
        }
        self.pending.clear();
        system
            .crew
            .budget
            .spend((self.targets.len() - first) as u64 * (Work::EDGE + system.symmetry.work()))
    }
}

impl Listing {
    /// All that the orbits in `table` reach. It asks whether to `follow` each, given its key and whether it
    /// meets the condition of `legal`. Any other gets no steps. It shows `on_halt` each key in which runs halt.
    pub fn explore(
        system: &System<'_>,
        table: Table,
        follow: impl Fn(&[u64], bool) -> bool + Sync,
        on_halt: impl Fn(&[u64]) -> Result<(), Error> + Sync,
    ) -> Result<Self, Error> {
        let (crew, words) = (&system.crew, system.symmetry.packing.words);
        let (graph, meets_legal, halted, frontiers, used) = Default::default();
        let mut listing = Self {
            table,
            graph,
            meets_legal,
            halted,
            frontiers,
            used,
            memory: crew.budget.reserve(0)?,
        };
        while listing.graph.len() < listing.table.len() {
            listing.frontiers.push(listing.table.len());
            // A variable that grows for ever can make frontiers of one node each.
            crew.budget.count(system.truncation.map_or(0, |_| FRONTIER_WORK));
            for batch in crew.batches(listing.graph.len()..listing.table.len()) {
                crew.budget.progress("listing states", batch.start as u64, None)?;
                let found =
                    crew.parts(batch, |nodes| listing.expand(system, nodes, &follow, &on_halt))?;
                let (parts, arrivals): (Vec<Part>, Vec<_>) = found.into_iter().unzip();
                listing.table.add(&arrivals, false, crew)?;
                let lacking = parts.iter().map(|part| part.lacking.0.len()).sum();
                let late = crew.for_items(lacking).each(parts.len(), |part| {
                    let keys = parts[part].lacking.1.chunks_exact(words);
                    Ok::<Vec<_>, Limit>(keys.filter_map(|key| listing.table.find(key)).collect())
                })?;
                let steps = listing.graph.edges()
                    + parts.iter().map(|part| part.targets.len()).sum::<usize>();
                // There is also room for what the searches on the graph keep about each node.
                listing.memory.resize((6 * steps + 24 * listing.table.len()) as u64)?;
                for (mut part, late) in parts.into_iter().zip(late) {
                    part.lacking
                        .0
                        .iter()
                        .zip(late)
                        .for_each(|(&step, target)| part.targets[step] = target);
                    listing.graph.append(&part.ends, &part.targets);
                    listing.meets_legal.append(&mut part.meets_legal);
                    listing.halted.append(&mut part.halted);
                    listing.used.extend(part.used);
                }
            }
        }
        Ok(listing)
    }

    fn expand(
        &self,
        system: &System<'_>,
        nodes: Range<usize>,
        follow: impl Fn(&[u64], bool) -> bool,
        on_halt: impl Fn(&[u64]) -> Result<(), Error>,
    ) -> Result<(Part, Arrivals), Error> {
        let (budget, mut canon) = (&system.crew.budget, Canon::new(&system.symmetry));
        let (meets_legal, halted, ends, targets, pending, lacking, used) = Default::default();
        let mut part = Part {
            meets_legal,
            halted,
            ends,
            targets,
            pending,
            lacking,
            used,
            memory: budget.reserve(0)?,
        };
        let (mut arrivals, mut steps) = (Arrivals::new(budget)?, 0);
        part.used =
            system.expand(nodes.clone().map(|node| self.table.key(node)), |place, moves| {
                let (node, key) = (nodes.start + place, self.table.key(nodes.start + place));
                if let Some(halt) = moves.halt {
                    on_halt(key)?;
                    part.halted.push((node, halt));
                } else if follow(key, moves.is_legal) {
                    moves.for_each_step(Twins::Sorted, |_, vector| {
                        canon.of(vector).iter().for_each(|&word| part.pending.push(word));
                        steps += 1;
                        if part.pending.len() < LOOKUPS {
                            Ok(())
                        } else {
                            part.look_up(system, &self.table, &mut arrivals)
                        }
                    })?;
                }
                part.meets_legal.push(moves.is_legal);
                part.ends.push(steps);
                Ok(())
            })?;
        part.look_up(system, &self.table, &mut arrivals)?;
        part.pending = Vec::new();
        Ok((part, arrivals))
    }

    /// Why runs halt at `node`, if they do.
    pub fn halt(&self, node: usize) -> Option<Halt> {
        self.halted
            .binary_search_by_key(&node, |&(own, _)| own)
            .ok()
            .map(|place| self.halted[place].1)
    }

    /// How many machines move in each step.
    pub fn count_movers(&self, system: &System<'_>) -> Result<Vec<u32>, Error> {
        let parts = system.crew.parts(0..self.table.len(), |nodes| {
            let mut counts = Vec::new();
            system.expand(nodes.map(|node| self.table.key(node)), |_, moves| {
                moves.for_each_step(Twins::Sorted, |movers, _| {
                    counts.push(movers.len() as u32);
                    Ok(())
                })
            })?;
            Ok::<_, Error>(counts)
        })?;
        Ok(parts.concat())
    }

    /// The graph, with the movers of each step and the surely privileged machines of each node. A tracked duty
    /// counts as one more machine. It is taken from the listing.
    pub fn labelled(&mut self, system: &System<'_>) -> Result<Labelled, Error> {
        self.memory.resize((14 * self.graph.edges() + 32 * self.table.len()) as u64)?;
        let parts = system.crew.parts(0..self.table.len(), |nodes| {
            let mut labels = Labelled::default();
            system.expand(nodes.clone().map(|node| self.table.key(node)), |place, moves| {
                labels.push_privileged(&moves.debts());
                if !self.graph.successors(nodes.start + place).is_empty() {
                    moves.for_each_payment(|paid| labels.push_movers(paid));
                }
                Ok(())
            })?;
            Ok::<_, Error>(labels)
        })?;
        Ok(Labelled::joined(std::mem::take(&mut self.graph), parts))
    }
}

impl System<'_> {
    /// How many states there are in the orbits of `table` that are `counted`.
    pub fn count(
        &self,
        table: &Table,
        counted: impl Fn(usize) -> bool + Sync,
    ) -> Result<BigUint, Limit> {
        let order = self.symmetry.order();
        let parts = self.crew.coarser().parts(0..table.len(), |nodes| {
            let (mut canon, nodes) =
                (Canon::new(&self.symmetry), nodes.filter(|&node| counted(node)));
            self.crew.budget.poll()?;
            Ok::<BigUint, Limit>(match self.symmetry.listed.len() + self.symmetry.twins.len() {
                1 => &order * nodes.count(),
                _ => nodes.map(|node| &order / canon.stabilizer(table.key(node))).sum(),
            })
        })?;
        Ok(parts.into_iter().sum())
    }
}
