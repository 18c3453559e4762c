//! Is there an allowed set that weighs more than a supply?
//!
//! This is the one question asked about allowed sets, so they are never listed. The search walks
//! the maximal ones, by taking or leaving a member of the excluding set nearest to completion, and
//! gives up a branch that cannot get heavy enough or cannot end in a maximal set.

use selfstab_base::{Budget, Limit, Reservation};

use crate::{Problem, Set};

/// The allowed sets among some of a problem's processes.
pub(crate) struct AllowedSets {
    processes: Set,
    /// The excluding sets among them, then those that matter to each branch under way.
    stack: Vec<Set>,
    excluded: usize,
}

/// The allowed sets that contain `taken` and lie within `taken | open`.
#[derive(Clone, Copy)]
struct Branch {
    taken: Set,
    open: Set,
    /// Processes left out by choice. In a maximal set, each would complete an excluding set.
    left: Set,
}

impl AllowedSets {
    pub(crate) fn among(problem: &Problem, processes: Set) -> Self {
        let stack = problem.excluded_within(processes);
        Self { processes, excluded: stack.len(), stack }
    }

    /// An allowed set that weighs more than `supply`, if there is one.
    pub(crate) fn heavier_than(
        &mut self,
        supply: u64,
        weights: &[u64],
        budget: &Budget,
    ) -> Result<Option<Set>, Limit> {
        self.stack.truncate(self.excluded);
        let root = Branch { taken: Set::EMPTY, open: self.processes, left: Set::EMPTY };
        let stack = &mut self.stack;
        AllowedSearch { stack, supply, weights, budget, work: 0, held: None }.explore(root, 0)
    }
}

struct AllowedSearch<'a> {
    stack: &'a mut Vec<Set>,
    supply: u64,
    weights: &'a [u64],
    budget: &'a Budget,
    work: usize,
    /// The stack's memory, as of the last poll.
    held: Option<Reservation>,
}

impl AllowedSearch<'_> {
    /// Searches `branch`, given that the sets that matter to it are on the stack from `start` on.
    fn explore(&mut self, branch: Branch, start: usize) -> Result<Option<Set>, Limit> {
        const WORK_BETWEEN_POLLS: usize = 1 << 16;
        let Branch { mut taken, mut open, left } = branch;
        let end = self.stack.len();
        self.work += 1 + end - start;
        if self.work > WORK_BETWEEN_POLLS {
            self.work = 0;
            self.budget.poll()?;
            self.held = None;
            self.held = Some(self.budget.reserve(size_of_val(&self.stack[..]) as u64)?);
        }

        for &set in &self.stack[start..] {
            if (set - taken).len() == 1 {
                open = open - set;
            }
        }
        let mut slack = (taken | open).weigh(self.weights);
        if slack <= self.supply {
            return Ok(None);
        }

        let (mut contested, mut justified, mut disjoint) = (Set::EMPTY, Set::EMPTY, Set::EMPTY);
        let mut nearest: Option<Set> = None;
        for index in start..end {
            let set = self.stack[index];
            let (missing, absent) = (set - taken, set - taken - open);
            if absent.is_empty() {
                contested = contested | missing;
                if nearest.is_none_or(|nearest| missing.len() < nearest.len()) {
                    nearest = Some(missing);
                }
                // Each of some disjoint sets costs at least its lightest member.
                if (missing & disjoint).is_empty() {
                    disjoint = disjoint | missing;
                    slack -= missing.iter().map(|member| self.weights[member]).min().unwrap_or(0);
                }
            } else if absent.is_within(left) && absent.len() == 1 {
                justified = justified | absent;
            } else {
                continue;
            }
            self.stack.push(set);
        }
        (taken, open) = (taken | (open - contested), contested);

        let mut found = None;
        if slack > self.supply && justified == left {
            let weight = |&member: &usize| self.weights[member];
            let Some(member) = nearest.and_then(|set| set.iter().max_by_key(weight)) else {
                return Ok(Some(taken));
            };
            let open = open.without(member);
            found = self.explore(Branch { taken: taken.with(member), open, left }, end)?;
            if found.is_none() {
                found = self.explore(Branch { taken, open, left: left.with(member) }, end)?;
            }
        }
        self.stack.truncate(end);
        Ok(found)
    }
}
