//! The ceiling theorem. Budgets and allowances are counted in quarters.

use std::collections::BTreeSet;

use itertools::iproduct;
use selfstab_base::Budget;

use super::super::*;
use super::*;
use crate::window::Window;

fn budget(stride: i64, widest: i64, empty_hops: i64) -> i64 {
    if stride <= empty_hops { 0 } else { (4 * stride).min(widest + stride) }
}

fn allowance(stride: i64, widest: i64, length: i64) -> i64 {
    match 3 * stride - widest {
        ..=0 => 0,
        1..=3 => 3,
        4..=6 => 9,
        _ if stride >= length => (4 * length - widest - stride).max(0),
        _ if 2 * stride > length => (4 * length - 2 * widest - 2 * stride + 1).max(0),
        _ => 0,
    }
}

fn assert_excess_lemma(stretch: &[(i64, i64)], n: i64, l: i64) {
    let widest = n + l - 2;
    for stride in l..widest {
        let (travelled, left) = cross(stretch, stride, l);
        let budgets = (left + 1..=stride).map(|it| budget(it, widest, (l - 1).min(widest / 3)));
        let excess = 4 * travelled - budgets.sum::<i64>();
        assert!(excess <= allowance(stride, widest, length(stretch)), "{stretch:?}, {stride}");
    }
}

/// Every cluster of this level, as the heights of its points but the last, each with the next space.
fn every_cluster(level: i64, l: i64) -> Vec<Vec<(i64, i64)>> {
    if level == 0 {
        return vec![Vec::new()];
    }
    let lower = every_cluster(level - 1, l);
    let joined = iproduct!(&lower, 1..=l, &lower)
        .map(|(a, space, b)| [a, &[(space, level - 1)][..], b].concat());
    joined.filter(|it| length(it) <= level).chain(lower.iter().cloned()).collect()
}

#[test]
fn the_excess_lemma_holds_for_every_small_stretch() {
    let mut count = 0;
    for (n, l) in iproduct!(3..=7, 1..=4) {
        for (first, cluster) in iproduct!(1..=l, every_cluster(n - 2, l)) {
            let spaces = [first].into_iter().chain(cluster.iter().map(|it| it.0));
            let heights = cluster.iter().map(|it| it.1).chain([n - 2]);
            assert_excess_lemma(&Vec::from_iter(spaces.zip(heights)), n, l);
            count += 1;
        }
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn the_entry_and_excess_lemmas_bound_the_mean_range_of_random_patterns() {
    let (mut random, mut nearest) = (seeded(), 0.0f64);
    for _ in 0..400 {
        let (n, l) = (random.random_range(3..=70), [1, 1, 2, 3, 8, 30][random.random_range(0..6)]);
        let shortest = [1, 3 * (n + l - 2) / 4][random.random_range(0..2)].max(1);
        let stretches = (0..random.random_range(1..=20)).map(|_| {
            let length = random.random_range(shortest..=n + l - 2);
            random_stretch(n, l, length, &mut random)
        });
        let (pattern, mut entries, mut total) = (Vec::from_iter(stretches), BTreeSet::new(), 0);
        for first in 0..pattern.len() {
            assert_excess_lemma(&pattern[first], n, l);
            let (mut place, mut stride) = (first, n + l - 3);
            while stride > 0 {
                assert!(entries.insert((place, stride)), "the entry lemma");
                let (travelled, left) = cross(&pattern[place], stride, l);
                (total, place, stride) = (total + travelled, (place + 1) % pattern.len(), left);
            }
        }
        let (mean, bound) = (total as u64 / pattern.len() as u64, mean_range(n as u64, l as u64));
        assert!(mean <= bound, "{pattern:?}");
        nearest = nearest.max(mean as f64 / bound as f64);
    }
    assert!(nearest > 0.9, "{nearest}");
}

#[test]
fn the_sum_lemma_holds() {
    for widest in 2..=240 {
        let budgets: i64 = (1..widest).map(|stride| budget(stride, widest, 0)).sum();
        assert!(3 * budgets <= 4 * widest * widest - 3 * widest);
        for length in 1..=widest {
            let allowances: i64 = (1..widest).map(|stride| allowance(stride, widest, length)).sum();
            assert!(10 * allowances <= 3 * widest * widest + 10 * widest + 120);
        }
    }
}

#[test]
fn a_search_that_knows_no_bound_stays_within_it() {
    for (n, l, demon) in iproduct!(3..=14, 1..=6, [Demon::Central, Demon::Distributed]) {
        let ring = Ring { algorithm: Algorithm::Three, n, l, demon };
        let exact = Window::new(ring, &Budget::default()).unwrap().without_bounds().stable_from();
        assert!(exact.unwrap() <= proved_bound(ring, None).unwrap(), "{ring:?}");
    }
    let central = |n| Ring { algorithm: Algorithm::Three, n, l: 2, demon: Demon::Central };
    assert_eq!([10, 100].map(|n| by_formula(central(n))), [Some(52), Some(4185)]);
}
