//! The search modulo shift against a plain one on the integers, and against broken rules.

use std::collections::HashMap;

use selfstab_base::{Budget, FastSet, Limits};
use selfstab_engine::Portfolio;
use selfstab_engine::graph::System;
use selfstab_state::{Demon, Protocol, Verdict, Violation};

use super::*;

/// A protocol, with its spread.
type Instance = (Protocol, i64);

fn instance(program: &Program, n: i64, l: i64, spread: i64) -> Instance {
    let params = [("n", n), ("l", l), ("spread", spread)].map(|(name, it)| (name.to_owned(), it));
    (program.instantiate(&params.into()).unwrap(), spread)
}

fn solve((protocol, spread): &Instance, demon: Demon) -> (Verdict, Vec<(TimeUnit, Worst)>) {
    let budget = Budget::start(&Limits::new().memory(1 << 27));
    let problem =
        Problem { starts: Starts::Spread(*spread), ..Problem::new(protocol, demon, &budget) };
    let found =
        Portfolio::new(Engine::Auto).with(Unbounded::default()).time(problem, TimeUnit::ALL);
    found.map(|(finding, times)| (finding.verdict, times)).unwrap()
}

fn counts(instance: &Instance, demon: Demon) -> Vec<u64> {
    let (verdict, times) = solve(instance, demon);
    assert_eq!(verdict, Verdict::Stabilizes);
    let count = |(_, worst): &(TimeUnit, Worst)| match worst {
        Worst::Attained { count, .. } => *count,
        other => panic!("{other:?}"),
    };
    times.iter().map(count).collect()
}

/// The worst steps, moves and rounds from a state and the machines that its round waits for.
fn plain_worst(
    protocol: &Protocol,
    demon: Demon,
    place: (State, Vec<usize>),
    known: &mut HashMap<(State, Vec<usize>), [u64; 3]>,
) -> [u64; 3] {
    let (state, waiting) = &place;
    if let Some(&worst) = known.get(&place) {
        return worst;
    }
    let mut worst = [0; 3];
    if !protocol.is_legal(state).unwrap() {
        let opens = waiting.is_empty();
        let waiting = if opens { protocol.privileged(state).unwrap() } else { waiting.clone() };
        for (moves, next) in protocol.steps(demon, state).unwrap() {
            let mut still = protocol.privileged(&next).unwrap();
            still.retain(|it| waiting.contains(it) && moves.iter().all(|m| m.machine != *it));
            let rest = plain_worst(protocol, demon, (next, still), known);
            let here = [1, moves.len() as u64, opens.into()];
            worst = [0, 1, 2].map(|measure| worst[measure].max(here[measure] + rest[measure]));
        }
    }
    known.insert(place, worst);
    worst
}

#[test]
fn the_worst_runs_at_spread_six_take_24_and_31_steps() {
    let steps = Variant::ALL
        .map(|variant| counts(&instance(variant.program(), 4, 2, 6), Demon::Central)[0]);
    assert_eq!(steps, [24, 31]);
}

#[test]
fn times_agree_with_a_plain_search_of_the_integers() {
    for (n, l, spread) in [(2, 1, 0), (2, 3, 5), (3, 1, 4), (3, 2, 1), (3, 3, 4), (4, 2, 3)] {
        for (variant, &demon) in
            Variant::ALL.iter().flat_map(|&v| Demon::ALL.iter().map(move |d| (v, d)))
        {
            let instance = instance(variant.program(), n, l, spread);
            let (mut worst, mut known) = ([0; 3], HashMap::new());
            for index in 0..(spread + 1).pow(n as u32) {
                let digit = |place| index / (spread + 1).pow(place) % (spread + 1) - 2;
                let start = ((0..n as u32).map(digit).collect(), Vec::new());
                let here = plain_worst(&instance.0, demon, start, &mut known);
                worst = [0, 1, 2].map(|measure| worst[measure].max(here[measure]));
            }
            assert_eq!(counts(&instance, demon), worst, "{variant:?} {demon} {n} {l} {spread}");
        }
    }
}

#[test]
fn there_is_one_start_for_each_orbit() {
    let (protocol, spread) = instance(Variant::One.program(), 4, 2, 6);
    let orbits =
        Orbits { protocol: &protocol, demon: Demon::Central, values: Values::Spread(spread) };
    let starts: Vec<State> = orbits.starts().collect();
    assert_eq!(starts.len(), 7usize.pow(4) - 6usize.pow(4));
    assert_eq!(starts.iter().collect::<FastSet<_>>().len(), starts.len());
}

#[test]
fn broken_rules_give_each_violation() {
    let legal = "legal all(i in 1..n-1: S[i-1] >= S[i]) and S[0] - S[n-1] <= l";
    for (old, new, expected) in [
        (legal, "legal S[0] == S[n-1] + 9", Violation::Cycle),
        ("S[0] := S[0] + 1", "S[0] := S[0]", Violation::Cycle),
        ("S[i] != S[i-1]", "S[i] < S[i-1]", Violation::Deadlock),
        ("S[0] - S[n-1] <= l", "S[0] - S[n-1] < l", Violation::Closure),
        ("privileged(i)) <= l", "privileged(i)) < l", Violation::Safety),
        ("abs(S[0] - S[n-1]) < l", "false", Violation::Starvation),
    ] {
        let program = Program::parse(&Variant::One.source().replace(old, new)).unwrap();
        let (Verdict::Fails(found), worst) = solve(&instance(&program, 3, 2, 3), Demon::Central)
        else {
            panic!("{new}")
        };
        assert_eq!((found.violation, worst.len()), (expected, 0), "{new}");
    }
}

#[test]
fn a_search_that_is_too_large_is_undecided() {
    for (n, l, spread, demon) in [
        (30, 2, 6, Demon::Central),
        (13, 2, 0, Demon::Distributed),
        (2, 1 << 40, 6, Demon::Central),
        (2, 2, i64::MAX, Demon::Central),
    ] {
        let (verdict, _) = solve(&instance(Variant::OnePrime.program(), n, l, spread), demon);
        assert!(matches!(verdict, Verdict::Undecided(_)), "{n} {l} {spread}");
    }
}
