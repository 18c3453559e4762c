//! Claims about steps and runs, ghosts, fairness by rule and the random demon, through the public API.
//! The engine's own tests compare them with an oracle.

use selfstab::{
    Algorithm, Check, Demon, Engine, ErrorKind, ExportFormat, Fairness, Limits, Measure, Options,
    Params, Property, Sweep, TimeUnit, Verdict, Violation, WorstTime,
};
use serde_json::{Value, json};

use crate::certificates::claim;
use crate::graphs::on;

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Explicit, Engine::Symbolic, Engine::Bfs];

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

/// A built-in algorithm with `new` in the place of `old`.
fn edited(name: &str, old: &str, new: &str) -> Algorithm {
    assert!(builtin(name).source().contains(old));
    file(&builtin(name).source().replace(old, new))
}

/// A built-in algorithm with further `lines`.
fn extended(name: &str, lines: &str) -> Algorithm {
    file(&format!("{}{lines}", builtin(name).source()))
}

/// The verdict, on which the engines agree, and which has a certificate.
fn check(algorithm: &Algorithm, params: &Params, options: &Options) -> Check {
    let [found, others @ ..] = ENGINES
        .map(|engine| selfstab::check(algorithm, params, &options.clone().engine(engine)).unwrap());
    assert!(others.iter().all(|other| other.violation() == found.violation()));
    found.certificate(&Limits::new()).unwrap();
    found
}

fn violation(text: &str, options: &Options) -> Option<Violation> {
    check(&file(text), &Params::new(), options).violation()
}

fn fair(fairness: Fairness) -> Options {
    Options::new().fairness(fairness)
}

fn document(found: &Check) -> Value {
    serde_json::from_str(&found.to_json()).unwrap()
}

#[test]
fn two_layers_need_fairness_to_their_rules() {
    let (three, unfair) = (Params::new().n(3), edited("fair-layers", "fair weak dist", ""));
    let found = check(&builtin("fair-layers"), &three, &Options::new());
    assert_eq!(found.verdict(), Verdict::Stabilizes);
    assert_eq!(check(&unfair, &three, &fair(Fairness::Strong)).violation(), Some(Violation::Cycle));
    assert_eq!(check(&unfair, &three, &fair(Fairness::Gouda)).verdict(), Verdict::Stabilizes);

    let least =
        selfstab::min_k(&builtin("fair-layers"), &Params::new().n(4).k(2..=5), &Options::new());
    assert_eq!(least.unwrap().min_k(), Some(3));
}

#[test]
fn a_wave_is_snap_stabilizing_only_if_it_waits_for_a_clean_child() {
    let distributed = Options::new().demon(Demon::Distributed);
    for ((n, steps), engine) in itertools::iproduct!([(4, 13), (6, 28)], ENGINES) {
        let options = distributed.clone().engine(engine);
        let time = selfstab::time(
            &builtin("snap-wave"),
            &Params::new().n(n),
            &[TimeUnit::Steps],
            &options,
        )
        .unwrap();
        assert_eq!(time.worst(TimeUnit::Steps), Some(WorstTime::Exactly(steps)));
        assert!(time.checked().contains(&Property::Invariant));
        time.certificate(&Limits::new()).unwrap();
    }
    let hasty = edited("snap-wave", "s[i-1] == B and s[i+1] == C", "s[i-1] == B");
    let found = check(&hasty, &Params::new().n(4), &Options::new());
    assert_eq!(found.violation(), Some(Violation::Invariant));
    assert_eq!(
        document(&found)["broken"],
        json!({"line": 27, "name": "reached", "binding": "i = 2", "step": false})
    );
    assert_eq!(
        Check::from_json(&found.to_json()).unwrap().broken().unwrap().name(),
        Some("reached")
    );
}

#[test]
fn a_population_has_the_expected_times_of_a_plain_program() {
    let complete = |n| on("complete").n(n);
    let options = Options::new().demon(Demon::Random).exact(true);
    for (n, fraction) in [(4, "22"), (5, "9527/192")] {
        let time =
            selfstab::time(&builtin("population"), &complete(n), &[TimeUnit::Steps], &options)
                .unwrap();
        assert_eq!(time.expected(TimeUnit::Steps).unwrap().exact(), Some(fraction));
        assert_eq!(
            (time.surely(), time.worst(TimeUnit::Steps)),
            (Some(false), Some(WorstTime::Unbounded))
        );
        let certificate: Value =
            serde_json::from_str(&time.certificate(&Limits::new()).unwrap()).unwrap();
        assert!(claim(&certificate).unwrap().contains("with probability 1"));
        for (field, forged) in [("/demon", json!("central")), ("/expected/0/high", json!(21.9))] {
            let mut certificate = certificate.clone();
            *certificate.pointer_mut(field).unwrap() = forged;
            assert_eq!(claim(&certificate), None);
        }
    }
    let path = on("path").n(4);
    let random = Options::new().demon(Demon::Random);
    assert_eq!(check(&builtin("population"), &path, &random).violation(), Some(Violation::Trap));
}

#[test]
fn a_table_mixes_the_random_demon_with_others() {
    let sweep = Sweep::new().measure(Measure::Time).demons([Demon::Central, Demon::Random]);
    let table = selfstab::table(
        &builtin("dijkstra-3"),
        &Params::new().n(4),
        &sweep,
        &Options::new().exact(true),
    )
    .unwrap();
    let times = Vec::from_iter(table.rows().iter().map(|row| row.as_time().unwrap()));
    assert!(times.iter().all(|time| time.worst(TimeUnit::Steps) == Some(WorstTime::Exactly(10))));
    assert_eq!((times[0].surely(), times[1].surely()), (None, Some(true)));
    assert!(times[1].expected(TimeUnit::Steps).unwrap().high() < 10.0);
}

#[test]
fn a_claim_about_steps_sees_the_very_steps_of_its_demon() {
    let (alone, four) = (
        extended("dijkstra-k", "invariant step alone: count(i in 0..n-1: moved(i)) in {1, n}"),
        Params::new().n(4).k(4),
    );
    assert_eq!(check(&alone, &four, &Options::new()).verdict(), Verdict::Stabilizes);
    for demon in [Demon::Distributed, Demon::LocallyCentral] {
        let found = check(&alone, &four, &Options::new().demon(demon));
        assert!(found.broken().unwrap().is_by_step());
    }
    let ticks = extended(
        "dijkstra-k",
        "safe step all(i in 0..n-1: moved(i) implies S'[i] == (S[i] + 1) mod k)",
    );
    assert_eq!(check(&ticks, &four, &Options::new()).violation(), Some(Violation::Safety));
}

/// Machine 0 can idle by two rules, and machine 1 by one for each of two values.
const IDLERS: &str = "chain 2\nvar x in bool
machine 0 {\n a: true -> x[0] := x[0]\n b: true -> x[0] := x[0]\n}
machine 1 {\n c: for v in bool: true -> x[1] := x[1] or v\n}
legal x[1]\n";

#[test]
fn a_trace_names_the_rules_that_are_owed() {
    let found =
        check(&file(&format!("{IDLERS}fair weak a, b, c")), &Params::new(), &Options::new());
    let (trace, mut forged) = (found.trace().unwrap(), document(&found));
    let mut moves = Vec::from_iter(
        (0..trace.steps())
            .flat_map(|step| trace.moves(step))
            .map(|made| (made.machine(), made.rule())),
    );
    moves.sort_unstable();
    moves.dedup();
    assert_eq!(moves, [(0, 0), (0, 1), (1, 0)]);
    for step in forged["trace"]["moves"].as_array_mut().unwrap() {
        step[0]["rule"] = 0.into();
    }
    assert_eq!(claim(&forged), None);
    assert_eq!(violation(&format!("{IDLERS}fair weak each c"), &Options::new()), None);
}

#[test]
fn a_cycle_is_no_evidence_if_a_run_that_takes_every_step_leaves_it() {
    let found = check(&file(IDLERS), &Params::new(), &fair(Fairness::Strong));
    for (field, forged) in [("fairness", "gouda"), ("demon", "random")] {
        let mut document = document(&found);
        document[field] = forged.into();
        document["violation"] = if field == "demon" { "trap" } else { "cycle" }.into();
        assert_eq!(claim(&document), None);
    }
}

#[test]
fn faults_leave_a_ghost_as_it_was() {
    let text = "chain 2\nvar x in bool\nghost var g in bool = false
machine i in 0..1 { x[i] -> x[i] := false }
legal not x[0] and not x[1] and g[0] and g[1]\n";
    assert_eq!(violation(text, &Options::new()), Some(Violation::Deadlock));
    assert_eq!(violation(text, &Options::new().faults(2)), None);
}

#[test]
fn a_claim_without_a_value_is_an_error() {
    for line in [
        "invariant 1 div S[0] >= 0",
        "invariant step 1 div S'[0] >= 0",
        "safe step 1 div S'[0] >= 0",
    ] {
        for engine in ENGINES {
            let error = selfstab::check(
                &extended("dijkstra-3", line),
                &Params::new().n(4),
                &Options::new().engine(engine),
            )
            .unwrap_err();
            assert!(error.to_string().contains("division by zero"), "{error}");
        }
    }
}

#[test]
fn proofs_for_every_n_take_claims() {
    let prove = |algorithm: &Algorithm, demon| {
        let proof =
            selfstab::prove(algorithm, &Params::new(), &Options::new().demon(demon)).unwrap();
        proof.certificate(&Limits::new()).unwrap();
        proof.verdict()
    };
    let fall = |lines: &str| {
        file(&format!(
            "param n\nchain n\nvar x in 0..2\nmachine i in 0..n-1 {{ x[i] > 0 -> x[i] := x[i] - 1 }}\n{lines}"
        ))
    };
    let falls = "legal terminal\ninvariant all(i in 0..n-1: privileged(i) == (x[i] > 0))
invariant step all(i in 0..n-1: x'[i] <= x[i] and (moved(i) implies x'[i] < x[i]))";
    assert_eq!(prove(&fall(falls), Demon::Distributed), Verdict::Stabilizes);
    assert_eq!(
        prove(&fall("legal always all(i in 0..n-1: x[i] != 1)"), Demon::Central),
        Verdict::Stabilizes
    );
    let few = fall("legal terminal\ninvariant step count(i in 0..n-1: moved(i)) < 3");
    assert_eq!(prove(&few, Demon::Central), Verdict::Stabilizes);
    assert_eq!(prove(&few, Demon::LocallyCentral), Verdict::Fails);
}

#[test]
fn what_a_method_cannot_state_is_refused_by_name() {
    let four = Params::new().n(4).k(4);
    for (algorithm, options, name) in [
        (extended("dijkstra-k", "invariant S[0] < k"), Options::new(), "`invariant`"),
        (extended("dijkstra-k", "safe step S'[0] < k"), Options::new(), "a claim about steps"),
        (extended("dijkstra-k", "ghost var g in bool"), Options::new(), "`ghost var`"),
        (edited("fair-layers", "safe step", "# "), Options::new(), "`fair`"),
        (builtin("dijkstra-k"), fair(Fairness::Gouda), "Gouda's fairness"),
        (builtin("dijkstra-k"), Options::new().demon(Demon::Random), "the random demon"),
    ] {
        for format in
            [ExportFormat::Promela, ExportFormat::Smv, ExportFormat::Prism, ExportFormat::Dot]
        {
            let refusal = selfstab::export(&algorithm, &four, format, &options).unwrap_err();
            assert!(
                refusal.kind() == ErrorKind::Unsupported && refusal.to_string().contains(name),
                "{refusal}"
            );
        }
    }
}
