//! Solves each assignment of the constants as a problem of its own, side by side.
//!
//! No step and no fault changes a constant, so the states fall into *parts* that no run leaves, one for
//! each assignment. An automorphism maps a part to another with the same answer, so one of each orbit is
//! solved. The answers are added up in the order of the assignments, so none depends on the threads.
//! docs/methods/shortcuts.md has the argument.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use num_bigint::BigUint;
use rayon::prelude::*;
use selfstab_base::{Error, Fail, Limit, Work};
use selfstab_state::{
    Automorphism, Automorphisms, Feature, Features, Protocol, TimeUnit, Verdict, Worst,
};

use crate::finding::{Finding, Timed, replay};
use crate::model::NoStart;
use crate::violations::in_order;
use crate::{Census, Problem, Shortcuts, Task};

/// The features that are decided by the runs within one part.
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Weak,
        Pseudo,
        Faults,
        Always,
        Start,
        LeadsTo,
        Random,
        Shared,
        Assume,
        Invariant,
        StepClaim,
        Ghost,
        RuleFairness,
        Gouda,
        RandomDemon,
        Auxiliary,
        Channel,
        BothEnds,
        Unsure,
        ReadWrite,
        Byzantine,
    ])
};

/// The most assignments that are taken apart.
const MAX_ASSIGNMENTS: usize = 1 << 16;

/// The most parts whose answers are held together.
const BATCH: usize = 256;

/// Among many assignments, the whole problem first gets the work of one part in so many.
const WHOLE_SHARE: u64 = 4;

/// What a term of a part's rules takes.
const BYTES_A_TERM: u64 = 64;

/// Answers a problem without taking it apart: its verdict, and its times in any units.
pub(crate) trait Solve: Fn(Problem<'_>, &[TimeUnit]) -> Result<Timed, Error> + Sync {}

impl<F: Fn(Problem<'_>, &[TimeUnit]) -> Result<Timed, Error> + Sync> Solve for F {}

/// The answer to `problem` in `units`, unless it is better left whole.
pub(crate) fn solve_apart(
    problem: Problem<'_>,
    units: &[TimeUnit],
    solve: &impl Solve,
) -> Result<Option<Timed>, Error> {
    let Problem { protocol, demon, notion, shortcuts, budget, .. } = problem;
    let constants = protocol.open_constants();
    // The flags of liars multiply the tuples by far more than there are sets of liars.
    let has_liars = protocol.has_liars() && shortcuts != Shortcuts::Never;
    if constants.is_empty()
        || !(problem.is_large() || has_liars && constants.len() == protocol.flags().len())
        || SUPPORTS.admit_under(protocol, demon, notion).is_err()
    {
        return Ok(None);
    }
    let assignments = protocol.assignments(MAX_ASSIGNMENTS).unwrap_or_default();
    if assignments.is_empty() {
        return Ok(None);
    }
    let group = match problem.symmetry
        && problem.is_large()
        && Automorphisms::SUPPORTS.admit_under(protocol, demon, notion).is_ok()
    {
        true => Automorphisms::of(protocol, budget)?,
        false => Automorphisms::default(),
    };
    if shortcuts != Shortcuts::Always
        && problem.is_large()
        && assignments.len() as u64 > most_seen(protocol, &constants)
    {
        // One diagram may share most of its nodes among so many. It gets a try, by counted work.
        let sample =
            Parts::new(problem, solve).part(&assignments[assignments.len() / 2], usize::MAX, units);
        let parts = u64::try_from(assignments.len() / group.order()).unwrap_or(0).max(WHOLE_SHARE);
        let share = sample.work.saturating_mul(parts / WHOLE_SHARE);
        let metered = &budget.metered(share.min(budget.allowance().saturating_sub(budget.spent())));
        let whole = solve(Problem { budget: metered, ..problem }, units)?;
        budget.count(sample.work + metered.spent());
        if limit_of(&whole).is_none() || budget.poll().is_err() {
            return Ok(Some(whole));
        }
    }
    let orbits = orbits(protocol, &assignments, group.generators())?;
    // Rounds can cost far more than the rest, which they must not take with them at a deadline.
    let Some((TimeUnit::Rounds, others @ [_, ..])) =
        units.split_last().filter(|_| budget.has_deadline())
    else {
        return Parts::new(problem, solve).add_up(&orbits, units);
    };
    let Some(mut found) = Parts::new(problem, solve).add_up(&orbits, others)? else {
        return Ok(None);
    };
    if found.0.verdict == Verdict::Stabilizes {
        let rounds = Parts::new(problem, solve).add_up(&orbits, &[TimeUnit::Rounds]);
        found.1.extend(match rounds {
            Ok(rounds) => rounds.map_or(Vec::new(), |(_, times)| times),
            Err(error) => vec![(TimeUnit::Rounds, Worst::Undecided(error.into_limit()?))],
        });
    }
    Ok(Some(found))
}

/// The most assignments of the `constants` that one machine and its neighbours have. The whole
/// problem has to tell at least those apart.
fn most_seen(protocol: &Protocol, constants: &[usize]) -> u64 {
    let mut own = vec![1_u64; protocol.machines().len()];
    for &constant in constants {
        let count = &mut own[protocol.variables()[constant].owner];
        *count = count.saturating_mul(protocol.domain(constant).size());
    }
    let seen = protocol.machines().iter().zip(&own).map(|(machine, &count)| {
        machine.neighbours.iter().map(|&other| own[other]).fold(count, u64::saturating_mul)
    });
    seen.max().unwrap_or(1)
}

/// The least assignment of each orbit, with the size of that.
fn orbits<'a>(
    protocol: &Protocol,
    assignments: &'a [Vec<i64>],
    generators: &[Automorphism],
) -> Result<Vec<(&'a [i64], u64)>, Error> {
    // A census tells which lines are used, so rules have to be mapped to rules of the same line.
    let lines = |machine: usize| {
        let actions = protocol.machines()[machine].actions.iter();
        actions.map(|action| (action.rule, action.origin.line)).sorted().collect_vec()
    };
    let keeps_lines = |map: &&Automorphism| {
        map.machines.iter().enumerate().all(|(machine, &image)| lines(machine) == lines(image))
    };
    let (generators, constants) =
        (generators.iter().filter(keeps_lines).collect_vec(), protocol.open_constants());
    let (mut is_seen, mut orbits) = (vec![false; assignments.len()], Vec::new());
    for least in 0..assignments.len() {
        let (mut size, mut stack) = (0, vec![least]);
        while let Some(member) = stack.pop() {
            if std::mem::replace(&mut is_seen[member], true) {
                continue;
            }
            size += 1;
            for map in &generators {
                let image = map.apply(protocol, &protocol.state_with(&assignments[member]));
                let found =
                    assignments.binary_search(&constants.iter().map(|&at| image[at]).collect());
                stack.push(
                    found.map_err(|_| Error::defect("an automorphism does not keep `assume`"))?,
                );
            }
        }
        orbits.extend((size > 0).then_some((&assignments[least][..], size)));
    }
    Ok(orbits)
}

/// What is found of one part.
enum Found {
    Solved(Box<Timed>),
    /// No state of it is a start.
    Unreached(Census),
    /// An earlier part has the first of all violations.
    Counted(Census),
}

struct Part {
    found: Result<Found, Error>,
    work: u64,
}

impl Part {
    fn lacked_memory(&self) -> bool {
        let limit = match &self.found {
            Ok(Found::Solved(timed)) => limit_of(timed),
            found => found.as_ref().err().and_then(Error::limit),
        };
        matches!(limit, Some(Limit::Memory { .. }))
    }
}

fn limit_of((finding, times): &Timed) -> Option<Limit> {
    let of_time = |(_, worst): &(_, Worst)| {
        if let Worst::Undecided(limit) = worst { Some(*limit) } else { None }
    };
    if let Verdict::Undecided(limit) = finding.verdict {
        Some(limit)
    } else {
        times.iter().find_map(of_time)
    }
}

/// The parts of one problem, while they are solved.
struct Parts<'a, S> {
    problem: Problem<'a>,
    solve: &'a S,
    /// The first part that is known to fail, and the first that has the first of all violations.
    failing: AtomicUsize,
    decisive: AtomicUsize,
}

impl<'a, S: Solve> Parts<'a, S> {
    fn new(problem: Problem<'a>, solve: &'a S) -> Self {
        Self { problem, solve, failing: usize::MAX.into(), decisive: usize::MAX.into() }
    }

    /// Where the violation of `finding` comes in the usual order. One without any comes last.
    fn rank(&self, finding: &Finding) -> usize {
        let Verdict::Fails(found) = &finding.verdict else { return usize::MAX };
        let order =
            in_order(self.problem.protocol, self.problem.demon, self.problem.notion.stabilization);
        order.iter().take_while(|(violation, _)| *violation != found.violation).count()
    }

    /// Solves the part at `index`, as far as the earlier ones leave anything open.
    fn part(&self, values: &[i64], index: usize, units: &[TimeUnit]) -> Part {
        let Problem { protocol, notion, budget, .. } = self.problem;
        let budget = &budget.quiet().metered(budget.allowance().saturating_sub(budget.spent()));
        let terms = protocol.count_terms();
        // Only a search completes the census where the starts or the legal states are narrowed.
        let needs_search = notion.narrows_starts(protocol) || protocol.goal().always;
        let solve = || {
            budget.spend(Work::INSTANCE + terms * Work::TERM)?;
            let _rules = budget.reserve_aside(terms * BYTES_A_TERM)?;
            let protocol = &protocol.with_constants(values)?;
            let problem = Problem { protocol, budget, is_part: true, ..self.problem };
            let census = || Ok::<_, Error>(Task::new(problem).model()?.census());
            if self.decisive.load(Relaxed) < index && !needs_search {
                return census().map(Found::Counted);
            }
            let units = if self.failing.load(Relaxed) < index { &[] } else { units };
            match (self.solve)(problem, units) {
                Err(error) if NoStart::explains(&error) => census().map(Found::Unreached),
                found => found.map(|timed| Found::Solved(timed.into())),
            }
        };
        let found = solve();
        if let Ok(Found::Solved(timed)) = &found {
            let rank = self.rank(&timed.0);
            self.failing.fetch_min(if rank < usize::MAX { index } else { usize::MAX }, Relaxed);
            self.decisive.fetch_min(if rank == 0 { index } else { usize::MAX }, Relaxed);
        }
        Part { found, work: budget.spent() }
    }

    /// The parts of `batch`, which begins at the index `first`. Each thread takes the next that is left.
    fn side_by_side(
        &self,
        batch: &[(&[i64], u64)],
        first: usize,
        units: &[TimeUnit],
    ) -> Result<Vec<Part>, Limit> {
        let (budget, next) = (self.problem.budget, AtomicUsize::new(0));
        let take = || {
            let place = next.fetch_add(1, Relaxed);
            let (values, _) = batch.get(place)?;
            _ = budget.progress("assignments of the constants", (first + place) as u64, None);
            let part = self.part(values, first + place, units);
            let is_undecided = |found: &Found| matches!(found, Found::Solved(timed) if matches!(timed.0.verdict, Verdict::Undecided(_)));
            if part.found.as_ref().map_or(true, is_undecided) {
                // Nothing after it matters, unless it does better alone.
                next.fetch_max(batch.len(), Relaxed);
            }
            Some((place, part))
        };
        let lanes = 0..budget.threads().min(batch.len());
        let mut parts: Vec<_> = match lanes.len() {
            1 => std::iter::from_fn(take).collect(),
            _ => budget.install(|| {
                Ok(lanes
                    .into_par_iter()
                    .with_max_len(1)
                    .flat_map_iter(|_| std::iter::from_fn(&take))
                    .collect())
            })?,
        };
        parts.sort_by_key(|&(place, _)| place);
        Ok(parts.into_iter().map(|(_, part)| part).collect())
    }

    /// The answer of all `orbits` together. There is none where the whole problem has to give it.
    fn add_up(&self, orbits: &[(&[i64], u64)], units: &[TimeUnit]) -> Result<Option<Timed>, Error> {
        let Problem { protocol, budget, .. } = self.problem;
        let (mut all, mut census, mut done) = (None::<Timed>, None::<Census>, 0);
        // A search that counted work may stop has to meet the parts one by one, as has one short of memory.
        let mut width = if budget.allowance() < u64::MAX { 1 } else { BATCH };
        while done < orbits.len() {
            let batch = &orbits[done..orbits.len().min(done + width)];
            for part in self.side_by_side(batch, done, units)? {
                if part.lacked_memory() && batch.len() > 1 && budget.threads() > 1 {
                    width = 1;
                    break;
                }
                // How much is done after the first that fails depends on the threads.
                budget.count(if done <= self.failing.load(Relaxed) { part.work } else { 0 });
                let own = match part.found? {
                    Found::Unreached(_) if protocol.goal().always => return Ok(None),
                    Found::Unreached(own) => {
                        let lines =
                            protocol.goal().responses.iter().map(|response| response.origin.line);
                        Census {
                            reached: Some(BigUint::ZERO),
                            untriggered_lines: lines.collect(),
                            ..own
                        }
                    }
                    Found::Counted(own) => own,
                    Found::Solved(mut timed) => {
                        if let Verdict::Undecided(limit) = timed.0.verdict {
                            return Err(limit.into());
                        }
                        let own = timed.0.census.take();
                        all = Some(match all {
                            Some(earlier) => self.worse(earlier, *timed),
                            None => *timed,
                        });
                        own.ok_or_else(|| Error::defect("a part was decided without its census"))?
                    }
                };
                census = Some(add(census, own, orbits[done].1));
                done += 1;
            }
        }
        let Some((finding, times)) = all else { return Ok(None) };
        let found = (Finding { census, automorphisms: None, ..finding }, times);
        replay(self.problem, &found).map(|()| Some(found))
    }

    /// The answer of two parts together, but for the census.
    fn worse(&self, (earlier, times): Timed, (later, later_times): Timed) -> Timed {
        if self.rank(&later) < self.rank(&earlier) {
            return (later, Vec::new());
        } else if earlier.verdict != Verdict::Stabilizes {
            return (earlier, Vec::new());
        }
        let length = |worst: &Worst| match worst {
            Worst::Counted(count) | Worst::Attained { count, .. } => (0, *count),
            Worst::Unbounded => (1, 0),
            Worst::Undecided(_) => (2, 0),
        };
        let times = times.into_iter().zip(later_times).map(|((unit, one), (_, other))| {
            (unit, if length(&other) > length(&one) { other } else { one })
        });
        let shift = earlier.shift.clone().filter(|_| earlier.shift == later.shift);
        (Finding { shift, surely: earlier.surely.min(later.surely), ..earlier }, times.collect())
    }
}

/// `so_far`, with so many `copies` of a part that has this census.
fn add(so_far: Option<Census>, own: Census, copies: u64) -> Census {
    let Census { allowed, legal, terminal_legal, reached, values, usable_lines, untriggered_lines } =
        own;
    let mut all = so_far.unwrap_or_else(|| Census {
        allowed: BigUint::ZERO,
        legal: BigUint::ZERO,
        terminal_legal: BigUint::ZERO,
        reached: Some(BigUint::ZERO),
        values: values.clone(),
        usable_lines: usable_lines.clone(),
        untriggered_lines: untriggered_lines.clone(),
    });
    all.allowed += allowed * copies;
    all.legal += legal * copies;
    all.terminal_legal += terminal_legal * copies;
    all.reached = all.reached.zip(reached).map(|(all, own)| all + own * copies);
    for (declaration, own) in values {
        all.values.entry(declaration).and_modify(|all| *all = all.hull(own)).or_insert(own);
    }
    all.usable_lines.extend(usable_lines);
    all.untriggered_lines.retain(|line| untriggered_lines.contains(line));
    all
}
