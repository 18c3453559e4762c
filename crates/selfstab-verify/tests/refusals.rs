//! Certificates written by hand, with no engine: a few good ones, and many that must be refused.

use selfstab_base::{Budget, Cancel, Limit, Limits};
use selfstab_lang::catalogue;
use selfstab_verify::{VerifyError, verify};
use serde_json::{Value, json};

fn source(name: &str) -> &'static str {
    catalogue::find(name).unwrap().source()
}

/// Figure 5 of the report: one round, after which every value is 2 higher.
fn figure_5() -> Value {
    let moves = [(0, 0), (4, 1), (3, 1), (2, 1), (1, 1)];
    json!({
        "format": 1, "algorithm": "alg3", "protocol": source("alg3"),
        "params": {"n": 5, "l": 2, "k": 10}, "demon": "central", "fairness": "none",
        "verdict": "fails", "violation": "cycle",
        "trace": {
            "variables": ["S"],
            "states": [[0, 9, 6, 3, 0], [2, 9, 6, 3, 0], [2, 9, 6, 3, 2], [2, 9, 6, 5, 2],
                       [2, 9, 8, 5, 2], [2, 1, 8, 5, 2]],
            "moves": moves.map(|(machine, rule)| [json!({"machine": machine, "rule": rule})]),
            "shift": 2
        }
    })
}

/// The claim that a machine with x in 0..2 stabilizes, beside one that has one value and no rule.
fn counter(rules: &str, goal: &str, ranks: [u32; 3]) -> Value {
    json!({
        "format": 1, "algorithm": "counter.stab", "params": {}, "demon": "central",
        "protocol": format!("chain 2\nvar x[i] in 0..2-2*i\nmachine 0 {{\n{rules}\n}}\nmachine 1 {{}}\n{goal}"),
        "verdict": "stabilizes",
        "ranking": {"states": {"shifted": [], "ranks": ranks, "waits": []}}
    })
}

const COUNT_DOWN: &str = "x[0] > 0 -> x[0] := x[0] - 1";

fn count_down() -> Value {
    counter(COUNT_DOWN, "legal x[0] == 0", [0, 1, 2])
}

/// Algorithm 2 at n = 3, l = 1, k = 2: the one window holds only the gaps [1, 1].
fn one_window() -> Value {
    json!({
        "format": 1, "algorithm": "alg2", "protocol": source("alg2"),
        "params": {"n": 3, "l": 1, "k": 2}, "demon": "central", "verdict": "stabilizes",
        "ranking": {"windows": [{"floor": 2, "ranks": [0]}]}
    })
}

fn every_k() -> Value {
    json!({
        "format": 1, "algorithm": "alg2", "protocol": source("alg2"),
        "params": {"n": 3, "l": 1}, "demon": "central", "least": "k", "searched": [2],
        "min_k": 2, "stable_from": 2, "cases": [], "windows": [{"floor": 2, "ranks": [0]}]
    })
}

fn with(mut certificate: Value, place: &str, value: Value) -> Value {
    let (parent, field) = place.rsplit_once('/').unwrap();
    match certificate.pointer_mut(parent).unwrap() {
        Value::Array(items) => items[field.parse::<usize>().unwrap()] = value,
        object => object[field] = value,
    }
    certificate
}

fn outcome(certificate: &Value) -> Result<String, VerifyError> {
    verify(&certificate.to_string(), &Budget::default()).map(|claim| claim.to_string())
}

#[track_caller]
fn refused(certificate: Value, cause: &str) -> Option<usize> {
    match outcome(&certificate) {
        Err(VerifyError::Refused(refusal)) if refusal.cause.contains(cause) => refusal.step,
        other => panic!("expected a refusal with {cause:?}, got {other:?}"),
    }
}

#[track_caller]
fn unreadable(text: &str, cause: &str) {
    match verify(text, &Budget::default()) {
        Err(VerifyError::Unreadable(message)) if message.contains(cause) => {}
        other => panic!("expected {cause:?}, got {other:?}"),
    }
}

#[test]
fn good_certificates_give_their_claims() {
    let claims =
        [figure_5(), count_down(), one_window(), every_k()].map(|it| outcome(&it).unwrap());
    let expected = [
        "alg3 with n = 5, l = 2, k = 10, central demon, no fairness: fails (cycle, shown in 5 steps)",
        "the protocol in the certificate, central demon, no fairness: stabilizes",
        "alg2 with n = 3, l = 1, k = 2, central demon, no fairness: stabilizes",
        "alg2 with n = 3, l = 1, central demon, no fairness: stabilizes for every k >= 2; \
         so 2 is the least k among 2 that stabilizes",
    ];
    assert_eq!(claims, expected);
}

#[test]
fn a_corrupted_trace_is_refused_at_its_step() {
    let cases = [
        ("/trace/states/3/3", json!(4), "rule 1 cannot take machine 3", 2),
        ("/trace/states/2/1", json!(8), "machine 1 changes without moving", 1),
        ("/trace/states/4/0", json!(10), "domain", 4),
        ("/trace/states/1", json!([2, 9, 6, 3]), "domain", 1),
        ("/trace/states/1", json!([[2, 9], 6, 3, 0]), "domain", 1),
        ("/trace/moves/1/0/rule", json!(0), "rule 0 cannot take machine 4", 1),
        ("/trace/moves/1/0/machine", json!(0), "machine 0 is not privileged", 1),
        ("/trace/moves/4/0/machine", json!(77), "does not exist", 4),
        ("/trace/moves/3", json!([]), "no machine moves", 3),
        ("/trace/shift", json!(3), "not the first shifted by 3", 5),
        ("/params/k", json!(11), "not the first shifted by 2", 5),
        ("/params/l", json!(3), "cannot take machine 0", 0),
        ("/demon", json!("synchronous"), "synchronous demon moves it", 0),
    ];
    for (place, value, cause, step) in cases {
        assert_eq!(refused(with(figure_5(), place, value), cause), Some(step), "{place}");
    }
}

#[test]
fn a_run_must_show_the_violation_that_is_named() {
    for (violation, cause) in [
        ("deadlock", "has a move"),
        ("closure", "first state is illegal"),
        ("safety", "last state is illegal"),
        ("starvation", "every machine moves"),
        ("nontermination", "not required to be silent"),
    ] {
        refused(with(figure_5(), "/violation", json!(violation)), cause);
    }
    refused(with(figure_5(), "/trace/shift", Value::Null), "needs a shift");
    refused(with(figure_5(), "/trace/shifted", json!(["T"])), "cannot be shifted");
    refused(with(figure_5(), "/trace/variables", json!(["T"])), "has the variables");
    refused(with(figure_5(), "/trace/states", json!([])), "one state more");
}

#[test]
fn a_name_is_believed_only_over_its_own_rules() {
    let relaxed = source("alg3").replace("live  every machine", "");
    assert_ne!(relaxed, source("alg3"));
    let other_rules = with(figure_5(), "/protocol", json!(relaxed));
    refused(other_rules.clone(), "its rules are not those of alg3");
    refused(with(figure_5(), "/algorithm", json!("alg2")), "not those of alg2");
    refused(with(every_k(), "/algorithm", json!("alg3")), "not those of alg3");
    for name in ["Algorithm 3", "alg3 ", "./alg3"] {
        let claim = outcome(&with(other_rules.clone(), "/algorithm", json!(name))).unwrap();
        assert!(claim.starts_with("the protocol in the certificate with n = 5"), "{claim}");
    }
    let commented = format!("# mine\r\n{}", source("alg3"));
    assert!(outcome(&with(figure_5(), "/protocol", json!(commented))).unwrap().starts_with("alg3"));
}

#[test]
fn ranks_must_fall() {
    let place = "/ranking/states/ranks";
    refused(
        with(count_down(), place, json!([0, 1, 1])),
        "from x = [2, 0] (number 2) to x = [1, 0] (number 1) takes the rank from 1 to 1",
    );
    refused(with(count_down(), place, json!([0, 0, 1])), "to a legal state");
    refused(with(count_down(), place, json!([0, 1])), "2 ranks for 3 states");
    refused(with(count_down(), place, json!("eJw=")), "ranks");
    let idles = format!("{COUNT_DOWN}\nx[0] == 2 -> x[0] := 2");
    refused(counter(&idles, "legal x[0] == 0", [0, 1, u32::MAX]), "from x = [2, 0]");
}

#[test]
fn a_ranking_covers_the_other_violations() {
    let ranks = [0, 1, 2];
    refused(
        counter("x[0] > 1 -> x[0] := 1", "legal x[0] == 0", ranks),
        "x = [1, 0] is illegal and",
    );
    refused(
        counter("x[0] > 0 -> x[0] := 0", "legal x[0] != 0", ranks),
        "x = [0, 0] is illegal and",
    );
    let leaves = format!("{COUNT_DOWN}\nx[0] == 0 -> x[0] := 2");
    refused(counter(&leaves, "legal x[0] == 0", ranks), "has a step to the illegal x = [2, 0]");
    refused(counter(COUNT_DOWN, "legal x[0] < 2\nsafe x[0] == 0", ranks), "legal and not safe");
    refused(counter(COUNT_DOWN, "legal x[0] == 0\nlive every machine", ranks), "starves");
    let spins = format!("{COUNT_DOWN}\nx[0] == 0 -> x[0] := 0");
    assert!(outcome(&counter(&spins, "legal x[0] == 0", ranks)).is_ok());
    refused(counter(&spins, "legal x[0] == 0\nsilent", ranks), "from x = [0, 0]");
    refused(counter(&spins, "legal x[0] == 0\nlive every machine", ranks), "`waits` has 0");
    refused(counter("x[0] > 0 -> x[0] := -1", "legal x[0] == 0", ranks), "outside its domain");
}

#[test]
fn a_machine_that_can_wait_for_ever_is_refused() {
    let text = "chain 2\nvar x in 0..0\nmachine i in 0..1 { true -> x[i] := 0 }\n\
                legal true\nlive every machine";
    let ranking = json!({"states": {"shifted": [], "ranks": [0], "waits": [[1], [1]]}});
    let certificate = with(with(count_down(), "/protocol", json!(text)), "/ranking", ranking);
    refused(certificate.clone(), "while machine 0 waits");
    assert!(outcome(&with(certificate, "/demon", json!("synchronous"))).is_ok());
}

#[test]
fn a_shift_must_be_a_symmetry() {
    let ranking = json!({"states": {"shifted": ["x"], "ranks": [0, 0, 0], "waits": []}});
    // Every state with x[0] = 0 is legal, and the others are deadlocks.
    let text = "chain 2\nvar x in 0..2\nmachine i in 0..1 {}\nlegal x[0] == 0";
    refused(with(with(count_down(), "/protocol", json!(text)), "/ranking", ranking), "a symmetry");
}

#[test]
fn a_time_needs_a_run_and_a_bound_that_meet() {
    let step = json!([{"machine": 0, "rule": 0}]);
    let run =
        json!({"variables": ["x"], "states": [[2, 0], [1, 0], [0, 0]], "moves": [step, step]});
    let time = json!([{"unit": "steps", "count": 2, "run": run, "ranks": [0, 1, 2]}]);
    let timed = with(count_down(), "/times", time);
    assert!(outcome(&timed).unwrap().ends_with("worst steps to a legal state: 2"));
    refused(with(timed.clone(), "/times/0/count", json!(3)), "the run takes 2, not 3");
    refused(with(timed.clone(), "/times/0/ranks/2", json!(3)), "the ranks allow 3, not 2");
    let short = json!({"variables": ["x"], "states": [[1, 0], [0, 0]], "moves": [step]});
    let time = json!({"unit": "moves", "count": 1, "run": short, "ranks": [0, 1, 1]});
    refused(with(timed, "/times/0", time), "worst moves: the step from x = [2, 0]");
}

#[test]
fn windows_prove_only_what_the_lemma_covers() {
    // The distributed demon moves all three machines from the gaps [1, 1] to themselves.
    refused(with(one_window(), "/demon", json!("distributed")), "from the gaps [1, 1]");
    refused(with(one_window(), "/ranking/windows", json!([])), "window at floor 2 is missing");
    refused(with(one_window(), "/ranking/windows/0/floor", json!(3)), "floor 2 is missing");
    refused(with(one_window(), "/params/k", json!(3)), "there are 1 windows");
    refused(with(one_window(), "/params/k", json!(1)), "unless k > l");
    refused(with(one_window(), "/params/n", json!(4)), "ranks for");

    let renamed = with(one_window(), "/algorithm", json!("mine.stab"));
    assert!(outcome(&renamed).is_ok());
    let stricter = source("alg2").replace(") <= l", ") < l");
    refused(with(renamed, "/protocol", json!(stricter)), "not exactly alg2's or alg3's");
}

#[test]
fn every_k_needs_the_reports_rules_for_every_k() {
    let only_small = source("alg2").replace("ring n", "ring (if k < 100 then n else n + 1)");
    assert_ne!(only_small, source("alg2"));
    assert!(outcome(&with(one_window(), "/protocol", json!(only_small))).is_ok());
    refused(with(every_k(), "/protocol", json!(only_small)), "not exactly alg2's");
}

#[test]
fn a_least_value_must_follow_from_the_cases() {
    refused(with(every_k(), "/min_k", json!(3)), "`min_k` is 3, and the evidence gives 2");
    refused(with(every_k(), "/searched", json!([1, 2])), "k = 1 has no case");
    refused(with(every_k(), "/searched", json!([3, 2])), "must rise");
    refused(with(every_k(), "/stable_from", json!(1)), "unless k > l");
    refused(with(every_k(), "/windows", Value::Null), "without `windows`");
    refused(with(every_k(), "/params/k", json!(2)), "needs k to be open");
    refused(with(every_k(), "/cases", json!([one_window(), one_window()])), "two cases");
    let elsewhere = with(one_window(), "/params", json!({"n": 2, "l": 1, "k": 2}));
    let elsewhere = with(elsewhere, "/ranking/windows", json!([]));
    refused(with(every_k(), "/cases", json!([elsewhere])), "the case is not for n = 3");
}

#[test]
fn what_is_no_certificate_is_unreadable() {
    let whole = figure_5().to_string();
    for length in 1..whole.len() {
        unreadable(&whole[..length], "cut short");
    }
    unreadable(" \n", "empty");
    unreadable("k,verdict\n3,fails\n", "not a certificate");
    unreadable("[1]", "not a certificate");
    unreadable(r#"{"name": "x"}"#, "missing field `format`");
    unreadable(r#"{"format": 1, "rows": []}"#, "--certificate");
    unreadable(&"[".repeat(100_000), "");
    for (place, value, cause) in [
        ("/format", json!(2), "has format 2"),
        ("/demon", json!("evil"), "no demon \"evil\""),
        ("/fairness", json!("some"), "no fairness \"some\""),
        ("/verdict", json!("undecided"), "claims nothing"),
        ("/verdict", json!("stabilizes"), "holds no ranking"),
        ("/violation", json!("loop"), "no violation \"loop\""),
        ("/trace", Value::Null, "needs a `violation` and a `trace`"),
        ("/trace/states/0/0", json!("x"), "a whole number"),
        ("/protocol", json!("ring"), "cannot be read"),
        ("/params", json!({"n": 5}), "cannot be read"),
        ("/params/n", json!(i64::MAX), "cannot be read"),
        ("/ranking", json!({"diagram": []}), "unknown variant `diagram`"),
    ] {
        unreadable(&with(figure_5(), place, value).to_string(), cause);
    }
}

#[test]
fn a_limit_is_neither_valid_nor_invalid() {
    let limit = |certificate: Value, limits: Limits| match verify(
        &certificate.to_string(),
        &Budget::start(&limits),
    ) {
        Err(VerifyError::Limit(limit)) => limit,
        other => panic!("expected a limit, got {other:?}"),
    };
    let cancel = Cancel::new();
    cancel.cancel();
    assert_eq!(limit(count_down(), Limits::new().cancel_with(&cancel)), Limit::Interrupted);
    assert!(matches!(limit(figure_5(), Limits::new().memory(100)), Limit::Memory { .. }));
    let huge = with(
        with(one_window(), "/params/n", json!(99)),
        "/ranking",
        count_down()["ranking"].clone(),
    );
    assert!(matches!(limit(huge, Limits::new()), Limit::Size(_)));
}

/// The engines rest on the state crate's encoding, so a checker that used it could share their mistakes.
#[test]
fn the_checker_does_not_use_the_encoding_of_the_engines() {
    let mut open = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src")];
    let mut files = 0;
    while let Some(path) = open.pop() {
        if path.is_dir() {
            open.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().filter_map(|line| line.split("//").next());
        let mut words = code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric()));
        assert!(!words.any(|word| word.eq_ignore_ascii_case("encoding")), "{}", path.display());
        files += 1;
    }
    assert!(files > 20, "{files}");
}
