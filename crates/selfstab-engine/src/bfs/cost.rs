//! Where `auto` lists orbits. It goes by counts and a fixed sample of states, and never by a clock.

use itertools::Itertools;
use num_traits::ToPrimitive;
use selfstab_base::{Error, Work, mix};
use selfstab_state::{Machine, Protocol, State, TimeUnit};

use super::symmetry::Symmetry;
use crate::general::BitSets;
use crate::small::WordSets;
use crate::words::is_by_shifts;
use crate::{Cost, Problem, Query, Solver, Task};

/// With fewer tuples every engine is quick, and with more orbits a listing is out of reach.
const FEW_TUPLES: f64 = (1 << 17) as f64;
const MANY_ORBITS: f64 = (1 << 28) as f64;

/// From this many values of a variable on, a few faults are first tried by listing.
const MANY_VALUES: u64 = 1 << 8;

/// The work of bit sets, for each term of the rules, of which a look at the symmetries takes a few percent.
const WORTH_A_LOOK: f64 = 10_000.0;

/// However many automorphisms there are, regular sets can still make diagrams the cheaper.
const MOST_DISCOUNT: f64 = 4.0;

const SAMPLES: u64 = 16;

/// The work of making a node of a diagram with its edges.
const NODE: f64 = 400.0;

/// What a look at a problem has shown.
pub(crate) struct Look<'a> {
    pub(super) symmetry: Symmetry<'a>,
    orbits: f64,
    /// How many steps a state has, on average.
    steps: f64,
}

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
    let permutations = look.symmetry.permutations().to_f64().unwrap_or(f64::INFINITY);
    let each = 100.0 + terms / 8.0 + steps * (2 * Work::EDGE + look.symmetry.work()) as f64;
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

/// The mean of `figure` in a fixed sample of tuples.
pub(crate) fn mean_of_samples(protocol: &Protocol, figure: impl Fn(State) -> f64) -> f64 {
    let sample = |sample: u64| {
        protocol
            .domains()
            .zip(1..)
            .map(|(domain, at)| domain.value(mix(mix(sample << 32 | at)) % domain.size()))
            .collect()
    };
    (0..SAMPLES).map(sample).map(figure).sum::<f64>() / SAMPLES as f64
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

impl<'a> Look<'a> {
    fn new(problem: Problem<'a>, tuples: f64) -> Result<Self, Error> {
        let (protocol, symmetry) = (problem.protocol, Symmetry::new(problem)?);
        let mut orbits = tuples / symmetry.order().to_f64().unwrap_or(f64::INFINITY);
        // Twins with few values are often equal. Then the orbits are multisets, and many more.
        for class in &symmetry.twins {
            let values = protocol.machines()[class[0]]
                .owns
                .iter()
                .map(|&own| protocol.domain(own).size() as f64)
                .product::<f64>();
            orbits *= (0..class.len())
                .map(|earlier| 1.0 + earlier as f64 / values)
                .product::<f64>()
                .powf(if symmetry.sorts() { 1.0 } else { 0.5 });
        }
        let steps = |state: State| {
            protocol.most_steps(problem.demon, &state).map_or(0.0, |steps| steps as f64)
        };
        let steps = if orbits > MANY_ORBITS { 0.0 } else { mean_of_samples(protocol, steps) };
        Ok(Self { symmetry, orbits, steps })
    }
}
