//! A verdict on every number of machines.
//!
//! Invariant: it stabilizes only where the checker has confirmed the stages, and every size below them has
//! been searched. It fails only at the least size that does.

use std::sync::Arc;
use std::time::Duration;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};
use selfstab_lang::uniform::{Irregular, SUPPORTS};
use selfstab_report::json;
use selfstab_state::{Feature, Signs};
use selfstab_verify::every_n::{self, MAX_SHORTEST};

use super::inquiry::Inquiry;
use super::memory::Memory;
use crate::answer::{Check, Heading, Proof, Stages, Verdict};
use crate::question::{Algorithm, Model, Params, Question};

/// How far small sizes are searched, and for how long: before a proof is tried, and after none was found.
const BEFORE: (i64, Duration) = (16, Duration::from_millis(500));
const AFTER: (i64, Duration) = (64, Duration::from_secs(20));

/// The result for an algorithm that has no size to leave open. It is an error to give the size.
pub(super) fn refused(
    algorithm: &Algorithm,
    params: &Params,
    model: Model,
) -> Result<Option<Proof>, Error> {
    match algorithm.program.size() {
        Ok(size) if params.text(size).is_some() => Err(Error::input(format!(
            "a proof is about every {size}, so it takes none; `check` takes one"
        ))),
        Ok(_) => Ok(None),
        Err(reason) => Proof::undecided(
            Heading::new(algorithm, &Default::default(), None, model).quoting(algorithm),
            Vec::new(),
            None,
            &reason,
        )
        .map(Some),
    }
}

impl Inquiry<'_> {
    /// What [`prove`](crate::prove()) finds.
    pub(super) fn every_n(&self) -> Result<Proof, Error> {
        let (question, family, budget) = (self.question, &self.question.family, &self.budget);
        let mut sizes = Sizes { question, last: None, next: 2, signs: Vec::new() };
        let undecided = |checked_to, reason: &Irregular| {
            let tied =
                family.tied().into_iter().map(|(name, formula)| format!("{name} = {formula}"));
            Proof::undecided(
                Heading::of_family(question).quoting(&family.algorithm),
                tied.collect(),
                checked_to,
                reason,
            )
        };
        if let SizesFound::Fails(failing) = sizes.search(BEFORE.0, &budget.within(BEFORE.1))? {
            return Ok(Proof::fails(*failing));
        }
        let stages = match find_stages(question, budget)? {
            Ok(stages) => stages,
            Err(reason) => {
                return match sizes.search(AFTER.0, &budget.within(AFTER.1))? {
                    SizesFound::Fails(failing) => Ok(Proof::fails(*failing)),
                    _ => undecided(sizes.last, &reason),
                };
            }
        };
        let from = stages.shown.from as i64;
        match sizes.search(from - 1, budget)? {
            SizesFound::Fails(failing) => Ok(Proof::fails(*failing)),
            SizesFound::Stopped(limit) => undecided(sizes.last, &Irregular::Limit(limit)),
            SizesFound::Stabilize => {
                let no_size = || {
                    Error::new(
                        ErrorKind::Requirement,
                        format!("`require` allows no {}", family.open().unwrap_or_default()),
                    )
                };
                let first = (2..=MAX_FIRST)
                    .find(|&n| family.member(Some(n)).is_ok())
                    .ok_or_else(no_size)?;
                let small =
                    sizes.signs.into_iter().filter(|&(n, _)| n < from).map(|(_, signs)| signs);
                let signs = small.fold(stages.shown.signs.clone(), Signs::with);
                Ok(Proof::proved(question, first, stages, &signs))
            }
        }
    }
}

/// Past every threshold and period of the tables.
const MAX_FIRST: i64 = 256;

/// The stages, or why there are none.
pub(crate) fn find_stages(
    Question { family, model, .. }: &Question,
    budget: &Budget,
) -> Result<Result<Stages, Irregular>, Error> {
    let stopped =
        |reason: String| Ok(Err(Irregular::Limit(Limit::Unsupported(json::intern(reason)))));
    let (program, tied) = (&family.algorithm.program, family.tied());
    let uniform =
        match program.uniform(&family.fixed, &Vec::from_iter(tied.keys().copied()), budget) {
            Ok(uniform) => uniform,
            Err(irregular) => return Ok(Err(irregular)),
        };
    if let Err(what) = SUPPORTS.admit_all(Feature::of_notion(model.notion)) {
        return stopped(format!("the proofs do not cover {what}"));
    } else if let Some((name, formula)) = tied.first_key_value() {
        return stopped(format!("{name} = {formula} is not fixed"));
    }
    let mut stages = Vec::new();
    for line in &uniform.lines {
        // The tables also describe sizes below their threshold, which may fail though no instance does.
        let ([residue, period], least) = (line.class, 2 * line.ends + 1);
        let trusted = uniform.threshold.min(MAX_SHORTEST.into());
        let is_excluded =
            |&n: &usize| n % period == residue && family.member(Some(n as i64)).is_err();
        let mut shortest =
            (least..trusted).rfind(is_excluded).map_or(0, |excluded| excluded as u8 + 1);
        let is_violated = |shortest| {
            every_n::local_violation(line, shortest, model.demon, budget)
                .is_ok_and(|cycle| cycle.is_some())
        };
        if trusted > least.max(shortest.into()) && is_violated(shortest) {
            shortest = trusted as u8;
        }
        match selfstab_prove::prove(line, shortest, model.demon, budget) {
            Ok(proof) => stages.push(proof),
            Err(limit) => return Ok(Err(Irregular::Limit(limit))),
        }
    }
    match every_n::confirm(&uniform, &stages, model.demon, budget).map_err(Error::from) {
        Ok(shown) => Ok(Ok(Stages { descents: stages, shown })),
        Err(error) => Ok(Err(Irregular::Limit(error.into_limit()?))),
    }
}

/// The search of the sizes, from the least up.
struct Sizes<'a> {
    question: &'a Arc<Question>,
    /// The greatest that has been found to stabilize.
    last: Option<i64>,
    next: i64,
    /// The signs of each size that stabilizes.
    signs: Vec<(i64, Signs)>,
}

enum SizesFound {
    Stabilize,
    Fails(Box<Check>),
    Stopped(Limit),
}

impl Sizes<'_> {
    /// Goes on up to `last`.
    fn search(&mut self, last: i64, budget: &Budget) -> Result<SizesFound, Error> {
        for n in self.next..=last {
            let subject = format!("{} = {n}", self.question.family.open().unwrap_or_default());
            let mut inquiry = Inquiry::new(self.question, Memory::none(), budget.about(&subject));
            match self.question.family.member(Some(n)).and_then(|member| inquiry.check(&member)) {
                Err(error) if error.kind() == ErrorKind::Requirement => {}
                Err(error) => return Err(error.at(subject)),
                Ok(check) if check.verdict() == Verdict::Fails => {
                    return Ok(SizesFound::Fails(check.into()));
                }
                Ok(check) => match check.limit() {
                    Some(limit) => return Ok(SizesFound::Stopped(limit)),
                    None => {
                        self.last = Some(n);
                        self.signs.extend(inquiry.signs.map(|signs| (n, signs)));
                    }
                },
            }
            self.next = n + 1;
        }
        Ok(SizesFound::Stabilize)
    }
}
