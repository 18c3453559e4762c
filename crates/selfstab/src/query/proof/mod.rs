//! A verdict on every number of machines.
//!
//! Invariant: it stabilizes only where the checker has confirmed the stages, and every size below them has
//! been searched. It fails only at the least size that does.

mod result;

use std::time::Duration;

use selfstab_base::{Budget, Error, ErrorKind, Fail, Limit};

use selfstab_lang::uniform::Irregular;
use selfstab_report::json;
use selfstab_state::Signs;
use selfstab_verify::every_n::{self, MAX_SHORTEST, Shown};

pub use self::result::Proof;
use crate::query::{
    Algorithm, Check, Family, Inquiry, Options, Params, Question, Settings, Verdict, certificate,
};

/// How far small sizes are searched, and for how long: before a proof is tried, and after none was found.
const BEFORE: (i64, Duration) = (16, Duration::from_millis(500));
const AFTER: (i64, Duration) = (64, Duration::from_secs(20));

/// Decides whether a ring or a chain stabilizes for every number of machines that `require` allows.
///
/// `params` fix the other parameters. The question is undecidable in general, so the result may be
/// undecided, and then says why and up to which size no instance fails.
///
/// ```
/// use selfstab::{Algorithm, Options, Params, Verdict};
///
/// let proof = selfstab::prove(&Algorithm::builtin("colouring")?, &Params::new(), &Options::new())?;
/// assert_eq!((proof.verdict(), proof.from_n()), (Verdict::Stabilizes, Some(2)));
///
/// let refuted = selfstab::prove(&Algorithm::builtin("dijkstra-k")?, &Params::new().k(4), &Options::new())?;
/// assert_eq!((refuted.verdict(), refuted.param("n")), (Verdict::Fails, Some(6)));
/// # Ok::<(), selfstab::Error>(())
/// ```
pub fn prove(algorithm: &Algorithm, params: &Params, options: &Options) -> Result<Proof, Error> {
    let settings = Settings::of(options);
    let size = match algorithm.program.size() {
        Ok(size) if params.text(size).is_some() => {
            return Err(Error::input(format!(
                "a proof is about every {size}, so it takes none; `check` takes one"
            )));
        }
        Ok(size) => size,
        Err(irregular) => {
            let question =
                Question::new(algorithm, &Default::default(), settings, None).quoting(algorithm);
            return Proof::undecided(question, Vec::new(), None, &irregular);
        }
    };
    let (family, budget) = (&Family::new(algorithm, params, Some(size))?, &settings.budget());
    let (question, mut sizes) = (
        family.question(settings).quoting(algorithm),
        Sizes { family, settings, last: None, next: 2, signs: Vec::new() },
    );
    let tied = family.tied().iter().map(|(name, formula)| format!("{name} = {formula}")).collect();
    if let Some(failing) = sizes.search(BEFORE.0, &budget.within(BEFORE.1))?.failure() {
        return Ok(Proof::fails(failing));
    }
    let (reason, last, budget) = match find(family, settings, budget)? {
        Ok(found) => match sizes.search(found.shown.from as i64 - 1, budget)? {
            Searched::Fails(failing) => return Ok(Proof::fails(*failing)),
            Searched::Stopped(limit) => {
                return Proof::undecided(question, tied, sizes.last, &Irregular::Limit(limit));
            }
            Searched::Stabilize => {
                let first = (2..=MAX_FIRST).find(|&it| family.instance(Some(it)).is_ok());
                let first = first.ok_or_else(|| {
                    Error::new(ErrorKind::Requirement, format!("`require` allows no {size}"))
                })?;
                let small = sizes
                    .signs
                    .into_iter()
                    .filter(|&(n, _)| n < found.shown.from as i64)
                    .map(|(_, signs)| signs);
                let signs = small.fold(found.shown.signs.clone(), Signs::with);
                return Ok(Proof::stabilizes(question, first, found, &signs, algorithm));
            }
        },
        Err(reason) => (reason, AFTER.0, budget.within(AFTER.1)),
    };
    match sizes.search(last, &budget)?.failure() {
        Some(failing) => Ok(Proof::fails(failing)),
        None => Proof::undecided(question, tied, sizes.last, &reason),
    }
}

/// Past every threshold and period of the tables.
const MAX_FIRST: i64 = 256;

/// Stages that the checker has confirmed.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub stages: Vec<every_n::LineProof>,
    pub shown: Shown,
}

/// The stages, or why there are none.
pub(crate) fn find(
    family: &Family,
    settings: &Settings,
    budget: &Budget,
) -> Result<Result<Found, Irregular>, Error> {
    let stopped =
        |reason: String| Ok(Err(Irregular::Limit(Limit::Unsupported(json::intern(reason)))));
    let (program, tied) = (&family.algorithm.program, family.tied());
    let uniform =
        match program.uniform(&family.fixed, &Vec::from_iter(tied.keys().copied()), budget) {
            Ok(uniform) => uniform,
            Err(irregular) => return Ok(Err(irregular)),
        };
    if let Some(what) = settings.notion.refinement() {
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
            |&n: &usize| n % period == residue && family.instance(Some(n as i64)).is_err();
        let mut shortest = (least..trusted).rfind(is_excluded).map_or(0, |it| it as u8 + 1);
        let is_violated = |shortest| {
            every_n::local_violation(line, shortest, settings.demon, budget)
                .is_ok_and(|it| it.is_some())
        };
        if trusted > least.max(shortest.into()) && is_violated(shortest) {
            shortest = trusted as u8;
        }
        match selfstab_prove::prove(line, shortest, settings.demon, budget) {
            Ok(proof) => stages.push(proof),
            Err(limit) => return Ok(Err(Irregular::Limit(limit))),
        }
    }
    match every_n::confirm(&uniform, &stages, settings.demon, budget).map_err(certificate::failure)
    {
        Ok(shown) => Ok(Ok(Found { stages, shown })),
        Err(error) => Ok(Err(Irregular::Limit(error.into_limit()?))),
    }
}

/// The search of the sizes, from the least up.
struct Sizes<'a> {
    family: &'a Family,
    settings: &'a Settings,
    /// The greatest that has been found to stabilize.
    last: Option<i64>,
    next: i64,
    /// The signs of each size that stabilizes.
    signs: Vec<(i64, Signs)>,
}

enum Searched {
    Stabilize,
    Fails(Box<Check>),
    Stopped(Limit),
}

impl Searched {
    fn failure(self) -> Option<Check> {
        if let Self::Fails(check) = self { Some(*check) } else { None }
    }
}

impl Sizes<'_> {
    /// Goes on up to `last`.
    fn search(&mut self, last: i64, budget: &Budget) -> Result<Searched, Error> {
        for n in self.next..=last {
            let subject = format!("{} = {n}", self.family.open().unwrap_or_default());
            let inquire =
                |it| Inquiry::new(self.family, self.settings, budget.about(&subject)).check(&it);
            match self.family.instance(Some(n)).and_then(inquire) {
                Err(error) if error.kind() == ErrorKind::Requirement => {}
                Err(error) => return Err(error.at(subject)),
                Ok(check) if check.verdict() == Verdict::Fails => {
                    return Ok(Searched::Fails(check.into()));
                }
                Ok(check) => match check.limit() {
                    Some(limit) => return Ok(Searched::Stopped(limit)),
                    None => {
                        self.last = Some(n);
                        self.signs.extend(check.evidence.signs.map(|signs| (n, signs)));
                    }
                },
            }
            self.next = n + 1;
        }
        Ok(Searched::Stabilize)
    }
}
