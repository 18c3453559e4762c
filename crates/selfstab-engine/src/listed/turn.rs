//! Where `auto` lists orbits. It goes by counts and a fixed sample of states, and never by a clock.

use itertools::Itertools;
use selfstab_base::{Error, Work};
use selfstab_state::{Machine, Protocol, TimeUnit};

use crate::bfs::{Look, MANY_ORBITS};
use crate::general::BitSets;
use crate::small::WordSets;
use crate::words::is_by_shifts;
use crate::{Cost, Problem, Query, Solver, Task};

/// With fewer tuples every engine is quick.
const FEW_TUPLES: f64 = (1 << 17) as f64;

/// From this many values of a variable on, a few faults are first tried by listing.
const MANY_VALUES: u64 = 1 << 8;

/// The work of bit sets, for each term of the rules, of which a look at the symmetries takes a few percent.
const WORTH_A_LOOK: f64 = 10_000.0;

/// However many automorphisms there are, regular sets can still make diagrams the cheaper.
const MOST_DISCOUNT: f64 = 4.0;

/// The work of making a node of a diagram with its edges.
const NODE: f64 = 400.0;

/// The turn that a listing gets before the other general solvers.
pub(crate) struct Turn {
    /// The [work](Task::max_work) for which diagrams are tried first.
    pub after: u64,
    /// The counted work after which it gives way.
    pub until: u64,
}

/// Its turn at `query`, if it is likely to cost less than bit sets.
pub(crate) fn turn(task: &mut Task<'_>, query: Query) -> Result<Option<Turn>, Error> {
    let problem @ Problem { protocol, notion, budget, .. } = task.problem;
    let sizes = || protocol.domains().map(|domain| domain.size());
    let (tuples, values) =
        (sizes().map(|size| size as f64).product::<f64>(), sizes().fold(1, u64::max));
    if task.listed.is_some() {
        return Ok(Some(Turn { after: 0, until: u64::MAX }));
    } else if tuples < FEW_TUPLES {
        return Ok(None);
    } else if notion.faults.is_some() && values >= MANY_VALUES {
        // Diagrams need a few edges for each pair of values of two neighbours.
        let until = (8 * values * values)
            .saturating_mul(sizes().count() as u64 * Work::EDGE)
            .min(16 * Work::SECOND);
        return Ok((query == Query::Verdict).then_some(Turn { after: 0, until }));
    }
    // Bit sets take a state for far less than a listing does, unless they need a bit more for each machine.
    let needs_marks = matches!(query, Query::Worst(TimeUnit::Rounds | TimeUnit::Movers));
    let most = if problem.symmetry { most_automorphisms(protocol) } else { 1.0 };
    if tuples / most / values as f64 > MANY_ORBITS
        || !needs_marks && (most < 4.0 || protocol.is_line() && is_by_shifts(problem.demon, query))
    {
        return Ok(None);
    }
    let sweep = match BitSets.cost(task, query) {
        Cost::Sweep { bytes, work } if bytes <= budget.free_memory() => NODE * work as f64,
        _ => f64::INFINITY,
    };
    // The work of bit sets, if a state has so many steps.
    let rival = |steps: f64| match WordSets.serves(&problem, query) {
        Ok(()) if is_by_shifts(problem.demon, query) => 8.0 * tuples,
        Ok(()) => tuples * steps * if needs_marks { 40.0 } else { 10.0 },
        Err(_) => sweep,
    };
    let (terms, machines) = (protocol.count_terms() as f64, protocol.machines());
    if rival(machines.len() as f64) < WORTH_A_LOOK * terms {
        return Ok(None);
    }
    let look = task.look.take().map_or_else(|| Look::new(problem, tuples), Ok)?;
    let (orbits, steps) = (look.orbits, look.steps);
    let permutations = look.permutations();
    let each = 100.0 + terms / 8.0 + steps * (2 * Work::EDGE + look.work()) as f64;
    let work = orbits * each * if needs_marks { 1.5 } else { 1.0 };
    task.look = Some(look);
    let fits =
        orbits <= MANY_ORBITS && orbits * (80.0 + 6.0 * steps) <= budget.free_memory() as f64;
    // Diagrams are at their best on long, thin graphs. Elsewhere they gain nothing from what automorphisms save.
    let degrees = || machines.iter().map(|machine| machine.neighbours.len());
    let is_thin = degrees().sum::<usize>() <= 2 * machines.len()
        && degrees().all(|degree| 2 * (degree + 1) <= machines.len());
    let discount = if is_thin || permutations < 4.0 {
        1.0
    } else {
        permutations.sqrt().min(MOST_DISCOUNT) * if needs_marks { 6.0 } else { 2.0 }
    };
    let (after, pays) = (
        (work / NODE / discount) as u64,
        work < rival(steps) && (needs_marks || permutations >= 4.0),
    );
    Ok((fits && pays)
        .then_some(Turn { after: if after < 1 << 10 { 0 } else { after }, until: u64::MAX }))
}

/// A bound on the number of automorphisms of the graph, from its degrees.
fn most_automorphisms(protocol: &Protocol) -> f64 {
    let degrees = protocol.machines().iter().map(|Machine { neighbours, .. }| neighbours.len());
    let classes = degrees.clone().sorted().dedup_with_count();
    let by_degrees =
        classes.flat_map(|(count, _)| 1..=count).map(|factor| factor as f64).product::<f64>();
    match degrees.clone().minmax().into_option() {
        Some((1, 2)) => 2.0,
        Some((2, 2)) => 2.0 * degrees.len() as f64,
        _ => by_degrees,
    }
}
