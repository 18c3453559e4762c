//! The explicit engine for a small graph: no tables, and no transducer.
//!
//! On a dense graph a machine's view is the whole state, so a table of views costs more than the
//! search. Here states are numbered by their digits, and a set is an array of bits. A guard is
//! [evaluated](eval) on 64 states at once. A move adds a constant to the number of a state, so
//! its preimage is a [shift](sets). Steps of several movers are taken [state by state](moves), and so
//! are [rounds](longest).

mod eval;
mod longest;
mod moves;
mod sets;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use selfstab_base::{Budget, Error, Limit, Reservation, Work};
use selfstab_state::{Basis, Demon, Machine, TimeUnit, Worst};

use self::eval::{Block, Stop};
use self::moves::Moves;
use self::sets::{Bits, Chunk, Group, Steps, Trimmed, Words, meet, members};
use crate::analysis::{Analysis, Marks};
use crate::encoding::Encoding;
use crate::model::{explain_fault, nothing_assumed};
use crate::space::{Region, Space, TupleRun, escape_on};
use crate::transducer::{Movers, StepKind};
use crate::{Census, Cost, Decided, Engine, Problem, Query, Solver, Starts, Task};

const MAX_STATES: u64 = 1 << 25;
/// The most states that are taken one by one; fewer on a tree, whose diagrams are small.
const MAX_LISTED: [u64; 2] = [1 << 22, 1 << 13];
/// An expression costs a pass over the states for each pair of its operands' values.
const MAX_VALUES: u64 = 64;
/// How many chunks are evaluated together.
const BLOCK: usize = 16;

/// The solver.
pub(crate) struct WordSets;

impl Solver for WordSets {
    fn name(&self) -> &'static str {
        Engine::Explicit.name()
    }

    fn serves(&self, problem: &Problem<'_>, query: Query) -> Result<(), &'static str> {
        let Problem { protocol, demon, notion, starts, .. } = *problem;
        let sizes = || protocol.domains().map(|domain| domain.size());
        let states = sizes().fold(1, u64::saturating_mul);
        let degrees = || protocol.machines().iter().map(|it| it.neighbours.len());
        let is_tree = degrees().sum::<usize>() < 2 * degrees().len();
        let most =
            if is_by_shifts(demon, query) { MAX_STATES } else { MAX_LISTED[usize::from(is_tree)] };
        let suits = starts == Starts::All
            && !notion.narrows_starts(protocol)
            && !protocol.goal().is_random
            && query != Query::Worst(TimeUnit::Movers)
            && degrees().any(|degree| degree > 2)
            && degrees().len() <= moves::Movers::BITS as usize
            && states <= most
            && sizes().all(|size| size <= MAX_VALUES);
        if suits { Ok(()) } else { Err("words serve only small graphs") }
    }

    /// Diagrams get a try where the states are many, and no machine sees more than a small part of them.
    fn cost(&self, task: &Task<'_>, query: Query) -> Cost {
        let Problem { protocol, demon, .. } = task.problem;
        let Ok(Encoding { widths, .. }) = Encoding::by_number(protocol, None) else {
            return Cost::Small { work: 0 };
        };
        let size = |machine: &usize| widths[*machine] as u64;
        let view =
            |(own, it): (usize, &Machine)| it.neighbours.iter().chain([&own]).map(size).product();
        let widest = protocol.machines().iter().enumerate().map(view).fold(1, u64::max);
        let states = widths.iter().product::<usize>() as u64;
        let (least_states, least_unseen, work) = if is_by_shifts(demon, query) {
            (1 << 21, 256, states / 16)
        } else {
            (1 << 15, 16, 2 * states)
        };
        Cost::Small {
            work: if states >= least_states && states / widest >= least_unseen { work } else { 0 },
        }
    }

    fn decide(&mut self, task: &mut Task<'_>) -> Result<Decided, Error> {
        let (problem, rules) = (task.problem, Rules::of(task)?);
        let (encoding, sets) = (&rules.encoding.clone(), &mut rules.sets());
        let mut analysis = Analysis::new(problem, Marks::None, encoding, rules, sets)?;
        let counterexample = analysis.violation();
        task.narrowing = analysis.narrowing();
        Ok(Decided { basis: Basis::Search, counterexample: counterexample? })
    }

    fn worst(&mut self, task: &mut Task<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let (problem, rules) = (task.problem, Rules::of(task)?);
        let (encoding, sets) = (&rules.encoding.clone(), &mut rules.sets());
        let is_listed = !is_by_shifts(problem.demon, Query::Worst(unit));
        let moves = is_listed.then(|| rules.moves()).transpose()?;
        let numbering = rules.sets();
        // Words have no marks: they follow rounds state by state.
        let mut analysis = Analysis::new(problem, Marks::None, encoding, rules, sets)?;
        let Some(moves) = moves else { return analysis.worst(unit) };
        let counted = if (problem.demon, unit) == (Demon::Synchronous, TimeUnit::Rounds) {
            TimeUnit::Steps
        } else {
            unit
        };
        let (states, illegal) =
            (analysis.region(Region::States)?, analysis.region(Region::Illegal)?);
        let found = longest::run(&moves, illegal.chunks(), counted, problem.budget)?;
        let any_state = || (0, sets::first_bit(states.chunks()).unwrap_or(0), Vec::new());
        let (count, start, steps) = found.unwrap_or_else(any_state);
        let mut run = TupleRun::new(numbering.digits(start));
        steps.into_iter().for_each(|(movers, state)| {
            run.push(members(&[movers.into()]).collect(), numbering.digits(state))
        });
        analysis.confirmed(unit, count, problem.wants_runs.then_some(run))
    }
}

/// Whether single moves and plain sets answer `query`.
fn is_by_shifts(demon: Demon, query: Query) -> bool {
    demon == Demon::Central && query != Query::Worst(TimeUnit::Rounds)
}

/// A protocol's regions and moves, as arrays of bits.
pub(crate) struct Rules<'a> {
    encoding: Rc<Encoding<'a>>,
    /// Those of [`REGIONS`], then where each machine is privileged, and then each trigger and reply.
    regions: Vec<Vec<Chunk>>,
    groups: Rc<[Group]>,
    demon: Demon,
    /// Made when they are first needed.
    moves: Option<Rc<Moves>>,
    /// That of all single moves.
    trimmed: Trimmed,
    usable_lines: BTreeSet<usize>,
    budget: &'a Budget,
    _memory: Reservation,
}

/// How many regions every protocol has.
const REGIONS: usize = 5;

impl<'a> Rules<'a> {
    fn chunks(&self, region: Region) -> &[Chunk] {
        let responses = REGIONS + self.encoding.levels.len();
        &self.regions[match region {
            Region::States | Region::Start => 0,
            Region::Legal => 1,
            Region::Illegal => 2,
            Region::Unsafe => 3,
            Region::Stuck => 4,
            Region::Privileged(level) => REGIONS + level,
            Region::Trigger(response) => responses + 2 * response,
            Region::Reply(response) => responses + 2 * response + 1,
        }]
    }

    /// Those of `task`, which are compiled once.
    fn of<'t>(task: &'t mut Task<'a>) -> Result<&'t mut Self, Error> {
        let rules = task.words.take().map_or_else(|| Self::new(task.problem), Ok)?;
        Ok(task.words.insert(rules))
    }

    fn new(Problem { protocol, demon, budget, .. }: Problem<'a>) -> Result<Self, Error> {
        let machines = protocol.machines().len();
        let encoding = Encoding::by_number(protocol, None)?;
        let numbering = Words::new(&encoding.widths, budget);
        let (mut regions, mut usable_lines) = (
            vec![Vec::new(); REGIONS + machines + 2 * protocol.goal().responses.len()],
            BTreeSet::new(),
        );
        let mut groups = BTreeMap::<(usize, isize), Vec<(usize, Chunk)>>::new();
        let (mut memory, mut held) = (budget.reserve(0)?, regions.len() * numbering.chunks);
        let work_a_block = protocol.count_terms() * Work::TERM_ON_A_BLOCK;
        for first in (0..numbering.chunks).step_by(BLOCK) {
            memory.resize((2 * held * size_of::<Chunk>()) as u64)?;
            budget.spend(work_a_block)?;
            budget.progress("compiling", first as u64, Some(numbering.chunks as u64))?;
            let mut block = Block::new(&encoding, first..numbering.chunks.min(first + BLOCK));
            let found = block.regions(&mut usable_lines, |machine, by, from| {
                let from = (first..).zip(from).filter(|it| !sets::is_empty(&it.1));
                groups.entry((machine, by)).or_default().extend(from.inspect(|_| held += 1));
            });
            let found = found.map_err(|stop| match stop {
                Stop::Fault(state) => explain_fault(&encoding, &numbering.digits(state)),
                Stop::TooManyValues => Limit::Size("an expression has too many values").into(),
            })?;
            regions.iter_mut().zip(found).for_each(|(region, part)| region.extend(part));
        }
        if regions[0].iter().all(sets::is_empty) {
            return Err(nothing_assumed());
        }
        let groups =
            groups.into_iter().map(|((machine, by), from)| Group { machine, by, from }).collect();
        Ok(Self {
            encoding: encoding.into(),
            regions,
            groups,
            demon,
            moves: None,
            trimmed: Trimmed::default(),
            usable_lines,
            budget,
            _memory: memory,
        })
    }

    pub fn census(&self) -> Census {
        Census {
            allowed: sets::count(self.chunks(Region::States)),
            legal: sets::count(self.chunks(Region::Legal)),
            terminal_legal: sets::count(&self.both([Region::Legal, Region::Stuck])),
            reached: None,
            untriggered_lines: BTreeSet::new(),
            usable_lines: self.usable_lines.clone(),
        }
    }

    fn both(&self, regions: [Region; 2]) -> Vec<Chunk> {
        let [one, other] = regions.map(|region| self.chunks(region));
        one.iter().zip(other).map(|(one, other)| meet(one, other, |a, b| a & b)).collect()
    }

    fn sets(&self) -> Words {
        Words::new(&self.encoding.widths, self.budget)
    }

    fn moves(&mut self) -> Result<Rc<Moves>, Limit> {
        if self.groups.len() > u16::MAX.into() {
            return Err(Limit::Size("there are too many kinds of move to list"));
        }
        let list = || {
            Moves::new(
                self.encoding.protocol,
                self.demon,
                &self.groups,
                self.regions[0].len(),
                self.budget,
            )
            .map(Rc::new)
        };
        let moves = self.moves.clone().map_or_else(list, Ok)?;
        Ok(self.moves.insert(moves).clone())
    }
}

impl Space<Words> for Rules<'_> {
    fn region(&mut self, sets: &mut Words, region: Region) -> Result<Rc<Bits>, Limit> {
        sets.set(self.chunks(region).iter().copied()).map(Rc::new)
    }

    /// Single moves, or else all the demon's steps, even where fewer would do.
    fn steps(&mut self, _: &mut Words, kind: StepKind) -> Result<Steps, Limit> {
        let [resting, moving] =
            [kind.resting, kind.moving].map(|it| it.map_or(0, |machine| 1 << machine));
        let joint =
            (kind.movers != Movers::Of(Demon::Central)).then(|| self.moves()).transpose()?;
        let trimmed = if joint.is_none() && resting | moving == 0 {
            self.trimmed.clone()
        } else {
            Trimmed::default()
        };
        Ok(Steps { groups: self.groups.clone(), joint, resting, moving, trimmed })
    }

    fn first_in_both(&mut self, regions: [Region; 2]) -> Result<Option<Vec<u32>>, Limit> {
        Ok(sets::first_bit(&self.both(regions)).map(|state| self.sets().digits(state)))
    }

    fn escape(&mut self, kind: StepKind) -> Result<Option<TupleRun>, Limit> {
        let mut sets = self.sets();
        escape_on(self, &mut sets, kind)
    }

    fn is_privileged(&self, level: usize, digits: &[u32]) -> bool {
        sets::has(&self.regions[REGIONS + level], self.sets().number(digits))
    }
}
