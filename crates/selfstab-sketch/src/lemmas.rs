//! The clauses that need no run: what the variables mean, and two lemmas.
//!
//! The lemmas say that if any tables serve, then so do some in which a view has one move at most, and in which a
//! move disables its machine. Each holds only for some questions. docs/methods/synthesis.md proves them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use selfstab_base::{Budget, Limit};
use selfstab_state::{Demon, Expr, Fairness, Feature, Features, Liveness, Stabilization, State};

use crate::instance::{Instance, Site};
use crate::logic::Situation;
use crate::sketch::Sketch;
use crate::table::{Clause, Literal};

/// The most tuples that are listed for one site, or for the `leads to` of one size. Past it, nothing is concluded.
const MAX_TUPLES: u64 = 1 << 16;

/// A view that is sure to apply after a move: whether it has a move, its table and its number, and the place
/// of each variable that it writes among those of the first move.
type Sequel = (Literal, usize, usize, Vec<usize>);

impl Sketch {
    /// The clauses that lose no solution: the meaning of the variables, and the lemmas that are proved here.
    pub fn premises(&self, budget: &Budget) -> Result<Vec<Clause>, Limit> {
        let mut clauses = Vec::new();
        for (enabled, offers) in self.views() {
            clauses.push(offers.iter().copied().chain([-enabled]).collect());
            clauses.extend(offers.iter().map(|offer| vec![-offer, enabled]));
            if self.program.counts_moves() {
                clauses.extend(
                    offers.iter().tuple_combinations().map(|(one, other)| vec![-one, -other]),
                );
            }
        }
        if self.instances.iter().all(Instance::may_drop_moves) {
            clauses.extend(self.one_move());
        }
        if self.instances.iter().all(Instance::may_join_moves) {
            clauses.extend(self.disabling(true, budget)?);
        }
        Ok(clauses.into_iter().map(normal).unique().collect())
    }

    /// That no view has two moves, unless symmetry ties them together.
    pub fn one_move(&self) -> Vec<Clause> {
        let pairs = self.views().flat_map(|(_, offers)| offers.iter().tuple_combinations());
        let pairs = pairs.filter(|(one, other)| one != other);
        pairs.map(|(one, other)| normal(vec![-one, -other])).collect()
    }

    /// That no move is sure to leave its machine with another that writes no further variables. If it
    /// `is_strict`, only the clauses that the lemma gives.
    pub fn disabling(&self, is_strict: bool, budget: &Budget) -> Result<Vec<Clause>, Limit> {
        let mut sequels = BTreeMap::<(usize, usize, usize), Vec<Sequel>>::new();
        let mut exempt = BTreeSet::new();
        for instance in &self.instances {
            let watched = if is_strict { instance.watched() } else { Vec::new() };
            for site in &instance.sites {
                let table = &self.tables[site.table];
                let states =
                    instance.states_of(site).filter(|_| !(is_strict && table.is_symmetric));
                exempt.extend(states.is_none().then_some(site.table));
                for state in states.into_iter().flatten() {
                    budget.poll()?;
                    for number in 0..table.moves {
                        let next = instance.after(&state, &[site.move_numbered(number)]);
                        // The variables that a `leads to` reads may change only once in a joined move.
                        let has_changed = watched.iter().any(|&seen| state[seen] != next[seen]);
                        let frozen = if has_changed { &watched[..] } else { &[] };
                        let sure = self.sequels(instance, site, &next, frozen);
                        let entry = sequels.entry((site.table, site.view(&state), number));
                        entry.or_insert_with(|| sure.clone()).retain(|old| sure.contains(old));
                    }
                }
            }
        }
        sequels.retain(|(table, ..), _| !exempt.contains(table));
        let clauses = sequels.into_iter().flat_map(|((table, view, number), sequels)| {
            let offer = self.tables[table].offers(view)[number];
            sequels.into_iter().map(move |(enabled, ..)| normal(vec![-offer, -enabled]))
        });
        Ok(clauses.collect())
    }

    /// The views that apply to the machine of `first` in `state`, and write only what it does and nothing `frozen`.
    fn sequels(
        &self,
        instance: &Instance,
        first: &Site,
        state: &[i64],
        frozen: &[usize],
    ) -> Vec<Sequel> {
        let sequel = |site: &Site| {
            let place = |variable: &usize| {
                first.hole.writes.iter().position(|own| own == variable && !frozen.contains(own))
            };
            let places = site.hole.writes.iter().map(place).collect::<Option<_>>()?;
            let view = site.view(state);
            (instance.applies(site, state) == Some(true))
                .then(|| (self.tables[site.table].enabled(view), site.table, view, places))
        };
        instance.sites_of(first.hole.machine).iter().filter_map(sequel).collect()
    }

    /// For each table and view, whether it may ever apply to a machine.
    pub fn possible_views(&self) -> Vec<Vec<bool>> {
        let mut possible = self.tables.iter().map(|table| vec![false; table.views]).collect_vec();
        for instance in &self.instances {
            for site in &instance.sites {
                let own = &mut possible[site.table];
                match instance.states_of(site) {
                    Some(states) => states.for_each(|state| own[site.view(&state)] = true),
                    None => own.fill(true),
                }
            }
        }
        possible
    }
}

/// `clause` with its literals rising, and each once.
fn normal(clause: Clause) -> Clause {
    clause.into_iter().sorted().dedup().collect()
}

impl Instance {
    /// Whether a protocol that stabilizes still does with fewer moves, if each view keeps one.
    fn may_drop_moves(&self) -> bool {
        let (goal, notion) = (self.protocol.goal(), self.notion);
        // With fewer moves, `legal always` makes more states legal.
        let asks_of_legal_states = [&goal.safe, &goal.safe_step] != [&Expr::TRUE; 2]
            || !goal.responses.is_empty()
            || notion.faults.is_some();
        notion.stabilization != Stabilization::Weak
            && !notion.takes_every_step(self.demon)
            && !(goal.always && asks_of_legal_states)
    }

    /// Whether it still does with consecutive moves of one machine joined into one.
    fn may_join_moves(&self) -> bool {
        use Feature::{Always, Ghost, Invariant, LeadsTo, Shared};
        const ALLOWED: Features = Features::new(&[Always, LeadsTo, Shared, Invariant, Ghost]);
        (self.demon, self.notion.fairness) == (Demon::Central, Fairness::None)
            && ALLOWED.admit(&self.protocol, self.notion).is_ok()
            && self.may_drop_moves()
            && self.forbids_soloists()
    }

    /// Whether it is a violation if one machine moves for ever, while the watched variables and the others rest.
    fn forbids_soloists(&self) -> bool {
        let (goal, watched) = (self.protocol.goal(), self.watched());
        let is_wrong = |situation: &Situation<'_>| {
            let facts = situation.facts();
            facts.legal == Some(false) || facts.is_unsafe || facts.triggers & facts.waiting != 0
        };
        let may_not_move = |machine| {
            let mut situation = Situation::blank(self);
            situation.privileged = Some(machine);
            is_wrong(&situation)
        };
        let may_not_rest = |state: State| {
            let mut situation = Situation::blank(self);
            watched.iter().for_each(|&seen| situation.values[seen] = Some(state[seen]));
            is_wrong(&situation)
        };
        goal.liveness != Liveness::Unspecified
            || self.sites.iter().all(|site| may_not_move(site.hole.machine))
            || self.count(watched.iter().copied()) <= MAX_TUPLES
                && self.states_over(watched.clone()).all(may_not_rest)
    }

    /// The variables on which some `leads to` depends. If one asks who can move, that is all of them.
    fn watched(&self) -> Vec<usize> {
        let responses = self.protocol.goal().responses.iter();
        let read =
            self.read_by(responses.flat_map(|response| [&response.trigger, &response.reply]));
        let asks_tables = read.last().is_some_and(|&last| last >= self.width());
        if asks_tables { (0..self.width()).collect() } else { read }
    }

    /// The variables and markers on which `conditions` depend, rising.
    pub fn read_by<'e>(&self, conditions: impl IntoIterator<Item = &'e Expr>) -> Vec<usize> {
        let mut read = BTreeSet::new();
        for condition in conditions {
            condition.visit(&mut |part| match *part {
                Expr::Var(variable) => read.extend([variable]),
                Expr::Enabled(machine) => read.extend(self.read_by(self.guards(machine))),
                _ => {}
            });
        }
        read.into_iter().collect()
    }

    fn guards(&self, machine: usize) -> impl Iterator<Item = &Expr> {
        self.protocol.machines()[machine].actions.iter().map(|action| &action.guard)
    }

    /// Whether `site` can move in `state` if its view has a move, whatever the other tables say.
    fn applies(&self, site: &Site, state: &[i64]) -> Option<bool> {
        let mut situation = Situation::of(self, state);
        situation.values[site.hole.marker] = Some(1);
        situation.is_enabled(site.hole.machine, site.hole.action)
    }

    /// The states in which `site` may apply, as far as the guards and views of its machine tell them apart,
    /// unless they are too many.
    fn states_of(&self, site: &Site) -> Option<impl Iterator<Item = State>> {
        let machine = site.hole.machine;
        let columns = self.sites_of(machine).iter().flat_map(|own| &own.columns);
        let seen = columns.map(|(variable, _)| *variable).chain(self.read_by(self.guards(machine)));
        let seen = seen.filter(|&variable| variable < self.width()).unique().collect_vec();
        (self.count(seen.iter().copied()) <= MAX_TUPLES).then(|| {
            self.states_over(seen).filter(move |state| self.applies(site, state) != Some(false))
        })
    }
}
