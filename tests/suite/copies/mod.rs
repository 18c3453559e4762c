//! `--atomicity read-write`, through the public API: known values, what goes with it, and what is refused.

mod agreement;
mod oracle;

use selfstab::{
    Algorithm, Atomicity, Demon, Engine, Error, ErrorKind, ExportFormat, Fairness, Limits, Options,
    Params, Scenario, TimeUnit, Verdict, Violation, WorstTime,
};

use crate::certificates::claim;
use crate::graphs::on;

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

fn stale() -> Options {
    Options::new().atomicity(Atomicity::ReadWrite)
}

fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    let error = result.unwrap_err();
    assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    error.to_string()
}

#[test]
fn dijkstras_ring_needs_one_state_less_than_twice_its_machines() {
    let (ring, params) = (builtin("dijkstra-k"), Params::new().n(3).k(2..=6));
    let least = selfstab::min_k(&ring, &params, &stale()).unwrap();
    assert_eq!((least.min_k(), least.failing_k()), (Some(5), &[2, 3, 4][..]));
    let certificate = least.certificate(&ring, &params, &stale()).unwrap();
    assert!(
        claim(&serde_json::from_str(&certificate).unwrap())
            .unwrap()
            .contains("read-write atomicity")
    );

    let time =
        selfstab::time(&ring, &Params::new().n(3).k(5), &[TimeUnit::Steps], &stale()).unwrap();
    assert_eq!(time.worst(TimeUnit::Steps), Some(WorstTime::Exactly(35)));
}

/// The small cells of the table in docs/case-studies/report.md.
#[test]
fn the_reports_algorithms_need_more_states() {
    for (name, n, l, least) in [
        ("alg2", 3, 1, 5),
        ("alg2", 3, 2, 9),
        ("alg2", 4, 1, 7),
        ("alg3", 3, 1, 9),
        ("alg3", 3, 2, 12),
    ] {
        let params = Params::new().n(n).l(l).k(l + 1..=least + 1);
        let found = selfstab::min_k(&builtin(name), &params, &stale()).unwrap();
        assert_eq!(found.failing_k(), Vec::from_iter(l + 1..least), "{found}");
        assert_eq!((found.min_k(), found.stable_from()), (Some(least), None), "{found}");
    }
}

#[test]
fn copies_of_unbounded_variables_start_where_those_do() {
    let rules = "machine 0 { d[0] != 0 -> d[0] := 0 }\nmachine 1 { d[1] != d[0] + 1 -> d[1] := d[0] + 1 }\nlegal terminal";
    let [unbounded, wide] = ["0.. from 0..2", "0..9 from 0..2"]
        .map(|domain| file(&format!("chain 2\nvar d in {domain}\n{rules}")));
    let found = selfstab::time(&unbounded, &Params::new(), &[TimeUnit::Steps], &stale()).unwrap();
    // Machine 1 acts on its first copy, and then reads and acts both before and after the one move of machine 0.
    assert_eq!(found.worst(TimeUnit::Steps), Some(WorstTime::Exactly(6)), "{found}");
    assert!(found.run(TimeUnit::Steps).unwrap().copy(0, 1, 0, 0) <= Some(2));
    found.certificate(&Limits::new()).unwrap();
    // The copy of a bounded variable starts with any value of its domain.
    assert!(refusal(selfstab::check(&wide, &Params::new(), &stale())).contains("would become 10"));
}

#[test]
fn a_certificate_is_about_one_atomicity() {
    let (ring, limits) = (builtin("dijkstra-k"), Limits::new());
    let atomic = selfstab::check(&ring, &Params::new().n(3).k(3), &Options::new()).unwrap();
    let mut forged: serde_json::Value =
        serde_json::from_str(&atomic.certificate(&limits).unwrap()).unwrap();
    forged["atomicity"] = "read-write".into();
    assert_eq!(claim(&forged), None);
}

#[test]
fn a_trace_names_each_copy_by_its_original_and_its_reader() {
    let (ring, params) = (builtin("dijkstra-k"), Params::new().n(3).k(5));
    let scenario =
        Scenario::new().start("S = [1, 0, 0], copy of S = [[1], [0], [0]]").schedule("0, 1:read");
    let options = stale().watch("privileged(i)").watch("S[2] + S[0]");
    let run = selfstab::simulate(&ring, &params, &scenario, &options).unwrap();
    let (trace, text) = (run.trace(), run.to_string());
    assert_eq!(trace.variables(), ["S", "copy of S"]);
    assert_eq!([0, 2].map(|state| trace.copy(state, 1, 0, 0)), [Some(0), Some(2)]);
    assert_eq!(trace.copy(0, 1, 2, 0), None);
    assert_eq!([0, 1].map(|step| trace.moves(step)[0].is_auxiliary()), [false, true]);
    assert!(
        text.contains("S[0]@1") && text.contains("S[2]@0 is machine 0's copy of S[2]"),
        "{text}"
    );
    assert!(trace.to_svg().contains("Copies of S from the machine before"));
    // Machine 0 moves on its stale copy, though the true values give it no privilege.
    let json: serde_json::Value = serde_json::from_str(&run.to_json()).unwrap();
    assert_eq!(
        json["trace"]["watched"]["privileged(i)"][0],
        serde_json::json!([false, true, false])
    );
    assert_eq!(json["trace"]["watched"]["S[2] + S[0]"], serde_json::json!([1, 2, 2]));
}

#[test]
fn a_machine_that_only_reads_starves() {
    let text = "chain 2\nvar x in 0..1\nmachine 0 { true -> x[0] := 1 - x[0] }\n\
        machine 1 { x[0] + x[1] > 2 -> x[1] := 0 }\nlegal true\nlive every machine";
    let found =
        selfstab::check(&file(text), &Params::new(), &stale().fairness(Fairness::Strong)).unwrap();
    assert_eq!(found.violation(), Some(Violation::Starvation));
    assert!(found.to_string().contains("Machine 1 uses none of its own rules"), "{found}");
}

#[test]
fn constants_and_what_only_a_ghost_reads_have_no_copies() {
    let text = "chain 2\nconst c in 0..1\nvar x in 0..1\nghost var g in 0..1\n\
        machine i in 0..1 { x[i] > c[1 - i] -> x[i] := 0, g[i] := x[1 - i] }\nlegal terminal";
    let found = selfstab::check(&file(text), &Params::new(), &stale()).unwrap();
    assert_eq!((found.verdict(), found.allowed_states()), (Verdict::Stabilizes, Some("64")));
}

#[test]
fn classes_of_graphs_and_coins_go_with_it() {
    let (mis, graphs) = (builtin("mis"), on("connected").n(3));
    // Two neighbours can act on stale copies as if they moved together.
    assert_eq!(
        selfstab::check(&mis, &graphs, &Options::new()).unwrap().verdict(),
        Verdict::Stabilizes
    );
    let found = selfstab::check(&mis, &graphs, &stale()).unwrap();
    assert_eq!(found.violation(), Some(Violation::Cycle));
    found.certificate(&Limits::new()).unwrap();

    // A read is a step of the random demon, like a toss.
    let text = "chain 2\nvar x in 0..1\nmachine 0 { false -> x[0] := 0 }\n\
        machine 1 { x[1] != x[0] -> random v in 0..1: x[1] := v }\nlegal terminal";
    for (demon, steps) in [(Demon::Central, "5"), (Demon::Random, "3")] {
        let options = stale().demon(demon).exact(true);
        let found =
            selfstab::time(&file(text), &Params::new(), &[TimeUnit::Steps], &options).unwrap();
        assert_eq!(found.expected(TimeUnit::Steps).unwrap().exact(), Some(steps), "{found}");
        found.certificate(&Limits::new()).unwrap();
    }
}

#[test]
fn whatever_knows_only_atomic_moves_refuses_it_by_name() {
    let (alg2, params) = (builtin("alg2"), Params::new().n(3).l(2).k(4));
    let shared =
        "ring 3\nshared var x in 0..1\nmachine i in 0..2 { x[i] == 1 -> x[i+1] := 0 }\nlegal true";
    let channel = "ring 3\nvar x in 0..1\nchannel m(v in 0..1) capacity 1\n\
        machine i in 0..2 { true -> send m(x[i]) to i+1 }\nlegal true";
    let ghost = "ring 3\nvar x in 0..1\nghost var g in 0..1\n\
        machine i in 0..2 { for v in {x[i-1], x[i+1]}: x[i] > v -> x[i] := v, g[i] := v }\nlegal true";
    let formats =
        [ExportFormat::Smv, ExportFormat::Promela, ExportFormat::Prism, ExportFormat::Dot];
    let refusals = [
        refusal(selfstab::check(&alg2, &params, &stale().engine(Engine::Window))),
        refusal(selfstab::witness(&alg2, &Params::new().n(5).l(2), &stale())),
        refusal(selfstab::time(&alg2, &params, &[TimeUnit::Steps], &stale().lower_bound(true))),
        refusal(selfstab::check(&alg2, &params, &stale().byzantine(1))),
    ];
    let files = [shared, channel, ghost]
        .map(|text| refusal(selfstab::check(&file(text), &Params::new(), &stale())));
    let exports = formats.map(|format| refusal(selfstab::export(&alg2, &params, format, &stale())));
    for message in refusals.into_iter().chain(files).chain(exports) {
        assert!(message.contains("read-write atomicity"), "{message}");
    }
    let proof = selfstab::prove(&builtin("dijkstra-3"), &Params::new(), &stale());
    let proof = proof.map_or_else(|error| error.to_string(), |proof| proof.to_string());
    assert!(proof.contains("read-write atomicity") && !proof.contains("stabilizes"), "{proof}");
}
