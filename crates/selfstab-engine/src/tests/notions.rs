//! Faults, starts, `legal always`, weak and pseudo-stabilization, `leads to` and shared variables, in
//! every combination: each solver against the oracle, on lines and on graphs.

use std::collections::BTreeSet;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, ErrorKind, Limits, Named};
use selfstab_state::replay::Replay;
use selfstab_state::{Demon, Fairness, Notion, Protocol, Stabilization, TimeUnit, Verdict};

use super::agreement::{count, seeds};
use super::oracle::Oracle;
use super::random::{random_claims, random_demands, random_protocol, with_shared_writes};
use super::refined::refined;
use super::shortcuts::WAYS;
use super::{graphs, protocol};
use crate::{Portfolio, Problem};

/// Compares a few notions under each demon that gives them a meaning, and notes what was `seen`.
fn compare(protocol: &Protocol, rng: &mut ChaCha8Rng, about: &str, seen: &mut BTreeSet<String>) {
    compare_under(Demon::ALL, Fairness::ALL, protocol, rng, about, seen);
}

/// The same for these `demons`, with some of these `fairnesses`.
fn compare_under(
    demons: &[Demon],
    fairnesses: &[Fairness],
    protocol: &Protocol,
    rng: &mut ChaCha8Rng,
    about: &str,
    seen: &mut BTreeSet<String>,
) {
    let budget = Budget::start(&Limits::new().threads(rng.random_range(1..=3)));
    for (&demon, &stabilization) in itertools::iproduct!(demons, Stabilization::ALL) {
        let fairness = if stabilization == Stabilization::Weak {
            Fairness::None
        } else {
            *fairnesses.choose(rng).unwrap()
        };
        let notion = Notion {
            lowering: Default::default(),
            fairness,
            stabilization,
            faults: rng.random_bool(0.4).then(|| rng.random_range(0..3)),
        };
        if notion.suits(protocol, demon).is_err() {
            continue;
        }
        let oracle = Oracle::new(protocol, demon).narrowed(notion.faults);
        let units = if notion.has_times().is_ok() { TimeUnit::CHOICES } else { &[] };
        let expected = oracle.as_ref().map(|oracle| {
            let times = || units.iter().map(|&it| oracle.worst(it)).collect::<Vec<_>>();
            oracle.violations(notion).first().map_or_else(|| Ok(times()), |it| Err(*it))
        });
        seen.insert(format!("{stabilization} {:?}", expected.as_ref().map(|it| it.as_ref().err())));
        for (engine, shortcuts, thresholds) in WAYS {
            let problem = Problem {
                notion,
                shortcuts,
                thresholds,
                symmetry: rng.random_bool(0.7),
                ..Problem::new(protocol, demon, &budget)
            };
            let context =
                format!("{engine}, {demon}, {notion:?}, symmetry {}\n{about}", problem.symmetry);
            let found = match units {
                [] => Portfolio::new(engine).decide(problem).map(|it| (it, Vec::new())),
                _ => Portfolio::new(engine).time(problem, units),
            };
            let (Ok((finding, times)), Some(oracle)) = (&found, &oracle) else {
                let refusal = found.as_ref().err().map(|it| it.kind());
                assert!(
                    oracle.is_none() && refusal == Some(ErrorKind::Protocol),
                    "{found:?}: {context}"
                );
                continue;
            };
            let outcome = match &finding.verdict {
                Verdict::Fails(found) => {
                    let replay = Replay::new(protocol, demon, &budget).under(notion);
                    assert_eq!(replay.counterexample(found), Ok(()), "{context}");
                    let legal: Vec<_> =
                        found.trace.states.iter().map(|it| oracle.is_legal(it)).collect();
                    assert!(found.trace.legal.as_ref().is_none_or(|it| *it == legal), "{context}");
                    seen.extend((found.trace.cycle_from > 0).then(|| "stem".to_owned()));
                    let kind = replay.breach(found).unwrap().map(|breach| breach.claim.kind);
                    seen.extend(kind.map(|kind| kind.keywords().to_owned()));
                    seen.extend(
                        notion
                            .takes_every_step(demon)
                            .then(|| format!("every step: {}", found.violation)),
                    );
                    Err(found.violation)
                }
                _ => Ok(times.iter().map(|it| count(&it.1)).collect()),
            };
            assert_eq!(Some(outcome), expected, "{context}");
            let census = finding.census.as_ref().unwrap();
            let reached = census.reached.clone().unwrap_or(oracle.counts()[1].into());
            assert_eq!(
                [&census.legal, &reached],
                oracle.counts().map(Into::into).each_ref(),
                "{context}"
            );
        }
    }
}

#[test]
fn every_notion_on_rings_and_chains() {
    let mut seen = BTreeSet::new();
    for seed in seeds(160) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = random_claims(&random_protocol(seed, 100), "S", rng);
        let text = if seed % 4 == 0 { with_shared_writes(&text, rng) } else { text };
        compare(&protocol(&text), rng, &text, &mut seen);
    }
    let kinds = [
        "stem",
        "strong None",
        "strong Some(None)",
        "strong Some(Some(Starvation))",
        "weak Some(Some(Trap))",
        "weak Some(Some(Closure))",
        "pseudo Some(Some(Cycle))",
        "pseudo Some(None)",
    ];
    assert!(kinds.iter().all(|&it| seen.contains(it)), "{seen:?}");
}

#[test]
fn every_notion_on_graphs() {
    let mut seen = BTreeSet::new();
    for seed in seeds(50) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut text = random_claims(&graphs::random_text(seed), "", rng);
        if seed % 3 == 0 && !text.contains("var x[i]") {
            let write = if text.contains("x[i, j]") {
                "-> x[j, i] := x[i, j], "
            } else {
                "-> x[j] := x[i], "
            };
            text = text
                .replacen("-> ", write, rng.random_range(1..3))
                .replace("var x", "shared var x");
        }
        compare(&graphs::on_a_small_graph(&text, rng), rng, &text, &mut seen);
    }
    assert!(seen.len() >= 8, "{seen:?}");
}

#[test]
fn claims_ghosts_and_every_fairness() {
    let mut seen = BTreeSet::new();
    let fairnesses =
        [Fairness::None, Fairness::None, Fairness::Weak, Fairness::Strong, Fairness::Gouda];
    for seed in seeds(60) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let is_graph = seed % 5 == 0;
        let text = if is_graph { graphs::random_text(seed / 5) } else { random_protocol(seed, 70) };
        let text = if seed % 5 == 1 { with_shared_writes(&text, rng) } else { text };
        let text = random_claims(&text, if is_graph { "" } else { "S" }, rng);
        let text = random_demands(&text, !is_graph, rng);
        let protocol =
            if is_graph { graphs::on_a_small_graph(&text, rng) } else { protocol(&text) };
        let demons = Vec::from_iter(Demon::CHOICES.choose_multiple(rng, 3).copied());
        compare_under(&demons, &fairnesses, &protocol, rng, &text, &mut seen);
    }
    let kinds = [
        "safe",
        "safe step",
        "invariant",
        "invariant step",
        "every step: cycle",
        "every step: trap",
        "every step: starvation",
        "every step: nontermination",
        "strong Some(None)",
        "pseudo Some(None)",
    ];
    assert!(kinds.iter().all(|&kind| seen.contains(kind)), "{seen:?}");
}

#[test]
fn auxiliary_actions_and_sure_privilege() {
    let mut seen = BTreeSet::new();
    for seed in seeds(80) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let is_graph = seed % 5 == 0;
        let text = if is_graph { graphs::random_text(seed / 5) } else { random_protocol(seed, 70) };
        let text = if seed % 10 == 1 { with_shared_writes(&text, rng) } else { text };
        let text = match seed % 3 {
            0 if !is_graph => {
                let rules = text.split("legal").next().unwrap();
                format!("{rules}legal true\nlive every machine\n")
            }
            _ => random_claims(&text, if is_graph { "" } else { "S" }, rng),
        };
        let text = if seed % 2 == 0 { random_demands(&text, !is_graph, rng) } else { text };
        let protocol =
            if is_graph { graphs::on_a_small_graph(&text, rng) } else { protocol(&text) };
        let demons = Vec::from_iter(Demon::CHOICES.choose_multiple(rng, 3).copied());
        let about = format!("seed {seed}\n{text}");
        compare_under(
            &demons,
            Fairness::CHOICES,
            &refined(&protocol, seed),
            rng,
            &about,
            &mut seen,
        );
    }
    let kinds = [
        "strong Some(None)",
        "strong Some(Some(Starvation))",
        "every step: starvation",
        "safe step",
    ];
    assert!(kinds.iter().all(|&kind| seen.contains(kind)), "{seen:?}");
}
