//! The explicit engine for a small graph: no tables, and no transducer.
//!
//! On a dense graph a machine's view is the whole state, so a table of views costs more than the
//! search. Here states are numbered by their digits, and a set is an array of bits. A guard is
//! [evaluated](eval) on 64 states at once. A move adds a constant to the number of a state, so
//! its preimage is a [shift](sets). So is that of the [few joint steps](fewer) which stand for the distributed
//! demon's. Other steps of several movers are taken [state by state](moves), and so are [rounds](longest).

mod chunks;
mod eval;
mod fewer;
mod longest;
mod moves;
mod sets;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use selfstab_base::{Budget, Error, Limit, Reservation, Work};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Feature, Features, Notion, Scheduler, TimeUnit, Worst};

pub(crate) use self::chunks::MoverMask;
use self::chunks::{Chunk, Group, meet, members};
use self::eval::{Block, Stop};
use self::fewer::FewerSteps;
use self::longest::Longest;
use self::moves::Moves;
use self::sets::{Bits, Steps, Trimmed, Words};
use crate::analysis::{Analysis, Marks};
use crate::model::{explain_fault, nothing_assumed};
use crate::space::{Region, Space, TupleRun, escape_on};
use crate::step_kind::{Movers, StepKind};
use crate::{Census, Problem, Query, Shortcuts};

/// How many chunks are evaluated together.
const BLOCK: usize = 16;

/// With no more chunks than this, all steps are listed for the sake of a run that is shown.
const FEW_CHUNKS: usize = 8;

/// Whether single moves and plain sets answer `query`.
pub(crate) fn is_by_shifts(demon: Demon, query: Query) -> bool {
    Scheduler::of(demon).is_single() && query != Query::Worst(TimeUnit::Rounds)
}

/// A protocol's regions and moves, as arrays of bits.
pub(crate) struct WordModel<'a> {
    pub encoding: Rc<Encoding<'a>>,
    /// Those of [`REGIONS`], then where each machine is privileged, each trigger and reply, and where each duty is enabled.
    regions: Vec<Vec<Chunk>>,
    groups: Rc<[Group]>,
    demon: Demon,
    /// Made when they are first needed.
    moves: Option<Rc<Moves>>,
    /// Those too, once they have been tried.
    fewer: Option<Option<Rc<FewerSteps>>>,
    /// Whether those stand in for the demon's steps.
    stands_in: bool,
    /// That of all single moves.
    trimmed: Trimmed,
    usable_lines: BTreeSet<usize>,
    budget: &'a Budget,
    _memory: Reservation,
}

/// How many regions every protocol has.
const REGIONS: usize = 6;

impl<'a> WordModel<'a> {
    fn chunks(&self, region: Region) -> &[Chunk] {
        let responses = REGIONS + self.encoding.levels.len();
        &self.regions[match region {
            Region::States | Region::Honest(_) | Region::Start | Region::StartAfterFaults => 0,
            // Every fault has been refused.
            Region::Halting | Region::Unclear => return &[],
            Region::Legal => 1,
            Region::Illegal => 2,
            Region::Unsafe => 3,
            Region::Stuck | Region::Ending => 4,
            Region::Broken => 5,
            Region::Enabled(duty) => {
                responses + 2 * self.encoding.protocol.goal().responses.len() + duty
            }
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
            vec![
                Vec::new();
                REGIONS
                    + machines
                    + 2 * protocol.goal().responses.len()
                    + protocol.goal().duties.len()
            ],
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
                Stop::FaultyInvariant => {
                    Limit::Size("words cannot tell where an invariant has no value").into()
                }
            })?;
            regions.iter_mut().zip(found).for_each(|(region, part)| region.extend(part));
        }
        if regions[0].iter().all(chunks::is_empty) {
            return Err(nothing_assumed());
        }
        let groups = groups
            .into_iter()
            .map(|((machine, by), from)| Group { movers: 1 << machine, by, from })
            .collect();
        Ok(Self {
            encoding: encoding.into(),
            regions,
            groups,
            demon,
            moves: None,
            fewer: None,
            stands_in: false,
            trimmed: Trimmed::default(),
            usable_lines,
            budget,
            _memory: memory,
        })
    }

    /// The fewer steps for `problem`, if they serve it.
    fn fewer_steps(&mut self, problem: Problem<'_>) -> Result<Option<Rc<FewerSteps>>, Limit> {
        const SUPPORTS: Features = Features::new(&[Feature::Assume]);
        let Problem { protocol, demon, notion, shortcuts, wants_runs, .. } = problem;
        let is_worth_it = match shortcuts {
            Shortcuts::WhereLarge => !wants_runs || self.regions[0].len() > FEW_CHUNKS,
            _ => shortcuts == Shortcuts::Always,
        };
        if demon != Demon::Distributed || !is_worth_it || SUPPORTS.admit(protocol, notion).is_err()
        {
            return Ok(None);
        } else if self.fewer.is_none() {
            self.fewer =
                Some(FewerSteps::new(&self.groups, &self.sets(), self.budget)?.map(Rc::new));
        }
        Ok(self.fewer.clone().flatten())
    }

    /// Whether the fewer steps show that `problem` stabilizes, even without any fairness.
    pub fn holds_by_fewer_steps(&mut self, problem: Problem<'_>) -> Result<bool, Error> {
        if self.fewer_steps(problem)?.is_none() {
            return Ok(false);
        }
        let (encoding, sets) = (&self.encoding.clone(), &mut self.sets());
        let unfair = Problem { notion: Notion::default(), shortcuts: Shortcuts::Never, ..problem };
        self.stands_in = true;
        let holds = Analysis::new(unfair, Marks::None, encoding, self, sets)
            .and_then(|mut analysis| analysis.holds());
        self.stands_in = false;
        holds
    }

    /// The most steps or moves by the fewer steps, if they serve.
    fn worst_by_fewer_steps(
        &mut self,
        problem: Problem<'_>,
        unit: TimeUnit,
    ) -> Result<Option<Longest>, Limit> {
        let Some(fewer) = self.fewer_steps(problem)? else { return Ok(None) };
        let (sets, machines) = (&mut self.sets(), problem.protocol.machines().len());
        let illegal = self.region(sets, Region::Illegal)?;
        let layers = fewer.layers(sets, illegal, &self.regions[REGIONS..][..machines], unit)?;
        Ok(layers.and_then(|layers| {
            let start = chunks::first_bit(layers.last()?.chunks())?;
            let steps = problem.wants_runs.then(|| fewer.descend(start, &layers, unit));
            Some((layers.len() as u64, start, steps.unwrap_or_default()))
        }))
    }

    /// The worst time, for a `problem` that stabilizes.
    pub fn worst(&mut self, problem: Problem<'_>, unit: TimeUnit) -> Result<Worst, Error> {
        let quickly = match unit {
            TimeUnit::Steps | TimeUnit::Moves => self.worst_by_fewer_steps(problem, unit)?,
            _ => None,
        };
        let (encoding, sets) = (&self.encoding.clone(), &mut self.sets());
        let is_listed = !is_by_shifts(problem.demon, Query::Worst(unit));
        let moves = (is_listed && quickly.is_none()).then(|| self.moves()).transpose()?;
        let numbering = self.sets();
        // Words have no marks: they follow rounds state by state.
        let mut analysis = Analysis::new(problem, Marks::None, encoding, self, sets)?;
        if !is_listed {
            return analysis.worst(unit);
        }
        let counted = if Scheduler::of(problem.demon).all_move && unit == TimeUnit::Rounds {
            TimeUnit::Steps
        } else {
            unit
        };
        let (states, illegal) =
            (analysis.region(Region::States)?, analysis.region(Region::Illegal)?);
        let found = match moves {
            Some(moves) => longest::run(&moves, illegal.chunks(), counted, problem.budget)?,
            None => quickly,
        };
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
            values: Default::default(),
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
        if kind.paying.is_some() {
            return Err(Limit::Size("words do not tell the rules of a machine apart"));
        }
        let [resting, moving] =
            [kind.resting, kind.moving].map(|it| it.map_or(0, |machine| 1 << machine));
        if let (Some(Some(fewer)), true) = (&self.fewer, self.stands_in) {
            return Ok(Steps { resting, moving, ..Steps::of(fewer.groups.clone()) });
        }
        let joint =
            (kind.movers != Movers::Of(Scheduler::SINGLE)).then(|| self.moves()).transpose()?;
        let trimmed = if joint.is_none() && resting | moving == 0 {
            self.trimmed.clone()
        } else {
            Trimmed::default()
        };
        Ok(Steps { joint, resting, moving, trimmed, ..Steps::of(self.groups.clone()) })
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
