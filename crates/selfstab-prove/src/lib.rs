//! Searches for the stages of a proof for every n. Nothing here is trusted: each stage passes the checker.
//!
//! A stage is a point of a `cone`, which a linear `program` on a `quotient` of the graph of steps describes, and
//! which `rounding` makes whole. The cheapest kind of stage that helps is taken, until no edge is left.
//! docs/methods/every-n.md has the method.

mod cone;
mod program;
mod quotient;
mod rounding;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use selfstab_base::{Budget, Limit};
use selfstab_lang::uniform::Line;
use selfstab_state::{Demon, Liveness};
use selfstab_verify::VerifyError;
use selfstab_verify::every_n::{Descent, LineProof, Pace, Stage, Words, local_violation};

/// With more states a machine, no set of them is tried as further context.
const MAX_STATES_FOR_SETS: usize = 8;

/// A proof for the sizes of `line` from `shortest` on. Where none is found, a [`Limit::Size`] says why.
pub fn prove(line: &Line, shortest: u8, demon: Demon, budget: &Budget) -> Result<LineProof, Limit> {
    if let Some(violation) = local_violation(line, shortest, demon, budget)? {
        return Err(Limit::Size(violation));
    }
    let rank = |words, stuck| descent(words, budget)?.ok_or(Limit::Size(stuck));
    let legal = Words::endless(line, shortest, Pace::of(demon)?, true);
    let liveness = (line.liveness != Liveness::Unspecified)
        .then(|| rank(legal, "no ranking was found for the legal runs"));
    let converging = Words::converging(line, shortest, demon, budget)?;
    Ok(LineProof {
        shortest,
        liveness: liveness.transpose()?,
        convergence: rank(converging, "no ranking was found for the illegal runs")?,
    })
}

/// First on narrow views, then with what `legal` sums as context, and where that is stuck with each set of states in turn.
fn descent(words: Words<'_>, budget: &Budget) -> Result<Option<Descent>, Limit> {
    let (line, mut plain) = (words.line, Descent::default());
    for is_narrow in [true, false].into_iter().filter(|&it| !it || line.narrow.is_some()) {
        plain = Descent { is_narrow, ..Descent::default() };
        if descend(words, &mut plain, budget)? {
            return Ok(Some(plain));
        }
    }
    let states = line.states(line.ends);
    let sizes = (1..states)
        .filter(|_| states <= MAX_STATES_FOR_SETS)
        .sorted_by_key(|it| (4 * it).abs_diff(2 * states + 1));
    let sets = sizes
        .flat_map(|it| (0..states as u8).combinations(it))
        .sorted_by_key(|it| !line.is_told_by_one_variable(it))
        .collect_vec();
    let attempt = |among: &Vec<u8>| {
        let mut refined = Descent { among: among.clone(), ..plain.clone() };
        descend(words, &mut refined, budget).map(|it| it.then_some(refined)).transpose()
    };
    // Where work is counted, it must not depend on the threads.
    let together = if budget.allowance() == u64::MAX { budget.threads() } else { 1 };
    for some in sets.chunks(together) {
        if let Some(found) = budget.install(|| Ok(some.par_iter().find_map_first(attempt)))? {
            return found.map(Some);
        }
    }
    Ok(None)
}

/// Adds stages until `descent` ranks all of `words` or is stuck, and tells which.
fn descend(words: Words<'_>, descent: &mut Descent, budget: &Budget) -> Result<bool, Limit> {
    let words = words.for_descent(descent);
    let (graph, [plain @ .., whole]) = (words.graph(budget)?, words.prefixes());
    let prefixes =
        if descent.among.is_empty() { plain.into_iter().dedup().collect() } else { vec![whole] };
    let stages = &mut descent.stages;
    // A stage that rounding has spoilt lowers nothing.
    let apply = |edges: &[_], stage: &Stage| match stage.apply(&graph, edges, budget) {
        Err(VerifyError::Limit(limit)) => Err(limit),
        left => Ok(left.unwrap_or_else(|_| edges.to_vec())),
    };
    let mut edges = stages.iter().try_fold(graph.edges.clone(), |edges, it| apply(&edges, it))?;
    'stages: while !edges.is_empty() {
        // A higher degree costs more than one longer prefix, and less than two.
        let kinds = iproduct!(prefixes.iter().enumerate(), [1, 2])
            .sorted_by_key(|((nth, _), degree)| 2 * nth + 3 * degree);
        for ((_, &prefix), degree) in kinds {
            budget.progress("ranking the steps of every n", stages.len() as u64, None)?;
            let Some(stage) = program::solve(&graph, &edges, prefix, degree, budget)? else {
                continue;
            };
            let left = apply(&edges, &stage)?;
            if left.len() < edges.len() {
                edges = left;
                stages.push(stage);
                continue 'stages;
            }
        }
        return Ok(false);
    }
    Ok(true)
}
