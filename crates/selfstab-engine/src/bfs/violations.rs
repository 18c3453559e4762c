//! The symptoms of each violation, among listed orbits.
//!
//! Whether a state or a step shows one, and whether some run stays within a set for ever, can be read off the
//! orbits. But an orbit forgets who is who. So where it matters who moves, as for fairness, the orbits that lie on
//! cycles are *unfolded*: their states are listed again, without any permutation of the machines.

use std::collections::BTreeSet;

use itertools::Itertools;
use selfstab_base::{Error, Limit};
use selfstab_state::{ClaimKind, Counterexample, Expr, Fairness, Violation};

use super::listing::Listing;
use super::runs::{Cycle, Witness, broken_run};
use super::search::Search;
use super::symmetry::{Canon, Symmetry};
use super::system::System;
use super::table::{Arrivals, Table};
use crate::Problem;
use crate::graph::{ENDLESS, Labelled};
use crate::violations::{Symptom, first_violation};

/// The states of some orbits. Every cycle among those orbits' states has an image here.
struct Unfolded {
    listing: Listing,
    steps: Labelled,
}

impl Search<'_> {
    /// The first violation in the order of [`first_violation`], checked by a replay on the rules.
    pub fn violation(&mut self) -> Result<Option<Counterexample>, Error> {
        let Some((violation, witness, last_step)) = self.witness()? else { return Ok(None) };
        let mut found = Counterexample { violation, trace: self.lift(&witness)? };
        if let Some(kind) = last_step {
            self.push_breach(&mut found.trace, kind)?;
            found.trace = self.annotate(found.trace)?;
        }
        let shift = self.system.symmetry.shift.as_ref().map(|(shift, _)| shift);
        self.replay(|replay| replay.mend(&mut found, shift))?;
        self.replay(|replay| replay.counterexample(&found)).map(|()| Some(found))
    }

    /// Whether there is no violation even where every endless run counts.
    pub fn holds_unfairly(&mut self) -> Result<bool, Error> {
        self.is_fair = false;
        let found = self.witness();
        self.is_fair = true;
        Ok(found?.is_none())
    }

    /// Whether a run that counts takes each step of every state that recurs.
    fn takes_every_step(&self) -> bool {
        self.is_fair && self.problem.notion.takes_every_step(self.problem.demon)
    }

    /// That violation and what shows it; with the kind of claim that one more step then breaks, if that is so.
    fn witness(&mut self) -> Result<Option<(Violation, Witness, Option<ClaimKind>)>, Error> {
        self.steps_to_legal()?;
        let (problem, graph) = (self.problem, &self.listing.graph);
        let is_stuck = |node: usize| graph.successors(node).is_empty();
        let (protocol, table) = (problem.protocol, &self.listing.table);
        let ending = match protocol.has_unsure_machines() {
            true => self.system.select(table, |_| true, &protocol.ending_condition())?,
            false => Vec::new(),
        };
        let may_end = |node: usize| ending.get(node).copied().unwrap_or_else(|| is_stuck(node));
        let state = |wanted: &dyn Fn(usize) -> bool| {
            Ok(self.nearest(wanted).map(|node| Witness::at(vec![node])))
        };
        let among =
            |set: &[bool]| if set.contains(&true) { state(&|node| set[node]) } else { Ok(None) };
        let exit = |node: usize| {
            graph
                .successors(node)
                .iter()
                .map(|&next| next as usize)
                .find(|&next| self.illegal[next])
        };
        let escape = self.nearest(|node| self.legal[node] && exit(node).is_some());
        let (mut legal_core, mut untriggered, mut last_step) = (None, BTreeSet::new(), None);
        let found = first_violation(
            problem.protocol,
            problem.demon,
            problem.notion.stabilization,
            |symptom| match symptom {
                Symptom::Relapse if escape.is_some() => {
                    let unfolded = self.unfold(&self.endless(&vec![true; graph.len()])?)?;
                    self.fair_cycle(&unfolded, None, Some(&self.illegal))
                }
                // Given closure, a cycle is legal or illegal throughout.
                Symptom::IllegalCycle | Symptom::Relapse => self.cycle(
                    &self.heights.iter().flatten().map(|&height| height == ENDLESS).collect_vec(),
                ),
                Symptom::LegalCycle(None) => self.cycle(&self.endless(&self.legal)?),
                Symptom::LegalCycle(resting) => {
                    let unfolded = legal_core
                        .take()
                        .map_or_else(|| self.unfold(&self.endless(&self.legal)?), Ok)?;
                    self.fair_cycle(legal_core.insert(unfolded), resting, None)
                }
                Symptom::IllegalDeadlock => state(&|node| self.illegal[node] && may_end(node)),
                Symptom::DeadEnd => state(&|node| self.illegal[node] && is_stuck(node)),
                Symptom::LegalDeadlock => state(&|node| self.legal[node] && may_end(node)),
                Symptom::Escape => {
                    Ok(escape
                        .map(|node| Witness::at([node].into_iter().chain(exit(node)).collect())))
                }
                Symptom::Unsafe => among(&self.is_unsafe),
                Symptom::Broken(ClaimKind::Invariant) => among(&self.breaks_invariant),
                Symptom::Broken(kind) => {
                    let found = among(&self.breaking(kind)?)?;
                    last_step = found.as_ref().map(|_| kind);
                    Ok(found)
                }
                Symptom::Trap => self.trap(),
                Symptom::Unanswered(response) => {
                    untriggered
                        .extend((!self.responses[response][0].contains(&true)).then_some(response));
                    self.unanswered(response, &may_end)
                }
            },
        )?;
        self.narrowing.untriggered = untriggered;
        match (found, self.edge) {
            (None, Some(limit)) => Err(limit.into()),
            (found, _) => Ok(found.map(|(violation, witness)| (violation, witness, last_step))),
        }
    }

    /// The most steps from each node until it is legal.
    pub(super) fn steps_to_legal(&mut self) -> Result<&[u32], Limit> {
        let find = || self.listing.graph.heights(&self.illegal, |_| 1, &self.system.crew);
        let heights = self.heights.take().map_or_else(find, Ok)?;
        Ok(self.heights.insert(heights))
    }

    /// The nodes from which some run stays `inside` for ever.
    fn endless(&self, inside: &[bool]) -> Result<Vec<bool>, Limit> {
        let heights = self.listing.graph.heights(inside, |_| 0, &self.system.crew)?;
        Ok(heights.into_iter().map(|height| height == ENDLESS).collect())
    }

    /// A fair cycle within `endless`, each of whose nodes has a step to one.
    fn cycle(&self, endless: &[bool]) -> Result<Option<Witness>, Error> {
        if !endless.contains(&true) {
            return Ok(None);
        } else if self.is_fair
            && self.problem.protocol.has_fairness(self.problem.demon, self.problem.notion)
        {
            return self.fair_cycle(&self.unfold(endless)?, None, None);
        }
        let (graph, mut is_seen) = (&self.listing.graph, vec![false; endless.len()]);
        let stays = |edge: usize| endless[graph.target(edge)];
        let next = |&node: &usize| {
            graph.edges_of(node).find(|&edge| stays(edge)).map(|edge| graph.target(edge))
        };
        let mut walk = std::iter::successors(self.nearest(|node| endless[node]), next);
        let root = walk
            .find(|&node| std::mem::replace(&mut is_seen[node], true))
            .ok_or_else(broken_run)?;
        let edges = graph.path(
            [root].into_iter(),
            stays,
            |edge| graph.target(edge) == root,
            &mut 0,
            &self.system.crew.budget,
        )?;
        let nodes =
            edges.ok_or_else(broken_run)?.into_iter().map(|edge| graph.target(edge)).collect();
        Ok(Some(Witness { cycle: Some(Cycle::OfOrbits(nodes)), ..Witness::at(vec![root]) }))
    }

    /// The same system, in which only a shift is a symmetry.
    pub(super) fn without_permutations(&self) -> Result<System<'_>, Error> {
        let System { symmetry, scheduler, crew, .. } = &self.system;
        let shift = symmetry.shift.as_ref().map(|(shift, _)| shift.clone());
        Ok(System::new(
            Symmetry::of_shift(symmetry.packing.clone(), shift)?,
            *scheduler,
            crew.clone(),
        ))
    }

    /// Lists what one state of each component of `endless` reaches, as far as that lies in such components.
    fn unfold(&self, endless: &[bool]) -> Result<Unfolded, Error> {
        let (Listing { graph, table, .. }, crew) = (&self.listing, &self.system.crew);
        let closed =
            self.takes_every_step().then(|| self.closed_part(graph, endless)).transpose()?;
        let endless = closed.as_deref().unwrap_or(endless);
        let (mut is_cyclic, mut seeds) = (vec![false; graph.len()], Arrivals::new(&crew.budget)?);
        for component in
            graph.components(&endless.iter().positions(|&is| is).collect_vec(), |_| true, crew)?
        {
            if component.len() > 1
                || graph.successors(component[0]).contains(&(component[0] as u32))
            {
                component.iter().for_each(|&node| is_cyclic[node] = true);
                seeds.push(table.key(component[0]))?;
            }
        }
        let (system, mut states) = (
            self.without_permutations()?,
            Table::new(self.system.symmetry.packing.words, &crew.budget)?,
        );
        states.add(&[seeds], true, crew)?;
        let follow = |key: &[u64], _| {
            self.node_of(&mut Canon::new(&self.system.symmetry), key)
                .is_some_and(|node| is_cyclic[node])
        };
        let mut listing = Listing::explore(&system, states, follow, |_| Ok(()))?;
        Ok(Unfolded { steps: listing.labelled(&system)?, listing })
    }

    /// A fair cycle on which the `resting` machine makes no move of its own, and which passes `through` those nodes.
    fn fair_cycle(
        &self,
        Unfolded { listing, steps }: &Unfolded,
        resting: Option<usize>,
        through: Option<&[bool]>,
    ) -> Result<Option<Witness>, Error> {
        let orbit = |state: usize| {
            self.node_of(&mut Canon::new(&self.system.symmetry), listing.table.key(state))
        };
        let Problem { protocol, notion, .. } = self.problem;
        let (machines, duties) = (protocol.machines().len(), &protocol.goal().duties);
        // The labels that stand for the machines' own duties: the last of those tracked, or else the machines.
        let first_own = if self.system.duties > duties.len() { machines + duties.len() } else { 0 };
        let allowed =
            |paid: &[usize]| resting.is_none_or(|machine| !paid.contains(&(first_own + machine)));
        let is_root =
            |state| through.is_none_or(|through| orbit(state).is_some_and(|node| through[node]));
        let is_honest = resting.map_or(Expr::TRUE, |machine| protocol.honesty(machine));
        let goes_on = |state| !steps.graph.successors(state).is_empty();
        let mut inside = self.system.select(&listing.table, goes_on, &is_honest)?;
        if self.takes_every_step() {
            inside.iter_mut().enumerate().for_each(|(state, is)| {
                *is &= steps.graph.edges_of(state).all(|edge| allowed(steps.movers(edge)))
            });
            inside = self.closed_part(&steps.graph, &inside)?;
        }
        if self.takes_every_step() && through.is_some() {
            let (crew, roots) = (
                &self.system.crew,
                inside.iter().positions(|&is| is).filter(|&state| is_root(state)),
            );
            let can_pass = steps.graph.reversed(crew)?.reach(roots, |state| inside[state], crew)?;
            inside = self.closed_part(&steps.graph, &can_pass)?;
        }
        let is_fair = self.is_fair;
        let of_machines = if self.takes_every_step() { Fairness::Strong } else { notion.fairness };
        let fairness = |mover: usize| match mover.checked_sub(machines) {
            _ if !is_fair => Fairness::None,
            _ if (first_own..first_own + machines).contains(&mover) => of_machines,
            None => Fairness::None,
            Some(duty) if duties[duty].is_strong => Fairness::Strong,
            Some(_) => Fairness::Weak,
        };
        let states = inside.iter().positions(|&is| is).collect();
        let found = steps.fair_cycle(states, &allowed, &is_root, &fairness, &self.system.crew)?;
        let Some(edges) = found else { return Ok(None) };
        let step = |&edge: &usize| {
            (
                steps.movers(edge).iter().copied().filter(|&mover| mover < machines).collect(),
                listing.table.key(steps.graph.target(edge)).to_vec(),
            )
        };
        let root = orbit(steps.graph.source(edges[0])).ok_or_else(broken_run)?;
        Ok(Some(Witness {
            cycle: Some(Cycle::OfStates(edges.iter().map(step).collect())),
            ..Witness::at(vec![root])
        }))
    }

    /// A cycle among the states from which no run gets legal, given that no illegal state is stuck.
    fn trap(&self) -> Result<Option<Witness>, Error> {
        let (heights, crew) = (self.heights.as_deref().unwrap_or_default(), &self.system.crew);
        if !heights.contains(&ENDLESS) {
            return Ok(None);
        }
        let sure = heights.iter().positions(|&height| height != ENDLESS);
        self.cycle(&super::search::complement(&self.listing.graph.reversed(crew)?.reach(
            sure,
            |_| true,
            crew,
        )?))
    }

    /// A fair legal run, ended or endless, that begins with the trigger of a response and never has its reply.
    fn unanswered(
        &self,
        response: usize,
        may_end: &dyn Fn(usize) -> bool,
    ) -> Result<Option<Witness>, Error> {
        let (graph, [trigger, reply]) = (&self.listing.graph, &self.responses[response]);
        let waits = |node: usize| self.legal[node] && !reply[node];
        let triggers = || trigger.iter().positions(|&is| is).filter(|&node| waits(node));
        let waiting = graph.reach(triggers(), waits, &self.system.crew)?;
        let found = match self.nearest(|node| waiting[node] && may_end(node)) {
            Some(stuck) => Some(Witness::at(vec![stuck])),
            None => self.cycle(&self.endless(&waiting)?)?,
        };
        let Some(Witness { path, cycle }) = found else { return Ok(None) };
        Ok(Some(Witness { path: self.path(triggers(), |node| waiting[node], path[0])?, cycle }))
    }
}
