//! Finds the sets that a proof by diagrams asks for, on the checker's own model.
//!
//! The symbolic engine gives the reached states. Where cuts and settling values are not enough, it gives a ranking by the
//! moves of each machine, and the rounds. It also tells whether layers had better go forward. The rest is found a step at
//! a time, which is also what checking it costs.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, VecDeque};

use selfstab_base::{Budget, Error, FastMap, Limit};
use selfstab_engine::Problem;
use selfstab_engine::ranking::{self, Purpose};
use selfstab_state::{Demon, Duty, Notion, Protocol, Shift, Stabilization};
use selfstab_verify::diagrams::{
    Debt, Derivation, Diagrams, Evidence, Layer, Model, Moves, Need, Reason, Set, Steps, Table,
};
use selfstab_verify::{Unit, VerifyError};

use super::cuts;

/// With so few states, the layers of a time go backward. To find the cheaper side would cost more than it saves.
const BACKWARD_UP_TO: u64 = 1 << 20;

/// What is to be shown of an instance.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub protocol: &'a Protocol,
    pub demon: Demon,
    pub notion: Notion,
    /// Whether it stabilizes whatever the coins do, if it has any.
    pub surely: bool,
    /// Whether the verdict is to be shown, and not only the times.
    pub has_verdict: bool,
    /// The worst times that are to be shown.
    pub times: &'a [(Unit, u64)],
    /// Whether an expected time is bounded too, by evidence of its own.
    pub has_expected: bool,
    pub may_shift: bool,
}

struct Finder<'a> {
    model: &'a Model<'a>,
    debts: Vec<Debt>,
    /// The coarse duties and the fine ones, each in the order in which they are next looked at for starvation.
    turns: [VecDeque<usize>; 2],
    /// What has been found, and the proof has yet to ask for.
    cuts: VecDeque<(Set, Reason)>,
    reached: Option<Set>,
    moving: VecDeque<(Set, Option<Reason>)>,
    rounds: VecDeque<Set>,
    /// Whether the peeling for convergence, and the layers of steps and moves, go forward; and whether those of rounds do.
    is_forward: bool,
    has_forward_rounds: bool,
    table: Table,
    parts: BTreeMap<String, Vec<Layer>>,
}

pub(super) fn find(goal: Goal<'_>, budget: &Budget) -> Result<Diagrams, Error> {
    let (Goal { protocol, demon, notion, surely, .. }, order) =
        (goal, selfstab_state::encoding::order::of(goal.protocol));
    let shift = Shift::evident(protocol)
        .filter(|_| goal.may_shift && notion.faults.is_none() && order[0] == 0)
        .filter(|_| {
            demon != Demon::Random && protocol.goal().kinds().all(|kind| !kind.is_of_steps())
        });
    let shifted = shift.as_ref().map_or(Vec::new(), |shift| shift.names(protocol));
    let problem = || Problem { notion, ..Problem::new(protocol, demon, budget) };
    let mut variables = ranking::variables(problem(), shift.clone())?;
    let place = |own: &usize| variables.iter().position(|variable| variable == own);
    if protocol.machines().iter().all(|machine| machine.owns.iter().is_sorted_by_key(place)) {
        variables.clear();
    }
    let by_chance = protocol.is_by_chance(demon) && !surely;
    let purpose = match goal.times.iter().any(|&(unit, _)| unit != Unit::Rounds) {
        true => Purpose::Time,
        false if by_chance && goal.has_expected => Purpose::Reach,
        false => Purpose::Convergence,
    };
    let model = &Model::new(protocol, demon, [&order, &variables], shift.clone(), budget)?;
    model.run(|| {
        let (reached, moving) = (None, VecDeque::new());
        let (debts, fine) =
            (model.debts(notion)?, Duty::which_are_fine(&protocol.duties(demon, notion)));
        let mut finder = Finder {
            model,
            turns: [false, true]
                .map(|is_fine| (0..debts.len()).filter(|&duty| fine[duty] == is_fine).collect()),
            debts,
            cuts: VecDeque::new(),
            reached,
            moving,
            rounds: VecDeque::new(),
            is_forward: false,
            has_forward_rounds: false,
            table: Table::default(),
            parts: BTreeMap::new(),
        };
        let importer = &mut Importer { model, cubes: FastMap::default() };
        if let Some(&(_, count)) = goal.times.iter().find(|(unit, _)| *unit == Unit::Rounds)
            && demon != Demon::Synchronous
            && Moves::settling(model, &model.legal_is(false)?, count)?.is_none()
        {
            let (is_forward, rounds) = ranking::rounds(problem(), shift.clone(), importer)?;
            (finder.has_forward_rounds, finder.rounds) = (is_forward, rounds.into());
        }
        let mut sought = purpose;
        if goal.has_verdict
            && (purpose, notion.stabilization) == (Purpose::Convergence, Stabilization::Strong)
            && let Some(cuts) = cuts::find(model)?
        {
            (finder.cuts, sought) = (cuts, Purpose::Reach);
        }
        if purpose == Purpose::Time && protocol.count_states() <= BACKWARD_UP_TO.into() {
            sought = Purpose::Reach;
        }
        if goal.has_verdict && (sought != Purpose::Reach || notion.narrows_starts(protocol)) {
            let ranking::Ranking { reached, moving, is_forward } =
                ranking::find(problem(), shift, sought, importer)?;
            finder.is_forward = is_forward;
            let layers = |(machine, layers): (usize, Vec<Set>)| {
                (0..)
                    .zip(layers)
                    .map(move |(nth, it)| (it, (nth == 0).then_some(Reason::Bounds(machine))))
            };
            (finder.reached, finder.moving) =
                (reached, moving.into_iter().flat_map(layers).collect());
        }
        let mut proof = Derivation::new(model, notion, &mut finder)?;
        if goal.has_verdict {
            proof.stabilizes(by_chance, purpose != Purpose::Convergence)?;
        }
        goal.times.iter().try_for_each(|&(unit, count)| proof.bound(unit, count).map(drop))?;
        let units = goal.times.iter().map(|&(unit, _)| unit);
        let forward = units.filter(|&unit| finder.is_forward(unit)).collect();
        let Finder { table, parts, .. } = finder;
        Ok(Diagrams {
            order,
            variables,
            forward,
            shifted,
            surely,
            parts,
            nodes: table.count(),
            table: table.packed(model)?,
        })
    })
}

/// Turns the engine's sets into the checker's.
struct Importer<'a> {
    model: &'a Model<'a>,
    cubes: FastMap<(usize, ranking::Own), Set>,
}

impl ranking::Builder for Importer<'_> {
    type Set = Set;

    fn constant(&mut self, value: bool) -> Set {
        self.model.constant(value)
    }

    fn choice(&mut self, machine: usize, cases: Vec<(ranking::Own, Set)>) -> Result<Set, Limit> {
        self.model.tidy("converting the ranking")?;
        // Many values lead to the same set, and their cubes are far cheaper to join.
        #[expect(
            clippy::mutable_key_type,
            reason = "a set is hashed by its node, which never changes"
        )]
        let mut by_rest = FastMap::default();
        for (values, rest) in cases {
            let cube = match self.cubes.entry((machine, values)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let (values, waits) = &new.key().1;
                    let cube = self.model.has_values(machine, values, *waits)?;
                    new.insert(cube)
                }
            };
            let cubes = by_rest.entry(rest).or_insert_with(|| cube.clone());
            *cubes = cubes.or(cube)?;
        }
        let none = self.model.constant(false);
        by_rest.iter().try_fold(none, |any, (rest, cubes)| any.or(&cubes.and(rest)?))
    }
}

impl Evidence for Finder<'_> {
    fn next(
        &mut self,
        part: &str,
        need: Need<'_>,
    ) -> Result<Option<(Set, Option<Reason>)>, VerifyError> {
        let found = match need {
            Need::Cut => self.cuts.pop_front().map(|(set, reason)| (set, Some(reason))),
            // The proof may not have needed the last layers of the machine before.
            Need::Mover => {
                std::iter::from_fn(|| self.moving.pop_front()).find(|moved| moved.1.is_some())
            }
            Need::Moving => self.moving.pop_front(),
            Need::Closed { .. } if part == Unit::Rounds.name() && !self.rounds.is_empty() => {
                self.rounds.pop_front().map(|rounds| (rounds, None))
            }
            // The first closed set that a proof asks for is that of the reached states.
            Need::Closed { .. } if self.reached.is_some() => {
                self.reached.take().map(|reached| (reached, None))
            }
            Need::Superset(set) => Some((set.clone(), None)),
            Need::Attracted(set) => set.map(|set| (set.clone(), None)),
            Need::Closed { from, within, steps, backward } => {
                Some((self.close(from, within, steps, backward)?, None))
            }
            Need::Endless { left, steps, .. } if self.is_forward && part == "convergence" => {
                let kept = self.model.image(steps, left)?.and(left)?;
                (kept != *left).then_some((kept, Some(Reason::Transient)))
            }
            Need::Endless { left, steps, harmless } => self.peel(left, steps, harmless)?,
        };
        if let Some((set, reason)) = &found {
            let number = self.model.store(&mut self.table, set);
            let layer =
                reason.map_or(Layer::Plain(number), |reason| Layer::Because(number, reason));
            let layers = self.parts.entry(part.to_owned()).or_default();
            // Only a time that has no bound repeats its layers.
            if layers.len() > self.model.privileged.len()
                && layers
                    .iter()
                    .rev()
                    .take(self.model.privileged.len() + 1)
                    .all(|earlier| *earlier == layer)
                && reason.is_none()
            {
                return Ok(None);
            }
            layers.push(layer);
        }
        Ok(found)
    }

    fn is_forward(&self, unit: Unit) -> bool {
        if unit == Unit::Rounds { self.has_forward_rounds } else { self.is_forward }
    }
}

impl Finder<'_> {
    /// Between two steps of any kind, each machine in turn moves alone. That keeps the diagrams far smaller
    /// than a search by distance does.
    fn close(&self, from: &Set, within: &Set, steps: &Steps, backward: bool) -> Result<Set, Limit> {
        let (model, machines) = (self.model, 0..self.model.privileged.len());
        let alone = |mover: usize| {
            let mut others = machines
                .clone()
                .filter(|&machine| machine != mover)
                .map(|machine| model.moves(machine));
            model.only(steps, &others.try_fold(model.moves(mover)?, |all, it| all.minus(&it?))?)
        };
        let grow = |set: Set, steps: &Steps| {
            model.tidy("closing a set")?;
            model.follow(steps, &set, !backward)?.and(within)?.or(&set)
        };
        let (mut set, mut turns) = (from.clone(), Vec::new());
        loop {
            let grown = grow(set.clone(), steps)?;
            if grown == set {
                return Ok(set);
            } else if turns.is_empty() {
                turns = machines.clone().map(alone).collect::<Result<_, Limit>>()?;
            }
            set = turns.iter().chain(turns.iter().rev()).try_fold(grown, grow)?;
        }
    }

    /// Drops the states without a step; or else a part that no step leaves, and in which no run that counts stays.
    fn peel(
        &mut self,
        left: &Set,
        steps: &Steps,
        harmless: Option<&Set>,
    ) -> Result<Option<(Set, Option<Reason>)>, Limit> {
        let model = self.model;
        let going_on = model.preimage(steps, left)?.and(left)?;
        if going_on != *left {
            return Ok(Some((going_on, None)));
        }
        if let Some(harmless) = harmless {
            let relapsing = self.close(&left.minus(harmless)?, left, steps, true)?;
            if relapsing != *left {
                return Ok(Some((relapsing, Some(Reason::Legal))));
            }
        }
        for kind in [0, 1].map(|kind| vec![kind; self.turns[kind].len()]).concat() {
            let duty = self.turns[kind][0];
            let Debt { paying, enabled, is_strong } = &self.debts[duty];
            self.turns[kind].rotate_left(1);
            let mut served = model.preimage(&model.only(steps, paying)?, left)?.and(left)?;
            if !is_strong {
                served = served.or(&left.minus(enabled)?)?;
            }
            let can_be_served = self.close(&served, left, steps, true)?;
            if !left.minus(&can_be_served)?.and(enabled)?.is_empty() {
                return Ok(Some((can_be_served, Some(Reason::Starves(duty)))));
            }
        }
        Ok(None)
    }
}
