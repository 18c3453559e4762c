//! The bfs engine on symmetric protocols: against the oracle, and against itself without symmetry and on more threads.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Limits, Named};
use selfstab_state::{Demon, Fairness, Notion, Protocol, Stabilization, TimeUnit, Verdict};

use super::agreement::{count, seeds};
use super::automorphisms::on_graph;
use super::oracle::Oracle;
use super::random::{random_claims, random_demands, random_protocol, with_shared_writes};
use super::refined::refined;
use super::{graphs, protocol, random_lottery_protocol};
use crate::Shortcuts::{Always, Never};
use crate::chance::{Accuracy, Bracket, Quantity, measure};
use crate::{Engine, Portfolio, Problem, Thresholds};

/// Compares one notion under each demon, and notes what was `seen`.
fn compare(
    protocol: &Protocol,
    rng: &mut ChaCha8Rng,
    budgets: &[Budget],
    about: &str,
    seen: &mut BTreeSet<String>,
) {
    for &demon in Demon::CHOICES {
        let stabilization = if rng.random_bool(0.7) {
            Stabilization::Strong
        } else {
            *Stabilization::ALL.choose(rng).unwrap()
        };
        let faults = rng.random_bool(0.2).then(|| rng.random_range(0..3));
        let notion = Notion {
            lowering: Default::default(),
            fairness: *Fairness::CHOICES.choose(rng).unwrap(),
            stabilization,
            faults,
        };
        if notion.suits(protocol, demon).is_err() {
            continue;
        }
        let units = if notion.has_times().is_ok() { TimeUnit::CHOICES } else { &[] };
        let solve = |engine, symmetry, shortcuts, budget| {
            let problem = Problem {
                notion,
                symmetry,
                shortcuts,
                thresholds: Thresholds::TINY,
                ..Problem::new(protocol, demon, budget)
            };
            let found = match units {
                [] => Portfolio::new(engine).decide(problem).map(|finding| (finding, Vec::new())),
                _ => Portfolio::new(engine).time(problem, units),
            };
            found.map_err(|error| error.to_string())
        };
        let (oracle, context) = (
            Oracle::new(protocol, demon).narrowed(faults),
            format!("{demon}, {notion:?}\n{about}"),
        );
        let expected = oracle.map(|oracle| match oracle.violations(notion).first() {
            None => Ok(units.iter().map(|&unit| oracle.worst(unit)).collect_vec()),
            Some(&violation) => Err(violation),
        });
        let by_diagrams = solve(Engine::Symbolic, false, Never, &budgets[0]);
        let surely = by_diagrams.as_ref().ok().and_then(|(finding, _)| finding.surely);
        let by_diagrams = by_diagrams.map(|(finding, _)| finding.census);
        // With shortcuts, twins are sorted or refined however few they are. Without, the whole group is listed.
        for (symmetry, shortcuts) in [(true, Always), (true, Never), (false, Never)] {
            let context = format!("symmetry {symmetry}, {shortcuts:?}, {context}");
            let found = solve(Engine::Bfs, symmetry, shortcuts, &budgets[0]);
            assert_eq!(
                found,
                solve(Engine::Bfs, symmetry, shortcuts, &budgets[rng.random_range(1..3)]),
                "{context}"
            );
            let (Ok((finding, times)), Ok(Some(census))) = (&found, &by_diagrams) else {
                assert_eq!(
                    (found.err(), &expected),
                    (by_diagrams.clone().err(), &None),
                    "{context}"
                );
                continue;
            };
            let outcome = match &finding.verdict {
                Verdict::Fails(found) => Err(found.violation),
                _ => Ok(times.iter().map(|(_, worst)| count(worst)).collect_vec()),
            };
            assert_eq!(finding.surely, surely, "{context}");
            let own = finding.census.clone().unwrap();
            let reached = census.reached.clone().or(own.reached.clone());
            assert_eq!(
                (Some(&outcome), own),
                (expected.as_ref(), crate::Census { reached, ..census.clone() }),
                "{context}"
            );
            if finding.automorphisms.is_some() {
                let kind = outcome.map(|times| times.contains(&None));
                seen.insert(format!("{kind:?} {}", notion.fairness != Fairness::None));
            }
        }
    }
}

fn budgets() -> [Budget; 3] {
    [1, 2, 5].map(|threads| Budget::start(&Limits::new().threads(threads)))
}

#[test]
fn every_notion_on_symmetric_graphs() {
    let (budgets, mut seen) = (budgets(), BTreeSet::new());
    for seed in seeds(150) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut text = graphs::random_text(seed);
        if seed % 3 == 0 {
            text = random_claims(&text, "", rng).replace("for i in 0..n-1:", "for i in {0}:");
        }
        if seed % 4 == 1 {
            text = random_demands(&text, false, rng);
        }
        let shapes = [
            ("complete", 3),
            ("complete", 4),
            ("star", 4),
            ("star", 5),
            ("cycle", 4),
            ("cycle", 5),
            ("path", 4),
        ];
        let protocols = std::iter::repeat_with(|| {
            shapes.choose(rng).map(|&(graph, n)| (on_graph(&text, graph, n), graph, n))
        });
        let (protocol, graph, n) = protocols
            .flatten()
            .find(|(protocol, ..)| protocol.count_states() <= 256_u32.into())
            .unwrap();
        if seed % 5 == 4 {
            let about = format!("refined by seed {seed}, {graph} of {n}\n{text}");
            compare(&refined(&protocol, seed), &mut rng.clone(), &budgets, &about, &mut seen);
        }
        compare(
            &protocol,
            rng,
            &budgets,
            &format!("seed {seed}, {graph} of {n}\n{text}"),
            &mut seen,
        );
    }
    for kind in [
        "Err(Cycle) false",
        "Err(Cycle) true",
        "Err(Starvation) true",
        "Ok(false) false",
        "Ok(true) true",
    ] {
        assert!(seen.contains(kind), "no {kind} in {seen:?}");
    }
}

#[test]
fn every_notion_on_rings_and_chains() {
    let budgets = budgets();
    for seed in seeds(100) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = if seed % 2 == 0 {
            random_claims(&random_protocol(seed, 100), "S", rng)
        } else {
            random_protocol(seed, 100)
        };
        let text = if seed % 8 == 0 { with_shared_writes(&text, rng) } else { text };
        let text = if seed % 3 == 1 { random_demands(&text, true, rng) } else { text };
        let protocol = if seed % 5 > 2 { refined(&protocol(&text), seed) } else { protocol(&text) };
        compare(&protocol, rng, &budgets, &text, &mut BTreeSet::new());
    }
}

#[test]
fn published_algorithms_take_the_times_that_diagrams_find() {
    let budget = Budget::default();
    for (algorithm, graph, n, demon) in [
        ("hsu-huang", "complete", 5, Demon::Central),
        ("ranking", "complete", 5, Demon::Central),
        ("grundy", "hypercube:3", 8, Demon::Synchronous),
        ("reset-unison", "cycle", 3, Demon::Distributed),
        ("centers", "star", 5, Demon::Distributed),
        ("pif", "star", 5, Demon::Distributed),
        ("election", "complete", 2, Demon::LocallyCentral),
    ] {
        let protocol = on_graph(algorithm, graph, n);
        let [listed, sorted, diagrams] =
            [(Engine::Bfs, Never), (Engine::Bfs, Always), (Engine::Symbolic, Never)].map(
                |(engine, shortcuts)| {
                    let problem = Problem { shortcuts, ..Problem::new(&protocol, demon, &budget) };
                    let (finding, times) =
                        Portfolio::new(engine).time(problem, TimeUnit::ALL).unwrap();
                    (finding.census, times.iter().map(|(_, worst)| count(worst)).collect_vec())
                },
            );
        assert_eq!([&listed, &sorted], [&diagrams; 2], "{algorithm}");
    }
}

#[test]
fn a_few_faults_are_listed_among_more_states_than_a_word_can_number() {
    let text = "param n = 9\nring n\nvar x in 0..499\nmachine i in 0..n-1 { x[i] > 0 and x[i] > x[i-1] -> x[i] := x[i-1] }\n\
        legal all(i in 0..n-1: x[i] == 0)";
    let (protocol, budget) = (protocol(text), Budget::default());
    let problem = Problem {
        notion: Notion { faults: Some(1), ..Notion::default() },
        ..Problem::new(&protocol, Demon::Central, &budget)
    };
    let (finding, times) = Portfolio::new(Engine::Auto).time(problem, &[TimeUnit::Steps]).unwrap();
    let census = finding.census.unwrap();
    assert_eq!((finding.engine, count(&times[0].1)), ("bfs", Some(1)));
    assert_eq!((census.legal, census.reached), (1_u32.into(), Some((1 + 9 * 499_u32).into())));
}

#[test]
fn an_error_is_that_of_the_plain_evaluator() {
    let budget = Budget::default();
    for (rule, legal, message) in [
        ("x[i] == 2 -> x[i] := x[i] + 1", "true", "outside its domain"),
        ("4 div x[i] == 2 -> x[i] := 0", "true", "division by zero"),
        ("x[i] > 0 -> x[i] := 0", "min(j in 0..n-1 where x[j] > 0: x[j]) == 1", "of no values"),
        ("x[i] > 0 -> x[i] := 0", "terminal\nsafe 1 div x[0] == 0", "division by zero"),
    ] {
        let text = format!(
            "param n\ngraph n\nvar x in 0..2\nmachine i in 0..n-1 {{ {rule} }}\nlegal {legal}"
        );
        let error = Portfolio::new(Engine::Bfs)
            .decide(Problem::new(&on_graph(&text, "complete", 5), Demon::Central, &budget))
            .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn listed_joint_choices_give_the_verdicts_and_times_of_marked_sets() {
    let (budget, mut seen) = (Budget::default(), BTreeSet::new());
    for (seed, demon) in seeds(45)
        .zip([Demon::Distributed, Demon::Synchronous, Demon::LocallyCentral].into_iter().cycle())
    {
        let text = random_lottery_protocol(seed, false);
        let text = format!("param n, k = 2\ngraph n\n{}", text.splitn(3, '\n').last().unwrap());
        let (protocol, notion) =
            (on_graph(&text, "complete", 4), Fairness::ALL[seed as usize / 3 % 3].into());
        let [plain, listed] = [(Never, false), (Always, true)].map(|(shortcuts, symmetry)| {
            let problem =
                Problem { notion, shortcuts, symmetry, ..Problem::new(&protocol, demon, &budget) };
            let (finding, worst) =
                Portfolio::new(Engine::Auto).time(problem, TimeUnit::ALL).unwrap();
            let mut time = None;
            let violation = if let Verdict::Fails(found) = finding.verdict {
                Some(found.violation)
            } else {
                let keep = |_, found: Option<Bracket>| time = found.and_then(|found| found.exact);
                measure(
                    problem,
                    &[Quantity::Expected(TimeUnit::Moves)],
                    Accuracy { precision: 1e-6, exact: true },
                    keep,
                )
                .unwrap();
                None
            };
            (
                violation,
                finding.surely,
                time,
                worst.iter().map(|(_, worst)| count(worst)).collect_vec(),
            )
        });
        assert_eq!(plain, listed, "{demon}, {notion:?}\n{text}");
        seen.insert(format!("{:?} {:?}", plain.0, plain.1));
    }
    assert!(
        ["None Some(false)", "None Some(true)", "Some(Trap) Some(false)"]
            .iter()
            .all(|&kind| seen.contains(kind)),
        "{seen:?}"
    );
}
