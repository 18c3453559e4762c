//! Faults and the other claims, through the public API. The engine's own tests compare them with an oracle.

use selfstab::{
    Algorithm, Check, Demon, Engine, ErrorKind, ExportFormat, Fairness, Format, Graphs, Instance,
    Job, Limits, Options, Params, Plan, Scenario, Stabilization, Sweep, Table, Time, TimeUnit,
    Verdict, Violation, WarningKind, WorstTime,
};
use serde_json::{Value, json};

/// A ring of odd length is oriented, after Hoepman. The condition is not closed.
const ORIENT: &str = "param n\nring n\nvar c in bool\nvar p in bool\nvar left in bool
machine i in 0..n-1 {
  c[i-1] == c[i+1] and (c[i] == c[i-1] or p[i]) -> c[i] := not c[i-1], p[i] := false
  for d in {-1, 1}: c[i+d] == c[i] and c[i-d] != c[i] and p[i+d] and not p[i] and not p[i-d] ->
    c[i] := not c[i], p[i] := true, left[i] := d == -1
  for d in {-1, 1}: c[i+d] == c[i] and c[i-d] != c[i] and p[i+d] == p[i] -> p[i] := not p[i]
}
legal all(i in 0..n-1: left[i] == left[i-1])";

const SORT: &str = "param n\nchain n\nshared var x in 0..3
machine i in 0..n-2 { x[i] > x[i+1] -> x[i] := x[i+1], x[i+1] := x[i] }
machine n-1 { }
legal all(i in 1..n-1: x[i-1] <= x[i])
silent";

/// Machine 0 counts round 0, 1, 2, and machine 1 may fall from 1 to 0.
const CLOCK: &str = "chain 2\nvar x[i] in 0..2-i
machine 0 { true -> x[0] := (x[0] + 1) mod 3 }
machine 1 { x[1] == 1 -> x[1] := 0 }\n";

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn check(text: &str, options: &Options) -> Result<Check, selfstab::Error> {
    selfstab::check(&file(text), &Params::new(), options)
}

fn sense(stabilization: Stabilization) -> Options {
    Options::new().stabilization(stabilization)
}

/// Whether `verify` accepts the document of `result` once it has been changed.
fn survives(result: &Check, change: impl FnOnce(&mut Value)) -> bool {
    let mut document = serde_json::from_str(&result.to_json()).unwrap();
    change(&mut document);
    selfstab::verify(&document.to_string(), &Limits::new()).is_ok_and(|it| it.is_valid())
}

#[test]
fn legal_always_finds_the_invariant_and_a_closure_failure_points_to_it() {
    let always = file(&ORIENT.replace("legal", "legal always"));
    for engine in [Engine::Explicit, Engine::Symbolic] {
        let time = |n| {
            selfstab::time(
                &always,
                &Params::new().n(n),
                &[TimeUnit::Steps],
                &Options::new().engine(engine),
            )
            .unwrap()
        };
        let steps = [3, 4, 5].map(|n| time(n).worst(TimeUnit::Steps));
        assert_eq!(steps, [Some(WorstTime::Exactly(7)), None, Some(WorstTime::Exactly(18))]);
    }
    let hints = |text: &str, params| {
        let result = selfstab::check(&file(text), &params, &Options::new()).unwrap();
        assert_eq!(result.violation(), Some(Violation::Closure));
        result.warnings().iter().any(|it| it.kind() == WarningKind::NotClosed)
    };
    assert!(hints(ORIENT, Params::new().n(3)));
    assert!(!hints(&format!("{CLOCK}legal x[0] != 1"), Params::new()));
}

#[test]
fn a_counterexample_under_faults_has_its_origin_and_its_stem() {
    let params = Params::new().n(5).k(3);
    let under = |faults| {
        selfstab::check(&builtin("dijkstra-k"), &params, &Options::new().faults(faults)).unwrap()
    };
    assert_eq!(under(1).verdict(), Verdict::Stabilizes);
    let result = under(2);
    let (trace, ring) = (
        result.trace().unwrap(),
        Instance::new(&builtin("dijkstra-k"), &params, &Options::new()).unwrap(),
    );
    assert!(ring.is_legal(trace.origin().unwrap()).unwrap() && trace.corrupted().len() == 2);
    assert!(result.scope().unwrap().contains("at most 2 machines"));
    assert_eq!(Check::from_json(&result.to_json()).unwrap(), result);
    assert!(survives(&result, |_| ()));
    assert!(!survives(&result, |it| it["faults"] = 1.into()));
    assert!(!survives(&result, |it| it["trace"]["origin"] = it["trace"]["states"][0].clone()));
    assert!(!survives(&result, |it| it["trace"]["origin"] = Value::Null));
}

#[test]
fn each_kind_of_evidence_is_checked_for_what_it_claims() {
    let text = |result: &Check, from: &str, to: &str| {
        let protocol =
            serde_json::from_str::<Value>(&result.to_json()).unwrap()["protocol"].clone();
        let changed = protocol.as_str().unwrap().replace(from, to);
        survives(result, |it| it["protocol"] = changed.into())
    };
    let stem = check(
        &format!("{CLOCK}start x[0] == 0 and x[1] == 0\nlegal x[0] != 2\nsafe true"),
        &Options::new(),
    )
    .unwrap();
    assert_eq!((stem.violation(), stem.trace().unwrap().steps()), (Some(Violation::Closure), 2));
    assert!(survives(&stem, |_| ()) && !text(&stem, "start x[0] == 0", "start x[0] == 1"));
    assert!(!survives(&stem, |it| it["stabilization"] = "pseudo".into()));

    let trap = check(&format!("{CLOCK}legal x[1] == 1"), &sense(Stabilization::Weak)).unwrap();
    assert_eq!(trap.violation(), Some(Violation::Trap));
    assert!(survives(&trap, |_| ()) && !text(&trap, "x[1] == 1 -> x[1] := 0", "true -> x[1] := 1"));
    assert!(!survives(&trap, |it| it["stabilization"] = Value::Null));

    let relapse = check(&format!("{CLOCK}legal x[0] != 2"), &sense(Stabilization::Pseudo)).unwrap();
    assert_eq!(relapse.violation(), Some(Violation::Cycle));
    assert!(survives(&relapse, |_| ()) && !text(&relapse, "x[0] != 2", "true"));
    assert!(!survives(&relapse, |it| it["stabilization"] = Value::Null));

    let lingers = check(&format!("{CLOCK}legal always x[1] == 1"), &Options::new()).unwrap();
    assert!(survives(&lingers, |_| ()) && !text(&lingers, "always x[1] == 1", "always true"));

    let starves =
        check(&format!("{CLOCK}legal true\nlive x[1] == 1 leads to x[1] == 0"), &Options::new())
            .unwrap();
    assert_eq!(starves.violation(), Some(Violation::Starvation));
    assert!(survives(&starves, |_| ()) && !text(&starves, "to x[1] == 0", "to x[0] == 2"));
    assert!(
        !text(&starves, "live x[1] == 1", "live x[1] == 0")
            && !survives(&starves, |it| it["fairness"] = "weak".into())
    );
}

#[test]
fn a_ranking_is_never_taken_for_another_question() {
    let result =
        selfstab::check(&builtin("dijkstra-k"), &Params::new().n(3).k(3), &Options::new()).unwrap();
    let certificate: Value =
        serde_json::from_str(&result.certificate(&Limits::new()).unwrap()).unwrap();
    let protocol =
        format!("{}\nlive true leads to false", certificate["protocol"].as_str().unwrap());
    for change in [
        json!({"faults": 1}),
        json!({"stabilization": "weak"}),
        json!({"protocol": protocol, "algorithm": "mine"}),
    ] {
        let mut forged = certificate.clone();
        forged.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let verification = selfstab::verify(&forged.to_string(), &Limits::new()).unwrap();
        assert!(verification.cause().unwrap().contains("does not cover"), "{verification}");
    }
}

#[test]
fn the_reports_shortcuts_answer_only_the_reports_question() {
    let (alg3, params) = (builtin("alg3"), Params::new().n(5).l(2));
    let least = |options: Options| selfstab::min_k(&alg3, &params, &options).unwrap();
    let few = least(Options::new().faults(0));
    assert_eq!((few.min_k(), few.stable_from(), few.paper_bounds()), (Some(3), None, None));
    assert!(least(sense(Stabilization::Weak)).min_k() < least(Options::new()).min_k());
    let started = file(&format!("{}\nstart all(i in 1..n-1: S[i] == S[0])", alg3.source()));
    assert_eq!(
        selfstab::check(&started, &params.clone().k(6), &Options::new()).unwrap().verdict(),
        Verdict::Stabilizes
    );
    let refusal = selfstab::witness(&alg3, &params, &Options::new().faults(1)).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Unsupported);
}

#[test]
fn a_shared_variable_sorts_a_chain_and_has_a_certificate() {
    let result = selfstab::time(
        &file(SORT),
        &Params::new().n(4),
        &[TimeUnit::Steps, TimeUnit::Movers],
        &Options::new(),
    )
    .unwrap();
    let worst = [TimeUnit::Steps, TimeUnit::Movers].map(|it| result.worst(it).unwrap());
    assert_eq!(worst, [WorstTime::Exactly(6), WorstTime::Exactly(3)]);
    assert_eq!(Time::from_json(&result.to_json()).unwrap(), result);
    assert!(
        selfstab::verify(&result.certificate(&Limits::new()).unwrap(), &Limits::new())
            .unwrap()
            .is_valid()
    );
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    let (weak, pseudo, plain) =
        (sense(Stabilization::Weak), sense(Stabilization::Pseudo), Options::new());
    let (clock, four) = (|goal: &str| format!("{CLOCK}{goal}"), Params::new().n(4));
    let time = |options| selfstab::time(&file(SORT), &four, TimeUnit::ALL, options).map(drop);
    let sorted = |text: &str, options| selfstab::check(&file(text), &four, options).map(drop);
    let export = |goal, options| {
        selfstab::export(&file(&clock(goal)), &Params::new(), ExportFormat::Smv, options).map(drop)
    };
    let (distributed, fair, faulty) = (
        plain.clone().demon(Demon::Distributed),
        weak.clone().fairness(Fairness::Weak),
        plain.clone().faults(1),
    );
    for (outcome, cause) in [
        (time(&weak), "weak stabilization has no worst time"),
        (time(&pseudo), "pseudo-stabilization has no worst time"),
        (sorted(SORT, &fair), "weak fairness has no meaning"),
        (sorted(SORT, &pseudo), "`live` or `silent`"),
        (sorted(SORT, &distributed), "`shared var x` needs the central demon"),
        (sorted(&SORT.replace("shared ", ""), &plain), "not its own"),
        (sorted(&SORT.replace("x[i+1] := x[i]", "x[n-1] := 0"), &plain), "not shared with it"),
        (
            selfstab::simulate(&file(SORT), &four, &Scenario::new(), &distributed).map(drop),
            "needs the central demon",
        ),
        (check(&clock("legal true\nstart false"), &plain).map(drop), "no state meets `start`"),
        (check(&clock("legal false"), &faulty).map(drop), "none for faults to corrupt"),
        (
            check(&clock("legal x[0] + x[1] == 0\nstart x[0] * x[1] > 0"), &faulty).map(drop),
            "so few faults",
        ),
        (
            check(&clock("legal true\nstart 1 div x[0] == 1"), &plain).map(drop),
            "`start`, in the state",
        ),
        (
            check(&clock("legal true\nlive true leads to 1 div x[0] == 1"), &plain).map(drop),
            "`leads to`, in the state",
        ),
        (export("legal always true", &plain), "cannot express `legal always`"),
        (export("legal true\nstart x[0] == 0", &plain), "cannot express `start`"),
        (export("legal true\nlive true leads to true", &plain), "cannot express `leads to`"),
        (export("legal true", &faulty), "cannot express a bound on the faults"),
        (export("legal true", &weak), "cannot express weak stabilization"),
    ] {
        let refusal = outcome.expect_err(cause).to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn the_new_keywords_remain_names() {
    let text = "chain 2\nvar start in bool\nvar shared in bool\nlet leads = start[0]\nlet always = not leads
        machine i in 0..1 { start[i] -> start[i] := false, shared[i] := true }\n";
    for legal in ["always", "always and true", "always always", "always not leads"] {
        let result =
            check(&format!("{text}legal {legal}\nlive leads leads to always"), &Options::new());
        assert_eq!(result.unwrap().verdict(), Verdict::Stabilizes, "{legal}");
    }
}

#[test]
fn a_table_sweeps_the_faults_like_a_parameter() {
    let (directory, params) = (tempfile::tempdir().unwrap(), Params::new().n(4..=5).k(3));
    let sweep = Sweep::new()
        .measure(selfstab::Measure::Verdict)
        .faults("1..n-3")
        .results(directory.path().join("kept.jsonl"));
    let sweep = sweep.conjecture("faults < 2");
    let mut plan = Plan::new(&builtin("dijkstra-k"), &params, &sweep, &Options::new()).unwrap();
    for job in plan.jobs().unwrap() {
        plan.accept(&Job::from_json(&job.to_json()).unwrap().run(&Limits::new(), 1).unwrap())
            .unwrap();
    }
    let table = plan.table();
    assert!(table.rows().iter().map(|it| it.param("faults").unwrap()).eq([1, 1, 2]));
    assert!(table.is_complete() && table.first_difference().is_none(), "{table}");
    assert!(table.render(Format::Csv).starts_with("algorithm,n,k,faults,demon"));
    assert_eq!(Table::from_json(&table.to_json()).unwrap(), table);
    let recalled = |options| {
        selfstab::table(&builtin("dijkstra-k"), &params, &sweep.clone().compute(false), &options)
            .unwrap()
    };
    assert_eq!(recalled(Options::new()), table);
    assert!(recalled(sense(Stabilization::Weak)).rows().iter().all(|it| it.limit().is_some()));
}

#[test]
fn a_class_of_graphs_takes_every_notion() {
    let params = Params::new().n(4).graph(Graphs::load("connected").unwrap());
    let verdict = |options: Options| {
        selfstab::check(&builtin("hsu-huang"), &params, &options.demon(Demon::Distributed))
            .unwrap()
            .verdict()
    };
    assert_eq!(
        [Options::new(), sense(Stabilization::Weak), Options::new().faults(0)].map(verdict),
        [Verdict::Fails, Verdict::Stabilizes, Verdict::Stabilizes]
    );
    let movers =
        selfstab::time(&builtin("hsu-huang"), &params, &[TimeUnit::Movers], &Options::new())
            .unwrap();
    assert_eq!(movers.worst(TimeUnit::Movers), Some(WorstTime::Exactly(4)));
}

#[test]
fn an_instance_and_a_simulation_know_legal_always_and_start() {
    let algorithm = file(&format!("{}\nstart not c[0]", ORIENT.replace("legal", "legal always")));
    let (params, options) = (Params::new().n(3), Options::new());
    let ring = Instance::new(&algorithm, &params, &options).unwrap();
    let legal = ring.states().filter(|it| ring.is_legal(it.as_ref().unwrap()).unwrap()).count();
    assert_eq!(
        selfstab::check(&algorithm, &params, &options).unwrap().legal_states(),
        Some(&*legal.to_string())
    );
    for seed in 0..8 {
        let run = selfstab::simulate(
            &algorithm,
            &params,
            &Scenario::new().seed(seed).fault("9"),
            &options,
        )
        .unwrap();
        let trace = run.trace();
        assert_eq!(trace.value(0, 0, 0), 0);
        assert!(
            (0..=trace.steps())
                .all(|it| trace.is_legal(it) == ring.is_legal(trace.state(it)).unwrap())
        );
    }
    assert!(ring.privileged(&[0]).unwrap_err().to_string().contains("it has 1 value"));
    assert!(ring.successors(&[7; 9]).unwrap_err().to_string().contains("outside"));
}

#[test]
fn the_stored_samples_keep_opening() {
    let certificate = include_str!("../samples/certificates/faults-1.json");
    assert!(
        selfstab::verify(certificate, &Limits::new())
            .unwrap()
            .claim()
            .unwrap()
            .contains("at most 2 faults")
    );
    assert_eq!(Check::from_json(certificate).unwrap().trace().unwrap().corrupted(), [2, 3]);
    let lock = check(
        include_str!("../samples/other-claims.stab"),
        &Options::new().fairness(Fairness::Strong),
    );
    assert_eq!(lock.unwrap().verdict(), Verdict::Stabilizes);
}
