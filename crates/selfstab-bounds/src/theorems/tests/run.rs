//! The run lemma: every k that it covers has a cycle, which is found without it and replayed.

use itertools::iproduct;
use selfstab_base::Budget;
use selfstab_state::Demon;

use super::*;
use crate::window::Window;
use crate::{Algorithm, Ring, witness};

const DEMONS: [Demon; 2] = [Demon::Central, Demon::Distributed];

/// Whether the lemma's three conditions hold. Positions count downwards from a top point.
fn applies(ring: Ring, pattern: &[Stretch], k: i64, drift: i64) -> bool {
    let (n, l) = (ring.n as i64, ring.l as i64);
    let mut points = vec![(0, n - 2)];
    for &(space, height) in pattern.iter().cycle().take(pattern.len() + ring.n).flatten() {
        points.push((points[points.len() - 1].0 + space, height));
    }
    let stop = |start: i64| {
        let heights = (0..n - 2).rev().chain((ring.demon == Demon::Distributed).then_some(0));
        heights.fold(start, |at, height| {
            points.iter().find(|it| it.0 > at && it.1 >= height).unwrap().0
        })
    };
    let tops = Vec::from_iter(points.iter().filter(|it| it.1 == n - 2).map(|it| it.0));
    let is_supported = |top: i64, next: i64| {
        let wanted = top - drift + k + l;
        points.iter().any(|it| (wanted - 1..=wanted).contains(&it.0) && it.0 <= stop(next))
    };
    pattern.iter().all(|it| length(&it[1..]) <= drift)
        && pattern.iter().flatten().all(|&(space, _)| k > drift + space)
        && tops
            .windows(2)
            .take(pattern.len())
            .all(|pair| k <= drift + stop(pair[0]) - pair[0] && is_supported(pair[0], pair[1]))
}

#[test]
fn every_k_that_a_random_pattern_covers_fails() {
    let (mut random, mut tight) = (seeded(), 0);
    for (n, l, demon) in iproduct!(3..=11, 1..=5, DEMONS) {
        let ring = Ring { algorithm: Algorithm::Three, n: n as usize, l: l as u64, demon };
        let mut window = Window::new(ring, &Budget::default()).unwrap();
        let stable_from = window.stable_from().unwrap() as i64;
        let patterns = Vec::from_iter((0..60).map(|count| {
            Vec::from_iter((0..=count % 3).map(|_| {
                let length = random.random_range(1..=n + l - 2);
                random_stretch(n, l, length, &mut random)
            }))
        }));
        for k in l + 1..stable_from + 5 {
            if iproduct!(&patterns, 0..n).any(|(pattern, drift)| applies(ring, pattern, k, drift)) {
                assert!(window.decide(k as u64).unwrap().counterexample.is_some(), "{ring:?}, {k}");
                tight += usize::from(k + 1 == stable_from);
            }
        }
    }
    assert!(tight > 60, "the lemma reaches the last k that fails on only {tight} rings");
}

#[test]
fn both_ends_of_what_the_constructions_cover_have_replayed_cycles() {
    let budget = Budget::default();
    for (n, l, demon) in iproduct!([7, 12, 23, 41], [1, 2, 3, 8], DEMONS) {
        let ring = Ring { algorithm: Algorithm::Three, n, l, demon };
        let (covered, largest) = (witness::covered(ring, &budget), witness::largest(ring, &budget));
        let (covered, largest) = (covered.unwrap(), largest.unwrap().unwrap().k);
        assert_eq!(covered.last().map(|it| *it.end()), Some(largest), "{ring:?}");
        for k in covered.iter().flat_map(|it| [*it.start(), *it.end()]) {
            let verdict = Window::new(ring, &budget).unwrap().decide(k).unwrap();
            assert!(verdict.counterexample.is_some(), "{ring:?}, {k}");
        }
    }
}
