//! The search as a whole: attempts one after another and side by side, among ever more tables.
//!
//! It first looks only at the tables that the two lemmas would leave, proved or not, since a solution is soonest found
//! there. What it learns holds of all tables, so it is kept when the search widens. "Impossible" comes only from the
//! widest stage.
//!
//! The attempts of one *wave* start from the same lessons, and do not hear of each other. The first of them that ends
//! counts, by its position and not by the clock. So the outcome does not depend on the threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use selfstab_base::{Budget, Error, Fail, FastMap, FastSet, Limit};
use selfstab_sketch::{Breach, Clause, Refutation, Sketch};

use crate::attempt::{Attempt, Ending, Judge, Setting};
use crate::lessons::Lessons;
use crate::proof::trim;
use crate::renamings::Renamings;
use crate::rules::{Completion, Writer};

/// The rounds of an attempt in the first wave. Each later wave has a tenth more.
const FIRST_ROUNDS: usize = 40;

/// After so many waves there are twice as many attempts in each, up to the most.
const WAVES_TO_DOUBLE: usize = 12;
const MAX_ATTEMPTS: usize = 8;

/// What a search comes to.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// Rules that the judge has accepted at every size.
    Found(Completion),
    /// The proof that there are none. Its runs have been replayed.
    Impossible(Refutation),
}

/// A search that can go on after it has found something.
pub struct Search {
    sketch: Sketch,
    renamings: Renamings,
    lessons: Lessons,
    /// The clauses of each stage that is left, the widest first. Those are the premises.
    stages: Vec<Vec<Clause>>,
    random: ChaCha8Rng,
}

impl Search {
    /// One that has learnt nothing. The `seed` decides all its choices.
    pub fn new(sketch: Sketch, seed: u64, budget: &Budget) -> Result<Self, Limit> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let renamings = Renamings::of(&sketch, &mut random, budget)?;
        let stages = stages(&sketch, budget)?;
        Ok(Self { sketch, renamings, lessons: Lessons::default(), stages, random })
    }

    /// The question.
    pub fn sketch(&self) -> &Sketch {
        &self.sketch
    }

    /// Goes on with `sketch`, which has further sizes of the same question.
    pub fn extend(&mut self, sketch: Sketch, budget: &Budget) -> Result<(), Limit> {
        if sketch.tables != self.sketch.tables {
            self.renamings = Renamings::of(&sketch, &mut self.random, budget)?;
            self.lessons = Lessons::default();
        }
        self.stages = stages(&sketch, budget)?;
        self.sketch = sketch;
        Ok(())
    }

    /// Searches until it has an outcome. Another call after one that has found rules looks in other places.
    pub fn run(&mut self, judge: Judge<'_>, budget: &Budget) -> Result<Outcome, Error> {
        let mut rounds = FIRST_ROUNDS;
        for wave in 0.. {
            let attempts = 1 << (wave / WAVES_TO_DOUBLE).min(MAX_ATTEMPTS.ilog2() as usize);
            // Few moves make rules that are easy to read and to prove, but a contradiction comes later.
            let is_frugal = wave < 3 || wave % 4 == 0;
            match self.wave(attempts, rounds, is_frugal, judge, budget)? {
                None => rounds += rounds / 10,
                Some(Ending::Found(completion)) => return Ok(Outcome::Found(completion)),
                Some(Ending::Contradiction(_)) if self.stages.len() > 1 => drop(self.stages.pop()),
                Some(Ending::Contradiction(derived)) => match self.refutation(derived, budget)? {
                    Some(refutation) => return Ok(Outcome::Impossible(refutation)),
                    None => self.forget_images(budget)?,
                },
            }
        }
        unreachable!("each wave rules out some tables")
    }

    fn wave(
        &mut self,
        attempts: usize,
        rounds: usize,
        is_frugal: bool,
        judge: Judge<'_>,
        budget: &Budget,
    ) -> Result<Option<Ending>, Error> {
        let randoms = (0..attempts).map(|_| ChaCha8Rng::from_rng(&mut self.random)).collect_vec();
        let Self { sketch, renamings, lessons, stages, .. } = &*self;
        let (restrictions, writer) = (&stages[stages.len() - 1], &Writer::new(sketch));
        let setting =
            Setting { sketch, renamings, restrictions, lessons, writer, judge, is_frugal, budget };
        let first_to_end = AtomicUsize::new(attempts);
        let attempt = |(position, random): (usize, ChaCha8Rng)| {
            let counts = || position < first_to_end.load(Ordering::Relaxed);
            let result = counts().then(|| {
                let mut attempt = Attempt::new(setting, random)?;
                Ok((attempt.run((0..rounds).take_while(|_| counts()))?, attempt.lessons))
            });
            if !matches!(result, Some(Ok((None, _)))) {
                first_to_end.fetch_min(position, Ordering::Relaxed);
            }
            result
        };
        let results: Vec<Option<Result<_, Error>>> = if attempts.min(budget.threads()) == 1 {
            randoms.into_iter().enumerate().map(attempt).collect()
        } else {
            budget.install(|| Ok(randoms.into_par_iter().enumerate().map(attempt).collect()))?
        };
        for result in results.into_iter().flatten() {
            let (ending, learnt) = result?;
            self.lessons.merge(learnt);
            if ending.is_some() {
                return Ok(ending);
            }
        }
        Ok(None)
    }

    /// The proof that the `derived` clauses make, unless one of its runs is a wrong image.
    fn refutation(
        &self,
        derived: Vec<Clause>,
        budget: &Budget,
    ) -> Result<Option<Refutation>, Error> {
        let (sketch, premises, Lessons { breaches, clauses, .. }) =
            (&self.sketch, &self.stages[0], &self.lessons);
        let all = premises.iter().chain(clauses.keys()).cloned().chain(derived).chain([Vec::new()]);
        let (all, given) = (all.collect_vec(), premises.len() + clauses.len());
        let needed = trim(all.clone(), given, sketch.rows.len(), budget)?;
        let numbers: FastMap<usize, usize> = needed.keys().copied().zip(0..).collect();
        let mut proof = Refutation::default();
        for (position, reasons) in needed {
            let clause = all[position].clone();
            if position < premises.len() {
                proof.premises.push(clause);
            } else if position < given {
                budget.progress(
                    "replaying the runs of the proof",
                    proof.breaches.len() as u64,
                    None,
                )?;
                let [breach, renaming] = clauses[position - premises.len()];
                let (n, mut instances) = (breaches[breach].n, sketch.instances.iter());
                let instance = instances.find(|instance| instance.size() == n);
                let instance =
                    instance.ok_or_else(|| Error::defect("a lesson has lost its size"))?;
                let image = Breach {
                    n,
                    clause,
                    runs: self.renamings.runs(instance, &breaches[breach], renaming),
                };
                match sketch.confirms(&image, budget)? {
                    true => proof.breaches.push(image),
                    false if renaming > 0 => return Ok(None),
                    false => return Err(Error::defect("a run does not show its clause")),
                }
            } else {
                proof
                    .derived
                    .push((clause, reasons.iter().map(|reason| numbers[reason]).collect()));
            }
        }
        Ok(Some(proof))
    }

    /// Starts again from the breaches themselves, without any renamings.
    fn forget_images(&mut self, budget: &Budget) -> Result<(), Limit> {
        (self.renamings, self.stages) =
            (Renamings::none(&self.sketch), stages(&self.sketch, budget)?);
        for breach in std::mem::take(&mut self.lessons).breaches {
            self.lessons.add(breach, &self.renamings, &Lessons::default());
        }
        Ok(())
    }
}

/// The premises; those with one move for each view; and those with disabling moves too. None is there twice.
fn stages(sketch: &Sketch, budget: &Budget) -> Result<Vec<Vec<Clause>>, Limit> {
    let mut stages = vec![sketch.premises(budget)?];
    for further in [sketch.one_move(), sketch.disabling(false, budget)?] {
        let wider = &stages[stages.len() - 1];
        let known: FastSet<&Clause> = wider.iter().collect();
        let new = further.into_iter().filter(|clause| !known.contains(clause)).collect_vec();
        if !new.is_empty() {
            stages.push([&wider[..], &new].concat());
        }
    }
    Ok(stages)
}
