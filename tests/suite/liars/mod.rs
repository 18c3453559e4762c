//! Byzantine machines, through the public API.

mod agreement;
mod files;
mod oracle;

use selfstab::{
    Algorithm, Atomicity, Check, Demon, Engine, ErrorKind, ExportFormat, Fairness, Format,
    Instance, Limits, Options, Params, Scenario, Stabilization, Sweep, TimeUnit, Verdict,
    Violation, WorstTime,
};
use serde_json::{Value, json};

use crate::certificates::{claim, parsed};
use crate::graphs::on;

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Explicit, Engine::Symbolic, Engine::Bfs];

/// Machine 1 copies machine 0.
const COPY: &str = "chain 3\nvar x in 0..2\nmachine 0 { }\nmachine 1 { x[1] != x[0] -> x[1] := x[0] }\nmachine 2 { }\n";

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn file(text: &str) -> Algorithm {
    Algorithm::from_source("mine", text).unwrap()
}

fn one_liar() -> Options {
    Options::new().byzantine(1)
}

fn fair() -> Options {
    one_liar().fairness(Fairness::Weak)
}

/// The verdict, on which the engines agree, and which has a certificate.
fn check(algorithm: &Algorithm, params: &Params, options: &Options) -> Check {
    let [found, others @ ..] = ENGINES
        .map(|engine| selfstab::check(algorithm, params, &options.clone().engine(engine)).unwrap());
    assert!(others.iter().all(|other| other.violation() == found.violation()));
    found.certificate(&Limits::new()).unwrap();
    found
}

fn refusal(text: &str, options: &Options) -> selfstab::Error {
    let found = Algorithm::from_source("mine", text)
        .and_then(|mine| selfstab::check(&mine, &Params::new(), options));
    found.unwrap_err()
}

#[test]
fn counting_takes_the_published_time() {
    let synchronous = Options::new().demon(Demon::Synchronous);
    let sweep = Sweep::new().byzantine(0..=4).units([TimeUnit::Steps]);
    let table =
        selfstab::table(&builtin("counting"), &on("complete"), &sweep, &synchronous).unwrap();
    let steps = |row: &selfstab::Row| {
        (row.param("byzantine"), row.as_time()?.worst(TimeUnit::Steps)).into()
    };
    let steps: Vec<Option<_>> = table.rows().iter().map(steps).collect();
    let exactly = |count| Some(WorstTime::Exactly(count));
    let expected = [(Some(0), exactly(3)), (Some(1), exactly(7)), (Some(2), None), (Some(3), None)];
    assert_eq!(steps[..4], expected.map(Some));
    assert!(table.rows()[4].is_skipped());

    for engine in ENGINES {
        let options = synchronous.clone().byzantine(1).engine(engine);
        let time =
            selfstab::time(&builtin("counting"), &on("complete"), TimeUnit::ALL, &options).unwrap();
        assert_eq!(time.worst(TimeUnit::Steps), exactly(7));
        let claim = claim(&parsed(time.certificate(&Limits::new()))).unwrap();
        assert!(
            claim.contains("at most 1 Byzantine machine: stabilizes")
                && claim.contains("steps to a legal state: 7")
        );
    }
}

#[test]
fn min_plus_one_shelters_the_machines_near_the_root() {
    let (algorithm, path) = (builtin("min-plus-one"), on("path").n(5));
    assert_eq!(check(&algorithm, &path, &fair()).verdict(), Verdict::Stabilizes);
    assert_eq!(check(&algorithm, &path, &one_liar()).verdict(), Verdict::Fails);
    assert_eq!(check(&algorithm, &path.clone().set("slack", 1), &fair()).verdict(), Verdict::Fails);
    assert_eq!(check(&algorithm, &path, &Options::new()).verdict(), Verdict::Stabilizes);
    assert_eq!(check(&algorithm, &on("connected").n(4), &fair()).verdict(), Verdict::Stabilizes);
    let least =
        selfstab::minimize(&algorithm, "D", &on("path").n(4).set("D", 1..=5), &fair()).unwrap();
    assert_eq!(least.min_k(), Some(3));
    least.certificate(&algorithm, &on("path").n(4).set("D", 1..=5), &fair()).unwrap();
}

#[test]
fn sets_of_liars_that_an_automorphism_joins_are_counted_together() {
    // It is large enough for one set of each orbit to stand for the others.
    let (algorithm, cycle) = (builtin("min-plus-one"), on("cycle").n(6));
    let [one, other] = [true, false]
        .map(|symmetry| selfstab::check(&algorithm, &cycle, &fair().symmetry(symmetry)).unwrap());
    assert_eq!((one.verdict(), one.legal_states()), (Verdict::Stabilizes, other.legal_states()));
    assert_eq!(one.allowed_states(), Some(&*(7_u64.pow(6) + 6 * 7_u64.pow(5)).to_string()));
    let certificate = parsed(one.certificate(&Limits::new()));
    assert_eq!(certificate["ranking"]["constants"]["parts"].as_array().unwrap().len(), 5);
}

#[test]
fn a_counterexample_shows_the_liar_and_its_lies() {
    let mine = file(&format!(
        "{COPY}legal byzantine(1) or x[1] != 2\nassume byzantine(0)\nstart x[1] == 0"
    ));
    let found = check(&mine, &Params::new(), &one_liar().watch("byzantine(i)").watch("x[0]"));
    assert_eq!(found.violation(), Some(Violation::Deadlock));
    let text = found.to_string();
    for part in [
        "at most 1 Byzantine machine: fails",
        "Machine 0 is Byzantine",
        "x[0] = 2 to 1",
        "has to move",
        "1?",
    ] {
        assert!(text.contains(part), "{text}");
    }
    let trace = found.trace().unwrap();
    assert_eq!(trace.watched_values("x[0]", 0).unwrap(), ["undefined"]);
    assert_eq!(trace.watched_values("byzantine(i)", 0).unwrap(), ["true", "false", "false"]);
    assert!(
        [trace.to_svg(), trace.to_tikz()]
            .iter()
            .all(|picture| picture.contains("Machine 0 is Byzantine"))
    );

    let document: Value = serde_json::from_str(&found.to_json()).unwrap();
    let lie = json!([{"by": 0, "variable": "x", "value": 2}]);
    assert_eq!((&document["byzantine"], &document["trace"]["byzantine"]), (&json!(1), &json!([0])));
    assert_eq!(
        (&document["trace"]["variables"], &document["trace"]["moves"][0][0]["shown"]),
        (&json!(["x"]), &lie)
    );
    assert_eq!(document["trace"]["states"][0][0], Value::Null);
    assert!(claim(&document).is_some());
    for (place, forged) in [
        ("/byzantine", json!(0)),
        ("/byzantine", Value::Null),
        ("/trace/byzantine", json!([])),
        ("/trace/byzantine", json!([0, 2])),
        ("/trace/byzantine", json!([0, 7])),
        ("/trace/moves/0/0/shown/0/value", json!(1)),
    ] {
        let mut document = document.clone();
        *document.pointer_mut(place).unwrap() = forged;
        assert_eq!(claim(&document), None, "{place}");
    }
}

#[test]
fn a_certificate_without_liars_shows_nothing_about_them() {
    let (algorithm, path) = (builtin("min-plus-one"), on("path").n(3).set("slack", 1));
    for options in [Options::new(), Options::new().byzantine(0)] {
        let mut certificate =
            parsed(check(&algorithm, &path, &options).certificate(&Limits::new()));
        certificate["byzantine"] = json!(1);
        assert_eq!(claim(&certificate), None);
    }
}

#[test]
fn a_liar_has_no_variables_and_no_machine_knows_it() {
    let error = refusal(&format!("{COPY}legal x[0] == x[1]"), &one_liar()).to_string();
    assert!(
        error.contains("is Byzantine and has no variables") && error.contains("x = [0, -, 0]"),
        "{error}"
    );
    let asking = COPY.replace("x[1] != x[0] ->", "not lies(0) ->")
        + "let lies(i) = byzantine(i)\nlegal true";
    assert!(
        refusal(&asking, &Options::new())
            .to_string()
            .contains("a rule cannot ask who is Byzantine")
    );
    let dividing = COPY.replace(":= x[0]", ":= 1 div x[0]") + "assume byzantine(0)\nlegal true";
    assert!(refusal(&dividing, &one_liar()).to_string().contains("when it is shown x[0] = 0"));
    // A file's own name wins.
    let own = file(&format!("{COPY}let byzantine(i) = i == 2\nlegal byzantine(2)"));
    assert_eq!(check(&own, &Params::new(), &Options::new()).verdict(), Verdict::Stabilizes);
}

#[test]
fn a_ghost_notes_what_its_machine_is_shown() {
    let noting = |ghost: &str| {
        COPY.replace(":= x[0]", &format!(":= x[0], got[1] := {ghost}"))
            + "ghost var got in 0..2 = x[i]\nlegal true\ninvariant byzantine(1) or got[1] == x[1]"
    };
    let noting = |ghost: &str| noting(ghost).replace("var got in", "var got[i] in");
    assert_eq!(check(&file(&noting("x[0]")), &Params::new(), &one_liar()).violation(), None);
    let hiding = noting("if byzantine(0) then 0 else x[0]");
    assert_eq!(
        check(&file(&hiding), &Params::new(), &one_liar()).violation(),
        Some(Violation::Invariant)
    );
    assert!(refusal(&noting("got[0]"), &one_liar()).to_string().contains("has no variables"));
}

#[test]
fn a_lie_is_chosen_before_the_coins_fall() {
    // Machine 1 succeeds if it draws what it is shown, so the liar cannot spoil more than two draws in three.
    let guessing = "chain 2\nvar x in 0..2\nmachine 0 { }\n\
        machine 1 { x[1] == 0 -> random v in 0..2: x[1] := if v == x[0] then 1 else 0 }\nlegal byzantine(1) or x[1] > 0";
    let time = selfstab::time(
        &file(guessing),
        &Params::new(),
        &[TimeUnit::Steps],
        &one_liar().exact(true),
    )
    .unwrap();
    assert_eq!(time.expected(TimeUnit::Steps).unwrap().exact(), Some("3"));
    time.certificate(&Limits::new()).unwrap();
}

#[test]
fn a_trap_shows_the_lie_that_leaves_the_coins_no_way_out() {
    let tossing = "chain 2\nvar x in 0..1\nmachine 0 { }\nassume byzantine(0)\n\
        machine 1 { x[1] == 0 -> random v in 0..1: x[1] := if x[0] == 0 then v else 0 }\nlegal x[1] == 1";
    let found = selfstab::check(&file(tossing), &Params::new(), &one_liar()).unwrap();
    assert_eq!(found.violation(), Some(Violation::Trap));
    assert_eq!(found.trace().unwrap().moves(0)[0].shown()[0].value(), 1);
    found.certificate(&Limits::new()).unwrap();
}

#[test]
fn what_has_no_meaning_among_liars_is_refused_by_name() {
    let plain = format!("{COPY}legal true");
    for (text, options, cause) in [
        (&plain, one_liar().demon(Demon::Random), "the random demon"),
        (&plain, one_liar().fairness(Fairness::Gouda), "Gouda's fairness"),
        (&plain, one_liar().stabilization(Stabilization::Weak), "weak stabilization"),
        (&plain, one_liar().atomicity(Atomicity::ReadWrite), "read-write atomicity"),
        (&plain.replace("var x", "shared var x"), one_liar(), "`shared var`"),
        (&plain.replace("0..2", "0.. from 0..2"), one_liar(), "unbounded"),
        (&plain.replace("0..2", "0..2 from 0..1"), one_liar(), "`from`"),
        (&format!("{plain}\nchannel msg(v in 0..1) capacity 1"), one_liar(), "channel"),
    ] {
        let error = refusal(text, &options);
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error.to_string().contains(cause) && error.to_string().contains("Byzantine"),
            "{error}"
        );
    }
    let (alg2, ring) = (builtin("alg2"), Params::new().n(3).l(1).k(4));
    let errors = [
        selfstab::witness(&alg2, &ring, &one_liar()).unwrap_err(),
        selfstab::check(&alg2, &ring, &one_liar().engine(Engine::Window)).unwrap_err(),
        selfstab::export(&alg2, &ring, ExportFormat::Smv, &one_liar()).unwrap_err(),
        Instance::new(&alg2, &ring, &one_liar()).unwrap_err(),
    ];
    errors.iter().for_each(|error| assert!(error.to_string().contains("Byzantine"), "{error}"));
    let idle = file("param n\nring n\nvar x in 0..1\nmachine i in 0..n-1 { }\nlegal true");
    let proof = selfstab::prove(
        &idle,
        &Params::new(),
        &one_liar().limits(Limits::new().timeout(std::time::Duration::from_secs(1))),
    );
    let proof = proof.unwrap();
    assert!(
        proof.verdict() == Verdict::Undecided
            && proof.to_string().contains("do not cover a Byzantine"),
        "{proof}"
    );
}

#[test]
fn too_many_liars_or_lies_get_an_answer_at_once() {
    let ring = |n: i64, k: i64, liars| {
        selfstab::check(
            &builtin("dijkstra-k"),
            &Params::new().n(n).k(k),
            &Options::new().byzantine(liars),
        )
    };
    for liars in [3, usize::MAX] {
        assert!(ring(3, 3, liars).unwrap_err().to_string().contains("none that follows the rules"));
    }
    for (found, cause) in
        [(ring(500, 3, 9), "at most 8 machines"), (ring(3, 1 << 20, 1), "4,096 lies")]
    {
        assert!(found.unwrap().limit().unwrap().to_string().contains(cause));
    }
}

#[test]
fn a_simulation_takes_its_liars_from_the_start() {
    let (algorithm, path) = (builtin("min-plus-one"), on("path").n(4));
    let run = |scenario: Scenario| selfstab::simulate(&algorithm, &path, &scenario, &one_liar());
    let found = run(Scenario::new().start("0,1,-,4").schedule("3=1,3=3")).unwrap();
    let (trace, csv) = (found.trace(), found.render(Format::Csv));
    assert_eq!((trace.byzantine(), trace.moves(1)[0].shown()[0].value()), (&[2][..], 2));
    let again = run(Scenario::new().start(csv.lines().nth(2).unwrap()).steps(0)).unwrap();
    assert_eq!(again.trace().state(0), trace.state(1));
    for (scenario, cause) in [
        (Scenario::new().start("0,-,-,4"), "it has 2 Byzantine machines"),
        (Scenario::new().start("0,1,-"), "it has 3 values"),
        (Scenario::new().start("0,1,-,4").fault("0:2"), "machine 2 is Byzantine"),
    ] {
        assert!(run(scenario).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let drawn = (0..8).map(|seed| run(Scenario::new().seed(seed).fault("1").steps(3)).unwrap());
    assert!(drawn.filter(|found| found.trace().byzantine().len() == 1).count() > 2);
}

#[test]
fn stored_results_and_jobs_keep_their_model() {
    let folder = tempfile::tempdir().unwrap();
    let (algorithm, path) = (builtin("min-plus-one"), on("path").n(3));
    let sweep = Sweep::new().results(folder.path().join("results.jsonl"));
    for (options, verdict) in [(Options::new(), Verdict::Stabilizes), (one_liar(), Verdict::Fails)]
    {
        let mut plan =
            selfstab::Plan::new(&algorithm, &path.clone().set("slack", 1), &sweep, &options)
                .unwrap();
        let [job] = &plan.jobs().unwrap()[..] else {
            panic!("another model's result was recalled")
        };
        let reply =
            selfstab::Job::from_json(&job.to_json()).unwrap().run(&Limits::new(), 1).unwrap();
        plan.accept(&reply).unwrap();
        assert_eq!(plan.table().rows()[0].stabilizes(), Some(verdict == Verdict::Stabilizes));
    }
}

#[test]
fn a_search_for_long_runs_lies_too() {
    let limits = Limits::new().timeout(std::time::Duration::from_millis(500));
    let options = one_liar().demon(Demon::Synchronous).lower_bound(true).limits(limits);
    let time = selfstab::time(&builtin("counting"), &on("complete"), &[TimeUnit::Steps], &options)
        .unwrap();
    assert!(
        time.verdict() == Verdict::Undecided && time.at_least(TimeUnit::Steps) <= Some(7),
        "{time}"
    );
}
