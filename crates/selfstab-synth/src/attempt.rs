//! One attempt: a fresh solver proposes tables, and learns from their violations, for some rounds.

use itertools::iproduct;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Error, ErrorKind, Fail};
use selfstab_lang::{Params, Program};
use selfstab_sketch::{Clause, Knowledge, Run, Sketch};
use selfstab_state::Trace;

use crate::explorer::Explorer;
use crate::lessons::{Lessons, learn};
use crate::renamings::Renamings;
use crate::rules::{Completion, Writer};
use crate::sat::Sat;

/// Decides whether a file stabilizes with these parameters, and gives a run that shows it if it does not. The run
/// has to close exactly, without a shift, and must not depend on the threads.
pub type Judge<'a> = &'a (dyn Fn(&Program, &Params) -> Result<Option<Trace>, Error> + Sync);

/// How far each size is explored, one after another, before the judge is asked.
const EFFORTS: [usize; 4] = [64, 384, 2_304, 13_824];

/// How many changes are tried to make a solution simpler, and how many of them are explored.
const CHANGES: usize = 2_000;
const EXPLORED_CHANGES: usize = 24;

/// What all attempts of one time start from.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub sketch: &'a Sketch,
    pub renamings: &'a Renamings,
    /// The clauses that say which tables are looked at.
    pub restrictions: &'a [Clause],
    pub lessons: &'a Lessons,
    pub writer: &'a Writer<'a>,
    pub judge: Judge<'a>,
    /// Whether the solver proposes as few moves as it can. Otherwise it stays near its last proposal.
    pub is_frugal: bool,
    pub budget: &'a Budget,
}

/// How an attempt can end before its rounds are over.
pub(crate) enum Ending {
    Found(Completion),
    /// The clauses contradict each other, as these further ones show.
    Contradiction(Vec<Clause>),
}

pub(crate) struct Attempt<'a> {
    setting: Setting<'a>,
    explorers: Vec<Explorer<'a>>,
    solver: Sat,
    random: ChaCha8Rng,
    /// What it has added to the lessons of the setting.
    pub lessons: Lessons,
}

impl<'a> Attempt<'a> {
    pub fn new(setting: Setting<'a>, mut random: ChaCha8Rng) -> Result<Self, Error> {
        let Setting { sketch, restrictions, lessons, is_frugal, budget, .. } = setting;
        let mut solver = Sat::new(sketch.rows.len(), is_frugal, &mut random, budget);
        restrictions.iter().chain(lessons.clauses.keys()).for_each(|clause| solver.add(clause));
        let explorers = sketch.instances.iter().map(|own| Explorer::new(sketch, own, budget));
        let explorers = explorers.collect::<Result<_, _>>()?;
        Ok(Self { setting, explorers, solver, random, lessons: Lessons::default() })
    }

    /// Tries one candidate for each of the `rounds`.
    pub fn run(&mut self, rounds: impl Iterator) -> Result<Option<Ending>, Error> {
        let Setting { budget, lessons, writer, .. } = self.setting;
        let mut memory = budget.reserve(lessons.bytes)?;
        for _ in rounds {
            let learnt = lessons.breaches.len() + self.lessons.breaches.len();
            budget.progress("learning from runs that fail", learnt as u64, None)?;
            memory.resize(lessons.bytes + self.lessons.bytes)?;
            let Some(candidate) = self.solver.solve()? else {
                return Ok(Some(Ending::Contradiction(self.solver.derived())));
            };
            if !self.survives_exploring(&candidate)? || !self.survives_judging(&candidate)? {
                continue;
            }
            let simpler = self.simplified(candidate.clone())?;
            let is_good = simpler != candidate && self.survives_judging(&simpler)?;
            return Ok(Some(Ending::Found(writer.write(if is_good {
                &simpler
            } else {
                &candidate
            }))));
        }
        Ok(None)
    }

    /// Whether the explorers find no violation. Small sizes come first, since their runs make the best lessons.
    fn survives_exploring(&mut self, candidate: &Knowledge) -> Result<bool, Error> {
        let Setting { sketch, budget, .. } = self.setting;
        // An explorer does not look for the states that faults lead to.
        let sizes = (0..self.explorers.len())
            .filter(|&size| sketch.instances[size].notion.faults.is_none());
        for (effort, size) in iproduct!(EFFORTS, sizes) {
            let explorer = &mut self.explorers[size];
            if effort == EFFORTS[0] {
                explorer.begin(candidate, &mut self.random);
            } else if explorer.is_exhausted() {
                continue;
            }
            let flaws = explorer.probe(effort, budget)?;
            if !flaws.is_empty() {
                return self.learn_all(size, flaws, candidate).map(|()| false);
            }
        }
        Ok(true)
    }

    /// Whether the judge accepts the rules of `candidate` at every size.
    fn survives_judging(&mut self, candidate: &Knowledge) -> Result<bool, Error> {
        let Setting { sketch, writer, judge, budget, .. } = self.setting;
        let program = Program::parse(&writer.write(candidate).text).map_err(|error| {
            Error::unsupported(format!("the rules that were found cannot be written down: {error}"))
        })?;
        for (size, instance) in sketch.instances.iter().enumerate() {
            let flaws = match judge(&program, &instance.params) {
                Ok(None) => continue,
                Ok(Some(Trace { states, origin, .. })) => {
                    self.explorers[size].begin(candidate, &mut self.random);
                    self.explorers[size].follow(&states, origin.as_ref(), budget)?
                }
                // Which states are starts may depend on the tables, and it is an error if none is.
                Err(error) if !matches!(error.kind(), ErrorKind::Limit | ErrorKind::Internal) => {
                    let is_due_to_tables = instance.notion.narrows_starts(&instance.protocol)
                        && !sketch.refutes(instance, &[], &sketch.knowledge([]), budget)?
                        && sketch.refutes(instance, &[], candidate, budget)?;
                    if is_due_to_tables { vec![Vec::new()] } else { return Err(error) }
                }
                Err(error) => return Err(error),
            };
            return self.learn_all(size, flaws, candidate).map(|()| false);
        }
        Ok(true)
    }

    /// Learns from each of the `flaws` of `candidate` at one size. There has to be one.
    fn learn_all(
        &mut self,
        size: usize,
        flaws: Vec<Vec<Run>>,
        candidate: &Knowledge,
    ) -> Result<(), Error> {
        let Setting { sketch, renamings, lessons, budget, .. } = self.setting;
        let before = self.lessons.clauses.len();
        for runs in flaws {
            let breach = learn(sketch, &sketch.instances[size], runs, candidate, budget)?;
            breach.into_iter().for_each(|breach| self.lessons.add(breach, renamings, lessons));
        }
        let new = &self.lessons.clauses[before..];
        new.keys().for_each(|clause| self.solver.add(clause));
        if new.is_empty() {
            Err(Error::defect("a run that fails teaches the search nothing"))
        } else {
            Ok(())
        }
    }

    /// `best` after changes to single views that save rules or moves, and that the explorers do not object to.
    fn simplified(&mut self, mut best: Knowledge) -> Result<Knowledge, Error> {
        let Setting { sketch, restrictions, lessons, writer, budget, .. } = self.setting;
        let (mut changes, mut explored) = (0..CHANGES, 0..EXPLORED_CHANGES);
        for (position, table) in sketch.tables.iter().enumerate() {
            let mut rules = writer.count(position, &best);
            let choices = std::iter::once(None).chain((0..table.moves).map(Some));
            for (view, choice) in iproduct!(0..table.views, choices) {
                let (enabled, offers) = (table.enabled(view), table.offers(view));
                if best.of(enabled) == Some(false)
                    || changes.next().is_none()
                    || explored.is_empty()
                {
                    continue;
                }
                budget.progress("looking for fewer rules", changes.start as u64, None)?;
                let mut other = best.clone();
                offers.iter().chain([&enabled]).for_each(|&variable| other.set(-variable));
                choice
                    .into_iter()
                    .flat_map(|number| [offers[number], enabled])
                    .for_each(|own| other.set(own));
                let mut clauses = restrictions
                    .iter()
                    .chain(lessons.clauses.keys())
                    .chain(self.lessons.clauses.keys());
                if other == best
                    || !clauses.all(|clause| clause.iter().any(|&own| other.of(own) == Some(true)))
                {
                    continue;
                }
                let count = writer.count(position, &other);
                if count < rules + usize::from(choice.is_none()) {
                    explored.next();
                    if self.survives_exploring(&other)? {
                        (best, rules) = (other, count);
                    }
                }
            }
        }
        Ok(best)
    }
}
