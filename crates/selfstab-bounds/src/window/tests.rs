//! Each search against a plainer one: the rules themselves, then the exact search of a window.

use std::time::Duration;

use selfstab_base::Limits;

use super::*;
use crate::{Algorithm, Ring};

const DEMONS: [Demon; 2] = [Demon::Central, Demon::Distributed];

fn rings(
    algorithms: &[Algorithm],
    sizes: impl IntoIterator<Item = usize>,
    largest_l: u64,
) -> Vec<Ring> {
    let mut rings = Vec::new();
    for n in sizes {
        for &algorithm in algorithms {
            for l in 1..=largest_l {
                rings.extend(DEMONS.map(|demon| Ring { algorithm, n, l, demon }));
            }
        }
    }
    rings
}

fn alg3(n: usize, l: u64, demon: Demon) -> Ring {
    Ring { algorithm: Algorithm::Three, n, l, demon }
}

fn window(ring: Ring) -> Window {
    Window::new(ring, &Budget::default()).unwrap()
}

/// The states one step after `state`, by the report's rules and for every choice of the demon.
fn successors(ring: Ring, k: i64, state: &[i64]) -> Vec<Vec<i64>> {
    let (n, l, is_three) = (ring.n, ring.l as i64, ring.algorithm == Algorithm::Three);
    let mut steps = vec![(state.to_vec(), 0)];
    for machine in 0..n {
        let (own, left) = (state[machine], state[(machine + n - 1) % n]);
        let (lead, lag) = ((own - left).rem_euclid(k), (left - own).rem_euclid(k));
        let rules = match (machine, is_three) {
            (0, false) => [(lead < l, own + 1), (false, 0)],
            (0, true) => [(lead < l, left + l), (lead < l - 1, left + l - 1)],
            _ => [(lag > 0, left), (is_three && lag > 1, left - 1)],
        };
        for (before, movers) in steps.clone() {
            let may_move = movers == 0 || ring.demon == Demon::Distributed;
            for &(_, value) in rules.iter().filter(|rule| rule.0 && may_move) {
                let mut after = before.clone();
                after[machine] = value.rem_euclid(k);
                steps.push((after, movers + 1));
            }
        }
    }
    steps.into_iter().skip(1).map(|(state, _)| state).collect()
}

/// Whether some illegal state has an endless illegal run, with no reduction but the shift.
fn has_plain_cycle(ring: Ring, k: i64) -> bool {
    let count = k.pow(ring.n as u32 - 1);
    let index = |state: &[i64]| {
        state[1..].iter().rfold(0, |index, value| index * k + (value - state[0]).rem_euclid(k))
    };
    let mut predecessors = vec![Vec::new(); count as usize];
    let mut exits = vec![0; count as usize];
    for code in 0..count {
        let digits = (0..ring.n as u32 - 1).map(|place| code / k.pow(place) % k);
        let state: Vec<i64> = std::iter::once(0).chain(digits).collect();
        let total: i64 = state.windows(2).map(|pair| (pair[0] - pair[1]).rem_euclid(k)).sum();
        if total > ring.l as i64 {
            for next in successors(ring, k, &state) {
                predecessors[index(&next) as usize].push(code as usize);
                exits[code as usize] += 1;
            }
        }
    }
    let mut ended: Vec<usize> = (0..exits.len()).filter(|&state| exits[state] == 0).collect();
    while let Some(state) = ended.pop() {
        for &before in &predecessors[state] {
            exits[before] -= 1;
            if exits[before] == 0 {
                ended.push(before);
            }
        }
    }
    exits.iter().any(|&left| left > 0)
}

/// Whether the exact search alone finds a cycle, which must replay.
fn has_exact_cycle(window: &Window, floor: u64, k: u64) -> bool {
    let found = exact::find_cycle(&window.ring, floor, k, &window.budget).unwrap();
    found.map(|cycle| window.replayed(&cycle, k).unwrap()).is_some()
}

fn box_total(ring: Ring) -> u64 {
    GapRing::from(ring).box_bounds().sum()
}

#[test]
fn every_k_has_the_verdict_of_a_plain_search() {
    let small = [rings(&Algorithm::ALL, 2..=4, 4), rings(&Algorithm::ALL, 5..=7, 2)].concat();
    for ring in small {
        let mut window = window(ring);
        let is_small = |k: &u64| k.pow(ring.n as u32 - 1) <= 5_000 && *k <= box_total(ring) + 2;
        for k in (ring.l + 1..).take_while(is_small) {
            let fails = has_plain_cycle(ring, k as i64);
            let exactly = (1..=box_total(ring) / k).any(|w| has_exact_cycle(&window, w * k, k));
            assert_eq!(exactly, fails, "exact search of {ring:?}, k = {k}");
            let searched = window.searched_cycle(k).unwrap().is_some();
            assert_eq!(searched, fails, "search of {ring:?}, k = {k}");
            assert_eq!(window_fails(ring, k), fails, "verdict of {ring:?}, k = {k}");
        }
    }
}

fn window_fails(ring: Ring, k: u64) -> bool {
    window(ring).decide(k).unwrap().counterexample.is_some()
}

/// Patterns rule out every window from `stable_from` on, and the exact search must agree.
fn confirm_by_exact_search(ring: Ring) {
    let mut window = window(ring);
    let stable_from = window.stable_from().unwrap();
    for floor in stable_from - 1..=box_total(ring) {
        let is_last_to_fail = floor < stable_from;
        assert_eq!(has_exact_cycle(&window, floor, floor), is_last_to_fail, "{ring:?} at {floor}");
    }
}

#[test]
fn the_exact_search_confirms_what_patterns_prove() {
    let three = [Algorithm::Three];
    [rings(&three, 3..=6, 8), rings(&three, 7..=8, 3)]
        .concat()
        .into_iter()
        .for_each(confirm_by_exact_search);
}

#[test]
#[ignore = "takes minutes"]
fn the_exact_search_confirms_larger_rings() {
    let three = [Algorithm::Three];
    [rings(&three, 7..=9, 8), rings(&three, 10..=11, 3)]
        .concat()
        .into_iter()
        .for_each(confirm_by_exact_search);
}

#[test]
fn answers_do_not_depend_on_the_threads() {
    // With 23 machines the tree has several batches of leaves.
    let outcomes = [1, 2, 5].map(|threads| {
        let budget = Budget::start(&Limits::new().threads(threads));
        let mut window = Window::new(alg3(23, 2, Demon::Central), &budget).unwrap();
        let least = window.stable_from().unwrap();
        let proof = window.prove(least).unwrap().cloned();
        let mut window = Window::new(alg3(11, 4, Demon::Distributed), &budget).unwrap();
        (proof, window.searched_cycle(71).unwrap())
    });
    assert!(outcomes[0].1.is_some());
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn stabilization_is_not_monotone_in_k() {
    let ring = alg3(3, 1, Demon::Central);
    assert_eq!([2, 3, 4].map(|k| window_fails(ring, k)), [false, true, false]);
    assert_eq!(window(ring).stable_from().unwrap(), 4);
}

#[test]
fn a_limit_leaves_an_interval_around_the_answer() {
    let ring = alg3(28, 2, Demon::Central);
    let stopped = |limits: Limits| Window::new(ring, &Budget::start(&limits)).unwrap();
    let mut short_of_memory = stopped(Limits::new().memory(1 << 20));
    assert!(matches!(
        short_of_memory.stable_from().unwrap_err().limit(),
        Some(Limit::Memory { .. })
    ));
    assert_eq!((short_of_memory.failed, short_of_memory.proved_from()), (323, 334));
    let mut out_of_time = stopped(Limits::new().timeout(Duration::ZERO));
    assert_eq!(out_of_time.stable_from().unwrap_err().limit(), Some(Limit::Timeout));
    assert_eq!((out_of_time.failed, out_of_time.proved_from()), (2, 350));
    assert_eq!(out_of_time.decide(324).unwrap_err().limit(), Some(Limit::Timeout));
}

#[test]
fn what_is_out_of_reach_is_refused() {
    let budget = Budget::default();
    let central = |n, l| alg3(n, l, Demon::Central);
    let unfit = [central(1, 2), central(5, 0), central(usize::MAX, 2), central(5, u64::MAX)];
    for ring in unfit.into_iter().chain([alg3(5, 2, Demon::Synchronous)]) {
        assert!(matches!(Window::new(ring, &budget).err(), Some(Limit::Size(_))), "{ring:?}");
    }
    let mut large = window(central(41, 2));
    assert_eq!(large.decide(600).unwrap().basis, Basis::Construction);
    assert!(matches!(large.decide(690).unwrap_err().limit(), Some(Limit::Size(_))));
    assert_eq!(large.decide(705).unwrap(), Decided { basis: Basis::Lemma, counterexample: None });
    let by_weights = window(central(41, 8)).decide(895).unwrap();
    assert_eq!(by_weights, Decided { basis: Basis::Search, counterexample: None });
    assert_eq!(large.decide(u64::MAX).unwrap().basis, Basis::Lemma);
    assert!(large.stable_from().is_err() && (601..large.proved_from()).contains(&large.failed));
}

#[test]
fn a_cycle_that_does_not_replay_is_a_defect_and_no_limit() {
    let mut window = window(alg3(5, 2, Demon::Central));
    let mut cycle = window.search(12).unwrap().unwrap();
    cycle.steps.pop();
    window.searched.insert(12, Some(cycle));
    assert_eq!(window.decide(12).unwrap_err().kind(), selfstab_base::ErrorKind::Internal);
}
