//! Checks that a ring or a chain stabilizes for every n. docs/methods/every-n.md proves that this is enough.
//!
//! The tables come from the text, by `selfstab_lang::uniform`. Each violation that one state or step shows
//! is the path of a `graph`, which has to be empty. Each kind of endless run is ruled out by `stage`s that
//! leave no path. The sizes below the tables' threshold are ordinary cases.

mod graph;
mod stage;

use selfstab_base::{Budget, Limit};
use selfstab_lang::Program;
use selfstab_lang::uniform::{Line, Uniform};
use selfstab_state::{ClaimKind, Demon, Fairness, Liveness, Scheduler, Signs};
use serde::{Deserialize, Serialize};

pub use self::graph::{Aside, END, Edge, Label, Pace, START, StepGraph, Words};
pub use self::stage::Stage;
use crate::VerifyError;
use crate::error::ensure;

/// The greatest [`LineProof::shortest`].
pub const MAX_SHORTEST: u8 = 16;

/// The evidence for one [`Line`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineProof {
    /// It says nothing of fewer machines than this.
    pub shortest: u8,
    /// For the illegal steps.
    pub convergence: Descent,
    /// For the legal steps under `silent`; under `live every machine`, for those without a frozen machine.
    pub liveness: Option<Descent>,
}

/// A lexicographic ranking.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descent {
    /// Whether it ranks the steps of [`Line::narrow`], legal or not.
    pub is_narrow: bool,
    /// For [`Aside::Among`].
    pub among: Vec<u8>,
    /// The most significant first.
    pub stages: Vec<Stage>,
}

impl<'a> Words<'a> {
    /// The steps among the illegal states, or else those among the legal ones that may not go on for ever.
    pub fn endless(line: &'a Line, shortest: u8, pace: Pace, are_legal: bool) -> Self {
        let freezes = are_legal && line.liveness == Liveness::EveryMachine;
        Self {
            line,
            shortest,
            pace: Some(pace),
            is_open: false,
            freezes,
            legal: [Some(are_legal); 2],
            aside: Aside::Among(&[]),
            wanted: &|_| true,
        }
    }

    /// The steps that have to end for runs to get legal: those among the illegal states. Under `legal always`
    /// the condition need not be closed, and then they are all steps. A state without one keeps it for ever.
    pub fn converging(
        line: &'a Line,
        shortest: u8,
        demon: Demon,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let steps = Self::endless(line, shortest, Pace::of(demon)?, false);
        let ranks_all = line.always && steps.leaving().exist(budget)?;
        Ok(if ranks_all { Self { legal: [None; 2], ..steps } } else { steps })
    }

    /// Those of these steps that lead from a legal state to an illegal one.
    fn leaving(self) -> Self {
        Self { legal: [Some(true), Some(false)], ..self }
    }

    /// The legal states, or else the illegal ones. Their sum aside tells whether some machine can move.
    fn states(line: &'a Line, shortest: u8, are_legal: bool) -> Self {
        let steps = Self::endless(line, shortest, Pace::Single, are_legal);
        Self { pace: None, freezes: false, aside: Aside::Privileges, ..steps }
    }

    /// Whether there is such a word. Leaving the seam open is far cheaper, and often shows that there is none.
    fn exist(self, budget: &Budget) -> Result<bool, Limit> {
        let exist =
            |is_open| Self { is_open, ..self }.graph(budget).map(|graph| !graph.edges.is_empty());
        Ok(exist(true)? && exist(false)?)
    }

    /// These words or more, with the labels that `descent` ranks.
    #[must_use]
    pub fn for_descent(self, descent: &'a Descent) -> Self {
        let narrow = self.line.narrow.as_deref().filter(|_| descent.is_narrow);
        Self {
            aside: Aside::Among(&descent.among),
            ..narrow.map_or(self, |line| Self { line, legal: [Some(true); 2], ..self })
        }
    }
}

/// A violation that one state or step of some size shows, in words, if there is one.
pub fn local_violation(
    line: &Line,
    shortest: u8,
    demon: Demon,
    budget: &Budget,
) -> Result<Option<&'static str>, Limit> {
    let steps = Words::endless(line, shortest, Pace::of(demon)?, false);
    let stuck =
        Words { wanted: &|privileges| privileges == 0, ..Words::states(line, shortest, false) };
    if stuck.exist(budget)? {
        return Ok(Some("the tables do not rule out an illegal state without a move"));
    } else if !line.always && steps.leaving().exist(budget)? {
        return Ok(Some("the tables do not rule out a step out of the legal states"));
    }
    for (kind, condition) in &line.claims {
        let (pace, aside) = match kind.is_of_steps() {
            true => (Some(Pace::exactly(demon)?), Aside::Step(condition)),
            false => (None, Aside::Condition(condition)),
        };
        let (legal, wanted) = ([kind.is_of_legal().then_some(true), None], &|sum: u16| {
            !condition.holds[usize::from(sum)]
        });
        if (Words { pace, aside, legal, wanted, ..stuck }).exist(budget)? {
            return Ok(Some(match kind {
                ClaimKind::Safe => "the tables do not rule out a legal state that is not safe",
                ClaimKind::SafeStep => "the tables do not rule out a step that breaks `safe step`",
                ClaimKind::Invariant => {
                    "the tables do not rule out a state that breaks `invariant`"
                }
                ClaimKind::InvariantStep => {
                    "the tables do not rule out a step that breaks `invariant step`"
                }
            }));
        }
    }
    let ends = line.liveness == Liveness::EveryMachine
        && Words { legal: [Some(true); 2], ..stuck }.exist(budget)?;
    Ok(ends.then_some("the tables do not rule out a legal run that ends"))
}

/// What confirmed stages show.
#[derive(Clone, Debug)]
pub struct Shown {
    /// They hold for the sizes from this one on.
    pub from: usize,
    /// A d such that those sizes get legal within O(n^d) moves. There is none if `require` allows none of them.
    pub degree: Option<usize>,
    /// The signs of those sizes together.
    pub signs: Signs,
}

impl Shown {
    /// The least size that the bound on the moves covers, where `first` is the least that is allowed.
    /// Without fairness a size that stabilizes has a worst time, so a few small ones change only the
    /// constant of the bound. With fairness they may have none.
    pub fn bounded_from(&self, first: usize, program: &Program, fairness: Fairness) -> usize {
        if fairness == Fairness::None && !program.has_fair_rules() {
            first
        } else {
            first.max(self.from)
        }
    }
}

/// Confirms `proofs`, one for each residue of n.
pub fn confirm(
    uniform: &Uniform,
    proofs: &[LineProof],
    demon: Demon,
    budget: &Budget,
) -> Result<Shown, VerifyError> {
    ensure(proofs.len() == uniform.lines.len(), || {
        format!("there must be {} proofs, one for each residue of n", uniform.lines.len())
    })?;
    let signs = Signs { legal_runs_can_end: Some(false), ..Signs::default() };
    let mut shown = Shown { from: uniform.threshold, degree: None, signs };
    for (line, proof) in uniform.lines.iter().zip(proofs) {
        ensure(proof.shortest <= MAX_SHORTEST, || format!("`shortest` is at most {MAX_SHORTEST}"))?;
        if let Some(violation) = local_violation(line, proof.shortest, demon, budget)? {
            return Err(VerifyError::refused(violation));
        }
        let none = Descent::default();
        let liveness = (line.liveness != Liveness::Unspecified)
            .then(|| ("liveness", proof.liveness.as_ref().unwrap_or(&none)));
        for (part, descent) in [("convergence", &proof.convergence)].into_iter().chain(liveness) {
            let words = match part {
                "liveness" => Words::endless(line, proof.shortest, Pace::of(demon)?, true),
                _ => Words::converging(line, proof.shortest, demon, budget)?,
            };
            let graph = words.for_descent(descent).graph(budget)?;
            let apply = |edges: Vec<Edge>, (number, stage): (usize, &Stage)| {
                stage
                    .apply(&graph, &edges, budget)
                    .map_err(|it| it.within(&format!("{part}, stage {}", number + 1)))
            };
            let left = descent.stages.iter().enumerate().try_fold(graph.edges.clone(), apply)?;
            ensure(left.is_empty(), || format!("{part}: some steps lower no stage"))?;
        }
        let movers = usize::from(!Scheduler::of(demon).is_single());
        let degree = proof.convergence.stages.iter().map(Stage::degree).sum::<usize>() + movers;
        shown.from = shown.from.max(proof.shortest.into());
        shown.degree = shown.degree.max(Some(degree));
        let shortest = proof.shortest.max(uniform.threshold.min(MAX_SHORTEST.into()) as u8);
        let illegal = Words::states(line, shortest, false);
        let ends =
            Words { wanted: &|privileges| privileges == 0, ..Words::states(line, shortest, true) };
        shown.signs = shown.signs.with(Signs {
            has_illegal_state: illegal.exist(budget)?,
            usable_lines: line.usable_lines.clone(),
            legal_runs_can_end: Some(ends.exist(budget)?),
            untriggered_lines: Default::default(),
        });
    }
    Ok(shown)
}
