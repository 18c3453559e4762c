//! Finds cuts: sets that no step leaves, so that the moves which enter them lie on no cycle.

use std::collections::VecDeque;

use selfstab_base::Limit;
use selfstab_verify::VerifyError;
use selfstab_verify::diagrams::{Model, Moves, Reason, Set};

/// Cuts that drop every move, if such are found.
pub(super) fn find(model: &Model<'_>) -> Result<Option<VecDeque<(Set, Reason)>>, VerifyError> {
    let Some(mut moves) = Moves::new(model)? else { return Ok(None) };
    let (machines, all) = (0..model.privileged.len(), &model.constant(true));
    let (mut cuts, mut waiting) = (VecDeque::new(), VecDeque::from_iter(machines.clone()));
    while let Some(machine) = waiting.pop_front() {
        let before = cuts.len();
        for proposal in [after_moves, beyond_moves, between_components] {
            if cuts.len() > before {
                break;
            }
            for set in proposal(model, &moves, machine)? {
                model.tidy("cutting moves")?;
                if !moves.entering(machine, &set)?.is_empty() {
                    moves.cut(machine, &set)?;
                    cuts.push_back((set, Reason::Cuts(machine)));
                }
            }
        }
        let is_affected =
            |&other: &usize| other == machine || moves.watched(other).contains(&machine);
        for other in machines.clone().filter(|_| cuts.len() > before).filter(is_affected) {
            waiting.extend((!waiting.contains(&other)).then_some(other));
        }
    }
    for machine in machines {
        if !moves.by_move(machine, all, false)?.is_empty() {
            return Ok(None);
        }
    }
    Ok(Some(cuts))
}

/// What `machine` can see once it has moved.
fn after_moves(model: &Model<'_>, moves: &Moves<'_>, machine: usize) -> Result<Vec<Set>, Limit> {
    let moved = moves.by_move(machine, &model.constant(true), true)?;
    Ok(vec![close(model, moves, moves.watched(machine), moved, true)?])
}

/// Where `machine` will never move again.
fn beyond_moves(model: &Model<'_>, moves: &Moves<'_>, machine: usize) -> Result<Vec<Set>, Limit> {
    let moving = moves.by_move(machine, &model.constant(true), false)?;
    Ok(vec![close(model, moves, moves.watched(machine), moving, false)?.not()?])
}

/// The changes of `machine` form a graph on its values. These sets part its strongly connected components.
fn between_components(
    model: &Model<'_>,
    moves: &Moves<'_>,
    machine: usize,
) -> Result<Vec<Set>, Limit> {
    let ends = |is_forward| moves.by_change(machine, &model.constant(true), is_forward);
    let (mut left, mut sets) = (ends(true)?.and(&ends(false)?)?, Vec::new());
    while let Some(values) = moves.some_values(machine, &left)? {
        let later = close(model, moves, &[machine], values.clone(), true)?;
        let earlier = close(model, moves, &[machine], values, false)?;
        left = left.minus(&later.and(&earlier)?)?;
        sets.extend([later, earlier.not()?]);
    }
    Ok(sets)
}

/// `set`, with all that changes of these `machines` lead to from it, or else from which they lead to it.
fn close(
    model: &Model<'_>,
    moves: &Moves<'_>,
    machines: &[usize],
    mut set: Set,
    is_forward: bool,
) -> Result<Set, Limit> {
    // The changes of two machines commute, so each needs only one turn.
    for &machine in machines {
        let mut before = model.constant(false);
        while set != before {
            model.tidy("cutting moves")?;
            let grown = moves.by_change(machine, &set, is_forward)?.or(&set)?;
            before = std::mem::replace(&mut set, grown);
        }
    }
    Ok(set)
}
