//! Checks that no rules in the place of a file's unknowns serve some sizes together.
//!
//! The checker makes the tables from the text. Each clause of the proof is then one of the premises, or is shown by
//! replaying its runs on what its denial tells, or follows from earlier ones by unit propagation. No solver is used.

use itertools::Itertools;
use selfstab_base::{Budget, Fail, FastSet};
use selfstab_lang::{Params, Program};
use selfstab_sketch::{Clause, Knowledge, Refutation, Sketch, ruled_out};
use selfstab_state::Notion;
use serde::{Deserialize, Serialize};

use crate::claim::{Findings, assignments, in_order};
use crate::error::ensure;
use crate::{Rules, VerifyError, ranges};

/// That the unknowns have no rules, for each of some values of the parameters.
#[derive(Deserialize)]
pub(crate) struct Impossible {
    /// The parameters that all refutations have in common.
    pub params: Params,
    verdict: String,
    refutations: Vec<Refuted>,
}

/// Some sizes that one table for each unknown is to serve together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// The other parameters.
    pub params: Params,
    /// The numbers of machines, rising.
    pub sizes: Vec<i64>,
}

/// Sizes, with the proof that no tables serve them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refuted {
    /// What is impossible.
    #[serde(flatten)]
    pub asked: Sizes,
    /// Why.
    pub proof: Refutation,
}

impl Sizes {
    /// The parameters of each instance. A file whose size is no parameter has just one.
    pub fn instances(&self, program: &Program) -> Vec<Params> {
        let size = |&n: &i64| program.size().ok().map(|name| (name.to_owned(), n));
        self.sizes
            .iter()
            .map(|n| self.params.clone().into_iter().chain(size(n)).collect())
            .collect()
    }
}

/// Confirms `claim`, and gives what it shows.
pub(crate) fn check(
    claim: &Impossible,
    rules: &Rules,
    notion: Notion,
    budget: &Budget,
) -> Result<Findings, VerifyError> {
    let program = &rules.program;
    rules.ensure_verbatim()?;
    ensure(claim.verdict == "impossible" && !claim.refutations.is_empty(), || {
        "the evidence is for the verdict \"impossible\", and needs a refutation".to_owned()
    })?;
    ensure(
        rules.graph.is_none() && rules.over.is_none() && !program.unknowns().is_empty(),
        || "a refutation is about a ring or a chain with an `unknown`".to_owned(),
    )?;
    let mut clauses = Vec::new();
    for Refuted { asked, proof } in &claim.refutations {
        let mut own = asked.params.clone();
        let has_common = claim.params.iter().all(|(name, value)| own.remove(name) == Some(*value));
        let has_size = program.size().is_ok_and(|size| asked.params.contains_key(size));
        ensure(has_common && !has_size, || "the parameters of a refutation do not fit".to_owned())?;
        let sketch = Sketch::new(program, &asked.instances(program), rules.demon, notion, budget);
        let sketch = sketch.map_err(|error| {
            error
                .into_limit()
                .map_or_else(|error| VerifyError::refused(error.to_string()), VerifyError::Limit)
        })?;
        let sizes = sketch.instances.iter().map(|instance| instance.size() as i64);
        ensure(sizes.sorted().dedup().eq(asked.sizes.iter().copied()), || {
            "the sizes of a refutation are not those of its instances, rising".to_owned()
        })?;
        let own = Some(assignments(&in_order(program, &own))).filter(|own| !own.is_empty());
        follow(&sketch, proof, budget)
            .map_err(|error| own.iter().fold(error, |error, own| error.within(own)))?;
        let (own, sizes) = (own.map(|own| format!("with {own}, ")), ranges(&asked.sizes));
        let together = if asked.sizes.len() > 1 { " together" } else { "" };
        clauses.push(format!("{}impossible for n = {sizes}{together}", own.unwrap_or_default()));
    }
    clauses.push(format!("that rules out {}", ruled_out(program)));
    Ok(Findings { clauses, stabilizes: false, signs: None })
}

/// Confirms each clause of `proof`, and that the last is empty.
fn follow(sketch: &Sketch, proof: &Refutation, budget: &Budget) -> Result<(), VerifyError> {
    let Refutation { premises, breaches, derived } = proof;
    let (known, mut clauses) = (FastSet::from_iter(sketch.premises(budget)?), Vec::new());
    let total = Some((premises.len() + breaches.len() + derived.len()) as u64);
    for premise in premises {
        ensure(known.contains(premise), || {
            format!("clause {} is no premise of this question", clauses.len())
        })?;
        clauses.push(premise);
    }
    for breach in breaches {
        budget.progress("replaying the runs", clauses.len() as u64, total)?;
        ensure(sketch.confirms(breach, budget)?, || {
            format!("the runs of clause {} show no violation", clauses.len())
        })?;
        clauses.push(&breach.clause);
    }
    for (clause, reasons) in derived {
        budget.progress("following the proof", clauses.len() as u64, total)?;
        ensure(
            sketch.has_variables(clause) && propagates(sketch, clause, reasons, &clauses),
            || format!("clause {} does not follow from those that it names", clauses.len()),
        )?;
        clauses.push(clause);
    }
    ensure(clauses.last().is_some_and(|last| last.is_empty()), || {
        "the proof does not end in a contradiction".to_owned()
    })
}

/// Whether, once `clause` is denied, each of its `reasons` among the `earlier` clauses leaves one literal, until
/// one leaves none.
fn propagates(sketch: &Sketch, clause: &Clause, reasons: &[usize], earlier: &[&Clause]) -> bool {
    let mut known = Knowledge(vec![None; sketch.rows.len()]);
    clause.iter().for_each(|literal| known.set(-literal));
    for &reason in reasons {
        let Some(reason) = earlier.get(reason) else { return false };
        let left = reason.iter().filter(|&&literal| known.of(literal) != Some(false));
        match left.at_most_one().ok() {
            Some(None) => return true,
            Some(Some(&only)) => known.set(only),
            None => return false,
        }
    }
    false
}
