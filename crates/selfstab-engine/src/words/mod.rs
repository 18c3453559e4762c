//! The explicit engine for a small graph: no tables, and no transducer.
//!
//! On a dense graph a machine's view is the whole state, so a table of views costs more than the
//! search. Here states are numbered by their digits, and a set is an array of bits. A guard is
//! [evaluated](eval) on 64 states at once. A move adds a constant to the number of a state, so
//! its preimage is a [shift](sets). Steps of several movers are taken [state by state](moves), and so
//! are [rounds](longest).

mod chunks;
mod eval;
mod longest;
mod moves;
mod sets;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use selfstab_base::{Budget, Error, Limit, Reservation, Work};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Scheduler, TimeUnit, Worst};

use self::chunks::{Chunk, Group, meet, members};
use self::eval::{Block, Stop};
pub(crate) use self::moves::MoverMask;
use self::moves::Moves;
use self::sets::{Bits, Steps, Trimmed, Words};
use crate::analysis::{Analysis, Marks};
use crate::model::{explain_fault, nothing_assumed};
use crate::space::{Region, Space, TupleRun, escape_on};
use crate::step_kind::{Movers, StepKind};
use crate::{Census, Problem, Query};

/// How many chunks are evaluated together.
const BLOCK: usize = 16;

/// Whether single moves and plain sets answer `query`.
pub(crate) fn is_by_shifts(demon: Demon, query: Query) -> bool {
    Scheduler::of(demon).is_single() && query != Query::Worst(TimeUnit::Rounds)
}

/// A protocol's regions and moves, as arrays of bits.
pub(crate) struct WordModel<'a> {
    pub encoding: Rc<Encoding<'a>>,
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

impl<'a> WordModel<'a> {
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

    pub fn new(Problem { protocol, demon, budget, .. }: Problem<'a>) -> Result<Self, Error> {
        let machines = protocol.machines().len();
        let encoding = Encoding::by_machine(protocol, 0..machines)?;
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
                let from = (first..).zip(from).filter(|it| !chunks::is_empty(&it.1));
                groups.entry((machine, by)).or_default().extend(from.inspect(|_| held += 1));
            });
            let found = found.map_err(|stop| match stop {
                Stop::Fault(state) => explain_fault(&encoding, &numbering.digits(state)),
                Stop::TooManyValues => Limit::Size("an expression has too many values").into(),
            })?;
            regions.iter_mut().zip(found).for_each(|(region, part)| region.extend(part));
        }
        if regions[0].iter().all(chunks::is_empty) {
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

    /// The worst time, for a `problem` that stabilizes.
    pub fn worst(&mut self, problem: Problem<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let (encoding, sets) = (&self.encoding.clone(), &mut self.sets());
        let is_listed = !is_by_shifts(problem.demon, Query::Worst(unit));
        let moves = is_listed.then(|| self.moves()).transpose()?;
        let numbering = self.sets();
        // Words have no marks: they follow rounds state by state.
        let mut analysis = Analysis::new(problem, Marks::None, encoding, self, sets)?;
        let Some(moves) = moves else { return analysis.worst(unit) };
        let counted = if Scheduler::of(problem.demon).all_move && unit == TimeUnit::Rounds {
            TimeUnit::Steps
        } else {
            unit
        };
        let (states, illegal) =
            (analysis.region(Region::States)?, analysis.region(Region::Illegal)?);
        let found = longest::run(&moves, illegal.chunks(), counted, problem.budget)?;
        let any_state = || (0, chunks::first_bit(states.chunks()).unwrap_or(0), Vec::new());
        let (count, start, steps) = found.unwrap_or_else(any_state);
        let mut run = TupleRun::new(numbering.digits(start));
        steps.into_iter().for_each(|(movers, state)| {
            run.push(members(&[movers.into()]).collect(), numbering.digits(state))
        });
        analysis.confirmed(unit, count, problem.wants_runs.then_some(run))
    }

    pub fn census(&self) -> Census {
        Census {
            allowed: chunks::count(self.chunks(Region::States)),
            legal: chunks::count(self.chunks(Region::Legal)),
            terminal_legal: chunks::count(&self.both([Region::Legal, Region::Stuck])),
            reached: None,
            untriggered_lines: BTreeSet::new(),
            usable_lines: self.usable_lines.clone(),
        }
    }

    fn both(&self, regions: [Region; 2]) -> Vec<Chunk> {
        let [one, other] = regions.map(|region| self.chunks(region));
        one.iter().zip(other).map(|(one, other)| meet(one, other, |a, b| a & b)).collect()
    }

    pub fn sets(&self) -> Words {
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

impl Space<Words> for WordModel<'_> {
    fn region(&mut self, sets: &mut Words, region: Region) -> Result<Rc<Bits>, Limit> {
        sets.set(self.chunks(region).iter().copied()).map(Rc::new)
    }

    /// Single moves, or else all the demon's steps, even where fewer would do.
    fn steps(&mut self, _: &mut Words, kind: StepKind) -> Result<Steps, Limit> {
        let [resting, moving] =
            [kind.resting, kind.moving].map(|it| it.map_or(0, |machine| 1 << machine));
        let joint =
            (kind.movers != Movers::Of(Scheduler::SINGLE)).then(|| self.moves()).transpose()?;
        let trimmed = if joint.is_none() && resting | moving == 0 {
            self.trimmed.clone()
        } else {
            Trimmed::default()
        };
        Ok(Steps { groups: self.groups.clone(), joint, resting, moving, trimmed })
    }

    fn first_in_both(&mut self, regions: [Region; 2]) -> Result<Option<Vec<u32>>, Limit> {
        Ok(chunks::first_bit(&self.both(regions)).map(|state| self.sets().digits(state)))
    }

    fn escape(&mut self, kind: StepKind) -> Result<Option<TupleRun>, Limit> {
        let mut sets = self.sets();
        escape_on(self, &mut sets, kind)
    }

    fn is_privileged(&self, level: usize, digits: &[u32]) -> bool {
        chunks::has(&self.regions[REGIONS + level], self.sets().number(digits))
    }
}
