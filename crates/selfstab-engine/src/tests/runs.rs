//! The search for long runs, against the oracle and against known worst times.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use selfstab_base::{Budget, Cancel, Limits, Named, Work};
use selfstab_lang::{Params, catalogue};
use selfstab_state::{Demon, Fairness, Notion, Protocol, TimeUnit, Violation};

use super::agreement::seeds;
use super::oracle::Oracle;
use super::protocol;
use super::random::{random_claims, random_protocol, with_shared_writes};
use super::refined::refined;
use crate::Problem;
use crate::runs::{LongRuns, admit, search};

const MOST_VALUES: u64 = 1 << 20;

/// What so much `work` finds.
fn found(problem: Problem<'_>, units: &[TimeUnit], work: u64) -> LongRuns {
    let budget = &problem.budget.metered(work);
    search(Problem { budget, ..problem }, units, 0, MOST_VALUES).unwrap()
}

fn dijkstra(n: i64, k: i64) -> Protocol {
    let params = Params::from_iter([("n".into(), n), ("k".into(), k)]);
    catalogue::find("dijkstra-k").unwrap().program().instantiate(&params).unwrap()
}

#[test]
fn a_bound_is_never_above_the_worst_time_and_mostly_equals_it() {
    let (budget, mut violations) = (Budget::default(), BTreeSet::new());
    let (mut exact, mut below, mut missed) = (0, 0, 0);
    let again = seeds(120).filter(|seed| seed % 4 == 2).map(|seed| (seed, true));
    for (seed, is_refined) in seeds(120).map(|seed| (seed, false)).chain(again) {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let text = match (random_protocol(seed, 100), seed % 4) {
            (text, 0) => random_claims(&text, "S", random),
            (text, 1) => with_shared_writes(&text, random),
            (text, _) => text,
        };
        let protocol = if is_refined { refined(&protocol(&text), seed) } else { protocol(&text) };
        for &demon in Demon::ALL {
            let faults = random.random_ratio(1, 3).then(|| random.random_range(0..3));
            let notion = Notion { faults, ..Notion::from(*Fairness::ALL.choose(random).unwrap()) };
            let has_meaning = admit(&protocol, demon, notion).is_ok();
            let oracle = has_meaning.then(|| Oracle::new(&protocol, demon).narrowed(faults));
            let Some(oracle) = oracle.flatten() else { continue };
            let problem = Problem { notion, ..Problem::new(&protocol, demon, &budget) };
            let (found, all) =
                (found(problem, TimeUnit::CHOICES, Work::SECOND / 500), oracle.violations(notion));
            let context = format!("{demon}, {notion:?}\n{text}");
            if let Some(met) = found.counterexample {
                assert!(all.contains(&met.violation), "{context}");
                violations.insert(met.violation);
            } else if all.first().is_some_and(|&first| first <= Violation::Safety) {
                // A lap with auxiliary moves is not known to be fair, so such a cycle may go unseen.
                missed += usize::from(!is_refined);
            }
            for (unit, count, _) in found.runs.into_iter().filter(|_| all.is_empty()) {
                let Some(worst) = oracle.worst(unit) else { continue };
                assert!(count <= worst, "{unit}, {context}");
                *(if count == worst { &mut exact } else { &mut below }) += 1;
            }
        }
    }
    assert!(exact > 200 && below <= exact / 50 && missed <= 5, "{exact}, {below}, {missed}");
    assert_eq!(violations.len(), 5, "{violations:?}");
}

/// The worst steps are 3n(n - 1)/2 - n - 1 (Altisen, Corbineau and Devismes, 2023).
#[test]
fn it_comes_close_to_the_worst_steps_of_a_long_ring() {
    let cancel = Cancel::new();
    let limits = Limits::new().cancel_with(&cancel).on_progress(move |progress| {
        if progress.done() >= 1147 {
            cancel.cancel();
        }
    });
    let (protocol, budget) = (dijkstra(30, 30), Budget::start(&limits));
    let problem = Problem::new(&protocol, Demon::Distributed, &budget);
    let (_, steps, run) = found(problem, &[TimeUnit::Steps], 20 * Work::SECOND).runs.remove(0);
    assert!((1147..=1274).contains(&steps), "{steps}");
    assert!(protocol.is_legal(run.last()).unwrap());
}

#[test]
fn a_run_that_is_too_long_to_keep_is_cut_short() {
    let text = "ring 2\nvar x in 0..99999\nmachine i in 0..1 { x[i] > 0 -> x[i] := x[i] - 1 }\nlegal terminal";
    let (protocol, budget) = (protocol(text), Budget::default().metered(Work::SECOND / 100));
    let problem = Problem::new(&protocol, Demon::Central, &budget);
    let (_, steps, run) = search(problem, &[TimeUnit::Steps], 0, 1000).unwrap().runs.remove(0);
    assert_eq!((steps, protocol.is_legal(run.last())), (100, Ok(false)));
}

#[test]
fn the_threads_change_neither_the_longest_run_nor_the_violation() {
    for k in [2, 4] {
        let protocol = dijkstra(4, k);
        let [one, three] = [1, 3].map(|threads| {
            // Each report stands for a fixed amount of work, so the load on the computer does not matter.
            let (cancel, reports) = (Cancel::new(), std::sync::atomic::AtomicU32::new(0));
            let limits =
                Limits::new().threads(threads).cancel_with(&cancel).on_progress(move |_| {
                    if reports.fetch_add(1, std::sync::atomic::Ordering::Relaxed) > 300 {
                        cancel.cancel();
                    }
                });
            let budget = Budget::start(&limits.timeout(Duration::from_secs(600)));
            let problem = Problem::new(&protocol, Demon::Distributed, &budget);
            let found = search(problem, TimeUnit::ALL, 7, MOST_VALUES).unwrap();
            (found.runs, found.counterexample)
        });
        assert_eq!(one.1.is_some(), k == 2);
        assert_eq!(one, three);
    }
}

#[test]
fn a_rule_without_a_value_is_an_error_of_the_file() {
    let text =
        "ring 2\nvar x in 0..9\nmachine i in 0..1 { x[i] > 0 -> x[i] := x[i] + 1 }\nlegal terminal";
    let (protocol, budget) = (protocol(text), Budget::default().metered(Work::SECOND));
    let problem = Problem::new(&protocol, Demon::Central, &budget);
    let error = search(problem, TimeUnit::ALL, 0, MOST_VALUES).unwrap_err();
    assert!(error.to_string().contains("x would become 10"), "{error}");
}
