//! Trades: the proof that some excluding sets cannot be blocked by one token type.
//!
//! A trade rearranges the members of some excluding sets into equally many allowed sets. One type
//! would have to find the first heavier than its supply and the second not, yet both sides weigh
//! the same. By Farkas' lemma there is a trade whenever there is no such type.

use num_integer::gcd;

use crate::{Problem, Set};

/// A set, taken a number of times.
pub(crate) type Repeated = (Set, u64);

/// Equally many excluding and allowed sets, in which each process occurs equally often. Any labels
/// give both sides the same sum, so no separator can lie between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trade {
    pub(crate) excluded: Vec<Repeated>,
    pub(crate) allowed: Vec<Repeated>,
}

impl Trade {
    /// The excluding sets, each with the number of times that it is taken.
    pub fn excluded(&self) -> Vec<(Vec<usize>, u64)> {
        listed(&self.excluded)
    }

    /// The allowed sets, each with the number of times that it is taken.
    pub fn allowed(&self) -> Vec<(Vec<usize>, u64)> {
        listed(&self.allowed)
    }

    /// The trade in which two excluding sets swap one member, if there is one.
    pub(crate) fn by_swap(problem: &Problem, first: Set, second: Set) -> Option<Self> {
        let swaps = (first - second).iter().flat_map(|given| {
            (second - first).iter().map(move |taken| {
                [first.without(given).with(taken), second.without(taken).with(given)]
            })
        });
        let allowed = swaps.into_iter().find(|sets| sets.iter().all(|&set| problem.allows(set)))?;
        let once = |sets: [Set; 2]| sets.map(|set| (set, 1)).to_vec();
        Some(Self { excluded: once([first, second]), allowed: once(allowed) })
    }

    /// Makes a trade of sides where the allowed one may have fewer sets and more occurrences.
    /// Subsets of allowed sets are allowed, and so is the empty set.
    pub(crate) fn balanced(excluded: Vec<Repeated>, mut allowed: Vec<Repeated>) -> Self {
        let missing = count(&excluded, Set::EMPTY).saturating_sub(count(&allowed, Set::EMPTY));
        allowed.push((Set::EMPTY, missing as u64));
        for process in 0..Set::CAPACITY {
            let alone = Set::EMPTY.with(process);
            let mut surplus = count(&allowed, alone).saturating_sub(count(&excluded, alone)) as u64;
            for index in 0..allowed.len() {
                let (set, times) = allowed[index];
                if surplus > 0 && set.contains(process) {
                    let trimmed = surplus.min(times);
                    surplus -= trimmed;
                    allowed[index].1 -= trimmed;
                    allowed.push((set.without(process), trimmed));
                }
            }
            allowed.retain(|&(_, times)| times > 0);
        }
        let mut trade = Self { excluded, allowed };
        let divisor = trade.excluded.iter().chain(&trade.allowed).fold(0, |d, set| gcd(d, set.1));
        for (_, times) in trade.excluded.iter_mut().chain(&mut trade.allowed) {
            *times /= divisor;
        }
        trade
    }

    /// Whether this is a trade of `problem`, and so proves that it has no threshold labelling.
    pub(crate) fn is_valid(&self, problem: &Problem) -> bool {
        let even = |part| count(&self.excluded, part) == count(&self.allowed, part);
        count(&self.excluded, Set::EMPTY) > 0
            && even(Set::EMPTY)
            && (0..Set::CAPACITY).all(|process| even(Set::EMPTY.with(process)))
            && self.excluded.iter().all(|&(set, _)| !problem.allows(set))
            && self.allowed.iter().all(|&(set, _)| problem.allows(set))
    }
}

/// How many sets of one side contain `part`.
fn count(side: &[Repeated], part: Set) -> u128 {
    side.iter().filter(|(set, _)| part.is_within(*set)).map(|&(_, times)| u128::from(times)).sum()
}

fn listed(side: &[Repeated]) -> Vec<(Vec<usize>, u64)> {
    side.iter().map(|&(set, times)| (set.to_vec(), times)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn side(sets: &[&[usize]]) -> Vec<Repeated> {
        sets.iter().map(|set| (set.iter().copied().collect(), 1)).collect()
    }

    #[test]
    fn only_a_true_trade_is_valid() {
        let square = Problem::philosophers(4).unwrap();
        let valid = |excluded: &[&[usize]], allowed: &[&[usize]]| {
            Trade { excluded: side(excluded), allowed: side(allowed) }.is_valid(&square)
        };
        assert!(valid(&[&[0, 1], &[2, 3]], &[&[0, 2], &[1, 3]]));
        assert!(!valid(&[], &[]));
        assert!(!valid(&[&[0, 1]], &[&[0], &[1]]), "more allowed sets than excluding ones");
        assert!(!valid(&[&[0, 1], &[1, 2]], &[&[0, 2], &[1, 3]]), "other members");
        assert!(!valid(&[&[0, 1], &[2, 3]], &[&[0, 3], &[1, 2]]), "not allowed");
        assert!(!valid(&[&[0, 2], &[1, 3]], &[&[0, 2], &[1, 3]]), "not excluded");
    }
}
