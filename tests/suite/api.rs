//! The public library, as a program uses it.

use std::time::Duration;

use selfstab::{
    Algorithm, Cancel, Check, Demon, Engine, ErrorKind, Fairness, Format, Limit, Limits, MinK,
    MinKStatus, Options, Params, Scenario, Simulation, Time, TimeUnit, Verdict, WorstTime,
};

/// Each machine copies its left neighbour, but one that is not `awake` has to wake up first.
const RELAY: &str = "
param n, k = 2
require n >= 2
chain n
var x in 0..k-1
var awake in bool
machine 0 { wake: not awake[0] -> awake[0] := true }
machine i in 1..n-1 {
  wake: not awake[i] -> awake[i] := true
  copy: awake[i] and x[i] != x[i-1] -> x[i] := x[i-1]
}
legal all(i in 0..n-1: awake[i] and x[i] == x[0])
silent
";

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn relay() -> Algorithm {
    Algorithm::from_source("relay", RELAY).unwrap()
}

fn size(n: i64, l: i64) -> Params {
    Params::new().n(n).l(l)
}

fn least(name: &str, params: Params, options: &Options) -> MinK {
    selfstab::min_k(&builtin(name), &params, options).unwrap()
}

#[test]
fn min_k_agrees_with_checking_every_k_on_the_explicit_engine() {
    for name in ["alg2", "alg3"] {
        for (n, l) in [(2, 1), (2, 3), (3, 1), (3, 2), (3, 4), (4, 1), (4, 2)] {
            for (&demon, &fairness) in Demon::ALL.iter().zip(Fairness::ALL.iter().cycle()) {
                let options = Options::new().demon(demon).fairness(fairness);
                let explicit = options.clone().engine(Engine::Explicit);
                let fails = |&k: &i64| {
                    let result = selfstab::check(&builtin(name), &size(n, l).k(k), &explicit);
                    result.unwrap().verdict() == Verdict::Fails
                };
                let failing: Vec<i64> = (l + 1..=16).filter(fails).collect();
                let expected = (
                    (l + 1..).find(|k| !failing.contains(k)),
                    Some(failing.last().unwrap_or(&l) + 1),
                    failing.as_slice(),
                );
                let found = least(name, size(n, l), &options);
                assert_eq!(
                    (found.min_k(), found.stable_from(), found.failing_k()),
                    expected,
                    "{found}"
                );
            }
        }
    }
}

#[test]
fn min_k_keeps_to_the_values_given() {
    let within = |k: &str| least("alg3", size(5, 2).k(k), &Options::new());
    assert_eq!(within("1..12").status(), MinKStatus::NoneInRange);
    assert_eq!(within("1..12").failing_k(), (1..=12).collect::<Vec<_>>());
    let sparse = within("20,4,3*n");
    assert_eq!((sparse.min_k(), sparse.stable_from()), (Some(15), Some(15)));
    assert!(!sparse.to_string().contains("above the upper bound"), "{sparse}");
    assert_eq!(least("alg3", size(3, 1).k(2), &Options::new()).stable_from(), None);
}

#[test]
fn only_the_window_engine_proves_stable_from() {
    for options in [Options::new().engine(Engine::Explicit), Options::new().symmetry(false)] {
        let found = least("alg3", size(4, 2), &options);
        assert_eq!((found.min_k(), found.stable_from()), (Some(9), None));
    }
}

#[test]
fn minimize_passes_over_values_that_break_require() {
    let minimize = |n| selfstab::minimize(&relay(), "n", &Params::new().n(n), &Options::new());
    assert_eq!(minimize(0..=4).unwrap().min_k(), Some(2));
    assert_eq!(minimize(0..=1).unwrap_err().kind(), ErrorKind::Requirement);
}

#[test]
fn a_parameter_may_follow_the_one_that_is_minimized() {
    let params = Params::new().n(5).l(1..=3).k("l+11");
    let found = selfstab::minimize(&builtin("alg3"), "l", &params, &Options::new());
    let found = found.unwrap();
    assert_eq!((found.min_k(), found.param("k")), (Some(1), None));
    assert!(found.to_string().contains("With k = l+11."), "{found}");
    assert_eq!(MinK::from_json(&found.to_json()).unwrap(), found);
}

#[test]
fn an_interrupted_scan_reports_the_interval_that_it_proved() {
    let cancel = Cancel::new();
    let switch = cancel.clone();
    let limits = Limits::new().cancel_with(&cancel).on_progress(move |progress| {
        if progress.subject() == "k = 20" {
            switch.cancel();
        }
    });
    let found = least("alg3", size(7, 2), &Options::new().limits(limits));
    assert_eq!((found.status(), found.limit()), (MinKStatus::Undecided, Some(Limit::Interrupted)));
    assert_eq!((found.min_k(), found.stable_from(), found.at_least()), (None, None, Some(20)));
    assert!(found.at_most().is_some_and(|k| k >= 24), "{found}");
    assert_eq!(MinK::from_json(&found.to_json()).unwrap(), found);
}

#[test]
fn a_limit_is_never_a_verdict() {
    let params = size(7, 2).k(30);
    for limits in [Limits::new().memory(1000), Limits::new().timeout(Duration::ZERO)] {
        let options = Options::new().engine(Engine::Explicit).limits(limits);
        let result = selfstab::check(&builtin("alg3"), &params, &options).unwrap();
        assert_eq!(result.verdict(), Verdict::Undecided);
        assert_eq!(Check::from_json(&result.to_json()).unwrap().limit(), result.limit());
    }
}

#[test]
fn auto_takes_the_window_engine_only_where_it_applies() {
    let engine = |name, k: i64, options: Options| {
        selfstab::check(&builtin(name), &size(4, 2).k(k), &options).map(|it| it.engine().to_owned())
    };
    assert_eq!(engine("alg3", 8, Options::new().fairness(Fairness::Strong)).unwrap(), "window");
    for (k, options) in [
        (2, Options::new()),
        (8, Options::new().symmetry(false)),
        (8, Options::new().demon(Demon::Synchronous)),
    ] {
        assert_ne!(engine("alg3", k, options.clone()).unwrap(), "window");
        let forced = engine("alg3", k, options.engine(Engine::Window));
        assert_eq!(forced.unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn every_time_comes_with_a_run_that_takes_it() {
    let options = Options::new().demon(Demon::Distributed);
    let result =
        selfstab::time(&builtin("alg2"), &size(4, 1).k(4), TimeUnit::ALL, &options).unwrap();
    let worst: Vec<_> = TimeUnit::ALL.iter().map(|&unit| result.worst(unit).unwrap()).collect();
    assert_eq!(worst[0], WorstTime::Exactly(14));
    assert_eq!(result.run(TimeUnit::Steps).unwrap().steps(), 14);
    let run = result.run(TimeUnit::Moves).unwrap();
    let moves = (0..run.steps()).map(|step| run.moves(step).len() as u64).sum();
    assert_eq!(worst[1], WorstTime::Exactly(moves));
    assert!((0..=run.steps()).all(|state| run.is_legal(state) == (state == run.steps())));
}

#[test]
fn an_instance_that_fails_has_a_cycle_and_no_time() {
    let result = selfstab::time(&builtin("alg2"), &size(5, 2).k(6), TimeUnit::ALL, &Options::new());
    let result = result.unwrap();
    assert_eq!((result.verdict(), result.worst(TimeUnit::Steps)), (Verdict::Fails, None));
    assert!(result.trace().unwrap().shift().is_some());
}

#[test]
fn fairness_can_leave_a_time_unbounded() {
    let dawdle = "chain 2\nvar x in 0..1\nmachine 0 { x[1] == 0 -> x[0] := 1 - x[0] }\n\
                  machine 1 { x[1] == 0 -> x[1] := 1 }\nlegal x[1] == 1";
    let dawdle = Algorithm::from_source("dawdle", dawdle).unwrap();
    let options = Options::new().fairness(Fairness::Weak);
    let result = selfstab::time(&dawdle, &Params::new(), &[TimeUnit::Steps], &options).unwrap();
    assert_eq!(result.worst(TimeUnit::Steps), Some(WorstTime::Unbounded));
    assert!(result.to_json().contains(r#""steps": "unbounded""#));
    assert_eq!(Time::from_json(&result.to_json()).unwrap(), result);
}

#[test]
fn the_unbounded_algorithms_say_what_their_verdict_covers() {
    for (name, steps) in [("alg1", 24), ("alg1-prime", 31)] {
        let params = size(4, 2).set("spread", 6);
        let result = selfstab::time(&builtin(name), &params, &[TimeUnit::Steps], &Options::new());
        let result = result.unwrap();
        assert_eq!(result.worst(TimeUnit::Steps), Some(WorstTime::Exactly(steps)));
        assert!(result.scope().unwrap().contains("at most 6"));
    }
}

#[test]
fn results_are_rebuilt_from_their_json() {
    let (params, options) = (Params::new().n(3), Options::new().demon(Demon::Distributed));
    let time = selfstab::time(&relay(), &params, TimeUnit::ALL, &options).unwrap();
    assert_eq!(Time::from_json(&time.to_json()).unwrap(), time);
    let document: serde_json::Value = serde_json::from_str(&time.to_json()).unwrap();
    let run = &document["runs"]["steps"];
    assert_eq!(run["states"].as_array().unwrap().last().unwrap()[0][1], true);
    assert!(run["moves"][0][0]["label"].is_string());

    let check = selfstab::check(&builtin("alg3"), &size(5, 2).k(12), &options).unwrap();
    assert_eq!(Check::from_json(&check.to_json()).unwrap(), check);
    for (whole, damaged) in [("\"fails\"", "\"stabilizes\""), ("\"machine\": 0", "\"machine\": 5")]
    {
        let refusal = Check::from_json(&check.to_json().replace(whole, damaged));
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::Input);
    }
}

#[test]
fn documents_of_format_1_keep_opening() {
    let check = Check::from_json(include_str!("../samples/check-1.json")).unwrap();
    assert_eq!((check.verdict(), check.trace().unwrap().shift()), (Verdict::Fails, Some(2)));
    let min_k = MinK::from_json(include_str!("../samples/min-k-1.json")).unwrap();
    assert_eq!((min_k.min_k(), min_k.paper_bounds()), (Some(13), Some((13, 14))));
    let time = Time::from_json(include_str!("../samples/time-1.json")).unwrap();
    assert_eq!(time.worst(TimeUnit::Rounds), Some(WorstTime::Exactly(2)));
    let simulation = Simulation::from_json(include_str!("../samples/simulate-1.json")).unwrap();
    assert!(simulation.trace().moves(3).is_empty());
}

#[test]
fn a_seed_gives_one_run_that_the_demon_allows() {
    for &demon in Demon::ALL {
        let run = |seed| {
            let (scenario, options) = (Scenario::new().seed(seed), Options::new().demon(demon));
            selfstab::simulate(&builtin("alg3"), &size(7, 2).k(30), &scenario, &options).unwrap()
        };
        assert_eq!(run(1), run(1));
        assert_ne!(run(1).trace(), run(2).trace());
        let (result, many) = (run(3), demon != Demon::Central);
        let trace = result.trace();
        assert_eq!(result.legal_from(), Some(trace.steps()));
        assert_eq!((0..trace.steps()).any(|step| trace.moves(step).len() > 1), many);
    }
}

#[test]
fn a_simulation_keeps_to_its_memory() {
    let (scenario, limits) = (Scenario::new().steps(10_000), Limits::new().memory(100_000));
    let options = Options::new().limits(limits);
    let result =
        selfstab::simulate(&builtin("alg2"), &size(5, 2).k(7), &scenario, &options).unwrap();
    assert!(matches!(result.limit(), Some(Limit::Memory { .. })));
    assert!((1..10_000).contains(&result.trace().steps()));
}

#[test]
fn a_random_start_satisfies_assume() {
    let named = "param n\nring n\nconst id in 0..n-1\nvar x in 0..1\n\
                 assume all(i in 0..n-1: all(j in 0..i-1: id[i] != id[j]))\n\
                 machine i in 0..n-1 { x[i] == 1 -> x[i] := 0 }\nlegal true";
    let named = Algorithm::from_source("named", named).unwrap();
    let scenario = Scenario::new().fault("0:3");
    let result =
        selfstab::simulate(&named, &Params::new().n(40), &scenario, &Options::new()).unwrap();
    let ids = |state| (0..40).map(|machine| result.trace().value(state, machine, 0)).collect();
    let (mut before, after): (Vec<i64>, Vec<i64>) = (ids(0), ids(1));
    assert_eq!(before, after);
    before.sort_unstable();
    assert_eq!(before, (0..40).collect::<Vec<_>>());
}

#[test]
fn a_fault_wakes_a_silent_run() {
    let scenario = Scenario::new().start("[[1, true], [1, True]]").fault("50:1=0/false");
    let result = selfstab::simulate(&relay(), &Params::new().n(2), &scenario, &Options::new());
    let result = result.unwrap();
    let states: Vec<_> = (0..=result.trace().steps()).map(|it| result.trace().state(it)).collect();
    assert_eq!(states, [[1, 1, 1, 1], [1, 1, 0, 0], [1, 1, 0, 1], [1, 1, 1, 1]]);
    assert_eq!(result.legal_from(), Some(3));
}

#[test]
fn an_impossible_scenario_is_refused_with_its_step_and_cause() {
    let from = || Scenario::new().start("4,4,2,0,4");
    for (scenario, cause) in [
        (from().schedule("0,0,0"), "step 2: machine 0 is not privileged, with S = [0, 4, 2, 0, 4]"),
        (from().schedule("0+2"), "step 0: machine 2 is a second mover"),
        (from().schedule("0 9"), "step 1: machine 9 does not exist"),
        (from().schedule("2:1"), "step 0: machine 2 cannot move by rule 1"),
        (from().schedule("2=3"), "step 0: machine 2 cannot move to [3]"),
        (from().schedule("0,x"), "entry 1 of the schedule is `x`"),
        (from().schedule("0,0").fault("5"), "a run of 2 steps has no step 5"),
        (from().fault("1:2=6"), "the fault `1:2=6`: S[2] is 6, outside 0..5"),
        (from().fault("1:5"), "machine 5 does not exist"),
        (from().steps(usize::MAX), "at most 5,000,000 values"),
        (Scenario::new().start("4,4"), "the start state: it has 2 values"),
        (Scenario::new().start("4,4,2,0,-1"), "S[4] is -1, outside 0..5"),
    ] {
        let refusal =
            selfstab::simulate(&builtin("alg2"), &size(5, 2).k(6), &scenario, &Options::new());
        let refusal = refusal.unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn an_algorithms_name_stays_text() {
    let named = Algorithm::from_source("=a_b|\n<c>", RELAY).unwrap();
    let result = selfstab::min_k(&named, &Params::new().n(2).k(2), &Options::new()).unwrap();
    assert!(result.render(Format::Csv).contains("\n'=a_b| <c>,"));
    assert!(result.render(Format::Markdown).contains(r"| =a\_b\| \<c\> |"));
    assert!(result.render(Format::Latex).contains(r"=a\_b$|$ $<$c$>$ &"));
}
