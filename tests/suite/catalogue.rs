//! The classic algorithms have the verdicts that their files claim, and the known worst times.

use selfstab_base::{Budget, Limits};
use selfstab_engine::{Engine, Portfolio, Problem};
use selfstab_lang::{Program, catalogue};
use selfstab_state::{Demon, Protocol, TimeUnit, Verdict, Violation, Worst};

fn instance(name: &str, values: &[(&str, i64)]) -> Protocol {
    let params = values.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    catalogue::find(name).unwrap().program().instantiate(&params).unwrap()
}

fn violation(protocol: &Protocol, demon: Demon) -> Option<Violation> {
    let budget = Budget::default();
    match Portfolio::new(Engine::Auto)
        .decide(Problem::new(protocol, demon, &budget))
        .unwrap()
        .verdict
    {
        Verdict::Stabilizes => None,
        Verdict::Fails(found) => Some(found.violation),
        Verdict::Undecided(limit) => panic!("{limit}"),
    }
}

fn worst(protocol: &Protocol, demon: Demon, measure: TimeUnit) -> i64 {
    let budget = Budget::start(&Limits::new());
    let timing = Portfolio::new(Engine::Auto)
        .time(Problem::new(protocol, demon, &budget), &[measure])
        .unwrap();
    match timing.1[..] {
        [(_, Worst::Attained { count, .. })] => count as i64,
        _ => panic!("{timing:?}"),
    }
}

#[test]
fn dijkstras_ring_has_the_published_least_k() {
    for n in 3..=6 {
        for (demon, least) in [(Demon::Central, n - 1), (Demon::Distributed, n)] {
            for k in 1..=n + 1 {
                let found = violation(&instance("dijkstra-k", &[("n", n), ("k", k)]), demon);
                assert_eq!(found.is_none(), k >= least, "n = {n}, k = {k}, {demon}: {found:?}");
            }
        }
    }
}

/// The formula is Altisen, Corbineau and Devismes's, doi:10.1016/j.tcs.2022.11.019.
#[test]
fn dijkstras_ring_takes_the_published_number_of_steps() {
    for (n, k) in (3..=8).map(|n| (n, n)).chain([(3, 5), (4, 7), (5, 6)]) {
        let steps = if n == 3 { 3 } else { 3 * n * (n - 1) / 2 - n - 1 };
        let ring = instance("dijkstra-k", &[("n", n), ("k", k)]);
        assert_eq!(worst(&ring, Demon::Distributed, TimeUnit::Steps), steps, "n = {n}, k = {k}");
    }
}

#[test]
fn dijkstras_ring_takes_the_reference_moves_and_rounds() {
    for (n, moves, rounds) in [(3, 8, 3), (4, 17, 5), (5, 29, 7)] {
        let ring = instance("dijkstra-k", &[("n", n), ("k", n)]);
        assert_eq!(worst(&ring, Demon::Distributed, TimeUnit::Moves), moves);
        assert_eq!(worst(&ring, Demon::Distributed, TimeUnit::Rounds), rounds);
    }
}

#[test]
fn dijkstras_small_machines_take_the_reference_moves() {
    for (name, first, moves) in
        [("dijkstra-3", 4, [10, 22, 39, 57]), ("dijkstra-4", 3, [2, 7, 13, 21])]
    {
        for (n, moves) in (first..).zip(moves) {
            let found = worst(&instance(name, &[("n", n)]), Demon::Central, TimeUnit::Moves);
            assert_eq!(found, moves, "{name}, n = {n}");
        }
    }
}

#[test]
fn the_small_machines_stabilize_under_every_demon() {
    for (name, least) in [("dijkstra-3", 3), ("dijkstra-4", 2), ("ghosh", 2)] {
        for n in least..=7 {
            for &demon in Demon::ALL {
                assert_eq!(
                    violation(&instance(name, &[("n", n)]), demon),
                    None,
                    "{name} {n} {demon}"
                );
            }
        }
    }
}

/// The tight bound is in the abstract of doi:10.1134/s1064230721020131.
#[test]
fn ghoshs_chain_takes_the_published_number_of_moves() {
    for n in 4..=8 {
        let moves = worst(&instance("ghosh", &[("n", n)]), Demon::Central, TimeUnit::Moves);
        assert_eq!(moves, (n - 1) * (n - 3), "n = {n}");
    }
}

#[test]
fn unison_on_four_machines_has_the_reference_verdicts() {
    for k in 2..=8 {
        let chain = instance("unison", &[("n", 4), ("k", k)]);
        if k == 2 || k == 4 {
            assert_eq!(violation(&chain, Demon::Synchronous), Some(Violation::Cycle));
        } else {
            assert_eq!(worst(&chain, Demon::Synchronous, TimeUnit::Steps), 7, "k = {k}");
        }
        for demon in [Demon::Central, Demon::Distributed, Demon::LocallyCentral] {
            assert!(violation(&chain, demon).is_some());
        }
    }
}

#[test]
fn colouring_and_matching_need_neighbours_to_take_turns() {
    for n in 3..=7 {
        let colouring = |k| instance("colouring", &[("n", n), ("k", k)]);
        for ring in [colouring(3), colouring(4), instance("matching", &[("n", n)])] {
            assert_eq!(violation(&ring, Demon::Central), None);
            assert_eq!(violation(&ring, Demon::LocallyCentral), None);
            assert_eq!(violation(&ring, Demon::Distributed), Some(Violation::Cycle));
            assert_eq!(violation(&ring, Demon::Synchronous), Some(Violation::Cycle));
        }
    }
}

#[test]
fn keeping_more_privileges_never_needs_fewer_states() {
    let least_k = |c| {
        let ring = |k| instance("alg3-keep", &[("n", 4), ("l", 3), ("k", k), ("c", c)]);
        (4..20).find(|&k| violation(&ring(k), Demon::Central).is_none()).unwrap()
    };
    let alg3 = |k| instance("alg3", &[("n", 4), ("l", 3), ("k", k)]);
    assert_eq!(Some(least_k(1)), (4..20).find(|&k| violation(&alg3(k), Demon::Central).is_none()));
    assert!([0, 1, 2].map(least_k).is_sorted());
}

#[test]
fn the_stored_sample_stabilizes() {
    let program = Program::parse(include_str!("../samples/every-feature.stab")).unwrap();
    let chain = program.instantiate(&[("n".to_owned(), 3)].into()).unwrap();
    assert_eq!(violation(&chain, Demon::Distributed), None);
}
