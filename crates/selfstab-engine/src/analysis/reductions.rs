//! Reduces one demon to fewer steps with the same verdict.
//!
//! Each reduction makes the moves of a joint step one after another, in an order in which no move
//! interferes with a later one. Whether such an order exists is read off what the machines read
//! and write. docs/methods/engines.md ("Fewer steps for the same verdict") has the argument.

use itertools::Itertools;
use selfstab_state::{Demon, Feature, Features, Protocol};

use crate::Problem;
use crate::step_kind::{Movers, StepKind};

/// The features with which a step may be taken apart. A reply, a coin, fairness or a claim about steps can tell the difference, so the
/// searches for those go back to the demon's own steps.
#[rustfmt::skip]
const SUPPORTS: Features = {
    use Feature::*;
    Features::new(&[
        Weak, Pseudo, Faults, Always, Start, LeadsTo, Random, Shared, Assume,
        Invariant, StepClaim, Ghost, RuleFairness, Gouda, RandomDemon,
        Auxiliary, Channel, BothEnds, Unsure, ReadWrite, Byzantine,
    ])
};

/// Some of the demon's steps, such that each of its others is a sequence of them.
pub(crate) fn fewer_steps(Problem { protocol, demon, notion, .. }: Problem<'_>) -> StepKind {
    let n = protocol.machines().len();
    let is_one_way = |turn| interfering(protocol).all(|(mover, other)| other == (mover + turn) % n);
    match demon {
        _ if SUPPORTS.admit(protocol, notion).is_err() => StepKind::of(demon),
        Demon::Distributed if is_one_way(1) || is_one_way(n - 1) => StepKind::by(Movers::OneOrAll),
        Demon::LocallyCentral if is_local(protocol) => StepKind::of(Demon::Central),
        _ => StepKind::of(demon),
    }
}

/// Some of the demon's steps, such that each of its others is a sequence of them with the same moves.
/// On a ring or a chain, groups of movers that are not neighbours can move one after another. A worst run may
/// then need a last step of all who can move, which the synchronous demon's is only if all are sure.
pub(super) fn connected_steps(Problem { protocol, demon, notion, .. }: Problem<'_>) -> StepKind {
    let applies = demon == Demon::Distributed
        && SUPPORTS.admit(protocol, notion).is_ok()
        && !protocol.has_unsure_machines()
        && protocol.is_line()
        && is_local(protocol);
    if applies { StepKind::by(Movers::Connected) } else { StepKind::of(demon) }
}

/// Each machine with each other that it interferes with.
fn interfering(protocol: &Protocol) -> impl Iterator<Item = (usize, usize)> {
    let n = protocol.machines().len();
    (0..n).cartesian_product(0..n).filter(|&(mover, other)| protocol.interferes(mover, other))
}

fn is_local(protocol: &Protocol) -> bool {
    interfering(protocol)
        .all(|(mover, other)| protocol.machines()[mover].neighbours.contains(&other))
}
