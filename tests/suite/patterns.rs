//! Certificates by patterns and by walks: what the checker accepts, and what it must refuse.

use selfstab::{Algorithm, Demon, Limits, Options, Params, check, min_k};
use selfstab_bounds::{Ring, Walks};
use serde_json::{Value, json};

fn alg3() -> Algorithm {
    Algorithm::builtin("alg3").unwrap()
}

fn least(n: i64, l: i64, demon: Demon) -> Value {
    let (params, options) = (Params::new().n(n).l(l), Options::new().demon(demon));
    let found = min_k(&alg3(), &params, &options).unwrap();
    serde_json::from_str(&found.certificate(&alg3(), &params, &options).unwrap()).unwrap()
}

fn single(n: i64, k: i64) -> Value {
    let found = check(&alg3(), &Params::new().n(n).l(2).k(k), &Options::new()).unwrap();
    serde_json::from_str(&found.certificate(&Limits::new()).unwrap()).unwrap()
}

/// What the checker says once the values at these pointers are replaced.
fn verified(certificate: &Value, edits: &[(&str, Value)]) -> String {
    let mut edited = certificate.clone();
    edits.iter().for_each(|(place, value)| *edited.pointer_mut(place).unwrap() = value.clone());
    let outcome = selfstab::verify(&edited.to_string(), &Limits::new());
    outcome.map_or_else(|error| error.to_string(), |it| it.to_string())
}

#[track_caller]
fn assert_refused(certificate: &Value, edits: &[(&str, Value)], cause: &str) {
    let outcome = verified(certificate, edits);
    assert!(outcome.starts_with("invalid") && outcome.contains(cause), "{outcome}");
}

#[test]
fn no_potential_proves_a_floor_that_has_a_cycle() {
    for (n, l) in [(11, 1), (12, 2), (10, 4), (13, 6), (15, 3), (9, 8), (9, 20)] {
        for demon in [Demon::Central, Demon::Distributed] {
            let mut certificate = least(n, l, demon);
            let last_to_fail = certificate["min_k"].as_i64().unwrap() - 1;
            assert!(verified(&certificate, &[]).starts_with("valid"));
            if let Some(branches) = certificate.pointer_mut("/patterns/search/branches") {
                *branches = json!(20_000);
            }
            assert_refused(&certificate, &[("/patterns/floor", json!(last_to_fail))], "range of");
        }
    }
}

#[test]
fn a_lowered_k_is_refused() {
    let certificate = single(20, 172);
    assert_refused(&certificate, &[("/params/k", json!(171))], "window at floor 171 is missing");
    let both = [("/params/k", json!(171)), ("/ranking/patterns/floor", json!(171))];
    assert_refused(&certificate, &both, "range of");
    for (place, value) in [("/demon", json!("distributed")), ("/params/n", json!(21))] {
        assert_refused(&certificate, &[(place, value)], "weights for");
    }
    assert_refused(&certificate, &[("/params/l", json!(3))], "range of");
    let alg2 = Algorithm::builtin("alg2").unwrap();
    let other_rules = [("/algorithm", json!("alg2")), ("/protocol", json!(alg2.source()))];
    assert_refused(&certificate, &other_rules, "for Algorithm 3");
    assert_refused(&least(14, 2, Demon::Central), &[("/stable_from", json!(87))], "is missing");
}

#[test]
fn a_forged_potential_is_refused() {
    let certificate = single(20, 172);
    let tree = certificate["ranking"]["patterns"]["search"]["tree"].as_str().unwrap();
    let nodes = certificate["ranking"]["patterns"]["search"]["nodes"].as_u64().unwrap() as usize;
    for (place, value, cause) in [
        ("weights", json!(vec![0; 18]), "range of"),
        ("weights", json!(vec![i32::MAX; 18]), "range of"),
        ("weights", json!(vec![i32::MIN; 18]), "range of"),
        ("search", Value::Null, "the weights allow"),
        ("search/charges", json!([1000]), "the charges"),
        ("search/charges", json!([-1]), "the charges"),
        ("search/tree", json!(vec![0; nodes]), "no tree"),
        ("search/tree", json!(vec![1; nodes]), "no tree"),
        ("search/tree", json!(tree[..tree.len() / 8 * 4]), ""),
        ("search/nodes", json!(nodes + 1), "ranks"),
        ("search/branches", json!(0), "outlasts"),
    ] {
        assert_refused(&certificate, &[(&format!("/ranking/patterns/{place}"), value)], cause);
    }
}

#[test]
fn a_cut_file_or_a_wrong_packed_trace_is_refused() {
    let certificate = least(14, 2, Demon::Central);
    let text = certificate.to_string();
    let error = selfstab::verify(&text[..text.len() - 9], &Limits::new()).unwrap_err();
    assert!(error.to_string().contains("cut short"), "{error}");
    let another = certificate["cases"][80]["packed_trace"].clone();
    assert_refused(&certificate, &[("/cases/84/packed_trace", another)], "k = 87");
    assert_refused(&certificate, &[("/cases/84/packed_trace", json!("AAAA"))], "damaged");
}

#[test]
fn weights_alone_certify_a_ring_too_long_to_search() {
    let certificate = single(41, 700);
    assert!(verified(&certificate, &[]).starts_with("valid"));
    assert_refused(&certificate, &[("/ranking/patterns/floor", json!(680))], "the weights allow");
}

#[test]
fn the_stored_samples_are_valid() {
    for (text, claim) in [
        (include_str!("../samples/certificates/patterns-1.json"), "n = 13, l = 6"),
        (include_str!("../samples/certificates/least-patterns-1.json"), "for every k >= 47"),
        (include_str!("../samples/certificates/walks-1.json"), "by the walks theorem"),
        (include_str!("../samples/certificates/least-walks-1.json"), "by the walks theorem"),
    ] {
        let outcome = verified(&serde_json::from_str(text).unwrap(), &[]);
        assert!(outcome.starts_with("valid") && outcome.contains(claim), "{outcome}");
    }
}

#[test]
fn walks_prove_the_k_that_the_solver_says_and_no_lower() {
    for (n, l, demon) in [(50, 2, Demon::Central), (64, 3, Demon::Distributed)] {
        let ring = Ring { algorithm: selfstab_bounds::Algorithm::Three, n, l, demon };
        let mut walks = Walks::new(ring).unwrap();
        walks.lower_to(0, &Default::default()).unwrap();
        let k = walks.best().unwrap().0 as i64;
        let params = Params::new().n(n as i64).l(l as i64).k(k);
        let found = check(&alg3(), &params, &Options::new().demon(demon)).unwrap();
        let honest = serde_json::from_str(&found.certificate(&Limits::new()).unwrap()).unwrap();
        let claim = format!("by the walks theorem, which applies from {k} states on");
        assert!(verified(&honest, &[]).contains(&claim));
        assert_refused(&honest, &[("/params/k", json!(k - 1))], "applies only from");
    }
}

#[test]
fn forged_tiers_are_refused() {
    let (honest, tiers) = (single(50, 1040), "/ranking/lemma/tiers");
    for (place, value, cause) in [
        ("", json!([]), "1 to 64 tiers"),
        ("/0/threshold", json!(2), "threshold from 3 to 49"),
        ("/0/threshold", json!(50), "threshold from 3 to 49"),
        ("/1/weight", json!(0), "positive weight"),
        ("/2/budgets", json!([1, 2]), "2 budgets for 49 strides"),
        ("/2/budgets", json!(vec![0; 49]), "applies only from"),
        ("/2/budgets", json!(vec![u16::MAX; 49]), "applies only from"),
    ] {
        assert_refused(&honest, &[(&format!("{tiers}{place}"), value)], cause);
    }
    let alg2 = Algorithm::builtin("alg2").unwrap();
    let other_rules = [("/algorithm", json!("alg2")), ("/protocol", json!(alg2.source()))];
    assert_refused(&honest, &other_rules, "not about these rules");
}

#[test]
fn a_least_k_on_a_long_ring_is_certified_by_walks() {
    let (params, options) = (Params::new().n(60).l(2).k(1480..=1490), Options::new());
    let found = min_k(&alg3(), &params, &options).unwrap();
    let honest = found.certificate(&alg3(), &params, &options).unwrap();
    let honest: Value = serde_json::from_str(&honest).unwrap();
    assert!(verified(&honest, &[]).contains("every k >= 1480, by the walks theorem"));
    assert_refused(&honest, &[("/stable_from", json!(1400))], "applies only from");
}
