//! One run from a start: along the schedule of an earlier run as far as that goes, and then by an atlas or a tactic.

use selfstab_base::{Budget, Work};
use selfstab_state::{Fairness, Liveness, Scheduler, Violation};

use super::atlas::Guide;
use super::chooser::Chooser;
use super::circuit::Wiring;
use super::position::{Clock, Position, Turn, steps};
use super::tactic::Tactic;
use crate::Problem;

/// How a run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Legal,
    /// It was cut short, since a longer one could not be kept.
    Cut,
    /// The search stopped while it was under way.
    Stopped,
    Violation(Violation),
    /// Something has no value in its last state.
    Fault,
}

/// The work between two looks at the budget.
const POLL_WORK: u64 = Work::SECOND / 4096;

pub(super) struct Walker<'a> {
    pub position: Position<'a>,
    chooser: Chooser<'a>,
    fairness: Fairness,
    fair_tactic: Tactic,
    most_steps: u64,
    budget: &'a Budget,
    /// The work that the budget has been told of.
    pub work: u64,
    /// The moves of the last run. Those past its first legal state are kept only if they end in a violation.
    pub schedule: Vec<Turn>,
    /// Where each of its steps began, for the atlas that guided it.
    pub places: Vec<(u64, u64)>,
    /// Its time up to its first legal state.
    pub time: Clock,
    /// Whether it went round a cycle that fairness forbids. It was fair from there on.
    pub has_lingered: bool,
}

impl<'a> Walker<'a> {
    pub fn new(problem: Problem<'a>, wiring: &'a Wiring<'a>, most_steps: u64) -> Self {
        Self {
            position: Position::new(wiring),
            chooser: Chooser::new(wiring, Scheduler::of(problem.demon)),
            fairness: problem.notion.fairness,
            fair_tactic: Tactic::fair(problem.protocol, problem.notion.fairness),
            most_steps,
            budget: problem.budget,
            work: 0,
            schedule: Vec::new(),
            places: Vec::new(),
            time: Clock::default(),
            has_lingered: false,
        }
    }

    /// Whether `state` meets `assume` and `start`.
    pub fn is_start(&mut self, state: &[i64]) -> bool {
        let circuit = &mut self.position.circuit;
        circuit.load(state);
        circuit.holds(circuit.wiring.is_start) == Some(true)
    }

    /// Runs from `start` to a legal state, and then so many steps `further`, to see that it stays legal.
    pub fn run(
        &mut self,
        start: &[i64],
        script: &[Turn],
        guide: Option<&Guide<'_>>,
        tactic: &Tactic,
        further: usize,
    ) -> Ending {
        self.schedule.clear();
        self.places.clear();
        self.chooser.forget();
        (self.has_lingered, self.time) = (false, Clock::default());
        self.position.circuit.evaluated += 8 * start.len() as u64;
        let ending = self.converge(start, script, guide, tactic);
        let ending = match ending {
            Some(Ending::Legal) => self.stay(tactic, further),
            _ => ending,
        };
        self.count_work(0);
        ending.unwrap_or(Ending::Fault)
    }

    /// Counts the work of a trial that came to no run.
    pub fn idle(&mut self) {
        self.position.circuit.evaluated += 8 * self.position.machines.len() as u64;
        self.count_work(0);
    }

    fn converge(
        &mut self,
        start: &[i64],
        script: &[Turn],
        guide: Option<&Guide<'_>>,
        tactic: &Tactic,
    ) -> Option<Ending> {
        self.position.begin(start)?;
        let mut script = steps(script);
        while !self.position.is_legal()? {
            if self.position.privileged == 0 {
                return Some(Ending::Violation(Violation::Deadlock));
            } else if self.position.has_returned() {
                if self.position.is_lap_fair(self.fairness) {
                    return Some(Ending::Violation(Violation::Cycle));
                }
                self.has_lingered = true;
                self.chooser.forget();
            }
            if self.time.steps >= self.most_steps {
                return Some(Ending::Cut);
            } else if self.count_work(POLL_WORK) && self.budget.poll().is_err() {
                return Some(Ending::Stopped);
            }
            let Self { position, chooser, schedule, .. } = self;
            let (first, place) = (schedule.len(), guide.map(|guide| guide.atlas.locate(position)));
            self.places.extend(place);
            if self.has_lingered {
                chooser.choose(position, &self.fair_tactic, schedule);
            } else if !script.any(|step| chooser.follow(position, step, schedule)) {
                let known = guide
                    .zip(place)
                    .and_then(|(guide, (key, _))| Some((guide, guide.atlas.step(key)?)));
                match known {
                    Some((Guide { straying, stray, .. }, _))
                        if stray.draw([position.clock.steps; 3]) < *straying =>
                    {
                        chooser.forget();
                        chooser.choose(position, stray, schedule);
                        chooser.forget();
                    }
                    Some((_, step)) if chooser.follow(position, step, schedule) => {}
                    _ => chooser.choose(position, tactic, schedule),
                }
            }
            position.advance(&schedule[first..])?;
            self.time = position.clock;
        }
        Some(Ending::Legal)
    }

    fn stay(&mut self, tactic: &Tactic, further: usize) -> Option<Ending> {
        let Self { position, chooser, schedule, .. } = self;
        let (protocol, converged) = (position.circuit.wiring.protocol, schedule.len());
        if !protocol.is_safe(position.circuit.state()).ok()? {
            return Some(Ending::Violation(Violation::Safety));
        }
        chooser.forget();
        for _ in 0..further {
            if position.privileged == 0 && protocol.goal().liveness == Liveness::EveryMachine {
                return Some(Ending::Violation(Violation::Starvation));
            } else if position.privileged == 0 {
                break;
            }
            let first = schedule.len();
            chooser.choose(position, tactic, schedule);
            position.advance(&schedule[first..])?;
            if !position.is_legal()? {
                return Some(Ending::Violation(Violation::Closure));
            }
        }
        schedule.truncate(converged);
        Some(Ending::Legal)
    }

    /// Tells the budget of the work so far, if that is at `least` so much, and says whether it did.
    fn count_work(&mut self, least: u64) -> bool {
        let Position { circuit, clock, .. } = &mut self.position;
        let work = Work::GATE * (circuit.evaluated + 4 * self.chooser.scored);
        let is_due = work >= least || clock.steps % 1024 == 1023;
        if is_due {
            (circuit.evaluated, self.chooser.scored) = (0, 0);
            self.work += work;
            self.budget.count(work);
        }
        is_due
    }
}
