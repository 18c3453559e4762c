//! Checks that a ring or a chain stabilizes for every n. docs/methods/every-n.md proves that this is enough.
//!
//! The tables come from the text, by `selfstab_lang::uniform`. Each violation that one state or step shows
//! is the path of a `graph`, which has to be empty. Each kind of endless run is ruled out by `stage`s that
//! leave no path. The sizes below the tables' threshold are ordinary cases.

mod graph;
mod stage;

use selfstab_budget::Budget;
use selfstab_lang::uniform::{Irregular, Line, Uniform};
use selfstab_lang::{Error, Params};
use selfstab_state::{Demon, Liveness, Notion};
use serde::{Deserialize, Serialize};

pub use self::graph::{Aside, END, Edge, Graph, Label, START, Words};
pub use self::stage::Stage;
use crate::document::EveryN;
use crate::error::ensure;
use crate::{Rules, VerifyError, case};

/// The greatest [`Proof::shortest`].
pub const MAX_SHORTEST: u8 = 16;

/// The evidence for one [`Line`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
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
    pub fn endless(line: &'a Line, shortest: u8, demon: Demon, are_legal: bool) -> Self {
        let freezes = are_legal && line.liveness == Liveness::EveryMachine;
        Self {
            line,
            shortest,
            demon: Some(demon),
            is_open: false,
            freezes,
            legal: [are_legal; 2],
            aside: Aside::Among(&[]),
            wanted: &|_| true,
        }
    }

    /// These words or more, with the labels that `descent` ranks.
    #[must_use]
    pub fn for_descent(self, descent: &'a Descent) -> Self {
        let narrow = self.line.narrow.as_deref().filter(|_| descent.is_narrow);
        Self {
            aside: Aside::Among(&descent.among),
            ..narrow.map_or(self, |line| Self { line, legal: [true; 2], ..self })
        }
    }
}

/// A violation that one state or step of some size shows, in words, if there is one.
pub fn local_violation(
    line: &Line,
    shortest: u8,
    demon: Demon,
    budget: &Budget,
) -> Result<Option<&'static str>, selfstab_budget::Limit> {
    let steps = Words::endless(line, shortest, demon, false);
    let stuck = Words { demon: None, aside: Aside::Privileges, wanted: &|it| it == 0, ..steps };
    let is_unsafe = |sum: u16| !line.safe.holds[usize::from(sum)];
    let violations = [
        (stuck, "the tables do not rule out an illegal state without a move"),
        (
            Words { legal: [true, false], ..steps },
            "the tables do not rule out a step out of the legal states",
        ),
        (
            Words {
                legal: [true; 2],
                aside: Aside::Condition(&line.safe),
                wanted: &is_unsafe,
                ..stuck
            },
            "the tables do not rule out a legal state that is not safe",
        ),
        (Words { legal: [true; 2], ..stuck }, "the tables do not rule out a legal run that ends"),
    ];
    for (words, violation) in
        &violations[..3 + usize::from(line.liveness == Liveness::EveryMachine)]
    {
        let exists =
            |is_open| Words { is_open, ..*words }.graph(budget).map(|it| !it.edges.is_empty());
        if exists(true)? && exists(false)? {
            return Ok(Some(violation));
        }
    }
    Ok(None)
}

/// Confirms `proofs`. Gives the size from which they hold, and a d such that O(n^d) moves get legal.
pub fn confirm(
    uniform: &Uniform,
    proofs: &[Proof],
    demon: Demon,
    budget: &Budget,
) -> Result<(usize, usize), VerifyError> {
    ensure(proofs.len() == uniform.lines.len(), || {
        format!("there must be {} proofs, one for each residue of n", uniform.lines.len())
    })?;
    let (mut from, mut degree) = (uniform.threshold, 0);
    for (line, proof) in uniform.lines.iter().zip(proofs) {
        ensure(proof.shortest <= MAX_SHORTEST, || format!("`shortest` is at most {MAX_SHORTEST}"))?;
        if let Some(violation) = local_violation(line, proof.shortest, demon, budget)? {
            return Err(VerifyError::refused(violation));
        }
        let none = Descent::default();
        let liveness = (line.liveness != Liveness::Unspecified)
            .then(|| ("liveness", proof.liveness.as_ref().unwrap_or(&none)));
        for (part, descent) in [("convergence", &proof.convergence)].into_iter().chain(liveness) {
            let graph = Words::endless(line, proof.shortest, demon, part == "liveness")
                .for_descent(descent)
                .graph(budget)?;
            let apply = |edges: Vec<Edge>, (number, stage): (usize, &Stage)| {
                stage
                    .apply(&graph, &edges, budget)
                    .map_err(|it| it.within(&format!("{part}, stage {}", number + 1)))
            };
            let left = descent.stages.iter().enumerate().try_fold(graph.edges.clone(), apply)?;
            ensure(left.is_empty(), || format!("{part}: some steps lower no stage"))?;
        }
        let movers = usize::from(demon != Demon::Central);
        (from, degree) = (
            from.max(proof.shortest.into()),
            degree.max(proof.convergence.stages.iter().map(Stage::degree).sum::<usize>() + movers),
        );
    }
    Ok((from, degree))
}

/// Confirms `claim`. Gives its fixed parameters, and what it shows.
pub(crate) fn check(
    claim: &EveryN,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<(Params, Vec<String>), VerifyError> {
    case::ensure_rankable(notion.refinement())?;
    ensure(rules.graph.is_none() && rules.over.is_none(), || {
        "a claim about every size takes no graph".to_owned()
    })?;
    rules.ensure_verbatim()?;
    let irregular = |error| match error {
        Irregular::Limit(limit) => VerifyError::Limit(limit),
        outside => VerifyError::refused(format!("the rules have no tables for every n: {outside}")),
    };
    let (program, size) = (&rules.program, rules.program.size().map_err(irregular)?);
    ensure(!claim.params.contains_key(size), || format!("{size} must be open"))?;
    let uniform = program.uniform(&claim.params, &[], budget).map_err(irregular)?;
    let (from, degree) = confirm(&uniform, &claim.every_n, rules.demon, budget)?;

    // From there on, `require` repeats with the period.
    let (period, mut allowed) = (uniform.lines.first().map_or(1, |it| it.class[1]), Vec::new());
    for n in 2..from + period {
        let params =
            claim.params.clone().into_iter().chain([(size.to_owned(), n as i64)]).collect();
        let params = match program.resolve(&params, None) {
            Err(Error::Requirement { .. }) => continue,
            other => other.map_err(|it| VerifyError::unreadable(it.to_string()))?,
        };
        if n < from {
            let case = claim.small.iter().find(|it| it.params == params);
            let case =
                case.ok_or_else(|| VerifyError::refused(format!("{size} = {n} has no case")))?;
            let confirmed = case::check_one(case, rules, notion, budget)
                .map_err(|it| it.within(&format!("{size} = {n}")))?;
            ensure(confirmed.stabilizes, || format!("{size} = {n} fails"))?;
        }
        allowed.push(n);
    }
    let first = *allowed
        .first()
        .ok_or_else(|| VerifyError::refused(format!("`require` allows no {size}")))?;
    ensure(claim.verdict == "stabilizes" && claim.from_n == first as i64, || {
        format!("the evidence is that it stabilizes from {size} = {first}")
    })?;
    let some = if allowed.len() == from + period - first { "" } else { " that `require` allows" };
    let findings = vec![
        format!("stabilizes for every {size} >= {first}{some}"),
        format!("O({size}^{degree}) moves are an upper bound on the time to a legal state"),
    ];
    Ok((claim.params.clone(), findings))
}
