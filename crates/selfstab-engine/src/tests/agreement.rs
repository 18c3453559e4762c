//! Both engines, with and without symmetry and on several threads, against the oracle.

use std::collections::{BTreeMap, BTreeSet};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limits};
use selfstab_state::encoding::Encoding;
use selfstab_state::{Demon, Fairness, Protocol, Shift, TimeUnit, Verdict, Violation, Worst};

use super::oracle::{Oracle, all_states, steps};
use super::protocol;
use super::random::random_protocol;
use crate::Shortcuts::{Always, Never, WhereLarge};
use crate::analysis::{Analysis, Marks};
use crate::model::{Model, symmetry};
use crate::symbolic::Symbolic;
use crate::{Engine, Portfolio, Problem, Thresholds};

/// More with `SELFSTAB_SEEDS=5000 cargo test --release -p selfstab-engine`.
pub fn seeds(usually: u64) -> std::ops::Range<u64> {
    0..std::env::var("SELFSTAB_SEEDS").map_or(usually, |seeds| seeds.parse().unwrap())
}

/// Compares every demon and fairness, and counts the kinds of outcome.
fn compare(text: &str, measures: &[TimeUnit], seen: &mut BTreeMap<String, usize>) {
    let protocol = protocol(text);
    let budgets = [1, 2, 5].map(|threads| Budget::start(&Limits::new().threads(threads)));
    for &demon in Demon::ALL {
        let oracle = Oracle::new(&protocol, demon);
        let mut times = None;
        for &fairness in Fairness::ALL {
            let violation = oracle.violations(fairness).first().copied();
            *seen.entry(format!("{violation:?}")).or_default() += 1;
            let tiny = itertools::iproduct!([true, false], [Never, Always], [Thresholds::TINY]);
            let usual = [(true, WhereLarge, Thresholds::USUAL), (false, Always, Thresholds::USUAL)];
            for (symmetry, shortcuts, thresholds) in tiny.chain(usual) {
                let context = format!(
                    "{demon}, {fairness}, symmetry {symmetry}, {shortcuts:?}, {thresholds:?}\n{text}"
                );
                let run = |engine, budget| {
                    let problem = Problem {
                        notion: fairness.into(),
                        symmetry,
                        shortcuts,
                        thresholds,
                        ..Problem::new(&protocol, demon, budget)
                    };
                    let found = Portfolio::new(engine).time(problem, measures);
                    let (finding, times) =
                        found.unwrap_or_else(|error| panic!("{error}: {engine}, {context}"));
                    (finding.verdict, times)
                };
                let timing = run(Engine::Symbolic, &budgets[0]);
                let threads =
                    if fairness == Fairness::None { &budgets[..] } else { &budgets[1..2] };
                // With shortcuts, each engine has its own way to a worst run.
                let explicit = Vec::from_iter(threads.iter().map(|it| run(Engine::Explicit, it)));
                let counts =
                    |times: &[(_, Worst)]| Vec::from_iter(times.iter().map(|it| count(&it.1)));
                assert!(explicit.iter().all(|it| *it == explicit[0]), "{context}");
                assert!(shortcuts == Always || explicit[0] == timing, "{context}");
                assert_eq!(
                    (&explicit[0].0, counts(&explicit[0].1)),
                    (&timing.0, counts(&timing.1)),
                    "{context}"
                );
                match timing.0 {
                    Verdict::Fails(found) => {
                        assert_eq!(Some(found.violation), violation, "{context}")
                    }
                    verdict => {
                        assert_eq!((verdict, violation), (Verdict::Stabilizes, None), "{context}");
                        let counts = counts(&timing.1);
                        let expected = || measures.iter().map(|&it| oracle.worst(it)).collect();
                        assert_eq!(
                            &counts,
                            times.get_or_insert_with::<_>(expected) as &Vec<_>,
                            "{context}"
                        );
                        *seen
                            .entry(format!("unbounded: {}", counts.contains(&None)))
                            .or_default() += 1;
                    }
                }
            }
        }
    }
}

pub fn count(worst: &Worst) -> Option<u64> {
    match worst {
        Worst::Attained { count, .. } | Worst::Counted(count) => Some(*count),
        Worst::Unbounded => None,
        Worst::Undecided(limit) => panic!("{limit}"),
    }
}

#[test]
fn verdicts_and_times_of_small_protocols() {
    let mut seen = BTreeMap::new();
    for seed in seeds(150) {
        compare(&random_protocol(seed, 100), TimeUnit::ALL, &mut seen);
    }
    let violations = Violation::ALL
        .iter()
        .filter(|it| ![Violation::Trap, Violation::Invariant].contains(it))
        .map(|it| format!("Some({it:?})"));
    for kind in violations.chain(["unbounded: true".into(), "unbounded: false".into()]) {
        assert!(seen.contains_key(&kind), "no case of {kind} in {seen:?}");
    }
}

#[test]
fn verdicts_of_protocols_that_span_many_slabs() {
    let mut seen = BTreeMap::new();
    for seed in seeds(12) {
        compare(&random_protocol(seed, 4200), &[], &mut seen);
    }
    assert!(seen.len() >= 4, "{seen:?}");
}

#[test]
fn the_steps_of_the_semantics_are_those_that_the_oracle_spells_out() {
    for seed in seeds(40) {
        let protocol = protocol(&random_protocol(seed, 100));
        for (state, &demon) in itertools::iproduct!(all_states(&protocol), Demon::ALL) {
            let (mut listed, mut spelt) =
                (protocol.steps(demon, &state).unwrap(), steps(&protocol, demon, &state));
            assert!(listed.len() as u64 <= protocol.most_steps(demon, &state).unwrap());
            listed.sort();
            spelt.sort();
            assert_eq!(listed, spelt, "seed {seed}, {demon}");
        }
    }
}

#[test]
fn the_order_of_the_levels_changes_no_verdict() {
    let budget = Budget::default();
    for seed in seeds(60) {
        let protocol = protocol(&random_protocol(seed, 100));
        let mut order: Vec<usize> = (0..protocol.machines().len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let shift = symmetry::find(&protocol, Thresholds::TINY, &budget).unwrap();
        let encoding =
            Encoding::in_order(&protocol, shift, Thresholds::TINY.grain, &order).unwrap();
        let mut sets = Symbolic::new(encoding.widths.clone(), Thresholds::TINY, &budget).unwrap();
        let mut model = Model::new(encoding, Thresholds::TINY, &budget).unwrap();
        for &demon in Demon::ALL {
            let fairness = Fairness::ALL[seed as usize % 3];
            let (problem, encoding) = (
                Problem {
                    notion: fairness.into(),
                    thresholds: Thresholds::TINY,
                    ..Problem::new(&protocol, demon, &budget)
                },
                model.encoding.clone(),
            );
            let mut analysis =
                Analysis::new(problem, Marks::None, &encoding, &mut model, &mut sets).unwrap();
            let found = analysis.violation().unwrap();
            let expected = Oracle::new(&protocol, demon).violations(fairness);
            assert_eq!(found.map(|it| it.violation), expected.first().copied(), "seed {seed}");
        }
    }
}

fn is_symmetry(protocol: &Protocol, shift: &Shift) -> bool {
    let states: BTreeSet<_> = all_states(protocol).collect();
    let next = |state: &[i64], amount| -> BTreeSet<_> {
        let steps = protocol.steps(Demon::Central, state).unwrap().into_iter();
        steps.map(|(moves, next)| (moves, shift.apply(protocol, &next, amount))).collect()
    };
    states.iter().all(|state| {
        let shifted = shift.apply(protocol, state, 1);
        let is_fine = |state| (protocol.is_legal(state), protocol.is_safe(state));
        states.contains(&shifted)
            && is_fine(state) == is_fine(&shifted)
            && next(state, 1) == next(&shifted, 0)
    })
}

#[test]
fn a_symmetry_is_found_exactly_where_there_is_one() {
    let (mut evident, mut searched, mut none) = (0, 0, 0);
    for seed in seeds(300) {
        let text = random_protocol(seed, 300);
        let protocol = protocol(&text);
        let mut candidates = Shift::candidates(&protocol).into_iter();
        match symmetry::find(&protocol, Thresholds::TINY, &Budget::default()).unwrap() {
            Some(shift) => {
                assert!(is_symmetry(&protocol, &shift), "{text}");
                *if shift.is_evident(&protocol) { &mut evident } else { &mut searched } += 1;
            }
            // The proof also covers tuples that `assume` rules out, so there it may miss one.
            None if text.contains("assume") => {}
            None => {
                assert!(!candidates.any(|shift| is_symmetry(&protocol, &shift)), "{text}");
                none += 1;
            }
        }
    }
    assert!(evident.min(searched).min(none) >= 10, "{evident}, {searched}, {none}");
}
