//! Witnesses and certificates, from the result that they are about to the checker's answer.

use selfstab::{
    Algorithm, Check, Demon, Engine, ErrorKind, Fairness, Limits, Options, Params, TimeUnit,
    Verdict, Verification, verify, verify_file,
};
use serde_json::{Value, json};

fn builtin(name: &str) -> Algorithm {
    Algorithm::builtin(name).unwrap()
}

fn ring(n: i64, l: i64) -> Params {
    Params::new().n(n).l(l)
}

fn checked(certificate: &str) -> Verification {
    verify(certificate, &Limits::new()).unwrap()
}

#[track_caller]
fn claim(certificate: &str) -> String {
    let verification = checked(certificate);
    verification.claim().unwrap_or_else(|| panic!("{verification}")).to_owned()
}

fn certificate_of(result: &Check) -> Value {
    serde_json::from_str(&result.certificate(&Limits::new()).unwrap()).unwrap()
}

#[test]
fn every_verdict_on_small_rings_is_certified() {
    let mut kinds = std::collections::BTreeSet::new();
    for (name, n, l) in
        [("alg2", 2, 2), ("alg2", 4, 2), ("alg3", 3, 1), ("alg3", 3, 3), ("alg3", 4, 2)]
    {
        for (&demon, k) in Demon::ALL.iter().flat_map(|it| (1..=10).map(move |k| (it, k))) {
            for engine in [Engine::Auto, Engine::Explicit] {
                let options = Options::new().demon(demon).engine(engine);
                let result = selfstab::check(&builtin(name), &ring(n, l).k(k), &options).unwrap();
                let certificate = certificate_of(&result);
                let expected = format!(
                    "{name} with n = {n}, l = {l}, k = {k}, {demon} demon, no fairness: {}",
                    result.verdict()
                );
                assert!(claim(&certificate.to_string()).starts_with(&expected), "{expected}");
                kinds.extend(
                    certificate["ranking"]
                        .as_object()
                        .into_iter()
                        .flat_map(|it| it.keys().cloned()),
                );
            }
        }
    }
    assert!(kinds.iter().eq(["states", "windows"]));
}

#[test]
fn lowering_any_rank_is_refused_on_any_number_of_threads() {
    for (engine, place) in
        [(Engine::Window, "/ranking/windows/0/ranks"), (Engine::Explicit, "/ranking/states/ranks")]
    {
        let options = Options::new().demon(Demon::Distributed).engine(engine);
        let result = selfstab::check(&builtin("alg3"), &ring(4, 2).k(10), &options).unwrap();
        let certificate = certificate_of(&result);
        let ranks = certificate.pointer(place).unwrap().as_array().unwrap();
        let positive = ranks.iter().enumerate().filter(|(_, rank)| **rank != json!(0));
        let positive: Vec<_> = positive.collect();
        assert!(positive.len() > 5);
        for (index, rank) in positive.iter().step_by(positive.len().div_ceil(12)) {
            let mut forged = certificate.clone();
            forged.pointer_mut(place).unwrap()[index] = json!(rank.as_u64().unwrap() - 1);
            let [one, three] =
                [1, 3].map(|it| verify(&forged.to_string(), &Limits::new().threads(it)).unwrap());
            assert!(one.cause().unwrap().contains(&format!("(number {index}) to")), "{one}");
            assert_eq!(one, three);
        }
    }
}

/// The checker is sound only if its windows hold a cycle wherever the rules have one.
#[test]
fn a_failing_instance_has_no_ranking() {
    let small = [(3, 1), (3, 3), (4, 1), (4, 2), (4, 3)].into_iter();
    let small = small.flat_map(|(n, l)| (l + 1..=12).map(move |k| ring(n, l).k(k)));
    let mut forgeries = 0;
    for params in small.chain([ring(9, 2), ring(8, 3)]) {
        for (name, &demon) in ["alg2", "alg3"]
            .into_iter()
            .flat_map(|name| Demon::ALL[..2].iter().map(move |it| (name, it)))
        {
            let result = selfstab::witness(&builtin(name), &params, &Options::new().demon(demon));
            let mut forged: Value = serde_json::from_str(&result.unwrap().to_json()).unwrap();
            if forged["verdict"] == "fails" {
                forged["verdict"] = json!("stabilizes");
                forged["engine"] = json!("window");
                (forged["violation"], forged["trace"]) = (Value::Null, Value::Null);
                let forged = Check::from_json(&forged.to_string()).unwrap();
                assert!(forged.certificate(&Limits::new()).is_err(), "{forged}");
                forgeries += 1;
            }
        }
    }
    assert_eq!(forgeries, 75);
}

#[test]
fn a_large_ranking_is_packed() {
    let result = selfstab::check(&builtin("alg3"), &ring(9, 2).k(39), &Options::new()).unwrap();
    let certificate = certificate_of(&result);
    assert!(certificate["ranking"]["windows"][0]["ranks"].is_string());
    assert!(certificate.to_string().len() < 100_000);
}

#[test]
fn least_values_are_certified() {
    let alg3 = builtin("alg3");
    let certified = |least: &str, params: Params, demon| {
        let options = Options::new().demon(demon);
        let result = selfstab::minimize(&alg3, least, &params, &options).unwrap();
        let claim = claim(&result.certificate(&alg3, &params, &options).unwrap());
        claim.split_once("fairness: ").unwrap().1.to_owned()
    };
    assert_eq!(
        certified("k", ring(6, 2), Demon::Distributed),
        "fails for k = 3..19; stabilizes for every k >= 20; \
         so 20 is the least k among 3..20 that stabilizes"
    );
    assert!(
        certified("k", ring(3, 1), Demon::Central)
            .starts_with("fails for k = 3; stabilizes for k = 2; stabilizes for every k >= 4")
    );
    assert!(
        certified("k", ring(5, 2).k("4,6..8"), Demon::Central).starts_with("fails for k = 4, 6..8")
    );
    assert!(certified("k", ring(4, 2), Demon::Synchronous).contains("every k >= "));
    assert!(certified("k", ring(4, 2), Demon::LocallyCentral).contains("every k >= 9;"));
    assert!(
        certified("l", Params::new().n(4).l(1..=3).k("3*l+2"), Demon::Central)
            .starts_with("fails for l = 1 (k = 5), 2 (k = 8); stabilizes for l = 3 (k = 11)")
    );

    let result = selfstab::min_k(&alg3, &ring(4, 2), &Options::new()).unwrap();
    let error = result.certificate(&alg3, &ring(5, 2), &Options::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
}

#[test]
fn worst_steps_and_moves_are_certified() {
    let options = Options::new().demon(Demon::Distributed);
    let result =
        selfstab::time(&builtin("alg2"), &ring(4, 1).k(4), TimeUnit::ALL, &options).unwrap();
    let selfstab::WorstTime::Exactly(moves) = result.worst(TimeUnit::Moves).unwrap() else {
        panic!()
    };
    let expected =
        format!("worst steps to a legal state: 14; worst moves to a legal state: {moves}");
    assert!(claim(&result.certificate(&Limits::new()).unwrap()).ends_with(&expected));
}

#[test]
fn what_is_out_of_reach_has_no_certificate() {
    let refusal = |name, params: Params, options: Options| {
        let result = selfstab::check(&builtin(name), &params, &options).unwrap();
        result.certificate(&Limits::new()).unwrap_err().kind()
    };
    let no_time = Options::new().limits(Limits::new().timeout(std::time::Duration::ZERO));
    assert_eq!(refusal("alg3", ring(9, 2).k(39), no_time), ErrorKind::Limit);
    assert_eq!(refusal("alg2", ring(60, 8).k(465), Options::new()), ErrorKind::Limit);
}

#[test]
fn a_witness_is_its_own_certificate() {
    let witness = |name, params: Params, options: Options| {
        selfstab::witness(&builtin(name), &params, &options)
    };
    let distributed = Options::new().demon(Demon::Distributed).fairness(Fairness::Strong);
    for (name, params, options, k) in [
        ("alg3", ring(30, 2), Options::new(), 368),
        ("alg3", ring(11, 2), distributed.clone(), 57),
        ("alg3", ring(200, 3).k(5000), Options::new(), 5000),
        ("alg2", ring(200, 8), distributed, 1585),
        ("alg2", ring(3, 2), Options::new(), 2),
    ] {
        let result = witness(name, params, options).unwrap();
        assert_eq!((result.verdict(), result.param("k")), (Verdict::Fails, Some(k)));
        assert!(claim(&result.to_json()).contains(&format!("k = {k}, ")));
    }
    let beyond = witness("alg3", ring(5, 2).k(13), Options::new()).unwrap();
    assert_eq!(beyond.verdict(), Verdict::Undecided);
    for (name, params, options, kind) in [
        ("alg1", ring(5, 2), Options::new(), ErrorKind::Unsupported),
        ("alg3", ring(5, 2), Options::new().demon(Demon::Synchronous), ErrorKind::Unsupported),
        ("alg3", ring(1, 2), Options::new(), ErrorKind::Requirement),
        ("alg3", ring(1001, 2), Options::new(), ErrorKind::Limit),
        ("alg3", Params::new().n(5), Options::new(), ErrorKind::Input),
    ] {
        assert_eq!(witness(name, params, options).unwrap_err().kind(), kind);
    }
}

#[test]
fn stored_certificates_keep_verifying() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/certificates");
    for (file, ending) in [
        ("cycle", "fails (cycle, shown in 7 steps)"),
        ("states", "k = 4, central demon, no fairness: stabilizes"),
        ("windows", "k = 13, central demon, no fairness: stabilizes"),
        ("packed", "k = 39, central demon, no fairness: stabilizes"),
        ("least", "so 9 is the least k among 3..9 that stabilizes"),
        ("time", "worst moves to a legal state: 4"),
    ] {
        let result = verify_file(format!("{folder}/{file}-1.json"), &Limits::new()).unwrap();
        assert!(result.claim().is_some_and(|claim| claim.ends_with(ending)), "{file}: {result}");
        assert_eq!(Verification::from_json(&result.to_json()).unwrap(), result);
    }
}
