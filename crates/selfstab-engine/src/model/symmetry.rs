//! Finds a shift that is a symmetry, and proves it one.
//!
//! Where the form of the expressions does not show it, the proof is by diagrams: each machine's actions, and
//! the predicates, are the same whichever state of each orbit they are evaluated in. A few views of each machine
//! are tried first. That refutes most shifts at once, and settles a machine that has no more.

use itertools::Itertools;
use selfstab_base::{Budget, Limit, Work, mix};
use selfstab_diagram::Forest;
use selfstab_state::encoding::Encoding;
use selfstab_state::{ClaimKind, Domain, Machine, Protocol, Shift};

use super::evaluate::Evaluator;
use crate::Thresholds;

/// The first of the candidates that is a symmetry.
pub(crate) fn find(
    protocol: &Protocol,
    thresholds: &Thresholds,
    budget: &Budget,
) -> Result<Option<Shift>, Limit> {
    for shift in Shift::candidates(protocol) {
        if shift.is_evident(protocol) || is_symmetry(protocol, &shift, thresholds, budget)? {
            return Ok(Some(shift));
        }
    }
    Ok(None)
}

fn is_symmetry(
    protocol: &Protocol,
    shift: &Shift,
    thresholds: &Thresholds,
    budget: &Budget,
) -> Result<bool, Limit> {
    let goal = protocol.goal();
    if goal.kinds().any(ClaimKind::is_of_steps)
        && !shift.evidently_keeps(protocol, goal.step_conditions())
    {
        return Ok(false);
    }
    let mut doubtful = Vec::new();
    for machine in 0..protocol.machines().len() {
        match commutes(protocol, shift, machine, thresholds.most_views, budget)? {
            Some(false) => return Ok(false),
            Some(true) => {}
            None => doubtful.push(machine),
        }
    }
    let encoding = Encoding::new(protocol, Some(shift.clone()), thresholds.grain)?;
    let mut forest = Forest::new(encoding.widths.clone(), budget)?;
    let mut evaluator = Evaluator::new(&encoding, &mut forest, budget)?;
    for machine in doubtful {
        let first = evaluator.meaning(machine, 0)?;
        for anchor in 1..encoding.modulus {
            if evaluator.meaning(machine, anchor)? != first {
                return Ok(false);
            }
        }
    }
    evaluator.machines(budget)?;
    let mut conditions = |anchor| {
        let goal = evaluator.goal(anchor)?;
        let sure = protocol.sure_conditions().map(|condition| evaluator.truth(condition));
        Ok::<_, Limit>((goal, sure.collect::<Result<Vec<_>, _>>()?))
    };
    let first = conditions(0)?;
    for anchor in 1..encoding.modulus {
        budget.progress("proving the symmetry", anchor.into(), Some(shift.modulus()))?;
        if conditions(anchor)? != first {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether shifting by one and then moving `machine` is the same as moving and then shifting. With
/// too many views to try, only a "no" is known.
fn commutes(
    protocol: &Protocol,
    shift: &Shift,
    machine: usize,
    most_views: u64,
    budget: &Budget,
) -> Result<Option<bool>, Limit> {
    let Machine { reads, writes, .. } = &protocol.machines()[machine];
    let variables = reads.iter().merge(writes).dedup().copied().collect_vec();
    let domains = || variables.iter().map(|&variable| protocol.domain(variable));
    let count = domains().map(Domain::size).fold(1, u64::saturating_mul);
    // The states after each move, shifted by `amount`; `None` where an action has no value.
    let outcomes = |state: &[i64], amount: u64| {
        let choices = protocol.choices(machine, state).ok()?;
        let outcomes = choices.into_iter().map(|choice| {
            let mut next = state.to_vec();
            protocol.apply(machine, &choice, &mut next);
            // A duty may be owed to some actions of a rule alone.
            let kind = if protocol.goal().duties.is_empty() { choice.rule } else { choice.action };
            (kind, shift.apply(protocol, &next, amount))
        });
        Some(outcomes.sorted().collect_vec())
    };
    let mut state = Vec::from_iter(protocol.domains().map(Domain::min));
    for number in 0..count.min(most_views) {
        if number % 256 == 255 {
            budget.spend(256 * 4 * Work::STATE)?;
            budget.poll()?;
        }
        let mut rest = if count > most_views { mix(number) } else { number };
        for (&variable, domain) in variables.iter().zip(domains()) {
            (state[variable], rest) = (domain.value(rest % domain.size()), rest / domain.size());
        }
        if outcomes(&state, 1) != outcomes(&shift.apply(protocol, &state, 1), 0) {
            return Ok(Some(false));
        }
    }
    Ok((count <= most_views).then_some(true))
}
