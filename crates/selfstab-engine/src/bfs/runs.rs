//! Lifts runs through orbits to runs through states, and has them replayed.

use std::cell::Cell;

use itertools::Itertools;
use selfstab_base::{Error, Fail, FastMap, Limit};
use selfstab_state::replay::{Replay, ReplayError};
use selfstab_state::{Automorphism, Trace};

use super::search::Search;
use super::symmetry::Canon;
use super::system::Twins;
use crate::Problem;
use crate::analysis::{MAX_TRACE_VALUES, REPLAY_EFFORT};

/// A step: who moves, and the key of the state that it leads to.
pub(super) type Step = (Vec<usize>, Vec<u64>);

/// What shows a violation: the nodes of a run, and perhaps a cycle from the last of them.
pub(super) struct Witness {
    pub path: Vec<usize>,
    pub cycle: Option<Cycle>,
}

pub(super) enum Cycle {
    /// The node after each step.
    OfOrbits(Vec<usize>),
    /// Steps that return to the state where they begin, up to a shift.
    OfStates(Vec<Step>),
}

impl Witness {
    pub fn at(path: Vec<usize>) -> Self {
        Self { path, cycle: None }
    }
}

impl Search<'_> {
    /// The nodes of a shortest path from one of `sources` to `goal`, through nodes that are `inside`.
    pub(super) fn path(
        &self,
        sources: impl Iterator<Item = usize>,
        inside: impl Fn(usize) -> bool,
        goal: usize,
    ) -> Result<Vec<usize>, Error> {
        let (graph, sources) = (&self.listing.graph, sources.collect_vec());
        if sources.contains(&goal) {
            return Ok(vec![goal]);
        }
        let (stays, arrives) =
            (|edge| inside(graph.target(edge)), |edge| graph.target(edge) == goal);
        let edges = graph
            .path(sources.into_iter(), stays, arrives, &mut 0, &self.system.crew.budget)?
            .ok_or_else(broken_run)?;
        Ok([graph.source(edges[0])]
            .into_iter()
            .chain(edges.iter().map(|&edge| graph.target(edge)))
            .collect())
    }

    /// The run that `witness` stands for, after a shortest run to it from a start.
    pub(super) fn lift(&self, Witness { path, cycle }: &Witness) -> Result<Trace, Error> {
        let is_whole = self.starts() == self.listing.table.len();
        let stem =
            if is_whole { vec![path[0]] } else { self.path(0..self.starts(), |_| true, path[0])? };
        let mut trace =
            Trace::new(self.system.symmetry.packing.state(self.listing.table.key(stem[0])));
        self.follow(&mut trace, &[&stem[1..], &path[1..]].concat())?;
        if let Some(cycle) = cycle {
            self.close(&mut trace, cycle)?;
        }
        // Where every state is a start, a cycle needs nothing before it, unless that has a trigger.
        if is_whole && self.responses.is_empty() {
            trace.states.drain(..trace.cycle_from);
            trace.moves.drain(..std::mem::take(&mut trace.cycle_from));
        }
        self.annotate(trace)
    }

    /// Extends `trace` through the orbits of `nodes`.
    fn follow(&self, trace: &mut Trace, nodes: &[usize]) -> Result<(), Error> {
        let canon = &mut Canon::new(&self.system.symmetry);
        nodes.iter().try_for_each(|&node| {
            self.step(trace, Twins::Unsorted, |_, vector| {
                canon.of(vector) == self.listing.table.key(node)
            })
        })
    }

    /// Extends `trace` by its first step whose movers and vector are `wanted`.
    pub(super) fn step(
        &self,
        trace: &mut Trace,
        twins: Twins,
        mut wanted: impl FnMut(&[usize], &[u64]) -> bool,
    ) -> Result<(), Error> {
        let (packing, mut found) = (&self.system.symmetry.packing, None);
        self.system.expand([&packing.key(trace.last())[..]].into_iter(), |_, moves| {
            let test = |movers: &[usize], vector: &[u64]| match wanted(movers, vector) {
                true => Err((movers.to_vec(), vector[..packing.words].to_vec())),
                false => Ok(()),
            };
            found = moves.for_each_step(twins, test).err();
            Ok(())
        })?;
        self.push(trace, &found.ok_or_else(broken_run)?)
    }

    /// Extends `trace` by a step, and finds the rule of each move.
    pub(super) fn push(&self, trace: &mut Trace, (movers, key): &Step) -> Result<(), Error> {
        if trace.states.len() * trace.last().len() > MAX_TRACE_VALUES {
            return Err(Limit::Size("a run exists, but its trace has over 2²⁵ values").into());
        }
        let next = self.system.symmetry.packing.state(key);
        let moves = self.problem.protocol.moves_of(movers, [trace.last(), &next])?;
        trace.push(moves.ok_or_else(broken_run)?, next);
        Ok(())
    }

    /// Extends `trace`, which ends in the orbit where `cycle` begins, by laps of it, until one ends where one began.
    fn close(&self, trace: &mut Trace, cycle: &Cycle) -> Result<(), Error> {
        let (protocol, symmetry, unfolded) =
            (self.problem.protocol, &self.system.symmetry, self.without_permutations()?);
        let (packing, shifted, mut laps) =
            (&symmetry.packing, &mut Canon::new(&unfolded.symmetry), FastMap::default());
        trace.cycle_from = loop {
            if let Some(earlier) =
                laps.insert(shifted.of(&packing.key(trace.last())).to_vec(), trace.moves.len())
            {
                break earlier;
            }
            match cycle {
                Cycle::OfOrbits(nodes) => self.follow(trace, nodes)?,
                Cycle::OfStates(steps) => {
                    let map =
                        self.carrying(&steps[steps.len() - 1].1, &packing.key(trace.last()))?;
                    for (movers, key) in steps {
                        let movers = movers
                            .iter()
                            .map(|&machine| map.machines[machine])
                            .sorted()
                            .collect_vec();
                        let key = shifted
                            .of(&packing.key(&map.apply(protocol, &packing.state(key))))
                            .to_vec();
                        self.step(trace, Twins::Apart, |own, vector| {
                            own == movers && shifted.of(&vector[..packing.words]) == key
                        })?;
                    }
                }
            }
        };
        trace.shifted = symmetry.shift.as_ref().map(|(shift, _)| shift.clone());
        let amount = |pivot: usize| {
            let [first, last] = [&trace.states[trace.cycle_from], trace.last()]
                .map(|state| packing.fields[pivot].get(&packing.key(state)));
            (last + protocol.domain(pivot).size() - first) % protocol.domain(pivot).size()
        };
        trace.shift = Some(symmetry.pivot().map_or(0, amount));
        Ok(())
    }

    /// An automorphism that takes the state `from` to a shift of `to`, which is in its orbit.
    fn carrying(&self, from: &[u64], to: &[u64]) -> Result<Automorphism, Error> {
        let symmetry = &self.system.symmetry;
        let [from, to] = [from, to].map(|key| {
            let mut vector = vec![0; symmetry.width];
            symmetry.spread(key, &mut vector);
            Canon::new(symmetry).images(&vector).to_vec()
        });
        let back = (0..to.len()).sorted_by_key(|&machine| to[machine]).collect_vec();
        Automorphism::carrying(
            self.problem.protocol,
            from.iter().map(|&image| back[image]).collect(),
        )
        .ok_or_else(broken_run)
    }

    /// `trace`, with the legal state that faults have corrupted and, under `legal always`, the legality of each state.
    pub(super) fn annotate(&self, mut trace: Trace) -> Result<Trace, Error> {
        let (packing, canon) =
            (&self.system.symmetry.packing, &mut Canon::new(&self.system.symmetry));
        let is_legal = |state: &Vec<i64>| {
            self.node_of(canon, &packing.key(state)).is_some_and(|node| self.legal[node])
        };
        trace.legal = self
            .problem
            .protocol
            .goal()
            .always
            .then(|| trace.states.iter().map(is_legal).collect());
        let Some((table, ends)) = &self.corrupted else { return Ok(trace) };
        let mut faults = |key: &[u64]| {
            table
                .find(canon.of_key(key))
                .map(|node| ends.partition_point(|&end| end <= node as usize))
        };
        let mut key = packing.key(&trace.states[0]);
        for fewer in (0..faults(&key).ok_or_else(broken_run)?).rev() {
            let mut repaired = None;
            for variables in self.system.corruptible() {
                self.system.for_each_change(&key, &variables, |changed| {
                    repaired = repaired
                        .take()
                        .or_else(|| (faults(changed) == Some(fewer)).then(|| changed.to_vec()));
                    Ok::<(), Limit>(())
                })?;
            }
            key = repaired.ok_or_else(broken_run)?;
        }
        Ok(Trace { origin: Some(packing.state(&key)), ..trace })
    }

    pub(super) fn replay<T>(
        &self,
        check: impl FnOnce(Replay<'_>) -> Result<T, ReplayError>,
    ) -> Result<T, Error> {
        let Problem { protocol, demon, notion, budget, .. } = self.problem;
        Ok(check(Replay {
            effort: Some(&Cell::new(REPLAY_EFFORT)),
            ..Replay::new(protocol, demon, budget).under(notion)
        })?)
    }
}

pub(super) fn broken_run() -> Error {
    Error::defect("a run lacks a step that the listing promises")
}
