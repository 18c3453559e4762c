//! The order in which violations are looked for, and what shows each. Every search follows it.

use selfstab_state::{ClaimKind, Demon, Liveness, Protocol, Stabilization, Violation};

/// Something that a search can look for among the states and steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// A fair cycle through illegal states.
    IllegalCycle,
    /// A fair cycle through legal states, on which this machine, if one is given, is no liar and makes no move of its own.
    LegalCycle(Option<usize>),
    /// An illegal state in which a run may end, since no machine is surely privileged.
    IllegalDeadlock,
    /// One in which it has to, since none can move.
    DeadEnd,
    /// A legal state in which a run may end.
    LegalDeadlock,
    /// A step from a legal state to an illegal one.
    Escape,
    /// A legal state that breaks `safe`.
    Unsafe,
    /// A state or a step that breaks a claim of this kind, which is any other than plain `safe`.
    Broken(ClaimKind),
    /// A cycle from which no run gets legal.
    Trap,
    /// A fair cycle with an illegal state on it.
    Relapse,
    /// A fair legal run in which the response with this index is triggered, and its reply never comes.
    Unanswered(usize),
}

/// What is looked for, in the order of the violations.
pub(crate) fn in_order(
    protocol: &Protocol,
    demon: Demon,
    stabilization: Stabilization,
) -> Vec<(Violation, Symptom)> {
    let (deadlock, closure) =
        ((Violation::Deadlock, Symptom::IllegalDeadlock), (Violation::Closure, Symptom::Escape));
    let endless = if protocol.is_by_chance(demon) { Violation::Trap } else { Violation::Cycle };
    let mut symptoms = match stabilization {
        Stabilization::Weak => {
            vec![(Violation::Deadlock, Symptom::DeadEnd), (Violation::Trap, Symptom::Trap), closure]
        }
        Stabilization::Pseudo => vec![(endless, Symptom::Relapse), deadlock],
        _ => vec![(endless, Symptom::IllegalCycle), deadlock, closure],
    };
    symptoms.push((Violation::Safety, Symptom::Unsafe));
    let kinds = protocol.goal().kinds().filter(|&kind| kind != ClaimKind::Safe);
    symptoms.extend(kinds.map(|kind| (kind.violation(), Symptom::Broken(kind))));
    let responses = 0..protocol.goal().responses.len();
    symptoms.extend(responses.map(|it| (Violation::Starvation, Symptom::Unanswered(it))));
    match protocol.goal().liveness {
        Liveness::Unspecified => {}
        Liveness::Silent => symptoms.push((Violation::Nontermination, Symptom::LegalCycle(None))),
        Liveness::EveryMachine => {
            let cycles = (0..protocol.machines().len()).map(|it| Symptom::LegalCycle(Some(it)));
            let starving = [Symptom::LegalDeadlock].into_iter().chain(cycles);
            symptoms.extend(starving.map(|symptom| (Violation::Starvation, symptom)));
        }
    }
    symptoms
}

/// The first violation for whose symptom `find` has a run, with that run.
pub fn first_violation<T, E>(
    protocol: &Protocol,
    demon: Demon,
    stabilization: Stabilization,
    mut find: impl FnMut(Symptom) -> Result<Option<T>, E>,
) -> Result<Option<(Violation, T)>, E> {
    for (violation, symptom) in in_order(protocol, demon, stabilization) {
        if let Some(run) = find(symptom)? {
            return Ok(Some((violation, run)));
        }
    }
    Ok(None)
}
