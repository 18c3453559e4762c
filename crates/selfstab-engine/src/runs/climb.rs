//! One climb: a local search for a run that is long by one measure.
//!
//! It keeps one run, tries a small change, and takes that unless the run gets shorter. First it changes
//! the start and the tactic, since a tactic suits many starts. When that stops paying, it edits the
//! schedule itself, move by move, and on a small instance lets runs stray from an [atlas](super::atlas).
//! When that stops paying too, the climb is over.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::Error;
use selfstab_state::{Protocol, TimeUnit};

use super::atlas::{Atlas, Guide};
use super::position::Turn;
use super::starts::{Start, StartMaker};
use super::tactic::Tactic;
use super::walker::{Ending, Walker};

/// So many trials at the beginning are wholly random.
const FRESH_TRIALS: u64 = 8;

/// The trials without a gain, for each variable, that end a stage of the least patient climb.
const PATIENCE: u64 = 48;

/// How many steps a run goes on past its first legal state.
const FURTHER: usize = 3;

/// What decides a run.
#[derive(Clone)]
struct Plan {
    start: Start,
    script: Vec<Turn>,
    tactic: Tactic,
}

pub(super) struct Climb<'a> {
    protocol: &'a Protocol,
    unit: TimeUnit,
    random: ChaCha8Rng,
    /// The best run so far, with its whole schedule for a script, and its time.
    best: Option<(Plan, u64)>,
    edits_schedule: bool,
    atlas: Option<Atlas>,
    /// The latest start whose run was nearly the best.
    runner_up: Option<Start>,
    patience: u64,
    trials: u64,
    /// The last trial that gained, or began a stage.
    gained_at: u64,
    pub is_over: bool,
}

impl<'a> Climb<'a> {
    /// The climb with this `number` among those of a `seed`. Most are brief, and a few are ever more patient.
    pub fn new(protocol: &'a Protocol, unit: TimeUnit, seed: u64, number: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(4 * number + unit as u64);
        let patience =
            (PATIENCE * protocol.variables().len() as u64) << (number + 1).trailing_zeros();
        let (trials, gained_at) = (0, 0);
        Self {
            protocol,
            unit,
            random,
            best: None,
            edits_schedule: false,
            atlas: Atlas::new(unit, protocol.variables().len()),
            runner_up: None,
            patience,
            trials,
            gained_at,
            is_over: false,
        }
    }

    /// Tries one more run, which `walker` then holds. There is none if the change gave no start.
    pub fn trial(
        &mut self,
        starts: &mut StartMaker<'_>,
        walker: &mut Walker<'_>,
    ) -> Result<Option<(Start, Ending)>, Error> {
        self.trials += 1;
        if self.trials - self.gained_at > self.patience.max(self.gained_at / 2) {
            (self.is_over, self.edits_schedule) = (self.edits_schedule, true);
            self.gained_at = self.trials;
        }
        let (protocol, unit, random) = (self.protocol, self.unit, &mut self.random);
        let atlas = self.atlas.as_ref().filter(|_| self.edits_schedule);
        let strays = atlas.is_some() && random.random_ratio(3, 4);
        let plan = match self.best.as_ref().filter(|_| self.trials > FRESH_TRIALS) {
            None => starts.random(walker, random)?.map(|start| Plan {
                start,
                script: Vec::new(),
                tactic: Tactic::random(protocol, unit, random),
            }),
            Some((best, _)) if strays => {
                let near =
                    self.runner_up.as_ref().filter(|_| random.random()).unwrap_or(&best.start);
                let start = match random.random_range(0..8) {
                    0 => starts.random(walker, random)?,
                    1..4 => starts.varied(near, walker, random),
                    _ => Some(near.clone()),
                };
                let tactic = best.tactic.varied(protocol, unit, random);
                start.map(|start| Plan { start, script: Vec::new(), tactic })
            }
            Some((best, _)) if self.edits_schedule => {
                edited(best.clone(), protocol, unit, starts, walker, random)
            }
            Some((Plan { start, tactic, .. }, _)) => {
                let kind = random.random_range(0..8);
                let tactic =
                    if kind < 2 { tactic.varied(protocol, unit, random) } else { tactic.clone() };
                let start = if kind > 0 {
                    starts.varied(start, walker, random)
                } else {
                    Some(start.clone())
                };
                start.map(|start| Plan { start, script: Vec::new(), tactic })
            }
        };
        let Some(mut plan) = plan else { return Ok(None) };
        let guide = atlas.map(|atlas| {
            let length = self.best.as_ref().map_or(0, |(best, _)| best.script.len()) + 1;
            let straying = f64::from(u8::from(strays) << random.random_range(0..4)) / length as f64;
            Guide { atlas, straying, stray: plan.tactic.blind(unit, random) }
        });
        let ending =
            walker.run(&plan.start.state, &plan.script, guide.as_ref(), &plan.tactic, FURTHER);
        let (start, time) = (plan.start.clone(), walker.time.read(unit));
        // Where the demon can linger, steps and moves have no worst run to climb to.
        self.is_over |= walker.has_lingered && matches!(unit, TimeUnit::Steps | TimeUnit::Moves);
        let record = self.best.as_ref().map(|&(_, time)| time);
        let learner = self.atlas.as_mut().filter(|_| ending == Ending::Legal);
        let raised = learner.map_or(0, |atlas| atlas.learn(&walker.places, &walker.schedule, time));
        if Some(time) > record || Some(2 * raised) > record {
            self.gained_at = self.trials;
        }
        if Some(time + time / 8) >= record {
            self.runner_up = Some(start.clone());
        }
        if let Some((best, _)) = self.best.as_ref().filter(|_| Some(time) > record) {
            let (old, new) = (&best.start.state, &start.state);
            let changed = (0..new.len()).filter(|&variable| old[variable] != new[variable]);
            plan.start.focus = changed.choose(&mut self.random).unwrap_or(start.focus);
        }
        if Some(time) >= record {
            plan.script.clone_from(&walker.schedule);
            self.best = Some((plan, time));
        }
        Ok(Some((start, ending)))
    }
}

/// `plan`, with a small change to its script or its start. A turn that can no longer be taken is skipped.
fn edited(
    mut plan: Plan,
    protocol: &Protocol,
    unit: TimeUnit,
    starts: &StartMaker<'_>,
    walker: &mut Walker<'_>,
    random: &mut ChaCha8Rng,
) -> Option<Plan> {
    let Plan { start, script, tactic } = &mut plan;
    loop {
        let place = random.random_range(0..=script.len());
        let near = script.get(place).map(|turn| &protocol.machines()[turn.machine as usize]);
        let neighbour = near.and_then(|machine| machine.neighbours.choose(random).copied());
        let any = random.random_range(0..protocol.machines().len());
        let machine = neighbour.filter(|_| random.random()).unwrap_or(any);
        let action = random.random::<u16>().into();
        let turn = Turn { machine: machine as u32, action, joins: random.random_ratio(1, 3) };
        match (random.random_range(0..12), script.get_mut(place)) {
            (0 | 1, _) => *start = starts.varied(start, walker, random)?,
            (2 | 3, _) => {
                // The run gets a step longer if this machine's move leads to the old start.
                *start = starts.corrupted(start, machine, walker, random)?;
                script.insert(0, turn);
            }
            (4, Some(old)) => old.action = action,
            (5, Some(old)) => old.joins = !old.joins,
            (6, Some(_)) => _ = script.remove(place),
            (7, Some(_)) => {
                let moved = script.remove(place);
                let reach = 1 << random.random_range(0..=script.len().max(1).ilog2());
                let places = place.saturating_sub(reach)..=script.len().min(place + reach);
                script.insert(random.random_range(places), moved);
            }
            (8 | 9, _) => {
                script.truncate(place);
                *tactic = tactic.varied(protocol, unit, random);
            }
            _ => script.insert(place, turn),
        }
        if random.random() {
            return Some(plan);
        }
    }
}
