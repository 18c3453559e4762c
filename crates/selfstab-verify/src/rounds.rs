//! The worst rounds of listed states, in one pass from the legal states backward.
//!
//! Each state gets the most rounds that can follow it, and its *leftovers*: the least sets of machines that the first round
//! still waits for, when some run gets to a state from which as many can follow. docs/methods/certificates.md has the argument.

use std::ops::Range;

use itertools::Itertools;
use selfstab_base::{Budget, Limit};

use crate::states::States;
use crate::{Ranks, VerifyError};

/// A set of machines, with a bit for each.
type Machines = u64;

/// The most machines whose rounds are worked out in this way.
pub const MAX_MACHINES: usize = Machines::BITS as usize;

fn set_of(machines: impl IntoIterator<Item = usize>) -> Machines {
    machines.into_iter().fold(0, |set, machine| set | 1 << machine)
}

/// The most rounds of any run. It has been confirmed that each step between illegal states lowers these `ranks`.
pub(crate) fn worst(states: &States, ranks: &Ranks, budget: &Budget) -> Result<u64, VerifyError> {
    let (protocol, size) = (states.protocol, states.size());
    if protocol.machines().len() > MAX_MACHINES {
        return Err(Limit::Size("the rounds of listed states take at most 64 machines").into());
    }
    let fixed = size * (size_of::<(u64, Range<usize>)>() + 2 * size_of::<u32>());
    let (mut memory, ranks) = (budget.reserve(fixed as u64)?, ranks.unpack(size, budget)?);
    let mut order =
        (0..size as u32).filter(|&index| states.is_illegal(index as usize)).collect_vec();
    order.sort_unstable_by_key(|&index| ranks[index as usize]);
    // For each state, its rounds and the place of its leftovers. A legal one has no rounds, and the empty set.
    let (mut known, mut leftovers) = (vec![(0, 0..1); size], vec![0]);
    for (done, from) in order.iter().map(|&index| index as usize).enumerate() {
        if done % 64 == 0 {
            budget.progress("counting rounds", done as u64, Some(order.len() as u64))?;
            memory.resize((fixed + 2 * size_of_val(&leftovers[..])) as u64)?;
        }
        let state = states.state(from);
        let privileged = protocol.privileged(&state)?;
        let (mut most, mut least) = (0, Vec::new());
        states.steps(from, |to, moves| {
            let (rounds, theirs) = known[to].clone();
            if rounds < most {
                return;
            } else if rounds > most {
                (most, least) = (rounds, Vec::new());
            }
            let mut next = state.clone();
            protocol.apply_all(moves.iter().copied(), &mut next);
            let (images, movers) = (states.images(&next), set_of(moves.iter().map(|made| made.0)));
            for leftover in &leftovers[theirs] {
                let waits = |machine: &usize| leftover >> images[*machine] & 1 == 1;
                include(&mut least, set_of(privileged.iter().copied().filter(waits)) & !movers);
            }
        })?;
        // A whole round fits before the most that follow.
        if least.contains(&0) {
            (most, least) = (most + 1, vec![set_of(privileged)]);
        }
        known[from] = (most, leftovers.len()..leftovers.len() + least.len());
        leftovers.append(&mut least);
    }
    Ok(known.iter().map(|(rounds, _)| *rounds).max().unwrap_or(0))
}

/// Adds `set` to the `least` sets, of which none contains another.
fn include(least: &mut Vec<Machines>, set: Machines) {
    if least.iter().all(|other| other & !set != 0) {
        least.retain(|other| set & !other != 0);
        least.push(set);
    }
}
