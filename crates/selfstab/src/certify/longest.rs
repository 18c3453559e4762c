//! The least ranking of a space: each state's rank is the length of the longest path from it.

use selfstab_base::{Budget, Limit};
use selfstab_verify::ranking::Space;
use selfstab_verify::{Ranks, VerifyError};

/// Marks in the place of a rank.
const UNSEEN: u32 = u32::MAX;
const ON_PATH: u32 = u32::MAX - 1;

/// States between two looks at the budget.
const CHUNK: u64 = 1024;

/// A state on the search's path.
struct Frame {
    state: usize,
    /// The longest path from it so far.
    rank: u32,
    /// Where its steps start among the pending ones.
    first_pending: usize,
}

/// The ranks of `space`, unless it has a cycle.
pub(super) fn ranks(space: &dyn Space, budget: &Budget) -> Result<Option<Ranks>, VerifyError> {
    let size = space.size();
    let mut memory = budget.reserve((size * size_of::<u32>()) as u64)?;
    let mut ranks = vec![UNSEEN; size];
    let mut path: Vec<Frame> = Vec::new();
    // The steps, from states on the path, whose targets had no rank when they were listed.
    let mut pending: Vec<(usize, u32)> = Vec::new();
    let mut seen = 0;
    for root in 0..size {
        let mut entering = (ranks[root] == UNSEEN).then_some(root);
        loop {
            if let Some(state) = entering.take() {
                if seen % CHUNK == 0 {
                    budget.progress("ranking states", seen, Some(size as u64))?;
                    let stacks = size_of_val(&path[..]) + size_of_val(&pending[..]);
                    memory.resize((size_of_val(&ranks[..]) + 2 * stacks) as u64)?;
                }
                seen += 1;
                ranks[state] = ON_PATH;
                let mut frame = Frame { state, rank: 0, first_pending: pending.len() };
                space.steps(state, &mut |step| match step.to {
                    Some(to) if ranks[to] >= ON_PATH => pending.push((to, step.fall)),
                    to => {
                        frame.rank =
                            frame.rank.max(to.map_or(0, |to| ranks[to]).saturating_add(step.fall))
                    }
                })?;
                path.push(frame);
            }
            let Some(frame) = path.last_mut() else { break };
            match pending[frame.first_pending..].last().map(|&(to, fall)| (to, ranks[to], fall)) {
                Some((_, ON_PATH, _)) => return Ok(None),
                Some((to, UNSEEN, _)) => entering = Some(to),
                Some((_, rank, fall)) => {
                    frame.rank = frame.rank.max(rank.saturating_add(fall));
                    pending.pop();
                }
                None if frame.rank >= ON_PATH => {
                    return Err(Limit::Size("a rank has at most 32 bits").into());
                }
                None => {
                    ranks[frame.state] = frame.rank;
                    path.pop();
                }
            }
        }
    }
    Ok(Some(Ranks::new(&ranks, budget)?))
}
