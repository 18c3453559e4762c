//! Rankings: a number for each state, which steps must lower. No cycle can then exist.

use rayon::prelude::*;
use selfstab_base::Budget;

use crate::{Ranks, VerifyError};

/// States between two looks at the budget.
const CHUNK: usize = 256;

/// A step, as a ranking sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RankedStep {
    /// The state that it leads to, or `None` for one outside the space, whose rank counts as 0.
    pub to: Option<usize>,
    /// By how much the rank has to fall.
    pub fall: u32,
}

/// Numbered states, and the steps among them that must not go on for ever.
///
/// Invariant: the steps whose `fall` is 0 form no cycle among themselves.
pub trait Space: Sync {
    /// How many states there are.
    fn size(&self) -> usize;

    /// Calls `visit` on every step from the state numbered `from`.
    fn steps(&self, from: usize, visit: &mut dyn FnMut(RankedStep)) -> Result<(), VerifyError>;

    /// The state numbered `index`, as text.
    fn describe(&self, index: usize) -> String;
}

/// Confirms that `ranks` fall as they must along every step of `space`, and returns the greatest.
pub(crate) fn check(
    space: &impl Space,
    ranks: &Ranks,
    budget: &Budget,
) -> Result<u32, VerifyError> {
    let _memory = budget.reserve((space.size() * size_of::<u32>()) as u64)?;
    let ranks = ranks.unpack(space.size(), budget)?;
    let rank_after = |step: RankedStep| step.to.map_or(0, |to| ranks[to]);
    for_each_state(space.size(), "checking ranks", budget, |from| {
        let mut wrong = None;
        space.steps(from, &mut |step| {
            if u64::from(ranks[from]) < u64::from(rank_after(step)) + u64::from(step.fall) {
                wrong.get_or_insert(step);
            }
        })?;
        let Some(step) = wrong else { return Ok(()) };
        let place = |index| format!("{} (number {index})", space.describe(index));
        let (source, target) = (place(from), step.to.map_or("a legal state".to_owned(), place));
        let (before, after) = (ranks[from], rank_after(step));
        let duty = match step.fall {
            0 => "may not rise".to_owned(),
            fall => format!("must fall by at least {fall}"),
        };
        Err(VerifyError::refused(format!(
            "the step from {source} to {target} takes the rank from {before} to {after}, \
             and it {duty}"
        )))
    })?;
    Ok(ranks.iter().copied().max().unwrap_or(0))
}

/// Checks the states `0..size` in parallel. The error is that of the first state at fault.
pub(crate) fn for_each_state(
    size: usize,
    phase: &str,
    budget: &Budget,
    check: impl Fn(usize) -> Result<(), VerifyError> + Sync,
) -> Result<(), VerifyError> {
    // Blocks run one after another, so that progress rises and a fault ends the work.
    let block = CHUNK * 256;
    for start in (0..size).step_by(block) {
        budget.progress(phase, start as u64, Some(size as u64))?;
        let end = size.min(start + block);
        let check_chunk = |first: usize| {
            budget.poll()?;
            (first..end.min(first + CHUNK)).try_for_each(&check)
        };
        let firsts = (start..end).into_par_iter().step_by(CHUNK);
        let fault = budget.install(|| Ok(firsts.find_map_first(|it| check_chunk(it).err())))?;
        fault.map_or(Ok(()), Err)?;
    }
    Ok(())
}
