use selfstab_base::{Cancel, Limits};

use super::*;
use crate::report_bounds;
use Algorithm::{Three, Two};
use Demon::{Central, Distributed};

fn rings(algorithm: Algorithm, ns: &[usize], ls: &[u64]) -> Vec<Ring> {
    let pairs = ns.iter().flat_map(|&n| ls.iter().map(move |&l| (n, l)));
    pairs
        .flat_map(|(n, l)| [Central, Distributed].map(|demon| Ring { algorithm, n, l, demon }))
        .collect()
}

fn largest_k(ring: Ring) -> Option<u64> {
    largest(ring, &Budget::default()).unwrap().map(|witness| witness.k)
}

#[test]
fn algorithm_2_has_a_cycle_for_exactly_the_k_below_the_reports_bound() {
    let budget = Budget::default();
    for ring in rings(Two, &[3, 4, 5, 6, 9, 30], &[1, 2, 3, 8]) {
        let least = report_bounds(ring).unwrap().lower;
        for k in ring.l + 1..least + 3 {
            assert_eq!(constructed_cycle(ring, k, &budget).is_some(), k < least, "{ring:?} {k}");
        }
        assert_eq!(largest_k(ring), Some(least - 1).filter(|&k| k > ring.l));
    }
}

#[test]
fn algorithm_3_meets_the_exact_optima() {
    // `stable_from` for n = 3, 4, ..., by exhaustive search.
    let exact: [(Demon, u64, &[u64]); 6] = [
        (Central, 2, &[5, 9, 13, 18, 24, 31, 39, 47, 56]),
        (Central, 3, &[6, 10, 15, 21, 28, 36]),
        (Central, 4, &[7, 12, 17, 24, 32, 40]),
        (Distributed, 2, &[7, 10, 15, 20, 26, 33, 41, 49, 58]),
        (Distributed, 3, &[9, 13, 18, 24, 31, 38]),
        (Distributed, 4, &[11, 16, 21, 27, 35, 44]),
    ];
    for (demon, l, row) in exact {
        for (n, &stable_from) in (3..).zip(row) {
            let ring = Ring { algorithm: Three, n, l, demon };
            assert_eq!(largest_k(ring), Some(stable_from - 1), "{ring:?}");
        }
    }
}

#[test]
fn algorithm_3_has_a_cycle_for_every_k_up_to_the_largest() {
    let budget = Budget::default();
    for ring in rings(Three, &[5, 6, 7, 8, 10, 14], &[1, 2, 3, 4]) {
        let top = largest_k(ring).unwrap();
        for k in ring.l + 1..=top + 1 {
            assert_eq!(constructed_cycle(ring, k, &budget).is_some(), k <= top, "{ring:?} {k}");
        }
    }
}

#[test]
fn a_k_that_stabilizes_below_one_that_fails_has_no_cycle() {
    let ring = Ring { algorithm: Three, n: 3, l: 1, demon: Central };
    let has_cycle = |k| constructed_cycle(ring, k, &Budget::default()).is_some();
    assert_eq!([2, 3, 4].map(has_cycle), [false, true, false]);
}

#[test]
fn every_pattern_is_a_cycle_at_its_capacity_and_not_above() {
    let budget = Budget::default();
    for ring in rings(Three, &[5, 9, 13], &[1, 2, 3, 5]) {
        for (width, third) in (0..ring.n as i64 - 1).flat_map(|it| [(it, 1), (it, 2)]) {
            let pattern = Pattern::tree(width, ring.l as i64, &|_, rest| rest * third / 3);
            let k = pattern.capacity(ring);
            assert!(cycle_of(ring, k, &pattern, &budget).unwrap().is_some(), "{ring:?} {width}");
            assert!(
                Schedule::new(ring, k + 1, &pattern, ring.n as i64 - 2, &Budget::default())
                    .unwrap()
                    .is_none()
            );
        }
    }
}

#[test]
fn stages_hold_what_the_documented_formula_says() {
    for (n, l, first, stages) in [(20, 2, 1, 3), (100, 3, 1, 4), (100, 2, 5, 3), (60, 1, 3, 4)] {
        let ring = Ring { algorithm: Three, n: n as usize, l: l as u64, demon: Central };
        let (g, period) = (first * l, (first * l) << stages);
        let share = |_, rest: i64| if rest + 2 * l > g { rest / 2 } else { rest };
        let pattern = Pattern::tree(period - l, l, &share);
        let formula =
            n - 1 + (n - 2 + l - period) * period + (period * period - g * g) / 3 + (g - l) * l;
        let k = pattern.capacity(ring);
        assert!(if first == 1 { k == formula } else { k >= formula }, "{ring:?}: {k}, {formula}");
        assert!(cycle_of(ring, k, &pattern, &Budget::default()).unwrap().is_some());
    }
}

#[test]
fn long_rings_beat_even_stages() {
    for (n, l, staged) in [(20, 2, 167), (30, 2, 363), (40, 3, 657), (60, 3, 1448)] {
        let central = largest_k(Ring { algorithm: Three, n, l, demon: Central }).unwrap();
        let distributed = largest_k(Ring { algorithm: Three, n, l, demon: Distributed }).unwrap();
        assert!(staged < central && central < distributed, "{n} {l}: {central} {distributed}");
    }
}

#[test]
fn nothing_is_constructed_where_nothing_applies() {
    let ring = Ring { algorithm: Three, n: 5, l: 2, demon: Central };
    assert_eq!(largest_k(Ring { n: 2, ..ring }), None);
    assert_eq!(largest_k(Ring { demon: Demon::Synchronous, ..ring }), None);
    assert_eq!(largest_k(Ring { demon: Demon::LocallyCentral, ..ring }), Some(12));
    for k in [0, 2, u64::MAX] {
        assert_eq!(constructed_cycle(ring, k, &Budget::default()), None);
    }
}

#[test]
fn limits_are_reported() {
    let ring = Ring { algorithm: Three, n: 40, l: 2, demon: Central };
    let refusal = |ring, limits: Limits| largest(ring, &Budget::start(&limits)).unwrap_err();
    assert!(matches!(refusal(Ring { n: 1001, ..ring }, Limits::new()), Limit::Size(_)));
    assert!(matches!(refusal(Ring { l: u64::MAX, ..ring }, Limits::new()), Limit::Size(_)));
    assert!(matches!(refusal(ring, Limits::new().memory(1000)), Limit::Memory { .. }));
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(refusal(ring, Limits::new().cancel_with(&cancel)), Limit::Interrupted);
}

/// Every tree of this width below `node`, as each node's left share.
fn all_trees(node: usize, width: i64, l: i64) -> Vec<Vec<(usize, i64)>> {
    if width <= l {
        return vec![Vec::new()];
    }
    let mut trees = Vec::new();
    for share in 0..=width - l {
        let rights = all_trees(2 * node + 1, width - l - share, l);
        for left in all_trees(2 * node, share, l) {
            trees.extend(rights.iter().map(|right| [&[(node, share)], &left[..], right].concat()));
        }
    }
    trees
}

#[test]
fn the_search_finds_the_best_of_all_trees() {
    let short = rings(Three, &[6, 10], &[1]);
    for ring in short.into_iter().chain(rings(Three, &[7, 12, 15], &[2, 3, 4, 8])) {
        let l = ring.l as i64;
        let capacities = (0..ring.n as i64 - 1).flat_map(|width| {
            all_trees(1, width, l).into_iter().map(move |shares| {
                let share = |node, _| shares.iter().find(|it| it.0 == node).map_or(0, |it| it.1);
                Pattern::tree(width, l, &share).capacity(ring) as u64
            })
        });
        assert_eq!(largest_k(ring), capacities.max(), "{ring:?}");
    }
}
