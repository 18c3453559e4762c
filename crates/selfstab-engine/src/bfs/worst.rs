//! The worst times among listed orbits, for an instance that stabilizes.
//!
//! Steps and moves are heights in the graph. For rounds, a run is in a state and its round still *waits* for some
//! machines. A round that begins later never ends sooner, so if at most r rounds can follow a state, then with any
//! machines waiting it is r or r + 1. It is r + 1 if the wait can end while r can still follow. So a node needs only r, and
//! the least sets of machines that such a run leaves waiting: its *leftovers*. Both follow from those of its successors.
//!
//! Movers are found in the same pass. There the leftovers are the machines that some run to a legal state never moves.

use std::cmp::Reverse;

use itertools::Itertools;
use selfstab_base::{Error, Fail, FastSet, Limit, Reservation};
use selfstab_state::{TimeUnit, Trace, Worst};

use super::runs::Step;
use super::runs::broken_run;
use super::search::Search;
use super::symmetry::Canon;
use super::system::{Moves, Twins};
use crate::graph::ENDLESS;

/// A bit for each machine.
type Machines = u64;

/// A node, with its rounds and its number of leftovers.
type Change = (usize, u32, u32);

/// What is known of the runs from each node. For movers, all have 0 rounds.
struct Prospects {
    rounds: Vec<u32>,
    /// Where each node's leftovers are in `sets`, and how many. It has none until a run from it is known.
    leftovers: Vec<(u32, u32)>,
    sets: Vec<Machines>,
    memory: Reservation,
}

impl Prospects {
    fn leftovers(&self, node: usize) -> &[Machines] {
        let (first, count) = self.leftovers[node];
        &self.sets[first as usize..][..count as usize]
    }
}

fn mask(machines: impl IntoIterator<Item = usize>) -> Machines {
    machines.into_iter().fold(0, |set, machine| set | 1 << machine)
}

fn privileged(moves: &Moves<'_>) -> Machines {
    mask(moves.surely_privileged())
}

/// Those of `among` whose `images` are in `set`.
#[inline]
fn preimage(set: Machines, images: &[usize], mut among: Machines) -> Machines {
    let mut found = 0;
    while among != 0 {
        let machine = among.trailing_zeros();
        found |= (set >> images[machine as usize] & 1) << machine;
        among &= among - 1;
    }
    found
}

impl Search<'_> {
    pub fn worst(&mut self, unit: TimeUnit) -> Result<Worst, Error> {
        let (scheduler, may_linger) =
            (self.system.scheduler, self.steps_to_legal()?.contains(&ENDLESS));
        let found = match unit {
            TimeUnit::Rounds if !scheduler.all_move => self.by_leftovers(true)?,
            TimeUnit::Movers => self.by_leftovers(false)?,
            // The demon can go round a cycle as often as it likes, and be fair afterwards.
            TimeUnit::Steps | TimeUnit::Moves | TimeUnit::Rounds if may_linger => None,
            TimeUnit::Moves if !scheduler.is_single() => {
                let _memory = self.problem.budget.reserve(8 * self.listing.graph.edges() as u64)?;
                let counts = self.listing.count_movers(&self.system)?;
                let heights = self.listing.graph.heights(
                    &self.illegal,
                    |edge| counts[edge],
                    &self.system.crew,
                )?;
                Some(self.by_heights(&heights, |movers| movers.len() as u32)?)
            }
            TimeUnit::Steps | TimeUnit::Moves | TimeUnit::Rounds => {
                Some(self.by_heights(self.heights.as_deref().unwrap_or_default(), |_| 1)?)
            }
            _ => return Err(Error::unsupported(format!("no engine measures {unit}"))),
        };
        let Some((count, run)) = found else { return Ok(Worst::Unbounded) };
        let Some(run) = run else { return Ok(Worst::Counted(count.into())) };
        let run = self.annotate(run)?;
        if self.replay(|replay| replay.time(&run, unit))? != u64::from(count) {
            return Err(Error::defect("a worst run does not take the time claimed"));
        }
        Ok(Worst::Attained { count: count.into(), run })
    }

    /// The start with the greatest `time`, and of those the least.
    fn worst_start(&self, time: impl Fn(usize) -> u32) -> Result<usize, Error> {
        (0..self.starts())
            .min_by_key(|&node| (Reverse(time(node)), self.listing.table.key(node)))
            .ok_or_else(broken_run)
    }

    fn by_heights(
        &self,
        heights: &[u32],
        cost: impl Fn(&[usize]) -> u32,
    ) -> Result<(u32, Option<Trace>), Error> {
        let (start, table, canon) = (
            self.worst_start(|node| heights[node])?,
            &self.listing.table,
            &mut Canon::new(&self.system.symmetry),
        );
        let (mut run, mut left) =
            (Trace::new(self.system.symmetry.packing.state(table.key(start))), heights[start]);
        while left > 0 && self.problem.wants_runs {
            self.step(&mut run, Twins::Unsorted, |movers, vector| {
                let rest = table.find(canon.of(vector)).map(|node| heights[node as usize]);
                rest.filter(|rest| rest + cost(movers) == left)
                    .inspect(|&rest| left = rest)
                    .is_some()
            })?;
        }
        Ok((heights[start], self.problem.wants_runs.then_some(run)))
    }

    /// The illegal nodes in layers whose steps lead to earlier layers; and whether also to the layer itself.
    fn layers(&self) -> Result<Vec<(Vec<usize>, bool)>, Limit> {
        let (graph, mut heights) = (&self.listing.graph, self.heights.clone().unwrap_or_default());
        let finite = heights.iter().copied().filter(|&height| height != ENDLESS).max().unwrap_or(0);
        let endless = heights.iter().positions(|&height| height == ENDLESS).collect_vec();
        for component in graph.components(&endless, |_| true, &self.system.crew)? {
            let below = component
                .iter()
                .flat_map(|&node| graph.successors(node))
                .map(|&next| heights[next as usize]);
            let height = below.filter(|&height| height != ENDLESS).fold(finite, u32::max) + 1;
            component.into_iter().for_each(|node| heights[node] = height);
        }
        let mut layers = (1..=heights.iter().copied().max().unwrap_or(0))
            .map(|height| (Vec::new(), height > finite))
            .collect_vec();
        heights
            .iter()
            .enumerate()
            .filter(|&(_, &height)| height > 0)
            .for_each(|(node, &height)| layers[height as usize - 1].0.push(node));
        Ok(layers)
    }

    /// The most rounds, or else movers. It is `None` if they are unbounded.
    fn by_leftovers(&self, counts_rounds: bool) -> Result<Option<(u32, Option<Trace>)>, Error> {
        let (machines, nodes, crew) =
            (self.problem.protocol.machines().len(), self.legal.len(), &self.system.crew);
        if machines > Machines::BITS as usize {
            return Err(Limit::Size(
                "the bfs engine counts rounds and movers of at most 64 machines",
            )
            .into());
        }
        let (memory, everybody) = (crew.budget.reserve(32 * nodes as u64)?, mask(0..machines));
        let leftovers = self.legal.iter().map(|&is_legal| (0, is_legal.into())).collect();
        let sets = vec![if counts_rounds { 0 } else { everybody }];
        let (mut known, mut most, mut done) =
            (Prospects { rounds: vec![0; nodes], leftovers, sets, memory }, 0, 0);
        for (layer, is_cyclic) in self.layers()? {
            // A round that can end within a cycle can end there again and again. Any other is the last before the layer is left.
            let (bound, mut may_change) = (most + 1, true);
            while std::mem::take(&mut may_change) {
                crew.budget.progress(
                    if counts_rounds { "rounds" } else { "movers" },
                    done,
                    Some(nodes as u64),
                )?;
                let parts = crew.parts(0..layer.len(), |part| {
                    self.improve(&known, &layer[part], (!counts_rounds).then_some(everybody))
                })?;
                for (changes, sets) in parts {
                    let first = u32::try_from(known.sets.len() + sets.len())
                        .map(|_| known.sets.len() as u32);
                    let mut first = first.map_err(|_| {
                        Limit::Size("too many sets of machines can be left waiting")
                    })?;
                    known
                        .memory
                        .resize(32 * nodes as u64 + 12 * (known.sets.len() + sets.len()) as u64)?;
                    known.sets.extend(sets);
                    for (node, rounds, count) in changes {
                        (known.rounds[node], known.leftovers[node]) = (rounds, (first, count));
                        (first, most, may_change) = (first + count, most.max(rounds), is_cyclic);
                    }
                }
                if most > bound {
                    return Ok(None);
                }
            }
            done += layer.len() as u64;
        }
        let movers = |node| {
            known
                .leftovers(node)
                .iter()
                .map(|idle| everybody & !idle)
                .max_by_key(|set| set.count_ones())
                .unwrap_or(0)
        };
        let time = |node: usize| {
            if counts_rounds { known.rounds[node] } else { movers(node).count_ones() }
        };
        let start = self.worst_start(time)?;
        let run = self
            .problem
            .wants_runs
            .then(|| self.descend(&known, start, (!counts_rounds).then(|| movers(start))));
        Ok(Some((time(start), run.transpose()?)))
    }

    /// Those of `nodes` of which their successors tell more, each with its rounds and its number of leftovers; and
    /// then those. For movers, `everybody` is given.
    fn improve(
        &self,
        known: &Prospects,
        nodes: &[usize],
        everybody: Option<Machines>,
    ) -> Result<(Vec<Change>, Vec<Machines>), Error> {
        let (table, symmetry) = (&self.listing.table, &self.system.symmetry);
        let (mut changes, mut sets, mut least, mut canon) =
            (Vec::new(), Vec::new(), Vec::<Machines>::new(), Canon::new(symmetry));
        // Only the successors with the most rounds matter.
        let most = |&node: &usize| {
            self.listing
                .graph
                .successors(node)
                .iter()
                .map(|&next| known.rounds[next as usize])
                .fold(0, u32::max)
        };
        let most = nodes.iter().map(most).collect_vec();
        self.system.expand(nodes.iter().map(|&node| table.key(node)), |place, moves| {
            let (node, concerned) = (nodes[place], everybody.unwrap_or_else(|| privileged(moves)));
            let mut stored = self.listing.graph.successors(node).iter();
            least.clear();
            let all_move = moves.for_each_step(Twins::Apart, |movers, vector| {
                // The steps of twins that the listing has left out have to be looked up.
                let next = if symmetry.sorts() {
                    table.find(canon.of(vector))
                } else {
                    stored.next().copied()
                };
                let Some(next) = next
                    .map(|next| next as usize)
                    .filter(|&next| known.rounds[next] == most[place])
                else {
                    return Ok(());
                };
                let (images, resting) =
                    (canon.images(vector), concerned & !mask(movers.iter().copied()));
                for left in
                    known.leftovers(next).iter().map(|&left| preimage(left, images, resting))
                {
                    if least.iter().all(|&other| other & !left != 0) {
                        least.retain(|&other| left & !other != 0);
                        least.push(left);
                    }
                }
                if least == [0] { Err(()) } else { Ok(()) }
            });
            let ends_round = all_move.is_err() && everybody.is_none();
            if ends_round {
                least[0] = concerned;
            }
            least.sort_unstable();
            let rounds = most[place] + u32::from(ends_round);
            if (rounds, &least[..]) != (known.rounds[node], known.leftovers(node)) {
                changes.push((node, rounds, least.len() as u32));
                sets.extend(&least);
            }
            Ok(())
        })?;
        Ok((changes, sets))
    }

    /// A run from `start` that takes its rounds, or in which these `movers` move. Where there are cycles, a step that
    /// keeps the time within reach may still lead back, so the search is depth first.
    fn descend(
        &self,
        known: &Prospects,
        start: usize,
        movers: Option<Machines>,
    ) -> Result<Trace, Error> {
        let (table, packing, canon) = (
            &self.listing.table,
            &self.system.symmetry.packing,
            &mut Canon::new(&self.system.symmetry),
        );
        // Each step that is open has its depth and its node, who is waiting, and the rounds left with the present one.
        let mut open = vec![(
            (Vec::new(), table.key(start).to_vec()),
            0,
            start,
            movers.unwrap_or(0),
            known.rounds[start] + 1,
        )];
        let (mut steps, mut seen, mut memory) =
            (Vec::<Step>::new(), FastSet::default(), self.problem.budget.reserve(0)?);
        while let Some((step, depth, node, mut waiting, mut left)) = open.pop() {
            steps.truncate(depth);
            steps.push(step);
            let key = &steps[depth].1;
            if self.legal[node] {
                let mut run = Trace::new(packing.state(&steps[0].1));
                return steps[1..]
                    .iter()
                    .try_for_each(|step| self.push(&mut run, step))
                    .map(|()| run);
            } else if !seen.insert((key.clone(), waiting, left)) {
                continue;
            }
            memory.resize(((open.len() + seen.len()) * (16 * packing.words + 256)) as u64)?;
            self.system.expand([&key[..]].into_iter(), |_, moves| {
                if movers.is_none() {
                    waiting &= privileged(moves);
                    (waiting, left) =
                        if waiting == 0 { (privileged(moves), left - 1) } else { (waiting, left) };
                }
                moves.for_each_step(Twins::Apart, |movers, vector| {
                    let (next, waiting) = (
                        table.find(canon.of(vector)).ok_or_else(broken_run)? as usize,
                        waiting & !mask(movers.iter().copied()),
                    );
                    let images = canon.images(vector);
                    let can_end = known
                        .leftovers(next)
                        .iter()
                        .any(|&left| preimage(left, images, waiting) == 0);
                    if known.rounds[next] + u32::from(can_end) == left {
                        open.push((
                            (movers.to_vec(), vector[..packing.words].to_vec()),
                            depth + 1,
                            next,
                            waiting,
                            left,
                        ));
                    }
                    Ok(())
                })
            })?;
        }
        Err(broken_run())
    }
}
