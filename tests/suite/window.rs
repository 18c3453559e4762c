//! The window engine against independent programs, the explicit engine and the report's theorems.

use selfstab_base::Budget;
use selfstab_bounds::window::{Window, covers};
use selfstab_bounds::{Algorithm, Ring};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_state::{Demon, Verdict, Violation};

const DEMONS: [Demon; 2] = [Demon::Central, Demon::Distributed];

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split(',').collect())
}

fn ring(algorithm: &str, demon: &str, n: &str, l: &str) -> Ring {
    Ring {
        algorithm: Algorithm::from_name(algorithm).unwrap(),
        demon: Demon::from_name(demon).unwrap(),
        n: n.parse().unwrap(),
        l: l.parse().unwrap(),
    }
}

fn fails(window: &mut Window, k: u64) -> bool {
    let found = window.decide(k).unwrap().counterexample;
    found.inspect(|it| assert_eq!(it.violation, Violation::Cycle)).is_some()
}

#[test]
fn every_reference_value_of_stable_from() {
    let budget = Budget::default();
    for row in rows(include_str!("../data/alg3-stable-from.csv")) {
        let mut window = Window::new(ring("alg3", row[0], row[1], row[2]), &budget).unwrap();
        assert_eq!(window.stable_from().unwrap().to_string(), row[3], "{row:?}");
    }
}

#[test]
fn every_reference_verdict() {
    let budget = Budget::default();
    let mut compared = 0;
    for row in rows(include_str!("../data/small-rings.csv")) {
        let (ring, k) = (ring(row[0], row[1], row[2], row[3]), row[4].parse().unwrap());
        if covers(&ring.into(), k) {
            assert_eq!(
                fails(&mut Window::new(ring, &budget).unwrap(), k),
                row[5] == "fails",
                "{row:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 200);
}

/// Every k up to two past `stable_from`, while the orbits number at most `orbits`.
fn compare_with_the_explicit_engine(orbits: u64) {
    let budget = Budget::default();
    for (algorithm, demon) in Algorithm::ALL.into_iter().flat_map(|it| DEMONS.map(|by| (it, by))) {
        for (n, l) in (2..=8).flat_map(|n| (1..=6).map(move |l| (n, l))) {
            let ring = Ring { algorithm, n, l, demon };
            let mut window = Window::new(ring, &budget).unwrap();
            let all = l + 1..=window.stable_from().unwrap() + 2;
            for k in all.take_while(|k| k.pow(n as u32 - 1) <= orbits) {
                let protocol = ring.protocol(k).unwrap();
                let problem = Problem::new(&protocol, demon, &budget);
                let explicit = Portfolio::new(Engine::Explicit).decide(problem).unwrap().verdict;
                assert!(!matches!(explicit, Verdict::Undecided(_)));
                assert_eq!(
                    fails(&mut window, k),
                    explicit != Verdict::Stabilizes,
                    "{ring:?}, k = {k}"
                );
            }
        }
    }
}

#[test]
fn every_k_has_the_explicit_verdict() {
    compare_with_the_explicit_engine(30_000);
}

#[test]
#[ignore = "takes minutes"]
fn every_k_of_larger_rings_has_the_explicit_verdict() {
    compare_with_the_explicit_engine(30_000_000);
}

fn theorems_4_8_and_4_11(sizes: impl Iterator<Item = usize>) {
    let budget = Budget::default();
    for (n, l) in sizes.flat_map(|n| (1..=8).map(move |l| (n, l))) {
        for (demon, extra) in DEMONS.into_iter().zip([1, 2]) {
            let ring = Ring { algorithm: Algorithm::Two, n, l, demon };
            let least = (n as u64 - 2) * l + extra;
            let mut window = Window::new(ring, &budget).unwrap();
            assert_eq!(window.stable_from().unwrap(), least, "{ring:?}");
            assert!((l + 1..least).all(|k| fails(&mut window, k)), "{ring:?}");
        }
    }
}

#[test]
fn theorems_4_8_and_4_11_up_to_10_machines() {
    theorems_4_8_and_4_11(3..=10);
}

#[test]
#[ignore = "for the release profile"]
fn theorems_4_8_and_4_11_up_to_30_machines() {
    theorems_4_8_and_4_11(3..=30);
}
