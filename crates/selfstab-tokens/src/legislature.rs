//! The Excluded Taxpayer Problem: not every interest group may be represented at once.
//!
//! Its minimal excluding sets take one member from each of the k groups. Two that differ in two
//! groups can swap members, so the sets that share a type differ in one group only, and p of them
//! need p(k − 1) copies. The counts follow, for uneven groups as for even ones.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigUint;
use selfstab_base::{Budget, Error, Fail};
use selfstab_report::page::counted;

use crate::check::confirm;
use crate::problem::{check_processes, check_sets};
use crate::{Problem, Set, System, TokenType};

const MAX_GROUPS: usize = 10_000;
const MAX_GROUP_SIZE: usize = 100_000;

/// A legislature: at least two groups, none empty. Members are numbered group by group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Legislature {
    sizes: Vec<usize>,
}

impl Legislature {
    /// The legislature whose groups have these numbers of members.
    pub fn new(sizes: &[usize]) -> Result<Self, Error> {
        let fault = if sizes.len() < 2 {
            "there must be at least two groups: with one, no member could ever enter"
        } else if sizes.len() > MAX_GROUPS {
            "there are more groups than the limit of 10000"
        } else if sizes.contains(&0) {
            "every group needs at least one member"
        } else if sizes.iter().any(|&size| size > MAX_GROUP_SIZE) {
            "a group has more members than the limit of 100000"
        } else {
            return Ok(Self { sizes: sizes.to_vec() });
        };
        Err(Error::input(fault))
    }

    /// The number of members of each group.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of members in all.
    pub fn members(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The members of each group.
    pub fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        self.sizes.iter().scan(0, |next, size| {
            *next += size;
            Some(*next - size..*next)
        })
    }

    /// The number of minimal excluding sets, and so of types in the paper's construction.
    pub fn excluding_sets(&self) -> BigUint {
        self.sizes.iter().map(|&size| BigUint::from(size)).product()
    }

    /// The number of tokens in either construction: by Theorem 4.7, the fewest.
    pub fn tokens(&self) -> BigUint {
        self.excluding_sets() * (self.sizes.len() - 1)
    }

    /// The number of types in [`fewest_types`](Self::fewest_types): by Theorem 4.5, the fewest.
    pub fn types(&self) -> BigUint {
        self.excluding_sets() / self.largest().len()
    }

    /// The bits that Section 3's algorithm shares: a count for each group, one of groups, a lock.
    pub fn shared_bits(&self) -> u64 {
        let bits_up_to = |most: usize| u64::from(most.ilog2() + 1);
        let counts: u64 = self.sizes.iter().copied().map(bits_up_to).sum();
        counts + bits_up_to(self.sizes.len() - 1) + 1
    }

    /// The problem, if it is within the limits.
    pub fn problem(&self) -> Result<Problem, Error> {
        let processes = check_processes(self.members() as u64)?;
        check_sets(self.excluding_sets().try_into().unwrap_or(usize::MAX))?;
        Problem::from_sets(processes, None, one_from_each(self.groups()))
    }

    /// The paper's construction, checked: k − 1 tokens of a type for each minimal excluding set.
    pub fn paper_system(&self, budget: &Budget) -> Result<System, Error> {
        let problem = self.problem()?;
        let system = System::one_type_per_set(&problem);
        confirm(&problem, &system, budget).map(|()| system)
    }

    /// The construction from Lemma 4.6, checked: a type for each choice of one member from every
    /// group but the largest. The chosen demand p copies, and the p members of that group one.
    pub fn fewest_types(&self, budget: &Budget) -> Result<System, Error> {
        let (problem, largest) = (self.problem()?, self.largest());
        let p = largest.len() as u64;
        let kind = |chosen: Set| {
            let demand =
                |member| if chosen.contains(member) { p } else { largest.contains(&member).into() };
            let demands = (0..problem.processes()).map(demand).collect();
            TokenType { copies: p * chosen.len() as u64, demands }
        };
        let choices = one_from_each(self.groups().filter(|group| *group != largest));
        let system = System::of(choices.into_iter().map(kind).collect());
        confirm(&problem, &system, budget).map(|()| system)
    }

    fn largest(&self) -> Range<usize> {
        self.groups().max_by_key(Range::len).unwrap_or_default()
    }
}

/// Such as "3 groups of 2 members".
impl fmt::Display for Legislature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sizes.iter().all_equal_value() {
            Ok(size) => write!(out, "{} groups of {}", self.sizes.len(), counted(size, "member")),
            Err(_) => write!(out, "groups of {} members", self.sizes.iter().format(" + ")),
        }
    }
}

/// In sorted order.
fn one_from_each(groups: impl Iterator<Item = Range<usize>>) -> Vec<Set> {
    groups.fold(vec![Set::EMPTY], |sets, group| {
        group.flat_map(|member| sets.iter().map(move |set| set.with(member))).collect()
    })
}
