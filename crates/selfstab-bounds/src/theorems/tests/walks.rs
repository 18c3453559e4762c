//! The walks theorem: its quick evaluation against a plain one, and its bound against real patterns.

use selfstab_base::Budget;

use super::super::walks::{Account, Stretch, ratio, worst_stretch};
use super::super::*;
use super::*;

fn central(n: usize) -> Ring {
    Ring { algorithm: Algorithm::Three, n, l: 2, demon: Demon::Central }
}

/// Tiers with any threshold, whose budgets are near the standard ones or far from them.
fn random_accounts(widest: usize, random: &mut ChaCha8Rng) -> Vec<Account> {
    let noise = [0, 2, widest as u16][random.random_range(0..3)];
    let disturbed = |mut tier: Tier| {
        tier.budgets.iter_mut().for_each(|budget| *budget += random.random_range(0..=noise));
        if noise > 0 {
            tier.threshold = random.random_range(3..widest);
        }
        Account::new(&tier)
    };
    standard::tiers(widest).into_iter().map(disturbed).collect()
}

#[test]
fn the_worst_part_is_the_worst_of_all() {
    let mut random = seeded();
    for widest in 5..=60 {
        let accounts = random_accounts(widest, &mut random);
        for length in 1..=widest {
            let each = (1..=length.div_ceil(2)).map(|part| Stretch { length, part });
            let plain = each.map(|stretch| ratio(&accounts, stretch)).max();
            assert_eq!(Some(ratio(&accounts, worst_stretch(&accounts, length))), plain);
        }
    }
}

#[test]
fn some_probe_of_a_random_pattern_stays_within_the_bound() {
    let (mut random, mut nearest) = (seeded(), 0.0f64);
    for _ in 0..200 {
        let (n, l) = (random.random_range(8..=70), random.random_range(1..=3));
        let (widest, accounts) = (n + l - 2, random_accounts((n + l - 2) as usize, &mut random));
        let lengths = Vec::from_iter((0..4).map(|_| random.random_range(2 * widest / 3..=widest)));
        let pattern =
            Vec::from_iter(lengths.iter().map(|&it| random_stretch(n, l, it, &mut random)));
        let range = |first: usize| {
            let (mut total, mut stride) = (0, widest - 1);
            for stretch in pattern.iter().cycle().skip(first).take(widest as usize) {
                let (travelled, left) = cross(stretch, stride, l);
                (total, stride) = (total + travelled, left);
            }
            total
        };
        // The theorem needs only the stretches that the pattern has.
        let worst = |&length: &i64| ratio(&accounts, worst_stretch(&accounts, length as usize));
        let bound = lengths.iter().map(worst).map(|(phi, births)| phi / births).max().unwrap();
        let least = (0..pattern.len()).map(range).min().unwrap();
        assert!(least <= bound, "{pattern:?}");
        nearest = nearest.max(least as f64 / bound as f64);
    }
    assert!(nearest > 0.9, "{nearest}");
}

#[test]
fn the_standard_tiers_give_the_values_that_coq_computes() {
    let bounds = [200, 400, 1000].map(|n| proved_bound(central(n), None).unwrap());
    assert_eq!(bounds, [15_933, 62_964, 389_555]);
    assert_eq!(
        proved_bound(Ring { demon: Demon::Distributed, ..central(200) }, None),
        Some(15_935)
    );
}

#[test]
fn a_fit_lowers_the_bound_but_not_to_a_k_that_fails() {
    for (n, l) in [(30, 1), (30, 8), (45, 2)] {
        let (ring, budget) = (Ring { l, ..central(n) }, Budget::default());
        let mut walks = Walks::new(ring).unwrap();
        walks.lower_to(u64::MAX, &budget).unwrap();
        let first = walks.best().unwrap().0;
        assert_eq!(first, Walks::new(ring).unwrap().unfitted(None).unwrap());
        walks.lower_to(0, &budget).unwrap();
        let failing = crate::witness::largest(ring, &budget).unwrap().unwrap().k;
        assert!((failing + 1..first - 5).contains(&walks.best().unwrap().0), "{ring:?}");
        assert!(walks.may_reach(walks.best().unwrap().0));
    }
}
