//! Unbounded variables, and errors in states that no run reaches, against a plain oracle.

mod files;
mod oracle;

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Error, ErrorKind, Limit};
use selfstab_state::{Demon, Fairness, Notion, Stabilization, TimeUnit, Verdict, Violation, Worst};

use self::files::File;
use self::oracle::{Mistake, Reached};
use super::agreement::seeds;
use super::protocol;
use crate::finding::Timed;
use crate::{Engine, Portfolio, Problem, Shortcuts, Thresholds};

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Bfs, Engine::Symbolic, Engine::Explicit];

/// The oracle follows values up to this size.
const SIGHT: i64 = 11;

fn solve(
    text: &str,
    demon: Demon,
    notion: Notion,
    engine: Engine,
    shortcuts: Shortcuts,
) -> Result<Timed, Error> {
    let (protocol, budget) = (protocol(text), Budget::default());
    let problem = Problem {
        notion,
        shortcuts,
        thresholds: Thresholds::TINY,
        ..Problem::new(&protocol, demon, &budget)
    };
    let units =
        if notion.stabilization == Stabilization::Strong { &[TimeUnit::Moves][..] } else { &[] };
    match units {
        [] => Ok((Portfolio::new(engine).decide(problem)?, Vec::new())),
        _ => Portfolio::new(engine).time(problem, units),
    }
}

fn violation((finding, _): &Timed) -> Option<Violation> {
    if let Verdict::Fails(found) = &finding.verdict { Some(found.violation) } else { None }
}

/// Asserts that `found` is all that the oracle says of the complete `reached` states.
fn assert_exact(found: &Timed, reached: &Reached<'_>, expected: Option<Violation>, about: &str) {
    assert_eq!(violation(found), expected, "{about}");
    for (_, worst) in &found.1 {
        let count = if let Worst::Attained { count, .. } = worst { Some(*count) } else { None };
        assert_eq!(count, reached.worst_moves(), "{about}");
    }
}

/// Holds an engine's answer against the oracle, and says which case that was.
fn compare(
    file: &File,
    demon: Demon,
    notion: Notion,
    found: Result<Timed, Error>,
    about: &str,
) -> &'static str {
    let starts = if notion.faults.is_some() { file.after_a_fault() } else { file.starts() };
    let follow = |in_sight, canonical| Reached::new(file, demon, &starts, in_sight, canonical);
    let plain = follow(-SIGHT..=SIGHT, <[i64]>::to_vec);
    let is_endless = plain.as_ref().is_ok_and(|plain| !plain.is_complete());
    let expected = plain.as_ref().map_err(|_| Mistake).and_then(|plain| plain.violation(notion));
    let found = match (found, &expected) {
        (Err(error), _) => {
            assert_eq!(error.kind(), ErrorKind::Protocol, "{error}\n{about}");
            assert!(expected.is_err() || is_endless || starts.is_empty(), "{error}\n{about}");
            return "an error";
        }
        // An error may lie beyond where an engine gives up, or behind a violation.
        (Ok(found), Err(Mistake)) => {
            let is_partial = found.0.census.is_none() && found.0.verdict != Verdict::Stabilizes;
            assert!(
                is_partial
                    || violation(&found) == Some(Violation::Invariant)
                    || is_endless && violation(&found).is_some(),
                "{about}"
            );
            return "an error that is not met";
        }
        (Ok(found), Ok(_)) => found,
    };
    let (finding, plain, expected) = (&found.0, plain.unwrap(), expected.unwrap());
    if let Verdict::Fails(shown) = &finding.verdict {
        assert!(starts.contains(&shown.trace.states[0]), "{about}");
        for (state, next) in shown.trace.states.iter().tuple_windows() {
            assert!(
                file.steps(demon, state).unwrap().iter().any(|step| step.1 == *next),
                "{about}"
            );
        }
    }
    let Some(census) =
        &finding.census.as_ref().filter(|_| !matches!(finding.verdict, Verdict::Undecided(_)))
    else {
        // The first guess lets values go as far beyond the starts as there are machines.
        let margin = file.machines as i64;
        let near =
            follow(file.starts[0] - margin..=file.starts[1] + margin, <[i64]>::to_vec).unwrap();
        assert!(!near.is_complete() && finding.verdict != Verdict::Stabilizes, "{about}");
        assert!(
            file.always || violation(&found).is_some() || near.violation(notion).unwrap().is_none(),
            "{about}"
        );
        assert!(is_endless || violation(&found).is_none() || expected.is_some(), "{about}");
        return if violation(&found).is_some() { "fails within a part" } else { "undecided" };
    };
    if !is_endless {
        assert_exact(&found, &plain, expected, about);
        assert!(census.reached.iter().all(|count| *count == plain.states.len().into()), "{about}");
        let (&low, &high) = plain.states.iter().flatten().minmax().into_option().unwrap();
        assert!(
            finding
                .bounds
                .iter()
                .flat_map(|bounds| bounds.values.values())
                .all(|own| *own == [low, high]),
            "{about}"
        );
        return if expected.is_some() { "fails" } else { "stabilizes" };
    }
    let is_shifted = finding.bounds.as_ref().is_some_and(|bounds| !bounds.shifted.is_empty());
    let orbits =
        follow(-SIGHT..=SIGHT, |state| state.iter().map(|value| value - state[0]).collect());
    match orbits.ok().filter(|orbits| file.is_shifting && is_shifted && orbits.is_complete()) {
        Some(orbits) => assert_exact(&found, &orbits, orbits.violation(notion).unwrap(), about),
        None => {
            assert!(is_shifted || census.reached > Some(plain.states.len().into()), "{about}");
            assert!(file.always || expected.is_none() || violation(&found).is_some(), "{about}");
            return "out of sight";
        }
    }
    if violation(&found).is_some() { "fails up to the shift" } else { "stabilizes up to the shift" }
}

#[test]
fn every_engine_agrees_with_the_runs_on_the_integers() {
    let mut cases = BTreeMap::<_, usize>::new();
    for seed in seeds(120) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (file, demon) = (File::random(random), Demon::ALL[random.random_range(0..4)]);
        let faults = (file.domain[1].is_some() && !file.always && random.random()).then_some(1);
        let notion = match random.random_range(0..4) {
            0 => Notion { stabilization: Stabilization::Weak, ..Notion::default() },
            1 => Fairness::Weak.into(),
            _ => Notion::default(),
        };
        let (notion, text) = (Notion { faults, ..notion }, file.text(faults.is_none()));
        for engine in ENGINES {
            let shortcuts = if random.random() { Shortcuts::Always } else { Shortcuts::Never };
            let about = format!("seed {seed}, {engine}, {demon}, {notion:?}\n{text}");
            let found = solve(&text, demon, notion, engine, shortcuts);
            *cases.entry(compare(&file, demon, notion, found, &about)).or_default() += 1;
        }
    }
    let wanted = [
        "an error",
        "fails",
        "stabilizes",
        "undecided",
        "fails within a part",
        "fails up to the shift",
        "stabilizes up to the shift",
    ];
    assert!(wanted.iter().all(|case| cases.get(case) >= Some(&4)), "{cases:?}");
}

/// The oracle does not know these notions. The engines have to agree wherever both see all that runs reach, and a
/// violation within a part must not contradict that. Each violation is also replayed.
#[test]
fn the_engines_agree_under_the_other_notions() {
    for seed in seeds(60) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut file, mut demon) = (File::random(random), Demon::ALL[random.random_range(0..4)]);
        let (mut notion, mut lines) = (Notion::default(), "");
        file.invariant = None;
        match random.random_range(0..7) {
            0 => notion.fairness = Fairness::Strong,
            1 => notion.fairness = Fairness::Gouda,
            2 => demon = Demon::Random,
            3 => (notion.stabilization, file.liveness) = (Stabilization::Pseudo, ""),
            4 => lines = "live x[0] < x[1] leads to x[0] == x[1]",
            5 => lines = "invariant step x'[0] >= x[1] - 1",
            _ => (file.domain, file.always, notion.faults) = ([Some(-1), Some(4)], true, Some(1)),
        }
        let text = file.text(notion.faults.is_none()) + lines;
        let found = ENGINES.map(|engine| solve(&text, demon, notion, engine, Shortcuts::Always));
        let about = format!("seed {seed}, {demon}, {notion:?}\n{text}");
        let outcomes = found.iter().filter_map(|found| match found {
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Protocol, "{error}\n{about}");
                Some(None)
            }
            Ok(found) if matches!(found.0.verdict, Verdict::Undecided(_)) => None,
            Ok(found) => found.0.census.as_ref().map(|_| Some(violation(found))),
        });
        assert!(outcomes.clone().all_equal(), "{:?}\n{about}", outcomes.collect_vec());
        let verdicts = || found.iter().flatten();
        let stabilizes = verdicts().any(|found| found.0.verdict == Verdict::Stabilizes);
        assert!(!stabilizes || verdicts().all(|found| violation(found).is_none()), "{about}");
    }
}

fn pair(declaration: &str, rules: &str, goal: &str) -> String {
    format!("chain 2\nvar x in {declaration}\nmachine 0 {{\n{rules}\n}}\nmachine 1 {{ }}\n{goal}\n")
}

fn verdict(text: &str, notion: Notion, engine: Engine) -> Result<Timed, Error> {
    solve(text, Demon::Central, notion, engine, Shortcuts::WhereLarge)
}

#[test]
fn what_needs_all_runs_is_not_concluded_from_a_part() {
    let (weak, rise) = (
        Notion { stabilization: Stabilization::Weak, ..Notion::default() },
        "true -> x[0] := x[0] + 1",
    );
    let wander = format!("{rise}\nx[0] > 0 -> x[0] := x[0] - 1");
    let toss = "true -> random v in {0, x[0] + 1}: x[0] := v";
    for (rules, goal, notion) in [
        // Every state is illegal, although no guess shows why, and so none is unsafe.
        (rise, "legal always x[0] * x[0] != 10 ^ 18\nsafe false", Notion::default()),
        (&wander, "legal x[0] >= 10 ^ 9", weak),
        (&wander, "legal x[0] >= 10 ^ 9", Fairness::Gouda.into()),
        (toss, "legal x[0] >= 10 ^ 9", Notion::default()),
    ] {
        for engine in ENGINES.into_iter().filter(|&engine| engine != Engine::Bfs || rules != toss) {
            let (finding, _) =
                verdict(&pair("0.. from 0..1", rules, goal), notion, engine).unwrap();
            assert!(
                matches!(finding.verdict, Verdict::Undecided(Limit::Size(_))),
                "{engine} {goal}: {finding:?}"
            );
        }
    }
}

#[test]
fn values_may_take_all_of_64_bits_and_no_more() {
    let (protocol, budget) =
        (|rule| protocol(&pair("int from {2}", rule, "legal terminal")), Budget::default());
    let decide = |rule| {
        Portfolio::new(Engine::Auto)
            .decide(Problem::new(&protocol(rule), Demon::Central, &budget))
            .unwrap()
    };
    let found = decide("x[0] < 2 ^ 62 -> x[0] := 2 * x[0]");
    assert_eq!(
        (found.verdict, found.bounds.unwrap().values["x"]),
        (Verdict::Stabilizes, [2, 1 << 62])
    );
    for rule in ["true -> x[0] := x[0] * x[0]", "true -> x[0] := -2 * x[0]"] {
        let Verdict::Undecided(limit) = decide(rule).verdict else { panic!("{rule}") };
        assert!(limit.to_string().contains("64 bits"), "{limit}");
    }
}

#[test]
fn an_error_counts_only_where_runs_reach_it() {
    let fall = "x[0] > 1 -> x[0] := x[0] - 1\n6 div x[0] == 0 -> x[0] := 9";
    for engine in ENGINES {
        let outcome = |starts: &str, goal: &str| {
            verdict(&pair(&format!("0..3 {starts}"), fall, goal), Notion::default(), engine)
        };
        let stabilizes =
            outcome("from 1..3", "legal 1 div x[0] == 1\nsafe 1 div x[1] >= 0").unwrap();
        assert_eq!(stabilizes.0.verdict, Verdict::Stabilizes);
        let error = outcome("from 0..3", "legal x[0] == 1").unwrap_err().to_string();
        assert!(error.contains("rule 1 of machine 0, in the state x = [0, "), "{error}");
        // An invariant is looked at only after the earlier violations.
        let invariant = "invariant 1 div (x[0] - 3) < 9";
        assert_eq!(
            violation(&outcome("from 1..3", &format!("legal false\n{invariant}")).unwrap()),
            Some(Violation::Deadlock)
        );
        let error =
            outcome("from 1..3", &format!("legal x[0] == 1\n{invariant}")).unwrap_err().to_string();
        assert!(error.contains("`invariant`"), "{error}");
        let error = outcome("", "legal x[0] == 1\nstart 1 div x[0] == 1").unwrap_err().to_string();
        assert!(error.contains("`start`"), "{error}");
    }
}
